/** Attention layers: https://keras.io/api/layers/attention_layers/ */

import {
  type Attributes,
  type AttributeValues,
  bool,
  count,
  Dim,
  float,
  type InferenceContext,
  oneOf,
  type Op,
  optional,
  Shape,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { axisList, countList } from "../../common/builders/list_attributes.ts";
import { ZERO } from "../../common/nn/window.ts";
import { splitMatrices } from "../../common/shape/batched_matrix.ts";
import { broadcastDims, broadcastPair } from "../../common/shape/broadcast.ts";
import { locateAxis } from "../../common/shape/input_axes.ts";
import { matmul } from "../../common/shape/matmul.ts";
import { inputIndex } from "../shared/attributes.ts";
import { isKeras2 } from "../shared/dtypes.ts";
import {
  countIf,
  countPositions,
  countProjectionWeights,
  defineLayer,
  LAYER,
  readBuiltDim,
} from "../shared/layer.ts";

const SCORES = { ...LAYER, return_attention_scores: bool(false) };
const PROJECTED = {
  ...SCORES,
  use_bias: bool(true),
  use_gate: bool(false),
  dropout: float(0),
  attention_mask: optional(inputIndex()),
};
const EXAMPLE_INPUTS = { query: ["N", "T", "C"], value: ["N", "S", "E"] };

const countOutputs = (attrs: AttributeValues<typeof SCORES>): number => attrs.return_attention_scores ? 2 : 1;

/** The key is input 2, else the value, which is input 1. */
const getKeyIndex = (c: InferenceContext): number => c.hasInput(2) ? 2 : 1;

/** The heads of a layer that projects its inputs, and the trailing dimensions of its output. */
interface Projections {
  readonly queryHeads: Dim;
  readonly keyHeads: Dim;
  readonly keyWidth: Dim;
  readonly valueWidth: Dim;
  readonly outputDims?: readonly Dim[];
  readonly axes?: readonly number[];
}

/** The axes of the attention scores, `[...batch, heads, ...queries, ...keys]`; undefined for an unknown rank. */
function splitScoreAxes(
  c: InferenceContext,
  { axes: givenAxes, return_attention_scores, dropout }: ProjectedAttributes,
): Record<"batch" | "queries" | "keys" | "leading", readonly Dim[]> | undefined {
  const { dims: query } = c.withRankAtLeast(c.input(0), 2);
  if (!query) return undefined;
  const readLeadingAxes = (i: number): Shape => c.subshape(c.withRank(c.input(i), query.length), 0, -1);
  const reason = "key and value must match on the leading axes", location = { operand: "key" };
  const source = c.merge(readLeadingAxes(1), readLeadingAxes(getKeyIndex(c)), reason, location).dims!;
  const axes = givenAxes?.map((axis) => c.axis(axis, query)) ?? [...source.keys()].slice(1);

  // Only Keras 3's unfused computation broadcasts.
  const isBroadcast = !isKeras2(c) && (return_attention_scores || dropout > 0);
  const leading = source.map((dim, axis) => {
    if (axes.includes(axis)) return query[axis]!;
    return isBroadcast
      ? broadcastDims(c, query[axis]!, dim, { operand: 1, axis })
      : c.merge(query[axis]!, dim, "query and value must match on the axes without attention", {
        operand: 1,
        axis,
      });
  });
  return {
    leading,
    batch: leading.filter((_, axis) => !axes.includes(axis)),
    queries: axes.map((axis) => query[axis]!),
    keys: axes.map((axis) => source[axis] ?? c.fail("attention_axes cannot include the last axis")),
  };
}

type ProjectedAttributes = AttributeValues<typeof PROJECTED> & Projections;

/** The weights that project each position of the query, and each position of the key and the value. */
function countWeights(
  c: InferenceContext,
  attrs: ProjectedAttributes,
  hasBias: boolean,
): Record<"queries" | "keys", Dim> {
  const { queryHeads, keyHeads, keyWidth, valueWidth, outputDims } = attrs;
  const project = (input: number, outputs: Dim): Dim =>
    countProjectionWeights(readBuiltDim(c, attrs, -1, input), outputs, hasBias);
  const attended = queryHeads.mul(valueWidth),
    outputs = c.numElements(outputDims ?? [readBuiltDim(c, attrs, -1)]);
  return {
    queries: project(0, queryHeads.mul(keyWidth)).add(countProjectionWeights(attended, outputs, hasBias)).add(
      countIf(attrs.use_gate, project(0, attended)),
    ),
    keys: project(getKeyIndex(c), keyHeads.mul(keyWidth)).add(project(1, keyHeads.mul(valueWidth))),
  };
}

function setProjected(c: InferenceContext, attrs: ProjectedAttributes): void {
  const split = splitScoreAxes(c, attrs);
  if (!split) return;
  const scores = new Shape([...split.batch, attrs.queryHeads, ...split.queries, ...split.keys]);
  const mask = attrs.attention_mask === undefined ? undefined : c.input(attrs.attention_mask);
  if (mask?.dims && split.keys.length === 1 && mask.dims.length >= 2) {
    broadcastPair(c, c.subshape(scores, -2), c.subshape(mask, -2), "the last two axes of attention_mask");
  }
  c.setOutput(0, [...split.leading, ...attrs.outputDims ?? [c.dim(c.input(0), -1)]]);
  c.setOutput(1, scores);
}

function computeProjectedCost(c: InferenceContext, attrs: ProjectedAttributes): Dim | undefined {
  const split = splitScoreAxes(c, attrs), { queries, keys } = countWeights(c, attrs, false);
  return split && sumDims([
    c.numElements([...split.leading, queries]),
    c.numElements([...split.batch, ...split.keys, keys]),
    c.numElements([...split.leading, ...split.keys, attrs.queryHeads, attrs.keyWidth.add(attrs.valueWidth)]),
  ]);
}

function defineProjectedAttention<A extends Attributes & typeof PROJECTED>(
  definition: Pick<Op<A>, "name" | "attrs" | "example">,
  readProjections: (c: InferenceContext, attrs: AttributeValues<A>) => Projections,
): Op<A> {
  const read = (c: InferenceContext, attrs: AttributeValues<A>) =>
    ({ ...attrs, ...readProjections(c, attrs) }) as ProjectedAttributes;
  return defineLayer<A>({
    ...definition,
    outputs: countOutputs as Op<A>["outputs"],
    heads: (c, attrs) => read(c, attrs).queryHeads,
    infer: (c, attrs) => setProjected(c, read(c, attrs)),
    cost: (c, attrs) => computeProjectedCost(c, read(c, attrs)),
    parameters: (c, attrs) => sumDims(Object.values(countWeights(c, read(c, attrs), !!attrs.use_bias))),
  });
}

export const MultiHeadAttention = defineProjectedAttention({
  name: "MultiHeadAttention",
  attrs: {
    ...PROJECTED,
    num_heads: count(),
    key_dim: count(),
    value_dim: optional(count()),
    output_shape: optional(countList()),
    attention_axes: optional(axisList()),
  },
  example: { inputs: EXAMPLE_INPUTS, attrs: { num_heads: "h", key_dim: "d", return_attention_scores: true } },
}, (_, attrs) => ({
  queryHeads: attrs.num_heads,
  keyHeads: attrs.num_heads,
  keyWidth: attrs.key_dim,
  valueWidth: attrs.value_dim ?? attrs.key_dim,
  outputDims: attrs.output_shape,
  axes: attrs.attention_axes,
}));

export const GroupedQueryAttention = defineProjectedAttention({
  name: "GroupedQueryAttention",
  attrs: { ...PROJECTED, head_dim: count(), num_query_heads: count(), num_key_value_heads: count() },
  example: {
    inputs: EXAMPLE_INPUTS,
    attrs: { head_dim: "d", num_query_heads: "g*h", num_key_value_heads: "h" },
  },
}, (c, { head_dim, num_query_heads: queryHeads, num_key_value_heads: keyHeads }) => {
  c.withRank(c.input(0), 3);
  c.divide(queryHeads, keyHeads, "num_query_heads must be a multiple of num_key_value_heads");
  return { queryHeads, keyHeads, keyWidth: head_dim, valueWidth: head_dim };
});

/** `[..., T, S]`. An additive score broadcasts the features of the query and the key; a dot product contracts them. */
function computeScoreShape(c: InferenceContext, isAdditive: boolean): Shape {
  const query = splitMatrices(c, c.input(0)), key = splitMatrices(c, c.input(getKeyIndex(c)));
  const location = { ...locateAxis(c, getKeyIndex(c), -1), operand: "key" };
  if (isAdditive) broadcastDims(c, query.columns, key.columns, location);
  else c.merge(query.columns, key.columns, "query and key must have the same features", location);
  return c.concatenate(broadcastPair(c, query.batch, key.batch, "key"), [query.rows, key.rows]);
}

function setAttended(c: InferenceContext, isAdditive: boolean): void {
  const scores = computeScoreShape(c, isAdditive);
  c.setOutput(0, matmul(c, scores, c.input(1)));
  c.setOutput(1, scores);
}

function computeUnprojectedCost(c: InferenceContext): Dim | undefined {
  const widths = c.dim(c.input(0), -1).add(c.dim(c.input(1), -1));
  return countPositions(c, c.output(0))?.mul(c.dim(c.input(1), -2)).mul(widths);
}

const UNPROJECTED_EXAMPLE = { inputs: { query: ["N", "T", "C"], value: ["N", "S", "C"] } };

export const Attention = defineLayer({
  name: "Attention",
  attrs: { ...SCORES, use_scale: bool(false), score_mode: oneOf("dot", "concat") },
  outputs: countOutputs,
  infer: (c, { score_mode }) => setAttended(c, score_mode === "concat"),
  cost: computeUnprojectedCost,
  parameters: (_, { use_scale, score_mode }) => Dim.of(+use_scale + +(score_mode === "concat")),
  example: UNPROJECTED_EXAMPLE,
});

export const AdditiveAttention = defineLayer({
  name: "AdditiveAttention",
  attrs: { ...SCORES, use_scale: bool(true) },
  outputs: countOutputs,
  infer: (c) => setAttended(c, true),
  cost: computeUnprojectedCost,
  parameters: (c, attrs) => attrs.use_scale ? readBuiltDim(c, attrs, -1) : ZERO,
  example: UNPROJECTED_EXAMPLE,
});
