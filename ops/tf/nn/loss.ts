/** Losses: https://www.tensorflow.org/api_docs/python/tf/raw_ops/SoftmaxCrossEntropyWithLogits */

import { defineOp, type InferenceContext, type RankedShape } from "../../../lib/rule/mod.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { readVectorLength } from "../../common/shape/operands.ts";

function setLosses(c: InferenceContext, logits: RankedShape, batchAxis = 0): void {
  c.setOutput(0, [logits.dims[batchAxis]]);
  c.setOutput(1, logits);
}

/** Each row's cross entropy against a distribution, and its gradient. */
export const SoftmaxCrossEntropyWithLogits = defineOp({
  name: "SoftmaxCrossEntropyWithLogits",
  outputs: () => 2,
  infer: (c) => setLosses(c, c.withRank(broadcast(c, c.input(0), c.input(1)), 2)),
  example: { inputs: { features: ["N", "C"], labels: ["N", "C"] } },
});

/** Each row's cross entropy against a label, and its gradient. */
export const SparseSoftmaxCrossEntropyWithLogits = defineOp({
  name: "SparseSoftmaxCrossEntropyWithLogits",
  outputs: () => 2,
  infer(c) {
    const logits = c.withRank(c.input(0), 2);
    expectInput(c, 1, [logits.dims[0]!], "each sample must have a label");
    c.requireElements(1, 0, logits.dims[1]!.sub(1), "a label must be one of the classes");
    setLosses(c, logits);
  },
  example: { inputs: { features: ["N", "C"], labels: ["N"] } },
});

/** Each sequence's connectionist temporal classification loss, and its gradient. */
export const CTCLoss = defineOp({
  name: "CTCLoss",
  outputs: () => 2,
  infer(c) {
    const logits = c.withRank(c.input(0), 3);
    expectInput(c, 1, [readVectorLength(c, 2), 2], "each label must have a position");
    expectInput(c, 3, [logits.dims[1]!], "each sequence must have a length");
    setLosses(c, logits, 1);
  },
  example: {
    inputs: {
      inputs: ["T", "N", "C"],
      labels_indices: ["L", 2],
      labels_values: ["L"],
      sequence_length: ["N"],
    },
  },
});

/** `CTCLoss`, with the blank as the first label. */
export const CTCLossV2 = { ...CTCLoss, name: "CTCLossV2" };

export const L2Loss = defineOp({
  name: "L2Loss",
  infer: (c) => c.setOutput(0, c.scalar()),
  example: { inputs: { t: ["N", "C"] } },
});
