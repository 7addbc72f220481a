/** Untrusted JSON. A value of the wrong type is treated as missing. */

import { unlessFailed } from "../../base/mod.ts";
import { type ByteSource, HEAD_SIZE } from "./byte_source.ts";
import { DamagedError } from "./errors.ts";

export type Json = Readonly<Record<string, unknown>>;

export const asObject = (value: unknown): Json =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? value as Json : {};

export const asList = (value: unknown): readonly unknown[] => Array.isArray(value) ? value : [];

export const asString = (value: unknown): string => typeof value === "string" ? value : "";

/** 64-bit integers are written as text. */
export const asNumber = (value: unknown): number =>
  typeof value === "number" || typeof value === "string" ? Number(value) : 0;

/** The object in `text`. The error for invalid JSON has `detail`, by default the parser's message. */
export function parseJsonObject(text: string, detail?: string): Json {
  try {
    return asObject(JSON.parse(text));
  } catch (error) {
    throw new DamagedError(detail ?? (error as Error).message);
  }
}

/** The JSON object in `content`; empty if it holds none. */
export function readJsonObject(content: ByteSource): Json {
  const decoder = new TextDecoder();
  if (!decoder.decode(content.read(0, HEAD_SIZE)).trimStart().startsWith("{")) return {};
  const text = decoder.decode(content.read(0, content.size));
  return unlessFailed(() => parseJsonObject(text)) ?? {};
}
