/** The integer functions that `bigint` lacks, and the limit on their results. */

import type { Dim } from "./dim.ts";
import { LimitError } from "../../base/mod.ts";

export const abs = (a: bigint): bigint => a < 0n ? -a : a;

const wide = new BigInt64Array(1), halves = new Int32Array(wide.buffer);

/** The low 32 bits of `n`. Storing a bigint and reading half of it back is the quickest way to them. */
export const getLowBits = (n: bigint): number => (wide[0] = n, halves[0]!);

/** `Number(n)`. That is a call into V8's runtime, which 32-bit integers can avoid. */
export const toNumber = (n: bigint): number =>
  n < 0x8000_0000n && n >= -0x8000_0000n ? getLowBits(n) : Number(n);

/** `a / b`, rounded down; `bigint` rounds toward zero. */
export function floorQuotient(a: bigint, b: bigint): bigint {
  const quotient = a / b;
  return quotient * b !== a && (a < 0n) !== (b < 0n) ? quotient - 1n : quotient;
}

/** Never negative; `gcd(0, 0)` is 0. */
export function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return abs(a);
}

export const lcm = (a: bigint, b: bigint): bigint => a / gcd(a, b) * b;

/** The maximum width of an integer in a dim. A dimension that is squared at each node would never finish. */
const MAX_BITS = 2048;
const UPPER_LIMIT = 1n << BigInt(MAX_BITS), LOWER_LIMIT = -UPPER_LIMIT;

function checkInteger(n: bigint): void {
  if (n < UPPER_LIMIT && n > LOWER_LIMIT) return;
  throw new LimitError(`a formula has an integer of more than ${MAX_BITS} bits`);
}

/** Returns `e`, the result of an operation, unless a top-level integer in it is too large. */
export function checkIntegerLimit(e: Dim): Dim {
  checkInteger(e.constantTerm);
  for (const { coefficient, atoms } of e.terms) {
    checkInteger(coefficient);
    for (const atom of atoms) if (atom.kind === "floor") checkInteger(atom.divisor.constantTerm);
  }
  return e;
}
