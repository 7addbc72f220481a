/** Categorical and text preprocessing layers: https://keras.io/api/layers/preprocessing_layers/categorical/ */

import { renameOp } from "../../common/builders/standard_rules.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import { isKeras2, setOutputType } from "../shared/dtypes.ts";
import {
  type AttributeValues,
  bool,
  count,
  Dim,
  type DType,
  eq,
  type InferenceContext,
  isFloat,
  oneOf,
  type Op,
  optional,
  Shape,
  size,
} from "../../../lib/rule/mod.ts";
import { mergeInputs } from "../../common/shape/operands.ts";
import { anyValue } from "../shared/attributes.ts";
import { defineLayer, LAYER } from "../shared/layer.ts";

const MODES = ["one_hot", "multi_hot", "binary", "count", "tf_idf", "tf-idf"] as const;

const ENCODING = { ...LAYER, output_mode: oneOf("int", ...MODES) };

type EncodingAttributes = AttributeValues<typeof ENCODING>;

/** Sets output 0 to the encoding of indices of shape `indices`, among `depth` classes. */
function setEncoded(
  c: InferenceContext,
  indices: Shape,
  { output_mode: mode, dtype }: EncodingAttributes,
  getDepth: () => Dim,
  type: DType = isFloat(dtype) ? dtype : "float32",
): void {
  if (mode === "int") return c.setOutput(0, indices, "int64");
  if (!indices.dims) return c.setOutput(0, indices, type);
  // One-hot encoding replaces a last axis that is 1, so a dynamic one leaves the rank undecided.
  const last = indices.dims.at(-1), isReplaced = mode !== "one_hot" || last && c.decide(eq(last, 1));
  if (last && isReplaced === undefined) return c.setOutput(0, Shape.UNKNOWN, type);
  c.setOutput(0, [...isReplaced ? indices.dims.slice(0, -1) : indices.dims, getDepth()], type);
}

export const CategoryEncoding = defineLayer({
  name: "CategoryEncoding",
  attrs: { ...LAYER, num_tokens: count(), output_mode: oneOf("multi_hot", "one_hot", "binary", "count") },
  infer: (c, attrs) => setEncoded(c, c.input(0), attrs, () => attrs.num_tokens),
  example: { inputs: { inputs: ["N", "T"] }, attrs: { num_tokens: "V" } },
}, "none");

export const Discretization = defineLayer({
  name: "Discretization",
  attrs: { ...ENCODING, num_bins: optional(count()), bin_boundaries: optional(anyValue()) },
  infer(c, attrs) {
    const { bin_boundaries: boundaries, num_bins } = attrs;
    const getDepth = (): Dim =>
      Array.isArray(boundaries) ? Dim.of(boundaries.length + 1) : num_bins ?? c.unknownDim();
    setEncoded(c, c.input(0), attrs, getDepth);
    if (attrs.output_mode === "int") setOutputType(c, isKeras2(c) ? attrs.dtype : "int32");
  },
}, "none");

export const Hashing = defineLayer({
  name: "Hashing",
  attrs: { ...ENCODING, num_bins: count() },
  infer: (c, attrs) => setEncoded(c, mergeInputs(c), attrs, () => attrs.num_bins),
  example: { inputs: { inputs: ["N", 1] }, attrs: { num_bins: "B", output_mode: "one_hot" } },
}, "none");
export const HashedCrossing = renameOp("HashedCrossing", Hashing);

const VOCABULARY = {
  ...ENCODING,
  max_tokens: optional(count()),
  pad_to_max_tokens: bool(false),
  vocabulary_size: optional(size()),
};
const LOOKUP = { ...VOCABULARY, invert: bool(false) };

/** As `setEncoded`, for the vocabulary of a lookup layer. */
function setLookedUp(c: InferenceContext, indices: Shape, attrs: AttributeValues<typeof VOCABULARY>): void {
  const known = attrs.pad_to_max_tokens ? attrs.max_tokens : attrs.vocabulary_size;
  const request = { name: "vocabulary", reason: "the vocabulary is not in the configuration" };
  const type = isKeras2(c) || attrs.output_mode.startsWith("tf") ? "float32" : "int64";
  setEncoded(c, indices, attrs, () => known ?? c.freshDim(request), type);
}

function defineLookup(name: string, tokenType: DType): Op<typeof LOOKUP> {
  return defineLayer({
    name,
    attrs: LOOKUP,
    infer: (c, attrs) =>
      attrs.invert ? c.setOutput(0, c.input(0), tokenType) : setLookedUp(c, c.input(0), attrs),
  }, "none");
}

export const IntegerLookup = defineLookup("IntegerLookup", "int64");
export const StringLookup = defineLookup("StringLookup", "string");

/** Splits each string of `[N]` or `[N, 1]` into tokens. */
export const TextVectorization = defineLayer({
  name: "TextVectorization",
  attrs: { ...VOCABULARY, output_sequence_length: optional(count()), split: optional(anyValue()) },
  infer(c, attrs) {
    const { output_sequence_length: length } = attrs;
    let shape = c.input(0);
    if (attrs.split !== undefined && shape.dims) {
      if (shape.dims.length > 1) expectDim(c, 0, -1, 1, "the last axis must be 1 to split its strings");
      const tokenCount = length ??
        c.freshDim({ name: "tokens", reason: "it is the token count of the longest text" });
      shape = c.concatenate(shape.dims.length > 1 ? c.subshape(shape, 0, -1) : shape, [tokenCount]);
    } else if (length) shape = c.replaceDim(shape, -1, length);
    setLookedUp(c, shape, attrs);
  },
  example: {
    inputs: { inputs: { shape: ["N", 1], dtype: "string" } },
    attrs: { split: "whitespace", output_sequence_length: "L" },
  },
}, "none");
