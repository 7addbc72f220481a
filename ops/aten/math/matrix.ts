/** Matrix products and distances: https://docs.pytorch.org/docs/stable/torch.html#blas-and-lapack-operations */

import {
  and,
  bool,
  type Condition,
  dtype,
  eq,
  type InferenceContext,
  int,
  ne,
  type Op,
  optional,
  or,
} from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { broadcast, broadcastTo } from "../../common/shape/broadcast.ts";
import { computeContractionCost, contractAxes, getInnerAxes } from "../../common/shape/contraction.ts";
import * as contraction from "../../common/shape/einsum.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import * as products from "../../common/shape/matmul.ts";
import { computeKronShape } from "../../common/shape/numpy.ts";
import { computeReducedShape } from "../../common/shape/reduce.ts";
import { defineAtenOp } from "../shared/define.ts";
import { getDims, getRank, requireRank, requireShape } from "../shared/operands.ts";
import { promoteInputs, toFloat } from "../shared/promotion.ts";

const OUT_DTYPE = { out_dtype: optional(dtype()) };
const EXAMPLE_DIMS = [["B", "M", "K"], ["B", "K", "N"]];

/** The product of the last two `operands`, of ranks `ranks`. A third operand comes first, and is added. */
function defineProductOp(
  names: string,
  operands: string,
  ranks: [number, number],
  sumsBatch = false,
): Op<typeof OUT_DTYPE> {
  const operandNames = operands.split(", "), first = operandNames.length - 2;
  const factors = ranks.map((rank, i) => rank === 1 ? ["K"] : EXAMPLE_DIMS[i]!.slice(-rank));
  const shapes = first ? [[], ...factors] : factors;
  return defineAtenOp({
    names,
    operands,
    attrs: OUT_DTYPE,
    acceptsUnknownRank: true,
    example: { inputs: Object.fromEntries(operandNames.map((name, i) => [name, shapes[i]])) },
    infer(c, { out_dtype }) {
      const [a, b] = ranks.map((rank, i) => c.withRank(c.input(first + i), rank));
      const options = { batch: products.mergeBatches, operand: operandNames.at(-1) };
      const shape = c.subshape(products.matmul(c, a!, b!, options), +sumsBatch);
      c.setOutput(0, first ? broadcastTo(c, c.input(0), shape, 0) : shape, out_dtype ?? c.dtype(first));
    },
    cost: (c) =>
      sumsBatch
        ? c.numElements(c.input(1)).mul(c.dim(c.input(2), -1))
        : products.computeMatmulCost(c, false, first),
  });
}

export const mm = defineProductOp("mm", "self, mat2", [2, 2]);
export const bmm = defineProductOp("bmm", "self, mat2", [3, 3]);
export const mv = defineProductOp("mv", "self, vec", [2, 1]);
export const dot = defineProductOp("dot", "self, tensor", [1, 1]);
export const vdot = defineProductOp("vdot", "self, other", [1, 1]);
export const addmm = defineProductOp("addmm addmm_", "self, mat1, mat2", [2, 2]);
export const addmv = defineProductOp("addmv addmv_", "self, mat, vec", [2, 1]);
export const baddbmm = defineProductOp("baddbmm baddbmm_", "self, batch1, batch2", [3, 3]);
export const addbmm = defineProductOp("addbmm addbmm_", "self, batch1, batch2", [3, 3], true);

export const matmul = defineAtenOp({
  names: "matmul linalg_matmul",
  operands: "self, other",
  acceptsUnknownRank: true,
  example: { inputs: { self: ["B", "M", "K"], other: ["K", "N"] } },
  infer: (c) => c.setOutput(0, products.matmul(c, c.input(0), c.input(1))),
  cost: (c) => products.computeMatmulCost(c),
});

export const linear = defineAtenOp({
  names: "linear",
  operands: "input, weight, bias",
  example: {
    inputs: { input: ["N", "in_features"], weight: ["out_features", "in_features"], bias: ["out_features"] },
  },
  infer(c) {
    const dims = requireRank(c, 0, 1, Infinity), weight = requireRank(c, 1, 1, 2);
    expectDim(c, 0, -1, weight.at(-1)!, "the input's last axis must equal the weight's in_features");
    const shape = c.makeShape([...dims.slice(0, -1), ...weight.slice(0, -1)]);
    c.setOutput(0, c.hasInput(2) ? broadcastTo(c, c.input(2), shape, "bias") : shape);
  },
  cost: (c) => c.numElements([...getDims(c).slice(0, -1), ...getDims(c, 1)]),
});

export const bilinear = defineAtenOp({
  names: "bilinear",
  operands: "input1, input2, weight, bias",
  example: { inputs: { input1: ["N", "A"], input2: ["N", "B"], weight: ["M", "A", "B"] } },
  infer(c) {
    const [outputs, a, b] = requireRank(c, 2, 3), batch = getDims(c).slice(0, -1);
    requireShape(c, 0, [...batch, a!], "input1");
    requireShape(c, 1, [...batch, b!], "input2");
    requireShape(c, 3, [outputs!], "bias");
    c.setOutput(0, [...batch, outputs]);
  },
  cost: (c) => c.numElements([...getDims(c).slice(0, -1), ...getDims(c, 2)]),
});

export const outer = defineAtenOp({
  names: "outer ger",
  operands: "self, vec2",
  infer: (c) => c.setOutput(0, [...requireRank(c, 0, 1), ...requireRank(c, 1, 1)], promoteInputs(c) ?? null),
});

