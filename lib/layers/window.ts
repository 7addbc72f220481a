/** PyTorch's sliding-window arguments as ONNX attributes. */

import { quote } from "../base/mod.ts";
import type { Dim } from "../dim/mod.ts";
import type { DimLike } from "../formula/mod.ts";
import { isPaddingKeyword } from "../rule/mod.ts";
import type { Layer, LayerOptions, PerAxis } from "./layer.ts";

/** Sliding-window options, as in `torch.nn.Conv2d`. */
export interface WindowLayerOptions extends LayerOptions {
  /** 1 by default; for a pool, the kernel's size. */
  readonly stride?: PerAxis;
  /** Added on both sides; 0 by default, as is `"valid"`. `conv` also takes `"same"` and `"causal"`. */
  readonly padding?: PerAxis;
  /** 1 by default. */
  readonly dilation?: PerAxis;
}

export const WINDOW_OPTIONS = ["stride", "padding", "dilation"];

type WindowAttributes = Record<"kernel_shape" | "strides" | "pads" | "dilations", readonly DimLike[]>;

/** The padding before and after one axis. `overlap` is the window's extent minus 1. */
function resolvePadding(
  layer: Layer,
  padding: DimLike,
  overlap: Dim,
  stride: Dim,
  isConv: boolean,
): DimLike[] {
  if (!isPaddingKeyword(padding)) return [padding, padding];
  const keyword = padding.trim().toLowerCase();
  if (keyword === "valid") return [0, 0];
  if (keyword !== "same" && keyword !== "causal") {
    const keywords = isConv ? '"valid", "same" or "causal"' : 'or "valid"';
    layer.fail(`padding must be an integer, a formula, ${keywords}, got ${quote(padding)}`);
  }
  if (!isConv) layer.fail(`only conv takes padding "${keyword}"`);
  if (keyword === "causal") return [overlap, 0];
  if (stride.value !== 1) layer.fail('padding "same" needs a stride of 1');
  return [overlap.floorDiv(2), overlap.ceilDiv(2)];
}

/** The attributes of a window over `axisCount` axes. `isConv` allows the padding `"same"` and `"causal"`. */
export function toWindowAttributes(
  layer: Layer,
  axisCount: number,
  kernel: PerAxis,
  { stride = 1, padding = 0, dilation = 1 }: WindowLayerOptions,
  isConv = false,
): WindowAttributes {
  const kernel_shape = layer.readCounts("kernelSize", kernel, axisCount);
  const strides = layer.readCounts("stride", stride, axisCount);
  const dilations = layer.readCounts("dilation", dilation, axisCount);
  const pairs = layer.expandPerAxis<DimLike>("padding", padding, axisCount).map((amount, axis) =>
    resolvePadding(layer, amount, kernel_shape[axis]!.sub(1).mul(dilations[axis]!), strides[axis]!, isConv)
  );
  return {
    kernel_shape,
    strides,
    dilations,
    pads: [0, 1].flatMap((side) => pairs.map((pair) => pair[side]!)),
  };
}
