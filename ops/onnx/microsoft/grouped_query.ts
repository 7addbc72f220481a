/** Attention whose query heads share the heads of keys and values. */

import {
  type AttributeValues,
  bool,
  count,
  defineOp,
  Dim,
  eq,
  ge,
  type InferenceContext,
  int,
  le,
  optional,
  or,
  size,
  string,
} from "../../../lib/rule/mod.ts";
import { markScales } from "../../common/builders/quantization.ts";
import { computeAttentionCost, type Heads, joinHeads } from "../../common/nn/attention.ts";
import { expectInput, requireAtLeast, requireAtMost, requireEqual } from "../../common/shape/constraints.ts";
import {
  checkScoreBias,
  expectElementCount,
  expectScalars,
  expectShape,
  getTokenDims,
  requireInputPair,
  requirePositive,
} from "./operands.ts";
import { checkFusedRotary } from "./rotary.ts";

const HEADS = { num_heads: count(), kv_num_heads: count() };

type HeadCounts = AttributeValues<typeof HEADS>;

/** The head size. Without keys, input 0 holds the queries, the keys and the values. */
function computeHeadSize(c: InferenceContext, { num_heads, kv_num_heads }: HeadCounts): Dim {
  c.divide(num_heads, kv_num_heads, "num_heads must be a multiple of kv_num_heads");
  const heads = c.hasInput(1) ? num_heads : num_heads.add(kv_num_heads.mul(2));
  return c.divide(c.dim(c.input(0), -1), heads, "query axis -1 must be a multiple of the heads");
}

/** The queries `[B, T, hidden]`, checked against the keys, the values and their caches. */
function getQueries(c: InferenceContext, attrs: HeadCounts, cacheBitWidth = 0): Heads {
  const [batch, length] = getTokenDims(c, 0), width = computeHeadSize(c, attrs);
  requirePositive(c, { batch_size: batch, sequence_length: length, head_size: width }, 0);
  c.divide(width, 8, "head_size must be a multiple of 8");
  requireInputPair(c, 1, 2, "key and value");
  requireInputPair(c, 3, 4, "past_key and past_value");
  if (c.hasInput(1)) {
    const key = c.merge(c.withRank(c.input(1), 3), c.input(2), "each key must have a value");
    expectInput(c, 1, [batch, c.dim(key, 1), attrs.kv_num_heads.mul(width)], "the keys must fit the queries");
  }
  if (c.hasInput(3)) {
    const cache = c.merge(c.withRank(c.input(3), 4), c.input(4), "the caches must have one shape");
    const cacheWidth = cacheBitWidth === 4 ? width.floorDiv(2) : width;
    expectShape(c, 3, "past_key", [batch, attrs.kv_num_heads, c.dim(cache, 2), cacheWidth]);
  }
  return { batch, heads: attrs.num_heads, length, width };
}

/** Sets outputs 1 and 2 to the caches, which share the buffers of inputs 3 and 4. */
function forwardCaches(c: InferenceContext): void {
  for (const i of [3, 4]) if (c.hasInput(i)) c.setOutput(i - 2, c.input(i), c.dtype(i) ?? null);
}

const projected = { query: ["B", "T", "G*K*D"], key: ["B", "T", "K*D"], value: ["B", "T", "K*D"] };
const cached = { ...projected, past_key: ["B", "K", "P", "D"], past_value: ["B", "K", "P", "D"] };
const attrs = { num_heads: "G*K", kv_num_heads: "K" };

const GROUPED_ATTRS = {
  ...HEADS,
  sliding_window_cache: bool(false),
  local_window_size: int(-1),
  kv_cache_bit_width: int(0),
  k_quant_type: string("NONE"),
};

type GroupedAttrs = AttributeValues<typeof GROUPED_ATTRS>;

