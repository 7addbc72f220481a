/** The patches of an image as the columns of a matrix, and the reverse. The batch axis is optional. */

import type { Dim, InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { divideDim, expectDim } from "../shape/input_axes.ts";
import { computeOutputSize, type Window } from "./window.ts";

/** The elements of one patch, and the number of patches in an image of dimensions `spatial`. */
function countPatches(
  c: InferenceContext,
  spatial: readonly Dim[],
  windows: readonly Window[],
  firstAxis: number,
): [Dim, Dim] {
  const counts = windows.map((window, i) =>
    computeOutputSize(c, spatial[i]!, window, firstAxis + i, "image")
  );
  return [c.numElements(windows.map(({ kernel }) => kernel)), c.numElements(counts)];
}

/** `[N, C*k*k, L]` for the dimensions `[N, C, H, W]`. */
export function computeColumnDims(
  c: InferenceContext,
  dims: readonly Dim[],
  windows: readonly Window[],
): Dim[] {
  const [area, count] = countPatches(c, dims.slice(-2), windows, dims.length - 2);
  return [...dims.slice(0, -3), dims.at(-3)!.mul(area), count];
}

/** `[N, C, ...spatial]` for the columns `[N, C*k*k, L]` in input 0, whose shape is `shape`. */
export function computeImageShape(
  c: InferenceContext,
  shape: Shape,
  spatial: readonly Dim[],
  windows: readonly Window[],
): Shape {
  const [area, count] = countPatches(c, spatial, windows, (shape.rank ?? 3) - 1);
  expectDim(c, 0, -1, count, "there must be one column for each patch");
  const channels = divideDim(c, 0, -2, area, "the rows must be a multiple of the kernel's area");
  return c.concatenate(c.subshape(shape, 0, -2), [channels, ...spatial]);
}
