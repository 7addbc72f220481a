/** Reading a tensor at indices. */

import { Dim, ge, type InferenceContext, Shape, type ValueRange } from "../../../lib/rule/mod.ts";
import {
  type BoundOptions,
  containsZero,
  requireAtLeast,
  requireAtMost,
  requireLessThan,
  requirePositiveDims,
} from "./constraints.ts";
import { createElementReader, type IndexMap } from "../constant_folding/indexing.ts";
import {
  computeElement,
  detectProgression,
  getProgression,
  isVectorAlong,
  setProgression,
  setUniform,
} from "../constant_folding/progression.ts";
import { selectElements } from "../constant_folding/data_movement.ts";
import { requireDimAtMost } from "./input_axes.ts";

/** The valid indices on an axis of size `n`: 0 to `n - 1`, `-n` to `n - 1`, or any. */
export type IndexRange = "positive" | "signed" | "unchecked";

/** The input indices of the tensor operands, by default 0 and 1. */
export interface IndexOperands {
  readonly data?: number;
  readonly indices?: number;
}

const IN_RANGE = "an index must be in range";
const EMPTY_AXIS = "an indexed axis cannot be empty unless the indices are";

/** Requires the elements of input `i` to be indices along an axis of this size. */
export function requireIndices(c: InferenceContext, i: number, size: Dim, range: IndexRange): void {
  const { shape, hasValues } = c.info(i);
  if (range === "signed" && !hasValues && shape.dims) {
    requirePositiveDims(c, [size], EMPTY_AXIS, { operand: "data" }, shape.dims);
  }
  if (range === "unchecked") return;
  c.requireElements(i, range === "signed" ? size.neg() : 0, size.sub(1), IN_RANGE);
}

/** Requires the indices from `min` to `max` to be valid on an axis of dimension `size`. */
export function requireIndexRange(
  c: InferenceContext,
  { min, max }: ValueRange,
  size: Dim,
  range: IndexRange,
  options: BoundOptions,
): void {
  requireAtLeast(c, min, range === "signed" ? size.neg() : 0, IN_RANGE, options);
  requireLessThan(c, max, size, IN_RANGE, options);
}

/** Requires the rows of input `i` to be indices along axes of these sizes. */
export function requireIndexRows(
  c: InferenceContext,
  i: number,
  sizes: readonly Dim[],
  range: IndexRange,
): void {
  if (sizes.length === 1) return requireIndices(c, i, sizes[0]!, range);
  if (range === "unchecked") return;
  const { shape, details: { columns } } = c.info(i);
  if (range === "signed" && shape.dims) {
    requirePositiveDims(c, sizes, EMPTY_AXIS, { operand: "data" }, shape.dims);
  }
  if (columns?.length === sizes.length && shape.dims) {
    const options = { operand: i, unless: containsZero(shape.dims) };
    columns.forEach((column, axis) => column && requireIndexRange(c, column, sizes[axis]!, range, options));
  }
  c.values(i)?.forEach((index, offset) => {
    if (index instanceof Dim) {
      requireIndexRange(c, { min: index, max: index }, sizes[offset % sizes.length]!, range, { operand: i });
    }
  });
}

/** Reads input `i` as non-negative indices along an `axis` of `data`; NaN if unknown or out of range. */
export function createIndexReader(
  c: InferenceContext,
  i: number,
  data: Shape,
): (index: readonly number[], axis: number) => number {
  let read: ReturnType<typeof createElementReader>;
  return (index, axis) => {
    const element = (read ??= createElementReader(c, i))?.(index), size = data.at(axis)?.value ?? 0;
    const value = element instanceof Dim ? c.valueOf(element) ?? NaN : NaN;
    return value >= -size && value < size ? (value + size) % size : NaN;
  };
}

/** Merges the first `count` dimensions of `data` and `indices`. */
const mergeBatchDims = (c: InferenceContext, data: Shape, indices: Shape, count: number): Shape =>
  c.merge(c.subshape(data, 0, count), c.subshape(indices, 0, count), "the batch axes must match", {
    operand: indices,
  });

interface GatherOptions extends IndexOperands {
  readonly axis: number | undefined;
  /** The number of leading axes that data and indices share. If negative, it counts from the rank of the indices. */
  readonly batchAxes?: number;
  readonly range: IndexRange;
}

/** The shape of the slices of `data` along `axis` that input `indices` selects. */
export function computeGatherShape(c: InferenceContext, data: Shape, options: GatherOptions): Shape {
  const { indices = 1, axis, batchAxes = 0, range } = options, { rank } = c.withRankAtLeast(data, 1);
  const indexShape = c.withRankAtLeast(c.input(indices), Math.abs(batchAxes));
  if (rank === undefined || indexShape.rank === undefined) return Shape.UNKNOWN;
  const batchRank = batchAxes < 0 ? batchAxes + indexShape.rank : batchAxes;
  if (axis === undefined) return c.unknownShapeOfRank(rank + indexShape.rank - 1 - batchRank);
  const along = c.axis(axis, data.dims!);
  if (batchRank > along) c.fail(`axis ${axis} cannot be one of the ${batchRank} batch axes`);
  requireIndices(c, indices, c.dim(data, along), range);
  // This is the most frequent case in shape subgraphs, so it allocates one shape only.
  if (batchRank === 0) return new Shape(data.dims!.toSpliced(along, 1, ...indexShape.dims!));
  const batch = mergeBatchDims(c, data, indexShape, batchRank), outer = c.subshape(data, batchRank, along);
  return c.concatenate(batch, outer, c.subshape(indexShape, batchRank), c.subshape(data, along + 1));
}

