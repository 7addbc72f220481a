/** Bounds on a dim that are cheap to find and always hold. */

import type { Atom } from "../core/atom.ts";
import { toNumber } from "../core/bigint_math.ts";
import type { Dim } from "../core/dim.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { memoize } from "../core/hash_cons.ts";

/**
 * A closed range of integers; an end may be infinite.
 * @internal
 */
export interface Interval {
  /** No value is smaller. */
  readonly min: number;
  /** No value is larger. */
  readonly max: number;
}

const SAFE = Number.MAX_SAFE_INTEGER;

// Past 2^53 a double has rounded, so a bound there is widened.
const widenLower = (x: number): number => x > SAFE ? SAFE : x < -SAFE ? -Infinity : x;
const widenUpper = (x: number): number => x < -SAFE ? -SAFE : x > SAFE ? Infinity : x;
const multiplyBounds = (a: number, b: number): number => a === 0 || b === 0 ? 0 : a * b;

export function computeInterval(e: Dim, facts: AssumptionSet): Interval {
  const { name, value } = e;
  if (value !== undefined) return { min: value, max: value };
  if (name !== undefined) return facts.getRange(name);
  const offset = toNumber(e.constantTerm);
  let min = widenLower(offset), max = widenUpper(offset);
  for (const { coefficient, atoms } of e.terms) {
    const factor = toNumber(coefficient);
    let low = widenLower(factor), high = widenUpper(factor);
    for (const atom of atoms) {
      const part = computeAtomInterval(atom, facts);
      const a = multiplyBounds(low, part.min), b = multiplyBounds(low, part.max);
      const c = multiplyBounds(high, part.min), d = multiplyBounds(high, part.max);
      low = widenLower(Math.min(a, b, c, d));
      high = widenUpper(Math.max(a, b, c, d));
    }
    min = widenLower(min + low);
    max = widenUpper(max + high);
  }
  return { min, max };
}

export const computeAtomInterval = (atom: Atom, facts: AssumptionSet): Interval =>
  atom.kind === "symbol" ? facts.getRange(atom.name) : computeNestedInterval(atom, facts.state);

const computeNestedInterval = memoize(
  (atom: Exclude<Atom, { kind: "symbol" }>, { facts }: AssumptionSet["state"]): Interval => {
    if (atom.kind === "positivePart") {
      const { min, max } = computeInterval(atom.operand, facts);
      return { min: Math.max(min, 0), max: Math.max(max, 0) };
    }
    const n = computeInterval(atom.numerator, facts), d = computeInterval(atom.divisor, facts);
    if (d.min < 0) return { min: -Infinity, max: Infinity };
    const least = Math.max(d.min, 1), most = Math.max(d.max, 1);
    return {
      min: Math.floor(n.min / (n.min < 0 ? least : most)),
      max: n.max < 0 ? Math.min(-1, Math.floor(n.max / most)) : Math.floor(n.max / least),
    };
  },
);
