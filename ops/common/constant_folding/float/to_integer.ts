/** Converts a float to an integer: a formula where rounding provably has no effect, else a new symbol. */

import {
  and,
  type Condition,
  Dim,
  type Element,
  type FloatExpression,
  ge,
  getAtoms,
  getLeadingAtoms,
  getOperands,
  type InferenceContext,
  isFloatExpression,
  le,
} from "../../../../lib/rule/mod.ts";
import {
  applyFloatOp,
  type FloatStep,
  isRounding,
  type KnownElement,
  type Rounding,
  ROUNDINGS,
} from "./arithmetic.ts";
import { computeFloatBounds } from "./bounds.ts";
import { toExactInteger } from "./exactness.ts";
import { type Ratio, toRational } from "./error_analysis.ts";
import {
  collectFloatDims,
  describeFloat,
  MIN_EXACT_RANGE,
  passesExhaustiveCheck,
} from "./exhaustive_check.ts";

/** The reason for the assumption that limits a formula computed in floats. */
export const FLOAT_ROUNDING_REASON = "float rounding may change the size beyond that";

/** Products of dimensions, such as pixel counts, commonly exceed `MIN_EXACT_RANGE`. */
const MIN_EXACT_AREA = 2 ** 23 - 1;

const isProduct = (e: Dim): boolean =>
  getLeadingAtoms(e).length > 1 || getAtoms(e).some((atom) => getOperands(atom).some(isProduct));

/** `n / d` rounded to an integer, for `d >= 1`. */
export function roundQuotient(c: InferenceContext, n: Dim, d: Dim, rounding: Rounding): Dim {
  if (rounding === "floor") return n.floorDiv(d);
  if (rounding === "ceil") return n.ceilDiv(d);
  if (rounding === "round") return n.mul(2).add(d).floorDiv(d.mul(4)).add(n.mul(2).sub(d).ceilDiv(d.mul(4)));
  if (rounding === "nearest") {
    return roundQuotient(c, n.mul(2).add(c.choose(ge(n, 0), d, d.neg())), d.mul(2), "trunc");
  }
  const isPositive = c.decide(ge(n, 0));
  if (isPositive !== undefined) return isPositive ? n.floorDiv(d) : n.ceilDiv(d);
  // Moving a negative `n` up by `d - 1`, but not past 0, makes the floor round it up.
  return n.add(c.min(c.max(n.neg(), 0), d.sub(1))).floorDiv(d);
}

/** The condition under which the error is less than `1 / parts` of a unit; false if its range is too small. */
function computeAccurateRange(c: InferenceContext, ratio: Ratio, parts: number): Condition {
  const { magnitude, roundings, precision, gain, denominator, divisors } = ratio;
  const limit = Math.floor((2 ** precision - 1) / (roundings === 0 ? 1 : parts * (roundings + 1)));
  const within = le(c.simplify(magnitude), limit);
  const minRange = isProduct(magnitude) ? MIN_EXACT_AREA : MIN_EXACT_RANGE;
  const isWide = limit >= minRange * Math.max(1, Math.min(gain, denominator.value ?? gain));
  return and(
    isWide ? within : c.proves(within),
    ...divisors.map((divisor) => c.proves(ge(divisor.numerator, 1)) && computeAccurateRange(c, divisor, 1)),
  );
}

/** The condition under which error analysis proves that a float rounds as its fraction does. */
function proveByErrorAnalysis(c: InferenceContext, ratio: Ratio, rounding: Rounding): Condition {
  const hasTies = rounding === "round" || rounding === "nearest";
  const isSafe = ratio.bias === 0 ||
    (rounding === "ceil"
      ? ratio.bias < 0
      : ratio.bias > 0 && (rounding === "floor" || rounding !== "round" && c.proves(ge(ratio.numerator, 0))));
  return isSafe && computeAccurateRange(c, ratio, hasTies ? 2 : 1);
}

/** The condition under which an exhaustive check proves that `x` rounds as its fraction does. */
function proveByEnumeration(c: InferenceContext, x: FloatExpression, rounding: Rounding): Condition {
  const [size, ...others] = collectFloatDims(x) as [Dim, ...Dim[]];
  const within = le(size, MIN_EXACT_RANGE);
  if (others.some((other) => !other.structurallyEquals(size))) return false;
  if (isProduct(size) && !c.proves(within)) return false;
  return c.proves(ge(size, 0)) && passesExhaustiveCheck(x, rounding) && within;
}

