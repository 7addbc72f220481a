// deno-lint-ignore-file no-control-regex
/** Files that users mistake for a supported model. */

import { type ByteSource, readHead } from "./byte_source.ts";
import type { ModelFiles } from "./model_files.ts";

const TORCH = `load the model in Python, and export it:
  import torch
  program = torch.export.export(model.eval(), (example_input,))
  torch.export.save(program, "model.pt2")`;

const LFS_POINTER = /^version https:\/\/git-lfs/;
const TENSORFLOW_TEXT = /^(\s|#.*\n)*(node|meta_graphs|saved_model_schema_version)\s*[{:<]/;
const ONNX_TEXT = /^\s*(<\s*|\{\s*")?ir_?version"?\s*:/i;

/** Patterns over a file's head, or a zip archive's entry names, and the description of such a file. */
const MAGIC_PATTERNS: readonly (readonly [RegExp, string])[] = [
  [/^$/, "it is empty; if it was downloaded, download it again"],
  [LFS_POINTER, "it is a Git LFS pointer; fetch the file itself with `git lfs pull`"],
  [
    /^(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|!--)/i,
    "it is a web page; download the raw file (on a model hub, /resolve/ instead of /blob/)",
  ],
  [/^(\xef\xbb\xbf)?\s*<(\?xml|Error>)/, "it is XML, perhaps a server's error message; download it again"],
  [
    /^PK\x03\x04.*\/data\/aotinductor\//s,
    `it is an AOTInductor package, which holds compiled code; ${TORCH}`,
  ],
  [
    /^PK\x03\x04.*(data\.pkl|constants\.pkl|\/archive_format|\/\.?data\/)/s,
    `it is a PyTorch checkpoint or TorchScript file; ${TORCH}`,
  ],
  [/^PK\x03\x04/, "it is a zip archive; unpack it, and pass the model inside"],
  [/^\x80[\x02-\x05]/, `it is a Python pickle, such as an old PyTorch checkpoint; ${TORCH}`],
  [
    /^.{4}\0{4}\{\s*"/s,
    `it is a safetensors file, which holds weights and no graph; ${TORCH}`,
  ],
  [/^GGUF/, "it is a GGUF file, which holds weights and no graph; use an ONNX export of the model"],
  [/^.{4}ORTM/s, "it is in onnxruntime's .ort format; pass the .onnx file that it came from"],
  [/^\x93NUMPY/, "it is a NumPy array, which holds no graph"],
  [/^\x1f\x8b/, "it is compressed with gzip; unpack it first"],
  [/^.{257}ustar/s, "it is a tar archive; unpack it, and pass the model inside"],
  [
    ONNX_TEXT,
    'it is an ONNX model as text; write the binary form with onnx.save(onnx.load(path), "model.onnx")',
  ],
  [TENSORFLOW_TEXT, "it is in TensorFlow's text format; write it again with `as_text=False`"],
  // A version that no SavedModel has, and then a field that comes before an ONNX model's graph.
  [
    /^\x08([\x02-\x1f]([\x12\x1a\x22\x28\x32\x3a]|$)|$)/,
    "it starts like an ONNX model, but is damaged or cut off before its graph",
  ],
];

/** What kind of file `files` is, and how to get a supported model; undefined if it is not recognized. */
export function describeUnsupportedFormat({ content, entrySizes }: ModelFiles): string | undefined {
  const text = entrySizes ? `PK\x03\x04${[...entrySizes.keys()].join("\n")}` : readHead(content);
  return MAGIC_PATTERNS.find(([pattern]) => pattern.test(text))?.[1];
}

/** Whether `content` is a model in a text format, or a Git LFS pointer. */
export const isTextModel = (content: ByteSource): boolean =>
  [LFS_POINTER, ONNX_TEXT, TENSORFLOW_TEXT].some((pattern) => pattern.test(readHead(content)));
