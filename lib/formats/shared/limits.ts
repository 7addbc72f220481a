import { MAX_CONSTANT_ELEMENTS } from "./decode_elements.ts";
import { createLimitError } from "./errors.ts";

/** The size limits of the readers. */
export const MODEL_LIMITS: {
  /** Bytes that are held in memory: an ONNX file without its weights, or all of a TensorFlow file. */
  readonly graphBytes: number;
  /** Subgraphs, function calls or types inside one another. */
  readonly nesting: number;
  /** Bytes of ONNX functions that are read again, for calls with other attributes. */
  readonly functionBytes: number;
  /** Elements of a constant. A larger one is not refused, but its elements are unknown. */
  readonly constantElements: number;
  /** Bytes of an entry that is read from a zip archive, and of the archive's central directory. */
  readonly archiveEntryBytes: number;
  /** Bytes of an OpenVINO XML file. */
  readonly xmlBytes: number;
} = {
  graphBytes: 2 ** 31,
  nesting: 64,
  functionBytes: 2 ** 25,
  constantElements: MAX_CONSTANT_ELEMENTS,
  archiveEntryBytes: 2 ** 29,
  xmlBytes: 2 ** 26,
};

export function checkNesting(depth: number, description: string): void {
  if (depth <= MODEL_LIMITS.nesting) return;
  throw createLimitError(`its ${description} nest more than ${MODEL_LIMITS.nesting} deep`);
}

/** Throws if the part of the model that `description` names takes more than `limit` bytes. */
export function checkByteCount(byteCount: number, limit: number, description: string): void {
  if (byteCount > limit) throw createLimitError(`${description} takes more than ${limit / 2 ** 20} MiB`);
}

export function checkGraphBytes(size: number): void {
  if (size > MODEL_LIMITS.graphBytes) throw createLimitError("its graph takes more than 2 GiB");
}
