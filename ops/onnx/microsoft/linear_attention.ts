/** Attention through a recurrent state of a fixed size. */

import {
  count,
  defineOp,
  type Dim,
  divisible,
  type InferenceContext,
  or,
  size,
} from "../../../lib/rule/mod.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";
import {
  addStateWindow,
  expectElementCount,
  expectShape,
  getPackedBatchSize,
  getTokenDims,
  requireInputPair,
  requirePositive,
} from "./operands.ts";

/** The state is `[B, heads, key width, value width]`. */
export const LinearAttention = defineOp({
  name: "LinearAttention",
  attrs: { q_num_heads: count(), kv_num_heads: count(), state_window: size(0) },
  outputs: () => 2,
  infer(c, { q_num_heads, kv_num_heads: heads, state_window }) {
    const [batch, length, hidden] = getTokenDims(c, 0);
    const [keyHidden, valueHidden] = [1, 2].map((i) => {
      const dims = getTokenDims(c, i);
      expectShape(c, i, i === 1 ? "key" : "value", [batch, length, dims[2]]);
      return dims[2];
    }) as [Dim, Dim];
    const keyWidth = c.divide(hidden, q_num_heads, "query axis 2 must be a multiple of q_num_heads");
    const width = c.divide(valueHidden, heads, "value axis 2 must be a multiple of kv_num_heads");
    requirePositive(c, { "query axis 2": hidden, "key axis 2": keyHidden, "value axis 2": valueHidden });
    const keyHeads = c.divide(keyHidden, keyWidth, "key axis 2 must be a multiple of the query head size");
    c.divide(heads, keyHeads, "kv_num_heads must be a multiple of the number of key heads");
    c.require(
      or(divisible(q_num_heads, heads), divisible(heads, q_num_heads)),
      "one of q_num_heads and kv_num_heads must be a multiple of the other",
      [q_num_heads, heads],
    );
    const state = addStateWindow(state_window, [batch, heads, keyWidth, width]);
    expectShape(c, 3, "past_state", state);
    expectShape(c, 4, "decay", [batch, length, heads], [batch, length, heads.mul(keyWidth)]);
    expectShape(c, 5, "beta", [batch, length, heads], [batch, length, 1]);
    c.setOutput(0, [batch, length, c.max(q_num_heads, heads).mul(width)]);
    c.setOutput(1, state, c.inputs[3]?.dtype);
  },
  example: {
    inputs: { query: ["B", "T", "H*D"], key: ["B", "T", "H*D"], value: ["B", "T", "H*E"] },
    attrs: { q_num_heads: "H", kv_num_heads: "H" },
  },
});

/** The decay and the update rate of a linear attention. */
export const LinearAttentionGate = defineOp({
  name: "LinearAttentionGate",
  requiredInputs: [0, 1, 2],
  infer(c) {
    const a = c.withRankAtLeast(c.input(0), 1);
    c.outputs.forEach((_, i) => c.setOutput(i, a));
    if (!a.dims) return;
    const heads = a.dims.at(-1)!;
    requirePositive(c, { num_heads: heads }, "a");
    expectElementCount(c, 1, "dt_bias", heads);
    expectElementCount(c, 2, "decay_scale", heads);
    if (c.outputs.length > 1) expectShape(c, 3, "b", a.dims);
  },
});

interface DeltaNetDims {
  /** `[total_tokens]` or `[batch_size, sequence_length]`. */
  readonly tokens: readonly Dim[];
  readonly keyHeads: Dim;
  readonly keyWidth: Dim;
  readonly valueHeads: Dim;
  readonly valueWidth: Dim;
}

/** Reads separate queries, keys and values; undefined if their rank is unknown. */
function getSeparateDims(c: InferenceContext): DeltaNetDims | undefined {
  const key = c.merge(c.input(0), c.input(1), "query and key must have the same shape");
  const rank = c.withRankAtMost(c.withRankAtLeast(key.dims ? key : c.input(2), 3), 4).rank;
  if (rank === undefined) return undefined;
  const { dims } = c.withRank(key, rank), value = c.withRank(c.input(2), rank).dims;
  const reason = "query and value must have the same token axes";
  const tokens = dims.slice(0, -2).map((dim, axis) =>
    c.merge(dim, value[axis]!, reason, { operand: 2, axis })
  );
  const [keyHeads, keyWidth] = dims.slice(-2) as [Dim, Dim];
  return { tokens, keyHeads, keyWidth, valueHeads: value.at(-2)!, valueWidth: value.at(-1)! };
}

