/** Removing and inserting axes of size 1. */

import {
  and,
  Dim,
  eq,
  includesDim,
  type InferenceContext,
  joinVariants,
  ne,
  removeDuplicates,
  Shape,
} from "../../../lib/rule/mod.ts";
import { normalizeDistinctAxes } from "../constant_folding/data_movement.ts";
import type { Axes } from "./reduce.ts";

/** The shape without the sizes that are 1, at these axes or at any. The rank is unknown if that is undecided for one. */
export function dropOnes(c: InferenceContext, shape: Shape, axes?: readonly number[]): Shape {
  const { dims } = shape;
  if (!dims) return shape;
  const candidates = axes?.map((axis) => c.axis(axis, dims));
  const isOne = dims.map((size, axis) => (candidates?.includes(axis) ?? true) && c.decide(eq(size, 1)));
  return isOne.includes(undefined) ? Shape.UNKNOWN : new Shape(dims.filter((_, axis) => !isOne[axis]));
}

/** The shape without these axes, which must have size 1. No axes means all of size 1. */
function squeeze(c: InferenceContext, shape: Shape, axes: readonly number[]): Shape {
  const { dims } = shape;
  if (!dims || axes.length === 0) return dropOnes(c, shape);
  const dropped = axes.map((axis) => c.axis(axis, dims));
  for (const axis of dropped) {
    c.withValue(dims[axis]!, 1, "a squeezed axis must have size 1", { operand: shape, axis });
  }
  return new Shape(dims.filter((_, axis) => !dropped.includes(axis)));
}

/** Each dimension that may be 1 doubles the number of variants. */
const MAX_UNDECIDED = 3;

/**
 * Sets output 0 to input 0 without the sizes of 1 on the non-negative `axes`, by default on all. Dimensions that
 * may be 1 give variants, which later nodes may rule out.
 */
export function squeezeAll(c: InferenceContext, axes?: readonly number[]): void {
  const info = c.info(0), { dims } = info.shape;
  const isCandidate = (axis: number): boolean => axes?.includes(axis) ?? true;
  const candidates = removeDuplicates(dims?.filter((_, axis) => isCandidate(axis)) ?? [], String);
  const undecided = candidates.filter((size) => c.decide(eq(size, 1)) === undefined);
  if (undecided.length === 0 || undecided.length > MAX_UNDECIDED) {
    return c.forward(0, 0, dropOnes(c, info.shape, dims?.length ? axes : undefined));
  }
  const variants = Array.from({ length: 1 << undecided.length }, (_, bits) => {
    const ones = undecided.filter((_, bit) => bits >> bit & 1);
    const kept = dims!.filter((size, axis) =>
      !isCandidate(axis) || !includesDim(ones, size) && !c.proves(eq(size, 1))
    );
    const when = and(...undecided.map((size) => (ones.includes(size) ? eq : ne)(size, 1)));
    return { when, info: info.reshaped(new Shape(kept)) };
  });
  c.setInfo(0, joinVariants(c, variants));
}

/** The shape with a size of 1 at each of these axes of the result. */
export function unsqueeze(c: InferenceContext, shape: Shape, axes: readonly number[]): Shape {
  if (!shape.dims) return shape;
  const rank = shape.dims.length + axes.length,
    added = normalizeDistinctAxes(c, axes, rank),
    dims: Dim[] = [];
  for (let axis = 0, next = 0; axis < rank; axis++) {
    dims.push(added.includes(axis) ? Dim.of(1) : shape.dims[next++]!);
  }
  return new Shape(dims);
}

/** Sets output 0 to input 0 with `axes` removed or inserted. The rank is known if their number is. */
export function changeRank(c: InferenceContext, action: "squeeze" | "unsqueeze", axes: Axes): void {
  const shape = c.input(0), [apply, sign] = action === "squeeze" ? [squeeze, -1] : [unsqueeze, 1];
  if (axes?.every((axis) => axis !== undefined)) return c.forward(0, 0, apply(c, shape, axes));
  c.forward(0, 0, c.unknownShapeOfRank(shape.dims && axes && shape.dims.length + sign * axes.length));
}
