import assert from "node:assert/strict";
import { fuseMulAdd, Graph, infer, onnx, openvino, tf } from "../../mod.ts";
import { assertTensor } from "../support.ts";

const { Add, Mul } = onnx;

/** x, then each step, then a Relu unless the chain is to be the output. */
function buildChain(steps, { shape = ["N", 2], dtype = "float32", end = onnx.Relu } = {}) {
  const graph = new Graph();
  let y = graph.input("x", shape, dtype);
  steps.forEach(([op, values, attrs = {}], i) => {
    const inputs = [y, graph.constant(values, { dtype })];
    y = graph.add(op, i % 2 ? inputs.reverse() : inputs, attrs, { name: `step${i}` });
  });
  if (end) graph.add(end, [y], {}, { name: "end" });
  return graph;
}

/** Each node as its op and the elements of its constant. */
function summarizeGraph(graph) {
  const inference = infer(graph);
  assert.deepEqual(inference.errors, []);
  return graph.nodes.map(({ op, inputs }) =>
    [op.name, ...inputs.flatMap((tensor) => inference.info(tensor).values ?? [])].join(" ")
  );
}

function fuseChain(...args) {
  const graph = buildChain(...args);
  fuseMulAdd(graph);
  return summarizeGraph(graph);
}

Deno.test("a chain becomes a Mul and an Add, one of them, or nothing", () => {
  assert.deepEqual(fuseChain([[Mul, 2], [Add, [1, 2]], [Mul, 3], [Add, 4]]), ["Mul 6", "Add 7 10", "Relu"]);
  assert.deepEqual(fuseChain([[Add, 1], [Mul, [2, 3]]]), ["Mul 2 3", "Add 2 3", "Relu"]);
  assert.deepEqual(fuseChain([[Add, 1], [Mul, 2], [Add, -2]]), ["Mul 2", "Relu"]);
  assert.deepEqual(fuseChain([[Mul, 2], [Add, 1], [Mul, 0.5]]), ["Add 0.5", "Relu"]);
  assert.deepEqual(fuseChain([[Mul, 2], [Add, 1], [Mul, 0.5], [Add, -0.5]]), ["Relu"]);
});

Deno.test("TensorFlow's and OpenVINO's chains are fused with their own ops", () => {
  assert.deepEqual(fuseChain([[tf.Add, 1], [tf.Mul, 2], [tf.AddV2, 1]]), ["Mul 2", "AddV2 3", "Relu"]);
  assert.deepEqual(fuseChain([[openvino.Add, 1], [openvino.Multiply, 2]]), ["Multiply 2", "Add 2", "Relu"]);
  const pdpd = [openvino.Add, [1, 2], { auto_broadcast: "pdpd" }];
  assert.deepEqual(fuseChain([pdpd, [openvino.Add, 2]]), ["Add 1 2", "Add 2", "Relu"]);
});

Deno.test("constants broadcast as they fold, and integers wrap as they would", () => {
  assert.deepEqual(fuseChain([[Mul, [[1], [2]]], [Mul, [3, 4]]], { shape: [2, 2] }), ["Mul 3 4 6 8", "Relu"]);
  assert.deepEqual(fuseChain([[Mul, 100], [Mul, 3]], { dtype: "uint8" }), ["Mul 44", "Relu"]);
});

Deno.test("a chain that is already minimal is kept, and reported as no change", () => {
  assert.deepEqual(fuseMulAdd(buildChain([[Mul, 2], [Add, 1]])), []);
  assert.deepEqual(fuseMulAdd(buildChain([[Add, 2], [Add, 1]])), ["step0", "step1"]);
});

Deno.test("nothing is fused across a tensor that has another consumer or is an output", () => {
  const steps = [[Mul, 2], [Mul, 3], [Mul, 5], [Mul, 7]], read = buildChain(steps), given = buildChain(steps);
  read.add(onnx.Neg, ["step1"]);
  given.setOutputs("step1", "end");
  for (const graph of [read, given]) {
    fuseMulAdd(graph);
    assert.deepEqual(summarizeGraph(graph).filter((node) => node.startsWith("Mul")), ["Mul 6", "Mul 35"]);
  }
});

Deno.test("an output keeps its name when its chain does nothing", () => {
  assert.deepEqual(fuseChain([[Add, 1], [Add, -1]], { end: null }), ["Identity"]);
  const graph = buildChain([[openvino.Add, 1], [openvino.Add, -1]], { end: null });
  fuseMulAdd(graph);
  assert.deepEqual([summarizeGraph(graph), graph.outputs.map(({ name }) => name)], [["Multiply 1"], [
    "step1",
  ]]);
  assert.deepEqual(fuseMulAdd(graph), []);
});

Deno.test("chains downstream of a removed chain consume its input", () => {
  const graph = buildChain([[Add, 1], [Add, -1], [Mul, 2], [Mul, 3]]);
  graph.add(Mul, ["step1", graph.constant(0.5)], {}, { name: "half" });
  fuseMulAdd(graph);
  assert.deepEqual(graph.nodes.map(({ inputs }) => inputs[0].name).sort(), ["step3", "x", "x"]);
});

Deno.test("ones and zeros that broadcast the input still give their shape", () => {
  for (const steps of [[[Mul, [1, 1, 1]], [Add, 2], [Add, 3]], [[Add, [1, 1, 1]], [Add, -1]]]) {
    const graph = buildChain(steps, { shape: ["N", 1] });
    fuseMulAdd(graph);
    assert.equal(graph.nodes.length, 2);
    assertTensor(infer(graph), "end", "[N, 3]");
  }
});

Deno.test("a chain is cut where a constant would overflow or grow too large", () => {
  assert.equal(fuseChain([[Mul, 1e30], [Mul, 1e30]]).length, 3);
  const row = new Array(300).fill(2);
  assert.deepEqual(fuseMulAdd(buildChain([[Mul, row], [Mul, row.map((x) => [x])]], { shape: [1] })), []);
});

Deno.test("Constant nodes are folded and removed, but weights and sizes are not constants", () => {
  const graph = new Graph(), x = graph.input("x", [2], "int64");
  const constant = (value_int) => graph.add(onnx.Constant, [], { value_int });
  const y = graph.add(Mul, [graph.add(Mul, [x, constant(2)]), constant(3)]);
  const sized = graph.add(Mul, [y, graph.add(onnx.Size, [x])]);
  graph.add(Mul, [sized, graph.weight("w", [2], "int64")], {}, { name: "end" });
  fuseMulAdd(graph);
  assert.deepEqual(summarizeGraph(graph), ["Mul 6", "Size", "Mul 2", "Mul"]);
  assert.deepEqual(graph.outputs.map(({ name }) => name), ["end"]);
});
