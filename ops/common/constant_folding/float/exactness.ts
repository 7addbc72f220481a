/** Floats that are integers after every operation, as `windows / (H*W/7/7)` is where 7 divides `H` and `W`. */

import {
  and,
  type Condition,
  Dim,
  divisible,
  ge,
  type InferenceContext,
  isFloatExpression,
  le,
} from "../../../../lib/rule/mod.ts";
import { computeRatioUnderAssumptions } from "../../dim_math/element_count.ts";
import { getPrecision, type KnownElement } from "./arithmetic.ts";

/** An integer, kept as a fraction so that a later division can cancel it. */
interface ExactInteger {
  readonly top: Dim;
  readonly bottom: Dim;
  /** Where the float's type holds it, and all that it was computed from, exactly. */
  readonly range: Condition;
}

/** Narrower types hold too few integers for a formula to be of use. */
const MIN_PRECISION = 24;

/** The integer that `x` equals, if it consists of casts and exact divisions. */
export function toExactInteger(c: InferenceContext, x: KnownElement): ExactInteger | undefined {
  if (!isFloatExpression(x)) {
    const top = x instanceof Dim ? x : Number.isSafeInteger(x) ? Dim.of(x) : undefined;
    return top && c.proves(ge(top, 0)) ? { top, bottom: Dim.of(1), range: true } : undefined;
  }
  const precision = getPrecision(x.dtype);
  if (precision < MIN_PRECISION || x.op !== "cast" && x.op !== "div") return undefined;
  const [a, b] = x.args.map((arg) => toExactInteger(c, arg));
  if (x.op === "cast") return a && { ...a, range: and(a.range, le(a.top, a.bottom.mul(2 ** precision - 1))) };
  if (!a || !b || !c.proves(ge(b.top, 1))) return undefined;
  const { top, bottom } = computeRatioUnderAssumptions(c, [a.top, b.bottom], [a.bottom, b.top]);
  return c.proves(divisible(top, bottom)) ? { top, bottom, range: and(a.range, b.range) } : undefined;
}
