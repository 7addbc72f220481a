/**
 * Symbolic shape inference: a formula for every tensor of a neural network.
 *
 * ```ts
 * import { Graph, infer, onnx } from "./mod.ts";
 *
 * const g = new Graph();
 * const x = g.input("x", ["N", "C", "H", "W"]);
 * const w = g.input("w", ["K", "C", "k", "k"]);
 * const y = g.add(onnx.Conv, [x, w], { strides: ["s", "s"], pads: ["p", "p", "p", "p"] });
 *
 * const shapes = infer(g);
 * console.log(`${shapes.of(y)}`); // [N, K, floor((H + 2p - k)/s) + 1, floor((W + 2p - k)/s) + 1]
 * console.log(`${shapes.bind({ k: 3, s: 2, p: 1 }).of(y)}`); // [N, K, ceil(H/2), ceil(W/2)]
 * ```
 *
 * {@linkcode readModel} gives the graph of a model file, and {@linkcode defineOp} adds an op of your own.
 *
 * @module
 */

import type { DynamicModel, MakeDynamicOptions } from "./lib/analysis/make_dynamic.ts";
import { type ModelSource, readModelWith, type ReadOptions } from "./lib/formats/mod.ts";
import type { Graph } from "./lib/graph/mod.ts";
import { registry } from "./ops/mod.ts";

/**
 * Reads the graph of an ONNX, PyTorch, TensorFlow, TensorFlow Lite, Keras or OpenVINO model from a path, a URL
 * or bytes, and none of its weights.
 * @param source A path, a URL or the bytes of the model.
 * @param options Input shapes, the registry and download settings.
 */
export function readModel(source: ModelSource, options: ReadOptions = {}): Promise<Graph> {
  return readModelWith(options.registry ?? registry, source, options);
}

/**
 * Rewrites the hard-coded constants of a static ONNX export, so that the axes that `options.inputs` names are
 * dynamic. Where the file does not determine the model at other sizes, the status is `refused`.
 * @param source A path, a URL or the bytes of the model.
 * @param options The input shapes, the output path, the registry and download settings.
 */
export async function makeDynamic(source: ModelSource, options: MakeDynamicOptions): Promise<DynamicModel> {
  const { makeDynamicWith } = await import("./lib/analysis/make_dynamic.ts");
  return makeDynamicWith(options?.registry ?? registry, source, options);
}

// Model files
export { annotate, annotateFile } from "./lib/analysis/mod.ts";
export type { DynamicModel, MakeDynamicOptions };
export { formatDynamicModel } from "./lib/report/messages/dynamic_model.ts";
export { MODEL_LIMITS, type ModelSource, type ReadOptions } from "./lib/formats/mod.ts";

// Dimensions, conditions, formulas and errors
export * from "./dim.ts";
export { ModelError } from "./lib/base/mod.ts";

// Shapes and tensors
export { type DType, Shape, type ShapeLike, TensorInfo } from "./lib/shape/mod.ts";
export { matchShapes } from "./lib/shape/match_shapes.ts";

// Graphs
export { Graph, type Node, type NodeOptions, type Tensor, type TensorRef } from "./lib/graph/mod.ts";
export { fuseMulAdd, replaceSliceLike } from "./lib/rewrite/mod.ts";
/** Layers without weights, with PyTorch's argument meanings. */
export * as layers from "./lib/layers/mod.ts";

// Inference
export { infer } from "./lib/report/messages/mod.ts";
export {
  BindingError,
  type Constraint,
  type Diagnostic,
  Inference,
  type InferOptions,
  type Report,
  type SymbolInfo,
} from "./lib/infer/mod.ts";

// Analyses
export {
  type Explanation,
  type LargestSize,
  largestSize,
  type LargestSizeOptions,
  type NearestSizes,
  type SimplifiedSizes,
  simplifiedSizes,
  type Solution,
  type SolveOptions,
  type ValidSizes,
} from "./lib/analysis/mod.ts";
export {
  formatExplanation,
  formatNearestSizes,
  formatSolution,
  formatValidSizes,
  nearestSizes,
  validSizes,
} from "./lib/report/messages/mod.ts";
export { type Cost, cost, type CostOptions } from "./lib/analysis/cost/mod.ts";

// Contracts
export { checkContract, type Contract, type ContractResult } from "./lib/analysis/contracts/check.ts";
export { diffModels, type DiffOptions, type ModelDiff } from "./lib/analysis/contracts/diff.ts";
export { formatContractResult, formatModelDiff } from "./lib/report/messages/contracts.ts";

// Documents and code
export {
  type CodeOptions,
  describeOp,
  type DescribeOptions,
  explain,
  type OpDescription,
  refreshDocument,
  type RefreshedDocument,
  render,
  renderCost,
  type RenderCostOptions,
  renderOp,
  renderOps,
  type RenderOptions,
  solve,
  type TableFormat,
  toCode,
} from "./lib/report/mod.ts";

// The built-in ops
export {
  aten,
  caffe,
  keras,
  microsoft,
  mxnet,
  onnx,
  onnxMl,
  openvino,
  registry,
  tf,
  tflite,
} from "./ops/mod.ts";

// Defining an op
export {
  defineCustomOp as defineOp,
  InferenceContext,
  type Op,
  type OpDefinition,
  type PartialShape,
  Registry,
} from "./lib/rule/mod.ts";
export { type RuleResult, runRule } from "./lib/infer/mod.ts";

// Attribute kinds
export {
  bool,
  count,
  counts,
  dtype,
  float,
  floats,
  int,
  ints,
  offset,
  offsets,
  oneOf,
  optional,
  partialShape,
  size,
  sizes,
  string,
  strings,
  subgraph,
  tensor,
} from "./lib/rule/mod.ts";

// Building blocks of shape functions
export {
  explicitShape,
  explicitShapes,
  unchangedShape,
  unknownShape,
} from "./ops/common/builders/standard_rules.ts";
export { handleTo, readHandle } from "./ops/common/containers/resource_handle.ts";
export { validateSparseTensor } from "./ops/common/shape/sparse.ts";
export {
  transposedPadding,
  windowedSize,
  windowedSizes,
  type WindowOptions,
} from "./ops/common/nn/window.ts";

// The component types of these signatures
export type { types } from "./types.ts";
