import assert from "node:assert/strict";
import { cost, defineOp, Dim, Registry, registry } from "../../../mod.ts";
import { assertRejects, formatShape, getMessages, inferModel, testInDirectory } from "../support.ts";
import { createZip } from "../zip.ts";
import {
  call,
  createHdf5,
  encode,
  functional,
  input,
  layer,
  legacyInput,
  operation,
  sequential,
  tensor,
} from "./build.ts";

const inferConfig = (model, options) => inferModel(encode(model), options);
const countParameters = (inference) => cost(inference).parameters.value;

const CLASSIFIER = sequential([
  input("image", [null, 8, 8, 3]),
  layer("Conv2D", "conv", { filters: 4, kernel_size: [3, 3], strides: [2, 2], padding: "same" }),
  layer("Flatten", "flatten"),
  layer("Dense", "logits", { units: 2 }),
]);

testInDirectory("An archive, a directory, JSON and HDF5 give the same model", async (put, directory) => {
  const text = JSON.stringify(CLASSIFIER);
  put("config.json", text);
  put("model.weights.h5", await createHdf5({}));
  const sources = [
    encode(text),
    encode(`\ufeff${JSON.stringify(CLASSIFIER, null, 2).replaceAll("\n", "\r\n")}`),
    createZip({ "metadata.json": "{}", "config.json": text }),
    put("legacy.h5", await createHdf5({ model_config: text })),
    directory,
  ];
  for (const source of sources) {
    const inference = await inferModel(source);
    assert.equal(formatShape(inference, "conv"), "[N, 4, 4, 4]");
    assert.equal(countParameters(inference), 112 + 130);
  }
});

