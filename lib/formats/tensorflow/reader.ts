import { InputError, quote } from "../../base/mod.ts";
import type { Graph } from "../../graph/mod.ts";
import { createMemorySource } from "../shared/byte_source.ts";
import type { ReadContext } from "../shared/format.ts";
import { checkGraphBytes } from "../shared/limits.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { readMerged } from "../shared/protobuf/merge.ts";
import { Reader } from "../shared/protobuf/reader.ts";
import { buildGraph } from "./build_graph.ts";
import { detectEncoding } from "./format.ts";
import { readGraphDef } from "./graph_def.ts";
import { MESSAGES } from "./messages.ts";
import { readSavedModel } from "./saved_model.ts";
import { readTfjs } from "./tfjs.ts";

/** The graph of a GraphDef, a SavedModel's `saved_model.pb` or a TF.js `model.json`. */
export function readModel(files: ModelFiles, context: ReadContext): Graph | Promise<Graph> {
  const { content } = files, { signature } = context, encoding = detectEncoding(content)!;
  checkGraphBytes(content.size);
  if (signature !== undefined && encoding !== "savedModel") {
    const context = `Cannot choose the signature ${quote(signature)}`;
    throw new InputError("only a SavedModel has several", { context, fields: { hasSignatures: false } });
  }
  const bytes = content.read(0, content.size);
  if (encoding === "tfjs") return buildGraph(readTfjs(new TextDecoder().decode(bytes), files), context);
  return readMerged(createMemorySource(bytes), MESSAGES, encoding, (merged) => {
    const reader = new Reader(merged.bytes!);
    const model = encoding === "savedModel"
      ? readSavedModel(reader, signature)
      : readGraphDef(reader, merged.size);
    return buildGraph(model, context);
  });
}
