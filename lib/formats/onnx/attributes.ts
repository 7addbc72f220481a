/** A node's attributes, in the form that shape functions take. */

import type { Graph } from "../../graph/mod.ts";
import { markSingular } from "../shared/protobuf/merge.ts";
import type { Reader } from "../shared/protobuf/reader.ts";
import { ATTRIBUTE } from "./schema.ts";
import type { TensorReader } from "./tensor.ts";
import { createInfoFromType, readType } from "./types.ts";

export type AttributeMap = Record<string, unknown>;

export interface AttributeScope {
  readonly reader: Reader;
  readonly tensors: TensorReader;
  /** The attributes of the call, inside a function. */
  readonly callAttrs: AttributeMap;
  /** Reads the current field, a graph. */
  readSubgraph(): Graph;
}

/** By `AttributeType`, the value of an attribute that has none: writers omit zeros and empty lists. */
const DEFAULT_VALUES: Readonly<Record<number, unknown>> = {
  1: 0,
  2: 0,
  3: "",
  6: [],
  7: [],
  8: [],
  9: [],
  10: [],
  12: [],
  14: [],
};

/** A bit set of field numbers. */
const SINGULAR_MESSAGES = 1 << ATTRIBUTE.tensor | 1 << ATTRIBUTE.graph | 1 << ATTRIBUTE.sparseTensor |
  1 << ATTRIBUTE.typeProto;

/** Reads the current field, an attribute, into `attrs`. */
export function readAttribute(scope: AttributeScope, attrs: AttributeMap): void {
  const { reader, tensors } = scope;
  let name = "", reference = "", type = 0, value: unknown, list: unknown[] | undefined;
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field < 32 && SINGULAR_MESSAGES & 1 << field) seen = markSingular(seen, field);
    if (field === ATTRIBUTE.name) name = reader.string();
    else if (field === ATTRIBUTE.type) type = reader.int();
    else if (field === ATTRIBUTE.int) value = reader.int64();
    else if (field === ATTRIBUTE.tensor) value = tensors.readDense();
    else if (field === ATTRIBUTE.ints) reader.int64s((list ??= []) as number[]);
    else if (field === ATTRIBUTE.float) value = reader.float();
    else if (field === ATTRIBUTE.string) value = reader.string();
    else if (field === ATTRIBUTE.graph) value = scope.readSubgraph();
    else if (field === ATTRIBUTE.reference) reference = reader.string();
    else if (field === ATTRIBUTE.floats) reader.floats((list ??= []) as number[]);
    else if (field === ATTRIBUTE.strings) (list ??= []).push(reader.string());
    else if (field === ATTRIBUTE.tensors) (list ??= []).push(tensors.readDense());
    else if (field === ATTRIBUTE.graphs) (list ??= []).push(scope.readSubgraph());
    else if (field === ATTRIBUTE.sparseTensor) value = tensors.readSparse();
    else if (field === ATTRIBUTE.sparseTensors) (list ??= []).push(tensors.readSparse());
    else if (field === ATTRIBUTE.typeProto) value = createInfoFromType(readType(reader));
    else if (field === ATTRIBUTE.typeProtos) (list ??= []).push(createInfoFromType(readType(reader)));
  }
  if (reference) value = Object.hasOwn(scope.callAttrs, reference) ? scope.callAttrs[reference] : undefined;
  else value = list ?? value ?? DEFAULT_VALUES[type];
  if (value !== undefined && name !== "__proto__") attrs[name] = value;
}
