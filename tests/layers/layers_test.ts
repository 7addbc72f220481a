import assert from "node:assert/strict";
import { defineOp, Graph, infer, layers, onnx, windowedSize } from "../../mod.ts";
import { assertTensor } from "../support.ts";
import { assertLayer, assertLayerError, inferLayer } from "./support.ts";

const { adaptivePool, attention, batchNorm, conv, convTranspose, flatten, linear, pool, upsample } = layers;

const IMAGE = ["N", 6, "H", "W"];

Deno.test("conv takes PyTorch's stride, padding, dilation and groups", () => {
  assertLayer(IMAGE, (x) => conv(x, 8, 3, { stride: 2, padding: 1 }), "[N, 8, ceil(H/2), ceil(W/2)]", 440);
  assertLayer(IMAGE, (x) => conv(x, 8, [4, 2], { padding: "same", dilation: 3 }), "[N, 8, H, W]", 392);
  assertLayer(
    IMAGE,
    (x) => conv(x, 9, 3, { padding: "valid", groups: 3, bias: false }),
    "[N, 9, H - 2, W - 2]",
    162,
  );
  assertLayer([1, 6, 9], (x) => conv(x, 4, 3, { dilation: 2, padding: [1] }), "[1, 4, 7]", 76);
  assertLayer([1, 2, 5, 6, 7], (x) => conv(x, 1, 3, { stride: [1, 2, 3] }), "[1, 1, 3, 2, 2]", 55);
  assertLayerError(IMAGE, (x) => conv(x, 8, 3, { padding: "same", stride: 2 }), /needs a stride of 1/);
  assertLayerError(IMAGE, (x) => conv(x, 8, 3, { groups: 4 }), /6 channels do not make 4 groups/);
  assertLayerError(IMAGE, (x) => conv(x, 8, [3, 3, 3]), /3 entries for 2 axes/);
  assertLayerError(IMAGE, (x) => conv(x, 8, 3, { inChannels: 5 }), /expected 5, got 6/);
});

Deno.test("a layer's arguments may be symbols", () => {
  const [inference, y] = inferLayer(["N", "C", "L"], (x) => conv(x, "K", "k", { stride: "s", padding: "p" }));
  assertTensor(inference, y, "[N, K, floor((L + 2p - k)/s) + 1]");
});

Deno.test("convTranspose adds its output padding on one side", () => {
  const options = { stride: 2, padding: 1, outputPadding: 1, groups: 2 };
  assertLayer(IMAGE, (x) => convTranspose(x, 4, 3, options), "[N, 4, 2H, 2W]", 112);
  assertLayerError(
    IMAGE,
    (x) => convTranspose(x, 4, 3, { outputPadding: 1 }),
    /output_padding must be smaller/,
  );
  assertLayerError(IMAGE, (x) => convTranspose(x, 4, 3, { padding: "same" }), /only conv/);
});

Deno.test("pool strides by its kernel, and under ceilMode drops a window that starts in the padding", () => {
  assertLayer(IMAGE, (x) => pool(x, 2), "[N, 6, floor(H/2), floor(W/2)]");
  assertLayer([1, 1, 7], (x) => pool(x, 2, { ceilMode: true, kind: "average" }), "[1, 1, 4]");
  assertLayer([1, 1, 5], (x) => pool(x, 2, { ceilMode: true, padding: 1 }), "[1, 1, 3]");
  assertLayer([1, 1, 9], (x) => pool(x, 3, { stride: 1, dilation: 2 }), "[1, 1, 5]");
  assertLayerError(IMAGE, (x) => pool(x, 3, { padding: 2 }), /at most half/);
  assertLayerError(IMAGE, (x) => pool(x, 2, { kind: "avg" }), /"max" or "average"/);
});

Deno.test("adaptivePool gives the sizes asked for", () => {
  assertLayer(IMAGE, (x) => adaptivePool(x), "[N, 6, 1, 1]");
  assertLayer(IMAGE, (x) => adaptivePool(x, [7, null]), "[N, 6, 7, W]");
});

