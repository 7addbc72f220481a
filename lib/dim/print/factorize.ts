import { type Atom, compareAtoms, compareMonomials } from "../core/atom.ts";
import type { Dim } from "../core/dim.ts";
import { abs } from "../core/bigint_math.ts";
import {
  collectByAtom,
  computeCommonFactor,
  divideByTerm,
  getAllTerms,
  getAtoms,
  removeAtoms,
  sumTerms,
} from "../core/polynomial.ts";

/**
 * Sums that may divide `e`. A factor without the atom `x` divides what multiplies the highest power of `x`,
 * and a repeated factor with `x` divides the derivative.
 */
export function* findCandidateFactors(e: Dim, atoms: readonly Atom[]): Generator<Dim> {
  const seen = new Set<number>();
  for (const atom of atoms) {
    const [cofactor] = collectByAtom(e, atom);
    const degrees = getAllTerms(cofactor).map((term) =>
      term.atoms.filter((other) => compareAtoms(other, atom) === 0).length
    );
    const highest = Math.max(...degrees), terms = getAllTerms(cofactor);
    const leading = terms.filter((_, i) => degrees[i] === highest);
    const derivative = terms.map(({ coefficient, atoms }, i) => ({
      coefficient: coefficient * BigInt(degrees[i]! + 1),
      atoms,
    }));
    for (const candidate of highest === 0 ? [terms] : [leading, derivative, terms]) {
      if (candidate.length < 2) continue;
      const { coefficient, atoms } = computeCommonFactor(candidate);
      const [factor] = divideByTerm(sumTerms(candidate), {
        coefficient: candidate[0]!.coefficient < 0n ? -coefficient : coefficient,
        atoms,
      });
      if (!seen.has(factor.hash)) yield factor;
      seen.add(factor.hash);
    }
  }
}

/**
 * Whether `factor*quotient + rest` is a conventional form of `e`. Completed squares, Horner forms and forms
 * whose `rest` has larger coefficients than `e` are not.
 */
export function isConventionalFactoring(e: Dim, factor: Dim, quotient: Dim, rest: Dim): boolean {
  if (quotient.isConstant || rest.value === 0) return !quotient.isConstant;
  const factorAtoms = getAtoms(factor), quotientAtoms = getAtoms(quotient), terms = getAllTerms(e);
  const atoms = [...factorAtoms, ...quotientAtoms];
  // A conditional dimension is written as a product plus a remainder.
  if (atoms.some((atom) => atom.kind === "positivePart")) return true;
  const isSquare = factorAtoms.some((atom) => removeAtoms(quotientAtoms, [atom]));
  if (isSquare && factorAtoms.length === 1 && factorAtoms[0]!.kind === "symbol") return false;
  return getAllTerms(rest).every(({ coefficient, atoms }) => {
    const before = terms.find((term) => compareMonomials(term.atoms, atoms) === 0)?.coefficient ?? 0n;
    return abs(coefficient) <= abs(before) || atoms.length === 0 && abs(coefficient) === 1n;
  });
}
