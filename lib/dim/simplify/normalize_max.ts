/** The normal form of `max(e, 0)`, which `min` and `max` are written with. */

import { createPositivePartAtom, type PositivePartAtom } from "../core/atom.ts";
import { Dim } from "../core/dim.ts";
import type { AssumptionSet } from "./assumptions.ts";
import {
  addDims,
  collectByAtom,
  computeCommonFactor,
  divideByTerm,
  fromTerm,
  getAllTerms,
  getAtoms,
  multiplyDims,
} from "../core/polynomial.ts";
import { isNonNegative } from "./prover.ts";

/** A `max` of many different symbols has nothing to merge, and each attempt takes several proofs. */
const MAX_SYMBOLS_MERGED = 4;

export function normalizePositivePart(e: Dim, facts: AssumptionSet): Dim {
  if (isNonNegative(e, facts)) return e;
  const negated = e.neg();
  if (isNonNegative(negated, facts)) return Dim.of(0);

  // max(f*e, 0) = f*max(e, 0) needs f >= 0.
  const { coefficient, atoms } = computeCommonFactor(getAllTerms(e));
  const factor = { coefficient, atoms: atoms.filter((atom) => isNonNegative(Dim.fromAtom(atom), facts)) };
  if (coefficient > 1n || factor.atoms.length > 0) {
    return fromTerm(factor).mul(normalizePositivePart(divideByTerm(e, factor)[0], facts));
  }

  for (const atom of getAtoms(e)) {
    const merged = atom.kind === "positivePart" && atom.operand.symbols.length <= MAX_SYMBOLS_MERGED &&
      mergeInnerMax(e, atom, facts);
    if (merged) return merged;
  }

  // max(e, 0) = e + max(-e, 0) fixes the sign of one term. If that is an inner `max`, a chain of `max` or of
  // `min` holds each link once; else it would double at every step.
  const decisive = e.terms.findLast(({ atoms }) => atoms[0]!.kind === "positivePart") ?? e.terms[0]!;
  return decisive.coefficient > 0n
    ? Dim.fromAtom(createPositivePartAtom(e))
    : e.add(Dim.fromAtom(createPositivePartAtom(negated)));
}

/**
 * An inner `max(u, 0)` gives `e` one branch for `u >= 0` and another for `u <= 0`. If both branches have one
 * sign throughout one of those cases, the outer `max` applies only to the other case's branch.
 */
function mergeInnerMax(e: Dim, inner: PositivePartAtom, facts: AssumptionSet): Dim | undefined {
  const [factor, below] = collectByAtom(e, inner);
  const above = addDims(multiplyDims(factor, inner.operand), below);
  if (factor.complexity >= inner.operand.complexity + 2) return undefined;
  for (const [side, branch] of [[inner.operand, below], [inner.operand.neg(), above]] as const) {
    const context = facts.withNonNegative(side);
    if (!context) continue;
    if (isNonNegative(above.neg(), context) && isNonNegative(below.neg(), context)) {
      return normalizePositivePart(branch, facts);
    }
    if (isNonNegative(above, context) && isNonNegative(below, context)) {
      return normalizePositivePart(branch, facts).add(e.sub(branch));
    }
  }
}
