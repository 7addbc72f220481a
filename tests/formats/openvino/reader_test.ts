import assert from "node:assert/strict";
import { checkOverwrite } from "../../../lib/formats/overwrite.ts";
import { annotate, cost, infer, readModel } from "../../../mod.ts";
import { assertRejects, formatShape, getMessages, inferModel, testInDirectory } from "../support.ts";
import {
  createConstant,
  createElement,
  createLayer,
  createParameter,
  createResult,
  createWeight,
  encodeBackEdge,
  encodeBody,
  encodeModel,
  LOOP_LAYERS,
  writeModel,
} from "./build.ts";

const encodeText = (text) => new TextEncoder().encode(text);
const inferLayers = (layers, options = {}) => inferModel(encodeText(encodeModel(layers).xml), options);

const CONV_NAME = "__module.features.0/aten::_convolution/Convolution";
const CLASSIFIER = [
  createParameter("image", "?,3,?,?"),
  createWeight("compressed", "8, 3, 3, 3", "u4"),
  createLayer("weights", "Convert", ["compressed"], { destination_type: "f32" }),
  createLayer("conv", "Convolution", ["image", "weights"], { strides: "2, 2", auto_pad: "SAME_UPPER" }),
  createConstant("target", [0, -1]),
  createLayer("flat", "Reshape", ["conv", "target"], { special_zero: true }, { port: { names: "a\\,b,c" } }),
  createResult("flat"),
];

testInDirectory(
  "An IR is read from its XML file or its directory, with conventional symbols",
  async (writeFile, directory) => {
    for (const source of [writeModel(writeFile, CLASSIFIER, "openvino_model"), directory]) {
      const inference = await inferModel(source);
      assert.deepEqual(getMessages(inference), []);
      assert.equal(formatShape(inference, "image"), "[N, 3, H, W]");
      assert.equal(formatShape(inference.bind({ N: 2, H: 5, W: 4 }), "a,b"), "[2, 48]");
      assert.equal(cost(inference).parameters.value, 216);
    }
  },
);

testInDirectory("An IR is never overwritten or annotated", async (writeFile, directory) => {
  const path = writeModel(writeFile, CLASSIFIER);
  assert.throws(() => checkOverwrite(`${directory}/model.bin`, "text", path), /the model's weights file/);
  assert.throws(() => checkOverwrite(writeFile("copy.txt", encodeModel(CLASSIFIER).xml), "text"), /a model/);
  await assertRejects(annotate(path, await inferModel(path)), "ModelError", /not an ONNX model/);
});

Deno.test("From a URL, the weights file is downloaded from the same directory", async () => {
  const { xml, bin } = encodeModel(CLASSIFIER);
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => new Response(url.endsWith("/model.bin") ? bin : xml),
  );
  const inference = await inferModel(`http://127.0.0.1:${server.addr.port}/model.xml`, {
    inputs: { image: "1x3x4x4" },
  });
  assert.equal(formatShape(inference, "flat:0"), "[1, 32]");
});

Deno.test("Without the weights file, one warning explains the unknown dimensions", async () => {
  const inference = await inferLayers(CLASSIFIER);
  assert.match(getMessages(inference).join(), /^A model that is given as bytes has no \.bin file/);
  assert.equal(formatShape(inference, "conv").startsWith("[N, 8, "), true);
});

testInDirectory(
  "A bias that is reshaped at run time counts as parameters, and a scalar does not",
  async (writeFile) => {
    const path = writeModel(writeFile, [
      createParameter("x", "1,2,1"),
      createConstant("bits", [0]),
      createLayer("bias", "Const", [], { shape: "2", element_type: "f32", offset: 0, size: 8 }),
      createLayer("shape", "ShapeOf", ["x"]),
      createLayer("reshaped", "Reshape", ["bias", "shape"]),
      createLayer("sum", "Add", ["x", "reshaped"]),
      createWeight("scale", "1,1,1"),
      createLayer("y", "Multiply", ["sum", "scale"]),
      createResult("y"),
    ]);
    assert.equal(cost(await inferModel(path)).parameters.value, 2);
  },
);

Deno.test("A stored layout names the axes, and bounds are declared ranges", async () => {
  const portContent = createElement(
    "rt_info",
    {},
    createElement("attribute", { name: "layout", layout: "[N,...,C]" }),
  );
  const graph = await readModel(
    encodeText(encodeModel([createParameter("x", "1..8,?,?", "u8", { portContent })]).xml),
  );
  assert.equal(formatShape(infer(graph), "x"), "[N, x_1, C]");
  assert.deepEqual([...graph.declaredRanges], [["N", { min: 1, max: 8, stride: 1 }]]);
});

Deno.test("Stored dimensions are checked, unless the inputs are overridden", async () => {
  const layers = [
    createParameter("x", "2"),
    createLayer("y", "ReLU", ["x"], {}, { portContent: "<dim>3</dim>" }),
  ];
  assert.equal(getMessages(await inferLayers(layers)).length, 1);
  assert.deepEqual(getMessages(await inferLayers(layers, { inputs: { x: [5] } })), []);
});

