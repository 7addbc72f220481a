/** Layers with weights on the last axis, and tensor products. */

import { onnx } from "../../ops/mod.ts";
import { createArgumentError } from "../base/mod.ts";
import type { DimLike } from "../formula/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { Layer, type LayerOptions } from "./layer.ts";

/** The options of `torch.nn.Linear`. */
export interface LinearOptions extends LayerOptions {
  /** True by default. */
  readonly bias?: boolean;
  /** The input's last dimension by default. If given, it constrains that dimension. */
  readonly inFeatures?: DimLike;
}

/** Adds the weights and nodes of `torch.nn.Linear` to `layer`. */
export function addLinear(
  layer: Layer,
  x: Tensor,
  outFeatures: DimLike,
  { bias = true, inFeatures }: LinearOptions,
): Tensor {
  const rowCount = inFeatures === undefined
    ? layer.getDims(x, 1).at(-1)!
    : layer.readCount("inFeatures", inFeatures);
  const columnCount = layer.readCount("outFeatures", outFeatures);
  const inputs = [x, layer.addWeight("weight", [rowCount, columnCount])];
  if (!bias) return layer.addOutputNode(onnx.MatMul, inputs);
  return layer.addOutputNode(onnx.Add, [
    layer.addNode(onnx.MatMul, inputs),
    layer.addWeight("bias", [columnCount]),
  ]);
}

/**
 * `torch.nn.Linear`.
 * @param x The input, `[..., inFeatures]`.
 * @param outFeatures The last dimension of the output.
 * @param options The name, `bias` and `inFeatures`.
 */
export function linear(x: Tensor, outFeatures: DimLike, options: LinearOptions = {}): Tensor {
  return addLinear(new Layer("linear", x, options, ["bias", "inFeatures"]), x, outFeatures, options);
}

/**
 * `torch.nn.Embedding`.
 * @param x The integer indices.
 * @param numEmbeddings The number of rows in the table.
 * @param embeddingDim The length of each row.
 * @param options The name.
 */
export function embedding(
  x: Tensor,
  numEmbeddings: DimLike,
  embeddingDim: DimLike,
  options: LayerOptions = {},
): Tensor {
  const layer = new Layer("embedding", x, options);
  const shape = [
    layer.readCount("numEmbeddings", numEmbeddings),
    layer.readCount("embeddingDim", embeddingDim),
  ];
  return layer.addOutputNode(onnx.Gather, [layer.addWeight("weight", shape), x]);
}

/**
 * `torch.nn.LayerNorm` over the last axis.
 * @param x The input.
 * @param options The name.
 */
export function layerNorm(x: Tensor, options: LayerOptions = {}): Tensor {
  const layer = new Layer("layerNorm", x, options), width = layer.getDims(x, 1).slice(-1);
  const parameters = ["weight", "bias"].map((role) => layer.addWeight(role, width));
  return layer.addOutputNode(onnx.LayerNormalization, [x, ...parameters]);
}

/**
 * `torch.nn.RMSNorm` over the last axis.
 * @param x The input.
 * @param options The name.
 */
export function rmsNorm(x: Tensor, options: LayerOptions = {}): Tensor {
  const layer = new Layer("rmsNorm", x, options), width = layer.getDims(x, 1).slice(-1);
  layer.className = "RMSNorm";
  return layer.addOutputNode(onnx.RMSNormalization, [x, layer.addWeight("weight", width)]);
}

/**
 * `torch.matmul`.
 * @param a The left operand.
 * @param b The right operand.
 * @param options The name.
 */
export function matmul(a: Tensor, b: Tensor, options: LayerOptions = {}): Tensor {
  return new Layer("matmul", a, options).addOutputNode(onnx.MatMul, [a, b]);
}

/**
 * `torch.einsum`.
 * @param equation The subscripts, such as `btd,vd->btv`.
 * @param tensors The operands.
 * @param options The name.
 */
export function einsum(
  equation: string,
  tensors: readonly [Tensor, ...Tensor[]],
  options: LayerOptions = {},
): Tensor {
  if (!Array.isArray(tensors)) {
    throw createArgumentError("layers.einsum", "tensors", "an array of tensors", tensors);
  }
  return new Layer("einsum", tensors[0], options).addOutputNode(onnx.Einsum, tensors, { equation });
}
