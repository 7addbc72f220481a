/** The nodes whose constraints are unknown to the analyses. If there is one, no size is known to work. */

import { removeDuplicates } from "../../base/mod.ts";
import { type Bindings, type Condition, not, printCondition } from "../../dim/mod.ts";
import type { Node } from "../../graph/mod.ts";
import type { Inference, UncheckedCause } from "../../infer/mod.ts";
import { Budget, DEFAULT_WORK, entails, type FeasibleRegion, findPoint } from "../../solver/mod.ts";
import { type ConstraintSystem, getConstraintSystem } from "../shared/constraint_system.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";
import { type NodeReference, toNodeReference } from "../shared/node_reference.ts";
import { tryBindSizes } from "../shared/rerun.ts";

/** A node that may reject sizes which meet every known constraint, as plain data. */
export interface UncheckedNode extends NodeReference {
  /**
   * Why it is unchecked. `unknown-dimension`: its constraint is on a dimension that has no formula. `long-formula`: it
   * is on a named formula that is too long to expand. `assumption`: its formula holds only in a range, and
   * `bind` rejects sizes outside it that meet the constraints.
   */
  readonly cause: UncheckedCause | "unknown-dimension" | "long-formula" | "assumption";
  /** The constraint that could not be checked, if it is known. */
  readonly formula?: string;
}

/** Assumptions are tested up to this product of the symbols' values. Most are far larger, such as the int32 range. */
const MAX_TESTED_PRODUCT = 2 ** 20;

/** Whether the product of the values of `point` exceeds `MAX_TESTED_PRODUCT`. */
export const isHugePoint = (point: Bindings): boolean =>
  Object.values(point).reduce((a, b) => a * Math.max(b, 1), 1) > MAX_TESTED_PRODUCT;

/** A node with the condition that it may require. */
interface UncheckedConstraint extends Pick<UncheckedNode, "cause"> {
  readonly node?: Node;
  readonly condition?: Condition;
}

/** The constraints of `system` that are not on its input symbols alone. */
export const listOpenConstraints = (system: ConstraintSystem): UncheckedConstraint[] =>
  system.dataDependent.map(({ node, condition }) => (
    { node, cause: system.isDetermined(condition) ? "long-formula" : "unknown-dimension", condition }
  ));

/** The nodes' assumptions outside which `bind` rejects a point of `region`. */
function findFailingAssumptions(
  inference: Inference,
  region: FeasibleRegion,
  system: ConstraintSystem,
): UncheckedConstraint[] {
  const budget = new Budget(DEFAULT_WORK / 4);
  return inference.assumptions.flatMap(({ node, condition }) => {
    const [outside] = node && budget.allows() ? system.partition([{ condition: not(condition) }])[0] : [];
    const point = outside && findPoint(region.withConstraints([outside], budget), budget);
    const isRejected = point && !isHugePoint(point) && !tryBindSizes(inference, point);
    return isRejected ? { node, cause: "assumption", condition } : [];
  });
}

/** The nodes that are unchecked somewhere in the valid sizes. */
export const findUncheckedNodes: (inference: Inference) => UncheckedNode[] = memoizePerInference((
  inference,
) => findUncheckedNodesIn(inference, getConstraintSystem(inference).region));

/** Each unchecked node once per cause. A constraint that holds throughout `region` is left out. */
export function findUncheckedNodesIn(
  inference: Inference,
  region: FeasibleRegion,
  system: ConstraintSystem = getConstraintSystem(inference),
): UncheckedNode[] {
  const budget = new Budget(DEFAULT_WORK / 4);
  const remaining = inference.unchecked.filter(({ condition }) =>
    !condition || !system.decides(condition) || !budget.allows() || !entails(region, condition, budget)
  );
  const all = [
    ...remaining,
    ...listOpenConstraints(system),
    ...findFailingAssumptions(inference, region, system),
  ];
  return [...Map.groupBy(all, ({ node }) => node).values()]
    .flatMap((entries) => removeDuplicates(entries, ({ cause }) => cause))
    .map(({ node, cause, condition }) => ({
      ...toNodeReference(node!),
      cause,
      ...condition !== undefined && { formula: printCondition(condition) },
    }));
}
