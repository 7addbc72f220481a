/** A univariate sum of floors is quasi-periodic, so a table of one period determines it. */

import type { Atom, Term } from "../core/atom.ts";
import { toNumber } from "../core/bigint_math.ts";
import type { Dim } from "../core/dim.ts";

/** The values from 0 up to the period, which is their count. Each further period adds `step`. */
export interface PeriodicTable {
  readonly values: readonly number[];
  readonly step: number;
}

export const MAX_PERIOD = 4096;
/** Sums and products of a few numbers up to this are exact in doubles. */
const MAX_VALUE = 2 ** 38;
const SYMBOL: PeriodicTable = { values: [0], step: 1 };

export function smallGcd(a: number, b: number): number {
  while (b !== 0) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return Math.abs(a);
}

export const smallLcm = (a: number, b: number): number => a / smallGcd(a, b) * b;

/** Exact up to 2^53, and of the right sign beyond. */
export function getTableValue({ values, step }: PeriodicTable, x: number): number {
  const phase = x % values.length;
  return values[phase]! + (x - phase) / values.length * step;
}

/** For a dim in at most one symbol. Undefined if it has no short period, or its values are huge. */
export const tabulatePeriod = (e: Dim): PeriodicTable | undefined =>
  tabulateTerms(e.terms, toNumber(e.constantTerm));

export function tabulateTerms(terms: readonly Term[], offset: number): PeriodicTable | undefined {
  const parts: PeriodicTable[] = [];
  let period = 1;
  for (const { atoms } of terms) {
    const part = atoms.length === 1 ? tabulateAtom(atoms[0]!) : undefined;
    if (!part || (period = smallLcm(period, part.values.length)) > MAX_PERIOD) return undefined;
    parts.push(part);
  }
  const values: number[] = new Array(period).fill(offset);
  let step = 0, magnitude = Math.abs(offset);
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i]!, factor = toNumber(terms[i]!.coefficient), { length } = part.values;
    let increment = 0, largest = 0;
    for (let x = 0; x < period; increment += part.step) {
      for (let phase = 0; phase < length; phase++) {
        const value = part.values[phase]! + increment;
        largest = Math.max(largest, Math.abs(value));
        values[x++]! += factor * value;
      }
    }
    step += factor * increment;
    magnitude += Math.abs(factor) * (largest + Math.abs(increment));
  }
  return magnitude <= MAX_VALUE ? { values, step } : undefined;
}

function tabulateAtom(atom: Atom): PeriodicTable | undefined {
  if (atom.kind === "symbol") return SYMBOL;
  if (atom.kind === "positivePart") {
    const inner = tabulatePeriod(atom.operand);
    return inner?.step === 0 ? { values: inner.values.map((x) => Math.max(x, 0)), step: 0 } : undefined;
  }
  const d = atom.divisor.value, inner = d === undefined ? undefined : tabulatePeriod(atom.numerator);
  if (!inner) return undefined;
  const repeats = d! / smallGcd(d!, inner.step), values: number[] = [];
  if (repeats * inner.values.length > MAX_PERIOD) return undefined;
  for (let i = 0; i < repeats; i++) {
    for (const value of inner.values) values.push(Math.floor((value + i * inner.step) / d!));
  }
  return { values, step: inner.step * repeats / d! };
}
