import assert from "node:assert/strict";
import { diffModels, formatModelDiff, Graph, infer, onnx } from "../../../mod.ts";
import { inferWithConstraints } from "../support.ts";

/** A model that applies `op` to each of `inputs`, given as `[name, axes, dtype]`. */
function inferModel(inputs, op = onnx.Identity) {
  const g = new Graph();
  g.setOutputs(
    ...inputs.map((input) => g.add(op, [g.input(...input)], {}, { outputs: [`${input[0]}_out`] })),
  );
  return infer(g);
}

const listKinds = (...parameters) => diffModels(...parameters).differences.map(({ kind }) => kind);

Deno.test("the names of symbols do not count, and nor does the form of a constraint", () => {
  const a = inferWithConstraints(["N", "H"], ["mod(H, 2) == 0", "mod(floor(H/2), 2) == 0"]);
  assert.equal(
    diffModels(a, inferWithConstraints(["H", "rows"], ["mod(rows, 4) == 0", "rows >= 2"])).status,
    "equivalent",
  );
  assert.equal(
    formatModelDiff(diffModels(a, inferWithConstraints(["B", "H"], ["mod(H, 8) == 0", "H >= 2"]))),
    'Different:\n  only A accepts x = [1, 4]\n    in B, Need "n0" needs mod(H, 8) == 0: it says so',
  );
});

Deno.test("a derived input dimension is compared by the sizes that it takes", () => {
  const derived = inferModel([["x", ["2*h"]]]), free = inferModel([["x", ["H"]]]);
  assert.deepEqual(diffModels(derived, free).differences[0].witness.inputs, { x: [1] });
  assert.equal(diffModels(derived, free, { ranges: { H: "2..64:2" } }).status, "equivalent");
  assert.equal(diffModels(derived, free, { ranges: { h: "1..32" } }).status, "different");
  assert.equal(diffModels(inferModel([["x", ["32*h"]]]), inferModel([["x", ["32*k"]]])).status, "equivalent");
});

Deno.test("a static axis, and a symbol that two axes share, restrict the valid sizes", () => {
  const free = inferModel([["x", ["H", "W"]]]);
  for (const axes of [[1, "W"], ["S", "S"]]) {
    const { differences } = diffModels(inferModel([["x", axes]]), free);
    assert.deepEqual(differences.map(({ acceptedBy, refusal }) => [acceptedBy, refusal.kind]), [[
      "b",
      "input",
    ]]);
  }
  assert.deepEqual(listKinds(inferModel([["x", [1]]]), inferModel([["x", [2]]])), ["sizes", "sizes"]);
});

Deno.test("names, order, element types, ranks and missing tensors are differences", () => {
  const x = ["x", ["N"]], z = ["z", ["N"]], model = inferModel([x]);
  assert.deepEqual(listKinds(model, inferModel([z])), ["name", "name"]);
  assert.deepEqual(listKinds(model, inferModel([z]), { ignoreNames: true }), []);
  assert.deepEqual(listKinds(inferModel([x, z]), inferModel([z, x])), ["order", "order"]);
  assert.deepEqual(listKinds(model, inferModel([[...x, "float16"]])), ["dtype", "dtype"]);
  assert.deepEqual(listKinds(model, inferModel([["x", ["N", 1]]])), ["rank"]);
  assert.deepEqual(listKinds(model, inferModel([x, z])), ["missing", "missing"]);
});

Deno.test("an output's formulas come with a size at which they differ", () => {
  const inputs = [["x", ["H", "W"]]];
  const [{ formulas, witness }] =
    diffModels(inferModel(inputs), inferModel(inputs, onnx.Transpose)).differences;
  assert.deepEqual(formulas, [["H", "W"], ["W", "H"]]);
  assert.deepEqual(witness.inputs.x.toSorted(), [1, 2]);
});

Deno.test("a data-dependent dimension or an unknown rank is never equivalent", () => {
  for (
    const model of [
      inferModel([["x", ["N"]]], onnx.NonZero),
      inferModel([["x", null]]),
      inferModel([["x", ["*batch", 3]]]),
    ]
  ) {
    const { status, gaps } = diffModels(model, model);
    assert.deepEqual([status, gaps[0].cause], ["unknown", "unknown-shape"]);
  }
});

Deno.test("an unused input of unknown rank accepts any shape in both models", () => {
  const g = new Graph();
  g.input("unused", null, "float32");
  g.setOutputs(g.add(onnx.Relu, [g.input("x", ["N"])]));
  assert.equal(diffModels(infer(g), infer(g)).status, "equivalent");
});
