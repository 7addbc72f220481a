import assert from "node:assert/strict";
import { le, LimitError } from "../../../lib/rule/mod.ts";
import { defineOp, Graph, infer, onnx, runRule } from "../../../mod.ts";

/** A graph with one node named "test" that runs `shapeFunction` on inputs of `shapes`. */
function createGraph(shapeFunction, ...shapes) {
  const graph = new Graph(), inputs = shapes.map((shape, index) => graph.input(`x${index}`, shape));
  graph.add(defineOp({ name: "Test", infer: shapeFunction }), inputs, {}, { name: "test" });
  return graph;
}

const getReportedDiagnostic = (graph) => JSON.parse(JSON.stringify(infer(graph))).diagnostics[0];

Deno.test("a dimension mismatch has a code, a detail and fields in the report", () => {
  const graph = createGraph((c) => c.merge(c.input(0), c.input(1), "the inputs must match", { operand: 1 }), [
    2,
    4,
  ], [2, 3]);
  const { message, ...diagnostic } = getReportedDiagnostic(graph);
  const detail = "the inputs must match (input 1, axis 1): expected 4, got 3";
  assert.equal(message.split("\n")[0], `Test "test" on [2, 4], [2, 3]: ${detail}`);
  assert.deepEqual(diagnostic, {
    severity: "error",
    node: "test",
    code: "dimension-mismatch",
    detail,
    fields: { operand: 1, axis: 1, expected: 4, actual: 3 },
  });
});

Deno.test("each kind of error has its code and fields", () => {
  const cases = [
    [(c) => c.withRankAtLeast(c.input(0), 2), "rank-mismatch", {
      operand: 0,
      relation: "at least",
      expected: 2,
      actual: 1,
    }],
    [(c) => c.input(1), "missing-input", { operand: 1 }],
    [(c) => c.merge(c.input(0), c.vector(5), "", { isActualFirst: true }), "dimension-mismatch", {
      axis: 0,
      expected: 5,
      actual: 3,
    }],
    [(c) => c.divide(c.dim(c.input(0), 0), 2, true), "dimension-mismatch", {
      relation: "a multiple of",
      expected: 2,
      actual: 3,
    }],
    [(c) => c.require(le(3, 2), "", [c.dim(c.input(0), 0)]), "unsatisfiable-constraint", { dimensions: [3] }],
  ];
  for (const [shapeFunction, code, fields] of cases) {
    const diagnostic = getReportedDiagnostic(createGraph(shapeFunction, [3]));
    assert.deepEqual([diagnostic.code, diagnostic.fields], [code, fields]);
    assert.throws(() => runRule(defineOp({ name: "Test", infer: shapeFunction }), [[3]]), { code, fields });
  }
});

Deno.test("a rank error names each input that has the shape", () => {
  const graph = createGraph((c) => c.withRank(c.input(1), 2), [3], [3]);
  assert.deepEqual(getReportedDiagnostic(graph).fields, { operand: "input 0 or 1", expected: 2, actual: 1 });
});

Deno.test("a bug in a shape function is thrown with its stack", () => {
  const readMissingAxis = (c) => c.input(0).at(5).value;
  assert.throws(() => infer(createGraph(readMissingAxis, ["N"])), (error) => {
    assert.match(error.message, /^Internal error in the shape function of Test "test" on \[N\]: TypeError/);
    assert.match(error.cause.stack, /driver_test\.ts/);
    return true;
  });
});

Deno.test("a shape function that exceeds a limit gives a warning and unknown outputs", () => {
  const inference = infer(createGraph(() => {
    throw new LimitError("too large");
  }, ["N"]));
  assert.deepEqual(inference.diagnostics.map(({ severity, code }) => [severity, code]), [[
    "warning",
    "limit-exceeded",
  ]]);
  assert.equal(`${inference.of("test")}`, "?");
});

Deno.test("state and temporary symbols last for one inference and its updates", () => {
  const key = { create: () => [] };
  let names;
  const Test = defineOp({
    name: "Test",
    infer(c) {
      names = c.getState(key);
      names.push(c.createTemporarySymbol().name);
    },
  });
  const graph = new Graph(), y = graph.add(Test, [graph.add(Test, [graph.input("x", [1])])]);
  infer(graph);
  const firstNames = names, inference = infer(graph);
  assert.notEqual(names, firstNames);
  assert.deepEqual(names, firstNames);
  graph.add(Test, [y]);
  inference.update();
  assert.equal(new Set(names).size, 3);
});

Deno.test("equal shapes are one object, and distinct values keep distinct ids", () => {
  const graph = new Graph(), x = graph.input("x", ["N", "N"]), weight = graph.weight("w", ["N", "N"]);
  const transposed = graph.add(onnx.Transpose, [x]), copy = graph.add(onnx.Identity, [x]);
  const inference = infer(graph), getValueId = (tensor) => inference.info(tensor).valueId;
  for (const tensor of [weight, transposed]) assert.equal(inference.of(tensor), inference.of(x));
  assert.equal(getValueId(copy), getValueId(x));
  assert.equal(new Set([x, weight, transposed].map(getValueId)).size, 3);
});
