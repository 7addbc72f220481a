/** Running a shape function on inputs whose ranks depend on dimensions. */

import { memoizeUnbounded } from "../../base/mod.ts";
import { and, type Condition, decide, implies } from "../../dim/mod.ts";
import {
  DimMethods,
  type InferenceContext,
  joinVariants,
  MAX_VARIANTS,
  removeVariants,
} from "../../rule/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import type { Driver, Inputs } from "./driver.ts";
import type { Frame } from "./results.ts";
import type { Scope } from "./scope_stack.ts";

/** A node's inputs where `when` holds. */
interface InputCase {
  readonly when: Condition;
  readonly inputs: Inputs;
}

/** Whether a condition is not shown to be false. */
type FeasibilityTest = (condition: Condition) => boolean;

/** Tests conditions against a scope, and against `disjunctions`, which its facts do not store. */
export function createFeasibilityTest(
  { facts, pathCondition }: Scope,
  disjunctions: readonly Condition[] = [],
): FeasibilityTest {
  return memoizeUnbounded((when) => {
    const inside = facts.createChild();
    return decide(when, facts) !== false && inside.assume(when) &&
      [pathCondition, ...disjunctions].every((constraint) => decide(constraint, inside) !== false);
  });
}

/** `info` without the variants that are infeasible. */
export function narrowVariants(c: DimMethods, info: TensorInfo, isFeasible: FeasibilityTest): TensorInfo {
  const { variants, declared } = info.details, feasible = variants?.filter(({ when }) => isFeasible(when));
  if (!feasible?.length || feasible.length === variants!.length) return info;
  const narrowed = joinVariants(c, feasible);
  return declared ? narrowed.with({ declared }) : narrowed;
}

/** Drops from a finished `frame` the variants that later nodes excluded. `replaced` receives the old infos by id. */
export function narrowFrame(driver: Driver, { infos }: Frame, replaced?: Map<number, TensorInfo>): void {
  if (driver.isExact || !infos.some((info) => info?.details.variants)) return;
  const scope = driver.scopes.current;
  const disjunctions = (scope.isRoot ? driver.constraints.getPayloads("constraint") : scope.constraints)
    .map(({ condition }) => condition).filter((condition) =>
      typeof condition !== "boolean" && condition.op !== ">="
    );
  const c = new DimMethods(driver, []), isFeasible = createFeasibilityTest(scope, disjunctions);
  infos.forEach((info, id) => {
    if (!info?.details.variants) return;
    infos[id] = narrowVariants(c, info, isFeasible);
    infos[id].internShape(driver.state.shapes);
    replaced?.set(id, info);
  });
}

/** The feasible combinations of the inputs' variants. An input that would exceed MAX_VARIANTS loses its variants. */
function enumerateCases(c: InferenceContext, isFeasible: FeasibilityTest): InputCase[] {
  let cases: InputCase[] = [{ when: true, inputs: c.inputs }];
  c.inputs.forEach((info, index) => {
    const variants = info?.details.variants?.filter(({ when }) => isFeasible(when));
    if (!variants) return;
    const split = cases.flatMap(({ when, inputs }) => {
      const implied = variants.find((own) => own.when === when) ??
        variants.find((own) => when !== true && implies(when, own.when, c.facts));
      if (implied) return { when, inputs: inputs.with(index, implied.info) };
      return variants.map((own) => ({
        when: when === true ? own.when : and(when, own.when),
        inputs: inputs.with(index, own.info),
      })).filter(({ when }) => isFeasible(when));
    });
    cases = split.length > 0 && split.length <= MAX_VARIANTS
      ? split
      : cases.map(({ when, inputs }) => ({ when, inputs: inputs.with(index, removeVariants(info!)) }));
  });
  return cases;
}

/**
 * The outputs over all variants of the inputs; undefined if `runVariant` fails for all. `runVariant` runs the shape
 * function where `when` holds, and returns undefined if a constraint excludes that variant.
 */
export function runOnVariants(
  c: InferenceContext,
  isFeasible: FeasibilityTest,
  runVariant: (inputs: Inputs, when: Condition) => TensorInfo[] | undefined,
): TensorInfo[] | undefined {
  const cases = enumerateCases(c, isFeasible);
  if (cases.length === 1) return runVariant(cases[0]!.inputs, true);
  const runs = cases.flatMap(({ when, inputs }) => {
    const outputs = runVariant(inputs, when);
    return outputs ? { when, outputs } : [];
  }).filter(({ when }) => c.decide(when) !== false);
  if (runs.length === 0) return undefined;
  // Variants cannot hold the guards that a Switch gives its outputs, and those matter more than a rank.
  if (runs[0]!.outputs.some(({ details }) => details.guard !== undefined)) {
    return runVariant(c.inputs.map((info) => info && removeVariants(info)), true);
  }
  return c.outputs.map((_, i) =>
    joinVariants(c, runs.map(({ when, outputs }) => ({ when, info: outputs[i]! })))
  );
}
