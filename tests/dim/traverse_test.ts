import assert from "node:assert/strict";
import * as algebra from "../../lib/dim/mod.ts";

const { and, collectAtoms, Dim, evaluateCondition, ge, getConjuncts, getLinearForm, not, replaceAtom } =
  algebra;
const H = Dim.symbol("H"), W = Dim.symbol("W");

Deno.test("atoms are collected inner first, and replaced at any depth", () => {
  const e = H.sub(3).max(0).floorDiv(W);
  assert.deepEqual(collectAtoms(e, () => true).map(({ kind }) => kind), [
    "symbol",
    "positivePart",
    "symbol",
    "floor",
  ]);
  assert.equal(`${replaceAtom(e, collectAtoms(e, ({ kind }) => kind === "positivePart")[0], W.mul(2))}`, "2");
});

Deno.test("only a linear dim has a linear form", () => {
  assert.deepEqual(getLinearForm(H.mul(2).sub(W).add(1)), [["H", 2n], ["W", -1n]]);
  assert.equal(getLinearForm(H.mul(W)), undefined);
  assert.equal(getLinearForm(H.floorDiv(2)), undefined);
});

Deno.test("true has no conjuncts, and false is its own", () => {
  assert.deepEqual([true, false].map(getConjuncts), [[], [false]]);
  assert.equal(getConjuncts(and(ge(H, 1), ge(W, 1))).length, 2);
});

Deno.test("a comparison that divides by 0 is false, and so is its negation", () => {
  const condition = ge(H.floorDiv(W), 1);
  assert.equal(evaluateCondition(condition, () => 2), true);
  assert.equal(evaluateCondition(condition, () => 0), false);
  assert.equal(evaluateCondition(not(condition), () => 0), false);
});