/** Relates the lengths of the queries, the new keys and the cache to `total`, the total_sequence_length. */
function checkLengths(c: InferenceContext, attrs: GroupedAttrs, { batch, length }: Heads, total: Dim): void {
  const past = c.hasInput(3) ? c.dim(c.input(3), 2) : undefined;
  const keyLength = c.hasInput(1) ? c.dim(c.input(1), 1) : length;
  // Empty keys read the cache of another layer.
  const isCacheShared = past !== undefined && !attrs.sliding_window_cache && eq(keyLength, 0);
  requireEqual(c, keyLength, length, "key axis 1 must equal query axis 1", { unless: isCacheShared });
  requirePositive(c, { total_sequence_length: total });
  if (attrs.sliding_window_cache) {
    if (!past) c.fail("sliding_window_cache requires past_key and past_value");
    requireAtLeast(c, past, attrs.local_window_size, "past_key axis 2 must be at least local_window_size");
  }
  // With query_seqlens, the queries are padded and `total` is only an upper bound.
  const isPadded = c.hasInput(16);
  if (!isPadded || !attrs.sliding_window_cache) {
    requireAtLeast(c, total, length, "total_sequence_length must be at least sequence_length");
  }
  if (isPadded) return;
  for (const lastIndex of c.values(5) ?? []) {
    if (!(lastIndex instanceof Dim)) continue;
    const isPrompt = !attrs.sliding_window_cache && eq(length, total);
    const isCovered = or(isPrompt, ge(lastIndex.add(1), length));
    c.require(isCovered, "seqlens_k + 1 must be at least sequence_length", [lastIndex, length]);
  }
  if (!attrs.sliding_window_cache) {
    const appended = keyLength.add(past ?? 0);
    c.require(
      or(eq(total, appended), past !== undefined && le(total, past)),
      "total_sequence_length must equal the past length plus sequence_length, or fit in a preallocated cache",
      [total, appended],
    );
  }
  c.require(
    or(eq(batch, 1), eq(length, 1), eq(length, total)),
    "batch_size must be 1 when sequence_length > 1 and there is past context",
    [batch, length],
  );
}

/** Checks the inputs from `seqlens_k` on. */
function checkAuxiliaryInputs(c: InferenceContext, attrs: GroupedAttrs, query: Heads, total: Dim): void {
  const { batch, length, width } = query;
  if (c.hasInput(5)) c.withRankAtLeast(c.input(5), 1);
  expectElementCount(c, 5, "seqlens_k", batch);
  if (c.hasInput(5) && !attrs.sliding_window_cache) {
    const presentLength = c.max(total, c.hasInput(3) ? c.dim(c.input(3), 2) : 0);
    c.requireElements(5, 0, presentLength.sub(1), "seqlens_k must index the present cache");
  }
  expectScalars(c, "total_sequence_length", 6);
  checkFusedRotary(c, 7, width, total);
  if (c.hasInput(5) && c.hasInput(7)) {
    c.requireElements(5, 0, c.dim(c.input(7), 0).sub(1), "seqlens_k must index the rows of cos_cache");
  }
  if (c.hasInput(9)) {
    const [rows, columns] = c.withRank(c.input(9), 2).dims as [Dim, Dim];
    c.merge(batch, rows, "position_ids axis 0 must equal batch_size");
    requireAtLeast(c, columns, length, "position_ids axis 1 must be at least sequence_length");
  }
  checkScoreBias(c, 10, query, total);
  expectShape(c, 11, "head_sink", [attrs.num_heads]);
  if (attrs.k_quant_type !== "NONE") {
    const scaleCount = attrs.k_quant_type === "PER_CHANNEL" ? attrs.kv_num_heads.mul(width) : 1;
    expectElementCount(c, 12, "k_scale", scaleCount);
    expectElementCount(c, 13, "v_scale", scaleCount);
  }
  expectShape(c, 16, "query_seqlens", [batch]);
}

/** Attention, and its caches: they grow to the total length, unless their capacity is larger. */
export const GroupQueryAttention = defineOp({
  name: "GroupQueryAttention",
  requiredInputs: [0, 5, 6],
  inputParameters: () => ({ 7: 0, 8: 0, ...markScales(12, 13) }),
  attrs: GROUPED_ATTRS,
  outputs: () => 3,
  infer(c, attrs) {
    const query = getQueries(c, attrs, attrs.kv_cache_bit_width), total = c.sizeFrom(6);
    const past = c.hasInput(3) ? c.withRank(c.input(3), 4).dims : undefined, capacity = past?.[2];
    // Computed before the constraints are recorded, so that it is one formula for both kinds of cache.
    const length = capacity && attrs.sliding_window_cache ? capacity : c.max(total, capacity ?? 0);
    checkLengths(c, attrs, query, total);
    checkAuxiliaryInputs(c, attrs, query, total);
    // A quantized cache has its own type, and may pack its elements.
    const cache = joinHeads({ ...query, heads: attrs.kv_num_heads, length, width: past?.[3] ?? query.width });
    c.setOutput(0, joinHeads(query, true));
    for (const i of [1, 2]) c.setOutput(i, cache, past && (c.dtype(3) ?? null));
    c.setOutput(3, joinHeads({ ...query, width: total }));
  },
  cost(c, attrs) {
    const query = getQueries(c, attrs, attrs.kv_cache_bit_width), key = { ...query, length: c.sizeFrom(6) };
    return computeAttentionCost(query, key, key);
  },
  heads: (_, { num_heads }) => num_heads,
  example: { inputs: { ...cached, seqlens_k: ["B"], total_sequence_length: { values: "S" } }, attrs },
});

