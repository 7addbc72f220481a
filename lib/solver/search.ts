/** Finds points of a region. Only relations need a search; one that reaches its limit clears `budget.isComplete`. */

import { unlessTooLarge, unlessUndefined } from "../base/mod.ts";
import { type Bindings, type Condition, ge, getConditionSymbols, getMonotonicity } from "../dim/mod.ts";
import { Budget, REBUILD_COST } from "./budget.ts";
import { collectConstraintSymbols, projectRegion, splitComponents } from "./components.ts";
import { evaluateWithBudget } from "./counterexample.ts";
import type { FeasibleRegion } from "./feasible_region.ts";
import { computeDistanceLowerBound, toInequalities } from "./linear.ts";
import { PeriodicSet } from "./periodic_set.ts";
import { solveUnivariate } from "./univariate.ts";

/** The number of values tried per symbol in each pass, so that an infinite set cannot starve the others. */
const WIDTHS = [2, 12, Infinity];
const TIGHTENING_ITERATIONS = 3;

/** A superset of the values of `symbol` at which `condition` is satisfiable in `region`. */
function projectCondition(
  condition: Condition,
  symbol: string,
  region: FeasibleRegion,
  budget: Budget,
): PeriodicSet {
  const set = region.getSet(symbol);
  if (typeof condition === "boolean") return condition ? set : PeriodicSet.NONE;
  if ("parts" in condition) {
    const parts = condition.parts.map((part) => projectCondition(part, symbol, region, budget));
    return unlessTooLarge(() => parts.reduce((a, b) => condition.op === "and" ? a.and(b) : a.or(b))) ?? set;
  }
  const e = condition.left.sub(condition.right);
  const sides = { ">=": [e], "==": [e, e.neg()], "!=": [] }[condition.op];
  return sides.reduce((left, side) => {
    budget.consume(REBUILD_COST * side.complexity);
    // The side is greatest with each other symbol at one of its ends.
    const ends = side.symbols.filter((other) => other !== symbol).map((other) => {
      const direction = getMonotonicity(side, other, region.getHull(budget)),
        { min, max } = region.getSet(other);
      return [other, direction === undefined ? Infinity : direction > 0 ? max : min] as const;
    });
    if (ends.some(([, end]) => end === Infinity)) return left;
    const greatest = unlessUndefined(() => side.substitute(Object.fromEntries(ends)));
    return (greatest && solveUnivariate(symbol, ge(greatest, 0), left, budget)) ?? left;
  }, set);
}

/** An equivalent region, with each set narrowed by propagating bounds through the relations. */
export function tightenBounds(region: FeasibleRegion, budget = new Budget()): FeasibleRegion {
  for (let iteration = 0; iteration < TIGHTENING_ITERATIONS; iteration++) {
    const before = region;
    for (const { condition } of before.relations) {
      for (const symbol of getConditionSymbols(condition)) {
        if (region.isEmpty || !budget.allows()) return region;
        const set = projectCondition(condition, symbol, region, budget);
        if (!region.getSet(symbol).isSubsetOf(set)) region = region.withSets([[symbol, set]], budget);
      }
    }
    if (region === before) break;
  }
  return region;
}

/** A point with small sizes, if one is found. */
export function findPoint(region: FeasibleRegion, budget = new Budget()): Bindings | undefined {
  if (region.isEmpty) return undefined;
  budget.consume(REBUILD_COST + 4 * region.sets.size);
  const point = new Map([...region.sets].map(([symbol, set]) => [symbol, set.min]));
  for (const relations of splitComponents(region.relations)) {
    const found = searchIteratively(projectRegion(region, relations), budget);
    if (!found) return undefined;
    for (const symbol of collectConstraintSymbols(relations)) point.set(symbol, found.getSet(symbol).min);
  }
  return Object.fromEntries(point);
}

/** Whether `region` is proved to have no point. */
export const isUnsatisfiable = (region: FeasibleRegion, budget = new Budget()): boolean =>
  !findPoint(region, budget) && budget.isComplete;

/** The point of `region` with the least sum. */
export function findSmallestPoint(region: FeasibleRegion, budget = new Budget()): Bindings | undefined {
  const example = findPoint(region, budget), origin = region.sets.keys().map((name) => [name, 0]);
  return example && (findClosestPoint(region, Object.fromEntries(origin), budget) ?? example);
}

