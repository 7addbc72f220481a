/** Matrix products: https://www.tensorflow.org/api_docs/python/tf/raw_ops/BatchMatMulV2 */

import {
  type AttributeValues,
  bool,
  defineOp,
  type DType,
  dtype,
  type InferenceContext,
  type Op,
  optional,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { withChannelVectors } from "../../common/nn/normalization.ts";
import { computeEinsumCost, einsum, equation } from "../../common/shape/einsum.ts";
import { type BatchCombiner, computeMatmulCost, matmul, mergeBatches } from "../../common/shape/matmul.ts";
import { defineQuantizedOp } from "../shared/builders.ts";
import { FUSED_ATTRS, getFusedVectors } from "./conv_shared.ts";

const TRANSPOSES = { transpose_a: bool(false), transpose_b: bool(false) };
const MATRIX_ATTRS = { ...TRANSPOSES, ...FUSED_ATTRS };
const example = { inputs: { a: ["M", "K"], b: ["K", "N"] } };

function multiplyMatrices(c: InferenceContext, attrs: AttributeValues<typeof TRANSPOSES>): Shape {
  const options = { transposeA: attrs.transpose_a, transposeB: attrs.transpose_b };
  return matmul(c, c.withRank(c.input(0), 2), c.withRank(c.input(1), 2), options);
}

const defineMatMul = (name: string, type?: DType): Op<typeof MATRIX_ATTRS> =>
  defineOp({
    name,
    attrs: MATRIX_ATTRS,
    infer(c, attrs) {
      const y = withChannelVectors(c, multiplyMatrices(c, attrs), 1, getFusedVectors(c, attrs.fused_ops));
      c.setOutput(0, y, type);
    },
    cost: (c, { transpose_a }) => computeMatmulCost(c, transpose_a),
    example,
  });

/** The product of two matrices, either of them transposed. */
export const MatMul = defineMatMul("MatMul");
/** `MatMul` with a bias and an activation. */
export const _FusedMatMul = defineMatMul("_FusedMatMul");
/** `MatMul` for dense matrices with many zeros. */
export const SparseMatMul = defineMatMul("SparseMatMul", "float32");

/** `MatMul` on quantized tensors, and the range of its result. */
export const QuantizedMatMul = defineQuantizedOp({
  name: "QuantizedMatMul",
  attrs: { ...TRANSPOSES, Toutput: dtype("qint32") },
  infer: (c, attrs) => c.setOutput(0, multiplyMatrices(c, attrs), attrs.Toutput),
  cost: (c, { transpose_a }) => computeMatmulCost(c, transpose_a),
  example,
});

const BATCH_ATTRS = { adj_x: bool(false), adj_y: bool(false), Tout: optional(dtype()) };

const defineBatchMatMul = (name: string, batch?: BatchCombiner): Op<typeof BATCH_ATTRS> =>
  defineOp({
    name,
    attrs: BATCH_ATTRS,
    infer(c, { adj_x, adj_y, Tout }) {
      let x = c.withRankAtLeast(c.input(0), 2), y = c.withRankAtLeast(c.input(1), 2);
      const rank = batch && (x.rank ?? y.rank);
      if (rank) [x, y] = [c.withRank(x, rank), c.withRank(y, rank)];
      c.setOutput(0, matmul(c, x, y, { transposeA: adj_x, transposeB: adj_y, batch }), Tout);
    },
    cost: (c, { adj_x }) => computeMatmulCost(c, adj_x),
    example: { inputs: { x: ["B", "M", "K"], y: ["B", "K", "N"] } },
  });

/** Products of matrices under equal batch axes. */
export const BatchMatMul = defineBatchMatMul("BatchMatMul", mergeBatches);
/** Products of matrices under batch axes that broadcast. */
export const BatchMatMulV2 = defineBatchMatMul("BatchMatMulV2");
/** `BatchMatMulV2` with a choice of the result's type. */
export const BatchMatMulV3 = defineBatchMatMul("BatchMatMulV3");

/** Einstein summation. A label that the result repeats makes a diagonal. */
export const Einsum = defineOp({
  name: "Einsum",
  attrs: { equation: equation() },
  infer: (c, { equation }) => c.setOutput(0, einsum(c, c.inputShapes(), equation, false)),
  cost: (c, { equation }) => computeEinsumCost(c, c.inputShapes(), equation, false),
  example: { ...example, attrs: { equation: "mk,kn->mn" } },
});
