import assert from "node:assert/strict";
import { getModulePath } from "../../lib/graph/mod.ts";
import { compressNames, expandPattern } from "../../lib/report/modules/compress_names.ts";
import { toTorchModuleName } from "../../lib/report/modules/torch_names.ts";
import { explain } from "../../lib/report/queries.ts";
import { defineOp, ge, Graph, infer, layers, onnx, readModel, render } from "../../mod.ts";
import * as keras from "../formats/keras/build.ts";
import * as openvino from "../formats/openvino/build.ts";
import { createArchive, meta, node, symbol } from "../formats/pytorch/build.ts";
import { formatShape, inferModel } from "../formats/support.ts";
import { CONV_LOOP_MODEL, model as createTflite, operator } from "../formats/tflite/build.ts";
import { parseCells } from "./support.ts";

const renderNames = async (inference, options = {}) =>
  parseCells(await render(inference, options)).slice(1).map(([name]) => name);
const inferOpenvino = (layers) => inferModel(new TextEncoder().encode(openvino.encodeModel(layers).xml));

Deno.test("inputs and outputs are shown under the names that the framework's API uses", async () => {
  assert.deepEqual(await renderNames(await inferModel(CONV_LOOP_MODEL)), ["image", "features"]);
  const model = keras.sequential([keras.input("x", [null, 4]), keras.layer("Dense", "logits", { units: 2 })]);
  const inference = await inferModel(keras.encode(model));
  assert.deepEqual(await renderNames(inference), ["x", "logits"]);
  assert.deepEqual(await renderNames(inference, { rename: { logits: "y" } }), ["x", "y"]);
});

Deno.test("a folded row of aliases is accepted by explain, filter and rename", async () => {
  const inference = await inferOpenvino([
    openvino.createParameter("x", "?,4"),
    ...["act", "act_1", "act_2"].flatMap((
      name,
    ) => [openvino.createLayer(name, "Relu", ["x"]), openvino.createResult(name)]),
  ]);
  const pattern = "act{,_{1..2}}";
  assert.deepEqual(await renderNames(inference), ["x", pattern]);
  assert.deepEqual(await renderNames(inference, { filter: pattern }), ["act", "act_1", "act_2"]);
  assert.deepEqual(await renderNames(inference, { rename: { [pattern]: "y" } }), ["x", "y"]);
  assert.equal(explain(inference, pattern).tensor, "act:0");
});

Deno.test("a name folds with its numbered copies", () => {
  for (
    const [pattern, names] of [["cat{,_{1,4,5}}", ["cat", "cat_1", "cat_4", "cat_5"]], ["conv2d{,_1}", [
      "conv2d",
      "conv2d_1",
    ]]]
  ) {
    assert.deepEqual([...compressNames(names, 2)], [[pattern, names]]);
    assert.deepEqual(expandPattern(pattern, [...names, "cat_2", "conv2d_10"]), names);
  }
});

Deno.test("a transformer's inputs get conventional symbols, except a cache of uncertain layout", async () => {
  const shapes = {
    input_ids: ["?,?", "[N, T]"],
    attention_mask: ["?,?", "[N_2, S]"],
    "past_key_values.0.key": ["?,2,?,8", "[N_3, 2, P, 8]"],
    kv_cache: ["1,?,2,8", "[1, P_2, 2, 8]"],
    past_value: ["1,?,?,8", "[1, past_value_1, past_value_2, 8]"],
    cross_k_cache: ["1,2,?,8", "[1, 2, cross_k_cache_2, 8]"],
  };
  const inference = await inferOpenvino(
    Object.entries(shapes).flatMap((
      [name, [shape]],
    ) => [openvino.createParameter(name, shape), openvino.createResult(name)]),
  );
  for (const [name, [, expected]] of Object.entries(shapes)) {
    assert.equal(formatShape(inference, name), expected);
  }
});

Deno.test("a PyTorch function's row has the name of its module", async () => {
  const inference = await inferModel(createArchive({
    inputs: { x: meta([symbol("s0"), 3, 8, 8]) },
    nodes: [node("max_pool2d.default", { self: "x", kernel_size: [2, 2] }, "max_pool2d")],
  }));
  assert.match(await render(inference, { format: "markdown" }), /\| MaxPool2d \|/);
  assert.deepEqual(
    [
      "max_pool2d_with_indices",
      "_native_batch_norm_legit_no_training",
      "_adaptive_avg_pool2d",
      "upsample_bilinear2d",
      "add_",
    ].map(toTorchModuleName),
    ["MaxPool2d", "BatchNorm", "AdaptiveAvgPool2d", "Upsample", "Add"],
  );
});

Deno.test("a symbolic repeat count is renamed", async () => {
  const g = new Graph();
  layers.repeatBlock(g.input("x", ["N", 8]), "L", (x) => layers.linear(x, 8), { name: "blocks" });
  for (const format of ["markdown", "mermaid", "html"]) {
    const text = await render(infer(g), { format, rename: { L: "depth" } });
    assert.match(text, /× depth/, format);
    assert.doesNotMatch(text, /× L\b/, format);
  }
});

Deno.test("renaming a symbol leaves the text of a node's reason unchanged", async () => {
  const op = defineOp({
    name: "Window",
    attrs: {},
    infer(c) {
      c.require(ge(c.input(0).at(0), 3), "the layout [time, channels] needs 3 steps");
      c.setOutput(0, c.input(0));
    },
  });
  const g = new Graph();
  g.add(op, [g.input("x", ["time", 4])]);
  assert.match(await render(infer(g), { rename: { time: "T" } }), /T >= 3 .*the layout \[time, channels\]/);
});

Deno.test("a fused TFLite operator is in the module of its product, not of its activation", async () => {
  for (const [opName, part] of [["FULLY_CONNECTED", "MatMul"], ["TRANSPOSE_CONV", "conv_transpose"]]) {
    const tensors = ["x: [1, 4]", `net/re_lu/Relu;net/layer/${part}: [1, 4]`];
    const graph = await readModel(
      createTflite([{ tensors, inputs: [0], outputs: [1], operators: [operator(opName, [0], 1)] }]),
    );
    assert.deepEqual(getModulePath(graph.nodes[0]).path.map(({ name }) => name), ["net", "layer"]);
  }
});

Deno.test("renaming a symbol reaches the shapes in a node's reason, and formulas with coefficients", async () => {
  const g = new Graph();
  const x = g.input("x", ["H", "W"]), y = g.input("y", ["H"]);
  const target = g.add(onnx.Concat, [g.add(onnx.Shape, [y]), g.constant([6])], { axis: 0 });
  g.add(onnx.Reshape, [x, target]);
  g.add(onnx.Add, [g.add(onnx.Concat, [y, y], { axis: 0 }), g.input("z", ["L"])]);
  const text = await render(infer(g), { rename: { H: "rows", W: "columns" } });
  assert.match(text, /columns is 6 .*the target shape \[rows, 6\]/);
  assert.match(text, /2\*rows == L|L == 2\*rows/);
  assert.doesNotMatch(text, /\b[HW]\b/);
});
