/** The elements of constants, from the numbers and bytes that files hold. */

import { Dim } from "../../dim/mod.ts";
import type { DType, Element, Elements } from "../../shape/mod.ts";

/** A 64-bit integer: a number wherever that is exact. */
export type Int64 = number | bigint;

/** The elements of a larger constant are never read. */
export const MAX_CONSTANT_ELEMENTS = 65_536;

interface Encoding {
  /** Bytes per element. */
  readonly width: number;
  readonly load: (view: DataView, offset: number) => Int64;
  readonly element: (stored: Int64) => Element;
}

const decodeFloat16 = (stored: Int64): number => new Float16Array(Uint16Array.of(Number(stored)).buffer)[0]!;

const decodeBfloat16 = (stored: Int64): number =>
  new Float32Array(Uint32Array.of(Number(stored) << 16).buffer)[0]!;

const decodeUint64 = (stored: Int64): Dim => Dim.of(BigInt.asUintN(64, BigInt(stored)));

const ENCODINGS = new Map<DType | undefined, Encoding>(Object.entries<Encoding>({
  bool: { width: 1, load: (view, offset) => view.getUint8(offset), element: (x) => Dim.of(x ? 1 : 0) },
  int8: { width: 1, load: (view, offset) => view.getInt8(offset), element: Dim.of },
  uint8: { width: 1, load: (view, offset) => view.getUint8(offset), element: Dim.of },
  int16: { width: 2, load: (view, offset) => view.getInt16(offset, true), element: Dim.of },
  uint16: { width: 2, load: (view, offset) => view.getUint16(offset, true), element: Dim.of },
  int32: { width: 4, load: (view, offset) => view.getInt32(offset, true), element: Dim.of },
  uint32: { width: 4, load: (view, offset) => view.getUint32(offset, true), element: Dim.of },
  int64: { width: 8, load: (view, offset) => view.getBigInt64(offset, true), element: Dim.of },
  uint64: { width: 8, load: (view, offset) => view.getBigInt64(offset, true), element: decodeUint64 },
  float16: { width: 2, load: (view, offset) => view.getUint16(offset, true), element: decodeFloat16 },
  bfloat16: { width: 2, load: (view, offset) => view.getUint16(offset, true), element: decodeBfloat16 },
  float32: { width: 4, load: (view, offset) => view.getFloat32(offset, true), element: Number },
  float64: { width: 8, load: (view, offset) => view.getFloat64(offset, true), element: Number },
}));

/** The bytes that one element takes; undefined for a type whose elements are not read. */
export const getByteWidth = (dtype: DType | undefined): number | undefined => ENCODINGS.get(dtype)?.width;

/** The elements in little-endian bytes; undefined unless there are exactly `count`. */
export function decodeElements(
  dtype: DType | undefined,
  bytes: Uint8Array,
  count: number,
): Elements | undefined {
  const encoding = ENCODINGS.get(dtype);
  if (!encoding || bytes.length !== count * encoding.width) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length), elements: Element[] = [];
  for (let offset = 0; offset < bytes.length; offset += encoding.width) {
    elements.push(encoding.element(encoding.load(view, offset)));
  }
  return elements;
}

/** The elements in a list of numbers, where 16-bit floats are stored as their bit patterns. */
export function convertElements(dtype: DType | undefined, stored: readonly Int64[]): Elements | undefined {
  const encoding = ENCODINGS.get(dtype);
  return encoding && stored.map((x) => encoding.element(x));
}
