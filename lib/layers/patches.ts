/** Extracting the windows of an image as columns, and summing columns back into an image. */

import { computeOutputSize, createWindows } from "../../ops/common/nn/window.ts";
import { onnx } from "../../ops/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { counts, defineOp, sizes } from "../rule/mod.ts";
import { Layer, type PerAxis } from "./layer.ts";
import { multiplyDims } from "../../ops/common/dim_math/element_count.ts";
import { toWindowAttributes, WINDOW_OPTIONS, type WindowLayerOptions } from "./window.ts";

/** ONNX has only its inverse, Col2Im. The spatial axes are merged, so the receptive field downstream is unknown. */
const Im2Col = defineOp({
  name: "Im2Col",
  attrs: { kernel_shape: counts(), strides: counts(), dilations: counts(), pads: sizes() },
  infer(c, attrs) {
    const [batch, channels, ...spatial] = c.withRank(c.input(0), 4).dims, { kernel_shape, pads } = attrs;
    const positions = createWindows(kernel_shape, attrs, (i) => [pads[i]!, pads[i + 2]!])
      .map((window, i) => computeOutputSize(c, spatial[i]!, window, i + 2));
    c.setOutput(0, [batch, channels!.mul(c.numElements(kernel_shape)), multiplyDims(c, positions)]);
  },
  window: () => undefined,
});

/**
 * `torch.nn.Unfold`.
 * @param x The input, `[N, C, H, W]`.
 * @param kernelSize The window's dimensions.
 * @param options The name, `stride`, `padding` and `dilation`.
 */
export function unfold(x: Tensor, kernelSize: PerAxis, options: WindowLayerOptions = {}): Tensor {
  const layer = new Layer("unfold", x, options, WINDOW_OPTIONS);
  return layer.addOutputNode(Im2Col, [x], toWindowAttributes(layer, 2, kernelSize, options));
}

/**
 * `torch.nn.Fold`.
 * @param x The input, `[N, C*kernel elements, windows]`.
 * @param outputSize The spatial dimensions of the output.
 * @param kernelSize The window's dimensions.
 * @param options The name, `stride`, `padding` and `dilation`.
 */
export function fold(
  x: Tensor,
  outputSize: PerAxis,
  kernelSize: PerAxis,
  options: WindowLayerOptions = {},
): Tensor {
  const layer = new Layer("fold", x, options, WINDOW_OPTIONS);
  const { kernel_shape, ...attrs } = toWindowAttributes(layer, 2, kernelSize, options);
  const imageShape = layer.addConstant(layer.readCounts("outputSize", outputSize, 2));
  return layer.addOutputNode(onnx.Col2Im, [x, imageShape, layer.addConstant(kernel_shape)], attrs);
}
