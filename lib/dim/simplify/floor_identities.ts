/** Identities between floors with constant divisors, applied where they leave a sum with fewer terms. */

import {
  type Atom,
  compareAtoms,
  compareForms,
  createFloorAtom,
  type FloorAtom,
  type Term,
} from "../core/atom.ts";
import { collapseFloors } from "./collapse_floors.ts";
import { Dim } from "../core/dim.ts";
import { memoize } from "../core/hash_cons.ts";
import {
  addConstant,
  addDims,
  fromTerm,
  mapCoefficients,
  multiplyDims,
  scale,
  subtractDims,
} from "../core/polynomial.ts";

const MAX_TERMS_SHORTENED = 24;
/** That of `x + floor(x/2)`, the shortest dim to which an identity applies. */
const MIN_SHORTENED_COMPLEXITY = 4;

/** floor((c*x + r)/d) = x - floor(((d - c)*x + d - 1 - r)/d), for `d >= 1`: the complementary floor. */
const getComplementaryFloor = memoize((numerator: Dim, divisor: Dim): { equal: Dim; preferred: boolean } => {
  const units = Dim.fromTerms(mapCoefficients(numerator.terms, () => 1n), 0n);
  const mirrored = addConstant(
    subtractDims(scale(units, divisor.constantTerm), numerator),
    divisor.constantTerm - 1n,
  );
  return {
    equal: subtractDims(units, Dim.fromAtom(createFloorAtom(mirrored, divisor))),
    preferred: compareForms(mirrored, numerator) < 0,
  };
});

/** floor(n/(2h)) = floor(n/h) - floor((n + h)/(2h)), for `h >= 1`: Hermite's identity. */
const applyHermiteIdentity = memoize((numerator: Dim, divisor: Dim): Dim => {
  const half = divisor.constantTerm / 2n;
  return subtractDims(numerator.floorDiv(half), addConstant(numerator, half).floorDiv(divisor));
});

/** Whether another term holds an atom of this floor's complementary form. If none does, that form only adds terms. */
function hasComplementPair(e: Dim, term: Term, { numerator, divisor }: FloorAtom): boolean {
  const pairs = (atom: Atom): boolean =>
    atom.kind === "floor" && atom.divisor.structurallyEquals(divisor) &&
      atom.numerator.symbols[0] === numerator.symbols[0] ||
    numerator.terms.some(({ atoms }) => compareAtoms(atoms[0]!, atom) === 0);
  return e.terms.some((other) => other !== term && other.atoms.some(pairs));
}

/** Whether another term holds a floor that Hermite's identity could pair with this one. */
function hasHermitePair(e: Dim, term: Term, { numerator, divisor: { constantTerm: d } }: FloorAtom): boolean {
  const pairs = (atom: Atom): boolean =>
    atom.kind === "floor" && atom.numerator.symbols[0] === numerator.symbols[0] &&
    (2n * atom.divisor.constantTerm === d ||
      atom.divisor.constantTerm === d && !atom.numerator.structurallyEquals(numerator));
  return d > 2n && d % 2n === 0n && e.terms.some((other) => other !== term && other.atoms.some(pairs));
}

/**
 * Rewrites `H - floor(H/2)` to `ceil(H/2)`, and `floor(H/4) - floor(H/8)` to `floor((H + 4)/8)`. Always
 * choosing the same of two complementary floors would expand `ceil(H/2)*ceil(W/2)` to four terms.
 */
function pairFloors(e: Dim): Dim {
  if (e.terms.length < 2 || e.terms.length > MAX_TERMS_SHORTENED) return e;
  for (const term of e.terms) {
    for (let i = 0; i < term.atoms.length; i++) {
      const atom = term.atoms[i]!;
      if (atom.kind !== "floor" || !atom.divisor.isConstant) continue;
      const replaceFloor = (equal: Dim): Dim => {
        const cofactor = fromTerm({ coefficient: term.coefficient, atoms: term.atoms.toSpliced(i, 1) });
        return addDims(subtractDims(e, fromTerm(term)), multiplyDims(cofactor, equal));
      };
      if (hasComplementPair(e, term, atom)) {
        const { equal, preferred } = getComplementaryFloor(atom.numerator, atom.divisor);
        const mirrored = replaceFloor(equal);
        if (mirrored.terms.length < e.terms.length + +preferred) return pairFloors(mirrored);
      }
      const halved = hasHermitePair(e, term, atom) &&
        replaceFloor(applyHermiteIdentity(atom.numerator, atom.divisor));
      if (halved && halved.terms.length < e.terms.length) return pairFloors(halved);
    }
  }
  return e;
}

const shortenCached = memoize((e: Dim): Dim => pairFloors(collapseFloors(e)));

/** The dim with its floors as few and as short as these identities make them. */
export const shortenFloors = (e: Dim): Dim =>
  e.complexity < MIN_SHORTENED_COMPLEXITY ? e : shortenCached(e, e);
