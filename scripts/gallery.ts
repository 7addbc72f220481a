/** Writes the regions of docs/gallery.md, or with `--check` fails if one is stale. */

import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { buildLanguageModel, buildResNet, buildSpeechEncoder } from "../examples/gallery/models.ts";
import { infer, readModel, refreshDocument, render, type RenderOptions } from "../mod.ts";

const unet = await readModel(new URL("../examples/unet.onnx", import.meta.url));
const MODELS = { resnet: buildResNet(), language: buildLanguageModel(), speech: buildSpeechEncoder(), unet };

/** A region's marker names a model, and then gives the options of `render` as JSON. */
async function renderRegion([model, json = "{}"]: readonly string[]): Promise<string> {
  const options: RenderOptions = { format: "markdown", ...JSON.parse(json) };
  const text = await render(infer(MODELS[model as keyof typeof MODELS]), options);
  return options.format === "markdown" ? text : `\`\`\`${options.format}\n${text}\`\`\``;
}

const path = new URL("../docs/gallery.md", import.meta.url);
const { text, stale } = await refreshDocument(readFileSync(path, "utf8"), renderRegion);
if (!parseArgs({ options: { check: { type: "boolean" } } }).values.check) writeFileSync(path, text);
else if (stale.length > 0) {
  console.error(`docs/gallery.md is stale at line ${stale.join(", ")}: run \`deno task gallery\``);
  Deno.exitCode = 1;
}
