/** https://mxnet.apache.org/versions/1.9.1/api/python/docs/api/ndarray/ndarray.html */

import { defineOp, Dim, int, ints, offset, optional } from "../../lib/rule/mod.ts";
import { type AxisSlice, slice, sliceInBounds, wrapIndex } from "../common/shape/slice.ts";
import { requireGreaterThan } from "../common/shape/constraints.ts";

/** Takes `begin:end` along an axis. The bounds are not clamped, and the slice cannot be empty. */
export const slice_axis = defineOp({
  name: "slice_axis",
  attrs: { axis: int(), begin: offset(), end: optional(offset()) },
  infer(c, { axis, begin, end }) {
    const x = c.input(0);
    if (!x.dims) return c.setOutput(0, x);
    const along = c.axis(axis, x.dims), size = x.dims[along]!, slices: AxisSlice[] = [];
    const from = wrapIndex(c, begin, size), to = end ? wrapIndex(c, end, size) : size;
    requireGreaterThan(c, to, from, "the slice must end after it begins", { operand: "end" });
    slices[along] = sliceInBounds(c, size, from, to.sub(from), along);
    slice(c, x, slices);
  },
  example: { inputs: { data: ["N", "T"] }, attrs: { axis: 1, begin: "a", end: "b" } },
});

/** Crops some axes, or all, to the sizes of another tensor. Negative axes count from the end of the first. */
export const slice_like = defineOp({
  name: "slice_like",
  attrs: { axes: ints([]) },
  infer(c, { axes }) {
    const rank = c.input(0).rank ?? (axes.length === 0 ? c.input(1).rank : undefined);
    if (rank === undefined) return c.setOutput(0, c.input(0));
    const x = c.withRank(c.input(0), rank),
      like = axes.length === 0 ? c.withRank(c.input(1), rank) : c.input(1);
    const cropped = axes.map((axis) => c.axis(axis, x.dims));
    const slices = x.dims.map((size, axis) =>
      axes.length === 0 || cropped.includes(axis)
        ? sliceInBounds(c, size, Dim.of(0), c.dim(like, axis), axis)
        : undefined
    );
    slice(c, x, slices);
  },
  example: {
    inputs: { data: ["N", "C", "H", "W"], shape_like: ["N", "K", "h", "w"] },
    attrs: { axes: [2, 3] },
  },
});
