/** Constraints on one axis of an input. Their errors name the input, the axis, the expected value and the actual one. */

import type { Dim, DimLocation, InferenceContext, Operand, Shape } from "../../../lib/rule/mod.ts";
import { requireAtLeast, requireAtMost } from "./constraints.ts";

/** The location of `axis`, counted from the start if the rank of input `operand` is known. */
export function locateAxis(c: InferenceContext, operand: number, axis: number): DimLocation {
  const { rank = 0 } = c.input(operand);
  return { operand, axis: axis < 0 ? axis + rank : axis };
}

/** Requires `axis` of input `operand` to equal `expected`, and returns the simpler of the two. */
export const expectDim = (
  c: InferenceContext,
  operand: number,
  axis: number,
  expected: Operand,
  reason: string,
): Dim => c.withValue(c.dim(c.input(operand), axis), expected, reason, locateAxis(c, operand, axis));

const createAxisCheck =
  (check: typeof requireAtLeast) =>
  (c: InferenceContext, operand: number, axis: number, expected: Operand, reason: string): void =>
    check(c, c.dim(c.input(operand), axis), expected, reason, locateAxis(c, operand, axis));

export const requireDimAtLeast = createAxisCheck(requireAtLeast);
export const requireDimAtMost = createAxisCheck(requireAtMost);

/** Requires each of `axes` of input `operand` to be at least 1. Data-dependent dimensions are skipped. */
export function requireNonEmptyAxes(
  c: InferenceContext,
  operand: number,
  axes: Iterable<number>,
  reason: string,
): void {
  for (const axis of axes) {
    if (!c.hasUnknownSymbol(c.dim(c.input(operand), axis))) requireDimAtLeast(c, operand, axis, 1, reason);
  }
}

/** `axis` of input `operand`, divided by `expected`, of which it must be a multiple. */
export function divideDim(
  c: InferenceContext,
  operand: number,
  axis: number,
  expected: Operand,
  reason: string,
): Dim {
  return c.divide(c.dim(c.input(operand), axis), expected, reason, locateAxis(c, operand, axis));
}

/** The shape of input `operand`, whose rank must be from `min` to `max`. */
export const readRankBetween = (c: InferenceContext, operand: number, min: number, max: number): Shape =>
  c.withRankAtMost(c.withRankAtLeast(c.input(operand), min, operand), max, operand);
