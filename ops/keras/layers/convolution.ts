/** Convolution layers: https://keras.io/api/layers/convolution_layers/ */

import {
  type AttributeValues,
  bool,
  count,
  type Dim,
  type InferenceContext,
  type Op,
  Shape,
  size,
} from "../../../lib/rule/mod.ts";
import { countList, expandList } from "../../common/builders/list_attributes.ts";
import { type ConvOperands, defineConvOp } from "../../common/nn/conv_op.ts";
import { readLayout } from "../shared/attributes.ts";
import {
  countIf,
  countPositions,
  countProjectionWeights,
  defineLayer,
  LAYER,
  readBuiltDim,
} from "../shared/layer.ts";
import {
  CONV_WINDOW,
  createConvOperands,
  createFeatureMapExample,
  createTransposedOperands,
  TRANSPOSED_WINDOW,
} from "../shared/windows.ts";

const KERNEL = { ...LAYER, ...CONV_WINDOW, kernel_size: countList(), use_bias: bool(true) };
const FILTERS = { ...KERNEL, filters: count() };
const CONV = { ...FILTERS, groups: count(1), lora_rank: size(0) };
const TRANSPOSED = { ...FILTERS, ...TRANSPOSED_WINDOW };
const DEPTHWISE = { ...KERNEL, depth_multiplier: count(1) };
const SEPARABLE = { ...DEPTHWISE, filters: count() };

type KernelAttributes = AttributeValues<typeof KERNEL>;

/** The kernel dimensions and the input channels. */
function readKernel(c: InferenceContext, attrs: KernelAttributes, rank: number): [readonly Dim[], Dim] {
  c.withRank(c.input(0), rank + 2);
  const kernel = expandList(c, attrs.kernel_size, rank, "kernel_size");
  return [kernel, readBuiltDim(c, attrs, readLayout(attrs).channelAxis)];
}

const createExample = (rank: number) => ({
  inputs: createFeatureMapExample(rank),
  attrs: { filters: "F", kernel_size: "k", strides: "s" },
});

function defineConv(name: string, rank: number): Op<typeof CONV> {
  function readOperands(c: InferenceContext, attrs: AttributeValues<typeof CONV>): ConvOperands {
    const [kernel, channels] = readKernel(c, attrs, rank), { groups, filters } = attrs;
    const location = { operand: 0, axis: readLayout(attrs).channelAxis };
    const perGroup = c.divide(channels, groups, "the channels must be a multiple of the groups", location);
    return createConvOperands(c, attrs, new Shape([...kernel, perGroup, filters]), groups);
  }
  return defineLayer(defineConvOp({
    name,
    attrs: CONV,
    readOperands,
    parameters(c, attrs) {
      const rows = c.numElements(c.subshape(readOperands(c, attrs).weights, 0, -1));
      const factors = rows.add(attrs.filters).mul(attrs.lora_rank);
      return countProjectionWeights(rows, attrs.filters, attrs.use_bias).add(factors);
    },
    example: createExample(rank),
  }));
}

function defineTransposedConv(name: string, rank: number): Op<typeof TRANSPOSED> {
  function readOperands(c: InferenceContext, attrs: AttributeValues<typeof TRANSPOSED>): ConvOperands {
    const [kernel, channels] = readKernel(c, attrs, rank);
    return createTransposedOperands(c, attrs, new Shape([...kernel, attrs.filters, channels]));
  }
  return defineLayer(defineConvOp({
    name,
    attrs: TRANSPOSED,
    readOperands,
    parameters: (c, attrs) =>
      c.numElements(readOperands(c, attrs).weights).add(countIf(attrs.use_bias, attrs.filters)),
    example: createExample(rank),
  }));
}

function readDepthwiseOperands(
  c: InferenceContext,
  attrs: AttributeValues<typeof DEPTHWISE>,
  rank: number,
): ConvOperands {
  const [kernel, channels] = readKernel(c, attrs, rank);
  return createConvOperands(c, attrs, new Shape([...kernel, channels, attrs.depth_multiplier]), "depthwise");
}

function defineDepthwiseConv(name: string, rank: number): Op<typeof DEPTHWISE> {
  return defineLayer(defineConvOp({
    name,
    attrs: DEPTHWISE,
    readOperands: (c, attrs) => readDepthwiseOperands(c, attrs, rank),
    parameters(c, attrs) {
      const [kernel, channels] = readKernel(c, attrs, rank), outputs = channels.mul(attrs.depth_multiplier);
      return countProjectionWeights(c.numElements(kernel), outputs, attrs.use_bias);
    },
    example: {
      inputs: createFeatureMapExample(rank),
      attrs: { kernel_size: "k", strides: "s", depth_multiplier: "m" },
    },
  }));
}

function defineSeparableConv(name: string, rank: number): Op<typeof SEPARABLE> {
  function countKernelWeights(c: InferenceContext, attrs: AttributeValues<typeof SEPARABLE>): Dim {
    const [kernel, channels] = readKernel(c, attrs, rank);
    return c.numElements(kernel).add(attrs.filters).mul(channels).mul(attrs.depth_multiplier);
  }
  return defineLayer(defineConvOp({
    name,
    attrs: SEPARABLE,
    readOperands: (c, attrs) => readDepthwiseOperands(c, attrs, rank),
    setOutputs: (c, shape, attrs) =>
      c.setOutput(0, c.replaceDim(shape, readLayout(attrs).channelAxis, attrs.filters)),
    cost: (c, attrs) =>
      countPositions(c, c.output(0), readLayout(attrs).channelAxis)?.mul(countKernelWeights(c, attrs)),
    parameters: (c, attrs) => countKernelWeights(c, attrs).add(countIf(attrs.use_bias, attrs.filters)),
    example: createExample(rank),
  }));
}

/** Keras 2's convolution with separate weights at each output position. */
function defineLocallyConnected(name: string, rank: number): Op<typeof FILTERS> {
  function readOperands(c: InferenceContext, attrs: AttributeValues<typeof FILTERS>): ConvOperands {
    const [kernel, channels] = readKernel(c, attrs, rank);
    return createConvOperands(c, attrs, new Shape([...kernel, channels, attrs.filters]));
  }
  return defineLayer(defineConvOp({
    name,
    attrs: FILTERS,
    readOperands,
    parameters(c, attrs) {
      const { weights, layout } = readOperands(c, attrs), { spatial } = layout.split(c, c.output(0), rank);
      spatial.forEach((_, i) => readBuiltDim(c, attrs, layout.firstSpatialAxis + i));
      return c.numElements(weights).add(countIf(attrs.use_bias, attrs.filters)).mul(c.numElements(spatial));
    },
    example: createExample(rank),
  }));
}

export const Conv1D = defineConv("Conv1D", 1);
export const Conv2D = defineConv("Conv2D", 2);
export const Conv3D = defineConv("Conv3D", 3);
export const Conv1DTranspose = defineTransposedConv("Conv1DTranspose", 1);
export const Conv2DTranspose = defineTransposedConv("Conv2DTranspose", 2);
export const Conv3DTranspose = defineTransposedConv("Conv3DTranspose", 3);
export const DepthwiseConv1D = defineDepthwiseConv("DepthwiseConv1D", 1);
export const DepthwiseConv2D = defineDepthwiseConv("DepthwiseConv2D", 2);
export const SeparableConv1D = defineSeparableConv("SeparableConv1D", 1);
export const SeparableConv2D = defineSeparableConv("SeparableConv2D", 2);
export const LocallyConnected1D = defineLocallyConnected("LocallyConnected1D", 1);
export const LocallyConnected2D = defineLocallyConnected("LocallyConnected2D", 2);
