import { quote } from "../../base/mod.ts";
import { getBuilder, type Graph } from "../../graph/mod.ts";
import { findAxisNames } from "../shared/axis_names.ts";
import { createSignatureError } from "../shared/errors.ts";
import type { ReadContext } from "../shared/format.ts";
import { addDeclaredInputs } from "../shared/input_shapes.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { stripDefaultPort } from "../shared/port_alias.ts";
import { Model, readDeclaredDims, readDType, readRankedDims, type SignatureDef } from "./model.ts";
import { TENSOR } from "./schema.ts";
import { isFlexOperator, ModelReader, SubgraphReader } from "./subgraph_reader.ts";

const DEFAULT_SIGNATURE = "serving_default";

/** The signature named `chosen`; without a choice, `serving_default` or that of the primary subgraph. */
function selectSignature({ signatures }: Model, chosen: string | undefined): SignatureDef | undefined {
  const found = signatures.find(({ key }) => key === (chosen ?? DEFAULT_SIGNATURE));
  if (found || chosen === undefined) {
    return found ?? signatures.find(({ subgraphIndex }) => subgraphIndex === 0);
  }
  throw createSignatureError(chosen, signatures.map(({ key }) => key));
}

/** Declares the inputs of the main graph, and the types of its other tensors. */
function addInputs(main: SubgraphReader, { inputs: overrides }: ReadContext): void {
  const { graph, definition } = main;
  // In a file that records no rank, an empty shape is a scalar's.
  const recordsRanks = definition.tensors.some((table) => table.readNumber(TENSOR.hasRank, "uint8"));
  const declared = definition.inputs.map((index, i) => {
    const table = definition.tensors[index]!;
    return {
      name: main.inputs[i]!.name,
      dtype: readDType(table),
      dims: (recordsRanks ? readRankedDims : readDeclaredDims)(table),
    };
  });
  const shapes = addDeclaredInputs(graph, declared, overrides, findAxisNames);

  const isStale = declared.some(({ dims }, i) =>
    dims?.some((size, axis) => size !== null && size !== shapes[i]!.at(axis)!.value)
  );
  // Some converters write no signature for a dynamic tensor, whose `shape` then has 1 for each dynamic axis.
  const isStatic = declared.every(({ dims }) => dims?.includes(null) === false);
  main.declareTypes((table) =>
    !isStale && (isStatic || table.findVector(TENSOR.shapeSignature, 4).length > 0)
  );
}

/** The graph of one signature of a `.tflite` file, or of its primary subgraph. */
export async function readModel({ content }: ModelFiles, context: ReadContext): Promise<Graph> {
  const { registry } = context,
    model = new Model(content),
    signature = selectSignature(model, context.signature);
  const [flex] = model.operatorCodes.some(isFlexOperator)
    ? await Promise.all([import("./flex.ts"), registry.load(["tf"])])
    : [];
  const reader = new ModelReader(model, registry, flex?.resolveFlexOperator);
  const main = new SubgraphReader(reader, signature?.subgraphIndex ?? 0);
  const { graph } = main, aliases = new Map<string, string>();
  for (const [index, name] of signature?.tensorNames ?? []) aliases.set(main.getTensor(index).name, name);
  getBuilder(graph).getAlias = (name) => aliases.get(name) ?? stripDefaultPort(name);
  getBuilder(graph).showsAliases = signature !== undefined;
  main.addNodes();
  addInputs(main, context);
  const keys = model.signatures.map(({ key }) => quote(key)), chosen = signature?.key ?? DEFAULT_SIGNATURE;
  if (context.signature === undefined && chosen !== DEFAULT_SIGNATURE && keys.length > 1) {
    const choice = `${quote(chosen)} was read because none was chosen`;
    graph.warnings.push(`The model has the signatures ${keys.join(", ")}; ${choice}`);
  }
  return graph;
}
