/** Protocol buffers, on pbf, with the checks and the exact 64-bit integers that model files need. */

import type { Int64 } from "../decode_elements.ts";
import { DamagedError } from "../errors.ts";
import { StringDecoder } from "./string_decoder.ts";
import { PbfReader, PbfWriter } from "npm:pbf@5.2.1";

/** How a field's value is laid out. */
export const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 } as const;

/**
 * Reads fields without copying, and allocates no object for a message. A field that is not read is skipped:
 *
 *     for (let end = reader.enter(), field; (field = reader.next(end));) {
 *       if (field === 1) name = reader.string();
 *     }
 */
export class Reader {
  readonly bytes: Uint8Array;
  readonly dataView: DataView;
  /** The wire type of the current field. */
  wire = 0;
  /** Where the current field's tag starts, and where its value starts, after any length, and ends. */
  tagStart = 0;
  start = 0;
  end = 0;
  readonly #pbf: PbfReader;
  readonly #strings: StringDecoder;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.#pbf = new PbfReader(bytes);
    this.dataView = this.#pbf.dataView;
    this.#strings = new StringDecoder(bytes, this.dataView);
  }

  /** Goes to the first field of the message that starts at `position`. */
  seek(position: number): void {
    this.end = position;
  }

  /** Makes the field whose tag starts at `position` the current one. */
  at(position: number): this {
    this.seek(position);
    this.next();
    return this;
  }

  /** Whether the current field has no bytes. */
  get isEmpty(): boolean {
    return this.start === this.end;
  }

  /** Moves to the next field before `limit` and returns its number, or 0 if there is none. */
  next(limit: number = this.bytes.length): number {
    if (this.end >= limit) return 0;
    const field = this.header();
    if (this.end > limit) throw new DamagedError("a field runs past the end of its message");
    return field;
  }

  /** `next`, for a field whose value may lie past the end of `bytes`. */
  header(): number {
    const { bytes } = this, offset = this.tagStart = this.end;
    // Most fields have a tag of one byte, followed by a length or a number of one byte.
    if (offset + 1 < bytes.length) {
      const tag = bytes[offset]!, next = bytes[offset + 1]!, wire = tag & 7;
      if ((tag | next) < 0x80 && tag >= 8 && (wire === WIRE.bytes || wire === WIRE.varint)) {
        this.wire = wire;
        this.start = wire === WIRE.bytes ? offset + 2 : offset + 1;
        this.end = wire === WIRE.bytes ? offset + 2 + next : offset + 2;
        return tag >> 3;
      }
    }
    return this.#readLongHeader();
  }

  #readLongHeader(): number {
    const pbf = this.#pbf;
    pbf.pos = this.tagStart;
    const tag = this.#varint(), wire = this.wire = tag & 7;
    if (tag < 8 || tag > 0xffffffff) throw new DamagedError("a field has no valid number");
    if (wire === WIRE.bytes) {
      const length = this.#varint();
      this.end = (this.start = pbf.pos) + length;
    } else {
      if (wire !== WIRE.varint && wire !== WIRE.fixed32 && wire !== WIRE.fixed64) {
        throw new DamagedError("a field has no valid type");
      }
      this.start = pbf.pos;
      pbf.skip(wire);
      this.end = pbf.pos;
    }
    return tag >>> 3;
  }

  /** Steps into the current field, a message, and returns the limit to pass to `next`. Read it to its end. */
  enter(): number {
    const { end } = this.expectBytes();
    this.end = this.start;
    return end;
  }

  /** Steps into the current field, a message, and applies `read` to each of its fields that has `number`. */
  readRepeated<T>(number: number, read: (reader: Reader) => T): T[] {
    const values: T[] = [];
    for (let end = this.enter(), field; (field = this.next(end));) {
      if (field === number) values.push(read(this));
    }
    return values;
  }

  /** The current field as an integer, rounded past 2^53. */
  int(): number {
    return Number(this.int64());
  }

  /** The current field as an exact signed integer. */
  int64(): Int64 {
    this.#pbf.pos = this.#expect(WIRE.varint).start;
    return this.#int64();
  }

  float(): number {
    this.#pbf.pos = this.#expect(WIRE.fixed32).start;
    return this.#pbf.readFloat();
  }

  string(): string {
    return this.decodeString(this.expectBytes().start, this.end);
  }

  /** The text in the bytes from `start` to `end`. */
  decodeString(start: number, end: number): string {
    return this.#strings.decode(start, end);
  }

  /** Whether the strings that were decoded so far are equal only where their bytes are. */
  get isDecodingInjective(): boolean {
    return !this.#strings.hasReplacementCharacter;
  }

  /** Throws unless the current field is length-delimited. */
  expectBytes(): this {
    return this.#expect(WIRE.bytes);
  }

  /** The current field's bytes, not copied. */
  view(): Uint8Array {
    return this.bytes.subarray(this.expectBytes().start, this.end);
  }

  /** Adds the current field's integers, packed or not, to a list. */
  int64s(list: Int64[]): Int64[] {
    const pbf = this.#pbf;
    if (this.wire !== WIRE.bytes) this.#expect(WIRE.varint);
    for (pbf.pos = this.start; pbf.pos < this.end;) list.push(this.#int64());
    return list;
  }

  /** Adds the current field's floats, packed or not, to a list. */
  floats(list: number[]): number[] {
    for (let n = this.#countItems(WIRE.fixed32, 4); n > 0; n--) list.push(this.#pbf.readFloat());
    return list;
  }

  /** Adds the current field's doubles, packed or not, to a list. */
  doubles(list: number[]): number[] {
    for (let n = this.#countItems(WIRE.fixed64, 8); n > 0; n--) list.push(this.#pbf.readDouble());
    return list;
  }

  #countItems(wire: number, width: number): number {
    if (this.wire !== WIRE.bytes) this.#expect(wire);
    this.#pbf.pos = this.start;
    return Math.floor((this.end - this.start) / width);
  }

  #expect(wire: number): this {
    if (this.wire !== wire) throw new DamagedError("a field has the wrong type");
    return this;
  }

  #varint(signed?: boolean): number {
    try {
      return this.#pbf.readVarint(signed);
    } catch {
      throw new DamagedError("a number has no end");
    }
  }

  #int64(): Int64 {
    const from = this.#pbf.pos, rounded = this.#varint(true);
    if (Number.isSafeInteger(rounded)) return rounded;
    let exact = 0n;
    for (let at = this.#pbf.pos - 1; at >= from; at--) exact = exact << 7n | BigInt(this.bytes[at]! & 0x7f);
    return BigInt.asIntN(64, exact);
  }
}

