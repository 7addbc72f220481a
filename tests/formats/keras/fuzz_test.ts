import assert from "node:assert/strict";
import { cost, SymshapeError } from "../../../mod.ts";
import { fc, forAll } from "../../fast_check.ts";
import { inferModel } from "../support.ts";
import {
  call,
  createHdf5,
  encode,
  functional,
  input,
  layer,
  operation,
  sequential,
  tensor,
} from "./build.ts";

const SEED = functional([
  input("x", [null, null, 4]),
  sequential(
    [
      layer("Conv1D", "conv", { filters: 4, kernel_size: [3] }),
      layer("ZeroPadding1D", "pad", { padding: [1, 1] }),
    ],
    "block",
    call([tensor("x")]),
  ),
  layer(
    "MultiHeadAttention",
    "attention",
    { num_heads: 2, key_dim: 2, attention_axes: [1] },
    call([tensor("block"), tensor("x")]),
  ),
  operation(
    "GetItem",
    "slice",
    {},
    call([tensor("attention"), [{ class_name: "__slice__", config: { start: 1 } }]]),
  ),
  operation(
    "Add",
    "add",
    {},
    call([tensor("slice"), { class_name: "__numpy__", config: { value: [1, 2, 3, 4], dtype: "float32" } }]),
  ),
  layer("TFOpLambda", "reshape", { function: "reshape" }, ["add", 0, 0, { shape: [-1, 2, 4] }]),
  layer(
    "Bidirectional",
    "y",
    { layer: layer("GRU", "gru", { units: 2 }), merge_mode: "concat" },
    call([tensor("reshape")]),
  ),
]);

/** Reads each of `mutants`, of which some must be accepted and some refused with one of our errors. */
async function assertHandled(mutants) {
  let acceptedCount = 0;
  for (const bytes of mutants) {
    try {
      const inference = await inferModel(bytes);
      JSON.stringify(inference);
      if (inference.errors.length === 0) cost(inference);
      acceptedCount++;
    } catch (error) {
      if (!(error instanceof SymshapeError)) throw error;
    }
  }
  assert(acceptedCount > 0 && acceptedCount < mutants.length);
}

Deno.test("A configuration with one value replaced is read, or refused with one of our errors", async () => {
  let valueCount = 0;
  JSON.stringify(SEED, (_, value) => (valueCount++, value));
  const replacements = fc.constantFrom(null, undefined, -1, 0, 1, 7, 0.5, 1e30, "", "x", true, [], {}, [[]], [
    0,
    [1],
  ], tensor("x"));
  const mutants = [];
  await forAll(
    fc.tuple(fc.integer({ min: 1, max: valueCount - 1 }), replacements),
    150,
    ([index, replacement]) => {
      let position = 0;
      return mutants.push(
        encode(JSON.stringify(SEED, (_, value) => position++ === index ? replacement : value)),
      );
    },
  );
  await assertHandled(mutants);
});

Deno.test("An HDF5 file with one byte changed is read, or refused with one of our errors", async () => {
  const bytes = await createHdf5({ model_config: JSON.stringify(SEED) }), mutants = [];
  await forAll(
    fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)),
    100,
    ([index, byte]) => mutants.push(bytes.with(index, byte)),
  );
  await assertHandled(mutants);
});
