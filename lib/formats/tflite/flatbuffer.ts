/** FlatBuffers tables and FlexBuffers values, on the flatbuffers package. Every read is bounds-checked. */

import { ByteBuffer } from "npm:flatbuffers@25.9.23";
import { toReference } from "npm:flatbuffers@25.9.23/js/flexbuffers.js";
import { memoizeByKey } from "../../base/mod.ts";
import type { ByteSource } from "../shared/byte_source.ts";
import { createLimitError, DamagedError } from "../shared/errors.ts";

const PAGE_SIZE = 1 << 14;
const MAX_CACHED_PAGES = 1024;
/** The bytes of vectors and strings that one model may decode. Weights do not count. */
const MAX_DECODED_BYTES = 2 ** 27;
/** The bytes that one table counts towards that limit, so a model may have about a million tables. */
const TABLE_BYTES = 128;

const decoder = new TextDecoder();

/** A `ByteBuffer` that reads pages of a source on demand, so that weights stay on disk. */
export class PagedBuffer extends ByteBuffer {
  readonly source: ByteSource;
  readonly #getPage = memoizeByKey(
    (start: number) => this.source.read(start, start + PAGE_SIZE),
    undefined,
    MAX_CACHED_PAGES,
  );
  #remainingBytes: number;

  constructor(source: ByteSource) {
    super(new Uint8Array());
    this.source = source;
    // Offsets may alias, so a small file could otherwise decode to an unbounded graph.
    this.#remainingBytes = Math.min(MAX_DECODED_BYTES, TABLE_BYTES * source.size);
  }

  /** Throws unless the file has `length` bytes at `offset`. */
  checkRange(offset: number, length: number): void {
    if (offset >= 0 && length >= 0 && offset + length <= this.source.size) return;
    throw new DamagedError(`${length} bytes at offset ${offset} lie outside its ${this.source.size} bytes`);
  }

  /** Counts `byteCount` towards the limit on decoded bytes. */
  consumeBudget(byteCount: number): void {
    if ((this.#remainingBytes -= byteCount) >= 0) return;
    throw createLimitError(
      `its graph decodes to more than ${MAX_DECODED_BYTES / 2 ** 20} MiB, or ${TABLE_BYTES} times its size`,
    );
  }

  readBytes(offset: number, length: number): Uint8Array {
    this.checkRange(offset, length);
    const start = offset % PAGE_SIZE;
    if (start + length > PAGE_SIZE) return this.source.read(offset, offset + length);
    return this.#getPage(offset - start).subarray(start, start + length);
  }

  /** The bytes in a range, which count towards the limit on decoded bytes. */
  consumeBytes({ start, length }: VectorRange): Uint8Array {
    this.consumeBudget(length);
    return this.readBytes(start, length);
  }

  override readUint8(offset: number): number {
    this.checkRange(offset, 1);
    const start = offset % PAGE_SIZE;
    return this.source.bytes?.[offset] ?? this.#getPage(offset - start)[start]!;
  }

  override readUint16(offset: number): number {
    return this.readUint8(offset) | this.readUint8(offset + 1) << 8;
  }

  override readInt32(offset: number): number {
    return this.readUint16(offset) | this.readUint16(offset + 2) << 16;
  }
}

/** The width in bytes and the reader of each scalar type. */
const SCALARS = {
  int8: [1, (buffer, offset) => buffer.readInt8(offset)],
  uint8: [1, (buffer, offset) => buffer.readUint8(offset)],
  int32: [4, (buffer, offset) => buffer.readInt32(offset)],
  int64: [8, (buffer, offset) => Number(buffer.readInt64(offset))],
  float32: [4, (buffer, offset) => buffer.readFloat32(offset)],
} satisfies Record<string, [number, (buffer: ByteBuffer, offset: number) => number]>;

export type ScalarType = keyof typeof SCALARS;

/** The position of a vector's first element in the file, and its number of elements. */
export interface VectorRange {
  readonly start: number;
  readonly length: number;
}

/** A table, whose fields are addressed by their index in the schema. An absent vector or string is empty. */
export class Table {
  readonly #buffer: PagedBuffer;
  readonly #position: number;

  /** `reference` is the position of an offset to the table; the root's is 0. */
  constructor(buffer: PagedBuffer, reference: number) {
    this.#buffer = buffer;
    this.#position = buffer.__indirect(reference);
  }

  /** The position of `field` in the file, or 0 if it is absent. */
  #findField(field: number): number {
    const offset = this.#buffer.__offset(this.#position, 4 + 2 * field);
    return offset && this.#position + offset;
  }

  readNumber(field: number, type: ScalarType = "int32", defaultValue = 0): number {
    const position = this.#findField(field);
    return position ? SCALARS[type][1](this.#buffer, position) : defaultValue;
  }

  /** The range of a vector whose elements take `width` bytes. They are not read. */
  findVector(field: number, width = 1): VectorRange {
    const position = this.#findField(field), buffer = this.#buffer;
    if (!position) return { start: 0, length: 0 };
    const start = buffer.__vector(position), length = buffer.__vector_len(position);
    buffer.checkRange(start, length * width);
    return { start, length };
  }

  /** The range of a byte vector. A file above 2 GB keeps it after the flatbuffer, at `offset`. */
  findData(fields: Record<"data" | "offset" | "size", number>): VectorRange {
    const start = this.readNumber(fields.offset, "int64");
    if (start <= 1) return this.findVector(fields.data);
    const length = this.readNumber(fields.size, "int64");
    this.#buffer.checkRange(start, length);
    return { start, length };
  }

  readNumbers(field: number, type: ScalarType = "int32"): number[] {
    const [width, read] = SCALARS[type],
      { start, length } = this.findVector(field, width),
      numbers: number[] = [];
    this.#buffer.consumeBudget(8 * length);
    for (let i = 0; i < length; i++) numbers.push(read(this.#buffer, start + i * width));
    return numbers;
  }

  readString(field: number): string {
    return decoder.decode(this.#buffer.consumeBytes(this.findVector(field)));
  }

  readTable(field: number): Table | undefined {
    const position = this.#findField(field);
    return position ? new Table(this.#buffer, position) : undefined;
  }

  readTables(field: number): Table[] {
    const { start, length } = this.findVector(field, 4);
    this.#buffer.consumeBudget(TABLE_BYTES * length);
    return Array.from({ length }, (_, i) => new Table(this.#buffer, start + 4 * i));
  }
}

type Reference = ReturnType<typeof toReference>;

/** FlexBuffers' type code of a blob, whose layout is that of a string. */
const BLOB_TYPE = 25;

/** Applies `read` to the root of the FlexBuffer in `bytes`; undefined if they hold none. */
function readFlexBuffer<T>(bytes: Uint8Array, read: (root: Reference) => T): T | undefined {
  try {
    return read(toReference(new Uint8Array(bytes).buffer));
  } catch {
    // The package throws strings and `RangeError`s for malformed data, and a custom op's options may have any format.
    return undefined;
  }
}

/** The bytes of the string at `index` of the vector in the FlexBuffer `bytes`. They need not be UTF-8. */
export const readFlexBytes = (bytes: Uint8Array, index: number): Uint8Array | undefined =>
  readFlexBuffer(bytes, (root) => {
    const value = root.get(index);
    if (!value.isString()) return undefined;
    Reflect.set(value, "valueType", BLOB_TYPE);
    return value.blobValue() ?? undefined;
  });

/** The scalars, strings and flat vectors that the map in the FlexBuffer `bytes` has for `keys`. */
export function readFlexMap(bytes: Uint8Array, keys: readonly string[]): Record<string, unknown> {
  const readScalar = (value: Reference): unknown =>
    value.isVector() || value.isMap() ? undefined : value.toObject();
  const readValue = (value: Reference): unknown =>
    value.isVector() && value.length() <= bytes.length
      ? Array.from({ length: value.length() }, (_, i) => readScalar(value.get(i)))
      : readScalar(value);
  return Object.fromEntries(
    keys.map((key) => [key, readFlexBuffer(bytes, (root) => readValue(root.get(key as never)) ?? undefined)]),
  );
}
