/** The parts that several messages share: nodes, lists of constraints and notes on limits. */

import type { NodeReference, SizeConstraint, UncheckedNode } from "../../analysis/mod.ts";
import { alignColumns, formatList, quote } from "../../base/mod.ts";
import type { Bindings } from "../../dim/mod.ts";
import { describeBindings, type Diagnostic } from "../../infer/mod.ts";

/** Text from a file, in quotes only if it needs escapes. */
export const quoteIfNeeded = (text: string): string => /\p{Cc}/u.test(text) ? quote(text) : text;

export const formatDiagnostic = ({ severity, message }: Diagnostic): string => `${severity}: ${message}`;

/** `Conv "stem" (model.py:12)`. */
export const formatNode = ({ name, op, source }: NodeReference): string =>
  `${quoteIfNeeded(op)} ${quote(name)}${source ? ` (${quoteIfNeeded(source)})` : ""}`;

/** How many of a long list of notes are written out. The JSON has them all. */
export const MAX_NOTES = 6;

export const formatRemainder = ({ length }: readonly unknown[]): string =>
  length > 0 ? ` and ${length} more` : "";

/** The first `maxCount` of `items`, and the number of the others as a last item: `and 3 more`. */
export const truncateList = <T>(items: readonly T[], maxCount: number, prefix = "and "): (T | string)[] =>
  items.length > maxCount
    ? [...items.slice(0, maxCount), `${prefix}${items.length - maxCount} more`]
    : [...items];

export const indent = (line: string): string => `  ${line}`;

/** `[N, 3, ?]`, or `?` for an unknown rank. */
export const formatSizes = (sizes: readonly (number | string | null)[] | null): string =>
  sizes ? `[${sizes.map((size) => size ?? "?").join(", ")}]` : "?";

const formatOriginNodes = ({ nodes: [first, ...others] }: SizeConstraint): string =>
  first ? `${formatNode(first)}${formatRemainder(others)}: ${quoteIfNeeded(first.reason)}` : "";

/** Each constraint beside the node that requires it. Symbols that are multiples of one number share a line. */
export function formatConstraints(rules: readonly SizeConstraint[]): string[] {
  const groups = Map.groupBy(
    rules,
    (rule) => rule.factor ? `${rule.factor} ${formatOriginNodes(rule)}` : rule,
  );
  const rows = [...groups.values()].map((alike): [string, string] => {
    const rule = alike[0]!, subjects = alike.flatMap(({ symbols }) => symbols);
    // A constraint that is constantly false has only its node's reason to show.
    if (rule.symbols.length === 0 && rule.nodes.length > 0) return [formatOriginNodes(rule), ""];
    const text = alike.length > 1 ? `${formatList(subjects)} are multiples of ${rule.factor}` : rule.text;
    return [text, formatOriginNodes(rule)];
  });
  return alignColumns(rows);
}

/** The notes for a search and a minimization that reached their limits. */
export const NOT_FOUND = "The search for sizes that meet all of this reached its limit; there may be none.";

export const NOT_REDUCED =
  "The work of shortening this reached its limit; some of it may follow from the rest.";

/** A list of symbols, which may be long. */
export const formatSymbolList = (symbols: readonly string[], word?: string): string =>
  formatList(symbols.length > 2 * MAX_NOTES ? truncateList(symbols, MAX_NOTES, "") : symbols, word);

/** `heading` and up to `maxCount` indented `lines`, or nothing if there is no line. */
export const formatSection = (heading: string, lines: readonly string[], maxCount = Infinity): string[] =>
  lines.length > 0 ? [heading, ...truncateList(lines, maxCount).map(indent)] : [];

export function describeCause({ cause, formula }: Pick<UncheckedNode, "cause" | "formula">): string {
  const fails = formula === "false";
  switch (cause) {
    case "unsupported-op":
      return "the op is unsupported";
    case "shape-function":
      return "its shape function gave up";
    case "unknown-rank":
      return "the rank of an input is unknown";
    case "branch":
      return `${fails ? "fails" : `needs ${formula}`} if the data selects its branch`;
    case "loop":
      return `needs ${formula} at every iteration of its loop`;
    case "index":
      if (!formula || fails) return "its index is computed, and may be out of range";
      return `needs ${formula} if its index reaches its upper bound`;
    case "long-formula":
      return `needs ${formula}, which is too long to solve; bind checks it`;
    case "assumption":
      return `its formula needs ${formula}, and some other sizes fail`;
    case "unknown-dimension":
      return `needs ${formula}, which the input sizes do not decide`;
  }
}

/** The unchecked nodes under a heading, each with its cause. */
export const formatUnchecked = (nodes: readonly UncheckedNode[]): string[] =>
  formatSection(
    "Not checked:",
    alignColumns(nodes.map((node) => [formatNode(node), describeCause(node)])),
    MAX_NOTES,
  );

/** The exception to "no size works" that an `emptyExample` is. */
export function formatEmptyExample(example: Bindings | null): string[] {
  if (!example) return [];
  const zeros = Object.keys(example).filter((symbol) => example[symbol] === 0);
  return [`The exception is ${describeBindings(example, zeros)}, where every output is empty.`];
}
