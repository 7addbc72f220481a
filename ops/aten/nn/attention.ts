/** Attention: https://docs.pytorch.org/docs/stable/generated/torch.nn.functional.scaled_dot_product_attention.html */

import { bool, count, type Dim, type InferenceContext, sumDims } from "../../../lib/rule/mod.ts";
import { computeBroadcastAttentionCost } from "../../common/nn/attention.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { divideDim, expectDim, requireDimAtLeast } from "../../common/shape/input_axes.ts";
import * as products from "../../common/shape/matmul.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { requireRank, requireShape } from "../shared/operands.ts";

export const scaled_dot_product_attention = defineAtenOp({
  names: "scaled_dot_product_attention",
  operands: "query, key, value, attn_mask",
  attrs: { enable_gqa: bool(false) },
  example: {
    inputs: {
      query: ["N", "heads", "L", "E"],
      key: ["N", "heads", "S", "E"],
      value: ["N", "heads", "S", "V"],
    },
  },
  infer(c, { enable_gqa }) {
    const [query, key, value] = [0, 1, 2].map((i) => {
      const shape = c.withRankAtLeast(c.input(i), 2);
      if (!enable_gqa || i === 0) return shape;
      const heads = c.dim(c.input(0), -3);
      requireDimAtLeast(c, i, -3, 1, "the keys and values must have a head");
      divideDim(c, 0, -3, c.dim(shape, -3), "the query heads must be a multiple of the key and value heads");
      return c.replaceDim(shape, -3, heads);
    });
    const scores = products.matmul(c, query!, key!, { transposeB: true, operand: "key" });
    if (c.hasInput(3)) broadcastTo(c, c.input(3), scores, "attn_mask");
    c.setOutput(0, products.matmul(c, scores, value!, { operand: "value" }));
  },
  cost: (c) => computeBroadcastAttentionCost(c, { key: 1 }),
  heads: (c) => c.input(0).rank === 4 ? c.input(0).at(1) : undefined,
});

/** The fused kernel, whose second output is the log-sum-exp of each query's scores. */
export const _scaled_dot_product_flash_attention_for_cpu = deriveOp(
  "_scaled_dot_product_flash_attention_for_cpu",
  scaled_dot_product_attention,
  {
    outputs: () => 2,
    infer(c) {
      scaled_dot_product_attention.infer!(c, { enable_gqa: true });
      c.setOutput(1, c.subshape(c.output(0), 0, -1), c.dtype(0) === "float64" ? "float64" : "float32");
    },
  },
);

/** The multiply-accumulates of self-attention on `[N, T, C]`, with the projections in the inputs `weights`. */
function computeFusedCost(c: InferenceContext, weights: readonly number[]): Dim {
  const [batch, length, width] = requireRank(c, 0, 3);
  const weightCount = sumDims(weights.map((i) => c.numElements(c.input(i))));
  return batch!.mul(length!).mul(length!.mul(width!).mul(2).add(weightCount));
}

/** The fast path of `torch.nn.MultiheadAttention`. */
export const _native_multi_head_attention = defineAtenOp({
  names: "_native_multi_head_attention",
  operands: "query, key, value, qkv_weight, qkv_bias, proj_weight, proj_bias, mask",
  attrs: {
    embed_dim: count(),
    num_head: count(),
    need_weights: bool(true),
    average_attn_weights: bool(true),
  },
  outputs: () => 2,
  infer(c, { embed_dim, num_head, need_weights, average_attn_weights }) {
    const [batch, length] = requireRank(c, 0, 3), shape = [batch!, length!, embed_dim];
    ["query", "key", "value"].forEach((name, i) => requireShape(c, i, shape, name));
    c.setOutput(0, shape);
    if (need_weights) c.setOutput(1, [batch, ...average_attn_weights ? [] : [num_head], length, length]);
  },
  cost: (c) => computeFusedCost(c, [3, 5]),
  heads: (_, { num_head }) => num_head,
});

/** The fast path of `torch.nn.TransformerEncoderLayer`. */
export const _transformer_encoder_layer_fwd = defineAtenOp({
  names: "_transformer_encoder_layer_fwd",
  operands:
    "src, qkv_weight, qkv_bias, proj_weight, proj_bias, norm_weight_1, norm_bias_1, norm_weight_2, norm_bias_2, " +
    "ffn_weight_1, ffn_bias_1, ffn_weight_2, ffn_bias_2, mask",
  attrs: { embed_dim: count() },
  infer(c, { embed_dim }) {
    const [batch, length] = requireRank(c, 0, 3);
    c.setOutput(0, [batch, length, expectDim(c, 0, 2, embed_dim, "the last axis must equal embed_dim")]);
  },
  cost: (c) => computeFusedCost(c, [1, 3, 9, 11]),
});
