/** A format-independent document of headings, prose and tables, which the writers serialize. */

/** A mathematical expression. Each form is computed on demand, so text output never generates LaTeX. */
export interface Formula {
  text(): string;
  /** Without delimiters. `unicode` keeps the letters that pdflatex lacks. */
  latex(unicode: boolean): string;
  /** The dimensions of a shape, for formats that typeset them separately to allow line breaks. */
  readonly sizes?: readonly Formula[];
}

/** Text in a monospace font, such as a name from a model. */
export interface Code {
  readonly code: string;
}

/** A string is prose. Any inline may contain any character: the writers escape it. */
export type Inline = string | Code | Formula;

/** Inlines, concatenated without a separator. Lists may nest, and `false` and `undefined` stand for no text. */
export type Cell = Inline | false | undefined | readonly Cell[];

export interface Column {
  readonly title: Cell;
  readonly align?: "left" | "right";
}

export interface Table {
  readonly kind: "table";
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Cell[])[];
  /** Whether the last row is a total. */
  readonly hasFooter?: boolean;
  /** For LaTeX, which then numbers the table. */
  readonly caption?: { readonly text: string; readonly label: string | undefined };
}

export type Block =
  | Table
  /** Without `level` it is a caption, which does not affect the outline of the enclosing document. */
  | { readonly kind: "heading"; readonly text: Cell; readonly level?: 1 | 2 | 3 }
  | { readonly kind: "paragraph"; readonly text: Cell }
  | { readonly kind: "list"; readonly items: readonly Cell[] }
  /** Its only control characters are line feeds. */
  | { readonly kind: "verbatim"; readonly text: string };

export const createCode = (text: string): Code => ({ code: text });

const toInlines = (cell: Cell): Inline[] =>
  Array.isArray(cell) ? cell.flatMap(toInlines) : cell ? [cell as Inline] : [];

export const joinCells = (cells: readonly Cell[], separator: string): Cell =>
  cells.map((cell, i) => [i > 0 && separator, cell]);

export const createHeading = (text: Cell, level?: 1 | 2 | 3): Block => ({ kind: "heading", text, level });
export const createParagraph = (...text: Cell[]): Block => ({ kind: "paragraph", text });
export const createList = (items: readonly Cell[]): Block => ({ kind: "list", items });
export const createVerbatim = (text: string): Block => (
  { kind: "verbatim", text: text.split("\n").map(escapeControlCharacters).join("\n") }
);

/** A table without the columns that are empty in every row. */
export function createTable(
  columns: readonly (string | Column)[],
  rows: readonly (readonly Cell[])[],
): Table {
  const isUsed = columns.map((_, i) => rows.some((row) => toInlines(row[i]).length > 0));
  const keepUsed = <T>(items: readonly T[]): T[] => items.filter((_, i) => isUsed[i]);
  return {
    kind: "table",
    columns: keepUsed(columns.map((title) => typeof title === "string" ? { title } : title)),
    rows: rows.map(keepUsed),
  };
}

export const isEmpty = (block: Block): boolean =>
  block.kind === "table" ? block.rows.length === 0 : block.kind === "list" && block.items.length === 0;

/** Blocks under a caption, or nothing if they are all empty. */
export const createSection = (title: Cell, ...blocks: Block[]): Block[] =>
  blocks.every(isEmpty) ? [] : [createHeading(title), ...blocks];

/** How one format serializes each kind of inline. */
export interface InlineWriter {
  prose(text: string): string;
  code(text: string): string;
  formula(formula: Formula): string;
}

export const writeCell = (cell: Cell, writer: InlineWriter): string =>
  toInlines(cell).map((part) =>
    typeof part === "string"
      ? writer.prose(escapeControlCharacters(part))
      : "code" in part
      ? writer.code(escapeControlCharacters(part.code))
      : writer.formula(part)
  ).join("");

const CONTROL_CHARACTERS = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/gu;
const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** `text` on one line, with terminal control and bidirectional formatting characters escaped. */
export const escapeControlCharacters = (text: string): string =>
  text.replace(
    CONTROL_CHARACTERS,
    (c) => ESCAPES[c] ?? `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
