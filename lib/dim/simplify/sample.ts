/** Evaluates a dim at sample points, to guide proofs and stop those that must fail. It proves nothing. */

import { findThreshold } from "../../base/mod.ts";
import { findAtom } from "../core/traverse.ts";
import type { Atom, PositivePartAtom } from "../core/atom.ts";
import { toNumber } from "../core/bigint_math.ts";
import type { Dim } from "../core/dim.ts";
import { computeInterval } from "./interval.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { memoize, mixHash } from "../core/hash_cons.ts";

const FAR = 70_000;
/**
 * How far above its lower bound a symbol may be at each point. A negative spread mirrors the positive one, so
 * that of two symbols each is the larger somewhere.
 */
const SPREADS = [1, FAR, -FAR, 3, 12, -12, 60, 300];
const AT_LOWER_BOUNDS = 1, MODERATE = 300;
const MAX_RANDOMLY_SATISFIED = 4;
const MIN_CACHED_COMPLEXITY = 24;
/** Multiples of these satisfy the divisibility constraints of most models, which random points violate. */
const ALIGNED_POINTS: readonly AlignedPoint[] = [{ alignment: 32 }, { alignment: 384 }];
const MAX_BREAKPOINT = 2 ** 31, MAX_BREAKPOINTS = 4;

/** Each symbol is at the least multiple of `alignment` in its range. */
interface AlignedPoint {
  readonly alignment: number;
}

/** A spread; the symbols that are far above their lower bounds while all others are at theirs; or an aligned point. */
type Point = number | readonly string[] | AlignedPoint;

/** NaN where the dim is undefined or too large. */
function sampleDim(e: Dim, facts: AssumptionSet, point: Point): number {
  let sum = toNumber(e.constantTerm);
  for (const { coefficient, atoms } of e.terms) {
    let value = toNumber(coefficient);
    for (const atom of atoms) value *= sampleAtom(atom, facts, point);
    sum += Math.abs(value) > Number.MAX_SAFE_INTEGER ? NaN : value;
  }
  return sum;
}

/** The values of a `max` by point. A chain of them is sampled at each link, which would take quadratic time. */
const getCachedSamples = memoize((_atom: Atom, _state: AssumptionSet["state"]) => new Map<Point, number>());

const containsAnySymbol = ({ symbols }: Dim, names: readonly string[]): boolean =>
  names.some((name) => symbols.includes(name));

function samplePositivePart(atom: PositivePartAtom, facts: AssumptionSet, point: Point): number {
  const { operand } = atom;
  if (operand.complexity < MIN_CACHED_COMPLEXITY) return Math.max(sampleDim(operand, facts, point), 0);
  if (Array.isArray(point)) {
    if (containsAnySymbol(operand, point)) return Math.max(sampleDim(operand, facts, point), 0);
    point = AT_LOWER_BOUNDS;
  }
  const samples = getCachedSamples(atom, facts.state);
  if (!samples.has(point)) samples.set(point, Math.max(sampleDim(operand, facts, point), 0));
  return samples.get(point)!;
}

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

function sampleAtom(atom: Atom, facts: AssumptionSet, point: Point): number {
  if (atom.kind === "positivePart") return samplePositivePart(atom, facts, point);
  if (atom.kind === "floor") {
    const divisor = atom.divisor.value ?? sampleDim(atom.divisor, facts, point);
    return divisor === 0 ? NaN : Math.floor(sampleDim(atom.numerator, facts, point) / divisor);
  }
  const { min, max, stride } = facts.getRange(atom.name);
  if (typeof point !== "number") {
    if (!("alignment" in point)) return point.includes(atom.name) ? Math.min(max, min + stride * FAR) : min;
    return Math.min(max, roundUp(roundUp(min, point.alignment), stride));
  }
  const width = Math.abs(point), drawn = mixHash(atom.hash, width) % Math.ceil(width * 0.8);
  return Math.min(max, min + stride * (point > 0 ? width - 1 - drawn : drawn));
}

