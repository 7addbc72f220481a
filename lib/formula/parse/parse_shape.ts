/** Reads shapes as people type them. */

import { excerpt, InputError } from "../../base/mod.ts";
import type { Dim } from "../../dim/mod.ts";
import { dim } from "./parse.ts";
import { SourceText } from "./source_text.ts";

const PLACEHOLDER = /^(-\s*1|\?|\*|_|none|null|unknown)$/i;
/** `[...]` or `(...)`, also as PyTorch and TensorFlow print them. */
const WRAPPED = /^(?:torch\.Size|(?:tf\.)?TensorShape|shape\s*=\s*)?([[({])(.*)([\])}])$/s;
const QUOTED = /^(["'])(.*)\1$/s;
/** An axis of `Nx3xHxW`: a number, a placeholder, one letter, or a name without lower-case letters. */
const isPlainAxis = (text: string): boolean =>
  /^(-?[\d.]+|\?|None|\p{L}\d*|[\p{Lu}\p{Lo}][\p{Lu}\p{Lo}\d_]*)$/u.test(text);

/**
 * The axes of a shape such as `1x3x224x224`, `[N, 3, H, W]` or `(None, 224, 224, 3)`. An axis marked `-1`, `?`
 * or `None` is `null`: it needs a symbol of its own.
 * @param text A shape such as `N,3,H,W`.
 */
export function parseShape(text: string): (Dim | null)[] {
  const source = new SourceText("shape", text);
  if (source.text.trim() === "") source.fail("it is empty; a scalar is []");
  return splitAxes(unwrap(unwrap(source.text.trim())), source).map((typed, axis) => {
    const size = typed.trim().replace(QUOTED, "$2");
    if (size === "") source.fail(`axis ${axis} is empty`);
    if (PLACEHOLDER.test(size)) return null;
    if (/^-?\d*\.0*[1-9]\d*$/.test(size)) {
      source.fail(`axis ${axis} is ${size}, and a size is a whole number`);
    }
    const e = readAxis(size, axis, source);
    if (!(e.isConstant ? e.constantTerm >= 0n : e.name || e.is(">=", 0) !== false)) {
      source.fail(`axis ${axis} is ${e}, and a size cannot be negative; -1 or ? leaves it open`);
    }
    return e;
  });
}

function readAxis(size: string, axis: number, source: SourceText): Dim {
  try {
    return dim(size);
  } catch (error) {
    if (error instanceof InputError) source.fail(`axis ${axis}, ${excerpt(size)}: ${error.detail}`);
    throw error;
  }
}

/** Takes off one pair of brackets or quotes; `torch.Size([1, 3])` has two. */
function unwrap(text: string): string {
  const [, open = "", inside = text, close = ""] = WRAPPED.exec(text) ?? QUOTED.exec(text) ?? [];
  // The brackets of `(H + 1)*(W + 1)` and the quotes of `"N", "C"` are not around the whole.
  const around = ["()", "[]", "{}"].includes(open + close)
    ? splitOutside(inside, /,/)
    : open && !close && !inside.includes(open);
  return around ? inside.trim() : text;
}

/** Splits where `separator` matches outside brackets; undefined if the brackets do not match. */
export function splitOutside(text: string, separator: RegExp): string[] | undefined {
  const parts: string[] = [];
  let depth = 0, start = 0;
  for (const match of text.matchAll(new RegExp(`[()[\\]]|${separator.source}`, "gu"))) {
    if ("([".includes(match[0])) depth++;
    else if (")]".includes(match[0])) depth--;
    else if (depth === 0) {
      parts.push(text.slice(start, match.index));
      start = match.index + match[0].length;
    }
    if (depth < 0) return undefined;
  }
  return depth === 0 ? [...parts, text.slice(start)] : undefined;
}

function splitAxes(text: string, source: SourceText): string[] {
  if (text === "") return [];
  const split = (separator: RegExp): string[] =>
    splitOutside(text, separator) ?? source.fail("its brackets do not match");
  const listed = split(/[,;、]/);
  if (listed.length > 1) return listed.at(-1)!.trim() === "" ? listed.slice(0, -1) : listed;
  const crossed = split(/×|\s[xX]\s/);
  if (crossed.length > 1) return crossed;
  if (/^\w+(\s*\*\s*\w+)+$/.test(text) && text.match(/\b\d+\b/g)?.[1]) {
    source.fail("* is a product; to separate two axes, use commas");
  }
  // A space separates two axes unless it is next to an operator. A minus directly before a digit is a sign.
  const spaced = split(/(?<=[\p{L}\p{M}\d_)?])(?<!\smod)\s+(?!mod\s)(?=[\p{L}\d_?]|-\d)/u);
  if (spaced.length > 1) return spaced;

  return splitAtXs(text, split(/x|(?<=\d)X(?=\d)/), source);
}

/** An x may also be a letter of a name, as in `max_len`. */
function splitAtXs(text: string, parts: string[], source: SourceText): string[] {
  if (parts.length === 1 || parts.every(isPlainAxis)) return parts;
  if (parts[0] === "" || !parts.some((part) => /^(-?\d+|\?|\(.*\))$/.test(part))) return [text];
  // Either reading fits an x between letters of words, and a word with one number, as in `idx2`.
  if (/[a-z_]x[a-z_]|x$|xx|^[a-z_]+x\d+$/.test(text)) {
    source.fail(
      "it is unclear which x separates two axes; use commas, with one at the end for a single axis",
    );
  }
  return parts;
}
