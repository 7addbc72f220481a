import assert from "node:assert/strict";
import { readModel } from "../../../mod.ts";
import { assertTensor } from "../../support.ts";
import { assertRejects, formatShape, getMessages, inferModel } from "../support.ts";
import { constant, graphDef, integers, node, placeholder, shape, shapes, type } from "./build.ts";

const x = placeholder("x", [null, 6]);

Deno.test("A placeholder's unknown sizes get symbols, and it is overridden with or without :0", async () => {
  const model = graphDef([x, node("y", "Relu", ["x"])]);
  assert.equal(formatShape(await inferModel(model), "y:0"), "[x_0, 6]");
  for (const name of ["x", "x:0"]) {
    assertTensor(await inferModel(model, { inputs: { [name]: ["N", 6] } }), "y:0", "float32[N, 6]");
  }
});

Deno.test("A scalar placeholder has an unknown rank only in the oldest files", async () => {
  const nodes = [placeholder("x", [])];
  assertTensor(await inferModel(graphDef(nodes, [], 21)), "x:0", "?");
  assertTensor(await inferModel(graphDef(nodes, [], 22)), "x:0", "[]");
});

Deno.test("A placeholder with a default is that default until it is given a shape", async () => {
  const attrs = { dtype: type("int32"), shape: shape([null]) };
  const model = graphDef([integers("d", [4, 5]), node("p", "PlaceholderWithDefault", ["d"], attrs)]);
  assertTensor(await inferModel(model), "p:0", "int32[2] = 4, 5");
  assertTensor(await inferModel(model, { inputs: { p: ["K"] } }), "p:0", "int32[K]");
});

Deno.test("Nodes come in any order, with control inputs, and the outputs are those that none reads", async () => {
  const graph = await readModel(graphDef([
    node("y", "Neg", ["parts:2", "^wait"]),
    node("wait", "NoOp", ["^parts"]),
    node("parts", "Split", ["axis", "x"], { num_split: 3 }),
    integers("axis", 1),
    x,
  ]));
  assert.deepEqual(graph.nodes.map(({ name, outputs }) => [name, outputs.length]), [
    ["parts", 3],
    ["wait", 0],
    ["y", 1],
  ]);
  assert.deepEqual(graph.outputs.map(({ name }) => name), ["y:0"]);
});

Deno.test("A chain longer than the call stack is read backwards", async () => {
  const chain = Array.from(
    { length: 20_000 },
    (_, i) => node(`n${i}`, "Neg", [i < 19_999 ? `n${i + 1}` : "x"]),
  );
  assert.equal(formatShape(await inferModel(graphDef([...chain, x])), "n0:0"), "[x_0, 6]");
});

Deno.test("An attribute that is left out takes TensorFlow's default", async () => {
  assertTensor(await inferModel(graphDef([x, node("s", "Shape", ["x"])])), "s:0", "int32[2]");
});

Deno.test("A constant repeats its last element, is zero with none, and allocates nothing if huge", async () => {
  const inference = await inferModel(graphDef([
    constant("repeated", "int32", [4], [7, [1, -2]]),
    constant("zeros", "int64", [2]),
    constant("raw", "int32", [2], [4, new Uint8Array(Int32Array.of(7, -1).buffer)]),
    constant("largest", "int64", [], [10, 2n ** 63n - 1n]),
    constant("half", "float16", [2], [13, 0x3800]),
    constant("huge", "float32", [1e6, 1e6], [5, { float: 1 }]),
  ]));
  assertTensor(inference, "repeated:0", "int32[4] = 1, -2, -2, -2");
  assertTensor(inference, "zeros:0", "int64[2] = 0, 0");
  assertTensor(inference, "raw:0", "int32[2] = 7, -1");
  assertTensor(inference, "largest:0", "int64[] = 9223372036854775807");
  assertTensor(inference, "half:0", "float16[2] = 0.5, 0.5");
  assert.equal(inference.info("huge:0").hasValues, false);
});

Deno.test("An unsupported op has as many outputs as are read", async () => {
  const inference = await inferModel(graphDef([x, node("c", "Custom", ["x"]), node("y", "Neg", ["c:2"])]));
  assertTensor(inference, "c:1", "?");
  assert.match(getMessages(inference).join(), /^There is no shape function for "Custom"[^\n]*$/);
});

Deno.test("Declared output shapes are checked, and used only downstream of an unsupported op", async () => {
  const inference = await inferModel(graphDef([
    x,
    node("y", "Relu", ["x"], { _output_shapes: shapes([null, 7]) }),
    node("c", "Custom", ["x"], { _output_shapes: shapes([2], [null, 3]) }),
  ]));
  assert.equal(formatShape(inference, "y:0"), "[x_0, 6]");
  assert.match(getMessages(inference)[0], /declares "y:0"/);
  assertTensor(inference, "c:1", "[?, 3]");
});

Deno.test("A missing input, an output that does not exist and a cycle are errors of the graph", async () => {
  const errors = {
    '"z" is not defined': [node("y", "Neg", ["z"])],
    '"r:1" is not defined': [x, node("r", "Relu", ["x"]), node("y", "Neg", ["r:1"])],
    "has a cycle": [node("a", "Neg", ["b"]), node("b", "Neg", ["a"])],
  };
  for (const [error, nodes] of Object.entries(errors)) {
    assert.match(getMessages(await inferModel(graphDef(nodes)))[0], new RegExp(error));
  }
});

Deno.test("Files that cannot be read say why", async () => {
  const text = new TextEncoder().encode('# exported\nnode {\n  name: "x"\n}\n');
  await assertRejects(readModel(text), "ModelError", /text format.*as_text=False/);
  await assertRejects(readModel(graphDef([x, x])), "ModelError", /two of its nodes are named "x"/);
  await assertRejects(
    readModel(graphDef([x, node("y", "Neg", ["x"])]).slice(0, -12)),
    "ModelError",
    /cut off/,
  );
  await assertRejects(readModel(graphDef([x]), { signature: "a" }), "InputError", /only a SavedModel/);
});

Deno.test("A node that lists a billion outputs is refused", async () => {
  const listed = [node("u", "Unpack", ["x"], { num: 1e9 })];
  const read = [node("c", "Custom"), node("y", "Neg", ["c:1000000000"])];
  for (const nodes of [listed, read]) {
    await assertRejects(readModel(graphDef([x, ...nodes])), "LimitError", /outputs/);
  }
});

Deno.test("A reduction's axes may be a matrix only before producer version 21", async () => {
  const nodes = [
    placeholder("x", [2, 3, 4]),
    constant("axes", "int32", [2, 1], [7, [1, 2]]),
    node("y", "Sum", ["x", "axes"]),
  ];
  assertTensor(await inferModel(graphDef(nodes, [], 20)), "y:0", "[2]");
  assert.match(
    (await inferModel(graphDef(nodes, [], 21))).errors[0].message,
    /wrong rank.*: expected at most 1/,
  );
});
