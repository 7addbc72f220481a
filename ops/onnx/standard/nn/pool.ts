/** Pools and their inverses: https://onnx.ai/onnx/operators/onnx__MaxPool.html */

import { count, counts, defineOp, Shape } from "../../../../lib/rule/mod.ts";
import { computeImageShape } from "../../../common/nn/patches.ts";
import { computeTransposedOutputSize, getWindowAxes, ZERO } from "../../../common/nn/window.ts";
import { defineGlobalPool, definePool } from "../../shared/pool.ts";
import { readWindows, STEP_ATTRS } from "../../shared/window_attributes.ts";
import { requireAtLeast } from "../../../common/shape/constraints.ts";

const X = ["N", "C", "H", "W"];
const steps = { strides: ["s", "s"], pads: ["p", "p", "p", "p"] }, kernel_shape = ["k", "k"];

/** The greatest element of each window, and optionally its index. */
export const MaxPool = definePool("MaxPool");
export const AveragePool = definePool("AveragePool");
export const LpPool = definePool("LpPool");

export const GlobalMaxPool = defineGlobalPool("GlobalMaxPool");
export const GlobalAveragePool = defineGlobalPool("GlobalAveragePool");
export const GlobalLpPool = defineGlobalPool("GlobalLpPool");

/** Scatters pooled elements to their indices. */
export const MaxUnpool = defineOp({
  name: "MaxUnpool",
  attrs: { ...STEP_ATTRS, kernel_shape: counts() },
  infer(c, attrs) {
    const windows = readWindows(c, attrs.kernel_shape, attrs), rank = windows.length + 2;
    const x = c.merge(c.withRank(c.input(0), rank), c.input(1), "each element must have an index");
    const minimum = x.map((dim, axis) =>
      axis < 2 ? dim : computeTransposedOutputSize(c, dim, windows[axis - 2]!, ZERO, axis)
    );
    if (!c.hasInput(2)) return c.setOutput(0, minimum);
    const declared = c.withRank(c.shapeFromTensor(2), rank, 2);
    const reason = "output_shape must hold all the windows";
    requireAtLeast(c, c.numElements(declared), c.numElements(minimum), reason);
    c.merge(c.subshape(x, 0, 2), c.subshape(declared, 0, 2), "output_shape must match X on axes 0 and 1");
    c.setOutput(0, declared);
  },
  window: (c, attrs) => getWindowAxes(readWindows(c, attrs.kernel_shape, attrs), 2, true),
  example: { inputs: { X, I: X }, attrs: { kernel_shape, ...steps } },
});

/** Sums columns of blocks `[N, C * block, L]` into an image. */
export const Col2Im = defineOp({
  name: "Col2Im",
  attrs: STEP_ATTRS,
  infer(c, attrs) {
    const shape = c.withRank(c.input(0), 3);
    const axes = c.merge(c.input(1), c.input(2), "the image and the block must have the same axes").at(0)
      ?.value;
    if (axes === undefined) return c.setOutput(0, Shape.UNKNOWN);
    const spatial = c.withRank(c.shapeFromTensor(1), axes, 1).dims,
      block = c.withRank(c.shapeFromTensor(2), axes, 2).dims;
    c.setOutput(0, computeImageShape(c, shape, spatial, readWindows(c, block, attrs)));
  },
  example: {
    inputs: {
      input: ["N", "C*k^2", "L"],
      image_shape: { values: ["H", "W"] },
      block_shape: { values: ["k", "k"] },
    },
    attrs: steps,
  },
});

/** Pools each region `[batch, x1, y1, x2, y2]` to a fixed size. */
export const MaxRoiPool = defineOp({
  name: "MaxRoiPool",
  attrs: { pooled_shape: counts() },
  infer(c, { pooled_shape }) {
    const x = c.withRank(c.input(0), 4), rois = c.withRank(c.input(1), 2);
    c.withValue(rois.dims[1]!, 5, "rois axis 1 must be 5");
    c.setOutput(0, c.withRank(c.makeShape([rois.dims[0], x.dims[1], ...pooled_shape]), 4, "output"));
  },
  example: { inputs: { X, rois: ["R", 5] }, attrs: { pooled_shape: ["h", "w"] } },
});

/** Samples each region `[x1, y1, x2, y2]` at a fixed size. */
export const RoiAlign = defineOp({
  name: "RoiAlign",
  attrs: { output_height: count(1), output_width: count(1) },
  infer(c, { output_height, output_width }) {
    const [batch, channels] = c.withRank(c.input(0), 4).dims, rois = c.withRank(c.input(1), 2);
    c.withValue(rois.dims[1]!, 4, "rois axis 1 must be 4");
    const indices = c.withRank(c.input(2), 1);
    const regions = c.merge(rois.dims[0]!, indices.dims[0]!, "batch_indices axis 0 must equal rois axis 0");
    c.requireElements(2, 0, batch!.sub(1), "a region must lie in an image of the batch");
    c.setOutput(0, [regions, channels, output_height, output_width]);
  },
  example: {
    inputs: { X, rois: ["R", 4], batch_indices: ["R"] },
    attrs: { output_height: "h", output_width: "w" },
  },
});
