import assert from "node:assert/strict";
import { runRule } from "../../lib/infer/mod.ts";
import { count, defineOp, dim, eq, ge, int, oneOf, optional, printCondition } from "../../lib/rule/mod.ts";
import { inferError, inferOk } from "../support.ts";

/** An op whose output is what `computeShape` returns. */
const op = (computeShape) => defineOp({ name: "Test", infer: (c) => c.setOutput(0, computeShape(c)) });
const printConstraints = (inference) =>
  inference.constraints.map(({ condition }) => printCondition(condition));

Deno.test("merge keeps all that either shape knows", () => {
  const merge = op((c) => c.merge(c.input(0), c.input(1)));
  inferOk(merge, ["[4, ?]", "[?, 13]"], {}, "[4, 13]");
  inferOk(merge, ["?", "[N, 2]"], {}, "[N, 2]");
  inferError(
    merge,
    ["[4]", "[5]"],
    {},
    /Test "Test" on \[4\], \[5\]: .*\(input 1, axis 0\): expected 4, got 5/,
  );
  inferError(merge, ["[N]", "[N + 1]"], {}, /expected N, got N \+ 1/);
  inferError(merge, ["[4]", "[4, 1]"], {}, /same rank/);
});

Deno.test("merge of different formulas records a constraint and returns the simpler", () => {
  const { shapes, inference } = runRule(op((c) => c.merge(c.input(0), c.input(1))), [["2floor(H/2)"], ["H"]]);
  assert.equal(`${shapes[0]}`, "[H]");
  assert.equal(inference.constraints[0].node.name, "Test");
  assert.throws(() => inference.bind({ H: 7 }), /H = 7: Test "Test" needs/);
  assert.equal(`${inference.bind({ H: 8 }).of("Test")}`, "[8]");
});

Deno.test("the rank methods check a known rank and refine an unknown one", () => {
  inferOk(op((c) => c.withRank(c.input(0), 2)), ["?"], {}, "[?, ?]");
  inferError(op((c) => c.withRank(c.input(0), 2)), ["[N]"], {}, /wrong rank \(input 0\): expected 2, got 1/);
  inferOk(op((c) => c.withRankAtLeast(c.input(0), 2)), ["?"], {}, "?");
  inferError(op((c) => c.withRankAtLeast(c.input(0), 2)), ["[N]"], {}, /at least 2/);
  inferOk(op((c) => c.withRankAtMost(c.input(0), 1)), ["[N]"], {}, "[N]");
  inferError(op((c) => c.withRankAtMost(c.input(0), 1)), ["[N, 2]"], {}, /at most 1/);
  inferOk(op((c) => c.vector(c.rank(c.input(0)))), ["[N, 2]"], {}, "[2]");
});

Deno.test("shapes are sliced, concatenated and changed", () => {
  inferOk(op((c) => c.subshape(c.input(0), 1, -1)), ["[N, C, H, W]"], {}, "[C, H]");
  inferOk(op((c) => c.subshape(c.input(0), 1)), ["?"], {}, "?");
  inferError(op((c) => c.subshape(c.input(0), -3)), ["[N]"], {}, /out of range/);
  inferOk(op((c) => c.concatenate(c.input(0), c.matrix(2, undefined), c.scalar())), ["[N]"], {}, "[N, 2, ?]");
  inferOk(op((c) => c.replaceDim(c.input(0), -1, 7)), ["[N, C]"], {}, "[N, 7]");
  inferOk(op((c) => [c.numElements(c.input(0))]), ["[N, 3, H + 1]"], {}, "[3N*H + 3N]");
  inferError(op((c) => [c.dim(c.input(0), 2)]), ["[N, C]"], {}, /axis 2 is out of range for rank 2/);
});

