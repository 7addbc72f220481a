/** Resampling and color conversion: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import {
  bool,
  defineOp,
  type Dim,
  type Element,
  type InferenceContext,
  ints,
  le,
  type NoAttributes,
  oneOf,
  type Op,
  type Operand,
  sizes,
  string,
} from "../../../lib/rule/mod.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { applyFloatOp } from "../../common/constant_folding/float/arithmetic.ts";
import { scaleDim } from "../../common/constant_folding/float/to_integer.ts";
import { computeGridSampleShape, getResizeWindow, resizeAxes } from "../../common/nn/resize.ts";
import { divideDim, expectDim, requireDimAtLeast } from "../../common/shape/input_axes.ts";

/** OpenVINO adds this to a scale, so that a product such as `3 * (1/3)` is not rounded down. */
const SCALE_EPSILON = Math.fround(1e-6);
const MAX_SCALE_DENOMINATOR = 128;
const TAPS: Readonly<Record<string, number>> = { nearest: 1, cubic: 4, bicubic_pillow: 4 };
const image = ["N", "C", "H", "W"];

/** `trunc(dim * (scale + SCALE_EPSILON))` in float32. */
function applyScale(c: InferenceContext, dim: Dim, scale: Element): Dim {
  if (scale === 1) return dim;
  if (typeof scale !== "number") {
    return scaleDim(c, dim, applyFloatOp("add", [scale, SCALE_EPSILON], "float32"));
  }
  const factor = Math.fround(scale + SCALE_EPSILON);
  for (let denominator = 1; !dim.isConstant && denominator <= MAX_SCALE_DENOMINATOR; denominator++) {
    const numerator = Math.round(scale * denominator), excess = factor - numerator / denominator;
    if (!(excess >= 0 && excess < 2 * SCALE_EPSILON)) continue;
    // The excess and the rounding of the product stay below 1/denominator up to this dimension.
    const max = Math.floor(1 / (denominator * (excess + factor * 2 ** -23))) - 1;
    if (c.presume(le(dim, max), "OpenVINO adds 1e-6 to a scale, which changes larger sizes")) {
      return dim.mul(numerator).floorDiv(denominator);
    }
  }
  return scaleDim(c, dim, factor);
}

const INTERPOLATE_ATTRS = {
  mode: string("nearest"),
  shape_calculation_mode: oneOf("sizes", "scales"),
  pads_begin: sizes([]),
  pads_end: sizes([]),
};

/** `scalesIndex` is the input that holds the scales. The sizes are input 1, and the axes follow the scales. */
const defineInterpolateOp = (sinceVersion: number, scalesIndex: number): Op<typeof INTERPOLATE_ATTRS> =>
  defineOp({
    name: "Interpolate",
    sinceVersion,
    attrs: INTERPOLATE_ATTRS,
    infer(c, { shape_calculation_mode: mode, pads_begin, pads_end }) {
      const padded = c.input(0).map((dim, axis) => dim.add(pads_begin[axis] ?? 0).add(pads_end[axis] ?? 0));
      const axes = c.numbers(scalesIndex + 1), index = mode === "scales" ? scalesIndex : 1;
      if (c.hasInput(scalesIndex + 1) && !axes) return c.setOutput(0, c.unknownShapeOfRank(padded.rank));
      const resize = (dims: readonly Dim[]): Dim[] => {
        c.withRank(c.input(index), 1);
        requireDimAtLeast(c, index, 0, dims.length, `${mode} must have an element for each axis`);
        return dims.map((dim, i) =>
          mode === "scales" ? applyScale(c, dim, c.values(index)?.[i]) : c.sizeFrom(1, i)
        );
      };
      c.setOutput(0, resizeAxes(c, padded, axes, undefined, resize));
    },
    window: (c, { mode }) => getResizeWindow(c, TAPS[mode] ?? 2),
    example: {
      inputs: {
        image,
        sizes: { values: ["h", "w"] },
        ...scalesIndex > 1 && { scales: [2] },
        axes: { values: [2, 3] },
      },
    },
  });

