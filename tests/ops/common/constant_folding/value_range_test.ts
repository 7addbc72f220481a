import assert from "node:assert/strict";
import { Graph } from "../../../../lib/graph/mod.ts";
import { infer } from "../../../../lib/report/messages/mod.ts";
import { dim } from "../../../../lib/rule/mod.ts";
import { onnx } from "../../../../ops/mod.ts";

/** The details of the tensor that `build` returns, given a graph and a function `range(a, b, step)`. */
function inferDetails(build) {
  const g = new Graph();
  g.input("x", ["P", "S", "T"]);
  const range = (...ends) => g.add(onnx.Range, ends.map((end) => g.constant(end)));
  const tensor = build(g, range);
  return infer(g).info(tensor).details;
}

function assertValueRange(build, min, max) {
  const { valueRange: span } = inferDetails(build);
  assert(span?.min.equals(dim(min)) && span.max.equals(dim(max)), `got ${span?.min} to ${span?.max}`);
}

Deno.test("a range spans its first and its last element", () => {
  assertValueRange((_, range) => range("P", "P + S", 1), "P", "P + S - 1");
  assertValueRange((_, range) => range(0, "S", 2), 0, "2*ceil(S/2) - 2");
  assertValueRange((_, range) => range("S", 0, -1), 1, "S");
});

Deno.test("a value range follows casts, and arithmetic with a scalar", () => {
  assertValueRange((g, range) => g.add(onnx.Cast, [range(0, "S", 1)], { to: "int32" }), 0, "S - 1");
  assertValueRange((g, range) => g.add(onnx.Add, [range(0, "S", 1), g.constant("P")]), "P", "P + S - 1");
  assertValueRange((g, range) => g.add(onnx.Mul, [g.constant(-2), range(0, "S", 1)]), "2 - 2S", 0);
});

Deno.test("value ranges along different axes combine", () => {
  const column = (g, range) => g.add(onnx.Unsqueeze, [range(0, "S", 1), g.constant([1])]);
  assertValueRange((g, range) => g.add(onnx.Sub, [column(g, range), range(0, "T", 1)]), "1 - T", "S - 1");
});

Deno.test("a value range is dropped where its ends might not occur", () => {
  assert.equal(
    inferDetails((g, range) => g.add(onnx.Sub, [range(0, "S", 1), g.add(onnx.Relu, [range(0, "S", 1)])]))
      .valueRange,
    undefined,
  );
  assert.equal(
    inferDetails((g, range) => g.add(onnx.Cast, [range(0, "S", 1)], { to: "uint8" })).valueRange,
    undefined,
  );
});

Deno.test("an input stays the source of a tensor only through casts that keep every value", () => {
  const sourceAs = (to) =>
    inferDetails((g) => g.add(onnx.Cast, [g.input("ids", ["S"], "int32")], { to })).source;
  assert.deepEqual(["int64", "int8", "float32"].map(sourceAs), ["ids", undefined, undefined]);
});
