/** Keras's formats: a `.keras` archive, the JSON of `to_json()`, and a legacy HDF5 file. */

import { type ByteSource, readHead } from "../shared/byte_source.ts";
import type { ModelFormat } from "../shared/format.ts";

export const isHdf5 = (content: ByteSource): boolean => readHead(content, 8).startsWith("\x89HDF\r\n");

/** A TF.js model has a `class_name` too, inside its `modelTopology`. */
const isModelJson = (head: string): boolean =>
  /^(\xef\xbb\xbf)?\s*\{/.test(head) && /"class_name"\s*:/.test(head) &&
  !/"(modelTopology|weightsManifest)"/.test(head);

export const kerasFormat: ModelFormat = {
  name: "Keras",
  domains: ["keras"],
  // An unpacked `.keras` archive. Its `config.json` is too common a name to identify one.
  directoryFiles: ["model.weights.h5"],
  detect: ({ entrySizes, content }) =>
    entrySizes ? entrySizes.has("config.json") : isHdf5(content) || isModelJson(readHead(content)),
  load: () => import("./reader.ts"),
};
