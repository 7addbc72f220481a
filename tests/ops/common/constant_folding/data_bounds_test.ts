import assert from "node:assert/strict";
import { infer } from "../../../../lib/report/messages/mod.ts";
import { Graph } from "../../../../lib/graph/mod.ts";
import * as onnx from "../../../../ops/onnx/standard/mod.ts";
import { assertTensor, inferOk } from "../../../support.ts";

/** The maximum sum of a row of an input, as a scalar. */
function inferMaxRowSum(dtype, options) {
  const g = new Graph(), integers = g.add(onnx.Cast, [g.input("mask", ["N", "L"], dtype)], { to: "int64" });
  const sums = g.add(onnx.ReduceSum, [integers], { axes: [1], keepdims: false });
  const longest = g.add(onnx.ReduceMax, [sums], { keepdims: false });
  return infer(g, options).info(longest).values;
}

Deno.test("a count of flags is a symbol that formulas can build on", () => {
  assert.equal(String(inferMaxRowSum("bool")), "count_1");
});

Deno.test("an integer that may be negative gets no symbol", () => {
  assert.equal(inferMaxRowSum("int32"), undefined);
  assert.equal(inferMaxRowSum("bool", { assume: ["N >= 0"] }), undefined);
  assert.equal(inferOk(onnx.Max, ["[] = -1", "int64[]"], {}, "[]").symbols.length, 0);
});

Deno.test("the maximum of a size and an unknown integer is at least that size", () => {
  const g = new Graph(), size = g.constant("M");
  const clamped = g.add(onnx.Min, [size, g.add(onnx.Max, [size, g.input("n", [], "int64")])]);
  assertTensor(infer(g), clamped, "[] = M");
});

Deno.test("one mask has one count of true elements, and another mask another", () => {
  const g = new Graph(), [a, b] = ["a", "b"].map((name) => g.input(name, ["N"], "bool"));
  const found = [a, a, b].map((mask) => g.add(onnx.NonZero, [mask])), inference = infer(g);
  assert.deepEqual(found.map((tensor) => inference.of(tensor).at(1).name), [
    "nonzero_1",
    "nonzero_1",
    "nonzero_2",
  ]);
});
