import assert from "node:assert/strict";
import { dim, Graph, infer, layers, matchShapes, onnx } from "../../mod.ts";
import { fc, forAll } from "../fast_check.ts";

const match = (pattern, shape) => matchShapes({ x: pattern }, { x: shape });

Deno.test("matchShapes binds symbols and leading axes", () => {
  assert.deepEqual(match("*batch, T, C", [2, 3, 5, 8]), { batch: [2, 3], T: 5, C: 8 });
  assert.deepEqual(match("*batch T C", [5, 8]), { batch: [], T: 5, C: 8 });
  assert.deepEqual(match("[..., ?, 3]", [1, 2, 9, 3]), {});
  assert.deepEqual(match(["...", null, "C"], new BigInt64Array([4n, 0n])), { C: 0 });
});

Deno.test("matchShapes solves formulas, and omits a symbol with several solutions", () => {
  assert.deepEqual(match("2n + 1", [7]), { n: 3 });
  assert.deepEqual(match("h*d, h, n^2", [768, 12, 49]), { d: 64, h: 12, n: 7 });
  assert.deepEqual(match("a + b, a - b", [9, 1]), { a: 5, b: 4 });
  assert.deepEqual(match("floor(H/2), C", [3, 1]), { C: 1 });
});

Deno.test("a mismatch names the tensor and the axis", () => {
  const fields = { operand: "y", axis: 2, expected: 8, actual: 4 };
  assert.throws(() => matchShapes({ x: "C", y: "..., C" }, { x: [8], y: [1, 1, 4] }), {
    name: "ShapeError",
    fields,
  });
  assert.throws(
    () => match("N, 2n + 1", [1, 8]),
    /"x": axis 1 must be 2n \+ 1, but no integer solution gives 8/,
  );
  assert.throws(() => match("*b, T, C", [1]), /expected at least 2, got 1/);
  assert.throws(() => matchShapes({ x: "*b", y: "*b" }, { x: [2], y: [2, 3] }), /"y": \*b differs at axis 1/);
});

Deno.test("matchShapes refuses invalid arguments", () => {
  assert.throws(() => match("N *rest", [1]), /only the first axis/);
  assert.throws(() => match("*n, n", [1]), /both leading axes and a dimension/);
  assert.throws(() => match("N", [-1]), /non-negative integers/);
  assert.throws(() => matchShapes({ x: "N", y: "N" }, { x: [1] }), /"y": it has no shape/);
  assert.throws(() => matchShapes({ image: "N" }, { imgae: [1] }), /did you mean "image"/);
});

Deno.test("matchShapes agrees with enumeration", () => {
  const formulas = ["a", "2a + 1", "a*b + a + b", "a + b", "floor(a/2) + b", "b^2", "3a + 2b", "max(a, b)"]
    .map((text) => dim(text));
  const points = Array.from({ length: 26 * 26 }, (_, i) => ({ a: i % 26, b: Math.floor(i / 26) }));
  const axes = fc.array(fc.tuple(fc.constantFrom(...formulas), fc.nat(12)), { minLength: 1, maxLength: 2 });
  return forAll(axes, 100, (axes) => {
    const solutions = points.filter((point) =>
      axes.every(([formula, size]) => formula.evaluate(point) === size)
    );
    const run = () => match(axes.map(([formula]) => formula), axes.map(([, size]) => size));
    if (solutions.length === 0) return assert.throws(run, { name: "ShapeError" });
    const determined = Object.entries(solutions[0]).filter(([name, value]) =>
      solutions.every((point) => point[name] === value)
    );
    assert.deepEqual(run(), Object.fromEntries(determined));
  });
});

Deno.test("bindShapes solves an inference's symbols, and checks its constraints", () => {
  const y = layers.conv(new Graph().input("image", ["N", 3, "2h", "W"]), "K", 3), inference = infer(y.graph);
  const bound = inference.bindShapes({ image: [1, 3, 64, 96] });
  assert.deepEqual([{ ...bound.bindings }, `${bound.of(y)}`], [{ N: 1, h: 32, W: 96 }, "[1, K, 62, 94]"]);
  assert.equal(`${inference.bindShapes({ conv1: [1, 8, 62, 94] }).of("image")}`, "[1, 3, 64, 96]");
  assert.throws(() => inference.bindShapes({ image: [1, 3, 63, 96] }), /"image": axis 2/);
  assert.throws(() => bound.bindShapes({ image: [2, 3, 64, 96] }), /axis 0: expected 1, got 2/);
  assert.throws(() => inference.bindShapes({ image: [1, 3, 64, 2] }), /W >= 3/);
});

Deno.test("bindShapes fixes an unknown or variadic rank", () => {
  const graph = new Graph(), y = layers.linear(graph.input("x", ["*batch", "C"]), 4);
  const mask = graph.input("mask", ["*batch"]), z = graph.add(onnx.Relu, [graph.input("any")]);
  const bound = infer(graph).bindShapes({ x: [2, 3, 8], any: [7] });
  assert.equal([y, mask, z].map((tensor) => bound.of(tensor)).join(" "), "[2, 3, 4] [2, 3] [7]");
  assert.throws(() => infer(graph).bindShapes({ x: [2, 3, 8], mask: [2] }), /"mask": \*batch differs/);
});
