/** Finding the entries of a reshape's target that cannot be 0, since the size that a 0 copies would not fit. */

import {
  type AssumptionSet,
  decide,
  Dim,
  divisible,
  eq,
  ge,
  type InferenceContext,
} from "../../../lib/rule/mod.ts";
import { computeRatio } from "../dim_math/element_count.ts";
import type { PartialDims } from "../constant_folding/data_movement.ts";

/** Each entry that may be 0 doubles the number of cases. */
const MAX_CANDIDATES = 4;

/** Whether the element counts provably differ under `facts`. A -1 is omitted from `sizes`. */
function cannotFit(
  c: InferenceContext,
  facts: AssumptionSet,
  input: readonly Dim[],
  sizes: Dim[],
  hasInferredDim: boolean,
): boolean {
  const simplifyAll = (list: readonly Dim[]): Dim[] =>
    list.map((size) => Dim.of(facts.getConstantValue(size) ?? facts.simplify(size)));
  const { top, bottom } = computeRatio(c, simplifyAll(input), simplifyAll(sizes));
  // No size is 0 here, so one that folds to 0 shows that the case never arises.
  if (bottom.value === 0) return true;
  return decide(hasInferredDim ? divisible(top, bottom) : eq(top, bottom), facts) === false;
}

/**
 * The axes whose entries may be 0 under the assumptions, but not given the element count. Without this, the `H/2` in
 * `[N, H/2, 2, W/2, 2, C]` would bring its case for `H = 1` into every later formula.
 */
export function findNonZeroAxes(c: InferenceContext, input: readonly Dim[], entries: PartialDims): number[] {
  const isSize = (entry: Dim | undefined): boolean =>
    !!entry && (entry.value === -1 || c.proves(ge(entry, 0)));
  if (!input.every((size) => c.proves(ge(size, 1))) || !entries.every(isSize)) return [];
  const candidates = [...entries.keys()].filter((axis) =>
    !entries[axis]!.isConstant && !c.proves(ge(entries[axis]!, 1))
  );
  if (candidates.length > MAX_CANDIDATES || candidates.some((axis) => c.hasUnknownSymbol(entries[axis]!))) {
    return [];
  }

  const hasInferredDim = entries.some((entry) => entry!.value === -1);
  let mayBeZero = 0;
  for (let zeros = 1; zeros < 1 << candidates.length; zeros++) {
    if ((zeros & ~mayBeZero) === 0) continue;
    const zeroAxes = candidates.filter((_, bit) => zeros >> bit & 1), facts = c.facts.createChild();
    const isFeasible = candidates.every((axis) =>
      facts.assume(zeroAxes.includes(axis) ? eq(entries[axis]!, 0) : ge(entries[axis]!, 1))
    );
    const sizes = entries.map((entry, axis) =>
      entry!.value === 0 || zeroAxes.includes(axis) ? input[axis] : entry
    );
    if (!isFeasible || !sizes.every((size) => size !== undefined)) continue;
    if (!cannotFit(c, facts, input, sizes.filter((size) => size.value !== -1), hasInferredDim)) {
      mayBeZero |= zeros;
    }
  }
  return candidates.filter((_, bit) => !(mayBeZero >> bit & 1));
}
