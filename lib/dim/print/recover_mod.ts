/** Rewrites a floor as a `mod`, or with adjacent terms moved into its numerator. */

import { type Atom, compareMonomials, type FloorAtom, type Term } from "../core/atom.ts";
import { Dim } from "../core/dim.ts";
import { division, type Expression, product } from "./ast.ts";
import {
  addDims,
  addScaled,
  complement,
  divideByInteger,
  getAllTerms,
  longDivide,
  multiplyDims,
  subtractDims,
} from "../core/polynomial.ts";
import {
  extractMultiples,
  filterTerms,
  isNeverNegative,
  MAX_TERMS_REGROUPED,
  scaleAst,
  type Split,
  type Writer,
} from "./split.ts";

/** Ways to write `factor*floor(n/d) + rest`. */
export function* generateFloorForms(
  n: Dim,
  d: Dim,
  factor: Dim,
  rest: Dim,
  write: Writer,
  divisorAst: Expression,
): Generator<Split> {
  const forms = [[n, factor, rest] as const];
  // floor(n/d) = -1 - floor((-1 - n)/d) needs d >= 1.
  if (isNeverNegative(d)) {
    const mirrored = complement(n);
    forms.push(
      d.isConstant
        ? [addDims(mirrored, d), factor.neg(), rest]
        : [mirrored, factor.neg(), subtractDims(rest, factor)],
    );
  }
  for (const [top, c, others] of forms) {
    // d*floor(n/d) = n - mod(n, d).
    const [multiple, left] = d.isConstant ? divideByInteger(c, d.constantTerm) : longDivide(c, d);
    if (
      left.value === 0 && (others.terms.length > 0 || top.isConstant) &&
      multiple.terms.length * top.terms.length <= MAX_TERMS_REGROUPED
    ) {
      // mod(-x, 2) = mod(x, 2).
      const dividend = d.value === 2 && top !== n ? top.neg() : top;
      const remainder = division("mod", write(dividend), divisorAst);
      yield [product([write(multiple.neg()), remainder]), addDims(others, multiplyDims(multiple, top))];
    }
    if (!c.isConstant || c.constantTerm < 0n && top !== n) continue;
    // floor(n/d) + q = floor((n + q*d)/d). Only terms that the numerator has already go in for free.
    const isInNumerator = (term: Term): boolean =>
      getAllTerms(top).some(({ atoms }) => compareMonomials(atoms, term.atoms) === 0);
    const q = d.isConstant ? extractMultiples(filterTerms(others, isInNumerator), c.constantTerm) : Dim.of(0);
    if (top === n && q.value === 0) continue;
    const floor = division("floor", write(addDims(top, multiplyDims(q, d))), divisorAst);
    yield [scaleAst(c.constantTerm, floor), addScaled(others, q, -c.constantTerm)];
  }
}

/** floor(n/(a*b)) is also floor(floor(n/a)/b), which exposes a `mod` if the sum has a floor by `a`. */
export function generateNestedFloorForms(
  { numerator, divisor }: FloorAtom,
  siblingAtoms: readonly Atom[],
): [n: Dim, d: Dim][] {
  const inner = siblingAtoms.findLast((other): other is FloorAtom =>
    other.kind === "floor" && other.divisor.isConstant && divisor.isConstant &&
    other.divisor.constantTerm < divisor.constantTerm &&
    divisor.constantTerm % other.divisor.constantTerm === 0n &&
    other.numerator.symbols[0] === numerator.symbols[0]
  )?.divisor;
  return inner
    ? [[numerator, divisor], [numerator.floorDiv(inner), divisor.floorDiv(inner)]]
    : [[numerator, divisor]];
}
