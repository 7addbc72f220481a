import assert from "node:assert/strict";
import { Dim, fromAst, printCondition, toAst } from "../../lib/dim/mod.ts";
import { dim, parseCondition } from "../../lib/formula/mod.ts";
import { forAll } from "../fast_check.ts";
import {
  anyFormula,
  assertAgrees,
  claims,
  evaluateClaim,
  evaluateConditionAt,
  POINTS,
  toCondition,
  toDim,
} from "./random_formulas.ts";

Deno.test("a formula that is already short is printed as it was typed", () => {
  for (
    const text of [
      "floor((H + 2*p - k)/s) + 1",
      "floor((H + 2*p - d*(k - 1) - 1)/s) + 1",
      "floor((H - k)/2) + 1",
      "floor((W - H)/s)",
      "floor(3*H/2)",
      "floor(H/(s*t))",
      "min(S, 128)",
      "max(a, b, c, d)",
      "min(max(H, 4), 10)",
      "N*min(S, 128) + 1",
      "mod(-H, 8)",
      "mod(floor(H/4), 7)",
      "N*mod(H + 1, a + b)",
      "N*(past + seq)",
      "y*(5 - x)",
      "(H + 1)^2*(W + 1)^2",
      "(floor(H/4) - 1)*(floor(W/4) - 1) + (floor(H/8) - 1)*(floor(W/8) - 1)",
      "N*C*H*W",
      "batch_size*a*heads",
      "128*N*(seq^2 + 136*seq + 8)",
      "H*W + 68*H + 68*W + 8",
      "3*(H + 2)*(W + 2) + 5",
      "(floor(H/16) - 1)^2 + 1",
      "min(3*x, 100) + min(12*x, 100) + min(48*x, 100) + min(3*y, 100)",
      "-H",
      "9223372036854775807",
    ]
  ) assert.equal(String(dim(text)), text);
});

Deno.test("a constant goes into a floor that has one", () => {
  assert.equal(String(dim("floor((samples - 400)/320) + 1")), "floor((samples - 80)/320)");
});

Deno.test("floors in one symbol that add up to one floor are printed as that", () => {
  assert.equal(String(dim("2*(floor((7H + 4*ceil(H/4))/8) - floor(7H/8)) + 1")), "2*floor((H + 7)/8) + 1");
  assert.equal(String(dim("floor(H/3) + floor((H + 1)/3) + floor((H + 2)/3)")), "H");
});

Deno.test("a comparison is printed in its shortest arrangement", () => {
  for (
    const [typed, printed] of [
      ["16*floor(H/16) == H", "mod(H, 16) == 0"],
      ["H + 2p - k >= 0", "H + 2*p >= k"],
      ["H - 3 > 0", "H >= 4"],
      ["floor((H + 33)/16) >= 3", "H >= 15"],
      ["3*ceil(H/2) <= 10", "H <= 6"],
      ["S == min(S, 64)", "S <= 64"],
      ["floor(H/8) == 2*floor(H/16)", "mod(floor(H/8), 2) == 0"],
      ["2*ceil(H/32) == ceil(H/16)", "mod(floor((H + 15)/16), 2) == 0"],
      ["8*floor(H/32) != 0", "H >= 32"],
      ["max(H, W) == H", "H >= W"],
      ["s*floor(4/s) == 4", "mod(4, s) == 0"],
      ["4 >= H", "H <= 4"],
      ["H == 1 or H == W and W != 2", "H == 1 or (H == W and W != 2)"],
      ["1 > 2", "0 == 1"],
    ]
  ) assert.equal(printCondition(parseCondition(typed!)), printed);
});

Deno.test("a printed dim and its tree keep its value", async () => {
  await forAll(anyFormula, 400, (formula) => {
    const e = toDim(formula);
    assertAgrees(fromAst(toAst(e)), formula);
    assertAgrees(dim(String(e)), formula);
  });
});

Deno.test("a printed condition keeps its truth", async () => {
  await forAll(claims, 200, (claim) => {
    const read = parseCondition(printCondition(toCondition(claim)));
    for (const point of POINTS) {
      const truth = evaluateClaim(claim, point);
      if (truth !== undefined) assert.equal(evaluateConditionAt(read, point), truth);
    }
  });
});

Deno.test("a product of a thousand terms is printed as its ten factors", () => {
  const names = [..."abcdefghij"];
  const e = names.reduce((product, name) => product.mul(Dim.symbol(name).add(1)), Dim.of(1));
  assert.equal(String(e), names.map((name) => `(${name} + 1)`).join("*"));
});
