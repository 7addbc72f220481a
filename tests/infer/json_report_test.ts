import assert from "node:assert/strict";
import { getBuilder } from "../../lib/graph/mod.ts";
import { streamReport } from "../../lib/infer/mod.ts";
import { defineOp, Dim, dim, Graph, infer, onnx, registry } from "../../mod.ts";

const createReport = (graph, options) => JSON.parse(JSON.stringify(infer(graph, options)));

Deno.test("the report has version 1's fields", () => {
  const graph = new Graph();
  graph.add(onnx.MatMul, [graph.input("__proto__", ["N", "K"]), graph.weight("w", [3, 4])], {}, {
    name: "y",
  });
  const { version, inputs, outputs, symbols, tensors, constraints, diagnostics } = createReport(graph, {
    assume: ["N <= 8"],
  });
  assert.deepEqual([version, inputs, outputs, diagnostics], [1, ["__proto__"], ["y"], []]);
  assert.deepEqual(symbols.N, { kind: "axis", min: 1, max: 8 });
  assert.deepEqual(Object.keys(tensors), ["__proto__", "w", "y"]);
  assert.deepEqual(tensors.y, { dtype: "float32", shape: ["N", 4] });
  assert.deepEqual(constraints.map(({ formula, node }) => [formula, node]), [["K == 3", "y"]]);
});

Deno.test("an unsupported op gives unknown shapes and one warning", () => {
  const graph = new Graph(), Mystery = registry.resolve("com.example", "Mystery");
  graph.add(onnx.Relu, [graph.add(Mystery, [graph.add(Mystery, [graph.input("x", ["N"])])])], {}, {
    name: "y",
  });
  const { tensors, diagnostics } = createReport(graph);
  assert.deepEqual(tensors.y, { dtype: null, shape: null });
  assert.deepEqual(diagnostics.map(({ severity }) => severity), ["warning"]);
});

Deno.test("declared shapes are checked, and used only downstream of an unsupported op", () => {
  const graph = new Graph(), x = graph.input("x", ["N", 3]);
  const relu = graph.add(onnx.Relu, [x]),
    mystery = graph.add(registry.resolve("com.example", "Mystery"), [x]);
  graph.add(onnx.Relu, [mystery], {}, { name: "y" });
  for (const tensor of [relu, mystery]) {
    getBuilder(graph).declaredTypes.set(tensor, { dtype: "float32", dims: [dim("N"), dim(5)] });
  }
  const { tensors, diagnostics } = createReport(graph);
  assert.deepEqual(tensors.Relu, { dtype: "float32", shape: ["N", 3] });
  assert.deepEqual(tensors.y, { dtype: "float32", shape: ["N", 5], declared: true });
  assert.match(diagnostics[0].message, /declares "Relu" as float32 \[N, 5\], but it is float32 \[N, 3\]/);
});

Deno.test("a formula past the complexity limit gets a name, and can still be bound", () => {
  const grow = (size) => size.mul(size.add(1)).floorDiv(3).add(size.floorDiv(2));
  const Grow = defineOp({ name: "Grow", infer: (c) => c.setOutput(0, [grow(c.dim(c.input(0), 0))]) });
  const graph = new Graph();
  let x = graph.input("x", ["H"]), expected = Dim.of(2);
  for (let i = 0; i < 6; i++) [x, expected] = [graph.add(Grow, [x]), grow(expected)];
  const shapes = infer(graph);
  assert(shapes.symbols.some(({ kind }) => kind === "defined"));
  assert(shapes.of(x).at(0).complexity <= 160);
  assert.deepEqual(shapes.bind({ H: 2 }).of(x).toNumbers(), [expected.value]);
});

Deno.test("an input can be given values", () => {
  const graph = new Graph(), y = graph.add(onnx.ConstantOfShape, [graph.input("sizes", [2], "int64")]);
  assert.equal(`${infer(graph, { values: { sizes: [3, "K"] } }).of(y)}`, "[3, K]");
  assert.throws(() => infer(graph, { values: { sizes: [3] } }), /its shape is \[2\]/);
  assert.throws(() => infer(graph, { values: { size: 1 } }), /did you mean "sizes"/);
});

Deno.test("mutating an entry of toJSON() changes no other entry and no later report", () => {
  const graph = new Graph();
  graph.add(onnx.Relu, [graph.input("x", ["N", 3])], {}, { name: "y" });
  const inference = infer(graph), { tensors } = inference.toJSON();
  tensors.x.shape.reverse();
  tensors.x.dtype = null;
  const expected = { dtype: "float32", shape: ["N", 3] };
  assert.deepEqual([tensors.y, inference.toJSON().tensors.x], [expected, expected]);
});

Deno.test("the streamed report has the text of JSON.stringify, for any names and any number of chunks", () => {
  const manyNames = Array.from({ length: 4000 }, (_, index) => `t${index}`);
  const unusualNames = ["b", "10", "2", "02", "4294967294", "4294967295", "__proto__", 'a"\n{', "\ud800"];
  for (const names of [[], ["7"], unusualNames, manyNames]) {
    const graph = new Graph();
    names.forEach((name, index) => graph.input(name, ["N", 1 + index % 3], index % 2 ? "int64" : "bool"));
    const inference = infer(graph), chunks = [...streamReport(inference)];
    assert.equal(chunks.join(""), JSON.stringify(inference));
    assert.equal(chunks.length > 1, names === manyNames);
  }
});
