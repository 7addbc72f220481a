/** Linear models, support vector machines and trees: https://onnx.ai/onnx/operators/#ai-onnx-ml */

import {
  defineOp,
  type Dim,
  floats,
  type InferenceContext,
  int,
  ints,
  optional,
  strings,
} from "../../../lib/rule/mod.ts";
import { getTableDims } from "./rows.ts";
import { requireAtMost } from "../../common/shape/constraints.ts";

const TABLE = { X: ["N", "F"] };
const LABELS = { classlabels_ints: ints([]), classlabels_strings: strings([]) };

/** Sets a classifier's labels and scores. */
function setClassifierOutputs(
  c: InferenceContext,
  rows: Dim,
  scores: number,
  names: readonly string[],
): void {
  c.setOutput(0, [rows], names.length > 0 ? "string" : "int64");
  c.setOutput(1, [rows, scores], "float32");
}

/** Requires a coefficient for each feature of `X` and each target. Returns the row count. */
function checkLinearInput(c: InferenceContext, weights: number, targets: number): Dim {
  const [rows, features] = getTableDims(c);
  const reason = "the last axis of X times the target count must not exceed the length of coefficients";
  if (features && weights > 0) requireAtMost(c, features.mul(targets), weights, reason);
  return rows;
}

/** Requires each support vector to have one element for each feature of `X`. Returns the row count. */
function checkSvmInput(c: InferenceContext, elements: number, vectors: number): Dim {
  const [rows, features] = getTableDims(c);
  if (features && elements > 0 && vectors > 0) {
    c.withValue(
      features,
      Math.floor(elements / vectors),
      "the last axis of X must match the support vectors",
    );
  }
  return rows;
}

/** Requires each feature that a tree node tests to be in `X`. Returns the row count. */
function checkTreeInput(c: InferenceContext, featureIds: readonly number[], modes?: readonly string[]): Dim {
  const [rows, features] = getTableDims(c);
  const last = featureIds.reduce((max, id, i) => modes?.[i] === "LEAF" ? max : Math.max(max, id), -1);
  if (features) c.subtract(features, last + 1, "the last axis of X must cover nodes_featureids");
  return rows;
}

/** A linear function of the features for each target. */
export const LinearRegressor = defineOp({
  name: "LinearRegressor",
  attrs: { targets: int(1), coefficients: floats([]) },
  infer: (c, { targets, coefficients }) =>
    c.setOutput(0, [checkLinearInput(c, coefficients.length, targets), targets], "float32"),
  cost: (c, { targets }) => c.numElements(c.input(0)).mul(targets),
  example: { inputs: TABLE, attrs: { targets: 2 } },
});

/** The best class by linear scores, and the scores. One score for two classes gives both. */
export const LinearClassifier = defineOp({
  name: "LinearClassifier",
  attrs: { coefficients: floats([]), intercepts: floats([]), ...LABELS },
  outputs: () => 2,
  infer(c, { coefficients, intercepts, classlabels_ints, classlabels_strings }) {
    const labels = classlabels_strings.length || classlabels_ints.length;
    const scores = intercepts.length === 1 && labels === 2 ? 2 : intercepts.length || labels;
    const rows = checkLinearInput(c, coefficients.length, intercepts.length);
    setClassifierOutputs(c, rows, scores, classlabels_strings);
  },
  example: { inputs: TABLE, attrs: { classlabels_ints: [0, 1, 2] } },
});

/** One value for each sample, from support vectors or from a linear function. */
export const SVMRegressor = defineOp({
  name: "SVMRegressor",
  attrs: { n_supports: int(0), support_vectors: floats([]), coefficients: floats([]) },
  infer(c, { n_supports, support_vectors, coefficients }) {
    const rows = checkSvmInput(c, (n_supports > 0 ? support_vectors : coefficients).length, n_supports || 1);
    c.setOutput(0, [rows, 1], "float32");
  },
  example: { inputs: TABLE },
});

/** The best class, and a score for each class or, without probabilities, for each pair of them. */
export const SVMClassifier = defineOp({
  name: "SVMClassifier",
  attrs: {
    vectors_per_class: ints([]),
    support_vectors: floats([]),
    coefficients: floats([]),
    prob_a: floats([]),
    ...LABELS,
  },
  outputs: () => 2,
  infer(c, { vectors_per_class, support_vectors, coefficients, prob_a, ...labels }) {
    const classes = labels.classlabels_strings.length || labels.classlabels_ints.length || 1;
    const vectors = vectors_per_class.reduce((a, b) => a + b, 0);
    const rows = checkSvmInput(c, (vectors > 0 ? support_vectors : coefficients).length, vectors || classes);
    const scores = vectors > 0 && prob_a.length === 0 ? Math.max(classes * (classes - 1) / 2, 2) : classes;
    setClassifierOutputs(c, rows, scores, labels.classlabels_strings);
  },
  example: { inputs: TABLE, attrs: { classlabels_ints: [0, 1, 2] } },
});

const TREE_ATTRIBUTES = { nodes_featureids: ints([]), nodes_modes: strings([]) };

/** The sum or mean of the trees' leaves for each target. */
export const TreeEnsembleRegressor = defineOp({
  name: "TreeEnsembleRegressor",
  attrs: { ...TREE_ATTRIBUTES, n_targets: optional(int()) },
  infer: (c, { nodes_featureids, nodes_modes, n_targets }) =>
    c.setOutput(0, [checkTreeInput(c, nodes_featureids, nodes_modes), n_targets], "float32"),
  example: { inputs: TABLE, attrs: { n_targets: 1 } },
});

/** The best class by the votes of the trees, and the score of each class. */
export const TreeEnsembleClassifier = defineOp({
  name: "TreeEnsembleClassifier",
  attrs: { ...TREE_ATTRIBUTES, classlabels_int64s: ints([]), classlabels_strings: strings([]) },
  outputs: () => 2,
  infer(c, { nodes_featureids, nodes_modes, classlabels_int64s, classlabels_strings }) {
    const classes = classlabels_strings.length || classlabels_int64s.length;
    setClassifierOutputs(c, checkTreeInput(c, nodes_featureids, nodes_modes), classes, classlabels_strings);
  },
  example: { inputs: TABLE, attrs: { classlabels_int64s: [0, 1, 2] } },
});

/** `TreeEnsembleRegressor` in the input's own type. */
export const TreeEnsemble = defineOp({
  name: "TreeEnsemble",
  attrs: { nodes_featureids: ints([]), n_targets: optional(int()) },
  infer: (c, { nodes_featureids, n_targets }) =>
    c.setOutput(0, [checkTreeInput(c, nodes_featureids), n_targets]),
  example: { inputs: TABLE, attrs: { n_targets: 1 } },
});