export const addr = defineAtenOp({
  names: "addr addr_",
  operands: "self, vec1, vec2",
  infer(c) {
    const shape = c.concatenate(requireRank(c, 1, 1), requireRank(c, 2, 1));
    c.setOutput(0, broadcastTo(c, c.input(0), shape, 0), promoteInputs(c) ?? null);
  },
});

export const inner = defineAtenOp({
  names: "inner",
  operands: "self, other",
  infer: (c) => c.setOutput(0, contractAxes(c, getInnerAxes(c))),
  cost: (c) => computeContractionCost(c, getInnerAxes(c)[0]),
});

export const kron = defineAtenOp({
  names: "kron",
  operands: "self, other",
  infer: (c) => c.setOutput(0, computeKronShape(c.input(0), c.input(1)), promoteInputs(c) ?? null),
});

export const tensordot = defineAtenOp({
  names: "tensordot",
  operands: "self, other",
  attrs: { dims_self: axisList(), dims_other: axisList() },
  infer: (c, { dims_self, dims_other }) =>
    c.setOutput(0, contractAxes(c, [dims_self, dims_other], { broadcasts: true })),
  cost: (c, { dims_self }) => computeContractionCost(c, dims_self),
});

const ELLIPSIS = "...";

export const einsum = defineAtenOp({
  names: "einsum",
  operands: "tensors",
  attrs: { equation: contraction.equation() },
  example: { inputs: { a: ["B", "M", "K"], b: ["B", "K", "N"] }, attrs: { equation: "bij,bjk->bik" } },
  infer(c, { equation }) {
    // PyTorch sums over an ellipsis that the result omits.
    const { operands, result } = equation, isSummed = !result.includes(ELLIPSIS);
    const complete = { operands, result: isSummed ? [...result, ELLIPSIS] : result };
    const shape = contraction.einsum(c, c.inputShapes(), complete, true);
    c.setOutput(0, isSummed ? c.subshape(shape, 0, result.length) : shape, promoteInputs(c) ?? null);
  },
  cost: (c, { equation }) => contraction.computeEinsumCost(c, c.inputShapes(), equation, true),
});

export const linalg_multi_dot = defineAtenOp({
  names: "linalg_multi_dot chain_matmul",
  operands: "tensors|matrices",
  infer: (c) => c.setOutput(0, c.inputShapes(1).reduce((a, b) => products.matmul(c, a, b), c.input(0))),
});

export const linalg_cross = defineAtenOp({
  names: "linalg_cross",
  operands: "self, other",
  attrs: { dim: int(-1) },
  infer(c, { dim }) {
    requireRank(c, 1, getRank(c));
    for (const i of [0, 1]) expectDim(c, i, dim, 3, "a cross product needs vectors of length 3");
    c.setOutput(0, broadcastInputs(c));
  },
});
export const cross = defineAtenOp({
  names: "cross",
  operands: "self, other",
  attrs: { dim: optional(int()) },
  infer(c, { dim }) {
    if (dim !== undefined) return linalg_cross.infer!(c, { dim });
    // The default is the first axis of `self` whose dimension is 3.
    const other = requireRank(c, 1, getRank(c));
    const isValid = getDims(c).reduceRight<Condition>(
      (onLaterAxis, size, axis) => or(and(eq(size, 3), eq(other[axis]!, 3)), and(ne(size, 3), onLaterAxis)),
      false,
    );
    c.require(isValid, "without dim, self and other must have an axis whose dimension is 3", getDims(c));
    c.setOutput(0, broadcastInputs(c));
  },
});

export const cdist = defineAtenOp({
  names: "cdist _cdist_forward",
  operands: "x1, x2",
  example: { inputs: { x1: ["B", "P", "M"], x2: ["B", "R", "M"] } },
  infer(c) {
    const [a, b] = [0, 1].map((i) => c.withRankAtLeast(c.input(i), 2));
    c.setOutput(0, products.matmul(c, a!, b!, { transposeB: true }));
  },
});

export const pdist = defineAtenOp({
  names: "pdist _pdist_forward",
  example: { inputs: { self: ["N", "M"] } },
  infer(c) {
    const rows = requireRank(c, 0, 2)[0]!;
    c.setOutput(0, [rows.mul(rows.sub(1)).floorDiv(2)]);
  },
});

/** Sets output 0 to the broadcast of two inputs, reduced along `axis`. */
function reduceBroadcast(c: InferenceContext, axis: number, keepsAxis = false, promote = toFloat): void {
  const shape = broadcast(c, c.input(0), c.input(1)), dtype = promote(promoteInputs(c, [], 0, 2));
  c.setOutput(0, shape.rank ? computeReducedShape(c, shape, [axis], keepsAxis) : shape, dtype ?? null);
}

export const cosine_similarity = defineAtenOp({
  names: "cosine_similarity",
  operands: "x1, x2",
  attrs: { dim: int(1) },
  example: { inputs: { x1: ["N", "D"], x2: ["N", "D"] } },
  infer: (c, { dim }) => reduceBroadcast(c, dim),
});
export const linalg_vecdot = defineAtenOp({
  names: "linalg_vecdot",
  operands: "x, y",
  attrs: { dim: int(-1) },
  infer: (c, { dim }) => reduceBroadcast(c, dim),
});
export const pairwise_distance = defineAtenOp({
  names: "pairwise_distance",
  operands: "x1, x2",
  attrs: { keepdim: bool(false) },
  example: { inputs: { x1: ["N", "D"], x2: ["N", "D"] } },
  infer: (c, { keepdim }) => reduceBroadcast(c, -1, keepdim, (dtype) => toReal(toFloat(dtype))),
});
