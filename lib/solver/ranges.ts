/** Converts a PeriodicSet to the ranges that results contain. */

import { listIndices } from "../base/mod.ts";
import { and, type AssumptionSet, type Condition, Dim, eq, ge, le, ne, or, smallGcd } from "../dim/mod.ts";
import { PeriodicSet } from "./periodic_set.ts";

/** The sizes from `min` to `max` that leave one of `residues` when divided by `modulus`. */
export interface SizeRange {
  /** The least size in it. */
  readonly min: number;
  /** The greatest size in it; null if it is unbounded. */
  readonly max: number | null;
  /** 1 if every size between them is in it. */
  readonly modulus: number;
  /** In order. */
  readonly residues: readonly number[];
}

const cache = new WeakMap<PeriodicSet, SizeRange[]>();

/** Disjoint ascending ranges whose union is `set`. */
export const toRanges = (set: PeriodicSet): readonly SizeRange[] => toRangesUpTo(set, Infinity)!;

/** `toRanges`, or undefined if `set` needs more than `maxCount` ranges. */
export function toRangesUpTo(set: PeriodicSet, maxCount: number): readonly SizeRange[] | undefined {
  let ranges = cache.get(set);
  if (ranges) return ranges.length > maxCount ? undefined : ranges;
  ranges = [];
  for (let rest = set; !rest.isEmpty; rest = rest.and(PeriodicSet.between(0, ranges.at(-1)!.min - 1))) {
    if (ranges.push(findTopRange(rest)) > maxCount) return undefined;
  }
  cache.set(set, ranges.reverse());
  return ranges;
}

/** The range that covers most of the set's upper end, with the smallest modulus that does. */
function findTopRange(set: PeriodicSet): SizeRange {
  const { max, period } = set, isUnbounded = max === Infinity;
  const top = isUnbounded ? set.periodStart + 2 * period : max;
  let best: SizeRange | undefined;
  for (let modulus = 1; modulus <= period && best?.min !== set.min; modulus++) {
    if (period % modulus !== 0) continue;
    const residues = listIndices(modulus).map((i) => top - i).filter((x) => set.has(x)).map((x) =>
      x % modulus
    );
    const pattern = PeriodicSet.between(0, max, modulus, residues);
    const lastMismatch = Math.max(pattern.without(set).max, set.without(pattern).max);
    const min = lastMismatch === Infinity ? undefined : set.atLeast(lastMismatch + 1);
    // A pattern of fewer than two periods is clearer as a list.
    if (min === undefined || modulus > 1 && max - min < 2 * modulus) continue;
    if (best && best.min <= min) continue;
    best = { min, max: isUnbounded ? null : max, modulus, residues: residues.sort((a, b) => a - b) };
  }
  return best!;
}

/** The first and last of each run of consecutive values in the ascending `numbers`. */
export function groupConsecutive(numbers: readonly number[]): [first: number, last: number][] {
  const runs: [number, number][] = [];
  for (const n of numbers) {
    if (runs.at(-1)?.[1] === n - 1) runs.at(-1)![1] = n;
    else runs.push([n, n]);
  }
  return runs;
}

/** The condition that `symbol` modulo `modulus` is one of `residues`. */
export function createResidueCondition(symbol: string, { modulus, residues }: SizeRange): Condition {
  const rest = Dim.symbol(symbol).mod(modulus);
  if (modulus > 2 && residues.length === modulus - 1) {
    return ne(rest, listIndices(modulus).find((r) => residues[r] !== r)!);
  }
  return or(
    ...groupConsecutive(residues).map(([first, last]) =>
      first === last
        ? eq(rest, first)
        : and(first === 0 || ge(rest, first), last === modulus - 1 || le(rest, last))
    ),
  );
}

/** Adds the bounds and the common factor of the non-empty `set` to `assumptions`. */
export function assumeHull(assumptions: AssumptionSet, symbol: string, set: PeriodicSet): void {
  const x = Dim.symbol(symbol), factor = set.min < set.max ? smallGcd(set.step, set.min) : 1;
  assumptions.assume(and(ge(x, set.min), set.max === Infinity || le(x, set.max)));
  if (factor > 1) assumptions.assume(eq(x.mod(factor), 0));
}

/** `min <= symbol <= max`, without an end that is null. */
export function createBoundsCondition(symbol: string, min: number | null, max: number | null): Condition {
  const x = Dim.symbol(symbol);
  return min !== null && min === max
    ? eq(x, min)
    : and(min === null || ge(x, min), max === null || le(x, max));
}

/** That `symbol` is in `range`. */
export const createRangeCondition = (symbol: string, range: SizeRange): Condition =>
  and(
    createBoundsCondition(symbol, range.min, range.max),
    range.modulus === 1 || createResidueCondition(symbol, range),
  );
