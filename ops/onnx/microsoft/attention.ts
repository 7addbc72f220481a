/** Attention that projects its own queries, keys and values. */

import {
  type AttributeValues,
  bool,
  count,
  counts,
  defineOp,
  type Dim,
  type InferenceContext,
  type Op,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { checkLength, expectInput, requireAtLeast } from "../../common/shape/constraints.ts";
import {
  attend,
  computeAttentionCost,
  type Heads,
  joinHeads,
  splitHeads,
} from "../../common/nn/attention.ts";
import {
  addConstraints,
  checkScoreBias,
  expectScalars,
  expectShape,
  getTokenDims,
  requirePositive,
} from "./operands.ts";
import { markScales } from "../../common/builders/quantization.ts";

const ATTRS = { num_heads: count(), qkv_hidden_sizes: counts([]), past_present_share_buffer: bool(false) };

type Attrs = AttributeValues<typeof ATTRS>;

/** The hidden sizes of the queries, keys and values, whose weights are concatenated in input 1. */
function getHiddenSizes(c: InferenceContext, { qkv_hidden_sizes: given }: Attrs): readonly Dim[] {
  const [rows, columns] = c.withRank(c.input(1), 2).dims as [Dim, Dim];
  const reason = "weights axis 1 must hold the queries, the keys and the values";
  c.merge(c.dim(c.input(0), -1), rows, "weights axis 0 must equal input axis -1");
  expectInput(c, 2, [columns], "the bias must fit the weights");
  checkLength(c, "qkv_hidden_sizes", given, 3);
  requirePositive(c, { "weights axis 1": columns });
  if (given.length === 0) return new Array(3).fill(c.divide(columns, 3, reason));
  c.merge(columns, sumDims(given), reason);
  return given;
}

/** Which inputs hold the mask, the cache `[2, B, heads, P, width]` and the bias of the scores. */
interface InputIndices {
  readonly mask: number;
  readonly past: number;
  readonly bias?: number;
}

/** The queries, and the keys and values appended to their cache. A shared cache already has their length. */
function projectHeads(c: InferenceContext, attrs: Attrs, { past }: InputIndices): [Heads, Heads, Heads] {
  const [batch, length] = getTokenDims(c, 0);
  const [query, key, value] = getHiddenSizes(c, attrs)
    .map((hidden) => splitHeads(c, c.makeShape([batch, length, hidden]), attrs.num_heads)) as Heads[];
  if (!c.hasInput(past)) return [query!, key!, value!];
  const cached = c.withRank(c.input(past), 5).dims[3]!;
  expectInput(c, past, [2, batch, key!.heads, cached, key!.width], "the cache must fit the keys");
  const total = attrs.past_present_share_buffer ? cached : cached.add(length);
  return [query!, { ...key!, length: total }, { ...value!, length: total }];
}

/**
 * Requires the optional mask to be the lengths, the ends and starts or the offsets of the sequences, to cover the keys
 * or be constant along them, or to be a square mask for the longest sequence.
 */
function checkMaskIndex(c: InferenceContext, i: number, { batch, length }: Heads, keys: Dim): void {
  const mask = c.inputs[i]?.shape;
  if (mask?.rank === 4) {
    const longest = c.dim(mask, 3);
    expectShape(c, i, "mask_index", [batch, 1, longest, longest]);
    return requireAtLeast(c, longest, keys, "mask_index axis 3 must be at least the number of keys");
  }
  const vectors = [[batch], [batch.mul(2)], [batch.mul(3).add(2)]];
  expectShape(c, i, "mask_index", ...vectors, [batch, keys], [batch, 1], [1, 1], [batch, length, keys]);
}

const projected = { input: ["B", "T", "E"], weights: ["E", "3*H*D"], bias: ["3*H*D"] };
const quantized = { ...projected, input_scale: [], weight_scale: [] };
const past = [2, "B", "H", "P", "D"];

const defineSelfAttention = (
  name: string,
  indices: InputIndices,
  inputs: NonNullable<Op["example"]>["inputs"],
  typeFrom = 0,
): Op<typeof ATTRS> =>
  defineOp({
    name,
    attrs: ATTRS,
    infer(c, attrs) {
      const [query, key, value] = projectHeads(c, attrs, indices), dtype = c.dtype(typeFrom) ?? null;
      if (!attrs.past_present_share_buffer) {
        if (indices.bias && c.hasInput(indices.bias) && c.hasInput(indices.past)) {
          c.fail("past and attention_bias cannot both be present");
        }
        checkMaskIndex(c, indices.mask, query, key.length);
        if (indices.bias) checkScoreBias(c, indices.bias, query, key.length);
      }
      c.setOutput(0, joinHeads(attend(c, query, key, value), true), dtype);
      c.setOutput(1, c.concatenate([2], joinHeads(key)), dtype);
    },
    cost(c, attrs) {
      const parts = projectHeads(c, attrs, indices), { batch, length } = parts[0];
      return computeAttentionCost(...parts).add(batch.mul(length).mul(c.numElements(c.input(1))));
    },
    heads: (_, { num_heads }) => num_heads,
    example: { inputs, attrs: { num_heads: "H" }, outputs: 2 },
  });

const INPUT_INDICES = { mask: 3, past: 4, bias: 5 }, cached = { ...projected, mask_index: undefined, past };

/** Self-attention, and optionally the grown cache of its keys and values. */
export const Attention = defineSelfAttention("Attention", INPUT_INDICES, cached);
export const DecoderMaskedSelfAttention = {
  ...Attention,
  name: "DecoderMaskedSelfAttention",
  requiredInputs: [0, 1, 2, 4, 6],
};
export const QAttention = addConstraints(
  {
    ...defineSelfAttention("QAttention", { mask: 5, past: 8 }, quantized, 2),
    requiredInputs: [0, 1, 2, 3, 4],
    inputParameters: () => markScales(3, 4, 6, 7),
  },
  (c) => {
    requirePositive(c, { batch_size: c.output(0).at(0) }, 0);
    expectScalars(c, "the input's scale or zero point", 3, 6);
    const columns = c.dim(c.input(1), 1);
    for (const i of [4, 7]) expectShape(c, i, "the weights' scale or zero point", [], [1], [columns]);
  },
);

/** Self-attention over the tokens of all sequences, without their padding. */
export const PackedAttention = defineOp({
  name: "PackedAttention",
  requiredInputs: [0, 1, 2, 3, 4],
  attrs: ATTRS,
  infer: (c, attrs) => c.setOutput(0, [c.withRank(c.input(0), 2).dims[0], getHiddenSizes(c, attrs)[2]]),
  example: { inputs: { ...projected, input: ["T", "E"] }, attrs: { num_heads: "H" } },
});

/** Self-attention in int8, with separate weights for the queries, the keys and the values. */
export const QOrderedAttention = defineOp({
  name: "QOrderedAttention",
  requiredInputs: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16],
  infer: (c) =>
    c.setOutput(0, c.replaceDim(c.withRank(c.input(0), 3), 2, c.withRank(c.input(7), 2).dims[1]!)),
});

