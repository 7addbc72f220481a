/** Convolutions: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { count, type Dim, type InferenceContext, offsets, oneOf, Shape } from "../../../lib/rule/mod.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { checkLength, expectInput } from "../../common/shape/constraints.ts";
import {
  computeConvShape,
  type ConvOperands,
  defineConvOp,
  readConvWindows,
  type WeightLayout,
} from "../../common/nn/conv_op.ts";
import { CHANNELS_FIRST, getDataLayout } from "../../common/nn/data_layout.ts";
import { computeCroppedSize, type Window, windowedSize, ZERO } from "../../common/nn/window.ts";
import { readWindows, WINDOW_ATTRS, type WindowAttrs } from "../shared/window_attributes.ts";

/** The operands of a convolution of input 0 with input 1. `outputRank` is the last source of their rank. */
function readConv(
  c: InferenceContext,
  attrs: WindowAttrs,
  weightLayout: WeightLayout = "OI*",
  layout = CHANNELS_FIRST,
  outputRank?: number,
): ConvOperands {
  const input = c.input(0), weights = c.input(1);
  const spatialRank = layout.getSpatialRank(c, input) ?? layout.getSpatialRank(c, weights) ??
    (attrs.strides.length || (outputRank === undefined ? undefined : outputRank - 2));
  if (spatialRank !== undefined && spatialRank < 1) c.fail("a convolution must have a spatial axis");
  const readKernelWindows = (kernel: readonly Dim[]): Window[] => readWindows(c, kernel, attrs);
  return { input, weights, layout, weightLayout, spatialRank, readWindows: readKernelWindows };
}

const data = ["N", "C", "H", "W"], strides = ["s", "s"];
const padded = { strides, pads_begin: ["p", "p"], pads_end: ["p", "p"] };

/** Convolves `[N, C, ...]` with weights `[K, C, ...]`. */
export const Convolution = defineConvOp({
  name: "Convolution",
  attrs: WINDOW_ATTRS,
  readOperands: readConv,
  example: { inputs: { data, weights: ["K", "C", "k", "k"] }, attrs: padded },
});

/** `operands` for weights whose axis 0 is the group, which is folded into the next axis. */
function applyGroups(c: InferenceContext, operands: ConvOperands): ConvOperands {
  const weights = c.withRankAtLeast(c.input(1), 4);
  if (!weights.dims) return { ...operands, groups: c.unknownDim() };
  const [groups, channels, ...rest] = weights.dims as [Dim, Dim, ...Dim[]], spatialRank = rest.length - 1;
  return { ...operands, groups, weights: c.makeShape([groups.mul(channels), ...rest]), spatialRank };
}

/** Convolves `[N, G*C, ...]` with weights `[G, K, C, ...]`. */
export const GroupConvolution = defineConvOp({
  name: "GroupConvolution",
  attrs: WINDOW_ATTRS,
  readOperands: (c, attrs) => applyGroups(c, readConv(c, attrs)),
  example: { inputs: { data: ["N", "G*C", "H", "W"], weights: ["G", "K", "C", "k", "k"] }, attrs: padded },
});

export const BinaryConvolution = renameOp("BinaryConvolution", Convolution);

/** A convolution whose samples are displaced by input 1. Its weights are input 2, and input 3 may be a mask. */
export const DeformableConvolution = defineConvOp({
  name: "DeformableConvolution",
  attrs: { ...WINDOW_ATTRS, group: count(1), deformable_group: count(1) },
  readOperands: (c, attrs) => ({
    ...readConv(c, attrs),
    weights: c.input(2),
    spatialRank: 2,
    groups: attrs.group,
  }),
  setOutputs(c, shape, { deformable_group }) {
    const sampleCount = deformable_group.mul(c.numElements(c.subshape(c.input(2), 2)));
    expectInput(c, 1, c.replaceDim(shape, 1, sampleCount.mul(2)).dims!, "each sample must have two offsets");
    expectInput(c, 3, c.replaceDim(shape, 1, sampleCount).dims!, "each sample must have a mask element");
    c.setOutput(0, shape);
  },
  // The offsets depend on data, so there is no fixed window.
  window: () => undefined,
  example: { inputs: { data, offsets: ["N", 18, "h", "w"], weights: ["K", "C", 3, 3] } },
});

