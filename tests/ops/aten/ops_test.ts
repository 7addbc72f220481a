import { aten } from "../../../ops/aten/mod.ts";
import * as quantized from "../../../ops/aten/quantized_decomposed.ts";
import * as torchvision from "../../../ops/aten/torchvision.ts";
import * as transformers from "../../../ops/aten/transformers.ts";
import { assertCost, assertWindow } from "../hooks.ts";
import { testRules } from "../layout_table.ts";

const IMAGE = "[N, 4, H, W]";

testRules("ATen", aten, {
  add: [
    [["float16[N, 1]", "float64[]"], {}, "float16[N, 1]"],
    [["int32[N]", "float64[]"], {}, "float64[N]"],
    [["int32[N]", "float64[]"], { scalar_inputs: [1] }, "float32[N]"],
    [["uint8[N]", "int8[N]"], {}, "int16[N]"],
    [["float16[N]", "bfloat16[N]"], {}, "float32[N]"],
    [["float64[N]", "complex64[]"], {}, "complex128[N]"],
    [["[2] = N, 1", "[] = 2"], {}, "int64[2] = N + 2, 3"],
  ],
  add_: [[["float16[N, 3]", "[3]"], {}, "float16[N, 3]"], [["[1]", "[3]"], {}, /inplace/]],
  div: [[["int64[N]", "int64[N]"], {}, "float32[N]"], [
    ["[] = N", "[] = 2"],
    { rounding_mode: "floor" },
    "[] = floor(N/2)",
  ]],
  sum: [[["bool[N, 3]"], { dim: 1 }, "int64[N]"], [["[N, 3]"], { dim: [] }, "[]"]],
  any: [[["[N, 3]"], { dim: [] }, "bool[N, 3]"]],
  max: [[["[N, 3]"], { dim: 1 }, ["[N]", "int64[N]"]], [["[N, 1]", "[3]"], {}, "[N, 3]"]],
  conv2d: [
    [["[4, H, W]", "[6, 2, 3, 3]"], { groups: 2, padding: "same" }, "[6, H, W]"],
    [[IMAGE, "[6, 3, 3, 3]"], {}, /input channels/],
  ],
  conv_transpose2d: [
    [["[1, 2, 3, 1]", "[2, 2, 2, 2]"], { padding: 1 }, "[1, 2, 2, 0]"],
    [["[1, 2, 1, 1]", "[2, 2, 2, 2]"], { padding: 1 }, /leave some/],
  ],
  max_pool2d: [
    [["[1, 1, 5, 5]"], { kernel_size: 2, padding: 1, ceil_mode: true }, "[1, 1, 3, 3]"],
    [[IMAGE], { kernel_size: 2, padding: 2 }, /twice padding\[0\]/],
  ],
  upsample_bilinear2d: [[[IMAGE], { scale_factors: [1.5, 2] }, "[N, 4, floor(3H/2), 2W]"]],
  im2col: [[[IMAGE], { kernel_size: 3, padding: 1 }, "[N, 36, H*W]"]],
  pad: [[["[1, 2, 3]"], { pad: [3, 0], mode: "reflect" }, /mirror/], [
    ["[N, 5]"],
    { pad: [-1, 3] },
    "[N, 7]",
  ]],
  cat: [[["[0]", "int64[N, 3]"], { dim: 1 }, "float32[N, 3]"]],
  chunk: [[["[7]"], { chunks: 3 }, ["[3]", "[3]", "[1]"]], [
    ["[4]"],
    { chunks: 3 },
    /a part for each output/,
  ]],
  squeeze: [[["[N, 1, 3]"], { dim: [1, 2] }, "[N, 3]"]],
  index: [
    [["[N, 3, H, W]", undefined, "int64[K]", "int64[K]"], {}, "[N, K, W]"],
    [["[N, 3, H, W]", "int64[K]", undefined, "int64[K]"], {}, "[K, 3, W]"],
    [["[N, 3, 5]", "bool[N, 3]"], {}, "[?, 5]"],
  ],
  einsum: [[["[B, 2, 3]"], { equation: "...ij->j" }, "[3]"]],
  pairwise_distance: [[["complex64[N, 3]", "complex64[N, 3]"], {}, "float32[N]"]],
  stft: [
    [["[N, 64]"], { n_fft: 16, return_complex: true }, "complex64[N, 9, 13]"],
    [["[N, 64]"], { n_fft: 16, return_complex: true, overload: "center" }, "complex64[N, 9, 17]"],
  ],
  lstm: [[["[T, N, 5]", "[1, N, 3]", "[1, N, 6]", "[24, 5]", "[24, 3]"], {}, [
    "[T, N, 3]",
    "[1, N, 3]",
    "[1, N, 6]",
  ]]],
  scaled_dot_product_attention: [[
    ["[N, 4, L, 8]", "[N, 2, S, 8]", "[N, 2, S, 6]"],
    { enable_gqa: true },
    "[N, 4, L, 6]",
  ]],
});

