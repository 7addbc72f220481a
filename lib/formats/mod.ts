/** Model files: from bytes to a graph, and shapes back into them. */

export type { GraphPatch, PatchNode } from "./onnx/patch_graph.ts";
export { OnnxDocument } from "./onnx_document.ts";
export { readModelWith, type ReadOptions } from "./read_model.ts";
export { type DownloadOptions, redactSource } from "./shared/download.ts";
export type { InputShape, InputShapes } from "./shared/input_shapes.ts";
export { MODEL_LIMITS } from "./shared/limits.ts";
export type { ModelSource } from "./shared/model_files.ts";
