import assert from "node:assert/strict";
import { infer, microsoft, readModel, registry, runRule } from "../../../mod.ts";
import { localFunction, model, node } from "./build.ts";

const INPUTS = ["x: [2, 8]", "w: [8, 8]", "b: [8]"];
const CONTRIB = { domain: "com.microsoft" };

async function listErrors(nodes, { opset = 18, functions } = {}) {
  const bytes = model({ opsets: { "": opset, "com.microsoft": 1 }, inputs: INPUTS, nodes, functions });
  return infer(await readModel(bytes)).errors.map(({ code, fields }) => [code, fields.operand]);
}

Deno.test("a node that omits a required input is an error, although no shape depends on the input", async () => {
  for (const inputs of [["x"], ["x", ""]]) {
    assert.deepEqual(await listErrors([node("BiasGelu", inputs, ["y"], {}, CONTRIB)]), [[
      "missing-input",
      1,
    ]]);
    assert.deepEqual(await listErrors([node("LayerNormalization", inputs, ["y"])]), [["missing-input", 1]]);
  }
  assert.deepEqual(await listErrors([node("BiasGelu", ["x", "b"], ["y"], {}, CONTRIB)]), []);
  assert.deepEqual(await listErrors([node("FastGelu", ["x"], ["y"], {}, CONTRIB)]), []);
});

Deno.test("the required inputs are those of the model's opset", async () => {
  const nodes = [node("Gemm", ["x", "w"], ["y"])];
  assert.deepEqual(await listErrors(nodes, { opset: 10 }), [["missing-input", 2]]);
  assert.deepEqual(await listErrors(nodes, { opset: 11 }), []);
});

Deno.test("a required input that the call of a function omits is an error", async () => {
  const nodes = [node("LayerNormalization", ["p", "q"], ["r"])];
  const functions = [localFunction({ name: "F", inputs: ["p", "q"], outputs: ["r"], nodes })];
  const listCallErrors = (inputs) =>
    listErrors([node("F", inputs, ["y"], {}, { domain: "local" })], { functions });
  assert.deepEqual(await listCallErrors(["x"]), [["missing-input", 1]]);
  assert.deepEqual(await listCallErrors(["x", "b"]), []);
});

Deno.test("a graph that is built in code may omit inputs that no shape depends on", () => {
  assert.equal(String(runRule(microsoft.BiasGelu, [[2, 8]]).shapes[0]), "[2, 8]");
});

Deno.test("each ONNX op without requiredInputs refuses a node without inputs, unless it needs none", () => {
  const acceptsNoInputs = (op) => {
    try {
      return runRule(op, [], op.example?.attrs);
    } catch {
      return false;
    }
  };
  const names = registry.domains.filter((domain) => /^(ai\.onnx|com\.microsoft)/.test(domain)).flatMap((
    domain,
  ) => registry.opsOf(domain).filter((op) => !op.requiredInputs && acceptsNoInputs(op))).map(({ name }) =>
    name
  );
  assert.deepEqual(names.sort(), [
    "Optional",

    "RandomNormal",
    "RandomUniform",
    "SequenceEmpty",
  ]);
});
