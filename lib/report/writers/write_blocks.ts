/** Serializes blocks in one of the table formats. */

import { createNameError, quote } from "../../base/mod.ts";
import { type Block, isEmpty } from "../shared/blocks.ts";
import type { RenderOptions, TableFormat } from "../shared/options.ts";
import { writeLatex } from "./latex.ts";
import { writeMarkdown } from "./markdown.ts";
import { writeText } from "./text.ts";

const WRITERS = { text: writeText, markdown: writeMarkdown, latex: writeLatex };

/** Throws, with a suggestion, unless `format` is one of `formats`. */
export function checkFormat(format: string, formats: readonly string[]): void {
  if (formats.includes(format)) return;
  throw createNameError(`Cannot write the format ${quote(format)}`, "it is unknown", String(format), formats);
}

/** The document, ending in a newline. Empty tables and lists are left out. */
export function writeBlocks(
  blocks: readonly Block[],
  format: TableFormat,
  options: Pick<RenderOptions, "standalone" | "math"> = {},
): string {
  checkFormat(format, Object.keys(WRITERS));
  return WRITERS[format](blocks.filter((block) => !isEmpty(block)), options);
}
