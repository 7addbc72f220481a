/** Crosses and counts of categorical features: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import {
  defineOp,
  type Dim,
  type DType,
  dtype,
  type InferenceContext,
  int,
  type Op,
  optional,
  Shape,
  strings,
} from "../../../lib/rule/mod.ts";
import { validateSparseTensor } from "../../common/shape/sparse.ts";
import { countSplitRows, createTotalLength, setSparseRows } from "../shared/rows.ts";

/** The batch size of the first feature column. The inputs are `sparseCount` sparse columns, then dense ones. */
function getBatchSize(c: InferenceContext, sparseCount: number): Dim {
  const first = sparseCount > 0 ? validateSparseTensor(c, 0, sparseCount, 2 * sparseCount).shape : c.input(0);
  return c.dim(c.withRank(first, 2), 0);
}

const CROSS_ATTRIBUTES = { N: int(), out_type: optional(dtype()) };

const defineCrossOp = (name: string, type?: DType): Op<typeof CROSS_ATTRIBUTES> =>
  defineOp({
    name,
    attrs: CROSS_ATTRIBUTES,
    outputs: () => 3,
    infer(c, { N, out_type }) {
      const longest = { name: "longest", reason: "it is the number of crosses in the longest row" };
      setSparseRows(c, [getBatchSize(c, N)], longest, out_type ?? type);
    },
  });

/** Crosses sparse and dense feature columns of one batch. */
export const SparseCross = defineCrossOp("SparseCross");
/** `SparseCross` to strings, with a choice of separator. */
export const SparseCrossV2 = defineCrossOp("SparseCrossV2", "string");
export const SparseCrossHashed = defineCrossOp("SparseCrossHashed", "int64");

/** Crosses ragged, sparse and dense feature columns of one batch, into values and splits. */
export const RaggedCross = defineOp({
  name: "RaggedCross",
  attrs: {
    ragged_values_types: strings([]),
    Nsparse: int(0),
    out_values_type: dtype(),
    out_row_splits_type: dtype("int64"),
  },
  outputs: () => 2,
  infer(c, { ragged_values_types: { length }, Nsparse, out_values_type, out_row_splits_type }) {
    const rows = length > 0 ? countSplitRows(c, length) : getBatchSize(c, Nsparse);
    c.setOutput(0, [createTotalLength(c)], out_values_type);
    c.setOutput(1, [rows.add(1)], out_row_splits_type);
  },
});

const COUNT_ATTRIBUTES = { output_type: dtype("int64") };

const BINS = { name: "bins", reason: "it depends on the maximum value" };

/** `getOuterShape` returns the axes that precede the bins. */
const defineCountOp = (
  name: string,
  getOuterShape: (c: InferenceContext) => Shape,
): Op<typeof COUNT_ATTRIBUTES> =>
  defineOp({
    name,
    attrs: COUNT_ATTRIBUTES,
    outputs: () => 3,
    infer: (c, { output_type }) => setSparseRows(c, getOuterShape(c), BINS, output_type),
  });

/** How often each value occurs in a vector, or in each row of a matrix, as a sparse tensor. */
export const DenseCountSparseOutput = defineCountOp(
  "DenseCountSparseOutput",
  (c) => c.subshape(c.withRankAtLeast(c.withRankAtMost(c.input(0), 2), 1), 0, -1),
);
export const SparseCountSparseOutput = defineCountOp(
  "SparseCountSparseOutput",
  (c) => new Shape(validateSparseTensor(c).shape.dims?.slice(0, -1).slice(0, 1)),
);
export const RaggedCountSparseOutput = defineCountOp(
  "RaggedCountSparseOutput",
  (c) => c.vector(countSplitRows(c, 0)),
);

/** `Bincount` of each row of a ragged tensor. */
export const RaggedBincount = defineOp({
  name: "RaggedBincount",
  infer: (c) => c.setOutput(0, [countSplitRows(c, 0), c.sizeFrom(2)], c.dtype(3) ?? null),
});

/** `Bincount` of a sparse vector, or of each row of a sparse matrix. */
export const SparseBincount = defineOp({
  name: "SparseBincount",
  infer(c) {
    const rows = c.subshape(c.withRankAtMost(validateSparseTensor(c).shape, 2), 0, -1);
    c.setOutput(0, c.concatenate(rows, [c.sizeFrom(3)]), c.dtype(4) ?? null);
  },
});
