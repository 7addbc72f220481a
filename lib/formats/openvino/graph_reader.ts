/** Builds a graph from a network's layers. */

import { quote } from "../../base/mod.ts";
import {
  getBuilder,
  Graph,
  type GraphBuilder,
  type NodeMetadata,
  type NodeParts,
  type Tensor,
} from "../../graph/mod.ts";
import type { Registry } from "../../rule/mod.ts";
import { parseOpenvinoType } from "../../schemas/openvino_dtypes.ts";
import type { ByteSource } from "../shared/byte_source.ts";
import { declareType } from "../shared/declared_types.ts";
import { DamagedError } from "../shared/errors.ts";
import { checkNesting } from "../shared/limits.ts";
import { stripDefaultPort } from "../shared/port_alias.ts";
import { getStaticValue, readLayerAttributes, readPortDims } from "./attributes.ts";
import { readConstant } from "./constants.ts";
import { readIf, readLoop } from "./control_flow.ts";
import type { Layer, Network, OutputPort } from "./network.ts";

/** The state that all graphs of a model share. */
export interface Model {
  readonly registry: Registry;
  readonly weights: ByteSource | undefined;
  /** Whether a constant that may determine a shape is outside `weights`. */
  hasMissingValues: boolean;
  /** The graph input that holds each variable of dynamic shape, by variable id. */
  readonly states: Map<string | undefined, Tensor>;
}

const getTensorName = ({ layer, index }: OutputPort): string =>
  layer.type === "Parameter" ? layer.name : `${layer.name}:${index}`;

/** The first of the names that OpenVINO's API has for the tensor of `port`. A backslash escapes a comma. */
const getApiName = (names: string | undefined): string | undefined =>
  names?.split(/(?<!\\),/, 1)[0]?.replaceAll("\\,", ",");

/** The modules in a name from the PyTorch converter, such as `__module.layer1.0.conv1/aten::_convolution/Add`. */
function parseLayerName(name: string): NodeMetadata {
  const [, path, localName] = /^__module\.([^/]+)\/(.+)$/.exec(name) ?? [];
  return path ? { modules: path.split(".").map((name) => ({ name })), localName } : {};
}

/** Reads the main graph or one body. */
export class GraphReader {
  readonly graph: Graph;
  readonly builder: GraphBuilder;
  /** The tensor of each Parameter layer. In a body it may belong to an outer graph. */
  readonly parameters = new Map<Layer, Tensor>();
  readonly #model: Model;
  readonly #network: Network;
  readonly #depth: number;

  constructor(model: Model, network: Network, parent?: GraphReader) {
    this.#depth = parent ? parent.#depth + 1 : 0;
    checkNesting(this.#depth, "bodies");
    this.graph = new Graph(parent?.graph);
    this.builder = getBuilder(this.graph);
    this.#model = model;
    this.#network = network;
    const aliases = new Map<string, string | undefined>();
    for (const layer of network.values()) {
      layer.outputs.forEach(({ attributes }, index) => {
        if (attributes.names) aliases.set(getTensorName({ layer, index }), getApiName(attributes.names));
      });
    }
    this.builder.getAlias = createAliasLookup(aliases);
    this.builder.showsAliases = true;
  }

  createBodyReader(network: Network): GraphReader {
    return new GraphReader(this.#model, network, this);
  }

  /** The tensor at the input port `portId` of `layer`, by default its first. */
  getInput(layer: Layer, portId = layer.inputs.keys().next().value ?? 0): Tensor {
    const source = layer.inputs.get(portId);
    if (!source) throw new DamagedError(`no edge leads to port ${portId} of the layer ${quote(layer.name)}`);
    if (source.layer.type !== "Parameter") return this.builder.getOrCreateTensor(getTensorName(source));
    const tensor = this.parameters.get(source.layer);
    if (tensor) return tensor;
    throw new DamagedError(`the port map has no entry for the parameter ${quote(source.layer.name)}`);
  }

  /** Adds the constants and the nodes. `parameters` must be complete. */
  readLayers(declaresDims = false): void {
    const { builder } = this, { registry, states } = this.#model;
    for (const layer of this.#network.values()) {
      const { name, type, opset, data } = layer;
      if (type === "Constant") this.#addConstant(layer);
      if (type === "Constant" || type === "Parameter" || type === "Result") continue;

      const op = registry.resolve("openvino", type, opset), parts = this.#readOperands(layer);
      const outputs = layer.outputs.map((_, index) =>
        builder.getOrCreateTensor(getTensorName({ layer, index }))
      );
      const state = type === "ReadValue" && this.#depth === 0 ? states.get(data.variable_id) : undefined;
      const attrs = parts.attrs ?? readLayerAttributes(op, state ? {} : data);
      builder.append({
        name,
        op,
        inputs: state ? [parts.inputs[0], state] : parts.inputs,
        outputs,
        attrs,
        captures: parts.attrs && builder.getCaptures(attrs),
        opset,
        metadata: name.includes("__module.") ? parseLayerName.bind(undefined, name) : undefined,
      });
      layer.outputs.forEach((port, i) => {
        const dims = declaresDims && port.dims ? readPortDims(port).map(getStaticValue) : undefined;
        declareType(outputs[i]!, parseOpenvinoType(port.attributes.precision ?? ""), dims);
      });
    }
  }

  #addConstant(layer: Layer): void {
    const value = readConstant(layer, this.#model), name = getTensorName({ layer, index: 0 });
    const { dims = [] } = value.shape;
    if (dims.length < 2 || dims.some((dim) => dim.value !== 1)) return void this.builder.define(name, value);
    // Converters give a scalar operand the rank of the other one. As a node's attribute, it is not counted as a weight.
    const op = this.#model.registry.resolve("openvino", "Constant");
    const outputs = [this.builder.getOrCreateTensor(name)];
    this.builder.append({ name: layer.name, op, inputs: [], outputs, attrs: { value } });
  }

  #readOperands(layer: Layer): Pick<NodeParts, "inputs" | "attrs"> {
    if (layer.type === "If") return readIf(this, layer);
    if (layer.type === "Loop" || layer.type === "TensorIterator") return readLoop(this, layer);
    return { inputs: layer.inputs.keys().map((portId) => this.getInput(layer, portId)).toArray() };
  }
}

/** Created outside the reader, so that the graph does not retain the XML tree. */
const createAliasLookup = (aliases: ReadonlyMap<string, string | undefined>) => (name: string): string =>
  aliases.get(name) ?? stripDefaultPort(name);
