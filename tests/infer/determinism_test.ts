/** Equal dims are one object only while they are cached, so no result may depend on their identity. */

import assert from "node:assert/strict";
import { defineOp, Dim, dim, Graph, infer, onnx } from "../../mod.ts";

let nextConstant = 1e6;

function evictCachedDims() {
  for (let i = 0; i < 40_000; i++) Dim.of(nextConstant++);
}

/** The report of the graph that `build` makes, with `evict` called before each input and each shape function. */
function computeReport(build, evict) {
  const graph = new Graph();
  const addInput = (name, formulas) =>
    graph.input(
      name,
      formulas.map((formula) => (evict(), Dim.fromTerms(dim(formula).terms, dim(formula).constantTerm))),
    );
  const addNode = (op, inputs, attrs) =>
    graph.add(defineOp({ ...op, infer: (c, values) => (evict(), op.infer(c, values)) }), inputs, attrs);
  build({ graph, addInput, addNode });
  return infer(graph).toJSON();
}

const CASES = {
  "a squeeze of a repeated dimension"({ addInput, addNode }) {
    const squeezed = addNode(onnx.Squeeze, [addInput("x", ["N", "N", "N", "N", 3])]);
    addNode(onnx.Transpose, [squeezed], { perm: [0] });
  },
  "attention heads that a reshape infers"({ graph, addInput, addNode }) {
    addInput("mask", ["M"]);
    const target = graph.constant(["M", "T", -1, 8]);
    const query = addNode(onnx.Reshape, [addInput("query", ["N", "T", 32]), target]);
    const key = addNode(onnx.Reshape, [addInput("key", ["N", "T", 16]), target]);
    addNode(onnx.Concat, [addInput("past", ["M", "P", 2, 8]), key], { axis: 1 });
    const scaled = addNode(onnx.Mul, [query, addInput("scale", [4, 8])]);
    addNode(onnx.Add, [addNode(onnx.Reshape, [scaled, graph.constant(["M", "T", -1])]), "query"]);
  },
};

for (const [name, build] of Object.entries(CASES)) {
  Deno.test(`the report of ${name} does not depend on which dims are cached`, () => {
    const symbol = Dim.symbol("N");
    const actual = computeReport(build, evictCachedDims);
    assert.notEqual(Dim.symbol("N"), symbol);
    assert.deepEqual(actual, computeReport(build, () => {}));
    assert.deepEqual(actual.diagnostics, []);
  });
}
