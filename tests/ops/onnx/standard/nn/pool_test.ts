import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";
import { assertWindow } from "../../../hooks.ts";

const x = "[N, C, H]", halving = { kernel_shape: [2], strides: [2] };

Deno.test("pools slide a window that must fit", () => {
  for (const op of [onnx.MaxPool, onnx.AveragePool, onnx.LpPool]) {
    inferOk(op, [x], halving, "[N, C, H/2]");
    inferOk(op, ["[1, 3, 9]"], { kernel_shape: [3], dilations: [2] }, "[1, 3, 5]");
    inferOk(op, ["?"], halving, "[?, ?, ?]");
    inferError(op, ["[1, 3, 1]"], halving, /as large as the window/);
    inferError(op, [x], { ...halving, pads: [2, 0] }, /smaller than its kernel/);
    assertWindow(op, [x], halving, [[2, 2, 2, 1]]);
  }
  inferOk(onnx.MaxPool, [x], halving, ["float32[N, C, H/2]", "int64[N, C, H/2]"]);
});

Deno.test("under ceil_mode the last window starts inside the input", () => {
  inferOk(onnx.MaxPool, [x], { ...halving, ceil_mode: 1 }, "[N, C, ceil(H/2)]");
  inferOk(onnx.MaxPool, [x], { kernel_shape: [1], strides: [2], ceil_mode: 1 }, "[N, C, ceil(H/2)]");
  inferOk(onnx.MaxPool, ["[1, 1, 5]"], { ...halving, pads: [1, 1], ceil_mode: 1 }, "[1, 1, 3]");
});

Deno.test("a dilated pool under auto_pad has no size that runtimes agree on", () => {
  inferOk(onnx.AveragePool, [x], { kernel_shape: [3], dilations: [2], auto_pad: "SAME_UPPER" }, "[N, C, ?]");
  inferOk(onnx.AveragePool, [x], { kernel_shape: [3], auto_pad: "SAME_UPPER" }, x);
});

Deno.test("global pools set each spatial dimension to 1", () => {
  for (const op of [onnx.GlobalMaxPool, onnx.GlobalAveragePool, onnx.GlobalLpPool]) {
    inferOk(op, ["[N, 3, H, 7]"], {}, "[N, 3, 1, 1]");
    inferOk(op, ["?"], {}, "?");
    inferError(op, ["[N, 3]"], {}, /wrong rank.*: expected at least 3/);
  }
});

Deno.test("MaxUnpool inverts the pooled shape, or uses output_shape", () => {
  inferOk(onnx.MaxUnpool, [x, x], halving, "[N, C, 2H]");
  inferOk(onnx.MaxUnpool, ["[1, 1, 2]", "?", "[3] = 1, 1, 5"], halving, "[1, 1, 5]");
  inferOk(onnx.MaxUnpool, ["?", x], halving, "[N, C, 2H]");
  inferError(onnx.MaxUnpool, ["[1, 1, 2]", "?", "[3] = 1, 1, 3"], halving, /all the windows/);
});

Deno.test("Col2Im needs a column for each block", () => {
  inferOk(onnx.Col2Im, ["[N, 12, L]", "[2] = H, 5", "[2] = 2, 2"], {}, "[N, 3, H, 5]");
  inferOk(onnx.Col2Im, ["?", "[2] = 5, 5", "[2] = 2, 2"], {}, "[?, ?, 5, 5]");
  inferError(onnx.Col2Im, ["[N, 12, 15]", "[2] = 5, 5", "[2] = 2, 2"], {}, /one column for each patch/);
});

Deno.test("region pools give one image for each region", () => {
  inferOk(onnx.MaxRoiPool, ["[N, C, H, W]", "[R, 5]"], { pooled_shape: [2, 3] }, "[R, C, 2, 3]");
  inferOk(onnx.RoiAlign, ["[N, C, H, W]", "[R, 4]", "[R]"], { output_height: 7 }, "[R, C, 7, 1]");
  inferOk(onnx.RoiAlign, ["?", "?", "[R]"], {}, "[R, ?, 1, 1]");
  inferError(onnx.MaxRoiPool, ["?", "[R, 4]"], { pooled_shape: [2, 3] }, /rois axis 1 must be 5/);
  inferError(onnx.RoiAlign, ["[2, C, H, W]", "[1, 4]", "[1] = 2"], {}, /image of the batch/);
});
