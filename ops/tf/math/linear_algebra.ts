/** Functions of matrices, which are the last two axes: https://www.tensorflow.org/api_docs/python/tf/linalg */

import { bool, defineOp, dtype, type NoAttributes, type Op, optional, Shape } from "../../../lib/rule/mod.ts";
import { broadcastPair } from "../../common/shape/broadcast.ts";
import {
  computeQrShapes,
  computeSvdShapes,
  splitMatrices,
  splitSquareMatrices,
} from "../../common/shape/batched_matrix.ts";
import { type BatchCombiner, mergeBatches } from "../../common/shape/matmul.ts";
import { mergeInputs } from "../../common/shape/operands.ts";

const SQUARE = { inputs: { input: ["N", "M", "M"] } };
const RECTANGULAR = { inputs: { input: ["N", "R", "C"] } };

export const MatrixInverse = defineOp({
  name: "MatrixInverse",
  infer(c) {
    const { batch, rows } = splitSquareMatrices(c, c.input(0));
    c.setOutput(0, c.concatenate(batch, [rows, rows]));
  },
});

export const MatrixSquareRoot = { ...MatrixInverse, name: "MatrixSquareRoot" };
export const MatrixLogarithm = { ...MatrixInverse, name: "MatrixLogarithm" };
export const Cholesky = { ...MatrixInverse, name: "Cholesky" };

export const MatrixDeterminant = defineOp({
  name: "MatrixDeterminant",
  example: SQUARE,
  infer(c) {
    const { batch } = splitSquareMatrices(c, c.input(0));
    for (const i of [0, 1]) c.setOutput(i, batch);
  },
});

/** The determinant's sign, and the logarithm of its size. */
export const LogMatrixDeterminant = { ...MatrixDeterminant, name: "LogMatrixDeterminant", outputs: () => 2 };

const defineSolverOp = (
  name: string,
  split: typeof splitMatrices,
  combine: BatchCombiner,
  rows = "M",
): Op<NoAttributes> =>
  defineOp({
    name,
    example: { inputs: { matrix: ["N", rows, "M"], rhs: ["N", rows, "K"] } },
    infer(c) {
      const left = split(c, c.input(0)), right = splitMatrices(c, c.input(1));
      c.merge(left.rows, right.rows, "rhs axis -2 must equal matrix axis -2");
      const batch = combine(c, left.batch, right.batch, "rhs");
      c.setOutput(0, c.concatenate(batch, [left.columns, right.columns]));
    },
  });

export const MatrixSolve = defineSolverOp("MatrixSolve", splitSquareMatrices, mergeBatches);
/** Solves triangular systems, whose batches broadcast. */
export const MatrixTriangularSolve = defineSolverOp(
  "MatrixTriangularSolve",
  splitSquareMatrices,
  broadcastPair,
);
/** Solves linear systems by least squares. */
export const MatrixSolveLs = defineSolverOp("MatrixSolveLs", splitMatrices, mergeBatches, "R");

/** Solves linear systems whose matrices are given as their three diagonals. */
export const TridiagonalSolve = defineOp({
  name: "TridiagonalSolve",
  example: { inputs: { diagonals: ["N", 3, "M"], rhs: ["N", "M", "K"] } },
  infer(c) {
    const left = splitMatrices(c, c.input(0)), right = splitMatrices(c, c.input(1));
    c.withValue(left.rows, 3, "diagonals axis -2 must be 3");
    const rows = c.merge(left.columns, right.rows, "rhs axis -2 must equal diagonals axis -1");
    c.setOutput(0, c.concatenate(mergeBatches(c, left.batch, right.batch, "rhs"), [rows, right.columns]));
  },
});

/** Multiplies input 3 by matrices that are given as their three diagonals. */
export const TridiagonalMatMul = defineOp({
  name: "TridiagonalMatMul",
  infer(c) {
    const { batch, rows } = splitMatrices(c, c.input(3));
    for (const diagonal of c.inputShapes(0, 3)) {
      c.merge(diagonal, c.concatenate(batch, [1, rows]), "a diagonal must have an element for each row");
    }
    c.setOutput(0, c.input(3));
  },
});

/** An orthogonal and a triangular factor. */
export const Qr = defineOp({
  name: "Qr",
  attrs: { full_matrices: bool(false) },
  outputs: () => 2,
  example: RECTANGULAR,
  infer: (c, { full_matrices }) =>
    computeQrShapes(c, full_matrices).forEach((shape, i) => c.setOutput(i, shape)),
});

/** The singular values, and the left and right vectors, which are scalars if not requested. */
export const Svd = defineOp({
  name: "Svd",
  attrs: { compute_uv: bool(true), full_matrices: bool(false) },
  outputs: () => 3,
  example: RECTANGULAR,
  infer(c, { compute_uv, full_matrices }) {
    const [u, values, v] = computeSvdShapes(c, full_matrices, false);
    c.setOutput(0, values);
    [u, v].forEach((vectors, i) => c.setOutput(i + 1, compute_uv ? vectors : Shape.SCALAR));
  },
});

/** The eigenvalues, and the eigenvectors, which are a scalar if not requested. */
export const Eig = defineOp({
  name: "Eig",
  attrs: { compute_v: bool(true), Tout: optional(dtype()) },
  outputs: () => 2,
  example: SQUARE,
  infer(c, { compute_v, Tout }) {
    const { batch, rows } = splitSquareMatrices(c, c.input(0));
    c.setOutput(0, c.concatenate(batch, [rows]), Tout);
    c.setOutput(1, compute_v ? c.concatenate(batch, [rows, rows]) : Shape.SCALAR, Tout);
  },
});

export const SelfAdjointEigV2 = { ...Eig, name: "SelfAdjointEigV2" };

/** Both triangular factors in one matrix, and the order of the rows. */
export const Lu = defineOp({
  name: "Lu",
  attrs: { output_idx_type: dtype("int32") },
  outputs: () => 2,
  example: SQUARE,
  infer(c, { output_idx_type }) {
    const { batch, rows } = splitSquareMatrices(c, c.input(0));
    c.setOutput(0, c.concatenate(batch, [rows, rows]));
    c.setOutput(1, c.concatenate(batch, [rows]), output_idx_type);
  },
});

/** The cross product along the last axis. */
export const Cross = defineOp({
  name: "Cross",
  infer(c) {
    const shape = c.withRankAtLeast(mergeInputs(c), 1);
    c.withValue(c.dim(shape, -1), 3, "a vector (axis -1) must have 3 coordinates");
    c.setOutput(0, c.replaceDim(shape, -1, 3));
  },
});
