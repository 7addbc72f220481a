import assert from "node:assert/strict";
import * as s from "../../../mod.ts";
import { inferWithConstraints, summarizeConstraints } from "../../analysis/support.ts";

Deno.test("a doubled quotient reads as the finer one where the constraints make them equal, and only there", () => {
  const { format } = s.simplifiedSizes(inferWithConstraints(["H", "W"], ["ceil(H/16) is even"]));
  assert.equal(format(s.dim("2*ceil(H/32)")), "ceil(H/16)");
  assert.equal(format(s.dim("4*ceil(H/32)*ceil(W/32)")), "2*ceil(H/16)*ceil(W/32)");
  assert.equal(format(s.dim("2*ceil(H/16)")), "2*ceil(H/16)");
});

Deno.test("a binding error adds the minimized constraint, unless it already states it", () => {
  const shapes = inferWithConstraints(["H"], ["H is even", "floor(H/2) is even", "H <= 64"]);
  assert.throws(() => shapes.bind({ H: 6 }), /\nIn all, the model needs: H is a multiple of 4\.\nNearest/);
  assert.throws(() => shapes.bind({ H: 68 }), /H <= 64 \(it says so\)\nNearest/);
});

Deno.test("a single size is not attributed to a node that requires only a residue", () => {
  const pinned = inferWithConstraints(["H"], ["H is even", "floor(H/2) == 4"]);
  assert.deepEqual(summarizeConstraints(s.validSizes(pinned).rules), ["H is 8 @ n1,n0"]);
  assert.deepEqual(
    summarizeConstraints(s.solve(inferWithConstraints(["H"], ["H is even"]), { x: "8" }).rules),
    ["H is 8 @ "],
  );
});

Deno.test("where given numbers fail, it is not said that no size at all works", async () => {
  const y = s.layers.pool(new s.Graph().input("x", ["N", 1, 3]), 4);
  assert.match(
    await s.render(s.infer(y.graph), { rename: { N: "B" } }),
    /No size of B works with these inputs\./,
  );
});

Deno.test("a budget that depends on a size with no formula says so, and holds once that is bound", () => {
  const g = new s.Graph(), y = g.add(s.onnx.NonZero, [g.input("x", ["L"])]);
  const shapes = s.infer(g), count = shapes.of(y).at(1), limits = [[count.add(s.dim("L")), 100]];
  const { size, status, maximized } = s.largestSize(shapes, "L", limits);
  assert.deepEqual([size, status, maximized], [50, "lower-bound", ["nonzero_1"]]);
  assert.equal(s.largestSize(shapes.bind({ nonzero_1: 10 }), "L", limits).size, 90);
});

Deno.test("a mask that is computed from sizes costs the same bytes before and after binding", () => {
  const g = new s.Graph(), x = g.input("x", ["N", "L"]);
  g.add(s.onnx.Expand, [g.constant([1]), g.add(s.onnx.Shape, [x])]);
  const [{ bytes }] = s.cost(s.infer(g).bind({ N: 2 })).peak;
  g.setShape(x, [2, 3]);
  assert.equal(s.cost(s.infer(g)).peak[0].bytes.value, bytes.evaluate({ L: 3 }));
});

Deno.test("a size of 1 that a broadcast allows and a relation rules out is not offered", () => {
  const broadcasts = ["H == 1 or H % 4 == 0", "W == 1 or W % 4 == 0"];
  const { rules } = s.validSizes(
    inferWithConstraints(["H", "W"], ["16*ceil(H/4)*ceil(W/4) == H*W", ...broadcasts]),
  );
  assert.deepEqual(rules.map(({ text }) => text), ["H is a multiple of 4", "W is a multiple of 4"]);
});
