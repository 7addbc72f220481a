import assert from "node:assert/strict";
import { Graph, infer, onnx, tf } from "../../mod.ts";

/** The inputs' shapes, given that the output has one. A size that stays open reads `?`. */
function reverse(op, inputs, attrs, output) {
  const graph = new Graph(), tensors = inputs.map((shape, i) => graph.input(`open${i}`, shape));
  graph.add(onnx.Relu, [graph.add(op, tensors, attrs)], {}, { name: "y" });
  const shapes = infer(graph, { known: { y: output } });
  assert.deepEqual(shapes.diagnostics, []);
  return tensors.map((tensor) => `${shapes.of(tensor)}`.replace(/open\d_\d/g, "?")).join(" ");
}

Deno.test("partial shapes merge through an op that does not broadcast", () => {
  assert.equal(reverse(tf.AddN, [[null, 13], null], {}, [4, null]), "[4, 13] [4, 13]");
});

Deno.test("broadcasting gives only what is certain", () => {
  assert.equal(reverse(onnx.Add, [null, [1]], {}, ["N", 400, 400, 3]), "[N, 400, 400, 3] [1]");
  assert.equal(reverse(onnx.Add, [null, [3]], {}, ["N", 3]), "[N, ?] [3]");
  assert.equal(reverse(onnx.Add, [null, ["N", 3]], {}, ["N", 3]), "? [N, 3]");
  assert.equal(reverse(onnx.Add, [null, null], {}, ["N", 3]), "? ?");
});

Deno.test("dimensions go back through transposes, matmul and concat", () => {
  assert.equal(reverse(onnx.Transpose, [null], { perm: [2, 0, 1] }, ["A", "B", 5]), "[B, 5, A]");
  assert.equal(reverse(onnx.MatMul, [null, [8, 4]], {}, ["N", "S", 4]), "[N, S, 8] [8, 4]");
  assert.equal(reverse(onnx.Concat, [null, ["N", 3]], { axis: 1 }, ["N", "C"]), "[N, C - 3] [N, 3]");
  assert.equal(reverse(onnx.Concat, [null, null], { axis: 1 }, [2, 9]).slice(0, 4), "[2, ");
});

Deno.test("a window's input is found where only one dimension gives the output", () => {
  assert.equal(
    reverse(onnx.Conv, [null, [8, 3, 3, 3]], {}, ["N", 8, 30, "W"]),
    "[N, 3, 32, W + 2] [8, 3, 3, 3]",
  );
  assert.equal(
    reverse(onnx.MaxPool, [null], { kernel_shape: [2, 2], strides: [1, 2] }, [1, 8, 5, 5]),
    "[1, 8, 6, ?]",
  );
});

Deno.test("an undetermined dimension is still constrained by the known shape", () => {
  const graph = new Graph();
  graph.add(onnx.MaxPool, [graph.input("x")], { kernel_shape: [2], strides: [2] }, { name: "y" });
  const shapes = infer(graph, { known: { y: [1, 1, 5] } });
  assert.equal(`${shapes.bind({ x_2: 11 }).of("x")}`, "[1, 1, 11]");
  assert.throws(() => shapes.bind({ x_2: 12 }), /must have the shape given for it/);
});

Deno.test("one branch's shape reaches another through a shared input", () => {
  const graph = new Graph(), x = graph.input("x");
  graph.add(onnx.Relu, [x], {}, { name: "inner" });
  const other = graph.add(onnx.Transpose, [x]);
  assert.equal(`${infer(graph, { known: { inner: [2, "N"] } }).of(other)}`, "[N, 2]");
  assert.equal(`${infer(graph).of(other)}`, "?");
});

Deno.test("a shape that cannot be is an error that shows both", () => {
  const graph = new Graph();
  graph.add(onnx.Relu, [graph.input("x", [4, 3])], {}, { name: "y" });
  assert.match(infer(graph, { known: { y: [5, null] } }).errors[0].message, /\[5, \?\]: it is \[4, 3\]/);
  assert.throws(() => infer(graph, { known: { x: [5] } }), /it is \[4, 3\]/);
  assert.throws(() => infer(graph, { known: { z: [5] } }), /tensor named "z"/);
});

/** The error messages of `op` on inputs of these shapes, given the shape of its output or of a Relu of it. */
function getErrors(op, inputs, output, known = "y") {
  const graph = new Graph(), tensors = inputs.map((shape, i) => graph.input(`x${i}`, shape));
  graph.add(onnx.Relu, [graph.add(op, tensors, {}, { name: "y" })], {}, { name: "z" });
  return infer(graph, { known: { [known]: output } }).errors.map(({ message }) => message);
}

