/** The exact minimum of a sum of univariate terms, such as `floor(H/2) - 2*floor(H/4) + W`. */

import { getOperands, type Term } from "../core/atom.ts";
import { toNumber } from "../core/bigint_math.ts";
import {
  getTableValue,
  MAX_PERIOD,
  type PeriodicTable,
  smallLcm,
  tabulatePeriod,
  tabulateTerms,
} from "./periodic.ts";
import type { Dim } from "../core/dim.ts";
import type { AssumptionSet, SymbolRange } from "./assumptions.ts";

/** Sums of values up to this are exact in doubles. */
const MAX_VALUE = 2 ** 40;

/** A lower bound on a dim. */
export interface Minimum {
  readonly value: number;
  /** Whether it took every relation into account, so that no proof can do better. */
  readonly isReached: boolean;
}

/** Undefined unless each term is a floor or a symbol, in one symbol and with a short period. */
export function computeMinimum(e: Dim, facts: AssumptionSet, relations: readonly Dim[]): Minimum | undefined {
  const { symbols } = e;
  let value = toNumber(e.constantTerm), used = 0;
  if (Math.abs(value) > MAX_VALUE || !e.terms.every(getOnlySymbol)) return undefined;
  for (const symbol of symbols) {
    const terms = symbols.length === 1 ? e.terms : e.terms.filter((term) => getOnlySymbol(term) === symbol);
    const table = tabulateTerms(terms, 0), constraints: PeriodicTable[] = [];
    if (!table) return undefined;
    const range = facts.getRange(symbol), isShort = range.max - range.min < MAX_PERIOD * range.stride;
    for (const relation of relations) {
      const constraint = relation.symbols.length === 1 && relation.symbols[0] === symbol &&
        tabulatePeriod(relation);
      if (constraint && (constraint.step === 0 || isShort)) constraints.push(constraint);
    }
    const least = findTableMinimum(table, range, constraints);
    if (least === undefined) return undefined;
    value += least;
    used += constraints.length;
  }
  return { value, isReached: used === relations.length };
}

/** The symbol of a term that is one atom in one symbol. */
function getOnlySymbol({ atoms }: Term): string | undefined {
  const atom = atoms[0]!;
  if (atoms.length > 1) return undefined;
  if (atom.kind === "symbol") return atom.name;
  const { symbols } = getOperands(atom)[0]!;
  return symbols.length === 1 ? symbols[0] : undefined;
}

/**
 * The minimum of `table` over the points of `range` where all `constraints` are non-negative. If those points
 * are periodic, it lies in the first common period if the values increase, and in the last if they decrease.
 */
function findTableMinimum(
  table: PeriodicTable,
  range: SymbolRange,
  constraints: readonly PeriodicTable[],
): number | undefined {
  const { min, max, stride } = range, isDecreasing = table.step < 0;
  if (isDecreasing && max === Infinity) return -Infinity;
  let period = smallLcm(table.values.length, stride);
  for (const { values } of constraints) period = smallLcm(period, values.length);
  if (constraints.some(({ step }) => step !== 0)) period = max - min + stride;
  const from = isDecreasing ? Math.max(min, max - period + stride) : min,
    to = Math.min(max, from + period - 1);
  if (period > MAX_PERIOD * stride || to > MAX_VALUE) return undefined;
  let least = Infinity;
  for (let x = from; x <= to; x += stride) {
    const value = getTableValue(table, x);
    if (value < least && constraints.every((constraint) => getTableValue(constraint, x) >= 0)) least = value;
  }
  return Math.abs(least) <= MAX_VALUE ? least : undefined;
}
