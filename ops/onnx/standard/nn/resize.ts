/** Resizing: https://onnx.ai/onnx/operators/onnx__Resize.html */

import {
  type Condition,
  defineOp,
  type Dim,
  type Elements,
  eq,
  float,
  floats,
  ge,
  type InferenceContext,
  ints,
  listIndices,
  oneOf,
  optional,
  or,
  type Shape,
  string,
  withExample,
} from "../../../../lib/rule/mod.ts";
import { applyFloatOp } from "../../../common/constant_folding/float/arithmetic.ts";
import { scaleDim } from "../../../common/constant_folding/float/to_integer.ts";
import { getResizeWindow, resizeAxes } from "../../../common/nn/resize.ts";
import { requireAtLeast, requireEqual } from "../../../common/shape/constraints.ts";

const TAPS: Readonly<Record<string, number>> = { nearest: 1, cubic: 4 };
const X = ["N", "C", "H", "W"];

/** The number of elements of an input. An absent one has none, and exporters also pass an empty one. */
const countElements = (c: InferenceContext, i: number): number | undefined =>
  c.hasInput(i) ? c.valueOf(c.numElements(c.input(i))) : 0;

function resizeByScales(c: InferenceContext, sizes: readonly Dim[], scales: Elements | undefined): Dim[] {
  return sizes.map((size, i) => {
    const scale = scales?.[i];
    if (typeof scale === "number" && !(scale > 0)) c.fail(`a scale must be above 0, but is ${scale}`);
    return scaleDim(c, size, scale);
  });
}

/** The dimensions in input 3. With `extremum`, all axes use the minimum or maximum of their scales. */
function resizeToSizes(
  c: InferenceContext,
  sizes: readonly Dim[],
  extremum: "min" | "max" | undefined,
): Dim[] {
  const targets = sizes.map((size, i) => {
    const target = c.sizeFrom(3, i), location = { operand: "sizes", element: i };
    c.require(or(ge(size, 1), eq(target, 0)), "an empty axis cannot grow", {
      ...location,
      actual: target,
      expected: 0,
    });
    const unless = eq(size, 0);
    if (!extremum) requireAtLeast(c, target, 1, "an axis cannot be resized to 0", { ...location, unless });
    return target;
  });
  if (!extremum) return targets;
  const scales = sizes.map((size, i) => applyFloatOp("div", [targets[i], size], "float32"));
  // Rounding keeps the order, so each axis's scale is tried by itself. Its own axis gets the target.
  return sizes.map((size, axis) =>
    scales.map((scale, i) => i === axis ? targets[i]! : scaleDim(c, size, scale, "nearest"))
      .reduce((a, b) => c[extremum](a, b))
  );
}

/** Sets output 0 to `shape`. onnxruntime interpolates images and volumes only along their spatial axes. */
function setResizeOutput(c: InferenceContext, mode: string, shape: Shape): void {
  c.setOutput(0, shape);
  const before = c.input(0).dims, after = shape.dims;
  if (mode === "nearest" || !before || !after || before.length !== 4 && before.length !== 5) return;
  const isKept = (axis: number): Condition =>
    c.hasUnknownSymbol(after[axis]!) || eq(before[axis]!, after[axis]!);
  const requireKept = (axis: number, name: string, unless: Condition): void => {
    const mismatch = { operand: "output", axis, expected: before[axis]!, actual: after[axis]! };
    c.require(or(isKept(axis), unless), `a ${mode} resize cannot change ${name}`, mismatch);
  };
  requireKept(0, "the batch size", false);
  requireKept(1, "the number of channels", before.length === 4 && isKept(3));
}

/** Requires `roi`, if it is present, to hold a start and an end for each of `axes` or for every axis. */
function checkRegion(c: InferenceContext, axes: readonly number[] | undefined): void {
  const { rank } = c.input(0);
  if (rank === undefined || !c.inputs[1]?.shape.dims) return;
  const actual = c.numElements(c.input(1)), expected = 2 * (axes?.length ?? rank);
  const options = { operand: "roi", unless: eq(actual, 2 * rank) };
  requireEqual(c, actual, expected, "each axis must have a start and an end", options);
}

