/** Biases and normalizations: https://www.tensorflow.org/api_docs/python/tf/raw_ops/FusedBatchNormV3 */

import { bool, defineOp, dtype, float, mapExampleShapes, oneOf, withExample } from "../../../lib/rule/mod.ts";
import { getNamedInputs, withChannelInputs, withChannelVectors } from "../../common/nn/normalization.ts";
import { defineQuantizedOp } from "../shared/builders.ts";
import { LAYOUTS } from "./formats.ts";
import { mergeInputs } from "../../common/shape/operands.ts";

const BIAS_ATTRS = { data_format: oneOf("NHWC", "NCHW") };
const x = ["N", "H", "W", "C"], vector = ["C"];

export const BiasAdd = defineOp({
  name: "BiasAdd",
  attrs: BIAS_ATTRS,
  infer: (c, { data_format }) =>
    c.setOutput(0, withChannelInputs(c, LAYOUTS[data_format].channelAxis, "bias")),
  example: { inputs: { value: x, bias: vector } },
});

/** Adds a vector along the last axis. */
export const BiasAddV1 = defineOp({
  name: "BiasAddV1",
  infer: (c) => c.setOutput(0, withChannelInputs(c, -1, "bias")),
});

/** `BiasAdd` on quantized tensors, and the range of its result. */
export const QuantizedBiasAdd = defineQuantizedOp({
  name: "QuantizedBiasAdd",
  attrs: { out_type: dtype() },
  infer: (c, { out_type }) => c.setOutput(0, withChannelInputs(c, -1, "bias"), out_type),
});

/** The gradient of a bias: a sum over all but the channels. */
export const BiasAddGrad = defineOp({
  name: "BiasAddGrad",
  attrs: BIAS_ATTRS,
  infer: (c, { data_format }) =>
    c.setOutput(0, [c.dim(c.withRankAtLeast(c.input(0), 2), LAYOUTS[data_format].channelAxis)]),
  example: { inputs: { out_backprop: x } },
});

const NORM_ATTRS = {
  data_format: withExample(
    oneOf("NHWC", "NCHW", "NDHWC", "NCDHW"),
    (format, example) => mapExampleShapes(example, (shape) => shape[0] === "N" ? [...String(format)] : shape),
  ),
  is_training: bool(true),
  exponential_avg_factor: float(1),
};

/** Normalizes each channel, and gives its statistics. */
export const FusedBatchNorm = defineOp({
  name: "FusedBatchNorm",
  attrs: NORM_ATTRS,
  outputs: () => 5,
  infer(c, { data_format, is_training, exponential_avg_factor }) {
    // Training that keeps no running average does not read the mean and the variance.
    const statistics = is_training && exponential_avg_factor === 1 ? [] : ["mean", "variance"];
    const vectors = getNamedInputs(c, 1, "scale", "offset", ...statistics),
      axis = LAYOUTS[data_format].channelAxis;
    const y = withChannelVectors(c, c.withRank(c.input(0), data_format.length), axis, vectors);
    const statistic = c.vector(c.dim(y, axis)), type = c.dtype(1) ?? null;
    c.setOutput(0, y);
    for (let i = 1; i <= 4; i++) c.setOutput(i, statistic, type);
    // The shape of reserve_space_3 depends on the device.
    c.setOutput(5, c.unknownShape(), type);
  },
  example: { inputs: { x, scale: vector, offset: vector, mean: vector, variance: vector } },
});

/** `FusedBatchNorm` whose statistics may have another type. */
export const FusedBatchNormV2 = { ...FusedBatchNorm, name: "FusedBatchNormV2" };
/** `FusedBatchNormV2` for volumes too, with a further reserve for its gradient. */
export const FusedBatchNormV3 = { ...FusedBatchNorm, name: "FusedBatchNormV3", outputs: () => 6 };
/** `FusedBatchNormV3` with a side input and an activation. */
export const _FusedBatchNormEx = { ...FusedBatchNormV3, name: "_FusedBatchNormEx" };

/** The gradients of `FusedBatchNorm`'s input, scale and offset. */
export const FusedBatchNormGrad = defineOp({
  name: "FusedBatchNormGrad",
  attrs: NORM_ATTRS,
  outputs: () => 5,
  infer(c, { data_format }) {
    const gradient = c.withRank(c.input(0), data_format.length), axis = LAYOUTS[data_format].channelAxis;
    const image = c.merge(gradient, c.input(1), "x must have the shape of y_backprop");
    const vectors = getNamedInputs(c, 2, "scale", "reserve_space_1", "reserve_space_2");
    const y = withChannelVectors(c, image, axis, vectors);
    c.setOutput(0, y);
    for (let i = 1; i <= 4; i++) c.setOutput(i, [i <= 2 ? c.dim(y, axis) : 0], c.dtype(2) ?? null);
  },
  example: {
    inputs: { y_backprop: x, x, scale: vector, reserve_space_1: vector, reserve_space_2: vector },
  },
});

export const FusedBatchNormGradV2 = { ...FusedBatchNormGrad, name: "FusedBatchNormGradV2" };
export const FusedBatchNormGradV3 = { ...FusedBatchNormGrad, name: "FusedBatchNormGradV3" };

/** The batch norm of early frozen graphs. */
export const BatchNormWithGlobalNormalization = defineOp({
  name: "BatchNormWithGlobalNormalization",
  infer: (c) => c.setOutput(0, c.withRank(withChannelInputs(c, -1, "m", "v", "beta", "gamma"), 4)),
});

export const LRN = defineOp({ name: "LRN", infer: (c) => c.setOutput(0, c.withRank(c.input(0), 4)) });

export const LRNGrad = defineOp({
  name: "LRNGrad",
  infer: (c) => c.setOutput(0, c.withRank(mergeInputs(c), 4)),
});
