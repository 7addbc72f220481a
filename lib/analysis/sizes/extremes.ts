/** The greatest value that a formula takes as a symbol moves over a range. */

import { memoizeUnbounded, memoizeWeakly } from "../../base/mod.ts";
import {
  type AssumptionSet,
  type Atom,
  Dim,
  getMonotonicity,
  mapAtoms,
  splitTerms,
  substituteSafely,
  sumDims,
} from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { exceedsProofLimit } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";

/** The ends of a symbol's range, as formulas in the other symbols. */
export interface SymbolBounds {
  readonly name: string;
  readonly min: Dim;
  readonly max: Dim | undefined;
}

/** The change in `size` from one value of the symbol `name` to the next. */
export const computeDifference = (size: Dim, name: string): Dim =>
  substituteSafely(size, name, Dim.symbol(name).add(1)).sub(size);

/** The direction of a formula whose terms move in opposite ways, where the prover shows one. */
function proveDirection(size: Dim, name: string, assumptions: AssumptionSet): 1 | -1 | undefined {
  if (exceedsProofLimit(size)) return undefined;
  const step = computeDifference(size, name);
  return step.is(">=", 0, assumptions) ? 1 : step.is("<=", 0, assumptions) ? -1 : undefined;
}

/** An atom with the symbol at an end of its range. The sums of one model share few atoms, which are slow to rebuild. */
const getSubstituter = memoizeWeakly(({ name }: SymbolBounds) =>
  memoizeUnbounded((end: Dim) =>
    memoizeUnbounded((atom: Atom) => substituteSafely(Dim.fromAtom(atom), name, end))
  )
);

/** The maximum of `size` over the range, if `size` is monotone in the symbol and that end exists. */
export function maximizeMonotone(
  size: Dim,
  bounds: SymbolBounds,
  assumptions: AssumptionSet,
): Dim | undefined {
  const { name, min, max } = bounds;
  if (!size.symbols.includes(name)) return size;
  const direction = getMonotonicity(size, name, assumptions) ?? proveDirection(size, name, assumptions);
  const end = direction === undefined ? undefined : direction > 0 ? max : min;
  return end && mapAtoms(size, getSubstituter(bounds)(end));
}

/** An upper bound on `size` over the range, without the symbol. Undefined if a term is not monotone in it. */
export function computeUpperBound(
  size: Dim,
  bounds: SymbolBounds,
  assumptions: AssumptionSet,
): Dim | undefined {
  const maximum = maximizeMonotone(size, bounds, assumptions);
  if (maximum) return maximum;
  const terms = splitTerms(size).map((term) => maximizeMonotone(term, bounds, assumptions));
  return terms.every((term) => term !== undefined) ? sumDims(terms).add(size.constantTerm) : undefined;
}

const getUnknownBounds = memoizePerInference(({ symbols }): SymbolBounds[] =>
  symbols.flatMap(({ name, kind, min = Dim.of(0), max }) => kind === "unknown" ? { name, min, max } : [])
);

/**
 * An upper bound on `amount`, with each dimension that has no formula at its bound. Their names are added to
 * `maximized`. Those that have no bound, and those in `kept`, stay as symbols.
 */
export function maximizeUnknowns(
  inference: Inference,
  amount: Dim,
  maximized: Set<string>,
  kept: readonly string[] = [],
): Dim {
  const system = getConstraintSystem(inference), assumptions = inference.facts;
  // A symbol's bounds use only earlier symbols.
  return getUnknownBounds(inference).reduceRight((total, bounds) => {
    if (!total.symbols.includes(bounds.name) || kept.includes(bounds.name)) return total;
    const upperBound = computeUpperBound(total, bounds, assumptions);
    if (!upperBound) return total;
    maximized.add(bounds.name);
    return system.expand(upperBound);
  }, system.expand(amount));
}
