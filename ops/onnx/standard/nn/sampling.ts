/** Sampling at computed positions: https://onnx.ai/onnx/operators/onnx__GridSample.html */

import { defineOp, Shape } from "../../../../lib/rule/mod.ts";
import { computeGridSampleShape } from "../../../common/nn/resize.ts";
import { expectInput } from "../../../common/shape/constraints.ts";
import { CHANNELS_FIRST, CHANNELS_LAST } from "../../../common/nn/data_layout.ts";

/** Reads an image at each point of a grid `[N, ..., axes]`. */
export const GridSample = defineOp({
  name: "GridSample",
  infer(c) {
    const rank = CHANNELS_FIRST.getSpatialRank(c, c.input(0)) ?? CHANNELS_LAST.getSpatialRank(c, c.input(1));
    if (rank === undefined) return c.setOutput(0, Shape.UNKNOWN);
    c.setOutput(0, computeGridSampleShape(c, { image: 0, grid: 1, spatialRank: rank }));
  },
  window: () => undefined,
  example: { inputs: { X: ["N", "C", "H", "W"], grid: ["N", "h", "w", 2] } },
});

/** The grid that a batch of affine matrices makes of an image of a given size. */
export const AffineGrid = defineOp({
  name: "AffineGrid",
  infer(c) {
    const theta = c.withRank(c.input(0), 3), size = c.shapeFromTensor(1);
    const axes = size.dims ? size.dims.length - 2 : theta.dims[1]!.value;
    if (axes === undefined) return c.setOutput(0, Shape.UNKNOWN);
    if (axes !== 2 && axes !== 3) c.fail(`a grid must have 2 or 3 spatial axes, but has ${axes}`);
    const { batch: [batch], spatial } = CHANNELS_FIRST.split(c, size, axes);
    expectInput(c, 0, [batch!, axes, axes + 1], "each image must have an affine matrix");
    c.setOutput(0, [c.selectRepresentative(batch!, theta.dims[0]!), ...spatial, axes]);
  },
  example: { inputs: { theta: ["N", 2, 3], size: { values: ["N", "C", "H", "W"] } } },
});
