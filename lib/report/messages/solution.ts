/** The result of `solve` as text. */

import type { Solution } from "../../analysis/sizes/solve.ts";
import { checkResult } from "../../base/mod.ts";
import { describeBindings } from "../../infer/mod.ts";
import {
  formatConstraints,
  formatEmptyExample,
  formatNode,
  formatSection,
  formatSymbolList,
  formatUnchecked,
  indent,
  NOT_FOUND,
  NOT_REDUCED,
  quoteIfNeeded,
} from "./fragments.ts";

/**
 * What `solve` found, as lines of text.
 * @param solution The result of `solve`.
 */
export function formatSolution(solution: Solution): string {
  checkResult("formatSolution", "solution", solution, "formulas", "solve");
  const { status, rules, reduced, symbols, example, conflict, open, dataDependent, unchecked } = solution;
  const caveat = reduced ? [] : [NOT_REDUCED];
  if (status === "none") {
    const exception = formatEmptyExample(solution.emptyExample);
    return ["No size gives that:", ...formatConstraints(conflict).map(indent), ...exception, ...caveat].join(
      "\n",
    );
  }
  const ruled = new Set(rules.flatMap((rule) => rule.symbols));
  const free = Object.keys(symbols).filter((symbol) => !ruled.has(symbol));
  const isRelated = rules.some((rule) => rule.symbols.length > 1);
  const isSolved = status !== "unknown";
  const lines = [
    ...!isSolved
      ? [`Which sizes give that is unknown${rules.length > 0 ? ". They must at least meet:" : "."}`]
      : [],
    ...formatConstraints(rules),
    ...free.length > 0 && isSolved ? [`${formatSymbolList(free)} may be any valid size.`] : [],
    ...example && isRelated && isSolved ? [`For example: ${describeBindings(example)}.`] : [],
    ...example ? [] : [NOT_FOUND],
    ...caveat,
    ...formatSection("The inputs' sizes do not decide this:", formatConstraints(open)),
    ...dataDependent.map(({ symbol, reason, node }) =>
      `${symbol} has no formula: ${quoteIfNeeded(reason)}${node ? ` (${formatNode(node)})` : ""}`
    ),
    ...formatUnchecked(unchecked),
  ];
  return lines.join("\n") || "That holds already, and there is no size to choose.";
}
