/** Makes the graph of a model: its inputs, its signature's names and its functions. */

import { getBuilder, Graph, type Tensor } from "../../graph/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";
import { findAxisNames } from "../shared/axis_names.ts";
import { toStoredDims } from "../shared/declared_types.ts";
import type { ReadContext } from "../shared/format.ts";
import { addDeclaredInputs, type DeclaredInput } from "../shared/input_shapes.ts";
import { stripDefaultPort } from "../shared/port_alias.ts";
import type { FunctionDef, ModelDef, NodeDef, Signature } from "./definitions.ts";
import { OpResolver } from "./op_resolver.ts";
import { Wiring } from "./wiring.ts";

/** Up to this version of the format, a placeholder of unknown rank was written as a scalar. */
const LAST_PRODUCER_WITHOUT_SCALARS = 21;

/** The input `tensor`, from the attributes of its placeholder or its entry in the signature. */
function createInput({ name }: Tensor, dtype: unknown, shape: unknown): DeclaredInput {
  return { name, dtype: typeof dtype === "string" ? dtype : undefined, dims: toStoredDims(shape) };
}

/** The graph of `model`: the nodes that its signature's outputs depend on, or without a signature all nodes. */
export function buildGraph(model: ModelDef, context: ReadContext): Graph {
  const graph = new Graph(), builder = getBuilder(graph), { signature } = model;
  builder.getAlias = stripDefaultPort;
  const resolver: OpResolver = new OpResolver(
    model,
    context.registry,
    (definition, body) => buildFunction(definition, body, resolver),
  );
  const overridden = new Set(Object.keys(context.inputs).map(stripDefaultPort));
  const isInput = ({ op, name }: NodeDef): boolean =>
    op.startsWith("Placeholder") && (op !== "PlaceholderWithDefault" || overridden.has(name));
  const wiring = new Wiring(graph, model.nodes, resolver, isInput);
  const describeInput = (tensor: Tensor, node: NodeDef): DeclaredInput => {
    const shape = node.attribute("shape");
    const isUnknown = model.producer <= LAST_PRODUCER_WITHOUT_SCALARS && node.op === "Placeholder" &&
      Array.isArray(shape) && shape.length === 0;
    return createInput(tensor, node.attribute("dtype"), isUnknown ? undefined : shape);
  };

  const inputs = (signature?.inputs ?? []).map(({ key, tensor: reference, dtype, shape }) => {
    const name = stripDefaultPort(reference), node = wiring.findNode(reference);
    const usesKey = stripDefaultPort(key) !== name && !overridden.has(name);
    const tensor = builder.getOrCreateTensor(usesKey ? key : name.includes(":") ? name : `${name}:0`);
    wiring.feed(reference, tensor);
    return node && isInput(node) ? describeInput(tensor, node) : createInput(tensor, dtype, shape);
  });
  graph.setOutputs(signature ? addSignatureOutputs(signature, graph, wiring, context) : wiring.addAllNodes());
  for (const [tensor, node] of wiring.placeholders) inputs.push(describeInput(tensor, node));
  addDeclaredInputs(graph, inputs, context.inputs, findAxisNames);
  for (const warning of [...model.warnings ?? [], ...resolver.warnings]) graph.warnings.push(warning);
  return graph;
}

/** A signature's outputs, each copied to a tensor of its name in the signature unless that is taken. */
function addSignatureOutputs(
  signature: Signature,
  graph: Graph,
  wiring: Wiring,
  context: ReadContext,
): Tensor[] {
  const tensors = signature.outputs.map(({ tensor }) => wiring.addTensor(tensor));
  const op = context.registry.resolve("tf", "Identity"), builder = getBuilder(graph);
  return signature.outputs.map(({ key }, i) => {
    if (builder.tensorsByName.has(key)) return tensors[i]!;
    return builder.append({ op, inputs: [tensors[i]], outputs: [builder.getOrCreateTensor(key)] })
      .outputs[0]!;
  });
}

/** As in TensorFlow, a node that neither a result nor an effect needs does not run. */
function buildFunction(definition: FunctionDef, graph: Graph, resolver: OpResolver): void {
  const wiring = new Wiring(graph, definition.nodes, resolver);
  for (const name of definition.parameters) {
    wiring.feed(name, getBuilder(graph).addInput(name, TensorInfo.UNKNOWN));
  }
  const results = definition.results.map((result) => wiring.addTensor(result));
  for (const effect of definition.effects) wiring.addNode(effect);
  graph.setOutputs(results);
}
