/** The versions of operator sets that a model or a function uses. */

import type { Reader } from "../shared/protobuf/reader.ts";
import { OPSET } from "./schema.ts";

export const DEFAULT_DOMAIN = "ai.onnx";
/** The latest version of the default domain that the shape functions are written for. */
const LATEST_OPSET = 29;

export type Opsets = Map<string, number>;

/** Reads the current field, a domain and its version, into `opsets`. */
export function readOpset(reader: Reader, opsets: Opsets): void {
  let domain = "", version = 0;
  for (let end = reader.enter(), field; (field = reader.next(end));) {
    if (field === OPSET.domain) domain = reader.string();
    else if (field === OPSET.version) version = reader.int();
  }
  opsets.set(domain || DEFAULT_DOMAIN, version);
}

/** The warning for a version of the default domain that the shape functions are not written for. */
export function getOpsetWarning(version: number): string | undefined {
  if (version <= LATEST_OPSET) return undefined;
  return `The model uses opset ${version}, which is newer than the rules; opset ${LATEST_OPSET}'s are used`;
}
