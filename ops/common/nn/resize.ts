/** Resizing. */

import { type Dim, eq, ge, type InferenceContext, Shape, type WindowAxis } from "../../../lib/rule/mod.ts";
import { normalizeDistinctAxes } from "../constant_folding/data_movement.ts";
import { expectDim } from "../shape/input_axes.ts";
import { ONE } from "./window.ts";

/**
 * `input` with new dimensions on `axes`, or on all axes; `resize` maps the old dimensions to the new.
 * `targetCount` is the number of scales or sizes, if it is known.
 */
export function resizeAxes(
  c: InferenceContext,
  input: Shape,
  axes: readonly number[] | undefined,
  targetCount: number | undefined,
  resize: (dims: readonly Dim[]) => readonly Dim[],
): Shape {
  const rank = input.rank ?? (axes ? undefined : targetCount);
  if (rank === undefined) return Shape.UNKNOWN;
  const { dims } = c.withRank(input, rank),
    indices = axes ? normalizeDistinctAxes(c, axes, dims) : [...dims.keys()];
  if (targetCount !== undefined && targetCount !== indices.length) {
    c.fail(`there must be a scale or size for each of ${indices.length} axes, got ${targetCount}`);
  }
  const resized = resize(indices.map((axis) => dims[axis]!));
  return new Shape(dims.map((dim, axis) => resized[indices.indexOf(axis)] ?? dim));
}

/**
 * The window of a resize whose outputs each read `taps` neighbours along an axis. Undefined unless each
 * axis grows or shrinks by an integer factor.
 */
export function getResizeWindow(c: InferenceContext, taps: number): WindowAxis[] | undefined {
  const from = c.input(0).dims, to = c.output(0).dims, axes: WindowAxis[] = [], extent = ONE.mul(taps);
  if (!from || !to) return undefined;
  const findFactor = (large: Dim, small: Dim): Dim | undefined => {
    if (!c.proves(ge(small, 1))) return undefined;
    const quotient = c.simplify(large.floorDiv(small));
    return quotient.value && c.proves(eq(quotient.mul(small), large)) ? quotient : undefined;
  };
  for (const [axis, size] of from.entries()) {
    const resized = to[axis]!;
    if (size.structurallyEquals(resized)) continue;
    const upsampling = findFactor(resized, size), stride = upsampling ? ONE : findFactor(size, resized);
    if (!stride) return undefined;
    axes.push({ axis, extent, stride, upsampling });
  }
  return axes;
}

/** The shape of input `image`, sampled at the points in input `grid`, which have `spatialRank` coordinates. */
export function computeGridSampleShape(
  c: InferenceContext,
  { image, grid, spatialRank }: Record<"image" | "grid" | "spatialRank", number>,
): Shape {
  const [imageDims, gridDims] = [image, grid].map((i) => c.withRank(c.input(i), spatialRank + 2, i).dims);
  expectDim(c, grid, -1, spatialRank, "a point must have a coordinate for each spatial axis");
  const batch = expectDim(c, grid, 0, imageDims![0]!, "each image must have a grid");
  return new Shape([batch, imageDims![1]!, ...gridDims!.slice(1, -1)]);
}
