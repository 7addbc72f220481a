import type { ByteSource } from "../shared/byte_source.ts";
import { DamagedError } from "../shared/errors.ts";
import type { ModelFormat } from "../shared/format.ts";
import { WIRE } from "../shared/protobuf/reader.ts";
import { readFieldHeaders } from "../shared/protobuf/splice.ts";
import { MODEL } from "./schema.ts";
import { listExternalFiles } from "./strip_weights.ts";

/** Writers put at most six fields before the graph. Other files can parse as fields for gigabytes. */
const MAX_LEADING_FIELDS = 1000;

/** Whether the bytes start as an ONNX model. TensorFlow's files have no field of the graph's number. */
export function isOnnx(source: ByteSource): boolean {
  let hasVersion = false, hasGraph = false, hasOpset = false, count = 0;
  try {
    for (const { number, wire } of readFieldHeaders(source, { start: 0, end: source.size })) {
      if (number === MODEL.irVersion && wire !== WIRE.varint || ++count > MAX_LEADING_FIELDS) return false;
      hasVersion ||= number === MODEL.irVersion;
      hasGraph ||= number === MODEL.graph && wire === WIRE.bytes;
      hasOpset ||= number === MODEL.opsetImport && wire === WIRE.bytes;
      if (hasGraph && (hasVersion || hasOpset)) return true;
    }
  } catch (error) {
    if (!(error instanceof DamagedError)) throw error;
  }
  return false;
}

export const onnxFormat: ModelFormat = {
  name: "ONNX",
  domains: ["ai.onnx"],
  detect: ({ content }) => isOnnx(content),
  listWeightFiles: (content) => isOnnx(content) ? listExternalFiles(content) : [],
  load: () => import("./reader.ts"),
};