/** The values of the symbols of `requested` at the point of `region` with the least L1 distance from it. */
export function findClosestPoint(
  region: FeasibleRegion,
  requested: Bindings,
  budget: Budget,
): Bindings | undefined {
  if (region.isEmpty) return undefined;
  const found = new Map(
    Object.entries(requested).map(([s, size]) => [s, region.getSet(s).findNearest(size)]),
  );
  for (const relations of splitComponents(region.relations)) {
    const symbols = collectConstraintSymbols(relations).filter((symbol) => found.has(symbol));
    const part = projectRegion(region, relations);
    const best = symbols.length > 0
      ? branchAndBound(part, symbols, requested, budget)
      : searchIteratively(part, budget);
    if (!best) return undefined;
    for (const symbol of symbols) found.set(symbol, best.getSet(symbol).min);
  }
  return Object.fromEntries(found);
}

/** A non-empty subregion of `root` whose minimum values satisfy the relations. */
function searchIteratively(root: FeasibleRegion, budget: Budget): FeasibleRegion | undefined {
  const getMinimum = (symbol: string): number => root.getSet(symbol).min;
  if (root.relations.every(({ condition }) => evaluateWithBudget(condition, getMinimum, budget))) {
    return root;
  }
  for (const width of WIDTHS) {
    let isTruncated = false;
    const searchRegion = (wide: FeasibleRegion): FeasibleRegion | undefined => {
      const region = tightenBounds(wide, budget);
      if (region.isEmpty || region.relations.length === 0) return region.isEmpty ? undefined : region;
      const symbol = collectConstraintSymbols(region.relations)
        .reduce((a, b) => region.getSet(b).max < region.getSet(a).max ? b : a);
      const set = region.getSet(symbol);
      for (let size = set.atLeast(0), tried = 0; size !== undefined; size = set.atLeast(size + 1)) {
        if (tried++ >= width || !budget.allows()) return void (isTruncated = true);
        const found = searchRegion(region.withValue(symbol, size, budget));
        if (found) return found;
      }
    };
    const found = searchRegion(root);
    if (found || !isTruncated) return found;
  }
}

function branchAndBound(
  root: FeasibleRegion,
  searched: readonly string[],
  requested: Bindings,
  budget: Budget,
): FeasibleRegion | undefined {
  // The symbol with the largest linear coefficient is assigned last, so that it absorbs the change.
  const weights = new Map(
    root.relations.flatMap(({ condition }) => toInequalities(condition)[0]?.terms ?? []),
  );
  const getWeight = (symbol: string): number => Math.abs(weights.get(symbol) ?? 0);
  const symbols = searched.toSorted((a, b) => getWeight(a) - getWeight(b));
  let best: FeasibleRegion | undefined, shortest = Infinity;
  const mayBeNearer = (region: FeasibleRegion): boolean =>
    !region.isEmpty && computeDistanceLowerBound(region, symbols, requested) < shortest;

  const searchRegion = (wide: FeasibleRegion, depth: number): void => {
    const symbol = symbols[depth];
    let region = tightenBounds(wide, budget);
    if (symbol === undefined) {
      if (mayBeNearer(region) && findPoint(region, budget)) {
        [best, shortest] = [region, computeDistanceLowerBound(region, symbols, requested)];
      }
      return;
    }
    const goal = requested[symbol]!;
    // Each side of `goal` is pruned as a whole once none of its values can be nearer.
    const sides = [PeriodicSet.between(0, goal), PeriodicSet.between(goal + 1)].map((side) =>
      region.withSets([[symbol, side]], budget)
    );
    for (let open; (open = sides.filter(mayBeNearer)).length > 0 && budget.allows();) {
      const getDistance = (side: FeasibleRegion): number =>
        Math.abs(side.getSet(symbol).findNearest(goal) - goal);
      region = open.reduce((a, b) => getDistance(b) < getDistance(a) ? b : a);
      const size = region.getSet(symbol).findNearest(goal);
      searchRegion(region.withValue(symbol, size, budget), depth + 1);
      const beyond = size > goal ? PeriodicSet.between(size + 1) : PeriodicSet.between(0, size - 1);
      sides[sides.indexOf(region)] = region.withSets([[symbol, beyond]], budget);
    }
  };
  searchRegion(root, 0);
  return best;
}
