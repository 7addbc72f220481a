/** Side conditions of the valid sizes: index ranges, data-dependent constraints and assumptions. */

import type { Condition } from "../../dim/mod.ts";
import type { Assumption, Inference, InputLimit } from "../../infer/mod.ts";
import { Budget, collectConstraintSymbols, DEFAULT_WORK, entails, projectRegion } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { getSymbolsByName } from "../shared/inference_cache.ts";
import {
  minimizeConstraints,
  type MinimizedConstraint,
  toMinimizedConstraint,
} from "./minimize_constraints.ts";

const WORK_PER_NOTE = DEFAULT_WORK / 4;

/** For each input, the index ranges that no other one implies. */
export function getIndexRanges(inference: Inference): InputLimit[] {
  const assumptions = inference.facts, byInput = new Map<string, InputLimit[]>();
  const isNarrower = (a: InputLimit, b: InputLimit): boolean =>
    a.min.is(">=", b.min, assumptions) === true && a.max.is("<=", b.max, assumptions) === true;
  for (const limit of inference.limits) {
    const kept = byInput.get(limit.input) ?? [];
    if (kept.some((other) => isNarrower(other, limit))) continue;
    byInput.set(limit.input, [...kept.filter((other) => !isNarrower(limit, other)), limit]);
  }
  return [...byInput.values()].flat();
}

/** The constraints on sizes that have no formula, reduced like the others. */
export function getDataDependentConstraints(inference: Inference): MinimizedConstraint[] {
  const system = getConstraintSystem(inference), { region } = system, budget = new Budget(WORK_PER_NOTE);
  const open = system.dataDependent.filter(({ condition }) => !system.isDetermined(condition));
  // The name of a long formula may stand for a negative number, which a set of sizes cannot hold.
  const symbols = collectConstraintSymbols(open);
  if (symbols.some((name) => getSymbolsByName(inference).get(name)?.formula)) {
    return open.map(toMinimizedConstraint);
  }
  const domain = projectRegion(region, [], symbols),
    met = domain.withConstraints(open);
  return met.isEmpty ? open.map(toMinimizedConstraint) : minimizeConstraints(met, domain, budget);
}

const isDefault = (condition: Condition): boolean =>
  typeof condition !== "boolean" && condition.op === ">=" && condition.left.name !== undefined &&
  (condition.right.value ?? Infinity) <= 1;

/** The assumptions that the constraints and the defaults do not imply. */
export function getPremises(inference: Inference): Assumption[] {
  const region = getConstraintSystem(inference).nonEmptyRegion, budget = new Budget(WORK_PER_NOTE);
  return inference.assumptions
    .filter(({ condition, node }) => node ? !entails(region, condition, budget) : !isDefault(condition));
}
