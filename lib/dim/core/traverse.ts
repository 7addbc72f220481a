/** Traversals of a `Dim`. Code outside lib/dim uses these instead of the stored terms. */

import { Dim } from "./dim.ts";
import { type Atom, compareAtoms } from "./atom.ts";

/** Whether one of `dims` has the same form as `e`. */
export const includesDim = (dims: readonly Dim[], e: Dim): boolean =>
  dims.some((other) => other.structurallyEquals(e));

/** The number of terms other than the constant. */
export const countTerms = (e: Dim): number => e.terms.length;

/** The result of `map` for each term other than the constant, highest degree first. */
export const mapTerms = <T>(e: Dim, map: (coefficient: bigint, atoms: readonly Atom[]) => T): T[] =>
  e.terms.map(({ coefficient, atoms }) => map(coefficient, atoms));

/** `e` with each term other than the constant replaced by the product of the factors that `map` returns. */
export const rebuildTerms = (e: Dim, map: (coefficient: bigint, atoms: readonly Atom[]) => Dim[]): Dim =>
  mapTerms(e, map).reduce(
    (sum, factors) => sum.add(factors.reduce((a, b) => a.mul(b))),
    Dim.of(e.constantTerm),
  );

/** The terms other than the constant, highest degree first. */
export const splitTerms = (e: Dim): Dim[] => e.terms.map((term) => Dim.fromTerms([term], 0n));

/** The coefficient of the term of highest degree; 0 for a constant. */
export const getLeadingCoefficient = (e: Dim): bigint => e.terms[0]?.coefficient ?? 0n;

/** The atoms of the term of highest degree; a power repeats its atom. */
export const getLeadingAtoms = (e: Dim): readonly Atom[] => e.terms[0]?.atoms ?? [];

/** The coefficient of each symbol, or undefined if `e` is not linear in its symbols. */
export function getLinearForm(e: Dim): [symbol: string, coefficient: bigint][] | undefined {
  const form: [string, bigint][] = [];
  for (const { coefficient, atoms: [atom, other] } of e.terms) {
    if (other || atom!.kind !== "symbol") return undefined;
    form.push([atom!.name, coefficient]);
  }
  return form;
}

/** The first atom at any depth that satisfies `predicate`. Inner atoms are visited before outer ones. */
export function findAtom(e: Dim, predicate: (atom: Atom) => unknown): Atom | undefined {
  for (const { atoms } of e.terms) {
    for (const atom of atoms) {
      const inner = atom.kind === "floor"
        ? findAtom(atom.numerator, predicate) ?? findAtom(atom.divisor, predicate)
        : atom.kind === "positivePart" && findAtom(atom.operand, predicate);
      if (inner) return inner;
      if (predicate(atom)) return atom;
    }
  }
}

/** Every occurrence of an atom at any depth that satisfies `predicate`, inner atoms first. */
export function collectAtoms(e: Dim, predicate: (atom: Atom) => boolean): Atom[] {
  const found: Atom[] = [];
  findAtom(e, (atom) => void (predicate(atom) && found.push(atom)));
  return found;
}

/** The number of distinct `max` atoms at any depth of `dims`. Each doubles the cases of a proof. */
export const countMaxAtoms = (...dims: Dim[]): number =>
  new Set(dims.flatMap((e) => collectAtoms(e, ({ kind }) => kind === "positivePart").map(({ hash }) => hash)))
    .size;

/** `atom` computed from the results of `map` for its operands. */
export function mapOperands(atom: Atom, map: (operand: Dim) => Dim): Dim {
  if (atom.kind === "symbol") return Dim.fromAtom(atom);
  return atom.kind === "positivePart"
    ? map(atom.operand).max(0)
    : map(atom.numerator).floorDiv(map(atom.divisor));
}

/** `e` with `value` for each occurrence of `target`, at any depth. */
export const replaceAtom = (e: Dim, target: Atom, value: Dim): Dim =>
  rebuildTerms(e, (coefficient, atoms) => [
    Dim.of(coefficient),
    ...atoms.map((atom) =>
      compareAtoms(atom, target) === 0
        ? value
        : mapOperands(atom, (operand) => replaceAtom(operand, target, value))
    ),
  ]);

/** Whether `atom` is a `max` or has a symbolic divisor. Without such atoms, a dim is a quasi-polynomial. */
export const isPiecewise = (atom: Atom): boolean =>
  atom.kind === "positivePart" || atom.kind === "floor" && !atom.divisor.isConstant;
