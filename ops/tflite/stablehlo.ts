/** StableHLO ops, except control flow and windows: https://openxla.org/stablehlo/spec */

import {
  counts,
  defineOp,
  type Dim,
  dtype,
  type InferenceContext,
  int,
  ints,
  partialShape,
  Shape,
  sizes,
} from "../../lib/rule/mod.ts";
import { defineMatchingOp, defineSameShapeOp } from "../common/builders/elementwise.ts";
import { asDequantizationStep } from "../common/builders/quantization.ts";
import { createDeclaredShape, renameOp } from "../common/builders/standard_rules.ts";
import { requireLength } from "../common/constant_folding/data_movement.ts";
import { broadcastTo } from "../common/shape/broadcast.ts";
import { concat } from "../common/shape/concat.ts";
import { computeContractionCost, contractAxes } from "../common/shape/contraction.ts";
import { requireDimAtLeast } from "../common/shape/input_axes.ts";
import { computeReducedShape } from "../common/shape/reduce.ts";
import { PLAIN_ZEROS, setReshaped } from "../common/shape/reshape.ts";
import { transpose } from "../common/shape/transpose.ts";
import { CAST, COS } from "./elementwise.ts";
import { OUTPUT_DTYPE } from "./shared.ts";

// Elementwise ops, which do not broadcast.
export const STABLEHLO_ADD = defineMatchingOp("STABLEHLO_ADD");
export const STABLEHLO_SUBTRACT = asDequantizationStep("offset", defineMatchingOp("STABLEHLO_SUBTRACT"));
export const STABLEHLO_MULTIPLY = asDequantizationStep("scale", defineMatchingOp("STABLEHLO_MULTIPLY"));
export const STABLEHLO_DIVIDE = defineMatchingOp("STABLEHLO_DIVIDE");
export const STABLEHLO_REMAINDER = defineMatchingOp("STABLEHLO_REMAINDER");
export const STABLEHLO_POWER = defineMatchingOp("STABLEHLO_POWER");
export const STABLEHLO_MAXIMUM = defineMatchingOp("STABLEHLO_MAXIMUM");
export const STABLEHLO_MINIMUM = defineMatchingOp("STABLEHLO_MINIMUM");
export const STABLEHLO_AND = defineMatchingOp("STABLEHLO_AND");
export const STABLEHLO_OR = defineMatchingOp("STABLEHLO_OR");
export const STABLEHLO_SHIFT_LEFT = defineMatchingOp("STABLEHLO_SHIFT_LEFT");
export const STABLEHLO_ABS = defineSameShapeOp("STABLEHLO_ABS");
export const STABLEHLO_NEGATE = defineSameShapeOp("STABLEHLO_NEGATE");
export const STABLEHLO_FLOOR = defineSameShapeOp("STABLEHLO_FLOOR");
export const STABLEHLO_CBRT = defineSameShapeOp("STABLEHLO_CBRT");
export const STABLEHLO_RSQRT = defineSameShapeOp("STABLEHLO_RSQRT");
export const STABLEHLO_EXPONENTIAL = defineSameShapeOp("STABLEHLO_EXPONENTIAL");
export const STABLEHLO_LOG = defineSameShapeOp("STABLEHLO_LOG");
export const STABLEHLO_LOGISTIC = defineSameShapeOp("STABLEHLO_LOGISTIC");
export const STABLEHLO_COSINE = renameOp("STABLEHLO_COSINE", COS);
export const STABLEHLO_TANH = defineSameShapeOp("STABLEHLO_TANH");
export const STABLEHLO_COMPARE = defineMatchingOp("STABLEHLO_COMPARE", { dtype: "bool" });
export const STABLEHLO_CONVERT = renameOp("STABLEHLO_CONVERT", CAST);

/** Sets output 0 like input 1. Each other input must have the same shape, or be a scalar. */
function setLikeSecondInput(c: InferenceContext): void {
  const nonScalars = c.inputShapes().filter(({ rank }) => rank);
  const shape = nonScalars.reduce((a, b) => c.merge(a, b, "the inputs must match"), c.input(1));
  c.setOutput(0, shape, c.dtype(1) ?? null);
}

