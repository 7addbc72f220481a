/** Rewrites a univariate dim with 2 to MAX_FLOORS floor divisions to use fewer, by tabulating one period. */

import { createFloorAtom, type Term } from "../core/atom.ts";
import { getTableValue, type PeriodicTable, smallGcd, tabulatePeriod } from "./periodic.ts";
import { Dim } from "../core/dim.ts";
import { addConstant, addDims, scale, sumTerms } from "../core/polynomial.ts";

/** Every operation collapses its result, so a dim with more floors has already failed to collapse. */
const MAX_FLOORS = 8;

/** Runs after every operation, so it does not allocate as `collectAtoms` does. */
function countFloors(e: Dim): number {
  let count = 0;
  for (const { atoms } of e.terms) {
    for (const atom of atoms) {
      if (atom.kind === "floor") count += 1 + countFloors(atom.numerator);
      else if (atom.kind === "positivePart") count += countFloors(atom.operand);
    }
  }
  return count;
}

/**
 * The same dim with fewer floors, or else `e`. Both sides rise by the same step in each period, so agreeing
 * over one period is a proof.
 */
export function collapseFloors(e: Dim): Dim {
  const floors = countFloors(e);
  const table = floors > 1 && floors <= MAX_FLOORS && e.symbols.length === 1 && tabulatePeriod(e);
  if (!table) return e;
  const x = Dim.symbol(e.symbols[0]!);
  return toSingleFloor(table, x) ?? toFloorSum(table, x, floors - 1) ?? e;
}

/** `g*floor((a*x + c)/p) + first`, with `a >= 0`. */
function toSingleFloor({ values, step }: PeriodicTable, x: Dim): Dim | undefined {
  const first = values[0]!, p = values.length;
  const size = values.reduce((g, value) => smallGcd(g, value - first), step), g = step < 0 ? -size : size;
  if (g === 0) return Dim.of(first);

  // f(x) = floor((a*x + c)/p) where c - p < p*f(x) - a*x <= c.
  const a = step / g;
  let least = 0, c = 0;
  for (let i = 1; i < p; i++) {
    const gap = p * ((values[i]! - first) / g) - a * i;
    least = Math.min(least, gap);
    c = Math.max(c, gap);
    if (c - least >= p) return undefined;
  }
  const floor = addConstant(scale(x, BigInt(a)), BigInt(c)).floorDiv(p);
  return addConstant(scale(floor, BigInt(g)), BigInt(first));
}

/**
 * A sum of a multiple of `x` and at most `maxFloorCount` multiples of `floor((x + r)/d)`. Such a floor
 * increases by 1 at every `d`th value, so each covers an increment that most of those values share. Short
 * periods go first.
 */
function toFloorSum(table: PeriodicTable, x: Dim, maxFloorCount: number): Dim | undefined {
  const period = table.values.length,
    increments = table.values.map((value, i) => getTableValue(table, i + 1) - value);
  const floorTerms: Term[] = [];
  let linearPart = Dim.of(table.values[0]!);
  for (let d = 1; d <= period; d++) {
    if (period % d !== 0) continue;
    for (let phase = 0; phase < d; phase++) {
      const increment = findMajorityIncrement(increments, phase, d);
      if (increment === 0) continue;
      for (let i = phase; i < period; i += d) increments[i]! -= increment;
      if (d === 1) linearPart = addDims(linearPart, scale(x, BigInt(increment)));
      else if (floorTerms.length === maxFloorCount) return undefined;
      else {
        const atom = createFloorAtom(addConstant(x, BigInt(d - 1 - phase)), Dim.of(d));
        floorTerms.push({ coefficient: BigInt(increment), atoms: [atom] });
      }
    }
  }
  return addDims(linearPart, sumTerms(floorTerms));
}

/** The value of more than half of the `increments` at indices `phase` modulo `d`, or 0. */
function findMajorityIncrement(increments: readonly number[], phase: number, d: number): number {
  let candidate = 0, lead = 0, count = 0;
  for (let i = phase; i < increments.length; i += d) {
    if (lead === 0) candidate = increments[i]!;
    lead += increments[i] === candidate ? 1 : -1;
  }
  for (let i = phase; i < increments.length; i += d) count += +(increments[i] === candidate);
  return 2 * count * d > increments.length ? candidate : 0;
}