const BACKPROP_ATTRS = { ...WINDOW_ATTRS, output_padding: offsets([]) };

/** `operands` as those of a transposed convolution, whose input 2 may hold the spatial dimensions. */
function transposeConv(
  c: InferenceContext,
  operands: ConvOperands,
  outputPadding: readonly Dim[],
): ConvOperands {
  const rank = operands.spatialRank;
  if (rank === undefined) return operands;
  checkLength(c, "output_padding", outputPadding, rank);
  const declared = c.hasInput(2) ? c.withRank(c.shapeFromTensor(2), rank, 2).dims : [];
  return {
    ...operands,
    isTransposed: true,
    // Automatic padding is derived from the declared dimensions, so without them there is none.
    computeSpatialDim: (input, window, i) =>
      declared[i] ?? computeCroppedSize(c, input, window, outputPadding[i] ?? ZERO, i),
  };
}

/** A transposed convolution with weights `[C, K, ...]`. A third input may hold the spatial sizes. */
export const ConvolutionBackpropData = defineConvOp({
  name: "ConvolutionBackpropData",
  attrs: BACKPROP_ATTRS,
  readOperands: (c, attrs) => transposeConv(c, readConv(c, attrs, "IO*"), attrs.output_padding),
  example: { inputs: { data, weights: ["C", "K", "k", "k"] }, attrs: padded },
});

/** A transposed convolution with weights `[G, C, K, ...]`. A third input may hold the spatial sizes. */
export const GroupConvolutionBackpropData = defineConvOp({
  name: "GroupConvolutionBackpropData",
  attrs: BACKPROP_ATTRS,
  readOperands: (c, attrs) =>
    transposeConv(c, applyGroups(c, readConv(c, attrs, "IO*")), attrs.output_padding),
  example: { inputs: { data: ["N", "G*C", "H", "W"], weights: ["G", "C", "K", "k", "k"] }, attrs: padded },
});

/** The operands of the forward convolution that Deconvolution transposes. */
function readDeconvolution(c: InferenceContext, attrs: WindowAttrs & { layout: string }): ConvOperands {
  const isLast = attrs.layout === "NHWC";
  return readConv(c, attrs, isLast ? "*IO" : "OI*", getDataLayout(isLast), c.dims(2)?.length);
}

/**
 * The Model Optimizer's transposed convolution, whose third input is its whole shape; the batch there is
 * ignored. Weights are `[C, K, ...]`, or `[..., K, C]` under NHWC. A second output holds the padding
 * `[before, after]` that the sizes imply along each spatial axis.
 */
export const Deconvolution = defineConvOp({
  name: "Deconvolution",
  attrs: { ...WINDOW_ATTRS, layout: oneOf("NCHW", "NHWC"), group: count(1) },
  readOperands: (c, attrs) => ({ ...readDeconvolution(c, attrs), isTransposed: true }),
  infer(c, attrs) {
    const operands = readDeconvolution(c, attrs), { spatialRank, layout } = operands;
    if (spatialRank === undefined) return c.setOutput(0, Shape.UNKNOWN);
    const rank = spatialRank + 2, data = c.withRank(c.input(0), rank);
    expectInput(c, 2, [rank], "the output must have the input's rank");
    const output = data.map((dim, axis) => axis === 0 ? dim : c.sizeFrom(2, axis));
    const forward = {
      ...operands,
      input: output,
      weights: c.withRank(c.input(1), rank),
      groups: attrs.group,
    };
    c.merge(data, computeConvShape(c, forward), "the convolution of the output must give the input's shape", {
      operand: 0,
      isActualFirst: true,
    });
    c.setOutput(0, output);
    c.setOutput(1, [spatialRank, 2], "int64");
    c.setValues(1, () =>
      readConvWindows(forward)!.flatMap((window, i) => {
        const { before, after } = windowedSize(c.dim(output, layout.firstSpatialAxis + i), window);
        return [before, after];
      }));
  },
  example: {
    inputs: { data, weights: ["C", "K", "k", "k"], output_shape: { values: ["N", "K", "s*H", "s*W"] } },
    attrs: { strides, auto_pad: "same_upper" },
  },
});
