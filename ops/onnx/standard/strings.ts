/** Strings and encoded images: https://onnx.ai/onnx/operators/onnx__StringNormalizer.html and others. */

import { defineOp, int, ints, oneOf, strings } from "../../../lib/rule/mod.ts";
import { defineBroadcastOp, defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";

export const StringConcat = defineBroadcastOp("StringConcat", { dtype: "string" });

export const RegexFullMatch = defineSameShapeOp("RegexFullMatch", "bool");

/** The substrings of each string, along a new last axis, and their count. */
export const StringSplit = defineOp({
  name: "StringSplit",
  attrs: { maxsplit: int(-1) },
  outputs: () => 2,
  infer(c, { maxsplit }) {
    const reason = "it is the maximum number of substrings of a string",
      max = maxsplit < 0 ? undefined : maxsplit + 1;
    c.setOutput(0, c.concatenate(c.input(0), [c.freshDim({ name: "parts", reason, max })]), "string");
    c.setOutput(1, c.input(0), "int64");
  },
  example: { inputs: { X: { shape: ["N"], dtype: "string" } } },
});

/** Removes stop words from a row of strings. If none remains, the output is one empty string. */
export const StringNormalizer = defineOp({
  name: "StringNormalizer",
  attrs: { stopwords: strings([]) },
  infer(c, { stopwords }) {
    const x = readRankBetween(c, 0, 1, 2);
    if (x.rank === 2) c.withValue(c.dim(x, 0), 1, "X axis 0 must be 1");
    if (!x.dims) return c.setOutput(0, x, "string");
    const max = c.max(c.dim(x, -1), 1), reason = "it counts the strings that are not stop words";
    const kept = stopwords.length === 0 ? max : c.freshDim({ name: "words", reason, min: 1, max });
    c.setOutput(0, c.replaceDim(x, -1, kept), "string");
  },
  example: { inputs: { X: { shape: ["C"], dtype: "string" } }, attrs: { stopwords: ["the"] } },
});

/** Counts n-grams in each row. */
export const TfIdfVectorizer = defineOp({
  name: "TfIdfVectorizer",
  attrs: { ngram_indexes: ints() },
  infer(c, { ngram_indexes }) {
    const x = c.withRankAtMost(c.input(0), 2), width = ngram_indexes.reduce((a, b) => Math.max(a, b), -1) + 1;
    c.setOutput(0, c.concatenate(x.rank === 0 ? x : c.subshape(x, 0, -1), [width]), "float32");
  },
  example: { inputs: { X: { shape: ["N", "C"], dtype: "int64" } }, attrs: { ngram_indexes: [0, 1, 2] } },
});

/** The pixels of an encoded image, channels last. */
export const ImageDecoder = defineOp({
  name: "ImageDecoder",
  attrs: { pixel_format: oneOf("RGB", "BGR", "Grayscale") },
  infer(c, { pixel_format }) {
    c.withRank(c.input(0), 1);
    const spatialDims = ["height", "width"].map((name) =>
      c.freshDim({ name, reason: `it is the encoded image's ${name}` })
    );
    c.setOutput(0, [...spatialDims, pixel_format === "Grayscale" ? 1 : 3], "uint8");
  },
  example: { inputs: { encoded_stream: { shape: ["L"], dtype: "uint8" } } },
});
