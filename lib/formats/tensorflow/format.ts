/** TensorFlow's formats: a frozen GraphDef, a SavedModel and a TF.js graph model. */

import { type ByteSource, readHead } from "../shared/byte_source.ts";
import type { ModelFormat } from "../shared/format.ts";
import { asList, asObject, asString, readJsonObject } from "../shared/json.ts";
import { describeUnsupportedFormat } from "../shared/unsupported_formats.ts";

/** A length is a varint, and `\n` is the tag of a length-delimited field 1. */
const LENGTH = "[\\x80-\\xff]{0,4}[\\x00-\\x7f]";
const PREFIXES = [
  // An optional byte order mark, then an object.
  ["tfjs", /^(\xef\xbb\xbf)?\s*\{\s*["}]/],
  // An optional schema version, then a MetaGraphDef, which starts with its info or its graph.
  ["savedModel", new RegExp(`^(\\x08\\x01)?\\x12${LENGTH}[\\n\\x12]`)],
  // A node, its name, and the tag of its op.
  ["graphDef", new RegExp(`^\\n${LENGTH}\\n${LENGTH}[^\\x00-\\x20]+\\x12`)],
] as const;

export const detectEncoding = (content: ByteSource): typeof PREFIXES[number][0] | undefined =>
  PREFIXES.find(([, prefix]) => prefix.test(readHead(content)))?.[0];

export const tensorFlowFormat: ModelFormat = {
  name: "TensorFlow",
  domains: ["tf"],
  directoryFiles: ["saved_model.pb", "saved_model.pbtxt", "model.json"],
  hasSignatures: true,
  // These formats have no magic bytes, so a file that has another format's takes precedence.
  detect: (files) => detectEncoding(files.content) !== undefined && !describeUnsupportedFormat(files),
  listWeightFiles: (content) =>
    asList(readJsonObject(content).weightsManifest).flatMap((group) =>
      asList(asObject(group).paths).map(asString)
    ),
  load: () => import("./reader.ts"),
};