/** Reads queries, keys and values that share the last axis of input 0, by the shape of `initial_state`. */
function getPackedDims(c: InferenceContext): DeltaNetDims | undefined {
  const { dims } = readRankBetween(c, 0, 2, 3);
  const [, valueHeads, valueWidth, keyWidth] = c.withRank(c.input(6), 4).dims as [Dim, Dim, Dim, Dim];
  if (!dims) return undefined;
  const reason = "the packed axis must equal 2 * num_heads_q * head_size_qk + num_heads_v * head_size_v";
  const queryKeyWidth = c.subtract(dims.at(-1)!, valueHeads.mul(valueWidth), reason);
  const keyHeads = c.divide(queryKeyWidth, keyWidth.mul(2), reason);
  return { tokens: dims.slice(0, -1), keyHeads, keyWidth, valueHeads, valueWidth };
}

/** The batch size, from `cu_seqlens`, the batch axis or `initial_state`. */
function getDeltaNetBatchSize(c: InferenceContext, tokens: readonly Dim[]): Dim {
  if (c.hasInput(3)) return getPackedBatchSize(c, 3, c.numElements(tokens));
  if (tokens.length === 2) return tokens[0]!;
  const batch = c.withRank(c.input(6), 4).dims[0]!;
  c.divide(tokens[0]!, batch, "without cu_seqlens, total_tokens must be a multiple of the batch size");
  return batch;
}

/** A gated delta network, and its state `[B, heads, value width, key width]`. */
export const GatedDeltaNet = defineOp({
  name: "GatedDeltaNet",
  attrs: { state_update_capacity: size(0) },
  outputs: () => 2,
  infer(c, { state_update_capacity }) {
    requireInputPair(c, 1, 2, "key and value");
    const dims = c.hasInput(1) ? getSeparateDims(c) : getPackedDims(c);
    if (!dims) {
      c.setOutput(0, c.unknownShape());
      return c.setOutput(1, c.withRank(c.inputs[6]?.shape ?? c.unknownShape(), 4), "float32");
    }
    const { tokens, keyHeads, keyWidth, valueHeads, valueWidth } = dims;
    requirePositive(c, { total_tokens: c.numElements(tokens), head_size_qk: keyWidth }, "query");
    requirePositive(c, { num_heads_v: valueHeads, head_size_v: valueWidth }, "value");
    c.divide(valueHeads, keyHeads, "num_heads_v (value axis -2) must be a multiple of num_heads_q");
    const batch = getDeltaNetBatchSize(c, tokens), state = [batch, valueHeads, valueWidth, keyWidth];
    const perHead = [...tokens, valueHeads], decayRank = c.hasInput(4) ? c.input(4).rank : perHead.length;
    expectShape(c, 4, "decay", perHead, [...perHead, keyWidth]);
    expectShape(c, 5, "beta", perHead);
    expectShape(c, 6, "initial_state", state);
    expectShape(c, 7, "a_log", [valueHeads]);
    const perKey = decayRank === perHead.length ? [] : [[valueHeads, keyWidth], [valueHeads.mul(keyWidth)]];
    expectShape(c, 8, "dt_bias", [valueHeads], ...perKey);
    expectShape(c, 9, "capture_count", [batch]);
    expectShape(c, 10, "state_update_active", [1]);
    c.setOutput(0, [...perHead, valueWidth]);
    c.setOutput(1, state, "float32");
    if (c.outputs.length < 3) return;
    const decayWidth = decayRank === undefined ? c.unknownDim() : decayRank > perHead.length ? keyWidth : 1;
    const updateWidth = valueWidth.add(decayWidth).mul(valueHeads).add(keyHeads.mul(keyWidth));
    c.setOutput(2, [batch, state_update_capacity.mul(updateWidth)], "float32");
  },
  example: {
    inputs: { query: ["T", "H", "D"], key: ["T", "H", "D"], value: ["T", "H", "E"], cu_seqlens: ["B + 1"] },
  },
});
