/** Dimensions that onnxruntime 1.32 accepts or rejects, where the specification is silent or differs. */

import assert from "node:assert/strict";
import { runRule } from "../../../lib/infer/mod.ts";
import { ShapeError } from "../../../lib/rule/mod.ts";
import { onnx } from "../../../ops/mod.ts";
import { inferError, inferOk, input } from "../../support.ts";
import { dim, Graph, infer } from "../../../mod.ts";

function assertBindings(op, inputs, attrs, { valid, invalid }) {
  const { inference } = runRule(op, inputs.map(input), attrs);
  for (const bindings of valid) assert.deepEqual(inference.bind(bindings).errors, []);
  for (const bindings of invalid) assert.throws(() => inference.bind(bindings), ShapeError);
}

Deno.test("Concat ignores the other dimensions of an empty input", () => {
  for (const inputs of [["[1, 0, 4]", "[B, T, 4]"], ["[B, T, 4]", "[1, 0, 5]"]]) {
    assert.deepEqual(inferOk(onnx.Concat, inputs, { axis: 1 }, "[B, T, 4]").constraints, []);
  }
  inferOk(onnx.Concat, ["[1, 0, 4]", "[2, 0, 5]"], { axis: 1 }, "[1, 0, 4]");
  inferError(onnx.Concat, ["[0]", "[2, 3]"], { axis: 0 }, /rank/);
  assertBindings(onnx.Concat, ["[A, P]", "[B, T]"], { axis: 1 }, {
    valid: [{ A: 1, B: 2, P: 0, T: 3 }],
    invalid: [{ A: 1, B: 2, P: 1, T: 3 }],
  });
  assertBindings(onnx.Concat, ["[1, mod(T, 4)]", "[B, T]"], { axis: 1 }, {
    valid: [{ B: 2, T: 8 }, { B: 1, T: 7 }],
    invalid: [{ B: 2, T: 7 }],
  });
});

Deno.test("Concat skips an input that is empty on another axis at some sizes", () => {
  // Concatenates x[:, start:] for each of `starts` along axis 0. It runs only up to `maxWidth`.
  for (
    const [starts, width, maxWidth] of [[[2, 0], "W", 2], [[0, 2], "W", 2], [[3, 2], "max(W - 2, 0)", 3]]
  ) {
    const g = new Graph(), x = g.input("x", ["H", "W"]);
    const crop = (start) =>
      g.add(onnx.Slice, [x, g.constant([start]), g.constant([2 ** 31 - 1]), g.constant([1])]);
    const y = g.add(onnx.Concat, starts.map(crop), { axis: 0 }), inference = infer(g);
    assert.deepEqual(inference.errors, []);
    for (let W = 1; W <= maxWidth; W++) {
      const expected = [6, dim(width).evaluate({ W })];
      assert.deepEqual(inference.of(y).dims.map((size) => size.evaluate({ H: 3, W })), expected);
      assert.deepEqual(inference.bind({ H: 3, W }).of(y).toNumbers(), expected);
    }
    assert.throws(() => inference.bind({ H: 3, W: maxWidth + 1 }), ShapeError);
  }
});

Deno.test("a reflect pad must be smaller than its axis, after cropping", () => {
  const reflect = { mode: "reflect" };
  assertBindings(onnx.Pad, ["[N, T]", "[4] = 0, 200, 0, 200"], reflect, {
    valid: [{ N: 1, T: 201 }, { N: 0, T: 2 }],
    invalid: [{ N: 1, T: 200 }, { N: 1, T: 0 }],
  });
  assertBindings(onnx.Pad, ["[T]", "[2] = -1, 3"], reflect, { valid: [{ T: 5 }], invalid: [{ T: 4 }] });
  assertBindings(onnx.Pad, ["[T]", "[2] = -4, 1"], { mode: "edge" }, {
    valid: [{ T: 5 }],
    invalid: [{ T: 4 }],
  });
});

Deno.test("a zero point or scale has one element, or one for each output channel", () => {
  const perChannel = { valid: [{ Z: 1 }, { Z: 4 }], invalid: [{ Z: 3 }] };
  const perTensor = { valid: [{ Z: 1 }], invalid: [{ Z: 4 }] };
  assertBindings(onnx.MatMulInteger, ["[4, 3]", "[3, 4]", undefined, "[Z]"], {}, perChannel);
  assertBindings(onnx.MatMulInteger, ["[4, 3]", "[3, 4]", "[Z]"], {}, perTensor);
  assertBindings(onnx.MatMulInteger, ["[4, 3]", "[5, 3, 4]", undefined, "[Z]"], {}, perTensor);
  inferOk(onnx.MatMulInteger, ["[2, 3]", "[5, 3, 4]", undefined, "[5, 1, 4]"], {}, "[5, 2, 4]");
  assertBindings(onnx.ConvInteger, ["[1, 3, 5]", "[4, 3, 2]", undefined, "[Z]"], {}, perChannel);
  assertBindings(onnx.DequantizeLinear, ["[2, 4]", "[]", "[Z]"], {}, perTensor);
  for (
    const [op, x, w] of [[onnx.QLinearConv, "[1, 3, 5]", "[4, 3, 2]"], [
      onnx.QLinearMatMul,
      "[4, 3]",
      "[3, 4]",
    ]]
  ) {
    for (const i of [1, 2, 4, 5, 6, 7]) {
      const inputs = [x, "[]", "[]", w, "[]", "[]", "[]", "[]"].with(i, "[Z]");
      assertBindings(op, inputs, {}, i === 4 || i === 5 ? perChannel : perTensor);
    }
  }
});

