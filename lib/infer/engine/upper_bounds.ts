/** Float operations and casts each add their own assumption. The report shows one upper bound for each symbol. */

import {
  type AssumptionSet,
  type Condition,
  decide,
  Dim,
  getConditionSymbols,
  implies,
  le,
} from "../../dim/mod.ts";
import type { Assumption } from "./results.ts";

/** The range of upper bounds that is tried for a condition that states none. */
const HIGHEST = 2 ** 31, LOWEST = 2 ** 16;

/** A value, at most `maximum`, up to which `condition` provably holds for `symbol`. It need not be the largest. */
function findUpperBound(
  condition: Condition,
  symbol: string,
  facts: AssumptionSet,
  maximum: number,
): number | undefined {
  const refined = facts.createChild();
  refined.assume(condition);
  const lowest = Math.min(maximum, refined.getRange(symbol).max),
    first = lowest < Infinity ? lowest : HIGHEST;
  const least = Math.max(Math.min(first, LOWEST), facts.getRange(symbol).min, 1);
  for (let bound = first; bound >= least; bound = Math.floor(bound / 2)) {
    if (implies(le(Dim.symbol(symbol), bound), condition, facts)) return bound;
  }
}

/** `assumptions`, with those that nodes make about one symbol replaced by one upper bound that implies them. */
export function mergeUpperBounds(assumptions: readonly Assumption[], facts: AssumptionSet): Assumption[] {
  const kept: Assumption[] = [],
    upperBounds = new Map<string, { bound: number; assumption: Assumption; facts: AssumptionSet }>();
  for (const assumption of assumptions) {
    const symbols = assumption.node && getConditionSymbols(assumption.condition);
    const symbol = symbols?.length === 1 ? symbols[0] : undefined;
    const known = upperBounds.get(symbol!), previous = known?.bound ?? Infinity;
    if (known && decide(assumption.condition, known.facts)) continue;
    const bound = symbol ? findUpperBound(assumption.condition, symbol, facts, previous) : undefined;
    if (bound === undefined) kept.push(assumption);
    else if (bound < previous) {
      const condition = le(Dim.symbol(symbol!), bound), bounded = facts.createChild();
      bounded.assume(condition);
      upperBounds.set(symbol!, { bound, assumption: { ...assumption, condition }, facts: bounded });
    }
  }
  upperBounds.forEach(({ assumption }) => kept.push(assumption));
  return kept;
}
