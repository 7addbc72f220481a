/** Python's slices, for bounds and steps of any sign. */

import { Dim, ge, type InferenceContext, le, ne, Shape } from "../../../lib/rule/mod.ts";
import {
  getProgression,
  isVectorAlong,
  setProgression,
  setUniform,
} from "../constant_folding/progression.ts";
import { normalizeDistinctAxes, selectElements } from "../constant_folding/data_movement.ts";
import { requireAtLeast, requireAtMost } from "./constraints.ts";

/** A slice's bound: `null` is omitted, as in `x[:n]`, and undefined is not known. */
export type Bound = Dim | null | undefined;

/** The elements that a slice takes along one axis. `start` is meaningless if `length` is 0. */
export interface AxisSlice {
  readonly start?: Dim;
  readonly step?: Dim;
  readonly length: Dim;
}

/** No size reaches this, so a bound beyond it is the end of any axis. */
const UNREACHABLE = 2n ** 62n;
/** Exporters write a bound of at least this magnitude for "to the end". */
const MIN_SENTINEL = 999_999_999n;

/** `index` counted from the start of an axis of dimension `size`, if it is negative. */
export const wrapIndex = (c: InferenceContext, index: Dim, size: Dim): Dim =>
  c.choose(ge(index, 0), index, index.add(size));

/** A bound counted from the start of the axis, and clamped to at least `min` or at most `max`. */
function resolveBound(c: InferenceContext, size: Dim, bound: Dim, min?: number, max?: Dim): Dim {
  const distance = bound.constantTerm < 0n ? -bound.constantTerm : bound.constantTerm;
  const isSentinel = bound.isConstant && distance >= MIN_SENTINEL &&
    (distance >= UNREACHABLE ||
      c.presume(le(size, distance - 1n), `a slice bound of ${bound} stands for the end of the axis`));
  if (isSentinel) return bound.constantTerm > 0n ? max ?? size : Dim.of(min ?? -1);
  const isFromStart = c.decide(ge(bound, 0));
  const fromStart = isFromStart === false || !max ? bound : c.min(bound, max);
  if (isFromStart) return fromStart;
  const fromEnd = min === undefined ? size.add(bound) : c.max(size.add(bound), min);
  if (isFromStart === false) return fromEnd;
  // As in x[:-pad], which is empty where there is no padding.
  const isNeverPositive = c.proves(le(bound, 0)) && (!max || c.proves(ge(max, 0)));
  return c.choose(ge(bound, 0), isNeverPositive ? 0 : fromStart, fromEnd);
}

/** `step` is the magnitude of the step. */
type KnownBounds = { from: Dim | null; to: Dim | null; step: Dim; startsInside?: boolean };

// Each bound is clamped only on the side where that adds elements: the other side leaves the slice empty
// anyway, and so x[2:-2] has max(n - 4, 0) elements rather than a formula with three clamps.

function sliceForward(c: InferenceContext, size: Dim, { from, to, step }: KnownBounds): AxisSlice {
  const start = from ? resolveBound(c, size, from, 0) : Dim.of(0);
  const end = to ? resolveBound(c, size, to, undefined, size) : size;
  return { start, step, length: c.max(end.sub(start).ceilDiv(step), 0) };
}

function sliceBackward(
  c: InferenceContext,
  size: Dim,
  { from, to, step, startsInside }: KnownBounds,
): AxisSlice {
  const last = size.sub(1),
    given = from ? resolveBound(c, size, from, startsInside ? 0 : undefined, last) : last;
  const start = startsInside ? c.min(given, last) : given;
  const end = to ? resolveBound(c, size, to, -1) : Dim.of(-1);
  return { start, step: step.neg(), length: c.max(start.sub(end).ceilDiv(step), 0) };
}

/**
 * The slice `from:to:step` of an axis. With `startsInside`, a backward slice from before the axis starts
 * at its first element, as ONNX's does, where Python's is empty.
 */
export function sliceAxis(
  c: InferenceContext,
  size: Dim,
  from: Bound,
  to: Bound,
  step: Dim | undefined,
  startsInside = false,
): AxisSlice {
  if (step) c.require(ne(step, 0), "a slice's step cannot be 0");
  if (from === undefined || to === undefined || !step) return createUnknownSlice(c, size);
  const isForwards = ge(step, 1), direction = c.decide(isForwards);
  if (direction) return sliceForward(c, size, { from, to, step });
  const backward = sliceBackward(c, size, { from, to, step: c.max(step.neg(), 1), startsInside });
  if (direction === false) return backward;
  const forward = sliceForward(c, size, { from, to, step: c.max(step, 1) });
  return { length: c.choose(isForwards, forward.length, backward.length) };
}

