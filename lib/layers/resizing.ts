/** Layers whose output dimensions are given explicitly or by a scale factor. */

import { onnx } from "../../ops/mod.ts";
import type { DimLike } from "../formula/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { counts, defineOp } from "../rule/mod.ts";
import { Layer, type LayerOptions, type PerAxis } from "./layer.ts";

/** The options of `torch.nn.Upsample`; give one of the two. */
export interface UpsampleOptions extends LayerOptions {
  /** The multiplier of the spatial dimensions. */
  readonly scaleFactor?: PerAxis;
  /** The spatial dimensions of the output. */
  readonly size?: PerAxis;
}

/** ONNX has no such op. Its window size varies, so the receptive field downstream is unknown. */
const AdaptivePool = defineOp({
  name: "AdaptivePool",
  attrs: { sizes: counts() },
  infer: (c, { sizes }) => c.setOutput(0, c.concatenate(c.subshape(c.input(0), 0, 2), sizes)),
  window: () => undefined,
});

/**
 * `torch.nn.AdaptiveAvgPool2d`, or its 1-D or 3-D form.
 * @param x The input, `[N, C, ...]`.
 * @param outputSize The spatial dimensions of the output; `null` keeps the input's.
 * @param options The name.
 */
export function adaptivePool(
  x: Tensor,
  outputSize: DimLike | readonly (DimLike | null)[] = 1,
  options: LayerOptions = {},
): Tensor {
  const layer = new Layer("pool", x, options), spatial = layer.getDims(x, 3).slice(2);
  const sizes = layer.expandPerAxis<DimLike | null>("the output's size", outputSize, spatial.length)
    .map((size, axis) => size ?? spatial[axis]!);
  layer.className = `AdaptiveAvgPool${spatial.length}d`;
  return sizes.every((size) => size === 1)
    ? layer.addOutputNode(onnx.GlobalAveragePool, [x])
    : layer.addOutputNode(AdaptivePool, [x], { sizes });
}

/** PyTorch scales in float64, where ONNX's own scales are float32: 90 times 0.7 is 62 in one and 63 in the other. */
function addScaledDims(layer: Layer, x: Tensor, scales: readonly number[]): Tensor {
  const sizes = layer.addNode(onnx.Cast, [layer.addNode(onnx.Shape, [x], { start: 2 })], { to: "float64" });
  const product = layer.addNode(onnx.Mul, [sizes, layer.addConstant(scales, "float64")]);
  return layer.addNode(onnx.Cast, [product], { to: "int64" });
}

/**
 * `torch.nn.Upsample`.
 * @param x The input, `[N, C, ...]`.
 * @param options The name, and either `size` or `scaleFactor`.
 */
export function upsample(x: Tensor, options: UpsampleOptions): Tensor {
  const layer = new Layer("upsample", x, options, ["size", "scaleFactor"]);
  const spatial = layer.getDims(x, 3).slice(2), { size, scaleFactor } = options;
  if ((size === undefined) === (scaleFactor === undefined)) layer.fail("give either size or scaleFactor");
  const label = size === undefined ? "scaleFactor" : "size";
  const given = layer.expandPerAxis<DimLike>(label, size ?? scaleFactor!, spatial.length);
  const sizes = size !== undefined
    ? layer.addConstant(layer.readCounts(label, given, spatial.length))
    : given.every((scale) => typeof scale === "number")
    ? addScaledDims(layer, x, given)
    : layer.addConstant(spatial.map((size, axis) => size.mul(layer.readCount(label, given[axis]!))));
  const axes = spatial.map((_, i) => i + 2);
  return layer.addOutputNode(onnx.Resize, [x, undefined, undefined, sizes], { axes });
}
