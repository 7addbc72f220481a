/** Most of a model's names and attributes occur many times. Comparing their bytes avoids decoding them again. */

import type { Reader } from "./reader.ts";

/** A key with more collisions is not cached, so no file can make lookups slow. */
const MAX_PROBES = 64;
const MAX_LOAD_FACTOR = 0.75;
const MAX_OFFSET = 2 ** 32 - 1;

/** A hash table, with linear probing, whose keys are the contents of ranges of a reader's bytes. */
export class ByteRangeCache<T> {
  readonly #view: DataView;
  /**
   * For each slot, one more than the index of its entry, or 0 if it is free. Then for each entry, the hash, the start and
   * the end of its key. One array holds both, since allocating it takes longer than reading a few nodes.
   */
  readonly #table: Uint32Array;
  readonly #slotCount: number;
  readonly #values: T[] = [];
  #freeSlot = -1;
  #hash = 0;
  #start = 0;
  #end = 0;

  /** Holds at least `capacity` values. */
  constructor({ dataView }: Reader, capacity: number) {
    this.#view = dataView;
    this.#slotCount = 2 << 32 - Math.clz32(capacity);
    this.#table = new Uint32Array(this.#slotCount + 3 * Math.floor(MAX_LOAD_FACTOR * this.#slotCount));
  }

  get size(): number {
    return this.#values.length;
  }

  /** The cached value for the bytes from `start` to `end`. */
  find(start: number, end: number): T | undefined {
    const view = this.#view, table = this.#table, slotCount = this.#slotCount;
    let hash = end - start, offset = start;
    for (; offset + 4 <= end; offset += 4) {
      hash = Math.imul(hash ^ hash >>> 15 ^ view.getInt32(offset, true), 0x2c1b3c6d);
    }
    for (; offset < end; offset++) hash = Math.imul(hash ^ hash >>> 15 ^ view.getUint8(offset), 0x2c1b3c6d);
    this.#hash = hash = Math.imul(hash ^ hash >>> 15, 0x297a2d39) >>> 4;
    this.#start = start;
    this.#end = end;
    this.#freeSlot = -1;
    for (let probe = 0; probe < MAX_PROBES; probe++) {
      const slot = hash + probe & slotCount - 1, index = table[slot]! - 1, entry = slotCount + 3 * index;
      if (index < 0) {
        this.#freeSlot = slot;
        return undefined;
      }
      if (table[entry] === hash && this.#matches(table[entry + 1]!, table[entry + 2]!)) {
        return this.#values[index];
      }
    }
  }

  /** Caches `value` for the range of the last `find`, which found nothing, unless the table is full. */
  keep(value: T): T {
    const table = this.#table, entry = this.#slotCount + 3 * this.size;
    if (this.#freeSlot < 0 || entry === table.length || this.#end > MAX_OFFSET) return value;
    table[this.#freeSlot] = this.#values.push(value);
    table[entry] = this.#hash;
    table[entry + 1] = this.#start;
    table[entry + 2] = this.#end;
    return value;
  }

  #matches(start: number, end: number): boolean {
    const view = this.#view, shift = this.#start - start;
    if (this.#end - end !== shift) return false;
    for (; start + 4 <= end; start += 4) {
      if (view.getInt32(start, true) !== view.getInt32(start + shift, true)) return false;
    }
    for (; start < end; start++) if (view.getUint8(start) !== view.getUint8(start + shift)) return false;
    return true;
  }
}
