/** Gradients of pools: https://www.tensorflow.org/api_docs/python/tf/raw_ops/MaxPoolGrad */

import { defineOp, type NoAttributes, type Op } from "../../../lib/rule/mod.ts";

const defineAvgPoolGradient = (name: string, axes: string[]): Op<NoAttributes> =>
  defineOp({
    name,
    infer: (c) => c.setOutput(0, c.withRank(c.shapeFromTensor(0), axes.length, 0), c.dtype(1) ?? null),
    example: { inputs: { orig_input_shape: { values: axes }, grad: null } },
  });

/** The pool's input comes first, and then two tensors like its result. */
const defineMaxPoolGradient = (name: string, rank: number): Op<NoAttributes> =>
  defineOp({
    name,
    infer(c) {
      if (c.hasInput(2)) {
        c.withRank(c.merge(c.input(1), c.input(2), "the gradient must match the pool's result"), rank);
      }
      c.setOutput(0, c.withRank(c.input(0), rank));
    },
  });

export const AvgPoolGrad = defineAvgPoolGradient("AvgPoolGrad", ["N", "H", "W", "C"]);
export const AvgPool3DGrad = defineAvgPoolGradient("AvgPool3DGrad", ["N", "D", "H", "W", "C"]);
export const MaxPoolGrad = defineMaxPoolGradient("MaxPoolGrad", 4);
export const MaxPoolGradV2 = defineMaxPoolGradient("MaxPoolGradV2", 4);
export const MaxPoolGradWithArgmax = defineMaxPoolGradient("MaxPoolGradWithArgmax", 4);
export const MaxPool3DGrad = defineMaxPoolGradient("MaxPool3DGrad", 5);
