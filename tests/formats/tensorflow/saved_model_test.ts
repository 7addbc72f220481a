import assert from "node:assert/strict";
import { readModel } from "../../../mod.ts";
import { assertTensor } from "../../support.ts";
import { assertRejects, formatShape, getMessages, inferModel, testInDirectory } from "../support.ts";
import { func, functionDef, graphDef, node, placeholder, savedModel, shape, type, types } from "./build.ts";

const GRAPH = graphDef([
  placeholder("serving_default_features", [null, 6]),
  placeholder("saver_filename", [], "string"),
  node("kernel", "VarHandleOp", [], { dtype: type("float32"), shape: shape([6, 4]) }),
  node("call", "StatefulPartitionedCall", ["serving_default_features", "kernel"], {
    f: func("dense"),
    Tout: types("float32"),
  }),
  node("queue", "Dequeue"),
  node("negated", "Neg", ["queue:1"]),
], [
  functionDef("dense", ["x", "handle"], [
    node("read", "ReadVariableOp", ["handle"], { dtype: type("float32") }),
    node("product", "MatMul", ["x", "read:value:0"]),
  ], { y: "product:product:0" }),
]);
const SERVE = { inputs: { features: "serving_default_features:0" }, outputs: { logits: "call:0" } };
const NEGATE = { inputs: { item: ["queue:1", [null, 2]] }, outputs: { item: "negated:0" } };
const MODEL = savedModel(GRAPH, { negate: NEGATE, serving_default: SERVE, __saved_model_init_op: NEGATE });

testInDirectory(
  "A SavedModel is read from its directory or its file, without its variables",
  async (put, directory) => {
    for (const source of [put("saved_model.pb", MODEL), directory]) {
      const inference = await inferModel(source);
      assert.deepEqual(getMessages(inference), []);
      assert.deepEqual(inference.graph.inputs.map(({ name }) => name), ["features"]);
      for (const name of ["logits", "call:0"]) assert.equal(formatShape(inference, name), "[N, 4]");
    }
  },
);

Deno.test("A SavedModel's input is overridden by its name in the signature or in the graph", async () => {
  for (const name of ["features", "serving_default_features", "serving_default_features:0"]) {
    assertTensor(await inferModel(MODEL, { inputs: { [name]: ["N", 6] } }), "logits", "float32[N, 4]");
  }
});

Deno.test("A chosen signature may feed any tensor, and name an output as it names an input", async () => {
  const inference = await inferModel(MODEL, { signature: "negate" });
  assert.deepEqual(getMessages(inference), []);
  assert.equal(formatShape(inference, inference.graph.outputs[0]), "[item_0, 2]");
});

Deno.test("A model's only signature is taken, whatever its name", async () => {
  assertTensor(await inferModel(savedModel(GRAPH, { predict: SERVE })), "logits", "[?, 4]");
});

Deno.test("A signature that is not there is refused with those that are", async () => {
  await assertRejects(
    readModel(MODEL, { signature: "serve" }),
    "InputError",
    /choose from "negate", "serving_default"$/,
  );
  await assertRejects(
    readModel(savedModel(GRAPH, { a: SERVE, b: SERVE })),
    "InputError",
    /choose from "a", "b"$/,
  );
  await assertRejects(readModel(savedModel(GRAPH, {})), "ModelError", /has no signature/);
});
