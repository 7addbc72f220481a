/** Padding and cropping at the ends of axes. */

import {
  Dim,
  type Element,
  ge,
  type InferenceContext,
  isFloat,
  le,
  or,
  Shape,
} from "../../../lib/rule/mod.ts";
import { createElementReader, tabulate } from "../constant_folding/indexing.ts";
import type { PartialDims } from "../constant_folding/data_movement.ts";

/** The source of the new elements. Unlike `reflect`, `symmetric` repeats the edge element. */
export type PadMode = "constant" | "edge" | "reflect" | "symmetric" | "wrap";

/** How much is added before and after each axis; a negative amount crops. */
export interface Pads {
  readonly before: PartialDims;
  readonly after: PartialDims;
}

/** Requires `axis`, of dimension `size`, to have the elements that its padding copies. */
function requireSource(c: InferenceContext, axis: number, size: Dim, amount: Dim, mode: PadMode): void {
  if (mode === "reflect" || mode === "symmetric") {
    const max = mode === "reflect" ? size.sub(1) : size;
    const mismatch = { operand: 0, axis, actual: amount, relation: "at most", expected: max } as const;
    c.require(or(le(amount, 0), le(amount, max)), "the axis must be long enough to mirror", mismatch);
  } else if (mode !== "constant") {
    const mismatch = { operand: 0, axis, actual: size, relation: "at least", expected: 1 } as const;
    c.require(or(le(amount, 0), ge(size, 1)), `the axis cannot be empty in ${mode} mode`, mismatch);
  }
}

/** The index that `index`, which may be outside the axis, is copied from; NaN for a constant. */
function computeSourceIndex(index: number, size: number, mode: PadMode): number {
  if (index >= 0 && index < size) return index;
  if (mode === "constant") return NaN;
  if (mode === "edge") return index < 0 ? 0 : size - 1;
  const period = mode === "wrap" ? size : mode === "symmetric" ? 2 * size : Math.max(2 * size - 2, 1);
  const phase = (index % period + period) % period;
  return phase < size ? phase : period - phase - (mode === "symmetric" ? 1 : 0);
}

/** The zero of an element type. */
export const getZeroElement = (dtype: string | undefined): Element => isFloat(dtype) ? 0 : Dim.of(0);

/** The padding value in input `i`, or zero if that input is absent. */
export const readPadValue = (c: InferenceContext, i: number): Element =>
  c.hasInput(i) ? c.values(i)?.[0] : getZeroElement(c.dtype(0));

/** Sets output 0 to input 0 padded. `value` is the element that `constant` mode adds, if it is known. */
export function pad(c: InferenceContext, pads: Pads | undefined, mode: PadMode, value?: Element): void {
  if (!pads) return c.setOutput(0, c.unknownShapeOfRank(c.input(0).rank));
  const { dims } = c.withRank(c.input(0), pads.before.length);
  const padded = dims.map((size, axis) => {
    const before = pads.before[axis], after = pads.after[axis];
    if (!before || !after) return c.unknownDim("the padding is not known");
    if (before.value === 0 && after.value === 0) return size;
    requireSource(c, axis, size, before, mode);
    requireSource(c, axis, size, after, mode);
    return size.add(before).add(after);
  });
  c.setOutput(0, new Shape(padded));
  if (!c.info(0).hasValues) return;

  c.setValues(0, (sizes) => {
    const read = createElementReader(c, 0);
    const amounts = [...pads.before, ...pads.after].map((amount) => amount?.value ?? NaN);
    // Runtimes differ on whether mirroring reads cropped elements.
    if (!read || amounts.some((amount) => mode === "constant" ? Number.isNaN(amount) : !(amount >= 0))) {
      return;
    }
    return tabulate(sizes, (index) => {
      const from = index.map((i, axis) => computeSourceIndex(i - amounts[axis]!, dims[axis]!.value!, mode));
      return from.some(Number.isNaN) ? value : read(from);
    });
  });
}
