import assert from "node:assert/strict";
import { parseCondition } from "../../../lib/formula/mod.ts";
import { mapDims } from "../../../lib/dim/mod.ts";
import { decide, formatNearestSizes, InputError, nearestSizes, validSizes } from "../../../mod.ts";
import { fc, forAll } from "../../fast_check.ts";
import { inferWithConstraints } from "../support.ts";

const inferUnet = () =>
  inferWithConstraints(["N", "H", "W"], ["mod(H, 16) == 0", "mod(W, 16) == 0", "H >= 16"]);

Deno.test("the nearest sizes lie below and above, and valid ones stay", () => {
  const near = nearestSizes(inferUnet(), { N: 2, H: 500, W: 64 });
  assert.deepEqual([near.below, near.above], [{ N: 2, H: 496, W: 64 }, { N: 2, H: 512, W: 64 }]);
  assert.match(formatNearestSizes(near), /H = 496 below; H = 512 above/);
  assert.equal(nearestSizes(inferUnet(), { H: 512 }).valid, true);
  assert.equal(nearestSizes(inferUnet(), { H: 3 }).below, null);
});

Deno.test("where sizes must move in opposite directions there is still a nearest", () => {
  const { below, above, nearest } = nearestSizes(inferWithConstraints(["a", "b"], ["a >= 9", "b <= 4"]), {
    a: 2,
    b: 7,
  });
  assert.deepEqual([below, above, nearest], [null, null, { a: 9, b: 4 }]);
});

Deno.test("a linear relation is settled however far off the sizes are", () => {
  const near = nearestSizes(inferWithConstraints(["p", "s", "t"], ["t == p + s"]), { p: 5, s: 3, t: 100000 });
  assert.deepEqual([near.below, near.above, near.complete], [{ p: 5, s: 3, t: 8 }, {
    p: 5,
    s: 99995,
    t: 100000,
  }, true]);
});

Deno.test("a size of 0 that works is kept", () => {
  const near = nearestSizes(inferWithConstraints(["past", "seq"], ["past + seq <= 64"]), {
    past: 0,
    seq: 70,
  });
  assert.deepEqual(near.below, { past: 0, seq: 64 });
});

Deno.test("a misspelt symbol gets the nearest name", () => {
  assert.throws(
    () => nearestSizes(inferUnet(), { h: 5 }),
    (e) => e instanceof InputError && /"H"/.test(e.message),
  );
});

Deno.test("a symbol that is bound cannot be asked about", () => {
  assert.throws(() => nearestSizes(inferUnet().bind({ H: 64 }), { H: 500 }), /H: it is bound to 64/);
});

Deno.test("a search that reaches its limit says so", () => {
  const near = nearestSizes(inferWithConstraints(["a", "b"], ["a^2 == 2*b^2"]), { a: 5, b: 5 });
  assert.deepEqual([near.above, near.complete], [null, false]);
  assert.match(formatNearestSizes(near), /limit/);
});

Deno.test("a binding error names the constraint and its node, and suggests sizes", () => {
  assert.throws(
    () => inferUnet().bind({ H: 500, W: 64 }),
    /"n0" needs mod\(H, 16\) == 0.*H = 496 below; H = 512 above/s,
  );
  assert.throws(() => inferUnet().tryBind({ H: 500 }), (error) => !/496/.test(error.message));
});

const RELATIONS = [
  "a + b <= 20",
  "a == 2*b or b == 1",
  "floor(a/2)*floor(b/3) == 12",
  "mod(a*b, 6) == 0",
  "mod(a, 4) == 1",
  "a >= b + 3",
  "2*a + 3*b == 47",
  "3*a >= 2*b + 20",
  "mod(a + b, 5) != 0",
  "min(a, 9) == b",
];
const GRID = Array.from({ length: 30 * 30 }, (_, i) => ({ a: 1 + i % 30, b: 1 + Math.floor(i / 30) }));

Deno.test("under random relations the nearest sizes are as near as any on the grid", () => {
  const size = fc.integer({ min: 1, max: 30 });
  return forAll(fc.tuple(fc.subarray(RELATIONS, { maxLength: 3 }), size, size), 60, ([texts, a, b]) => {
    const conditions = texts.map((text) => parseCondition(text));
    const valid = GRID.filter((point) =>
      conditions.every((c) => decide(mapDims(c, (e) => e.substitute(point))))
    );
    const near = nearestSizes(inferWithConstraints(["a", "b"], ["a <= 30", "b <= 30", ...texts]), { a, b });
    const distance = (point) => point ? Math.abs(point.a - a) + Math.abs(point.b - b) : Infinity;
    const sides = {
      below: (p) => p.a <= a && p.b <= b,
      above: (p) => p.a >= a && p.b >= b,
      nearest: () => true,
    };
    assert(near.complete);
    for (const [side, isOnSide] of Object.entries(sides)) {
      assert.equal(distance(near[side]), Math.min(...valid.filter(isOnSide).map(distance)), side);
      assert(!near[side] || valid.some((p) => p.a === near[side].a && p.b === near[side].b), side);
    }
  });
});

Deno.test("the constraints that the requested sizes violate are named, in their short form", () => {
  const { broken } = nearestSizes(inferUnet(), { H: 500, W: 64 });
  assert.deepEqual(broken.map(({ text }) => text), ["H is a multiple of 16"]);
});

Deno.test("a size that works only beside an empty axis is not refused", () => {
  const decoder = inferWithConstraints(["past", "seq"], ["seq >= 1", "past + seq <= 64"]);
  assert.equal(formatNearestSizes(nearestSizes(decoder, { seq: 64 })), "seq = 64 works (with past = 0).");
  assert.deepEqual(nearestSizes(decoder, { seq: 70 }).below, { seq: 64, past: 0 });
  assert.deepEqual(nearestSizes(decoder, { past: 70 }).below, { past: 63 });
});

Deno.test("along a linear relation the symbol with the largest coefficient changes", () => {
  const near = nearestSizes(inferWithConstraints(["a", "b", "t"], ["t >= a + 4*b"]), {
    a: 5000,
    b: 5000,
    t: 9000,
  });
  assert.deepEqual([near.nearest, near.complete], [{ a: 5000, b: 1000, t: 9000 }, true]);
});

Deno.test("under random relations the constraints allow exactly the sizes that the nodes do", () =>
  forAll(fc.subarray(RELATIONS, { maxLength: 4 }), 40, (texts) => {
    const allowed = (formulas) => {
      const conditions = formulas.map((text) => parseCondition(text));
      return GRID.filter((point) => conditions.every((c) => decide(mapDims(c, (e) => e.substitute(point)))));
    };
    const { status, rules } = validSizes(inferWithConstraints(["a", "b"], texts));
    assert.deepEqual(status === "none" ? [] : allowed(rules.map(({ formula }) => formula)), allowed(texts));
  }));

Deno.test("alternatives whose common period is too long to hold are still searched", () => {
  const inference = inferWithConstraints(["H", "W"], ["mod(H, 97) == 0 or mod(H, 101) == 0 or H == W + 7"]);
  const { below, above } = nearestSizes(inference, { H: 500, W: 3 });
  assert.deepEqual([below, above], [{ H: 485, W: 3 }, { H: 505, W: 3 }]);
});