/** A slice of unknown length, at most `size`. */
export const createUnknownSlice = (c: InferenceContext, size: Dim): AxisSlice => ({
  length: c.freshDim({ name: "slice", reason: "the slice's bounds are not known", max: size }),
});

/** The elements from `start` on, which must lie inside the axis. */
export function sliceInBounds(
  c: InferenceContext,
  size: Dim,
  start: Dim,
  length: Dim,
  axis: number,
): AxisSlice {
  const reason = "the slice must lie inside the axis",
    location = { operand: 0, axis },
    end = start.add(length);
  requireAtLeast(c, start, 0, reason, location);
  requireAtLeast(c, length, 0, reason, location);
  requireAtMost(c, end, size, reason, location);
  return { start, step: Dim.of(1), length };
}

/** Sets the values of output 0 if input 0 is an arithmetic progression. */
function sliceProgression(
  c: InferenceContext,
  shape: Shape,
  slices: readonly (AxisSlice | undefined)[],
): void {
  const data = getProgression(c, 0);
  if (data?.step === 0) return setUniform(c, data.first);
  const axis = shape.dims?.findIndex((size) => size.value !== 1) ?? -1;
  if (!data || !isVectorAlong(shape, axis)) return;
  if (!slices[axis]) return setProgression(c, data);
  const { start, step: stride, length } = slices[axis];
  if (!start || stride?.value === undefined) return;
  const first = data.first.add(start.mul(data.step)), step = data.step * stride.value;
  setProgression(c, { first, last: first.add(length.sub(1).mul(stride).mul(data.step)), step });
}

/** Sets output 0 to input 0, whose shape is `shape`, sliced on each axis that has an entry in `slices`. */
export function slice(c: InferenceContext, shape: Shape, slices: readonly (AxisSlice | undefined)[]): void {
  const sliced = shape.map((size, axis) => slices[axis]?.length ?? size);
  const hasUnitSteps = slices.every((axisSlice) => !axisSlice || axisSlice.step?.value === 1);
  if (hasUnitSteps && sliced.structurallyEquals(shape)) return c.forward(0, 0, shape);
  const toInputCoordinate = (i: number, axis: number): number => {
    const axisSlice = slices[axis];
    return axisSlice ? (axisSlice.start?.value ?? NaN) + (i && i * (axisSlice.step?.value ?? NaN)) : i;
  };
  selectElements(c, 0, 0, sliced, (index) => index.map(toInputCoordinate));
  if (c.info(0).details.valueRange) sliceProgression(c, shape, slices);
}

/** Slices as ONNX and OpenVINO give them: lists with an entry for each sliced axis. Any may be unknown. */
interface AxisSlices {
  readonly starts: readonly Bound[] | undefined;
  readonly ends: readonly Bound[] | undefined;
  /** `null` for the first axes, in order. */
  readonly axes: readonly number[] | null | undefined;
  /** `null` for steps of 1. */
  readonly steps: readonly (Dim | undefined)[] | null | undefined;
}

/** Sets output 0 to input 0 sliced along some axes, with `startsInside` as `sliceAxis` describes it. */
export function sliceAxes(c: InferenceContext, lists: AxisSlices): void {
  const { starts, ends, steps } = lists, shape = c.withRankAtLeast(c.input(0), 1), { dims } = shape;
  const all = [starts, ends, lists.axes, steps], count = all.find((list) => list)?.length;
  if (all.some((list) => list && list.length !== count)) {
    const lengths = all.map((list) => list?.length ?? "?").join(", ");
    c.fail(`starts, ends, axes and steps must have the same length, got ${lengths}`);
  }
  if (!dims) return c.setOutput(0, Shape.UNKNOWN);
  const axes = lists.axes === null ? (starts ?? ends)?.map((_, i) => i) : lists.axes;
  if (!axes) return slice(c, shape, dims.map((size) => createUnknownSlice(c, size)));
  const slices: AxisSlice[] = [];
  normalizeDistinctAxes(c, axes, dims).forEach((axis, i) => {
    const step = steps === null ? Dim.of(1) : steps?.[i];
    slices[axis] = sliceAxis(c, dims[axis]!, starts?.[i], ends?.[i], step, true);
  });
  slice(c, shape, slices);
}
