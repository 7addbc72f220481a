import assert from "node:assert/strict";
import {
  aten,
  cost,
  dim,
  Graph,
  infer,
  keras,
  layers,
  LimitError,
  microsoft,
  onnx,
  registry,
  tf,
  tflite,
} from "../../../mod.ts";
import { Call } from "../../../ops/common/control_flow/call.ts";
import { createSubgraph } from "../../ops/control_support.ts";
import { resnet18 } from "./networks.ts";

const { attention, conv, convTranspose, linear, permute, pool, relu } = layers;
const assertDim = (found, expected) => assert(found.equals(dim(expected)), `${found} is not ${expected}`);
const computeCost = (shape, build, options) =>
  cost(infer(build(new Graph().input("x", shape)).graph), options);
const getReceptiveFields = (...args) =>
  computeCost(...args).receptiveFields.map(({ field, stride }) => `${field} by ${stride}`);

Deno.test("ResNet-18 costs what torchvision says", () => {
  const inference = infer(resnet18()), sizes = { N: 1, H: 224, W: 224 }, general = cost(inference);
  assert.equal(general.macs.evaluate(sizes), 1_814_073_344);
  assert.equal(cost(inference.bind(sizes)).macs.value, 1_814_073_344);
  assert.equal(general.parameters.value, 11_689_512);
  assert.equal(String(general.receptiveFields.at(-1).field), "435,435");
});

Deno.test("attention costs the square of the sequence's length", () => {
  assertDim(computeCost(["N", "seq", 64], (x) => attention(x, 4)).macs, "N*(128*seq^2 + 4*64*64*seq)");
});

Deno.test("a weight that is read twice is counted once, and a constant that holds sizes not at all", () => {
  const { parameters, layers: rows } = computeCost(["N", 4], (x) => {
    const w = x.graph.weight("w", [4, 4]), turned = x.graph.add(onnx.Transpose, [w]);
    return layers.reshape(x.graph.add(onnx.MatMul, [x.graph.add(onnx.MatMul, [x, w]), turned]), [-1]);
  });
  assert.equal(parameters.value, 16);
  assert.deepEqual(rows.map((row) => `${row.parameters} ${row.macs}`), ["16 16*N", "0 16*N"]);
});

Deno.test("a tensor is live until its last reader has run", () => {
  const { peak, largest } = computeCost(
    ["N", 10],
    (x) => layers.add(x, linear(relu(linear(x, 30, { bias: false })), 10, { bias: false })),
  );
  assert.deepEqual(peak.map(({ name, bytes }) => `${name} ${bytes}`), ["relu1/Relu 280*N"]);
  assert.deepEqual(largest.map(({ name, bytes }) => `${name} ${bytes}`), ["linear1 120*N"]);
});

Deno.test("the peak is the largest of its candidates at every size", () => {
  const y = linear(attention(new Graph().input("x", ["N", "seq", 8]), 2), 50);
  for (const [inference, key] of [[infer(y.graph), "seq"], [infer(resnet18()).bind({ W: 64 }), "H"]]) {
    const general = cost(inference);
    assert(general.peak.length > 1);
    for (const size of [1, 2, 7, 33, 500]) {
      const sizes = { N: 2, [key]: size }, concrete = cost(inference.bind(sizes));
      for (const part of ["peak", "largest"]) {
        assert.deepEqual(concrete[part].map(({ bytes }) => bytes.value), [
          Math.max(...general[part].map(({ bytes }) => bytes.evaluate(sizes))),
        ]);
      }
    }
  }
});

Deno.test("a group sums the tensors that its pattern names", () => {
  const g = new Graph(), fresh = g.input("new", ["N", "seq", 8], "float16");
  for (const name of ["0.key", "0.value"]) {
    g.add(onnx.Concat, [g.input(`past.${name}`, ["N", "past", 8], "float16"), fresh], { axis: 1 }, {
      name: `present.${name}`,
    });
  }
  const [cache] = cost(infer(g), { groups: { cache: "present.*" } }).groups;
  assertDim(cache.bytes, "32*N*(past + seq)");
  assert.equal(cache.tensors, 2);
  assert.throws(() => cost(infer(g), { groups: { cache: "presnt.*" } }), /no tensor matches/);
});

