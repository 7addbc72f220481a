/** Losses: https://onnx.ai/onnx/operators/onnx__SoftmaxCrossEntropyLoss.html */

import { defineOp, oneOf } from "../../../../lib/rule/mod.ts";
import { requireAtLeast } from "../../../common/shape/constraints.ts";
import { readVectorLength } from "../../../common/shape/operands.ts";

/** The negated score of each sample's label, or their mean or sum. */
export const NegativeLogLikelihoodLoss = defineOp({
  name: "NegativeLogLikelihoodLoss",
  attrs: { reduction: oneOf("mean", "sum", "none") },
  infer(c, { reduction }) {
    const scores = c.withRankAtLeast(c.input(0), 2);
    const samples = c.concatenate(c.subshape(scores, 0, 1), c.subshape(scores, 2));
    const labels = c.merge(samples, c.input(1), "each sample must have a label");
    if (scores.dims && c.hasInput(2)) {
      // The labels index the weights, so onnxruntime ignores further elements.
      requireAtLeast(c, readVectorLength(c, 2), scores.dims[1]!, "weight axis 0 must cover each class");
    }
    c.setOutput(0, reduction === "none" ? labels : c.scalar());
    c.setOutput(1, scores);
  },
  example: { inputs: { scores: ["N", "C", "T"], labels: ["N", "T"] }, attrs: { reduction: "none" } },
});

/** The same after a softmax, and optionally the log probabilities. */
export const SoftmaxCrossEntropyLoss = { ...NegativeLogLikelihoodLoss, name: "SoftmaxCrossEntropyLoss" };