Deno.test("Weights keep their built shapes when fixed axes become dynamic", async () => {
  const inference = await inferConfig(CLASSIFIER, { inputs: { image: "N,H,W,C" } });
  assert.equal(countParameters(inference), 242);
  assert.equal(formatShape(inference.bind({ N: 1, H: 4, W: 16, C: 3 }), "logits"), "[1, 2]");
  assert.throws(() => inference.bind({ N: 1, H: 16, W: 16, C: 3 }), /layer's weights/);
  assert.throws(() => inference.bind({ N: 1, H: 8, W: 8, C: 1 }), /layer's weights/);
});

Deno.test("A shared nested model is inlined for each call, and counted once", async () => {
  const encoder = functional([
    input("x", [null, null, 4]),
    layer("Conv1D", "conv", { filters: 4, kernel_size: [3] }, call([tensor("x")])),
  ], {
    name: "encoder",
    calls: [call([tensor("signal")]), call([tensor("relu")])],
  });
  const layers = [
    input("signal", [null, null, 4]),
    encoder,
    layer("ReLU", "relu", {}, call([tensor("encoder")])),
  ];
  const inference = await inferConfig(
    functional(layers, { outputs: [["encoder", 1, 0], ["encoder", 2, 0]] }),
  );
  assert.deepEqual(inference.graph.outputs.map(({ name }) => name), ["encoder:0", "encoder@1:0"]);
  assert.equal(formatShape(inference, "encoder@1"), "[N, T - 4, 4]");
  assert.equal(countParameters(inference), 52);
  assert.deepEqual(inference.graph.nodes[0].metadata().modules, [
    { name: "", className: "Functional" },
    { name: "encoder", className: "Functional" },
    { name: "encoder/conv", className: "Conv1D" },
  ]);
});

Deno.test("Keras 2's calls, nested models and TensorFlow functions are read", async () => {
  const tfCall = (className, name, path, first, kwargs) =>
    layer(className, name, { function: path }, [...first, kwargs]);
  const inference = await inferConfig(functional([
    legacyInput("x", [null, null, 4]),
    sequential([legacyInput("inner", [null, null, 4]), layer("Dense", "dense", { units: 6 })], "block", [[
      "x",
      0,
      0,
      {},
    ]]),
    tfCall("TFOpLambda", "shape", "compat.v1.shape", ["block", 1, 0], {}),
    tfCall("SlicingOpLambda", "steps", "__operators__.getitem", ["shape", 0, 0], { slice_spec: 1 }),
    tfCall("TFOpLambda", "doubled", "math.multiply", ["_CONSTANT_VALUE", -1, 2], { y: ["steps", 0, 0] }),
    tfCall("TFOpLambda", "y", "reshape", ["block", 1, 0], { shape: [-1, ["doubled", 0, 0], 3] }),
  ]));
  assert.deepEqual(getMessages(inference), []);
  assert.equal(formatShape(inference, "y"), "[N, 2*T, 3]");
});

Deno.test("A constant in a list of Keras 2's tensors keeps its rank", async () => {
  const operands = [["shape", 0, 0, { axis: 0 }], [["_CONSTANT_VALUE", -1, 1, { axis: 0 }]]];
  const inference = await inferConfig(functional([
    legacyInput("x", [null, 4]),
    layer("TFOpLambda", "shape", { function: "shape" }, ["x", 0, 0, {}]),
    layer("TFOpLambda", "target", { function: "concat" }, operands),
    layer("TFOpLambda", "y", { function: "reshape" }, ["x", 0, 0, { shape: ["target", 0, 0] }]),
  ]));
  assert.equal(formatShape(inference, "y"), "[N, 4, 1]");
});

Deno.test("An operation is told from a layer of its name, and a Python float from an integer", async () => {
  const layers = [
    input("x", [null, 3], "int32"),
    operation("Multiply", "y", {}, call([tensor("x"), "FACTOR"])),
  ];
  for (
    const [factor, dtype] of [["2", "int32"], ["2.0", "float32"], ["2.0E-1", "float32"], [
      "-Infinity",
      "float32",
    ]]
  ) {
    for (const module of ["keras.src.ops.numpy", undefined]) {
      const text = JSON.stringify(functional([layers[0], { ...layers[1], module }])).replace(
        '"FACTOR"',
        factor,
      );
      assert.equal((await inferConfig(text)).info("y").dtype, dtype);
    }
  }
});

Deno.test("A layer that two models share is counted once", async () => {
  const dense = layer("Dense", "dense", { units: 4 });
  const inference = await inferConfig(
    sequential([input("x", [null, 4]), sequential([dense], "inner"), { ...dense, shared_object_id: 7 }]),
  );
  assert.equal(countParameters(inference), 20);
});

Deno.test("A layer with the name of a shared layer has its own weights", async () => {
  const dense = layer("Dense", "dense", { units: 4 }), shared = { ...dense, shared_object_id: 7 };
  const withoutBias = layer("Dense", "dense", { units: 4, use_bias: false });
  const cases = [
    [[dense, shared, dense], 40],
    [[dense, dense, shared, shared], 40],
    [[dense, withoutBias, shared], 36],
  ];
  for (const [layers, expected] of cases) {
    const models = layers.map((inner, index) => sequential([inner], `inner${index}`));
    assert.equal(
      countParameters(await inferConfig(sequential([input("x", [null, 4]), ...models]))),
      expected,
    );
  }
});

Deno.test("Keras 2 marks the first use of a shared layer only if its model encloses the second", async () => {
  const dense = layer("Dense", "dense", { units: 4 }), shared = { ...dense, shared_object_id: 7 };
  const nest = (inner, index) => sequential([inner], `inner${index}`);
  const cases = [
    [[dense, shared].map(nest), 20],
    [[dense, shared, shared].map(nest), 20],
    [[nest(dense, 0), shared, nest(shared, 1)], 40],
  ];
  for (const [layers, expected] of cases) {
    const config = JSON.stringify(sequential([legacyInput("x", [null, 4]), ...layers]));
    assert.equal(countParameters(await inferModel(await createHdf5({ model_config: config }))), expected);
  }
});

Deno.test("The first layer names the axes of an input", async () => {
  const cases = [
    [layer("Embedding", "y", { input_dim: 5, output_dim: 2 }), [null, null], "[N, T]"],
    [layer("LSTM", "y", { units: 2 }), [null, null, 4], "[N, T, 4]"],
    [layer("Resizing", "y", { height: 2, width: 2 }), [null, null, null, 3], "[N, H, W, 3]"],
  ];
  for (const [first, shape, expected] of cases) {
    assert.equal(formatShape(await inferConfig(sequential([input("x", shape), first])), "x"), expected);
  }
});

Deno.test("TimeDistributed applies its layer to each step", async () => {
  const inner = layer("Conv1D", "conv", { filters: 2, kernel_size: 3 });
  const inference = await inferConfig(
    sequential([input("x", [null, null, null, 4]), layer("TimeDistributed", "y", { layer: inner })]),
    {
      inputs: { x: "N,T,L,4" },
    },
  );
  assert.equal(formatShape(inference, "y"), "[N, T, L - 2, 2]");
  assert.equal(cost(inference.bind({ N: 2, T: 5, L: 3 })).macs.value, 240);
});

Deno.test("A layer's policy determines the bytes of its weights", async () => {
  for (const [dtype, expected] of Object.entries({ float32: 60, mixed_float16: 60, float16: 30 })) {
    const dense = layer("Dense", "y", { units: 3, dtype });
    const { parameters, weightBytes } = cost(await inferConfig(sequential([input("x", [null, 4]), dense])));
    assert.deepEqual([parameters.value, weightBytes.value], [15, expected], dtype);
  }
});

Deno.test("A quantized layer has the parameters of count_params()", async () => {
  const dense = ["Dense", { units: 7 }, [11]];
  const einsum = ["EinsumDense", { equation: "abc,bcd->abd", output_shape: [3, 7] }, [3, 5]];
  const embedding = ["ReversibleEmbedding", { input_dim: 11, output_dim: 7, tie_weights: false }, [2]];
  const cases = [
    [dense, "int8", 91, 133],
    [dense, "int4/-1", 58, 100],
    [dense, "int4/4", 104, 221],
    [dense, "float8", 3159, 12636],
    [einsum, "gptq/4/4", 159, 330],
    [einsum, "awq/4/4", 174, 390],
    [embedding, "int8", 176, 242],
    [embedding, "int4/4", 183, 336],
  ];
  for (const [[className, config, shape], mode, ...expected] of cases) {
    const quantized = layer(className, "y", {
      ...config,
      dtype: { config: { mode, source_name: "float32" } },
    });
    const { parameters, weightBytes } = cost(
      await inferConfig(sequential([input("x", [null, ...shape]), quantized])),
    );
    assert.deepEqual([parameters.value, weightBytes.value], expected, `${className} ${mode}`);
  }
});

const CUSTOM = functional([
  input("x", [null, null, 4]),
  { ...layer("Dense", "custom", { units: 3 }, call([tensor("x")])), module: "my_layers" },
  layer("Lambda", "double", {}, call([tensor("custom")])),
  layer("ReLU", "y", {}, call([tensor("double", 0, 0, { shape: [null, null, 7], dtype: "float32" })])),
]);

Deno.test("A custom layer or a Lambda is unsupported, whatever its name", async () => {
  const inference = await inferConfig(CUSTOM);
  assert.match(getMessages(inference).join("\n"), /keras\.custom\.Dense.*keras\.custom\.Lambda/s);
  assert.equal(inference.of("custom").rank, undefined);
  assert.equal(inference.of("y").at(-1).value, 7);
  assert.equal(cost(inference).accuracy.parameters, "lower-bound");
});

Deno.test("Shape functions are registered by class or by layer name", async () => {
  const extended = new Registry().register("keras", ...registry.opsOf("keras")).register(
    "keras.custom",
    defineOp({
      name: "Dense",
      infer: (c) => c.setOutput(0, c.replaceDim(c.input(0), -1, 7)),
      parameters: () => Dim.of(28),
    }),
    defineOp({ name: "double", infer: (c) => c.setOutput(0, c.input(0)) }),
  );
  const inference = await inferConfig(CUSTOM, { registry: extended, inputs: { x: "N,T,4" } });
  assert.equal(formatShape(inference, "y"), "[N, T, 7]");
  assert.deepEqual([countParameters(inference), cost(inference).accuracy.parameters], [28, "exact"]);
});

Deno.test("A file without a usable graph is refused with its cause", async () => {
  const hdf5 = await createHdf5({ model_config: JSON.stringify(CLASSIFIER) });
  const cases = [
    [await createHdf5({}), /save_weights/],
    [hdf5.subarray(0, 600), /damaged or cut off/],
    [encode(CLASSIFIER).subarray(0, 200), /not valid JSON/],
    [encode(layer("MyModel", "model")), /"MyModel" is not a functional or Sequential model/],
    [encode(functional([layer("ReLU", "y", {}, call([tensor("y")]))])), /depends on its own output/],
    [
      encode(functional([layer("ReLU", "y", {}, call([tensor("missing")]))])),
      /no call 0 of a layer "missing"/,
    ],
  ];
  for (const [bytes, message] of cases) await assertRejects(inferModel(bytes), "ModelError", message);
  const wide = functional([
    input("x", [1]),
    operation("Split", "y", { indices_or_sections: 1e9 }, call([tensor("x")])),
  ]);
  await assertRejects(inferConfig(wide), "LimitError", /more than 200000 tensors/);
});

Deno.test("The weight bytes of convolutions are exact", async () => {
  const classNames = ["Conv2D", "Conv2DTranspose", "DepthwiseConv2D", "SeparableConv2D"];
  for (const className of classNames) {
    const convolution = layer(className, "conv", { filters: 4, kernel_size: [3, 3] });
    const { parameters, weightBytes, accuracy } = cost(
      await inferConfig(sequential([input("x", [null, 8, 8, 3]), convolution])),
    );
    assert.deepEqual([weightBytes.value, accuracy.weightBytes], [4 * parameters.value, "exact"], className);
  }
});

Deno.test("Layers that JSON may share without recording it make the parameters an upper bound", async () => {
  const createModel = (...names) =>
    sequential([
      input("x", [null, 4]),
      ...names.map((name, index) => sequential([layer("Dense", name, { units: 4 })], `inner${index}`)),
    ]);
  const summarizeCost = (inference) => {
    const { parameters, accuracy } = cost(inference);
    return [parameters.value, accuracy.parameters, accuracy.weightBytes];
  };
  assert.deepEqual(summarizeCost(await inferConfig(createModel("a", "a"))), [
    40,
    "upper-bound",
    "upper-bound",
  ]);
  assert.deepEqual(summarizeCost(await inferConfig(createModel("a", "b"))), [40, "exact", "exact"]);
  const archive = createZip({ "config.json": JSON.stringify(createModel("a", "a")), "model.weights.h5": "" });
  assert.deepEqual(summarizeCost(await inferModel(archive)), [40, "exact", "exact"]);
});

Deno.test("A Keras 2 archive marks no shared layer, so equal nested layers give an upper bound", async () => {
  for (const [names, expected] of [[["a", "a"], "upper-bound"], [["a", "b"], "exact"]]) {
    const models = names.map((name, index) =>
      sequential([layer("Dense", name, { units: 4 })], `inner${index}`)
    );
    const config = JSON.stringify(sequential([legacyInput("x", [null, 4]), ...models]));
    const { parameters, accuracy } = cost(
      await inferModel(createZip({ "config.json": config, "model.weights.h5": "" })),
    );
    assert.deepEqual([parameters.value, accuracy.parameters, accuracy.weightBytes], [40, expected, expected]);
  }
});