Deno.test("arithmetic on dimensions records its constraints", () => {
  const size = (c) => c.dim(c.input(0), 0);
  inferOk(op((c) => [c.multiply(c.add(size(c), 1), 2)]), ["[N]"], {}, "[2N + 2]");
  assert.deepEqual(printConstraints(inferOk(op((c) => [c.subtract(size(c), 3)]), ["[N]"], {}, "[N - 3]")), [
    "N >= 3",
  ]);
  assert.deepEqual(printConstraints(inferOk(op((c) => [c.divide(size(c), 4)]), ["[N]"], {}, "[N/4]")), []);
  const even = inferOk(op((c) => [c.divide(size(c), 4, true).mul(4)]), ["[N]"], {}, "[N]");
  assert.deepEqual(printConstraints(even), ["mod(N, 4) == 0"]);
  inferError(op((c) => [c.divide(size(c), 2, true)]), ["[2N + 1]"], {}, /divide evenly/);
  inferOk(op((c) => [c.withValue(size(c), 3)]), ["[C]"], {}, "[3]");
  inferError(op((c) => [c.withValue(size(c), 3)]), ["[4]"], {}, /must be 3/);
  inferError(op((c) => [size(c).neg()]), ["[N]"], {}, /cannot be negative/);
});

Deno.test("a shape is read from a shape tensor", () => {
  const fill = op((c) => c.shapeFromTensor(0));
  inferOk(fill, ["[3] = N, ?, 2"], {}, "[N, ?, 2]");
  inferOk(fill, ["int64[2]"], {}, "[?, ?]");
  inferOk(fill, ["int64[K]"], {}, "?");
  inferError(fill, ["[1] = -2"], {}, /negative/);
});

Deno.test("a choice between dimensions is a formula", () => {
  const { inference, shapes } = runRule(op((c) => [c.choose(eq(c.dim(c.input(0), 0), 3), 10, dim("N"))]), [[
    "N",
  ]]);
  assert.deepEqual([1, 2, 3, 4].map((N) => shapes[0].at(0).evaluate({ N })), [1, 2, 10, 4]);
  assert.deepEqual(inference.constraints, []);
  const larger = op((c) => [c.choose(ge(dim("H"), dim("W")), dim("H"), dim("W"))]);
  assert.equal(`${runRule(larger, [["H", "W"]]).shapes[0]}`, "[max(H, W)]");
});

Deno.test("attributes get their defaults and are validated", () => {
  const Test = defineOp({
    name: "Test",
    attrs: { n: count(2), axis: int(), mode: oneOf("a", "bb"), extra: optional(int()) },
    infer: (c, { n, axis, mode, extra }) => c.setOutput(0, [n, axis, mode.length, extra ?? 9]),
  });
  inferOk(Test, [], { axis: 1 }, "[2, 1, 1, 9]");
  inferOk(Test, [], { axis: 0, n: "2k", mode: "bb", extra: 0 }, "[2k, 0, 2, 0]");
  inferError(Test, [], {}, /attribute axis must be an integer, but is missing/);
  inferError(Test, [], { axis: 1, mode: "c" }, /one of a, bb, but is "c"/);
  inferError(Test, [], { axis: 1, n: 0 }, /at least 1/);
  assert.throws(() => runRule(Test, [], { axsi: 1 }), /attribute "axsi"/);
  assert.throws(() => runRule(Test, [], { axis: 1, n: "k" }).inference.bind({ k: 0 }), /k >= 1/);
});

Deno.test("mergePrefix, rankKnown and valueKnown are TensorFlow's, and runRule takes shapes as text", () => {
  const Prefix = defineOp({
    name: "Prefix",
    infer(c) {
      const [shape, prefix] = c.mergePrefix(c.input(0), c.input(1));
      c.setOutput(0, shape);
      c.setOutput(1, prefix);
      c.setOutput(2, [+c.rankKnown(shape), ...shape.dims?.map((size) => +c.valueKnown(size)) ?? []]);
    },
  });
  const run = (...inputs) => runRule(Prefix, inputs, {}, { outputs: 3 }).shapes.join(" ");
  assert.equal(run("N, 3, W", { shape: "[2, C]" }), "[2, 3, W] [2, 3] [1, 1, 1, 0]");
  assert.equal(run(null, "2"), "? [2] [0]");
  assert.throws(() => run("4, 3", "2"), /expected 2, got 4/);
  assert.throws(() => run("4", "4, 3"), /at least 2, got 1/);
});
