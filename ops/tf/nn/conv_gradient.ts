/** Gradients of convolutions: https://www.tensorflow.org/api_docs/python/tf/raw_ops/Conv2DBackpropInput */

import {
  defineOp,
  type InferenceContext,
  oneOf,
  type Op,
  type RuleInput,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { computeConvCost, computeConvShape, getConvWindowAxes } from "../../common/nn/conv_op.ts";
import { type ConvAttrs, readConv } from "./conv_shared.ts";
import { FORMAT_3D, LAYOUTS, WINDOW_ATTRS } from "./formats.ts";

/** The gradients have no vectorized formats. */
const FORMAT_2D = oneOf("NHWC", "NCHW");

type Format = typeof FORMAT_2D | typeof FORMAT_3D;
type Gradient<F extends Format> = Op<typeof WINDOW_ATTRS & { data_format: F }>;

/** Reads the shape of the operand at input `i`: from a tensor of that shape, or from a vector of dimensions. */
type ShapeReader = (c: InferenceContext, i: number, attrs: ConvAttrs) => Shape;

const readShape: ShapeReader = (c, i) => c.input(i);
const readSizes: ShapeReader = (c, i) => c.shapeFromTensor(i);

/** `input_sizes` may also hold only the height and the width. */
const readImageSizes: ShapeReader = (c, i, { data_format }) => {
  const shape = c.shapeFromTensor(i), layout = LAYOUTS[data_format];
  if (shape.dims?.length !== 2) return shape;
  const { batch } = layout.split(c, c.input(2), 2), channels = c.dim(c.withRank(c.input(1), 4), 2);
  return layout.join(c, { batch, channels, spatial: shape.dims });
};

/** Defines the gradient of the `Input` or the `Filter`, as `name` says. Input 2 must have the convolution's output shape. */
function defineGradient<F extends Format>(name: string, data_format: F, read: ShapeReader): Gradient<F> {
  const axes = data_format === FORMAT_2D ? ["H", "W"] : ["D", "H", "W"],
    index = name.includes("Input") ? 0 : 1;
  const groups = name.startsWith("Depthwise") ? "depthwise" : "inferred";
  const [input, filter] = [["N", ...axes, "C"], [...axes.map(() => "k"), "C", "K"]]
    .map((dims, i): RuleInput => i === index && read !== readShape ? { values: dims } : dims);
  const op = defineOp({
    name,
    attrs: { ...WINDOW_ATTRS, data_format: data_format as Format },
    infer(c, attrs) {
      const [x, w] = [0, 1].map((i) =>
        c.withRank(i === index ? read(c, i, attrs) : c.input(i), axes.length + 2)
      );
      const forward = computeConvShape(c, readConv(c, attrs, groups, x, w));
      const reason = "the convolution of the input must give the gradient's shape";
      const merged = c.merge(forward, c.input(2), reason);
      c.setOutput(0, index === 0 ? c.replaceDim(x!, 0, c.dim(merged, 0)) : w!, c.dtype(2) ?? null);
    },
    cost: (c, attrs) =>
      computeConvCost(c, LAYOUTS[attrs.data_format], c.input(2), index === 0 ? c.input(1) : c.output(0)),
    window(c, attrs) {
      if (index === 1) return undefined;
      const windowAxes = getConvWindowAxes({ ...readConv(c, attrs), isTransposed: true });
      return windowAxes?.map((axis) => ({ ...axis, input: 2 }));
    },
    example: {
      inputs: { input, filter, out_backprop: ["N", ...axes.map((axis) => axis.toLowerCase()), "K"] },
      attrs: { strides: [1, ...axes.map(() => "s"), 1] },
    },
  });
  return op as Gradient<F>;
}

// The gradient of a convolution's input is a transposed convolution.
export const Conv2DBackpropInput = defineGradient("Conv2DBackpropInput", FORMAT_2D, readImageSizes);
export const Conv2DBackpropInputV2 = defineGradient("Conv2DBackpropInputV2", FORMAT_2D, readShape);
export const Conv2DBackpropFilter = defineGradient("Conv2DBackpropFilter", FORMAT_2D, readSizes);
export const Conv2DBackpropFilterV2 = defineGradient("Conv2DBackpropFilterV2", FORMAT_2D, readShape);
export const Conv3DBackpropInput = defineGradient("Conv3DBackpropInput", FORMAT_3D, readShape);
export const Conv3DBackpropInputV2 = defineGradient("Conv3DBackpropInputV2", FORMAT_3D, readSizes);
export const Conv3DBackpropFilter = defineGradient("Conv3DBackpropFilter", FORMAT_3D, readShape);
export const Conv3DBackpropFilterV2 = defineGradient("Conv3DBackpropFilterV2", FORMAT_3D, readSizes);
export const DepthwiseConv2dNativeBackpropInput = defineGradient(
  "DepthwiseConv2dNativeBackpropInput",
  FORMAT_2D,
  readSizes,
);
export const DepthwiseConv2dNativeBackpropFilter = defineGradient(
  "DepthwiseConv2dNativeBackpropFilter",
  FORMAT_2D,
  readSizes,
);