Deno.test("what is not counted is named, and marked where the total may be too low", () => {
  const { uncounted, unsized } = computeCost(
    ["N", 4],
    (x) => linear(x.graph.add({ name: "Mystery", attrs: {} }, [relu(x)]) && x, 2, { bias: false }),
  );
  assert.deepEqual(uncounted, [{ op: "Relu", nodes: 1, missing: false }, {
    op: "Mystery",
    nodes: 1,
    missing: true,
  }]);
  assert.deepEqual(unsized, ["Mystery"]);
});

Deno.test("a function is counted at each call", () => {
  const body = createSubgraph(undefined, 2, (g, x, w) => g.add(onnx.MatMul, [x, w]));
  const { macs, parameters } = computeCost(["N", 4], (x) => {
    const call = (from, name, shape) => x.graph.add(Call, [from, x.graph.weight(name, shape)], { body });
    return call(call(x, "a", [4, 5]), "b", [5, 6]);
  });
  assertDim(macs, "50N");
  assert.equal(parameters.value, 50);
});

Deno.test("a branch is counted if it is known to run, and otherwise the costlier one is", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  const [then_branch, else_branch] = ["a", "b"].map((name, i) =>
    createSubgraph(g, 0, (branch) => branch.add(onnx.MatMul, [x, branch.weight(name, [4, 2 + i])]))
  );
  g.add(onnx.If, [g.input("flag", [], "bool")], { then_branch, else_branch });
  assertDim(cost(infer(g, { values: { flag: false } })).macs, "12N");
  const open = cost(infer(g));
  assertDim(open.macs, "12N");
  assert.deepEqual([open.accuracy.macs, open.undecided], ["worst-case", ["If"]]);
  assert.equal(open.parameters.value, 20);
});

Deno.test("a receptive field grows by each window, at the stride so far", () => {
  const net = (x) =>
    conv(convTranspose(conv(pool(conv(x, 4, 3), 2), 4, [3, 1], { dilation: 2 }), 4, 2, { stride: 2 }), 4, 3);
  assert.deepEqual(getReceptiveFields(["N", 1, "H", "W"], net), [
    "3,3 by 1,1",
    "4,4 by 2,2",
    "12,4 by 2,2",
    "12,4 by 1,1",
    "14,6 by 1,1",
  ]);
});

Deno.test("a receptive field follows its axis past another of the same size", () => {
  const net = (x) => conv(permute(conv(x, 8, 5, { padding: 2 }), [0, 2, 1]), 8, 3);
  assert.deepEqual(getReceptiveFields([1, 8, 8], net), ["5 by 1", "3 by 1"]);
});

Deno.test("a receptive field leaves out a path through a global pool, and is unknown after a reshape", () => {
  const excited = (x) => conv(layers.add(conv(x, 4, 3), conv(layers.adaptivePool(x), 4, 1)), 4, 3);
  assert.deepEqual(getReceptiveFields(["N", 4, "L"], excited), ["3 by 1", "5 by 1"]);
  const shuffled = (x) =>
    conv(layers.add(x, layers.reshape(layers.flatten(conv(x, 4, 9, { padding: 4 })), ["N", 4, "L"])), 4, 3);
  assert.deepEqual(getReceptiveFields(["N", 4, "L"], shuffled), ["9 by 1"]);
});

Deno.test("TensorFlow's transposed convolution carries on the field of its last input", () => {
  const net = (x) => {
    const g = x.graph, attrs = { strides: [1, 2, 2, 1], padding: "SAME" }, w = g.weight("w", [4, 4, 1, 1]);
    return g.add(tf.Conv2DBackpropInput, [g.add(tf.Shape, [x]), w, g.add(tf.Conv2D, [x, w], attrs)], attrs);
  };
  assert.deepEqual(getReceptiveFields(["N", "H", "W", 1], net), ["4,4 by 2,2", "6,6 by 1,1"]);
});

