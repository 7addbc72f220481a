import assert from "node:assert/strict";
import { AssumptionSet } from "../../lib/dim/mod.ts";
import { hasSampleWithSign } from "../../lib/dim/simplify/sample.ts";
import { dim, parseCondition } from "../../lib/formula/mod.ts";

function hasNegativeSample(formula, ...conditions) {
  const facts = new AssumptionSet(), e = dim(formula);
  for (const condition of conditions) facts.assume(parseCondition(condition));
  return hasSampleWithSign(e, -1, facts, facts.getRelations(e));
}

Deno.test("sampling finds a counterexample under divisibility constraints", () => {
  const conditions = ["H", "W"].flatMap((x) => [`${x} >= 32`, `floor((${x} + 3)/4) == 8*floor(${x}/32)`]);
  assert.equal(hasNegativeSample("127 - floor(H/4)*floor(W/4)", ...conditions), true);
  assert.equal(hasNegativeSample("floor(H/4)*floor(W/4) - 64", ...conditions), false);
});

Deno.test("sampling finds a counterexample at the breakpoint of a constraint", () => {
  const conditions = ["T >= 1", "max(T - 1000000, 0)*(2*T - 2000002) <= floor(T/2000000)"];
  assert.equal(hasNegativeSample("1000000 - T", ...conditions), true);
  assert.equal(hasNegativeSample("1000001 - T", ...conditions), false);
});
