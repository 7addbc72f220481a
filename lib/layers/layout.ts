/** Layers that only move, pad, split or concatenate data. */

import { ELLIPSIS, parsePattern, Rearrange } from "../../ops/common/shape/rearrange.ts";
import { onnx } from "../../ops/mod.ts";
import { checkRecord, createArgumentError, quote, suggestName } from "../base/mod.ts";
import type { Dim } from "../dim/mod.ts";
import { dim, type DimLike } from "../formula/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { isPaddingKeyword } from "../rule/mod.ts";
import { VariadicShape } from "../shape/mod.ts";
import { Layer, type LayerOptions } from "./layer.ts";
import { TorchPad } from "./pad_op.ts";

/** The options of `torch.nn.Flatten`. */
export interface FlattenOptions extends LayerOptions {
  /** 1 by default. */
  readonly startDim?: number;
  /** -1 by default. */
  readonly endDim?: number;
}

/** The options of `torch.nn.functional.pad`. */
export interface PadOptions extends LayerOptions {
  /** `"constant"` by default. */
  readonly mode?: "constant" | "reflect" | "replicate" | "circular";
}

/** For each mode, the prefix of PyTorch's class name. */
const PAD_MODES = {
  constant: "Constant",
  reflect: "Reflection",
  replicate: "Replication",
  circular: "Circular",
};

/** The maximum number of parts that one size may split an axis into. */
const MAX_PART_COUNT = 4096;

/**
 * `torch.nn.Flatten`.
 * @param x The input.
 * @param options The name and the range of axes.
 */
export function flatten(x: Tensor, options: FlattenOptions = {}): Tensor {
  const layer = new Layer("flatten", x, options, ["startDim", "endDim"]),
    inputShape = layer.getShape(x, 1),
    { dims } = inputShape,
    { startDim = 1, endDim = -1 } = options;
  const start = startDim < 0 ? startDim + dims.length : startDim;
  const end = endDim < 0 ? endDim + dims.length : endDim;
  if (start < 0 || start > end || end >= dims.length) {
    layer.fail(`its input, of rank ${dims.length}, has no axes from ${startDim} to ${endDim}`);
  }
  const isVariadic = inputShape instanceof VariadicShape;
  if (isVariadic && (startDim >= 0 || endDim >= 0 || start === 0)) {
    layer.fail(
      `it keeps the leading axes of ${inputShape} only if startDim and endDim are negative and after them`,
    );
  }
  const names = dims.map((_, axis) => isVariadic && axis === 0 ? "..." : `axis${axis}`);
  const output = names.toSpliced(start, end + 1 - start, `(${names.slice(start, end + 1).join(" ")})`);
  return layer.addOutputNode(Rearrange, [x], { pattern: `${names.join(" ")} -> ${output.join(" ")}` });
}

/**
 * `torch.cat`.
 * @param tensors The inputs.
 * @param axis The concatenation axis.
 * @param options The name.
 */
export function concat(
  tensors: readonly [Tensor, ...Tensor[]],
  axis = 0,
  options: LayerOptions = {},
): Tensor {
  if (!Array.isArray(tensors)) {
    throw createArgumentError("layers.concat", "tensors", "an array of tensors", tensors);
  }
  return new Layer("concat", tensors[0], options).addOutputNode(onnx.Concat, tensors, { axis });
}

/**
 * `torch.permute`.
 * @param x The input.
 * @param axes The input axis for each output axis.
 * @param options The name.
 */
export function permute(x: Tensor, axes: readonly number[], options: LayerOptions = {}): Tensor {
  if (!Array.isArray(axes)) throw createArgumentError("layers.permute", "axes", "an array of axes", axes);
  const perm = axes.map((axis) => axis < 0 ? axis + axes.length : axis);
  return new Layer("permute", x, options).addOutputNode(onnx.Transpose, [x], { perm });
}

/**
 * `torch.reshape`.
 * @param x The input.
 * @param shape The output dimensions, of which one may be -1.
 * @param options The name.
 */
export function reshape(x: Tensor, shape: readonly DimLike[], options: LayerOptions = {}): Tensor {
  const layer = new Layer("reshape", x, options);
  if (!Array.isArray(shape)) {
    throw createArgumentError("layers.reshape", "shape", "an array of dimensions", shape);
  }
  const target = shape.map((size) => dim(size)).map((size) =>
    size.isConstant ? size : layer.readCount("shape", size)
  );
  return layer.addOutputNode(onnx.Reshape, [x, layer.addConstant(target)], { allowzero: 1 });
}

/**
 * einops's `rearrange`.
 * @param x The input.
 * @param pattern The input's and the output's axes, such as `b t (h d) -> b h t d`.
 * @param sizes The dimensions of the named axes that the input does not determine.
 * @param options The name.
 */
