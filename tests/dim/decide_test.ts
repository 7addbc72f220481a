import assert from "node:assert/strict";
import { AssumptionSet, printCondition, simplifyCondition } from "../../lib/dim/mod.ts";
import { parseCondition } from "../../lib/formula/mod.ts";
import { fc, forAll } from "../fast_check.ts";
import {
  type Claim,
  claims,
  evaluateClaim,
  evaluateConditionAt,
  POINTS,
  toCondition,
} from "./random_formulas.ts";

const simplifyText = (text: string) => {
  const open = simplifyCondition(parseCondition(text), AssumptionSet.ALWAYS);
  return typeof open === "boolean" ? open : printCondition(open);
};

Deno.test("parts that decide each other are removed", () => {
  for (
    const [typed, left] of [
      ["x >= 1 or x <= 0", true],
      ["n >= 1 or n == 0", true],
      ["n == 3 or n != 3", true],
      ["a >= b or b >= a", true],
      ["n == 0 and n == 4", false],
      ["n >= 1 or n == 0 and n == 4", "n >= 1"],
      ["a == b and a >= 1 or a == 0", "a == b or a == 0"],
      ["H >= 4 and H >= 32 and W >= 2", "H >= 32 and W >= 2"],
      ["a == b or a == 1 or b == 1", "a == b or a == 1 or b == 1"],
    ] as const
  ) assert.equal(simplifyText(typed), left, typed);
});

Deno.test("a part that keeps a divisor from being 0 stays", () => {
  assert.equal(simplifyText("s >= 1 and s*floor(H/s) >= 1"), "s >= 1 and s*floor(H/s) >= 1");
});

Deno.test("a simplified condition keeps its truth", async () => {
  const bounds = fc.tuple(
    fc.constantFrom("==", "!=", ">=", "<="),
    fc.constantFrom("H", "W"),
    fc.oneof(fc.bigInt(0n, 4n), fc.constant("W")),
  );
  const joined = (parts: fc.Arbitrary<Claim>) =>
    fc.record({
      op: fc.constantFrom("and", "or", "nand"),
      parts: fc.array(parts, { minLength: 2, maxLength: 3 }),
    });
  await forAll(joined(fc.oneof(bounds, claims, joined(bounds))), 400, (claim) => {
    const open = simplifyCondition(toCondition(claim), AssumptionSet.ALWAYS);
    for (const point of POINTS) {
      const truth = evaluateClaim(claim, point);
      if (truth !== undefined) assert.equal(evaluateConditionAt(open, point), truth);
    }
  });
});
