import { quote } from "../../base/mod.ts";
import { getBuilder, Graph } from "../../graph/mod.ts";
import { inferForward } from "../../infer/mod.ts";

import type { ByteSource } from "../shared/byte_source.ts";
import { toStoredDims } from "../shared/declared_types.ts";
import { createReadError, DamagedError } from "../shared/errors.ts";
import type { ReadContext } from "../shared/format.ts";
import { addDeclaredInputs, type DeclaredInput, type InputShapes } from "../shared/input_shapes.ts";
import { asString } from "../shared/json.ts";
import { checkByteCount, checkNesting } from "../shared/limits.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { stripDefaultPort } from "../shared/port_alias.ts";
import { findKerasAxisNames } from "./axis_names.ts";
import { isHdf5 } from "./format.ts";
import { LayerConfig, readEndpoints } from "./layer_config.ts";
import { ModelBuilder, type ModelSource } from "./model_builder.ts";
import { decodeValue, parsePythonJson } from "./serialization.ts";

const MAX_CONFIG_BYTES = 2 ** 27;

function decodeConfig(content: ByteSource): string {
  checkByteCount(content.size, MAX_CONFIG_BYTES, "its configuration");
  return new TextDecoder().decode(content.read(0, content.size));
}

/** Whether `files` are a `.keras` archive or its unpacked directory. */
const isArchive = ({ entrySizes, fileName }: ModelFiles): boolean =>
  !!entrySizes || fileName === "model.weights.h5";

async function readConfigText(files: ModelFiles): Promise<string> {
  const { content, entrySizes } = files;
  if (!entrySizes && !isHdf5(content)) return decodeConfig(content);
  const config = isArchive(files) ? await files.open("config.json") : undefined;
  if (config) return decodeConfig(config);
  const { readRootAttribute } = await import("./hdf5.ts");
  const text = await readRootAttribute(content, "model_config");
  if (text !== undefined) return text;
  throw createReadError(
    'it is an HDF5 file without a model, such as save_weights() writes; save the whole model with model.save("model.keras")',
    "unsupported-format",
  );
}

function createInput(name: string, shape: unknown, layer?: LayerConfig): DeclaredInput {
  return { name, dims: toStoredDims(shape), dtype: asString(layer?.readAttributes().dtype) || "float32" };
}

function listInputs(model: LayerConfig, depth = 0): DeclaredInput[] {
  checkNesting(depth, "models");
  const { layers, config } = model, [first] = layers;
  if (model.isFunctional) {
    const layersByName = new Map(layers.map((layer) => [layer.name, layer]));
    return [...new Set(readEndpoints(config.input_layers).map(({ layerName }) => layerName))].map((name) => {
      const layer = layersByName.get(name);
      if (!layer) throw new DamagedError(`its input ${quote(name)} is not among its layers`);
      return createInput(name, layer.batchShape, layer);
    });
  }
  if (first?.className === "InputLayer") return [createInput(first.name, first.batchShape, first)];
  if (first?.isModel) return listInputs(first, depth + 1);
  const shape = first?.batchShape ?? decodeValue(config.build_input_shape) ?? model.builtShapes[0];
  return [createInput("input", shape)];
}

/** Keras 3 renamed `batch_input_shape`, and writes no `keras_version` into a configuration. */
function detectMajorVersion({ entry, layers }: LayerConfig): number {
  const hasOldInput = layers.some(({ config }) => "batch_input_shape" in config);
  return hasOldInput || asString(entry.keras_version).startsWith("2") ? 2 : 3;
}

function buildGraph(source: ModelSource, overrides: InputShapes): Graph {
  const graph = new Graph(), builder = getBuilder(graph), inputs = listInputs(source.model);
  builder.getAlias = stripDefaultPort;
  builder.showsAliases = true;
  const tensors = inputs.map(({ name }) => builder.getOrCreateTensor(name));
  graph.setOutputs(new ModelBuilder(graph, source).addRootModel(tensors));
  addDeclaredInputs(graph, inputs, overrides, findKerasAxisNames);
  return graph;
}

/** Whether an override changes a fixed dimension other than the batch size. */
function hasReplacedDims(graph: Graph): boolean {
  return graph.replacedSizes.entries().some(([{ id }, declared]) =>
    declared.some((size, axis) =>
      axis > 0 && size !== undefined && size !== getBuilder(graph).sourceInfos[id]!.shape.at(axis)?.value
    )
  );
}

/** By `weightsId`, each layer's input shapes in `graph`. Keras creates the weights from these when it loads a model. */
function computeBuiltShapes(graph: Graph): Map<string, unknown[]> {
  const inference = inferForward(graph), shapes = new Map<string, unknown[]>();
  for (const { metadata, inputs } of graph.nodes) {
    const { weightsId } = metadata!();
    if (weightsId === undefined || shapes.has(weightsId)) continue;
    const inputShapes = inputs.map((tensor) => tensor && inference.info(tensor).shape);
    shapes.set(weightsId, inputShapes.map((shape) => shape?.dims?.map(({ value }) => value)));
  }
  return shapes;
}

/** The graph of a `.keras` archive, a legacy HDF5 file or the JSON of `to_json()`. */
export async function readModel(files: ModelFiles, { registry, inputs }: ReadContext): Promise<Graph> {
  const text = await readConfigText(files), model = new LayerConfig(parsePythonJson(text));
  if (!model.isModel) {
    const detail =
      `its class ${
        quote(model.className)
      } is not a functional or Sequential model, so the file has no graph; ` +
      "call it on keras.Input tensors and save keras.Model(inputs, model.call(inputs)), or pass the directory that model.export() writes";
    throw createReadError(
      model.className ? detail : "its configuration is not a Keras model's",
      "unsupported-format",
    );
  }
  await registry.load([...text.includes("OpLambda") ? ["tf"] : [], "keras.ops"]);
  const majorVersion = detectMajorVersion(model);
  const source = { model, registry, majorVersion, recordsSharing: isArchive(files) && majorVersion >= 3 };
  const graph = buildGraph(source, inputs);
  if (!hasReplacedDims(graph)) return graph;
  return buildGraph({ ...source, builtShapes: computeBuiltShapes(buildGraph(source, {})) }, inputs);
}
