/** Attention: https://onnx.ai/onnx/operators/onnx__Attention.html */

import {
  type AttributeValues,
  count,
  defineOp,
  type Dim,
  eq,
  type InferenceContext,
  isRanked,
  type Operand,
  optional,
  Shape,
  size,
} from "../../../../lib/rule/mod.ts";
import {
  expectInput,
  requireAtMost,
  requireEqual,
  requirePositiveDims,
} from "../../../common/shape/constraints.ts";
import {
  appendToPast,
  attend,
  computeAttentionCost,
  type Heads,
  joinHeads,
  splitHeads,
} from "../../../common/nn/attention.ts";
import { broadcastTo } from "../../../common/shape/broadcast.ts";

const HEAD_ATTRS = { q_num_heads: optional(count()), kv_num_heads: optional(count()) };

/** The rank of queries, keys and values, which is the same for all. */
const getSharedRank = (c: InferenceContext): number | undefined => c.inputShapes(0, 3).find(isRanked)?.rank;

/** The queries, and the keys and values with their caches; undefined if their rank is unknown. */
function readOperands(
  c: InferenceContext,
  attrs: AttributeValues<typeof HEAD_ATTRS>,
): [Heads, Heads, Heads] | undefined {
  const rank = getSharedRank(c);
  if (rank === undefined) return undefined;
  const split = (i: number, heads?: Dim): Heads => splitHeads(c, c.withRank(c.input(i), rank), heads);
  return [
    split(0, attrs.q_num_heads),
    appendToPast(c, c.inputs[4]?.shape, split(1, attrs.kv_num_heads)),
    appendToPast(c, c.inputs[5]?.shape, split(2, attrs.kv_num_heads)),
  ];
}

/**
 * onnxruntime broadcasts a mask only over the batch and the heads. It also refuses a mask that covers too few keys,
 * which the specification's test data pads where `nonpad_kv_seqlen` is given.
 */
function checkMask(c: InferenceContext, scores: Shape): void {
  const operand = "attn_mask", mask = c.withRankAtLeast(c.input(3), 2, operand);
  if (!isRanked(mask)) return;
  c.withRankAtMost(mask, 4, operand);
  broadcastTo(c, c.subshape(mask, 0, -2), c.subshape(scores, 0, 2), operand);
  const axis = mask.rank - 1, columns = c.dim(mask, axis), keys = c.dim(scores, 3);
  const rowReason = "the mask must have a row for each query";
  c.merge(c.dim(scores, 2), c.dim(mask, -2), rowReason, { operand, axis: axis - 1 });
  if (c.hasInput(6)) {
    requireAtMost(c, columns, keys, `${operand} axis ${axis} cannot be longer than the keys`);
  } else c.merge(keys, columns, "the mask must have a column for each key", { operand, axis });
}

/** Scaled dot-product attention, and optionally the grown caches and the scores. */
export const Attention = defineOp({
  name: "Attention",
  attrs: HEAD_ATTRS,
  infer(c, attrs) {
    if (c.hasInput(4) !== c.hasInput(5)) c.fail("past_key and past_value must be given together");
    const parts = readOperands(c, attrs);
    if (!parts) {
      c.setOutput(0, Shape.UNKNOWN);
      for (let i = 1; i < c.outputs.length; i++) {
        c.setOutput(i, c.unknownShapeOfRank(4), c.dtype(i === 2 ? 2 : 0));
      }
      return;
    }
    const [, key, value] = parts,
      result = attend(c, ...parts),
      scores = joinHeads({ ...result, width: key.length });
    requirePositiveDims(c, [result.length], "the query's sequence length must be at least 1", {
      operand: 0,
      axis: result.axes?.length,
    });
    if (c.hasInput(3)) checkMask(c, scores);
    expectInput(c, 6, [result.batch], "each sequence must have a length");
    c.setOutput(0, joinHeads(result, getSharedRank(c) === 3));
    c.setOutput(1, joinHeads(key));
    c.setOutput(2, joinHeads(value), c.dtype(2));
    c.setOutput(3, scores);
  },
  cost(c, attrs) {
    const parts = readOperands(c, attrs);
    return parts && computeAttentionCost(...parts);
  },
  heads: (c, attrs) => readOperands(c, attrs)?.[0].heads,
  example: {
    inputs: {
      Q: ["B", "H", "T", "D"],
      K: ["B", "H", "S", "D"],
      V: ["B", "H", "S", "E"],
      attn_mask: undefined,
      past_key: ["B", "H", "P", "D"],
      past_value: ["B", "H", "P", "E"],
    },
    outputs: 4,
  },
});

