/** Proves `e >= 0` under an `AssumptionSet`. False means unproved, not disproved. */

import { findAtom, includesDim } from "../core/traverse.ts";
import { rebuildAtom } from "./substitute.ts";
import { unlessTooLarge } from "../../base/mod.ts";
import { type Atom, compareAtoms, compareMonomials, type PositivePartAtom } from "../core/atom.ts";
import { abs, gcd } from "../core/bigint_math.ts";
import { evaluateExactly } from "../core/evaluate.ts";
import { memoize } from "../core/hash_cons.ts";
import {
  addConstant,
  addDims,
  addScaled,
  collectByAtom,
  complement,
  getAtoms,
  mapAtoms,
  multiplyDims,
  scale,
  subtractDims,
} from "../core/polynomial.ts";
import { Dim } from "../core/dim.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { shortenFloors } from "./floor_identities.ts";
import { computeAtomInterval, computeInterval } from "./interval.ts";
import { getLinearMaxTerms, splitMaxBranches } from "./max_branches.ts";
import { computeMinimum } from "./minimum.ts";
import { computePeriodicity } from "./monotonicity.ts";
import { hasSampleWithSign } from "./sample.ts";

/** The steps that one query may take, nested queries included. A long dim counts as several. */
const FUEL = 200;
/** The most points at which a periodic formula is tried. */
const MAX_POINTS = 2048n;

/** The mutable state of one top-level query. Nested queries find it in `AssumptionSet.proof`. */
export interface ProofState {
  /** The steps that remain. */
  fuel: number;
  /** The relations used by the steps in progress. Using one again, or its negation, would loop. */
  readonly usedRelations: Dim[];
}

export const createProofState = (): ProofState => ({ fuel: FUEL, usedRelations: [] });

export function isNonNegative(e: Dim, facts: AssumptionSet): boolean {
  if (e.isConstant) return e.constantTerm >= 0n;
  // Only top-level queries are cached: a nested one may have failed because the fuel ran out.
  return facts.proof ? searchProof(e, facts, facts.proof) : proveTopLevel(e, facts.state);
}

const proveTopLevel = memoize((e: Dim, { facts }: AssumptionSet["state"]): boolean =>
  isNonNegative(facts.unify(e), facts.startProof())
);

function searchProof(e: Dim, facts: AssumptionSet, proof: ProofState): boolean {
  const { min, max } = computeInterval(e, facts);
  if (min >= 0) return true;
  if (max < 0 || proof.fuel <= 0) return false;
  const relations = facts.getRelations(e);
  // Sampling takes time in proportion to the complexity of `e` and the relations.
  proof.fuel -= relations.reduce((size, relation) => size + relation.complexity, e.complexity) >> 6;
  if (hasSampleWithSign(e, -1, facts, relations)) return false;
  proof.fuel -= 1 + (e.symbols.length >> 2);
  const minimum = computeMinimum(e, facts, relations);
  if (minimum && (minimum.value >= 0 || minimum.isReached)) return minimum.value >= 0;
  // A bound that exceeds a limit only fails the proof.
  return unlessTooLarge(() =>
    proveByRelation(e, facts, relations, proof) || (proveByBranches(e, facts) ??
      (proveByCases(e, facts) || proveByElimination(e, facts) || !minimum && proveByPeriod(e, facts, proof)))
  ) ?? false;
}

/** With `r >= 0` known and a, b > 0: if `a*e - b*r > -a`, the integer `e` is above -1. */
function proveByRelation(
  e: Dim,
  facts: AssumptionSet,
  relations: readonly Dim[],
  proof: ProofState,
): boolean {
  const { usedRelations } = proof, goals: [rest: Dim, relation: Dim][] = [];
  for (const relation of relations) {
    if (includesDim(usedRelations, relation)) continue;
    for (const known of relation.terms) {
      const term = e.terms.find((term) => compareMonomials(term.atoms, known.atoms) === 0);
      if (!term || term.coefficient > 0n !== known.coefficient > 0n) continue;
      const g = gcd(term.coefficient, known.coefficient), a = abs(known.coefficient) / g;
      const rest = addConstant(addScaled(scale(e, a), relation, -abs(term.coefficient) / g), a - 1n);
      if (rest.terms.length > e.terms.length || goals.some(([goal]) => goal.structurallyEquals(rest))) {
        continue;
      }
      if (computeInterval(rest, facts).min >= 0) return true;
      goals.push([rest, relation]);
    }
  }
  return goals.some(([rest, relation]) => {
    const { length } = usedRelations;
    usedRelations.push(relation, relation.neg());
    try {
      return isNonNegative(rest, facts);
    } finally {
      usedRelations.length = length;
    }
  });
}

