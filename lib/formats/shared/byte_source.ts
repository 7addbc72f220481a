/** Random access to the bytes of a file. */

import { quote, unlessFailed } from "../../base/mod.ts";

/** Bytes in memory, or in a file that is read on demand. */
export interface ByteSource {
  readonly size: number;
  /** All of the bytes, if they are in memory. */
  readonly bytes?: Uint8Array;
  /** The bytes from `start` up to `end` or `size`, whichever is smaller. */
  read(start: number, end: number): Uint8Array;
}

export function createMemorySource(bytes: Uint8Array): ByteSource {
  return { size: bytes.length, bytes, read: (start, end) => bytes.subarray(start, end) };
}

/** The number of leading bytes that identify a file's format. */
export const HEAD_SIZE = 4096;

/** The first `size` bytes as one character each, for matching. Spreading them would take six times as long. */
export const readHead = (source: ByteSource, size: number = HEAD_SIZE): string =>
  Reflect.apply(String.fromCharCode, undefined, source.read(0, size));

/** Exactly `length` bytes at `offset` of a weights file; undefined if it is missing, too short or unreadable. */
export function readWeightBytes(
  source: ByteSource | undefined,
  offset: number,
  length: number,
): Uint8Array | undefined {
  if (!source || !Number.isSafeInteger(offset) || offset < 0) return undefined;
  return offset + length <= source.size
    ? unlessFailed(() => source.read(offset, offset + length))
    : undefined;
}

const MAX_LISTED_FILES = 3;

/** The warning for the weights files `names`, which could not be read. */
export function describeUnreadableFiles(names: readonly string[]): string {
  const more = names.length > MAX_LISTED_FILES ? ` and ${names.length - MAX_LISTED_FILES} more` : "";
  const listed = names.slice(0, MAX_LISTED_FILES).map(quote).join(", ") + more;
  return `The weights in ${listed} are not beside the model, or are cut off, ` +
    "so sizes that depend on constants are unknown";
}

const CHUNK_SIZE = 1 << 20;

/** The bytes of `source` from `start` to `end`, `CHUNK_SIZE` at a time. */
export function* readRangeChunks(source: ByteSource, start: number, end: number): Generator<Uint8Array> {
  for (let offset = start; offset < end; offset += CHUNK_SIZE) {
    yield source.read(offset, Math.min(offset + CHUNK_SIZE, end));
  }
}
