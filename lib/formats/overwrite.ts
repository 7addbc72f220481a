// deno-lint-ignore-file no-control-regex
/** Keeps a command's output from replacing a model, or any file of one. */

import { type ModelError, quote, unlessFailed } from "../base/mod.ts";
import { runtime } from "../base/runtime.ts";
import { DIRECTORY_FILES, FORMATS } from "./formats.ts";
import { isOnnx } from "./onnx/format.ts";
import { isOpenvinoXml } from "./openvino/format.ts";
import { type ByteSource, HEAD_SIZE } from "./shared/byte_source.ts";
import { createFileError, isSameFile, openFile, withFileErrors } from "./shared/file_system.ts";
import { readJsonObject } from "./shared/json.ts";
import { findLocalModel, type ModelSource } from "./shared/model_files.ts";
import { getStandardStream } from "./shared/output.ts";
import { isTextModel } from "./shared/unsupported_formats.ts";

const MODEL_EXTENSION =
  /\.(onnx|onnx_data|ort|data(-\d+-of-\d+)?|pb|pbtxt|prototxt|pt2?|pth|ckpt|keras|h5|hdf5|tflite|xml|bin|safetensors|gguf)$/i;
const REPORT_EXTENSION = /\.(txt|json|md|tex|html?|mmd|ts|py)$/i;
/** Top-level keys of the JSON models of TF.js, Keras, ONNX and MXNet, and of an index of weight shards. */
const JSON_MODEL_KEYS = [
  "modelTopology",
  "weightsManifest",
  "class_name",
  "irVersion",
  "ir_version",
  "arg_nodes",
  "weight_map",
];
const SAVED_MODEL_DIRECTORIES = ["variables", "assets", "assets.extra"];

/** Whether `head`, the start of a file, is neither UTF-8 text nor UTF-16 text as PowerShell's `>` saves it. */
function isBinary(head: Uint8Array): boolean {
  const encoding = head[0] === 0xff && head[1] === 0xfe ? "utf-16le" : "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(head, {
      stream: head.length === HEAD_SIZE,
    });
    return /[\0-\x08\x0e-\x19\x1c-\x1f]/.test(text);
  } catch {
    return true;
  }
}

/** Whether `model` is the path of a model that keeps weights in `file`. */
function hasWeightsFile(model: string, file: string): boolean {
  const { fs, path } = runtime;
  // Reading a pipe here would consume the model.
  if (!fs.statSync(model, { throwIfNoEntry: false })?.isFile()) return false;
  const names = unlessFailed(() => {
    const content = openFile(model);
    return FORMATS.flatMap((format) => format.listWeightFiles?.(content, path.basename(model)) ?? []);
  });
  return names?.some((name) => isSameFile(path.resolve(path.dirname(model), name), file)) ?? false;
}

function isInSavedModel(file: string): boolean {
  const { fs, path } = runtime, parts = file.split(path.sep);
  return parts.slice(0, -1).some((name, index) =>
    SAVED_MODEL_DIRECTORIES.includes(name) &&
    fs.existsSync([...parts.slice(0, index), "saved_model.pb"].join(path.sep))
  );
}

/** Why the existing regular `file` may belong to some model; undefined if it is ordinary text. */
function describeModelFile(file: string, content: ByteSource, format: OutputFormat): string | undefined {
  const { fs, path } = runtime;
  if (isOnnx(content)) return format === "onnx" ? undefined : "an ONNX model";
  const json = readJsonObject(content), paths = [path.resolve(file), fs.realpathSync(file)];
  if (isTextModel(content) || isOpenvinoXml(content) || JSON_MODEL_KEYS.some((key) => key in json)) {
    return "a model";
  }
  if (paths.some(isInSavedModel)) return "part of a SavedModel";
  if (isBinary(content.read(0, HEAD_SIZE))) return "a binary file, which may be a model or its weights";
  const extension = paths.map((name) => MODEL_EXTENSION.exec(name)?.[1]?.toLowerCase())
    .find((extension) => extension && extension !== format);
  if (extension) return `a .${extension} file, which may be a model or its weights`;
  if (REPORT_EXTENSION.test(paths[1]!)) return undefined;
  // Raw weights have no signature, and a few bytes of them can be valid text.
  const directory = path.dirname(paths[1]!);
  const owner = fs.readdirSync(directory).find((name) =>
    /\.onnx$|^model\.json$/i.test(name) && hasWeightsFile(path.join(directory, name), file)
  );
  return owner && `a weights file of ${quote(owner)}`;
}

/** What is written: a report, or a model, which may replace an earlier model of its format. */
export type OutputFormat = "text" | "onnx";

/** The error for an `output` that must be kept because it is `description`. */
export const createOverwriteError = (output: string, description: string): ModelError =>
  createFileError("write", output, `it is ${description}; choose another name`);

/** Throws if writing `output` would replace the model at `source`, another model, or a file of either. */
export function checkOverwrite(output: string, format: OutputFormat, source?: ModelSource): void {
  if (getStandardStream(output)) return;
  const description = withFileErrors("write", output, () => {
    const stats = runtime.fs.statSync(output, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const model = source && findLocalModel(source, DIRECTORY_FILES);
    if (model && isSameFile(model, output)) return "the model itself";
    if (model && hasWeightsFile(model, output)) return "the model's weights file";
    return stats.size > 0 ? describeModelFile(output, openFile(output), format) : undefined;
  });
  if (description) throw createOverwriteError(output, description);
}
