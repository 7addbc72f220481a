/** Tables that tokens are looked up in. */

import {
  count,
  defineOp,
  type Dim,
  eq,
  ge,
  type InferenceContext,
  int,
  type NoAttributes,
  type Op,
  size,
} from "../../../lib/rule/mod.ts";
import { expectInput, requireAtLeast, requireAtMost } from "../../common/shape/constraints.ts";
import { computeGatherShape } from "../../common/shape/gather.ts";
import { elementType } from "../shared/element_type.ts";
import { expectMinElementCount, expectScalars, expectShape, getPackedBatchSize } from "./operands.ts";
import { markScales } from "../../common/builders/quantization.ts";
import { readVectorLength } from "../../common/shape/operands.ts";

const ids = { shape: ["B", "T"], dtype: "int32" };

/** Requires a table to have a row, unless the ids in input `i` are empty. */
function requireTableRows(c: InferenceContext, i: number, rows: Dim): void {
  if (c.proves(ge(rows, 1))) return;
  const unless = eq(c.numElements(c.input(i)), 0);
  requireAtLeast(c, rows, 1, "an id must lie in its table", { operand: "table", axis: 0, unless });
}

/** Requires the ids of an input, if it is present, to be rows of a table. */
function checkIds(c: InferenceContext, i: number, table: number): void {
  if (!c.hasInput(i)) return;
  const rows = c.dim(c.input(table), 0);
  requireTableRows(c, i, rows);
  c.requireElements(i, 0, rows.sub(1), "an id must lie in its table");
}

/** Input 8 holds the positions, or in the quantized op the first of the scales, whose type the result has. */
const defineEmbedLayerNorm = (name: string, quantized: boolean): Op<NoAttributes> =>
  defineOp({
    name,
    requiredInputs: quantized ? [0, 2, 3, 5, 6, 8, 9, 11, 12, 13, 14, 16, 17] : [0, 2, 3, 5, 6],
    outputs: () => 2,
    infer(c) {
      const { dims } = c.withRank(c.input(0), 2), hidden = c.withRank(c.input(2), 2).dims[1]!;
      const [positions, width] = c.withRank(c.input(3), 2).dims, dtype = c.dtype(quantized ? 8 : 2) ?? null;
      c.merge(hidden, width!, "position_embedding axis 1 must equal word_embedding axis 1");
      for (const i of [1, 7]) expectInput(c, i, dims, "segments and masks must cover each token");
      checkIds(c, 0, 2);
      checkIds(c, 1, 4);
      if (c.hasInput(4)) expectShape(c, 4, "segment_embedding", [c.withRank(c.input(4), 2).dims[0]!, hidden]);
      expectShape(c, 5, "gamma", [hidden]);
      expectShape(c, 6, "beta", [hidden]);
      if (quantized) expectScalars(c, "a scale or zero point", 8, 9, 10, 11, 12, 13, 14, 15, 16, 17);
      if (!quantized && c.hasInput(8)) {
        expectShape(c, 8, "position_ids", dims, [1, dims[1]!]);
        checkIds(c, 8, 3);
      } else {
        const reason = "input_ids axis 1 must not exceed position_embedding axis 0";
        requireAtMost(c, dims[1]!, positions!, reason);
      }
      for (const i of [0, 2]) c.setOutput(i, [...dims, hidden], dtype);
      c.setOutput(1, [dims[0]], "int32");
    },
    example: quantized ? undefined : {
      inputs: {
        input_ids: ids,
        segment_ids: undefined,
        word_embedding: ["V", "D"],
        position_embedding: ["P", "D"],
      },
    },
  });

/** BERT's normalized sum of word, position and segment embeddings, and the length of each sequence. */
export const EmbedLayerNormalization = defineEmbedLayerNorm("EmbedLayerNormalization", false);
/** The same with quantized tables. */
export const QEmbedLayerNormalization = defineEmbedLayerNorm("QEmbedLayerNormalization", true);

/** Gathers from a table that is quantized in blocks. A uint8 table packs several elements into a byte. */
export const GatherBlockQuantized = defineOp({
  name: "GatherBlockQuantized",
  inputParameters: (c, { bits }) => ({
    0: c.numElements(c.input(0)).mul(c.dtype(0) === "uint8" ? 8 / bits : 1),
    ...markScales(2, 3),
  }),
  attrs: { gather_axis: int(0), quantize_axis: int(1), bits: int(4), block_size: size(128) },
  infer(c, { gather_axis, quantize_axis, bits, block_size }) {
    const packed = c.input(0), type = c.dtype(0);
    if (type === "uint8" && ![2, 4, 8].includes(bits)) c.fail(`bits must be 2, 4 or 8, but is ${bits}`);
    const perByte = type === undefined ? c.unknownDim() : type === "uint8" ? 8 / bits : 1;
    const table = c.replaceDim(packed, -1, c.dim(packed, -1).mul(perByte));
    // The scales of float formats broadcast.
    if (table.dims && type?.includes("int")) {
      const axis = c.axis(quantize_axis, table.dims);
      if (type === "uint8" && axis !== table.dims.length - 1) {
        c.fail(`quantize_axis must be the last axis of uint8 data, but is ${quantize_axis}`);
      }
      const blocks = c.divide(table.dims[axis]!.add(block_size).sub(1), block_size);
      expectShape(c, 2, "scales", table.dims.with(axis, blocks));
      expectShape(c, 3, "zero_points", table.dims.with(axis, blocks.ceilDiv(perByte)));
    }
    const shape = computeGatherShape(c, table, { axis: gather_axis, range: "unchecked" });
    c.setOutput(0, shape, c.dtype(2) ?? null);
  },
  example: { inputs: { data: { shape: ["V", "D"], dtype: "uint8" }, indices: ids, scales: null } },
});

