/** A shape error names the operand, the axis, the expected value and the actual one, which is 7 in each case. */

import assert from "node:assert/strict";
import { runRule } from "../../lib/infer/mod.ts";
import { aten } from "../../ops/aten/mod.ts";
import * as keras from "../../ops/keras/layers/mod.ts";
import * as onnx from "../../ops/onnx/standard/mod.ts";
import * as openvino from "../../ops/openvino/mod.ts";
import * as tflite from "../../ops/tflite/mod.ts";
import { input } from "../support.ts";

const QUERY = "[2, 4, 3, 8]", KEY = "[2, 4, 5, 8]";

const CASES = [
  [onnx.MatMul, ["[2, 3]", "[7, 4]"], "(input 1, axis 0): expected 3"],
  [onnx.MatMul, ["[2, 2, 3]", "[5, 7, 3, 4]"], "(input 1, axis 1): expected 2"],
  [onnx.Gemm, ["[2, 3]", "[3, 4]", "[7]"], "(input 2, axis 0): expected 4"],
  [onnx.Gemm, ["[2, 7]", "[7, 4]", "[7, 4]"], "(input 2, axis 0): expected 2"],
  [onnx.Add, ["[2, 3]", "[7]"], "(input 1, axis 0): expected 3"],
  [onnx.Add, ["[3]", "[2, 7]"], "(input 1, axis 1): expected 3"],
  [onnx.Where, ["bool[3]", "[3]", "[2, 7]"], "(input 2, axis 1): expected 3"],
  [onnx.Conv, ["[1, 3, 8]", "[4, 3, 3]"], "(kernel_shape, axis 0): expected 3", { kernel_shape: [7] }],
  [onnx.Reshape, ["[7]", "[2] = 3, -1"], "[3, -1] (input): expected a multiple of 3"],
  [onnx.LayerNormalization, ["[2, 4]", "[7]"], "(scale, axis 0): expected 4"],
  [onnx.Attention, [QUERY, "[2, 4, 5, 7]", KEY], "heads of one size (key, axis 3): expected 8"],
  [onnx.Attention, [QUERY, KEY, "[2, 4, 7, 8]"], "(value, axis 2): expected 5"],
  [onnx.Attention, ["[2, 3, 8]", "[2, 5, 8]", "[2, 7, 8]"], "(value, axis 1): expected 5", {
    q_num_heads: 2,
    kv_num_heads: 2,
  }],
  [onnx.Expand, ["[2, 3]", "[2] = 2, 7"], "(shape, axis 1): expected 3"],
  [onnx.GroupNormalization, ["[2, 4]", "[7]", "[4]"], "(input 1, axis 0): expected 4", { num_groups: 2 }],
  [
    onnx.GroupNormalization,
    ["[2, 7]", "[7]", "[7]"],
    "X axis 1 must be a multiple of num_groups: expected a multiple of 2",
    { num_groups: 2 },
  ],
  [onnx.Einsum, ["[2, 3]", "[7, 4]"], "(input 1, axis 0): expected 3", { equation: "ij,jk" }],
  [onnx.ScatterElements, ["[9, 9]", "int64[2, 3]", "[2, 7]"], "(input 2, axis 1): expected 3"],
  [onnx.Split, ["[2, 3]", "[1] = 7"], "(input 0, axis 1): expected 3", { axis: 1 }],
  [onnx.Attention, [QUERY, KEY, KEY, "[7, 5]"], "(attn_mask, axis 0): expected 3"],
  [onnx.Attention, [QUERY, KEY, KEY, undefined, "[2, 7, 5, 8]", KEY], "(input 4, axis 1): expected 4"],
  [aten.addmm, ["[4]", "[2, 3]", "[7, 4]"], "(mat2, axis 0): expected 3"],
  [aten.bmm, ["[2, 2, 3]", "[7, 3, 4]"], "(mat2, axis 0): expected 2"],
  [aten.linear, ["[2, 3]", "[4, 3]", "[7]"], "(bias, axis 0): expected 4"],
  [aten.cat, ["[0]", "[2, 3]", "[7, 3]"], "(input 2, axis 0): expected 2", { dim: 1 }],
  [aten.scaled_dot_product_attention, [QUERY, "[2, 4, 5, 7]", KEY], "(key, axis 3): expected 8"],
  [aten.scaled_dot_product_attention, [QUERY, KEY, "[2, 4, 7, 8]"], "(value, axis 2): expected 5"],
  [aten.conv_tbc, ["[5, 2, 7]", "[3, 4, 6]"], "(input 0, axis 2): expected 4"],
  [aten.linalg_solve, ["[3, 3]", "[7, 2]"], "(input 1, axis 0): expected 3"],
  [aten.glu, ["[2, 7]"], "(input 0, axis 1): expected a multiple of 2"],
  [aten.multinomial, ["[2, 7]"], "(input 0, axis 1): expected at least 9", { num_samples: 9 }],
  [aten.scatter, ["[9]", "int64[7]", "[5]"], "(input 1, axis 0): expected at most 5", { dim: 0 }],
  [keras.Cropping1D, ["[2, 7, 3]"], "(input 0, axis 1): expected at least 9", { cropping: 4 }],
  [openvino.GridSample, ["[2, 3, 4, 4]", "[7, 5, 5, 2]"], "(input 1, axis 0): expected 2"],
  [openvino.ShuffleChannels, ["[2, 7]"], "(input 0, axis 1): expected a multiple of 2", { group: 2 }],
  [tflite.DYNAMIC_UPDATE_SLICE, ["[5]", "[7]", "[1] = 0"], "(input 1, axis 0): expected at most 5"],
  [keras.Add, ["[2, 3]", "[2, 7]"], "(input 1, axis 1): expected 3"],
  [keras.Attention, ["[2, 3, 8]", "[2, 5, 7]"], "(key, axis 2): expected 8"],
  [tflite.FULLY_CONNECTED, ["[2, 7]", "[4, 3]"], "(input 0, axis 1): expected 3", { keep_num_dims: true }],
  [tflite.BATCH_MATMUL, ["[2, 3]", "[7, 4]"], "(input 1, axis 0): expected 3"],
];

for (const [op, inputs, expected, attrs = {}] of CASES) {
  Deno.test(`${op.name} on ${inputs.join(", ")} reports ${expected}`, () => {
    assert.throws(() => runRule(op, inputs.map(input), attrs), ({ message }) => {
      assert(message.includes(`${expected}, got 7`), message);
      return true;
    });
  });
}

Deno.test("a rank error of hstack and its siblings names the input", () => {
  for (const op of [aten.hstack, aten.vstack, aten.dstack, aten.column_stack]) {
    assert.throws(() => runRule(op, [[2, 3, 4], [2, 3, 4, 5]]), /\(input 1\): expected 3, got 4/);
  }
});
