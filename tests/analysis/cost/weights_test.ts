import assert from "node:assert/strict";
import { aten, cost, Graph, infer, microsoft, onnx, openvino, tf, tflite } from "../../../mod.ts";

/** The cost of the graph that `build` makes from an input `[T, 64]` and a function that creates weights. */
function computeCost(build) {
  const graph = new Graph();
  let weightCount = 0;
  const addWeight = (shape, dtype = "float32") => graph.weight(`w${weightCount++}`, shape, dtype);
  build(graph, graph.input("x", ["T", 64]), addWeight);
  const inference = infer(graph);
  assert.deepEqual(inference.errors, []);
  return cost(inference);
}

function assertWeights({ parameters, weightBytes, accuracy }, expectedParameters, expectedBytes) {
  assert.deepEqual([parameters.value, weightBytes.value], [expectedParameters, expectedBytes]);
  assert.deepEqual([accuracy.parameters, accuracy.weightBytes], ["exact", "exact"]);
}

Deno.test("a shared weight has its bytes counted once, and total adds them to the peak", () => {
  const counted = computeCost((g, x, addWeight) => {
    const w = addWeight([64, 64]);
    return g.add(onnx.MatMul, [g.add(onnx.MatMul, [x, w]), w]);
  });
  assertWeights(counted, 4096, 16384);
  assert.equal(counted.flops.evaluate({ T: 3 }), 2 * 2 * 3 * 4096);
  assert.deepEqual(counted.total.map(({ bytes }) => bytes.evaluate({ T: 3 })), [16384 + 2 * 3 * 64 * 4]);
  assert.equal(counted.worstCase, null);
});

Deno.test("packed weights count as the parameters that they represent", () => {
  const attrs = { K: 64, N: 72, block_size: 32 };
  assertWeights(
    computeCost((g, x, addWeight) =>
      g.add(microsoft.MatMulNBits, [
        x,
        addWeight([72, 2, 16], "uint8"),
        addWeight([72, 2]),
        addWeight([72, 1], "uint8"),
      ], attrs)
    ),
    64 * 72,
    2304 + 576 + 72,
  );
  assertWeights(
    computeCost((g, x, addWeight) =>
      g.add(microsoft.MatMulBnb4, [x, addWeight([2304], "uint8"), addWeight([144])], attrs)
    ),
    64 * 72,
    2304 + 576,
  );
  for (const table of [[[100, 32], "uint8"], [[100, 64], "int4"]]) {
    const counted = computeCost((g, _, addWeight) =>
      g.add(microsoft.GatherBlockQuantized, [
        addWeight(...table),
        g.input("ids", ["T"], "int64"),
        addWeight([100, 2]),
      ], { block_size: 32 })
    );
    assertWeights(counted, 6400, 3200 + 800);
  }
});

Deno.test("a mixture stores every expert and multiplies by k of them", () => {
  const counted = computeCost((g, x, addWeight) =>
    g.add(microsoft.QMoE, [
      x,
      g.input("scores", ["T", 8]),
      addWeight([8, 128, 32], "uint8"),
      addWeight([8, 128]),
      undefined,
      addWeight([8, 64, 64], "uint8"),
      addWeight([8, 64]),
    ], { k: 2 })
  );
  assertWeights(counted, 8 * 2 * 64 * 128, 8 * 64 * 128 + 4 * 8 * 192);
  assert.equal(counted.macs.evaluate({ T: 5 }), 5 * 2 * 2 * 64 * 128);
});

Deno.test("the scales and zero points of a dequantization are bytes, not parameters", () => {
  const blockwise = computeCost((g, x, addWeight) => {
    const inputs = [addWeight([64, 10], "int4"), addWeight([2, 10]), addWeight([2, 10], "int4")];
    const w = g.add(onnx.DequantizeLinear, inputs, { axis: 0, block_size: 32 });
    const bias = g.add(onnx.DequantizeLinear, [addWeight([10], "int32"), addWeight([10])], { axis: 0 });
    return g.add(onnx.Gemm, [x, w, bias]);
  });
  assertWeights(blockwise, 650, 320 + 80 + 10 + 40 + 40);

  const compressed = computeCost((g, x, addWeight) => {
    const convert = (shape) =>
      g.add(openvino.Convert, [addWeight(shape, "uint4")], { destination_type: "f32" });
    const centered = g.add(openvino.Subtract, [convert([64, 40]), convert([1, 40])]);
    return g.add(openvino.MatMul, [x, g.add(openvino.Multiply, [centered, addWeight([1, 40])])]);
  });
  assertWeights(compressed, 2560, 1280 + 20 + 160);

  const dynamic = computeCost((g, x, addWeight) => {
    const [quantized, scale, zeroPoint] = g.addNode(onnx.DynamicQuantizeLinear, [x]).outputs;
    const scales = g.add(onnx.Mul, [scale, addWeight([40])]);
    const sums = g.add(onnx.MatMulInteger, [
      quantized,
      addWeight([64, 40], "int8"),
      zeroPoint,
      addWeight([40], "int8"),
    ]);
    return g.add(onnx.Mul, [g.add(onnx.Cast, [sums], { to: "float32" }), scales]);
  });
  assertWeights(dynamic, 2560, 2560 + 160 + 40);
});