/** Self-attention within a sliding window, and to some global tokens. */
export const LongformerAttention = defineOp({
  name: "LongformerAttention",
  requiredInputs: [0, 1, 2, 3, 4, 5, 6],
  attrs: { window: count(1) },
  infer(c, { window }) {
    const tokens = getTokenDims(c, 0);
    c.divide(tokens[1], window.mul(2), "input axis 1 must be a multiple of 2 * window");
    c.setOutput(0, tokens);
  },
});

export const QOrderedLongformerAttention = {
  ...LongformerAttention,
  name: "QOrderedLongformerAttention",
  requiredInputs: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13],
};

/** Attention of `[T, B, hidden]`. Flags in its inputs say whether the cache is kept, grown or replaced. */
export const DecoderAttention = defineOp({
  name: "DecoderAttention",
  requiredInputs: [0, 1, 2, 3, 4, 8, 9, 10, 11],
  attrs: { num_heads: count() },
  infer(c, { num_heads }) {
    const [length, batch, hidden] = getTokenDims(c, 0);
    const query = splitHeads(c, c.makeShape([batch, length, hidden]), num_heads);
    c.setOutput(0, [length, batch, hidden]);
    if (c.outputs.length === 1) return;
    const cache = joinHeads({ ...query, length: c.unknownDim("it depends on the flags of the cache") });
    for (const i of [1, 2]) c.setOutput(i, cache);
  },
});
