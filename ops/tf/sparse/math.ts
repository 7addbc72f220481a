/** Arithmetic on sparse tensors: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import {
  bool,
  defineOp,
  type InferenceContext,
  type NoAttributes,
  type Op,
  Shape,
} from "../../../lib/rule/mod.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { requireIndexRows } from "../../common/shape/gather.ts";
import { matmul } from "../../common/shape/matmul.ts";
import { computeReducedShape, readAxes } from "../../common/shape/reduce.ts";
import {
  createSparseExample,
  createSparseTensor,
  setSparse,
  validateSparseTensor,
} from "../../common/shape/sparse.ts";
import { setSparseRows } from "../shared/rows.ts";

const KEEP_DIMS = { keep_dims: bool(false) };

function defineReduceOp(name: string, result: "dense" | "sparse"): Op<typeof KEEP_DIMS> {
  return defineOp({
    name,
    attrs: KEEP_DIMS,
    outputs: () => result === "dense" ? 1 : 3,
    example: { inputs: { ...createSparseExample("", "M", "N"), axes: { values: [1] } } },
    infer(c, { keep_dims }) {
      const { shape, count } = validateSparseTensor(c);
      c.withRankAtMost(c.input(3), 1);
      const reduced = computeReducedShape(c, shape, readAxes(c, 3), keep_dims);
      if (result === "dense") c.setOutput(0, reduced, c.dtype(1) ?? null);
      else setSparse(c, createSparseTensor(c, reduced, count), c.dtype(1));
    },
  });
}

export const SparseReduceSum = defineReduceOp("SparseReduceSum", "dense");
export const SparseReduceMax = defineReduceOp("SparseReduceMax", "dense");
export const SparseReduceSumSparse = defineReduceOp("SparseReduceSumSparse", "sparse");
export const SparseReduceMaxSparse = defineReduceOp("SparseReduceMaxSparse", "sparse");

export const SparseTensorDenseMatMul = defineOp({
  name: "SparseTensorDenseMatMul",
  attrs: { adjoint_a: bool(false), adjoint_b: bool(false) },
  example: { inputs: { ...createSparseExample("a_", "M", "K"), b: ["K", "N"] } },
  infer(c, { adjoint_a: transposeA, adjoint_b: transposeB }) {
    const a = c.withRank(validateSparseTensor(c).shape, 2), b = c.withRank(c.input(3), 2);
    requireIndexRows(c, 0, a.dims, "positive");
    c.setOutput(0, matmul(c, a, b, { transposeA, transposeB }), c.dtype(1) ?? null);
  },
  cost: (c) => c.dim(c.input(1), 0).mul(c.dim(c.output(0), 1)),
});

export const SparseTensorDenseAdd = defineOp({
  name: "SparseTensorDenseAdd",
  infer: (c) => c.setOutput(0, c.merge(validateSparseTensor(c).shape, c.input(3)), c.dtype(1) ?? null),
  example: { inputs: { ...createSparseExample("a_", "M", "N"), b: ["M", "N"] } },
});

/** The stored values, each plus an element of a dense tensor that broadcasts. */
export const SparseDenseCwiseAdd = defineOp({
  name: "SparseDenseCwiseAdd",
  infer(c) {
    const { shape, count } = validateSparseTensor(c);
    broadcastTo(c, c.input(3), shape, 3);
    c.setOutput(0, [count], c.dtype(1) ?? null);
  },
});
export const SparseDenseCwiseMul = { ...SparseDenseCwiseAdd, name: "SparseDenseCwiseMul" };
export const SparseDenseCwiseDiv = { ...SparseDenseCwiseAdd, name: "SparseDenseCwiseDiv" };

export const SparseSoftmax = defineOp({
  name: "SparseSoftmax",
  infer(c) {
    const { shape, count } = validateSparseTensor(c);
    c.withRankAtLeast(shape, 2);
    c.setOutput(0, [count], c.dtype(1) ?? null);
  },
  example: { inputs: createSparseExample("", "M", "N") },
});

export const SparseAdd = defineOp({
  name: "SparseAdd",
  outputs: () => 3,
  infer(c) {
    const a = validateSparseTensor(c, 0), b = validateSparseTensor(c, 3);
    const shape = c.merge(a.shape, b.shape, "the dense shapes must match", { operand: "b" });
    setSparse(c, createSparseTensor(c, shape, a.count.add(b.count)), c.dtype(1));
  },
});

export const SparseSparseMaximum = { ...SparseAdd, name: "SparseSparseMaximum", outputs: () => 2 };
export const SparseSparseMinimum = { ...SparseSparseMaximum, name: "SparseSparseMinimum" };

/** The leading axes of a sparse tensor whose last axis lists a sequence or a set. */
const getGroupShape = (c: InferenceContext, shape: Shape): Shape =>
  c.subshape(c.withRankAtLeast(shape, 2), 0, -1);

/** The Levenshtein distances between two sparse batches of sequences; each axis is the longer of the two. */
export const EditDistance = defineOp({
  name: "EditDistance",
  example: {
    inputs: { ...createSparseExample("hypothesis_", "N", "T"), ...createSparseExample("truth_", "M", "U") },
  },
  infer(c) {
    const hypothesis = validateSparseTensor(c, 0), truth = validateSparseTensor(c, 3);
    c.merge(hypothesis.rank, truth.rank, "the hypothesis and the truth must have the same rank");
    const [a, b] = [hypothesis, truth].map(({ shape }) => getGroupShape(c, shape));
    const shape = b!.dims ? a!.map((size, axis) => c.max(size, b!.at(axis)!)) : Shape.UNKNOWN;
    c.setOutput(0, shape, "float32");
  },
});

/** The number of distinct elements in each set. */
export const SetSize = defineOp({
  name: "SetSize",
  infer: (c) => c.setOutput(0, getGroupShape(c, validateSparseTensor(c).shape), "int32"),
});

/** `areSparse` says which of the two operands are sparse. */
function defineSetOp(name: string, ...areSparse: [boolean, boolean]): Op<NoAttributes> {
  return defineOp({
    name,
    outputs: () => 3,
    infer(c) {
      const second = areSparse[0] ? 3 : 1;
      const readGroupShape = (i: number, isSparse: boolean): Shape =>
        getGroupShape(c, isSparse ? validateSparseTensor(c, i).shape : c.input(i));
      const a = readGroupShape(0, areSparse[0]), b = readGroupShape(second, areSparse[1]);
      const shared = c.merge(a, b, "the sets must match except on the last axis", { operand: "set2" });
      const longest = { name: "longest", reason: "it is the size of the largest set" };
      setSparseRows(c, shared, longest, c.dtype(+areSparse[0]));
    },
  });
}

// Unions, intersections or differences of sets.
export const DenseToDenseSetOperation = defineSetOp("DenseToDenseSetOperation", false, false);
export const DenseToSparseSetOperation = defineSetOp("DenseToSparseSetOperation", false, true);
export const SparseToSparseSetOperation = defineSetOp("SparseToSparseSetOperation", true, true);
