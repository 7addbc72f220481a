/** Closed forms of a dimension that a loop's body computes from its previous value. */

import { type Dim, ge, type InferenceContext, le } from "../../../lib/rule/mod.ts";
import { computeSlope, hasSymbol, listMaxOperands } from "./piecewise.ts";
import { sumOver } from "./summation.ts";

/** A dimension that starts at `first`, and that iteration `iteration` changes from `current` to `next`. */
export interface Recurrence {
  readonly first: Dim;
  /** A symbol. */
  readonly current: Dim;
  readonly next: Dim;
  readonly iteration: Dim;
}

/** Solves `min(current + step, bound)` and `max(current + step, bound)`, as in a cache of limited length. */
function solveSaturating(
  c: InferenceContext,
  { first, current, next, iteration }: Recurrence,
  count: Dim,
): Dim | undefined {
  const [operand, ...others] = listMaxOperands(next, current);
  if (!operand || others.length > 0 || hasSymbol(next, iteration)) return undefined;
  for (const sign of [1, -1]) {
    // The two values that `next` takes if it is `inactive + sign*max(operand, 0)`.
    const inactive = next.sub(operand.max(0).mul(sign)), pieces = [inactive, inactive.add(operand.mul(sign))];
    const bound = pieces.find((piece) => !hasSymbol(piece, current));
    const step = pieces.find((piece) => computeSlope(piece, current)?.value === 1)?.sub(current);
    if (!bound || !step) continue;
    const select = (a: Dim, b: Dim): Dim => sign > 0 ? c.max(a, b) : c.min(a, b);
    // A dimension that reaches the bound stays there, unless its steps lead away from it.
    const limit = c.proves(le(step.mul(sign), 0)) ? bound : select(bound, bound.add(step.mul(count.sub(1))));
    return c.choose(ge(count, 1), select(first.add(step.mul(count)), limit), first);
  }
}

/** The dimension after `count` iterations, if there is a formula for it. */
export function solveRecurrence(c: InferenceContext, recurrence: Recurrence, count: Dim): Dim | undefined {
  const { first, current, next, iteration } = recurrence, step = next.sub(current);
  return hasSymbol(step, current)
    ? solveSaturating(c, recurrence, count)
    : sumOver(c, step, iteration, count)?.add(first);
}
