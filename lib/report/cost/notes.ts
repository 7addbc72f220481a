/** The notes that accompany a cost's formulas. */

import type { Cost } from "../../analysis/cost/mod.ts";
import type { Dim } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { truncateList } from "../messages/fragments.ts";
import { type Block, type Cell, createCode, createParagraph, joinCells } from "../shared/blocks.ts";
import { createRelation, type Notation } from "../shared/notation.ts";

const MAX_NAMED = 3;

/** Definitions of the derived and unknown symbols that `sizes` depend on, and the bounds of the `maximized` ones. */
export function describeSymbols(
  sizes: readonly Dim[],
  { symbols }: Inference,
  notation: Notation,
  maximized: readonly string[] = [],
): Cell[] {
  const used = new Set([...sizes.flatMap((size) => size.symbols), ...maximized]);
  for (const { name, formula, max } of symbols.toReversed()) {
    const definition = maximized.includes(name) ? max : formula;
    if (used.has(name)) definition?.symbols.forEach((inner) => used.add(inner));
  }
  return symbols.flatMap(({ name, kind, formula, reason = "", max }): Cell[] => {
    if (!used.has(name) || !formula && kind !== "unknown") return [];
    const symbol = notation.formatSymbol(name);
    if (formula) return [createRelation(symbol, notation.formatDim(formula))];
    const bound = max && maximized.includes(name) &&
      ["; the totals take its bound, ", notation.formatDim(max)];
    return [[symbol, " has no formula: ", notation.formatReason(reason, symbols), bound]];
  });
}

/** The ops and tensors that the totals exclude. */
export function describeCaveats(
  { uncounted, unsized, undecided }: Cost,
  renameTensor: (name: string) => string,
): Block[] {
  const createListParagraph = (label: string, items: readonly Cell[]): Block[] =>
    items.length === 0 ? [] : [createParagraph(`${label}: `, joinCells(items, ", "), ".")];
  const getOpNames = (missing: boolean): string[] =>
    uncounted.filter((x) => x.missing === missing).map(({ op }) => op).sort();
  const truncateNames = (names: readonly string[]): Cell[] => truncateList(names.map(createCode), MAX_NAMED);
  return [
    ...createListParagraph("Missing from the multiply-accumulates", getOpNames(true)),
    ...createListParagraph("Not counted", getOpNames(false)),
    ...createListParagraph(
      "Missing from the bytes, being of unknown size",
      truncateNames(unsized.map(renameTensor)),
    ),
    ...createListParagraph("The costliest branch is counted for", truncateNames(undecided)),
  ];
}
