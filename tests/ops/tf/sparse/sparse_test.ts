import { tf } from "../../../../ops/mod.ts";
import { testRules } from "../../layout_table.ts";

const sparse = (sizes, count = "K") => {
  const rank = sizes.split(",").length;
  return [`int64[${count}, ${rank}]`, `[${count}]`, `int64[${rank}] = ${sizes}`];
};
const UNRANKED = ["int64?", "?", "int64?"];
const stored = (sizes, count = "?") => sparse(sizes, count);

testRules("TensorFlow", tf, {
  "SparseReduceSum SparseReduceMax": [
    [[...sparse("M, N"), "[1] = -1"], {}, "float32[M]"],
    [[...sparse("2, 3, 4", 5), "[2] = 0, 2"], { keep_dims: true }, "[1, 3, 1]"],
    [[...UNRANKED, "[1] = 0"], {}, "?"],
    [[...sparse("M, N"), "[1] = 2"], {}, /axis 2 is out of range/],
    [[...sparse("M, N"), "[1] = -3"], {}, /axis -3 is out of range/],
    [["int64[4, 2]", "[5]", "[2] = 3, 3", "[1] = 0"], {}, /each index must have a value \(input 1, axis 0\)/],
    [["int64[4, 3]", "[4]", "[2] = 3, 3", "[1] = 0"], {}, /the shape must be as long as an index/],
    [["int64[4]", "[4]", "[1] = 3", "[1] = 0"], {}, /wrong rank.*: expected 2/],
  ],
  "SparseReduceSumSparse SparseReduceMaxSparse": [[[...sparse("M, N"), "[1] = 0"], {}, stored("N")]],
  SparseTensorDenseMatMul: [
    [[...sparse("M, L"), "[L, N]"], {}, "[M, N]"],
    [[...sparse("4, 2"), "[3, 4]"], { adjoint_a: true, adjoint_b: true }, "[2, 3]"],
    [[...UNRANKED, "?"], {}, "[?, ?]"],
    [[...sparse("4, 2"), "[3, 4]"], {}, /expected 2, got 3/],
  ],
  SparseTensorDenseAdd: [
    [[...UNRANKED, "[M, N]"], {}, "[M, N]"],
    [[...sparse("2, 3"), "[2, 4]"], {}, /must match/],
  ],
  "SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv": [
    [[...sparse("M, N"), "[N]"], {}, "[K]"],
    [[...UNRANKED, "?"], {}, "[?]"],
    [[...sparse("2, 1"), "[3]"], {}, /match its target/],
  ],
  SparseSoftmax: [[sparse("M, N"), {}, "[K]"], [sparse("M"), {}, /wrong rank.*: expected at least 2/]],
  "SparseAdd SparseSparseMaximum SparseSparseMinimum": [
    [[...sparse("M, 3"), ...sparse("M, 3", "L"), "[]"], {}, ["int64[?, 2]", "float32[?]"]],
    [[...sparse("2, 3"), ...sparse("2, 4"), "[]"], {}, /must match/],
  ],
  EditDistance: [
    [[...sparse("M, T"), ...sparse("N, U", "L")], {}, "float32[max(M, N)]"],
    [[...sparse("2, 3, 9"), ...sparse("1, 5, 7")], {}, "[2, 5]"],
    [[...UNRANKED, ...UNRANKED], {}, "?"],
    [[...sparse("2, 3, 9"), ...sparse("1, 7")], {}, /same rank/],
  ],
  SetSize: [[sparse("M, N"), {}, "int32[M]"], [UNRANKED, {}, "?"]],
  DenseToDenseSetOperation: [[["[M, A]", "[M, B]"], {}, stored("M, ?")], [
    ["[2, 3]", "[3, 3]"],
    {},
    /must match/,
  ]],
  DenseToSparseSetOperation: [[["[M, A]", ...sparse("M, B")], {}, stored("M, ?")]],
  SparseToSparseSetOperation: [[[...sparse("M, A"), ...sparse("M, B")], {}, stored("M, ?")]],
  SparseToDense: [
    [["int64[K, 2]", "[2] = M, N", "int32[K]", "int32[]"], {}, "int32[M, N]"],
    [["int64[]", "[1] = 5", "[]", "[]"], {}, "[5]"],
    [["int64[K, 3]", "int64?", "?", "?"], {}, "[?, ?, ?]"],
    [
      ["int64[2, 1]", "[1] = 5", "[3]", "[]"],
      {},
      /sparse_values axis 0 must equal sparse_indices axis 0: expected 2, got 3/,
    ],
    [["[1, 2] = 0, 3", "[2] = 3, 3", "[]", "[]"], {}, /in range/],
  ],
  SparseReorder: [[sparse("M, N"), {}, ["int64[K, 2]", "[K]"]]],
  SparseReshape: [
    [["int64[K, 2]", "[2] = M, 6", "[3] = -1, 1, 2"], {}, ["int64[K, 3]", "int64[3] = 3M, 1, 2"]],
    [["?", "?", "int64[R]"], {}, ["[?, R]", "[R]"]],
    [["int64[K, 2]", "[2] = 2, 3", "[1] = 7"], {}, /elements/],
  ],
  SparseFillEmptyRows: [
    [[...sparse("M, N"), "[]"], {}, ["int64[?, 2]", "[?]", "bool[M]", "int64[K]"]],
    [[...sparse("3, 2", 0), "[]"], {}, ["[3, 2]", "[3]"]],
    [[...sparse("M, N"), "[1]"], {}, /wrong rank.*: expected 0/],
  ],
  SparseConcat: [
    [
      ["[K, 2]", "[L, 2]", "[K]", "[L]", "[2] = M, A", "[2] = M, B"],
      { concat_dim: -1 },
      stored("M, A + B", "K + L"),
    ],
  ],
  SparseSplit: [
    [["[] = 0", ...sparse("M")], { num_split: 2 }, [
      "[?, 1]",
      "[?, 1]",
      "[?]",
      "[?]",
      "[1] = ceil(M/2)",
      "[1] = floor(M/2)",
    ]],
    [["[] = 0", ...sparse("1")], { num_split: 2 }, /at least num_split/],
  ],
  SparseSlice: [[[...sparse("M, 4"), "[2] = 1, 3", "[2] = 2, 9"], {}, [
    "int64[?, 2]",
    "[?]",
    "int64[2] = min(max(M - 1, 0), 2), 1",
  ]]],
  SerializeSparse: [[sparse("M, N"), {}, "string[3]"]],
  SerializeManySparse: [[sparse("M, N"), {}, "string[M, 3]"]],
  "DeserializeSparse DeserializeManySparse": [
    [["string[M, 3]"], { dtype: "int32" }, ["int64[?, ?]", "int32[?]", "int64[?]"]],
    [["string[M, 2]"], { dtype: "int32" }, /must be 3/],
  ],
  SparseCross: [[["string[M, 2]", "string[M, 3]"], { N: 0, out_type: "string" }, stored("M, ?")]],
  SparseBincount: [[[...sparse("M, N"), "[] = B", "[0]"], {}, "[M, B]"]],
  CTCGreedyDecoder: [
    [["[T, N, C]", "[N]"], {}, [...stored("N, ?"), "float32[N, 1]"]],
    [["[9, 2, 5]", "[3]"], {}, /sequence_length axis 0 must equal/],
  ],
  CTCBeamSearchDecoder: [[["?", "?"], { top_paths: 2 }, [
    "[?, 2]",
    "[?, 2]",
    "[?]",
    "[?]",
    "[2]",
    "[2]",
    "[?, 2]",
  ]]],
});
