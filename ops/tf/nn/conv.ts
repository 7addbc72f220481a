/** Convolutions: https://www.tensorflow.org/api_docs/python/tf/raw_ops/Conv2D */

import {
  count,
  counts,
  dtype,
  type InferenceContext,
  int,
  oneOf,
  type Op,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { type ConvOperands, defineConvOp } from "../../common/nn/conv_op.ts";
import { CHANNELS_LAST, DataLayout } from "../../common/nn/data_layout.ts";
import { ONE } from "../../common/nn/window.ts";
import { defineQuantizedOp } from "../shared/builders.ts";
import { type ConvAttrs, FUSED_ATTRS, readConv } from "./conv_shared.ts";
import { FILTER_FORMAT, FORMAT_2D, FORMAT_3D, WINDOW_ATTRS } from "./formats.ts";

const ATTRS_2D = { ...WINDOW_ATTRS, ...FUSED_ATTRS, data_format: FORMAT_2D, filter_format: FILTER_FORMAT };

const inputs = { input: ["N", "H", "W", "C"], filter: ["k", "k", "C", "K"] };
const attrs = { strides: [1, "s", "s", 1], dilations: [1, "d", "d", 1] };

const defineConv2D = (name: string, groups: "inferred" | "depthwise"): Op<typeof ATTRS_2D> =>
  defineConvOp({
    name,
    attrs: ATTRS_2D,
    readOperands: (c, attrs) => readConv(c, attrs, groups),
    example: { inputs, attrs },
  });

/** Convolves images. A filter with a fraction of their channels makes groups. */
export const Conv2D = defineConv2D("Conv2D", "inferred");
/** `Conv2D` with a bias or a batch norm, and an activation. */
export const _FusedConv2D = defineConv2D("_FusedConv2D", "inferred");
/** Convolves each channel by itself, with a filter `[height, width, channels, multiplier]`. */
export const DepthwiseConv2dNative = defineConv2D("DepthwiseConv2dNative", "depthwise");
/** `DepthwiseConv2dNative` with a bias and an activation. */
export const _FusedDepthwiseConv2dNative = defineConv2D("_FusedDepthwiseConv2dNative", "depthwise");
/** The same under TF.js's name. */
export const FusedDepthwiseConv2dNative = defineConv2D("FusedDepthwiseConv2dNative", "depthwise");

export const Conv3D = defineConvOp({
  name: "Conv3D",
  attrs: { ...WINDOW_ATTRS, ...FUSED_ATTRS, data_format: FORMAT_3D },
  readOperands: (c, attrs) => readConv(c, attrs, "inferred"),
  example: {
    inputs: { input: ["N", "D", "H", "W", "C"], filter: ["k", "k", "k", "C", "K"] },
    attrs: { strides: [1, "s", "s", "s", 1] },
  },
});

/** `Conv3D` with a bias and an activation. */
export const _FusedConv3D = { ...Conv3D, name: "_FusedConv3D" };

/** `Conv2D` on quantized tensors, and the range of its result. */
export const QuantizedConv2D = defineQuantizedOp(defineConvOp({
  name: "QuantizedConv2D",
  attrs: { ...WINDOW_ATTRS, data_format: FORMAT_2D, out_type: dtype("qint32") },
  readOperands: readConv,
  setOutputs: (c, y, { out_type }) => c.setOutput(0, y, out_type),
  example: { inputs, attrs },
}));

/** Convolves images or volumes under any number of batch axes. */
export const Conv = defineConvOp({
  name: "Conv",
  attrs: {
    ...WINDOW_ATTRS,
    data_format: oneOf("CHANNELS_LAST", "CHANNELS_FIRST"),
    batch_dims: int(1),
    groups: count(1),
  },
  readOperands(c, attrs) {
    const { batch_dims, strides, groups } = attrs, isLast = attrs.data_format === "CHANNELS_LAST";
    if (batch_dims < 0) c.fail(`batch_dims cannot be ${batch_dims}`);
    // The list attributes have one batch entry, whatever `batch_dims` is.
    const data_format = strides.length > 4 ? (isLast ? "NDHWC" : "NCDHW") : isLast ? "NHWC" : "NCHW";
    return { ...readConv(c, { ...attrs, data_format }, groups), layout: new DataLayout(isLast, batch_dims) };
  },
  example: { inputs, attrs },
});

/** Grayscale dilation: the greatest sum of an element and a filter `[height, width, channels]`. */
export const Dilation2D = defineConvOp({
  name: "Dilation2D",
  attrs: { ...WINDOW_ATTRS, rates: counts() },
  readOperands(c, attrs) {
    const filter = c.concatenate(c.withRank(c.input(1), 3), [1]);
    const convAttrs: ConvAttrs = { ...attrs, dilations: attrs.rates, data_format: "NHWC" };
    return readConv(c, convAttrs, "depthwise", c.input(0), filter);
  },
  cost: undefined,
  example: {
    inputs: { ...inputs, filter: ["k", "k", "C"] },
    attrs: { strides: attrs.strides, rates: attrs.dilations },
  },
});

/** The operands of a convolution of `image` after padding by input `i`, of shape `[4, 2]`. The filter follows. */
function readPaddedConv(c: InferenceContext, attrs: ConvAttrs, image: Shape, i: number): ConvOperands {
  expectInput(c, i, [4, 2], "paddings must have two entries for each axis");
  const padded = image.map((dim, axis) => dim.add(c.sizeFrom(i, 2 * axis)).add(c.sizeFrom(i, 2 * axis + 1)));
  return readConv(c, attrs, ONE, padded, c.input(i + 1));
}

const PADDED_ATTRS = { ...WINDOW_ATTRS, data_format: oneOf("NHWC") };
const paddings = { values: [[0, 0], ["p", "p"], ["p", "p"], [0, 0]] };

/** `MirrorPad` and `Conv2D` in one. */
export const FusedPadConv2D = defineConvOp({
  name: "FusedPadConv2D",
  attrs: PADDED_ATTRS,
  readOperands: (c, attrs) => readPaddedConv(c, attrs, c.withRank(c.input(0), 4), 1),
  example: {
    inputs: { input: inputs.input, paddings, filter: inputs.filter },
    attrs: { strides: attrs.strides },
  },
});

/** `ResizeBilinear`, `MirrorPad` and `Conv2D` in one. */
export const FusedResizeAndPadConv2D = defineConvOp({
  name: "FusedResizeAndPadConv2D",
  attrs: PADDED_ATTRS,
  readOperands(c, attrs) {
    const image = CHANNELS_LAST.split(c, c.input(0), 2),
      spatial = c.withRank(c.shapeFromTensor(1), 2, 1).dims;
    return readPaddedConv(c, attrs, CHANNELS_LAST.join(c, { ...image, spatial }), 2);
  },
  // The filter slides over the resized image, not over input 0.
  window: () => undefined,
  example: {
    inputs: { input: inputs.input, size: { values: ["h", "w"] }, paddings, filter: inputs.filter },
    attrs: { strides: attrs.strides },
  },
});
