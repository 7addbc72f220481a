import assert from "node:assert/strict";
import { getModulePath } from "../../lib/graph/mod.ts";
import { compressNames, expandPattern } from "../../lib/report/modules/compress_names.ts";
import { Graph, infer, keras, layers, onnx, render } from "../../mod.ts";
import { inferResnet, inferTransformer, renderLayerRows } from "./networks.ts";
import { addConv } from "./support.ts";

const renderOutline = (inference, options) => renderLayerRows(inference, { columns: ["type"], ...options });

Deno.test("the rows are the modules, with class, configuration, shape and parameters", async () => {
  assert.deepEqual(await renderLayerRows(inferResnet("metadata")), [
    "x | input | float32 | [N, 3, H, W] |",
    "conv1 | Conv2d | 3×3, 8, stride 2 | [N, 8, ⌈H/2⌉, ⌈W/2⌉] | 216",
    "layer1 | BasicBlock × 2 | 3×3, 8 | [N, 8, ⌈H/2⌉, ⌈W/2⌉] | 2,304",
    "layer2 | BasicBlock × 2 | 3×3, 16, stride 2 | [N, 16, ⌈H/4⌉, ⌈W/4⌉] | 9,216",
    "layer3 | BasicBlock × 2 | 3×3, 32, stride 2 | [N, 32, ⌈H/8⌉, ⌈W/8⌉] | 36,864",
    "avgpool | AdaptiveAvgPool2d | 1×1 | [N, 32, 1, 1] |",
    "fc | Linear | 32 → 10 | [N, 10] | 320",
    "Total | | | | 48,920",
  ]);
});

Deno.test("the names of nodes or of weights give the same stages", async () => {
  for (const naming of ["nodes", "weights"]) {
    assert.deepEqual((await renderOutline(inferResnet(naming))).slice(1, 5), [
      "conv1 | Conv",
      "layer1 | Residual block × 2",
      "layer2 | Residual block × 2",
      "layer3 | Residual block × 2",
    ], naming);
  }
});

Deno.test("without any names, blocks are recognized and named by role", async () => {
  assert.deepEqual((await renderOutline(inferResnet("none"))).slice(1, 4), [
    "conv | Conv",
    "residual{1..2} | Residual block × 2",
    "residual3 | Residual block",
  ]);
  assert.deepEqual(
    await renderLayerRows(inferTransformer(12), { columns: ["type", "config", "parameters"] }),
    [
      "tokens | input | int64 |",
      "embedding | Embedding | 100 → 16 | 1,600",
      "transformer{1..12} | Transformer layer × 12 | 2 heads | 37,248",
      "↳ attention | Attention | 2 heads | 12 × 1,040",
      "↳ mlp | MLP | 16 → 64 → 16 | 12 × 2,064",
      "linear | Linear | 16 → 100 | 1,600",
      "Total | | | 40,448",
    ],
  );
});

Deno.test("equal transformer layers fold, whatever the order of their projections", async () => {
  const reordered = inferTransformer(3, { delaysFirstValue: true });
  const expected = await renderLayerRows(inferTransformer(3), { depth: 2 });
  for (const depth of [2, 3]) {
    assert.deepEqual((await renderLayerRows(reordered, { depth })).slice(0, 5), expected.slice(0, 5));
  }
});

Deno.test("a block of `layers` shows its symbolic repeat count, and its layers their classes", async () => {
  const addMlp = (x) =>
    layers.linear(layers.gelu(layers.linear(x, "4*d", { name: "up" })), "d", { name: "down" });
  const x = layers.repeatBlock(new Graph().input("x", ["N", "d"]), "L", addMlp, { name: "body" });
  assert.deepEqual(await renderOutline(infer(x.graph), { columns: ["type", "config"] }), [
    "x | input | float32",
    "body | MLP × L | d → 4d → d",
    "↳ up | Linear | d → 4d",
    "↳ down | Linear | 4d → d",
  ]);
});

Deno.test("a depth expands that many levels", async () => {
  assert.deepEqual((await renderOutline(inferResnet("metadata"), { depth: 2 })).slice(2, 7), [
    "layer1 | BasicBlock × 2",
    "↳ layer1.{0..1} | BasicBlock × 2",
    "layer2 | BasicBlock × 2",
    "↳ layer2.0 | BasicBlock",
    "↳ layer2.1 | BasicBlock",
  ]);
  assert.equal((await renderOutline(inferTransformer(2), { depth: 1 })).length, 4);
});

Deno.test("activations, arithmetic on shapes and broadcast means get no row", async () => {
  const g = new Graph(), x = addConv("stem", g.input("x", ["N", 3, "H", "W"]), 3, 8);
  const centered = g.add(onnx.Sub, [x, g.add(onnx.GlobalAveragePool, [x])]);
  const same = g.add(onnx.Reshape, [g.add(onnx.Relu, [centered]), g.add(onnx.Shape, [x])]);
  addConv("last", addConv("keeps", same, 8, 8), 8, 8, 2);
  assert.deepEqual(await renderOutline(infer(g)), [
    "x | input",
    "stem | Conv",
    "keeps | Conv",
    "last | Conv",
  ]);
});

