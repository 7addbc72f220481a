/**
 * Splits an equation of two products into one equation for each symbol. A padded feature map that is reshaped to its
 * unpadded length gives one: `16*ceil(H/4)*ceil(W/4) == H*W` holds only if neither axis was padded.
 */

import { mapValues, unlessTooLarge, unlessUndefined } from "../base/mod.ts";
import {
  and,
  type Bindings,
  type Comparison,
  type Condition,
  Dim,
  eq,
  evaluateExactly,
  ge,
} from "../dim/mod.ts";
import type { Budget } from "./budget.ts";
import type { PeriodicSet } from "./periodic_set.ts";
import { solveUnivariate } from "./univariate.ts";

/** How many values of each symbol are tried in the search for a solution. */
const MAX_SCANNED = 1024;
const MAX_SYMBOLS = 4;

/** The equivalent conjunction over the `sets`, or `comparison` itself if it is not shown to split. */
export function splitProductEquation(
  comparison: Comparison,
  sets: ReadonlyMap<string, PeriodicSet>,
  budget?: Budget,
): Condition {
  const { op, left, right } = comparison, { symbols } = left;
  const isCandidate = op === "==" && symbols.length > 1 && symbols.length <= MAX_SYMBOLS &&
    symbols.length === right.symbols.length &&
    symbols.every((symbol) => right.symbols.includes(symbol) && sets.get(symbol)?.isEmpty === false);
  if (!isCandidate) return comparison;
  return unlessTooLarge(() =>
    unlessUndefined(() => splitOrdered(left, right, sets, budget) ?? splitOrdered(right, left, sets, budget))
  ) ?? comparison;
}

/**
 * Let `larger` and `smaller` be products of univariate factors, and equal at `solution`. Then `larger/smaller` is the
 * product of the ratios of their restrictions to each symbol through `solution`. If no ratio is ever below 1, that
 * product is 1 only where each ratio is. Without that precondition, `(H + 1)*W == H*(W + 1)` would be split too.
 */
function splitOrdered(
  larger: Dim,
  smaller: Dim,
  sets: ReadonlyMap<string, PeriodicSet>,
  budget?: Budget,
): Condition | undefined {
  const { symbols } = larger;
  const start = Object.fromEntries(symbols.map((symbol) => [symbol, sets.get(symbol)!.min]));
  if (!isSeparable(larger, start) || !isSeparable(smaller, start)) return undefined;
  const solution = mapValues(
    start,
    (_, symbol) => findLeastRatio(larger, smaller, start, symbol, sets.get(symbol)!, budget),
  );
  if (evaluateAt(larger, solution) !== evaluateAt(smaller, solution)) return undefined;

  const equations: Condition[] = [];
  for (const symbol of symbols) {
    const set = sets.get(symbol)!;
    const upper = restrictToSymbol(larger, solution, symbol),
      lower = restrictToSymbol(smaller, solution, symbol);
    const ordered = solveUnivariate(symbol, and(ge(lower, 1), ge(upper, lower)), set, budget);
    if (!ordered || !set.isSubsetOf(ordered)) return undefined;
    equations.push(eq(upper, lower));
  }
  return and(...equations);
}

const evaluateAt = (e: Dim, point: Bindings): bigint =>
  evaluateExactly(e, (symbol) => BigInt(point[symbol]!));

/** `e` as a function of `symbol` alone, with the other symbols at `point`. */
const restrictToSymbol = (e: Dim, point: Bindings, symbol: string): Dim =>
  e.substitute({ ...point, [symbol]: Dim.symbol(symbol) });

/** Whether `e` is positive at `point` and a product of univariate factors. */
function isSeparable(e: Dim, point: Bindings): boolean {
  const value = evaluateAt(e, point), { symbols } = e;
  return value > 0n && e.mul(value ** BigInt(symbols.length - 1)).structurallyEquals(
    symbols.reduce((product, symbol) => product.mul(restrictToSymbol(e, point, symbol)), Dim.of(1)),
  );
}

/** Among the first members of `set`, the value of `symbol` that minimizes `numerator/denominator`. */
function findLeastRatio(
  numerator: Dim,
  denominator: Dim,
  start: Bindings,
  symbol: string,
  set: PeriodicSet,
  budget?: Budget,
): number {
  let best = { value: set.min, top: evaluateAt(numerator, start), bottom: evaluateAt(denominator, start) };
  for (let value = set.min + 1; value <= Math.min(set.max, set.min + MAX_SCANNED); value++) {
    if (!set.has(value)) continue;
    budget?.consume(numerator.complexity + denominator.complexity);
    const point = { ...start, [symbol]: value };
    const top = evaluateAt(numerator, point), bottom = evaluateAt(denominator, point);
    if (bottom > 0n && top * best.bottom < best.top * bottom) best = { value, top, bottom };
  }
  return best.value;
}
