/** Verifies a univariate formula at every value of its dimension, where error analysis cannot prove it. */

import {
  Dim,
  type FloatExpression,
  getLeadingCoefficient,
  isFloatExpression,
  mapElement,
  memoizeByKey,
} from "../../../../lib/rule/mod.ts";
import { getStepFunction, type KnownElement, type Rounding, ROUNDINGS, roundTo } from "./arithmetic.ts";
import { toRational } from "./error_analysis.ts";

/** A formula is used only if it is exact for dimensions up to at least this. */
export const MIN_EXACT_RANGE = 2 ** 16;

const CACHE_CAPACITY = 256;
const SIZE = Dim.symbol("size");
const checkGeneralForm = memoizeByKey(
  ([x, rounding]: [FloatExpression, Rounding]) => matchesRational(x, rounding),
  ([x, rounding]) => `${rounding} ${describeFloat(x)}`,
  CACHE_CAPACITY,
);

/** A key that two floats share only if they have the same expression tree. */
export const describeFloat = (x: KnownElement): string =>
  isFloatExpression(x) ? `${x.op}:${x.dtype}(${x.args.map(describeFloat)})` : String(x);

/** The dimensions that a float is computed from. */
export function collectFloatDims(x: KnownElement): Dim[] {
  if (isFloatExpression(x)) return x.args.flatMap(collectFloatDims);
  return x instanceof Dim ? [x] : [];
}

function compileFloat(x: KnownElement): (size: number) => number {
  if (!isFloatExpression(x)) return x instanceof Dim ? (size) => size : () => x;
  const step = getStepFunction(x.op), [first, second] = x.args.map(compileFloat), { dtype } = x;
  return (size) => roundTo(dtype, step(first!(size), second ? second(size) : 0));
}

function matchesRational(x: FloatExpression, rounding: Rounding): boolean {
  const ratio = toRational(x, x.dtype), divisor = ratio?.denominator.value;
  if (!ratio || !divisor) return false;
  const start = Number(ratio.numerator.constantTerm), slope = getLeadingCoefficient(ratio.numerator);
  const isLinear = ratio.numerator.structurallyEquals(SIZE.mul(slope).add(ratio.numerator.constantTerm));
  const step = Number(slope), compute = compileFloat(x), round = ROUNDINGS[rounding];
  // Below 2^51 a double's quotient is an integer, or a tie, only where the exact one is.
  if (!isLinear || Math.abs(start) + Math.abs(step) * MIN_EXACT_RANGE >= 2 ** 51) return false;
  for (let size = 0; size <= MIN_EXACT_RANGE; size++) {
    if (round(compute(size)) !== round((start + step * size) / divisor)) return false;
  }
  return true;
}

/** Whether a univariate float rounds as its fraction does, at each value from 0 to `MIN_EXACT_RANGE`. */
export function passesExhaustiveCheck(x: FloatExpression, rounding: Rounding): boolean {
  return checkGeneralForm([mapElement(x, () => SIZE) as FloatExpression, rounding]);
}
