import assert from "node:assert/strict";
import { Graph, infer, onnx } from "../../../mod.ts";

function createSelection() {
  const g = new Graph(), indices = g.add(onnx.NonZero, [g.input("mask", [8], "bool")]);
  return { g, indices, sum: g.addNode(onnx.MatMul, [indices, g.input("w", [2, 5], "int64")]) };
}

Deno.test("an unknown dimension that a later node fixes is a number in the earlier tensors", () => {
  const { g, indices } = createSelection(), shapes = infer(g);
  assert.equal(String(shapes.of(indices)), "[1, 2]");
  assert.throws(() => shapes.bind({ nonzero_1: 3 }), /nonzero_1/);
});

Deno.test("an update that removes the constraint restores the unknown dimension", () => {
  const { g, indices, sum } = createSelection(), shapes = infer(g);
  g.remove(sum);
  assert.equal(String(shapes.update().of(indices)), "[1, nonzero_1]");
});

Deno.test("a later upper bound shortens a long formula, and leaves a short one", () => {
  const g = new Graph(), x = g.input("x", ["T"]);
  const sliceTo = (end) => g.add(onnx.Slice, [x, g.constant([0]), g.constant([end])]);
  const short = sliceTo(64), long = g.add(onnx.Concat, [100, 200, 300, 400, 500].map(sliceTo), { axis: 0 });
  g.add(onnx.TopK, [g.input("table", [64]), g.add(onnx.Shape, [x])]);
  const shapes = infer(g);
  assert.deepEqual([short, long].map((tensor) => String(shapes.of(tensor))), ["[min(T, 64)]", "[5T]"]);
});
