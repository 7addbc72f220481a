import assert from "node:assert/strict";
import {
  defineOp,
  formatNearestSizes,
  formatSolution,
  formatValidSizes,
  Graph,
  infer,
  le,
  nearestSizes,
  onnx,
  readModel,
  solve,
  validSizes,
} from "../../../mod.ts";
import { runCommandLine } from "../../../lib/cli/main.ts";
import { Builder } from "../../differential/builder.ts";
import { model, node } from "../../formats/onnx/build.ts";

/** A model with `inputs`, whose output `y` is what `write` returns. */
function buildModel(inputs, write) {
  const g = new Builder();
  g.nodes.push(node("Identity", [write(g)], ["y"]));
  return g.model(inputs, ["y"]);
}

const inferModel = async (bytes, options) => infer(await readModel(bytes), options);
const getCauses = ({ unchecked }) => unchecked.map(({ op, cause }) => `${op} ${cause}`);
const getRuleTexts = ({ rules }) => rules.map(({ text }) => text);

/** Runs a command of the CLI on a model file. */
async function runCommand(command, bytes, ...args) {
  const path = await Deno.makeTempFile({ suffix: ".onnx" });
  try {
    await Deno.writeFile(path, bytes);
    return await runCommandLine([command, path, ...args]);
  } finally {
    await Deno.remove(path);
  }
}

/** Each iteration halves the length, which must be even. */
const halvingLoop = buildModel(
  ["x: float32[L]", "steps: float32[T]"],
  (g) =>
    g.loop({ count: g.size("steps", 0), state: ["x"] }, (g, _, carried) => ({
      state: [g.op("ReduceSum", [g.op("Reshape", [carried, [-1, 2]]), [1]], { keepdims: 0 })],
    }))[0],
);

Deno.test("a loop constraint without a formula makes the valid sizes unknown", async () => {
  const valid = validSizes(await inferModel(halvingLoop));
  assert.deepEqual([valid.status, getCauses(valid)], ["unknown", ["Reshape loop"]]);
  assert.doesNotMatch(formatValidSizes(valid), /any size/);
  assert.equal((await runCommand("valid", halvingLoop)).status, 1);
});

Deno.test("bound sizes decide such a loop", async () => {
  const inference = await inferModel(halvingLoop);
  assert.equal(validSizes(inference.bind({ T: 3 })).status, "some");
  assert.equal(nearestSizes(inference, { L: 24, T: 3 }).valid, true);
  const near = nearestSizes(inference.bind({ T: 3 }), { L: 12 });
  assert.deepEqual([near.valid, near.below, near.above], [false, { L: 8 }, { L: 16 }]);
  assert.equal(nearestSizes(inference, { L: 12, T: 3 }).valid, false);
});

Deno.test("the first and last iterations decide only a monotone constraint", async () => {
  const inferGather = (getIndex) =>
    inferModel(
      buildModel(["x: float32[L]", "steps: float32[T]"], (g) =>
        g.loop({ count: g.size("steps", 0), state: [] }, (g, i) => ({
          slices: [g.op("Gather", ["x", getIndex(g, i)])],
        }))[0]),
    );
  const monotone = validSizes(await inferGather((_, i) => i));
  assert.equal(monotone.status, "some");
  const periodic = await inferGather((g, i) => g.op("Mod", [i, 5]));
  assert.throws(() => periodic.bind({ L: 2, T: 6 }), /index/);
  assert.deepEqual(getCauses(validSizes(periodic)), ["Gather loop"]);
});

Deno.test("a constraint in a branch that data selects is not dropped", async () => {
  const pairUp = (g) => g.op("Reshape", [g.op("Reshape", ["x", [-1, 2]]), [-1]]);
  const buildIf = (otherwise) =>
    buildModel(["x: float32[L]", "flag: bool[]"], (g) => g.if("flag", pairUp, otherwise));
  const bytes = buildIf(() => "x"), inference = await inferModel(bytes);
  assert.deepEqual(getCauses(validSizes(inference)), ["Reshape branch"]);
  assert.deepEqual([3, 4].map((L) => nearestSizes(inference, { L }).valid), [null, true]);
  assert.equal(solve(inference, { x: [3] }).status, "unknown");
  assert.equal(solve(inference, { x: [4] }).status, "some");
  assert.equal((await runCommand("solve", bytes, "--want", "x=3")).status, 1);
  assert.equal(validSizes(await inferModel(bytes, { values: { flag: false } })).status, "some");

  const shared = validSizes(await inferModel(buildIf(pairUp)));
  assert.deepEqual([shared.status, getRuleTexts(shared)], ["some", ["L is even"]]);
});

Deno.test("a declared shape downstream of an unsupported op refuses no size", async () => {
  const bytes = model({
    inputs: ["x: float32[N, 4]"],
    nodes: [node("Custom", ["x"], ["v"]), node("Concat", ["v", "x"], ["y"], { axis: 1 })],
    valueInfo: ["v: float32[1, 4]"],
    outputs: ["y"],
  });
  const inference = await inferModel(bytes), valid = validSizes(inference);
  assert.deepEqual([valid.status, valid.rules, `${inference.of("y")}`], ["unknown", [], "[1, 8]"]);
  assert.match(inference.bind({ N: 2 }).diagnostics.at(-1).message, /declared shape may be stale/);
  const near = nearestSizes(inference, { N: 2 });
  assert.deepEqual([near.valid, near.broken], [null, []]);
  assert.match(formatNearestSizes(near), /^Whether N = 2 works is unknown/);
  assert.equal(solve(inference, { x: [2, 4] }).status, "unknown");
  assert.equal(solve(inference, { y: [2, 8] }).status, "unknown");
  assert.equal((await runCommand("valid", bytes, "--near", "N=2")).status, 1);
});

