/** Factorizations and solvers: https://docs.pytorch.org/docs/stable/linalg.html */

import {
  and,
  bool,
  type Dim,
  type DType,
  eq,
  type InferenceContext,
  int,
  type NoAttributes,
  oneOf,
  type Op,
  optional,
  Shape,
  size,
} from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { normalizeDistinctAxes } from "../../common/constant_folding/data_movement.ts";
import { ONE } from "../../common/nn/window.ts";
import {
  computeQrShapes,
  computeSvdShapes,
  splitMatrices,
  splitSquareMatrices,
} from "../../common/shape/batched_matrix.ts";
import { broadcastPair } from "../../common/shape/broadcast.ts";
import { expectDim, requireDimAtLeast, requireDimAtMost } from "../../common/shape/input_axes.ts";
import { padToRank } from "../../common/shape/numpy.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { getAxisDim, getDims, getRank, requireRank, requireShape } from "../shared/operands.ts";
import { toAccumulator, toComplex } from "../shared/promotion.ts";

/** The dimensions that follow the batch axes in an output, and its type if that is not the input's. */
type Factor = readonly [dims: readonly Dim[], dtype?: DType];

function setFactors(c: InferenceContext, batch: Shape, factors: readonly Factor[]): void {
  factors.forEach(([dims, dtype], i) => c.setOutput(i, c.concatenate(batch, dims), dtype));
}

/** An op on square matrices of side `n`. */
const defineSquareOp = (
  names: string,
  getFactors: (n: Dim, dtype?: DType) => readonly Factor[],
): Op<NoAttributes> =>
  defineAtenOp({
    names,
    operands: "self|A",
    outputs: () => getFactors(ONE).length,
    example: { inputs: { A: ["B", "N", "N"] } },
    infer(c) {
      const { batch, rows } = splitSquareMatrices(c, c.input(0));
      setFactors(c, batch, getFactors(rows, c.dtype(0)));
    },
  });

export const matrixFunctions = defineSquareOp(
  `inverse linalg_inv linalg_cholesky cholesky_inverse matrix_exp linalg_matrix_exp linalg_matrix_sqrth
  matrix_power linalg_matrix_power`,
  (n) => [[[n, n]]],
);
export const linalg_inv_ex = defineSquareOp(
  "linalg_inv_ex linalg_cholesky_ex",
  (n) => [[[n, n]], [[], "int32"]],
);
export const det = defineSquareOp("det linalg_det logdet", () => [[[]]]);
export const slogdet = defineSquareOp("slogdet linalg_slogdet", (_, dtype) => [[[]], [[], toReal(dtype)]]);
export const linalg_eigh = defineSquareOp("linalg_eigh", (n, dtype) => [[[n], toReal(dtype)], [[n, n]]]);
export const linalg_eigvalsh = defineSquareOp("linalg_eigvalsh", (n, dtype) => [[[n], toReal(dtype)]]);
export const linalg_eig = defineSquareOp(
  "linalg_eig",
  (n, dtype) => [[[n], toComplex(dtype)], [[n, n], toComplex(dtype)]],
);
export const linalg_eigvals = defineSquareOp("linalg_eigvals", (n, dtype) => [[[n], toComplex(dtype)]]);

/** The batch of `m` by `n` matrices in input 0, and the smaller side `k`. */
function readMatrices(c: InferenceContext): { batch: Shape; m: Dim; n: Dim; k: Dim } {
  const { batch, rows: m, columns: n } = splitMatrices(c, c.input(0));
  return { batch, m, n, k: c.min(m, n) };
}

/** The singular values are real. */
const setSvd = (c: InferenceContext, shapes: readonly Shape[]): void =>
  shapes.forEach((shape, i) => c.setOutput(i, shape, i === 1 ? toReal(c.dtype(0)) : undefined));

export const linalg_svd = defineAtenOp({
  names: "linalg_svd",
  operands: "A",
  attrs: { full_matrices: bool(true) },
  outputs: () => 3,
  infer: (c, { full_matrices }) => setSvd(c, computeSvdShapes(c, full_matrices)),
});

export const linalg_svdvals = defineAtenOp({
  names: "linalg_svdvals",
  operands: "A",
  infer: (c) => c.setOutput(0, computeSvdShapes(c, false)[1], toReal(c.dtype(0))),
});

export const linalg_qr = defineAtenOp({
  names: "linalg_qr",
  operands: "A",
  attrs: { mode: oneOf("reduced", "complete", "r") },
  outputs: () => 2,
  infer(c, { mode }) {
    computeQrShapes(c, mode === "complete").forEach((shape, i) => c.setOutput(i, shape));
    if (mode === "r") c.setOutput(0, [0]);
  },
});

export const geqrf = defineAtenOp({
  names: "geqrf",
  outputs: () => 2,
  infer(c) {
    const { batch, m, n, k } = readMatrices(c);
    setFactors(c, batch, [[[m, n]], [[k]]]);
  },
});

const TALL_REASON = "the matrix must have at least as many rows as columns";

export const linalg_householder_product = defineAtenOp({
  names: "linalg_householder_product",
  operands: "input, tau",
  infer(c) {
    const { batch, n } = readMatrices(c), reflectorCount = c.dim(c.input(1), -1);
    requireDimAtLeast(c, 0, -2, n, TALL_REASON);
    requireDimAtMost(c, 1, -1, n, "the length of tau must be at most the number of columns");
    requireShape(c, 1, c.concatenate(batch, [reflectorCount]), "tau");
    c.setOutput(0, c.input(0));
  },
});

