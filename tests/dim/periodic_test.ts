import assert from "node:assert/strict";
import { AssumptionSet, Dim, eq, ge, le } from "../../lib/dim/mod.ts";
import { dim, parseCondition } from "../../lib/formula/mod.ts";
import { fc, forAll } from "../fast_check.ts";
import { assertAgrees, evaluateFormula, type Formula, toDim } from "./random_formulas.ts";

/** Sums of floors in `H`, as strides, windows and padding make them. */
function floorSums(depth: number): fc.Arbitrary<Formula> {
  if (depth === 0) return fc.constant("H");
  const inner = floorSums(depth - 1);
  const operation = (...names: string[]) => fc.constantFrom(...names as "add"[]);
  return fc.oneof(
    fc.tuple(operation("floorDiv", "ceilDiv", "mod"), inner, fc.constantFrom(2n, 2n, 3n, 4n, 6n)),
    fc.tuple(operation("add", "mul"), inner, fc.bigInt(-3n, 3n)),
    fc.tuple(operation("add", "sub"), inner, inner),
  );
}

const sizes = (from: number, count: number) =>
  Array.from({ length: count }, (_, i) => ({ H: BigInt(from + i) }));

Deno.test("a sum of several floors keeps its value over several periods, and at large values", async () => {
  const points = [...sizes(0, 150), ...sizes(2 ** 45, 10)];
  await forAll(floorSums(5), 300, (formula) => assertAgrees(toDim(formula), formula, points));
});

Deno.test("the least value under a range and a remainder is proved, and no larger one", async () => {
  const given = fc.tuple(floorSums(3), floorSums(2), fc.nat(40), fc.nat(90));
  await forAll(given, 300, ([formula, subject, min, width]) => {
    const H = Dim.symbol("H"), facts = new AssumptionSet(), remainder: Formula = ["mod", subject, 3n];
    const expected = evaluateFormula(remainder, { H: BigInt(min) })!;
    for (const fact of [ge(H, min), le(H, min + width), eq(toDim(remainder), expected)]) {
      assert.ok(facts.assume(fact));
    }
    const least = sizes(min, width + 1).filter((point) => evaluateFormula(remainder, point) === expected)
      .map((point) => evaluateFormula(formula, point)!).reduce((a, b) => b < a ? b : a);
    assert.equal(toDim(formula).is(">=", least, facts), true);
    assert.notEqual(toDim(formula).is(">", least, facts), true);
  });
});

Deno.test("a chain of convolutions that are padded by hand is one floor in normal form", () => {
  let size = Dim.symbol("H");
  for (const kernel of [3, 3, 5, 3, 5]) {
    const padding = size.ceilDiv(2).sub(1).mul(2).add(kernel).sub(size).max(0);
    const padded = size.add(padding.floorDiv(2)).add(padding.ceilDiv(2));
    size = padded.sub(kernel).floorDiv(2).add(1);
  }
  assert.ok(size.structurallyEquals(dim("ceil(H/32)")));
});

Deno.test("a known remainder does not hide the ones known before it", () => {
  const facts = new AssumptionSet();
  const evens = ["H/8", "H/4", "H/2", "H"].map((size) => parseCondition(`${size} is even`));
  for (const even of evens) facts.assume(even);
  assert.equal(dim("H % 16").is("==", 0, facts), true);
});
