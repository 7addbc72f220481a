/** Convolutions and pools that are fused, quantized, or have their channels last. */

import { bool, defineOp, eq, ge, or } from "../../../lib/rule/mod.ts";
import { computeConvShape, defineConvOp } from "../../common/nn/conv_op.ts";
import { CHANNELS_LAST, getDataLayout } from "../../common/nn/data_layout.ts";
import { definePoolOp } from "../../common/nn/pool_op.ts";
import {
  CONV_ATTRS,
  defineFusedConv,
  QUANTIZED_CONV,
  readTransposedConv,
  TRANSPOSE_ATTRS,
} from "../shared/conv.ts";
import { definePool, inferGlobalPool, POOL_ATTRS, readPool, setPoolOutputs } from "../shared/pool.ts";
import { addConstraints, expectScalars, expectShape, requirePositive } from "./operands.ts";

const X = ["N", "C", "H", "W"], W = ["K", "C", "k", "k"];
const LAYOUT = { channels_last: bool(false) };

/** A convolution, an optional sum and an activation. */
export const FusedConv = defineFusedConv("FusedConv");
/** The same on `[N, ..., C]`, with weights `[K, C/group, ...]`. */
export const NhwcFusedConv = defineFusedConv("NhwcFusedConv", CHANNELS_LAST);
/** Convolves `[N, ..., C]` with weights `[K, ..., C/group]`. */
export const NhwcConv = defineFusedConv("NhwcConv", CHANNELS_LAST, "O*I");

export const QLinearConv = defineConvOp({
  ...QUANTIZED_CONV,
  attrs: { ...CONV_ATTRS, ...LAYOUT },
  example: {
    inputs: { x: ["N", "H", "W", "C"], x_scale: [], x_zero_point: [], w: W },
    attrs: { channels_last: true },
  },
});

export const ConvTransposeWithDynamicPads = defineConvOp({
  name: "ConvTransposeWithDynamicPads",
  requiredInputs: [0, 1],
  attrs: TRANSPOSE_ATTRS,
  readOperands: readTransposedConv,
  infer(c, attrs) {
    const pads = c.hasInput(2) ? c.shapeFromTensor(2).dims : [];
    if (!pads) return c.setOutput(0, c.unknownShapeOfRank(c.input(0).rank));
    const kernel = c.input(1).dims?.slice(2);
    if (kernel) expectShape(c, 2, "Pads", [2 * kernel.length]);
    for (const dim of kernel ?? []) requirePositive(c, { "the kernel size": dim }, 1);
    c.setOutput(0, computeConvShape(c, readTransposedConv(c, { ...attrs, pads }, { weights: 1, bias: 3 })));
  },
  example: { inputs: { X, W: ["C", "K", "k", "k"], Pads: { values: ["p", "p", "p", "p"] } } },
});

export const NhwcMaxPool = definePool("NhwcMaxPool", CHANNELS_LAST);
/** The greatest element of each window, up to where a mask ends. */
export const MaxpoolWithMask = addConstraints(
  { ...definePool("MaxpoolWithMask"), requiredInputs: [0, 1] },
  (c) => {
    const { dims } = c.input(0);
    if (!dims || !c.hasInput(1)) return;
    // The mask is repeated along the batch and the channels.
    const leading = c.withRank(c.input(1), dims.length).dims.slice(0, 2);
    expectShape(c, 1, "M", [...leading, ...dims.slice(2)]);
    c.require(or(ge(c.numElements(leading), 1), eq(dims[0]!, 0)), "M must not be empty unless X is");
  },
);

export const QLinearAveragePool = definePoolOp({
  name: "QLinearAveragePool",
  requiredInputs: [0, 1, 3],
  attrs: { ...POOL_ATTRS, ...LAYOUT },
  readOperands: (c, attrs) => readPool(c, attrs, getDataLayout(attrs.channels_last)),
  setOutputs(c, y) {
    setPoolOutputs(c, y);
    expectScalars(c, "a scale or zero point", 1, 2, 3, 4);
  },
  example: { inputs: { X }, attrs: { kernel_shape: ["k", "k"], strides: ["s", "s"] } },
});

export const QLinearGlobalAveragePool = defineOp({
  name: "QLinearGlobalAveragePool",
  requiredInputs: [0, 1, 2, 3, 4],
  attrs: LAYOUT,
  infer(c, { channels_last }) {
    inferGlobalPool(c, getDataLayout(channels_last));
    expectScalars(c, "a scale or zero point", 1, 2, 3, 4);
    const { spatial } = getDataLayout(channels_last).splitList(c.input(0).dims ?? []);
    for (const dim of spatial) requirePositive(c, { "a spatial dimension": dim }, 0);
  },
  example: { inputs: { X } },
});

/** Crops each region `[y1, x1, y2, x2]`, and resizes it to a given size. */
export const CropAndResize = defineOp({
  name: "CropAndResize",
  requiredInputs: [0, 1, 2, 3],
  infer(c) {
    const regions = c.withRank(c.input(1), 2).dims[0]!, [batch, channels] = c.withRank(c.input(0), 4).dims;
    const [height, width] = c.withRank(c.shapeFromTensor(3), 2, 3).dims;
    expectShape(c, 1, "rois", [regions, 4]);
    expectShape(c, 2, "batch_indices", [regions]);
    if (c.hasInput(2)) c.requireElements(2, 0, batch!.sub(1), "batch_indices must index X axis 0");
    requirePositive(c, { crop_height: height, crop_width: width }, 3);
    c.setOutput(0, [regions, channels, height, width]);
  },
  example: { inputs: { X, rois: ["R", 4], batch_indices: ["R"], crop_size: { values: ["h", "w"] } } },
});
