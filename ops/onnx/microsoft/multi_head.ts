/** Attention of queries, keys and values that are already projected, separate or packed. */

import {
  bool,
  count,
  defineOp,
  type Dim,
  eq,
  type InferenceContext,
  isRanked,
  type Shape,
} from "../../../lib/rule/mod.ts";
import {
  appendToPast,
  attend,
  computeAttentionCost,
  type Heads,
  joinHeads,
  splitHeads,
} from "../../common/nn/attention.ts";
import { requireAtMost, requireEqual } from "../../common/shape/constraints.ts";
import { checkScoreBias, expectScalars, expectShape, getTokenDims, requirePositive } from "./operands.ts";

type Operands = [Heads, Heads, Heads];

/** One of the parts of `[B, T, heads, parts, width]`. */
function unpackHeads(c: InferenceContext, shape: Shape, parts: number): Heads {
  const [batch, length, heads, partCount, width] = c.withRank(shape, 5).dims as [Dim, Dim, Dim, Dim, Dim];
  c.withValue(partCount, parts, `axis -2 of the packed ${parts === 3 ? "query" : "key"} must be ${parts}`);
  return { batch, heads, length, width, axes: { length: 1, heads: 2, width: 4 } };
}

/** The queries, keys and values in any of their layouts; undefined if the rank that determines it is unknown. */
function readOperands(c: InferenceContext, heads: Dim): Operands | undefined {
  if (!c.hasInput(1)) {
    if (!isRanked(c.input(0))) return undefined;
    if (c.input(0).rank === 5) return new Array(3).fill(unpackHeads(c, c.input(0), 3)) as Operands;
    const [batch, length, all] = getTokenDims(c, 0);
    const width = c.divide(all, heads.mul(3), "query axis 2 must be a multiple of 3 * num_heads");
    return new Array(3).fill({ batch, heads, length, width }) as Operands;
  }
  const query = splitHeads(c, c.withRank(c.input(0), 3), heads);
  if (!c.hasInput(2)) {
    const key = unpackHeads(c, c.input(1), 2);
    return [query, key, key];
  }
  const rank = c.input(1).rank ?? c.input(2).rank;
  if (rank === undefined) return undefined;
  const split = (i: number): Heads => splitHeads(c, c.withRank(c.input(i), rank), heads);
  if (rank === 4) {
    const key = c.merge(c.withRank(c.input(1), 4), c.input(2), "key and value must have the same shape");
    c.merge(heads, c.dim(key, 1), "key axis 1 must equal num_heads");
  }
  return [query, split(1), split(2)];
}

/** Input indices. `past` is past_key, which past_value and past_sequence_length follow. */
interface InputIndices {
  readonly mask: number;
  readonly bias: number;
  readonly past: number;
  readonly projectionBias: number;
}

/** The operands with their caches, of which a `shared` one is filled only up to a given length. */
function withCaches(
  c: InferenceContext,
  heads: Dim,
  { past }: InputIndices,
  shared: boolean,
): Operands | undefined {
  const parts = readOperands(c, heads);
  if (!parts) return undefined;
  const [query, key, value] = parts,
    keys = appendToPast(c, c.inputs[past]?.shape, key),
    values = appendToPast(c, c.inputs[past + 1]?.shape, value);
  if (!shared || !c.hasInput(past)) return [query, keys, values];
  c.merge(keys.length, values.length, "past_value axis 2 must equal past_key axis 2");
  expectScalars(c, "past_sequence_length", past + 2);
  const length = (c.hasInput(past + 2) ? c.sizeFrom(past + 2) : c.unknownDim()).add(key.length);
  const capacity = c.dim(c.input(past), 2);
  const reason = "past_sequence_length plus the new keys must not exceed past_key axis 2";
  requireAtMost(c, length, capacity, reason);
  // Both ops have cache_indirection at this index.
  if (c.hasInput(9)) {
    const [batch, beams, positions] = getTokenDims(c, 9);
    c.merge(query.batch, batch.mul(beams), "cache_indirection axis 0 * axis 1 must equal the batch size");
    c.merge(capacity, positions, "cache_indirection axis 2 must equal past_key axis 2");
  }
  return [query, { ...keys, length }, { ...values, length }];
}

