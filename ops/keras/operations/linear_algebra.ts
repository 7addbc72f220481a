/** The products and matrix decompositions of `keras.ops`: https://keras.io/api/ops/linalg/ */

import {
  attributeKind,
  type Attributes,
  type AttributeValues,
  bool,
  type Dim,
  type InferenceContext,
  int,
  listIndices,
  listOf,
  MAX_RANK,
  type NoAttributes,
  oneOf,
  type Op,
  type OpDefinition,
  Shape,
} from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { ONE } from "../../common/nn/window.ts";
import {
  computeQrShapes,
  computeSvdShapes,
  splitMatrices,
  splitSquareMatrices,
} from "../../common/shape/batched_matrix.ts";
import { computeStackShape } from "../../common/shape/concat.ts";
import {
  type AxisPairs,
  computeContractionCost,
  contractAxes,
  getInnerAxes,
} from "../../common/shape/contraction.ts";
import { computeEinsumCost, einsum, equation } from "../../common/shape/einsum.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import { computeMatmulCost, matmul } from "../../common/shape/matmul.ts";
import { computeKronShape } from "../../common/shape/numpy.ts";
import { computeReducedShape } from "../../common/shape/reduce.ts";
import { computeResultType, SAME_TYPE, TO_FLOAT, TO_INDEX, type TypeRule } from "../shared/dtypes.ts";
import {
  defineOperation,
  defineShapeOperation,
  mapRankedInputs,
  OPTIONAL_AXIS,
  setOutputs,
} from "../shared/operations.ts";
import { broadcastPair } from "../../common/shape/broadcast.ts";

/** Products of `int8` accumulate in `int32`. */
const TO_PRODUCT: TypeRule = (type) => type === "int8" ? "int32" : type;

export const Matmul = defineShapeOperation(
  {
    name: "Matmul",
    cost: (c) => computeMatmulCost(c),
    example: { inputs: { x1: ["N", "M", "K"], x2: ["K", "P"] } },
  },
  (c) => matmul(c, c.input(0), c.input(1)),
  TO_PRODUCT,
);

export const Einsum = defineShapeOperation(
  {
    name: "Einsum",
    attrs: { subscripts: equation() },
    cost: (c, { subscripts }) => computeEinsumCost(c, c.inputShapes(), subscripts, true),
    example: { inputs: { a: ["N", "T", "C"], b: ["N", "S", "C"] }, attrs: { subscripts: "btc,bsc->bts" } },
  },
  (c, { subscripts }) => einsum(c, c.inputShapes(), subscripts, true),
  TO_PRODUCT,
);

/** A product that contracts the axes of inputs 0 and 1 that `getAxes` returns. */
function defineContraction<A extends Attributes = NoAttributes>(
  definition: Pick<OpDefinition<A>, "name" | "attrs">,
  getAxes: (c: InferenceContext, attrs: AttributeValues<A>) => AxisPairs,
): Op<A> {
  return defineShapeOperation<A>(
    { ...definition, cost: (c, attrs) => computeContractionCost(c, getAxes(c, attrs)[0]) },
    (c, attrs) => contractAxes(c, getAxes(c, attrs)),
  );
}

export const Inner = defineContraction({ name: "Inner" }, (c) => getInnerAxes(c));
export const Dot = defineContraction(
  { name: "Dot" },
  (c) => c.input(0).rank && (c.input(1).rank ?? 0) > 1 ? [[-1], [-2]] : getInnerAxes(c),
);

const contractedAxes = attributeKind<
  number | readonly (readonly number[])[],
  number | readonly (number | readonly number[])[]
>(
  "a number of axes, or the axes of each operand",
  (given, declare) => int().read(given, declare) ?? listOf(axisList())().read(given, declare),
);

export const Tensordot = defineContraction(
  { name: "Tensordot", attrs: { axes: contractedAxes(2) } },
  (_, { axes }) => {
    if (typeof axes !== "number") return [axes[0] ?? [], axes[1] ?? []];
    const leading = listIndices(Math.min(axes, MAX_RANK + 1));
    return [leading.map((axis) => axis - axes), leading];
  },
);

const countElements = (c: InferenceContext): Dim[] => [0, 1].map((i) => c.numElements(c.input(i)));

export const Outer = defineShapeOperation({ name: "Outer" }, countElements);

export const Vdot = defineShapeOperation({ name: "Vdot" }, (c) => {
  const [first, second] = countElements(c);
  c.merge(first!, second!, "the inputs must have the same number of elements", { operand: 1 });
  return [];
});

export const Kron = defineShapeOperation({ name: "Kron" }, (c) => computeKronShape(c.input(0), c.input(1)));

