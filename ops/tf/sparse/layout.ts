/** Ops that rearrange sparse tensors: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { defineOp, Dim, dtype, int, Shape, sumDims } from "../../../lib/rule/mod.ts";
import { concatShapes } from "../../common/shape/concat.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { requireIndexRows } from "../../common/shape/gather.ts";
import { PLAIN_ZEROS, reshape } from "../../common/shape/reshape.ts";
import { setSizes } from "../../common/shape/shape_of.ts";
import {
  createSparseExample,
  createSparseTensor,
  setSparse,
  validateSparseLayout,
  validateSparseTensor,
} from "../../common/shape/sparse.ts";
import { readVectorLength } from "../../common/shape/operands.ts";

/** Scatters values into a dense tensor. A scalar value broadcasts. */
export const SparseToDense = defineOp({
  name: "SparseToDense",
  example: {
    inputs: {
      indices: { shape: ["K", 2], dtype: "int64" },
      shape: { values: ["M", "N"] },
      values: ["K"],
      default: [],
    },
  },
  infer(c) {
    const indices = c.withRankAtMost(c.input(0), 2), values = c.withRankAtMost(c.input(2), 1);
    const rank = readVectorLength(c, 1), shape = c.shapeFromTensor(1);
    c.withRank(c.input(3), 0);
    if (indices.dims) {
      const [count = Dim.of(1), width = Dim.of(1)] = indices.dims;
      c.merge(width, rank, "output_shape axis 0 must equal sparse_indices axis 1");
      if (values.rank === 1) {
        c.merge(count, values.at(0)!, "sparse_values axis 0 must equal sparse_indices axis 0");
      }
      if (indices.rank === 2 && shape.dims) requireIndexRows(c, 0, shape.dims, "positive");
    }
    c.setOutput(0, shape.dims ? shape : c.unknownShapeOfRank(c.valueOf(rank)), c.dtype(2) ?? null);
  },
});

export const SparseReorder = defineOp({
  name: "SparseReorder",
  outputs: () => 2,
  infer: (c) => setSparse(c, validateSparseTensor(c), c.dtype(1)),
});

/** The indices and the shape of a sparse tensor under another shape, which may hold one -1. */
export const SparseReshape = defineOp({
  name: "SparseReshape",
  outputs: () => 2,
  infer(c) {
    const { count, shape } = validateSparseLayout(c, 0, 1), rank = readVectorLength(c, 2);
    const entries = c.dims(2);
    c.setOutput(0, [count, rank], "int64");
    if (entries) setSizes(c, 1, reshape(c, shape, entries, PLAIN_ZEROS).dims, "int64");
    else c.setOutput(1, [rank], "int64");
  },
});

export const SparseFillEmptyRows = defineOp({
  name: "SparseFillEmptyRows",
  outputs: () => 4,
  example: { inputs: { ...createSparseExample("", "M", "N"), default: [] } },
  infer(c) {
    const { count, rank, shape } = validateSparseTensor(c), rows = c.dim(shape, 0);
    c.withRank(c.input(3), 0);
    const reason = "each empty row gets one element";
    const filled = c.freshDim({ name: "filled", reason, min: c.max(count, rows), max: count.add(rows) });
    c.setOutput(0, [filled, rank], "int64");
    c.setOutput(1, [filled], c.dtype(1) ?? null);
    c.setOutput(2, [rows], "bool");
    c.setOutput(3, [count], "int64");
  },
});

/** Concatenates sparse tensors. The inputs are all indices, then all values, then all shapes. */
export const SparseConcat = defineOp({
  name: "SparseConcat",
  attrs: { concat_dim: int() },
  outputs: () => 3,
  infer(c, { concat_dim }) {
    const length = Math.ceil(c.inputs.length / 3) || 1;
    const parts = Array.from({ length }, (_, i) => validateSparseTensor(c, i, length + i, 2 * length + i));
    const shape = concatShapes(c, parts.map((part) => part.shape), concat_dim);
    const count = sumDims(parts.map((part) => part.count));
    setSparse(c, { count, rank: parts[0]!.rank, shape }, c.dtype(length));
  },
});

/** Splits a sparse tensor along an axis. The first parts are longer by 1 if `num_split` does not divide it. */
export const SparseSplit = defineOp({
  name: "SparseSplit",
  attrs: { num_split: int() },
  outputs: ({ num_split }) => 3 * num_split,
  infer(c, { num_split: parts }) {
    const { count, shape } = validateSparseTensor(c, 1), axis = c.number(0);
    if (axis !== undefined) {
      c.subtract(c.dim(shape, axis), parts, "the axis must be at least num_split", {
        operand: "shape",
        axis,
      });
    }
    for (let i = 0; i < Math.min(parts, c.outputs.length); i++) {
      const part = axis === undefined
        ? c.unknownShapeOfRank(shape.rank)
        : c.replaceDim(shape, axis, c.dim(shape, axis).add(parts - 1 - i).floorDiv(parts));
      setSparse(c, createSparseTensor(c, part, count), c.dtype(2), [i, parts + i, 2 * parts + i]);
    }
  },
});

/** A slice of a sparse tensor, clamped to its shape. */
export const SparseSlice = defineOp({
  name: "SparseSlice",
  outputs: () => 3,
  infer(c) {
    const { count, rank, shape } = validateSparseTensor(c);
    for (const i of [3, 4]) expectInput(c, i, [rank], `input ${i} axis 0 must equal the sparse rank`);
    const part = shape.map((size, axis) =>
      c.max(c.min(c.sizeFrom(4, axis), size.sub(c.sizeFrom(3, axis))), 0)
    );
    setSparse(c, createSparseTensor(c, part, count), c.dtype(1));
  },
});

/** A sparse tensor as three strings. */
export const SerializeSparse = defineOp({
  name: "SerializeSparse",
  attrs: { out_type: dtype("string") },
  infer(c, { out_type }) {
    validateSparseTensor(c);
    c.setOutput(0, [3], out_type);
  },
});

/** Each row of a sparse tensor as three strings. */
export const SerializeManySparse = defineOp({
  name: "SerializeManySparse",
  attrs: { out_type: dtype("string") },
  infer(c, { out_type }) {
    c.setOutput(0, [c.dim(c.withRankAtLeast(validateSparseTensor(c).shape, 2), 0), 3], out_type);
  },
});

/** Deserializes a sparse tensor from triples of strings. */
export const DeserializeSparse = defineOp({
  name: "DeserializeSparse",
  attrs: { dtype: dtype() },
  outputs: () => 3,
  infer(c, { dtype }) {
    c.withValue(c.dim(c.input(0), -1), 3, "serialized_sparse axis -1 must be 3");
    setSparse(c, createSparseTensor(c, Shape.UNKNOWN), dtype);
  },
});

/** Deserializes a sparse tensor from one triple of strings for each row. */
export const DeserializeManySparse = { ...DeserializeSparse, name: "DeserializeManySparse" };
