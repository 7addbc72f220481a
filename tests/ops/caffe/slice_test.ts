import { caffe } from "../../../mod.ts";
import { testRules } from "../layout_table.ts";

testRules("Caffe", caffe, {
  Slice: [
    [["[N, C]"], { slice_point: [1, "k"] }, ["[N, 1]", "[N, k - 1]", "[N, C - k]"]],
    [["[6, 2]"], { axis: 0 }, ["[3, 2]", "[3, 2]"]],
    [["?"], { slice_point: [1] }, ["?", "?"]],
    [["[1, 5]"], {}, /equal parts/, { outputs: 2 }],
    [["[1, 5]"], { slice_point: [2, 2] }, /must be increasing/],
    [["[1, 5]"], { slice_point: [5] }, /inside the axis \(input 0, axis 1\): expected greater than 5, got 5/],
  ],
});
