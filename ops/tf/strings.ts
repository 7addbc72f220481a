/** Strings: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { bool, defineOp, dtype } from "../../lib/rule/mod.ts";
import { broadcast } from "../common/shape/broadcast.ts";
import { defineSameShapeOp } from "../common/builders/elementwise.ts";
import { computeReducedShape, readAxes } from "../common/shape/reduce.ts";
import { mergeUnlessScalar } from "./shared/operands.ts";
import { defineParameterizedOp, defineScalarOp } from "./shared/builders.ts";
import { countSplitRows, createTotalLength, setSparseRows } from "./shared/rows.ts";

export const AsString = defineSameShapeOp("AsString", "string");
export const StringLower = defineSameShapeOp("StringLower", "string");
export const StringUpper = defineSameShapeOp("StringUpper", "string");
export const StringStrip = defineSameShapeOp("StringStrip", "string");
export const StringLength = defineSameShapeOp("StringLength", "int32");
export const StringToHashBucket = defineSameShapeOp("StringToHashBucket", "int64");
export const StringToHashBucketFast = defineSameShapeOp("StringToHashBucketFast", "int64");
export const StringToHashBucketStrong = defineSameShapeOp("StringToHashBucketStrong", "int64");
export const RegexFullMatch = defineParameterizedOp("RegexFullMatch", "bool");
export const StaticRegexFullMatch = defineSameShapeOp("StaticRegexFullMatch", "bool");
export const RegexReplace = defineParameterizedOp("RegexReplace", "string");
export const StaticRegexReplace = defineSameShapeOp("StaticRegexReplace", "string");
export const EncodeBase64 = defineSameShapeOp("EncodeBase64", "string");
export const DecodeBase64 = defineSameShapeOp("DecodeBase64", "string");
export const DecodeCompressed = defineSameShapeOp("DecodeCompressed", "string");
export const UnicodeTranscode = defineSameShapeOp("UnicodeTranscode", "string");
export const UnicodeScript = defineSameShapeOp("UnicodeScript", "int32");
export const StringFormat = defineScalarOp("StringFormat", "string");

export const StringToNumber = defineOp({
  name: "StringToNumber",
  attrs: { out_type: dtype("float32") },
  infer: (c, { out_type }) => c.setOutput(0, c.input(0), out_type),
});

/** Joins tensors of one shape, and scalars, element by element. */
export const StringJoin = defineOp({
  name: "StringJoin",
  infer: (c) => c.setOutput(0, mergeUnlessScalar(c, c.inputShapes()), "string"),
  example: { inputs: { a: [], b: ["N"] } },
});

export const ReduceJoin = defineOp({
  name: "ReduceJoin",
  attrs: { keep_dims: bool(false) },
  example: { inputs: { x: { shape: ["N", "T"], dtype: "string" }, axes: { values: [1] } } },
  infer: (c, { keep_dims }) =>
    c.setOutput(0, computeReducedShape(c, c.input(0), readAxes(c, 1), keep_dims), "string"),
});

/** A substring of each string. `pos` and `len` broadcast with the strings. */
export const Substr = defineOp({
  name: "Substr",
  infer: (c) => c.setOutput(0, broadcast(c, c.input(0), c.merge(c.input(1), c.input(2))), "string"),
  example: { inputs: { input: ["N"], pos: [], len: [] } },
});

/** Splits each string at any of the delimiter's characters, into a sparse matrix. */
export const StringSplit = defineOp({
  name: "StringSplit",
  outputs: () => 3,
  example: { inputs: { x: { shape: ["N"], dtype: "string" }, separator: { shape: [], dtype: "string" } } },
  infer(c) {
    const longest = { name: "longest", reason: "it is the maximum number of substrings of a string" };
    c.withRank(c.input(1), 0);
    setSparseRows(c, c.withRank(c.input(0), 1), longest, "string");
  },
});
/** Splits each string at a separator, into a sparse matrix. */
export const StringSplitV2 = { ...StringSplit, name: "StringSplitV2" };

/** The n-grams of each row of a ragged tensor, as values and splits. */
export const StringNGrams = defineOp({
  name: "StringNGrams",
  outputs: () => 2,
  infer(c) {
    c.withRank(c.input(0), 1);
    c.setOutput(0, [createTotalLength(c)], "string");
    c.setOutput(1, [countSplitRows(c, 1).add(1)], c.dtype(1) ?? null);
  },
});

/** The code points of each string, as splits and values. */
export const UnicodeDecode = defineOp({
  name: "UnicodeDecode",
  attrs: { Tsplits: dtype("int64") },
  outputs: () => 2,
  infer(c, { Tsplits }) {
    const total = createTotalLength(c);
    c.setOutput(0, [c.numElements(c.input(0)).add(1)], Tsplits);
    c.setOutput(1, [total], "int32");
    c.setOutput(2, [total], "int64");
  },
});

/** The code points of each string, and the byte at which each starts. */
export const UnicodeDecodeWithOffsets = {
  ...UnicodeDecode,
  name: "UnicodeDecodeWithOffsets",
  outputs: () => 3,
};

/** A string for each row of code points. */
export const UnicodeEncode = defineOp({
  name: "UnicodeEncode",
  infer(c) {
    c.withRank(c.input(0), 1);
    c.setOutput(0, [countSplitRows(c, 1)], "string");
  },
});

/** Eight bytes of hash for each row. */
export const Fingerprint = defineOp({
  name: "Fingerprint",
  infer: (c) => c.setOutput(0, [c.dim(c.withRankAtLeast(c.input(0), 1), 0), 8], "uint8"),
  example: { inputs: { data: ["N", "C"], method: [] } },
});
