/** Dilation, padding and windows over any axes, as StableHLO defines them: https://openxla.org/stablehlo/spec */

import {
  and,
  count,
  counts,
  defineOp,
  type Dim,
  ge,
  type InferenceContext,
  int,
  ints,
  offsets,
  type Shape,
  sizes,
  type WindowAxis,
} from "../../lib/rule/mod.ts";
import { checkLength, requireAtLeast } from "../common/shape/constraints.ts";
import {
  computeOutputSize,
  createWindows,
  getWindowAxes,
  ONE,
  type Window,
  ZERO,
} from "../common/nn/window.ts";
import { divideDim, expectDim } from "../common/shape/input_axes.ts";
import { readShapeVector } from "../common/shape/operands.ts";
import { OUTPUT_DTYPE } from "./shared.ts";

/** The dimension `size` with `factor - 1` elements inserted between neighbours. */
const dilateDim = (c: InferenceContext, size: Dim, factor = ONE): Dim =>
  c.max(size.sub(1).mul(factor).add(1), 0);

/** `padding` lists the amounts before and after each axis in turn. */
const createPaddedWindows = (
  kernel: readonly Dim[],
  strides: readonly Dim[],
  dilations: readonly Dim[],
  padding: readonly Dim[] = [],
): Window[] =>
  createWindows(kernel, { strides, dilations }, (i) => [padding[2 * i] ?? ZERO, padding[2 * i + 1] ?? ZERO]);

/** The shape that one window for each axis gives on input 0, after that is dilated by `factors`. */
const computeWindowedShape = (
  c: InferenceContext,
  windows: readonly Window[],
  factors: readonly Dim[] = [],
): Shape =>
  c.withRank(c.input(0), windows.length).map((size, axis) =>
    computeOutputSize(c, dilateDim(c, size, factors[axis]), windows[axis]!, axis)
  );

/** The `window` of an op with one of `windows` for each axis, without the axes that it leaves unchanged. */
const getMovingAxes = (windows: readonly Window[]): WindowAxis[] =>
  getWindowAxes(windows, 0).filter(({ extent, stride }) => extent.value !== 1 || stride.value !== 1);

/** Inserts `dilations[axis] - 1` padding elements between neighbours on each axis. */
export const DILATE = defineOp({
  name: "DILATE",
  infer(c) {
    const factors = readShapeVector(c, 1).dims;
    if (!factors) return c.setOutput(0, c.unknownShapeOfRank(c.input(0).rank));
    c.setOutput(
      0,
      c.withRank(c.input(0), factors.length).map((size, axis) => dilateDim(c, size, factors[axis])),
    );
  },
  example: { inputs: { input: ["H", "W"], dilations: { values: ["a", "b"] }, padding_value: [] } },
});

/** Pads or crops the ends of each axis, and pads between its elements. */
export const STABLEHLO_PAD = defineOp({
  name: "STABLEHLO_PAD",
  attrs: { edge_padding_low: offsets(), edge_padding_high: offsets(), interior_padding: sizes([]) },
  infer(c, { edge_padding_low: low, edge_padding_high: high, interior_padding: interior }) {
    checkLength(c, "edge_padding_high", high, low.length);
    const dims = c.withRank(c.input(0), low.length).dims.map((size, axis) =>
      dilateDim(c, size, interior[axis]?.add(1)).add(low[axis]!).add(high[axis] ?? 0)
    );
    // The kernel sets every dimension of an empty result to 0.
    const hasElements = and(...dims.map((size) => ge(size, 1)));
    c.setOutput(0, dims.map((size) => c.choose(hasElements, size, 0)));
  },
  example: {
    inputs: { operand: ["T"], padding_value: [] },
    attrs: { edge_padding_low: [1], edge_padding_high: [2], interior_padding: [1] },
  },
});

/** Reduces windows whose dimensions, strides and dilations are inputs 2 to 4. */
export const REDUCE_WINDOW = defineOp({
  name: "REDUCE_WINDOW",
  infer(c) {
    const [kernel, strides, dilations] = [2, 3, 4].map((i) => readShapeVector(c, i).dims);
    if (!kernel || !strides || !dilations) return c.setOutput(0, c.unknownShapeOfRank(c.input(0).rank));
    for (const stride of strides) {
      requireAtLeast(c, stride, 1, "a stride must be at least 1", { operand: "window_strides" });
    }
    c.setOutput(0, computeWindowedShape(c, createPaddedWindows(kernel, strides, dilations)));
  },
  window(c) {
    const [kernel, strides, dilations] = [2, 3, 4].map((i) => c.shapeFromTensor(i).dims);
    return kernel && strides && dilations && getMovingAxes(createPaddedWindows(kernel, strides, dilations));
  },
  example: {
    inputs: {
      input: ["T"],
      init_value: [],
      window_shape: { values: ["k"] },
      window_strides: { values: ["s"] },
      window_dilations: { values: [1] },
    },
  },
});

