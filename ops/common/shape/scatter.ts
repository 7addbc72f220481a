/** Writing into a tensor at indices. */

import type { Elements, InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import * as arithmetic from "../constant_folding/arithmetic.ts";
import {
  computeIndexedShape,
  createIndexReader,
  createRowReader,
  type IndexOperands,
  requireElementIndices,
  type RowOptions,
} from "./gather.ts";
import { type IndexMap, isKnownIndex, tabulate, toFlatIndex } from "../constant_folding/indexing.ts";

/** How an update is combined with the existing element. With `other`, the result is unknown. */
export type Reduction = "none" | "add" | "sub" | "mul" | "min" | "max" | "other";

const EVALUATORS: Record<Reduction, arithmetic.ElementEvaluator> = {
  none: (_, [, update]) => update,
  add: arithmetic.add,
  sub: arithmetic.subtract,
  mul: arithmetic.multiply,
  min: arithmetic.minimum,
  max: arithmetic.maximum,
  other: () => undefined,
};

/** `base` with each element of input `updates` written at the index that `to` returns; undefined if one is unknown. */
export function scatterValues(
  c: InferenceContext,
  base: Elements,
  updates: number,
  to: IndexMap,
  reduction: Reduction,
): Elements | undefined {
  const values = c.values(updates), sizes = c.output(0).toNumbers()!, result = base.slice();
  if (!values) return undefined;
  for (const [i, index] of tabulate(c.input(updates).toNumbers()!, to).entries()) {
    if (!isKnownIndex(index)) return undefined;
    const offset = toFlatIndex(sizes, index);
    result[offset] = EVALUATORS[reduction](c, [result[offset], values[i]], c.outputs[0]!.dtype);
  }
  return result;
}

interface ScatterOptions extends IndexOperands {
  /** The input index of the updates, by default the one after `indices`. */
  readonly updates?: number;
  readonly reduction?: Reduction;
}

/** Sets output 0 to `data`, with each update written at the index that `to` returns. */
export function setScattered(c: InferenceContext, to: IndexMap | undefined, options: ScatterOptions): void {
  const { data = 0, indices = 1, updates = indices + 1, reduction = "none" } = options;
  c.setOutput(0, c.input(data), c.dtype(data) ?? null);
  if (!to || !c.info(data).hasValues || !c.info(indices).hasValues) return;
  c.setValues(0, () => c.values(data) && scatterValues(c, c.values(data)!, updates, to, reduction));
}

/** Requires `updates` to have the shape of the slices of `data` that the rows of `indices` select. */
export function requireRowUpdates(
  c: InferenceContext,
  data: Shape,
  options: ScatterOptions & RowOptions,
): void {
  const { indices = 1, updates = indices + 1 } = options, slices = computeIndexedShape(c, data, options);
  c.merge(slices, c.input(updates), "the updates must match the slices that the indices select", {
    operand: updates,
  });
}

/** Sets output 0 to `data`, with the slices that the rows of `indices` select updated. */
export function scatterRows(c: InferenceContext, options: ScatterOptions & RowOptions): void {
  const { data = 0, indices = 1 } = options, shape = c.withRankAtLeast(c.input(data), 1);
  requireRowUpdates(c, shape, options);
  setScattered(c, createRowReader(c, indices, shape), options);
}

/** Sets output 0 to `data`, with one element updated for each index. `axis` is undefined if it is unknown. */
export function scatterElements(c: InferenceContext, options: ScatterOptions & { axis?: number }): void {
  const { data = 0, indices = 1, updates = indices + 1, axis } = options;
  const shape = c.merge(c.input(indices), c.input(updates), "the updates must match the indices", {
    operand: updates,
  });
  if (axis === undefined) return setScattered(c, undefined, options);
  requireElementIndices(c, shape, { data, indices, axis });
  const readIndex = createIndexReader(c, indices, c.input(data));
  setScattered(c, (index) => index.with(axis, readIndex(index, axis)), options);
}