Deno.test("positions count as activations even at sizes where their elements are known", () => {
  const g = new Graph(), ids = g.input("ids", ["seq"], "int64");
  const length = g.add(onnx.Gather, [g.add(onnx.Shape, [ids]), g.constant(0)]);
  const positions = g.add(onnx.Range, [g.constant(0), length, g.constant(1)]);
  g.add(onnx.Add, [ids, g.add(onnx.Mul, [positions, g.constant(2)])]);
  // While a symbol is left, `bind` runs the shape functions again, and so finds the elements.
  g.input("other", ["N"], "string");
  const inference = infer(g);
  assert.deepEqual(cost(inference).peak.map(({ bytes }) => `${bytes}`), ["24*seq"]);
  for (const seq of [1, 16, 17]) assert.equal(cost(inference.bind({ seq })).peak[0].bytes.value, 24 * seq);
});

Deno.test("each weight upstream of a long chain of constants is counted once", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  let sum = g.weight("w", [4]);
  for (let i = 0; i < 20_000; i++) sum = g.add(onnx.Add, [sum, g.weight(`w${i}`, [4])]);
  g.add(onnx.Add, [g.add(onnx.Add, [x, sum]), sum]);
  assert.equal(cost(infer(g)).parameters.value, 80_004);
});

Deno.test("the peak among many unrelated sizes is right, and refused past its limit", () => {
  const apart = (count) => {
    const g = new Graph();
    for (let i = 0; i < count; i++) g.add(onnx.Relu, [g.input(`x${i}`, [`a${i}`])]);
    return infer(g);
  };
  const sizes = Object.fromEntries(Array.from({ length: 80 }, (_, i) => [`a${i}`, i === 70 ? 100 : 1]));
  assert.equal(Math.max(...cost(apart(80)).peak.map(({ bytes }) => bytes.evaluate(sizes))), 4 * 279);
  assert.throws(() => cost(apart(600)), LimitError);
});

Deno.test("a 1-D convolution that runs as a 2-D one has a receptive field", () => {
  const net = (x) => conv(x.graph.add(onnx.Unsqueeze, [x, x.graph.constant([2])]), 4, [1, 5]);
  assert.deepEqual(getReceptiveFields(["N", 4, "L"], net), ["5 by 1"]);
});

Deno.test("the receptive field after a deformable, resizing or recurrent convolution is unknown", () => {
  const deformable = computeCost([1, 4, "H", "W"], (x) => {
    const g = x.graph, weights = g.weight("w", [4, 4, 3, 3]), offsets = g.input("offsets", [1, 18, "H", "W"]);
    return conv(g.add(onnx.DeformConv, [x, weights, offsets], { pads: [1, 1, 1, 1] }), 4, 3);
  });
  const resizing = computeCost([1, 16, 16, 4], (x) => {
    const g = x.graph, paddings = g.constant([[0, 0], [0, 0], [0, 0], [0, 0]]);
    const inputs = [x, g.constant([16, 16]), paddings, g.weight("w", [3, 3, 4, 4])];
    const y = g.add(tf.FusedResizeAndPadConv2D, inputs, { strides: [1, 1, 1, 1], padding: "SAME" });
    return g.add(tf.MaxPool, [y], { ksize: [1, 2, 2, 1], strides: [1, 1, 1, 1] });
  });
  const recurrent = computeCost([1, "T", "H", "W", 4], (x) => {
    const attrs = { filters: 4, kernel_size: 3, padding: "same" };
    return x.graph.add(keras.Conv2D, [x.graph.add(keras.ConvLSTM2D, [x], attrs)], attrs);
  });
  for (const { receptiveFields, unknownReceptiveFields } of [deformable, resizing, recurrent]) {
    assert.deepEqual([receptiveFields, unknownReceptiveFields.length], [[], 2]);
  }
});

