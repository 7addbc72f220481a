import assert from "node:assert/strict";
import { onnx, tf } from "../../../../mod.ts";
import { assertTensor, inferOk } from "../../../support.ts";

const boundOutput = (inference, sizes, shape) =>
  assertTensor(inference.bind(sizes), inference.graph.outputs[0], shape);

Deno.test("windows that tile a padded image leave no constraint and a short formula", () => {
  const inputs = ["[N, 7*ceil(H/7), 7*ceil(W/7), C]", "[3] = -1, 49, C"];
  const inference = inferOk(onnx.Reshape, inputs, {}, "[N*ceil(H/7)*ceil(W/7), 49, C]");
  assert.deepEqual(inference.constraints, []);
});

Deno.test("a computed entry copies the input's size where it is 0", () => {
  const inference = inferOk(
    onnx.Reshape,
    ["[6, 2]", "[2] = k, -1"],
    {},
    "[k + 6*max(1 - k, 0), 12/(k + 6*max(1 - k, 0))]",
  );
  boundOutput(inference, { k: 0 }, "[6, 2]");
  boundOutput(inference, { k: 3 }, "[3, 4]");
});

Deno.test("a computed entry takes the rest where it is -1", () => {
  const inference = inferOk(tf.Reshape, ["[12]", "[2] = k - 1, 3"], {}, "[4, 3]");
  for (const k of [0, 5]) boundOutput(inference, { k }, "[4, 3]");
  assert.throws(() => inference.bind({ k: 3 }), /must fit/);
});

Deno.test("an empty axis lets the other sizes differ", () => {
  const inference = inferOk(tf.Reshape, ["[N, 2]", "[2] = N, K"], {}, "[N, K]", { assume: ["N >= 0"] });
  boundOutput(inference, { N: 0, K: 5 }, "[0, 5]");
  assert.throws(() => inference.bind({ N: 1, K: 5 }), /must fit/);
});
