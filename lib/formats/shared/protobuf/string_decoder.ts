/** Decodes the many short strings in a model's bytes. */

const PAGE_SIZE = 8192, MAX_CACHED_PAGES = 256;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const scratch = new Uint8Array(PAGE_SIZE), words = new Uint32Array(scratch.buffer);

/**
 * The overhead of a `TextDecoder` call exceeds the cost of decoding a name. So it decodes a page at once, with the
 * high bits cleared so that each byte is one character, and ASCII names are sliced from it.
 */
export class StringDecoder {
  /** Whether a decoded string had U+FFFD, which different invalid byte sequences decode to. */
  hasReplacementCharacter = false;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #pages = new Map<number, string>();
  #page = "";
  #base = -1;

  constructor(bytes: Uint8Array, view: DataView) {
    this.#view = view;
    this.#bytes = bytes;
  }

  decode(start: number, end: number): string {
    if (start === end) return "";
    const bytes = this.#bytes, base = start - start % PAGE_SIZE;
    let bits = 0, at = start;
    for (; at + 4 <= end; at += 4) bits |= this.#view.getInt32(at, true);
    for (; at < end; at++) bits |= bytes[at]!;
    if (bits & 0x80808080 || end > base + PAGE_SIZE) {
      const text = decoder.decode(bytes.subarray(start, end));
      this.hasReplacementCharacter ||= text.includes("\ufffd");
      return text;
    }
    if (base !== this.#base) this.#page = this.#pages.get(this.#base = base) ?? this.#decodePage(base);
    return this.#page.slice(start - base, end - base);
  }

  #decodePage(base: number): string {
    const part = this.#bytes.subarray(base, base + PAGE_SIZE);
    scratch.set(part);
    for (let i = 0; i * 4 < part.length; i++) words[i]! &= 0x7f7f7f7f;
    const page = decoder.decode(scratch.subarray(0, part.length));
    if (this.#pages.size >= MAX_CACHED_PAGES) this.#pages.clear();
    this.#pages.set(base, page);
    return page;
  }
}