Deno.test("a module that is called twice gets a row for each call", async () => {
  const g = new Graph(), halving = { kernel_shape: [2, 2], strides: [2, 2] };
  const pool = (x, name) => g.add(onnx.MaxPool, [x], halving, { name });
  pool(addConv("net/conv/Conv", pool(g.input("x", [1, 3, 32, 32]), "net/pool/A"), 3, 8), "net/pool/B");
  assert.deepEqual((await renderOutline(infer(g), { columns: ["shape"] })).slice(1), [
    "pool | [1, 3, 16, 16]",
    "conv | [1, 8, 16, 16]",
    "pool | [1, 8, 8, 8]",
  ]);
});

Deno.test("a long flat list is grouped by the prefixes of its names", async () => {
  const g = new Graph();
  let x = g.input("x", [1, 1, 8, 8]);
  for (let i = 0; i < 30; i++) {
    x = addConv(`stage${Math.floor(i / 10)}_${"abcdefghij"[i % 10]}`, x, i + 1, i + 2);
  }
  assert.deepEqual((await renderOutline(infer(g), { columns: ["shape"] })).slice(1), [
    "stage0 | [1, 11, 8, 8]",
    "stage1 | [1, 21, 8, 8]",
    "stage2 | [1, 31, 8, 8]",
  ]);
});

Deno.test("a prefix that recurs in a flat list is no group", async () => {
  const g = new Graph();
  let x = g.input("x", [1, 1, 8, 8]);
  for (let i = 0; i < 24; i++) x = addConv(`${["conv_a", "conv_b", "mix"][i % 3]}_${i}`, x, i + 1, i + 2);
  assert.equal((await renderOutline(infer(g))).length, 25);
});

Deno.test("a convolution shows its real kernel, its dilation and its groups", async () => {
  const g = new Graph(), x = g.input("x", ["N", 8, "H", "W"]);
  const add = (op, name, shape, attrs) => g.add(op, [x, g.weight(`${name}_w`, shape)], attrs, { name });
  add(onnx.Conv, "dilated", [4, 8, 3, 3], { dilations: [2, 2] });
  add(onnx.Conv, "depthwise", [8, 1, 5, 5], { group: 8 });
  add(onnx.Conv, "grouped", [4, 4, 1, 3], { group: 2, strides: [1, 2] });
  add(onnx.ConvTranspose, "up", [8, 2, 4, 4], { strides: [2, 2] });
  assert.deepEqual((await renderOutline(infer(g), { columns: ["config"] })).slice(1), [
    "dilated | 3×3, 4, dilation 2",
    "depthwise | 5×5, 8, depthwise",
    "grouped | 1×3, 4, stride 1×2, 2 groups",
    "up | 4×4, 2, upsampling 2",
  ]);
});

Deno.test("a module's path is read from each exporter's names", () => {
  const getPath = (name, scopes) =>
    getModulePath({
      name,
      outputs: [],
      metadata: scopes && (() => ({ modules: scopes.map((name) => ({ name })) })),
    }).path
      ?.map((segment) => segment.name);
  assert.deepEqual(getPath("/layer1/layer1.0/conv1/Conv"), ["layer1", "0", "conv1"]);
  assert.deepEqual(getPath("node_conv2d", ["", "layer1", "layer1.0", "layer1.0.conv1"]), [
    "layer1",
    "0",
    "conv1",
  ]);
  assert.deepEqual(getPath("model/dense_1/MatMul"), ["model", "dense_1"]);
  assert.equal(getPath("Conv_12"), undefined);
  const fused = { name: "relu/Relu", op: onnx.Conv, outputs: [{ name: "relu/Relu;stem/convolution" }] };
  assert.deepEqual(getModulePath(fused).path, [{ name: "stem" }]);
});

Deno.test("names fold only into a pattern that stands for just those names", () => {
  const folded = (text) => [...compressNames(text.split(" ")).keys()].join(" ");
  assert.equal(folded("c.0.k c.0.v c.1.k c.1.v"), "c.{0..1}.{k,v}");
  assert.equal(folded("c.0.k c.0.v c.1.k c.1.v c.2.k"), "c.{0..2}.k c.0.v c.1.v");
  assert.equal(folded("k3 k7 k11"), "k{3..11..4}");
  assert.equal(folded("k1 k2 k9"), "k{1,2,9}");
  assert.equal(folded("k08 k09 k10"), "k{08,09,10}");
  assert.equal(folded("input_ids position_ids token_ids"), "input_ids position_ids token_ids");
  assert.equal(folded("101 102 103"), "101 102 103");
  assert.deepEqual(expandPattern("c.{1..5..2}.{k,v}", ["c.1.k", "c.2.k", "c.5.v", "c.7.v", "c.3.q"]), [
    "c.1.k",
    "c.5.v",
  ]);
});

Deno.test("a ConvLSTM, which has no fixed window, shows its features", async () => {
  const g = new Graph();
  g.add(keras.ConvLSTM2D, [g.input("x", ["N", "T", "H", "W", 3])], { filters: 8, kernel_size: 3 });
  assert.match(await render(infer(g), { format: "markdown" }), /\| 3 → 8 \|/);
});
