/** Blocks for a terminal. */

import { eastAsianWidth } from "npm:get-east-asian-width@1.7.0";
import { type Block, type Cell, type InlineWriter, type Table, writeCell } from "../shared/blocks.ts";

/** A cell wider than this overflows in its own row, and does not widen the column. */
const MAX_ALIGNED_WIDTH = 72;

export const PLAIN: InlineWriter = { prose: (text) => text, code: (text) => text, formula: (f) => f.text() };

export const toPlainText = (cell: Cell): string => writeCell(cell, PLAIN);

/** The number of terminal columns that `text` occupies. */
export function getDisplayWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const spacing = [...text.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, "")];
  return spacing.reduce((width, c) => width + eastAsianWidth(c.codePointAt(0)!), 0);
}

/** The width of each column's widest cell, ignoring cells wider than `maxWidth`. */
export const computeColumnWidths = (rows: readonly (readonly string[])[], maxWidth = Infinity): number[] =>
  rows[0]!.map((_, i) =>
    rows.reduce((widest, row) => {
      const width = getDisplayWidth(row[i]!);
      return width > maxWidth ? widest : Math.max(widest, width);
    }, 0)
  );

/** A table's header and rows, with `write` applied to each cell. */
export const toGrid = ({ columns, rows }: Table, write: (cell: Cell) => string): string[][] =>
  [columns.map(({ title }) => title), ...rows].map((row) => row.map((cell) => write(cell)));

function writeTable(table: Table): string {
  const grid = toGrid(table, toPlainText), widths = computeColumnWidths(grid, MAX_ALIGNED_WIDTH);
  return grid.map((row) => {
    let overrun = 0;
    return row.map((text, i) => {
      const freeWidth = widths[i]! - getDisplayWidth(text) - overrun,
        padding = " ".repeat(Math.max(freeWidth, 0));
      overrun = Math.max(-freeWidth, 0);
      return table.columns[i]!.align === "right" ? padding + text : text + padding;
    }).join("  ").trimEnd();
  }).join("\n");
}

function writeBlock(block: Block): string {
  switch (block.kind) {
    case "table":
      return writeTable(block);
    case "list":
      return block.items.map((item) => `  ${toPlainText(item)}`).join("\n");
    case "verbatim":
      return block.text;
    default:
      return toPlainText(block.text);
  }
}

export function writeText(blocks: readonly Block[]): string {
  const isAttached = (block: Block, next: Block | undefined): boolean =>
    !next || next.kind === "list" && block.kind === "paragraph" || block.kind === "heading" && !block.level;
  const getSeparator = (i: number): string => isAttached(blocks[i]!, blocks[i + 1]) ? "\n" : "\n\n";
  return blocks.map((block, i) => writeBlock(block) + getSeparator(i)).join("");
}
