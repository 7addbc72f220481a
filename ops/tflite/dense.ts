/** Matrix products and lookups: https://www.tensorflow.org/mlir/tfl_ops */

import { bool, defineOp, type Dim, oneOf } from "../../lib/rule/mod.ts";
import { expectInput } from "../common/shape/constraints.ts";
import { computeGatherShape } from "../common/shape/gather.ts";
import {
  expectDim,
  readRankBetween,
  requireDimAtLeast,
  requireDimAtMost,
} from "../common/shape/input_axes.ts";
import { computeMatmulCost, matmul } from "../common/shape/matmul.ts";
import { readShapeVector, readVectorLength } from "../common/shape/operands.ts";
import { ACTIVATION, OUTPUT_DTYPE } from "./shared.ts";

/** A dense layer with weights `[units, K]`. Without `keep_num_dims`, the input is read as rows of `K` elements. */
export const FULLY_CONNECTED = defineOp({
  name: "FULLY_CONNECTED",
  attrs: { keep_num_dims: bool(false), ...ACTIVATION, ...OUTPUT_DTYPE },
  infer(c, { keep_num_dims, output_dtype }) {
    const input = c.input(0), [units, depth] = c.withRank(c.input(1), 2).dims as [Dim, Dim];
    const reason = "the bias must have one element for each unit";
    if (c.hasInput(2)) c.merge(units, c.numElements(c.input(2)), reason, { operand: 2 });
    if (keep_num_dims && input.dims) {
      expectDim(c, 0, -1, depth, "the input's last axis must equal weights axis 1");
    }
    if (!keep_num_dims) requireDimAtLeast(c, 1, 1, 1, "the weights must read an element");
    // The kernel ignores the elements of an incomplete last row.
    const shape = keep_num_dims
      ? c.replaceDim(input, -1, units)
      : [c.divide(c.numElements(input), depth), units];
    c.setOutput(0, shape, output_dtype);
    // Shuffled weights need a workspace, which is a second output.
    c.setOutput(1, input);
  },
  cost: (c) => c.output(0).dims && c.input(1).dims && c.numElements(c.output(0)).mul(c.dim(c.input(1), 1)),
  example: { inputs: { input: ["N", "T", "K"], weights: ["M", "K"] } },
});

/** Products of matrices under batch axes that broadcast. */
export const BATCH_MATMUL = defineOp({
  name: "BATCH_MATMUL",
  attrs: { adj_x: bool(false), adj_y: bool(false), ...OUTPUT_DTYPE },
  infer(c, { adj_x, adj_y, output_dtype }) {
    const [x, y] = [0, 1].map((i) => readRankBetween(c, i, 2, 5));
    c.setOutput(0, matmul(c, x!, y!, { transposeA: adj_x, transposeB: adj_y }), output_dtype);
  },
  cost: (c, { adj_x }) => computeMatmulCost(c, adj_x),
  example: { inputs: { x: ["B", "M", "K"], y: ["B", "K", "N"] } },
});

const IDS = { shape: ["N"], dtype: "int32" };

/** The rows of input 1 at the indices in input 0, dequantized if `output_dtype` is a float. */
export const EMBEDDING_LOOKUP = defineOp({
  name: "EMBEDDING_LOOKUP",
  attrs: OUTPUT_DTYPE,
  infer(c, { output_dtype }) {
    c.withRank(c.input(0), 1);
    const table = c.withRankAtLeast(c.input(1), 2);
    const shape = computeGatherShape(c, table, { indices: 0, axis: 0, range: "positive" });
    c.setOutput(0, shape, output_dtype ?? c.dtype(1) ?? null);
  },
  example: { inputs: { lookup: IDS, value: ["V", "D"] } },
});

/** Weighted sums of embeddings over the last axis of a sparse tensor of ids. */
export const EMBEDDING_LOOKUP_SPARSE = defineOp({
  name: "EMBEDDING_LOOKUP_SPARSE",
  infer(c) {
    const idCount = readVectorLength(c, 0);
    expectInput(c, 1, [idCount, readVectorLength(c, 2)], "each id must have an index into dense_shape");
    expectInput(c, 3, [idCount], "each id must have a weight");
    const rows = c.subshape(readShapeVector(c, 2), 0, -1);
    c.setOutput(0, c.concatenate(rows, c.subshape(c.withRankAtLeast(c.input(4), 2), 1)), "float32");
  },
  example: {
    inputs: {
      ids: IDS,
      indices: { shape: ["N", 2], dtype: "int32" },
      dense_shape: { values: ["B", "L"] },
      weights: ["N"],
      value: ["V", "D"],
    },
  },
});

/** The rows of the values whose keys match, and whether each was found. */
export const HASHTABLE_LOOKUP = defineOp({
  name: "HASHTABLE_LOOKUP",
  outputs: () => 2,
  infer(c) {
    const lookupCount = readVectorLength(c, 0), values = c.withRankAtLeast(c.input(2), 1);
    expectInput(c, 1, [c.dim(values, 0)], "each row of the values must have a key");
    c.setOutput(0, c.replaceDim(values, 0, lookupCount), c.dtype(2) ?? null);
    c.setOutput(1, [lookupCount], "uint8");
  },
  example: { inputs: { lookup: IDS, keys: { shape: ["V"], dtype: "int32" }, values: ["V", "D"] } },
});

/** Locality-sensitive hashes: one for each function, or under `DENSE` one for each bit. */
export const LSH_PROJECTION = defineOp({
  name: "LSH_PROJECTION",
  attrs: { type: oneOf("SPARSE", "DENSE") },
  infer(c, { type }) {
    const hash = c.withRank(c.input(0), 2), rows = c.dim(c.withRankAtLeast(c.input(1), 1), 0);
    requireDimAtMost(c, 0, 1, 32, "a hash function may have at most 32 bits");
    requireDimAtLeast(c, 1, 0, 1, "the input must have a row");
    expectInput(c, 2, [rows], "each row of the input must have a weight");
    c.setOutput(0, [type === "DENSE" ? c.numElements(hash) : c.dim(hash, 0)], "int32");
  },
  example: { inputs: { hash: ["F", "B"], input: ["N", "C"] } },
});

/** The skip-grams of a sentence. */
export const SKIP_GRAM = defineOp({
  name: "SKIP_GRAM",
  infer: (c) =>
    c.setOutput(0, [c.freshDim({ name: "grams", reason: "it depends on the words of the text" })], "string"),
});
