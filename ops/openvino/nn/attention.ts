/** Attention: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { bool, count, defineOp } from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { attend, computeBroadcastAttentionCost, joinHeads, splitHeads } from "../../common/nn/attention.ts";
import { splitSequence } from "../../common/nn/recurrent.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { matmul } from "../../common/shape/matmul.ts";

/** `softmax(Q K^T) V`. The batch axes broadcast, and so does the mask in input 3. */
export const ScaledDotProductAttention = defineOp({
  name: "ScaledDotProductAttention",
  attrs: { causal: bool(false) },
  infer(c, { causal }) {
    const [query, key, value] = c.inputShapes(0, 3).map((shape) => c.withRankAtLeast(shape, 3));
    const scores = matmul(c, query!, key!, { transposeB: true }),
      hasMask = c.hasInput(3) && !causal && c.input(3).rank !== 0;
    c.setOutput(
      0,
      matmul(c, hasMask ? broadcast(c, scores, c.withRankAtLeast(c.input(3), 2)) : scores, value!),
    );
  },
  cost: (c) => computeBroadcastAttentionCost(c, { key: 1 }),
  heads: (c) => c.input(0).rank === 4 ? c.input(0).at(1) : undefined,
  example: {
    inputs: { query: ["N", "H", "L", "E"], key: ["N", "H", "S", "E"], value: ["N", "H", "S", "V"] },
  },
});

/** Grouped-query attention over the key blocks that inputs 3 and 4 select. */
export const SparseAttention = defineOp({
  name: "SparseAttention",
  infer(c) {
    const [query, key, value] = c.inputShapes(0, 3).map((shape) =>
      splitHeads(c, c.withRank(shape, 4), undefined)
    );
    c.setOutput(0, joinHeads(attend(c, query!, key!, value!)));
  },
  // The number of selected blocks depends on data.
  cost: () => undefined,
});

/** For each query, the indices of the best key blocks and their number. */
export const SparseAttentionIndexer = defineOp({
  name: "SparseAttentionIndexer",
  attrs: { key_block_size: count(), token_budget: count(), num_selection_heads: count(1) },
  outputs: () => 2,
  infer(c, { key_block_size, token_budget, num_selection_heads }) {
    const { batch, length, width } = splitHeads(c, c.withRank(c.input(0), 4), undefined);
    expectInput(
      c,
      1,
      [batch, c.dim(c.input(1), 1), width],
      "the keys must match the queries",
    );
    c.setOutput(0, [batch, num_selection_heads, length, c.divide(token_budget, key_block_size)], "int32");
    c.setOutput(1, [batch, num_selection_heads, length], "int32");
  },
});

/** The index keys of the complete key blocks, and the raw keys and the rotation of the incomplete block. */
export const QSAPrepare = defineOp({
  name: "QSAPrepare",
  outputs: () => 3,
  infer(c) {
    const { batch, features } = splitSequence(c, c.input(0), true);
    c.setOutput(0, [batch, c.unknownDim("it depends on the values of key_length"), features]);
    c.setOutput(1, c.input(6));
    c.setOutput(2, c.input(7));
  },
});
