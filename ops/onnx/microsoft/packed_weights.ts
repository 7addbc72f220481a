/** Products with weights that are packed into bytes, so that attributes or inputs give their shape. */

import {
  bool,
  count,
  defineOp,
  type Dim,
  type InferenceContext,
  int,
  listIndices,
  type NoAttributes,
  type Op,
  optional,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { computeMatmulCost, matmul } from "../../common/shape/matmul.ts";
import { expectMinElementCount, expectShape } from "./operands.ts";
import { markScales } from "../../common/builders/quantization.ts";

const A = ["B", "M", "K"];
const example = { inputs: { A }, attrs: { K: "K", N: "N" } };
const SIZES = { K: count(), N: count() };
const BLOCK_ATTRS = { ...SIZES, block_size: optional(count()) };

/** The shape of input 0 times weights `[K, N]`. */
const multiplyByWeights = (c: InferenceContext, K: Dim, N: Dim): Shape =>
  matmul(c, c.input(0), c.matrix(K, N));

/** `otherInputs` gives the parameters of the quantized inputs after the weights. */
const definePackedProduct = (
  name: string,
  otherInputs: Readonly<Record<number, 0 | null>>,
): Op<typeof SIZES> =>
  defineOp({
    name,
    attrs: SIZES,
    infer: (c, { K, N }) => c.setOutput(0, multiplyByWeights(c, K, N)),
    inputParameters: (_, { K, N }) => ({ 1: K.mul(N), ...otherInputs }),
    cost: (c) => computeMatmulCost(c),
    example,
  });

/** A product with weights `[K, N]` of 2 to 8 bits, which are quantized in blocks. */
export const MatMulNBits = defineOp({
  name: "MatMulNBits",
  requiredInputs: [0, 1, 2],
  inputParameters: (_, { K, N }) => ({ 1: K.mul(N), ...markScales(2, 3, 4) }),
  attrs: { ...BLOCK_ATTRS, bits: int(4), weight_prepacked: int(0) },
  infer(c, { K, N, block_size, bits, weight_prepacked }) {
    c.setOutput(0, multiplyByWeights(c, K, N));
    expectShape(c, 5, "bias", [N]);
    if (!block_size) return;
    if (![2, 4, 8].includes(bits)) c.fail(`bits must be 2, 4 or 8, but is ${bits}`);
    const blocks = K.ceilDiv(block_size);
    if (weight_prepacked === 0) expectShape(c, 1, "B", [N, blocks, block_size.mul(bits).floorDiv(8)]);
    expectShape(c, 2, "scales", [N, blocks], [N.mul(blocks)]);
    // Zero points are packed like the weights, or have the type of the scales.
    const zeroPointType = c.inputs[3]?.dtype;
    const columns = zeroPointType === "uint8" ? blocks.mul(bits).ceilDiv(8) : blocks;
    if (zeroPointType) expectShape(c, 3, "zero_points", [N, columns], [N.mul(columns)]);
    expectShape(c, 4, "g_idx", [K], [blocks.mul(block_size)]);
  },
  cost: (c) => computeMatmulCost(c),
  example,
});
/** The same, plus a quantized low-rank adapter. */
export const MatMulNBitsQLoRA = {
  ...definePackedProduct("MatMulNBitsQLoRA", { ...markScales(2, 4, 6), 3: null, 5: null }),
  requiredInputs: [0, 1, 2, 3, 4, 5, 6],
};
/** A product with weights in a named packed format. */
export const MatMulPacked = { ...definePackedProduct("MatMulPacked", markScales(2)), requiredInputs: [0, 1] };

/** A product with the 4-bit weights of bitsandbytes. Without `transB` it runs backwards, from `N` to `K`. */
export const MatMulBnb4 = defineOp({
  name: "MatMulBnb4",
  requiredInputs: [0, 1, 2],
  inputParameters: (_, { K, N }) => ({ 1: K.mul(N), 2: 0 }),
  attrs: { ...BLOCK_ATTRS, transB: bool(true) },
  infer(c, { K, N, transB, block_size }) {
    c.setOutput(0, transB ? multiplyByWeights(c, K, N) : multiplyByWeights(c, N, K));
    expectMinElementCount(c, 1, "B", K.mul(N).ceilDiv(2));
    if (block_size) expectMinElementCount(c, 2, "absmax", K.mul(N).ceilDiv(block_size));
  },
  cost: (c) => computeMatmulCost(c),
  example,
});

/** A product with 4-bit weights whose shape is in an input. */
export const MatMulFpQ4 = defineOp({
  name: "MatMulFpQ4",
  requiredInputs: [0, 1, 2],
  inputParameters: (c) => ({ 1: c.numElements(c.shapeFromTensor(2)) }),
  infer: (c) => c.setOutput(0, matmul(c, c.input(0), c.shapeFromTensor(2))),
  cost: (c) => computeMatmulCost(c),
  example: { inputs: { A, B: null, B_shape: { values: ["K", "N"] } } },
});

/** `scaleCount` scales follow the weights, and the last of them is optional. */
const defineSmallFloatProduct = (
  name: string,
  perByte: number,
  scaleCount: number,
): Op<NoAttributes> =>
  defineOp({
    name,
    requiredInputs: listIndices(scaleCount + 1),
    infer(c) {
      const [N, bytes] = c.withRank(c.input(1), 2).dims as [Dim, Dim];
      c.setOutput(0, multiplyByWeights(c, bytes.mul(perByte), N));
    },
    cost: (c) => computeMatmulCost(c),
    inputParameters: (c) => ({
      1: c.numElements(c.input(1)).mul(perByte),
      ...markScales(...listIndices(scaleCount).map((i) => i + 2)),
    }),
    example: { inputs: { A: ["M", `${perByte}*K`], B: ["N", "K"] } },
  });

/** A product with weights `[N, K/2]` that hold two 4-bit floats in each byte. */
export const MatMulBlockQuantizedFp4Weight = defineSmallFloatProduct("MatMulBlockQuantizedFp4Weight", 2, 3);
/** A product with weights `[N, K]` of 8-bit floats. */
export const MatMulBlockQuantizedFp8Weight = defineSmallFloatProduct("MatMulBlockQuantizedFp8Weight", 1, 2);

/** The gate and the up projection of a feed-forward block, and optionally the sum that they read. */
export const MatMulNBitsMlp = defineOp({
  name: "MatMulNBitsMlp",
  requiredInputs: [0, 3, 4, 6, 7],
  inputParameters: (_, { K, N }) => ({ 3: K.mul(N), 6: K.mul(N), ...markScales(4, 7) }),
  attrs: SIZES,
  infer(c, { K, N }) {
    c.setOutput(0, multiplyByWeights(c, K, N));
    c.setOutput(1, c.input(0));
  },
  cost: (c) => computeMatmulCost(c)?.mul(2),
  example,
});

/** The projections of queries, keys and values, and optionally the sum that they read. */
export const MatMulNBitsQkv = defineOp({
  name: "MatMulNBitsQkv",
  requiredInputs: [0, 2, 3, 4, 6, 7, 9, 10],
  inputParameters: (_, { K, Nq, Nkv }) => ({
    3: K.mul(Nq),
    6: K.mul(Nkv),
    9: K.mul(Nkv),
    ...markScales(4, 7, 10),
  }),
  attrs: { K: count(), Nq: count(), Nkv: count() },
  outputs: () => 3,
  infer: (c, { K, Nq, Nkv }) =>
    [Nq, Nkv, Nkv, K].forEach((N, i) => c.setOutput(i, multiplyByWeights(c, K, N))),
  cost: (c, { Nq, Nkv }) => c.input(0).dims && c.numElements(c.input(0)).mul(Nq.add(Nkv.mul(2))),
  example: { inputs: { A }, attrs: { K: "K", Nq: "Q", Nkv: "V" } },
});
