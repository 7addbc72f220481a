import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";
import { assertCost, assertWindow } from "../../../hooks.ts";

const x = "[N, 4, H]", w = "[6, 4, 3]";

Deno.test("Conv gives the textbook formula, in any number of axes", () => {
  inferOk(
    onnx.Conv,
    ["[N, C, H]", "[K, C, k]"],
    { strides: ["s"], pads: ["p", "p"] },
    "[N, K, (H + 2p - k)/s + 1]",
  );
  inferOk(
    onnx.Conv,
    ["[1, 3, 224, 224]", "[64, 3, 7, 7]", "[64]"],
    { strides: [2, 2], pads: [3, 3, 3, 3] },
    "[1, 64, 112, 112]",
  );
  inferOk(onnx.Conv, [x, "[6, 2, 3]"], { group: 2, dilations: [2] }, "[N, 6, H - 4]");
  inferOk(onnx.Conv, [x, w], { auto_pad: "SAME_LOWER", strides: [2] }, "[N, 6, ceil(H/2)]");
});

Deno.test("Conv takes its rank from the weights or the attributes", () => {
  inferOk(onnx.Conv, ["?", w], {}, "[?, 6, ?]");
  inferOk(onnx.Conv, ["?", "?"], { strides: [1, 1] }, "[?, ?, ?, ?]");
  inferOk(onnx.Conv, [x, "?"], { kernel_shape: [3] }, "[N, ?, H - 2]");
  inferOk(onnx.Conv, ["?", "?"], {}, "?");
});

Deno.test("Conv rejects the inputs that onnxruntime rejects", () => {
  inferError(
    onnx.Conv,
    ["[N, 5, H]", w],
    {},
    /input channels must equal weights axis 1 \(input 0, axis 1\): expected 4, got 5/,
  );
  inferError(onnx.Conv, ["[N, 4, 2]", w], {}, /as large as the window/);
  inferError(onnx.Conv, [x, "[5, 2, 3]"], { group: 2 }, /multiple of the groups/);
  inferError(onnx.Conv, [x, w], { pads: [1] }, /pads must have length 2, but has length 1/);
  inferError(onnx.Conv, [x, w], { kernel_shape: [2] }, /kernel_shape must match/);
});

Deno.test("quantized convolutions have their own types", () => {
  inferOk(onnx.ConvInteger, [`uint8${x}`, w, "[]"], {}, "int32[N, 6, H - 2]");
  inferOk(
    onnx.QLinearConv,
    [`uint8${x}`, "[]", "[]", w, "[]", "[]", "[]", "int8[]"],
    {},
    "int8[N, 6, H - 2]",
  );
});

Deno.test("ConvTranspose inverts a convolution's output shape", () => {
  inferOk(
    onnx.ConvTranspose,
    [x, "[4, 3, 3]"],
    { strides: [2], pads: [1, 1], output_padding: [1], group: 2 },
    "[N, 6, 2H]",
  );
  inferOk(onnx.ConvTranspose, ["[1, 4, 3]", "[4, 3, 3]"], { strides: [3], output_shape: [10] }, "[1, 3, 10]");
  inferOk(onnx.ConvTranspose, [x, "[4, 3, 3]"], { strides: [2], auto_pad: "SAME_UPPER" }, "[N, 3, 2H]");
  inferOk(onnx.ConvTranspose, [x, "[4, 3, 1]"], { strides: [2], auto_pad: "SAME_UPPER" }, "[N, 3, 2H - 1]");
  inferOk(onnx.ConvTranspose, ["?", "[4, 3, 3]"], {}, "[?, 3, ?]");
  inferError(onnx.ConvTranspose, [x, w], {}, /channels/);
  inferError(onnx.ConvTranspose, [x, "[4, 3, 3]"], { output_padding: [1] }, /output_padding/);
});

Deno.test("ConvTranspose takes an empty axis where some output is left, as onnxruntime does", () => {
  const inputs = ["[1, 4, 0]", "[4, 3, 4]"];
  inferOk(onnx.ConvTranspose, inputs, { strides: [2], pads: [1, 0] }, "[1, 3, 1]");
  inferError(onnx.ConvTranspose, inputs, { strides: [2], pads: [1, 1] }, /must leave some/);
  inferError(onnx.ConvTranspose, inputs, { auto_pad: "SAME_UPPER" }, /cannot be empty/);
  inferError(onnx.ConvTranspose, inputs, { output_shape: [2] }, /cannot be empty/);
});

Deno.test("DeformConv needs an offset for each element of each window", () => {
  inferOk(onnx.DeformConv, ["[N, 4, H, 5]", "[6, 4, 2, 2]", "[N, 8, H - 1, 4]"], {}, "[N, 6, H - 1, 4]");
  inferOk(onnx.DeformConv, ["?", "?", "?"], {}, "?");
  inferError(onnx.DeformConv, ["[1, 4, 5, 5]", "[6, 4, 2, 2]", "[1, 4, 4, 4]"], {}, /an offset/);
});

Deno.test("CausalConvWithState keeps the length and a history", () => {
  inferOk(onnx.CausalConvWithState, [x, "[4, 1, 3]"], { dilation: 2 }, [x, "[N, 4, 4]"]);
  inferOk(onnx.CausalConvWithState, ["?", "[4, 1, 3]"], {}, ["[?, 4, ?]", "[?, 4, 2]"]);
  inferError(onnx.CausalConvWithState, [x, "[4, 1, 3]", undefined, "[N, 4, 3]"], {}, /past state/);
});

Deno.test("convolutions report their cost and their window", () => {
  assertCost(onnx.Conv, [x, "[6, 2, 3]"], { group: 2 }, "36*N*(H - 2)");
  assertCost(onnx.ConvTranspose, [x, "[4, 3, 2]"], { strides: [2] }, "24*N*H");
  assertWindow(onnx.Conv, [x, w], { strides: [2], dilations: [3] }, [[2, 7, 2, 1]]);
  assertWindow(onnx.ConvTranspose, [x, "[4, 3, 4]"], { strides: [2] }, [[2, 2, 1, 2]]);
});

Deno.test("a convolution's bias must have one element for each output channel", () => {
  inferError(onnx.Conv, ["[N, 3, 8, 8]", "[6, 3, 3, 3]", "[4]"], {}, /expected 6, got 4/);
  inferError(onnx.ConvTranspose, ["[N, 3, 8, 8]", "[3, 6, 3, 3]", "[4]"], {}, /expected 6, got 4/);
});
