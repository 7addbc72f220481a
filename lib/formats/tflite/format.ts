/** TensorFlow Lite (LiteRT) flatbuffers. */

import { readHead } from "../shared/byte_source.ts";
import type { ModelFormat } from "../shared/format.ts";

export const tfliteFormat: ModelFormat = {
  name: "TensorFlow Lite",
  domains: ["tflite"],
  hasSignatures: true,
  detect: ({ content }) => readHead(content, 8).startsWith("TFL3", 4),
  load: () => import("./reader.ts"),
};
