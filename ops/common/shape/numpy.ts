/** The shapes of NumPy's functions that have no counterpart among ONNX's ops. */

import { Dim, type DType, getBitWidth, type InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { normalizeDistinctAxes, requireLength } from "../constant_folding/data_movement.ts";
import { readRankBetween } from "./input_axes.ts";
import { tile } from "./tile.ts";
import { transpose } from "./transpose.ts";

const ONE = Dim.of(1);

/** `dims` with leading ones up to `rank`. */
const prependOnes = (
  dims: readonly Dim[],
  rank: number,
): Dim[] => [...new Array(Math.max(rank - dims.length, 0)).fill(ONE), ...dims];

/** `shape` as `atleast_1d`, `atleast_2d` or `atleast_3d` returns it. */
export function padToRank(shape: Shape, rank: number): Shape {
  if (!shape.dims || shape.dims.length >= rank) return shape;
  const padded = prependOnes(shape.dims, Math.min(rank, 2));
  return new Shape(padded.length < rank ? [...padded, ONE] : padded);
}

/** For `hstack` and its siblings, the rank to which each operand is padded, and the concatenation axis. */
const STACKS = { hstack: [1, 1], vstack: [2, 0], dstack: [3, 2], column_stack: [2, 1] } as const;
export type StackKind = keyof typeof STACKS;

/** The padded input shapes and the axis of a stack. Vectors are concatenated on axis 0, unless they become columns. */
export function readStackOperands(c: InferenceContext, kind: StackKind): [shapes: Shape[], axis: number] {
  c.info(0);
  const [rank, axis] = STACKS[kind];
  const shapes = c.inputShapes().map((shape) =>
    kind === "column_stack" && shape.rank === 1 ? c.concatenate(shape, [1]) : padToRank(shape, rank)
  );
  return [shapes, shapes.find(({ dims }) => dims)?.rank === 1 ? 0 : axis];
}

/** Sets output 0 to input 0 repeated. The shorter of its shape and `repeats` gets leading ones. */
export function tileFromEnd(c: InferenceContext, repeats: readonly Dim[] | undefined): void {
  const { dims } = c.input(0);
  if (!dims || !repeats) return c.setOutput(0, Shape.UNKNOWN);
  tile(c, new Shape(prependOnes(dims, repeats.length)), prependOnes(repeats, dims.length));
}

/** The shape of the Kronecker product of `a` and `b`. */
export const computeKronShape = ({ dims: a }: Shape, { dims: b }: Shape): Shape =>
  new Shape(a && b && prependOnes(a, b.length).map((dim, axis) => dim.mul(prependOnes(b, a.length)[axis]!)));

/** Sets output 0 to input 0 with each axis of `source` moved to its index in `destination`. */
export function moveAxes(
  c: InferenceContext,
  source: readonly number[],
  destination: readonly number[],
): void {
  const { dims } = c.input(0);
  if (!dims) return transpose(c, undefined);
  const from = normalizeDistinctAxes(c, source, dims);
  const to = normalizeDistinctAxes(c, requireLength(c, destination, from.length, "destination"), dims);
  const others = [...dims.keys()].filter((axis) => !from.includes(axis));
  transpose(c, dims.map((_, axis) => from[to.indexOf(axis)] ?? others.shift()));
}

/** Sets output 0 to input 0 with two axes exchanged. A scalar has the axes 0 and -1. */
export function swapAxes(c: InferenceContext, first: number, second: number): void {
  const { dims } = c.input(0),
    [a, b] = [first, second].map((axis) => dims && c.axis(axis, dims.length ? dims : 1));
  transpose(c, dims?.map((_, axis) => axis === a ? b : axis === b ? a : axis));
}

/** The shape of input 0 after `turns` rotations by 90 degrees in the plane of `axes`. */
export function computeRotatedShape(c: InferenceContext, turns: number, axes: readonly number[]): Shape {
  const shape = c.input(0), { dims } = shape;
  if (!dims) return shape;
  const [a = 0, b = 0] = normalizeDistinctAxes(c, requireLength(c, axes, 2, "the list of axes"), dims);
  return turns % 2 === 0 ? shape : new Shape(dims.with(a, dims[b]!).with(b, dims[a]!));
}

/** The other axes of input 0, and then the length of the diagonal `offset` in the plane of `axes`. */
export function computeDiagonalShape(
  c: InferenceContext,
  offset: Dim,
  axes: readonly [number, number],
): Shape {
  const { dims } = c.input(0);
  if (!dims) return Shape.UNKNOWN;
  const [a = 0, b = 0] = normalizeDistinctAxes(c, axes, dims);
  const length = c.min(dims[a]!.add(c.min(offset, 0)), dims[b]!.sub(c.max(offset, 0)));
  return new Shape([...dims.filter((_, axis) => axis !== a && axis !== b), c.max(length, 0)]);
}

/** The shape of the square matrix whose diagonal `offset` has `length` elements. */
export function computeDiagonalMatrixShape(
  c: InferenceContext,
  offset: Dim,
  length = c.numElements(c.input(0)),
): Shape {
  const side = length.add(c.max(offset, offset.neg()));
  return c.matrix(side, side);
}

/** `diag`, which makes a matrix of a vector and a vector of a matrix. */
export const computeDiagShape = (c: InferenceContext, offset: Dim): Shape =>
  readRankBetween(c, 0, 1, 2).rank === 1
    ? computeDiagonalMatrixShape(c, offset)
    : computeDiagonalShape(c, offset, [0, 1]);

/** The shape of the differences of `order` between neighbours along `axis` of `shape`. */
export const computeDiffShape = (c: InferenceContext, shape: Shape, axis: number, order: Dim = ONE): Shape =>
  c.replaceDim(shape, axis, c.max(c.dim(shape, axis).sub(order), 0));

/** Sets each output to a grid with an axis for each input. Under `xy` the first two axes are exchanged. */
export function setMeshgrid(c: InferenceContext, indexing: "xy" | "ij"): void {
  const dims = c.inputShapes().map((shape) => c.numElements(shape));
  if (indexing === "xy") dims.unshift(...dims.splice(1, 1));
  c.inputs.forEach((_, i) => c.setOutput(i, dims, c.dtype(i) ?? null));
}

/** Sets output 0 to the bytes of input 0's last axis as elements of type `dtype`. */
export function reinterpretBytes(c: InferenceContext, dtype: DType | undefined): void {
  const from = getBitWidth(c.dtype(0)), to = getBitWidth(dtype), shape = c.input(0);
  if (!from || !to) return c.setOutput(0, c.unknownShapeOfRank(shape.rank), dtype);
  if (from === to) return c.setOutput(0, shape, dtype);
  const reason = `the bits on the last axis of input 0 must fill whole elements of type ${dtype}`;
  c.setOutput(0, c.replaceDim(shape, -1, c.divide(c.dim(shape, -1).mul(from), to, reason)), dtype);
}

/** The shape of input `values`, which must match the leading axes of input `sorted` unless that is a vector. */
export function computeSearchShape(
  c: InferenceContext,
  { sorted, values }: Record<"sorted" | "values", number>,
): Shape {
  if ((c.input(sorted).rank ?? 0) > 1) {
    const [expected, actual] = [sorted, values].map((i) => c.subshape(c.input(i), 0, -1));
    c.merge(expected!, actual!, "the leading axes must match those of the sorted input", { operand: values });
  }
  return c.input(values);
}