Deno.test("a dequantization is recognized in every framework's cast, subtraction and multiplication", () => {
  const frameworks = [
    [tf.Cast, { DstT: "float32" }, tf.Sub, tf.Mul, tf.MatMul],
    [tflite.CAST, { output_dtype: "float32" }, tflite.SUB, tflite.MUL, tflite.BATCH_MATMUL],
    [aten.to, { dtype: "float32" }, aten.sub, aten.mul, aten.matmul],
  ];
  for (const [cast, attrs, subtract, multiply, matmul] of frameworks) {
    const result = computeCost((g, x, addWeight) => {
      const centered = g.add(subtract, [
        g.add(cast, [addWeight([64, 40], "int8")], attrs),
        addWeight([1, 40]),
      ]);
      return g.add(matmul, [x, g.add(multiply, [centered, addWeight([1, 40])])]);
    });
    assertWeights(result, 2560, 2560 + 160 + 160);
  }
});

Deno.test("a learned scale of float weights is a parameter", () => {
  const counted = computeCost((g, x, addWeight) => {
    const w = g.add(onnx.Cast, [addWeight([64, 40], "float16")], { to: "float32" });
    return g.add(onnx.MatMul, [x, g.add(onnx.Mul, [w, addWeight([40])])]);
  });
  assertWeights(counted, 2600, 5120 + 160);
});

Deno.test("the frequencies of a positional encoding are stored, but are not parameters", () => {
  const encodePositions = (g, addWeight, dtype) => {
    const positions = g.add(onnx.Cast, [g.input("positions", ["T"], dtype)], { to: "float32" });
    const angles = g.add(onnx.Mul, [g.add(onnx.Unsqueeze, [positions, g.constant([1])]), addWeight([64])]);
    return g.add(onnx.Sin, [angles]);
  };
  for (const dtype of ["int64", "float32"]) {
    assertWeights(
      computeCost((g, x, addWeight) => g.add(onnx.Add, [x, encodePositions(g, addWeight, dtype)])),
      0,
      256,
    );
  }
});

Deno.test("no framework's sine or cosine counts its frequencies as parameters", async (t) => {
  const opsByProduct = [
    [aten.mul, [aten.sin, aten.sin_, aten.cos, aten.cos_]],
    [tf.Mul, [tf.Sin, tf.Cos]],
    [tflite.MUL, [tflite.SIN, tflite.COS, tflite.STABLEHLO_COSINE]],
    [openvino.Multiply, [openvino.Sin, openvino.Cos]],
  ];
  for (const [multiply, ops] of opsByProduct) {
    for (const op of ops) {
      await t.step(`${op.name} of ${multiply.name}`, () => {
        const counted = computeCost((g, _, addWeight) =>
          g.add(op, [g.add(multiply, [g.input("timestep", [1]), addWeight([64])])])
        );
        assertWeights(counted, 0, 256);
      });
    }
  }
});

Deno.test("the weights in an angle that depends on an activation or on a lookup are parameters", () => {
  assertWeights(
    computeCost((g, x, addWeight) => g.add(onnx.Sin, [g.add(onnx.Mul, [x, addWeight([64])])])),
    64,
    256,
  );
  const phases = computeCost((g, _, addWeight) =>
    g.add(onnx.Cos, [g.add(onnx.Gather, [addWeight([10, 64]), g.input("ids", ["T"], "int64")])])
  );
  assertWeights(phases, 640, 2560);
});

Deno.test("rotary tables are not parameters, unlike learned scales in the same sum of products", () => {
  const countSum = (createFactor) =>
    computeCost((g, x, addWeight) => {
      const ids = g.input("ids", ["T"], "int64"), q = g.add(onnx.MatMul, [x, addWeight([64, 64])]);
      const products = [q, g.add(onnx.Neg, [q])].map((y) =>
        g.add(onnx.Mul, [y, createFactor(g, addWeight, ids)])
      );
      return g.add(onnx.Add, products);
    });
  assertWeights(
    countSum((g, addWeight, ids) => g.add(onnx.Gather, [addWeight([100, 64]), ids])),
    4096,
    4 * (4096 + 12800),
  );
  assertWeights(countSum((_, addWeight) => addWeight([100, 64])), 4096, 4 * (4096 + 12800));
  assertWeights(countSum((_, addWeight) => addWeight([64])), 4096 + 128, 4 * (4096 + 128));
});

