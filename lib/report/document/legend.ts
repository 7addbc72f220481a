/** The "where" clause of a table: the definition of each symbol in it. */

import type { Dim } from "../../dim/mod.ts";
import type { SymbolInfo } from "../../infer/mod.ts";
import { collectConstraintSymbols } from "../../solver/mod.ts";
import { type Cell, createCode } from "../shared/blocks.ts";
import { createRelation } from "../shared/notation.ts";
import type { Row } from "../view/rows.ts";
import type { View } from "../view/view.ts";

/** A longer bound is unreadable, and appears only in the JSON report. */
const MAX_BOUND_COMPLEXITY = 40;

export const DECLARED_MARK = "(declared)";

const getDisplayedBound = (bound: Dim | undefined): Dim | undefined =>
  bound && bound.complexity <= MAX_BOUND_COMPLEXITY ? bound : undefined;

function explainUnknown({ notation, inference }: View, info: SymbolInfo, namesNodes: boolean): Cell {
  const { name, reason = "", node, min, max } = info;
  const low = min?.value === 0 ? undefined : getDisplayedBound(min), high = getDisplayedBound(max);
  const [from, to] = [low, high].map((bound) => bound && notation.formatDim(bound));
  const range = from && to
    ? ["from ", from, " to ", to]
    : from && ["at least ", from] || to && ["at most ", to];
  return [
    notation.formatSymbol(name),
    range && [", ", range, ","],
    " has no formula: ",
    notation.formatReason(reason, inference.symbols),
    node && [` (${node.op.name}`, namesNodes && [" ", createCode(node.name)], ")"],
  ];
}

/** The symbols in these rows and in the valid sizes, with those that their explanations use. */
export function collectRowSymbols({ inference, bound, valid }: View, rows: readonly Row[]): SymbolInfo[] {
  const all = new Map([...bound?.symbols ?? [], ...inference.symbols].map((info) => [info.name, info]));
  const sizes = rows.flatMap(({ shape, example }) => [...shape.dims ?? [], ...example?.dims ?? []]);
  const constrained = collectConstraintSymbols([...valid.rules, ...valid.open]);
  const used = new Set([...sizes.flatMap(({ symbols }) => symbols), ...constrained]);
  for (const name of used) {
    const { formula, min, max } = all.get(name) ?? {};
    for (const size of [formula, getDisplayedBound(min), getDisplayedBound(max)]) {
      size?.symbols.forEach((each) => used.add(each));
    }
  }
  return [...all.values()].filter(({ name }) => used.has(name));
}

/** An item for each of the symbols that needs one. A document omits node names, which a re-export changes. */
export function explainSymbols(view: View, symbols: readonly SymbolInfo[], namesNodes = false): Cell[] {
  const { notation, inference, renaming } = view;
  return symbols.flatMap((info): Cell[] => {
    const symbol = notation.formatSymbol(info.name),
      spelling = inference.graph.graph.symbols.spellings.get(info.name);
    if (Object.hasOwn(view.equalSymbols.replacements, info.name)) return [];
    if (info.formula) return [createRelation(symbol, notation.formatDim(info.formula))];
    if (info.kind === "unknown") return [explainUnknown(view, info, namesNodes)];
    const isRenamed = Object.hasOwn(renaming.symbols, info.name);
    return spelling === undefined || isRenamed
      ? []
      : [[symbol, " is the axis that the file names ", createCode(spelling)]];
  });
}

export function createLegend(view: View, rows: readonly Row[], namesNodes = false): Cell[] {
  return [
    ...explainSymbols(view, collectRowSymbols(view, rows), namesNodes),
    ...view.notation.formatDefinitions(),
    ...rows.some(({ isDeclared }) => isDeclared)
      ? [`${DECLARED_MARK} depends on a declared shape downstream of an unsupported op, and is not checked`]
      : [],
  ];
}
