/** Normalizations, most of them fused with the sum of a skip connection. */

import { bool, count, defineOp, eq, type NoAttributes, type Op } from "../../../lib/rule/mod.ts";
import { defineSameShapeOp } from "../../common/builders/elementwise.ts";
import {
  computeStatisticsShape,
  getNamedInputs,
  mergeChannelVectors,
} from "../../common/nn/normalization.ts";
import { expectShape, requirePositive } from "./operands.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";

const defineSkipNorm = (name: string, ...vectorNames: string[]): Op<NoAttributes> =>
  defineOp({
    name,
    requiredInputs: [0, 1, 2],
    infer(c) {
      const x = readRankBetween(c, 0, 2, 3);
      const skip = readRankBetween(c, 1, 2, x.rank ?? 3);
      requirePositive(c, { hidden_size: x.dims?.at(-1) }, 0);
      // The kernel repeats the skip connection along the batch axis, whatever its own batch size is.
      if (x.dims && skip.rank === 3) {
        const unless = eq(x.dims[0]!, 0);
        requireAtLeast(c, skip.at(0)!, 1, "skip must not be empty unless input is", {
          operand: 1,
          axis: 0,
          unless,
        });
      }
      for (const axis of x.dims && skip.dims ? [-2, -1] : []) {
        c.merge(c.dim(x, axis), c.dim(skip, axis), "skip must cover each token", { operand: 1, axis });
      }
      mergeChannelVectors(c, c.dim(x, -1), getNamedInputs(c, 2, ...vectorNames));
      for (const i of [0, 3]) c.setOutput(i, x);
      for (const i of [1, 2]) c.setOutput(i, computeStatisticsShape(c, x, -1), "float32");
    },
    example: { inputs: { input: ["B", "T", "D"], skip: ["B", "T", "D"], gamma: ["D"] }, outputs: 4 },
  });

/** Normalizes the last axis of a sum, and optionally gives its statistics and the sum itself. */
export const SkipLayerNormalization = defineSkipNorm("SkipLayerNormalization", "gamma", "beta", "bias");
/** The same by the root mean square. */
export const SkipSimplifiedLayerNormalization = defineSkipNorm(
  "SkipSimplifiedLayerNormalization",
  "gamma",
  "bias",
);

/** Normalizes groups of channels, which come last by default. */
export const GroupNorm = defineOp({
  name: "GroupNorm",
  requiredInputs: [0, 1, 2],
  attrs: { groups: count(), channels_last: bool(true) },
  infer(c, { groups, channels_last }) {
    const x = c.withRank(c.input(0), 4), vectors = getNamedInputs(c, 1, "gamma", "beta");
    const channels = mergeChannelVectors(c, c.dim(x, channels_last ? 3 : 1), vectors);
    c.divide(channels, groups, `X axis ${channels_last ? 3 : 1} must be a multiple of groups`);
    for (const i of [0, 1]) c.setOutput(i, x);
  },
  example: { inputs: { X: ["N", "H", "W", "C"], gamma: ["C"], beta: ["C"] }, attrs: { groups: "G" } },
});

/** The same for a sum, which it optionally gives too. */
export const SkipGroupNorm = { ...GroupNorm, name: "SkipGroupNorm", requiredInputs: [0, 1, 2, 3] };

/** Normalizes by the root mean square, and multiplies by a gate. */
export const GatedRMSNorm = defineOp({
  name: "GatedRMSNorm",
  requiredInputs: [0, 1, 2],
  infer(c) {
    const { dims } = c.withRankAtLeast(c.input(0), 1), scale = c.inputs[1]?.shape.dims;
    c.setOutput(0, c.input(0));
    if (!dims) return;
    if (scale) {
      c.divide(dims.at(-1)!, c.numElements(scale), "X axis -1 must be a multiple of the length of scale");
    }
    expectShape(c, 2, "gate", dims);
  },
});
export const QOrderedLayerNormalization = {
  ...defineSameShapeOp("QOrderedLayerNormalization"),
  requiredInputs: [0, 1, 2, 4],
};
