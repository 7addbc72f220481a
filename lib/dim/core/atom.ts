/** The three kinds of variable that a `Dim` is a polynomial in, and the total order of its normal form. */

import type { Dim } from "./dim.ts";
import { createInterner, type Hashed, hashText, mixHash } from "./hash_cons.ts";

/** A symbol. Its value is at least 0. */
export interface SymbolAtom extends Hashed {
  readonly kind: "symbol";
  readonly name: string;
}

/** `floor(numerator / divisor)`. The divisor is not 0. */
export interface FloorAtom extends Hashed {
  readonly kind: "floor";
  readonly numerator: Dim;
  readonly divisor: Dim;
}

/** `max(operand, 0)`. */
export interface PositivePartAtom extends Hashed {
  readonly kind: "positivePart";
  readonly operand: Dim;
}

/** A factor of a term. */
export type Atom = SymbolAtom | FloorAtom | PositivePartAtom;

/**
 * A coefficient other than 0, times one or more atoms in order. A power repeats its atom.
 * @internal
 */
export interface Term {
  /** The integer factor. */
  readonly coefficient: bigint;
  /** The other factors. */
  readonly atoms: readonly Atom[];
}

const intern = createInterner<Atom>((a, b) => compareAtoms(a, b) === 0);

export const createSymbolAtom = (name: string): Atom =>
  intern({ kind: "symbol", name, hash: hashText(name) });

export const createFloorAtom = (numerator: Dim, divisor: Dim): Atom =>
  intern({ kind: "floor", numerator, divisor, hash: mixHash(numerator.hash * 3, divisor.hash) });

export const createPositivePartAtom = (operand: Dim): Atom =>
  intern({ kind: "positivePart", operand, hash: mixHash(operand.hash, 7) });

/** The dims directly inside an atom. */
export const getOperands = (atom: Atom): Dim[] =>
  atom.kind === "symbol" ? [] : atom.kind === "floor" ? [atom.numerator, atom.divisor] : [atom.operand];

export const containsSymbol = (atom: Atom, name: string): boolean =>
  atom.kind === "symbol" ? atom.name === name : getOperands(atom).some((e) => e.symbols.includes(name));

/** How many symbols, numbers and functions a term takes to write. */
export function computeComplexity({ coefficient, atoms }: Term): number {
  let complexity = coefficient === 1n ? 0 : 1;
  for (const atom of atoms) {
    if (atom.kind === "symbol") complexity++;
    else if (atom.kind === "positivePart") complexity += 2 + atom.operand.complexity;
    else complexity += 2 + atom.numerator.complexity + atom.divisor.complexity;
  }
  return complexity;
}

const KINDS = { symbol: 0, floor: 1, positivePart: 2 };
const compareIntegers = (a: bigint, b: bigint): number => a === b ? 0 : a < b ? -1 : 1;

export function compareAtoms(a: Atom, b: Atom): number {
  if (a === b) return 0;
  if (a.kind === "symbol" && b.kind === "symbol") return a.name < b.name ? -1 : +(a.name > b.name);
  if (a.kind === "positivePart" && b.kind === "positivePart") return compareForms(a.operand, b.operand);
  if (a.kind !== "floor" || b.kind !== "floor") return KINDS[a.kind] - KINDS[b.kind];
  return compareForms(a.divisor, b.divisor) || compareForms(a.numerator, b.numerator);
}

/** Higher degrees first, then by atoms: a monomial order, which polynomial division needs. */
export function compareMonomials(a: readonly Atom[], b: readonly Atom[]): number {
  if (a === b) return 0;
  let result = b.length - a.length;
  for (let i = 0; result === 0 && i < a.length; i++) result = compareAtoms(a[i]!, b[i]!);
  return result;
}

export function compareTerms(a: readonly Term[], b: readonly Term[]): number {
  if (a === b) return 0;
  let result = a.length - b.length;
  for (let i = 0; result === 0 && i < a.length; i++) {
    const x = a[i]!, y = b[i]!;
    result = compareMonomials(x.atoms, y.atoms) || compareIntegers(x.coefficient, y.coefficient);
  }
  return result;
}

/** Orders dims by how they are written, not by value. */
export const compareForms = (a: Dim, b: Dim): number =>
  compareTerms(a.terms, b.terms) || compareIntegers(a.constantTerm, b.constantTerm);

const NO_NAMES: readonly string[] = [];

/** The sorted union. Returns `a` or `b` itself if it contains the other, which is the usual case. */
function mergeNames(a: readonly string[], b: readonly string[]): readonly string[] {
  if (a.length < b.length) return mergeNames(b, a);
  let all = a;
  for (const name of b) {
    if (a.includes(name)) continue;
    const index = all.findIndex((other) => other > name);
    all = all.toSpliced(index < 0 ? all.length : index, 0, name);
  }
  return all;
}

/** The names of the symbols in some terms, sorted. */
export function collectTermSymbols(terms: readonly Term[]): readonly string[] {
  let names = NO_NAMES;
  for (const { atoms } of terms) {
    for (const atom of atoms) {
      if (atom.kind === "symbol") names = mergeNames(names, [atom.name]);
      else if (atom.kind === "positivePart") names = mergeNames(names, atom.operand.symbols);
      else names = mergeNames(mergeNames(names, atom.numerator.symbols), atom.divisor.symbols);
    }
  }
  return names;
}
