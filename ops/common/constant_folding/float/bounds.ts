import {
  type AssumptionSet,
  Dim,
  type Element,
  type Interval,
  isFloatExpression,
} from "../../../../lib/rule/mod.ts";
import { getPrecision, getStepFunction, isApproximate, type KnownElement, roundTo } from "./arithmetic.ts";
import { collectFloatDims } from "./exhaustive_check.ts";

const UNBOUNDED: Interval = { min: -Infinity, max: Infinity };

/** The relative error that is allowed for an approximate step, in units of `2^-precision`. */
const MAX_ERROR = 8;

/** Sound bounds of `x`. Rounding is monotone, so they are rounded as `x` itself is. */
export function computeFloatBounds(x: KnownElement, facts: AssumptionSet): Interval {
  if (!isFloatExpression(x)) return x instanceof Dim ? facts.computeBounds(x) : { min: x, max: x };
  const [a = UNBOUNDED, b = a] = x.args.map((arg) => computeFloatBounds(arg, facts));
  if (x.op === "fmod") return a.min >= 0 ? { min: 0, max: a.max } : UNBOUNDED;
  if (x.op === "div" && b.min <= 0 && b.max >= 0) {
    return a.min >= 0 && b.min === 0 ? { min: 0, max: Infinity } : UNBOUNDED;
  }
  if ((x.op === "pow" || x.op === "log") && a.min < 0) return UNBOUNDED;
  // Each other step is monotone on either side of 0, so its extremes lie there or at the ends.
  const getCriticalPoints = ({ min, max }: Interval): number[] =>
    min < 0 && max > 0 ? [min, 0, max] : [min, max];
  const step = getStepFunction(x.op);
  const error = MAX_ERROR * 2 ** -getPrecision(x.dtype);
  const factors = isApproximate(x.op) ? [1 - error, 1 + error] : [1];
  const results = getCriticalPoints(a).flatMap((p) => getCriticalPoints(b).map((q) => step(p, q)))
    .flatMap((result) => factors.map((factor) => roundTo(x.dtype, result * factor)))
    .filter((result) => !Number.isNaN(result));
  return results.length > 0 ? { min: Math.min(...results), max: Math.max(...results) } : UNBOUNDED;
}

/** The number that `x` is, if it depends on no dimension and its bounds meet, as for `ceil(log(13))`; else `x`. */
export function resolveConstant(x: Element, facts: AssumptionSet): Element {
  if (!isFloatExpression(x) || collectFloatDims(x).length > 0) return x;
  const { min, max } = computeFloatBounds(x, facts);
  return min === max ? min : x;
}
