/** Helpers for ops that rearrange elements without computing new ones. */

import {
  type Dim,
  ge,
  type InferenceContext,
  isInteger,
  type Shape,
  type ValueRange,
} from "../../../lib/rule/mod.ts";
import { type IndexMap, moveValues } from "./indexing.ts";
import { computeValueRange, setUpperBound } from "./value_range.ts";

/** Integers of which some may be unknown. */
export type PartialDims = readonly (Dim | undefined)[];

/** Converts `axes` to non-negative indices. Each must be in range and occur once. */
export function normalizeDistinctAxes(
  c: InferenceContext,
  axes: readonly number[],
  rankOrDims: number | readonly Dim[],
): number[] {
  const normalized = axes.map((axis) => c.axis(axis, rankOrDims));
  const repeated = normalized.find((axis, i) => normalized.indexOf(axis) < i);
  if (repeated !== undefined) c.fail(`axis ${repeated} is given twice`);
  return normalized;
}

/** Requires `list`, which errors call `name`, to have `length` entries. */
export function requireLength<List extends readonly unknown[]>(
  c: InferenceContext,
  list: List,
  length: number,
  name: string,
): List {
  if (list.length !== length) c.fail(`${name} must have length ${length}, but has length ${list.length}`);
  return list;
}

/** Whether `shape` provably has at least one element. */
export const isNonEmpty = (c: InferenceContext, shape: Shape): boolean =>
  shape.dims?.every((size) => c.proves(ge(size, 1))) ?? false;

/** The value range of input `i`: the recorded one, or that of its integer elements. */
export function getInputValueRange(c: InferenceContext, i: number): ValueRange | undefined {
  const { details, dtype } = c.info(i);
  return details.valueRange ?? (isInteger(dtype) ? computeValueRange(c, c.values(i)) : undefined);
}

/** Sets `output` to the elements of `input` at the indices that `from` returns. */
export function selectElements(
  c: InferenceContext,
  output: number,
  input: number,
  shape: Shape,
  from: IndexMap,
): void {
  c.setOutput(output, shape, c.dtype(input) ?? null);
  moveValues(c, output, input, from);
  const { hasGrowingElements, details } = c.info(input);
  if (hasGrowingElements) setUpperBound(c, details.valueRange, output);
}

/** Sets output 0, which holds every element of input 0 unless it is empty, and so has the same value range. */
export function rearrangeElements(c: InferenceContext, shape: Shape, from: IndexMap): void {
  selectElements(c, 0, 0, shape, from);
  const output = c.outputs[0], { source } = c.info(0).details;
  if (!output || output.hasValues) return;
  const range = getInputValueRange(c, 0), keepsSource = source !== undefined && isNonEmpty(c, output.shape);
  if (range || keepsSource) {
    c.setInfo(0, output.with({ valueRange: range, source: keepsSource ? source : undefined }));
  }
}
