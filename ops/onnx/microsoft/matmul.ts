/** Matrix products that are fused with transposes, scales and activations, or that work on integers. */

import {
  type AttributeValues,
  bool,
  defineOp,
  type Dim,
  type DType,
  type InferenceContext,
  type NoAttributes,
  type Op,
  Shape,
} from "../../../lib/rule/mod.ts";
import { ONE } from "../../common/nn/window.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { computeMatmulCost, matmul } from "../../common/shape/matmul.ts";
import { elementType } from "../shared/element_type.ts";
import {
  addConstraints,
  expectElementCount,
  expectScalars,
  expectShape,
  requirePositive,
} from "./operands.ts";
import { markScales, markWeight } from "../../common/builders/quantization.ts";

const A = ["B", "M", "K"], B = ["K", "N"];
const TRANSPOSES = { transA: bool(false), transB: bool(false) };

/** An input whose first axis may come before the batch: `[M, batch..., K]` is read as `[batch..., M, K]`. */
function readOperand(c: InferenceContext, i: number, isBatchSecond: boolean): Shape {
  const shape = c.input(i), dims = isBatchSecond && c.withRankAtLeast(shape, 3).dims;
  return dims ? new Shape(dims.slice(1).toSpliced(-1, 0, dims[0]!)) : shape;
}

/** A scaled product of operands that may be transposed. */
export const FusedMatMul = defineOp({
  name: "FusedMatMul",
  attrs: { ...TRANSPOSES, transBatchA: bool(false), transBatchB: bool(false) },
  infer(c, { transA: transposeA, transB: transposeB, transBatchA, transBatchB }) {
    const rank = c.input(0).rank;
    if ((transBatchA || transBatchB) && rank !== undefined) c.withRank(c.input(1), rank);
    const a = readOperand(c, 0, transBatchA), b = readOperand(c, 1, transBatchB);
    c.setOutput(0, matmul(c, a, b, { transposeA, transposeB }));
  },
  cost(c, { transA, transBatchA }) {
    const { dims } = readOperand(c, 0, transBatchA), inner = dims?.at(transA && dims.length > 1 ? -2 : -1);
    return c.output(0).dims && inner?.mul(c.numElements(c.output(0)));
  },
  example: { inputs: { A, B: ["B", "N", "K"] }, attrs: { transB: true } },
});

/** The same, and an activation. */
export const FusedMatMulActivation = { ...FusedMatMul, name: "FusedMatMulActivation" };
/** FusedMatMul's former name. */
export const TransposeMatMul = { ...FusedMatMul, name: "TransposeMatMul" };

/** A product of input 0 and the input at index `right`. */
const defineProduct = (
  name: string,
  getOutputType = (c: InferenceContext): DType | undefined => c.dtype(0),
  right = 1,
): Op<NoAttributes> =>
  defineOp({
    name,
    infer: (c) => c.setOutput(0, matmul(c, c.input(0), c.input(right)), getOutputType(c) ?? null),
    cost: (c) => computeMatmulCost(c),
    example: { inputs: right === 1 ? { A, B } : { A, scale_A: [], B } },
  });

/** Checks the scale, the zero point and the bias for the columns of input 1, which are at these input indices. */
function checkColumnInputs(c: InferenceContext, scale: number, zeroPoint: number, bias: number): void {
  const { dims } = c.input(1);
  if (!dims) return;
  if (dims.length < 2) return expectElementCount(c, bias, "bias", 1);
  const columns = dims.at(-1)!,
    perColumn = dims.length === 2 ? [[columns], [1, columns]] : [dims.with(-2, ONE)];
  expectShape(c, zeroPoint, "b_zero_point", [], [1], ...perColumn);
  // A scale that is not per column is multiplied with the result.
  if (c.hasInput(scale)) broadcastTo(c, c.input(scale), c.output(0), scale);
  expectElementCount(c, bias, "bias", columns);
}

