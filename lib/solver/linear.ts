/** Distance bounds from linear relations, which prune the search for a nearest point. */

import { type Bindings, type Condition, getLinearForm } from "../dim/mod.ts";
import type { FeasibleRegion } from "./feasible_region.ts";

/** `offset + sum of coefficient*symbol >= 0`. */
interface Inequality {
  readonly offset: number;
  readonly terms: readonly (readonly [symbol: string, coefficient: number])[];
}

/** The inequalities that a linear comparison stands for; none for any other condition. */
export function toInequalities(condition: Condition): Inequality[] {
  if (typeof condition === "boolean" || "parts" in condition || condition.op === "!=") return [];
  const e = condition.left.sub(condition.right);
  return (condition.op === "==" ? [e, e.neg()] : [e]).flatMap((side) => {
    const terms = getLinearForm(side)?.map(([symbol, factor]): [string, number] => [symbol, Number(factor)]);
    return terms ? { offset: Number(side.constantTerm), terms } : [];
  });
}

/** A lower bound on the L1 distance over `symbols` from `requested` to any point of `region`. */
export function computeDistanceLowerBound(
  region: FeasibleRegion,
  symbols: readonly string[],
  requested: Bindings,
): number {
  const sought = new Set(symbols);
  const getStart = (symbol: string): number => {
    const { min, max } = region.getSet(symbol);
    return Math.min(Math.max(sought.has(symbol) ? requested[symbol]! : 0, min), max);
  };
  const sumDistances = (size: (symbol: string) => number): number =>
    symbols.reduce((total, symbol) => total + Math.abs(size(symbol) - requested[symbol]!), 0);

  // Unrequested symbols move first, at no cost; then the others by descending coefficient.
  const computeMinimumMoves = ({ offset, terms }: Inequality): number => {
    const parts = [offset, ...terms.map(([symbol, coefficient]) => coefficient * getStart(symbol))];
    if (!Number.isSafeInteger(parts.reduce((total, part) => total + Math.abs(part), 0))) return 0;
    let deficit = -parts.reduce((a, b) => a + b), moves = 0;
    const getPriority = ([symbol, c]: Inequality["terms"][number]): number =>
      sought.has(symbol) ? Math.abs(c) : Number.MAX_VALUE;
    for (const [symbol, c] of terms.toSorted((a, b) => getPriority(b) - getPriority(a))) {
      if (deficit <= 0) break;
      const { min, max } = region.getSet(symbol),
        room = c > 0 ? max - getStart(symbol) : getStart(symbol) - min;
      const moved = Math.min(room, Math.ceil(deficit / Math.abs(c)));
      deficit -= moved * Math.abs(c);
      if (sought.has(symbol)) moves += moved;
    }
    return deficit > 0 ? Infinity : moves;
  };
  const moves = region.relations.flatMap(({ condition }) => toInequalities(condition)).map(
    computeMinimumMoves,
  );
  return Math.max(
    sumDistances((symbol) => region.getSet(symbol).findNearest(requested[symbol]!)),
    sumDistances(getStart) + moves.reduce((a, b) => Math.max(a, b), 0),
  );
}
