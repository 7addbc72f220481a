/** The normal form of `floor(n/d)`. Each rewrite states what it needs in order to be exact. */

import { ShapeError } from "../../base/mod.ts";
import { createFloorAtom, type FloorAtom, type Term } from "../core/atom.ts";
import { floorQuotient, gcd } from "../core/bigint_math.ts";
import {
  addConstant,
  addDims,
  addScaled,
  complement,
  computeCommonFactor,
  divideByTerm,
  type Division,
  floorByFactor,
  fromTerm,
  getAllTerms,
  longDivide,
  mapCoefficients,
  multiplyDims,
  subtractDims,
} from "../core/polynomial.ts";
import { Dim } from "../core/dim.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { shortenFloors } from "./floor_identities.ts";
import { isNonNegative } from "./prover.ts";
import { guessConstantValue } from "./sample.ts";
import { isIrreducible } from "./simplify.ts";

export const floorDivide = (n: Dim, d: Dim, facts: AssumptionSet): Dim =>
  shortenFloors(normalizeFloor(n, d, facts));

export function ceilDivide(n: Dim, d: Dim, facts: AssumptionSet): Dim {
  // The first form needs d >= 1; a divisor is not 0.
  return isNonNegative(d, facts)
    ? floorDivide(addConstant(addDims(n, d), -1n), d, facts)
    : floorDivide(n.neg(), d, facts).neg();
}

function normalizeFloor(n: Dim, d: Dim, facts: AssumptionSet): Dim {
  if (d.value === 0) throw new ShapeError(`${n} is divided by 0`, { code: "division-by-zero" });
  if (d.value === 1 || n.value === 0) return n;
  if (n.isConstant && d.isConstant) return Dim.of(floorQuotient(n.constantTerm, d.constantTerm));
  if (d.isConstant) {
    return d.constantTerm < 0n ? normalizeFloor(n.neg(), d.neg(), facts) : divideByConstant(n, d, facts);
  }
  const positive = isNonNegative(d, facts);
  if (!positive && isNonNegative(d.neg(), facts)) return normalizeFloor(n.neg(), d.neg(), facts);
  return divideBySymbolic(n, d, positive, facts);
}

/** Needs `d >= 2`. */
function divideByConstant(n: Dim, divisor: Dim, facts: AssumptionSet): Dim {
  const d = divisor.constantTerm;
  const merged = mergeInnerFloor(n, divisor, facts);
  if (merged) return merged;

  // floor((q*d + r)/d) = q + floor(r/d), for any integer q.
  if (n.terms.some(({ coefficient }) => coefficient < 0n || coefficient >= d)) {
    const quotient = Dim.fromTerms(
      mapCoefficients(n.terms, (coefficient) => floorQuotient(coefficient, d))
        .filter((term) => term.coefficient !== 0n),
      floorQuotient(n.constantTerm, d),
    );
    return addDims(quotient, normalizeFloor(addScaled(n, quotient, -d), divisor, facts));
  }
  if (n.constantTerm < 0n || n.constantTerm >= d) {
    const quotient = floorQuotient(n.constantTerm, d);
    return addConstant(divideByConstant(addConstant(n, -quotient * d), divisor, facts), quotient);
  }

  // floor((g*a + c)/(g*e)) = floor((a + floor(c/g))/e), for integers a and g >= 1.
  const g = n.terms.reduce((g, term) => gcd(g, term.coefficient), d);
  if (g > 1n) return normalizeFloor(floorByFactor(n, g), Dim.of(d / g), facts);

  // A coefficient of d - 1 is -1 once the floor is taken out one more time.
  const inner = n.terms.find((term) => term.coefficient === d - 1n && isLoneFloor(term, facts));
  if (inner) {
    const floor = Dim.fromAtom(inner.atoms[0]!);
    return addDims(floor, mergeInnerFloor(addScaled(n, floor, -d), divisor, facts)!);
  }

  // Where the facts make the terms a multiple of m, the constant counts only in steps of m.
  return createFloorOrConstant(
    addConstant(n, -(n.constantTerm % gcd(d, facts.getKnownFactor(n.terms)))),
    divisor,
    facts,
  );
}

