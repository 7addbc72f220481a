/** Parses the values of options. */

import { InputError, mapValues, quote } from "../base/mod.ts";
import type { Bindings } from "../dim/mod.ts";
import { splitOutside } from "../formula/mod.ts";
import type { NameScope } from "../report/queries.ts";
import type { Attribute } from "../rule/mod.ts";
import type { ValuesLike } from "../shape/mod.ts";
import type { Request } from "./options.ts";

const stripQuotes = (text: string): string => text.trim().replace(/^(["'])(.*)\1$/s, "$2");

function throwOptionError(option: string, text: string, detail: string): never {
  throw new InputError(detail, { context: `Cannot read --${option} ${quote(text)}` });
}

/** `NAME=VALUE`s as a record. With `unnamed`, a bare value goes under that name. */
export function parsePairs(
  option: string,
  texts: readonly string[],
  unnamed?: string,
): Record<string, string> {
  const pairs = new Map<string, string>();
  for (const text of texts) {
    const separatorIndex = text.lastIndexOf("="), value = stripQuotes(text.slice(separatorIndex + 1));
    const name = separatorIndex < 0 ? unnamed : stripQuotes(text.slice(0, separatorIndex));
    if (!name || !value) throwOptionError(option, text, "write NAME=VALUE");
    if ((pairs.get(name) ?? value) !== value) {
      throwOptionError(option, text, `${quote(name)} is also given ${pairs.get(name)}`);
    }
    pairs.set(name, value);
  }
  return Object.fromEntries(pairs);
}

/** `a=1,b=2`, `a=1 b=2` and `{"a": 1, "b": 2}` as two pairs. */
export const splitPairs = (texts: readonly string[]): string[] =>
  texts.flatMap((text) => {
    const bare = text.replace(/^\s*\{(.*)\}\s*$/s, "$1"),
      pairs = bare.includes("=") ? bare : bare.replaceAll(":", "=");
    return pairs.match(/[^=]*=\s*[^\s,;]*(?:,\d{3}\b)*|[^=]+$/g) ?? [text];
  }).map((pair) => pair.replace(/^[\s,;]+/, "")).filter(Boolean);

export function parseBindings(option: string, texts: readonly string[]): Bindings {
  return mapValues(parsePairs(option, splitPairs(texts)), (value, name) => {
    // 1.000 is a thousand in much of the world.
    if (/^[1-9]\d{0,2}\.\d{3}$/.test(value)) {
      throwOptionError(option, `${name}=${value}`, "write the size without a point");
    }
    const size = Number(value.replace(/[_,](?=\d{3})/g, "").replace("−", "-"));
    return Number.isNaN(size)
      ? throwOptionError(option, `${name}=${value}`, "a size is a whole number")
      : size;
  });
}

export const parseRenames = ({ options }: Request): Record<string, string> =>
  // A single pair may have spaces in its new name.
  parsePairs(
    "rename",
    options.rename.flatMap((text) => /^[^=]*=[^=]*[^=}]$/s.test(text) ? text : splitPairs([text])),
  );

/** The items of lists that commas or spaces separate; undefined if `texts` is empty. */
export const splitList = (texts: readonly string[]): string[] | undefined =>
  texts.length > 0 ? texts.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean) : undefined;

export function parseNameScope({ options: { all, depth: [depth] } }: Request): NameScope {
  if (depth !== undefined && !/^\s*0*[1-9]\d{0,8}\s*$/.test(depth)) {
    throwOptionError("depth", depth, "write a whole number from 1 up");
  }
  return { all: all.length > 0, depth: depth === undefined ? undefined : Number(depth) };
}

/** A boolean, a number, a formula, or a list of them, in brackets or not. */
export function parseValues(text: string): ValuesLike {
  const trimmed = text.trim(), inside = /^(?:\[(.*)\]|\((.*,.*)\))$/s.exec(trimmed)?.slice(1).join("");
  const items = inside === undefined ? undefined : splitOutside(inside, /,/);
  if (items) return items.filter((item) => item.trim() !== "").map(parseValues);
  if (splitOutside(trimmed, /,/)?.[1] !== undefined) return parseValues(`[${trimmed}]`);
  if (/^(true|false)$/i.test(trimmed)) return trimmed.toLowerCase() === "true";
  return Number.isFinite(Number(trimmed)) && trimmed !== "" ? Number(trimmed) : stripQuotes(trimmed);
}

/** An attribute's value; one item stands for a list of it where the attribute is a list. */
export function parseAttribute(text: string, attribute: Attribute<unknown, unknown> | undefined): unknown {
  const value = parseValues(text);
  return [value, [value]].find((given) => attribute?.read(given, (size) => size) !== undefined) ?? value;
}

/** `5G`, `2.5 TFLOPs`, `1e9` or a plain number of operations. */
export function parseOperationCount(text: string): number {
  const [, amount, unit = " "] =
    /^(\d+(?:\.\d+)?(?:e\+?\d+)?)\s*([kmgtp])??\s*(?:macs?|flops?)?$/i.exec(text) ?? [];
  if (!amount) throwOptionError("budget", text, "write a number of operations as 4096, 500M or 1.5G");
  return Math.round(Number(amount) * 1000 ** " kmgtp".indexOf(unit.toLowerCase()));
}

/** `512MB`, `1.5 GiB` or a plain number of bytes. */
export function parseByteCount(text: string): number {
  const [, amount, unit = "", binary] = /^(\d+(?:\.\d+)?(?:e\d+)?)\s*(?:([kmgt])(i)?)?b?$/i.exec(text) ?? [];
  if (!amount) throwOptionError("budget", text, "write bytes as 4096, 512MB or 1.5GiB");
  return Math.floor(Number(amount) * (binary ? 1024 : 1000) ** " kmgt".indexOf(unit.toLowerCase() || " "));
}
