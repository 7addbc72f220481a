import { kerasFormat } from "./keras/format.ts";
import { onnxFormat } from "./onnx/format.ts";
import { openvinoFormat } from "./openvino/format.ts";
import { pyTorchFormat } from "./pytorch/format.ts";
import type { ModelFormat } from "./shared/format.ts";
import { tensorFlowFormat } from "./tensorflow/format.ts";
import { tfliteFormat } from "./tflite/format.ts";

/** The supported formats. The first one that detects a model reads it. */
export const FORMATS: readonly ModelFormat[] = [
  tfliteFormat,
  onnxFormat,
  pyTorchFormat,
  kerasFormat,
  tensorFlowFormat,
  openvinoFormat,
];

/** The files that make a directory a model, in order of preference. */
export const DIRECTORY_FILES: readonly string[] = FORMATS.flatMap((format) => format.directoryFiles ?? []);
