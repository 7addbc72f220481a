/** Helpers shared by the generators of candidate forms. */

import type { Term } from "../core/atom.ts";
import type { Dim } from "../core/dim.ts";
import { computeInterval } from "../simplify/interval.ts";
import { type Expression, number, product } from "./ast.ts";
import { AssumptionSet } from "../simplify/assumptions.ts";
import { divideByInteger, getAllTerms, sumTerms } from "../core/polynomial.ts";

/** In a longer sum, only factors of the whole are looked for. */
export const MAX_TERMS_REGROUPED = 48;
/** A way to write a dim: `part + rest`. */
export type Split = readonly [part: Expression, rest: Dim];

/** Finds a short way to write a part. */
export type Writer = (e: Dim) => Expression;

export const scaleAst = (factor: bigint, e: Expression): Expression =>
  factor === 1n ? e : product([number(factor), e]);
export const filterTerms = (e: Dim, keep: (term: Term) => boolean): Dim =>
  sumTerms(getAllTerms(e).filter(keep));
export const isNeverNegative = (e: Dim): boolean => computeInterval(e, AssumptionSet.ALWAYS).min >= 0;

/** The terms of `e` that `factor` divides, divided by it. */
export const extractMultiples = (e: Dim, factor: bigint): Dim =>
  divideByInteger(filterTerms(e, (term) => term.coefficient % factor === 0n), factor)[0];

/** Orders dims by the name of their first symbol. */
export function compareByFirstSymbol(a: Dim, b: Dim): number {
  const x = a.symbols[0] ?? "", y = b.symbols[0] ?? "";
  return x < y ? -1 : x > y ? 1 : 0;
}
