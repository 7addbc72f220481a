import assert from "node:assert/strict";
import { evaluateCondition } from "../../lib/dim/mod.ts";
import { parseCondition } from "../../lib/formula/mod.ts";
import { getValidConditions } from "../../lib/analysis/mod.ts";
import { validSizes } from "../../mod.ts";
import { inferWithConstraints } from "../analysis/support.ts";

Deno.test("windows that are padded and never cropped give residues and a minimum for each side", () => {
  const { rules, symbols } = validSizes(inferWithConstraints(["B", "H", "W"], [
    "H >= 8 and W >= 8",
    "16*B*ceil(floor(H/4)/4)*ceil(floor(W/4)/4) == B*floor(H/4)*floor(W/4)",
    "16*ceil(floor(H/8)/4)*ceil(floor(W/8)/4) == floor(H/8)*floor(W/8)",
    "mod(floor(H/4), 2) == 0 and mod(floor(W/4), 2) == 0",
  ]));
  assert.deepEqual(rules.map(({ text }) => text), [
    "H >= 32",
    "H mod 32 is 0 to 3",
    "W >= 32",
    "W mod 32 is 0 to 3",
  ]);
  assert.deepEqual(symbols.W.ranges, [{ min: 32, max: null, modulus: 32, residues: [0, 1, 2, 3] }]);
});

Deno.test("an equation of products is split only where that keeps its solutions", () => {
  const cases = [
    ["49*ceil(H/7)*ceil(W/7) == H*W", true],
    ["H*W == 6*floor(H/2)*floor(W/3) and H >= 2 and W >= 3", true],
    ["(H + 2)*(W + 2) == 16*ceil((H + 2)/4)*ceil((W + 2)/4)", true],
    // Both sides are 0 for H < 4, whatever W is.
    ["4*floor(H/4)*W == 12*floor(H/4)*ceil(W/3)", false],
    // Padding one axis can compensate for cropping the other.
    ["16*ceil(H/4)*floor((W + 4)/4) == H*(W + 4)", false],
    ["(H + 1)*W == H*(W + 1)", false],
  ];
  for (const [text, isSplit] of cases) {
    const inference = inferWithConstraints(["H", "W"], [text]), stated = getValidConditions(inference);
    const expected = parseCondition(text);
    assert.equal(validSizes(inference).rules.every(({ symbols }) => symbols.length === 1), isSplit, text);
    for (let H = 1; H <= 30; H++) {
      for (let W = 1; W <= 30; W++) {
        const getValue = (symbol) => ({ H, W })[symbol];
        assert.equal(
          stated.every((rule) => evaluateCondition(rule, getValue)),
          evaluateCondition(expected, getValue),
          text,
        );
      }
    }
  }
});
