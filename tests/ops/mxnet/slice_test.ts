import { mxnet } from "../../../mod.ts";
import { testRules } from "../layout_table.ts";

testRules("MXNet", mxnet, {
  slice_axis: [
    [["[N, T]"], { axis: -1, begin: 1, end: -1 }, "[N, T - 2]"],
    [["[3] = 1, 2, N"], { axis: 0, begin: -2 }, "[2] = 2, N"],
    [["?"], { axis: 0, begin: 0 }, "?"],
    [["[3]"], { axis: 0, begin: 0, end: 0 }, /end after it begins/],
    [["[3]"], { axis: 0, begin: 0, end: 4 }, /inside the axis \(input 0, axis \d\)/],
  ],
  slice_like: [
    [["[N, C, H]", "[K, c, h, 9]"], { axes: [-1, 1] }, "[N, c, h]"],
    [["[4, 5]", "[2, 3]"], {}, "[2, 3]"],
    [["?", "[2, 3]"], {}, "[2, 3]"],
    [["?", "[2, 3]"], { axes: [0] }, "?"],
    [["[4, 5]", "[2, 6]"], {}, /inside the axis \(input 0, axis \d\)/],
    [["[4, 5]", "[2]"], { axes: [1] }, /out of range/],
  ],
});
