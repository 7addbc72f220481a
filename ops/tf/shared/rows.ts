/** Rows of variable length, as ragged tensors, sparse tensors and string ops have them. */

import type { Dim, DType, FreshSize, InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { createSparseTensor, setSparse } from "../../common/shape/sparse.ts";
import { readVectorLength } from "../../common/shape/operands.ts";

/** The number of rows that the row splits in input `i` delimit. */
export const countSplitRows = (c: InferenceContext, i: number): Dim =>
  c.subtract(readVectorLength(c, i), 1, `the row splits (input ${i}) cannot be empty`);

/** A new symbol for the total length of all rows. */
export const createTotalLength = (c: InferenceContext): Dim =>
  c.freshDim({ name: "total", reason: "the data decides how long the rows are" });

/** Sets `outputs` to a sparse tensor of shape `[...outer, n]`, where `lastDim` describes the new symbol `n`. */
export function setSparseRows(
  c: InferenceContext,
  outer: Shape | readonly Dim[],
  lastDim: FreshSize,
  dtype: DType | undefined,
  outputs?: readonly [indices: number, values: number, shape: number],
): void {
  setSparse(c, createSparseTensor(c, c.concatenate(outer, [c.freshDim(lastDim)])), dtype, outputs);
}
