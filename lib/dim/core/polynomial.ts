/** Ring arithmetic on dims, with atoms taken as opaque variables. */

import { LimitError } from "../../base/mod.ts";
import { Dim } from "./dim.ts";
import { type Atom, compareAtoms, compareMonomials, computeComplexity, type Term } from "./atom.ts";
import { floorQuotient, gcd } from "./bigint_math.ts";

/** The most terms that a product may expand to. */
const MAX_TERMS = 4096;

/** Avoids `map`: once optimized it returns another V8 array kind, which deoptimizes all readers of terms. */
export function mapCoefficients(terms: readonly Term[], change: (coefficient: bigint) => bigint): Term[] {
  const changed = terms.slice();
  for (let i = 0; i < terms.length; i++) {
    changed[i] = { coefficient: change(terms[i]!.coefficient), atoms: terms[i]!.atoms };
  }
  return changed;
}

const scaleTerms = (terms: readonly Term[], factor: bigint): readonly Term[] =>
  factor === 1n ? terms : mapCoefficients(terms, (coefficient) => coefficient * factor);

/** `a + factor * b`. */
export function addScaled(a: Dim, b: Dim, factor: bigint): Dim {
  const offset = a.constantTerm + factor * b.constantTerm;
  if (b.isConstant || factor === 0n) return Dim.fromTerms(a.terms, offset);
  if (a.isConstant) return Dim.fromTerms(scaleTerms(b.terms, factor), offset);
  const terms: Term[] = [];
  let i = 0;
  for (const term of b.terms) {
    let order = -1;
    while (i < a.terms.length && (order = compareMonomials(a.terms[i]!.atoms, term.atoms)) < 0) {
      terms.push(a.terms[i++]!);
    }
    const coefficient = factor * term.coefficient + (order === 0 ? a.terms[i++]!.coefficient : 0n);
    if (coefficient !== 0n) terms.push({ coefficient, atoms: term.atoms });
  }
  while (i < a.terms.length) terms.push(a.terms[i++]!);
  return Dim.fromTerms(terms, offset);
}

/** `-1 - e`, which is at least 0 just where `e` is not. */
export const complement = (e: Dim): Dim => Dim.fromTerms(scaleTerms(e.terms, -1n), -1n - e.constantTerm);
export const addDims = (a: Dim, b: Dim): Dim => addScaled(a, b, 1n);
export const subtractDims = (a: Dim, b: Dim): Dim => addScaled(a, b, -1n);
export const addConstant = (a: Dim, by: bigint): Dim =>
  by === 0n ? a : Dim.fromTerms(a.terms, a.constantTerm + by);
export const scale = (a: Dim, factor: bigint): Dim => factor === 1n ? a : addScaled(Dim.of(0), a, factor);

/** The terms of a dim with its constant as a last term without atoms. */
export const getAllTerms = (e: Dim): readonly Term[] =>
  e.constantTerm === 0n ? e.terms : [...e.terms, { coefficient: e.constantTerm, atoms: [] }];

const compareByMonomial = (a: Term, b: Term): number => compareMonomials(a.atoms, b.atoms);

/** Most lists are in order already, and sorting even a short one is slow. */
function sortIfNeeded<T>(items: readonly T[], compare: (a: T, b: T) => number): readonly T[] {
  for (let i = 1; i < items.length; i++) {
    if (compare(items[i - 1]!, items[i]!) > 0) return items.toSorted(compare);
  }
  return items;
}

/** The sum of terms in any order; terms without atoms and coefficients of 0 are allowed. */
export function sumTerms(unordered: readonly Term[]): Dim {
  const terms: Term[] = [];
  let offset = 0n;
  for (const term of sortIfNeeded(unordered, compareByMonomial)) {
    const last = terms.at(-1);
    if (term.atoms.length === 0) offset += term.coefficient;
    else if (last && compareByMonomial(last, term) === 0) {
      const coefficient = terms.pop()!.coefficient + term.coefficient;
      if (coefficient !== 0n) terms.push({ coefficient, atoms: term.atoms });
    } else if (term.coefficient !== 0n) terms.push(term);
  }
  return Dim.fromTerms(terms, offset);
}

/** The sum of `dims`. It adds pairwise, since each addition copies its operands. */
export function sumDims(dims: readonly Dim[]): Dim {
  const half = dims.length >> 1;
  return half === 0 ? dims[0] ?? Dim.of(0) : sumDims(dims.slice(0, half)).add(sumDims(dims.slice(half)));
}

export const fromTerm = (term: Term): Dim =>
  term.atoms.length === 0 ? Dim.of(term.coefficient) : Dim.fromTerms([term], 0n);

/** The first term of highest complexity. `e` must not be constant. */
export const findLongestTerm = (e: Dim): Term =>
  e.terms.reduce((a, b) => computeComplexity(b) > computeComplexity(a) ? b : a);

