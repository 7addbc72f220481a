/** The attributes and operands of ONNX's pooling ops, in the standard and in the contrib domains. */

import {
  type AttributeValues,
  bool,
  counts,
  defineOp,
  type InferenceContext,
  type NoAttributes,
  type Op,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { CHANNELS_FIRST } from "../../common/nn/data_layout.ts";
import { checkPoolPadding, definePoolOp, type PoolOperands } from "../../common/nn/pool_op.ts";
import { computeExtent, computeOutputSize, isSame, ONE } from "../../common/nn/window.ts";
import { requirePositiveDims } from "../../common/shape/constraints.ts";
import { readWindows, WINDOW_ATTRS } from "./window_attributes.ts";

export const POOL_ATTRS = { ...WINDOW_ATTRS, kernel_shape: counts(), ceil_mode: bool(false) };

/** The operands of a pooling of input 0. */
export function readPool(
  c: InferenceContext,
  attrs: AttributeValues<typeof POOL_ATTRS>,
  layout = CHANNELS_FIRST,
): PoolOperands {
  const { kernel_shape: kernel, pads } = attrs, windows = readWindows(c, kernel, attrs);
  const { firstSpatialAxis } = layout, rank = kernel.length;
  pads.forEach((pad, i) => checkPoolPadding(c, pad, kernel[i % rank]!, firstSpatialAxis + i % rank));
  return {
    input: c.input(0),
    layout,
    windows,
    computeSpatialDim(input, window, i) {
      const max = computeOutputSize(c, input, window, firstSpatialAxis + i);
      if (!isSame(window.padding) || computeExtent(window) === window.kernel) return max;
      return c.freshDim({
        name: "pooled",
        reason: "runtimes differ on whether auto_pad covers a dilation",
        max,
      });
    },
  };
}

/** Sets output 0 to `shape` and the optional output 1 to its indices. Input 0 must be nonempty past axis 0. */
export function setPoolOutputs(c: InferenceContext, shape: Shape): void {
  const { dims } = c.input(0);
  const reason = "only the batch axis of a pool's input can be empty";
  requirePositiveDims(c, dims?.slice(1), reason, { operand: 0, axis: 1 }, dims?.slice(0, 1));
  c.setOutput(0, shape);
  c.setOutput(1, c.output(0), "int64");
}

/** The shape function of a pooling over all spatial axes of input 0. */
export function inferGlobalPool(c: InferenceContext, layout = CHANNELS_FIRST): void {
  const input = c.withRankAtLeast(c.input(0), 3),
    channelAxis = input.dims && c.axis(layout.channelAxis, input.dims);
  setPoolOutputs(c, input.map((dim, axis) => axis === 0 || axis === channelAxis ? dim : ONE));
}

export const definePool = (name: string, layout = CHANNELS_FIRST): Op<typeof POOL_ATTRS> =>
  definePoolOp({
    name,
    attrs: POOL_ATTRS,
    readOperands: (c, attrs) => readPool(c, attrs, layout),
    setOutputs: setPoolOutputs,
    example: {
      inputs: { X: layout.isChannelsLast ? ["N", "H", "W", "C"] : ["N", "C", "H", "W"] },
      attrs: { kernel_shape: ["k", "k"], strides: ["s", "s"], pads: ["p", "p", "p", "p"] },
    },
  });

export const defineGlobalPool = (name: string): Op<NoAttributes> =>
  defineOp({ name, infer: (c) => inferGlobalPool(c), example: { inputs: { X: ["N", "C", "H", "W"] } } });
