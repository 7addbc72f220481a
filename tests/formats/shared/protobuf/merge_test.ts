import assert from "node:assert/strict";
import { encode } from "../../../../lib/formats/shared/protobuf/reader.ts";
import { annotate } from "../../../../mod.ts";
import { graph, model, node, rawData, tensor, value } from "../../onnx/build.ts";
import { formatShape, inferModel, testInDirectory } from "../../support.ts";
import * as tf from "../../tensorflow/build.ts";

const concat = (...parts) => Uint8Array.from(parts.flatMap((part) => [...part]));
const encodeShape = (size) => encode([1, encode([typeof size === "string" ? 2 : 1, size])]);
const encodeTensorType = (...sizes) => encode([1, 1], [2, sizes.map(encodeShape)]);

testInDirectory("A type that is split at any level is merged, and annotated as one", async (put) => {
  const build = (input) =>
    model({
      inputs: [input],
      initializers: [
        tensor("s", "int64", [2], [-1, 3]),
        tensor("w", "uint8", [40_000], Array(40_000).fill(1)),
      ],
      nodes: [node("Reshape", ["x", "s"], "y")],
      outputs: ["y"],
    });
  const whole = build("x: [N, 6]"), expected = await annotate(whole, await inferModel(whole));
  const inputs = [
    encode([1, "x"], [2, encode([1, encodeTensorType("N", 6)])]),
    encode([1, "x"], [2, encode([1, [encodeTensorType("N"), encodeTensorType(6)]])]),
    concat(value("x: [N]"), encode([2, encode([1, encodeTensorType(6)])])),
    // Another member of the oneof clears what came before it.
    concat(
      ...["x: [5]", "x: sequence<[2]>", "x: [N, 6]"].map((text, index) =>
        value(text).subarray(index ? 3 : 0)
      ),
    ),
  ];
  for (const bytes of inputs.map(build)) {
    for (const source of [bytes, put("model.onnx", bytes)]) {
      const inference = await inferModel(source);
      assert.equal(formatShape(inference, "y"), "[2*N, 3]");
      assert.deepEqual(await annotate(source, inference), expected);
    }
  }
});

testInDirectory("Split graphs, subgraphs and tensors are merged", async (put) => {
  const withAttribute = (base, name, field, parts) =>
    concat(base, encode([5, encode([1, name], [field, parts])]));
  const constant = withAttribute(node("Constant", [], "s"), "value", 5, [
    encode([1, 2], [2, 7], [7, -1]),
    encode([7, 3]),
  ]);
  const branch = [graph({ nodes: [node("Reshape", ["x", "s"], "r")] }), graph({ outputs: ["r"] })];
  const branching = ["then_branch", "else_branch"]
    .reduce((base, name) => withAttribute(base, name, 6, branch), node("If", ["c"], "y"));
  const path = put(
    "model.onnx",
    concat(
      model({ inputs: ["x: [N, 6]", "c: bool[]"], nodes: [constant] }),
      model({ nodes: [branching], outputs: ["y"] }),
    ),
  );
  const inference = await inferModel(path);
  assert.equal(formatShape(inference, "y"), "[2*N, 3]");
  assert.equal(formatShape(await inferModel(await annotate(path, inference.bind({ N: 2 }))), "y"), "[4, 3]");
});

testInDirectory(
  "The last raw data counts, and packed elements accumulate, also in large fields",
  async (put) => {
    const count = 20_000, createRaw = (x) => rawData("int64", Array(count).fill(x));
    const cases = [[count, 9, [createRaw(1), createRaw(2)]], [
      2 * count,
      7,
      [1, 2].map((x) => new Uint8Array(count).fill(x)),
    ]];
    for (const [length, field, parts] of cases) {
      const initializers = [tensor("c", "int64", [length], { fields: [[field, parts]] })];
      const { values } = (await inferModel(put("model.onnx", model({ initializers })))).info("c");
      assert.equal(String(values.at(-1)), "2");
    }
  },
);

Deno.test("TensorFlow's split messages are merged, and a map's last entry counts", async () => {
  const [rows, columns, whole] = [[4], [6], [4, 6]].map(tf.shape), key = encode([1, "shape"]);
  const entryLists = [
    [concat(key, encode([2, concat(rows, columns)]))],
    [concat(key, encode([2, [rows, columns]]))],
    [concat(key, encode([2, rows])), concat(encode([2, whole]), key)],
  ];
  const rest = tf.graphDef([tf.integers("s", [-1, 3]), tf.node("y", "Reshape", ["x", "s"])]);
  for (const entries of entryLists) {
    const input = concat(
      tf.node("x", "Placeholder", [], { dtype: tf.type("float32") }),
      encode([5, entries]),
    );
    assert.equal(formatShape(await inferModel(concat(tf.graphDef([input]), rest)), "y"), "[8, 3]");
  }
  const signatures = { serving_default: { inputs: { x: "x:0" }, outputs: { y: "y:0" } } };
  // A MetaGraphDef whose signature lies between two parts of its graph.
  const start = tf.savedModel(tf.graphDef([tf.placeholder("x", [4, 6])]), signatures);
  const metaGraph = start.subarray(start[3] & 0x80 ? 5 : 4);
  const bytes = encode([1, 1], [2, concat(metaGraph, encode([2, rest]))]);
  assert.equal(formatShape(await inferModel(bytes), "y"), "[8, 3]");
});
