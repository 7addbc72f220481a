/** Ops that move elements: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import {
  bool,
  defineOp,
  eq,
  type InferenceContext,
  int,
  ints,
  oneOf,
  optional,
  type Shape,
  size,
  withExample,
} from "../../../lib/rule/mod.ts";
import { rearrangeElements, requireLength } from "../../common/constant_folding/data_movement.ts";
import { broadcast, broadcastTo } from "../../common/shape/broadcast.ts";
import { concat } from "../../common/shape/concat.ts";
import { tileFromEnd } from "../../common/shape/numpy.ts";
import { readAxisVector } from "../../common/shape/operands.ts";
import { pad, readPadValue } from "../../common/shape/pad.ts";
import { readAxes } from "../../common/shape/reduce.ts";
import { readTargetShape, setReshaped } from "../../common/shape/reshape.ts";
import { setSizes } from "../../common/shape/shape_of.ts";
import { sliceAxes } from "../../common/shape/slice.ts";
import { readSplitSizes, split } from "../../common/shape/split.ts";
import { changeRank, dropOnes, squeezeAll, unsqueeze } from "../../common/shape/squeeze.ts";
import { readSubscripts, stridedSlice } from "../../common/shape/strided_slice.ts";
import { expand, tileAxis } from "../../common/shape/tile.ts";
import { createReversedAxes, transpose } from "../../common/shape/transpose.ts";

const IMAGE = ["N", "C", "H", "W"];
const BOUNDS = { begin: { values: ["a"] }, end: { values: ["b"] }, step: { values: [2] } };

export const ShapeOf = defineOp({
  name: "ShapeOf",
  attrs: { output_type: oneOf("i64", "i32") },
  infer: (c, { output_type }) => setSizes(c, 0, c.input(0).dims, output_type === "i64" ? "int64" : "int32"),
  example: { inputs: { data: IMAGE } },
});

/** The same elements in a target shape, where -1 takes the remainder and, with `special_zero`, 0 copies a size. */
export const Reshape = defineOp({
  name: "Reshape",
  attrs: {
    special_zero: withExample(
      bool(false),
      (copies) => !copies && { inputs: { shape: { values: ["N", -1] } } },
    ),
  },
  infer: (c, { special_zero }) =>
    setReshaped(c, readTargetShape(c, 1), { copies: special_zero, inferredDimWithZero: "unknown" }),
  example: { inputs: { data: IMAGE, shape: { values: [0, -1] } }, attrs: { special_zero: true } },
});

/** Removes those of the given axes, or of all, that have size 1. Without `allow_axis_skip`, a given dynamic axis must be 1. */
export const Squeeze = defineOp({
  name: "Squeeze",
  attrs: { allow_axis_skip: bool(true) },
  infer(c, { allow_axis_skip }) {
    const axes = c.hasInput(1) ? c.numbers(1) : [];
    // A scalar is treated as having one axis.
    if (c.input(0).rank === 0 && axes?.every((axis) => axis === 0 || axis === -1)) return c.forward(0, 0);
    if (axes?.length === 0) return squeezeAll(c);
    if (!axes) return c.forward(0, 0, c.unknownShape());
    const shape = c.input(0);
    if (allow_axis_skip || !shape.dims) return c.forward(0, 0, dropOnes(c, shape, axes));
    const dropped = axes.filter((axis) => c.decide(eq(c.dim(shape, axis), 1)) !== false);
    if (dropped.length > 0) changeRank(c, "squeeze", dropped);
    else c.forward(0, 0);
  },
  example: { inputs: { data: ["N", 1, "T"], axes: { values: [1] } } },
});

/** Inserts axes of size 1. An axis that is given twice counts once. */
export const Unsqueeze = defineOp({
  name: "Unsqueeze",
  infer(c) {
    const values = c.numbers(1), distinct = values && [...new Set(values)], { rank } = c.input(0);
    if (distinct?.length === 0) c.fail("input 1 must list at least 1 axis, got 0");
    if (!distinct || rank === undefined) {
      return changeRank(c, "unsqueeze", c.dims(1)?.length === 1 ? readAxes(c, 1) : undefined);
    }
    const axes = new Set(distinct.map((axis) => c.axis(axis, rank + distinct.length)));
    c.forward(0, 0, unsqueeze(c, c.input(0), [...axes]));
  },
  example: { inputs: { data: ["N", "T"], axes: { values: [1] } } },
});

/** Permutes the axes; an empty order reverses them. */
export const Transpose = defineOp({
  name: "Transpose",
  infer(c) {
    const negative = c.numbers(1)?.find((axis) => axis < 0);
    if (negative) c.fail(`an axis in input 1 cannot be negative, got ${negative}`);
    transpose(c, c.input(1).at(0)?.value === 0 ? createReversedAxes(c.input(0)) : readAxisVector(c, 1));
  },
  example: { inputs: { data: IMAGE, order: { values: [0, 2, 3, 1] } } },
});