export function rearrange(
  x: Tensor,
  pattern: string,
  sizes: Readonly<Record<string, DimLike>> = {},
  options: LayerOptions = {},
): Tensor {
  const layer = new Layer("rearrange", x, options);
  if (typeof pattern !== "string") {
    throw createArgumentError("layers.rearrange", "pattern", "a string", pattern);
  }
  checkRecord("layers.rearrange", "sizes", sizes, "{ h: 8 }");
  const groups = parsePattern(pattern).input.filter((group) => group !== ELLIPSIS), axes = Object.keys(sizes);
  const unusedName = axes.find((name) => !groups.flat().includes(name));
  if (unusedName !== undefined) {
    layer.fail(`the pattern has no axis ${quote(unusedName)}${suggestName(unusedName, groups.flat())}`);
  }
  for (const group of groups) {
    const unknownNames = group.filter((name) => !axes.includes(name));
    if (unknownNames.length > 1) layer.fail(`sizes must give all but one of ${unknownNames.join(", ")}`);
  }
  const axisDims = axes.map((name) => layer.readCount(`sizes.${name}`, sizes[name]!));
  return layer.addOutputNode(Rearrange, [x], { pattern, axes, sizes: axisDims });
}

/**
 * `torch.nn.PixelShuffle`.
 * @param x The input, `[..., C*r^2, H, W]`.
 * @param upscaleFactor `r`, the multiplier of the last two dimensions.
 * @param options The name.
 */
export function pixelShuffle(x: Tensor, upscaleFactor: DimLike, options: LayerOptions = {}): Tensor {
  const layer = new Layer("pixelShuffle", x, options),
    factor = layer.readCount("upscaleFactor", upscaleFactor);
  const pattern = "... (c i j) h w -> ... c (h i) (w j)";
  return layer.addOutputNode(Rearrange, [x], { pattern, axes: ["i", "j"], sizes: [factor, factor] });
}

/**
 * `torch.nn.PixelUnshuffle`.
 * @param x The input, `[..., C, H*r, W*r]`.
 * @param downscaleFactor `r`, the divisor of the last two dimensions.
 * @param options The name.
 */
export function pixelUnshuffle(x: Tensor, downscaleFactor: DimLike, options: LayerOptions = {}): Tensor {
  const layer = new Layer("pixelUnshuffle", x, options),
    factor = layer.readCount("downscaleFactor", downscaleFactor);
  const pattern = "... c (h i) (w j) -> ... (c i j) h w";
  return layer.addOutputNode(Rearrange, [x], { pattern, axes: ["i", "j"], sizes: [factor, factor] });
}

/**
 * `torch.nn.functional.pad`.
 * @param x The input.
 * @param padding The amounts before and after each axis, from the last axis backwards. A negative amount crops.
 * @param options The name and `mode`.
 */
export function pad(x: Tensor, padding: readonly DimLike[], options: PadOptions = {}): Tensor {
  const layer = new Layer("pad", x, options, ["mode"]), { mode = "constant" } = options;
  if (!Array.isArray(padding) || padding.length % 2 !== 0 || padding.some(isPaddingKeyword)) {
    layer.fail(`padding must be a list with two amounts for each padded axis, got ${quote(String(padding))}`);
  }
  if (!Object.hasOwn(PAD_MODES, mode)) {
    layer.fail(`there is no mode ${quote(String(mode))}${suggestName(String(mode), Object.keys(PAD_MODES))}`);
  }
  layer.className = `${PAD_MODES[mode]}Pad${padding.length / 2}d`;
  return layer.addOutputNode(TorchPad, [x], { padding, mode });
}

/** The parts of `partSize` that `axis` of `x` splits into. The last may be smaller. */
function computeParts(layer: Layer, x: Tensor, axis: number, partSize: Dim): Dim[] {
  const total = layer.getDims(x, axis < 0 ? -axis : axis + 1).at(axis)!;
  const partCount = total.ceilDiv(partSize).max(1).value ?? total.ceilDiv(partSize).value;
  if (partCount === undefined) {
    layer.fail(
      `the number of parts, ceil((${total})/(${partSize})), must be a constant; give a list of sizes`,
    );
  }
  if (partCount > MAX_PART_COUNT) layer.fail(`the limit is ${MAX_PART_COUNT} parts, got ${partCount}`);
  return [...new Array(partCount - 1).fill(partSize), total.sub(partSize.mul(partCount - 1))];
}

/**
 * `torch.split`.
 * @param x The input.
 * @param sizes The dimension of each part, or one dimension for all parts but the last.
 * @param axis The axis to split.
 * @param options The name.
 */
export function split(
  x: Tensor,
  sizes: DimLike | readonly DimLike[],
  axis = 0,
  options: LayerOptions = {},
): Tensor[] {
  const layer = new Layer("split", x, options);
  if (!Number.isInteger(axis)) throw createArgumentError("layers.split", "axis", "an integer", axis);
  const parts = Array.isArray(sizes)
    ? sizes
    : computeParts(layer, x, axis, layer.readCount("sizes", sizes as DimLike));
  if (parts.length === 0) layer.fail("sizes must have at least one entry");
  return layer.addMultiOutputNode(onnx.Split, [x, layer.addConstant(parts)], { axis }, parts.length);
}
