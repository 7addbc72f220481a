import assert from "node:assert/strict";
import { checkContract, defineOp, formatContractResult, Graph, infer, le, onnx } from "../../../mod.ts";
import { createGraphWithInput, createSubgraph } from "../../ops/control_support.ts";
import { inferWithConstraints } from "../support.ts";

const formatCheck = (inference, contract) => formatContractResult(checkContract(inference, contract));

Deno.test("a range with a step is proved, and a finer one has its smallest counterexample", () => {
  const inference = inferWithConstraints(["N", "H"], ["mod(H, 32) == 0"]);
  assert.equal(
    formatCheck(inference, { ranges: { H: "64..1024:32" } }),
    "Proved for N >= 1, H = 64..1024:32:\n  the model runs",
  );
  const { counterexample, violation } = checkContract(inference, {
    ranges: { H: { min: 64, max: 1024, step: 16 } },
  });
  assert.deepEqual([counterexample, violation.node.name], [{ N: 1, H: 80 }, "n0"]);
});

Deno.test("a step may exceed the solver's period limit", () => {
  const inference = inferWithConstraints(["T"], ["mod(T, 320) == 0", "T != 4800000"]);
  assert.match(
    formatCheck(inference, { ranges: { T: "96000..4000000:96000" } }),
    /^Proved for T = 96000\.\.3936000:96000:/,
  );
  assert.deepEqual(checkContract(inference, { ranges: { T: "96000..9600000:96000" } }).counterexample, {
    T: 4800000,
  });
});

Deno.test("a single failing size in a huge range is found", () => {
  const inference = inferWithConstraints(["T"], ["T != 1000000007"]);
  assert.deepEqual(checkContract(inference).counterexample, { T: 1000000007 });
});

Deno.test("0 in a range is checked, although inference assumes at least 1", () => {
  const inference = inferWithConstraints(["past", "T"], ["T >= 1", "past + T <= 64"]);
  assert.equal(checkContract(inference, { ranges: { past: "0..32", T: "1..32" } }).status, "proved");
  assert.deepEqual(checkContract(inference, { ranges: { past: "0..32", T: "0..32" } }).counterexample, {
    past: 0,
    T: 0,
  });
});

Deno.test("assumptions and bindings restrict the sizes, and the result states them", () => {
  const inference = inferWithConstraints(["N", "P", "T"], ["P + T <= 64"], { assume: ["P + T <= 60"] });
  assert.match(formatCheck(inference.bind({ N: 2 })), /^Proved for N = 2, P >= 1, T >= 1, P \+ T <= 60:/);
  assert.throws(() => checkContract(inference, { ranges: { T: "61..70" } }), /no size satisfies/);
});

Deno.test("a range that the file declares is the default, and sizes outside it are refused", () => {
  const [g, x] = createGraphWithInput();
  g.add(onnx.Relu, [x]);
  g.declaredRanges.set("L", { min: 0, max: 64, stride: 1 });
  assert.match(formatCheck(infer(g)), /^Proved for N >= 1, L = 1\.\.64:/);
  assert.match(formatCheck(infer(g), { ranges: { L: "1..99" } }), /L = 65.*\n.*declares L = 0\.\.64/);
});

Deno.test("another rank or dimension than expected is a violation", () => {
  const [g, x] = createGraphWithInput();
  g.add(onnx.Slice, [x, g.constant([0]), g.constant([8]), g.constant([1])], {}, {
    name: "crop",
    outputs: ["y"],
  });
  assert.equal(checkContract(infer(g), { ranges: { L: "1..8" }, expect: { y: "N,L" } }).status, "proved");
  assert.match(
    formatCheck(infer(g), { expect: { y: "?,L" } }),
    /L = 9.*\n.*Slice "crop".*expected \[\?, 9\], got \[1, 8\]/,
  );
  assert.equal(checkContract(infer(g), { expect: { y: "N" } }).violation.kind, "shape");
});

Deno.test("a constraint in a branch that data selects is not proved", () => {
  const [g, x] = createGraphWithInput();
  const condition = g.input("condition", [], "bool");
  g.add(onnx.If, [condition], {
    then_branch: createSubgraph(
      g,
      0,
      (branch) => branch.add(onnx.Gather, [x, branch.constant([3])], { axis: 1 }),
    ),
    else_branch: createSubgraph(
      g,
      0,
      (branch) => branch.add(onnx.Gather, [x, branch.constant([0])], { axis: 1 }),
    ),
  });
  const { status, gaps } = checkContract(infer(g), { ranges: { L: "1..8" } });
  assert.deepEqual([status, gaps.map(({ cause, node }) => [cause, node.op])], ["unknown", [[
    "branch",
    "Gather",
  ]]]);
  assert.equal(checkContract(infer(g), { ranges: { L: "4..8" } }).status, "proved");
});

Deno.test("static shapes need a range for each symbol, and no data-dependent dimension", () => {
  const [g, x] = createGraphWithInput(), contract = { ranges: { N: 1, L: "1..8" }, static: true };
  g.add(onnx.Relu, [x]);
  assert.equal(checkContract(infer(g), contract).status, "proved");
  assert.equal(checkContract(infer(g), { ranges: { N: 1 }, static: true }).violation.symbol, "L");
  g.add(onnx.NonZero, [x], {}, { outputs: ["indices"] });
  assert.equal(checkContract(infer(g), contract).violation.node.op, "NonZero");
  assert.equal(checkContract(infer(g), { expect: { indices: "2,L" } }).status, "unknown");
  assert.equal(checkContract(infer(g), { expect: { indices: "2,?" } }).status, "proved");
});

Deno.test("only a symbol without a range is limited to the sizes at which formulas are exact", () => {
  const g = new Graph();
  const op = defineOp({
    name: "Scale",
    infer(c) {
      c.presume(le(c.dim(c.input(0), 0), 2 ** 24), "it is exact in float32");
      c.forward(0, 0);
    },
  });
  g.add(op, [g.input("x", ["T"])]);
  assert.match(formatCheck(infer(g)), /^Proved for T = 1\.\.16777216:/);
  assert.match(
    formatCheck(infer(g), { ranges: { T: "1.." } }),
    /^Not proved for T >= 1:\n.*exact only where/,
  );
});

Deno.test("an invalid contract is refused", () => {
  const inference = inferWithConstraints(["T"], ["T >= 1"]);
  for (
    const [contract, message] of [
      [{ ranges: { T: "9..1" } }, /min must not exceed max/],
      [{ ranges: { T: "1..9:0" } }, /step must be at least 1/],
      [{ ranges: { T: "1-9" } }, /expected MIN\.\.MAX/],
      [{ ranges: { T: [1, 9] } }, /"ranges\.T" must be a range/],
      [{ ranges: { t: "1..9" } }, /not a symbol of the inputs/],
      [{ expect: { x: "B" } }, /"B" is not a free axis/],
      [{ range: {} }, /no option "range"/],
    ]
  ) assert.throws(() => checkContract(inference, contract), message);
});
