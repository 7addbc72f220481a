/** Pooling: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import {
  type AttributeValues,
  counts,
  defineOp,
  type DType,
  type InferenceContext,
  oneOf,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { CHANNELS_FIRST } from "../../common/nn/data_layout.ts";
import { definePoolOp, type PoolOperands } from "../../common/nn/pool_op.ts";
import { computeExtent, computeOutputSize, isSame, ZERO } from "../../common/nn/window.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";
import { readShapeVector } from "../../common/shape/operands.ts";
import { openvinoType } from "../shared/element_type.ts";
import { readWindows, WINDOW_ATTRS } from "../shared/window_attributes.ts";

const POOL_ATTRS = { ...WINDOW_ATTRS, kernel: counts(), rounding_type: oneOf("floor", "ceil", "ceil_torch") };
const data = ["N", "C", "H", "W"];
const example = {
  inputs: { data },
  attrs: { kernel: ["k", "k"], strides: ["s", "s"], pads_begin: ["p", "p"], pads_end: ["p", "p"] },
};

function readPool(c: InferenceContext, attrs: AttributeValues<typeof POOL_ATTRS>): PoolOperands {
  const { kernel, rounding_type: rounding } = attrs;
  return {
    input: c.input(0),
    layout: CHANNELS_FIRST,
    windows: readWindows(c, kernel, attrs),
    computeSpatialDim(input, window, i) {
      const floored = computeOutputSize(c, input, window, i + 2), { padding, stride } = window;
      if (rounding === "floor" || rounding === "ceil_torch" && isSame(padding)) return floored;
      // Unlike in other frameworks, a window must fit before rounding, and `ceil` keeps one that starts in the padding.
      const [before, after] = typeof padding === "string" ? [ZERO, ZERO] : padding;
      const lastIndex = input.add(before).add(after).sub(computeExtent(window)).ceilDiv(stride);
      if (isSame(padding)) return c.max(floored, lastIndex.add(1));
      if (rounding === "ceil") return lastIndex.add(1);
      return c.max(c.min(lastIndex.add(1), input.add(before).ceilDiv(stride)), lastIndex);
    },
  };
}

/** Sets output 0 to `shape`, and output 1 to as many indices. */
function setPooled(c: InferenceContext, shape: Shape, indexType: DType): void {
  c.setOutput(0, shape);
  c.setOutput(1, shape, indexType);
}

/** The maximum of each window and, from opset 8, its index. */
export const MaxPool = definePoolOp({
  name: "MaxPool",
  attrs: { ...POOL_ATTRS, index_element_type: openvinoType("i64") },
  readOperands: readPool,
  setOutputs: (c, shape, attrs) => setPooled(c, shape, attrs.index_element_type),
  example,
});

export const AvgPool = definePoolOp({ name: "AvgPool", attrs: POOL_ATTRS, readOperands: readPool, example });

function computeAdaptiveShape(c: InferenceContext): Shape {
  const input = readRankBetween(c, 0, 3, 5), spatial = readShapeVector(c, 1);
  const rank = input.rank ?? (spatial.dims && spatial.dims.length + 2);
  if (rank === undefined) return input;
  return c.concatenate(c.subshape(c.withRank(input, rank), 0, 2), c.withRank(spatial, rank - 2, 1));
}

const adaptiveExample = { inputs: { data, output_shape: { values: ["h", "w"] } } };

/** Averages to the spatial dimensions in input 1. */
export const AdaptiveAvgPool = defineOp({
  name: "AdaptiveAvgPool",
  infer: (c) => c.setOutput(0, computeAdaptiveShape(c)),
  example: adaptiveExample,
});

/** The maxima for the spatial dimensions in input 1, and their indices. */
export const AdaptiveMaxPool = defineOp({
  name: "AdaptiveMaxPool",
  attrs: { index_element_type: openvinoType("i64") },
  outputs: () => 2,
  infer: (c, attrs) => setPooled(c, computeAdaptiveShape(c), attrs.index_element_type),
  example: adaptiveExample,
});