/** An integer is a varint; text and bytes, a nested message's among them, are length-delimited. */
export type FieldValue = Int64 | string | Uint8Array | { readonly float: number };

/** A field's number and its value; a list repeats the field, and undefined leaves it out. */
export type Field = readonly [number, FieldValue | readonly FieldValue[] | undefined];

/** The bytes of a message with these fields. */
export function encode(...fields: Field[]): Uint8Array {
  const writer = new PbfWriter();
  for (const [number, values] of fields) {
    for (const value of Array.isArray(values) ? values : values === undefined ? [] : [values]) {
      if (typeof value === "string") writer.writeStringField(number, value);
      else if (value instanceof Uint8Array) writer.writeBytesField(number, value);
      else if (typeof value === "object") writer.writeFloatField(number, value.float);
      else writeInteger(writer, number, value);
    }
  }
  return writer.finish();
}

/** The tag and the length that precede field `number` of `length` bytes. */
export function encodeHeader(number: number, length: number): Uint8Array {
  const writer = new PbfWriter();
  writer.writeTag(number, WIRE.bytes);
  writer.writeVarint(length);
  return writer.finish();
}

function writeInteger(writer: PbfWriter, number: number, value: Int64): void {
  if (typeof value === "number") return writer.writeVarintField(number, value);
  writer.writeTag(number, WIRE.varint);
  writer.realloc(10);
  let rest = BigInt.asUintN(64, value);
  for (; rest > 0x7fn; rest >>= 7n) writer.buf[writer.pos++] = Number(rest & 0x7fn) | 0x80;
  writer.writeVarint(Number(rest));
}