/** `x`, with each rounding operation replaced by its integer result. */
function resolveRoundings(c: InferenceContext, x: Element): Element {
  if (!isFloatExpression(x)) return x;
  return isRounding(x.op)
    ? applyFloatOp("cast", [roundToInteger(c, x.args[0], x.op)], x.dtype)
    : applyFloatOp(x.op as FloatStep, x.args.map((arg) => resolveRoundings(c, arg)), x.dtype);
}

/** `source` is `x` before its inner roundings were named, and gives the symbols that a reason mentions. */
function roundExpression(
  c: InferenceContext,
  x: FloatExpression,
  rounding: Rounding,
  source: KnownElement,
): Dim | undefined {
  const ratio = toRational(x, x.dtype);
  const range = ratio !== undefined &&
    (proveByErrorAnalysis(c, ratio, rounding) || proveByEnumeration(c, x, rounding));
  if (ratio && c.presume(range, FLOAT_ROUNDING_REASON)) {
    return c.simplify(roundQuotient(c, ratio.numerator, ratio.denominator, rounding));
  }
  const exact = toExactInteger(c, x);
  if (exact && c.presume(exact.range, FLOAT_ROUNDING_REASON)) {
    return c.simplify(exact.top.floorDiv(exact.bottom));
  }
  const bounds = computeFloatBounds(x, c.facts);
  const [min, max] = [bounds.min, bounds.max].map(ROUNDINGS[rounding]);
  if (Number.isSafeInteger(min) && min === max) return Dim.of(min! + 0);
  if (!Number.isSafeInteger(min) || min! < 0) return undefined;
  const symbols = new Set(collectFloatDims(source).flatMap((size) => size.symbols));
  return c.freshDim({
    name: "rounded",
    min,
    max: Number.isSafeInteger(max) ? max : undefined,
    reason: symbols.size === 0
      ? `it depends on how the runtime rounds in ${x.dtype}`
      : `it is computed from ${[...symbols].join(" and ")} in ${x.dtype}, in a way that no formula gives`,
    key: `${rounding === "trunc" ? "floor" : rounding} ${describeFloat(x)}`,
  });
}

/** The integer that a float is rounded to; undefined if it is unknown, not finite, or may be negative too. */
export function roundToInteger(
  c: InferenceContext,
  element: Element,
  rounding: Rounding = "trunc",
): Dim | undefined {
  if (isFloatExpression(element) && isRounding(element.op)) {
    return roundToInteger(c, element.args[0], element.op);
  }
  const x = resolveRoundings(c, element);
  if (typeof x === "number") return Number.isFinite(x) ? Dim.of(BigInt(ROUNDINGS[rounding](x))) : undefined;
  if (!isFloatExpression(x)) return x;
  if (x.op !== "min" && x.op !== "max") return roundExpression(c, x, rounding, element!);
  // Rounding is monotone, so it distributes over `min` and `max`.
  const [a, b] = x.args.map((arg) => roundToInteger(c, arg, rounding));
  return a && b ? c[x.op](a, b) : roundExpression(c, x, rounding, element!);
}

/** Two integers that compare as two floats do, if both floats are exact. */
export function toComparableIntegers(c: InferenceContext, a: Element, b: Element): [Dim, Dim] | undefined {
  const [x, y] = [a, b].map((element) => {
    const steps = resolveRoundings(c, element);
    const ratio = steps === undefined ? undefined : toRational(steps, "float64");
    if (ratio?.roundings !== 0) return undefined;
    return c.presume(computeAccurateRange(c, ratio, 1), FLOAT_ROUNDING_REASON) ? ratio : undefined;
  });
  return x && y && [x.numerator.mul(y.denominator), y.numerator.mul(x.denominator)];
}

/** A dimension times a scale, computed in float32 as resizing does: 0.7 gives `floor(7H/10)`. */
export function scaleDim(
  c: InferenceContext,
  size: Dim,
  scale: Element,
  rounding: Rounding = "trunc",
): Dim {
  if (scale === 1) return size;
  return roundToInteger(c, applyFloatOp("mul", [size, scale], "float32"), rounding) ??
    c.unknownDim("it depends on a scale that is not known");
}