export function multiplyDims(a: Dim, b: Dim): Dim {
  if (a.isConstant) return scale(b, a.constantTerm);
  if (b.isConstant) return scale(a, b.constantTerm);
  if (a.terms.length * b.terms.length > MAX_TERMS) {
    throw new LimitError(`a product expands to more than ${MAX_TERMS} terms`);
  }
  const products: Term[] = [];
  const others = getAllTerms(b);
  for (const x of getAllTerms(a)) {
    for (const y of others) {
      const atoms = sortIfNeeded(x.atoms.concat(y.atoms), compareAtoms);
      products.push({ coefficient: x.coefficient * y.coefficient, atoms });
    }
  }
  return sumTerms(products);
}

/** `atoms` without the factors `divisor`, or undefined if it lacks one. */
export function removeAtoms(atoms: readonly Atom[], divisor: readonly Atom[]): Atom[] | undefined {
  const rest: Atom[] = [];
  let found = 0;
  for (const atom of atoms) {
    if (found < divisor.length && compareAtoms(atom, divisor[found]!) === 0) found++;
    else rest.push(atom);
  }
  return found === divisor.length ? rest : undefined;
}

/** A quotient and a remainder: `dividend = quotient * divisor + remainder`. */
export type Division = [quotient: Dim, remainder: Dim];

/** Divides each term of `e` by `divisor`, truncating the coefficients. */
export function divideByTerm(e: Dim, divisor: Term): Division {
  const quotient: Term[] = [], remainder: Term[] = [];
  for (const term of getAllTerms(e)) {
    const atoms = removeAtoms(term.atoms, divisor.atoms);
    if (atoms) quotient.push({ coefficient: term.coefficient / divisor.coefficient, atoms });
    remainder.push(atoms ? { coefficient: term.coefficient % divisor.coefficient, atoms: term.atoms } : term);
  }
  return [sumTerms(quotient), sumTerms(remainder)];
}

/** `e` minus the multiple of `zero` that cancels the multiples of `term`, one of the terms of `zero`. */
export const eliminateTerm = (e: Dim, term: Term, zero: Dim): Dim =>
  subtractDims(e, multiplyDims(divideByTerm(e, term)[0], zero));

/** Polynomial long division by a divisor that is not constant. */
export function longDivide(e: Dim, divisor: Dim): Division {
  let quotient = Dim.of(0), remainder = e;
  // Each iteration leaves only terms lower in the monomial order, so this ends; the cap bounds the time.
  for (let iteration = 0; iteration < 32; iteration++) {
    const [part] = divideByTerm(remainder, divisor.terms[0]!);
    if (part.value === 0) break;
    quotient = addDims(quotient, part);
    remainder = subtractDims(remainder, multiplyDims(part, divisor));
  }
  return [quotient, remainder];
}

/** The largest term that divides every one of `terms`; its coefficient is positive. */
export function computeCommonFactor(terms: readonly Term[]): Term {
  let coefficient = 0n, atoms = terms[0]?.atoms ?? [];
  for (const term of terms) {
    coefficient = gcd(coefficient, term.coefficient);
    if (atoms.length === 0 || atoms === term.atoms) continue;
    const shared: Atom[] = [];
    for (const atom of atoms) if (removeAtoms(term.atoms, [...shared, atom])) shared.push(atom);
    atoms = shared;
  }
  return { coefficient, atoms };
}

/** A dim that is at least 0 just where `e` is, with no factor common to its terms: `4*n - 1` gives `n - 1`. */
export function divideByContent(e: Dim): Dim {
  const g = e.terms.reduce((g, term) => gcd(g, term.coefficient), 0n);
  return g > 1n ? floorByFactor(e, g) : e;
}

/** `floor(e/g)`, for a `g >= 1` that divides every coefficient. */
export function floorByFactor(e: Dim, g: bigint): Dim {
  const terms = mapCoefficients(e.terms, (coefficient) => coefficient / g);
  return Dim.fromTerms(terms, floorQuotient(e.constantTerm, g));
}

/** The distinct top-level atoms, in the order of the normal form. */
export function getAtoms(e: Dim): Atom[] {
  const atoms: Atom[] = [];
  for (const term of e.terms) atoms.push(...term.atoms);
  return sortIfNeeded(atoms, compareAtoms).filter((atom, i, all) =>
    i === 0 || compareAtoms(atom, all[i - 1]!) !== 0
  );
}

export const divideByInteger = (e: Dim, coefficient: bigint): Division =>
  divideByTerm(e, { coefficient, atoms: [] });

/** `e` as `factor * atom + rest`. */
export const collectByAtom = (e: Dim, atom: Atom): Division =>
  divideByTerm(e, { coefficient: 1n, atoms: [atom] });

/** Replaces each top-level atom for which `replace` returns a dim. */
export function mapAtoms(e: Dim, replace: (atom: Atom) => Dim | undefined): Dim {
  let result = e;
  for (const term of e.terms) {
    const factors = term.atoms.map(replace);
    if (factors.every((factor) => !factor)) continue;
    const product = factors.reduce<Dim>(
      (product, factor, i) => multiplyDims(product, factor ?? Dim.fromAtom(term.atoms[i]!)),
      Dim.of(term.coefficient),
    );
    result = addDims(subtractDims(result, fromTerm(term)), product);
  }
  return result;
}
