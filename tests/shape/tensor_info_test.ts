import assert from "node:assert/strict";
import { Graph, infer, onnx, TensorInfo } from "../../mod.ts";

Deno.test("bind substitutes into the value range of a tensor", () => {
  const g = new Graph(), length = g.add(onnx.Size, [g.input("x", ["T"])]);
  const positions = g.add(onnx.Range, [g.constant(0), length, g.constant(1)]);
  const { valueRange } = infer(g).bind({ T: 1000 }).info(positions).details;
  assert.deepEqual([valueRange.min.value, valueRange.max.value], [0, 999]);
});

Deno.test("the console shows only the details that a tensor has", () => {
  const info = TensorInfo.constant([1, 2]).with({ nonNegative: true });
  assert.equal(Deno.inspect(info), '{ dtype: "int64", shape: [2], nonNegative: true }');
});
