import assert from "node:assert/strict";
import { cost, explain, Graph, infer, largestSize, onnx, renderCost, solve, toCode } from "../../mod.ts";

/** `y` has 4 rows for each of the `n` rows of `x` that a mask selects. */
function inferSelection() {
  const g = new Graph(), x = g.input("x", ["n", 8]), mask = g.input("mask", ["n"], "bool");
  const kept = g.add(onnx.Compress, [x, mask], { axis: 0 });
  const repeated = g.add(onnx.Concat, [kept, kept, kept, kept], { axis: 0 });
  g.add(onnx.MatMul, [repeated, g.weight("w", [8, 2])], {}, { name: "y" });
  const inference = infer(g);
  return { inference, symbol: inference.symbols.find(({ kind }) => kind === "unknown").name };
}

Deno.test("the worst case is the maximum over the values of a bounded dimension", () => {
  const { inference, symbol } = inferSelection(), { worstCase } = cost(inference);
  const getMaximum = (candidates) => Math.max(...candidates.map(({ bytes }) => bytes.evaluate({ n: 5 })));
  const cases = [0, 1, 2, 3, 4, 5].map((count) => cost(inference.bind({ n: 5, [symbol]: count })));
  assert.deepEqual(worstCase.maximized, [symbol]);
  assert.equal(worstCase.macs.evaluate({ n: 5 }), Math.max(...cases.map(({ macs }) => macs.value)));
  for (const part of ["peak", "total", "largest"]) {
    assert.equal(getMaximum(worstCase[part]), Math.max(...cases.map((each) => getMaximum(each[part]))));
  }
  assert.match(renderCost(inference, { example: { n: 5 } }), /Multiply-accumulates, at most +320 +64n/);
});

Deno.test("solve gives a data-dependent symbol its value, within its bounds", () => {
  const { inference, symbol } = inferSelection(), solution = solve(inference, { y: "12,2" });
  assert.equal(solution.status, "conditional");
  assert.deepEqual(solution.example, { n: 3, [symbol]: 3 });
  assert.deepEqual(solution.dataDependent.map((entry) => entry.symbol), [symbol]);
  assert.equal(solve(inference, { y: "13,2" }).status, "none");
  assert.equal(solve(inference.bind({ n: 2 }), { y: "12,2" }).status, "none");
  assert.equal(solve(inference, { y: "0,2" }).example[symbol], 0);
});

Deno.test("largestSize maximizes a data-dependent symbol", () => {
  const { inference, symbol } = inferSelection(), bound = inference.bind({ n: 10 }), { macs } = cost(bound);
  assert.equal(largestSize(bound, symbol, [[macs, 200]]).size, 3);
  assert.equal(largestSize(bound, symbol, [[macs, 1e6]]).size, 10);
});

Deno.test("explain names the inputs and the bound of a data-dependent symbol", () => {
  const { inference, symbol } = inferSelection();
  for (const name of ["y", symbol]) {
    const { max, dataInputs } = explain(inference, name).axes[0].steps.find(({ size }) => size === symbol);
    assert.deepEqual({ max, dataInputs }, { max: "n", dataInputs: ["x", "mask"] });
  }
});

Deno.test("generated code takes a data-dependent symbol as an optional argument", async () => {
  const { inference, symbol } = inferSelection();
  const { shapes } = await import(`data:application/typescript,${encodeURIComponent(toCode(inference))}`);
  assert.deepEqual(shapes({ n: 5 }).y, [null, 2]);
  assert.deepEqual(shapes({ n: 5, [symbol]: 3 }).y, [12, 2]);
  assert.throws(() => shapes({ n: 5, [symbol]: 6 }), RangeError);
  assert.throws(() => shapes({ n: 5, [symbol]: 0.5 }), RangeError);
});
