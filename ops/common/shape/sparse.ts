/** Sparse tensors, each held as three dense ones: indices `[count, rank]`, values `[count]` and a shape `[rank]`. */

import {
  type Dim,
  type DType,
  type InferenceContext,
  type RuleInput,
  type Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { readVectorLength } from "./operands.ts";

/** What is known of a sparse tensor. */
export interface SparseTensor {
  /** How many elements it stores. */
  readonly count: Dim;
  /** How many axes it has. */
  readonly rank: Dim;
  /** The shape of the dense tensor that it represents. */
  readonly shape: Shape;
}

/**
 * Requires three inputs, by default consecutive ones, to be a sparse tensor's indices, values and shape.
 * @param c The inference context.
 * @param indices The input index of the indices.
 * @param values The input index of the values.
 * @param shape The input index of the dense-shape vector.
 */
export function validateSparseTensor(
  c: InferenceContext,
  indices = 0,
  values: number = indices + 1,
  shape: number = indices + 2,
): SparseTensor {
  const stored = readVectorLength(c, values), sparse = validateSparseLayout(c, indices, shape);
  const count = c.merge(sparse.count, stored, "each index must have a value", { operand: values, axis: 0 });
  return { ...sparse, count };
}

/** As `validateSparseTensor`, for an op that takes no values. */
export function validateSparseLayout(c: InferenceContext, indices: number, shape: number): SparseTensor {
  const [count, width] = c.withRank(c.input(indices), 2).dims;
  const axes = readVectorLength(c, shape);
  const rank = c.merge(width!, axes, "the shape must be as long as an index", { operand: shape, axis: 0 });
  const dense = c.shapeFromTensor(shape);
  return { count: count!, rank, shape: dense.dims ? dense : c.unknownShapeOfRank(c.valueOf(rank)) };
}

/** Sets three outputs, by default the first, to a sparse tensor. */
export function setSparse(
  c: InferenceContext,
  { count, rank, shape }: SparseTensor,
  dtype: DType | undefined,
  [indices, values, sizes]: readonly [number, number, number] = [0, 1, 2],
): void {
  c.setOutput(indices, [count, rank], "int64");
  c.setOutput(values, [count], dtype ?? null);
  c.setInfo(sizes, new TensorInfo("int64", c.vector(shape.rank ?? rank), shape.dims));
}

/** A sparse tensor of this shape, whose number of elements depends on data. */
export function createSparseTensor(c: InferenceContext, shape: Shape, max?: Dim): SparseTensor {
  const count = c.freshDim({ name: "stored", reason: "the data decides how many elements are stored", max });
  return { count, rank: c.dim(c.vector(shape.rank), 0), shape };
}

/** A sparse tensor's three inputs, for an op's `example`. */
export const createSparseExample = (prefix: string, ...sizes: string[]): Record<string, RuleInput> => ({
  [`${prefix}indices`]: { shape: [`${prefix}nnz`, sizes.length], dtype: "int64" },
  [`${prefix}values`]: [`${prefix}nnz`],
  [`${prefix}shape`]: { values: sizes },
});
