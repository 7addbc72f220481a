import assert from "node:assert/strict";
import { defineOp as defineBuiltInOp, printCondition, Shape, TensorInfo } from "../../../lib/rule/mod.ts";
import { defineOp, ge, Graph, infer, onnx, readModel, Registry, registry } from "../../../mod.ts";
import { Builder } from "../../differential/builder.ts";
import { createRandomGraph } from "../../differential/random_graph.ts";

/** The ONNX ops, with shape functions that count as a user's and so are never memoized. */
class UnmemoizedRegistry extends Registry {
  override find(domain, name, version) {
    const op = registry.find(domain, name, version);
    return op && { ...op, infer: (c, attrs) => op.infer(c, attrs) };
  }
}

const summarizeInference = (inference) => ({
  report: JSON.parse(JSON.stringify(inference)),
  constraints: inference.allConstraints.map(({ condition, node, reason, implied }) =>
    `${node.name}: ${printCondition(condition)}, ${reason}, ${implied}`
  ),
  values: inference.tensors().map(({ info }) => JSON.stringify([info.values, info.details])),
});

async function assertSameAsUnmemoized(bytes, message) {
  const actual = infer(await readModel(bytes));
  const expected = infer(await readModel(bytes, { registry: new UnmemoizedRegistry() }));
  assert.deepEqual(summarizeInference(actual), summarizeInference(expected), message);
}

/** Infers `nodeCount` nodes that each run `shapeFunction` on an input of their own. */
function countCalls(define, shapeFunction, nodeCount = 5) {
  let callCount = 0;
  const op = define({ name: "Test", infer: (c) => void (callCount++, shapeFunction(c)) }),
    graph = new Graph();
  const outputs = Array.from({ length: nodeCount }, (_, i) => graph.add(op, [graph.input(`x${i}`, ["N"])]));
  const inference = infer(graph);
  return { callCount, inference, outputs };
}

Deno.test("memoized and unmemoized runs agree on random graphs", async () => {
  for (let seed = 0; seed < 60; seed++) {
    const { bytes, text } = createRandomGraph(seed, { controlFlow: seed % 2 === 1 });
    await assertSameAsUnmemoized(bytes, `seed ${seed}:\n${text}`);
  }
});

Deno.test("memoized and unmemoized runs agree on repeated layers", async () => {
  const g = new Builder(), outputs = [];
  for (const width of [2, 2, 2, 4, 2, 4, 4]) {
    const sum = g.op("Add", [g.op("Relu", ["x"]), "y"]);
    const reshaped = g.op("Reshape", [sum, g.constant([-1, width])]);
    const size = g.op("Cast", [g.op("Gather", [g.op("Shape", [reshaped]), g.constant(0)])], { to: 6 });
    outputs.push(size, g.op("NonZero", [reshaped]), g.op("Gather", [reshaped, "ids"]));
  }
  const inputs = ["x: float32[N, H]", "y: float32[N, W]", "ids: int64[K]"];
  await assertSameAsUnmemoized(g.model(inputs, outputs));
});

Deno.test("a replayed call records its constraint for each node, and its outputs have their own value ids", () => {
  const { callCount, inference, outputs } = countCalls(defineBuiltInOp, (c) => {
    c.require(ge(c.dim(c.input(0), 0), 3), "N must be at least 3");
    c.setOutput(0, c.input(0));
  });
  // The first call adds a fact, so the second is the first that can be replayed.
  assert.equal(callCount, 2);
  assert.deepEqual(inference.allConstraints.map(({ node }) => node), [...inference.graph.nodes]);
  assert.equal(new Set(outputs.map((output) => inference.info(output).valueId)).size, 5);
});

Deno.test("a replayed call that forwards an input returns that node's input", () => {
  const { callCount, inference, outputs } = countCalls(defineBuiltInOp, (c) => c.forward(0, 0));
  assert.equal(callCount, 1);
  outputs.forEach((output, i) => assert.equal(inference.info(output), inference.info(`x${i}`)));
});

Deno.test("a user's op, and a call that creates a symbol, warns or uses state, runs for every node", () => {
  const key = { create: () => [] };
  assert.equal(countCalls(defineOp, (c) => c.forward(0, 0)).callCount, 5);
  for (const effect of [(c) => c.unknownDim(), (c) => c.warn("a warning"), (c) => c.getState(key)]) {
    assert.equal(countCalls(defineBuiltInOp, effect).callCount, 5, String(effect));
  }
});

Deno.test("equal shapes do not share the count of their non-zero elements", () => {
  const graph = new Graph();
  const counts = ["a", "b", "c"].map((name) =>
    graph.add(onnx.NonZero, [graph.add(onnx.Relu, [graph.input(name, ["N"])])])
  );
  const inference = infer(graph);
  assert.equal(new Set(counts.map((count) => String(inference.of(count)))).size, 3);
});

Deno.test("lazy elements distinguish calls that read them, even through a copy, and no others", () => {
  const createConstant = defineOp({
    name: "Lazy",
    infer: (c) =>
      c.setInfo(0, new TensorInfo("float32", Shape.of([1]), ((value) => () => [value])(++lastValue))),
  });
  let lastValue = 0, callCount = 0;
  const cases = [
    [(c) => c.setOutput(0, [7]), ["[7]", "[7]", "[7]"], 1],
    [(c) => c.setOutput(0, [c.number(0)]), ["[1]", "[2]", "[3]"], 3],
    [(c) => c.setOutput(0, [c.info(0).with({}).values[0]]), ["[1]", "[2]", "[3]"], 3],
  ];
  for (const [shapeFunction, expectedShapes, expectedCallCount] of cases) {
    lastValue = callCount = 0;
    const op = defineBuiltInOp({ name: "Test", infer: (c) => void (callCount++, shapeFunction(c)) });
    const graph = new Graph(),
      outputs = expectedShapes.map(() => graph.add(op, [graph.add(createConstant, [])]));
    const inference = infer(graph);
    assert.deepEqual(outputs.map((output) => String(inference.of(output))), expectedShapes);
    assert.equal(callCount, expectedCallCount);
  }
});
