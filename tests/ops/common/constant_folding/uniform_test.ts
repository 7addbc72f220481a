import assert from "node:assert/strict";
import { aten, Graph, infer, onnx } from "../../../../mod.ts";

const addFilled = (g, value, shape) => g.add(onnx.Expand, [g.constant(value), g.constant(shape)]);

Deno.test("a reduction of a tensor that repeats one integer repeats one too", () => {
  const g = new Graph(), filled = addFilled(g, 3, ["N", "T"]);
  g.input("x", ["N", "T"]);
  const addFirstResult = (op) =>
    g.add(onnx.Gather, [g.add(op, [filled], { axes: [-1], keepdims: false }), g.constant(0)]);
  const results = [onnx.ReduceSum, onnx.ReduceMax, onnx.ReduceProd].map(addFirstResult), shapes = infer(g);
  assert.deepEqual(results.map((x) => shapes.info(x).values?.[0]?.evaluate({ N: 2, T: 5 })), [
    15,
    3,
    undefined,
  ]);
});

Deno.test("repeat_interleave sums repeats that are a progression", () => {
  const g = new Graph(), x = g.input("x", ["T", 8]);
  const addRange = (start, limit) => g.add(onnx.Range, [start, limit, 1].map((value) => g.constant(value)));
  const repeat = (repeats) => g.add(aten.repeat_interleave, [x, repeats], { dim: 0 });
  g.input("y", ["K"]);
  const results = [addFilled(g, 2, ["T"]), addRange(0, "T"), addFilled(g, 2, ["K"])].map(repeat);
  const ambiguous = repeat(addRange(0, "K")), shapes = infer(g);
  assert.deepEqual(results.map((y) => shapes.of(y).at(0).evaluate({ T: 6, K: 1 })), [12, 15, 12]);
  assert.equal(shapes.of(ambiguous).at(0).name, "repeats_1");
});
