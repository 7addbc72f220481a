/** Matrix products: https://onnx.ai/onnx/operators/onnx__MatMul.html */

import { bool, defineOp, type Dim } from "../../../../lib/rule/mod.ts";
import { expectInput } from "../../../common/shape/constraints.ts";
import { broadcastTo } from "../../../common/shape/broadcast.ts";
import { computeEinsumCost, einsum, equation } from "../../../common/shape/einsum.ts";
import { computeMatmulCost, foldMatmul, matmul } from "../../../common/shape/matmul.ts";
import { createScaleInputs, requirePerColumn, requirePerTensor } from "../../shared/quantization.ts";
import { markScales } from "../../../common/builders/quantization.ts";

const A = ["B", "M", "K"], B = ["K", "N"];

/** NumPy's `matmul`. */
export const MatMul = defineOp({
  name: "MatMul",
  infer(c) {
    c.setOutput(0, matmul(c, c.input(0), c.input(1)));
    foldMatmul(c, { a: 0, b: 1 });
  },
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { A, B } },
});

/** A product of 8-bit integers, summed in int32. */
export const MatMulInteger = defineOp({
  name: "MatMulInteger",
  inputParameters: () => markScales(2, 3),
  infer(c) {
    c.setOutput(0, matmul(c, c.input(0), c.input(1)), "int32");
    requirePerTensor(c, [2]);
    requirePerColumn(c, [3], 1);
  },
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { A, B } },
});

/** A product of quantized tensors, with a quantized result. */
export const QLinearMatMul = defineOp({
  name: "QLinearMatMul",
  requiredInputs: [0, 1, 2, 3, 4, 5, 6, 7],
  inputParameters: () => markScales(1, 2, 4, 5, 6, 7),
  infer(c) {
    c.setOutput(0, matmul(c, c.input(0), c.input(3)), c.dtype(7) ?? null);
    requirePerTensor(c, [1, 2, 6, 7]);
    requirePerColumn(c, [4, 5], 3);
  },
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { a: A, ...createScaleInputs("a"), b: B, ...createScaleInputs("b", "y") } },
});

/** A product of two matrices, either of them transposed, plus a bias that broadcasts. */
export const Gemm = defineOp({
  name: "Gemm",
  requiredInputs: (opset) => opset < 11 ? [0, 1, 2] : [0, 1],
  attrs: { transA: bool(false), transB: bool(false) },
  infer(c, { transA, transB }) {
    // onnxruntime takes a vector for one row, which `linear(x.squeeze())` needs at a batch of 1.
    const { dims } = c.input(0),
      given = c.opset < 29 && dims?.length === 1 ? c.matrix(1, dims[0]) : c.input(0);
    const a = c.opset < 29 ? c.withRank(given, 2) : given;
    const product = matmul(c, a, c.withRank(c.input(1), 2), { transposeA: transA, transposeB: transB });
    c.setOutput(0, c.hasInput(2) ? broadcastTo(c, c.input(2), product, 2) : product);
  },
  cost: (c, { transA }) => computeMatmulCost(c, transA),
  example: { inputs: { A: ["M", "K"], B, C: ["N"] } },
});

/** Multiplies each row by the matrices of the groups (experts) that it selects. */
export const GroupedMatMul = defineOp({
  name: "GroupedMatMul",
  attrs: { transB: bool(false) },
  infer(c, { transB }) {
    const weights = c.withRank(c.input(1), 3), groups = weights.dims[0]!;
    const product = matmul(c, c.withRank(c.input(0), 2), c.subshape(weights, 1), { transposeB: transB });
    const [rows, columns] = product.dims as [Dim, Dim], indices = c.withRank(c.input(2), 2);
    c.requireElements(2, 0, groups.sub(1), "a row must select a group that exists");
    expectInput(c, 3, [groups, columns], "each group must have a bias");
    const rowCount = c.merge(rows, indices.dims[0]!, "group_indices axis 0 must equal input axis 0");
    c.setOutput(0, [rowCount, indices.dims[1], columns]);
  },
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { input: ["M", "K"], weights: ["G", "K", "N"], group_indices: ["M", "S"] } },
});

/** Einstein summation. A labelled axis of size 1 broadcasts. */
export const Einsum = defineOp({
  name: "Einsum",
  attrs: { equation: equation() },
  infer(c, { equation }) {
    if (new Set(equation.result).size < equation.result.length) c.fail("the result cannot repeat a label");
    c.setOutput(0, einsum(c, c.inputShapes(), equation, true));
  },
  cost: (c, { equation }) => computeEinsumCost(c, c.inputShapes(), equation, true),
  example: { inputs: { A, B }, attrs: { equation: "bmk,kn->bmn" } },
});
