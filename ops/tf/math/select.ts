/** Ops that select elements by their values: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  bool,
  defineOp,
  Dim,
  type DType,
  dtype,
  type InferenceContext,
  int,
  optional,
  size,
} from "../../../lib/rule/mod.ts";
import {
  countNonZero,
  countUnique,
  getDistinctElements,
  getNonZeroIndices,
  setTopK,
} from "../../common/constant_folding/data_dependent.ts";
import { readScalarDim } from "../shared/operands.ts";
import { readVectorLength } from "../../common/shape/operands.ts";
import { requireLessThan } from "../../common/shape/constraints.ts";

/** The indices of the elements that are not 0, one row each. */
export const Where = defineOp({
  name: "Where",
  example: { inputs: { condition: { shape: ["H", "W"], dtype: "bool" } } },
  infer(c) {
    const { rank } = c.withRankAtLeast(c.input(0), 1);
    c.setOutput(0, [countNonZero(c, 0), rank], "int64");
    c.setValues(0, () => getNonZeroIndices(c, 0)?.flat());
  },
});

function setUnique(c: InferenceContext, indexType: DType): void {
  const axes = c.hasInput(1) ? c.numbers(1) : [];
  if (!axes) {
    c.setOutput(0, c.unknownShapeOfRank(c.input(0).rank));
    return [1, 2].forEach((i) => c.setOutput(i, [undefined], indexType));
  }
  if (axes.length > 1) c.fail(`it takes at most one axis, got ${axes.length}`);
  const [axis = 0] = axes, x = axes.length === 0 ? c.withRank(c.input(0), 1) : c.input(0);
  const total = c.dim(x, axis), distinct = x.rank === 1 ? getDistinctElements(c, 0) : undefined;
  const count = distinct?.length ?? countUnique(c, total);
  c.setOutput(0, c.replaceDim(x, axis, count));
  c.setValues(0, () => distinct);
  c.setOutput(1, [total], indexType);
  c.setOutput(2, [count], indexType);
}

const INDEXED = { out_idx: dtype("int32") };

/** The distinct elements of a vector, and which of them each element is. */
export const Unique = defineOp({
  name: "Unique",
  attrs: INDEXED,
  outputs: () => 2,
  example: { inputs: { x: ["N"] } },
  infer: (c, { out_idx }) => setUnique(c, out_idx),
});

/** `Unique` of the slices along an axis. */
export const UniqueV2 = { ...Unique, name: "UniqueV2" };
/** `Unique`, and how often each occurs. */
export const UniqueWithCounts = { ...Unique, name: "UniqueWithCounts", outputs: () => 3 };
/** `UniqueV2`, and how often each occurs. */
export const UniqueWithCountsV2 = { ...UniqueWithCounts, name: "UniqueWithCountsV2" };

/** The elements of a vector that another lacks, and their indices. */
export const ListDiff = defineOp({
  name: "ListDiff",
  attrs: INDEXED,
  outputs: () => 2,
  example: { inputs: { x: ["N"], y: ["M"] } },
  infer(c, { out_idx }) {
    const [max] = [0, 1].map((i) => readVectorLength(c, i));
    const all = c.numbers(0), removed = all && c.numbers(1);
    const kept = removed && all.flatMap((x, index) => removed.includes(x) ? [] : [index]);
    const length = kept?.length ??
      c.freshDim({ name: "kept", reason: "it is the number of elements left", max });
    c.setOutput(0, [length]);
    c.setOutput(1, [length], out_idx);
    c.setValues(0, () => kept?.map((index) => c.values(0)![index]));
    c.setValues(1, () => kept?.map(Dim.of));
  },
});

/** The `k` largest elements along the last axis, and their indices. `k` is an attribute. */
export const TopK = defineOp({
  name: "TopK",
  attrs: { k: optional(size()), index_type: dtype("int32") },
  outputs: () => 2,
  example: { inputs: { input: ["N", "C"], k: { values: "k" } } },
  infer: (c, { k, index_type }) =>
    setTopK(c, { input: 0, k: k ?? readScalarDim(c, 1), axis: -1, indexType: index_type }),
});

/** `TopK` with `k` as an input. */
export const TopKV2 = { ...TopK, name: "TopKV2" };

/** About the `k` largest or smallest elements along an axis. Unless they are aggregated, there may be more. */
export const ApproxTopK = defineOp({
  name: "ApproxTopK",
  attrs: { k: size(), reduction_dimension: int(-1), aggregate_to_topk: bool(true) },
  outputs: () => 2,
  example: { inputs: { input: ["N", "C"] }, attrs: { k: "k" } },
  infer(c, { k, reduction_dimension: axis, aggregate_to_topk }) {
    setTopK(c, { input: 0, k, axis, indexType: "int32" });
    if (aggregate_to_topk) return;
    const shape = c.replaceDim(c.input(0), axis, c.unknownDim());
    c.setOutput(0, shape);
    c.setOutput(1, shape, "int32");
  },
});

/** The nearest non-decreasing rows, and the run of equal elements that each element is in. */
export const IsotonicRegression = defineOp({
  name: "IsotonicRegression",
  attrs: { output_dtype: dtype("float32") },
  outputs: () => 2,
  infer(c, { output_dtype }) {
    [output_dtype, "int32"].forEach((type, i) => c.setOutput(i, c.input(0), type));
  },
});

/** The element at an index in sorted order, along the last axis. */
export const NthElement = defineOp({
  name: "NthElement",
  example: { inputs: { input: ["N", "C"], n: { values: "n" } } },
  infer(c) {
    const shape = c.withRankAtLeast(c.input(0), 1), n = readScalarDim(c, 1), length = c.dim(shape, -1);
    requireLessThan(c, n, length, "n must be less than input axis -1");
    c.setOutput(0, c.subshape(shape, 0, -1));
  },
});

/** Whether each target is among the `k` largest of its row. `k` is an attribute. */
export const InTopK = defineOp({
  name: "InTopK",
  example: { inputs: { predictions: ["N", "C"], targets: { shape: ["N"], dtype: "int32" } } },
  infer(c) {
    const rows = c.vector(c.dim(c.withRank(c.input(0), 2), 0));
    c.setOutput(0, c.merge(rows, c.input(1), "each row must have a target"), "bool");
  },
});

/** `InTopK` with `k` as an input. */
export const InTopKV2 = { ...InTopK, name: "InTopKV2" };

/** The first index in a sorted row at which each value could go. */
export const LowerBound = defineOp({
  name: "LowerBound",
  attrs: { out_type: dtype("int32") },
  example: { inputs: { sorted_inputs: ["N", "L"], values: ["N", "M"] } },
  infer(c, { out_type }) {
    const sorted = c.withRank(c.input(0), 2), values = c.withRank(c.input(1), 2);
    const rows = c.merge(c.dim(sorted, 0), c.dim(values, 0), "values axis 0 must equal sorted_inputs axis 0");
    c.setOutput(0, [rows, c.dim(values, 1)], out_type);
  },
});

/** The last index in a sorted row at which each value could go. */
export const UpperBound = { ...LowerBound, name: "UpperBound" };
