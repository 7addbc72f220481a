/** Concatenation along an existing axis, and stacking along a new one. */

import {
  Dim,
  type DType,
  type Element,
  type InferenceContext,
  lt,
  type Operand,
  Shape,
  type ValueRange,
} from "../../../lib/rule/mod.ts";
import { propagatePositions } from "../constant_folding/positions.ts";
import { getInputValueRange, isNonEmpty } from "../constant_folding/data_movement.ts";
import { setValueRange } from "../constant_folding/value_range.ts";
import { mergeInputs } from "./operands.ts";

/** One input of a concatenation. */
type Part = { readonly shape: Shape; readonly range: ValueRange | undefined };

/** The shape of tensors concatenated along `axis`, which is undefined if it is not known. */
export function concatShapes(c: InferenceContext, shapes: readonly Shape[], axis: number | undefined): Shape {
  if (shapes.length === 0) c.fail("expected at least 1 input to concatenate, got 0");
  const first = shapes.find((shape) => shape.dims)?.dims;
  if (!first) return Shape.UNKNOWN;
  if (first.length === 0) c.fail("scalars cannot be concatenated: expected a rank of at least 1, got 0");
  for (const shape of shapes) if (shape.dims) c.withRank(shape, first.length);
  if (axis === undefined) return c.unknownShapeOfRank(first.length);
  const along = c.axis(axis, first), dims = first.slice();
  let total = Dim.of(0);
  shapes.forEach(({ dims: sizes }, operand) => {
    total = total.add(sizes?.[along] ?? c.unknownDim());
    for (let i = 0; sizes && i < dims.length; i++) {
      if (i === along || dims[i] === sizes[i]) continue;
      const reason = `inputs must match except on concatenation axis ${along}`;
      dims[i] = c.merge(dims[i]!, sizes[i]!, reason, { operand, axis: i });
    }
  });
  dims[along] = total;
  return new Shape(dims);
}

/** The shape of `count` tensors of one shape, stacked along a new axis. */
export function computeStackShape(c: InferenceContext, shape: Shape, count: Operand, axis: number): Shape {
  const { dims } = shape;
  return dims ? new Shape(dims.toSpliced(c.axis(axis, dims.length + 1), 0, Dim.of(count))) : shape;
}

/** Sets output 0 to the inputs from `start` up to `end`, which are consecutive along `axis` of `shape`. */
export function setConcatenated(
  c: InferenceContext,
  shape: Shape,
  axis: number | undefined,
  start: number,
  end: number,
): void {
  let dtype: DType | undefined, hasValues = false, hasRange = false;
  for (let i = start; i < end; i++) {
    const info = c.info(i);
    dtype ??= info.dtype;
    hasValues ||= info.hasValues;
    hasRange ||= info.details.valueRange !== undefined;
  }
  c.setOutput(0, shape, dtype ?? null);
  if (hasValues && axis !== undefined) {
    c.setValues(0, (sizes) => interleaveValues(c, sizes, axis, start, end));
  }
  propagatePositions(c);
  if (!hasRange) return;
  const parts = c.inputShapes(start, end).map((shape, i) => ({
    shape,
    range: getInputValueRange(c, start + i),
  }));
  if (shape.rank === 1 && !c.outputs[0]?.hasValues) {
    c.setValues(0, ([length]) => concatRuns(c, parts, length!));
  }
  setValueRange(c, unionValueRanges(c, parts));
  // In `x[i, j]`, each input becomes one column of the indices.
  const isColumn = (part: Part): boolean =>
    part.shape.rank === shape.rank! - 1 || part.shape.at(-1)?.value === 1;
  if (shape.dims && (axis === -1 || axis === shape.dims.length - 1) && parts.every(isColumn)) {
    c.outputs[0] &&= c.outputs[0].with({ columns: parts.map(({ range }) => range) });
  }
}

function interleaveValues(
  c: InferenceContext,
  sizes: readonly number[],
  axis: number,
  start: number,
  end: number,
): Element[] | undefined {
  const rows = sizes.slice(0, axis).reduce((a, b) => a * b, 1), elements: Element[] = [];
  for (let row = 0; row < rows; row++) {
    for (let i = start; i < end; i++) {
      const values = c.values(i), count = values?.length ?? c.numElements(c.input(i)).value;
      if (count === undefined) return undefined;
      const width = count / rows;
      for (let k = 0; k < width; k++) elements.push(values?.[row * width + k]);
    }
  }
  return elements;
}

/** The elements of vectors that each repeat one integer some number of times, as `tensor_split`'s sizes do. */
function concatRuns(c: InferenceContext, parts: readonly Part[], length: number): Dim[] | undefined {
  const runs: { readonly value: Dim; readonly end: Dim }[] = [];
  for (const { shape, range } of parts) {
    const size = shape.at(0);
    if (!size || !range?.min.structurallyEquals(range.max)) return undefined;
    runs.push({ value: range.min, end: size.add(runs.at(-1)?.end ?? 0) });
  }
  const last = runs.pop()!.value;
  const readElement = (index: number): Dim =>
    runs.reduceRight((later, run) => c.choose(lt(index, run.end), run.value, later), last);
  return Array.from({ length }, (_, index) => readElement(index));
}

/** The union of the value ranges if no part is empty, since the range of an empty one is meaningless. */
function unionValueRanges(c: InferenceContext, parts: readonly Part[]): ValueRange | undefined {
  const ranges = parts.map(({ shape, range }) => isNonEmpty(c, shape) ? range : undefined);
  return ranges.reduce((a, b) => a && b && { min: c.min(a.min, b.min), max: c.max(a.max, b.max) });
}

/** Sets output 0 to the inputs from `start` up to `end`, concatenated along `axis`. */
export function concat(
  c: InferenceContext,
  axis: number | undefined,
  start = 0,
  end = c.inputs.length,
): void {
  setConcatenated(c, concatShapes(c, c.inputShapes(start, end), axis), axis, start, end);
}

/** Sets output 0 to the inputs, stacked along a new `axis`. */
export function stack(c: InferenceContext, axis: number): void {
  const elementShape = mergeInputs(c, "stacked tensors must match"), count = c.inputs.length;
  setConcatenated(c, computeStackShape(c, elementShape, count, axis), axis, 0, count);
}
