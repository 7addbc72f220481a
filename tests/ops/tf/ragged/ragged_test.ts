import { tf } from "../../../../ops/mod.ts";
import { testRules } from "../../layout_table.ts";

testRules("TensorFlow", tf, {
  "SegmentSum SegmentMean SegmentProd SegmentMin SegmentMax": [
    [["[N, C]", "int32[N]"], {}, "[?, C]"],
    [["[3, 2]", "[3] = 0, 0, 4"], {}, "[5, 2]"],
    [["[0, 2]", "int32[0]"], {}, "[0, 2]"],
    [["?", "?"], {}, "?"],
    [["[3, 2]", "int32[4]"], {}, /segment_ids must have one element for each row/],
    [["[2]", "[2] = 1, 0"], {}, /sorted/],
    [["[2]", "[2] = -1, 0"], {}, /not negative/],
  ],
  "SegmentSumV2 SegmentProdV2 SegmentMinV2 SegmentMaxV2": [[["[N, C]", "int32[N]", "[] = S"], {}, "[S, C]"]],
  "UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMin UnsortedSegmentMax UnsortedSegmentJoin": [
    [["[N, T, C]", "int32[N, T]", "[] = S"], {}, "[S, C]"],
    [["[4, 3]", "int32[]", "[] = 2"], {}, "[2, 4, 3]"],
    [["[N, C]", "?", "[] = 2"], {}, "?"],
    [["[4, 3]", "int32[3]", "[] = 2"], {}, /segment_ids must have one element for each row/],
  ],
  "SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN": [
    [["[N, C]", "int32[K]", "int32[K]"], {}, "[?, C]"],
    [["[4, 3]", "[3] = 0, 1, 3", "[3] = 0, 0, 5"], {}, "[6, 3]"],
    [["?", "?", "?"], {}, "?"],
    [["[4, 3]", "int32[2]", "int32[3]"], {}, /segment_ids must have one element for each row/],
    [["[4, 3]", "[1] = 4", "[1] = 0"], {}, /in range/],
  ],
  SparseSegmentMean: [[["float32[2] = 1, 4", "[2] = 0, 1", "[2] = 1, 1"], {}, "[2] = 0, 2.5"]],
  "SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments": [
    [["[N, C]", "int32[K]", "int32[K]", "[] = S"], {}, "[S, C]"],
    [["[N, C]", "int32[1]", "[1] = 2", "[] = 2"], {}, /less than the number of segments/],
    [["[N, C]", "int32[K]", "int32[K]"], {}, /input 3 is missing/],
  ],
  RaggedRange: [
    [["int32[]", "int32[N]", "int32[]"], {}, ["int64[N + 1]", "int32[?]"]],
    [["[]", "[]", "[]"], {}, "[2]"],
    [["?", "[]", "[]"], {}, "[?]"],
    [["[2]", "[3]", "[]"], {}, /must match/],
  ],
  RaggedGather: [
    [["int64[R]", "[V, C]", "int32[A, B]"], { OUTPUT_RAGGED_RANK: 2 }, [
      "[A + 1]",
      "[A*B + 1]",
      "float32[?, C]",
    ]],
    [["int64[3]", "[V]", "[1] = 2"], { OUTPUT_RAGGED_RANK: 1 }, /in range/],
  ],
  RaggedTensorToTensor: [
    [["[] = -1", "[V, C]", "[]", "int64[R + 1]"], { row_partition_types: ["ROW_SPLITS"] }, "[R, ?, C]"],
    [["[2] = -1, 9", "[V]", "[]", "[] = N", "[V]"], {
      row_partition_types: ["FIRST_DIM_SIZE", "VALUE_ROWIDS"],
    }, "[N, 9]"],
    [["?", "?", "[]", "?"], { row_partition_types: ["ROW_SPLITS"] }, "?"],
    [["[1] = 2", "[V]", "[]", "[3]"], { row_partition_types: ["ROW_SPLITS"] }, /wrong rank.*: expected 1/],
  ],
  RaggedTensorToSparse: [[["int64[R + 1]", "[V, 2]"], {}, ["int64[2V, 3]", "[2V]", "[3] = R, ?, 2"]]],
  RaggedTensorToVariant: [
    [["int64[5]", "[V]"], { batched_input: true }, "variant[4]"],
    [["int64[5]", "[V]"], { batched_input: false }, "variant[]"],
  ],
  RaggedTensorFromVariant: [[["variant[N]"], { output_ragged_rank: 1, Tvalues: "bool" }, [
    "int64[N + 1]",
    "bool?",
  ]]],
  RaggedBincount: [[["int64[R + 1]", "int32[V]", "[] = B", "[0]"], {}, "float32[R, B]"]],
  "InplaceUpdate InplaceAdd InplaceSub": [
    [["[N, C]", "int32[K]", "[K, C]"], {}, "[N, C]"],
    [["[4, 3]", "int32[2]", "[2, 4]"], {}, /one row/],
  ],
  UnravelIndex: [[["int64[K]", "[2] = H, W"], {}, "int64[2, K]"], [["[] = 6", "[2] = 2, 3"], {}, /in range/]],
  DataFormatVecPermute: [[["[4] = N, H, W, C"], {}, "[4] = N, C, H, W"], [["[2] = H, W"], {}, "[2] = H, W"]],
  DataFormatDimMap: [[["[2] = 1, -1"], {}, "[2] = 2, 1"], [["[] = 4"], {}, /out of range/]],
});
