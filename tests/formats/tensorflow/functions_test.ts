import assert from "node:assert/strict";
import { defineOp, infer, readModel, Registry, tf } from "../../../mod.ts";
import { assertTensor } from "../../support.ts";
import { assertRejects, getMessages, inferModel } from "../support.ts";
import {
  func,
  funcs,
  functionDef,
  graphDef,
  integers,
  node,
  opDef,
  placeholder,
  savedModel,
  types,
} from "./build.ts";

const inputs = { x: ["N", 6] };
const calling = (...functions) =>
  graphDef([
    placeholder("x", null),
    node("y", "PartitionedCall", ["x"], { f: func("f"), Tout: types("float32") }),
  ], functions);

Deno.test("A function's nodes name tensors by output argument and index", async () => {
  const f = functionDef("f", ["a"], [
    integers("one", 1),
    node("parts", "Split", ["one:output:0", "a"], { num_split: 2 }),
    node("top", "TopKV2", ["parts:output:1", "one:output:0"]),
  ], { result: "top:indices:0" });
  assertTensor(await inferModel(calling(f), { inputs }), "y:0", "int32[N, 1]");
});

Deno.test("An output argument that is a list is as long as its attribute says", async () => {
  const f = functionDef("f", ["a"], [
    node("all", "Where", ["a"]),
    node("values", "GatherNd", ["a", "all:index:0"]),
    node("size", "Shape", ["a"], { out_type: "int64" }),
    integers("axis", 1),
    node("s", "SparseSplit", ["axis:output:0", "all:index:0", "values:output:0", "size:output:0"], {
      num_split: 4,
    }),
  ], { result: "s:output_shape:3" });
  assertTensor(await inferModel(calling(f), { inputs }), "y:0", "int64[2] = N, 1");
});

Deno.test("A function is called by its own name, and its results go by theirs", async () => {
  const g = functionDef("g", ["a"], [node("s", "Shape", ["a"])], { same: "a", sizes: "s:output:0" });
  const f = functionDef("f", ["a"], [node("call", "g", ["a"])], { result: "call:sizes:0" });
  assertTensor(await inferModel(calling(f, g), { inputs }), "y:0", "int32[2] = N, 6");
});

Deno.test("A list of functions becomes a list of graphs", async () => {
  const branches = ["Neg", "Abs"].map((op) =>
    functionDef(`my${op}`, ["a"], [node("r", op, ["a"])], { r: "r:y:0" })
  );
  const attrs = { branches: funcs("myNeg", "myAbs"), Tout: types("float32") };
  const nodes = [placeholder("x", null), placeholder("i", [], "int32"), node("y", "Case", ["i", "x"], attrs)];
  assertTensor(await inferModel(graphDef(nodes, branches), { inputs }), "y:0", "[N, 6]");
});

Deno.test("A node of a function runs only if a result or an effect needs it", async () => {
  const bad = [node("bad", "MatMul", ["a", "a"])], options = { inputs: { x: [2, 3] } };
  const messagesWith = async (effects) =>
    getMessages(await inferModel(calling(functionDef("f", ["a"], bad, { r: "a" }, effects)), options));
  assert.deepEqual(await messagesWith({}), []);
  assert.match((await messagesWith({ bad: "bad" }))[0], /MatMul "bad"/);
});

Deno.test("A custom op's outputs are ordered by a SavedModel's definition of it, and never guessed", async () => {
  const Pair = defineOp({
    name: "Pair",
    outputs: () => 2,
    infer: (c) => [0, 1].forEach((i) => c.setOutput(i, [i + 1])),
  });
  const registry = new Registry().register("tf", Pair, tf.PartitionedCall, tf.Identity);
  const graph = calling(functionDef("f", ["a"], [node("p", "Pair", ["a"])], { r: "p:second:0" }));
  const served = { serving_default: { inputs: { x: "x:0" }, outputs: { y: "y:0" } } };
  const saved = savedModel(graph, served, [opDef("Pair", ["x"], ["first", "second"])]);
  assertTensor(await inferModel(saved, { registry }), "y", "[2]");
  const frozen = await inferModel(graph, { registry });
  assertTensor(frozen, "y:0", "?");
  assert.match(getMessages(frozen)[0], /in which order the outputs of "Pair" come/);
});

Deno.test("A function that is missing or calls itself gives unknown outputs and a warning", async () => {
  assert.match(getMessages(await inferModel(calling()))[0], /"f" is not in the file/);
  const inference = await inferModel(
    calling(functionDef("f", ["a"], [node("c", "f", ["a"])], { r: "c:r:0" })),
  );
  assert.match(getMessages(inference)[0], /"f" calls itself/);
  assertTensor(inference, "y:0", "?");
});

Deno.test("Functions that nest past the limit are refused", async () => {
  const chain = Array.from(
    { length: 70 },
    (_, i) => functionDef("f".repeat(i + 1), ["a"], [node("c", "f".repeat(i + 2), ["a"])], { r: "c:r:0" }),
  );
  await assertRejects(readModel(calling(...chain)), "LimitError", /functions nest more than 64 deep/);
});

Deno.test("an update follows an edit inside a function", async () => {
  const f = functionDef("f", ["a"], [node("same", "Relu", ["a"])], { result: "same:activations:0" });
  const graph = await readModel(calling(f), { inputs }), before = infer(graph);
  const body = graph.nodes.at(-1).attrs.f;
  body.edit(body.nodes[0], { op: tf.Shape });
  assert.deepEqual([before, before.update({ override: true })].map((x) => `${x.of("y")}`), ["[N, 6]", "[2]"]);
});
