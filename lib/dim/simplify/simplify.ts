/** Renormalizes a dim under assumptions, removing the floor and `max` atoms that they decide. */

import { findAtom, isPiecewise } from "../core/traverse.ts";
import { rebuildAtom } from "./substitute.ts";
import type { Atom } from "../core/atom.ts";
import { Dim } from "../core/dim.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { memoize } from "../core/hash_cons.ts";
import {
  eliminateTerm,
  findLongestTerm,
  mapAtoms,
  removeAtoms,
  scale,
  subtractDims,
} from "../core/polynomial.ts";
import { shortenFloors } from "./floor_identities.ts";

/** Above this symbol count, all proofs for one dim share their fuel: a long `max` takes one for each pair. */
const MANY_SYMBOLS = 6;

export function simplifyDim(e: Dim, facts: AssumptionSet): Dim {
  return simplifyCached(
    e,
    facts.state,
    e.symbols.length > MANY_SYMBOLS && !facts.proof ? facts.startProof() : facts,
  );
}

const simplifyCached = memoize((e: Dim, _state: AssumptionSet["state"], facts: AssumptionSet): Dim => {
  if (isIrreducible(e, facts)) return e;
  const rebuilt = mapAtoms(e, (atom) => {
    if (atom.kind === "symbol") return undefined;
    // Within a proof, the result depends on the remaining fuel.
    return facts.proof ? simplifyAtom(atom, facts) : simplifyAtomCached(atom, facts.state, facts);
  });
  return applyEqualities(rebuilt === e ? e : shortenFloors(rebuilt), facts);
});

/** Undefined if the result is `atom` itself. */
function simplifyAtom(atom: Atom, facts: AssumptionSet): Dim | undefined {
  // Where the facts make a divisor 0 the dim is undefined, and the atom can stay.
  if (atom.kind === "floor" && facts.simplify(atom.divisor).value === 0) return undefined;
  return rebuildAtom(atom, (operand) => facts.simplify(operand), facts);
}

/** The dims of a graph are made of few atoms. */
const simplifyAtomCached = memoize((atom: Atom, _state: AssumptionSet["state"], facts: AssumptionSet) =>
  simplifyAtom(atom, facts)
);

/** Lower bounds alone simplify no floor by a constant: in normal form it is unbounded above. */
export function isIrreducible(e: Dim, facts: AssumptionSet): boolean {
  if (findAtom(e, isPiecewise)) {
    return false;
  }
  for (const symbol of e.symbols) {
    const { max, stride } = facts.getRange(symbol);
    if (max < Infinity || stride > 1) return false;
  }
  return facts.getRelations(e).length === 0 && facts.getZeroRelations(e).length === 0;
}

/** Subtracts multiples of dims known to be 0 where that shortens `e`: `2*floor(H/2)` is `H` if `H` is even. */
function applyEqualities(e: Dim, facts: AssumptionSet): Dim {
  const zeros = [...facts.getZeroRelations(e)];
  for (const { atoms } of e.terms) {
    for (const atom of atoms) {
      if (atom.kind !== "floor" || !atom.divisor.isConstant || atom.numerator.constantTerm !== 0n) continue;
      const d = atom.divisor.constantTerm, exact = facts.getKnownFactor(atom.numerator.terms) % d === 0n;
      if (exact) zeros.push(subtractDims(scale(Dim.fromAtom(atom), d), atom.numerator));
    }
  }
  for (const zero of zeros) {
    const longest = findLongestTerm(zero);
    if (!e.terms.some(({ atoms }) => removeAtoms(atoms, longest.atoms))) continue;
    const shorter = eliminateTerm(e, longest, zero);
    if (shorter.complexity < e.complexity) return applyEqualities(shortenFloors(shorter), facts);
  }
  return e;
}
