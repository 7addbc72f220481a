import assert from "node:assert/strict";
import { readModel } from "../../../mod.ts";
import { model, node, tensor } from "../onnx/build.ts";
import { assertRejects, formatShape, getMessages, inferModel } from "../support.ts";

async function shapes(declared, inputs) {
  const inference = await inferModel(model({ inputs: declared }), { inputs });
  return inference.graph.inputs.map((input) => formatShape(inference, input)).join(" ");
}

Deno.test("A name in the file is one symbol, even where it reads like a formula", async () => {
  const inference = await inferModel(model({ inputs: ["a: [past + 1, N]", "b: [N, past]"] }));
  assert.equal(inference.symbols.length, 3);
  assert.equal(formatShape(inference.bind({ "past + 1": 7, past: 2, N: 3 }), "a"), "[7, 3]");
});

Deno.test("Each placeholder is a symbol of its own, and 0 is a size", async () => {
  assert.equal(await shapes(['x: [?, "?", None, "", -1, "-1", 0]']), "[x_0, x_1, x_2, x_3, x_4, x_5, 0]");
});

Deno.test("Made-up and respelled symbols keep clear of the names in the file and the user's", async () => {
  assert.equal(await shapes(["x: [?, a b]", "y: [x_0, a_b]"]), "[x_0_2, a_b_2] [x_0, a_b]");
  assert.equal(await shapes(["x: [?]", "y: [1]"], { y: ["x_0"] }), "[x_0_2] [x_0]");
});

Deno.test("An input's shape may be a list or text, and shares symbols with the file", async () => {
  const declared = ["x: [1, 3, 8]", "y: [batch]"];
  assert.equal(await shapes(declared, { x: ["batch", 3, "2H"] }), "[batch, 3, 2*H] [batch]");
  assert.equal(await shapes(declared, { x: "Nx3x8" }), "[N, 3, 8] [batch]");
  assert.equal(await shapes(declared, { x: [-1, null, 8], y: [-1] }), "[x_0, x_1, 8] [batch]");
  assert.equal(await shapes(["x: float32"], { x: [2, 2] }), "[2, 2]");
});

Deno.test("An exact name beats a pattern, and a longer pattern a shorter one", async () => {
  const declared = ["past.0.key: [?]", "past.1.key: [?]", "past.1.value: [?]", "ids:0: [?]"];
  const inputs = { "past.0.key": [1], "past.*.key": [2], "past*": [3], ids: [4] };
  assert.equal(await shapes(declared, inputs), "[1] [2] [3] [4]");
});

Deno.test("An input may be named __proto__ or constructor", async () => {
  assert.equal(
    await shapes(["__proto__: [?]", "constructor: [N]"], JSON.parse('{"__proto__": [5]}')),
    "[5] [N]",
  );
});

Deno.test("A wrong name, rank or size is refused with its cause", async () => {
  const read = (inputs) => () => readModel(model({ inputs: ["image: [N, 3]"] }), { inputs });
  await assertRejects(read({ imgae: [1, 3] }), "InputError", /no such input; did you mean "image"/);
  await assertRejects(read({ "past.*": [1, 3] }), "InputError", /no such input; there is "image"/);
  await assertRejects(read({ image: [1] }), "InputError", /rank 1: the model declares rank 2, \[N, 3\]/);
  await assertRejects(read({ image: [-2, 3] }), "InputError", /a size of -2/);
  await assertRejects(read({ image: [1.5, 3] }), "InputError", /1\.5/);
  await assertRejects(read({ image: 3 }), "InputError", /a list of sizes/);
});

Deno.test("An input with an initializer is a weight, unless it is given a shape by name", async () => {
  const bytes = model({ inputs: ["x: [N]", "w: [2]"], initializers: [tensor("w", "float32", [2], [1, 2])] });
  assert.deepEqual((await inferModel(bytes)).toJSON().inputs, ["x"]);
  assert.deepEqual((await inferModel(bytes, { inputs: { w: ["K"] } })).toJSON().inputs, ["x", "w"]);
});

const custom = (inputs, output) =>
  model({ inputs, nodes: [node("Mystery", ["x"], "y", {}, { domain: "custom" })], outputs: [output] });

Deno.test("Downstream of an unsupported op, only declared numbers and input symbols are used", async () => {
  const bytes = custom(["x: [N, 3]"], "y: [N, 5, other]");
  assert.match(formatShape(await inferModel(bytes), "y"), /^\[N, 5, unknown\w*\]$/);
  assert.match(formatShape(await inferModel(bytes, { inputs: { x: ["2B", 3] } }), "y"), /^\[2\*B, 5, /);
});

Deno.test("A name that the user's shapes give two sizes is not believed", async () => {
  const inference = await inferModel(custom(["x: [N]", "z: [N]"], "y: [N]"), { inputs: { z: [4] } });
  assert.match(formatShape(inference, "y"), /unknown/);
});

Deno.test("Once a fixed size is replaced, the file's sizes are neither believed nor checked", async () => {
  const inputs = { x: ["N", 3] };
  assert.equal(formatShape(await inferModel(custom(["x: [1, 3]"], "y: [1, 5]"), { inputs }), "y"), "?");
  const relu = model({ inputs: ["x: [1, 3]"], nodes: [node("Relu", ["x"], "y")], outputs: ["y: [1, 4]"] });
  assert.deepEqual(getMessages(await inferModel(relu, { inputs })), []);
  assert.match(getMessages(await inferModel(relu))[0], /declares "y" as float32 \[1, 4\]/);
});
