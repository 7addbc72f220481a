import type { Bindings } from "../../dim/mod.ts";

/** Aligned text for a terminal, GitHub-flavored Markdown, or LaTeX. */
export type TableFormat = "text" | "markdown" | "latex";

/** Options of `render`. */
export interface RenderOptions {
  /** `"text"` by default. `"html"` is a page that works offline, and `"mermaid"` a flowchart. */
  readonly format?: TableFormat | "html" | "mermaid";
  /** Shows every tensor instead of the summary. */
  readonly all?: boolean;
  /** Shows the tensors whose own, node or layer name contains one of these. `*` is a wildcard. */
  readonly filter?: string | readonly string[];
  /** How many levels of modules to show, from 1 up. By default, as many as show every stage. */
  readonly depth?: number;
  /** The columns of the layer table after the name, in order. */
  readonly columns?: readonly ("type" | "config" | "shape" | "dtype" | "parameters" | "macs")[];
  /** The layers to leave out, by name or type. `*` is a wildcard. */
  readonly drop?: string | readonly string[];
  /** The sections to leave out: the inputs and outputs, the layers, their total or the valid sizes. */
  readonly omit?: readonly ("io" | "layers" | "total" | "sizes")[];
  /** Display names for symbols, tensors and layers. */
  readonly rename?: Readonly<Record<string, string>>;
  /** mathjs rewrite rules for the formulas, as in `formatDim`. */
  readonly rules?: readonly string[];
  /** Bindings for a column of numbers. Invalid values throw, as in `bind`. */
  readonly example?: Bindings;
  /** A heading for the document. */
  readonly title?: string;
  /** For Markdown: formulas in GitHub's syntax (the default), between dollar signs, or as Unicode text. */
  readonly math?: "github" | "dollars" | "unicode";
  /** For LaTeX: a whole document, rather than a part to `\input`. */
  readonly standalone?: boolean;
  /** For LaTeX: the caption of the main table, which then floats. */
  readonly caption?: string;
  /** For LaTeX: the key by which `\ref` refers to the main table. It requires `caption`. */
  readonly label?: string;
}