/** Requires the optional mask to be the lengths or the offsets of the sequences, `[B, keys]` or `[B, queries, keys]`. */
function checkKeyMask(
  c: InferenceContext,
  i: number,
  { batch, length }: Heads,
  keys: Dim,
  capacity?: Dim,
): void {
  // The kernels for a shared cache differ on whether a mask covers its `capacity` or the keys in use.
  if (capacity && c.inputs[i]?.shape.rank === 2) {
    const columns = c.dim(c.input(i), 1), options = { operand: i, axis: 1, unless: eq(columns, capacity) };
    requireEqual(c, columns, keys, "the mask must cover the keys in use or the whole cache", options);
    keys = columns;
  }
  expectShape(c, i, "key_padding_mask", [batch], [batch.mul(3).add(2)], [batch, keys], [batch, length, keys]);
}

function setAttentionOutputs(c: InferenceContext, heads: Dim, indices: InputIndices, shared: boolean): void {
  const parts = withCaches(c, heads, indices, shared);
  if (!parts) return c.outputs.forEach((_, i) => c.setOutput(i, c.unknownShapeOfRank(i ? 4 : 3)));
  const [query, key, value] = parts, result = attend(c, query, key, value);
  requirePositive(c, { head_size: query.width }, "query");
  requirePositive(c, { v_head_size: value.width }, "value");
  const hidden = query.width.mul(2).add(value.width).mul(heads);
  expectShape(c, indices.projectionBias, "bias", [hidden]);
  const isPreallocated = shared && c.hasInput(indices.past);
  checkKeyMask(
    c,
    indices.mask,
    query,
    key.length,
    isPreallocated ? c.dim(c.input(indices.past), 2) : undefined,
  );
  checkScoreBias(c, indices.bias, query, key.length);
  c.setOutput(0, joinHeads(result, true));
  [key, value].forEach((part, i) =>
    c.setOutput(i + 1, isPreallocated ? c.input(indices.past + i) : joinHeads(part))
  );
  // The type of the scores is the model's choice where the rest is not float32.
  c.setOutput(3, joinHeads({ ...result, width: key.length }), c.dtype(0) === "float32" ? "float32" : null);
}

const computeCost = (parts: Operands | undefined): Dim | undefined => parts && computeAttentionCost(...parts);

const INPUT_INDICES = { mask: 4, bias: 5, past: 6, projectionBias: 3 },
  DECODER_INPUT_INDICES = { mask: 3, bias: 4, past: 5, projectionBias: 10 };
const cache = ["B", "H", "P", "D"];

/** Attention, and optionally the grown caches and the scores. With `past_sequence_length` they share the input buffers. */
export const MultiHeadAttention = defineOp({
  name: "MultiHeadAttention",
  attrs: { num_heads: count() },
  infer: (c, { num_heads }) => setAttentionOutputs(c, num_heads, INPUT_INDICES, c.hasInput(8)),
  cost: (c, { num_heads }) => computeCost(withCaches(c, num_heads, INPUT_INDICES, c.hasInput(8))),
  heads: (_, { num_heads }) => num_heads,
  example: {
    inputs: {
      query: ["B", "T", "H*D"],
      key: ["B", "S", "H*D"],
      value: ["B", "S", "H*D"],
      bias: undefined,
      key_padding_mask: undefined,
      attention_bias: undefined,
      past_key: cache,
      past_value: cache,
    },
    attrs: { num_heads: "H" },
    outputs: 3,
  },
});

export const DecoderMaskedMultiHeadAttention = defineOp({
  name: "DecoderMaskedMultiHeadAttention",
  attrs: { num_heads: count(), past_present_share_buffer: bool(false) },
  infer(c, attrs) {
    c.withValue(getTokenDims(c, 0)[1], 1, "query axis 1 must be 1");
    if (c.hasInput(3)) c.withRank(c.input(3), 2);
    setAttentionOutputs(c, attrs.num_heads, DECODER_INPUT_INDICES, attrs.past_present_share_buffer);
  },
  cost: (c, attrs) =>
    computeCost(withCaches(c, attrs.num_heads, DECODER_INPUT_INDICES, attrs.past_present_share_buffer)),
  heads: (_, { num_heads }) => num_heads,
  example: { inputs: { query: ["B", 1, "H*D"], key: cache, value: cache }, attrs: { num_heads: "H" } },
});

/** Attention over the tokens of all sequences, without their padding. */
export const PackedMultiHeadAttention = defineOp({
  name: "PackedMultiHeadAttention",
  requiredInputs: [0, 4, 5],
  infer(c) {
    if (c.hasInput(2)) return c.setOutput(0, [c.dim(c.input(0), 0), c.withRank(c.input(2), 2).dims[1]]);
    const { length, heads, width } = unpackHeads(c, c.concatenate([1], c.input(0)), 3);
    c.setOutput(0, [length, heads.mul(width)]);
  },
  example: { inputs: { query: ["T", "H", 3, "D"] } },
});
