import assert from "node:assert/strict";
import { getBuilder } from "../../../lib/graph/mod.ts";
import { dim, formatValidSizes, Graph, infer, onnx, render, validSizes } from "../../../mod.ts";

/** Infers `build(g, x)` on an input of `shape`, with an output declared as `declared`. */
function inferDeclared(shape, declared, build) {
  const g = new Graph(), y = build(g, g.input("x", shape));
  g.setOutputs(y);
  getBuilder(g).declaredTypes.set(y, { dims: declared.map((size) => size === null ? undefined : dim(size)) });
  return infer(g);
}

function resizeTo32(g, x) {
  const leading = g.add(onnx.Shape, [x], { end: 2 }), sides = g.constant([32, 32], { name: "sides" });
  const sizes = g.add(onnx.Concat, [leading, sides], { axis: 0 });
  return g.add(onnx.Resize, [x, undefined, undefined, sizes], {}, { name: "up" });
}

const IMAGE = ["B", 4, "H", "W"];

Deno.test("a Resize to constant sides is named when the output is declared dynamic", async () => {
  const inference = inferDeclared(IMAGE, ["B", null, "H", "W"], resizeTo32), valid = validSizes(inference);
  assert.deepEqual(valid.hardcodedOutputs, [{
    output: "up",
    declared: ["B", null, "H", "W"],
    actual: ["B", 4, 32, 32],
    axes: [2, 3],
    constants: [{ tensor: "sides", values: ["32", "32"], node: { name: "up", op: "Resize" } }],
  }]);
  assert.match(
    formatValidSizes(valid),
    /declared \[B, \?, H, W\], but is always \[B, 4, 32, 32\]\.\n.*"sides"/,
  );
  assert.match(
    await render(inference, { format: "markdown", rename: { B: "N" } }),
    /always \[N, 4, 32, 32\]/,
  );
});

Deno.test("the constant is found upstream of nodes that change the dimension", () => {
  const inference = inferDeclared(
    IMAGE,
    IMAGE,
    (g, x) => g.add(onnx.Conv, [resizeTo32(g, x), g.weight("w", [4, 4, 2, 2])], { strides: [2, 2] }),
  );
  const [{ actual, constants }] = validSizes(inference).hardcodedOutputs;
  assert.deepEqual([actual, constants.map(({ node }) => node.name)], [["B", 4, 16, 16], ["up"]]);
});

Deno.test("a Reshape that merges the batch into another axis is named", () => {
  const inference = inferDeclared(["B", "T", 8], ["B", null, "T", null], (g, x) => {
    const heads = g.add(onnx.Reshape, [x, g.constant([1, -1, 2, 4])], {}, { name: "heads" });
    return g.add(onnx.Softmax, [g.add(onnx.Transpose, [heads], { perm: [0, 2, 1, 3] })]);
  });
  const [{ actual, axes, constants: [{ values, node }] }] = validSizes(inference).hardcodedOutputs;
  assert.deepEqual([actual, axes], [[1, 2, "B*T", 4], [0]]);
  assert.deepEqual([values, node.name], [["1", "-1", "2", "4"], "heads"]);
});

Deno.test("a reduced axis is reported without blaming the list of axes", () => {
  const inference = inferDeclared(IMAGE, IMAGE, (g, x) => g.add(onnx.ReduceMean, [x, g.constant([1, 2])]));
  const [{ axes, constants }] = validSizes(inference).hardcodedOutputs;
  assert.deepEqual([axes, constants], [[2], []]);
});

Deno.test("a declaration that holds at every valid size, or whose symbol is bound, is not reported", () => {
  const inferences = [
    inferDeclared(IMAGE, ["B", 4, 32, null], resizeTo32),
    inferDeclared(["B", 8], ["B", 8], (g, x) => g.add(onnx.Reshape, [x, g.constant([1, 8])])),
    inferDeclared(IMAGE, IMAGE, (g, x) => g.add(onnx.Relu, [x])).bind({ B: 2 }),
  ];
  for (const inference of inferences) assert.deepEqual(validSizes(inference).hardcodedOutputs, []);
});
