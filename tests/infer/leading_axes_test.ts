import assert from "node:assert/strict";
import { cost, Graph, infer, layers, onnx, render, solve, toCode } from "../../mod.ts";

function inferOn(shape, build) {
  const y = build(new Graph().input("x", shape)), inference = infer(y.graph);
  return { inference, shape: inference.of(y) };
}

Deno.test("ops that treat all leading axes alike keep them", () => {
  const cases = [
    [(x) => layers.linear(x, "K"), "[*batch, T, K]"],
    [
      (x) => layers.repeatBlock(x, "L", (x) => layers.add(x, layers.attention(layers.layerNorm(x), "h"))),
      "[*batch, T, C]",
    ],
    [(x) => layers.add(x, x.graph.input("positions", ["T", "C"])), "[*batch, T, C]"],
    [(x) => layers.flatten(layers.concat([x, x], -1), { startDim: -2 }), "[*batch, 2*C*T]"],
    [(x) => layers.einsum("...tc,...tc->...", [x, x]), "[*batch]"],
    [(x) => x.graph.add(onnx.ReduceSum, [x], { keepdims: 0 }), "[]"],
  ];
  for (const [build, expected] of cases) {
    const { inference, shape } = inferOn(["*batch", "T", "C"], build);
    assert.deepEqual([shape.toString(String), inference.diagnostics], [expected, []]);
  }
});

Deno.test("leading axes show in JSON and tables, and are a product in a cost", async () => {
  const { inference, shape } = inferOn(["*batch", "C"], (x) => layers.linear(x, 4));
  assert.deepEqual(inference.toJSON().tensors.linear1.shape, ["*batch", 4]);
  assert.equal(`${inference.bind({ C: 2 }).of("x")}`, "[*batch, 2]");
  assert.match(await render(inference), /\[\*batch, 4\]/);
  assert.match(shape.toLatex(), /\{\*\}/);
  assert.equal(cost(inference).macs.evaluate({ batch: 6, C: 2 }), 48);
  assert.equal(`${inferOn(["...", "C"], layers.relu).shape}`, "[*x_batch, C]");
});

Deno.test("an op that cannot keep leading axes says so, and its output is unknown", () => {
  const cases = [
    [(x) => layers.conv(x, 4, 3), "error"],
    [(x) => layers.permute(x, [0, 2, 1]), "error"],
    [(x) => layers.reshape(x, [-1]), "warning"],
    [(x) => layers.concat([x, x], 0), "warning"],
    [(x) => layers.add(x, x.graph.input("y", ["*other", "T", "C"])), "warning"],
    [(x) => x.graph.add(onnx.Shape, [x]), "warning"],
  ];
  for (const [build, severity] of cases) {
    const { inference: { diagnostics: [diagnostic] }, shape } = inferOn(["*batch", "T", "C"], build);
    assert.deepEqual([diagnostic.severity, shape.dims], [severity, undefined]);
    assert.match(diagnostic.message, /cannot keep the leading axes \*batch/);
  }
});

Deno.test("a name is either leading axes or a dimension", () => {
  const graph = new Graph();
  graph.input("x", ["*batch", "C"]);
  assert.throws(() => graph.input("y", ["batch"]), /batch cannot name both/);
  assert.throws(() => graph.input("y", ["*C"]), /C cannot name both/);
  assert.throws(() => graph.input("y", ["N", "..."]), /only the first axis/);
});

Deno.test("reverse inference refuses leading axes", () => {
  const { graph } = layers.relu(new Graph().input("x", ["*batch", "C"]));
  assert.throws(() => infer(graph, { known: { relu1: [2, 3] } }), /use bindShapes/);
});

Deno.test("toCode and solve name the variadic shape that they refuse", () => {
  const { inference } = inferOn(["*batch", 8], (x) => layers.linear(x, 4, { name: "y" }));
  assert.throws(() => toCode(inference), /"x": its shape \[\*batch, 8\] has no fixed rank/);
  assert.throws(() => solve(inference, { y: [2, 3, 4] }), /has no fixed rank; .* use bindShapes/);
  assert.match(toCode(inference.bindShapes({ x: [2, 3, 8] }), { language: "python" }), /"y": \[2, 3, 4\]/);
});

Deno.test("Unicode formulas distinguish the marker of leading axes from a multiplication", async () => {
  const { inference } = inferOn(["*batch", "T*C"], layers.relu);
  assert.match(await render(inference, { format: "markdown", math: "unicode" }), /\[∗batch, (T·C|C·T)\]/);
  assert.match(await render(inference, { format: "mermaid" }), /\[(∗|#8727;)batch, /);
});