function divideBySymbolic(n: Dim, d: Dim, positive: boolean, facts: AssumptionSet): Dim {
  const cancelled = cancelCommonFactor(n, d);
  if (cancelled) return normalizeFloor(...cancelled, facts);
  const [quotient, rest] = longDivide(n, d);
  if (quotient.value !== 0) return addDims(quotient, normalizeFloor(rest, d, facts));
  if (!positive) return Dim.fromAtom(createFloorAtom(n, d));

  // floor(n/d) = -1 - floor((-1 - n)/d) needs d >= 1: at n = 1, d = -2 the sides are -1 and -2.
  if (isMostlyNegative(n)) {
    return complement(normalizeFloor(complement(n), d, facts));
  }
  return mergeInnerFloor(n, d, facts) ?? createFloorOrConstant(n, d, facts);
}

/** Whether most terms are negative, or on a tie the first is. True of exactly one of `n` and `-1 - n`. */
function isMostlyNegative({ terms, constantTerm: offset }: Dim): boolean {
  const balance = terms.reduce((sum, term) => sum + (term.coefficient < 0n ? -1 : 1), 0);
  return balance === 0 ? (terms[0]?.coefficient ?? offset) < 0n : balance < 0;
}

/** Removes a factor that both share. It is not 0, since it divides the divisor. */
function cancelCommonFactor(n: Dim, d: Dim): Division | undefined {
  const common = computeCommonFactor([...getAllTerms(n), ...getAllTerms(d)]);
  if (common.coefficient > 1n || common.atoms.length > 0) {
    return [divideByTerm(n, common)[0], divideByTerm(d, common)[0]];
  }
  for (const side of [d, n]) {
    const terms = getAllTerms(side);
    if (terms.length < 2) continue;
    const [sum] = divideByTerm(side, computeCommonFactor(terms));
    const [[top, topRest], [bottom, bottomRest]] = [longDivide(n, sum), longDivide(d, sum)];
    if (topRest.value === 0 && bottomRest.value === 0) return [top, bottom];
  }
}

function isLoneFloor({ atoms }: Term, facts: AssumptionSet): boolean {
  const atom = atoms[0]!;
  return atoms.length === 1 && atom.kind === "floor" && isNonNegative(atom.divisor, facts);
}

/**
 * floor((a + floor(m/e))/d) = floor((a*e + m)/(d*e)), for d, e >= 1. The coefficient must be 1 or -1:
 * floor(3*floor(H/2)/2) is not floor(3*H/4).
 */
function mergeInnerFloor(n: Dim, d: Dim, facts: AssumptionSet): Dim | undefined {
  const term = n.terms.find((t) => (t.coefficient === 1n || t.coefficient === -1n) && isLoneFloor(t, facts));
  if (!term) return undefined;
  const { numerator, divisor } = term.atoms[0] as FloorAtom;
  const m = term.coefficient === 1n ? numerator : addConstant(subtractDims(divisor, numerator), -1n);
  // A chain of strided windows has only a constant beside the floor.
  const merged = n.terms.length === 1 && divisor.isConstant
    ? addConstant(m, n.constantTerm * divisor.constantTerm)
    : addDims(multiplyDims(subtractDims(n, fromTerm(term)), divisor), m);
  return normalizeFloor(merged, d.mul(divisor), facts);
}

/** floor(n/d) = q where q*d <= n < (q + 1)*d. Needs `d >= 1`. */
function createFloorOrConstant(n: Dim, d: Dim, facts: AssumptionSet): Dim {
  const floor = Dim.fromAtom(createFloorAtom(n, d));
  const q = isIrreducible(floor, facts) ? undefined : guessConstantValue(floor, facts);
  if (q === undefined) return floor;
  const remainder = addScaled(n, d, BigInt(-q)), defined = facts.withPositive(d);
  const fits = isNonNegative(remainder, defined) &&
    isNonNegative(addConstant(subtractDims(d, remainder), -1n), defined);
  return fits ? Dim.of(q) : floor;
}
