import { onnx, onnxMl as ml } from "../../../mod.ts";
import { inferError, inferOk } from "../../support.ts";
import { inferOutputs } from "../control_support.ts";

const ones = (length) => new Array(length).fill(1);
const trees = { nodes_featureids: [2, 0] };
const machine = { classlabels_ints: [0, 1, 2, 3], vectors_per_class: ones(4), support_vectors: ones(12) };

/** Models of three features, with their outputs for `R` rows. */
const MODELS = [
  [ml.LinearRegressor, { targets: 2, coefficients: ones(6) }, ["float32[R, 2]"]],
  [ml.LinearClassifier, { coefficients: ones(3), intercepts: [0], classlabels_strings: ["no", "yes"] }, [
    "string[R]",
    "float32[R, 2]",
  ]],
  [ml.SVMRegressor, { n_supports: 2, support_vectors: ones(6) }, ["float32[R, 1]"]],
  [ml.SVMClassifier, machine, ["int64[R]", "float32[R, 6]"]],
  [ml.SVMClassifier, { ...machine, prob_a: ones(6) }, ["int64[R]", "float32[R, 4]"]],
  [ml.TreeEnsembleRegressor, { ...trees, n_targets: 2 }, ["float32[R, 2]"]],
  [ml.TreeEnsembleClassifier, { ...trees, classlabels_int64s: [4, 5] }, ["int64[R]", "float32[R, 2]"]],
  [ml.TreeEnsemble, { ...trees, n_targets: 2 }, ["float64[R, 2]"]],
];

for (const [op, attrs, outputs] of MODELS) {
  Deno.test(`${op.name} gives ${outputs.join(" and ")} for R samples`, () => {
    for (const [x, rows] of [["[N, F]", "N"], ["[5, 3]", "5"], ["[3]", "1"], ["?", "?"]]) {
      inferOk(op, [`float64 ${x}`], attrs, outputs.map((output) => output.replace("R", rows)));
    }
    inferError(
      op,
      [op.name.startsWith("Tree") ? "[N, 2]" : "[N, 4]"],
      attrs,
      /each feature of X|last axis of X/,
    );
    inferError(op, ["[N, 3, 3]"], attrs, /rank/);
  });
}

for (
  const [op, attrs, dtype] of [
    [ml.Binarizer, {}, "int64"],
    [ml.Imputer, {}, "int64"],
    [ml.Normalizer, {}, "float32"],
    [ml.Scaler, { scale: ones(3) }, "float32"],
    [ml.CategoryMapper, {}, "string"],
    [ml.LabelEncoder, { values_floats: [0.5] }, "float32"],
  ]
) {
  Deno.test(`${op.name} keeps its shape, and makes ${dtype} of int64`, () => {
    for (const shape of ["[N, 3]", "[3]", "?"]) inferOk(op, [`int64 ${shape}`], attrs, `${dtype} ${shape}`);
  });
}

Deno.test("Scaler and Normalizer reject inputs of the wrong shape", () => {
  inferError(ml.Scaler, ["[N, 4]"], { scale: ones(3) }, /length of scale/);
  inferError(ml.Normalizer, ["[N, 4, 2]"], {}, /rank/);
});

Deno.test("ArrayFeatureExtractor has a column for each index", () => {
  inferOk(ml.ArrayFeatureExtractor, ["[N, F]", "int64[K, 2]"], {}, "[N, 2*K]");
  inferOk(ml.ArrayFeatureExtractor, ["[3]", "int64[2]"], {}, "[1, 2]");
  inferOk(ml.ArrayFeatureExtractor, ["?", "int64[2]"], {}, "?");
  inferError(ml.ArrayFeatureExtractor, ["[N, 3]", "[1] = 3"], {}, /in range/);
});

Deno.test("encoders and vectorizers take their widths from their attributes", () => {
  inferOk(ml.OneHotEncoder, ["string[N, 2]"], { cats_strings: ["a", "b", "c"] }, "float32[N, 2, 3]");
  inferOk(ml.FeatureVectorizer, ["[N, 7]", "?"], { inputdimensions: [3, 2] }, "[N, 5]");
  inferError(
    ml.FeatureVectorizer,
    ["[4, 3]", "[2]"],
    { inputdimensions: [3, 2] },
    /row count \(axis 0\) of input 0/,
  );
  inferOk(ml.DictVectorizer, ["map ?"], { string_vocabulary: ["a", "b"] }, "[1, 2]");
  inferOk(ml.CastMap, ["map ?"], { map_form: "SPARSE", max_map: 9, cast_to: "TO_INT64" }, "int64[1, 9]");
  inferOk(ml.CastMap, ["map ?"], {}, "float32[1, ?]");
});

Deno.test("ZipMap gives a map for each row", () => {
  inferOk(
    onnx.SequenceLength,
    inferOutputs(ml.ZipMap, ["[N, 2]"], { classlabels_int64s: [0, 1] }),
    {},
    "[] = N",
  );
  inferError(ml.ZipMap, ["[N, 3]"], { classlabels_int64s: [0, 1] }, /label count/);
});
