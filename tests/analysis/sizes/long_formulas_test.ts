import assert from "node:assert/strict";
import { BindingError, Graph, infer, onnx, validSizes } from "../../../mod.ts";

/** The sum of `inputCount` inputs, each with a batch symbol of its own. */
function inferBroadcastChain(inputCount) {
  const g = new Graph();
  const inputs = Array.from({ length: inputCount }, (_, i) => g.input(`x${i}`, [`b${i}`, 8]));
  inputs.reduce((sum, x) => g.add(onnx.Add, [sum, x]));
  return infer(g);
}

Deno.test("the valid sizes of a broadcast chain grow linearly and keep every constraint", () => {
  const [short, long] = [100, 300].map((inputCount) => {
    const { rules, unchecked } = validSizes(inferBroadcastChain(inputCount));
    assert.equal(rules.length + unchecked.length, inputCount - 1);
    assert.ok(unchecked.every(({ cause }) => cause === "long-formula"));
    return JSON.stringify([rules, unchecked]).length;
  });
  assert.ok(long < 3.5 * short, `${short} characters for 100 inputs, ${long} for 300`);
});

Deno.test("bind checks the constraints that stay in terms of named formulas", () => {
  const inference = inferBroadcastChain(120);
  const ones = Object.fromEntries(Array.from({ length: 120 }, (_, i) => [`b${i}`, 1]));
  assert.deepEqual(inference.bind({ ...ones, b0: 5, b119: 5 }).of(inference.graph.outputs[0]).toNumbers(), [
    5,
    8,
  ]);
  assert.throws(() => inference.tryBind({ ...ones, b0: 5, b119: 4 }), BindingError);
});
