/** Blocks as LaTeX that pdflatex compiles. */

import {
  type Block,
  type Cell,
  createCode,
  type InlineWriter,
  type Table,
  writeCell,
} from "../shared/blocks.ts";
import { approximateTypeset } from "../shared/unicode.ts";
import { computeColumnWidths, toGrid } from "./text.ts";

const PACKAGES = "\\usepackage{amsmath,array,booktabs,longtable}";
/** For `\resizebox`, which only a float uses. */
const FLOAT_PACKAGES = "\\usepackage{graphicx}";
/** About how many characters fit across a page in a small font. A wider table gets a smaller one. */
const SMALL_LINE_WIDTH = 84;
/** The same for that smaller font. A wider table wraps its cells. */
const LINE_WIDTH = 116;
/** A float up to this wide is scaled down to the line width instead. */
const MAX_SCALED_WIDTH = 140;
/** A column up to this wide is never wrapped. */
const MAX_UNWRAPPED_WIDTH = 16;
/** A longer table breaks across pages, which a shorter one, fit for a float or two columns, cannot. */
const MAX_UNBROKEN_ROWS = 30;

const PROSE_ESCAPES: Readonly<Record<string, string>> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "|": "\\textbar{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  '"': "\\texttt{\\char34}",
  "`": "\\texttt{\\char18}",
  // Its usual glyph needs a font that a small installation lacks.
  "$": "\\texttt{\\char36}",
  // After a row's end or an item, these would start an argument.
  "[": "{[}",
  "*": "{*}",
  "×": "$\\times$",
  "≤": "$\\le$",
  "≥": "$\\ge$",
  "→": "$\\to$",
  "…": "\\dots{}",
  "–": "--",
  "↳": "$\\hookrightarrow$",
  "\u00a0": "~",
};

/** pdflatex fails on a character that its fonts lack. */
const escapeNonAscii = (c: string): string =>
  /[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]/.test(c)
    ? c
    : `{[}U+${c.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}]`;