/** Reduces windows of a dilated and padded input. */
export const STABLEHLO_REDUCE_WINDOW = defineOp({
  name: "STABLEHLO_REDUCE_WINDOW",
  attrs: {
    window_dimensions: counts(),
    window_strides: counts([]),
    base_dilations: counts([]),
    window_dilations: counts([]),
    padding: offsets([]),
  },
  infer(c, attrs) {
    const { window_dimensions, window_strides, window_dilations, padding } = attrs;
    const windows = createPaddedWindows(window_dimensions, window_strides, window_dilations, padding);
    const shape = computeWindowedShape(c, windows, attrs.base_dilations);
    c.outputs.forEach((_, i) => c.setOutput(i, shape, c.dtype(i) ?? null));
  },
  window(_, { window_dimensions, window_strides, window_dilations, base_dilations }) {
    if (base_dilations.some(({ value }) => value !== 1)) return undefined;
    return getMovingAxes(createPaddedWindows(window_dimensions, window_strides, window_dilations));
  },
  example: {
    inputs: { input: ["N", "T"], init_value: [] },
    attrs: { window_dimensions: [1, "k"], window_strides: [1, "s"] },
  },
});

/** A convolution whose attributes give the role of each axis. */
export const STABLEHLO_CONVOLUTION = defineOp({
  name: "STABLEHLO_CONVOLUTION",
  attrs: {
    window_strides: counts([]),
    padding: offsets([]),
    lhs_dilation: counts([]),
    rhs_dilation: counts([]),
    input_batch_dimension: int(),
    input_feature_dimension: int(),
    input_spatial_dimensions: ints(),
    kernel_input_feature_dimension: int(),
    kernel_output_feature_dimension: int(),
    kernel_spatial_dimensions: ints(),
    output_batch_dimension: int(),
    output_feature_dimension: int(),
    output_spatial_dimensions: ints(),
    feature_group_count: count(1),
    batch_group_count: count(1),
    ...OUTPUT_DTYPE,
  },
  infer(c, attrs) {
    const rank = attrs.input_spatial_dimensions.length + 2,
      input = c.withRank(c.input(0), rank),
      weights = c.withRank(c.input(1), rank);
    const outputAxes = [
      attrs.output_batch_dimension,
      attrs.output_feature_dimension,
      ...attrs.output_spatial_dimensions,
    ];
    if (
      attrs.kernel_spatial_dimensions.length !== rank - 2 ||
      !input.dims.every((_, axis) => outputAxes.slice(0, rank).includes(axis))
    ) {
      c.fail(`the dimension numbers must list each of the ${rank} axes`);
    }
    const channels = c.dim(weights, attrs.kernel_input_feature_dimension).mul(attrs.feature_group_count);
    const reason = "input features must equal kernel input features * feature_group_count";
    expectDim(c, 0, attrs.input_feature_dimension, channels, reason);
    const kernel = attrs.kernel_spatial_dimensions.map((axis) => c.dim(weights, axis));
    const windows = createPaddedWindows(kernel, attrs.window_strides, attrs.rhs_dilation, attrs.padding);
    const dims = [
      divideDim(
        c,
        0,
        attrs.input_batch_dimension,
        attrs.batch_group_count,
        "the batch must split into groups",
      ),
      c.dim(weights, attrs.kernel_output_feature_dimension),
      ...attrs.input_spatial_dimensions.map((axis, i) =>
        computeOutputSize(c, dilateDim(c, c.dim(input, axis), attrs.lhs_dilation[i]), windows[i]!, axis)
      ),
    ];
    c.setOutput(0, dims.map((_, axis) => dims[outputAxes.indexOf(axis)]), attrs.output_dtype);
  },
  cost(c, { kernel_output_feature_dimension: axis }) {
    const weights = c.input(1).dims, output = c.output(0).dims;
    return weights && output && c.numElements([...output, ...weights.toSpliced(axis, 1)]);
  },
  window(c, attrs) {
    if (attrs.lhs_dilation.some(({ value }) => value !== 1)) return undefined;
    const kernel = attrs.kernel_spatial_dimensions.map((axis) => c.dim(c.input(1), axis));
    return getWindowAxes(createPaddedWindows(kernel, attrs.window_strides, attrs.rhs_dilation), 0)
      .map((window, i) => ({ ...window, axis: attrs.input_spatial_dimensions[i]! }));
  },
});
