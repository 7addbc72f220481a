/** Products over pairs of axes, as in `tensordot`. */

import type { Dim, InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { normalizeDistinctAxes, requireLength } from "../constant_folding/data_movement.ts";
import { broadcastDims } from "./broadcast.ts";
import { expectDim } from "./input_axes.ts";
import { computeReducedShape } from "./reduce.ts";

/** The input indices of the two factors, which are 0 and 1 by default. */
type Factors = Partial<Record<"left" | "right", number>>;

/** The axes of the left factor, and the axes of the right one that they are paired with. */
export type AxisPairs = readonly [readonly number[], readonly number[]];

/** Checks each pair of axes, and returns the other axes of both inputs. With `broadcasts`, one of a pair may be 1. */
export function contractAxes(
  c: InferenceContext,
  pairs: AxisPairs,
  { left = 0, right = 1, broadcasts = false }: Factors & { broadcasts?: boolean } = {},
): Shape {
  requireLength(c, pairs[1], pairs[0].length, `the list of input ${right}'s axes`).forEach((axis, i) => {
    const expected = c.dim(c.input(left), pairs[0][i]!);
    if (broadcasts) broadcastDims(c, expected, c.dim(c.input(right), axis), { operand: right, axis });
    else expectDim(c, right, axis, expected, "the contracted axes must match");
  });
  return c.concatenate(...pairs.map((axes, i) => {
    const shape = c.input(i === 0 ? left : right);
    return shape.dims
      ? computeReducedShape(c, shape, normalizeDistinctAxes(c, axes, shape.dims), false)
      : shape;
  }));
}

/** The multiply-accumulates of a product that sums over `axes` of the left factor. */
export function computeContractionCost(
  c: InferenceContext,
  axes: readonly number[],
  { left = 0 }: Factors = {},
): Dim | undefined {
  const { dims } = c.output(0);
  return dims && c.numElements([...dims, ...axes.map((axis) => c.dim(c.input(left), axis))]);
}

/** The axes that `inner` contracts: the last of each input, unless one is a scalar. */
export const getInnerAxes = (c: InferenceContext, { left = 0, right = 1 }: Factors = {}): AxisPairs =>
  c.input(left).rank && c.input(right).rank ? [[-1], [-1]] : [[], []];
