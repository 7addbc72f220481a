/** Diagonals and bands of matrices: https://www.tensorflow.org/api_docs/python/tf/linalg/diag */

import {
  and,
  defineOp,
  Dim,
  eq,
  ge,
  gt,
  type InferenceContext,
  lt,
  or,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { type Matrices, splitMatrices } from "../../common/shape/batched_matrix.ts";
import { requireAtMost } from "../../common/shape/constraints.ts";

/** A tensor with its input on the diagonal, whose shape is the input's twice. */
export const Diag = defineOp({
  name: "Diag",
  example: { inputs: { diagonal: ["M"] } },
  infer: (c) => c.setOutput(0, c.concatenate(c.withRankAtLeast(c.input(0), 1), c.input(0))),
});

/** The inverse of `Diag`. */
export const DiagPart = defineOp({
  name: "DiagPart",
  example: { inputs: { input: ["M", "M"] } },
  infer(c) {
    const shape = c.withRankAtLeast(c.input(0), 2), half = (shape.rank ?? 0) / 2;
    if (!Number.isInteger(half)) c.fail(`the rank must be even, but is ${shape.rank}`);
    const reason = "the second half of the input's axes must repeat the first";
    const location = { operand: "second half" };
    c.setOutput(0, c.merge(c.subshape(shape, 0, half), c.subshape(shape, half), reason, location));
  },
});

/** Keeps a band around the diagonal; a negative width keeps that whole side. */
export const MatrixBandPart = defineOp({
  name: "MatrixBandPart",
  infer(c) {
    const { rows, columns } = splitMatrices(c, c.input(0));
    [rows, columns].forEach((size, i) => {
      c.withRank(c.input(i + 1), 0);
      const width = c.scalarDim(i + 1);
      if (width) {
        requireAtMost(c, width, size, `the band cannot be wider than input axis ${i - 2}`);
      }
    });
    c.setOutput(0, c.input(0));
  },
});

/** The diagonals from `low` to `high`: 0 is the main one, and those above it are positive. */
interface Band {
  readonly low: number;
  readonly high: number;
}

/** The band in input `i`: the main diagonal if it is absent, and undefined if it is unknown. */
function readBand(c: InferenceContext, i: number): Band | undefined {
  const ends = c.hasInput(i) ? c.numbers(i) : [0];
  if (!ends) return undefined;
  const [low = 0, high = low] = ends;
  if (ends.length === 0 || ends.length > 2 || low > high) {
    c.fail(`k must be one diagonal, or a lower and an upper one, got [${ends.join(", ")}]`);
  }
  return { low, high };
}

/** The shape that holds a band of some matrices, each diagonal padded to the longest. */
function computeBandShape(
  c: InferenceContext,
  { batch, rows, columns }: Matrices,
  { low, high }: Band,
): Shape {
  for (const k of [low, high]) {
    const isInside = k === 0 || and(gt(rows, -k), lt(k, columns));
    c.require(isInside, `diagonal ${k} must lie in the matrix`, [rows, columns]);
  }
  const longest = c.min(rows.add(Math.min(high, 0)), columns.sub(Math.max(low, 0)));
  return c.concatenate(batch, low === high ? [longest] : [high - low + 1, longest]);
}

/** The main diagonal of each matrix. */
export const MatrixDiagPart = defineOp({
  name: "MatrixDiagPart",
  example: { inputs: { input: ["N", "R", "C"] } },
  infer(c) {
    const input = splitMatrices(c, c.input(0)), band = readBand(c, 1);
    c.setOutput(0, band ? computeBandShape(c, input, band) : c.unknownShape());
  },
});

/** A band of diagonals of each matrix. */
export const MatrixDiagPartV2 = { ...MatrixDiagPart, name: "MatrixDiagPartV2" };
/** `MatrixDiagPartV2` with a choice of alignment. */
export const MatrixDiagPartV3 = { ...MatrixDiagPart, name: "MatrixDiagPartV3" };

/** Replaces the main diagonal of each matrix. */
export const MatrixSetDiag = defineOp({
  name: "MatrixSetDiag",
  infer(c) {
    const input = splitMatrices(c, c.input(0)), band = readBand(c, 2);
    if (band) c.merge(computeBandShape(c, input, band), c.input(1), "the diagonals must fit the matrix");
    c.setOutput(0, c.input(0));
  },
});

/** Replaces a band of diagonals of each matrix. */
export const MatrixSetDiagV2 = { ...MatrixSetDiag, name: "MatrixSetDiagV2" };
/** `MatrixSetDiagV2` with a choice of alignment. */
export const MatrixSetDiagV3 = { ...MatrixSetDiag, name: "MatrixSetDiagV3" };

/** The rows and columns in inputs 2 and 3. -1 is the minimum for the band; if both are -1, it is square. */
function computeMatrixShape(c: InferenceContext, longest: Dim, { low, high }: Band): Shape {
  const minRows = longest.sub(Math.min(high, 0)), minColumns = longest.add(Math.max(low, 0));
  const [numRows, numColumns] = [2, 3].map((i) => c.hasInput(i) ? c.scalarDim(i) : Dim.of(-1));
  if (!numRows || !numColumns) return c.unknownShapeOfRank(2);
  const [infersRows, infersColumns] = [eq(numRows, -1), eq(numColumns, -1)],
    side = c.max(minRows, minColumns);
  const rows = c.choose(infersRows, c.choose(infersColumns, side, minRows), numRows);
  const columns = c.choose(infersColumns, c.choose(infersRows, side, minColumns), numColumns);
  const isTight = or(eq(rows, minRows), eq(columns, minColumns));
  const fits = and(ge(rows, minRows), ge(columns, minColumns), isTight);
  c.require(fits, "the diagonals must fit the matrix", [rows, columns]);
  return c.matrix(rows, columns);
}

/** Matrices with given main diagonals. */
export const MatrixDiag = defineOp({
  name: "MatrixDiag",
  example: { inputs: { diagonal: ["N", "M"] } },
  infer(c) {
    const diagonals = c.withRankAtLeast(c.input(0), 1), band = readBand(c, 1);
    if (!band) return c.setOutput(0, c.unknownShape());
    const count = band.high - band.low + 1;
    if (count > 1) {
      c.withValue(c.dim(diagonals, -2), count, "diagonal axis -2 must equal the number of diagonals");
    }
    const batch = c.subshape(diagonals, 0, count > 1 ? -2 : -1);
    c.setOutput(0, c.concatenate(batch, computeMatrixShape(c, c.dim(diagonals, -1), band)));
  },
});

/** Matrices with a given band of diagonals. */
export const MatrixDiagV2 = { ...MatrixDiag, name: "MatrixDiagV2" };
/** `MatrixDiagV2` with a choice of alignment. */
export const MatrixDiagV3 = { ...MatrixDiag, name: "MatrixDiagV3" };
