/** The layers and edges of a `<net>` or of a body. */

import { quote } from "../../base/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import type { LayerData } from "./attributes.ts";
import { findChild, getChildren, readInteger, type XmlElement } from "./xml.ts";

/** Output `index` of `layer`. */
export interface OutputPort {
  readonly layer: Layer;
  readonly index: number;
}

export interface Layer {
  /** Unique in its network. */
  readonly name: string;
  /** The op's name in the opset. */
  readonly type: string;
  /** The number of its opset; undefined for an extension. */
  readonly opset: number | undefined;
  readonly element: XmlElement;
  readonly data: LayerData;
  /** The source of each input, by port id in the order of the inputs. */
  readonly inputs: Map<number, OutputPort | undefined>;
  readonly outputs: readonly XmlElement[];
}

/** Layers by id, in the order of the file. */
export type Network = ReadonlyMap<number, Layer>;

/** The types that IR files spell differently from the opset. */
const OP_NAMES = new Map(
  Object.entries({ Const: "Constant", ReLU: "Relu", PReLU: "PRelu", SoftMax: "Softmax" }),
);

function readLayer(element: XmlElement, name: string): Layer {
  const { type, version = "" } = element.attributes, opset = /^opset(\d+)$/.exec(version)?.[1];
  if (!type) throw new DamagedError(`the layer ${quote(name)} has no type`);
  const data = findChild(element, "data")?.attributes ?? {};
  const inputPorts = getChildren(findChild(element, "input"), "port");
  return {
    name,
    type: OP_NAMES.get(type) ?? type,
    opset: opset === undefined ? undefined : Number(opset),
    element,
    // Before opset 15, Squeeze has no such attribute and never skips a dynamic axis.
    data: type === "Squeeze" ? { allow_axis_skip: "false", ...data } : data,
    inputs: new Map(inputPorts.map((port) => [readInteger(port, "id"), undefined])),
    outputs: getChildren(findChild(element, "output"), "port"),
  };
}

/** The layer whose id is the attribute `name` of `element`. */
export function getReferencedLayer(network: Network, element: XmlElement, name: string): Layer {
  const id = readInteger(element, name), layer = network.get(id);
  if (layer) return layer;
  throw new DamagedError(`attribute ${name} of <${element.name}> is ${id}, but no layer has that id`);
}

/** Reads the `<layers>` and `<edges>` of `root`. */
export function readNetwork(root: XmlElement | undefined): Network {
  const network = new Map<number, Layer>(), names = new Set<string>(), layers = findChild(root, "layers");
  if (!layers) throw new DamagedError("a network has no <layers> element");
  for (const element of getChildren(layers, "layer")) {
    const id = readInteger(element, "id");
    if (network.has(id)) throw new DamagedError(`two layers have the id ${id}`);
    let name = element.attributes.name || `layer_${id}`;
    while (names.has(name)) name += `_${id}`;
    names.add(name);
    network.set(id, readLayer(element, name));
  }
  const indexOutputs = ({ outputs }: Layer): Map<number, number> =>
    new Map(outputs.map((port, i) => [readInteger(port, "id"), i]));
  const outputIndices = new Map(network.values().map((layer) => [layer, indexOutputs(layer)]));
  for (const edge of getChildren(findChild(root, "edges"), "edge")) {
    const layer = getReferencedLayer(network, edge, "from-layer"),
      target = getReferencedLayer(network, edge, "to-layer");
    const index = outputIndices.get(layer)!.get(readInteger(edge, "from-port")),
      portId = readInteger(edge, "to-port");
    if (index === undefined || !target.inputs.has(portId)) {
      throw new DamagedError(
        `the edge from ${quote(layer.name)} to ${quote(target.name)} names a missing port`,
      );
    }
    target.inputs.set(portId, { layer, index });
  }
  return network;
}

export const listLayers = (network: Network, type: string): Layer[] =>
  network.values().filter((layer) => layer.type === type).toArray();