const satisfiesRelations = (relations: readonly Dim[], facts: AssumptionSet, point: Point): boolean =>
  relations.every((relation) => sampleDim(relation, facts, point) >= 0);

/**
 * The points at which the `max` atoms of a univariate `relation` become positive. A constraint on a clamped slice often
 * holds at such a point and at no larger one.
 */
const findBreakpoints = memoize((relation: Dim, { facts }: AssumptionSet["state"]): AlignedPoint[] => {
  const [symbol, other] = relation.symbols, values = new Set<number>();
  if (other !== undefined) return [];
  const min = Math.max(facts.getRange(symbol!).min, 1), visited = new Set<number>();
  findAtom(relation, (atom) => {
    if (atom.kind !== "positivePart" || visited.has(atom.hash)) return false;
    const isPositive = (alignment: number): boolean => sampleDim(atom.operand, facts, { alignment }) > 0;
    if (!isPositive(min) && isPositive(MAX_BREAKPOINT)) {
      values.add(findThreshold(min, MAX_BREAKPOINT, isPositive));
    }
    return visited.add(atom.hash).size >= MAX_BREAKPOINTS;
  });
  return [...values].map((alignment) => ({ alignment }));
});

/** The value at some moderate sizes, to order dims by before comparing them; 0 if there is none. */
export const computeTypicalValue = (e: Dim, facts: AssumptionSet): number =>
  sampleDim(e, facts, MODERATE) || 0;

/** Whether the dim is negative (or, with a `sign` of 1, is not) at a point that its relations allow. */
export function hasSampleWithSign(
  e: Dim,
  sign: -1 | 1,
  facts: AssumptionSet,
  relations: readonly Dim[],
): boolean {
  const hasSignAt = (point: Point): boolean =>
    sign * (sampleDim(e, facts, point) + 0.5) > 0 && satisfiesRelations(relations, facts, point);
  if (SPREADS.some(hasSignAt)) return true;
  if (relations.length > 0 && e.symbols.length <= 2) {
    if (ALIGNED_POINTS.some(hasSignAt)) return true;
    if (
      !facts.proof && relations.some((relation) => findBreakpoints(relation, facts.state).some(hasSignAt))
    ) return true;
  }
  // Random points seldom make one symbol the largest of many, or satisfy many relations, as nested loops have.
  if (e.symbols.length <= 2 && relations.length <= MAX_RANDOMLY_SATISFIED) return false;
  const names: string[] = [];
  for (const { coefficient, atoms } of e.terms) {
    if (coefficient > 0n !== sign > 0) continue;
    for (const atom of atoms) if (atom.kind === "symbol") names.push(atom.name);
  }
  return hasSignAt(names);
}

/** Whether the dim is 0 at one point that its relations allow, and not 0 at another. */
export function hasZeroAndNonZeroSamples(e: Dim, facts: AssumptionSet): boolean {
  const relations = facts.getRelations(e);
  const hasSample = (predicate: (value: number) => boolean): boolean =>
    SPREADS.some((point) =>
      predicate(sampleDim(e, facts, point)) && satisfiesRelations(relations, facts, point)
    );
  return hasSample((value) => value === 0) && hasSample((value) => Math.abs(value) > 0);
}

/** The one value that the dim may have everywhere: a guess, to be proved. */
export function guessConstantValue(dim: Dim, facts: AssumptionSet): number | undefined {
  const e = facts.unify(dim), { min, max } = computeInterval(e, facts);
  if (min === max) return min;
  const relations = facts.getRelations(e);
  let only: number | undefined;
  for (const point of SPREADS) {
    const value = sampleDim(e, facts, point);
    if (value === only || Number.isNaN(value) || !satisfiesRelations(relations, facts, point)) continue;
    if (only !== undefined) return undefined;
    only = value;
  }
  return Number.isSafeInteger(only ??= min) ? only : undefined;
}
