/** Matrix products: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { bool, count, defineOp, optional } from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { splitSquareMatrices } from "../../common/shape/batched_matrix.ts";
import { computeEinsumCost, einsum, equation } from "../../common/shape/einsum.ts";
import { expectDim, readRankBetween } from "../../common/shape/input_axes.ts";
import { computeMatmulCost, matmul } from "../../common/shape/matmul.ts";

/** Multiplies the last axis by weights `[out-size, inputs]`, and adds a bias. */
export const FullyConnected = defineOp({
  name: "FullyConnected",
  attrs: { "out-size": optional(count()) },
  infer(c, attrs) {
    const weights = c.withRank(c.input(1), 2), rows = weights.dims[0]!;
    const size = c.merge(attrs["out-size"] ?? rows, rows, "the weights must have out-size rows", {
      operand: 1,
      axis: 0,
    });
    const rank = c.inputs[2]?.shape.rank;
    if (rank !== undefined) {
      expectInput(c, 2, rank === 2 ? [1, size] : [size], "each output must have a bias");
    }
    c.setOutput(0, matmul(c, c.input(0), c.replaceDim(weights, 0, size), { transposeB: true }));
  },
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { data: ["N", "C"], weights: ["K", "C"], bias: ["K"] } },
});

/** NumPy's `matmul`, after transposing the last two axes of either operand that is not a vector. */
export const MatMul = defineOp({
  name: "MatMul",
  attrs: { transpose_a: bool(false), transpose_b: bool(false) },
  infer(c, { transpose_a: transposeA, transpose_b: transposeB }) {
    c.setOutput(0, matmul(c, c.input(0), c.input(1), { transposeA, transposeB }));
  },
  cost: (c, { transpose_a }) => computeMatmulCost(c, transpose_a),
  example: { inputs: { A: ["B", "M", "K"], B: ["N", "K"] }, attrs: { transpose_b: true } },
});

/** A product for each group, with weights `[G, N, K]`. The rows of a matrix are assigned to groups by input 2. */
export const GroupedMatMul = defineOp({
  name: "GroupedMatMul",
  infer(c) {
    const a = readRankBetween(c, 0, 2, 3), b = c.withRank(c.input(1), 3);
    if (a.rank === 3) expectDim(c, 0, 0, c.dim(b, 0), "both operands must have the same number of groups");
    if (a.rank === 2) c.withRank(c.input(2), 1);
    c.setOutput(0, matmul(c, a, c.subshape(b, 1), { transposeB: true }));
  },
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { mat_a: ["G", "M", "K"], mat_b: ["G", "N", "K"] } },
});

export const Einsum = defineOp({
  name: "Einsum",
  attrs: { equation: equation() },
  infer: (c, attrs) => c.setOutput(0, einsum(c, c.inputShapes(), attrs.equation, true)),
  cost: (c, attrs) => computeEinsumCost(c, c.inputShapes(), attrs.equation, true),
  example: { inputs: { a: ["B", "M", "K"], b: ["B", "K", "N"] }, attrs: { equation: "bij,bjk->bik" } },
});

export const Inverse = defineOp({
  name: "Inverse",
  infer(c) {
    splitSquareMatrices(c, c.input(0));
    c.setOutput(0, c.input(0));
  },
});
