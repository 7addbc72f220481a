import assert from "node:assert/strict";
import {
  dim,
  formatSolution,
  Graph,
  infer,
  largestSize,
  onnx,
  simplifiedSizes,
  solve,
} from "../../../mod.ts";
import { inferWithConstraints, summarizeConstraints } from "../support.ts";

function inferConv(k, attrs) {
  const g = new Graph();
  g.add(onnx.Conv, [g.input("x", ["N", 3, "H"]), g.weight("w", [8, 3, k])], attrs, { name: "y" });
  return infer(g);
}

Deno.test("all the input sizes that give a shape are found, from text or a list", () => {
  const inference = inferConv(1, { strides: [32] });
  for (const expected of ["N,8,7", "[?, ?, 7]", [null, "?", 7]]) {
    assert.deepEqual(summarizeConstraints(solve(inference, { y: expected }).rules), [
      "H is from 193 to 224 @ ",
    ]);
  }
});

Deno.test("the padding that keeps a size is a number, or a formula in the kernel", () => {
  const same = (k, attrs) =>
    solve(inferConv(k, { pads: ["p", "p"], ...attrs }), { y: "N,8,H" }, { for: ["p"] });
  assert.deepEqual(summarizeConstraints(same(5).rules), ["p is 2 @ "]);
  assert.match(formatSolution(same("k")), /^p = \(k - 1\)\/2, where k is odd/m);
  assert.match(formatSolution(same(3, { dilations: ["d"] })), /^p = d$/m);
  assert.equal(same(4).status, "none");
});

Deno.test("under a stride the padding is a range, whose formulas are exact", () => {
  const inference = inferConv("k", { pads: ["p", "p"], strides: [3] });
  const [{ min, max }] = solve(inference, { y: "N,8,10" }).formulas;
  for (let H = 1; H < 30; H++) {
    for (let p = 0; p < 20; p++) {
      const at = { H, p, k: 4 }, isInRange = dim(min).evaluate(at) <= p && p <= dim(max).evaluate(at);
      assert.equal(isInRange, inference.of("y").at(2).evaluate(at) === 10);
    }
  }
});

Deno.test("if no size gives the shape, the conflicting constraints are named", () => {
  assert.match(
    formatSolution(solve(inferConv(1, {}), { y: "N,9,7" })),
    /axis 1 of "y" is 8, and 9 is expected/,
  );
  const { conflict } = solve(inferWithConstraints(["H"], ["H >= 3", "mod(H, 16) == 0"]), { n1: "500," });
  assert.deepEqual(conflict.map(({ nodes }) => nodes[0]?.name), ["n1", undefined]);
});

Deno.test("a wrong rank, tensor or symbol is refused with the cause", () => {
  assert.throws(() => solve(inferConv(1, {}), { y: "8,7" }), /has 3 axes, not 2/);
  assert.throws(() => solve(inferConv(1, {}), { z: "8,7" }), /Cannot find "z": the graph has no such tensor/);
  assert.throws(() => solve(inferConv(1, {}), { y: "B,8,7" }), /"B".*\? stands for any size/);
});

Deno.test("a size that depends on data is solved only conditionally", () => {
  const g = new Graph();
  g.add(onnx.NonZero, [g.input("x", ["n"])], {}, { name: "y" });
  const { status, open } = solve(infer(g), { y: [1, 5] });
  assert.deepEqual([status, open.length], ["conditional", 1]);
});

Deno.test("the largest size within a budget is a valid one", () => {
  const inference = inferWithConstraints(["N", "seq"], ["mod(seq, 16) == 0"]),
    largest = (inference, symbol, ...limit) => largestSize(inference, symbol, [limit]).size;
  assert.equal(largest(inference.bind({ N: 2 }), "seq", "N*seq^2 + 100", 2_000_100), 992);
  assert.equal(largest(inference, "seq", "N*seq", 2n ** 40n + 15n), 2 ** 40);
  assert.partialDeepStrictEqual(largestSize(inference, "seq", [["seq", 15]]), {
    size: null,
    unbounded: false,
    complete: true,
  });
  assert.partialDeepStrictEqual(largestSize(inference, "seq", [["N", 15]]), {
    size: null,
    unbounded: true,
    complete: true,
  });
  assert.equal(largestSize(inference, "seq", [["seq", 1000], ["3*seq", 1000]]).size, 320);
  assert.equal(largest(inferWithConstraints(["past", "seq"], ["past + seq <= 64"]), "seq", "seq", 1e9), 63);
});

Deno.test("sizes read shorter under the constraints, and only under them", () => {
  const { format } = simplifiedSizes(
    inferWithConstraints(["H", "W", "T"], ["mod(H, 16) == 0", "mod(W, 4) == 1", "T <= 64"]),
  );
  const shown = [
    "2*floor(H/16)",
    "16*floor(H/16)",
    "ceil(H/8)",
    "floor(H/32)",
    "4*floor(W/4) + 1",
    "min(T, 64)",
    "floor(T/2)",
  ];
  assert.deepEqual(shown.map((text) => format(dim(text))), [
    "H/8",
    "H",
    "H/8",
    "floor(H/32)",
    "W",
    "T",
    "floor(T/2)",
  ]);
});

Deno.test("a shape that only an empty axis gives is found", () => {
  const g = new Graph();
  g.add(onnx.Concat, [g.input("cache", ["past"]), g.input("x", ["seq"])], { axis: 0 }, { name: "y" });
  g.add(onnx.Gather, ["x", g.constant([0])]);
  const { status, example } = solve(infer(g), { y: [1] });
  assert.deepEqual([status, example], ["some", { past: 0, seq: 1 }]);
});

Deno.test("a target is not attributed to a node, and bounds from both make one range", () => {
  const even = inferWithConstraints(["H"], ["mod(H, 16) == 0"]);
  assert.deepEqual(summarizeConstraints(solve(even, { n0: [48] }).rules), ["H is 48 @ "]);
  assert.deepEqual(summarizeConstraints(solve(inferConv(5, { strides: [4] }), { y: "N,8,1" }).rules), [
    "H is from 5 to 8 @ ",
  ]);
});

Deno.test("a largest size that cannot be settled still gives one that fits", () => {
  const inference = inferWithConstraints(["H"], ["mod(H, 97) == 0", "mod(H, 101) == 0"]);
  const { size, status, complete } = largestSize(inference, "H", []);
  assert.deepEqual([size > 0, size % 9797, status, complete], [true, 0, "lower-bound", false]);
});