/** A product, a bias and FastGelu. */
export const GemmFastGelu = defineProduct("GemmFastGelu");
/** Quantizes floats, and multiplies them by quantized weights. */
export const DynamicQuantizeMatMul = addConstraints(
  {
    ...defineProduct("DynamicQuantizeMatMul"),
    requiredInputs: [0, 1, 2],
    inputParameters: () => markScales(2, 3),
  },
  (c) => checkColumnInputs(c, 2, 3, 4),
);
/** A product of quantized tensors, as floats. */
export const MatMulIntegerToFloat = addConstraints(
  {
    ...defineProduct("MatMulIntegerToFloat", (c) => c.inputs[2]?.dtype),
    requiredInputs: [0, 1, 2, 3],
    inputParameters: () => markScales(2, 3, 4, 5),
  },
  (c) => {
    if (c.hasInput(2)) broadcastTo(c, c.input(2), c.output(0), 2);
    expectScalars(c, "a_zero_point", 4);
    checkColumnInputs(c, 3, 5, 6);
  },
);
/** A product in int8. */
export const QOrderedMatMul = {
  ...defineProduct("QOrderedMatMul", undefined, 2),
  requiredInputs: [0, 1, 2, 3, 4],
};
/** A product of 16-bit integers, whose sums are unsigned only if both operands are. */
export const MatMulInteger16 = defineProduct("MatMulInteger16", (c) => {
  const types = [c.dtype(0), c.dtype(1)];
  return types.includes("int16") ? "int32" : types.includes(undefined) ? undefined : "uint32";
});

/** The product of the matrices in input 0 and in `right`, to which a bias must broadcast. */
function computeGemmShape(
  c: InferenceContext,
  attrs: AttributeValues<typeof TRANSPOSES>,
  right: number,
  bias: number,
  left = c.input(0),
): Shape {
  const options = { transposeA: attrs.transA, transposeB: attrs.transB };
  const product = matmul(c, c.withRank(left, 2), c.withRank(c.input(right), 2), options);
  return c.hasInput(bias) ? broadcastTo(c, c.input(bias), product, bias) : product;
}

const computeGemmCost = (c: InferenceContext, { transA }: { transA: boolean }): Dim | undefined =>
  computeMatmulCost(c, transA);
const matrices = { A: ["M", "K"], B };

/** Gemm and an activation. */
export const FusedGemm = defineOp({
  name: "FusedGemm",
  attrs: TRANSPOSES,
  infer(c, attrs) {
    // The kernel reads a vector as one row.
    const left = c.input(0).rank === 1 ? c.concatenate([1], c.input(0)) : c.input(0);
    c.setOutput(0, computeGemmShape(c, attrs, 1, 2, left));
  },
  cost: computeGemmCost,
  example: { inputs: matrices },
});

/** Gemm of 8-bit floats. */
export const GemmFloat8 = defineOp({
  name: "GemmFloat8",
  attrs: { ...TRANSPOSES, dtype: elementType("float32") },
  infer: (c, attrs) => c.setOutput(0, computeGemmShape(c, attrs, 1, 2), attrs.dtype),
  cost: computeGemmCost,
  example: { inputs: matrices },
});

/** Gemm of quantized matrices. The result is float32 unless it has a zero point. */
export const QGemm = defineOp({
  name: "QGemm",
  requiredInputs: [0, 1, 2, 3, 4, 5],
  inputParameters: (c) => ({ ...markScales(1, 2, 4, 5, 7, 8), ...markWeight(c, 6) }),
  attrs: TRANSPOSES,
  infer(c, attrs) {
    const product = computeGemmShape(c, attrs, 3, 6), scale = c.inputs[4]?.shape.dims;
    expectScalars(c, "a scale or zero point", 1, 2, 7, 8);
    expectShape(c, 4, "b_scale", [], [1], [c.dim(product, 1)]);
    if (scale) expectShape(c, 5, "b_zero_point", scale);
    c.setOutput(0, product, c.hasInput(8) ? c.dtype(8) ?? null : "float32");
  },
  cost: computeGemmCost,
  example: { inputs: { A: matrices.A, a_scale: [], a_zero_point: [], B } },
});

/** The product of a sparse matrix and a dense one. */
export const SparseToDenseMatMul = defineOp({
  name: "SparseToDenseMatMul",
  attrs: TRANSPOSES,
  infer: (c, attrs) => c.setOutput(0, computeGemmShape(c, attrs, 1, 2), c.dtype(1) ?? null),
  example: { inputs: matrices },
});

/** The distance from each row of one matrix to each row of another. */
export const CDist = defineOp({
  name: "CDist",
  infer(c) {
    c.setOutput(0, computeGemmShape(c, { transA: false, transB: true }, 1, 2));
    requirePositive(c, { "A axis 1": c.input(0).at(1) });
  },
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { A: matrices.A, B: ["N", "K"] } },
});