/** Sets the values of output 0 if input `data` is an arithmetic progression along `axis`. */
function gatherProgression(c: InferenceContext, data: number, indices: number, axis: number): void {
  const table = getProgression(c, data) ?? detectProgression(c, data);
  if (table?.step === 0) return setUniform(c, table.first);
  if (!table || !isVectorAlong(c.input(data), axis)) return;
  if (c.info(indices).hasValues) {
    return c.setValues(0, () => c.dims(indices)?.map((index) => index && computeElement(c, table, index)));
  }
  const selected = getProgression(c, indices);
  if (!selected || !c.proves(ge(c.info(indices).details.valueRange!.min, 0))) return;
  const [first, last] = [selected.first, selected.last].map((i) => table.first.add(i.mul(table.step)));
  setProgression(c, { first: first!, last: last!, step: table.step * selected.step });
}

/** Sets output 0 to the slices of `data` along `axis` that `indices` selects. */
export function gather(c: InferenceContext, options: GatherOptions): void {
  const { data = 0, indices = 1, axis, range } = options,
    { shape: dataShape, dtype, hasValues } = c.info(data);
  const shape = computeGatherShape(c, dataShape, options);
  if (axis === undefined || !shape.dims) return c.setOutput(0, shape, dtype ?? null);
  const along = c.axis(axis, dataShape.dims!), addedRank = shape.dims.length - dataShape.rank! + 1;
  const batchRank = c.input(indices).rank! - addedRank, readIndex = createIndexReader(c, indices, dataShape);
  selectElements(c, 0, data, shape, (index) => {
    const inIndices = index.slice(0, along + addedRank).toSpliced(batchRank, along - batchRank);
    return index.toSpliced(along, addedRank, readIndex(inIndices, along));
  });
  // A symbolic index, such as a loop's iteration number, selects no value from a constant.
  const isUnresolved = !hasValues || c.info(indices).hasValues && !c.outputs[0]?.hasValues;
  if (range !== "unchecked" && isUnresolved) gatherProgression(c, data, indices, along);
}

/** Requires input `indices`, of shape `shape`, to index `data` along `axis`, and to fit in it on the other axes. */
export function requireElementIndices(c: InferenceContext, shape: Shape, options: ElementOptions): void {
  const { data = 0, indices = 1, axis } = options, { dims } = c.withRankAtLeast(c.input(data), 1);
  if (!dims || !shape.dims) return;
  const along = c.axis(axis, dims);
  c.withRank(shape, dims.length, indices).dims.forEach((size, i) => {
    if (i === along) return requireIndices(c, indices, dims[i]!, "signed");
    requireAtMost(c, size, dims[i]!, "the indices must fit in the data", { operand: indices, axis: i });
  });
}

type ElementOptions = IndexOperands & { readonly axis: number };

/** Sets output 0 to one element of `data` for each element of `indices`. */
export function gatherElements(c: InferenceContext, options: ElementOptions): void {
  const { data = 0, indices = 1, axis } = options, { rank } = c.input(data);
  const shape = rank === undefined ? c.input(indices) : c.withRank(c.input(indices), rank);
  requireElementIndices(c, shape, options);
  const readIndex = createIndexReader(c, indices, c.input(data));
  selectElements(c, 0, data, shape, (index) => index.with(axis, readIndex(index, axis)));
}

/** Each row (last axis) of `indices` is an index into the axes of the data that follow `batchAxes` shared ones. */
export type RowOptions = Omit<GatherOptions, "axis">;

/** The shape of the slices of `data` that the rows of `indices` select. */
export function computeIndexedShape(c: InferenceContext, data: Shape, options: RowOptions): Shape {
  const { indices = 1, range, batchAxes = 0 } = options, { dims } = c.withRankAtLeast(data, batchAxes);
  const indexShape = c.withRankAtLeast(c.input(indices), batchAxes + 1);
  if (!dims || !indexShape.dims) return Shape.UNKNOWN;
  const rowLength = c.dim(indexShape, -1), maxLength = Dim.of(dims.length - batchAxes);
  requireDimAtMost(c, indices, -1, maxLength, "an index cannot be longer than the rank of the data");
  const depth = c.valueOf(rowLength);
  if (depth === undefined) return Shape.UNKNOWN;
  requireIndexRows(c, indices, dims.slice(batchAxes, batchAxes + depth), range);
  const batch = mergeBatchDims(c, data, indexShape, batchAxes);
  return c.concatenate(batch, c.subshape(indexShape, batchAxes, -1), c.subshape(data, batchAxes + depth));
}

/** Maps an index into the slices that the rows of input `i` select to its index in `data`. */
export function createRowReader(c: InferenceContext, i: number, data: Shape, batchAxes = 0): IndexMap {
  const indices = c.input(i), readIndex = createIndexReader(c, i, data);
  return (index) => {
    const outer = index.slice(0, indices.rank! - 1), length = c.valueOf(indices.at(-1)!) ?? 0;
    const row = Array.from({ length }, (_, k) => readIndex([...outer, k], batchAxes + k));
    return [...outer.slice(0, batchAxes), ...row, ...index.slice(outer.length)];
  };
}

/** Sets output 0 to the slices of `data` that the rows of `indices` select. */
export function gatherRows(c: InferenceContext, options: RowOptions): void {
  const { data = 0, indices = 1, batchAxes } = options, shape = c.withRankAtLeast(c.input(data), 1);
  const result = computeIndexedShape(c, shape, options);
  selectElements(c, 0, data, result, createRowReader(c, indices, shape, batchAxes));
}
