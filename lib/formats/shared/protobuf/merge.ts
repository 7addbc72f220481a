/**
 * Protobuf merges the occurrences of a singular message field, so that concatenated messages parse as one.
 * Few files have any. A reader therefore only detects them, and starts again on a merged view of the file.
 */

import type { ByteSource } from "../byte_source.ts";
import { DamagedError } from "../errors.ts";
import { checkNesting } from "../limits.ts";
import { WIRE } from "./reader.ts";
import {
  createSplicedSource,
  type FieldRange,
  type Piece,
  type Range,
  readFieldHeaders,
  wrapInField,
} from "./splice.ts";

/** Members of a oneof clear each other. A message here has at most one oneof with message members. */
type Label = "singular" | "repeated" | "oneof";

/** By message type and field number: the label and the message type of each field that can need a merge. */
export type MessageSchema<Type extends string> = Readonly<
  Record<Type, Readonly<Record<number, readonly [Label, (Type | "leaf" | "scalar")]>>>
>;

/** An upper bound on the messages between a subgraph or a type and the next one inside it. */
const MESSAGES_PER_LEVEL = 4;

class SplitMessageError extends DamagedError {
  constructor() {
    super("a singular field occurs twice");
  }
}

/** Adds the singular message `field`, at most 31, to the bit set `seen`. Only for use under `readMerged`. */
export function markSingular(seen: number, field: number): number {
  if (seen & 1 << field) throw new SplitMessageError();
  return seen | 1 << field;
}

/** The fields in `parts`, grouped so that each group is one value, in the order of first occurrence. */
function groupFields(source: ByteSource, parts: readonly Range[], fields: MessageSchema<string>[string]) {
  const groups = new Set<FieldRange[]>(), byNumber = new Map<number | "oneof", FieldRange[]>();
  let count = 0;
  for (const part of parts) {
    for (const field of readFieldHeaders(source, part)) {
      if (field.end > part.end) throw new DamagedError("a field runs past the end of its message");
      count++;
      const [label = "repeated", type] = fields[field.number] ?? [];
      const key = label === "oneof" ? label : field.number, earlier = byNumber.get(key);
      if (label === "repeated" || type !== "scalar" && field.wire !== WIRE.bytes) groups.add([field]);
      else if (type !== "scalar" && earlier?.[0]?.number === field.number) earlier.push(field);
      else {
        if (earlier) groups.delete(earlier);
        groups.add(byNumber.set(key, [field]).get(key)!);
      }
    }
  }
  return { groups, isChanged: parts.length > 1 || groups.size < count };
}

/** A view of `source`, a message of type `root`, in which no singular message field occurs twice. */
export function mergeMessages<Type extends string>(
  source: ByteSource,
  schema: MessageSchema<Type>,
  root: Type,
): ByteSource {
  const mergeParts = (parts: readonly Range[], type: string, depth: number): Piece[] | undefined => {
    if (type === "leaf" || type === "scalar") return parts.length > 1 ? [...parts] : undefined;
    checkNesting(Math.floor(depth / MESSAGES_PER_LEVEL), "messages");
    const fields = schema[type as Type], { groups, isChanged } = groupFields(source, parts, fields);
    const values = [...groups].map((group) => {
      const field = group[0]!, child = field.wire === WIRE.bytes && fields[field.number]?.[1];
      return { field, merged: child ? mergeParts(group, child, depth + 1) : undefined };
    });
    if (!isChanged && !values.some(({ merged }) => merged)) return undefined;
    return values.flatMap(({ field: { number, tagStart, end }, merged }) =>
      merged ? wrapInField(number, merged) : { start: tagStart, end }
    );
  };
  const pieces = mergeParts([{ start: 0, end: source.size }], root, 0);
  return pieces ? createSplicedSource(source, pieces) : source;
}

/** Calls `read` on `source`, and again on its merged view if `markSingular` finds a split message. */
export async function readMerged<Type extends string, Result>(
  source: ByteSource,
  schema: MessageSchema<Type>,
  root: Type,
  read: (source: ByteSource) => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await read(source);
  } catch (error) {
    if (!(error instanceof SplitMessageError)) throw error;
    return read(mergeMessages(source, schema, root));
  }
}
