import assert from "node:assert/strict";
import { runRule } from "../../../../lib/infer/mod.ts";
import { decide, defineOp, Dim, dim, mapDims } from "../../../../lib/rule/mod.ts";
import { applyFloatOp, roundTo } from "../../../../ops/common/constant_folding/float/arithmetic.ts";
import { roundToInteger, scaleDim } from "../../../../ops/common/constant_folding/float/to_integer.ts";
import { Graph, infer, onnx } from "../../../../mod.ts";
import { fc, forAll } from "../../../fast_check.ts";

const f32 = Math.fround;
const step = (op, ...args) =>
  applyFloatOp(op, args.map((x) => typeof x === "number" ? f32(x) : x), "float32");

/** Runs `compute(c, H, W)` as a shape function, and returns the dimension that it returns. */
function inferDimension(compute) {
  const infer = (c) => c.setOutput(0, [compute(c, ...c.input(0).dims)]);
  const { shapes, inference } = runRule(defineOp({ name: "Size", infer }), [["H", "W"]]);
  const at = (bindings) => inference.bind(bindings).of(inference.tensors().at(-1).tensor).at(0).value;
  return { size: shapes[0].at(0), inference, at };
}

function assertFormula(compute, formula) {
  const { size, inference } = inferDimension(compute);
  assert(size.is("==", dim(formula), inference.facts), `expected ${formula}, got ${size}`);
}

Deno.test("a scale becomes the simplest fraction that rounds to it", () => {
  const formulas = [[2, "2H"], [0.5, "floor(H/2)"], [0.7, "floor(7H/10)"], [1 / 3, "floor(H/3)"], [
    0.6,
    "floor(3H/5)",
  ]];
  for (const [scale, formula] of formulas) assertFormula((c, H) => scaleDim(c, H, f32(scale)), formula);
});

Deno.test("a formula states how far it is exact, and bind is right beyond", () => {
  const { inference, at } = inferDimension((c, H) => scaleDim(c, H, f32(0.7)));
  const holdsAt = (H) =>
    inference.assumptions.every(({ condition }) =>
      decide(mapDims(condition, (e) => e.substitute({ H, W: 1 })))
    );
  assert(holdsAt(200_000) && !holdsAt(2 ** 24 + 1));
  assert.equal(at({ H: 50_000_001, W: 1 }), Math.trunc(f32(f32(50_000_001) * f32(0.7))));
});

Deno.test("a scale that float32 rounds below a whole size gives a new symbol, which bind computes", () => {
  const { size, at } = inferDimension((c, H) => scaleDim(c, H, f32(1.3)));
  assert.match(size.name, /^rounded/);
  assert.equal(at({ H: 90, W: 1 }), 116);
  assert.equal(at({ H: 10, W: 1 }), 13);
});

Deno.test("a new symbol has the bounds that its steps give", () => {
  const { inference } = inferDimension((c, H) =>
    roundToInteger(c, step("add", step("sqrt", step("min", H, 50)), 2.5))
  );
  const { min, max } = inference.symbols.at(-1);
  assert.deepEqual([min.value, max?.value], [3, 9]);
});

Deno.test("the same float is named once", () => {
  assertFormula((c, H) => scaleDim(c, H, f32(1.3)).sub(scaleDim(c, H, f32(1.3))), "0");
});

Deno.test("formulas go on from a new symbol", () => {
  const { size } = inferDimension((c, H) =>
    roundToInteger(c, step("div", step("floor", step("sqrt", H)), 32), "ceil")
  );
  assert(size.equals(Dim.symbol(size.symbols[0]).ceilDiv(32)));
});

Deno.test("a quotient of sizes rounds as the exact one does", () => {
  assertFormula((c, H, W) => roundToInteger(c, step("div", H, W), "ceil"), "ceil(H/W)");
  assertFormula((c, H) => roundToInteger(c, step("add", step("div", H, 3), 1)), "floor(H/3) + 1");
  assertFormula((c, H) => roundToInteger(c, step("div", H, 3), "nearest"), "floor((2H + 3)/6)");
});

Deno.test("an offset that keeps a size clear of a whole number is found by the exhaustive check", () => {
  assertFormula((c, H) => scaleDim(c, Dim.of(37), step("div", step("add", H, 0.1), 37)), "H");
});

