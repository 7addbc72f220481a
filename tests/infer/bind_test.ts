import assert from "node:assert/strict";
import { BindingError, defineOp, Graph, infer, InputError, le, onnx, runRule } from "../../mod.ts";
import { createSubgraph } from "../ops/control_support.ts";

function pooled() {
  const graph = new Graph();
  graph.add(onnx.MaxPool, [graph.input("x", ["N", 1, "L"])], { kernel_shape: [4], strides: [2] }, {
    name: "y",
  });
  return graph;
}

Deno.test("bind gives numbers, at once or in steps", () => {
  const shapes = infer(pooled());
  assert.deepEqual(shapes.bind({ N: 2, L: 9 }).of("y").toNumbers(), [2, 1, 3]);
  assert.equal(`${shapes.bind({ L: 9 }).of("y")}`, "[N, 1, 3]");
  assert.deepEqual(shapes.bind({ L: 9 }).bind({ N: 2 }).toJSON(), shapes.bind({ L: 9, N: 2 }).toJSON());
  assert.deepEqual(shapes.bind({ L: 9 }).bind({ L: 20, N: 1 }).of("y").toNumbers(), [1, 1, 9]);
  assert.deepEqual(shapes.bind({ L: 9, N: 1 }).bind({ L: 20 }).of("y").toNumbers(), [1, 1, 9]);
});

Deno.test("bind rejects values that violate a constraint, naming it and its node", () => {
  assert.throws(() => infer(pooled()).bind({ L: 3 }), (error) => {
    assert(error instanceof BindingError);
    assert.match(error.message, /L = 3: MaxPool "y" needs L >= 4/);
    return true;
  });
});

Deno.test("bind rejects an unknown symbol or an invalid value", () => {
  const shapes = infer(pooled());
  assert.throws(() => shapes.bind({ l: 9 }), /no such symbol; did you mean "L"/);
  for (const L of [1.5, -1, NaN, "9", 2 ** 53]) assert.throws(() => shapes.bind({ L }), InputError);
});

Deno.test("bind is right outside the assumptions", () => {
  const First = defineOp({ name: "First", infer: (c) => c.setOutput(0, [c.min(c.dim(c.input(0), 0), 1)]) });
  const { inference } = runRule(First, [["past"]]);
  assert.equal(`${inference.of("First")}`, "[1]");
  assert.equal(`${inference.bind({ past: 0 }).of("First")}`, "[0]");
  assert.equal(`${runRule(First, [["past"]], {}, { assume: ["past >= 0"] }).shapes[0]}`, "[min(past, 1)]");
  assert.equal(
    `${runRule(First, [["past"]], {}, { assume: ["past >= 9"] }).inference.bind({ past: 0 }).of("First")}`,
    "[0]",
  );
});

Deno.test("bind runs the inference again where an assumption fails", () => {
  const Capped = defineOp({
    name: "Capped",
    infer(c) {
      const size = c.dim(c.input(0), 0);
      c.setOutput(0, [c.presume(le(size, 100), "it is small") ? size : 100]);
    },
  });
  const { inference } = runRule(Capped, [["N"]]);
  assert.equal(inference.toJSON().assumptions.at(-1).formula, "N <= 100");
  assert.deepEqual([50, 500].map((N) => inference.bind({ N }).of("Capped").toNumbers()), [[50], [100]]);
});

Deno.test("a dimension that depends on data keeps its name through bind, and can be bound", () => {
  const { inference } = runRule(onnx.NonZero, [["N"]]), { name } = inference.of("NonZero").at(1);
  assert.equal(`${inference.bind({ N: 5 }).of("NonZero")}`, `[1, ${name}]`);
  assert.equal(`${inference.bind({ N: 5, [name]: 3 }).of("NonZero")}`, "[1, 3]");
  assert.throws(() => inference.bind({ N: 5, [name]: 6 }), BindingError);
});

Deno.test("assumptions must be about symbols, and possible", () => {
  assert.throws(() => infer(pooled(), { assume: ["LL >= 2"] }), /no symbol LL/);
  assert.throws(() => infer(pooled(), { assume: ["L >= 9", "L <= 3"] }), /contradicts/);
});

Deno.test("an unknown dimension keeps its name when bind rules out the branch before it", () => {
  const graph = new Graph(), isFive = graph.add(onnx.Equal, [graph.constant("N"), graph.constant(5)]);
  const [yes, no] = [graph.input("x", ["N"]), graph.input("z", [9])].map((input) =>
    createSubgraph(graph, 0, (inner) => inner.add(onnx.NonZero, [input]))
  );
  const y = graph.add(onnx.If, [isFive], { then_branch: yes, else_branch: no });
  assert.deepEqual(infer(graph).bind({ N: 4, nonzero_1: 2, nonzero_2: 3 }).of(y).toNumbers(), [1, 3]);
});

Deno.test("an unknown dimension keeps its name when bind determines another of the same node", () => {
  const graph = new Graph();
  const [yes, no] = [graph.input("x", ["N", "M"]), graph.input("z", [4, 8])].map((input) =>
    createSubgraph(graph, 0, () => input)
  );
  const y = graph.add(onnx.If, [graph.input("flag", [], "bool")], { then_branch: yes, else_branch: no });
  const shapes = infer(graph);
  assert.equal(`${shapes.of(y)}`, "[branch_1, branch_2]");
  assert.equal(`${shapes.bind({ N: 4 }).of(y)}`, "[4, branch_2]");
});

Deno.test("bind rejects a value that makes a weight's dimension negative", () => {
  const graph = new Graph();
  graph.input("x", ["N"]);
  graph.weight("w", ["N - 5"]);
  assert.deepEqual(infer(graph).bind({ N: 7 }).of("w").toNumbers(), [2]);
  assert.throws(() => infer(graph).bind({ N: 2 }), /tensor "w": dimension N - 5 must be at least 0, got -3/);
});

Deno.test("an assumption or a known shape of the wrong kind is rejected", () => {
  assert.throws(() => infer(pooled(), { assume: [5] }), { name: "InputError", message: /a condition/ });
  assert.throws(() => infer(pooled(), { known: { y: "N" } }), {
    name: "InputError",
    message: /must be an array of dimensions/,
  });
});
