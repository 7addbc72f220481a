import assert from "node:assert/strict";
import { defineOp, readModel, Registry, registry } from "../../mod.ts";
import { DOMAINS, lazyRegistry } from "../../ops/domains.ts";
import { model, node } from "../formats/onnx/build.ts";

const createOp = (name, sinceVersion) => defineOp({ name, sinceVersion, infer() {} });

Deno.test("a version selects the newest op that is not newer", () => {
  const first = createOp("Pool", 1), second = createOp("Pool", 8), custom = createOp("Pool");
  const ops = new Registry().register("test", second, first);
  const findAll = () => [0, 1, 7, 8, undefined].map((version) => ops.find("test", "Pool", version));
  assert.deepEqual(findAll(), [undefined, first, first, second, second]);
  assert.deepEqual(ops.opsOf("test"), [second]);
  ops.register("test", custom);
  assert.deepEqual(findAll(), Array(5).fill(custom));
});

Deno.test("a deferred domain is computed once, on first use, and does not replace a user's op", () => {
  let callCount = 0;
  const custom = createOp("A");
  const ops = new Registry().registerDeferred("test", () => (callCount++, [createOp("A"), createOp("B")]));
  assert.deepEqual([ops.domains, callCount], [["test"], 0]);
  ops.register("test", custom);
  assert.deepEqual([ops.find("test", "A"), ops.find("test", "B").name, callCount], [custom, "B", 1]);
});

Deno.test("reading a model loads the domains of its nodes, imported or not, and no others", async () => {
  const ops = new Registry(), op = createOp("Custom"), loaded = [];
  for (const domain of ["ai.onnx", "com.example", "com.microsoft", "tf"]) {
    ops.registerLoader(domain, () => (loaded.push(domain), Promise.resolve([op])));
  }
  const nodes = [node("Custom", ["x"], "y", {}, { domain: "com.example" })];
  const graph = await readModel(model({ nodes, inputs: ["x: [1]"], opsets: { "": 18 } }), { registry: ops });
  assert.equal(graph.nodes[0].op, op);
  assert.deepEqual(loaded, ["ai.onnx", "com.example"]);
});

Deno.test("the command line's registry has the same ops as the library's", async () => {
  await lazyRegistry.load(Object.keys(DOMAINS));
  assert.deepEqual(lazyRegistry.domains, registry.domains);
  for (const domain of registry.domains) assert.deepEqual(lazyRegistry.opsOf(domain), registry.opsOf(domain));
});
