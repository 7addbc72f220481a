import assert from "node:assert/strict";
import { type Dim, type Expression, printExpression } from "../../lib/dim/mod.ts";
import { applyRules } from "../../lib/formula/format/rewrite.ts";
import { RULES } from "../../lib/formula/format/rules.ts";
import { dim, formatCondition, formatDim, parseCondition, simplifyFormula } from "../../lib/formula/mod.ts";
import { parseExpression } from "../../lib/formula/parse/parse_expression.ts";
import { toNode } from "../../lib/formula/shared/math_node.ts";
import { assertAgrees, type Formula, formulas, toDim } from "../dim/random_formulas.ts";
import { fc, forAll } from "../fast_check.ts";

/** For each rule, a formula that it matches, in a random input `x` and constants `a` and `b` of at least 2. */
const MATCHES: Record<keyof typeof RULES, (x: string, a: number, b: number) => string> = {
  exactDivision: (x, a, b) => `floor((${a}*${x} + ${b})/${a}) + mod(${a}*${x} - ${b}, ${a})`,
  quotientProduct: (x, a, b) => `${b}*floor(${a}*${x}/${a})*floor(${b}*W/${b})`,
  constantCeiling: (x, a, b) => `floor((${x} + ${a * b - 1})/${a})`,
  symbolicCeiling: (x, a) => `floor((${x} - 1)/s) + ${a}`,
  negatedFloor: (x, a) => `W - floor(-${x}/${a})`,
  ceilModeWindow: (x, a) => `ceil((${x} + p - max(${a}*k - p - s, 0))/s)`,
  dilatedWindow: (x, a) => `ceil((${x} + ${a}*p - d*(k - 1))/s)`,
  transposedWindow: (x, a, b) => `d*(k - 1) + s*(${x} - 1) - ${a}*p + ${b}`,
  spatialFactors: (_, a, b) => `${a}*H*k^${b}*W`,
};

const inputs = fc.constantFrom("H", "H*W", "floor(H/3)", "max(H, W)", "mod(H, 5)");
const points = fc.record(
  Object.fromEntries(
    [..."HWpksd"].map((name) => [name, fc.integer({ min: +"ksd".includes(name), max: 24 })]),
  ),
);
const exact = (numerator: Dim, divisor: Dim) => numerator.mod(divisor).value === 0;
const evaluate = (e: Expression, point: object) => toNode(e).evaluate({ ...point }) + 0;

for (const [name, createMatch] of Object.entries(MATCHES)) {
  Deno.test(`the rule ${name} matches, and keeps the value without the normal form's check`, async () => {
    const constants = fc.integer({ min: 2, max: 5 });
    await forAll(
      fc.tuple(inputs, constants, constants, fc.array(points, { minLength: 8 })),
      25,
      ([x, a, b, samples]) => {
        const typed = parseExpression(createMatch(x, a, b));
        const before = name === "quotientProduct" ? applyRules(typed, [RULES.exactDivision], exact) : typed;
        const rule = RULES[name as keyof typeof RULES];
        const after = applyRules(before, [{ ...rule, isConditional: true }], exact);
        // The normal form of `max(H, W)` has a `max` of its own, which this rule does not split.
        if (name !== "ceilModeWindow" || x !== "max(H, W)") {
          assert.notEqual(printExpression(after), printExpression(before));
        }
        for (const point of samples) assert.equal(evaluate(after, point), evaluate(typed, point));
      },
    );
  });
}

Deno.test("a user's rule takes precedence, unless it changes the value or does not terminate", () => {
  for (
    const [rule, expected] of [
      ["ceil(n1/n2) -> floor((n1 + n2 - 1)/n2)", "floor((H + 31)/32)"],
      ["floor((n1 + 31)/32) -> floor((n1 - 1)/32) + 1", "floor((H - 1)/32) + 1"],
      ["ceil(n1/n2) -> n1/n2", "ceil(H/32)"],
      ["ceil(n1/n2) -> floor(n1/n2)", "ceil(H/32)"],
      ["n1 -> n1 + n1 - n1", "ceil(H/32)"],
      ["n1 -> sqrt(n1)", "ceil(H/32)"],
      ["n1 -> n1/0", "ceil(H/32)"],
    ]
  ) assert.equal(formatDim("ceil(H/32)", { rules: [rule!] }), expected, rule);
  assert.equal(formatDim("min(H, W)", { rules: ["min(n1, n2, n3) -> n1"] }), "min(H, W)");
  const rules = ["ceil(n1/2) -> floor((n1 + 1)/2)"];
  assert.equal(
    formatCondition(parseCondition("ceil(H/2) == W"), { rules }).includes("floor((H + 1)/2)"),
    true,
  );
});

Deno.test("a malformed rule is an InputError that names the cause", () => {
  for (
    const [rule, message] of [
      ["ceil(n1/n2)", /expected PATTERN -> REPLACEMENT/],
      ["n1 + -> 2", /is not a mathjs expression/],
      ["H -> W", /H is not a wildcard/],
      ["n1 -> n2", /n2 does not occur in the pattern/],
    ] as const
  ) assert.throws(() => formatDim("H", { rules: [rule] }), { name: "InputError", message });
});

Deno.test("simplifyFormula keeps the typed structure", () => {
  for (
    const [typed, expected] of [
      ["floor((T - 400)/320) + 1", "floor((T - 400) / 320) + 1"],
      ["floor((H + 2p - d(k - 1) - 1)/s + 1)", "floor((H + 2 * p - d * (k - 1) - 1) / s) + 1"],
      ["(H + 2*1 - 3)/1 + 1", "H"],
      ["W*H - 2p + k", "W * H - 2 * p + k"],
      ["3*(H + 2) - 6", "3 * H"],
      ["(H/2)/2", "floor(H / 4)"],
      ["(H + 31)/32", "ceil(H / 32)"],
      ["max(E, 1) + ceil(E/2)", "E + E / 2"],
    ]
  ) assert.equal(String(simplifyFormula(typed!, { assume: ["E >= 1", "E is even"] })), expected);
  assert.equal(String(simplifyFormula("2^3*H", { rules: ["8*n1 -> 4*n1 + 4*n1"] })), "4 * H + 4 * H");
});

function printFormula(formula: Formula): string {
  if (typeof formula !== "object") return `(${formula})`;
  const [a, b] = [printFormula(formula[1]), printFormula(formula[2])], [operation] = formula;
  const sign = { add: "+", sub: "-", mul: "*", floorDiv: "//" }[operation as string];
  return sign
    ? `(${a} ${sign} ${b})`
    : operation === "ceilDiv"
    ? `ceil(${a}/${b})`
    : `${operation}(${a}, ${b})`;
}

Deno.test("simplifyFormula keeps the value", async () => {
  await forAll(formulas(3), 200, (formula) => {
    toDim(formula); // Skips a formula that always divides by 0.
    assertAgrees(dim(simplifyFormula(printFormula(formula))), formula);
  });
});
