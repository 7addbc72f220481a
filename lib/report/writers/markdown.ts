/** Blocks as GitHub Flavored Markdown. */

import { type Block, type Cell, type InlineWriter, type Table, writeCell } from "../shared/blocks.ts";
import type { RenderOptions } from "../shared/options.ts";
import { toUnicode } from "../shared/unicode.ts";
import { toGrid } from "./text.ts";

const toEntity = (c: string): string => `&#${c.codePointAt(0)};`;

/** GitHub typesets no more formulas on a page once their count plus that of their opening braces exceeds this. */
export const MAX_GITHUB_MATH = 2000;

const MARKDOWN: InlineWriter = {
  // GitHub finds math after it has undone escapes, so only an element hides a dollar sign from it.
  prose: (text) =>
    text.replace(/[&<|]/g, toEntity).replace(/[\\`*_[\]~]|(?<=--)>/g, "\\$&").replaceAll(
      "$",
      () => "<span>$</span>",
    ),
  // Parsers disagree on a code span that holds a backtick, or a backslash before a table's bar.
  code: (text) =>
    /[`|<>$]|^\s|\s$|^$/.test(text)
      ? `<code>${text.replace(/[!-/:-@[-`{-~]/g, toEntity)}</code>`
      : `\`${text}\``,
  formula: (formula) => `$\`${formula.latex(true)}\`$`,
};

const WRITERS: Readonly<Record<NonNullable<RenderOptions["math"]>, InlineWriter>> = {
  github: MARKDOWN,
  dollars: { ...MARKDOWN, formula: (formula) => `$${formula.latex(true)}$` },
  // A shape's brackets are never followed by a parenthesis, so they cannot start a link.
  unicode: {
    ...MARKDOWN,
    formula: (formula) =>
      MARKDOWN.prose(toUnicode(formula.text())).replace(/\\(?=[[\]])|(?<=[\p{L}\d])\\(?=_[\p{L}\d])/gu, ""),
  },
};

/** How much of `MAX_GITHUB_MATH` the formulas in `markdown` use. */
export const countGithubMath = (markdown: string): number =>
  (markdown.match(/\$`[^`\n]*`\$/g) ?? []).reduce((count, formula) => count + formula.split("{").length, 0);

/** Also escapes the characters that are special at the start of a line. */
const writeLine = (cell: Cell, writer: InlineWriter): string =>
  writeCell(cell, writer).trim().replace(/^[#>+=-]|(?<=^\d+)[.)](?= |$)/, "\\$&");

/** `text` in a code fence that is longer than any run of backticks in it. */
export function formatCodeFence(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

function writeTable(table: Table, writer: InlineWriter): string {
  const [titles, ...rows] = toGrid(table, (cell) => writeCell(cell, writer));
  const delimiterRow = table.columns.map(({ align }) => align === "right" ? "--:" : "---");
  return [titles!, delimiterRow, ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function writeBlock(block: Block, writer: InlineWriter): string {
  switch (block.kind) {
    case "table":
      return writeTable(block, writer);
    case "heading":
      return block.level
        ? `${"#".repeat(block.level)} ${writeLine(block.text, writer)}`
        : `**${writeLine(block.text, writer)}**`;
    case "paragraph":
      return writeLine(block.text, writer);
    case "list":
      return block.items.map((item) => `- ${writeLine(item, writer)}`).join("\n");
    case "verbatim":
      return formatCodeFence(block.text, "text");
  }
}

/** By default formulas are in GitHub's syntax, or in Unicode if they are more than GitHub typesets. */
export function writeMarkdown(blocks: readonly Block[], { math }: Pick<RenderOptions, "math"> = {}): string {
  const markdown = `${blocks.map((block) => writeBlock(block, WRITERS[math ?? "github"])).join("\n\n")}\n`;
  return !math && countGithubMath(markdown) > MAX_GITHUB_MATH
    ? writeMarkdown(blocks, { math: "unicode" })
    : markdown;
}
