/** A model without its weights, read from a file by seeking over them. */

import type { ByteSource } from "../shared/byte_source.ts";
import { checkGraphBytes, checkNesting } from "../shared/limits.ts";
import { encode, Reader, WIRE } from "../shared/protobuf/reader.ts";
import {
  computeByteLength,
  joinPieces,
  type Piece,
  type Range,
  splice,
  wrapInField,
} from "../shared/protobuf/splice.ts";
import { MESSAGES, readEntry, SKIPPED_DATA, TENSOR } from "./schema.ts";

/** A smaller field is cheaper to read than to seek over. */
const MIN_SKIPPED_BYTES = 1 << 14;

const DATA_FIELDS = ["raw", "floats", "doubles", "int32s", "int64s", "uint64s", "strings"] as const;

type Kind = keyof typeof MESSAGES | "tensor";

/** What the field `number` of a message of type `kind` holds, if it is on a path to the data of a tensor. */
function getChildKind(kind: Kind, number: number): Kind | "data" | undefined {
  if (kind === "tensor") return DATA_FIELDS.some((name) => TENSOR[name] === number) ? "data" : undefined;
  const child = MESSAGES[kind][number]?.[1];
  if (child === "value" || child === "type" || child === "scalar") return undefined;
  return child === "leaf" ? "tensor" : child;
}

/** 1 if `child` is a subgraph of a message of type `kind`, else 0. */
const getDepthIncrement = (kind: Kind, child: Kind): number =>
  kind === "attribute" && child === "graph" ? 1 : 0;

function stripMessage(source: ByteSource, message: Range, kind: Kind, depth: number): Piece[] | undefined {
  checkNesting(depth, "subgraphs");
  return splice(source, message, (field) => {
    const child = field.end - field.start < MIN_SKIPPED_BYTES ? undefined : getChildKind(kind, field.number);
    if (!child) return undefined;
    const pieces = child === "data"
      ? [encode([SKIPPED_DATA.start, field.tagStart], [SKIPPED_DATA.end, field.end])]
      : stripMessage(source, field, child, depth + getDepthIncrement(kind, child));
    return pieces && wrapInField(child === "data" ? SKIPPED_DATA.field : field.number, pieces);
  });
}

/** The model's bytes, with each large tensor's data replaced by its byte range. */
export function stripWeights(source: ByteSource): Uint8Array {
  if (source.bytes) return source.bytes;
  const whole = { start: 0, end: source.size }, pieces = stripMessage(source, whole, "model", 0);
  checkGraphBytes(computeByteLength(pieces ?? [whole]));
  return pieces ? joinPieces(source, pieces) : source.read(0, source.size);
}

/** The names of the files that hold the model's external data. */
export function listExternalFiles(source: ByteSource): string[] {
  const reader = new Reader(stripWeights(source)), names = new Set<string>();
  const visit = (kind: Kind, end: number, depth: number): void => {
    checkNesting(depth, "subgraphs");
    for (let field; (field = reader.next(end));) {
      const child = reader.wire === WIRE.bytes ? getChildKind(kind, field) : undefined;
      if (child && child !== "data") visit(child, reader.enter(), depth + getDepthIncrement(kind, child));
      else if (kind === "tensor" && field === TENSOR.externalData) {
        const [key, value] = readEntry(reader);
        if (key === "location") names.add(value);
      }
    }
  };
  visit("model", reader.bytes.length, 0);
  return [...names];
}