Deno.test("an input of unknown rank leaves its consumer unchecked", async () => {
  const inference = await inferModel(buildModel(["x: float32"], (g) => g.op("MatMul", ["x", "x"])));
  assert.deepEqual(getCauses(validSizes(inference)), ["MatMul unknown-rank"]);
});

Deno.test("a model that runs only with an empty axis is not said never to run", async () => {
  const bytes = buildModel(
    ["cache: float32[N, past]", "x: float32[N, 4]"],
    (g) => g.op("Add", [g.op("Concat", ["cache", "x"], { axis: 1 }), "x"]),
  );
  const inference = await inferModel(bytes), valid = validSizes(inference);
  assert.deepEqual([valid.status, valid.needsEmptyAxis, getRuleTexts(valid)], ["some", true, ["past is 0"]]);
  assert.deepEqual(nearestSizes(inference, { past: 3 }).below, { past: 0 });
  assert.equal(formatNearestSizes(nearestSizes(inference, { N: 2 })), "N = 2 works (with past = 0).");
  assert.deepEqual(solve(inference, { y: [2, 4] }).example, { N: 2, past: 0 });
  assert.deepEqual(await runCommand("valid", bytes, "--near", "past=0"), {
    output: "past = 0 works.\n",
    messages: [],
    status: 0,
  });
});

Deno.test("a model that runs only with empty outputs keeps its error", async () => {
  const bytes = buildModel(
    ["x: float32[N, 6]"],
    (g) => g.op("Reshape", ["x", g.op("Concat", [g.size("x", [0]), [7]], { axis: 0 })]),
  );
  const { output, messages, status } = await runCommand("valid", bytes);
  assert.match(output, /^No size of N works.*The exception is N = 0, where every output is empty/s);
  assert.deepEqual([status, messages.length], [1, 1]);
  const inference = await inferModel(bytes), solution = solve(inference, { x: "?,6" });
  assert.deepEqual([solution.status, solution.emptyExample], ["none", { N: 0 }]);
  assert.equal(solve(inference, { x: "0,6" }).status, "some");
});

Deno.test("an operand that Concat skips when it is empty gives a valid size", async () => {
  const inference = await inferModel(buildModel(
    ["cache: float32[past, 3]", "x: float32[seq, 4]"],
    (g) => g.op("Concat", ["cache", "x"], { axis: 0 }),
  ));
  assert.deepEqual(getRuleTexts(validSizes(inference)), ["past is 0"]);
  assert.deepEqual(solve(inference, { y: [5, 4] }).example, { seq: 5, past: 0 });
  assert.deepEqual(nearestSizes(inference, { seq: 5 }).nearest, { seq: 5, past: 0 });
});

Deno.test("solve finds 0, alone or beside other values, and names the node that refuses it", async () => {
  const inference = await inferModel(buildModel(
    ["cache: float32[past]", "x: float32[seq]"],
    (g) => (g.op("Gather", ["x", 0]), g.op("Slice", [g.op("Pad", ["cache", [0, 1]]), [0], [999], [0], [2]])),
  ));
  assert.deepEqual(solve(inference, { cache: [0] }).example, { past: 0, seq: 1 });
  assert.deepEqual(solve(inference, { y: [1] }).symbols.past.ranges.map(({ min, max }) => [min, max]), [[
    0,
    1,
  ]]);
  assert.match(formatSolution(solve(inference, { x: [0] })), /^No size gives that.*Gather/s);
});

Deno.test("sizes outside a formula's range are not said to work if bind refuses one", () => {
  const Capped = defineOp({
    name: "Capped",
    infer(c) {
      const length = c.dim(c.input(0), 0);
      c.setOutput(0, [c.presume(le(length, 100), "it is short") ? length : 100]);
    },
  });
  const g = new Graph(), x = g.input("x", ["L"]);
  g.add(onnx.Add, [x, g.add(Capped, [x])]);
  assert.deepEqual(getCauses(validSizes(infer(g))), ["Capped assumption"]);
  assert.deepEqual([100, 101].map((L) => nearestSizes(infer(g), { L }).valid), [true, false]);
});

Deno.test("an axis whose 0 empties an output is not set to 0 to make other sizes work", async () => {
  const g = new Builder(), present = g.op("Concat", ["cache", "x"], { axis: 0 });
  const positions = g.op("Range", [g.size("cache", 0), g.size(present, 0), 1]);
  const y = g.op("Gather", [g.constant(new Array(8).fill(0), "float32"), positions]);
  const inference = await inferModel(g.model(["cache: float32[past]", "x: float32[seq]"], [y, present]));
  assert.deepEqual(nearestSizes(inference, { past: 20 }).nearest, { past: 7 });
  assert.deepEqual(nearestSizes(inference, { seq: 20 }).nearest, { seq: 8, past: 0 });
});
