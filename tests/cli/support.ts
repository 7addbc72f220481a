import assert from "node:assert/strict";
import { runCommandLine } from "../../lib/cli/main.ts";
import { model, node, tensor } from "../formats/onnx/build.ts";
import { testInDirectory } from "../formats/support.ts";

/** Halves an image, doubles it again and joins the two: H and W must be even. */
export const HOURGLASS = model({
  inputs: ["image: [N, 3, H, W]"],
  initializers: [tensor("w", "float32", [3, 3, 2, 2], new Array(36).fill(0))],
  nodes: [
    node("MaxPool", ["image"], "small", { kernel_shape: [2, 2], strides: [2, 2] }, { name: "pool" }),
    node("ConvTranspose", ["small", "w"], "large", { strides: [2, 2] }, { name: "up" }),
    node("Concat", ["image", "large"], "both", { axis: 1 }, { name: "join" }),
  ],
  outputs: ["both: [?, ?, ?, ?]"],
});

/** The output of a command line that must succeed. */
export async function getOutput(...args) {
  const { output, messages, status } = await runCommandLine(args);
  assert.equal(status, 0, messages.join("\n"));
  return output;
}

export const getJsonOutput = async (...args) => JSON.parse(await getOutput(...args, "--format", "json"));

/** Asserts that a command line gives this status, no output, and one message like this. */
export async function assertFails(args, status, message) {
  const outcome = await runCommandLine(args);
  assert.match(outcome.messages.join("\n"), message);
  assert.deepEqual([outcome.status, outcome.output, outcome.messages.length], [status, "", 1]);
}

/** A test that gets the path of `HOURGLASS`, a function that writes a file beside it, and their directory. */
export const testOnModel = (name, test) =>
  testInDirectory(
    name,
    (writeFile, directory) => test(writeFile("my model.onnx", HOURGLASS), writeFile, directory),
  );
