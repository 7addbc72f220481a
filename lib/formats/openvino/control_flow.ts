/** Translates the port maps of If, Loop and TensorIterator into the operand order of their ops. */

import { quote } from "../../base/mod.ts";
import type { NodeParts } from "../../graph/mod.ts";
import { parseOpenvinoType } from "../../schemas/openvino_dtypes.ts";
import { Shape, TensorInfo } from "../../shape/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import { parsePartialShape } from "./attributes.ts";
import type { GraphReader } from "./graph_reader.ts";
import { getReferencedLayer, type Layer, readNetwork } from "./network.ts";
import { findChild, getChildren, readInteger, type XmlElement } from "./xml.ts";

type Operands = Pick<NodeParts, "inputs" | "attrs">;

/** An entry of a port map, which connects `portId` of the outer layer to a Parameter or a Result of the body. */
interface PortMapping {
  readonly element: XmlElement;
  readonly portId: number;
  readonly layer: Layer;
}

/** The body and the port map of `layer` whose tags start with `prefix`. Mappings are in port order. */
function readBody(owner: GraphReader, layer: Layer, prefix = "") {
  const network = readNetwork(findChild(layer.element, `${prefix}body`));
  const readMappings = (tag: string): PortMapping[] =>
    getChildren(findChild(layer.element, `${prefix}port_map`), tag).map((element) => ({
      element,
      portId: readInteger(element, "external_port_id"),
      layer: getReferencedLayer(network, element, "internal_layer_id"),
    })).sort((a, b) => a.portId - b.portId);
  return {
    network,
    body: owner.createBodyReader(network),
    inputs: readMappings("input"),
    outputs: readMappings("output"),
  };
}

/** The branches capture the outer tensors, so the condition is the only input. */
export function readIf(owner: GraphReader, layer: Layer): Operands {
  const [then_body, else_body] = ["then_", "else_"].map((prefix) => {
    const { body, inputs, outputs } = readBody(owner, layer, prefix);
    for (const input of inputs) body.parameters.set(input.layer, owner.getInput(layer, input.portId));
    body.readLayers();
    body.graph.setOutputs(outputs.map((output) => body.getInput(output.layer)));
    return body.graph;
  });
  return { inputs: [owner.getInput(layer)], attrs: { then_body, else_body } };
}

const hasAxis = ({ element }: PortMapping): boolean => element.attributes.axis !== undefined;

/** Adds the Parameter `layer` as the next input of `body`. */
function addBodyInput(body: GraphReader, layer: Layer, shape = Shape.UNKNOWN): void {
  const info = new TensorInfo(parseOpenvinoType(layer.data.element_type ?? ""), shape);
  body.parameters.set(layer, body.builder.addInput(layer.name, info));
}

/** Adds the iteration number as the next input of `body`; `layer` is its Parameter, if the body reads it. */
function addIterationInput(body: GraphReader, layer: Layer | undefined): void {
  if (layer) {
    addBodyInput(body, layer, Shape.of(parsePartialShape(layer.data.shape ?? "")?.length ? [1] : []));
  } else body.builder.addInput("current_iteration:", new TensorInfo("int64", Shape.SCALAR));
}

/** The body takes the iteration number (Loop only), the state and the slices. It captures invariant inputs. */
export function readLoop(owner: GraphReader, layer: Layer): Operands {
  const { network, body, inputs, outputs } = readBody(owner, layer), isLoop = layer.type === "Loop";
  const findSpecial = (mappings: PortMapping[], purpose: string): Layer | undefined =>
    mappings.find(({ element }) => element.attributes.purpose === purpose)?.layer;
  const iteration = findSpecial(inputs, "current_iteration"),
    condition = findSpecial(outputs, "execution_condition");
  const backEdges = new Map(
    getChildren(findChild(layer.element, "back_edges"), "edge").map((edge) => [
      getReferencedLayer(network, edge, "to-layer"),
      getReferencedLayer(network, edge, "from-layer"),
    ]),
  );

  const { state = [], sliced = [], invariant = [] } = Object.groupBy(
    inputs.filter((input) => input.portId >= 0 && input.layer !== iteration),
    (input) => hasAxis(input) ? "sliced" : backEdges.has(input.layer) ? "state" : "invariant",
  );
  if (isLoop) addIterationInput(body, iteration);
  for (const input of [...state, ...sliced]) addBodyInput(body, input.layer);
  for (const input of invariant) body.parameters.set(input.layer, owner.getInput(layer, input.portId));
  body.readLayers();

  const external = outputs.filter(({ portId }) => portId >= 0), concatenated = external.filter(hasAxis);
  const results = state.map((input) => body.getInput(backEdges.get(input.layer)!));
  const resultIndices = new Map<PortMapping, number>();
  for (const output of [...external.filter((output) => !hasAxis(output)), ...concatenated]) {
    const tensor = body.getInput(output.layer), index = hasAxis(output) ? -1 : results.indexOf(tensor);
    resultIndices.set(output, index >= 0 ? index : results.push(tensor) - 1);
  }
  if (isLoop && !condition) {
    throw new DamagedError(`the loop ${quote(layer.name)} has no execution_condition`);
  }
  body.graph.setOutputs(isLoop ? [body.getInput(condition!), ...results] : results);

  const readSliceList = (name: string, defaultValue?: number): number[] =>
    sliced.map(({ element }) => readInteger(element, name, defaultValue));
  const portIds = [...isLoop ? [0, 1] : [], ...[...state, ...sliced].map(({ portId }) => portId)];
  return {
    inputs: portIds.map((portId) => owner.getInput(layer, portId)),
    attrs: {
      body: body.graph,
      input_axes: readSliceList("axis"),
      starts: readSliceList("start", 0),
      ends: readSliceList("end", -1),
      strides: readSliceList("stride", 1),
      part_sizes: readSliceList("part_size", 1),
      output_axes: concatenated.map(({ element }) => readInteger(element, "axis")),
      output_map: external.map((output) => resultIndices.get(output)),
    },
  };
}
