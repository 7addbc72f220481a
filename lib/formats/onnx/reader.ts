import type { Graph } from "../../graph/mod.ts";
import { type ByteSource, describeUnreadableFiles } from "../shared/byte_source.ts";
import { DamagedError } from "../shared/errors.ts";
import type { ReadContext } from "../shared/format.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { markSingular, readMerged } from "../shared/protobuf/merge.ts";
import { Reader } from "../shared/protobuf/reader.ts";
import { Functions, LocalFunction } from "./functions.ts";
import { GraphReader } from "./graph_reader.ts";
import { DEFAULT_DOMAIN, getOpsetWarning, type Opsets, readOpset } from "./opsets.ts";
import { MESSAGES, MODEL } from "./schema.ts";
import { stripWeights } from "./strip_weights.ts";
import { TensorReader } from "./tensor.ts";

export const readModel = (files: ModelFiles, context: ReadContext): Promise<Graph> =>
  readMerged(files.content, MESSAGES, "model", (merged) => readModelProto(merged, files, context));

async function readModelProto(source: ByteSource, files: ModelFiles, context: ReadContext): Promise<Graph> {
  const { registry, inputs } = context;
  const reader = new Reader(stripWeights(source)), opsets: Opsets = new Map();
  const functions = new Functions();
  let version = 0, graphStart = 0, seen = 0;
  for (let field; (field = reader.next());) {
    if (field === MODEL.irVersion) version = reader.int();
    else if (field === MODEL.graph) {
      seen = markSingular(seen, field);
      graphStart = reader.tagStart;
    } else if (field === MODEL.opsetImport) readOpset(reader, opsets);
    else if (field === MODEL.function) functions.add(new LocalFunction(reader));
  }
  // Opsets follow the graph in the file, and were introduced in version 3 of the format.
  if (opsets.size === 0 && version >= 3) throw new DamagedError("it names no opset");
  if (opsets.size === 0) opsets.set(DEFAULT_DOMAIN, 1);

  await registry.load(opsets.keys());
  const tensors = new TensorReader(reader, source, files);
  const model = { reader, tensors, registry, functions, usedDomains: new Set<string>() };
  reader.at(graphStart);
  const graph = new GraphReader(model, { opsets, callAttrs: {}, callers: [] }).read(inputs);
  // onnxruntime accepts nodes of a domain that the model does not import.
  if (await registry.load(model.usedDomains)) return readModelProto(source, files, context);
  const warning = opsets.has(DEFAULT_DOMAIN) && getOpsetWarning(opsets.get(DEFAULT_DOMAIN)!);
  if (warning) graph.warnings.push(warning);
  if (tensors.unreadableFiles.size > 0) {
    graph.warnings.push(describeUnreadableFiles([...tensors.unreadableFiles]));
  }
  return graph;
}
