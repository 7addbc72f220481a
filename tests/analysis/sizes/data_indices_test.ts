import assert from "node:assert/strict";
import { aten, checkContract, Graph, infer, nearestSizes, onnx, validSizes } from "../../../mod.ts";

/** A graph that looks up `computeIndices(graph, ids)` in a table of 64 rows. */
function inferLookup(computeIndices) {
  const g = new Graph(), ids = g.input("ids", ["N", "S"], "int64");
  g.add(onnx.Gather, [g.weight("table", [64, 8]), computeIndices(g, ids)]);
  return infer(g);
}

/** Asserts that the lookup works up to `limit`, and that the data decides above it. */
function assertLimit(inference, limit) {
  const { status, unchecked } = validSizes(inference);
  assert.equal(status, "unknown");
  assert.deepEqual(unchecked.map(({ cause, formula }) => [cause, formula]), [["index", `S <= ${limit}`]]);
  assert.equal(nearestSizes(inference, { N: 2, S: limit }).valid, true);
  assert.equal(nearestSizes(inference, { N: 2, S: limit + 1 }).valid, null);
  assert.equal(checkContract(inference, { ranges: { S: `1..${limit}` } }).status, "proved");
  assert.notEqual(checkContract(inference, { ranges: { S: `1..${limit + 1}` } }).status, "proved");
}

Deno.test("positions that are counted from a padding mask limit the sequence length", () => {
  const inference = inferLookup((g, ids) => {
    const isToken = g.add(onnx.Not, [g.add(onnx.Equal, [ids, g.constant(1)])]);
    const mask = g.add(onnx.Cast, [isToken], { to: "int32" });
    const counts = g.add(onnx.Mul, [g.add(onnx.CumSum, [mask, g.constant(1)]), mask]);
    return g.add(onnx.Add, [g.add(onnx.Cast, [counts], { to: "int64" }), g.constant(1)]);
  });
  assertLimit(inference, 62);
});

Deno.test("so do positions that are counted from an input", () => {
  assertLimit(
    inferLookup((g, ids) => g.add(onnx.Sub, [g.add(aten.cumsum, [ids], { dim: 1 }), g.constant(1)])),
    64,
  );
});

Deno.test("the index of a maximum limits its axis", () => {
  assertLimit(inferLookup((g, ids) => g.add(onnx.ArgMax, [ids], { axis: 1 })), 64);
  assertLimit(inferLookup((g, ids) => g.add(aten.argmax, [ids], { dim: 1 })), 64);
});

Deno.test("an index into its own axis is in range for all data", () => {
  const g = new Graph(), scores = g.input("scores", ["N", "S"]);
  g.add(onnx.GatherElements, [scores, g.add(onnx.ArgMax, [scores], { axis: 1 })], { axis: 1 });
  assert.deepEqual(validSizes(infer(g)).unchecked, []);
});

/** `inferLookup` for indices that are computed from the positions 0 to `S - 1`. */
const inferPositionLookup = (computeIndices) =>
  inferLookup((g, ids) => {
    const length = g.add(onnx.Gather, [g.add(onnx.Shape, [ids]), g.constant(1)]);
    return computeIndices(g, g.add(onnx.Range, [g.constant(0), length, g.constant(1)]));
  });

Deno.test("divided positions give an exact limit", () => {
  const { status, rules } = validSizes(inferPositionLookup((g, x) => g.add(onnx.Div, [x, g.constant(2)])));
  assert.deepEqual([status, rules.map(({ formula }) => formula)], ["some", ["S <= 128"]]);
});

