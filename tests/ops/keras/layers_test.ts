import assert from "node:assert/strict";
import { cost } from "../../../mod.ts";
import {
  call,
  encode,
  functional,
  input,
  layer,
  legacyInput,
  operation,
  tensor,
} from "../../formats/keras/build.ts";
import { formatShape, inferModel } from "../../formats/support.ts";

/** Infers a model of one call, whose output is `y`. */
function inferCall(create, className, config, shapes, { createInput = input, kwargs = {} } = {}) {
  const names = shapes.map((_, index) => `x${index}`);
  const inputs = shapes.map((shape, index) =>
    createInput(names[index], shape.map((dim) => typeof dim === "number" ? dim : null))
  );
  const model = functional([
    ...inputs,
    create(className, "y", config, call(names.map((name) => tensor(name)), kwargs)),
  ]);
  return inferModel(encode(model), {
    inputs: Object.fromEntries(names.map((name, index) => [name, shapes[index]])),
  });
}

const SEQUENCE = ["N", "T", 4], IMAGE = ["N", "H", "W", 4];
const LSTM = layer("LSTM", "lstm", { units: 3 });

/** The class, its configuration, its inputs, its first output and its `count_params()`. */
const LAYER_CASES = [
  ["Conv1D", { filters: 6, kernel_size: 3, padding: "causal", groups: 2 }, [SEQUENCE], "[N, T, 6]", 42],
  ["Conv1DTranspose", { filters: 3, kernel_size: 3, strides: 2 }, [SEQUENCE], "[N, 2*T + 1, 3]", 39],
  [
    "Conv1DTranspose",
    { filters: 3, kernel_size: 4, strides: 3, padding: "same", output_padding: 0 },
    [SEQUENCE],
    "[N, 3*T - 3, 3]",
    51,
  ],
  [
    "SeparableConv2D",
    { filters: 5, kernel_size: 3, depth_multiplier: 2 },
    [IMAGE],
    "[N, H - 2, W - 2, 5]",
    117,
  ],
  ["Dense", { units: 4, activation: "glu" }, [SEQUENCE], "[N, T, 2]", 20],
  ["Dense", { units: 3, lora_rank: 2 }, [SEQUENCE], "[N, T, 3]", 29],
  [
    "EinsumDense",
    { equation: "abc,cde->abde", output_shape: [null, 2, 3], bias_axes: "e" },
    [SEQUENCE],
    "[N, T, 2, 3]",
    27,
  ],
  ["BatchNormalization", { scale: false }, [IMAGE], "[N, H, W, 4]", 12],
  ["Normalization", { axis: [-1] }, [IMAGE], "[N, H, W, 4]", 9],
  [
    "MultiHeadAttention",
    { num_heads: 2, key_dim: 3, value_dim: 5, output_shape: [7] },
    [SEQUENCE, ["N", "S", 4]],
    "[N, T, 7]",
    187,
  ],
  ["GRU", { units: 3, return_sequences: true }, [SEQUENCE], "[N, T, 3]", 81],
  ["Bidirectional", { layer: LSTM, merge_mode: "concat" }, [SEQUENCE], "[N, 6]", 192],
  ["ConvLSTM1D", { filters: 3, kernel_size: 2 }, [IMAGE], "[N, W - 1, 3]", 180],
  ["Add", {}, [SEQUENCE, ["N", 4]], "[N, T, 4]", 0],
  ["Dot", { axes: 2 }, [SEQUENCE, ["N", "S", 4]], "[N, T, S]", 0],
  ["ZeroPadding1D", { padding: [1, 2] }, [SEQUENCE], "[N, T + 3, 4]", 0],
  ["Cropping2D", { cropping: [1, 2] }, [IMAGE], "[N, H - 2, W - 4, 4]", 0],
];

Deno.test("Layers give Keras's shapes and parameter counts", async () => {
  for (const [className, config, shapes, shape, parameterCount] of LAYER_CASES) {
    const inference = await inferCall(layer, className, config, shapes);
    assert.deepEqual([className, formatShape(inference, "y"), cost(inference).parameters.value], [
      className,
      shape,
      parameterCount,
    ]);
  }
});

Deno.test("Operations give Keras's shapes", async () => {
  const cases = [
    ["Tile", { repeats: [2, 1, 1, 2] }, "[2, N, T, 8]"],
    ["Moveaxis", { source: 0, destination: -1 }, "[T, 4, N]"],
    ["Repeat", { repeats: [1, 2, 1, 1], axis: 2 }, "[N, T, 5]"],
    ["ArraySplit", { indices_or_sections: 3, axis: 2 }, "[N, T, 2]"],
    ["Sum", { keepdims: true }, "[1, 1, 1]"],
    ["Pad", { pad_width: [1, 2] }, "[N + 3, T + 3, 7]"],
    ["Rearrange", {}, "[N, 2, T, 2]", { pattern: "b t (h c) -> b h t c", h: 2 }],
  ];
  for (const [className, config, shape, kwargs] of cases) {
    assert.equal(
      formatShape(await inferCall(operation, className, config, [SEQUENCE], { kwargs }), "y"),
      shape,
      className,
    );
  }
});

Deno.test("Only Keras 3 broadcasts the batch axis of an initial state", async () => {
  const inferState = async (createInput) =>
    (await inferCall(layer, "GRU", { units: 4 }, [SEQUENCE, ["M", 4]], { createInput })).bind({
      N: 3,
      M: 1,
      T: 2,
    });
  assert.equal(formatShape(await inferState(input), "y"), "[3, 4]");
  await assert.rejects(inferState(legacyInput), /batch sizes must match/);
});

Deno.test("Result types follow the policy and the version", async () => {
  const inferType = async (...parameters) => (await inferCall(layer, ...parameters)).info("y").dtype;
  const policy = { class_name: "DTypePolicy", config: { name: "mixed_float16" } };
  assert.equal(await inferType("Dense", { units: 1, dtype: policy }, [SEQUENCE]), "float16");
  const lookup = ["IntegerLookup", { output_mode: "multi_hot", vocabulary_size: 4 }, [["N", "T"]]];
  assert.equal(await inferType(...lookup), "int64");
  assert.equal(await inferType(...lookup, { createInput: legacyInput }), "float32");
});
