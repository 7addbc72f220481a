import assert from "node:assert/strict";
import { AssumptionSet, decide, type Dim, divisible } from "../../lib/dim/mod.ts";
import {
  dim,
  formatCondition,
  formatDim,
  nameRepeats,
  parseCondition,
  toMathNode,
} from "../../lib/formula/mod.ts";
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
} from "../dim/random_formulas.ts";
import { fc, forAll } from "../fast_check.ts";

const facts = new AssumptionSet();
facts.assume(parseCondition("H is a multiple of 4 and W is even"));
const exact = (n: Dim, d: Dim) => decide(divisible(n, d), facts) === true;

Deno.test("a formula is written as a person would", () => {
  for (
    const [typed, shown] of [
      ["(((H-1)/2+1-1)/2+1-1)/8+1", "ceil(H/32)"],
      ["(H+2*p-k)/s+1", "floor((H + 2p - k)/s) + 1"],
      ["(H+s-1)/s", "ceil(H/s)"],
      ["(H+3)/2", "ceil(H/2) + 1"],
      ["(H-1)/2", "floor((H - 1)/2)"],
      ["N*past + N*seq", "N*(past + seq)"],
      ["H + -1*W", "H - W"],
      ["2*e + 1", "2*e + 1"],
      ["2*e3 + 3*x1 + 4*seq", "2*e3 + 4*seq + 3*x1"],
      ["min(ceil(H/2), 2^63)", "min(ceil(H/2), 9223372036854775808)"],
    ]
  ) assert.equal(formatDim(dim(typed!)), shown);
});

Deno.test("a division that is known to be exact loses its rounding", () => {
  for (
    const [typed, shown] of [
      ["ceil(H/4)", "H/4"],
      ["(H - 1)/4", "H/4 - 1"],
      ["6*(H/4)", "3H/2"],
      ["4*(H/4)*(W/2)", "H*W/2"],
      ["(H/4)^2", "(H/4)^2"],
      ["H/8", "floor(H/8)"],
    ]
  ) assert.equal(formatDim(dim(typed!), { exact }), shown);
  assert.equal(formatCondition(parseCondition("H % 4 == 0"), { exact }), "H is a multiple of 4");
});

Deno.test("symbols can be renamed", () => {
  assert.equal(formatDim(dim("2*unk__5 + constructor"), { rename: { unk__5: "N" } }), "constructor + 2N");
  assert.equal(
    formatCondition(parseCondition("h % 2 != 0"), { rename: (name) => name.toUpperCase() }),
    "H is odd",
  );
});

Deno.test("the displayed form parses back, and so does its mathjs node", async () => {
  assert.equal(toMathNode(dim("ceil(e/2) % 3")).evaluate({ e: 9 }), 2);
  const divisiblePoints = POINTS.filter(({ H, W }) => H! % 4n === 0n && W! % 2n === 0n);
  await forAll(anyFormula, 300, (formula) => {
    const e = toDim(formula);
    assertAgrees(dim(formatDim(e)), formula);
    assertAgrees(dim(toMathNode(e)), formula);
    fc.pre(divisiblePoints.some((point) => evaluateFormula(formula, point) !== undefined));
    assertAgrees(dim(formatDim(e, { exact })), formula, divisiblePoints);
  });
});

Deno.test("the displayed form of a condition parses back", async () => {
  await forAll(claims, 200, (claim) => {
    const read = parseCondition(formatCondition(toCondition(claim)));
    for (const point of POINTS) {
      const truth = evaluateClaim(claim, point);
      if (truth !== undefined) assert.equal(evaluateConditionAt(read, point), truth);
    }
  });
});

Deno.test("long repeated parts are named once, and short ones are not", () => {
  const h = "((H + 2p - k)/s + 1)", w = "((W + 2p - k)/s + 1)";
  const { dims, definitions } = nameRepeats(
    [h, w, `${h}*${w}`, `min(${h}, 7)`, "ceil(H/2)", "ceil(H/2)"].map((text) => dim(text)),
    ["W1"],
  );
  assert.deepEqual(dims.map((e) => formatDim(e)), [
    "H1",
    "W2",
    "H1*W2",
    "min(H1, 7)",
    "ceil(H/2)",
    "ceil(H/2)",
  ]);
  assert.deepEqual(definitions.map(({ name, dim }) => `${name} = ${formatDim(dim)}`), [
    "H1 = floor((H + 2p - k)/s) + 1",
    "W2 = floor((W + 2p - k)/s) + 1",
  ]);
});

Deno.test("naming repeats keeps every value", async () => {
  await forAll(fc.tuple(formulas(3), formulas(2)), 100, ([a, b]) => {
    const sizes: Formula[] = [a, b, ["mul", a, b], ["ceilDiv", ["add", a, b], 3n], ["min", a, 5n]];
    const { dims, definitions } = nameRepeats(sizes.map(toDim));
    for (
      const point of POINTS.filter((point) =>
        sizes.every((size) => (evaluateFormula(size, point) ?? -1n) >= 0n)
      )
    ) {
      const named = definitions.reduce(
        (known, { name, dim }) => ({ ...known, [name]: evaluateDim(dim, known) }),
        point,
      );
      dims.forEach((e, i) => assertAgrees(e, sizes[i]!, [named]));
    }
  });
});
