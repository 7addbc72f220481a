import assert from "node:assert/strict";
import { explain, Graph, infer, tf, validSizes } from "../../mod.ts";

/** A TensorFlow 1 loop on `x` whose condition depends on data. Returns the loop variable and its final value. */
function addLoop(g, name, x, addBody) {
  const variable = g.add(tf.Merge, [g.add(tf.Enter, [x]), `${name}/next`], {}, { name });
  const predicate = g.add(tf.LoopCond, [g.input(`${name}/predicate`, [], "bool")]);
  const [done, current] = g.addNode(tf.Switch, [variable, predicate]).outputs,
    result = g.add(tf.Exit, [done]);
  g.add(tf.NextIteration, [addBody(current)], {}, { name: `${name}/next` });
  return { variable, result };
}

const addConcat = (g, a, b, axis) => g.add(tf.ConcatV2, [a, b, g.constant(axis)]);

Deno.test("a loop through Merge keeps the shape that its body preserves", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  const { result } = addLoop(g, "loop", x, (h) => g.add(tf.MatMul, [h, g.weight("w", [4, 4])]));
  const inference = infer(g);
  assert.deepEqual(inference.diagnostics, []);
  assert.equal(`${inference.of(result)} ${inference.of("loop/next")}`, "[N, 4] [N, 4]");
  assert.equal(`${inference.bind({ N: 3 }).of(result)}`, "[3, 4]");
  assert(!g.outputs.includes(g.tensor("loop/next")));
  assert.doesNotThrow(() => [explain(inference, result), validSizes(inference)]);
});

Deno.test("a dimension or a rank that the body changes is unknown", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  const grown = addLoop(g, "grown", x, (h) => addConcat(g, h, x, 0));
  const expanded = addLoop(g, "expanded", x, (h) => g.add(tf.ExpandDims, [h, g.constant(0)]));
  const inference = infer(g);
  assert.match(`${inference.of(grown.result)}`, /^\[varying_\d+, 4\]$/);
  assert.match(`${inference.bind({ N: 2 }).of(grown.result)}`, /^\[varying_\d+, 4\]$/);
  assert.equal(`${inference.of(expanded.result)}`, "?");
});

Deno.test("a loop variable does not keep its initial value", () => {
  const g = new Graph(),
    { result } = addLoop(g, "i", g.constant(0), (i) => g.add(tf.AddV2, [i, g.constant(1)]));
  assert.equal(infer(g).info(result).values, undefined);
});

Deno.test("a change reaches the variables that depend on it, in nested loops too", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  const outer = addLoop(g, "outer", x, (h) => addLoop(g, "inner", h, (k) => addConcat(g, k, k, 1)).result);
  assert.match(`${infer(g).of(outer.result)}`, /^\[N, varying_\d+\]$/);
});

Deno.test("a body that cannot run is reported, and so is a node after the loop", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]), w = g.weight("w", [5, 5]);
  const { result } = addLoop(g, "loop", x, (h) => g.add(tf.MatMul, [h, w], {}, { name: "inside" }));
  g.add(tf.MatMul, [result, w], {}, { name: "after" });
  const found = infer(g).diagnostics.map(({ severity, node }) => `${severity} ${node.name}`);
  assert.deepEqual(found, ["warning inside", "error after"]);
});

Deno.test("an update follows an edit of the body", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  const { result } = addLoop(g, "loop", x, (h) => g.add(tf.Relu, [h], {}, { name: "body" })),
    before = infer(g);
  g.edit("body", {
    op: tf.Transpose,
    inputs: [g.nodes.find(({ name }) => name === "body").inputs[0], g.constant([1, 0])],
  });
  assert.match(`${before.update({ override: true }).of(result)}`, /^\[varying_\d+, varying_\d+\]$/);
});

Deno.test("a cycle that no entry leads into is still an error", () => {
  const g = new Graph();
  g.add(tf.Relu, [g.add(tf.Merge, ["next"])], {}, { name: "next" });
  assert.match(infer(g).errors[0].message, /cycle/);
});
