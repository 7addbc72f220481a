/** Normalizations: https://onnx.ai/onnx/operators/onnx__LayerNormalization.html */

import { count, defineOp, eq, int } from "../../../../lib/rule/mod.ts";
import {
  computeStatisticsShape,
  getNamedInputs,
  mergeChannelVectors,
  normalizeLayer,
  withChannelVectors,
} from "../../../common/nn/normalization.ts";
import { ONE } from "../../../common/nn/window.ts";
import { elementType } from "../../shared/element_type.ts";
import { defineSameShapeOp } from "../../../common/builders/elementwise.ts";
import { requireEqual } from "../../../common/shape/constraints.ts";
import { LogCumSumExp } from "../math/unary.ts";

/** Normalizes each channel over the batch. In training it also gives the statistics. */
export const BatchNormalization = defineOp({
  name: "BatchNormalization",
  requiredInputs: [0, 1, 2, 3, 4],
  attrs: { spatial: int(1) },
  infer(c, attrs) {
    // Before opset 7 the statistics are vectors whatever `spatial` is.
    const x = c.withRankAtLeast(c.input(0), 1), spatial = attrs.spatial || c.opset < 7;
    for (let i = 1; !spatial && i <= 4; i++) {
      c.merge(c.subshape(x, 1), c.input(i), "without spatial, each position must have its own statistics");
    }
    const vectors = spatial ? getNamedInputs(c, 1, "scale", "B", "input_mean", "input_var") : {};
    // An input of rank 1 has one channel.
    if (x.rank === 1) mergeChannelVectors(c, ONE, vectors);
    c.setOutput(0, x.rank === 1 ? x : withChannelVectors(c, x, 1, vectors));
    for (let i = 1; i < c.outputs.length; i++) c.setOutput(i, c.input(3), c.dtype(3));
  },
});

export const InstanceNormalization = defineOp({
  name: "InstanceNormalization",
  requiredInputs: [0, 1, 2],
  infer(c) {
    const x = c.withRankAtLeast(c.input(0), 3);
    c.setOutput(0, withChannelVectors(c, x, 1, getNamedInputs(c, 1, "scale", "B")));
  },
});

/** Normalizes groups of channels. Before opset 21, scale and bias have an element for each group. */
export const GroupNormalization = defineOp({
  name: "GroupNormalization",
  attrs: { num_groups: count() },
  infer(c, { num_groups }) {
    const x = c.withRankAtLeast(c.input(0), 2), channels = c.dim(x, 1);
    c.divide(channels, num_groups, "X axis 1 must be a multiple of num_groups");
    for (const i of [1, 2]) {
      const length = c.numElements(c.input(i)), expected = c.opset < 21 ? num_groups : channels;
      const options = { operand: i, axis: 0, unless: eq(length, 1) };
      requireEqual(c, length, expected, "scale and bias must fit X axis 1", options);
    }
    c.setOutput(0, x);
  },
  example: { inputs: { X: ["N", "C", "H", "W"], scale: ["C"], bias: ["C"] }, attrs: { num_groups: "G" } },
});

/** Normalizes the axes from `axis` on, and optionally gives their mean and inverse deviation. */
export const LayerNormalization = defineOp({
  name: "LayerNormalization",
  requiredInputs: [0, 1],
  attrs: { axis: int(-1), stash_type: elementType("float32") },
  infer(c, { axis, stash_type }) {
    const x = normalizeLayer(c, c.input(0), axis, getNamedInputs(c, 1, "scale", "bias"));
    // onnxruntime's own version of the op, before opset 17, lets the scale's type differ from the input's.
    c.setOutput(0, x, c.opset < 17 ? c.dtype(1) ?? null : c.dtype(0) ?? c.dtype(1));
    for (let i = 1; i < c.outputs.length; i++) c.setOutput(i, computeStatisticsShape(c, x, axis), stash_type);
  },
  example: { inputs: { X: ["B", "T", "D"], Scale: ["D"] }, outputs: 3 },
});

/** Divides the axes from `axis` on by their root mean square. */
export const RMSNormalization = defineOp({
  name: "RMSNormalization",
  attrs: { axis: int(-1) },
  infer: (c, { axis }) =>
    c.setOutput(0, normalizeLayer(c, c.input(0), axis, getNamedInputs(c, 1, "scale", "bias")), c.dtype(1)),
});

/** Divides one axis by its p-norm. Like LogCumSumExp, it checks `axis` and keeps the shape. */
export const LpNormalization = { ...LogCumSumExp, name: "LpNormalization", attrs: { axis: int(-1) } };

export const MeanVarianceNormalization = defineSameShapeOp("MeanVarianceNormalization");

/** Normalizes each element by its neighbours among the channels. onnxruntime accepts only rank 4. */
export const LRN = defineOp({
  name: "LRN",
  infer: (c) => c.setOutput(0, c.withRank(c.input(0), 4)),
});
