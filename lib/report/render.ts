/** Renders an inference in one of several formats. */

import { checkInference, type Inference } from "../infer/mod.ts";
import { createDocument } from "./document/document.ts";
import type { RenderOptions } from "./shared/options.ts";
import { checkRenderOptions } from "./view/check_options.ts";
import { buildView } from "./view/view.ts";
import { writeMermaid } from "./writers/mermaid.ts";
import { checkFormat, writeBlocks } from "./writers/write_blocks.ts";

const FORMATS = ["text", "markdown", "latex", "html", "mermaid"];

/**
 * Renders the shapes and valid sizes as a table, a document, a web page or a flowchart.
 * @param inference The result of `infer`.
 * @param options The format, and which layers or tensors to show.
 */
export async function render(inference: Inference, options: RenderOptions = {}): Promise<string> {
  checkInference("render", inference);
  checkRenderOptions(options);
  const { format = "text" } = options;
  checkFormat(format, FORMATS);
  const view = buildView(inference, options);
  if (format === "mermaid") return writeMermaid(view);
  if (format === "html") return (await import("./html/page.ts")).writePage(view);
  return writeBlocks(createDocument(view, format === "text"), format, options);
}
