import type { NodeMetadata } from "../../graph/mod.ts";

const FRAME = /^ *File "(.+)", line (\d+)/gm;
/** Every layer's stack ends in the framework's own files, which do not identify the layer. */
const FRAMEWORK_FILE = /(^|[\\/])torch[\\/]/;

/** The innermost frame of the Python `stackTrace` that is outside the framework. */
export function findSourceLocation(stackTrace: string): NodeMetadata["source"] {
  const frame = [...stackTrace.matchAll(FRAME)].findLast(([, file]) => !FRAMEWORK_FILE.test(file!));
  return frame && { file: frame[1]!, line: Number(frame[2]) };
}
