/** Preparing features and packing results: https://onnx.ai/onnx/operators/#ai-onnx-ml */

import {
  defineOp,
  type DType,
  floats,
  type InferenceContext,
  int,
  ints,
  oneOf,
  optional,
  Shape,
  strings,
  tensor,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { getRowCount, getTableDims } from "./rows.ts";
import { defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";

/** Gathers features by index. A vector becomes one row. */
export const ArrayFeatureExtractor = defineOp({
  name: "ArrayFeatureExtractor",
  infer(c) {
    const x = c.withRankAtLeast(c.input(0), 1), indexCount = c.numElements(c.input(1));
    requireAtLeast(c, indexCount, 1, "Y must have at least one index", { operand: 1 });
    if (x.dims) c.requireElements(1, 0, c.dim(x, -1).sub(1));
    c.setOutput(0, x.rank === 1 ? [1, indexCount] : c.replaceDim(x, -1, indexCount));
  },
  example: { inputs: { X: ["N", "F"], Y: { shape: ["K"], dtype: "int64" } } },
});

/** 1 above a threshold, else 0. */
export const Binarizer = defineSameShapeOp("Binarizer");

/** Fills in missing values. */
export const Imputer = defineOp({
  name: "Imputer",
  infer: (c) => c.setOutput(0, c.withRankAtLeast(c.input(0), 1)),
});

/** Scales each row to a norm of 1. */
export const Normalizer = defineOp({
  name: "Normalizer",
  infer: (c) => c.setOutput(0, readRankBetween(c, 0, 1, 2), "float32"),
});

/** Shifts and scales all features alike, or each by its own numbers. */
export const Scaler = defineOp({
  name: "Scaler",
  attrs: { scale: floats([]) },
  infer(c, { scale }) {
    const x = c.withRankAtLeast(c.input(0), 1), axis = x.rank === 1 ? 0 : 1, features = x.at(axis);
    if (features && scale.length > 1) {
      c.withValue(features, scale.length, `X axis ${axis} must equal the length of scale`);
    }
    c.setOutput(0, x, "float32");
  },
});

/** A new last axis with a 1 at each element's category. */
export const OneHotEncoder = defineOp({
  name: "OneHotEncoder",
  attrs: { cats_int64s: ints([]), cats_strings: strings([]) },
  infer: (c, { cats_int64s, cats_strings }) =>
    c.setOutput(0, c.concatenate(c.input(0), [cats_int64s.length || cats_strings.length]), "float32"),
  example: { inputs: { X: { shape: ["N"], dtype: "int64" } }, attrs: { cats_int64s: [0, 1, 2] } },
});

/** Concatenates the features of its inputs, each truncated or padded to its entry of `inputdimensions`. */
export const FeatureVectorizer = defineOp({
  name: "FeatureVectorizer",
  attrs: { inputdimensions: ints() },
  infer(c, { inputdimensions }) {
    const rows = c.inputs.slice(1).reduce(
      (rows, _, i) =>
        c.merge(rows, getRowCount(c, i + 1), `input ${i + 1} must have the row count (axis 0) of input 0`),
      getRowCount(c),
    );
    c.setOutput(0, [rows, inputdimensions.reduce((a, b) => a + b, 0)], "float32");
  },
  example: { inputs: { A: ["N", 3], B: ["N", 2] }, attrs: { inputdimensions: [3, 2] } },
});

/** `int64` for a string input, and `string` for any other. */
function getMappedType(c: InferenceContext): DType | null {
  const dtype = c.dtype(0);
  return dtype === undefined ? null : dtype === "string" ? "int64" : "string";
}

/** Maps strings to integers, or back. */
export const CategoryMapper = defineOp({
  name: "CategoryMapper",
  infer: (c) => c.setOutput(0, c.input(0), getMappedType(c)),
});

/** Maps keys to values. Its first version, with no values, maps as `CategoryMapper` does. */
export const LabelEncoder = defineOp({
  name: "LabelEncoder",
  attrs: {
    values_tensor: optional(tensor()),
    values_strings: optional(strings()),
    values_int64s: optional(ints()),
    values_floats: optional(floats()),
  },
  infer(c, { values_tensor, values_strings, values_int64s, values_floats }) {
    const listType = values_strings && "string" || values_int64s && "int64" || values_floats && "float32";
    c.setOutput(0, c.input(0), values_tensor?.dtype ?? listType ?? getMappedType(c));
  },
});

/** One row with a map's values at the indices of their keys in a vocabulary. */
export const DictVectorizer = defineOp({
  name: "DictVectorizer",
  attrs: { string_vocabulary: strings([]), int64_vocabulary: ints([]) },
  infer(c, { string_vocabulary, int64_vocabulary }) {
    const dtype = c.info(0).details.contents?.common.dtype ?? null;
    c.setOutput(0, [1, string_vocabulary.length || int64_vocabulary.length], dtype);
  },
});

const CAST_TYPES = { TO_FLOAT: "float32", TO_STRING: "string", TO_INT64: "int64" } as const;

/** One row with a map's values in the order of their keys, or at the indices that their keys give. */
export const CastMap = defineOp({
  name: "CastMap",
  requiredInputs: [0],
  attrs: {
    cast_to: oneOf("TO_FLOAT", "TO_STRING", "TO_INT64"),
    map_form: oneOf("DENSE", "SPARSE"),
    max_map: int(1),
  },
  infer(c, { cast_to, map_form, max_map }) {
    const length = map_form === "SPARSE"
      ? max_map
      : c.freshDim({ name: "entries", reason: "it counts a map's entries" });
    c.setOutput(0, [1, length], CAST_TYPES[cast_to]);
  },
});

/** A sequence with a map from labels to scores for each row. */
export const ZipMap = defineOp({
  name: "ZipMap",
  attrs: { classlabels_int64s: ints([]), classlabels_strings: strings([]) },
  infer(c, { classlabels_int64s, classlabels_strings }) {
    const [length, scores] = getTableDims(c);
    const labels = classlabels_strings.length || classlabels_int64s.length;
    if (scores) c.withValue(scores, labels, "the last axis of X must equal the label count");
    const contents = { length, common: new TensorInfo("map", Shape.UNKNOWN) };
    c.setInfo(0, new TensorInfo("sequence", Shape.UNKNOWN, undefined, { contents }));
  },
});
