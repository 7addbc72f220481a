/** `AttrValue`, `TensorShapeProto` and `TensorProto`. Each function reads the field that the reader is at. */

import { unlessFailed } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";
import { type DType, type Elements, Shape, TensorInfo } from "../../shape/mod.ts";
import {
  convertElements,
  decodeElements,
  type Int64,
  MAX_CONSTANT_ELEMENTS,
} from "../shared/decode_elements.ts";
import { DamagedError } from "../shared/errors.ts";
import { markSingular } from "../shared/protobuf/merge.ts";
import { Reader } from "../shared/protobuf/reader.ts";
import { FunctionAttribute, type ShapeAttribute, UNRESOLVED } from "./definitions.ts";
import { toDType } from "./dtypes.ts";

/** A list's fields have the same numbers as a single value's, but for its functions. */
const VALUE = { list: 1, s: 2, i: 3, f: 4, b: 5, type: 6, shape: 7, tensor: 8, placeholder: 9, func: 10 };
const LIST_FUNC = 9;
const SHAPE = { dim: 2, unknownRank: 3 };
const TENSOR = { dtype: 1, shape: 2, content: 4, floats: 5, doubles: 6 };
/** `int_val`, `int64_val`, `bool_val`, `half_val`, `uint32_val` and `uint64_val`. */
const INTEGER_FIELDS = [7, 10, 11, 13, 16, 17];

/** An `AttrValue`, in the form that shape functions take. */
export function readAttrValue(reader: Reader): unknown {
  let value: unknown;
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field > VALUE.func) continue;
    seen = markSingular(seen, field);
    if (field === VALUE.list) value = readList(reader);
    else if (field === VALUE.placeholder) value = UNRESOLVED;
    else value = readItem(reader, field);
  }
  return value;
}

function readItem(reader: Reader, field: number): unknown {
  switch (field) {
    case VALUE.s:
      return reader.string();
    case VALUE.i:
      return reader.int64();
    case VALUE.f:
      return reader.float();
    case VALUE.b:
      return reader.int() !== 0;
    case VALUE.type:
      return toDType(reader.int());
    case VALUE.shape:
      return readShape(reader);
    case VALUE.tensor:
      return readTensor(reader);
    case VALUE.func:
      return new FunctionAttribute(readName(reader));
  }
}

function readList(reader: Reader): unknown[] {
  const list: unknown[] = [];
  for (let end = reader.enter(), field; (field = reader.next(end));) {
    if (field === VALUE.i) reader.int64s(list as Int64[]);
    else if (field === VALUE.f) reader.floats(list as number[]);
    else if (field === VALUE.b || field === VALUE.type) {
      for (const code of reader.int64s([])) list.push(field === VALUE.b ? code !== 0 : toDType(Number(code)));
    } else if (field <= LIST_FUNC) list.push(readItem(reader, field === LIST_FUNC ? VALUE.func : field));
  }
  return list;
}

/** The text in field 1 of a message, which is where most of TensorFlow's have their name. */
export const readName = (reader: Reader): string =>
  reader.readRepeated(1, () => reader.string()).at(-1) ?? "";

/** The integer in field 1 of a message. */
export const readNumber = (reader: Reader): number => reader.readRepeated(1, () => reader.int()).at(-1) ?? 0;

/** A `TensorShapeProto`. */
export function readShape(reader: Reader): ShapeAttribute {
  const sizes: (number | null)[] = [];
  let isRanked = true;
  for (let end = reader.enter(), field; (field = reader.next(end));) {
    if (field === SHAPE.unknownRank) isRanked = reader.int() === 0;
    else if (field === SHAPE.dim) sizes.push(toDeclaredDim(readNumber(reader)));
  }
  return isRanked ? sizes : "unknown";
}

/** A dimension as a file holds it: a negative one is unknown. */
export function toDeclaredDim(size: number): number | null {
  if (!Number.isSafeInteger(size)) throw new DamagedError(`a shape has a size of ${size}`);
  return size < 0 ? null : size;
}

/** A constant whose elements, if they are few, `read` gives on first use. Malformed data leaves them unknown. */
export function createConstant(
  dtype: DType | undefined,
  sizes: ShapeAttribute,
  read: (dtype: DType, count: number) => Elements | undefined,
): TensorInfo {
  if (sizes === "unknown" || sizes.includes(null)) throw new DamagedError("a constant has no full shape");
  const count = sizes.reduce((product: number, size) => product * size!, 1);
  const values = dtype && count <= MAX_CONSTANT_ELEMENTS
    ? () => unlessFailed(() => read(dtype, count))
    : undefined;
  return new TensorInfo(dtype, new Shape(sizes.map((size) => Dim.of(size!))), values);
}

/** A constant's listed elements: the last one is repeated up to `count`, and an empty list means zeros. */
function expandListedElements(dtype: DType, listed: readonly Int64[], count: number): Elements | undefined {
  const last = listed.at(-1) ?? 0;
  return convertElements(dtype, Array.from({ length: count }, (_, i) => listed[i] ?? last));
}

function readTensor(reader: Reader): TensorInfo {
  const { bytes, start, end } = reader;
  let dtype: DType | undefined, sizes: ShapeAttribute = [];
  reader.enter();
  for (let seen = 0, field; (field = reader.next(end));) {
    if (field === TENSOR.dtype) dtype = toDType(reader.int());
    else if (field === TENSOR.shape) {
      seen = markSingular(seen, field);
      sizes = readShape(reader);
    }
  }
  return createConstant(
    dtype,
    sizes,
    (dtype, count) => readElements(bytes.subarray(start, end), dtype, count),
  );
}

function readElements(tensor: Uint8Array, dtype: DType, count: number): Elements | undefined {
  const reader = new Reader(tensor), listed: number[] = [];
  let content: Uint8Array | undefined;
  for (let field; (field = reader.next());) {
    if (field === TENSOR.content) content = reader.view();
    else if (field === TENSOR.floats) reader.floats(listed);
    else if (field === TENSOR.doubles) reader.doubles(listed);
    else if (INTEGER_FIELDS.includes(field)) reader.int64s(listed);
  }
  return content?.length ? decodeElements(dtype, content, count) : expandListedElements(dtype, listed, count);
}
