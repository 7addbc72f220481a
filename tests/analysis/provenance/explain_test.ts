import assert from "node:assert/strict";
import { getBuilder } from "../../../lib/graph/mod.ts";
import { getSourceLocation } from "../../../lib/analysis/mod.ts";
import { explain, formatExplanation, Graph, infer, onnx } from "../../../mod.ts";
import { Call } from "../../../ops/common/control_flow/call.ts";
import { inferWithConstraints } from "../support.ts";

function buildStem(shape) {
  const g = new Graph(), x = g.input("x", shape), y = getBuilder(g).getOrCreateTensor("stem");
  getBuilder(g).append({
    op: onnx.Conv,
    inputs: [x, g.weight("w", [8, 3, 2, 2])],
    outputs: [y],
    attrs: { strides: [2, 2] },
    metadata: () => ({ source: { file: "/src/net.py", line: 12 } }),
  });
  return [g, g.add(onnx.Relu, [y], {}, { name: "relu" })];
}

const listSteps = (g, tensor) =>
  explain(infer(g), tensor).axes.map(({ steps }) => steps.map((step) => `${step.size} ${step.tensor}`));

Deno.test("an axis is traced through only the steps that change it", () => {
  const [g, y] = buildStem(["N", 3, "H", "W"]);
  assert.deepEqual(listSteps(g, g.add(onnx.Transpose, [y], { perm: [0, 2, 3, 1] })), [
    ["N x"],
    ["H x", "floor(H/2) stem"],
    ["W x", "floor(W/2) stem"],
    ["8 w"],
  ]);
});

Deno.test("numbers are traced too, and equal ones are not mixed up", () => {
  const [g, y] = buildStem([8, 3, 16, 16]);
  const reversed = g.add(onnx.Transpose, [y], { perm: [3, 2, 1, 0] }), { axes } = explain(infer(g), reversed);
  assert.deepEqual(axes.map(({ steps: [first] }) => `${first.tensor} ${first.index}`), [
    "x 3",
    "x 2",
    "w 0",
    "x 0",
  ]);
});

Deno.test("arithmetic on shape tensors is followed", () => {
  const [g, y] = buildStem(["N", 3, "H", "W"]), shape = g.add(onnx.Shape, [y]);
  const size = (axis) => g.add(onnx.Gather, [shape, g.constant([axis])]);
  const area = g.add(onnx.Mul, [size(2), size(3)], {}, { name: "area" });
  const flat = g.add(onnx.Reshape, [y, g.add(onnx.Concat, [size(0), size(1), area], { axis: 0 })]);
  assert.deepEqual(listSteps(g, flat)[2].map((step) => step.split(" ").at(-1)), [
    "x",
    "stem",
    "x",
    "stem",
    "area",
  ]);
  assert.match(
    formatExplanation(explain(infer(g), flat)),
    /Mul "area", from floor\(H\/2\) and floor\(W\/2\)/,
  );
});

Deno.test("the source is the innermost line outside the framework", () => {
  const [g, y] = buildStem(["N", 3, "H", "W"]);
  assert.deepEqual(g.nodes.map(getSourceLocation), ["/src/net.py:12", undefined]);
  assert.match(formatExplanation(explain(infer(g), y)), /Conv "stem" \(\/src\/net.py:12\)/);
});

Deno.test("a size without a formula gives its reason, and an unknown rank its node", () => {
  const g = new Graph(), found = g.add(onnx.NonZero, [g.input("x", ["n"])]);
  assert(explain(infer(g), found).axes[1].steps.at(-1).reason);
  const lost = g.add(onnx.Reshape, ["x", g.input("target", ["k"], "int64")], {}, { name: "lost" });
  const after = g.add(onnx.Relu, [lost]);
  assert.equal(explain(infer(g), after).lostAt.name, "lost");
});

Deno.test("a long chain does not overflow the stack", () => {
  const g = new Graph();
  let x = g.input("x", ["n"]);
  for (let i = 0; i < 20_000; i++) x = g.add(onnx.Relu, [x]);
  assert.deepEqual(listSteps(g, x), [["n x"]]);
});

