/** Writes a tensor's type into a declared value, and keeps the rest, such as doc strings and denotations. */

import { quote } from "../../base/mod.ts";
import { ONNX_DTYPES } from "../../schemas/onnx_dtypes.ts";
import type { DType } from "../../shape/mod.ts";
import { createMemorySource } from "../shared/byte_source.ts";
import type { DeclaredDim } from "../shared/input_shapes.ts";
import { encode, Reader } from "../shared/protobuf/reader.ts";
import { joinPieces } from "../shared/protobuf/splice.ts";
import { DIMENSION, SHAPE, TYPE, TYPE_PARTS, VALUE_INFO } from "./schema.ts";

const EMPTY = new Uint8Array();

/** The messages in a repeated field. */
function getChildren(message: Uint8Array, number: number): Uint8Array[] {
  const reader = new Reader(message), children: Uint8Array[] = [];
  for (let field; (field = reader.next());) if (field === number) children.push(reader.view());
  return children;
}

/** `message` with its fields of `numbers` replaced by the encoded `replacement`. */
function replaceFields(message: Uint8Array, numbers: readonly number[], replacement: Uint8Array): Uint8Array {
  if (message.length === 0) return replacement;
  const reader = new Reader(message), before: Uint8Array[] = [], after: Uint8Array[] = [];
  for (let field; (field = reader.next());) {
    if (numbers.includes(field)) continue;
    (field < numbers[0]! ? before : after).push(message.subarray(reader.tagStart, reader.end));
  }
  return joinPieces(createMemorySource(message), [...before, replacement, ...after]);
}

function updateChild(
  message: Uint8Array,
  number: number,
  change: (child: Uint8Array) => Uint8Array,
): Uint8Array {
  const child = getChildren(message, number).at(-1) ?? EMPTY;
  return replaceFields(message, [number], encode([number, change(child)]));
}

function updateDims(shape: Uint8Array, sizes: readonly DeclaredDim[]): Uint8Array {
  const old = getChildren(shape, SHAPE.dim);
  const dims = sizes.map((size, axis) => {
    const replacement = encode([
      typeof size === "string" ? DIMENSION.param : DIMENSION.value,
      size ?? undefined,
    ]);
    return replaceFields(
      old.length === sizes.length ? old[axis]! : EMPTY,
      [DIMENSION.value, DIMENSION.param],
      replacement,
    );
  });
  return replaceFields(shape, [SHAPE.dim], encode([SHAPE.dim, dims]));
}

type DeclaredDims = readonly DeclaredDim[] | undefined;

function updateTensorType(type: Uint8Array, dtype: DType, sizes: DeclaredDims): Uint8Array {
  const element = encode([TYPE_PARTS.element, ONNX_DTYPES.indexOf(dtype)]);
  return updateChild(type, TYPE.tensor, (old) => {
    const tensor = replaceFields(old, [TYPE_PARTS.element], element);
    return sizes ? updateChild(tensor, TYPE_PARTS.shape, (shape) => updateDims(shape, sizes)) : tensor;
  });
}

/** Thousands of tensors share a few types, so each is encoded once. */
export class TypeWriter {
  readonly #types = new Map<string, Uint8Array>();

  /** A new declared value: a tensor of this type, and of these sizes if they are given. */
  declare(name: string, dtype: DType, sizes: DeclaredDims): Uint8Array {
    return encode([VALUE_INFO.name, name], [VALUE_INFO.type, this.#encodeType(EMPTY, dtype, sizes)]);
  }

  /** The same for a value that is declared already. */
  retype(value: Uint8Array, dtype: DType, sizes: DeclaredDims): Uint8Array {
    return updateChild(value, VALUE_INFO.type, (type) => this.#encodeType(type, dtype, sizes));
  }

  #encodeType(old: Uint8Array, dtype: DType, sizes: DeclaredDims): Uint8Array {
    const key = `${old} ${dtype} ${sizes?.map((size) => typeof size === "string" ? quote(size) : `${size}`)}`;
    return this.#types.getOrInsertComputed(key, () => updateTensorType(old, dtype, sizes));
  }
}
