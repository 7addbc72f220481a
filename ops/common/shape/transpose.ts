/** Permuting axes, and reversing or rotating the elements along them. */

import { type InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { normalizeDistinctAxes, rearrangeElements } from "../constant_folding/data_movement.ts";
import { readVectorLength } from "./operands.ts";
import type { Axes } from "./reduce.ts";

/** The permutation that reverses the axes of `shape`. */
export const createReversedAxes = ({ dims }: Shape): Axes => dims?.map((_, axis) => dims.length - 1 - axis);

/** Sets output 0 to input 0 transposed, so that its axis `i` is axis `permutation[i]` of the input. */
export function transpose(c: InferenceContext, permutation: Axes): void {
  if (!permutation?.every((axis) => axis !== undefined)) {
    const rank = c.input(0).rank ?? permutation?.length;
    return rearrangeElements(c, c.unknownShapeOfRank(rank), () => undefined);
  }
  const { dims } = c.withRank(c.input(0), permutation.length);
  const axes = normalizeDistinctAxes(c, permutation, dims),
    shape = new Shape(axes.map((axis) => dims[axis]!));
  rearrangeElements(c, shape, (index) => index.map((_, axis) => index[axes.indexOf(axis)]!));
}

/** Sets output 0 to input 0 reversed along `axes`, which is undefined if they are unknown. */
export function reverse(c: InferenceContext, axes: readonly number[] | undefined): void {
  const shape = c.input(0),
    reversed = axes && shape.dims && normalizeDistinctAxes(c, axes, shape.dims);
  const mirror = (i: number, axis: number): number =>
    reversed!.includes(axis) ? shape.at(axis)!.value! - 1 - i : i;
  rearrangeElements(c, shape, (index) => reversed && index.map(mirror));
}

/** Sets output 0 to input 0 rotated by `shifts` along `axes`. Either is undefined if it is unknown. */
export function roll(c: InferenceContext, { shifts, axes }: { shifts?: number[]; axes?: number[] }): void {
  const shape = c.withRankAtLeast(c.input(0), 1);
  const rolled = shape.dims && axes?.map((axis) => c.axis(axis, shape.dims!));
  rearrangeElements(c, shape, (index) =>
    shifts && rolled?.reduce((from, axis, i) => {
      const size = shape.at(axis)!.value!, shift = shifts[i] ?? shifts[0]!;
      return from.with(axis, ((from[axis]! - shift) % size + size) % size);
    }, index));
}

/** Sets output 0 to input 0 with a prefix of each sequence reversed. Input `lengths` has the prefix lengths. */
export function reverseSequences(
  c: InferenceContext,
  { lengths, batchAxis, timeAxis }: Record<"lengths" | "batchAxis" | "timeAxis", number>,
): void {
  const shape = c.withRankAtLeast(c.input(0), 2), count = readVectorLength(c, lengths);
  if (!shape.dims) return rearrangeElements(c, shape, () => undefined);
  const [batch = 0, time = 0] = normalizeDistinctAxes(c, [batchAxis, timeAxis], shape.dims);
  const batchSize = c.merge(c.dim(shape, batch), count, "each sequence must have one length", {
    operand: lengths,
    axis: 0,
  });
  c.requireElements(lengths, 0, c.dim(shape, time), `a sequence cannot be longer than axis ${time}`);
  const prefixLengths = c.numbers(lengths);
  rearrangeElements(c, c.replaceDim(shape, batch, batchSize), (index) => {
    const length = prefixLengths?.[index[batch]!], step = index[time]!;
    return length === undefined ? undefined : step < length ? index.with(time, length - 1 - step) : index;
  });
}
