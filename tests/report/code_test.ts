import assert from "node:assert/strict";
import { defineOp, dim, ge, Graph, infer, layers, onnx, toCode } from "../../mod.ts";

const { concat, conv, pool, upsample } = layers;

const loadGeneratedCode = async (inference, options) =>
  (await import(`data:text/typescript,${encodeURIComponent(toCode(inference, options))}`))[
    options?.name ?? "shapes"
  ];

function captureResult(run) {
  try {
    return JSON.stringify(run());
  } catch {
    return "refused";
  }
}

/** The function must give what `bind` does and refuse what it refuses, and the sizes must show both. */
async function assertAgrees(y, ranges) {
  const inference = infer(y.graph), shapes = await loadGeneratedCode(inference), outcomes = new Set();
  const points = Object.entries(ranges).reduce(
    (all, [name, sizes]) => all.flatMap((point) => sizes.map((size) => ({ ...point, [name]: size }))),
    [{}],
  );
  for (const sizes of points) {
    const expected = captureResult(() => inference.tryBind(sizes).of(y));
    assert.equal(captureResult(() => shapes(sizes)[y.name]), expected, JSON.stringify(sizes));
    outcomes.add(expected === "refused");
  }
  assert.equal(outcomes.size, 2);
}

const createRange = (n) => Array.from({ length: n }, (_, i) => i + 1);

function buildUnet() {
  const x = new Graph().input("x", ["N", 3, "H", "W"]), half = pool(x, 2);
  const up = (y, skip) => concat([upsample(y, { scaleFactor: 2 }), skip], 1);
  return conv(up(up(pool(half, 2), half), x), 5, 5, { stride: 3 });
}

Deno.test("generated TypeScript agrees with bind on a U-Net", () =>
  assertAgrees(buildUnet(), { N: [2], H: createRange(21), W: [4, 8, 9] }));

Deno.test("generated TypeScript agrees with bind on symbolic attributes", () => {
  const x = new Graph().input("x", ["N", 1, "L"]);
  const y = pool(conv(x, 2, "k", { stride: "s", padding: "p" }), 3, { stride: 2, ceilMode: true });
  return assertAgrees(y, { N: [1], L: createRange(9), k: [1, 4], s: [0, 1, 3], p: [0, 2] });
});

Deno.test("a size that depends on data is null, and one that is not whole is refused", async () => {
  const g = new Graph();
  g.add(onnx.NonZero, [g.input("x", ["N"])], {}, { name: "y" });
  const shapes = await loadGeneratedCode(infer(g), { name: "sizesOf", rename: { N: "batch", y: "found" } });
  assert.deepEqual(shapes({ batch: 3 }), { x: [3], found: [1, null] });
  for (const sizes of [{ batch: 1.5 }, { batch: -1 }, {}]) assert.throws(() => shapes(sizes), RangeError);
});

Deno.test("names stay text in generated code", async () => {
  const names = ['"]; throw 1; //', "</script>", "a\\\n`${x}`\u2028", "__proto__"], g = new Graph();
  for (const name of names) g.input(name, ["class", "check", "Math", "höhe", "lambda"]);
  const inference = infer(g),
    found = (await loadGeneratedCode(inference))({ class: 1, check: 2, Math: 3, höhe: 4, lambda: 5 });
  assert.deepEqual(Object.entries(found), names.map((name) => [name, [1, 2, 3, 4, 5]]));
  for (const language of ["typescript", "python"]) {
    assert.doesNotMatch(toCode(inference, { language }), /<\/script|\u2028/);
  }
  assert.throws(() => toCode(inference, { name: "a(){}" }), /Cannot name a function/);
  assert.throws(() => toCode(inference, { rename: { class: "a; b" } }), /Cannot rename/);
});

Deno.test("generated Python divides integers, and checks only the minimal constraints", () => {
  const code = toCode(infer(buildUnet().graph), { language: "python" });
  assert.match(code, /^def shapes\(\*, N: int, H: int, W: int\) -> dict:/);
  assert.match(
    code,
    /if not \(\(H % 4\) == 0\):\n +raise ValueError\("the model needs that H is a multiple of 4"\)/,
  );
  assert.doesNotMatch(code, /H % 2|[^/]\/[^/]/);
});

Deno.test("generated code checks a constraint on a formula that is too long to solve", async () => {
  const g = new Graph(),
    Long = defineOp({
      name: "Long",
      infer(c) {
        c.require(ge(c.dim(c.input(0), 0), 5000), "it must be long");
        c.forward(0, 0);
      },
    });
  const inputs = Array.from({ length: 4200 }, (_, i) => g.input(`x${i}`, [`a${i}`]));
  const y = g.add(Long, [inputs.reduce((sum, x) => g.add(onnx.Concat, [sum, x], { axis: 0 }))]);
  const shapes = await loadGeneratedCode(infer(g), { tensors: [y.name] });
  const all = (size) => Object.fromEntries(inputs.map((_, i) => [`a${i}`, size]));
  assert.deepEqual(shapes(all(2)), { [y.name]: [8400] });
  assert.throws(() => shapes(all(1)), RangeError);
});

Deno.test("generated TypeScript is exact or throws where intermediate values pass 2^53", async () => {
  const formulas = ["mod(c - ceil(4/c), 4)", "mod(c^3 + 1, 7)", "max(c - 9, min(c, 3))", "ceil(c^2/(c + 1))"];
  const Formulas = defineOp({
    name: "Formulas",
    infer: (c) => c.setOutput(0, c.makeShape(formulas.map((text) => dim(text)))),
  });
  const g = new Graph(), x = g.input("x", ["c"]);
  g.add(Formulas, [x], {}, { name: "y" });
  const shapes = await loadGeneratedCode(infer(g));
  for (const c of [1, 2, 5, 2147483668, 2 ** 53 - 1]) {
    assert.deepEqual(shapes({ c }).y, formulas.map((text) => dim(text).evaluate({ c })));
  }

  g.input("square", ["c^2"]);
  const withSquare = await loadGeneratedCode(infer(g));
  assert.deepEqual(withSquare({ c: 2 ** 26 }).square, [2 ** 52]);
  assert.throws(() => withSquare({ c: 2 ** 27 }), RangeError);
});
