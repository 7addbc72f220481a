import assert from "node:assert/strict";
import { runVerifiedPass } from "../../lib/rewrite/verify_pass.ts";
import { fuseMulAdd, Graph, infer, onnx } from "../../mod.ts";
import { assertTensor } from "../support.ts";

Deno.test("a pass that changes a formula is undone, and the error names the tensor", () => {
  const graph = new Graph(), x = graph.input("x", ["N", 3]);
  graph.add(onnx.Relu, [graph.add(onnx.Neg, [x], {}, { name: "a" })], {}, { name: "b" });
  const incorrectPass = () => {
    graph.remove("a");
    return [graph.edit("b", { op: onnx.Transpose, inputs: [graph.add(onnx.Abs, [x])] })];
  };
  assert.throws(
    () => runVerifiedPass(graph, {}, incorrectPass),
    /"b" would change from float32\[N, 3\] to float32\[3, N\]/,
  );
  assert.deepEqual(graph.nodes.map(({ op }) => op.name), ["Neg", "Relu"]);
  assertTensor(infer(graph), "b", "[N, 3]");
});

Deno.test("a graph with a shape error is refused", () => {
  const graph = new Graph();
  graph.add(onnx.Add, [graph.input("x", [2]), graph.input("y", [3])]);
  assert.throws(() => fuseMulAdd(graph), /Cannot rewrite a graph that has an error/);
});
