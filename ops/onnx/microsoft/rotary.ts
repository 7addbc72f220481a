/** Rotary position embeddings, which rotate pairs of each head's elements. */

import {
  type AttributeValues,
  bool,
  defineOp,
  type Dim,
  eq,
  type InferenceContext,
  size,
  sizes,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { requireAtMost, requireEqual } from "../../common/shape/constraints.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";
import { expectShape, requireInputPair, requirePositive } from "./operands.ts";

const ATTRS = { is_packed_batching: bool(false), num_heads: size(0), rotary_embedding_dim: size(0) };

/** The rows and columns of `cos_cache`, input `i`, and of `sin_cache`, which follows it. */
const getCacheDims = (c: InferenceContext, i: number): [Dim, Dim] =>
  c.merge(c.withRank(c.input(i), 2), c.input(i + 1), "cos_cache and sin_cache must have the same shape")
    .dims as [Dim, Dim];

const CACHE_LENGTH = "the sequence length must not exceed the rows of cos_cache";

/** Checks the optional caches, from input `i` on, of an attention op with a fused rotary embedding. */
export function checkFusedRotary(c: InferenceContext, i: number, headSize: Dim, totalLength: Dim): void {
  requireInputPair(c, i, i + 1, "cos_cache and sin_cache");
  if (!c.hasInput(i)) return;
  const [rows, columns] = getCacheDims(c, i);
  requireAtMost(c, totalLength, rows, CACHE_LENGTH);
  c.divide(headSize, 16, "head_size must be a multiple of 16 with a rotary cache");
  c.divide(columns, 8, "cos_cache axis 1 must be a multiple of 8");
  requireAtMost(c, columns.mul(2), headSize, "cos_cache axis 1 must not exceed head_size / 2");
}

type RotaryDims = Record<"batch" | "length" | "headSize" | "cacheRows" | "cacheColumns", Dim>;

/** Sets the output, and checks input 0 against the caches. Undefined if the rank of input 0 is unknown. */
function inferRotation(c: InferenceContext, attrs: AttributeValues<typeof ATTRS>): RotaryDims | undefined {
  const x = readRankBetween(c, 0, 3, 4);
  const [cacheRows, cacheColumns] = getCacheDims(c, 2), rotated = attrs.rotary_embedding_dim;
  c.setOutput(0, x);
  if (!x.dims) return undefined;
  const batch = x.dims[0]!, length = x.dims.at(-2)!;
  let headSize = x.dims.at(-1)!;
  if (x.rank === 3 && attrs.num_heads.value !== 0) {
    headSize = c.divide(headSize, attrs.num_heads, "hidden_size must be a multiple of num_heads");
  } else if (x.rank === 3) {
    if (rotated.value !== 0) c.fail("num_heads is required with rotary_embedding_dim");
    c.divide(headSize, cacheColumns.mul(2), "hidden_size must be a multiple of 2 * cos_cache axis 1");
    headSize = cacheColumns.mul(2);
  }
  requireAtMost(c, rotated, headSize, "rotary_embedding_dim must not exceed head_size");
  if (!attrs.is_packed_batching) requireAtMost(c, length, cacheRows, CACHE_LENGTH);
  return { batch, length, headSize, cacheRows, cacheColumns };
}

const CACHE_WIDTH = "cos_cache axis 1 must equal head_size / 2 or rotary_embedding_dim / 2";
const POSITION_RANGE = "position_ids must index the rows of cos_cache";

/** The positions are given for each token, or as the offset of the first. */
export const RotaryEmbedding = defineOp({
  name: "RotaryEmbedding",
  requiredInputs: [0, 1, 2, 3],
  inputParameters: () => ({ 2: 0, 3: 0 }),
  attrs: ATTRS,
  infer(c, attrs) {
    const dims = inferRotation(c, attrs), rotated = attrs.rotary_embedding_dim;
    if (!dims) return;
    const { batch, length, headSize, cacheRows, cacheColumns } = dims;
    const isPartial = rotated.value !== 0 && eq(cacheColumns, rotated.floorDiv(2));
    requireEqual(c, cacheColumns, headSize.floorDiv(2), CACHE_WIDTH, { unless: isPartial });
    expectShape(c, 1, "position_ids", [batch, length], [], [1]);
    const isOffset = (c.input(1).rank ?? 2) < 2;
    c.requireElements(1, 0, cacheRows.sub(isOffset ? length : 1), POSITION_RANGE);
  },
  example: {
    inputs: {
      input: ["B", "H", "T", "2D"],
      position_ids: { shape: ["B", "T"], dtype: "int64" },
      cos_cache: ["P", "D"],
      sin_cache: ["P", "D"],
    },
  },
});

/** Rotates sections of each head by a token's time, row and column. */
export const MRotaryEmbedding = defineOp({
  name: "MRotaryEmbedding",
  requiredInputs: [0, 1, 2, 3],
  inputParameters: () => ({ 2: 0, 3: 0 }),
  attrs: { ...ATTRS, mrope_section: sizes([]) },
  infer(c, attrs) {
    const dims = inferRotation(c, attrs), { rotary_embedding_dim, mrope_section } = attrs;
    if (!dims) return;
    const { batch, length, headSize, cacheRows, cacheColumns } = dims;
    const rotated = rotary_embedding_dim.value === 0 ? headSize : rotary_embedding_dim;
    requirePositive(c, { rotary_embedding_dim: rotated }, 0);
    c.merge(
      rotated,
      cacheColumns.mul(2),
      "2 * cos_cache axis 1 must equal head_size or rotary_embedding_dim",
    );
    if (mrope_section.length > 0) {
      c.merge(cacheColumns, sumDims(mrope_section), "the sum of mrope_section must equal cos_cache axis 1");
    }
    expectShape(c, 1, "position_ids", [3, batch, length]);
    c.requireElements(1, 0, cacheRows.sub(1), POSITION_RANGE);
  },
  example: {
    inputs: { ...RotaryEmbedding.example!.inputs, position_ids: { shape: [3, "B", "T"], dtype: "int64" } },
  },
});

/** Rotates queries and keys by angles that it is given. */
export const GemmaRotaryEmbedding = defineOp({
  name: "GemmaRotaryEmbedding",
  requiredInputs: [0, 1, 2, 3, 4],
  outputs: () => 2,
  infer: (c) =>
    [1, 3].forEach((input, i) => c.setOutput(i, c.withRank(c.input(input), 4), c.dtype(1) ?? null)),
});
