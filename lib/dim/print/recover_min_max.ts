/** Rewrites `max(e, 0)` atoms as general `min` and `max`. */

import type { PositivePartAtom } from "../core/atom.ts";
import { Dim } from "../core/dim.ts";
import { type Expression, extreme, sum } from "./ast.ts";
import { abs } from "../core/bigint_math.ts";
import { getLinearMaxTerms } from "../simplify/max_branches.ts";
import { addDims, addScaled, getAllTerms, scale, subtractDims, sumTerms } from "../core/polynomial.ts";
import {
  compareByFirstSymbol,
  extractMultiples,
  filterTerms,
  isNeverNegative,
  scaleAst,
  type Split,
  type Writer,
} from "./split.ts";

/** A `min` or `max` of more symbols than this is printed as a chain, with no search at each level. */
export const MAX_SYMBOLS_SEARCHED = 4;

/** Ways to write `c*max(u, 0) + rest`. `writeCached` is for the links of a chain, which many dims share. */
export function* generateMinMaxForms(
  atom: PositivePartAtom,
  c: bigint,
  rest: Dim,
  write: Writer,
  writeCached: Writer,
): Generator<Split> {
  const u = atom.operand;
  // max(u, 0) - max(u - k, 0) + q = min(max(u, 0) + q, k + q) needs k >= 0.
  for (const { coefficient, atoms: [other, more] } of rest.terms) {
    if (more || other!.kind !== "positivePart" || coefficient !== -c) continue;
    const k = subtractDims(u, other!.operand), others = addScaled(rest, Dim.fromAtom(other!), c);
    if (!isNeverNegative(k)) continue;
    for (const q of new Set([extractMultiples(others, c), Dim.of(0)])) {
      const clipped = extreme("min", [Dim.fromAtom(atom), k].map((operand) => write(addDims(operand, q))));
      yield [scaleAst(c, clipped), addScaled(others, q, -c)];
    }
  }
  // max(u, 0) + q = max(u + q, q) = -min(-u - q, -q), for any q.
  const lessPositives = filterTerms(u, (term) => term.coefficient > 0n).neg();
  const whole = extractMultiples(rest, c);
  const cancels = filterTerms(whole, (term) => addDims(u, sumTerms([term])).terms.length < u.terms.length);
  const isChainLink = u.symbols.length > MAX_SYMBOLS_SEARCHED && !cancels.isConstant;
  const isSoleLink = isChainLink && c === 1n && rest.terms.length === 1 && u.terms.length <= 3;
  const writeOperand = isSoleLink ? writeCached : write;
  for (
    const q of isChainLink ? [cancels] : new Set([whole, subtractDims(u.neg(), lessPositives), lessPositives])
  ) {
    const others = addScaled(rest, q, -c), operands = [addDims(u, q), q];
    for (const sign of c > 0n ? [1n, -1n] : [-1n, 1n]) {
      // The negated form is a candidate only if it removes minus signs from the operands.
      if (
        sign * c < 0n &&
        !operands.every((operand) => getAllTerms(operand).every((term) => term.coefficient * sign > 0n))
      ) continue;
      const signed = operands.map((operand) => scale(operand, sign));
      yield [writeScaledMinMax(writeOperand, c * sign, sign > 0n ? "max" : "min", signed), others];
    }
  }
}

/** A sum of several `min` or `max`, whose plain terms cancel only once all of them are taken out. */
export function* generateMinMaxSumForms(e: Dim, write: Writer): Generator<Split> {
  const maxTerms = getLinearMaxTerms(e);
  if (maxTerms.length < 2) return;
  let rest = e;
  // max(p - q, 0) = max(p, q) - q = p - min(p, q).
  const parts = maxTerms.map(({ coefficient: c, atoms: [atom] }) => {
    const u = (atom as PositivePartAtom).operand, p = filterTerms(u, (term) => term.coefficient > 0n);
    const q = subtractDims(p, u);
    rest = addScaled(rest, subtractDims(c < 0n ? p : q.neg(), Dim.fromAtom(atom!)), c);
    return writeScaledMinMax(write, abs(c), c < 0n ? "min" : "max", [p, q]);
  });
  yield [sum(parts), rest];
}

/** `factor` times the `min` or `max` of `operands`: `min(48*x, 100)` is shorter than `4*min(12*x, 25)`. */
function writeScaledMinMax(
  write: Writer,
  factor: bigint,
  kind: "min" | "max",
  operands: readonly Dim[],
): Expression {
  const writeScaled = (by: bigint): Expression =>
    extreme(kind, operands.toSorted(compareByFirstSymbol).map((operand) => write(scale(operand, by))));
  const outside = scaleAst(factor, writeScaled(1n));
  const inside = factor > 1n && operands.every((operand) => getAllTerms(operand).length === 1)
    ? writeScaled(factor)
    : outside;
  return inside.cost < outside.cost ? inside : outside;
}