Deno.test("a known shape that no rank of an input gives is an error", () => {
  assert.deepEqual(getErrors(onnx.Add, [[4], null], ["N", 5]), [
    'Cannot give "y" the shape [N, 5]: Add on [4], ? gives it for no shape of "x1"',
  ]);
  for (const known of ["y", "z"]) {
    assert.equal(getErrors(onnx.Add, [[4], null], ["N", 5], known).length, 1);
    assert.equal(getErrors(onnx.Add, [[2, 3, 4], null], [4], known).length, 1);
    assert.equal(getErrors(onnx.Sum, [null, [4], null], ["N", 5], known).length, 1);
    assert.equal(getErrors(onnx.MatMul, [null, [8, 4]], ["N", 5], known).length, 1);
    assert.deepEqual(getErrors(onnx.Sum, [null, [5], null], ["N", 5], known), []);
    assert.deepEqual(getErrors(onnx.Add, [[4], null], new Array(12).fill(4), known), []);
  }
});

Deno.test("bind rejects a value at which no rank of an input gives the known shape", () => {
  const graph = new Graph();
  graph.add(onnx.Add, [graph.input("a", ["K"]), graph.input("b")], {}, { name: "y" });
  const shapes = infer(graph, { known: { y: [5] } });
  for (const K of [1, 5]) assert.deepEqual(shapes.bind({ K }).errors, []);
  assert.throws(() => shapes.bind({ K: 4 }), /for no shape of "b"/);
});

/** Pools by 2, upsamples by 2, and concatenates the result with the input, which must have an even length. */
function buildSkipConnection() {
  const graph = new Graph(),
    x = graph.input("x", ["N", 3, "L"]),
    window = { kernel_shape: [2], strides: [2] };
  const up = graph.add(onnx.ConvTranspose, [
    graph.add(onnx.MaxPool, [x], window),
    graph.weight("w", [3, 3, 2]),
  ], window);
  const joined = graph.add(onnx.Concat, [x, up], { axis: 1 });
  graph.add(onnx.MaxPool, [joined], window, { name: "y" });
  graph.input("lengths", ["N"]);
  return graph;
}

Deno.test("named symbols are filled in, in every input that has them", () => {
  const graph = buildSkipConnection(),
    shapes = infer(graph, { known: { y: [2, 6, 32] }, assume: ["L >= 8"] });
  assert.equal(`${shapes.of("x")} ${shapes.of("lengths")}`, "[2, 3, 64] [2]");
  assert.deepEqual(shapes.bindings, { N: 2, L: 64 });
  assert.equal(`${shapes.bind({ L: 64 }).of("y")}`, "[2, 6, 32]");
  assert.throws(() => shapes.bind({ L: 66 }), /Cannot give "y" the shape/);
  assert.equal(`${infer(graph, { known: { y: [0, 6, null] } }).of("x")}`, "[0, 3, L]");
  assert.equal(`${infer(graph, { known: { x: [7, 3, null] } }).of("lengths")}`, "[7]");
  assert.match(
    infer(graph, { known: { x: ["N", 3, "L"], y: [2, 6, 0] }, assume: ["L >= 8"] }).errors[0].message,
    /cannot be 0/,
  );
  assert.throws(() => infer(graph, { known: { x: [7, 3, null], lengths: [8] } }), /N is already 7/);
});

Deno.test("an update solves named symbols anew", () => {
  const graph = buildSkipConnection(), before = infer(graph, { known: { y: [2, 6, 32] } });
  graph.edit("y", { attrs: { kernel_shape: [1], strides: [1] } });
  assert.equal(`${before.update({ override: true }).of("x")}`, "[2, 3, 32]");
});

Deno.test("a known shape selects among the ranks of a squeeze", () => {
  const graph = new Graph();
  graph.add(onnx.Squeeze, [graph.input("x", ["N", 4])], {}, { name: "y" });
  assert.equal(`${infer(graph, { known: { y: [4] } }).of("x")}`, "[1, 4]");
  assert.equal(`${infer(graph, { known: { y: [3, 4] } }).of("x")}`, "[3, 4]");
  assert.match(infer(graph, { known: { y: [3, 4, 5] } }).errors[0].message, /it is \[N, 4\] or \[4\]/);
});
