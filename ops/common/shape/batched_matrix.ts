/** Batches of matrices, the operands of linear algebra ops. */

import type { Dim, InferenceContext, Shape } from "../../../lib/rule/mod.ts";

/** A shape whose last two axes are a matrix. */
export interface Matrices {
  /** The axes before those two. */
  readonly batch: Shape;
  readonly rows: Dim;
  readonly columns: Dim;
}

/** Splits a shape of rank 2 or more. */
export function splitMatrices(c: InferenceContext, shape: Shape): Matrices {
  c.withRankAtLeast(shape, 2);
  return { batch: c.subshape(shape, 0, -2), rows: c.dim(shape, -2), columns: c.dim(shape, -1) };
}

/** Splits a shape whose matrices must be square. */
export function splitSquareMatrices(c: InferenceContext, shape: Shape): Matrices {
  const { batch, rows, columns } = splitMatrices(c, shape);
  const order = c.merge(rows, columns, "the matrix must be square", { operand: shape, axis: -1 });
  return { batch, rows: order, columns: order };
}

/** The shapes of `U`, `S` and `V`, or with `transposeV` its transpose, for input 0. With `isFull`, both are square. */
export function computeSvdShapes(
  c: InferenceContext,
  isFull: boolean,
  transposeV = true,
): [Shape, Shape, Shape] {
  const { batch, rows, columns } = splitMatrices(c, c.input(0)), count = c.min(rows, columns);
  const u = [rows, isFull ? rows : count], v = [columns, isFull ? columns : count];
  if (transposeV) v.reverse();
  return [c.concatenate(batch, u), c.concatenate(batch, [count]), c.concatenate(batch, v)];
}

/** The shapes of `Q` and `R` for the matrices in input 0. With `isFull`, `Q` is square. */
export function computeQrShapes(c: InferenceContext, isFull: boolean): [Shape, Shape] {
  const { batch, rows, columns } = splitMatrices(c, c.input(0)), inner = isFull ? rows : c.min(rows, columns);
  return [c.concatenate(batch, [rows, inner]), c.concatenate(batch, [inner, columns])];
}
