/** Substitution of formulas for symbols. */

import { type Atom, compareAtoms } from "../core/atom.ts";
import type { Dim } from "../core/dim.ts";
import { mapAtoms } from "../core/polynomial.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { shortenFloors } from "./floor_identities.ts";
import { floorDivide } from "./normalize_floor.ts";
import { normalizePositivePart } from "./normalize_max.ts";

/** Normalizes `atom` with mapped operands under `facts`. Undefined if the result is `atom` itself. */
export function rebuildAtom(atom: Atom, map: (operand: Dim) => Dim, facts: AssumptionSet): Dim | undefined {
  if (atom.kind === "symbol") return undefined;
  const rebuilt = atom.kind === "floor"
    ? floorDivide(map(atom.numerator), map(atom.divisor), facts)
    : normalizePositivePart(map(atom.operand), facts);
  const [term] = rebuilt.terms;
  const unchanged = rebuilt.terms.length === 1 && rebuilt.constantTerm === 0n && term!.coefficient === 1n &&
    term!.atoms.length === 1 && compareAtoms(term!.atoms[0]!, atom) === 0;
  return unchanged ? undefined : rebuilt;
}

/** Replaces the symbols for which `lookup` gives a dim, all at once. */
export function substitute(e: Dim, lookup: (symbol: string) => Dim | undefined, facts: AssumptionSet): Dim {
  if (!e.symbols.some(lookup)) return e;
  const inner = (operand: Dim): Dim => substitute(operand, lookup, facts);
  return shortenFloors(
    mapAtoms(e, (atom) => atom.kind === "symbol" ? lookup(atom.name) : rebuildAtom(atom, inner, facts)),
  );
}
