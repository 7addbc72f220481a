/** Numeric evaluation of dims and conditions. */

import { InputError, LimitError, ShapeError, unlessUndefined } from "../../base/mod.ts";
import type { Dim } from "./dim.ts";
import type { Atom } from "./atom.ts";
import { floorQuotient } from "./bigint_math.ts";
import type { Comparison, Condition } from "./condition.ts";

/** A value for each of some symbols. */
export type Bindings = Readonly<Record<string, number>>;

/** Throws unless `size` is one that the symbol `name` can have. */
export function checkSize(name: string, size: unknown): number {
  if (Number.isSafeInteger(size) && size as number >= 0) return size as number;
  const shown = typeof size === "string" ? JSON.stringify(size) : String(size);
  throw new InputError("a size is a whole number from 0 to 2^53 - 1", {
    context: `Cannot bind ${name} to ${shown}`,
  });
}

export function evaluate(e: Dim, bindings: Bindings): number {
  const value = evaluateExactly(e, (name) => {
    if (Object.hasOwn(bindings, name)) return BigInt(checkSize(name, bindings[name]));
    throw new InputError(`${name} has no value`, { context: `Cannot evaluate ${e}` });
  });
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw new LimitError(`${value} is too large for a number to hold exactly`, {
    context: `Cannot evaluate ${e}`,
  });
}

/** The value at any magnitude. Throws a `ShapeError` where a divisor is 0. */
export function evaluateExactly(e: Dim, getValue: (symbol: string) => bigint): bigint {
  let sum = e.constantTerm;
  for (const { coefficient, atoms } of e.terms) {
    let product = coefficient;
    for (const atom of atoms) product *= evaluateAtom(atom, getValue);
    sum += product;
  }
  return sum;
}

function evaluateAtom(atom: Atom, getValue: (symbol: string) => bigint): bigint {
  if (atom.kind === "symbol") return getValue(atom.name);
  if (atom.kind === "positivePart") {
    const value = evaluateExactly(atom.operand, getValue);
    return value > 0n ? value : 0n;
  }
  const divisor = evaluateExactly(atom.divisor, getValue);
  if (divisor === 0n) {
    throw new ShapeError(`${atom.numerator} is divided by ${atom.divisor}, which is 0`, {
      code: "division-by-zero",
    });
  }
  return floorQuotient(evaluateExactly(atom.numerator, getValue), divisor);
}

/** Whether `condition` holds at a point. A comparison that divides by 0 is false. `visit` sees each one evaluated. */
export function evaluateCondition(
  condition: Condition,
  getValue: (symbol: string) => number,
  visit?: (comparison: Comparison) => void,
): boolean {
  if (typeof condition === "boolean") return condition;
  if ("parts" in condition) {
    const holds = (part: Condition): boolean => evaluateCondition(part, getValue, visit);
    return condition.op === "and" ? condition.parts.every(holds) : condition.parts.some(holds);
  }
  visit?.(condition);
  const { op, left, right } = condition, lookup = (symbol: string): bigint => BigInt(getValue(symbol));
  const difference = unlessUndefined(() => evaluateExactly(left, lookup) - evaluateExactly(right, lookup));
  return difference !== undefined && (op === ">=" ? difference >= 0n : (difference === 0n) === (op === "=="));
}
