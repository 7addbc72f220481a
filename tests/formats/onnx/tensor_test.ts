import assert from "node:assert/strict";
import { encode } from "../../../lib/formats/shared/protobuf/reader.ts";
import { stripWeights } from "../../../lib/formats/onnx/strip_weights.ts";
import { openFile } from "../../../lib/formats/shared/file_system.ts";
import { MODEL_LIMITS } from "../../../mod.ts";
import { formatShape, getMessages, inferModel, testInDirectory } from "../support.ts";
import { float, graph, model, node, rawData, sparseTensor, tensor } from "./build.ts";

const valuesIn = async (source) => (await inferModel(source)).info("c").values?.map(String).join(" ");
const holding = (dtype, dims, data) => model({ initializers: [tensor("c", dtype, dims, data)] });
const typed = (field, values) => ({ fields: [[field, values]] });

Deno.test("Elements are read from raw bytes and from typed fields", async () => {
  const cases = [
    ["int64", [-1n, 2n ** 63n - 1n], 7, "-1 9223372036854775807"],
    ["uint64", [1n, 2n ** 64n - 1n], 11, "1 18446744073709551615"],
    ["int32", [-5, 7], 5, "-5 7"],
    ["int8", [-128, 127], 5, "-128 127"],
    ["bool", [0, 1], 5, "0 1"],
    ["float16", [0xc100, 0x0001, 0x7c00], 5, `-2.5 ${2 ** -24} Infinity`],
    ["bfloat16", [0x3fc0, 0xc000], 5, "1.5 -2"],
  ];
  for (const [dtype, values, field, expected] of cases) {
    assert.equal(await valuesIn(holding(dtype, [values.length], values)), expected);
    assert.equal(await valuesIn(holding(dtype, [values.length], typed(field, values))), expected);
  }
  assert.equal(await valuesIn(holding("float32", [2], typed(4, [float(0.5), float(2)]))), "0.5 2");
  assert.equal(await valuesIn(holding("float32", [2], typed(4, rawData("float32", [0.5, 2])))), "0.5 2");
  assert.equal(await valuesIn(holding("float64", [], typed(10, rawData("float64", [0.1])))), "0.1");
});

Deno.test("Elements that are too many, or not as many as the shape says, are unknown", async () => {
  assert.equal(await valuesIn(holding("int64", [3], [1, 2])), undefined);
  assert.equal(await valuesIn(holding("int64", [3], typed(7, [1, 2]))), undefined);
  const count = MODEL_LIMITS.constantElements + 1;
  assert.equal(await valuesIn(holding("uint8", [count], Array(count).fill(0))), undefined);
});

Deno.test("A sparse initializer is the dense tensor that it stands for", async () => {
  const sparse = (dims, indices) =>
    model({
      sparse: [sparseTensor(tensor("c", "int64", [2], [7, 9]), tensor("", "int64", dims, indices), [2, 2])],
    });
  assert.equal(await valuesIn(sparse([2], [1, 2])), "0 7 9 0");
  assert.equal(await valuesIn(sparse([2, 2], [0, 1, 1, 1])), "0 7 0 9");
  assert.equal(await valuesIn(sparse([2], [1, 4])), undefined);
});

testInDirectory(
  "External data is read from beside the model, and is no obstacle where it is missing",
  async (put) => {
    put("weights.bin", rawData("int64", [1, 2, 3]));
    const at = (data) => put("model.onnx", holding("int64", [2], data));
    assert.equal(await valuesIn(at({ location: "weights.bin", offset: 8, length: 16 })), "2 3");
    assert.equal(await valuesIn(at({ location: "weights.bin", offset: 16 })), undefined);
    assert.equal(await valuesIn(at({ location: "weights.bin", offset: -8 })), undefined);
    assert.equal(await valuesIn(at({ location: "gone.bin" })), undefined);
    assert.equal(formatShape(await inferModel(at({ location: "gone.bin" })), "c"), "[2]");
  },
);

testInDirectory("External data is never read from outside the model's directory", async (put, directory) => {
  Deno.mkdirSync(`${directory}/model`);
  const outside = put("model.bin", rawData("int64", [1]));
  Deno.symlinkSync(outside, `${directory}/model/link.bin`);
  Deno.symlinkSync(directory, `${directory}/model/up`);
  for (const location of ["../model.bin", outside, "link.bin", "up/model.bin"]) {
    assert.equal(await valuesIn(put("model/model.onnx", holding("int64", [1], { location }))), undefined);
  }
});

testInDirectory("Missing external constants give one warning that names the file", async (put) => {
  const createTensor = (name, dtype, count, location) => tensor(name, dtype, [count], { location });
  const initializers = [
    createTensor("a", "int64", 3, "gone.data"),
    createTensor("b", "float32", 4, "gone.data"),
    createTensor("weights", "float32", 64, "large.data"),
  ];
  const messages = getMessages(await inferModel(put("model.onnx", model({ initializers }))));
  assert.equal(messages.length, 1);
  assert.match(messages[0], /in "gone.data" are not beside the model/);
});

testInDirectory("External data is read through the links of a Hugging Face cache", async (put, directory) => {
  const repository = `${directory}/models--a--b`, snapshot = `${repository}/snapshots/abc/onnx`;
  for (const path of [snapshot, `${repository}/blobs`, `${directory}/blobs/12`]) {
    Deno.mkdirSync(path, { recursive: true });
  }
  put("models--a--b/blobs/own", rawData("int64", [7]));
  Deno.symlinkSync(put("blobs/12/1234", rawData("int64", [8])), `${repository}/blobs/shared`);
  Deno.symlinkSync(put("private", rawData("int64", [9])), `${repository}/blobs/outside`);
  for (const name of ["model", "own", "shared", "outside"]) {
    Deno.symlinkSync(`../../../blobs/${name}`, `${snapshot}/${name}`);
  }
  Deno.symlinkSync("../../../blobs", `${snapshot}/all`);
  const cases = [["own", "7"], ["shared", "8"], ["outside"], ["../../../blobs/own"], ["all/own"]];
  for (const [location, expected] of cases) {
    put("models--a--b/blobs/model", holding("int64", [1], { location }));
    assert.equal(await valuesIn(`${snapshot}/model`), expected, location);
  }
});

testInDirectory("Large tensors stay in the file until their elements are asked for", async (put) => {
  const values = Array.from({ length: 30_000 }, (_, i) => i),
    large = (name) => tensor(name, "int64", [30_000], values);
  const branch = graph({ nodes: [node("Constant", [], "k", { value: large("") })], outputs: ["k"] });
  const path = put(
    "model.onnx",
    model({
      initializers: [large("c")],
      nodes: [node("If", ["c"], "y", { then_branch: branch, else_branch: branch })],
    }),
  );
  assert(stripWeights(openFile(path)).length < 300);
  assert.equal(await valuesIn(path), values.join(" "));
});

testInDirectory("Elements are unknown, not wrong, once the file has changed", async (put) => {
  const of = (count, x) => holding("int64", [count], Array(count).fill(x));
  const path = put("model.onnx", Uint8Array.from([...of(9000, 1), ...encode([6, "a doc string"])]));
  const inference = await inferModel(path);
  put("model.onnx", of(9500, 2));
  assert.equal(inference.info("c").values, undefined);
});
