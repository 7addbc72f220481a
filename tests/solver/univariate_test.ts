import assert from "node:assert/strict";
import { solveUnivariate } from "../../lib/solver/univariate.ts";
import { toRanges, toRangesUpTo } from "../../lib/solver/ranges.ts";
import { PeriodicSet } from "../../lib/solver/periodic_set.ts";
import { compare, Dim, evaluateExactly } from "../../lib/dim/mod.ts";
import { parseCondition } from "../../lib/formula/mod.ts";
import { fc, forAll } from "../fast_check.ts";

const solveRanges = (text) => toRanges(solveUnivariate("H", parseCondition(text), PeriodicSet.ALL));
const createRange = (min, max, modulus = 1, residues = [0]) => ({ min, max, modulus, residues });
const SIZES = [...Array(260).keys(), ...Array.from({ length: 70 }, (_, i) => 1_000_000 + i)];

Deno.test("a threshold is found however far out it lies", () => {
  assert.deepEqual(solveRanges("floor(H/3) >= 1000000000000"), [createRange(3e12, null)]);
  assert.deepEqual(solveRanges("H <= 9223372036854775807"), [createRange(0, null)]);
  assert.deepEqual(solveRanges("min(H, 5000000) == H"), [createRange(0, 5_000_000)]);
});

Deno.test("residues come with their smallest modulus", () => {
  assert.deepEqual(solveRanges("2*ceil(H/32) == ceil(H/16)"), [
    createRange(0, null, 32, [0, ...Array.from({ length: 15 }, (_, i) => 17 + i)]),
  ]);
  assert.deepEqual(solveRanges("mod(H, 12) == 0 or mod(H, 12) == 6"), [createRange(0, null, 6, [0])]);
});

Deno.test("products of the symbol are solved on both sides of each root", () => {
  assert.deepEqual(solveRanges("(H - 1000)*(H - 70000) >= 0"), [
    createRange(0, 1000),
    createRange(70000, null),
  ]);
  assert.deepEqual(solveRanges("floor(H/16)^2 == 196"), [createRange(224, 239)]);
});

Deno.test("a symbol may be a divisor, and 0 then fails", () => {
  assert.deepEqual(solveRanges("mod(12, H) == 0"), [
    createRange(1, 4),
    createRange(6, 6),
    createRange(12, 12),
  ]);
});

Deno.test("a period past the limit is left unsolved rather than guessed", () => {
  assert.equal(solveUnivariate("H", parseCondition("mod(H, 1000003) == 5"), PeriodicSet.ALL), undefined);
});

const { formula } = fc.letrec((tie) => ({
  formula: fc.oneof(
    { maxDepth: 4, depthSize: "large" },
    fc.integer({ min: -40, max: 40 }).map((n) => Dim.symbol("H").add(n)),
    fc.integer({ min: 0, max: 40 }).map(Dim.of),
    fc.tuple(
      tie("formula"),
      fc.constantFrom("floorDiv", "ceilDiv", "mod", "mul"),
      fc.integer({ min: 2, max: 6 }),
    )
      .map(([a, op, n]) => a[op](n)),
    fc.tuple(tie("formula"), fc.constantFrom("add", "sub", "min", "max", "mul"), tie("formula"))
      .map(([a, op, b]) => a[op](b)),
    fc.tuple(fc.integer({ min: 1, max: 90 }), tie("formula")).map(([n, d]) => Dim.of(n).floorDiv(d.max(1))),
  ),
}));

Deno.test("the solutions of random comparisons, and their ranges, are those that evaluation finds", async () => {
  let solvedCount = 0, count = 0;
  await forAll(fc.tuple(formula, fc.constantFrom("==", "!=", ">="), formula), 300, ([a, op, b]) => {
    const set = solveUnivariate("H", compare(a, op, b), PeriodicSet.ALL);
    count++;
    if (!set) return;
    solvedCount++;
    const ranges = toRangesUpTo(set, 24);
    for (const H of SIZES) {
      const holds = compare(evaluateExactly(a, () => BigInt(H)), op, evaluateExactly(b, () => BigInt(H)));
      const inRanges = ranges?.filter(({ min, max, modulus, residues }) =>
        H >= min && H <= (max ?? H) && residues.includes(H % modulus)
      );
      assert.deepEqual([set.has(H), inRanges?.length ?? +holds], [holds, +holds], `${a} ${op} ${b} at ${H}`);
    }
  });
  assert(solvedCount > 0.95 * count, `${solvedCount} of ${count} were solved`);
});

const sets = fc.array(
  fc.tuple(fc.nat(60), fc.option(fc.nat(90)), fc.integer({ min: 1, max: 6 }), fc.nat(5)),
  {
    maxLength: 3,
  },
).map((parts) =>
  parts.reduce(
    (set, [min, max, m, r]) => set.or(PeriodicSet.between(min, max ?? Infinity, m, [r % m])),
    PeriodicSet.NONE,
  )
);

Deno.test("sets combine, and find neighbours, as lists of their members do", () =>
  forAll(fc.tuple(sets, sets, fc.nat(100)), 200, ([a, b, x]) => {
    const members = SIZES.filter((size) => a.has(size));
    assert.deepEqual(SIZES.filter((size) => a.and(b).has(size)), members.filter((size) => b.has(size)));
    assert.deepEqual(SIZES.filter((size) => a.without(b).has(size)), members.filter((size) => !b.has(size)));
    assert.equal(a.atLeast(x), members.find((size) => size >= x));
    assert.equal(a.atMost(x), members.findLast((size) => size <= x));
  }));