Deno.test("the root of a square is exact", () => {
  assertFormula((c, H) => roundToInteger(c, step("sqrt", step("mul", H, H))), "H");
  assertFormula((c, H) => roundToInteger(c, step("sqrt", H.mul(H).mul(4))), "2H");
});

Deno.test("no formula is given that is wrong at common dimensions", () => {
  const named = [
    (c, H) => roundToInteger(c, applyFloatOp("cast", [H], "float16")),
    (c, H, W) => scaleDim(c, H.mul(W), f32(0.7)),
    (c, H) => scaleDim(c, H, step("div", 800, H)),
  ];
  for (const compute of named) assert.match(inferDimension(compute).size.name, /^rounded/);
});

Deno.test("a float that may be negative and has no formula is unknown", () => {
  assert.match(
    inferDimension((c, H) => roundToInteger(c, step("sub", step("sqrt", H), 9))).size.name,
    /^unknown/,
  );
});

Deno.test("narrow floats round to even, and overflow", () => {
  assert.deepEqual([2049, 2051, 65519, 65520, 2 ** -25].map((x) => roundTo("float16", x)), [
    2048,
    2052,
    65504,
    Infinity,
    0,
  ]);
  assert.deepEqual([257, 259].map((x) => roundTo("bfloat16", x)), [256, 260]);
});

Deno.test("every formula agrees with float32 arithmetic wherever it claims to", async () => {
  const plain = {
    add: (x, y) => x + y,
    sub: (x, y) => x - y,
    mul: (x, y) => x * y,
    div: (x, y) => x / y,
    min: Math.min,
    max: Math.max,
    neg: (x) => -x,
    floor: Math.floor,
    ceil: Math.ceil,
    trunc: Math.trunc,
    round: (x) => x + 2 ** 52 * 1.5 - 2 ** 52 * 1.5,
    nearest: (x) => Math.trunc(x + Math.sign(x) / 2),
  };
  const operand = fc.oneof(
    fc.constantFrom(0.5, 2, 3, 7, 14, -3, 1 / 3, 1.5),
    fc.integer({ min: 1, max: 40 }).map((n) => n / 10),
  );
  const steps = fc.array(
    fc.tuple(fc.constantFrom("mul", "div", "add", "sub", "min", "max", "neg", "floor"), operand),
    { maxLength: 3 },
  );
  const roundings = fc.constantFrom("trunc", "floor", "ceil", "round", "nearest");
  const sizes = [...Array(200).keys(), 630, 4095, 16_380, 65_520, 786_240, 2 ** 22 + 1].slice(1);
  await forAll(fc.tuple(steps, roundings), 120, ([steps, rounding]) => {
    let whole;
    const { inference } = inferDimension((c, H) => {
      const apply = (x, [op, y]) => op === "neg" || op === "floor" ? step(op, x) : step(op, x, y);
      whole = roundToInteger(c, steps.reduce(apply, step("cast", H)), rounding);
      return 1;
    });
    if (!whole || whole.symbols.some((name) => name !== "H")) return;
    const limits = inference.assumptions.map(({ condition }) => condition);
    for (const H of sizes) {
      if (H > 200 && !limits.every((limit) => decide(mapDims(limit, (e) => e.substitute({ H, W: 1 }))))) {
        continue;
      }
      const float = steps.reduce((x, [op, y]) => f32(plain[op](x, f32(y))), H);
      assert.equal(whole.evaluate({ H }), plain[rounding](float) + 0, `${whole} at ${H}`);
    }
  });
});

Deno.test("all the limits that floats put on one symbol are stated as one bound", () => {
  const g = new Graph(), x = g.input("x", [1, 1, "H", 4]);
  const resized = (y, scale) =>
    g.add(onnx.Resize, [y, undefined, g.constant([1, 1, scale, 1], { dtype: "float32" })]);
  const y = resized(resized(resized(x, 2), 4), 0.5), inference = infer(g);
  const stated = inference.toJSON().assumptions.filter(({ node }) => node).map(({ formula }) => formula);
  assert.deepEqual(stated, ["H <= 2097151"]);
  assert.equal(inference.bind({ H: 2 ** 24 + 1 }).of(y).at(2).value, 2 ** 26);
});
