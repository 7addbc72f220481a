import assert from "node:assert/strict";
import * as openvino from "../../../ops/openvino/mod.ts";
import { inferError, inferOk } from "../variants.ts";
import { assertCost, assertExamples } from "../hooks.ts";

const x = "[N, 4, H]", doubling = { strides: [2], auto_pad: "same_upper" };

Deno.test("FullyConnected replaces the last axis", () => {
  inferOk(openvino.FullyConnected, ["[N, T, 3]", "[K, 3]", "[1, 5]"], { "out-size": 5 }, "[N, T, 5]");
  inferOk(openvino.FullyConnected, ["?", "[5, 3]", "[5]"], {}, "?");
  inferError(openvino.FullyConnected, ["[2, 3]", "[5, 3]"], { "out-size": 4 }, /out-size/);
  inferError(openvino.FullyConnected, ["[2, 3]", "[5, 3]", "[5, 1]"], {}, /bias/);
});

Deno.test("MatMul aligns ranks, and never transposes a vector", () => {
  inferOk(
    openvino.MatMul,
    ["[B, 1, K, M]", "[2, N, K]"],
    { transpose_a: true, transpose_b: true },
    "[B, 2, M, N]",
  );
  inferOk(openvino.MatMul, ["[3]", "[2, 3, 4]"], { transpose_a: true }, "[2, 4]");
  inferOk(openvino.MatMul, ["?", "[3]"], {}, "?");
  inferError(openvino.MatMul, ["[2, 2, 3]", "[3, 3, 4]"], {}, /broadcast/);
});

Deno.test("Convolution and its transpose pad each end", () => {
  inferOk(openvino.Convolution, [x, "[6, 4, 3]"], { pads_begin: [1], pads_end: [0] }, "[N, 6, H - 1]");
  inferOk(openvino.Convolution, ["?", "[6, 4, 3]"], doubling, "[?, 6, ?]");
  inferOk(openvino.ConvolutionBackpropData, [x, "[4, 6, 3]"], doubling, "[N, 6, 2H + 1]");
  inferOk(openvino.ConvolutionBackpropData, [x, "[4, 6, 3]", "[1] = 2H"], doubling, "[N, 6, 2H]");
  inferError(openvino.ConvolutionBackpropData, [x, "[6, 4, 3]"], {}, /channels/);
});

Deno.test("Deconvolution takes its shape, and gives the padding that it implies", () => {
  inferOk(openvino.Deconvolution, [x, "[4, 6, 3]", "[3] = 1, 6, 2H"], doubling, [
    "[N, 6, 2H]",
    "[1, 2] = 0, 1",
  ]);
  inferOk(openvino.Deconvolution, ["[2, 5, 4]", "[3, 6, 4]", "[3] = -1, 10, 6"], {
    ...doubling,
    dilations: [2],
    layout: "NHWC",
  }, ["[2, 10, 6]", "[1, 2] = 1, 2"]);
  inferOk(openvino.Deconvolution, ["?", "?", "[3] = 1, 6, 8"], {}, "[?, 6, 8]");
  inferError(openvino.Deconvolution, ["[1, 4, 5]", "[4, 6, 3]", "[3] = 1, 6, 12"], doubling, /input's shape/);
  assertCost(openvino.Deconvolution, [x, "[4, 6, 3]", "[3] = 1, 6, 2H"], doubling, "72*N*H");
});

Deno.test("each example gives a formula, unless its dimensions depend on data", () => {
  assertExamples(
    Object.values(openvino).filter(({ name }) =>
      !/NonZero|Unique|SparseSegment|Nms|NMS|Suppression/.test(name)
    ),
  );
});

Deno.test("The padding of a transposed convolution may crop its whole output", () => {
  const inputs = ["[N, 4, 1]", "[4, 6, 3]"];
  inferOk(openvino.ConvolutionBackpropData, inputs, { pads_begin: [1], pads_end: [2] }, "[N, 6, 0]");
  inferError(openvino.ConvolutionBackpropData, inputs, { pads_begin: [2], pads_end: [2] }, /crop/);
});

Deno.test("Squeeze keeps a static axis that is not 1, and constrains a dynamic one as the CPU plugin does", () => {
  const attrs = { allow_axis_skip: false };
  inferOk(openvino.Squeeze, ["[3, 14]", "[1] = 1"], attrs, "[3, 14]");
  const inference = inferOk(openvino.Squeeze, ["[3, H]", "[1] = 1"], attrs, "[3]");
  assert.throws(() => inference.bind({ H: 14 }), /H == 1/);
});