Deno.test("A name from the PyTorch converter gives the module path", async () => {
  const { graph } = await inferLayers([createParameter("x", "2"), createLayer(CONV_NAME, "ReLU", ["x"])]);
  assert.deepEqual(graph.nodes[0].metadata().modules, [{ name: "features" }, { name: "0" }]);
});

Deno.test("A layer's version selects the signature of its op", async () => {
  for (const [version, expected] of [["opset5", "[6, 4]"], ["opset8", "[2, 3, 4]"]]) {
    const inference = await inferLayers([
      createParameter("data", "2,3,5"),
      createParameter("indices", "2,3,4,1", "i32"),
      createLayer("y", "GatherND", ["data", "indices"], { batch_dims: 2 }, { version }),
    ]);
    assert.equal(formatShape(inference, "y"), expected);
  }
});

testInDirectory("A Loop gives concatenated outputs, final states and last values", async (writeFile) => {
  const inference = await inferModel(writeModel(writeFile, LOOP_LAYERS), {
    inputs: { x: "N,T,4", row: "N,1,4" },
  });
  assert.deepEqual(getMessages(inference), []);
  assert.equal(formatShape(inference, "loop:0"), "[N, 1, 4*T]");
  assert.equal(formatShape(inference, "loop:1"), "[N, 2*T, 4]");
  assert.equal(formatShape(inference.bind({ N: 2, T: 3 }), "loop:2"), "[2, 6, 4]");
});

Deno.test("A TensorIterator runs once for each part, in either direction", async () => {
  for (const bounds of [{ start: 0, end: -1, stride: 2 }, { start: -1, end: 0, stride: -2 }]) {
    const createContent = (weights) =>
      encodeBackEdge(3, 1) + encodeBody("", [
        ["input", 0, 0, { axis: 1, part_size: 2, ...bounds }],
        ["input", 1, 1],
        ["output", 2, 3, { axis: 0 }],
      ], [
        createParameter("part", "1,2"),
        createParameter("state", "1,2"),
        createLayer("sum", "Add", ["part", "state"]),
        createResult("sum"),
      ], weights);
    const inference = await inferLayers([
      createParameter("x", "1,?"),
      createParameter("h", "1,2"),
      createLayer("y", "TensorIterator", ["x", "h"], {}, { createContent }),
    ], { inputs: { x: "1, T" } });
    assert.equal(formatShape(inference.bind({ T: 6 }), "y"), "[3, 2]");
    assert.throws(() => inference.bind({ T: 5 }), /multiple of part_size/);
  }
});

Deno.test("An If on data gives what its branches share", async () => {
  const encodeBranch = (prefix, portId, weights) =>
    encodeBody(prefix, [["input", portId, 0], ["output", 3, 1]], [
      createParameter("p", "..."),
      createResult("p"),
    ], weights);
  const inference = await inferLayers([
    createParameter("condition", "", "boolean"),
    createParameter("a", "2,3"),
    createParameter("b", "2,5"),
    createLayer("y", "If", ["condition", "a", "b"], {}, {
      createContent: (weights) => encodeBranch("then_", 1, weights) + encodeBranch("else_", 2, weights),
    }),
  ]);
  assert.deepEqual(inference.of("y").dims.map(({ value }) => value), [2, undefined]);
});

Deno.test("A variable of dynamic shape is an input, and a static one is not", async () => {
  const inference = await inferLayers([
    createParameter("x", "1,?"),
    createWeight("empty", "1,0"),
    createLayer("past", "ReadValue", ["empty"], {
      variable_id: "cache",
      variable_shape: "1,?",
      variable_type: "f32",
    }),
    createLayer("hidden", "ReadValue", [], { variable_id: "h", variable_shape: "1,7", variable_type: "f16" }),
    createLayer("present", "Concat", ["past", "x"], { axis: 1 }),
    createLayer("store", "Assign", ["present"], { variable_id: "cache" }),
    createResult("present"),
  ], { inputs: { x: "1,T", cache: "1,P" } });
  assert.deepEqual(inference.graph.inputs.map(({ name }) => name), ["x", "cache"]);
  assert.equal(formatShape(inference, "present"), "[1, P + T]");
  assert.equal(formatShape(inference.bind({ P: 0, T: 3 }), "store"), "[1, 3]");
  assert.equal(formatShape(inference, "hidden"), "[1, 7]");
});

Deno.test("A damaged, obsolete or too deeply nested IR is refused with its cause", async () => {
  const { xml } = encodeModel(CLASSIFIER);
  for (
    const [text, name, message] of [
      [xml.slice(0, -40), "ModelError", /invalid XML at line \d+/],
      [xml.replace('from-layer="0"', 'from-layer="99"'), "ModelError", /no layer has that id/],
      [xml.replace(/<edge .*\n/, ""), "ModelError", /no edge leads to port 0/],
      [xml.replace("?,3,?,?", "?,x"), "ModelError", /"x" is not a dimension/],
      [encodeModel([], 7).xml, "ModelError", /IR version is 7/],
      [`<net>${"<a>".repeat(100_000)}`, "LimitError", /nest too deeply/],
    ]
  ) await assertRejects(readModel(encodeText(text)), name, message);
});
