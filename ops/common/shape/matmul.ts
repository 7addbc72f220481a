/** Matrix products. */

import { type Dim, type InferenceContext, isInteger, Shape } from "../../../lib/rule/mod.ts";
import { add, multiply } from "../constant_folding/arithmetic.ts";
import { broadcastPair, findInputIndex } from "./broadcast.ts";
import { tabulate } from "../constant_folding/indexing.ts";

/** Combines the batch axes of two operands. An error names `b` as `operand`. */
export type BatchCombiner = (c: InferenceContext, a: Shape, b: Shape, operand: string | number) => Shape;

export const mergeBatches: BatchCombiner = (c, a, b, operand) =>
  c.merge(a, b, "the batch axes must match", { operand });

/** How the operands of a product are read. A vector is never transposed. */
export interface MatMulOptions {
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
  /** NumPy's broadcasting by default. */
  readonly batch?: BatchCombiner;
  /** The name or the input index of `b` in errors; by default the index of the input that it is, or else "B". */
  readonly operand?: string | number;
}

const DEFAULT_OPTIONS: MatMulOptions = {};

/** NumPy's `matmul`: `[B, M, K]` times `[K, N]` is `[B, M, N]`, and a vector's axis is dropped. */
export function matmul(c: InferenceContext, a: Shape, b: Shape, options = DEFAULT_OPTIONS): Shape {
  const left = c.withRankAtLeast(a, 1).dims, right = c.withRankAtLeast(b, 1).dims;
  if (!left || !right) return Shape.UNKNOWN;
  const m = left.length, n = right.length;
  const transposeA = m > 1 && options.transposeA, transposeB = n === 1 || options.transposeB;
  const axisA = transposeA ? m - 2 : m - 1, axisB = transposeB ? n - 1 : n - 2;
  const operand = options.operand ?? findInputIndex(c, b) ?? "B";
  c.merge(left[axisA]!, right[axisB]!, "the inner dimensions must match", { operand, axis: axisB });
  const combine = options.batch ?? (n > 2 ? broadcastPair : undefined), batch = left.slice(0, -2);
  const dims = combine
    ? combine(c, new Shape(batch), new Shape(right.slice(0, -2)), operand).dims!.slice()
    : batch;
  if (m > 1) dims.push(left[transposeA ? m - 1 : m - 2]!);
  if (n > 1) dims.push(right[transposeB ? n - 2 : n - 1]!);
  return new Shape(dims);
}

/** Sets the values of output 0 to the product of the inputs `a` and `b`, if both are known integer matrices or vectors. */
export function foldMatmul(c: InferenceContext, { a, b }: Record<"a" | "b", number>): void {
  const { dtype, hasValues } = c.info(a);
  if (!hasValues || !isInteger(dtype) || [a, b].some((i) => (c.input(i).rank ?? 0) > 2)) return;
  const left = c.values(a), right = c.values(b);
  if (!left?.length || !right?.length) return;
  const inner = c.input(b).at(0)!.value!, columns = right.length / inner;
  c.setValues(0, () =>
    tabulate([left.length / inner, columns], ([row, column]) => {
      const terms = tabulate([inner], ([k]) =>
        multiply(c, [left[row! * inner + k!], right[k! * columns + column!]], dtype));
      return add(c, terms, dtype);
    }));
}

/** The multiply-accumulates of a product whose left operand is input `a`. */
export function computeMatmulCost(c: InferenceContext, transposeA = false, a = 0): Dim | undefined {
  const left = c.input(a), product = c.output(0);
  if (!left.dims || !product.dims) return undefined;
  return c.numElements(product).mul(c.dim(left, transposeA && left.dims.length > 1 ? -2 : -1));
}
