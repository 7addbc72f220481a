/** Values from the text of a layer's attributes and ports. */

import { quote } from "../../base/mod.ts";
import type { Attribute, Op } from "../../rule/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import type { XmlElement } from "./xml.ts";

/** The attributes of a layer's `<data>` element. */
export type LayerData = Readonly<Record<string, string | undefined>>;

/** A dimension's bounds. They are equal for a static dimension. */
export interface DimBounds {
  readonly min: number;
  readonly max: number;
}

function parseDimBounds(text: string): DimBounds {
  if (text === "?" || text === "-1") return { min: 0, max: Infinity };
  const [match, first, separator, last] = /^(\d{0,15})(?:(\.\.)(\d{0,15}|-1|\?))?$/.exec(text) ?? [];
  const min = Number(first), max = !separator ? min : /^\d/.test(last!) ? Number(last) : Infinity;
  if (!match || min > max) throw new DamagedError(`${quote(text)} is not a dimension`);
  return { min, max };
}

/** A shape such as `?,3,1..512`; undefined for `...`, the dynamic rank. */
export function parsePartialShape(text: string): DimBounds[] | undefined {
  const list = text.replace(/[\s[\]]/g, "");
  return list === "..." ? undefined : list === "" ? [] : list.split(",").map(parseDimBounds);
}

/** The value of a static dimension, else `null`. */
export const getStaticValue = ({ min, max }: DimBounds): number | null => min === max ? min : null;

/** The `<dim>` elements of `port`. There are none for a scalar and for a dynamic rank. */
export const readPortDims = (port: XmlElement): DimBounds[] => port.dims?.map(parseDimBounds) ?? [];

/** Enumerators that OpenVINO accepts as synonyms, by `attribute=value`. */
const SYNONYMS = new Map([
  ["auto_pad=notset", "explicit"],
  ["auto_pad=auto", "same_upper"],
  ["auto_broadcast=explicit", "none"],
  ["mode=none", "explicit"],
]);

/** XML attributes have no types, so this returns the first reading of `text` that `attribute` accepts. */
function parseAttribute(name: string, text: string, attribute: Attribute<unknown, unknown>): unknown {
  const trimmed = text.trim(), word = trimmed.toLowerCase();
  const items = trimmed === "" ? [] : trimmed.split(",").map((item) => item.trim());
  const numbers = items.map((item) => Number(item.replace(/^(-?)inf$/, "$1Infinity")));
  const candidates: unknown[] = [];
  if (!numbers.some(Number.isNaN)) candidates.push(...numbers.length === 1 ? numbers : [], numbers);
  else if (word === "true" || word === "false") candidates.push(word === "true");
  else if (items.every((item) => /^[a-z]\w*$/i.test(item))) {
    candidates.push(trimmed, word, SYNONYMS.get(`${name}=${word}`) ?? items);
  }
  return candidates.find((value) => attribute.read(value, (size) => size) !== undefined) ?? text;
}

/** The attributes in `data` that `op` declares. */
export function readLayerAttributes(op: Op, data: LayerData): Record<string, unknown> {
  const attrs: Record<string, unknown> = {};
  for (const [key, text] of Object.entries(data)) {
    // A member of a structure has a prefix, as in `auto_broadcast.auto_broadcast_axis`.
    const name = key.slice(key.lastIndexOf(".") + 1);
    if (Object.hasOwn(op.attrs, name)) attrs[name] = parseAttribute(name, text!, op.attrs[name]!);
  }
  return attrs;
}
