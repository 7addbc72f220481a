import { tf } from "../../../../ops/mod.ts";
import { testRules } from "../../layout_table.ts";

const RAGGED = {
  sparse_types: [],
  Tdense: [],
  dense_shapes: [],
  ragged_value_types: ["int64"],
  ragged_split_types: ["int32"],
};
const columns = ["string[N, 2]", "string[N, 3]"], counts = ["int64[?, 2]", "int64[?]", "int64[2] = N, ?"];

testRules("On features, TensorFlow", tf, {
  ParseExampleV2: [
    [["string[N]"], RAGGED, ["int64[?]", "int32[N + 1]"]],
    [["string[]"], RAGGED, ["int64[?]", "int32 ?"]],
  ],
  ParseSequenceExampleV2: [[
    ["string[N]"],
    {
      Tcontext_dense: ["int64"],
      context_dense_shapes: [[2]],
      feature_list_sparse_types: ["string"],
      feature_list_dense_types: ["float32"],
      feature_list_dense_shapes: [[3]],
      feature_list_ragged_value_types: ["float32"],
      feature_list_ragged_split_types: ["int32"],
    },
    [
      "int64[N, 2]",
      "int64[?, 3]",
      "string[?]",
      "int64[3] = N, ?, ?",
      "float32[N, ?, 3]",
      "int64[N]",
      "float32[?]",
      "int32[N + 1]",
      "int32[?]",
    ],
  ]],
  SparseCrossV2: [[columns, { N: 0 }, counts.with(1, "string[?]")]],
  SparseCrossHashed: [[columns, { N: 0 }, counts]],
  RaggedCross: [
    [columns, { out_values_type: "string" }, ["string[?]", "int64[N + 1]"]],
    [["string[V]", "int64[S]"], { ragged_values_types: ["string"], out_values_type: "int64" }, [
      "int64[?]",
      "int64[S]",
    ]],
  ],
  DenseCountSparseOutput: [[["int32[N, L]"], {}, counts], [["int32[L]"], {}, [
    "int64[?, 1]",
    "int64[?]",
    "int64[1]",
  ]]],
  SparseCountSparseOutput: [[["int64[K, 2]", "int32[K]", "[2] = N, L"], {}, counts]],
  RaggedCountSparseOutput: [[["int64[N + 1]", "int32[V]"], {}, counts]],
  RaggedFillEmptyRows: [[["int64[V]", "[V]", "[] = R", "[]"], {}, [
    "int64[?]",
    "float32[?]",
    "bool[R]",
    "int64[V]",
  ]]],
});