export const Concat = defineOp({
  name: "Concat",
  attrs: { axis: int() },
  infer: (c, { axis }) => concat(c, axis),
  example: { inputs: { a: ["N", "A"], b: ["N", "B"] }, attrs: { axis: 1 } },
});

export const Split = defineOp({
  name: "Split",
  attrs: { num_splits: int() },
  outputs: ({ num_splits }) => num_splits,
  infer(c) {
    c.withRank(c.input(1), 0);
    split(c, 0, c.number(1), "equal");
  },
  example: { inputs: { data: ["N", "C"], axis: { values: 1 } }, attrs: { num_splits: 2 } },
});

/** Splits an axis into given parts, of which one may be -1 and takes the remainder. */
export const VariadicSplit = defineOp({
  name: "VariadicSplit",
  infer: (c) => split(c, 0, c.number(1), readSplitSizes(c, 2), true),
  example: { inputs: { data: ["N", "C"], axis: { values: 1 }, lengths: { values: ["k", -1] } }, outputs: 2 },
});

export const Slice = defineOp({
  name: "Slice",
  infer(c) {
    const axes = c.hasInput(4) ? c.numbers(4) : null;
    sliceAxes(c, { starts: c.dims(1), ends: c.dims(2), steps: c.dims(3), axes });
  },
  example: { inputs: { data: ["T", "C"], ...BOUNDS } },
});

/** NumPy's indexing. Each mask is a list, and a 1 in `begin_mask` or `end_mask` leaves that bound out. */
export const StridedSlice = defineOp({
  name: "StridedSlice",
  attrs: {
    begin_mask: ints([]),
    end_mask: ints([]),
    new_axis_mask: ints([]),
    shrink_axis_mask: ints([]),
    ellipsis_mask: ints([]),
  },
  infer(c, masks) {
    // OpenVINO's shape function and its kernels disagree on an entry that is both.
    if (masks.ellipsis_mask.some((bit, i) => bit && masks.new_axis_mask[i])) {
      return c.setOutput(0, c.unknownShape());
    }
    const isSet = (mask: keyof typeof masks, i: number): boolean => masks[mask][i] === 1;
    stridedSlice(c, readSubscripts(c, { begin: 1, end: 2, strides: 3, isSet, startsInside: true }));
  },
  example: { inputs: { data: ["T", "C"], ...BOUNDS } },
});

/** Pads axes at both ends, or crops them where a pad is negative. */
export const Pad = defineOp({
  name: "Pad",
  attrs: { pad_mode: oneOf("constant", "edge", "reflect", "symmetric") },
  infer(c, { pad_mode }) {
    const before = c.dims(1), after = c.dims(2);
    const pads = before && after && { before, after: requireLength(c, after, before.length, "pads_end") };
    pad(c, pads, pad_mode, readPadValue(c, 3));
  },
  example: {
    inputs: { data: ["H", "W"], pads_begin: { values: ["t", "l"] }, pads_end: { values: ["b", "r"] } },
  },
});

/** Repeats a tensor by the counts in input 1, aligned at the last axis, or `tiles` times along `axis`. */
export const Tile = defineOp({
  name: "Tile",
  attrs: { axis: optional(int()), tiles: optional(size()) },
  infer(c, { axis, tiles }) {
    if (!c.hasInput(1)) {
      if (axis === undefined || !tiles) return c.fail("it needs repeats, or else axis and tiles");
      return tileAxis(c, axis, tiles);
    }
    c.withRank(c.input(1), 1);
    tileFromEnd(c, c.dims(1)?.map((count) => count ? c.max(count, 0) : c.unknownDim()));
  },
  example: { inputs: { data: ["N", "C"] }, attrs: { axis: 1, tiles: "k" } },
});

/** Sets output 0 to input 0 broadcast to `target`. Input 2 has the target axis of each of its axes. */
function expandAlong(c: InferenceContext, target: Shape): void {
  const axes = c.numbers(2);
  if (!axes || !target.dims) return c.setOutput(0, target);
  if (c.input(0).rank === 0) return expand(c, target);
  if (axes.some((axis, i) => axis <= (axes[i - 1] ?? -1))) {
    c.fail(`axes_mapping must be non-negative and increasing, got [${axes.join(", ")}]`);
  }
  broadcastTo(c, c.withRank(c.input(0), axes.length), c.makeShape(axes.map((axis) => c.dim(target, axis))));
  rearrangeElements(c, target, (index) => axes.map((axis) => index[axis]!));
}

/** Broadcasts a tensor to a shape or with it. If `explicit`, input 2 maps its axes to those of the target. */
export const Broadcast = defineOp({
  name: "Broadcast",
  attrs: { mode: oneOf("numpy", "bidirectional", "explicit") },
  infer(c, { mode }) {
    if (mode === "explicit") return expandAlong(c, c.shapeFromTensor(1));
    expand(c, (mode === "numpy" ? broadcastTo : broadcast)(c, c.input(0), c.shapeFromTensor(1)));
  },
  example: { inputs: { data: [1, "C"], target_shape: { values: ["N", "C"] } } },
});