/** A minimum is non-negative exactly if both branches are. For a maximum, one is sufficient but not necessary. */
function proveByBranches(e: Dim, facts: AssumptionSet): boolean | undefined {
  const maxTerms = getLinearMaxTerms(e);
  const term = maxTerms.findLast(({ coefficient }) => coefficient < 0n) ?? maxTerms.at(-1);
  if (!term) return undefined;
  const [zeroBranch, activeBranch] = splitMaxBranches(e, term).map(shortenFloors) as [Dim, Dim];
  if (term.coefficient > 0n) {
    return isNonNegative(activeBranch, facts) || isNonNegative(zeroBranch, facts) || undefined;
  }
  return isNonNegative(activeBranch, facts) && isNonNegative(zeroBranch, facts);
}

/** `max(u, 0)` is `u` where `u >= 0`, and 0 where `u <= -1`. */
function proveByCases(e: Dim, facts: AssumptionSet): boolean {
  const maxAtom = findAtom(e, ({ kind }) => kind === "positivePart") as PositivePartAtom | undefined;
  if (!maxAtom) return false;
  const holds = (side: Dim, value: Dim): boolean => {
    const context = facts.withNonNegative(side);
    if (!context) return true;
    const replace = (part: Dim): Dim =>
      mapAtoms(part, (atom) => {
        if (compareAtoms(atom, maxAtom) === 0) return value;
        // Where the case makes a divisor 0 the dim is undefined, and the atom can stay.
        if (atom.kind === "floor" && replace(atom.divisor).value === 0) return undefined;
        return rebuildAtom(atom, replace, context);
      });
    return isNonNegative(shortenFloors(replace(e)), context);
  };
  return holds(maxAtom.operand, maxAtom.operand) && holds(complement(maxAtom.operand), Dim.of(0));
}

/** In `a*x + b`, substitutes a lower bound for `x` if `a >= 0`, an upper one if `a <= 0`. */
function proveByElimination(e: Dim, facts: AssumptionSet): boolean {
  return getAtoms(e).reverse().some((atom) => {
    const [a, b] = collectByAtom(e, atom);
    const rising = isNonNegative(a, facts);
    if (!rising && !isNonNegative(a.neg(), facts)) return false;
    const bound = computeAtomInterval(atom, facts)[rising ? "min" : "max"];
    return Number.isFinite(bound) && isNonNegative(addScaled(b, a, BigInt(bound)), facts) ||
      proveByFloorBound(atom, a, b, rising, facts);
  });
}

/** For `d >= 1`, `n - d + 1 <= d*floor(n/d) <= n`; and `d*e > -d` is enough for an integer `e`. */
function proveByFloorBound(atom: Atom, a: Dim, b: Dim, rising: boolean, facts: AssumptionSet): boolean {
  if (atom.kind !== "floor" || !isNonNegative(atom.divisor, facts)) return false;
  const { numerator, divisor } = atom, slack = addConstant(divisor, -1n);
  const bound = addDims(
    multiplyDims(a, rising ? subtractDims(numerator, slack) : numerator),
    multiplyDims(b, divisor),
  );
  return isNonNegative(addDims(bound, slack), facts.withPositive(divisor));
}

/** A dim that does not decrease from one period to the next has its minimum in the first period. */
function proveByPeriod(e: Dim, facts: AssumptionSet, proof: ProofState): boolean {
  const axes: { symbol: string; from: bigint; count: bigint; stride: bigint }[] = [];
  let points = 1n;
  for (const symbol of e.symbols) {
    const { min, max, stride } = facts.getRange(symbol), periodicity = computePeriodicity(e, symbol);
    const step = BigInt(stride), all = Number.isFinite(max) ? BigInt(max - min) / step + 1n : 0n;
    const periodic = periodicity && periodicity.step >= 0n && (all === 0n || periodicity.period < all);
    const count = periodic ? periodicity.period : all;
    if (count === 0n || (points *= count) > MAX_POINTS) return false;
    axes.push({ symbol, from: BigInt(min), count, stride: step });
  }
  if (hasSymbolicDivisor(e)) return false;
  proof.fuel -= Number(points) >> 6;
  const values = new Map<string, bigint>();
  for (let point = 0n; point < points; point++) {
    let rest = point;
    for (const { symbol, from, count, stride } of axes) {
      values.set(symbol, from + rest % count * stride);
      rest /= count;
    }
    if (evaluateExactly(e, (symbol) => values.get(symbol)!) < 0n) return false;
  }
  return true;
}

export const hasSymbolicDivisor = (e: Dim): boolean =>
  findAtom(e, (atom) => atom.kind === "floor" && !atom.divisor.isConstant) !== undefined;