Deno.test("ATen's layers have costs and windows", () => {
  assertCost(aten.conv2d, [IMAGE, "[8, 4, 3, 3]"], { padding: 1 }, "288*N*H*W");
  assertCost(aten.linear, ["[N, T, 4]", "[8, 4]"], {}, "32*N*T");
  assertCost(aten.addmm, ["[8]", "[N, 4]", "[4, 8]"], {}, "32*N");
  assertWindow(aten.avg_pool1d, ["[N, 4, L]"], { kernel_size: 3 }, [[2, 3, 3, 1]]);
});

testRules("torchvision", torchvision, {
  nms: [[["[N, 4]", "[N]"], {}, "int64[?]"], [["[N, 5]", "[N]"], {}, /dets/]],
  ps_roi_align: [[["[N, 8, H, W]", "[K, 5]"], { pooled_height: 2, pooled_width: 2 }, "[K, 2, 2, 2]"]],
});

testRules("PT2E", quantized, {
  quantize_per_channel: [[[IMAGE, "[4]"], { axis: 1, dtype: "int8" }, `int8${IMAGE}`], [[IMAGE, "[3]"], {
    axis: 1,
    dtype: "int8",
  }, /scales/]],
  dequantize_per_tensor: [[["int8[N]"], { dtype: "int8" }, "float32[N]"]],
});

testRules("grouped products", { ...aten, ...transformers }, {
  _grouped_mm: [
    [["[M, 8]", "[4, 8, 6]", "int32[4]"], {}, "[M, 6]"],
    [["[4, M, 8]", "[8, N]", "int32[4]"], {}, "[M, N]"],
    [["[M, K]", "[K, 6]", "int32[4]"], {}, "[4, M, 6]"],
    [["[4, M, 8]", "[4, 8, 6]"], { out_dtype: "bfloat16" }, "bfloat16[4, M, 6]"],
    [["[M, 8]", "[4, 8, 6]"], {}, /offs/],
    [["[M, 8]", "[4, 8, 6]", "int32[3]"], {}, /group counts/],
    [["[M, 7]", "[4, 8, 6]", "int32[4]"], {}, /inner dimensions/],
  ],
  grouped_mm_fallback: [[["[2*T, 8]", "[4, 8, 6]", "int32[4]"], {}, "[2*T, 6]"]],
});

Deno.test("a grouped product multiplies each row by the matrix of one group", () => {
  assertCost(aten._grouped_mm, ["[M, 8]", "[4, 8, 6]", "int32[4]"], {}, "48*M");
  assertCost(aten._grouped_mm, ["[4, M, 8]", "[8, 6]", "int32[4]"], {}, "48*M");
  assertCost(aten._grouped_mm, ["[4, M, 8]", "[4, 8, 6]"], {}, "192*M");
});
