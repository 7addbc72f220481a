/** The numbers of the fields that are read, from https://github.com/onnx/onnx/blob/main/onnx/onnx.proto */

import type { MessageSchema } from "../shared/protobuf/merge.ts";
import type { Reader } from "../shared/protobuf/reader.ts";

export const MODEL = { irVersion: 1, graph: 7, opsetImport: 8, function: 25 } as const;
export const OPSET = { domain: 1, version: 2 } as const;
export const GRAPH = {
  node: 1,
  initializer: 5,
  input: 11,
  output: 12,
  valueInfo: 13,
  sparseInitializer: 15,
} as const;
export const NODE = {
  input: 1,
  output: 2,
  name: 3,
  opType: 4,
  attribute: 5,
  domain: 7,
  overload: 8,
  metadata: 9,
} as const;
export const FUNCTION = {
  name: 1,
  input: 4,
  output: 5,
  node: 7,
  opsetImport: 9,
  domain: 10,
  defaultAttribute: 11,
  overload: 13,
} as const;
export const ATTRIBUTE = {
  name: 1,
  float: 2,
  int: 3,
  string: 4,
  tensor: 5,
  graph: 6,
  floats: 7,
  ints: 8,
  strings: 9,
  tensors: 10,
  graphs: 11,
  typeProto: 14,
  typeProtos: 15,
  type: 20,
  reference: 21,
  sparseTensor: 22,
  sparseTensors: 23,
} as const;
export const TENSOR = {
  dims: 1,
  dataType: 2,
  floats: 4,
  int32s: 5,
  strings: 6,
  int64s: 7,
  name: 8,
  raw: 9,
  doubles: 10,
  uint64s: 11,
  externalData: 13,
  dataLocation: 14,
} as const;
export const SPARSE_TENSOR = { values: 1, indices: 2, dims: 3 } as const;
const ENTRY = { key: 1, value: 2 } as const;
export const VALUE_INFO = { name: 1, type: 2 } as const;
export const TYPE = { tensor: 1, sequence: 4, map: 5, sparseTensor: 8, optional: 9 } as const;
/** A tensor type has both; a sequence or an optional has only the first, which is then a type. */
export const TYPE_PARTS = { element: 1, shape: 2 } as const;
export const SHAPE = { dim: 1 } as const;
export const DIMENSION = { value: 1, param: 2 } as const;

/** Not ONNX's: the field that holds the byte range of tensor data that `stripWeights` skipped, and its parts. */
export const SKIPPED_DATA = { field: 100_000, start: 1, end: 2 } as const;

const messages = {
  model: { [MODEL.graph]: ["singular", "graph"], [MODEL.function]: ["repeated", "function"] },
  function: { [FUNCTION.node]: ["repeated", "node"], [FUNCTION.defaultAttribute]: ["repeated", "attribute"] },
  graph: {
    [GRAPH.node]: ["repeated", "node"],
    [GRAPH.initializer]: ["repeated", "leaf"],
    [GRAPH.sparseInitializer]: ["repeated", "sparse"],
    [GRAPH.input]: ["repeated", "value"],
    [GRAPH.output]: ["repeated", "value"],
    [GRAPH.valueInfo]: ["repeated", "value"],
  },
  node: { [NODE.attribute]: ["repeated", "attribute"] },
  attribute: {
    [ATTRIBUTE.tensor]: ["singular", "leaf"],
    [ATTRIBUTE.tensors]: ["repeated", "leaf"],
    [ATTRIBUTE.graph]: ["singular", "graph"],
    [ATTRIBUTE.graphs]: ["repeated", "graph"],
    [ATTRIBUTE.sparseTensor]: ["singular", "sparse"],
    [ATTRIBUTE.sparseTensors]: ["repeated", "sparse"],
    [ATTRIBUTE.typeProto]: ["singular", "type"],
    [ATTRIBUTE.typeProtos]: ["repeated", "type"],
  },
  sparse: { [SPARSE_TENSOR.values]: ["singular", "leaf"], [SPARSE_TENSOR.indices]: ["singular", "leaf"] },
  value: { [VALUE_INFO.type]: ["singular", "type"] },
  type: {
    [TYPE.tensor]: ["oneof", "tensorType"],
    [TYPE.sparseTensor]: ["oneof", "tensorType"],
    [TYPE.sequence]: ["oneof", "containerType"],
    [TYPE.optional]: ["oneof", "containerType"],
    [TYPE.map]: ["oneof", "leaf"],
  },
  tensorType: { [TYPE_PARTS.shape]: ["singular", "leaf"] },
  containerType: { [TYPE_PARTS.element]: ["singular", "type"] },
} as const;

/** How the messages of a model nest. Outside of types, each leaf is a tensor. */
export const MESSAGES: MessageSchema<keyof typeof messages> = messages;

/** Reads the current field, a key and its value. */
export function readEntry(reader: Reader): [string, string] {
  const entry: [string, string] = ["", ""];
  for (let end = reader.enter(), field; (field = reader.next(end));) {
    if (field === ENTRY.key) entry[0] = reader.string();
    else if (field === ENTRY.value) entry[1] = reader.string();
  }
  return entry;
}
