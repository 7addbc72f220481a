/** Exact fractions of dims, for what stands inside `floor(...)` and `ceil(...)`. */

import { ShapeError } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";

/** A fraction whose denominator is not 0. */
export type Rational = readonly [numerator: Dim, denominator: Dim];

export const fromInteger = (e: Dim): Rational => [e, Dim.of(1)];
export const negate = ([a, b]: Rational): Rational => [a.neg(), b];
export const multiply = ([a, b]: Rational, [c, d]: Rational): Rational => [a.mul(c), b.mul(d)];
export const floor = ([a, b]: Rational): Rational => fromInteger(a.floorDiv(b));
export const ceil = ([a, b]: Rational): Rational => fromInteger(a.ceilDiv(b));

export function divide(x: Rational, [c, d]: Rational): Rational {
  if (c.value === 0) throw new ShapeError("a divisor is 0", { code: "division-by-zero" });
  return multiply(x, [d, c]);
}

export const add = ([a, b]: Rational, [c, d]: Rational): Rational =>
  b.structurallyEquals(d) ? [a.add(c), b] : [a.mul(d).add(c.mul(b)), b.mul(d)];

export const subtract = (x: Rational, y: Rational): Rational => add(x, negate(y));
export const modulo = (x: Rational, y: Rational): Rational => subtract(x, multiply(y, floor(divide(x, y))));

/** Numerators compare as their fractions do only over a common positive denominator. */
export function extreme(which: "min" | "max", x: Rational, y: Rational): Rational {
  const makeDenominatorPositive = ([a, b]: Rational): Rational =>
    b.is(">=", 0) ? [a, b] : [a.mul(b), b.mul(b)];
  const [a, b] = makeDenominatorPositive(x), [c, d] = makeDenominatorPositive(y);
  return b.structurallyEquals(d) ? [a[which](c), b] : [a.mul(d)[which](c.mul(b)), b.mul(d)];
}
