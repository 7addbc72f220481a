import assert from "node:assert/strict";
import { Graph, infer, onnx } from "../../mod.ts";
import { createSubgraph } from "../ops/control_support.ts";

const pool = (k, s = k) => ({ kernel_shape: [k], strides: [s] });
const getNames = (nodes) => nodes.map(({ name }) => name);

function twoBranches() {
  const graph = new Graph();
  for (const [name, length] of [["a", "L"], ["b", "M"]]) {
    graph.add(onnx.MaxPool, [graph.input(name, ["N", 1, length])], pool(2), { name: `${name}1` });
    graph.add(onnx.Relu, [`${name}1`], {}, { name: `${name}2` });
  }
  return graph;
}

Deno.test("only what an edit affects runs again", () => {
  const graph = twoBranches(), before = infer(graph);
  graph.edit("a1", { attrs: pool(4) });
  const after = before.update({ override: true });
  assert.deepEqual(getNames(after.recomputed), ["a1", "a2"]);
  assert.deepEqual(after.toJSON(), infer(graph).toJSON());
  assert.equal(`${before.of("a2")}`, "[N, 1, floor(L/2)]");
  assert.deepEqual(after.update().recomputed, []);
});

Deno.test("an edit that keeps a shape stops there", () => {
  const graph = twoBranches(), before = infer(graph);
  graph.edit("a1", { op: onnx.AveragePool, attrs: pool(2) });
  assert.deepEqual(getNames(before.update().recomputed), ["a1"]);
});

Deno.test("an incompatible shape change is reported once, with both shapes, unless it is overridden", () => {
  const graph = twoBranches(), before = infer(graph);
  graph.edit("a1", { attrs: pool(4) });
  const [collision, ...others] = before.update().diagnostics;
  assert.match(collision.message, /"a1" from \[N, 1, floor\(L\/2\)\] to \[N, 1, floor\(L\/4\)\]/);
  assert.deepEqual(others, []);
  assert.deepEqual(before.update().errors, [collision]);
  assert.deepEqual(before.update({ override: ["a1"] }).diagnostics, []);
});

Deno.test("an update with every symbol bound reports the shapes that change at those values", () => {
  const graph = twoBranches(), before = infer(graph);
  const [even, odd] = [16, 17].map((L) => before.bind({ N: 1, L, M: 8 }));
  graph.edit("a1", { attrs: { ceil_mode: 1 } });
  assert.deepEqual(even.update().errors, []);
  assert.deepEqual(odd.update().errors.map(({ fields }) => fields), [
    { tensor: "a1", expected: "[1, 1, 8]", actual: "[1, 1, 9]" },
  ]);
  assert.deepEqual(odd.update({ override: true }).errors, []);
  assert.deepEqual(odd.update().of("a2").toNumbers(), [1, 1, 9]);
});

Deno.test("a dimension that becomes a number is a compatible change", () => {
  const graph = twoBranches(), before = infer(graph);
  graph.setShape("a", ["N", 1, 8]);
  const after = before.update();
  assert.deepEqual([`${after.of("a2")}`, after.diagnostics], ["[N, 1, 4]", []]);
});

Deno.test("removing a constraint invalidates what depended on it", () => {
  const graph = new Graph(), x = graph.input("x", [1, 1, "L"]);
  const wide = graph.add(onnx.MaxPool, [x], pool(16));
  const head = graph.add(onnx.Slice, [x, ...[0, 10, 2].map((n) => graph.constant([n]))]);
  const before = infer(graph);
  assert.equal(`${before.of(head)}`, "[1, 1, 10]");
  graph.remove(wide);
  assert.equal(`${before.update({ override: true }).of(head)}`, "[1, 1, min(L, 10)]");
});

Deno.test("after random edits an update agrees with a new inference", () => {
  let seed = 7;
  const random = (n) => (seed = seed * 48271 % 0x7fffffff) % n;
  const randomNode = (graph, earlier) => {
    const [a, b] = [0, 1].map(() => earlier[random(earlier.length)]);
    return [
      { op: onnx.MaxPool, inputs: [a], attrs: pool(1 + random(5), 1 + random(3)) },
      { op: onnx.Concat, inputs: [a, b], attrs: { axis: 2 } },
      { op: onnx.Concat, inputs: [a, b], attrs: { axis: 1 } },
      { op: onnx.Slice, inputs: [a, ...[0, 1 + random(6), 2].map((n) => graph.constant([n]))], attrs: {} },
    ][random(4)];
  };
  for (let round = 0; round < 40; round++) {
    const graph = new Graph(), tensors = [graph.input("x", [1, 1, "L"]), graph.input("y", [1, 1, "M"])];
    for (let i = 0; i < 6; i++) {
      const { op, inputs, attrs } = randomNode(graph, tensors);
      tensors.push(graph.add(op, inputs, attrs));
    }
    let shapes = infer(graph);
    for (let edit = 0; edit < 5; edit++) {
      const at = 2 + random(6);
      graph.edit(tensors[at], randomNode(graph, tensors.slice(0, at)));
      shapes = shapes.update({ override: true });
      const [got, want] = [shapes, infer(graph)].map((inference) => {
        const { tensors, constraints } = inference.toJSON();
        return JSON.stringify([tensors, constraints, inference.errors.length]).replace(/unknown_\d+/g, "?");
      });
      if (!want.includes("?")) assert.equal(got, want);
    }
  }
});

