import assert from "node:assert/strict";
import { findAxisNames } from "../../../lib/formats/shared/axis_names.ts";
import { declareInputs } from "../../../lib/formats/shared/input_shapes.ts";
import { getBuilder } from "../../../lib/graph/mod.ts";
import { defineOp, Graph, infer, onnx, TensorInfo } from "../../../mod.ts";

/** Builds the nodes, then declares the inputs as a reader does. */
function buildGraph(inputs, addNodes, overrides = {}) {
  const graph = new Graph();
  addNodes(graph);
  const declared = Object.entries(inputs).map(([name, dims]) => ({
    name,
    dims,
    dtype: name === "ids" ? "int64" : "float32",
  }));
  declareInputs(graph, declared, overrides, findAxisNames).forEach((shape, i) =>
    getBuilder(graph).addInput(declared[i].name, new TensorInfo(declared[i].dtype, shape))
  );
  return graph;
}

function formatInputs(...parameters) {
  const inference = infer(buildGraph(...parameters));
  return inference.graph.inputs.map((input) => inference.of(input).toString(String)).join(" ");
}

const addPool = (name, rank) => (g) => g.add(onnx.MaxPool, [name], { kernel_shape: new Array(rank).fill(1) });

Deno.test("A window names the batch, channel and spatial axes, through a transpose", () => {
  assert.equal(formatInputs({ x: [null, 3, null] }, addPool("x", 1)), "[N, 3, T]");
  assert.equal(formatInputs({ x: [1, 3, 8, null] }, addPool("x", 2)), "[1, 3, 8, W]");
  assert.equal(formatInputs({ x: new Array(5).fill(null) }, addPool("x", 3)), "[N, C, D, H, W]");
  const addNodes = (g) => addPool(g.add(onnx.Transpose, ["x"], { perm: [0, 3, 1, 2] }), 2)(g);
  assert.equal(formatInputs({ x: [null, null, null, 3] }, addNodes), "[N, H, W, 3]");
});

Deno.test("An embedding and a dense layer name the leading axes, and an elementwise op names none", () => {
  assert.equal(
    formatInputs({ ids: [null, null] }, (g) => g.add(onnx.Gather, [g.weight("w", [9, 4]), "ids"])),
    "[N, T]",
  );
  assert.equal(
    formatInputs({ x: [null, 9] }, (g) => g.add(onnx.MatMul, ["x", g.weight("w", [9, 4])])),
    "[N, 9]",
  );
  assert.equal(
    formatInputs({ x: [null, null, null, 3] }, (g) => g.add(onnx.Relu, ["x"])),
    "[x_0, x_1, x_2, 3]",
  );
});

Deno.test("Conventional names are distinct from those of other inputs and from the user's", () => {
  const inputs = { a: [null, 3, null, null], b: [null, 3, null, null] };
  const addNodes = (g) => ["a", "b"].forEach((name) => addPool(name, 2)(g));
  assert.equal(formatInputs(inputs, addNodes), "[N, 3, H, W] [N_2, 3, H_2, W_2]");
  assert.equal(formatInputs(inputs, addNodes, { b: "1, 3, H, 8" }), "[N, 3, H_2, W_2] [1, 3, H, 8]");
  assert.equal(formatInputs({ a: [1, 3, 8, 8] }, addPool("a", 2), { a: [-1, 3, -1, -1] }), "[N, 3, H, W]");
});

Deno.test("The positional name of an axis binds its conventional symbol", () => {
  const inference = infer(buildGraph({ image: [null, 3, null, null] }, addPool("image", 2)));
  assert.deepEqual(inference.bind({ image_0: 1, image_2: 5, W: 7 }).of("image").toNumbers(), [1, 3, 5, 7]);
});

Deno.test("An input that no layer names does not make the search run the rest of the graph", () => {
  let callCount = 0;
  const Count = defineOp({
    name: "Count",
    infer(c) {
      callCount++;
      c.outputs[0] = c.inputs[0];
    },
  });
  const graph = buildGraph({ x: [null, 9], mask: [null], cache: [null, 8, null, 4] }, (g) => {
    for (let tensor of [g.add(onnx.MatMul, ["x", g.weight("w", [9, 4])]), "cache"]) {
      for (let i = 0; i < 20; i++) tensor = g.add(Count, [tensor]);
    }
  });
  assert.equal(callCount, 0);
  assert.equal(infer(graph).of("x").toString(String), "[N, 9]");
  assert.ok(callCount > 0);
});

Deno.test("An axis is named after a Reshape has merged it with another and split it again", () => {
  const addNodes = (g) => {
    const flat = g.add(onnx.Reshape, ["x", g.constant([-1, 9])]);
    g.add(onnx.MatMul, [g.add(onnx.Reshape, [flat, g.add(onnx.Shape, ["x"])]), g.weight("w", [9, 4])]);
  };
  assert.equal(formatInputs({ x: [null, null, 9] }, addNodes), "[N, T, 9]");
});
