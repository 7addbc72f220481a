/** Converting tensors from one element type to another. */

import {
  and,
  Dim,
  type DType,
  type Element,
  ge,
  type InferenceContext,
  isFloat,
  le,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { markNonNegative, setDataMaximum } from "./data_bounds.ts";
import { applyFloatOp } from "./float/arithmetic.ts";
import { roundToInteger } from "./float/to_integer.ts";
import { getIntegerRange, wrapInteger } from "./integer_overflow.ts";
import { createComparisonEvaluator } from "./logic.ts";
import { getProgression, setProgression, setUniform } from "./progression.ts";
import { setValueRange } from "./value_range.ts";

const evaluateNotEqual = createComparisonEvaluator("!=");

/** Whether `dtype` provably holds `e`, or may be assumed to: dimensions rarely exceed 2^31. */
function fitsInType(c: InferenceContext, e: Dim, dtype: DType): boolean {
  const { bits, min, max } = getIntegerRange(dtype)!;
  if (e.isConstant || bits < 32) return c.proves(and(ge(e, min), le(e, max)));
  return wrapInteger(c, e, dtype) === e;
}

/** `x` converted to the type `to`. */
export function castElement(c: InferenceContext, x: Element, to: DType): Element {
  if (to === "bool") return evaluateNotEqual(c, [x, x instanceof Dim ? Dim.of(0) : 0], undefined);
  if (isFloat(to)) return applyFloatOp("cast", [x], to);
  const integer = getIntegerRange(to) && roundToInteger(c, x);
  if (!integer || fitsInType(c, integer, to)) return integer;
  // The conversion of an out-of-range float differs between processors.
  return x instanceof Dim ? wrapInteger(c, x, to) : undefined;
}

/** Sets output 0 to `input` in the type `to`, with all that is still known of its elements. */
export function setCast(c: InferenceContext, input: number, to: DType | undefined): void {
  const info = c.info(input), range = info.details.valueRange;
  if (to === undefined) return c.setOutput(0, info.shape, null);
  if (to === info.dtype) return c.forward(0, input);
  const before = getIntegerRange(info.dtype), after = getIntegerRange(to);
  if (before && after && after.min <= before.min && after.max >= before.max) {
    c.setInfo(0, new TensorInfo(to, info.shape, c.values(input), info.details));
    if (info.dtype !== "bool") return;
    setDataMaximum(c, Dim.of(1));
    return markNonNegative(c);
  }
  c.setOutput(0, info.shape, to);
  if (info.hasValues) return c.setValues(0, () => c.values(input)?.map((x) => castElement(c, x, to)));
  if (!range || !after) return setDataMaximum(c, info.details.dataMaximum);
  if (to === "bool" && c.proves(ge(range.min, 1))) return setUniform(c, Dim.of(1));
  if (!fitsInType(c, range.min, to) || !fitsInType(c, range.max, to)) return;
  const progression = getProgression(c, input);
  if (progression) setProgression(c, progression);
  else setValueRange(c, range);
}