/** Input 1, kept between inputs 0 and 2. */
export const STABLEHLO_CLAMP = defineOp({ name: "STABLEHLO_CLAMP", infer: setLikeSecondInput });
/** Input 1 where input 0 is true, else input 2. */
export const STABLEHLO_SELECT = defineOp({ name: "STABLEHLO_SELECT", infer: setLikeSecondInput });

/** Sets each output like the input of the same index. */
const setLikeInputs = (c: InferenceContext): void =>
  c.outputs.forEach((_, i) => c.setOutput(i, c.input(i), c.dtype(i) ?? null));

export const STABLEHLO_SORT = defineOp({ name: "STABLEHLO_SORT", infer: setLikeInputs });
export const STABLEHLO_SCATTER = defineOp({ name: "STABLEHLO_SCATTER", infer: setLikeInputs });

/** The result type, which is a parameter of these ops. */
const RESULT_TYPE = { output_shape: partialShape(), ...OUTPUT_DTYPE };

export const STABLEHLO_RESHAPE = defineOp({
  name: "STABLEHLO_RESHAPE",
  attrs: { output_shape: partialShape() },
  infer: (c, { output_shape }) => setReshaped(c, output_shape.dims, PLAIN_ZEROS),
});

/** Broadcasts to `output_shape`, in which axis `i` of the input becomes axis `broadcast_dimensions[i]`. */
export const STABLEHLO_BROADCAST_IN_DIM = defineOp({
  name: "STABLEHLO_BROADCAST_IN_DIM",
  attrs: { broadcast_dimensions: ints([]), output_shape: partialShape() },
  infer(c, { broadcast_dimensions: axes, output_shape }) {
    const shape = createDeclaredShape(c, output_shape);
    broadcastTo(
      c,
      c.withRank(c.input(0), axes.length),
      c.makeShape(axes.map((axis) => c.dim(shape, axis))),
      0,
    );
    c.setOutput(0, shape);
  },
});

/** Increasing numbers along one axis of `output_shape`. */
export const STABLEHLO_IOTA = defineOp({
  name: "STABLEHLO_IOTA",
  attrs: { ...RESULT_TYPE, output_dtype: dtype("int32") },
  infer: (c, { output_shape, output_dtype }) =>
    c.setOutput(0, createDeclaredShape(c, output_shape), output_dtype),
});

/** The generator's next state, and random bits in `output_shape`. */
export const STABLEHLO_RNG_BIT_GENERATOR = defineOp({
  name: "STABLEHLO_RNG_BIT_GENERATOR",
  attrs: RESULT_TYPE,
  outputs: () => 2,
  infer(c, { output_shape, output_dtype }) {
    c.setOutput(0, c.withRank(c.input(0), 1));
    c.setOutput(1, createDeclaredShape(c, output_shape), output_dtype);
  },
});

export const STABLEHLO_CONCATENATE = defineOp({
  name: "STABLEHLO_CONCATENATE",
  attrs: { dimension: int(0) },
  infer: (c, { dimension }) => concat(c, dimension, 0),
  example: { inputs: { a: ["A", "C"], b: ["B", "C"] } },
});

export const STABLEHLO_TRANSPOSE = defineOp({
  name: "STABLEHLO_TRANSPOSE",
  attrs: { permutation: ints() },
  infer: (c, { permutation }) => transpose(c, permutation),
  example: { inputs: { operand: ["N", "T", "C"] }, attrs: { permutation: [1, 0, 2] } },
});

/** Reduces each input along `dimensions`. The initial values follow the inputs. */
export const STABLEHLO_REDUCE = defineOp({
  name: "STABLEHLO_REDUCE",
  attrs: { dimensions: ints() },
  infer: (c, { dimensions }) =>
    c.outputs.forEach((_, i) =>
      c.setOutput(i, computeReducedShape(c, c.input(i), dimensions, false), c.dtype(i) ?? null)
    ),
  example: { inputs: { input: ["N", "T", "C"], init_value: [] }, attrs: { dimensions: [1] } },
});