/** Checks the CSR block layout of SparseAttention, inputs 5 and 6, and returns its number of block rows. */
function checkBlockLayout(c: InferenceContext, heads: Dim): Dim {
  const [layouts, offsets] = c.withRank(c.input(5), 2).dims as [Dim, Dim], blocks = offsets.sub(1);
  const [columnLayouts, nonzeros] = c.withRank(c.input(6), 2).dims as [Dim, Dim];
  requirePositive(c, { max_blocks: blocks }, 5);
  c.divide(heads, layouts, "num_heads must be a multiple of block_row_indices axis 0");
  c.merge(layouts, columnLayouts, "block_row_indices and block_col_indices must match on axis 0");
  requireAtMost(c, nonzeros, blocks.mul(blocks), "block_col_indices axis 1 must not exceed max_blocks^2");
  return blocks;
}

/** Attention to the blocks of keys that a sparse layout lists, with caches of a fixed size. */
export const SparseAttention = defineOp({
  name: "SparseAttention",
  requiredInputs: [0, 3, 4, 5, 6, 7, 8],
  inputParameters: () => ({ 9: 0, 10: 0 }),
  attrs: { ...HEADS, sparse_block_size: optional(count()), do_rotary: bool(false) },
  outputs: () => 3,
  infer(c, attrs) {
    const query = getQueries(c, attrs), { batch, length, width } = query;
    if (c.hasInput(1)) {
      c.merge(length, c.dim(c.input(1), 1), "key axis 1 must equal query axis 1");
    }
    c.setOutput(0, joinHeads(query, true));
    forwardCaches(c);
    if (!c.hasInput(7)) return;
    const total = c.sizeFrom(7), blocks = checkBlockLayout(c, attrs.num_heads);
    const capacities = {
      "past_key axis 2": c.dim(c.input(3), 2),
      "max_blocks * sparse_block_size": attrs.sparse_block_size?.mul(blocks),
    };
    for (const [name, capacity] of Object.entries(capacities)) {
      if (!capacity) continue;
      requireAtMost(c, total, capacity, `total_sequence_length must not exceed ${name}`);
    }
    requireAtLeast(c, total, length, "total_sequence_length must be at least sequence_length");
    expectScalars(c, "total_sequence_length", 7);
    expectShape(c, 8, "key_total_sequence_lengths", [batch]);
    if (attrs.do_rotary) checkFusedRotary(c, 9, width, total);
  },
  example: { inputs: cached, attrs },
});

const pages = ["N", "P", "K", "D"];

/** Attention over the tokens of all sequences, with caches that are kept in pages. */
export const PagedAttention = defineOp({
  name: "PagedAttention",
  requiredInputs: [0, 3, 5, 6, 7],
  inputParameters: () => ({ 8: 0, 9: 0, ...markScales(14, 15) }),
  attrs: { ...HEADS, v_head_size: size(0) },
  infer(c, attrs) {
    const tokens = c.withRank(c.input(0), 2).dims[0], width = computeHeadSize(c, attrs);
    const valueWidth = attrs.v_head_size.value === 0 ? width : attrs.v_head_size;
    c.setOutput(0, [tokens, attrs.num_heads.mul(valueWidth)]);
    forwardCaches(c);
  },
  example: {
    inputs: {
      query: ["T", "G*K*D"],
      key: ["T", "K*D"],
      value: ["T", "K*D"],
      key_cache: pages,
      value_cache: pages,
    },
    attrs,
  },
});

/** The same, to some selected keys. */
export const SparsePagedAttention = {
  ...PagedAttention,
  name: "SparsePagedAttention",
  requiredInputs: [0, 3, 4, 5, 6, 7, 9, 10],
  inputParameters: () => ({ 14: 0, 15: 0, ...markScales(19, 20) } as const),
};