Deno.test("an axis that is indexed, pooled, normalized or sampled cannot be empty", () => {
  const bindings = { valid: [{ K: 0, V: 0 }, { K: 2, V: 1 }], invalid: [{ K: 2, V: 0 }] };
  assertBindings(onnx.Gather, ["[V, 3]", "int64[K]"], {}, bindings);
  assertBindings(onnx.GatherND, ["[3, V]", "int64[K, 2]"], {}, bindings);
  assertBindings(onnx.ScatterND, ["[V]", "int64[K, 1]", "[K]"], {}, bindings);
  assertBindings(onnx.GlobalAveragePool, ["[K, 3, V]"], {}, bindings);
  assertBindings(onnx.MaxPool, ["[K, V, 4]"], { kernel_shape: [2] }, bindings);
  inferError(onnx.LayerNormalization, ["[2, 0]", "[0]"], {}, /normalized axis cannot be empty/);
  inferError(onnx.Multinomial, ["[2, 0]"], {}, /at least 1/);
});

Deno.test("a linear Resize keeps the batch size and the channels, and a nearest one need not", () => {
  const inputs = ["[N, C, H, W]", undefined, undefined, "[4] = 1, 3, 32, 32"], image = { H: 8, W: 8 };
  const others = [{ N: 2, C: 3, ...image }, { N: 1, C: 4, ...image }];
  assertBindings(onnx.Resize, inputs, { mode: "linear" }, {
    valid: [{ N: 1, C: 3, ...image }, { N: 1, C: 4, H: 8, W: 32 }],
    invalid: others,
  });
  assertBindings(onnx.Resize, inputs, { mode: "nearest" }, { valid: others, invalid: [] });
});

Deno.test("Attention needs a query, and an inverse one-sided DFT a complex input", () => {
  inferError(onnx.Attention, ["[2, 4, 0, 8]", "[2, 4, 5, 8]", "[2, 4, 5, 8]"], {}, /at least 1/);
  inferError(onnx.DFT, ["[1, 8, 1]"], { inverse: true, onesided: true }, /axis -1 must be 2/);
});

Deno.test("an Attention mask broadcasts only over the batch and the heads", () => {
  const operands = ["[2, 4, 3, 8]", "[2, 4, 5, 8]", "[2, 4, 5, 8]"], full = { B: 2, H: 4, T: 3, S: 5 };
  assertBindings(onnx.Attention, [...operands, "[B, H, T, S]"], {}, {
    valid: [full, { ...full, B: 1, H: 1 }],
    invalid: [{ ...full, T: 1 }, { ...full, S: 1 }, { ...full, S: 4 }, { ...full, H: 2 }],
  });
  inferError(onnx.Attention, [...operands, "[5]"], {}, /attn_mask.: expected at least 2, got 1/);
  assertBindings(onnx.Attention, [...operands, "[3, S]", undefined, undefined, "int64[2]"], {}, {
    valid: [{ S: 4 }, { S: 5 }],
    invalid: [{ S: 6 }],
  });
});

Deno.test("an operand has a rank that the kernel accepts", () => {
  for (const x of ["[2, 3, 4]", "[2, 3, 4, 5, 6]"]) inferError(onnx.LRN, [x], { size: 3 }, /wrong rank/);
  inferError(onnx.Squeeze, ["[1, 2]", "[] = 0"], {}, /wrong rank/);
  inferOk(onnx.Unsqueeze, ["[2]", "[] = 0"], {}, "[1, 2]");
  inferError(onnx.Unsqueeze, ["[2]", "[1, 1] = 0"], {}, /wrong rank/);
  inferError(onnx.Split, ["[2]", "[] = 2"], {}, /wrong rank/);
  inferError(onnx.ConstantOfShape, ["[] = 2"], {}, /wrong rank/);
  inferOk(onnx.ConstantOfShape, ["[2, 1] = N, 2"], {}, "[N, 2]");
  inferOk(onnx.Expand, ["[1, 2]", "[1, 2] = N, 2"], {}, "[N, 2]");
});

Deno.test("Resize checks the length of roi only where it crops", () => {
  const inputs = ["[1, 1, 4, 4]", "[R]", undefined, "[2] = 8, 8"], axes = [2, 3];
  assertBindings(onnx.Resize, inputs, { axes, coordinate_transformation_mode: "tf_crop_and_resize" }, {
    valid: [{ R: 4 }, { R: 8 }],
    invalid: [{ R: 0 }, { R: 3 }, { R: 9 }],
  });
  assertBindings(onnx.Resize, inputs, { axes }, { valid: [{ R: 3 }], invalid: [] });
});

Deno.test("a GRU needs a step and a batch, an LSTM a batch, and an RNN neither", () => {
  const noSteps = { T: 0, B: 2 }, noBatch = { T: 2, B: 0 };
  const createInputs = (gates) => ["[T, B, 3]", `[1, ${4 * gates}, 3]`, `[1, ${4 * gates}, 4]`];
  assertBindings(onnx.GRU, createInputs(3), {}, { valid: [{ T: 1, B: 1 }], invalid: [noSteps, noBatch] });
  assertBindings(onnx.LSTM, createInputs(4), {}, { valid: [noSteps], invalid: [noBatch] });
  assertBindings(onnx.RNN, createInputs(1), {}, { valid: [noSteps, noBatch], invalid: [] });
});

Deno.test("a loss accepts more weights than classes", () => {
  for (const op of [onnx.NegativeLogLikelihoodLoss, onnx.SoftmaxCrossEntropyLoss]) {
    assertBindings(op, ["[2, 3]", "int64[2]", "[W]"], {}, {
      valid: [{ W: 3 }, { W: 4 }],
      invalid: [{ W: 2 }],
    });
  }
});