/** Resizes to the sizes, or by the scales, in input 1. Input 2 may list the axes. */
export const Interpolate = defineInterpolateOp(11, 1);
/** Interpolate of opsets 4 to 10, whose inputs are the image, the sizes, the scales and the axes. */
export const Interpolate4 = defineInterpolateOp(4, 2);

/** Interpolate before opset 4, whose axes are an attribute. */
export const Interpolate1 = defineOp({
  name: "Interpolate",
  attrs: { axes: ints(), mode: string("linear") },
  infer(c, { axes }) {
    const resize = (dims: readonly Dim[]): Dim[] => dims.map((_, i) => c.sizeFrom(1, i));
    c.setOutput(0, resizeAxes(c, c.input(0), axes.toSorted((a, b) => a - b), undefined, resize));
  },
  window: (c, { mode }) => getResizeWindow(c, TAPS[mode] ?? 2),
  example: { inputs: { image, sizes: { values: ["h", "w"] } }, attrs: { axes: [2, 3] } },
});

export const GridSample = defineOp({
  name: "GridSample",
  infer: (c) => c.setOutput(0, computeGridSampleShape(c, { image: 0, grid: 1, spatialRank: 2 })),
  window: () => undefined,
  example: { inputs: { data: image, grid: ["N", "h", "w", 2] } },
});

/** The dimensions of a chroma plane with `channels`, for the image `[batch, height, width, ...]` in input 0. */
function computeChromaDims(c: InferenceContext, dims: readonly Dim[], channels: number): Operand[] {
  const halve = (axis: number): Dim =>
    c.divide(dims[axis]!, 2, "the dimension must be even", { operand: 0, axis });
  return [dims[0]!, halve(1), halve(2), channels];
}

/** Converts from one plane, or from a luma plane and chroma planes of `chromaChannels` channels. */
const defineFromYuvOp = (name: string, chromaChannels: number): Op<NoAttributes> =>
  defineOp({
    name,
    infer(c) {
      const [batch, rows, width] = c.withRank(c.input(0), 4).dims as [Dim, Dim, Dim];
      expectDim(c, 0, 3, 1, "a luma plane must have 1 channel");
      const height = c.hasInput(1)
        ? rows
        : divideDim(c, 0, 1, 3, "a single plane has 3/2 of the rows").mul(2);
      const chroma = computeChromaDims(c, [batch, height, width], chromaChannels);
      for (const i of [1, 2]) {
        expectInput(c, i, chroma, "a chroma plane must have half the height and the width");
      }
      c.setOutput(0, [batch, height, width, 3]);
    },
    example: { inputs: { image: ["N", "3*H", "2*W", 1] } },
  });

export const NV12toRGB = defineFromYuvOp("NV12toRGB", 2);
export const NV12toBGR = defineFromYuvOp("NV12toBGR", 2);
export const I420toRGB = defineFromYuvOp("I420toRGB", 1);
export const I420toBGR = defineFromYuvOp("I420toBGR", 1);

export const RGBtoNV12 = defineOp({
  name: "RGBtoNV12",
  attrs: { single_plane: bool(true) },
  outputs: ({ single_plane }) => single_plane ? 1 : 2,
  infer(c, { single_plane }) {
    const dims = c.withRank(c.input(0), 4).dims as [Dim, Dim, Dim], [batch, height, width] = dims;
    const chroma = computeChromaDims(c, dims, 2);
    expectDim(c, 0, 3, 3, "the image must have 3 channels");
    c.setOutput(0, [batch, single_plane ? height.add(chroma[1]!) : height, width, 1]);
    c.setOutput(1, chroma);
  },
  example: { inputs: { image: ["N", "2*H", "2*W", 3] } },
});
export const BGRtoNV12 = renameOp("BGRtoNV12", RGBtoNV12);
