/** Direct-mapped caches: a new entry evicts the one in its slot, so they never grow. */

import type { Term } from "./atom.ts";
import { getLowBits } from "./bigint_math.ts";

/** A value that can be a cache key. */
export interface Hashed {
  /** Equal values have equal hashes. */
  readonly hash: number;
}

export function mixHash(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff;
}

export function hashText(text: string): number {
  let hash = 17;
  for (let i = 0; i < text.length; i++) hash = mixHash(hash, text.charCodeAt(i));
  return hash;
}

export function hashTerms(terms: readonly Term[], offset: bigint): number {
  let hash = mixHash(1, getLowBits(offset));
  for (const { coefficient, atoms } of terms) {
    hash = mixHash(hash, getLowBits(coefficient));
    for (const atom of atoms) hash = mixHash(hash, atom.hash);
  }
  return hash;
}

const SLOTS = 512;

/** Caches results by the identity of the first two arguments. `context` is passed on, and is not in the key. */
export function memoize<A extends Hashed, B extends Hashed, R, C = void>(
  compute: (a: A, b: B, context: C) => R,
): (a: A, b: B, context: C) => R {
  const slots: unknown[] = new Array(3 * SLOTS).fill(undefined);
  return (a, b, context) => {
    const index = 3 * (mixHash(a.hash * 3, b.hash) % SLOTS);
    if (slots[index] === a && slots[index + 1] === b) return slots[index + 2] as R;
    const result = compute(a, b, context);
    slots[index] = a;
    slots[index + 1] = b;
    slots[index + 2] = result;
    return result;
  };
}

/** Returns the cached instance of an equal value if there is one, so that most equal values are identical. */
export function createInterner<T extends Hashed>(areEqual: (a: T, b: T) => boolean): (value: T) => T {
  const slots: (T | undefined)[] = new Array(4 * SLOTS).fill(undefined);
  return (value) => {
    const index = value.hash % slots.length;
    const cached = slots[index];
    return cached?.hash === value.hash && areEqual(cached, value) ? cached : slots[index] = value;
  };
}
