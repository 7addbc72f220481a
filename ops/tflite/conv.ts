/** Convolutions, pooling and resizing: https://www.tensorflow.org/mlir/tfl_ops */

import {
  type AttributeValues,
  count,
  type Dim,
  type InferenceContext,
  type NoAttributes,
  oneOf,
  type Op,
  type Shape,
} from "../../lib/rule/mod.ts";
import { renameOp } from "../common/builders/standard_rules.ts";
import {
  type ConvOperands,
  defineConvOp,
  getConvWindowAxes,
  type WeightLayout,
} from "../common/nn/conv_op.ts";
import { CHANNELS_LAST } from "../common/nn/data_layout.ts";
import { definePoolOp } from "../common/nn/pool_op.ts";
import { computeOutputSize, createWindows, ONE, type Window } from "../common/nn/window.ts";
import { expectDim, requireDimAtLeast } from "../common/shape/input_axes.ts";
import { readShapeVector } from "../common/shape/operands.ts";
import { ResizeBilinear, ResizeNearestNeighbor } from "../tf/nn/resize.ts";
import { ACTIVATION, OUTPUT_DTYPE } from "./shared.ts";

const WINDOW = { padding: oneOf("SAME", "VALID"), stride_h: count(1), stride_w: count(1), ...ACTIVATION };
const TRANSPOSED_ATTRS = { ...WINDOW, ...OUTPUT_DTYPE };
const CONV_2D_ATTRS = { ...TRANSPOSED_ATTRS, dilation_h_factor: count(1), dilation_w_factor: count(1) };
const CONV_3D_ATTRS = { ...CONV_2D_ATTRS, stride_d: count(1), dilation_d_factor: count(1) };

type WindowAttributes = AttributeValues<typeof WINDOW> & Partial<AttributeValues<typeof CONV_3D_ATTRS>>;

const IMAGE = ["N", "H", "W", "C"], VOLUME = ["N", "D", "H", "W", "C"];
const STRIDES = { stride_h: "s", stride_w: "s" };

/** One window for each dimension of `kernel`, which has an optional depth, a height and a width. */
function readWindows(kernel: readonly Dim[], attrs: WindowAttributes): Window[] {
  const strides = [attrs.stride_d ?? ONE, attrs.stride_h, attrs.stride_w].slice(-kernel.length);
  const { dilation_d_factor: d = ONE, dilation_h_factor: h = ONE, dilation_w_factor: w = ONE } = attrs;
  return createWindows(kernel, { strides, dilations: [d, h, w].slice(-kernel.length) }, () => attrs.padding);
}

/** The operands of a convolution whose input, weights and bias are inputs 0, 1 and 2. */
function readConvOperands(
  c: InferenceContext,
  attrs: WindowAttributes,
  weightLayout: WeightLayout,
  spatialRank: number,
): ConvOperands {
  return {
    input: c.input(0),
    weights: c.input(1),
    bias: readBias(c, 2),
    layout: CHANNELS_LAST,
    weightLayout,
    spatialRank,
    readWindows: (kernel) => readWindows(kernel, attrs),
  };
}

/** The kernels check only the number of elements of a bias. */
const readBias = (c: InferenceContext, i: number): Shape | undefined =>
  c.hasInput(i) ? c.vector(c.numElements(c.input(i))) : undefined;

/** Sets output 0 of a convolution of input `i`, whose spatial and channel axes cannot be empty. */
function setConvOutput(c: InferenceContext, shape: Shape, { output_dtype }: WindowAttributes, i = 0): void {
  for (let axis = 1; axis < (c.input(i).rank ?? 0); axis++) {
    requireDimAtLeast(c, i, axis, 1, "the input's spatial and channel axes cannot be empty");
  }
  c.setOutput(0, shape, output_dtype ?? c.dtype(i) ?? null);
}

/** A 2-D convolution with weights `[K, h, w, C/groups]`. */
export const CONV_2D = defineConvOp({
  name: "CONV_2D",
  attrs: CONV_2D_ATTRS,
  readOperands: (c, attrs) => ({ ...readConvOperands(c, attrs, "O*I", 2), groups: "inferred" }),
  setOutputs: setConvOutput,
  example: { inputs: { input: IMAGE, filter: ["K", "k", "k", "C"] }, attrs: STRIDES },
});

