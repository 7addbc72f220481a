/** Walks and rewrites protobuf messages that may be larger than memory. */

import { findThreshold, memoizeWeakly } from "../../../base/mod.ts";
import { type ByteSource, createMemorySource, readRangeChunks } from "../byte_source.ts";
import { DamagedError } from "../errors.ts";
import { encodeHeader, Reader, WIRE } from "./reader.ts";

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A field of a message. Its range is its value's. */
export interface FieldRange extends Range {
  readonly number: number;
  readonly wire: number;
  readonly tagStart: number;
}

/** Part of a rewritten message: new bytes, or a range of the source. */
export type Piece = Uint8Array | Range;

const WINDOW_SIZE = 1 << 14;
/** A tag, and a length or a number. */
const MAX_HEADER_SIZE = 20;

/** A source in memory has one reader for all its messages, which may be many and short. */
const getSharedReader = memoizeWeakly(({ bytes }: ByteSource) => bytes && new Reader(bytes));

/** The fields of the message in a range. The last may end past it, if the message is cut off. */
export function* readFieldHeaders(source: ByteSource, { start, end }: Range): Generator<FieldRange> {
  let reader = getSharedReader(source), base = 0, refillAt = reader ? Infinity : 0;
  for (let at = start; at < end;) {
    if (!reader || at >= refillAt) {
      reader = new Reader(source.read(base = at, Math.min(at + WINDOW_SIZE, end)));
      refillAt = at + WINDOW_SIZE - MAX_HEADER_SIZE;
    }
    reader.seek(at - base);
    const number = reader.header(), tagStart = at;
    yield { number, wire: reader.wire, tagStart, start: base + reader.start, end: at = base + reader.end };
  }
}

/** A reader whose current field is `field` of `source`. */
export const createFieldReader = (source: ByteSource, { tagStart, end }: FieldRange): Reader =>
  new Reader(source.read(tagStart, end)).at(0);

/** A reader at each field of `message` that has `number`. */
export const findFields = (
  source: ByteSource,
  message: Range,
  number: number,
): IteratorObject<Reader, undefined> =>
  readFieldHeaders(source, message).filter((field) => field.number === number)
    .map((field) => createFieldReader(source, field));

export const computeByteLength = (pieces: readonly Piece[]): number =>
  pieces.reduce(
    (sum, piece) => sum + (piece instanceof Uint8Array ? piece.length : piece.end - piece.start),
    0,
  );

/** The field that holds these pieces. */
export const wrapInField = (number: number, pieces: readonly Piece[]): Piece[] => [
  encodeHeader(number, computeByteLength(pieces)),
  ...pieces,
];

/**
 * The message with some fields replaced, or undefined if none is. `replace` is called for each
 * length-delimited field, and returns whole fields that replace it, or undefined to keep it.
 */
export function splice(
  source: ByteSource,
  message: Range,
  replace: (field: FieldRange) => readonly Piece[] | undefined,
): Piece[] | undefined {
  const pieces: Piece[] = [];
  let copiedUntil = message.start;
  for (const field of readFieldHeaders(source, message)) {
    if (field.end > message.end) throw new DamagedError("a field runs past the end of its message");
    const replacement = field.wire === WIRE.bytes ? replace(field) : undefined;
    if (!replacement) continue;
    if (copiedUntil < field.tagStart) pieces.push({ start: copiedUntil, end: field.tagStart });
    for (const piece of replacement) pieces.push(piece);
    copiedUntil = field.end;
  }
  return copiedUntil === message.start ? undefined : [...pieces, { start: copiedUntil, end: message.end }];
}

/** `splice` for the fields of one `number`, where `rewrite` returns only the new value. */
export function rewriteFields(
  source: ByteSource,
  message: Range,
  number: number,
  rewrite: (field: FieldRange) => readonly Piece[] | undefined,
): Piece[] | undefined {
  return splice(source, message, (field) => {
    const value = field.number === number ? rewrite(field) : undefined;
    return value && wrapInField(number, value);
  });
}

/** The bytes of the pieces, all at once. */
export function joinPieces(source: ByteSource, pieces: readonly Piece[]): Uint8Array {
  const bytes = new Uint8Array(computeByteLength(pieces));
  let at = 0;
  for (const piece of pieces) {
    for (
      const chunk of piece instanceof Uint8Array ? [piece] : readRangeChunks(source, piece.start, piece.end)
    ) {
      bytes.set(chunk, at);
      at += chunk.length;
    }
  }
  return bytes;
}

/** The bytes of the `pieces` of `source`, as a source that reads them on demand. */
export function createSplicedSource(source: ByteSource, pieces: readonly Piece[]): ByteSource {
  if (source.bytes) return createMemorySource(joinPieces(source, pieces));
  const offsets = [0];
  for (const piece of pieces) offsets.push(offsets.at(-1)! + computeByteLength([piece]));
  const findPiece = (position: number): number =>
    findThreshold(0, pieces.length, (index) => offsets[index]! > position) - 1;
  const read = (start: number, end: number): Uint8Array => {
    const parts: Piece[] = [];
    for (let index = findPiece(start); index < pieces.length && offsets[index]! < end; index++) {
      const piece = pieces[index]!, offset = offsets[index]!;
      const to = Math.min(end, offsets[index + 1]!) - offset,
        from = Math.min(Math.max(start - offset, 0), to);
      parts.push(
        piece instanceof Uint8Array
          ? piece.subarray(from, to)
          : { start: piece.start + from, end: piece.start + to },
      );
    }
    return joinPieces(source, parts);
  };
  return { size: offsets.at(-1)!, read };
}