Deno.test("the attributes of an earlier model's addition do not hide a rotation", () => {
  const countRotation = (attrs) =>
    computeCost((g, x, addWeight) => {
      const products = [x, g.add(aten.neg, [x])].map((y) => g.add(aten.mul, [y, addWeight([100, 64])]));
      return g.add(aten.add, products, attrs);
    });
  countRotation({ alpha: 2 });
  assertWeights(countRotation({}), 0, 4 * 12800);
});

Deno.test("the caches of a fused rotary embedding are not parameters", () => {
  for (const op of [onnx.RotaryEmbedding, microsoft.RotaryEmbedding]) {
    const counted = computeCost((g, _, addWeight) => {
      const q = g.input("q", [1, 2, "T", 16]), ids = g.input("ids", [1, "T"], "int64");
      const caches = [addWeight([100, 8]), addWeight([100, 8])];
      return g.add(op, op === onnx.RotaryEmbedding ? [q, ...caches, ids] : [q, ids, ...caches]);
    });
    assertWeights(counted, 0, 6400);
  }
});

Deno.test("a float mask and the scales of a resize are not parameters", () => {
  const masked = computeCost((g, x, addWeight) => {
    const mask = g.add(onnx.Expand, [addWeight([1, 64]), g.add(onnx.Shape, [x])]);
    return g.add(onnx.Where, [g.add(onnx.Cast, [mask], { to: "bool" }), x, x]);
  });
  assertWeights(masked, 0, 256);
  const resized = computeCost((g, x) =>
    g.add(onnx.Resize, [x, undefined, g.constant([1, 2], { dtype: "float32" })])
  );
  assertWeights(resized, 0, 8);
});

Deno.test("the filter of a dilation and of a packed causal convolution is a parameter", () => {
  const dilation = computeCost((g, _, addWeight) => {
    const attrs = { strides: [1, 1, 1, 1], rates: [1, 1, 1, 1], padding: "SAME" };
    return g.add(tf.Dilation2D, [g.input("image", [1, "H", "W", 4]), addWeight([3, 3, 4])], attrs);
  });
  assertWeights(dilation, 36, 144);
  const causal = computeCost((g, x, addWeight) => {
    const offsets = g.input("offsets", [2], "int32"), state = g.input("state", [1, 64, 3]);
    return g.add(microsoft.VarlenCausalConvWithState, [
      x,
      addWeight([64, 1, 4]),
      offsets,
      addWeight([64]),
      state,
    ]);
  });
  assertWeights(causal, 320, 1280);
  assert.equal(`${causal.macs}`, "256*T");
});

Deno.test("a float mask that TensorFlow or TensorFlow Lite casts to booleans is not a parameter", () => {
  const frameworks = [
    [tf.Shape, tf.BroadcastTo, tf.Cast, { DstT: "bool" }],
    [tflite.SHAPE, tflite.BROADCAST_TO, tflite.CAST, { output_dtype: "bool" }],
  ];
  for (const [shape, broadcast, cast, attrs] of frameworks) {
    const counted = computeCost((g, x, addWeight) =>
      g.add(cast, [g.add(broadcast, [addWeight([1, 64]), g.add(shape, [x])])], attrs)
    );
    assertWeights(counted, 0, 256);
  }
});

Deno.test("random noise is neither a parameter nor stored", () => {
  assertWeights(
    computeCost((g, x) => g.add(onnx.Add, [x, g.add(onnx.RandomNormal, [], { shape: [1, 64] })])),
    0,
    0,
  );
});

Deno.test("random noise is an activation in every framework", () => {
  const noises = [
    (g) => g.add(onnx.RandomNormal, [], { shape: [64, 64] }),
    (g) => g.add(aten.randn, [], { size: [64, 64] }),
    (g) => g.add(aten.rand, [], { size: [64, 64] }),
    (g) => g.add(tf.TruncatedNormal, [g.constant([64, 64], "int32")], { dtype: "float32" }),
    (g) => g.add(tflite.RANDOM_UNIFORM, [g.constant([64, 64], "int32")]),
  ];
  for (const addNoise of noises) {
    const counted = computeCost((g, x) => g.add(onnx.MatMul, [x, addNoise(g)]));
    assertWeights(counted, 0, 0);
    assert.deepEqual(counted.peak.map(({ bytes }) => bytes.evaluate({ T: 1 })), [4 * (64 * 64 + 2 * 64)]);
  }
});

Deno.test("a parameter that the exporter deduplicated counts separately, and its bytes once", () => {
  const addBiases = (name) =>
    computeCost((g, x, addWeight) => {
      const bias = addWeight([64]),
        copy = g.add(onnx.Identity, [bias], {}, { name: "copy", outputs: [name] });
      return g.add(onnx.Add, [g.add(onnx.Add, [g.add(onnx.Add, [x, bias]), copy]), copy]);
    });
  assertWeights(addBiases("layers.1.norm.bias"), 128, 256);
  for (const name of ["onnx::MatMul_12", "input.3", "dense/bias/read"]) {
    assertWeights(addBiases(name), 64, 256);
  }
});
