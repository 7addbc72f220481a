/** Activations and broadcasting arithmetic. */

import { onnx } from "../../ops/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import type { Op } from "../rule/mod.ts";
import { Layer, type LayerOptions } from "./layer.ts";

function addActivation(kind: string, className: string, op: Op, x: Tensor, options: LayerOptions): Tensor {
  const layer = new Layer(kind, x, options);
  layer.className = className;
  return layer.addOutputNode(op, [x]);
}

/**
 * `torch.nn.ReLU`, or with `className` any other activation that preserves the shape.
 * @param x The input.
 * @param options The name.
 */
export function relu(x: Tensor, options: LayerOptions = {}): Tensor {
  return addActivation("relu", "ReLU", onnx.Relu, x, options);
}

/**
 * `torch.nn.GELU`.
 * @param x The input.
 * @param options The name.
 */
export function gelu(x: Tensor, options: LayerOptions = {}): Tensor {
  return addActivation("gelu", "GELU", onnx.Gelu, x, options);
}

/**
 * `torch.nn.Softmax` over the last axis.
 * @param x The input.
 * @param options The name.
 */
export function softmax(x: Tensor, options: LayerOptions = {}): Tensor {
  return addActivation("softmax", "Softmax", onnx.Softmax, x, options);
}

/**
 * `a + b`, with broadcasting.
 * @param a The left operand.
 * @param b The right operand.
 * @param options The name.
 */
export function add(a: Tensor, b: Tensor, options: LayerOptions = {}): Tensor {
  return new Layer("add", a, options).addOutputNode(onnx.Add, [a, b]);
}

/**
 * `a * b`, with broadcasting.
 * @param a The left operand.
 * @param b The right operand.
 * @param options The name.
 */
export function mul(a: Tensor, b: Tensor, options: LayerOptions = {}): Tensor {
  return new Layer("mul", a, options).addOutputNode(onnx.Mul, [a, b]);
}