/** A convolution of each channel, with weights `[1, h, w, C * multiplier]`. */
export const DEPTHWISE_CONV_2D = defineConvOp({
  name: "DEPTHWISE_CONV_2D",
  attrs: CONV_2D_ATTRS,
  readOperands: (c, attrs) => ({ ...readConvOperands(c, attrs, "I*O", 2), groups: "inferred" }),
  setOutputs(c, shape, attrs) {
    expectDim(c, 1, 0, 1, "a depthwise filter must have one entry");
    setConvOutput(c, shape, attrs);
  },
  example: { inputs: { input: IMAGE, filter: [1, "k", "k", "C*m"] }, attrs: STRIDES },
});

/** A 3-D convolution with weights `[d, h, w, C, K]`. */
export const CONV_3D = defineConvOp({
  name: "CONV_3D",
  attrs: CONV_3D_ATTRS,
  readOperands: (c, attrs) => readConvOperands(c, attrs, "*IO", 3),
  setOutputs: setConvOutput,
  example: {
    inputs: { input: VOLUME, filter: ["k", "k", "k", "C", "K"] },
    attrs: { ...STRIDES, stride_d: "s" },
  },
});

/** Defines a transposed convolution, whose inputs are the output's shape, the weights, the input and a bias. */
function defineTransposedConvOp<A extends typeof WINDOW>(
  name: string,
  attrs: A,
  weightLayout: WeightLayout,
  spatialRank: number,
  example: Op["example"],
): Op<A> {
  const readTarget = (c: InferenceContext): readonly Dim[] =>
    c.withRank(readShapeVector(c, 0), spatialRank + 2, "output_shape").dims;
  const readOperands = (c: InferenceContext, attrs: WindowAttributes): ConvOperands => ({
    ...readConvOperands(c, attrs, weightLayout, spatialRank),
    input: c.input(2),
    bias: readBias(c, 3),
    isTransposed: true,
    computeSpatialDim(input, window, index) {
      const axis = index + 1, size = readTarget(c)[axis]!;
      const reason = "a convolution of output_shape must give the input's shape";
      c.merge(computeOutputSize(c, size, window, axis, "output"), input, reason, { operand: 2, axis });
      return size;
    },
  });
  return defineConvOp<typeof WINDOW>({
    name,
    attrs,
    readOperands,
    setOutputs(c, shape, attrs) {
      const reason = "output_shape must have the input's batch and the filter's channels";
      for (const axis of [0, spatialRank + 1]) {
        c.merge(c.dim(shape, axis), readTarget(c)[axis]!, reason, { operand: "output_shape", axis });
      }
      setConvOutput(c, shape, attrs, 2);
    },
    window: (c, attrs) => getConvWindowAxes(readOperands(c, attrs))?.map((axis) => ({ ...axis, input: 2 })),
    example,
  }) as Op<A>;
}

/** A 2-D transposed convolution with weights `[K, h, w, C]`. */
export const TRANSPOSE_CONV = defineTransposedConvOp("TRANSPOSE_CONV", TRANSPOSED_ATTRS, "O*I", 2, {
  inputs: { output_shape: { values: ["N", "h", "w", "K"] }, filter: ["K", "k", "k", "C"], input: IMAGE },
  attrs: STRIDES,
});

/** A 3-D transposed convolution with weights `[d, h, w, K, C]`. */
export const CONV_3D_TRANSPOSE = defineTransposedConvOp("CONV_3D_TRANSPOSE", CONV_3D_ATTRS, "*OI", 3, {
  inputs: {
    output_shape: { values: ["N", "d", "h", "w", "K"] },
    filter: ["k", "k", "k", "K", "C"],
    input: VOLUME,
  },
  attrs: { ...STRIDES, stride_d: "s" },
});

export const AVERAGE_POOL_2D = definePoolOp({
  name: "AVERAGE_POOL_2D",
  attrs: { ...WINDOW, filter_height: count(), filter_width: count() },
  readOperands: (c, attrs) => ({
    input: c.input(0),
    layout: CHANNELS_LAST,
    windows: readWindows([attrs.filter_height, attrs.filter_width], attrs),
  }),
  example: { inputs: { input: IMAGE }, attrs: { ...STRIDES, filter_height: "k", filter_width: "k" } },
});
export const MAX_POOL_2D = renameOp("MAX_POOL_2D", AVERAGE_POOL_2D);
export const L2_POOL_2D = renameOp("L2_POOL_2D", AVERAGE_POOL_2D);

export const RESIZE_NEAREST_NEIGHBOR = renameOp("RESIZE_NEAREST_NEIGHBOR", ResizeNearestNeighbor);
/** Resizes by linear interpolation. Unlike TensorFlow's op, it keeps the element type. */
export const RESIZE_BILINEAR: Op<NoAttributes> = {
  ...ResizeBilinear,
  name: "RESIZE_BILINEAR",
  infer: ResizeNearestNeighbor.infer,
};
