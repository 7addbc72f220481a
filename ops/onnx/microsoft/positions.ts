/** The positions of tokens: relative biases and the removal of padding. */

import { count, defineOp } from "../../../lib/rule/mod.ts";
import { getTokenDims } from "./operands.ts";

/** T5's bias of the scores, from a table of distances for each head. */
export const RelativePositionBias = defineOp({
  name: "RelativePositionBias",
  infer: (c) => c.setOutput(0, [1, c.withRank(c.input(0), 2).dims[1], c.sizeFrom(1), c.sizeFrom(2)]),
  example: {
    inputs: { bias_table: ["K", "H"], query_length: { values: "T" }, key_length: { values: "T" } },
  },
});

/** A bias of the scores that each query gates. Packed queries come with their offsets `[B, T]`. */
export const GatedRelativePositionBias = defineOp({
  name: "GatedRelativePositionBias",
  requiredInputs: [0, 1, 2, 3, 4, 5],
  attrs: { num_heads: count() },
  infer(c, { num_heads }) {
    const [batch, length] = c.hasInput(6) ? c.withRank(c.input(6), 2).dims : getTokenDims(c, 0);
    c.setOutput(0, [batch, num_heads, length, length]);
  },
  example: { inputs: { query_layer: ["B", "T", "H*D"] }, attrs: { num_heads: "H" } },
});

/** The tokens of all sequences without their padding, their offsets, and the sequences' lengths. */
export const RemovePadding = defineOp({
  name: "RemovePadding",
  requiredInputs: [0, 1],
  outputs: () => 4,
  infer(c) {
    const [batch, length, hidden] = getTokenDims(c, 0),
      reason = "it is the number of tokens that are not padding";
    c.setOutput(0, [c.freshDim({ name: "tokens", reason, max: batch.mul(length) }), hidden]);
    [[batch, length], [batch.add(1)], [1]].forEach((shape, i) => c.setOutput(i + 1, shape, "int32"));
  },
  example: { inputs: { input: ["B", "T", "D"], sequence_token_count: ["B"] } },
});

/** Puts packed tokens back in their sequences. */
export const RestorePadding = defineOp({
  name: "RestorePadding",
  infer: (c) => c.setOutput(0, [...c.withRank(c.input(1), 2).dims, c.withRank(c.input(0), 2).dims[1]]),
  example: { inputs: { input: ["S", "D"], token_offset: ["B", "T"] } },
});
