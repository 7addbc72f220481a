import assert from "node:assert/strict";
import { InputError, LimitError, ShapeError } from "../../lib/base/mod.ts";
import {
  AssumptionSet,
  computePeriodicity,
  decide,
  Dim,
  getMonotonicity,
  indicator,
} from "../../lib/dim/mod.ts";
import { fc, forAll } from "../fast_check.ts";
import {
  anyFormula,
  assertAgrees,
  claims,
  evaluateClaim,
  evaluateConditionAt,
  evaluateDim,
  evaluateFormula,
  type Formula,
  formulas,
  POINTS,
  toCondition,
  toDim,
} from "./random_formulas.ts";

const H = Dim.symbol("H"), s = Dim.symbol("s");

Deno.test("every operation agrees with plain evaluation", async () => {
  await forAll(anyFormula, 500, (formula) => assertAgrees(toDim(formula), formula));
});

Deno.test("substituting a formula agrees with plain evaluation", async () => {
  await forAll(fc.tuple(formulas(3), formulas(1)), 200, ([formula, replacement]) => {
    const replace = (part: Formula): Formula =>
      typeof part === "object"
        ? [part[0], replace(part[1]), replace(part[2])]
        : part === "H"
        ? replacement
        : part;
    const valid = POINTS.filter((point) =>
      (evaluateFormula(replacement, point) ?? -1n) >= 0n &&
      evaluateFormula(replace(formula), point) !== undefined
    );
    fc.pre(valid.length > 0);
    assertAgrees(toDim(formula).substitute({ H: toDim(replacement) }), replace(formula), valid);
  });
});

Deno.test("a condition, its decision and its indicator agree with plain evaluation", async () => {
  await forAll(claims, 300, (claim) => {
    const condition = toCondition(claim), decision = decide(condition), flag = indicator(condition);
    for (const point of POINTS) {
      const truth = evaluateClaim(claim, point);
      if (truth === undefined) continue;
      assert.equal(evaluateConditionAt(condition, point), truth);
      assert.equal(decision ?? truth, truth);
      assert.equal(evaluateDim(flag, point), BigInt(truth));
    }
  });
});

Deno.test("a period and a direction hold at every point", async () => {
  await forAll(anyFormula, 300, (formula) => {
    const e = toDim(formula),
      growth = computePeriodicity(e, "H"),
      direction = getMonotonicity(e, "H", AssumptionSet.ALWAYS);
    for (const point of POINTS) {
      const change = (by: bigint) => {
        const here = evaluateFormula(formula, point),
          there = evaluateFormula(formula, { ...point, H: point.H! + by });
        return here === undefined || there === undefined ? undefined : there - here;
      };
      if (growth) assert.equal(change(growth.period) ?? growth.step, growth.step);
      if (direction !== undefined) assert.ok([0, direction].includes(Math.sign(Number(change(1n) ?? 0n))));
    }
  });
});

Deno.test("a proof that grows too large is given up, and the operation goes on", () => {
  const top: Formula = ["ceilDiv", ["min", ["add", "H", 1n], 2n], ["floorDiv", "H", 2n]];
  const cells: Formula = ["mul", ["floorDiv", 31n, "H"], ["ceilDiv", "W", "s"]];
  const formula: Formula = ["ceilDiv", top, [
    "floorDiv",
    ["min", ["add", "H", "H"], ["mod", 31n, "H"]],
    cells,
  ]];
  const valid = [{ H: 16n, W: 1n, s: 1n }, { H: 20n, W: 7n, s: 2n }];
  assertAgrees(toDim(formula), formula, valid);
});

Deno.test("a stack of strided layers is one floor", () => {
  const halve = (e: Dim) => e.sub(1).floorDiv(2).add(1);
  assert.ok([1, 2, 3, 4, 5].reduce(halve, H).structurallyEquals(H.ceilDiv(32)));
});

Deno.test("what holds only from 1 is not used at 0", () => {
  assert.equal(H.sub(1).max(0).evaluate({ H: 0 }), 0);
  assert.equal(H.max(1).equals(H), false);
  assert.equal(H.is(">=", 1), undefined);
});

Deno.test("integers past 2^53 are exact, and are never handed out rounded", () => {
  const huge = H.add(2n ** 63n - 1n);
  assert.ok(huge.sub(2n ** 63n).equals(H.sub(1)));
  assert.throws(() => huge.evaluate({ H: 0 }), LimitError);
});

Deno.test("evaluation refuses a missing or impossible size, and a divisor of 0", () => {
  for (const bindings of [{}, { H: -1 }, { H: 1.5 }] as Record<string, number>[]) {
    assert.throws(() => H.evaluate(bindings), InputError);
  }
  assert.throws(() => H.floorDiv(s).evaluate({ H: 1, s: 0 }), ShapeError);
});

Deno.test("an integer that keeps squaring itself is refused", () => {
  assert.throws(() => Array.from({ length: 12 }).reduce<Dim>((e) => e.mul(e), Dim.of(3)), LimitError);
});

Deno.test("the largest or smallest of many sizes grows by one link for each, in any order", () => {
  for (const names of ["abcdefghijklmnop", "ponmlkjihgfedcba", "hajbpcodnemflgki"]) {
    for (const kind of ["min", "max"] as const) {
      const e = [...names].map(Dim.symbol).reduce((a, b) => a[kind](b));
      assert.ok(e.complexity < 7 * names.length);
      assert.match(String(e), new RegExp(`^${kind}\\((\\w, ){15}\\w\\)$`));
    }
  }
});

Deno.test("arithmetic on numbers stays exact past 2^53", () => {
  const most = Dim.of(Number.MAX_SAFE_INTEGER);
  assert.deepEqual(
    [most.add(2), most.neg().sub(2), most.mul(3), Dim.of(-3).mul(0)].map(String),
    ["9007199254740993", "-9007199254740993", "27021597764222973", "0"],
  );
});