/** The product of two vectors of 2 elements is a scalar. */
export const Cross = defineShapeOperation(
  { name: "Cross", attrs: { ...OPTIONAL_AXIS, axisa: int(-1), axisb: int(-1), axisc: int(-1) } },
  (c, { axis, axisa, axisb, axisc }) => {
    const axes = [axis ?? axisa, axis ?? axisb],
      lengths = axes.map((index, i) => c.valueOf(c.dim(c.input(i), index)));
    const [a, b] = axes.map((index, i) => computeReducedShape(c, c.input(i), [index], false));
    const batch = broadcastPair(c, a!, b!, "batch of input 1");
    if (lengths.includes(3)) return computeStackShape(c, batch, 3, axis ?? axisc);
    return lengths.includes(undefined) ? Shape.UNKNOWN : batch;
  },
);

export const CDist = defineShapeOperation(
  { name: "CDist" },
  (c) => matmul(c, c.input(0), c.input(1), { transposeB: true }),
  TO_FLOAT,
);

/** A function of each matrix in input 0. `computeDims` gives the trailing dimensions of each of its outputs. */
function defineMatrixFunction(
  name: string,
  isSquare: boolean,
  computeDims: (rows: Dim, columns: Dim) => Dim[][],
  rule: TypeRule = TO_FLOAT,
): Op<NoAttributes> {
  return defineOperation({
    name,
    outputs: () => computeDims(ONE, ONE).length,
    infer(c) {
      const { batch, rows, columns } = (isSquare ? splitSquareMatrices : splitMatrices)(c, c.input(0));
      const shapes = computeDims(rows, columns).map((dims) => c.concatenate(batch, dims));
      setOutputs(c, shapes, computeResultType(c, rule));
    },
  });
}

export const Cholesky = defineMatrixFunction("Cholesky", true, (n) => [[n, n]]);
export const CholeskyInverse = defineMatrixFunction("CholeskyInverse", true, (n) => [[n, n]]);
export const Inv = defineMatrixFunction("Inv", true, (n) => [[n, n]]);
export const MatrixPower = defineMatrixFunction("MatrixPower", true, (n) => [[n, n]], SAME_TYPE);
export const Det = defineMatrixFunction("Det", true, () => [[]]);
export const Logdet = defineMatrixFunction("Logdet", true, () => [[]]);
export const Slogdet = defineMatrixFunction("Slogdet", true, () => [[], []]);
export const Eigh = defineMatrixFunction("Eigh", true, (n) => [[n], [n, n]]);
export const Eig = defineMatrixFunction(
  "Eig",
  true,
  (n) => [[n], [n, n]],
  (type) => toReal(type).endsWith("64") ? "complex128" : "complex64",
);
export const MatrixRank = defineMatrixFunction("MatrixRank", false, () => [[]], TO_INDEX);
export const Pinv = defineMatrixFunction("Pinv", false, (rows, columns) => [[columns, rows]]);

export const LuFactor = defineOperation({
  name: "LuFactor",
  outputs: () => 2,
  infer(c) {
    const { batch, rows, columns } = splitMatrices(c, c.input(0));
    c.setOutput(0, c.input(0));
    c.setOutput(1, c.concatenate(batch, [c.min(rows, columns)]), "int32");
  },
});

export const Qr = defineOperation({
  name: "Qr",
  attrs: { mode: oneOf("reduced", "complete") },
  outputs: () => 2,
  infer: (c, { mode }) => setOutputs(c, computeQrShapes(c, mode === "complete"), computeResultType(c)),
});

export const SVD = defineOperation({
  name: "SVD",
  attrs: { full_matrices: bool(true), compute_uv: bool(true) },
  outputs: ({ compute_uv }) => compute_uv ? 3 : 1,
  infer(c, { full_matrices, compute_uv }) {
    const shapes = computeSvdShapes(c, full_matrices);
    setOutputs(c, compute_uv ? shapes : [shapes[1]], computeResultType(c));
  },
});

/** The right-hand side, input 1, holds vectors if its rank is lower than that of input 0. */
function defineSolver(name: string, isSquare: boolean): Op<NoAttributes> {
  return defineShapeOperation({ name }, (c) =>
    mapRankedInputs(c, (a, b) => {
      const { rows, columns } = (isSquare ? splitSquareMatrices : splitMatrices)(c, c.input(0)),
        axis = b.length < a.length ? -1 : -2;
      expectDim(c, 1, axis, rows, "the right-hand side must have the rows of the matrix");
      return c.replaceDim(c.input(1), axis, columns);
    }), TO_FLOAT);
}

export const Solve = defineSolver("Solve", true);
export const SolveTriangular = defineSolver("SolveTriangular", true);
export const Lstsq = defineSolver("Lstsq", false);
