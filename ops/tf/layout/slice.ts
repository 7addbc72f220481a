/** Ops that crop or pad axes: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  type AttributeValues,
  defineOp,
  eq,
  type InferenceContext,
  int,
  oneOf,
} from "../../../lib/rule/mod.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { pad, readPadValue } from "../../common/shape/pad.ts";
import { isNonEmpty } from "../../common/constant_folding/data_movement.ts";
import { createUnknownSlice, slice, sliceInBounds } from "../../common/shape/slice.ts";
import {
  planStridedSlice,
  readSubscripts,
  stridedSlice,
  type Subscripts,
} from "../../common/shape/strided_slice.ts";
import { readPaddings } from "../shared/operands.ts";

/** Takes `size` elements from `begin` along each axis; a size of -1 takes the remainder. */
export const Slice = defineOp({
  name: "Slice",
  infer(c) {
    const vector = c.merge(c.withRank(c.input(1), 1), c.input(2), "begin and size must have the same length");
    const rank = vector.at(0)!.value, x = rank === undefined ? c.input(0) : c.withRank(c.input(0), rank);
    if (!x.dims) return c.setOutput(0, x);
    const begins = c.dims(1), lengths = c.dims(2);
    const slices = x.dims.map((size, axis) => {
      const start = begins?.[axis], length = lengths?.[axis];
      if (!length || !start && c.decide(eq(length, -1)) !== false) return createUnknownSlice(c, size);
      if (!start) return { length: sliceInBounds(c, size, c.sizeFrom(1, axis), length, axis).length };
      return sliceInBounds(c, size, start, c.choose(eq(length, -1), size.sub(start), length), axis);
    });
    slice(c, x, slices);
  },
  example: { inputs: { input: ["T", "C"], begin: { values: ["a", 0] }, size: { values: [-1, "k"] } } },
});

const MASKS = {
  begin_mask: int(0),
  end_mask: int(0),
  ellipsis_mask: int(0),
  new_axis_mask: int(0),
  shrink_axis_mask: int(0),
};

function readMaskedSlice(c: InferenceContext, masks: AttributeValues<typeof MASKS>): Subscripts {
  const isSet = (mask: keyof typeof MASKS, bit: number): boolean =>
    bit < 32 && (masks[mask] >> bit & 1) === 1;
  return readSubscripts(c, { begin: 1, end: 2, strides: 3, isSet, strictShrink: true });
}

/** NumPy's indexing, with bit masks for bounds that are omitted, ellipses, new axes and single indices. */
export const StridedSlice = defineOp({
  name: "StridedSlice",
  attrs: MASKS,
  infer: (c, masks) => stridedSlice(c, readMaskedSlice(c, masks)),
  example: {
    inputs: { input: ["T", "C"], begin: { values: ["a"] }, end: { values: ["b"] }, strides: { values: [2] } },
  },
});

export const TensorStridedSliceUpdate = defineOp({
  name: "TensorStridedSliceUpdate",
  attrs: MASKS,
  infer(c, masks) {
    const plan = planStridedSlice(c, c.input(0), readMaskedSlice(c, masks)), value = c.input(4);
    // The kernel checks nothing for an empty slice, and accepts extra leading dimensions of 1.
    if (plan && isNonEmpty(c, plan.shape) && (value.rank ?? Infinity) <= plan.shape.rank!) {
      broadcastTo(c, value, plan.shape);
    }
    c.setOutput(0, c.input(0));
  },
});

/** Zeros of the shape in input 0, with a gradient in a strided slice of them. */
export const StridedSliceGrad = defineOp({
  name: "StridedSliceGrad",
  attrs: MASKS,
  infer(c, masks) {
    const shape = c.shapeFromTensor(0), plan = planStridedSlice(c, shape, readMaskedSlice(c, masks));
    if (plan) c.merge(plan.shape, c.input(4), "the gradient must match the slice");
    c.setOutput(0, shape, c.dtype(4) ?? null);
  },
  example: {
    inputs: {
      shape: { values: ["T", "C"] },
      begin: { values: [0] },
      end: { values: [1] },
      strides: { values: [1] },
      dy: [1, "C"],
    },
  },
});

const PADDED = { input: ["H", "W"], paddings: { values: [["t", "b"], ["l", "r"]] } };

export const Pad = defineOp({
  name: "Pad",
  infer: (c) => pad(c, readPaddings(c, 1), "constant", readPadValue(c, 2)),
  example: { inputs: PADDED },
});

export const PadV2 = defineOp({
  name: "PadV2",
  infer(c) {
    c.withRank(c.input(2), 0);
    pad(c, readPaddings(c, 1), "constant", readPadValue(c, 2));
  },
  example: { inputs: { ...PADDED, constant_values: [] } },
});

export const MirrorPad = defineOp({
  name: "MirrorPad",
  attrs: { mode: oneOf("REFLECT", "SYMMETRIC") },
  infer: (c, { mode }) => pad(c, readPaddings(c, 1), mode === "REFLECT" ? "reflect" : "symmetric"),
  example: { inputs: PADDED },
});