const LATEX: InlineWriter = {
  prose: (text) =>
    text.replace(
      /[\\~^|<>"`[*#$%&_{}]|-(?=-)|[^ -~]/gu,
      (c) => PROSE_ESCAPES[c] ?? (c === "-" ? "-{}" : c > "~" ? escapeNonAscii(c) : `\\${c}`),
    ),
  code: (text) =>
    `\\texttt{${
      text.replace(/[\\~^#$%&_{}`./,]|[^ -~]/gu, (c) => {
        if (c > "~") return escapeNonAscii(c);
        const glyph = "./,".includes(c) ? c : `{\\char${c === "`" ? 18 : c.charCodeAt(0)}}`;
        return "./,_".includes(c) ? `${glyph}\\allowbreak{}` : glyph;
      })
    }}`,
  formula: (formula) => `$${formula.latex(false)}$`,
};

const writeInline = (cell: Cell): string => writeCell(cell, LATEX);

/** TeX breaks a formula at a comma only after `\allowbreak`, and likewise a class name between its words. */
const writeWrappable = (cell: Cell): string =>
  writeCell(cell, {
    ...LATEX,
    prose: (text) => LATEX.prose(text).replace(/(?<=[a-z]{4})(?=[A-Z][a-z]{4})/g, "\\allowbreak{}"),
    formula: (f) => LATEX.formula(f).replaceAll(",\\ ", ",\\ \\allowbreak "),
  });

const writeUnwrapped = (cell: Cell): string => writeInline(cell).replaceAll("\\allowbreak{}", "");

/** Text about as wide as the typeset `cell`, in which a fraction is stacked and code is wider than prose. */
const approximateCell = (cell: Cell): string =>
  writeCell(cell, {
    prose: (text) => text,
    code: (text) => text.padEnd(text.length * 1.1),
    formula: (formula) => approximateTypeset(formula.text()),
  });

const estimateWidth = (table: Table): number =>
  computeColumnWidths(toGrid(table, approximateCell)).reduce((sum, width) => sum + width + 2, 0);

const isFloat = (block: Block): boolean =>
  block.kind === "table" && !!block.caption && block.rows.length <= MAX_UNBROKEN_ROWS;

/** For each column that must wrap, its fraction of the line width. The widest columns shrink first. */
function computeWidthFractions(table: Table): (number | undefined)[] {
  if (estimateWidth(table) <= (isFloat(table) ? MAX_SCALED_WIDTH : LINE_WIDTH)) return [];
  const grid = toGrid(table, approximateCell),
    naturalWidths = computeColumnWidths(grid),
    availableWidth = LINE_WIDTH - 2 * naturalWidths.length;
  const sumWidths = (widths: number[], cap: number): number =>
    widths.reduce((sum, width) => sum + Math.min(width, cap), 0);
  // A long title wraps before any cell does.
  const widths = computeColumnWidths(
    grid.with(0, grid[0]!.map((title) => title.slice(0, MAX_UNWRAPPED_WIDTH))),
  );
  let cap = LINE_WIDTH;
  while (cap > MAX_UNWRAPPED_WIDTH && sumWidths(widths, cap) > availableWidth) cap--;
  return widths.map((width, i) =>
    naturalWidths[i]! > Math.min(width, cap) ? Math.min(width, cap) / LINE_WIDTH : undefined
  );
}

function writeTable(table: Table): string {
  const fractions = computeWidthFractions(table), wraps = fractions.some(Boolean);
  const columns = table.columns.map(({ align = "left" }, i) =>
    fractions[i]
      ? `>{\\ragged${align === "left" ? "right" : "left"}\\arraybackslash}p{${
        fractions[i].toFixed(2)
      }\\linewidth}`
      : align[0]
  );
  const [titles, ...rows] = toGrid(table, wraps ? writeWrappable : writeUnwrapped).map((row) =>
    // Stretched brackets would otherwise touch those of the next row.
    `${row.join(" & ")} \\\\${row.some((cell) => cell.includes("\\frac")) ? "\\addlinespace[2pt]" : ""}`
  );
  const isLong = rows.length > MAX_UNBROKEN_ROWS, environment = isLong ? "longtable" : "tabular";
  const { text, label } = table.caption ?? {};
  const caption = text && `\\caption{${writeUnwrapped(text)}}${label ? `\\label{${label}}` : ""}`;
  const header = ["\\toprule", titles, "\\midrule"];
  const font = estimateWidth(table) > SMALL_LINE_WIDTH
    ? "\\footnotesize\\setlength{\\tabcolsep}{4pt}"
    : "\\small";
  const isScaled = isFloat(table) && !wraps;
  return [
    ...isFloat(table) ? ["\\begin{table}[htbp]\\centering", caption, "\\smallskip"] : [],
    `{${font}\\renewcommand{\\arraystretch}{1.35}\\noindent`,
    ...isScaled ? ["\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%"] : [],
    `\\begin{${environment}}${isLong && !caption ? "[l]" : ""}{@{}${columns.join("")}@{}}`,
    // The first page's header is an ordinary row: a head is aligned with the body only from the second run on.
    ...isLong ? [...caption ? [`${caption}\\\\`] : [], "\\endfirsthead", ...header, "\\endhead"] : [],
    ...header,
    ...table.hasFooter ? rows.toSpliced(-1, 0, "\\midrule") : rows,
    "\\bottomrule",
    `\\end{${environment}}${isScaled ? "}" : ""}\\par}`,
    ...isFloat(table) ? ["\\raggedright\\small"] : [],
  ].join("\n");
}

function writeBlock(block: Block): string {
  switch (block.kind) {
    case "table":
      return writeTable(block);
    case "heading":
      return block.level
        ? `\\${"sub".repeat(block.level - 1)}section*{${writeUnwrapped(block.text)}}`
        : `\\bigskip\\noindent\\textbf{${writeInline(block.text)}}\\par\\nopagebreak\\smallskip`;
    case "paragraph":
      return `\\medskip\\noindent ${writeWrappable(block.text)}`;
    case "list":
      return [
        // A page must not break between a list and the line that introduces it.
        "\\nopagebreak\\csname @nobreaktrue\\endcsname",
        "\\begin{itemize}\\raggedright\\setlength{\\itemsep}{0pt}",
        ...block.items.map((item) => `\\item ${writeWrappable(item)}`),
        "\\end{itemize}",
      ].join("\n");
    case "verbatim":
      return `\\begin{flushleft}\\small\n${
        block.text.split("\n").map((text) => writeInline(createCode(text || " "))).join("\\\\\n")
      }\n\\end{flushleft}`;
  }
}

export function writeLatex(blocks: readonly Block[], { standalone = false }): string {
  // The definitions and constraints that follow a float stay inside it, as its notes.
  const hasFloat = blocks.some(isFloat), packages = PACKAGES + (hasFloat ? FLOAT_PACKAGES : "");
  const body = blocks.map(writeBlock).join("\n\n") + (hasFloat ? "\n\\end{table}" : "");
  if (!standalone) return `% Needs ${packages}\n${body}\n`;
  const preamble = ["\\documentclass{article}", "\\usepackage[margin=2.2cm]{geometry}", packages];
  return [...preamble, "\\begin{document}", "", body, "", "\\end{document}", ""].join("\n");
}