/** Requires a slice that ends at `limits` to lie in input 0. */
function requireSliceBounds(c: InferenceContext, limits: readonly Dim[]): void {
  c.withRank(c.input(0), limits.length);
  limits.forEach((limit, axis) => requireDimAtLeast(c, 0, axis, limit, "the slice must fit in the operand"));
}

export const STABLEHLO_SLICE = defineOp({
  name: "STABLEHLO_SLICE",
  attrs: { start_indices: sizes(), limit_indices: sizes(), strides: counts([]) },
  infer(c, { start_indices, limit_indices, strides }) {
    requireSliceBounds(c, limit_indices);
    const computeLength = (limit: Dim, axis: number): Dim =>
      c.subtract(limit, start_indices[axis] ?? 0, `the limit on axis ${axis} cannot precede the start`)
        .ceilDiv(strides[axis] ?? 1);
    c.setOutput(0, limit_indices.map(computeLength));
  },
  example: {
    inputs: { operand: ["T"] },
    attrs: { start_indices: ["a"], limit_indices: ["b"], strides: [2] },
  },
});

/** A slice of `slice_sizes` at start indices that are inputs. */
export const STABLEHLO_DYNAMIC_SLICE = defineOp({
  name: "STABLEHLO_DYNAMIC_SLICE",
  attrs: { slice_sizes: sizes() },
  infer(c, { slice_sizes }) {
    requireSliceBounds(c, slice_sizes);
    c.setOutput(0, slice_sizes);
  },
  example: { inputs: { operand: ["T"], start_index: { values: "p" } }, attrs: { slice_sizes: ["k"] } },
});

/** Slices of `slice_sizes` at each vector of start indices. */
export const STABLEHLO_GATHER = defineOp({
  name: "STABLEHLO_GATHER",
  attrs: {
    offset_dims: ints([]),
    collapsed_slice_dims: ints([]),
    index_vector_dim: int(),
    slice_sizes: sizes(),
  },
  infer(c, { offset_dims, collapsed_slice_dims, index_vector_dim, slice_sizes }) {
    requireSliceBounds(c, slice_sizes);
    const dims = c.input(1).dims?.filter((_, axis) => axis !== index_vector_dim);
    const kept = slice_sizes.filter((_, axis) => !collapsed_slice_dims.includes(axis));
    requireLength(c, offset_dims, kept.length, "offset_dims").forEach((axis, i) =>
      dims?.splice(axis, 0, kept[i]!)
    );
    c.setOutput(0, new Shape(dims));
  },
  example: {
    inputs: { operand: ["V", "D"], start_indices: { shape: ["N", 1], dtype: "int32" } },
    attrs: { offset_dims: [1], collapsed_slice_dims: [0], index_vector_dim: 1, slice_sizes: [1, "D"] },
  },
});

/** A product over the contracting axes. The result has the batch axes, then the other axes of each operand. */
export const STABLEHLO_DOT_GENERAL = defineOp({
  name: "STABLEHLO_DOT_GENERAL",
  attrs: {
    lhs_batching_dimensions: ints([]),
    rhs_batching_dimensions: ints([]),
    lhs_contracting_dimensions: ints([]),
    rhs_contracting_dimensions: ints([]),
    ...OUTPUT_DTYPE,
  },
  infer(c, attrs) {
    const leftAxes = [...attrs.lhs_batching_dimensions, ...attrs.lhs_contracting_dimensions];
    const rightAxes = [...attrs.rhs_batching_dimensions, ...attrs.rhs_contracting_dimensions];
    const free = contractAxes(c, [leftAxes, rightAxes]);
    const batch = attrs.lhs_batching_dimensions.map((axis, i) =>
      c.selectRepresentative(c.dim(c.input(0), axis), c.dim(c.input(1), rightAxes[i]!))
    );
    c.setOutput(0, c.concatenate(batch, free), attrs.output_dtype);
  },
  cost: (c, attrs) => computeContractionCost(c, attrs.lhs_contracting_dimensions),
  example: {
    inputs: { lhs: ["M", "K"], rhs: ["K", "N"] },
    attrs: { lhs_contracting_dimensions: [1], rhs_contracting_dimensions: [0] },
  },
});