Deno.test("the receptive field is unknown after an op that resamples to a near or an equal size", () => {
  const resamplers = [
    (x) => x.graph.add(aten.adaptive_avg_pool2d, [x], { output_size: [8, 8] }),
    (x) => x.graph.add(keras.Resizing, [x], { height: 12, width: 12, data_format: "channels_first" }),
    (x) => x.graph.add(onnx.GridSample, [x, x.graph.weight("grid", [1, 10, 10, 2])]),
    (x) => x.graph.add(aten.grid_sampler, [x, x.graph.weight("grid", [1, 10, 10, 2])]),
    (x) => x.graph.add(onnx.Reshape, [x, x.graph.constant([1, 5, 8, -1])]),
  ];
  for (const resample of resamplers) {
    assert.deepEqual(getReceptiveFields([1, 4, 12, 12], (x) => conv(resample(conv(x, 4, 3)), 4, 3)), [
      "3,3 by 1,1",
    ]);
  }
});

Deno.test("the receptive field follows a skip connection whose dimensions are equal by a constraint", () => {
  const build = (x) => {
    const g = x.graph, pooled = g.add(onnx.MaxPool, [x], { kernel_shape: [2], strides: [2] });
    const restored = g.add(onnx.ConvTranspose, [pooled, g.weight("w", [4, 4, 2])], { strides: [2] });
    return conv(g.add(onnx.Concat, [x, restored], { axis: 1 }), 4, 3);
  };
  assert.deepEqual(getReceptiveFields([1, 4, "L"], build), ["2 by 2", "2 by 1", "4 by 1"]);
});

Deno.test("a causal and a time-major convolution widen the receptive field", () => {
  const addCausal = (x) =>
    x.graph.add(microsoft.CausalConvWithState, [x, x.graph.weight("w", [4, 1, 3])], { dilation: 2 });
  assert.deepEqual(getReceptiveFields([1, 4, "L"], (x) => conv(addCausal(x), 4, 3)), ["5 by 1", "7 by 1"]);
  const addTimeMajor = (x) =>
    x.graph.add(aten.conv_tbc, [x, x.graph.weight("w", [3, 4, 4]), x.graph.weight("b", [4])], { pad: 1 });
  const build = (x) => conv(permute(addTimeMajor(x), [1, 2, 0]), 4, 3);
  assert.deepEqual(getReceptiveFields(["L", 1, 4], build), ["3 by 1", "5 by 1"]);
});

Deno.test("Keras's patches and TensorFlow Lite's REDUCE_WINDOW have a receptive field", () => {
  const addPatches = (x) =>
    x.graph.add(registry.find("keras.ops", "ExtractPatches"), [x], { size: 3, strides: 2 });
  assert.deepEqual(getReceptiveFields([1, "H", "W", 4], addPatches), ["3,3 by 2,2"]);
  const addReduction = (x) => {
    const parameters = [0, [1, 3], [1, 2], [1, 2]].map((values) => x.graph.constant(values));
    return x.graph.add(tflite.REDUCE_WINDOW, [x, ...parameters]);
  };
  assert.deepEqual(getReceptiveFields(["N", "L"], addReduction), ["5 by 2"]);
});

Deno.test("a resize of a weight leaves the receptive field known", () => {
  const { unknownReceptiveFields, receptiveFields } = computeCost([1, 4, "L"], (x) => {
    const g = x.graph, table = g.weight("positions", [1, 4, 7]);
    const positions = g.add(onnx.Resize, [table, undefined, undefined, g.add(onnx.Shape, [x])]);
    return conv(layers.add(x, positions), 4, 3);
  });
  assert.deepEqual([unknownReceptiveFields, `${receptiveFields[0].field}`], [[], "3"]);
});
