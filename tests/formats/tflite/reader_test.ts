import assert from "node:assert/strict";
import { annotate, cost, readModel } from "../../../mod.ts";
import { assertTensor } from "../../support.ts";
import { assertRejects, formatShape, getMessages, inferModel, testInDirectory } from "../support.ts";
import { node, type } from "../tensorflow/build.ts";
import { CONV_LOOP_MODEL, flexMap, flexOptions, model, operator } from "./build.ts";

const HAS_RANK = { 8: 1 }, QUANTIZED = { 4: { 2: Float32Array.of(0.5) } };

/** A model whose input is the first tensor, and whose output is the last. */
const chain = (tensors, operators, options) =>
  model({ tensors, inputs: [0], outputs: [tensors.length - 1], operators }, options);

Deno.test("A TFLite model has conventional symbols, signature names and scoped node names", async () => {
  const inference = await inferModel(CONV_LOOP_MODEL), [conv] = inference.graph.nodes;
  assert.deepEqual(getMessages(inference), []);
  assert.equal(conv.name, "net/conv/Relu");
  assertTensor(inference, conv.outputs[0], "float32[N, H - 2, floor((W - 1)/2), 8]");
  assert.equal(formatShape(inference.bind({ N: 3, image_1: 5, W: 5 }), "features"), "[6, 3, 2, 8]");
  assert.equal(
    formatShape(await inferModel(CONV_LOOP_MODEL, { inputs: { image: "B, 4, 4, 3" } }), "image"),
    "[B, 4, 4, 3]",
  );
  await assertRejects(annotate(CONV_LOOP_MODEL, inference), "ModelError", /not an ONNX model/);
});

Deno.test("A TFLite signature selects its subgraph", async () => {
  const subgraphs = [2, 3].map((size) => ({ tensors: [`x: [${size}]`], inputs: [0], outputs: [0] }));
  const signatures = ["decode", "prefill"].map((key, subgraph) => ({
    key,
    subgraph,
    inputs: { ids: 0 },
    outputs: {},
  }));
  const bytes = model(subgraphs, { signatures });
  assert.equal(formatShape(await inferModel(bytes, { signature: "prefill" }), "ids"), "[3]");
  assert.match(getMessages(await inferModel(bytes))[0], /"decode", "prefill"; "decode" was read/);
  await assertRejects(
    readModel(bytes, { signature: "other" }),
    "InputError",
    /choose from "decode", "prefill"/,
  );
});

Deno.test("A declared TFLite shape is checked, unless it is a placeholder or an input is overridden", async () => {
  const build = (input, output) => chain([input, output], [operator("GELU", [0], 1)]);
  assert.match(getMessages(await inferModel(build("x: [2]", "y: [3]")))[0], /declares "y" as float32 \[3\]/);
  assert.deepEqual(getMessages(await inferModel(build("x: [2]", "y: [2]"), { inputs: { x: [5] } })), []);
  assert.deepEqual(getMessages(await inferModel(build("x: [?]", "y: [1]"), { inputs: { x: [5] } })), []);
  assert.equal(
    formatShape(await inferModel(build("x: []", ["y: [2]", HAS_RANK]), { inputs: { x: [2] } }), "y"),
    "[2]",
  );
});

Deno.test("Empty and repeated TFLite tensor names become unique", async () => {
  const graph = await readModel(
    chain(["x: [2]", ": [2]", "x: [2]"], [operator("ABS", [0], 1), operator("ABS", [1], 2)]),
  );
  assert.deepEqual(graph.nodes.map(({ outputs }) => outputs[0].name), ["tensor_1", "x_2"]);
});

Deno.test("A PyTorch name in a TFLite file gives the node's modules", async () => {
  const graph = await readModel(
    chain(["x: [2]", "models.Net/torch.nn.modules.activation.ReLU_act_1;2: [2]"], [operator("RELU", [0], 1)]),
  );
  assert.deepEqual(graph.nodes[0].metadata().modules, [{ name: "", className: "Net" }, {
    name: "act_1",
    className: "ReLU",
  }]);
});