Deno.test("no op hides that a lookup of positions fails at a large size", () => {
  const cases = {
    abs: (g, x) => g.add(onnx.Abs, [x]),
    mod: (g, x) => g.add(onnx.Mod, [x, g.constant(100)]),
    clip: (g, x) => g.add(onnx.Clip, [x, g.constant(0), g.constant(100)]),
    clamp: (g, x) => g.add(aten.clamp, [x, g.constant(0), g.constant(100)]),
    minimum: (g, x) => g.add(onnx.Min, [g.constant(100), g.add(onnx.Abs, [x])]),
    pad: (g, x) => g.add(onnx.Pad, [x, g.constant([1, 0])]),
    cumsum: (g, x) => g.add(onnx.CumSum, [x, g.constant(0)]),
    square: (g, x) => g.add(onnx.Mul, [x, x]),
    halvedSquare: (g, x) => g.add(onnx.Div, [g.add(onnx.Mul, [x, x]), g.constant(2)]),
    split: (g, x) => g.addNode(onnx.Split, [x], { num_outputs: 2 }, { outputs: 2 }).outputs[1],
    concat: (g, x) => g.add(onnx.Concat, [g.input("prefix", [2], "int64"), x], { axis: 0 }),
    shift: (g, x) => g.add(onnx.Add, [g.input("offset", [], "int64"), x]),
    mask: (g, x) => g.add(onnx.Where, [g.input("mask", ["S"], "bool"), g.constant(0), x]),
    floats: (g, x) =>
      g.add(onnx.Cast, [g.add(onnx.Sqrt, [g.add(onnx.Cast, [x], { to: "float32" })])], { to: "int64" }),
  };
  for (const [name, computeIndices] of Object.entries(cases)) {
    const inference = inferPositionLookup(computeIndices);
    assert.notEqual(nearestSizes(inference, { N: 1, S: 10_000 }).valid, true, name);
    assert.notEqual(checkContract(inference, { ranges: { S: "1..10000" } }).status, "proved", name);
  }
});

Deno.test("positions that are clamped, wrapped or bucketed into the table leave nothing unchecked", () => {
  const addBuckets = (g, x, compared) => {
    const clamped = g.add(onnx.Min, [g.add(onnx.Abs, [x]), g.constant(63)]);
    return g.add(onnx.Where, [g.add(onnx.Less, [compared, g.constant(8)]), x, clamped]);
  };
  const cases = {
    mod: (g, x) => g.add(onnx.Mod, [x, g.constant(64)]),
    clip: (g, x) => g.add(onnx.Clip, [g.add(onnx.Neg, [x]), g.constant(0), g.constant(63)]),
    clamp: (g, x) => g.add(aten.clamp, [x, undefined, g.constant(63)]),
    buckets: (g, x) => addBuckets(g, x, x),
  };
  for (const [name, computeIndices] of Object.entries(cases)) {
    const { status, rules } = validSizes(inferPositionLookup(computeIndices));
    assert.deepEqual([status, rules], ["some", []], name);
  }
  const otherTest = inferPositionLookup((g, x) => addBuckets(g, x, g.add(onnx.Neg, [x])));
  assert.equal(validSizes(otherTest).status, "unknown");
});

Deno.test("data that positions select is not taken for positions", () => {
  const inference = inferPositionLookup((g, x) => g.add(onnx.Gather, ["ids", x], { axis: 1 }));
  assert.deepEqual(validSizes(inference).unchecked, []);
});

Deno.test("positions that are scaled in floats leave a lookup unchecked", () => {
  const inference = inferPositionLookup((g, positions) => {
    const scaled = g.add(onnx.Mul, [g.add(onnx.Cast, [positions], { to: "float32" }), g.constant(1.5)]);
    return g.add(onnx.Cast, [scaled], { to: "int64" });
  });
  assert.deepEqual(validSizes(inference).unchecked.map(({ cause }) => cause), ["index"]);
  assert.notEqual(nearestSizes(inference, { N: 1, S: 1000 }).valid, true);
});

Deno.test("ids that are given as floats are the caller's to keep in range", () => {
  const inference = inferLookup((g) => g.add(onnx.Cast, [g.input("floats", ["N", "S"])], { to: "int64" }));
  assert.deepEqual(validSizes(inference).unchecked, []);
});
