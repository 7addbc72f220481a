import assert from "node:assert/strict";
import { Graph, infer, mxnet, replaceSliceLike } from "../../mod.ts";
import { assertTensor } from "../support.ts";

const DATA = ["N", "C", "H", "W"], SIZES = { N: 9, C: 9, H: 9, W: 9, h: 3, w: 4 };

function buildAndRewrite(like, axes, data = DATA) {
  const graph = new Graph();
  graph.add(mxnet.slice_like, [graph.input("data", data), graph.input("like", like)], { axes }, {
    name: "y",
  });
  replaceSliceLike(graph);
  return graph;
}

const listOpNames = (graph) => graph.nodes.map(({ op }) => op.name).sort().join(" ");

const cases = {
  "equal ranks": [[1, 1, "h", "w"], [2, 3], "ShapeOf StridedSlice", "[9, 9, 3, 4]"],
  "all axes": [[1, 2, "h", "w"], [], "ShapeOf StridedSlice", "[1, 2, 3, 4]"],
  "a longer second input": [
    [1, 1, "h", "w", 5],
    [-1, 2],
    "ShapeOf StridedSlice StridedSlice",
    "[9, 9, 3, 4]",
  ],
  "a shorter second input": [
    ["w", 1, "h"],
    [2, 0],
    "Concat ShapeOf ShapeOf StridedSlice StridedSlice StridedSlice",
    "[4, 9, 3, 9]",
  ],
};

for (const [name, [like, axes, ops, shape]] of Object.entries(cases)) {
  Deno.test(`slice_like with ${name} becomes a StridedSlice that follows the sizes`, () => {
    const graph = buildAndRewrite(like, axes);
    assert.equal(listOpNames(graph), ops);
    assertTensor(infer(graph).bind(SIZES), "y", shape);
  });
}

Deno.test("a graph of fixed sizes stays right when its inputs are resized afterwards", () => {
  const graph = buildAndRewrite([1, 1, 3, 4], [2, 3], [1, 8, 16, 16]);
  graph.setShape("like", [1, 1, "h", "w"]);
  assertTensor(infer(graph, { assume: ["h <= 16", "w <= 16"] }), "y", "[1, 8, h, w]");
});

Deno.test("slice_like on an input of unknown rank is left", () => {
  assert.equal(listOpNames(buildAndRewrite([2, 3], [0], null)), "slice_like");
  assert.equal(listOpNames(buildAndRewrite(null, [1])), "slice_like");
});
