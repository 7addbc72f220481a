/** Splits a dim with a `max` term into its two branches. */

import type { PositivePartAtom, Term } from "../core/atom.ts";
import type { Dim } from "../core/dim.ts";
import { addScaled, fromTerm, subtractDims } from "../core/polynomial.ts";

/** The terms that are a constant times one `max` atom. */
export const getLinearMaxTerms = (e: Dim): Term[] =>
  e.terms.filter(({ atoms }) => atoms.length === 1 && atoms[0]!.kind === "positivePart");

/**
 * `a + c*max(u, 0)` is the maximum of `a` and `a + c*u` if `c > 0`, and the minimum if `c < 0`. Their floors
 * are not shortened: that can lift a `max` out of a floor, and splitting would not terminate.
 */
export function splitMaxBranches(e: Dim, maxTerm: Term): [zeroBranch: Dim, activeBranch: Dim] {
  const zeroBranch = subtractDims(e, fromTerm(maxTerm)), { operand } = maxTerm.atoms[0] as PositivePartAtom;
  return [zeroBranch, addScaled(zeroBranch, operand, maxTerm.coefficient)];
}
