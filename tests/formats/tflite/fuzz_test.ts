import assert from "node:assert/strict";
import { SymshapeError } from "../../../mod.ts";
import { fc, forAll } from "../../fast_check.ts";
import { assertRejects, inferModel } from "../support.ts";
import { node, type } from "../tensorflow/build.ts";
import { CONV_LOOP_MODEL, flexMap, flexOptions, model, operator } from "./build.ts";

const CUSTOM_MODEL = model({
  tensors: ["x: [?, 2]", "v: resource[]", "a: [?, 2]", "b: [?, 2]", "y: []"],
  inputs: ["x"],
  outputs: ["y"],
  operators: [
    operator("VAR_HANDLE", [], "v", [111, { 1: "state" }]),
    operator("READ_VARIABLE", ["v"], "a"),
    operator("FlexCast", ["x"], "b", flexOptions(node("", "Cast", [], { DstT: type("float32") }))),
    operator("AudioSpectrogram", ["b"], "y", flexMap({ window_size: 4, stride: 2 })),
  ],
});

Deno.test("A TFLite model with bytes changed is read, or refused with one of our errors", async () => {
  for (const seed of [CONV_LOOP_MODEL, CUSTOM_MODEL]) {
    const edits = fc.array(fc.tuple(fc.nat(seed.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 }),
      mutations = [];
    await forAll(edits, 400, (changes) => mutations.push(changes));
    let readCount = 0;
    for (const changes of mutations) {
      try {
        JSON.stringify(await inferModel(changes.reduce((bytes, [offset, x]) => bytes.with(offset, x), seed)));
        readCount++;
      } catch (error) {
        if (!(error instanceof SymshapeError)) throw error;
      }
    }
    assert(readCount > 0 && readCount < mutations.length);
  }
});

Deno.test("A truncated TFLite model is refused", async () => {
  for (let length = 8; length < CONV_LOOP_MODEL.length - 8; length += 37) {
    await assertRejects(inferModel(CONV_LOOP_MODEL.subarray(0, length)), "ModelError", /damaged or cut off/);
  }
});
