/** The attributes and operands of ONNX's convolutions, in the standard and in the contrib domains. */

import {
  type AttributeValues,
  count,
  type Dim,
  type InferenceContext,
  lt,
  type Op,
  or,
  type Shape,
  sizes,
} from "../../../lib/rule/mod.ts";
import { checkLength, requireAtLeast } from "../../common/shape/constraints.ts";
import { type ConvOperands, defineConvOp, type WeightLayout } from "../../common/nn/conv_op.ts";
import { CHANNELS_FIRST, getDataLayout } from "../../common/nn/data_layout.ts";
import { computeTransposedOutputSize, isSame, ZERO } from "../../common/nn/window.ts";
import { markScales, markWeight } from "../../common/builders/quantization.ts";
import { requirePerChannel, requirePerTensor } from "./quantization.ts";
import { readWindows, WINDOW_ATTRS } from "./window_attributes.ts";

export const CONV_ATTRS = { ...WINDOW_ATTRS, group: count(1) };
export const TRANSPOSE_ATTRS = { ...CONV_ATTRS, output_padding: sizes([]), output_shape: sizes([]) };

type ConvAttrs = AttributeValues<typeof CONV_ATTRS>;

/** The input indices of the weights and the bias. */
interface InputIndices {
  readonly weights: number;
  readonly bias?: number;
}

/** The operands of a convolution of input 0. */
export function readConv(
  c: InferenceContext,
  attrs: ConvAttrs,
  indices: InputIndices = { weights: 1, bias: 2 },
  layout = CHANNELS_FIRST,
  weightLayout: WeightLayout = "OI*",
): ConvOperands {
  const input = c.input(0), weights = c.input(indices.weights), { kernel_shape = [] } = attrs;
  const bias = indices.bias === undefined ? undefined : c.inputs[indices.bias]?.shape;
  const spatialRank = layout.getSpatialRank(c, input) ?? layout.getSpatialRank(c, weights) ??
    (kernel_shape.length || attrs.strides.length || attrs.dilations.length || attrs.pads.length >> 1 ||
      undefined);
  const mergeKernel = (kernel: readonly Dim[]): readonly Dim[] => {
    checkLength(c, "kernel_shape", kernel_shape, kernel.length);
    return kernel.map((dim, i) =>
      c.merge(kernel_shape[i] ?? dim, dim, "kernel_shape must match the weights", {
        operand: "kernel_shape",
        axis: i,
        isActualFirst: true,
      })
    );
  };
  return {
    input,
    weights,
    bias,
    layout,
    weightLayout,
    spatialRank,
    groups: attrs.group,
    readWindows: (kernel) => readWindows(c, mergeKernel(kernel), attrs),
  };
}

/** The operands of a transposed convolution of input 0. */
export function readTransposedConv(
  c: InferenceContext,
  attrs: AttributeValues<typeof TRANSPOSE_ATTRS>,
  indices?: InputIndices,
): ConvOperands {
  const operands = readConv(c, attrs, indices, CHANNELS_FIRST, "IO*"), rank = operands.spatialRank;
  if (rank === undefined) return operands;
  const { output_padding, output_shape } = attrs;
  // `output_shape` may also hold the batch and the channels, which are ignored.
  const declared = output_shape.length === rank + 2 ? output_shape.slice(2) : output_shape;
  checkLength(c, "output_shape", declared, rank);
  checkLength(c, "output_padding", output_padding, rank);
  return {
    ...operands,
    isTransposed: true,
    computeSpatialDim(input, window, i) {
      // Otherwise onnxruntime accepts an empty axis if the formula gives a positive dimension.
      if (declared[i] || isSame(window.padding)) {
        requireAtLeast(c, input, 1, "the axis cannot be empty", { operand: 0, axis: i + 2 });
      }
      const extra = output_padding[i] ?? ZERO,
        isSmall = or(lt(extra, window.stride), lt(extra, window.dilation));
      const reason = "output_padding must be smaller than the stride or the dilation";
      c.require(isSmall, reason, [extra, window.stride, window.dilation]);
      return declared[i] ?? computeTransposedOutputSize(c, input, window, extra, i + 2);
    },
  };
}

/** The definition of QLinearConv, to which onnxruntime's own version adds the attribute `channels_last`. */
export const QUANTIZED_CONV = {
  name: "QLinearConv",
  requiredInputs: [0, 1, 2, 3, 4, 5, 6, 7],
  inputParameters: (c: InferenceContext) => ({ ...markScales(1, 2, 4, 5, 6, 7), ...markWeight(c, 8) }),
  readOperands: (c: InferenceContext, attrs: ConvAttrs & { channels_last?: boolean }): ConvOperands =>
    readConv(c, attrs, { weights: 3, bias: 8 }, getDataLayout(attrs.channels_last ?? false)),
  setOutputs(c: InferenceContext, shape: Shape): void {
    c.setOutput(0, shape, c.inputs[7]?.dtype);
    requirePerTensor(c, [1, 2, 6, 7]);
    requirePerChannel(c, [4, 5], c.input(3).at(0));
  },
};

/** Defines onnxruntime's fusion of a convolution, the addition of the optional input Z and an activation. */
export const defineFusedConv = (
  name: string,
  layout = CHANNELS_FIRST,
  weightLayout: WeightLayout = "OI*",
): Op<typeof CONV_ATTRS> =>
  defineConvOp({
    name,
    attrs: CONV_ATTRS,
    readOperands: (c, attrs) => readConv(c, attrs, undefined, layout, weightLayout),
    setOutputs: (c, y) =>
      c.setOutput(0, c.hasInput(3) ? c.merge(y, c.input(3), "Z must match the convolution") : y),
    example: {
      inputs: {
        X: layout.isChannelsLast ? ["N", "H", "W", "C"] : ["N", "C", "H", "W"],
        W: weightLayout === "O*I" ? ["K", "k", "k", "C"] : ["K", "C", "k", "k"],
      },
      attrs: { strides: ["s", "s"], pads: ["p", "p", "p", "p"] },
    },
  });
