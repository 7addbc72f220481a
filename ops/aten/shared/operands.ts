/** Accessors for the inputs of an op that requires known ranks. */

import { type Dim, type InferenceContext, type Operand, Shape } from "../../../lib/rule/mod.ts";
import { countNonZero } from "../../common/constant_folding/data_dependent.ts";
import { ONE } from "../../common/nn/window.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";

export const getDims = (c: InferenceContext, input = 0): readonly Dim[] => c.input(input).dims!;

export const getRank = (c: InferenceContext, input = 0): number => c.input(input).rank!;

/** The dimensions of `input`, whose rank must be from `min` to `max`. */
export const requireRank = (c: InferenceContext, input: number, min: number, max = min): readonly Dim[] =>
  (min === max ? c.withRank(c.input(input), min, input) : readRankBetween(c, input, min, max)).dims!;

/** `axis` of input 0, counted from the start. PyTorch lets a scalar have the axes 0 and -1. */
export const wrapAxis = (c: InferenceContext, axis: number): number =>
  c.axis(axis, getRank(c) ? getDims(c) : 1);

/** The dimension of input 0 on `axis`; 1 for a scalar. */
export const getAxisDim = (c: InferenceContext, axis: number): Dim => getDims(c)[wrapAxis(c, axis)] ?? ONE;

/** Input 0's shape with `size` on `axis`; a scalar stays one. */
export const replaceAxisDim = (c: InferenceContext, axis: number, size: Dim): Shape =>
  getRank(c) === 0 ? c.input(0) : c.replaceDim(c.input(0), axis, size);

/** The shapes of the inputs before `end` that are present. */
export const getPresentShapes = (c: InferenceContext, end = c.inputs.length): Shape[] =>
  c.inputs.slice(0, end).flatMap((input) => input?.shape ?? []);

/** Requires `input`, if it is present, to have `shape`. */
export function requireShape(
  c: InferenceContext,
  input: number,
  shape: Shape | readonly Operand[],
  name: string,
): void {
  const expected = shape instanceof Shape ? shape : c.makeShape(shape);
  if (c.hasInput(input)) {
    c.merge(expected, c.input(input), `${name} must have the expected shape`, { operand: name });
  }
}

/** Sets output 0 to `shape` and input 0's type, and output 1 to as many indices. */
export function setWithIndices(c: InferenceContext, shape: Shape): void {
  c.setOutput(0, shape);
  c.setOutput(1, shape, "int64");
}

/** Sets each output to the indices of input 0's nonzero elements on one axis. */
export function setNonZeroVectors(c: InferenceContext): void {
  const count = countNonZero(c, 0);
  c.outputs.forEach((_, i) => c.setOutput(i, [count], "int64"));
}
