import { openvino } from "../../../mod.ts";
import { testRules } from "../layout_table.ts";

testRules("OpenVINO", openvino, {
  ShapeOf: [[["[N, 3]"], { output_type: "i32" }, "int32[2] = N, 3"], [["?"], {}, "int64[?]"]],
  Reshape: [
    [["[N, 2, 3]", "[2] = 0, -1"], { special_zero: true }, "[N, 6]"],
    [["[0, 6]", "[2] = 0, -1"], {}, "[0, ?]"],
    [["[2, 3]", "[2] = 0, 3"], {}, /must fit/],
  ],
  Squeeze: [[["[1, 3, N]", "[2] = 0, 1"], {}, "[3, N]"], [["[1, 3]"], {}, "[3]"], [
    ["[N]", "[1] = 0"],
    {},
    "?",
  ]],
  Unsqueeze: [[["[N]", "[1] = 0"], {}, "[1, N]"], [["[N]", "[1] = 2"], {}, /out of range/]],
  Transpose: [[["[N, 2]", "int64[0]"], {}, "[2, N]"], [["?", "[2] = 1, 0"], {}, "[?, ?]"]],
  Concat: [[["[A]", "[2]"], { axis: 0 }, "[A + 2]"], [["[2, 1]", "[2, 2]"], { axis: 0 }, /must match/]],
  Split: [[["[2C]", "[] = 0"], { num_splits: 2 }, ["[C]", "[C]"]], [
    ["[3]", "[] = 0"],
    { num_splits: 2 },
    /equal/,
  ]],
  VariadicSplit: [[["[C]", "[] = 0", "[2] = 1, -1"], {}, ["[1]", "[C - 1]"]]],
  Slice: [[["[N, T]", "[1] = 1", "[1] = T", "[1] = 2", "[1] = -1"], {}, "[N, floor(T/2)]"]],
  StridedSlice: [
    [["[N, T]", "[2] = 5, 1", "[2] = 5, 0"], { begin_mask: [1], end_mask: [1, 1] }, "[N, T - 1]"],
    [
      ["[2, 2] = 1, 2, N, 4", "[2] = 0, -2", "[2] = 0, 0"],
      { ellipsis_mask: [1], shrink_axis_mask: [0, 1] },
      "[2] = 1, N",
    ],
    [["[5]", "[2] = 0, -7", "[2] = 0, 2"], { new_axis_mask: [1] }, "[1, 2]"],
    [["[5]", "[1] = -7", "[1] = -9", "[1] = -1"], {}, "[1]"],
    [["?", "[1] = 0", "[1] = 1"], {}, "?"],
    [["[2]", "[1] = 5", "[1] = 6"], { shrink_axis_mask: [1] }, /in range/],
  ],
  Pad: [
    [["[H]", "[1] = p", "[1] = -1"], {}, "[H + p - 1]"],
    [["[2]", "[1] = 2", "[1] = 0"], { pad_mode: "reflect" }, /long enough/],
  ],
  Tile: [
    [["[N, C]"], { axis: -1, tiles: "k" }, "[N, k*C]"],
    [["[N, C]", "[1] = 2"], {}, "[N, 2C]"],
    [["[2] = 1, N", "[2] = 2, 1"], {}, "[2, 2] = 1, N, 1, N"],
    [["?", "[1] = 2"], {}, "?"],
    [["[2]"], { axis: 0 }, /axis and tiles/],
  ],
  Broadcast: [[["[3]", "[2] = N, 1"], { mode: "bidirectional" }, "[N, 3]"], [
    ["[3]", "[2] = N, 1"],
    {},
    /must match/,
  ]],
  Gather: [[["[2] = N, 3", "[2] = -2, 5", "[] = 0"], {}, "[2] = N, ?"]],
  GatherElements: [[["[V, D]", "int64[K, D]"], {}, "[K, D]"], [["[2, 3]", "int64[2, 2]"], {}, /other axes/]],
  GatherND: [[["[N, V, D]", "int64[N, K, 1]"], { batch_dims: 1 }, "[N, K, D]"]],
  ScatterNDUpdate: [
    [["[V, D]", "int64[K, 1]", "[K, D]"], {}, "[V, D]"],
    [["[1, 2] = 1, 2", "[2] = 0, -1", "[1, 1] = N"], {}, "[1, 2] = 1, N"],
    [["?", "int64[K, 1]", "[K]"], {}, "?"],
    [
      ["[2]", "int64[1, 2]", "[1]"],
      {},
      /the rank of the data \(input 1, axis 1\): expected at most 1, got 2/,
    ],
  ],
  ScatterElementsUpdate: [
    [["[V, D]", "int64[K, D]", "[K, D]", "[] = 0"], {}, "[V, D]"],
    [["[2] = 3, 4", "[1] = 1", "[1] = N", "[] = -1"], { reduction: "prod" }, "[2] = 3, 4N"],
    [["[2] = 3, 4", "[1] = 1", "[1] = 2", "[] = 0"], { reduction: "mean" }, "[2] = 3, ?"],
    [["?", "int64[K]", "[K]", "[] = 0"], {}, "?"],
    [["[2]", "int64[1]", "[1]", "[] = 1"], {}, /out of range/],
  ],
});

testRules("On rarer inputs, OpenVINO", openvino, {
  Broadcast: [
    [["[C]", "[4] = N, C, H, W", "[1] = 1"], { mode: "explicit" }, "[N, C, H, W]"],
    [["[2] = A, B", "[2] = 2, 2", "[1] = 0"], { mode: "explicit" }, "[2, 2] = A, A, B, B"],
    [["[3]", "[2] = 2, 3", "[1] = 0"], { mode: "explicit" }, /must match/],
    [
      ["[2, 2]", "[2] = 2, 2", "[2] = 1, 0"],
      { mode: "explicit" },
      /axes_mapping must be non-negative and increasing/,
    ],
  ],
  Split: [[["[4]", "[1] = 0"], { num_splits: 1 }, /wrong rank.*: expected 0/]],
  Squeeze: [[["[]", "[1] = -1"], {}, "[]"]],
  Swish: [[["[N, C]", "[]"], {}, "[N, C]"], [["[N, C]", "[C]"], {}, /beta|same rank/]],
  Transpose: [[["[N, C]", "[2] = -1, 0"], {}, /cannot be negative/]],
  Unsqueeze: [
    [["[A, B, C, D]", "[3] = -4, -4, -2"], {}, "[A, B, 1, C, 1, D]"],
    [["[N]", "int64[2]"], {}, "?"],
    [["[N]", "int64[0]"], {}, /at least 1 axis/],
  ],
});

testRules("Given bad inputs, OpenVINO", openvino, {
  Convolution: [[["[N, 3, H, W]", "[K, 4, 1, 1]"], { strides: [1, 1] }, /expected 4, got 3/]],
  Gather: [[["[V, D]", "int64[N]", "[] = 2"], {}, /axis 2 is out of range/]],
  GatherND: [[["[V]", "int64[K, 2]"], {}, /longer than the rank of the data/]],
  Slice: [[["[T, C]", "[2] = 0, 0", "[1] = 1", "[1] = 1"], {}, /the same length/]],
  Squeeze: [[["[N, 2]", "[1] = 2"], {}, /axis 2 is out of range/]],
  Transpose: [[["[N, C, L]", "[2] = 1, 0"], {}, /wrong rank.*: expected 2/]],
  VariadicSplit: [[["[N, 5]", "[] = 1", "[2] = 1, 3"], {}, /expected 5, got 4/, { outputs: 2 }]],
});
