import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";
import { assertWindow } from "../../../hooks.ts";

const x = "[N, 3, H, W]", scaled = (scales) => [x, undefined, `float32[4] = 1, 1, ${scales}`];
const sized = (shape, sizes) => [shape, undefined, undefined, `[2] = ${sizes}`];

Deno.test("Resize scales in float32", () => {
  inferOk(onnx.Resize, scaled("2, 0.7"), {}, "[N, 3, 2H, 7*W/10]");
  inferOk(onnx.Resize, [x, "float32[4] = 1, 1, 2, 2"], {}, "[N, 3, 2H, 2W]", { opset: 10 });
  inferOk(onnx.Resize, ["?", undefined, "float32[2]"], {}, "[?, ?]");
  inferError(onnx.Resize, scaled("2, 0"), {}, /above 0/);
  inferError(onnx.Resize, scaled("2, 2"), { axes: [2, 3] }, /for each of 2 axes/);
  inferError(onnx.Resize, [x], {}, /exactly one/);
});

Deno.test("Resize takes sizes, and an empty tensor for scales that are left out", () => {
  inferOk(onnx.Resize, sized(x, "W, 8"), { axes: [-1, 2] }, "[N, 3, 8, W]");
  inferOk(onnx.Resize, ["?", "[0]", "[0]", "[2] = 5, M"], {}, "[5, M]");
  inferError(onnx.Resize, sized("[2, 2]", "0, 2"), {}, /resized to 0/);
});

Deno.test("Resize keeps the aspect ratio, with a formula only where rounding cannot matter", () => {
  const policy = (keep_aspect_ratio_policy, axes) => ({ keep_aspect_ratio_policy, axes });
  inferOk(onnx.Resize, sized("[20, 30]", "10, 10"), policy("not_larger"), "[7, 10]");
  inferOk(onnx.Resize, sized("[20, 30]", "10, 10"), policy("not_smaller"), "[10, 15]");
  inferOk(onnx.Resize, sized("[H, W]", "10, 10"), policy("not_larger"), "[?, ?]");
  inferOk(onnx.Resize, sized("[20, 30]", "10, 10"), policy("not_larger", [-2, -1]), "[?, ?]");
});

Deno.test("Upsample reads its scales from an attribute or an input", () => {
  inferOk(onnx.Upsample, [x], { scales: [1, 1, 2, 1.5] }, "[N, 3, 2H, 3*W/2]");
  inferOk(onnx.Upsample, ["[2, 3]", "float32[2] = 1, 2"], {}, "[2, 6]");
  inferOk(onnx.Upsample, ["?"], { scales: [1, 2] }, "[?, ?]");
  inferError(onnx.Upsample, ["[4]"], { scales: [0.5] }, /at least 1/);
});

Deno.test("a resize has a window if its factors are whole", () => {
  assertWindow(onnx.Resize, scaled("2, 1"), { mode: "linear" }, [[2, 2, 1, 2]]);
  assertWindow(onnx.Resize, sized("[8, 8]", "8, 2"), {}, [[1, 1, 4, 1]]);
  assertWindow(onnx.Resize, scaled("1.5, 1"), {}, undefined);
});

Deno.test("grids give the size of what is sampled", () => {
  inferOk(onnx.GridSample, [x, "[N, h, 5, 2]"], {}, "[N, 3, h, 5]");
  inferOk(onnx.GridSample, ["?", "[1, 4, 5, 2]"], {}, "[1, ?, 4, 5]");
  inferError(onnx.GridSample, [x, "[N, 4, 5, 3]"], {}, /a coordinate for each spatial axis/);
  inferOk(onnx.AffineGrid, ["[N, 2, 3]", "[4] = N, 3, H, 5"], {}, "[N, H, 5, 2]");
  inferOk(onnx.AffineGrid, ["[N, 3, 4]", "int64?"], {}, "[N, ?, ?, ?, 3]");
  inferError(onnx.AffineGrid, ["[N, 3, 4]", "[4] = N, 3, H, 5"], {}, /affine matrix/);
});