Deno.test("a shape error shows both sizes, and where each came from", () => {
  const [g, y] = buildStem([1, 3, 20, 20]);
  g.add(onnx.Add, [y, g.weight("positions", [8, 14, 10])]);
  const [{ message }] = infer(g).diagnostics;
  assert.match(
    message,
    /10 is axis 2 of "relu", from:\n +10 +Conv "stem" \(\/src\/net.py:12\)\n +20 +axis 2 of the input "x"/,
  );
  assert.match(message, /14 is axis 1 of the constant "positions"/);
});

Deno.test("a long derivation in an error is shortened, and still ends at the input", () => {
  const g = new Graph();
  let x = g.input("x", [1, 1, 300]);
  for (let i = 0; i < 9; i++) x = g.add(onnx.MaxPool, [x], { kernel_shape: [2], strides: [2] });
  assert.match(infer(g).diagnostics[0].message, /\n +4 +MaxPool.*\n +\.\.\.\n +300 +axis 2 of the input "x"/);
});

Deno.test("an error that earlier constraints cause names them", () => {
  assert.match(
    inferWithConstraints(["H"], ["H >= 100", "H != 7", "H <= 50"]).diagnostics[0].message,
    /conflicts with:\n +H >= 100 +Need "n0"/,
  );
});

Deno.test("one invalid node gives one error, and independent errors are all reported", () => {
  const [g, y] = buildStem(["N", 3, "H", "W"]);
  for (const name of ["left", "right"]) {
    const wrong = g.add(onnx.Conv, [y, g.weight(`${name}.w`, [4, 5, 1, 1])], {}, { name });
    const next = g.add(onnx.Conv, [g.add(onnx.Relu, [wrong]), g.weight(`${name}.next`, [6, 4, 3, 3])]);
    g.add(onnx.Add, [g.add(onnx.Concat, [next, y], { axis: 1 }), g.weight(`${name}.bias`, [14, 1, 1])]);
  }
  assert.deepEqual(infer(g).diagnostics.map(({ node }) => node.name), ["left", "right"]);
});

Deno.test("a node is traced whatever other attributes its file gave it", () => {
  const g = new Graph(), x = g.input("x", [1, 4, 8, 8]), y = getBuilder(g).getOrCreateTensor("pool");
  getBuilder(g).append({
    op: onnx.MaxPool,
    inputs: [x],
    outputs: [y],
    attrs: { kernel_shape: [2, 2], strides: [2, 2], storage_order: 0 },
  });
  assert.deepEqual(listSteps(g, y), [["1 x"], ["4 x"], ["8 x", "4 pool"], ["8 x", "4 pool"]]);
});

Deno.test("channels come from the filter, even where the input has as many", () => {
  const g = new Graph();
  const y = g.add(onnx.Conv, [g.input("x", ["N", 3, "H"]), g.weight("w", [3, 3, 1]), g.weight("b", [3])]);
  assert.deepEqual(listSteps(g, y)[1], ["3 w"]);
});

Deno.test("sizes are traced through a function's body", () => {
  const g = new Graph(), body = new Graph();
  body.setOutputs(
    body.add(onnx.MaxPool, [body.input("inner")], { kernel_shape: [2], strides: [2] }, { name: "pool" }),
  );
  assert.deepEqual(listSteps(g, g.add(Call, [g.input("x", ["N", 3, "H"])], { body }))[2], [
    "H x",
    "floor(H/2) pool",
  ]);
});

Deno.test("a derivation that is too long to follow says so", () => {
  const g = new Graph();
  let x = g.input("x", [1, 1, "n"]);
  for (let i = 0; i < 600; i++) x = g.add(onnx.MaxPool, [x], { kernel_shape: [2] });
  assert.match(formatExplanation(explain(infer(g), x)), /n - 600 +MaxPool.*\nThe tracing reached its limit/);
});

Deno.test("counts of elements that mismatch are traced to their factors", () => {
  const [g, y] = buildStem([1, 3, 20, 12]);
  g.add(onnx.Reshape, [y, g.constant([1, 8, 49], { name: "target" })]);
  const [{ message }] = infer(g).diagnostics;
  assert.match(message, /480 is the product of the axes of "relu".*12 +axis 3 of the input "x"/s);
  assert.match(message, /392 is the product of the elements of the constant "target"/);
});
