/** The functions of `keras.ops` that build matrices or read their diagonals. */

import { ge, int, type NoAttributes, offset, type Op, optional, Shape, size } from "../../../lib/rule/mod.ts";
import {
  computeDiagonalMatrixShape,
  computeDiagonalShape,
  computeDiagShape,
} from "../../common/shape/numpy.ts";
import { readVectorLength } from "../../common/shape/operands.ts";
import { computeReducedShape } from "../../common/shape/reduce.ts";
import { TO_ACCUMULATOR, TO_FLOAT } from "../shared/dtypes.ts";
import { defineShapeOperation, mapRankedInputs } from "../shared/operations.ts";

const DIAGONAL = { offset: offset(0), axis1: int(0), axis2: int(1) };

export const Diagonal = defineShapeOperation(
  { name: "Diagonal", attrs: DIAGONAL },
  (c, { offset, axis1, axis2 }) => computeDiagonalShape(c, offset, [axis1, axis2]),
);

export const Trace = defineShapeOperation(
  { name: "Trace", attrs: DIAGONAL },
  (c, { axis1, axis2 }) => computeReducedShape(c, c.input(0), [axis1, axis2], false),
  TO_ACCUMULATOR,
);

export const Diagflat = defineShapeOperation(
  { name: "Diagflat", attrs: { k: offset(0) } },
  (c, { k }) => computeDiagonalMatrixShape(c, k),
);

export const Diag = defineShapeOperation(
  { name: "Diag", attrs: { k: offset(0) } },
  (c, { k }) => computeDiagShape(c, k),
);

export const Vander = defineShapeOperation({ name: "Vander", attrs: { N: optional(size()) } }, (c, { N }) => {
  const rows = readVectorLength(c, 0);
  return [rows, N ?? rows];
});

/** Each row of the input is a variable; a single variable gives a scalar, unless `isSquare`. */
function defineCovariance(name: string, isSquare = false): Op<NoAttributes> {
  return defineShapeOperation({ name }, (c) =>
    mapRankedInputs(c, ([rows, columns]) => {
      if (!columns) return [];
      return isSquare || c.proves(ge(rows!, 2)) ? [rows!, rows!] : Shape.UNKNOWN;
    }), TO_FLOAT);
}

export const Corrcoef = defineCovariance("Corrcoef", true);
export const Cov = defineCovariance("Cov");