Deno.test("a tensor that stops being a copy of another stops sharing its unknown dimensions", () => {
  const graph = new Graph(), x = graph.input("x", ["N"]), copy = graph.add(onnx.Identity, [x]);
  const found = [x, copy].map((tensor) => graph.add(onnx.NonZero, [tensor])), before = infer(graph);
  graph.edit(copy, { op: onnx.Relu });
  const shapesIn = (inference) => found.map((tensor) => `${inference.of(tensor)}`);
  assert.deepEqual(shapesIn(before), ["[1, nonzero_1]", "[1, nonzero_1]"]);
  assert.deepEqual(shapesIn(before.update()), ["[1, nonzero_1]", "[1, nonzero_2]"]);
});

Deno.test("an update fills in the inputs anew from the known shapes", () => {
  const graph = new Graph();
  graph.add(onnx.Relu, [graph.input("x", [null, 4])], {}, { name: "y" });
  const before = infer(graph, { known: { y: [2, null] } });
  graph.setShape("x", [null, 8]);
  const after = before.update({ override: true });
  assert.deepEqual(["x", "y"].map((name) => after.of(name).toNumbers()), [[2, 8], [2, 8]]);
});

Deno.test("an update follows edits inside a subgraph, and its new captured inputs", () => {
  const graph = new Graph(), x = graph.input("x", [1, 1, 64]), flag = graph.constant(true);
  const branch = createSubgraph(
    graph,
    0,
    (inner) => inner.add(onnx.MaxPool, [x], pool(2), { name: "pooled" }),
  );
  const y = graph.add(onnx.If, [flag], { then_branch: branch, else_branch: branch });
  const later = graph.add(onnx.MaxPool, [x], pool(8));
  let shapes = infer(graph);
  const lengthAfter = (edited, target, change) => {
    edited.edit(target, change);
    return (shapes = shapes.update({ override: true })).of(y).at(2).value;
  };
  assert.equal(lengthAfter(branch, "pooled", { attrs: pool(4) }), 16);
  assert.equal(lengthAfter(branch, "pooled", { inputs: [later] }), 2);
  assert.equal(lengthAfter(graph, later, { attrs: pool(2) }), 8);
});

Deno.test("removing a constraint brings back an attribute that it had simplified away", () => {
  const graph = new Graph(), wide = graph.add(onnx.MaxPool, [graph.input("x", [1, 1, "L"])], pool(16));
  const head = graph.add(onnx.Slice, [graph.input("z", [10])], { starts: [0], ends: ["L"] }, { opset: 9 });
  const before = infer(graph);
  graph.remove(wide);
  assert.deepEqual([before, before.update()].map((shapes) => `${shapes.of(head)}`), ["[10]", "[min(L, 10)]"]);
});

Deno.test("what depended on a node's constraint is invalidated when an edit moves that node after it", () => {
  const graph = new Graph(), x = graph.input("x", [1, 1, "L"]);
  const wide = graph.add(onnx.MaxPool, [x], pool(16));
  const head = graph.add(onnx.Slice, [x, ...[0, 10, 2].map((n) => graph.constant([n]))]);
  const before = infer(graph);
  graph.edit(wide, { op: onnx.Relu, inputs: [head] });
  assert.equal(`${before.update({ override: true }).of(head)}`, "[1, 1, min(L, 10)]");
});

Deno.test("update after bind solves the known shapes again and keeps the explicit bindings", () => {
  const graph = new Graph();
  const y = graph.add(onnx.MaxPool, [graph.input("x", ["N", 8, "L"])], pool(3, 1), { name: "y" });
  const before = infer(graph, { known: { y: [null, 8, 8] } }).bind({ N: 2 });
  assert.deepEqual(before.of("x").toNumbers(), [2, 8, 10]);
  graph.edit(y, { attrs: pool(5, 1) });
  const after = before.update({ override: true });
  assert.deepEqual(after.of("x").toNumbers(), [2, 8, 12]);
  assert.deepEqual(after.bindings, { L: 12, N: 2 });
});
