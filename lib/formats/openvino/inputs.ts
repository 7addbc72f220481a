/** The inputs of a model: its Parameter layers, and its variables of dynamic shape. */

import type { Graph } from "../../graph/mod.ts";
import { parseOpenvinoType } from "../../schemas/openvino_dtypes.ts";
import { findAxisNames } from "../shared/axis_names.ts";
import {
  addDeclaredInputs,
  type AxisNames,
  type DeclaredInput,
  type InputShapes,
} from "../shared/input_shapes.ts";
import { type DimBounds, getStaticValue, parsePartialShape, readPortDims } from "./attributes.ts";
import type { GraphReader, Model } from "./graph_reader.ts";
import { type Layer, listLayers, type Network } from "./network.ts";
import { findChild, getChildren } from "./xml.ts";

interface Input extends DeclaredInput {
  readonly layer: Layer;
  readonly bounds: readonly DimBounds[] | undefined;
}

/** An input from the attributes `shape` and `type` of `layer`. Its output port stands in for a missing one. */
function readInput(name: string, layer: Layer, shape: string | undefined, type: string | undefined): Input {
  const [port] = layer.outputs;
  const dtype = parseOpenvinoType(type ?? "") ?? parseOpenvinoType(port?.attributes.precision ?? "");
  const bounds = shape === undefined ? port && readPortDims(port) : parsePartialShape(shape);
  return { name, layer, dtype, bounds, dims: bounds?.map(getStaticValue) };
}

/** A variable holds what the previous call stored, so its dynamic dimensions are independent of this call's inputs. */
function listDynamicVariables(network: Network, parameters: readonly Input[]): Input[] {
  const variables = new Map<string, Input>(), parameterNames = new Set(parameters.map(({ name }) => name));
  for (const layer of listLayers(network, "ReadValue")) {
    const { variable_id: id, variable_shape, variable_type } = layer.data;
    if (!id) continue;
    const input = readInput(
      parameterNames.has(id) ? `${id}/state` : id,
      layer,
      variable_shape,
      variable_type,
    );
    if (input.dims?.includes(null) ?? true) variables.set(id, input);
  }
  return [...variables.values()];
}

/** The inputs of `network`. Their tensors are recorded in `reader.parameters` and `model.states`. */
export function createInputs(reader: GraphReader, model: Model, network: Network): Input[] {
  const parameters = listLayers(network, "Parameter").map((layer) =>
    readInput(layer.name, layer, layer.data.shape, layer.data.element_type)
  );
  const variables = listDynamicVariables(network, parameters), { builder } = reader;
  for (const { name, layer } of parameters) reader.parameters.set(layer, builder.getOrCreateTensor(name));
  for (const { name, layer } of variables) {
    model.states.set(layer.data.variable_id, builder.getOrCreateTensor(name));
  }
  return [...parameters, ...variables];
}

/** The axis names in the layout that a Parameter may store, such as `[N,C,H,W]` or `[N,...,C]`. */
function readLayout({ layer, bounds = [] }: Input): AxisNames {
  const attributes = getChildren(findChild(layer.outputs[0], "rt_info"), "attribute");
  const layout = attributes.find((element) => element.attributes.name === "layout")?.attributes.layout;
  const names = layout?.replace(/[\s[\]]/g, "").split(",") ?? [];
  const ellipsis = names.indexOf("...");
  return bounds.map((_, axis) => {
    const index = ellipsis < 0 || axis < ellipsis
      ? axis
      : Math.max(axis + names.length - bounds.length, ellipsis);
    return /^[A-Z]\w*$/.exec(names[index] ?? "")?.[0];
  });
}

/** Gives `inputs` their shapes. The nodes of `graph` must have been added, since they determine the symbols' names. */
export function defineInputs(graph: Graph, inputs: readonly Input[], overrides: InputShapes): void {
  const shapes = addDeclaredInputs(
    graph,
    inputs,
    overrides,
    (_, resolved) =>
      findAxisNames(graph, resolved).map((found, i) => {
        const stored = readLayout(inputs[i]!);
        return stored.some(Boolean) ? stored : found;
      }),
  );
  inputs.forEach(({ bounds }, i) => {
    bounds?.forEach(({ min, max }, axis) => {
      const symbol = shapes[i]!.at(axis)?.name, isBounded = min < max && (min > 1 || max < Infinity);
      if (symbol && isBounded) graph.declaredRanges.set(symbol, { min, max, stride: 1 });
    });
  });
}