Deno.test("upsample scales in float64, as PyTorch does", () => {
  assertLayer(IMAGE, (x) => upsample(x, { scaleFactor: [2, 1.5] }), "[N, 6, 2H, floor(3W/2)]");
  assertLayer(IMAGE, (x) => upsample(x, { scaleFactor: "r" }), "[N, 6, r*H, r*W]");
  assertLayer(IMAGE, (x) => upsample(x, { size: [5, "H"] }), "[N, 6, 5, H]");
  assertLayer([1, 1, 90], (x) => upsample(x, { scaleFactor: 0.7 }), "[1, 1, 62]");
  assertLayerError(IMAGE, (x) => upsample(x, {}), /either size or scaleFactor/);
});

Deno.test("flatten and linear tell which image size a classifier needs", () => {
  assertLayer(IMAGE, (x) => flatten(x, { startDim: -2 }), "[N, 6, H*W]");
  const [inference] = inferLayer(["N", 2, "L"], (x) => linear(flatten(x), 3, { inFeatures: 10 }));
  assert.equal(String(inference.bind({ N: 1, L: 5 }).of("linear1")), "[1, 3]");
  assert.throws(() => inference.bind({ N: 1, L: 6 }), /linear1/);
  assertLayerError(IMAGE, (x) => flatten(x, { startDim: 3, endDim: 1 }), /no axes from 3 to 1/);
});

Deno.test("attention, embeddings and norms have PyTorch's parameters", () => {
  assertLayer(["N", "L", 8], (x) => attention(x, 2), "[N, L, 8]", 288);
  assertLayer(
    ["N", "L", 8],
    (x) => attention(x, 2, { context: x.graph.input("c", ["N", "S", 4]) }),
    "[N, L, 8]",
    224,
  );
  assertLayer(["N", "L"], (x) => layers.layerNorm(layers.embedding(x, 100, 8)), "[N, L, 8]", 816, "int64");
  assertLayer(IMAGE, (x) => layers.relu(batchNorm(x)), "[N, 6, H, W]", 12);
  assertLayerError(["N", "L", 8], (x) => attention(x, 3), /attention1/);
});

Deno.test("tensors are joined and moved as in PyTorch", () => {
  assertLayer(IMAGE, (x) => layers.concat([x, layers.add(x, x)], 1), "[N, 12, H, W]");
  assertLayer(IMAGE, (x) => layers.reshape(layers.permute(x, [0, -2, -1, 1]), ["N", -1, 6]), "[N, H*W, 6]");
});

Deno.test("an option that a layer lacks is refused, not ignored", () => {
  assertLayerError(IMAGE, (x) => pool(x, 2, { ceil_mode: true }), /no option "ceil_mode".*ceilMode/);
  assertLayerError(IMAGE, (x) => conv(x, 8, 3, 2), /options must be an object/);
  assertLayerError(IMAGE, (x) => layers.relu(x, { name: "x" }), /has that name already/);
});

/** The number of input features that a new linear layer on `x` gets. */
function getInFeatures(x) {
  const { name } = linear(x, 1);
  return String(infer(x.graph).of(`${name}.weight`).at(0));
}

Deno.test("building runs each shape function once", () => {
  let runCount = 0;
  const counted = defineOp({ name: "Counted", infer: (c) => (runCount++, c.forward(0, 0)) });
  const g = new Graph();
  let x = g.input("x", ["N", "T", 16]);
  for (let i = 0; i < 20; i++) x = linear(linear(attention(g.add(counted, [x]), 4), `F${i}`), 16);
  assert.deepEqual([runCount, x.name], [20, "linear40"]);
});

Deno.test("a layer sees the edits made since the previous layer", () => {
  const g = new Graph(),
    x = g.input("x", ["N", 6]),
    y = g.add(onnx.Concat, [x, x], { axis: 1 }, { name: "y" });
  assert.equal(getInFeatures(y), "12");
  g.remove("linear1");
  g.remove("linear1/MatMul");
  g.edit(y, { inputs: [x, x, x] });
  assert.equal(getInFeatures(y), "18");
  g.setShape(x, ["N", "C"]);
  assert.equal(getInFeatures(y), "3*C");
});

