/** Sampling. Most false conditions fail at small values, which avoids a proof. */

import { type Condition, evaluateCondition, getConditionSymbols } from "../dim/mod.ts";
import type { Budget } from "./budget.ts";
import type { FeasibleRegion } from "./feasible_region.ts";

const SAMPLES = 48;
/** The maximum offset from each symbol's minimum, cycled over the samples. */
const SPREADS = [2, 4, 12, 40, 300];
/** Random points seldom satisfy more relations than this. */
const MAX_RANDOMLY_SATISFIED = 3;

/** `evaluateCondition`, charging each comparison to the budget. */
export const evaluateWithBudget = (
  condition: Condition,
  getValue: (symbol: string) => number,
  budget: Budget,
): boolean =>
  evaluateCondition(
    condition,
    getValue,
    ({ left, right }) => budget.consume(left.complexity + right.complexity),
  );

function* generateSamples(region: FeasibleRegion, condition: Condition): Generator<Map<string, number>> {
  /** Each symbol is at `getLowerBound` of it, or at its next valid value. */
  const createPoint = (getLowerBound: (symbol: string, min: number) => number): Map<string, number> =>
    new Map(
      [...region.sets].map((
        [symbol, set],
      ) => [symbol, set.atLeast(getLowerBound(symbol, set.min)) ?? set.max]),
    );
  let random = 1;
  for (let i = 0; i < SAMPLES; i++) {
    yield createPoint((_, min) =>
      min + (random = random * 48271 % 0x7fffffff) % SPREADS[i % SPREADS.length]!
    );
  }
  if (region.relations.length <= MAX_RANDOMLY_SATISFIED) return;
  // Many relations are mostly equalities, as between the batch axes of inputs, so all symbols but one are equal here.
  for (const outlier of getConditionSymbols(condition)) {
    for (const value of [1, 4]) yield createPoint((symbol) => symbol === outlier ? value : 2);
  }
}

/** Whether `condition` is false at one of a fixed set of samples of the non-empty `region`. */
export function hasCounterexample(region: FeasibleRegion, condition: Condition, budget: Budget): boolean {
  return generateSamples(region, condition).some((point) => {
    budget.consume(4 * point.size);
    const holds = (each: Condition): boolean =>
      evaluateWithBudget(each, (symbol) => point.get(symbol)!, budget);
    return !holds(condition) && region.relations.every((relation) => holds(relation.condition));
  });
}
