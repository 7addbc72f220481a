/** The tables that classical models read: one row of features for each sample. */

import { Dim, type InferenceContext } from "../../../lib/rule/mod.ts";

/** The number of samples in an input. A vector is one sample. */
export function getRowCount(c: InferenceContext, i = 0): Dim {
  const x = c.withRankAtLeast(c.input(i), 1);
  return x.rank === 1 ? Dim.of(1) : c.dim(x, 0);
}

/** The number of samples in input 0, which must be a vector or a matrix, and of features if that is known. */
export function getTableDims(c: InferenceContext): [rows: Dim, features: Dim | undefined] {
  c.withRankAtMost(c.input(0), 2);
  return [getRowCount(c), c.input(0).at(-1)];
}
