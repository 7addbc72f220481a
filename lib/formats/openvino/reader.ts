/** The graph of an OpenVINO IR model: an XML file, and the `.bin` file beside it. */

import type { Graph } from "../../graph/mod.ts";
import { describeUnreadableFiles } from "../shared/byte_source.ts";
import { createReadError } from "../shared/errors.ts";
import type { ReadContext } from "../shared/format.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { getWeightsFileName } from "./format.ts";
import { GraphReader, type Model } from "./graph_reader.ts";
import { createInputs, defineInputs } from "./inputs.ts";
import { listLayers, readNetwork } from "./network.ts";
import { parseDocument, readInteger } from "./xml.ts";

/** Earlier versions have other layers, and OpenVINO itself no longer reads them. */
const MIN_IR_VERSION = 10;
const LATEST_OPSET = 17;
const NO_WEIGHTS_WARNING =
  "A model that is given as bytes has no .bin file, so sizes that depend on constants are unknown; give its path or URL";

export async function readModel(files: ModelFiles, { registry, inputs }: ReadContext): Promise<Graph> {
  const root = parseDocument(files.content), version = readInteger(root, "version");
  if (version < MIN_IR_VERSION) {
    const detail =
      `its IR version is ${version}, and the minimum is ${MIN_IR_VERSION}; convert the original model again`;
    throw createReadError(detail, "unsupported-format");
  }
  const network = readNetwork(root), weightsName = files.fileName && getWeightsFileName(files.fileName);
  const weights = weightsName ? await files.open(weightsName) : undefined;
  const model: Model = { registry, weights, hasMissingValues: false, states: new Map() };
  const reader = new GraphReader(model, network), { graph } = reader;
  const modelInputs = createInputs(reader, model, network);
  // The stored dimensions hold only for the stored input shapes.
  reader.readLayers(Object.keys(inputs).length === 0);
  defineInputs(graph, modelInputs, inputs);
  graph.setOutputs(listLayers(network, "Result").map((layer) => reader.getInput(layer)));

  if (model.hasMissingValues) {
    graph.warnings.push(weightsName ? describeUnreadableFiles([weightsName]) : NO_WEIGHTS_WARNING);
  }
  const opset = network.values().reduce((max, layer) => Math.max(max, layer.opset ?? 0), 0);
  if (opset > LATEST_OPSET) {
    graph.warnings.push(
      `The model uses opset ${opset}, but the latest known OpenVINO opset is ${LATEST_OPSET}`,
    );
  }
  return graph;
}
