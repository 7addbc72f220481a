/** How a dim changes along one symbol. */

import { findThreshold } from "../../base/mod.ts";
import { type Atom, containsSymbol } from "../core/atom.ts";
import { Dim } from "../core/dim.ts";
import { computeInterval } from "./interval.ts";
import { evaluateExactly } from "../core/evaluate.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { abs, floorQuotient, gcd, lcm } from "../core/bigint_math.ts";
import { addConstant, scale } from "../core/polynomial.ts";
import { getLinearMaxTerms, splitMaxBranches } from "./max_branches.ts";

/** Each `max` term doubles the number of branches. */
const MAX_BRANCHING_TERMS = 4;

/** Adding `period` to the symbol adds `step` to the dim, whatever the values. */
export interface Periodicity {
  readonly period: bigint;
  readonly step: bigint;
}

/** Undefined if `symbol` is in a product or a divisor, or under a `max` that is not periodic. */
export function computePeriodicity(e: Dim, symbol: string): Periodicity | undefined {
  let period = 1n, step = 0n;
  for (const { coefficient, atoms } of e.terms) {
    for (const atom of atoms) {
      if (!containsSymbol(atom, symbol)) continue;
      const part = computeAtomPeriodicity(atom, symbol);
      if (!part || atoms.length > 1 && part.step !== 0n) return undefined;
      const common = lcm(period, part.period);
      step = step * (common / period) + coefficient * part.step * (common / part.period);
      period = common;
    }
  }
  return { period, step };
}

function computeAtomPeriodicity(atom: Atom, symbol: string): Periodicity | undefined {
  if (atom.kind === "symbol") return { period: 1n, step: 1n };
  const inner = computePeriodicity(atom.kind === "positivePart" ? atom.operand : atom.numerator, symbol);
  if (!inner) return undefined;
  if (atom.kind === "positivePart") return inner.step === 0n ? inner : undefined;
  if (!atom.divisor.isConstant) return undefined;
  const d = atom.divisor.constantTerm, repeats = d / gcd(d, inner.step);
  return { period: inner.period * repeats, step: inner.step * repeats / d };
}

/** 1 if `e` is non-decreasing in `symbol`, -1 if non-increasing, 0 if constant; undefined if unproved. */
export function getMonotonicity(e: Dim, symbol: string, facts: AssumptionSet): -1 | 0 | 1 | undefined {
  const plain = getTermsMonotonicity(e, symbol, facts);
  const maxTerms = getLinearMaxTerms(e);
  if (plain !== undefined || maxTerms.length === 0 || maxTerms.length > MAX_BRANCHING_TERMS) return plain;

  // A minimum or maximum is monotone if both branches are, in the same direction.
  const [first, second] = splitMaxBranches(e, maxTerms[0]!).map((branch) =>
    getMonotonicity(branch, symbol, facts)
  );
  return first === undefined || second === undefined || first * second < 0 ? undefined : first || second;
}

function getTermsMonotonicity(e: Dim, symbol: string, facts: AssumptionSet): -1 | 0 | 1 | undefined {
  let direction = 0;
  for (const { coefficient, atoms } of e.terms) {
    for (const atom of atoms) {
      if (!containsSymbol(atom, symbol)) continue;
      if (atoms.length > 1 && atoms.some((other) => computeInterval(Dim.fromAtom(other), facts).min < 0)) {
        return;
      }
      const own = getAtomMonotonicity(atom, symbol, facts);
      if (own === undefined) return undefined;
      const signed = coefficient > 0n ? own : -own;
      if (signed * direction < 0) return undefined;
      direction ||= signed;
    }
  }
  return direction as -1 | 0 | 1;
}

function getAtomMonotonicity(atom: Atom, symbol: string, facts: AssumptionSet): number | undefined {
  if (atom.kind === "symbol") return 1;
  if (atom.kind === "positivePart") return getMonotonicity(atom.operand, symbol, facts);
  return atom.divisor.isConstant ? getMonotonicity(atom.numerator, symbol, facts) : undefined;
}

/** A dim that is at least 0 exactly where `e` is, without a floor, `max` or factor around its one term. */
export function isolateTerm(e: Dim): Dim {
  if (e.terms.length !== 1) return e;
  const { coefficient, atoms } = e.terms[0]!, atom = atoms[0]!;
  const sign = coefficient < 0n ? -1n : 1n, c = floorQuotient(e.constantTerm, abs(coefficient));
  // max(u, 0) >= k is u >= k for k >= 1, and max(u, 0) <= k is u <= k for k >= 0.
  if (atoms.length === 1 && atom.kind === "positivePart" && c < 0n === sign > 0n) {
    return isolateTerm(addConstant(scale(atom.operand, sign), c));
  }
  if (atoms.length > 1 || atom.kind !== "floor" || !atom.divisor.isConstant) {
    return Dim.fromTerms([{ coefficient: sign, atoms }], c);
  }
  // floor(n/d) >= -c is n >= -c*d, and floor(n/d) <= c is n <= c*d + d - 1, for d >= 1.
  const d = atom.divisor.constantTerm;
  return isolateTerm(addConstant(scale(atom.numerator, sign), c * d + (sign < 0n ? d - 1n : 0n)));
}

/** No assumption about larger values is stored. */
export const SEARCH_LIMIT = 2 ** 50;

/** For a monotone univariate `e`, the first value from `least` where `e >= 0` (direction 1) or `e < 0`. */
export function findSignChange(e: Dim, direction: -1 | 1, least: number): number | undefined {
  const { terms: [term, other], constantTerm } = isolateTerm(e);
  if (!other && term?.atoms.length === 1 && term.atoms[0]!.kind === "symbol") {
    const threshold = direction > 0 ? Number(-constantTerm) : Number(constantTerm) + 1;
    return threshold > Math.max(least, SEARCH_LIMIT) ? undefined : Math.max(least, threshold);
  }
  const isPast = (x: number): boolean => evaluateExactly(e, () => BigInt(x)) >= 0n === direction > 0;
  return isPast(least)
    ? least
    : isPast(SEARCH_LIMIT)
    ? findThreshold(least, SEARCH_LIMIT, isPast)
    : undefined;
}
