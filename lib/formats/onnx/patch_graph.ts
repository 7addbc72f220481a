/** Applies a rewrite's edits to the main graph of a model. Unchanged nodes and weights stay byte ranges. */

import { ONNX_DTYPES } from "../../schemas/onnx_dtypes.ts";
import type { ByteSource } from "../shared/byte_source.ts";
import { encode } from "../shared/protobuf/reader.ts";
import {
  type FieldRange,
  findFields,
  type Piece,
  type Range,
  rewriteFields,
  splice,
  wrapInField,
} from "../shared/protobuf/splice.ts";
import { ATTRIBUTE, GRAPH, MODEL, NODE, TENSOR, VALUE_INFO } from "./schema.ts";
import { TypeWriter } from "./write_type.ts";

/** A node of the patched graph. */
export interface PatchNode {
  /** Its index in the file; undefined for a new node. */
  readonly id?: number;
  /** Whether the node at `id` gets these `inputs`, and the `op` and the `attrs` if they are given. */
  readonly isChanged?: boolean;
  readonly op?: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attrs?: Readonly<Record<string, number | readonly number[]>>;
}

export interface GraphPatch {
  /** All nodes, in order. */
  readonly nodes: readonly PatchNode[];
  /** New int64 vectors, by name. */
  readonly constants: ReadonlyMap<string, readonly (number | bigint)[]>;
  /** The tensors whose initializers and declarations are dropped. */
  readonly removedTensors: ReadonlySet<string>;
}

const ATTRIBUTE_TYPE = { int: 2, ints: 7 } as const;
/** Before this version, each initializer must also be an input. */
const SEPARATE_INITIALIZERS_VERSION = 4;

function encodeAttribute([name, value]: [string, number | readonly number[]]): Uint8Array {
  const kind = typeof value === "number" ? "int" : "ints";
  return encode([ATTRIBUTE.name, name], [ATTRIBUTE[kind], value], [ATTRIBUTE.type, ATTRIBUTE_TYPE[kind]]);
}

function encodeConstant(name: string, values: readonly (number | bigint)[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(8 * values.length));
  values.forEach((value, index) => view.setBigInt64(8 * index, BigInt(value), true));
  return encode(
    [TENSOR.dims, values.length],
    [TENSOR.dataType, ONNX_DTYPES.indexOf("int64")],
    [TENSOR.name, name],
    [TENSOR.raw, new Uint8Array(view.buffer)],
  );
}

function encodeNode(source: ByteSource, node: PatchNode, original: FieldRange | undefined): Piece[] {
  if (original && !node.isChanged) return [{ start: original.tagStart, end: original.end }];
  const { op, inputs, outputs, attrs } = node;
  const fields = encode(
    [NODE.input, inputs],
    [NODE.opType, op],
    [NODE.attribute, Object.entries(attrs ?? {}).map(encodeAttribute)],
  );
  if (!original) {
    return wrapInField(GRAPH.node, [fields, encode([NODE.output, outputs], [NODE.name, outputs[0]])]);
  }
  const replaced: unknown[] = [NODE.input, op && NODE.opType, attrs && NODE.attribute];
  const kept = splice(source, original, ({ number }) => replaced.includes(number) ? [] : undefined);
  return wrapInField(GRAPH.node, [fields, ...kept ?? [original]]);
}

function patchGraph(source: ByteSource, graph: Range, patch: GraphPatch, irVersion: number): Piece[] {
  const originals: FieldRange[] = [];
  const isRemoved = (message: Range, nameField: number): boolean =>
    patch.removedTensors.size > 0 &&
    findFields(source, message, nameField).some((name) => patch.removedTensors.has(name.string()));
  const rest = splice(source, graph, (field) => {
    if (field.number === GRAPH.node) return originals.push(field), [];
    if (field.number === GRAPH.initializer) return isRemoved(field, TENSOR.name) ? [] : undefined;
    const isDeclaration = field.number === GRAPH.input || field.number === GRAPH.valueInfo;
    return isDeclaration && isRemoved(field, VALUE_INFO.name) ? [] : undefined;
  }) ?? [graph];
  const constants = [...patch.constants], types = new TypeWriter();
  const inputs = irVersion < SEPARATE_INITIALIZERS_VERSION ? constants : [];
  return [
    ...patch.nodes.flatMap((node) => encodeNode(source, node, originals[node.id ?? -1])),
    ...rest,
    encode(
      [GRAPH.initializer, constants.map(([name, values]) => encodeConstant(name, values))],
      [GRAPH.input, inputs.map(([name, { length }]) => types.declare(name, "int64", [length]))],
    ),
  ];
}

/** The pieces of the model in `source` with `patch` applied. */
export function patchModel(source: ByteSource, patch: GraphPatch): Piece[] {
  const model = { start: 0, end: source.size };
  const irVersion = findFields(source, model, MODEL.irVersion).next().value?.int() ?? 0;
  return rewriteFields(source, model, MODEL.graph, (graph) => patchGraph(source, graph, patch, irVersion))!;
}
