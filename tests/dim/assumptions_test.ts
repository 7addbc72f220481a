import assert from "node:assert/strict";
import {
  AssumptionSet,
  decide,
  Dim,
  divisible,
  eq,
  ge,
  getMonotonicity,
  implies,
  le,
  not,
} from "../../lib/dim/mod.ts";
import { fc, forAll } from "../fast_check.ts";
import {
  anyFormula,
  assertAgrees,
  type Claim,
  claims,
  evaluateClaim,
  evaluateFormula,
  type Point,
  POINTS,
  points,
  toCondition,
  toDim,
} from "./random_formulas.ts";

const premises = fc.tuple(points, fc.array(claims, { minLength: 1, maxLength: 4 }));

/** Assumes each claim or its opposite, whichever holds at the witness; also gives the points that fit. */
function assumeAtWitness([witness, assumed]: [Point, Claim[]]): [AssumptionSet, Point[]] {
  const facts = new AssumptionSet();
  for (const claim of assumed) {
    const truth = evaluateClaim(claim, witness), condition = toCondition(claim);
    fc.pre(truth !== undefined);
    assert.ok(facts.assume(truth ? condition : not(condition)), "facts that hold at a point were refused");
  }
  const fits = (point: Point) =>
    assumed.every((claim) => evaluateClaim(claim, point) === evaluateClaim(claim, witness));
  return [facts, [witness, ...POINTS.filter(fits)]];
}

Deno.test("simplification, bounds, values and monotonicity are right wherever the facts hold", async () => {
  await forAll(fc.tuple(premises, anyFormula), 300, ([premise, formula]) => {
    const [facts, allowed] = assumeAtWitness(premise), e = toDim(formula);
    const valid = allowed.filter((point) => evaluateFormula(formula, point) !== undefined);
    fc.pre(valid.length > 0);
    assertAgrees(facts.simplify(e), formula, valid);
    const { min, max } = facts.computeBounds(e),
      only = facts.getConstantValue(e),
      direction = getMonotonicity(e, "H", facts);
    for (const point of valid) {
      const value = evaluateFormula(formula, point)!;
      assert.ok(min <= value && value <= max, `${e} = ${value} is outside [${min}, ${max}]`);
      assert.equal(BigInt(only ?? value), value);
      const next = valid.find(({ H, W, s }) => H! > point.H! && W === point.W && s === point.s);
      if (next && direction !== undefined) {
        assert.ok([0, direction].includes(Math.sign(Number(evaluateFormula(formula, next)! - value))));
      }
    }
  });
});

Deno.test("a decision under facts is right wherever they hold", async () => {
  await forAll(fc.tuple(premises, claims, claims), 300, ([premise, claim, further]) => {
    const [facts, allowed] = assumeAtWitness(premise);
    const valid = allowed.filter((point) =>
      evaluateClaim(claim, point) !== undefined && evaluateClaim(further, point) !== undefined
    );
    fc.pre(valid.length > 0);
    const decision = decide(toCondition(claim), facts),
      follows = implies(toCondition(further), toCondition(claim), facts);
    for (const point of valid) {
      assert.equal(decision ?? evaluateClaim(claim, point), evaluateClaim(claim, point));
      if (follows && evaluateClaim(further, point)) assert.ok(evaluateClaim(claim, point));
    }
  });
});

Deno.test("no bound is proved that a point breaks by 1", async () => {
  await forAll(fc.tuple(premises, anyFormula), 300, ([premise, formula]) => {
    const [facts, allowed] = assumeAtWitness(premise), e = toDim(formula);
    const values = allowed.flatMap((point) => evaluateFormula(formula, point) ?? []).sort((a, b) =>
      Number(a - b)
    );
    fc.pre(values.length > 0);
    assert.notEqual(e.is(">", values[0]!, facts), true);
    assert.notEqual(e.is("<", values.at(-1)!, facts), true);
    assert.notEqual(e.is("==", values[0]!, facts), false);
  });
});

Deno.test("facts narrow a symbol, and a child's do not affect its parent", () => {
  const H = Dim.symbol("H"), facts = new AssumptionSet(), child = facts.createChild();
  assert.ok(facts.assume(ge(H, 1)) && child.assume(divisible(H, 16)) && child.assume(le(H, 100)));
  assert.deepEqual(child.getRange("H"), { min: 16, max: 96, stride: 16 });
  assert.deepEqual(facts.getRange("H"), { min: 1, max: Infinity, stride: 1 });
  assert.ok(child.simplify(H.ceilDiv(16).mul(16)).structurallyEquals(H));
  assert.equal(child.assume(le(H, 15)), false);
});

Deno.test("facts that make a divisor 0 leave its division as it is", () => {
  const H = Dim.symbol("H"), facts = new AssumptionSet(), e = Dim.symbol("W").floorDiv(H.floorDiv(2));
  facts.assume(le(H, 1));
  assert.ok(facts.simplify(e).structurallyEquals(e));
});

Deno.test("what is known of a symbol is known of all that equal it, however many", () => {
  const sizes = Array.from({ length: 100 }, (_, i) => Dim.symbol(`a${i}`)), facts = new AssumptionSet();
  const W = Dim.symbol("W"), first = sizes[0]!, last = sizes.at(-1)!;
  assert.ok(facts.assume(ge(last, W.add(3))) && facts.assume(divisible(sizes[50]!, 4)));
  for (let i = 1; i < sizes.length; i++) assert.ok(facts.assume(eq(sizes[i]!, sizes[i - 1]!)));
  assert.equal(first.is("==", last, facts), true);
  assert.equal(first.is(">", W, facts), true);
  assert.equal(first.mul(W).is("==", last.mul(W), facts), true);
  assert.equal(facts.getRange("a7").stride, 4);
  assert.ok(
    facts.simplify(last.add(W).add(1)).structurallyEquals(last.add(W).add(1)),
    "folding keeps each symbol's own name",
  );
  assert.equal(facts.assume(eq(first, last.add(1))), false);
});

Deno.test("equal symbols, in a parent or a child, keep decisions right", async () => {
  const equality = fc.constantFrom<Claim>(["==", "H", "W"], ["==", "s", "W"], ["==", "H", "s"]);
  const given = fc.tuple(
    fc.array(fc.oneof(equality, claims), { minLength: 2, maxLength: 4 }),
    fc.bigInt(0n, 9n),
    claims,
  );
  await forAll(given, 300, ([assumed, size, claim]) => {
    const witness = { H: size, W: size, s: size }, [facts] = assumeAtWitness([witness, assumed.slice(1)]);
    const child = facts.createChild(), truth = evaluateClaim(claim, witness);
    fc.pre(truth !== undefined && evaluateClaim(assumed[0]!, witness) === true);
    assert.ok(child.assume(toCondition(assumed[0]!)));
    for (const known of [facts, child]) assert.equal(decide(toCondition(claim), known) ?? truth, truth);
  });
});

Deno.test("a bound on the largest of some sizes is a bound on each", () => {
  const [a, b, c] = [..."abc"].map(Dim.symbol), facts = new AssumptionSet();
  facts.assume(le(a!.max(b!).max(c!), 8));
  assert.deepEqual([..."abc"].map((name) => facts.getRange(name).max), [8, 8, 8]);
});

Deno.test("a max both inside and beside a floor is split a finite number of times", () => {
  const H = Dim.symbol("H"), e = H.floorDiv(2).add(Dim.symbol("W")).min(1).mod(-2);
  assert.ok([-1, undefined].includes(getMonotonicity(e, "H", AssumptionSet.ALWAYS)));
});
