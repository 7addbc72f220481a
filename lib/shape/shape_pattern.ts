/** Shapes as users write them, with unnamed axes and any number of leading axes. */

import { InputError, quote } from "../base/mod.ts";
import type { Dim } from "../dim/mod.ts";
import { dim, type DimLike, isSymbolName, parseShape } from "../formula/mod.ts";
import { Shape } from "./shape.ts";
import { VariadicShape } from "./variadic_shape.ts";

/** A shape as text or as a list. The first axis may be `*name` or `...`, and `null` or `?` matches any dimension. */
export type ShapePattern = string | Shape | readonly (DimLike | null)[];

/** A `ShapePattern` with its formulas parsed. */
export interface ParsedPattern {
  /** The name of the leading axes: `null` for `...`, and undefined if the rank is fixed. */
  readonly leadingName: string | null | undefined;
  /** The other axes; undefined if the rank is unknown. */
  readonly dims: readonly (Dim | null)[] | undefined;
}

const VARIADIC_AXIS = String.raw`(?:\*([\p{L}_][\p{L}\p{N}_]*)|\.\.\.|…)`;
const WHOLE_ENTRY = new RegExp(String.raw`^\s*${VARIADIC_AXIS}\s*$`, "u");
const FIRST_IN_TEXT = new RegExp(String.raw`(?<=^[\s[(]*)${VARIADIC_AXIS}(?=[\s,\])]|$)`, "u");
/** After a space, `B *rest` could also be a product. */
const LATER_IN_TEXT = new RegExp(String.raw`(?<=[\s,])${VARIADIC_AXIS}`, "u");

function failPattern(pattern: ShapePattern, detail: string): never {
  throw new InputError(detail, { context: `Cannot read the shape ${quote(String(pattern))}` });
}

function readLeadingName(pattern: ShapePattern, match: RegExpExecArray | null): ParsedPattern["leadingName"] {
  if (!match) return undefined;
  const name = match[1];
  if (name === undefined || name === "_") return null;
  return isSymbolName(name) ? name : failPattern(pattern, `${quote(name)} cannot be a symbol`);
}

const matchEntry = (entry: unknown): RegExpExecArray | null =>
  typeof entry === "string" ? WHOLE_ENTRY.exec(entry) : null;

export function parseShapePattern(pattern: ShapePattern): ParsedPattern {
  if (pattern instanceof VariadicShape) {
    return { leadingName: pattern.leadingName, dims: pattern.dims.slice(1) };
  }
  if (pattern instanceof Shape) return { leadingName: undefined, dims: pattern.dims };
  const isText = typeof pattern === "string",
    match = isText ? FIRST_IN_TEXT.exec(pattern) : matchEntry(pattern[0]);
  const rest = isText ? pattern.replace(FIRST_IN_TEXT, "?") : pattern.slice(match ? 1 : 0);
  if (typeof rest === "string" ? LATER_IN_TEXT.test(rest) : rest.some(matchEntry)) {
    failPattern(pattern, 'only the first axis may be "*name" or "..."');
  }
  const dims = typeof rest === "string"
    ? parseShape(rest).slice(match ? 1 : 0)
    : rest.map((entry) => entry === null ? entry : dim(entry));
  return { leadingName: readLeadingName(pattern, match), dims };
}

/** The list form of a pattern that is given as `text`. */
export function splitShapePattern(text: string): (DimLike | null)[] {
  const { leadingName, dims } = parseShapePattern(text);
  return leadingName === undefined
    ? [...dims!]
    : [leadingName === null ? "..." : `*${leadingName}`, ...dims!];
}