Deno.test("A quantized TFLite layer has its declared type, and its bias counts as parameters", async () => {
  const inference = await inferModel(chain(
    [
      "x: [?, 4]",
      "q: int8[?, 4]",
      ["w: int8[2, 4]", QUANTIZED],
      ["b: int32[2] = 1, 2", QUANTIZED],
      "y: int16[?, 2]",
    ],
    [operator("QUANTIZE", ["x"], "q"), operator("FULLY_CONNECTED", ["q", "w", "b"], "y")],
  ));
  assertTensor(inference, "y", "int16[N, 2]");
  assert.equal(`${cost(inference).parameters}`, "10");
  // Each of the two tensors has one float32 scale.
  assert.equal(cost(inference).weightBytes.value, 8 + 8 + 2 * 4);
});

Deno.test("A recurrent state fixes the batch, and is not a parameter", async () => {
  const inference = await inferModel(chain(
    ["x: [?, 4]", "w: [3, 4]", "r: [3, 3]", "b: [3]", ["state: [8, 3]", { 5: 1 }], "y: [?, 3]"],
    [operator("RNN", ["x", "w", "r", "b", "state"], "y")],
  ));
  assert.throws(() => inference.bind({ N: 2 }), /the state/);
  assert.equal(`${cost(inference).parameters}`, "24");
});

Deno.test("A TFLite variable has its declared shape until it is assigned", async () => {
  const inference = await inferModel(chain(["x: [?, 2]", "v: resource[]", "old: [3, 2]", "new: [?, 2]"], [
    operator("VAR_HANDLE", [], "v", [111, { 1: "state" }]),
    operator("READ_VARIABLE", ["v"], "old"),
    operator("ASSIGN_VARIABLE", ["v", "x"], []),
    operator("READ_VARIABLE", ["v"], "new"),
  ]));
  assert.deepEqual(["old", "new"].map((name) => formatShape(inference, name)), ["[3, 2]", "[x_0, 2]"]);
});

Deno.test("Flex ops run TensorFlow's shape functions, and custom ops read their options", async () => {
  const cast = flexOptions(node("", "Cast", [], { DstT: type("int32") }));
  assertTensor(
    await inferModel(chain(["x: [?]", "y: int32[?]"], [operator("FlexCast", [0], 1, cast)])),
    "y",
    "int32[x_0]",
  );
  const detect = operator(
    "TFLite_Detection_PostProcess",
    [0, 1, 2],
    [3, 4, 5, 6],
    flexMap({ max_detections: 10, num_classes: 2 }),
  );
  const tensors = [
    "x: [1, 9, 4]",
    "s: [1, 9, 3]",
    "a: [9, 4]",
    "boxes: []",
    "classes: []",
    "scores: []",
    "count: []",
  ];
  assertTensor(await inferModel(chain(tensors, [detect])), "boxes", "float32[1, 10, 4]");
  const unknown = await inferModel(chain(["x: [2]", "y: [4]"], [operator("Mine", [0], 1)]));
  assert.match(getMessages(unknown)[0], /tflite\.Mine/);
});

Deno.test("A StableHLO composite runs its decomposition, and a subgraph that calls itself is refused", async () => {
  const createCaller = (index) => ({
    tensors: ["x: [?]", "y: [?]"],
    inputs: [0],
    outputs: [1],
    operators: [operator("STABLEHLO_COMPOSITE", [0], 1, [21, { 0: "twice", 1: index }])],
  });
  const twice = { ...createCaller(0), operators: [operator("CONCATENATION", [0, 0], 1)] };
  assertTensor(await inferModel(model([createCaller(1), twice])), "y", "[2*x_0]");
  await assertRejects(
    readModel(model([createCaller(1), createCaller(1)])),
    "ModelError",
    /subgraph 1 calls itself/,
  );
});

testInDirectory(
  "Buffers after the flatbuffer are read past 4 GB, and a file that lacks them is refused",
  async (put) => {
    const offset = 5 * 2 ** 30;
    const path = put(
      "large.tflite",
      chain(["x: [?]", ["target: int32[2]", { 2: 1 }], "y: [?, 3]"], [operator("RESHAPE", [0, 1], 2)], {
        buffers: [{}, { 1: offset, 2: 8 }],
      }),
    );
    await assertRejects(readModel(path), "ModelError", /damaged or cut off/);
    using file = Deno.openSync(path, { write: true });
    file.seekSync(offset, Deno.SeekMode.Start);
    file.writeSync(new Uint8Array(Int32Array.of(-1, 3).buffer));
    assertTensor(await inferModel(path), "y", "[floor(x_0/3), 3]");
  },
);
