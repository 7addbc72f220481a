/** The result of `makeDynamic` as text. */

import type { DynamicModel } from "../../analysis/make_dynamic.ts";
import type { Obstacle } from "../../analysis/static_export/findings.ts";
import { alignColumns, formatList, quote } from "../../base/mod.ts";
import { formatNode, formatRemainder, formatSection, formatSizes, MAX_NOTES } from "./fragments.ts";
import { formatConstantValues } from "./static_export.ts";

const getObstacleTexts = (constant: string, symbols: string): Record<Obstacle["cause"], string> => ({
  "varying-constant": `the constant ${constant} is not known to be uniform along ${symbols}`,
  "weight": `the weight ${constant} fixes ${symbols}`,
  "static-operand": `the operand ${constant} is static, and must match ${symbols}`,
  "ambiguous-reshape": `${constant} does not determine the output axis of ${symbols}`,
  "ambiguous-size": `${constant} may be a literal, or may have been computed from ${symbols}`,
  "suspected-size": `${constant} may have been computed from ${symbols}`,
  "unit-size": `it combines the indices along ${symbols} of ${constant}, and an export at 0 or 1 omits how`,
  "constant-output": `the output ${constant} is constant, and may depend on ${symbols}`,
  "batch-mixing": `it mixes the samples along ${symbols} of ${constant}`,
  "unsupported-op": `${symbols} cannot be followed through it, from ${constant}`,
  "constraint": `it accepts no other value of ${symbols}, at ${constant}`,
});

function formatRefusal({ original, convertible, obstacles }: DynamicModel): string[] {
  const blocked = Object.keys(original).filter((symbol) => !convertible.includes(symbol));
  const groups = Map.groupBy(
    obstacles,
    ({ node, cause, values, symbols }) => `${node.op} ${cause} ${values} ${symbols}`,
  );
  const lines = [...groups.values()].map(([first, ...others]) => {
    const { node, cause, tensor, symbols } = first!;
    const texts = getObstacleTexts(`${quote(tensor)} (${formatConstantValues(first!)})`, formatList(symbols));
    return `${formatNode(node)}${formatRemainder(others)}: ${texts[cause]}`;
  });
  return [
    ...formatSection(`Cannot make ${formatList(blocked)} dynamic:`, lines, 2 * MAX_NOTES),
    convertible.length > 0
      ? `${formatList(convertible)} can be made dynamic: keep ${
        formatList(blocked.map((symbol) => `${symbol} at ${original[symbol]}`))
      }.`
      : "None of the requested axes can be made dynamic.",
  ];
}

/**
 * The edits, the output shapes and the constraints of a converted model, or the obstacles of a refused one.
 * @param result The result of `makeDynamic`.
 */
export function formatDynamicModel(result: DynamicModel): string {
  if (result.status === "refused") return formatRefusal(result).join("\n");
  const { convertible, edits, outputs, constraints } = result;
  const rows = edits.map((edit): [string, string] => [
    formatNode(edit.node),
    `${edit.kind === "shape" ? `${quote(edit.tensor)}: ` : ""}${formatConstantValues(edit)} -> [${
      edit.replacement.join(", ")
    }]${edit.insertsTranspose ? ", after a new Transpose" : ""}`,
  ]);
  const count = edits.length === 1 ? "1 edit" : `${edits.length} edits`;
  return [
    `Made ${formatList(convertible)} dynamic, with ${count}${edits.length > 0 ? ":" : "."}`,
    ...alignColumns(rows, "  "),
    ...Object.entries(outputs).map(([name, shape]) => `${quote(name)} is ${formatSizes(shape)}`),
    ...constraints.map((constraint) => `It requires ${constraint}`),
  ].join("\n");
}