/** The elements and the bytes of one block, for each `packed_type` of GatherPacked. */
const PACKED_BLOCKS: Readonly<Record<number, readonly [elementCount: number, byteCount: number]>> = {
  0: [1, 4],
  1: [1, 2],
  2: [32, 18],
  6: [32, 22],
  8: [32, 34],
  13: [256, 176],
  14: [256, 210],
  16: [256, 66],
  17: [256, 74],
  18: [256, 98],
  20: [32, 18],
  22: [256, 82],
  23: [256, 136],
  30: [1, 2],
  42: [64, 18],
};

/** Gathers rows of `K` elements from a table of packed bytes. */
export const GatherPacked = defineOp({
  name: "GatherPacked",
  inputParameters: (c, { K }) => ({ 0: c.dim(c.input(0), 0).mul(K) }),
  attrs: { K: count(), packed_type: int(-1), output_dtype: elementType("bfloat16") },
  infer(c, { K, packed_type, output_dtype }) {
    const rows = c.withRank(c.input(0), 2).dims[0]!, block = PACKED_BLOCKS[packed_type];
    if (block) {
      const blockCount = c.divide(K, block[0], `K must be a multiple of the block size ${block[0]}`);
      expectShape(c, 0, "data", [rows, blockCount.mul(block[1])]);
    }
    requireTableRows(c, 1, rows);
    c.setOutput(0, c.concatenate(c.input(1), [K]), output_dtype);
  },
  example: { inputs: { data: ["V", "R"], indices: ids }, attrs: { K: "K" } },
});

/** PyTorch's `embedding`. */
export const TorchEmbedding = defineOp({
  name: "TorchEmbedding",
  infer: (c) =>
    c.setOutput(0, computeGatherShape(c, c.withRank(c.input(0), 2), { axis: 0, range: "unchecked" })),
  example: { inputs: { weight: ["V", "D"], indices: ids } },
});

/** Embeds each word by a convolution over its characters. */
export const WordConvEmbedding = defineOp({
  name: "WordConvEmbedding",
  requiredInputs: [0, 1, 2, 3],
  infer(c) {
    const words = c.withRankAtLeast(c.input(0), 2), weights = c.withRankAtLeast(c.input(1), 4);
    const filters = c.dim(weights, 0), window = c.dim(weights, 2), length = c.dim(words, 1);
    requireAtMost(c, window, length, "W axis 2 must not exceed the word length");
    expectShape(c, 2, "B", [filters]);
    if (c.hasInput(3)) {
      c.merge(c.dim(weights, 3), c.dim(c.withRankAtLeast(c.input(3), 2), 1), "W axis 3 must equal C axis 1");
    }
    c.setOutput(0, [c.dim(words, 0), filters], c.dtype(1) ?? null);
  },
  example: { inputs: { Sequence: ["T", "L"], W: ["K", 1, "k", "D"] } },
});

/** Checks the hash parameters, and from input `pastIndex` on the history, offsets, end token and segments. */
function checkHashInputs(
  c: InferenceContext,
  pastIndex: number,
  batch: Dim,
  ngramSize: Dim,
  heads: Dim,
): void {
  const earlier = ngramSize.sub(1), hashCount = earlier.mul(heads), { dims } = c.input(0);
  if (c.hasInput(1)) c.withRank(c.input(1), 1);
  expectMinElementCount(c, 1, "multipliers", ngramSize);
  expectShape(c, 2, "vocab_sizes", [hashCount]);
  expectShape(c, pastIndex, "past_ids", [batch, earlier]);
  expectShape(c, pastIndex + 1, "head_offsets", [hashCount]);
  expectShape(c, pastIndex + 2, "eos_token_id", []);
  if (dims) expectShape(c, pastIndex + 3, "segment_ids", dims);
}

/** Hashes of the n-grams that end at each token, and the last tokens for the next call. */
export const NGramHashMapping = defineOp({
  name: "NGramHashMapping",
  requiredInputs: [0, 1, 2],
  attrs: { max_ngram_size: count(), n_head_per_ngram: count() },
  outputs: () => 2,
  infer(c, { max_ngram_size, n_head_per_ngram }) {
    const { dims } = c.withRank(c.input(0), 2), earlier = max_ngram_size.sub(1);
    checkHashInputs(c, 3, dims[0]!, max_ngram_size, n_head_per_ngram);
    c.setOutput(0, [...dims, earlier.mul(n_head_per_ngram)]);
    c.setOutput(1, [dims[0], earlier]);
  },
  example: { inputs: { input_ids: ids }, attrs: { max_ngram_size: "n", n_head_per_ngram: "H" } },
});

/** The same over the tokens of all sequences, without their padding. */
export const VarlenNGramHashMapping = defineOp({
  name: "VarlenNGramHashMapping",
  requiredInputs: [0, 1, 2, 3],
  attrs: { ...NGramHashMapping.attrs, state_update_capacity: size(0) },
  outputs: () => 2,
  infer(c, { max_ngram_size, n_head_per_ngram, state_update_capacity }) {
    const tokens = readVectorLength(c, 0), earlier = max_ngram_size.sub(1);
    const batch = getPackedBatchSize(c, 3, tokens);
    requireAtLeast(c, tokens, batch, "total_tokens must be at least batch_size");
    checkHashInputs(c, 4, batch, max_ngram_size, n_head_per_ngram);
    expectShape(c, 8, "past_segment_ids", [batch, earlier]);
    expectShape(c, 9, "capture_count", [batch]);
    c.setOutput(0, [tokens, earlier.mul(n_head_per_ngram)]);
    c.setOutput(1, [batch, earlier]);
    c.setOutput(2, [batch, earlier], "int32");
    c.setOutput(3, [batch, state_update_capacity, earlier]);
  },
});