Deno.test("a layer sees nodes that were added out of order", () => {
  const g = new Graph(), x = g.input("x", ["N", 6]);
  linear(x, 2);
  const y = g.add(onnx.Relu, ["later"]);
  assert.throws(() => linear(y, 2), /"later" is not defined/);
  g.add(onnx.Concat, [x, x], { axis: 1 }, { name: "later" });
  assert.equal(getInFeatures(y), "12");
});

Deno.test("a layer sees an edit inside a subgraph", () => {
  const g = new Graph(), x = g.input("x", ["N", 6]), branch = new Graph(g);
  const joined = branch.add(onnx.Concat, [x, x], { axis: 1 });
  branch.setOutputs(joined);
  linear(x, 2);
  const y = g.add(onnx.If, [g.constant(true)], { then_branch: branch, else_branch: branch });
  layers.layerNorm(y);
  branch.edit(joined, { inputs: [x, x, x] });
  const { name } = layers.layerNorm(y);
  assert.equal(String(infer(g).of(`${name}.weight`)), "[18]");
});

Deno.test("a padding keyword works in any case, or is refused", () => {
  assertLayer(IMAGE, (x) => conv(x, 1, 3, { padding: "SAME" }), "[N, 1, H, W]", 55);
  assertLayer(IMAGE, (x) => conv(x, 1, 3, { padding: ["Valid", "same"] }), "[N, 1, H - 2, W]", 55);
  assertLayer(
    ["N", 1, "T"],
    (x) => conv(x, 1, 3, { padding: "causal", dilation: 2, stride: 2 }),
    "[N, 1, ceil(T/2)]",
    4,
  );
  assertLayerError(IMAGE, (x) => conv(x, 1, 3, { padding: "full" }), /"same" or "causal", got "full"/);
  assertLayerError(IMAGE, (x) => pool(x, 3, { padding: "SAME" }), /only conv/);
  assertLayerError(IMAGE, (x) => layers.pad(x, ["same", "same"]), /two amounts/);
  const attrs = { kernel_shape: [3], pads: ["SAME", "SAME"] };
  assertLayerError([1, 1, "T"], (x) => x.graph.add(onnx.MaxPool, [x], attrs), /attribute pads must be/);
  assert.throws(() => windowedSize("H", { kernel: 3, padding: ["same", "same"] }), /padding must be/);
});

Deno.test("hyperparameters are at least 1", () => {
  const [inference] = inferLayer(["B", "T", "d"], (x) => attention(x, "h"));
  assertTensor(inference, "attention1.scores", "[B, h, T, T]");
  assert.throws(() => inference.bind({ h: 0 }), /h >= 1/);
  assertLayer(["B", "d"], (x) => layers.reshape(x, ["B", "h", -1]), "[B, h, floor(d/h)]");
  assertLayerError(IMAGE, (x) => linear(x, 0), /outFeatures must be at least 1, got 0/);
});

Deno.test("grouped-query attention has narrower key and value projections", () => {
  // One attention layer of Llama 3 8B.
  assertLayer(
    ["B", "T", 4096],
    (x) => attention(x, 32, { kvHeads: 8, bias: false }),
    "[B, T, 4096]",
    41_943_040,
  );
  assertLayer(
    ["B", "T", 6],
    (x) => attention(x, 4, { kvHeads: 1, headDim: 5, bias: false }),
    "[B, T, 6]",
    300,
  );
  assertLayerError(["B", "T", 8], (x) => attention(x, 4, { kvHeads: 3 }), /multiple of kvHeads/);
});