const POLICY_EXTREMA = { stretch: undefined, not_larger: "min", not_smaller: "max" } as const;

/** Resizes by scales or to sizes. The region of interest changes what is sampled, not how much. */
export const Resize = defineOp({
  name: "Resize",
  requiredInputs: (opset) => opset >= 13 ? [0] : listIndices(opset < 11 ? 2 : 3),
  attrs: {
    axes: optional(ints()),
    keep_aspect_ratio_policy: withExample(
      oneOf("stretch", "not_larger", "not_smaller"),
      (policy) =>
        policy !== "stretch" &&
        { inputs: { scales: undefined, sizes: { values: ["h", "w"] } }, attrs: { axes: [2, 3] } },
    ),
    mode: string("nearest"),
    coordinate_transformation_mode: string("half_pixel"),
  },
  infer(c, { axes: listed, keep_aspect_ratio_policy: policy, mode, coordinate_transformation_mode }) {
    const scalesIndex = c.opset < 11 ? 1 : 2,
      scales = countElements(c, scalesIndex),
      sizes = countElements(c, 3);
    const axes = listed?.length ? listed : undefined;
    if (coordinate_transformation_mode === "tf_crop_and_resize") checkRegion(c, axes);
    if (scales && sizes || scales === 0 && sizes === 0) {
      c.fail("exactly one of scales and sizes must be given");
    }
    if (scales && policy !== "stretch") c.fail("keep_aspect_ratio_policy needs sizes, not scales");
    // Under a policy, onnxruntime ignores negative axes.
    const isRuntimeDependent = policy !== "stretch" && axes?.some((axis) => axis < 0);
    const resize = (count: number | undefined, map: (dims: readonly Dim[]) => Dim[]): Shape =>
      resizeAxes(c, c.input(0), axes, count, map);
    if (scales || sizes === 0) {
      return setResizeOutput(c, mode, resize(scales, (old) => resizeByScales(c, old, c.values(scalesIndex))));
    }
    if (!isRuntimeDependent && (sizes || scales === 0)) {
      return setResizeOutput(c, mode, resize(sizes, (old) => resizeToSizes(c, old, POLICY_EXTREMA[policy])));
    }
    const reason = isRuntimeDependent
      ? "runtimes differ on negative axes under keep_aspect_ratio_policy"
      : undefined;
    c.setOutput(0, resize(undefined, (old) => old.map(() => c.unknownDim(reason))));
  },
  window: (c, { mode }) => getResizeWindow(c, TAPS[mode] ?? 2),
  example: { inputs: { X, roi: undefined, scales: { values: [1, 1, 2, 2], dtype: "float32" } } },
});

/** Enlarges by scales, which are an attribute before opset 9, and one for each image axis before opset 7. */
export const Upsample = defineOp({
  name: "Upsample",
  requiredInputs: (opset) => opset < 9 ? [0] : [0, 1],
  attrs: {
    scales: optional(floats()),
    height_scale: optional(float()),
    width_scale: optional(float()),
    mode: string("nearest"),
  },
  infer(c, attrs) {
    const { height_scale: height, width_scale: width } = attrs;
    const listed = height !== undefined && width !== undefined ? [1, 1, height, width] : attrs.scales;
    const scales = listed?.map(Math.fround) ?? c.values(1);
    const invalid = scales?.find((scale) => typeof scale === "number" && scale < 1);
    if (invalid !== undefined) c.fail(`a scale must be at least 1, but is ${invalid}`);
    const scaleCount = scales?.length ?? countElements(c, 1);
    c.setOutput(0, resizeAxes(c, c.input(0), undefined, scaleCount, (old) => resizeByScales(c, old, scales)));
  },
  window: (c, { mode }) => getResizeWindow(c, TAPS[mode] ?? 2),
  example: { inputs: { X }, attrs: { scales: [1, 1, 2, 2] } },
});
