/** Each framework's files, read from a path, from a URL and from bytes, and kept from being overwritten. */

import assert from "node:assert/strict";
import { readModel } from "../../mod.ts";
import { assertFails, getOutput } from "../cli/support.ts";
import { serveDirectory } from "../serve.ts";
import * as keras from "./keras/build.ts";
import * as openvino from "./openvino/build.ts";
import { createArchive, meta, node, symbol } from "./pytorch/build.ts";
import { formatShape, getMessages, inferModel, testInDirectory } from "./support.ts";
import * as tflite from "./tflite/build.ts";
import { createZip } from "./zip.ts";

/** The union type of `ReshapeOptions` in the TFLite schema. */
const RESHAPE_OPTIONS = 17;
const KERAS_CONFIG = JSON.stringify(
  keras.sequential([keras.input("x", [null, 2, 3]), keras.layer("Flatten", "y")]),
);
const IR = openvino.encodeModel([
  openvino.createParameter("x", "?,2,3"),
  openvino.createConstant("target", [-1, 6]),
  openvino.createLayer("y", "Reshape", ["x", "target"], { special_zero: false }),
  openvino.createResult("y"),
]);

/** Each model flattens `x: [?, 2, 3]` to `y`. */
const MODELS = {
  "m.pt2": createArchive({
    inputs: { x: meta([symbol("s0"), 2, 3]) },
    nodes: [node("view.default", { self: "x", size: [-1, 6] }, "y")],
  }),
  "m.keras": createZip({ "metadata.json": "{}", "config.json": KERAS_CONFIG }),
  "m.h5": await keras.createHdf5({ model_config: KERAS_CONFIG }),
  "keras.json": keras.encode(KERAS_CONFIG),
  "m.tflite": tflite.model([{
    tensors: ["x: [?, 2, 3]", "y: [?, 6]"],
    inputs: [0],
    outputs: [1],
    operators: [tflite.operator("RESHAPE", [0], 1, [RESHAPE_OPTIONS, { 0: Int32Array.of(-1, 6) }])],
  }]),
  "m.xml": keras.encode(IR.xml),
};
const FILES = { ...MODELS, "m.bin": IR.bin };
const OPTIONS = { inputs: { x: "B, 2, 3" } };

const testWithFiles = (name, test) =>
  testInDirectory(name, (writeFile, directory) => {
    for (const [fileName, content] of Object.entries(FILES)) writeFile(fileName, content);
    return test(directory);
  });

async function assertFlattens(source, label) {
  const inference = await inferModel(source, OPTIONS);
  assert.deepEqual([formatShape(inference, "y"), getMessages(inference)], ["[B, 6]", []], label);
}

testWithFiles("every format is read from a URL as from a path", async (directory) => {
  await using server = serveDirectory(directory);
  for (const name of Object.keys(MODELS)) {
    await assertFlattens(`${server.origin}/${name}?download=true`, name);
    assert.equal(await getOutput(`${server.origin}/${name}`), await getOutput(`${directory}/${name}`));
    await assert.rejects(readModel(`${server.origin}/missing/${name}`), {
      name: "ModelError",
      message: /404/,
    });
  }
});

Deno.test("every single-file format is read from bytes, also from a view at an odd offset", async () => {
  for (const [name, bytes] of Object.entries(MODELS).filter(([name]) => name !== "m.xml")) {
    const view = Uint8Array.of(7, ...bytes, 7).subarray(1, -1);
    for (const source of [bytes, view, Buffer.from(bytes), Uint8Array.from(bytes).buffer]) {
      await assertFlattens(source, name);
    }
  }
});

testWithFiles("an OpenVINO model without its .bin file is read with a warning", async (directory) => {
  Deno.removeSync(`${directory}/m.bin`);
  await using server = serveDirectory(directory);
  for (
    const [source, message] of [[MODELS["m.xml"], /given as bytes/], [`${server.origin}/m.xml`, /"m\.bin"/]]
  ) {
    const inference = await inferModel(source, OPTIONS);
    assert.match(getMessages(inference)[0], message);
    assert.equal(inference.of("y").rank, 2);
  }
});

testWithFiles("-o replaces no file of any format, whatever its extension", async (directory) => {
  for (const [name, content] of Object.entries(FILES)) {
    const path = `${directory}/${name}`, copy = `${directory}/copy.md`;
    Deno.copyFileSync(path, copy);
    for (const output of [path, copy]) {
      for (const model of ["m.pt2", "m.xml"]) {
        await assertFails([`${directory}/${model}`, "-o", output], 2, /choose another name/);
      }
      assert.deepEqual(Deno.readFileSync(output), Uint8Array.from(content), name);
    }
  }
});
