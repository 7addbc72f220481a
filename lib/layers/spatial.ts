/** Layers on `[N, C, ...]`, with any number of spatial axes. */

import { onnx } from "../../ops/mod.ts";
import type { Dim } from "../dim/mod.ts";
import { dim, type DimLike } from "../formula/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { Layer, type LayerOptions, type PerAxis } from "./layer.ts";
import { toWindowAttributes, WINDOW_OPTIONS, type WindowLayerOptions } from "./window.ts";

/** The options of `torch.nn.Conv2d`. */
export interface ConvOptions extends WindowLayerOptions {
  /** 1 by default. */
  readonly groups?: DimLike;
  /** True by default. */
  readonly bias?: boolean;
  /** The input's channel count by default. */
  readonly inChannels?: DimLike;
}

/** The options of `torch.nn.ConvTranspose2d`. */
export interface ConvTransposeOptions extends ConvOptions {
  /** Added on one side of the output; 0 by default. */
  readonly outputPadding?: PerAxis;
}

/** The options of `torch.nn.MaxPool2d`. */
export interface PoolOptions extends WindowLayerOptions {
  /** `"max"` by default. */
  readonly kind?: "max" | "average";
  /** Rounds the output's size up. */
  readonly ceilMode?: boolean;
}

const CONV_OPTIONS = [...WINDOW_OPTIONS, "groups", "bias", "inChannels"];

function divideChannels(layer: Layer, channels: DimLike, groups: DimLike): Dim {
  const [all, count] = [dim(channels), layer.readCount("groups", groups)];
  if (all.mod(count).is("==", 0) === false) {
    layer.fail(`${all} channels do not make ${count} groups`);
  }
  return all.floorDiv(count);
}

/**
 * `torch.nn.Conv1d`, `Conv2d` or `Conv3d`, by the input's rank.
 * @param x The input, `[N, C, ...]`.
 * @param outChannels The channel count of the output.
 * @param kernelSize The window's dimensions.
 * @param options The name and PyTorch's other arguments.
 */
export function conv(
  x: Tensor,
  outChannels: DimLike,
  kernelSize: PerAxis,
  options: ConvOptions = {},
): Tensor {
  const layer = new Layer("conv", x, options, CONV_OPTIONS), [, channels, ...spatial] = layer.getDims(x, 3);
  const { groups = 1, bias = true, inChannels = channels! } = options;
  const window = toWindowAttributes(layer, spatial.length, kernelSize, options, true);
  layer.className = `Conv${spatial.length}d`;
  const weightShape = [
    layer.readCount("outChannels", outChannels),
    divideChannels(layer, inChannels, groups),
    ...window.kernel_shape,
  ];
  const inputs = [
    x,
    layer.addWeight("weight", weightShape),
    bias ? layer.addWeight("bias", [outChannels]) : undefined,
  ];
  return layer.addOutputNode(onnx.Conv, inputs, { ...window, group: groups });
}

/**
 * `torch.nn.ConvTranspose1d`, `2d` or `3d`, by the input's rank.
 * @param x The input, `[N, C, ...]`.
 * @param outChannels The channel count of the output.
 * @param kernelSize The window's dimensions.
 * @param options The name and PyTorch's other arguments.
 */
export function convTranspose(
  x: Tensor,
  outChannels: DimLike,
  kernelSize: PerAxis,
  options: ConvTransposeOptions = {},
): Tensor {
  const layer = new Layer("convTranspose", x, options, [...CONV_OPTIONS, "outputPadding"]),
    [, channels, ...spatial] = layer.getDims(x, 3);
  const { groups = 1, bias = true, inChannels = channels!, outputPadding = 0 } = options;
  layer.className = `ConvTranspose${spatial.length}d`;
  const window = toWindowAttributes(layer, spatial.length, kernelSize, options);
  const weightShape = [
    inChannels,
    divideChannels(layer, layer.readCount("outChannels", outChannels), groups),
    ...window.kernel_shape,
  ];
  const inputs = [
    x,
    layer.addWeight("weight", weightShape),
    bias ? layer.addWeight("bias", [outChannels]) : undefined,
  ];
  const output_padding = layer.expandPerAxis("outputPadding", outputPadding, spatial.length);
  return layer.addOutputNode(onnx.ConvTranspose, inputs, { ...window, output_padding, group: groups });
}

/**
 * `torch.nn.MaxPool2d` or `AvgPool2d`, or their 1-D or 3-D forms.
 * @param x The input, `[N, C, ...]`.
 * @param kernelSize The window's dimensions.
 * @param options The name, `kind` and PyTorch's other arguments.
 */
export function pool(x: Tensor, kernelSize: PerAxis, options: PoolOptions = {}): Tensor {
  const layer = new Layer("pool", x, options, [...WINDOW_OPTIONS, "kind", "ceilMode"]),
    { kind = "max", ceilMode = false, stride = kernelSize } = options;
  if (kind !== "max" && kind !== "average") layer.fail(`its kind must be "max" or "average"`);
  const window = toWindowAttributes(layer, layer.getDims(x, 3).length - 2, kernelSize, {
    ...options,
    stride,
  });
  if (window.kernel_shape.some((k, axis) => dim(window.pads[axis]!).mul(2).is(">", dim(k)))) {
    layer.fail("the padding must be at most half the kernel's size");
  }
  layer.className = `${kind === "max" ? "Max" : "Avg"}Pool${window.kernel_shape.length}d`;
  const attrs = { ...window, ceil_mode: ceilMode };
  return kind === "max"
    ? layer.addOutputNode(onnx.MaxPool, [x], attrs)
    : layer.addOutputNode(onnx.AveragePool, [x], attrs);
}

/**
 * `torch.nn.BatchNorm2d`, or its 1-D or 3-D form.
 * @param x The input, `[N, C, ...]`.
 * @param options The name.
 */
export function batchNorm(x: Tensor, options: LayerOptions = {}): Tensor {
  const layer = new Layer("batchNorm", x, options), [, channels, ...spatial] = layer.getDims(x, 2);
  layer.className = `BatchNorm${spatial.length || 1}d`;
  const [scale, bias] = ["weight", "bias"].map((role) => layer.addWeight(role, [channels!]));
  // The running mean and variance have the same shape, and PyTorch does not count them as parameters.
  return layer.addOutputNode(onnx.BatchNormalization, [x, scale, bias, scale, bias]);
}
