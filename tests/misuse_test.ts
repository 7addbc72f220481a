import assert from "node:assert/strict";
import * as s from "../mod.ts";

const FILE = new URL("../examples/unet.onnx", import.meta.url);
const graph = await s.readModel(FILE), unet = s.infer(graph);

const assertInputError = (use, message) =>
  assert.rejects(async () => await use(), (error) => {
    assert.match(error.message, message);
    return error instanceof s.InputError;
  });

Deno.test("a missing await is named", async () => {
  const reading = s.readModel(FILE);
  await assertInputError(
    () => s.infer(reading),
    /^infer: parameter "graph" must be a Graph, got a Promise; await it/,
  );
  await reading;
});

Deno.test("a graph passed instead of its inference is refused by every analysis and renderer", async () => {
  const { validSizes, nearestSizes, solve, explain, largestSize, cost, render, renderCost, toCode } = s;
  for (
    const query of [validSizes, nearestSizes, solve, explain, largestSize, cost, render, renderCost, toCode]
  ) {
    await assertInputError(() => query(graph), /parameter "inference" must be an Inference/);
  }
  await assertInputError(() => s.annotate(FILE, graph), /parameter "inference" must be an Inference/);
});

Deno.test("an option that would be ignored is refused, with the nearest", async () => {
  await assertInputError(() => s.infer(graph, { asume: [] }), /no option "asume"; did you mean "assume"/);
  await assertInputError(() => s.readModel(FILE, { input: {} }), /did you mean "inputs"/);
  await assertInputError(() => s.render(unet, { fromat: "html" }), /did you mean "format"/);
  await assertInputError(() => s.cost(unet, { group: {} }), /did you mean "groups"/);
  await assertInputError(
    () => s.toCode(unet, { format: "python" }),
    /no option "format"; there are "language"/,
  );
  await assertInputError(() => s.render(unet, "markdown"), /an object such as \{ format/);
});

Deno.test("sizes that are not in an object are refused, not taken for none", async () => {
  await assertInputError(() => unet.bind(new Map([["H", 64]])), /\{ H: 224 \}, got a Map/);
  await assertInputError(() => unet.bind("H=64"), /got string "H=64"/);
  await assertInputError(() => s.nearestSizes(unet, 500), /got number 500/);
  await assertInputError(() => s.largestSize(unet, "H", ["H*W", 100]), /\[formula, budget\] pairs/);
  await assertInputError(
    () => s.largestSize(unet, "H", [["H*W", "2GB"]]),
    /"budget" must be a finite number/,
  );
});

Deno.test("a tensor's name with two letters swapped gets the right one", async () => {
  await assertInputError(() => unet.of("maks"), /did you mean "mask"/);
  await assertInputError(() => unet.of(0), /a tensor or its name/);
});

Deno.test("building refuses what is not an op, a name, a shape or a tensor", async () => {
  const g = new s.Graph(), x = g.input("x", ["N", 3]);
  await assertInputError(() => g.add("Relu", [x]), /an op, such as onnx.Conv/);
  await assertInputError(() => g.add(s.onnx.Relu, x), /"inputs" must be an array/);
  await assertInputError(() => g.input(["N", 3]), /"name" must be a string/);
  await assertInputError(() => g.input("y", "N,3"), /"shape" must be an array/);
  await assertInputError(() => s.layers.conv(3, 8, 3), /"x" must be a Tensor/);
  await assertInputError(() => s.layers.concat(x, x), /"tensors" must be an array/);
});

Deno.test("an option or an argument of the wrong kind is named", async () => {
  await assertInputError(
    () => s.render(unet, { filter: /pool/ }),
    /render: parameter "filter" must be a string or an array/,
  );
  await assertInputError(() => s.renderCost(unet, { filter: /pool/ }), /renderCost: parameter "filter"/);
  await assertInputError(() => s.render(unet, { rename: "H=height" }), /an object such as \{ H: "height" \}/);
  await assertInputError(() => s.render(unet, { rename: { H: 5 } }), /"rename.H" must be a string/);
  await assertInputError(() => s.render(unet, { example: new Map([["H", 64]]) }), /got a Map/);
  await assertInputError(() => s.render(unet, { title: 5 }), /"title" must be a string/);
  await assertInputError(() => s.toCode(unet, { tensors: graph.outputs }), /toCode: parameter "tensors"/);
  await assertInputError(
    () => s.cost(unet, { groups: { masks: /mask/ } }),
    /"groups.masks" must be a pattern string/,
  );
  await assertInputError(() => s.solve(unet, { mask: unet.of("mask") }), /a shape such as/);
  await assertInputError(() => s.largestSize(unet, "H"), /\[formula, budget\] pairs/);
  const x = new s.Graph().input("x", ["N", 3, "H"]);
  await assertInputError(() => s.layers.permute(x, 0, 2, 1), /"axes" must be an array/);
  await assertInputError(() => s.layers.upsample(x), /its options must be an object/);
});

Deno.test("an inference passed instead of an answer is refused by each formatter", async () => {
  const { formatValidSizes, formatNearestSizes, formatSolution, formatExplanation, renderOp, renderOps } = s;
  for (
    const format of [
      formatValidSizes,
      formatNearestSizes,
      formatSolution,
      formatExplanation,
      renderOp,
      renderOps,
    ]
  ) {
    await assertInputError(() => format(unet), /the result of \w+/);
  }
});
