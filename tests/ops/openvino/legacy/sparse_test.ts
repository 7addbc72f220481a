import { openvino } from "../../../../ops/mod.ts";
import { testRules } from "../../layout_table.ts";

testRules("OpenVINO", openvino, {
  SparseSegmentSqrtN: [
    [["[N, C]", "int32[K]", "int32[K]"], {}, "[?, C]"],
    [["[N, C]", "int32[3]", "[3] = 0, 0, 1"], {}, "[2, C]"],
    [
      ["float32[3, 2] = 1, 2, 3, 4, 5, 6", "[5] = 0, 1, 1, 2, 2", "[5] = 0, 0, 0, 0, 2"],
      {},
      "float32[3, 2] = 6, 8, 0, 0, 5, 6",
    ],
    [["?", "?", "?"], {}, "?"],
    [["[3, 2]", "int32[2, 1]", "int32[2]"], {}, /wrong rank.*: expected 1/],
    [["[3, 2]", "[2] = 0, 1", "[2] = 1, 0"], {}, /sorted/],
    [["[3, 2]", "[1] = 3", "[1] = 0"], {}, /in range/],
  ],
});