/** Requires input `i`, if it is present, to be `[B, T, heads]` or `[B, T, otherWidth]`. */
function expectGate(
  c: InferenceContext,
  i: number,
  { batch, length, heads }: Heads,
  otherWidth: Operand,
): void {
  if (!c.hasInput(i)) return;
  const width = c.withRank(c.input(i), 3).dims[2]!, unless = eq(width, otherWidth);
  expectInput(c, i, [batch, length, width], "a gate must cover each token");
  requireEqual(c, width, heads, "a gate must fit the heads", { operand: i, axis: 2, unless });
}

/** Attention through a recurrent state `[B, heads, key width, value width]`. */
export const LinearAttention = defineOp({
  name: "LinearAttention",
  attrs: { q_num_heads: count(), kv_num_heads: count(), v_num_heads: size(0) },
  outputs: () => 2,
  infer(c, { q_num_heads, kv_num_heads, v_num_heads }) {
    const ownHeads = v_num_heads.value !== 0, stateHeads = ownHeads ? v_num_heads : kv_num_heads;
    const split = (i: number, heads: Dim): Heads => splitHeads(c, c.withRank(c.input(i), 3), heads);
    const query = split(0, q_num_heads), key = split(1, kv_num_heads), value = split(2, stateHeads);
    const result = attend(c, query, key, { ...value, heads: kv_num_heads });
    c.merge(query.length, key.length, "key axis 1 must equal query axis 1");
    if (ownHeads) {
      c.merge(q_num_heads, kv_num_heads, "with v_num_heads, queries and keys must have the same heads");
      c.divide(stateHeads, kv_num_heads, "the value heads must be a multiple of the key heads");
    }
    const state = [stateHeads, key.width, value.width], stateType = c.inputs[3]?.dtype;
    expectInput(c, 3, [result.batch, ...state], "the past state must fit the keys and the values");
    const gates = { ...result, heads: stateHeads };
    expectGate(c, 4, gates, stateHeads.mul(key.width));
    expectGate(c, 5, gates, 1);
    c.setOutput(0, joinHeads(ownHeads ? gates : result, true));
    c.setOutput(1, [result.batch, ...state], stateType);
    c.setOutput(2, [result.batch, result.length, ...state], stateType);
  },
  // Each token adds a key times a value to the state, and each output reads a column of it.
  cost: (c, { kv_num_heads }) =>
    c.input(1).at(2)?.floorDiv(kv_num_heads).mul(c.numElements(c.input(2)).add(c.numElements(c.output(0)))),
  example: {
    inputs: { query: ["B", "T", "H*D"], key: ["B", "T", "H*D"], value: ["B", "T", "H*E"] },
    attrs: { q_num_heads: "H", kv_num_heads: "H" },
  },
});

/** Rotates pairs of each head's elements by angles that depend on the position. */
export const RotaryEmbedding = defineOp({
  name: "RotaryEmbedding",
  attrs: { num_heads: size(0), rotary_embedding_dim: size(0) },
  inputParameters: () => ({ 1: 0, 2: 0 }),
  infer(c, { num_heads, rotary_embedding_dim }) {
    const x = c.input(0), cache = c.merge(c.input(1), c.input(2), "the cosines and the sines must match");
    c.setOutput(0, x);
    if (!isRanked(x)) return;
    const { batch, length, width } = splitHeads(c, x, num_heads.value === 0 ? undefined : num_heads);
    const rotated = rotary_embedding_dim.value === 0 ? width : rotary_embedding_dim;
    requireAtMost(c, rotated, width, "rotary_embedding_dim must not exceed the head size");
    const rows = c.hasInput(3) ? [c.dim(cache, 0)] : [batch, length];
    const expected = c.makeShape([...rows, rotated.floorDiv(2)]);
    c.merge(cache, expected, "there must be an angle for each rotated pair", {
      operand: 1,
      isActualFirst: true,
    });
    if (!c.hasInput(3)) return;
    expectInput(c, 3, [batch, length], "each token must have a position");
    requireAtMost(c, length, rows[0]!, "the sequence length must not exceed cos_cache axis 0");
    c.requireElements(3, 0, rows[0]!.sub(1), "a position must lie in the table of angles");
  },
  example: {
    inputs: {
      X: ["B", "H", "T", "2D"],
      cos_cache: ["P", "D"],
      sin_cache: ["P", "D"],
      position_ids: ["B", "T"],
    },
  },
});