Deno.test("rearrange splits, merges and moves axes as einops does", () => {
  const rearrange = (...args) => (x) => layers.rearrange(x, ...args);
  assertLayer(IMAGE, rearrange("n (g c) h w -> (n g) 1 (h w) c", { g: 2 }), "[2N, 1, H*W, 3]");
  assertLayer(IMAGE, rearrange("n ... w -> w (...) n"), "[W, 6H, N]");
  assertLayer([1, 4], rearrange("() c -> c"), "[4]");
  assertLayerError(IMAGE, rearrange("n (g c) h w -> n g c h w", { g: 4 }), /axis 1 must split into \(g c\)/);
  assertLayerError(IMAGE, rearrange("n (g c) h w -> n g c h w"), /all but one of g, c/);
  assertLayerError(IMAGE, rearrange("n c h w -> n c h"), /"w" occurs on only one side/);
  assertLayerError(IMAGE, rearrange("n c h h -> n c h"), /"h" occurs twice/);
  assertLayerError(IMAGE, rearrange("n c h -> n h c"), /expected 3, got 4/);
  assertLayerError(IMAGE, rearrange("n c h w -> n c w h", { q: 2 }), /no axis "q"/);
});

Deno.test("unfold, fold and the pixel shuffles have PyTorch's shapes", () => {
  const options = { stride: 2, padding: 1, dilation: [1, 2] };
  assertLayer([2, 3, 10, 12], (x) => layers.unfold(x, [4, 5], options), "[2, 60, 15]");
  assertLayer([2, 60, 15], (x) => layers.fold(x, [10, 12], [4, 5], options), "[2, 3, 10, 12]");
  assertLayerError([2, 60, 16], (x) => layers.fold(x, [10, 12], [4, 5], options), /expected 15, got 16/);
  assertLayer([18, "H", "W"], (x) => layers.pixelShuffle(x, 3), "[2, 3H, 3W]");
  assertLayer(["N", 1, "2H", 8], (x) => layers.pixelUnshuffle(x, 2), "[N, 4, H, 4]");
  assertLayerError(IMAGE, (x) => layers.pixelShuffle(x, 2), /multiple of 4, got 6/);
});

Deno.test("pad starts at the last axis, and has PyTorch's constraints", () => {
  assertLayer(IMAGE, (x) => layers.pad(x, [1, 2, "p", 0]), "[N, 6, H + p, W + 3]");
  assertLayer([1, 1, 4], (x) => layers.pad(x, [-2, 3], { mode: "reflect" }), "[1, 1, 5]");
  assertLayerError([1, 1, 4], (x) => layers.pad(x, [4, 0], { mode: "reflect" }), /less than 4, got 4/);
  assertLayerError([1, 1, 2], (x) => layers.pad(x, [3, 0], { mode: "circular" }), /at most 2, got 3/);
  assertLayerError([1, 1, 1], (x) => layers.pad(x, [3, -2]), /crops must fit/);
});

Deno.test("split takes one size or a list", () => {
  assertLayer(["N", "3d"], (x) => layers.split(x, "d", -1)[2], "[N, d]");
  assertLayer([7], (x) => layers.split(x, 3).at(-1), "[1]");
  assertLayer(IMAGE, (x) => layers.split(x, [2, 4], 1)[1], "[N, 4, H, W]");
  assertLayerError(IMAGE, (x) => layers.split(x, 2), /give a list of sizes/);
});

Deno.test("matmul and einsum multiply tensors", () => {
  assertLayer(["B", "T", 4], (x) => layers.matmul(x, layers.permute(x, [0, 2, 1])), "[B, T, T]");
  assertLayer(["B", "T", 4], (x) => layers.einsum("bid,bjd->bij", [x, x]), "[B, T, T]");
});

Deno.test("lstm and gru have PyTorch's parameters", () => {
  assertLayer(["T", "N", 10], (x) => layers.lstm(x, 20, { numLayers: 2 }), "[T, N, 20]", 5920);
  const options = { numLayers: 3, bidirectional: true, batchFirst: true, bias: false };
  assertLayer(["N", "T", 10], (x) => layers.gru(x, 20, options), "[N, T, 40]", 18_000);
});
