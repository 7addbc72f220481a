/** Reads the sliding windows that layers and `keras.ops` functions share. */

import {
  type AttributeValues,
  type Dim,
  type InferenceContext,
  oneOf,
  optional,
  Shape,
} from "../../../lib/rule/mod.ts";
import { countList, expandList, sizeList } from "../../common/builders/list_attributes.ts";
import type { ConvOperands } from "../../common/nn/conv_op.ts";
import { type DataLayout, getSpatialNames } from "../../common/nn/data_layout.ts";
import type { PoolOperands } from "../../common/nn/pool_op.ts";
import {
  computeExtent,
  computeTransposedOutputSize,
  createWindows,
  ONE,
  type Window,
  ZERO,
} from "../../common/nn/window.ts";
import { readRankBetween, requireDimAtLeast } from "../../common/shape/input_axes.ts";
import { DATA_FORMAT, readLayout } from "./attributes.ts";

export const CONV_WINDOW = {
  ...DATA_FORMAT,
  strides: countList(1),
  dilation_rate: countList(1),
  padding: oneOf("valid", "same", "causal"),
};

export const TRANSPOSED_WINDOW = { ...CONV_WINDOW, output_padding: optional(sizeList()) };

export const POOL_WINDOW = {
  ...DATA_FORMAT,
  pool_size: countList(2),
  strides: optional(countList()),
  padding: oneOf("valid", "same"),
};

export const ADAPTIVE_POOL = { ...DATA_FORMAT, output_size: countList() };

/** The attributes of a convolution's window, without its kernel. */
export interface ConvWindow {
  readonly strides: readonly Dim[];
  readonly dilation_rate: readonly Dim[];
  readonly padding: "valid" | "same" | "causal";
  readonly data_format: "channels_first" | "channels_last";
}

/** One window for each axis of `kernel`. Causal padding gives the same size as `same`. */
export function readConvWindow(c: InferenceContext, attrs: ConvWindow, kernel: readonly Dim[]): Window[] {
  const strides = expandList(c, attrs.strides, kernel.length, "strides");
  const dilations = expandList(c, attrs.dilation_rate, kernel.length, "dilation_rate");
  return createWindows(kernel, { strides, dilations }, () => attrs.padding === "valid" ? "VALID" : "SAME");
}

/** The operands of a convolution of input 0 with `weights`, which are `[...kernel, inputs, outputs]`. */
export function createConvOperands(
  c: InferenceContext,
  attrs: ConvWindow,
  weights: Shape,
  groups?: ConvOperands["groups"],
): ConvOperands {
  const { rank } = c.withRankAtLeast(weights, 3);
  return {
    input: c.input(0),
    weights,
    groups,
    layout: readLayout(attrs),
    weightLayout: "*IO",
    spatialRank: rank && rank - 2,
    readWindows: (kernel) => readConvWindow(c, attrs, kernel),
  };
}

/** As `createConvOperands`, for a transposed convolution with `[...kernel, outputs, inputs]` weights. */
export function createTransposedOperands(
  c: InferenceContext,
  attrs: AttributeValues<typeof TRANSPOSED_WINDOW>,
  weights: Shape,
): ConvOperands {
  const operands = createConvOperands(c, attrs, weights);
  function computeSpatialDim(input: Dim, window: Window, index: number): Dim {
    const extent = computeExtent(window), { stride } = window, isValid = window.padding === "VALID";
    if (!attrs.output_padding) return input.mul(stride).add(isValid ? c.max(extent.sub(stride), 0) : 0);
    const extra = expandList(c, attrs.output_padding, operands.spatialRank!, "output_padding")[index]!;
    const crop = isValid ? ZERO : extent.floorDiv(2);
    const axis = operands.layout.firstSpatialAxis + index;
    return computeTransposedOutputSize(c, input, { ...window, padding: [crop, crop] }, extra, axis);
  }
  return { ...operands, weightLayout: "*OI", isTransposed: true, computeSpatialDim };
}

/** The operands of a pooling of input 0 over `spatialRank` axes. The strides default to the pool size. */
export function readPoolOperands(
  c: InferenceContext,
  attrs: AttributeValues<typeof POOL_WINDOW>,
  spatialRank: number,
): PoolOperands {
  const kernel = expandList(c, attrs.pool_size, spatialRank, "pool_size");
  const { strides = kernel } = attrs,
    windows = readConvWindow(c, { ...attrs, strides, dilation_rate: [ONE] }, kernel);
  return { input: c.input(0), layout: readLayout(attrs), windows };
}

/** Sets output 0 to input 0 with each of its `spatialRank` spatial dimensions mapped. */
export function mapSpatialDims(
  c: InferenceContext,
  layout: DataLayout,
  spatialRank: number,
  computeDim: (input: Dim, index: number, axis: number) => Dim,
): void {
  const input = layout.split(c, c.input(0), spatialRank);
  const spatial = input.spatial.map((dim, index) => computeDim(dim, index, layout.firstSpatialAxis + index));
  c.setOutput(0, layout.join(c, { ...input, spatial }));
}

/** Sets output 0 to input 0 pooled to `output_size` on `spatialRank` axes. */
export function poolAdaptively(
  c: InferenceContext,
  attrs: AttributeValues<typeof ADAPTIVE_POOL>,
  spatialRank: number,
): void {
  const target = expandList(c, attrs.output_size, spatialRank, "output_size");
  mapSpatialDims(c, readLayout(attrs), spatialRank, (_, index) => target[index]!);
}

/** Sets output 0 to the image or images in input 0 with the height and the width mapped. */
export function mapImageDims(
  c: InferenceContext,
  attrs: AttributeValues<typeof DATA_FORMAT>,
  computeDim: Parameters<typeof mapSpatialDims>[3],
): void {
  const { rank } = readRankBetween(c, 0, 3, 4);
  if (rank) mapSpatialDims(c, readLayout(attrs, rank - 3), 2, computeDim);
  else c.setOutput(0, Shape.UNKNOWN);
}

/** The number of frames on the last axis of input 0. With `isCentered`, `frame / 2` is first mirrored on each side. */
export function countFrames(c: InferenceContext, frame: Dim, step: Dim, isCentered: boolean): Dim {
  const length = c.dim(c.input(0), -1), padding = isCentered ? frame.floorDiv(2) : ZERO;
  if (isCentered) requireDimAtLeast(c, 0, -1, padding.add(1), "the signal must be long enough to mirror");
  return c.max(length.add(padding.mul(2)).sub(frame).floorDiv(step).add(1), 0);
}

/** The inputs of an `example` with `spatialRank` spatial axes. */
export const createFeatureMapExample = (spatialRank: number): Record<string, string[]> => ({
  inputs: ["N", ...getSpatialNames(spatialRank, "T"), "C"],
});
