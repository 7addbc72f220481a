/** Blocks as HTML, with formulas in MathML. */

import temml from "npm:temml@0.14.0";
import { memoizeWeakly } from "../../base/mod.ts";
import {
  type Block,
  type Cell,
  escapeControlCharacters,
  type Formula,
  type InlineWriter,
  type Table,
  writeCell,
} from "../shared/blocks.ts";

const escapeMarkup = (text: string): string => text.replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);

/** `text` on one line, safe between tags and in a quoted attribute. */
export const escapeHtml = (text: string): string => escapeMarkup(escapeControlCharacters(text));

/** An inline of raw HTML. */
export interface Markup extends Formula {
  readonly html: string;
}

export const createMarkup = (html: string): Markup => ({ html, text: () => "", latex: () => "" });

const FENCE_CLASSES: Readonly<Record<string, string>> = { "⌊": "floor", "⌈": "ceil", "(": "parens" };

/** A browser stretches a bracket only with a math font, so the style sheet draws those of a formula with a fraction. */
const replaceFences = (mathml: string): string =>
  !mathml.includes("<mfrac") ? mathml : mathml.replace(
    /<mo [^>]*stretchy="true"[^>]*>([⌊⌋⌈⌉()])<\/mo>/g,
    (_, fence: string) =>
      FENCE_CLASSES[fence]
        ? `<mrow class="${FENCE_CLASSES[fence]}"><mtext>${fence}</mtext>`
        : `<mtext>${fence}</mtext></mrow>`,
  );

const typesetFormula = memoizeWeakly((formula: Formula) =>
  replaceFences(
    temml.renderToString(`\\displaystyle ${formula.latex(true)}`, { throwOnError: true, wrap: "none" }),
  )
);

export function renderMath(formula: Formula): string {
  if ("html" in formula) return (formula as Markup).html;
  if (!formula.sizes) return typesetFormula(formula);
  const dims = formula.sizes.map((size) => `<span class="dim">${renderMath(size)}</span>`);
  return `<span class="shape"><i>[</i>${dims.join(", ")}<i>]</i></span>`;
}

const HTML: InlineWriter = {
  prose: escapeMarkup,
  code: (text) => `<code>${escapeMarkup(text).replace(/[./]/g, "$&<wbr>")}</code>`,
  formula: renderMath,
};

export const renderInline = (cell: Cell): string => writeCell(cell, HTML);

const wrapCells = (tag: string, cells: readonly Cell[], columns: Table["columns"] = []): string =>
  cells.map((cell, i) =>
    `<${tag}${columns[i]?.align === "right" ? ' class="number"' : ""}>${renderInline(cell)}</${tag}>`
  ).join("");

export function writeTable(
  { columns, rows, hasFooter }: Table,
  rowAttributes: readonly string[] = [],
): string {
  const header = wrapCells("th", columns.map(({ title }) => title), columns);
  const lines = rows.map((row, i) => `<tr${rowAttributes[i] ?? ""}>${wrapCells("td", row, columns)}</tr>`);
  const footer = hasFooter ? `<tfoot>${lines.pop()}</tfoot>` : "";
  return `<div class="wide"><table><thead><tr>${header}</tr></thead><tbody>${
    lines.join("\n")
  }</tbody>${footer}</table></div>`;
}

function writeBlock(block: Block): string {
  switch (block.kind) {
    case "table":
      return writeTable(block);
    case "heading":
      return wrapCells("h2", [block.text]);
    case "paragraph":
      return wrapCells("p", [block.text]);
    case "list":
      return `<ul>${wrapCells("li", block.items)}</ul>`;
    case "verbatim":
      return `<pre>${escapeMarkup(block.text)}</pre>`;
  }
}

export const writeHtml = (blocks: readonly Block[]): string => blocks.map(writeBlock).join("\n");
