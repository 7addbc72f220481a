/** Tensors generated from scalars: fills and ranges. */

import {
  Dim,
  type DType,
  type Element,
  gt,
  type InferenceContext,
  isFloat,
  MAX_FOLDED,
  ne,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { applyFloatOp, type FloatStep } from "../constant_folding/float/arithmetic.ts";
import { roundToInteger } from "../constant_folding/float/to_integer.ts";
import { tabulate } from "../constant_folding/indexing.ts";
import { setProgression, setUniform } from "../constant_folding/progression.ts";
import { setValueRange } from "../constant_folding/value_range.ts";

/** Requires an input to have one element, as a scalar or as a vector. */
export function requireOneElement(c: InferenceContext, i: number): void {
  const size = c.withRankAtMost(c.input(i), 1).at(0);
  if (size && size.value !== 1) c.withValue(size, 1, `input ${i} must have one element`);
}

/** The element of an input that must have only one. */
export function getOnlyElement(c: InferenceContext, i: number): Element {
  requireOneElement(c, i);
  return c.values(i)?.[0];
}

/** Sets output 0 to a tensor whose elements are all the same. */
export function setFilled(c: InferenceContext, shape: Shape, value: Element, dtype: DType | undefined): void {
  c.setOutput(0, shape, dtype ?? null);
  if (value instanceof Dim) setUniform(c, value);
  else if (value !== undefined) c.setValues(0, (sizes) => tabulate(sizes, () => value));
}

const ZERO_STEP = "a range's step cannot be 0";

/** The parameters of a range. `dtype` is the type of its elements. */
interface RangeOperands<T = Element> {
  readonly start: T;
  readonly limit: T;
  readonly delta: T;
  readonly dtype: DType | undefined;
}

/** Sets output 0 to the integers from `start` up to `limit`. */
function setIntegerRange(c: InferenceContext, { start, limit, delta, dtype }: RangeOperands<Dim>): void {
  c.require(ne(delta, 0), ZERO_STEP);
  const isIncreasing = c.decide(gt(delta, 0)), distance = limit.sub(start);
  const steps = isIncreasing === false ? distance.neg().ceilDiv(delta.neg()) : distance.ceilDiv(delta);
  const length = c.max(c.simplify(steps), 0);
  c.setOutput(0, [length], dtype ?? null);
  c.setValues(0, (sizes) => tabulate(sizes, ([i]) => start.add(delta.mul(i!))));
  if (isIncreasing === undefined || c.outputs[0]?.hasValues) return;
  const last = c.simplify(start.add(steps.sub(1).mul(delta)));
  if (delta.value !== undefined) return setProgression(c, { first: start, last, step: delta.value });
  setValueRange(c, isIncreasing ? { min: start, max: last } : { min: last, max: start });
}

/** Sets output 0 to the floats from `start` up to `limit`. Their number is computed in `countType`. */
function setFloatRange(c: InferenceContext, range: RangeOperands, countType: DType): void {
  const { start, limit, delta, dtype } = range;
  c.require(delta !== 0, ZERO_STEP);
  const apply = (op: FloatStep, ...operands: Element[]): Element => applyFloatOp(op, operands, countType);
  const end = apply("cast", limit), distance = start === 0 ? end : apply("sub", end, apply("cast", start));
  const length = roundToInteger(c, apply("max", apply("div", distance, apply("cast", delta)), 0), "ceil");
  c.setOutput(0, [length ?? c.unknownDim("it depends on a range's bounds")], dtype ?? null);
  // Inexact elements depend on whether the runtime multiplies the step or accumulates it.
  if (!isWholeFloat(start) || !isWholeFloat(delta) || dtype !== "float32" && dtype !== "float64") return;
  if (Math.abs(start) + Math.abs(delta) * MAX_FOLDED > 2 ** 24) return;
  c.setValues(0, (sizes) => tabulate(sizes, ([i]) => start + i! * delta));
}

const isWholeFloat = (x: Element): x is number => Number.isInteger(x);

/** Sets output 0 to the numbers from `start` up to `limit`, in steps of `delta`. Floats are counted in `countType`. */
export function setRange(c: InferenceContext, range: RangeOperands, countType: DType = "float64"): void {
  const { start, limit, delta, dtype } = range;
  if (isFloat(dtype)) return setFloatRange(c, range, countType);
  if (start instanceof Dim && limit instanceof Dim && delta instanceof Dim) {
    return setIntegerRange(c, { start, limit, delta, dtype });
  }
  const length = c.freshDim({ name: "range", reason: "it depends on a range's bounds, which are not known" });
  c.setOutput(0, [length], dtype ?? null);
}

/** The range whose start, limit and delta are in these inputs. */
export function readRange(
  c: InferenceContext,
  inputs: Record<"start" | "limit" | "delta", number>,
): RangeOperands {
  const [start, limit, delta] = [inputs.start, inputs.limit, inputs.delta].map((i) => getOnlyElement(c, i));
  return { start, limit, delta, dtype: c.dtype(inputs.start) };
}