export const linalg_polar = defineAtenOp({
  names: "linalg_polar",
  operands: "A",
  outputs: () => 2,
  infer(c) {
    const { batch, m, n } = readMatrices(c);
    requireDimAtLeast(c, 0, -2, n, TALL_REASON);
    setFactors(c, batch, [[[m, n]], [[n, n]]]);
  },
});

/** Splits `dims` at `axis` into the row axes and the column axes of a square matrix. */
function splitSquareTensor(c: InferenceContext, dims: readonly Dim[], axis: number): [Dim[], Dim[]] {
  const rows = dims.slice(0, axis), columns = dims.slice(axis);
  const reason = `the dimensions before axis ${axis} and the others must have equal products`;
  c.merge(c.numElements(rows), c.numElements(columns), reason, { operand: "self" });
  return [rows, columns];
}

export const linalg_tensorinv = defineAtenOp({
  names: "linalg_tensorinv",
  attrs: { ind: int(2) },
  infer(c, { ind }) {
    if (ind < 1) c.fail(`ind must be at least 1, got ${ind}`);
    const [rows, columns] = splitSquareTensor(c, requireRank(c, 0, ind, Infinity), ind);
    c.setOutput(0, [...columns, ...rows]);
  },
});

export const linalg_tensorsolve = defineAtenOp({
  names: "linalg_tensorsolve",
  operands: "self, other",
  attrs: { dims: axisList([]) },
  infer(c, { dims: lastAxes }) {
    const dims = requireRank(c, 0, getRank(c, 1), Infinity);
    const moved = normalizeDistinctAxes(c, lastAxes, dims);
    const kept = dims.filter((_, axis) => !moved.includes(axis));
    const [rows, columns] = splitSquareTensor(
      c,
      [...kept, ...moved.map((axis) => dims[axis]!)],
      getRank(c, 1),
    );
    const reason = "other must have one element for each row of self";
    c.merge(c.numElements(rows), c.numElements(c.input(1)), reason, { operand: "other" });
    c.setOutput(0, columns);
  },
});

export const linalg_pinv = defineAtenOp({
  names: "linalg_pinv pinverse",
  infer(c) {
    const { batch, m, n } = readMatrices(c);
    setFactors(c, batch, [[[n, m]]]);
  },
});

export const linalg_solve = defineAtenOp({
  names: "linalg_solve",
  operands: "A|self, B",
  attrs: { left: bool(true) },
  infer(c, { left }) {
    const { batch, rows } = splitSquareMatrices(c, c.input(0)), dims = requireRank(c, 1, 1, Infinity);
    // `B` is a batch of vectors if its shape is that of `A` without the last axis.
    const isVector = dims.length === 1 ||
      dims.length === getRank(c) - 1 &&
        c.decide(and(...dims.map((size, axis) => eq(size, getDims(c)[axis]!))));
    if (isVector === undefined) return c.setOutput(0, Shape.UNKNOWN);
    const first = isVector ? -1 : -2;
    expectDim(c, 1, left ? first : -1, rows, "B must match the side of A");
    setFactors(c, broadcastPair(c, batch, new Shape(dims.slice(0, first)), 1), [[dims.slice(first)]]);
  },
});

export const linalg_solve_ex = deriveOp("linalg_solve_ex", linalg_solve, {
  outputs: () => 2,
  infer(c, attrs) {
    linalg_solve.infer!(c, attrs);
    c.setOutput(1, c.subshape(c.input(0), 0, -2), "int32");
  },
});

/** Solves `A X = B`, or `X A = B`, for matrices. */
export const linalg_solve_triangular = deriveOp("linalg_solve_triangular", linalg_solve, {
  infer(c, { left }) {
    const { batch, rows } = splitSquareMatrices(c, c.input(0)), b = splitMatrices(c, c.input(1));
    expectDim(c, 1, left ? -2 : -1, rows, "B must match the side of A");
    setFactors(c, broadcastPair(c, batch, b.batch, 1), [[[b.rows, b.columns]]]);
  },
});
export const cholesky_solve = deriveOp("cholesky_solve", linalg_solve_triangular, {
  operands: "input2, self",
});

export const triangular_solve = deriveOp("triangular_solve", linalg_solve_triangular, {
  operands: "A, self",
  outputs: () => 2,
  infer(c) {
    linalg_solve_triangular.infer!(c, { left: true });
    c.setOutput(1, c.concatenate(c.subshape(c.output(0), 0, -2), c.subshape(c.input(0), -2)));
  },
});

export const svd = defineAtenOp({
  names: "svd",
  attrs: { some: bool(true), compute_uv: bool(true) },
  outputs: () => 3,
  infer: (c, { some, compute_uv }) => setSvd(c, computeSvdShapes(c, !some || !compute_uv, false)),
});

export const linalg_lu = defineAtenOp({
  names: "linalg_lu",
  operands: "A",
  attrs: { pivot: bool(true) },
  outputs: () => 3,
  infer(c, { pivot }) {
    const { batch, m, n, k } = readMatrices(c);
    setFactors(c, batch, [[[m, m]], [[m, k]], [[k, n]]]);
    if (!pivot) c.setOutput(0, [0]);
  },
});

export const linalg_matrix_rank = defineAtenOp({
  names: "linalg_matrix_rank",
  infer: (c) => c.setOutput(0, readMatrices(c).batch, "int64"),
});
export const linalg_cond = defineAtenOp({
  names: "linalg_cond",
  infer: (c) => c.setOutput(0, readMatrices(c).batch, toReal(c.dtype(0))),
});
export const linalg_vander = defineAtenOp({
  names: "linalg_vander",
  operands: "x",
  attrs: { N: optional(size()) },
  infer(c, { N = getAxisDim(c, -1) }) {
    c.setOutput(0, c.concatenate(padToRank(c.input(0), 1), [N]), toAccumulator(c.dtype(0)));
  },
});
