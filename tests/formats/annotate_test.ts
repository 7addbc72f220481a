import assert from "node:assert/strict";
import { encode } from "../../lib/formats/shared/protobuf/reader.ts";
import { annotate, annotateFile, infer, readModel } from "../../mod.ts";
import { graph, model, node, tensor } from "./onnx/build.ts";
import { assertRejects, inferModel, testInDirectory } from "./support.ts";

const nodes = [node("Concat", ["x", "x"], "both", { axis: 0 }), node("Relu", ["both"], "y")];
const initializers = [tensor("w", "float32", [10_000], Array(10_000).fill(1))];
const doubling = (x, y, valueInfo) =>
  model({ nodes, initializers, inputs: [`x: ${x}`], outputs: [`y: ${y}`], valueInfo });
const PLAIN = doubling("[N, 3]", "[?, ?]");
const namesIn = (directory) => [...Deno.readDirSync(directory)].map(({ name }) => name).sort();

Deno.test("Formulas are written for outputs and inner tensors, and nothing else changes", async () => {
  const annotated = await annotate(PLAIN, await inferModel(PLAIN));
  assert.deepEqual(annotated, doubling("[N, 3]", "[2N, 3]", ["both: [2N, 3]"]));
  assert.deepEqual(await annotate(annotated, await inferModel(annotated)), annotated);
});

Deno.test("A bound inference gives a model of fixed sizes", async () => {
  const bound = (await inferModel(PLAIN)).bind({ N: 4 });
  assert.deepEqual(await annotate(PLAIN, bound), doubling("[4, 3]", "[8, 3]", ["both: [8, 3]"]));
});

Deno.test("An axis keeps the file's spelling, and no formula is written as such a name", async () => {
  const with_ = (y, valueInfo) => model({ nodes, inputs: ["x: [N]", "z: [2N]"], outputs: [y], valueInfo });
  const bytes = with_("y");
  assert.deepEqual(await annotate(bytes, await inferModel(bytes)), with_("y: [(2N)]", ["both: [(2N)]"]));
});

Deno.test("A size that may be 0 is named apart where it enters a Reshape", async () => {
  const reshaping = (valueInfo) =>
    model({
      inputs: ["x: [N]", "to: int64"],
      nodes: [node("Relu", ["x"], "a"), node("Relu", ["a"], "b"), node("Reshape", ["b", "to"], "y")],
      valueInfo,
    });
  const bytes = reshaping(), read = await readModel(bytes);
  assert.deepEqual(await annotate(bytes, infer(read)), reshaping(["a: [N]", "b: [N]", "y: float32"]));
  assert.deepEqual(
    await annotate(bytes, infer(read, { assume: ["N >= 0"] })),
    reshaping(["a: [N]", "b: [(N)]", "y: float32"]),
  );
});

Deno.test("Doc strings and denotations stay", async () => {
  const input = (size) =>
    encode([1, "x"], [
      2,
      encode([1, encode([1, 1], [2, encode([1, encode(size, [3, "DATA_BATCH"])])])], [6, "IMAGE"]),
    ], [3, "a doc"]);
  const bytes = model({ inputs: [input([2, "N"])] });
  assert.deepEqual(
    await annotate(bytes, (await inferModel(bytes)).bind({ N: 2 })),
    model({ inputs: [input([1, 2])] }),
  );
});

Deno.test("Sizes that followed from a replaced input are erased where nothing better is known", async () => {
  const custom = (x, y) => model({ inputs: [x], nodes: [node("Mystery", ["x"], "y")], outputs: [y] });
  const bytes = custom("x: [1, 3]", "y: [1, 5]"),
    inference = await inferModel(bytes, { inputs: { x: "N,3" } });
  assert.deepEqual(await annotate(bytes, inference), custom("x: [N, 3]", "y: [?, ?]"));
});

Deno.test("A data-dependent dimension is never declared as a number", async () => {
  const build = (x, y) =>
    model({ inputs: [`x: ${x}`], nodes: [node("NonZero", ["x"], "y")], outputs: [`y: int64${y}`] });
  const bytes = build("[N]", "[1, ?]"), inference = await inferModel(bytes);
  await assertRejects(
    () => annotate(bytes, inference.bind({ N: 8, nonzero_1: 8 })),
    "InputError",
    /nonzero_1 = 8.*unbound/,
  );
  assert.deepEqual(await annotate(bytes, inference.bind({ N: 8 })), build("[8]", "[1, nonzero_1]"));
});

Deno.test("An axis that a constant fixes is not declared dynamic", async () => {
  const build = (target) =>
    model({
      inputs: ["x: [1, 2, 3]"],
      initializers: [
        tensor("target", "int64", [2], target),
        tensor("w", "float32", [6, 1], Array(6).fill(1)),
      ],
      nodes: [node("Reshape", ["x", "target"], "flat"), node("Gemm", ["flat", "w"], "y")],
      outputs: ["y"],
    });
  const annotateBatch = async (bytes) => annotate(bytes, await inferModel(bytes, { inputs: { x: "N,2,3" } }));
  for (const target of [[1, -1], [1, 6]]) {
    await assertRejects(
      () => annotateBatch(build(target)),
      "ShapeError",
      /N = 1 by .*"target".*make-dynamic/,
    );
  }
  assert.equal(String((await inferModel(await annotateBatch(build([-1, 6])))).of("y")), "[N, 1]");
});

Deno.test("Subgraphs are annotated too", async () => {
  const branching = (type, valueInfo) => {
    const branch = graph({ nodes, outputs: [`y: ${type}`], valueInfo });
    return model({
      inputs: ["c: bool[]", "x: [N]"],
      nodes: [node("If", ["c"], "z", { then_branch: branch, else_branch: branch })],
      outputs: [`z: ${type}`],
    });
  };
  const bytes = branching("[?]");
  assert.deepEqual(await annotate(bytes, await inferModel(bytes)), branching("[2N]", ["both: [2N]"]));
});

Deno.test("Another model's inference, an invalid one and another format are refused", async () => {
  const inference = await inferModel(PLAIN), other = model({ inputs: ["x: [N]"], nodes: nodes.toReversed() });
  await assertRejects(() => annotate(other, inference), "InputError", /another graph/);
  await assertRejects(() => annotate(Uint8Array.of(1, 2), inference), "ModelError", /not an ONNX model/);
  const invalid = model({ inputs: ["a: [2]", "b: [3]"], nodes: [node("Add", ["a", "b"], "y")] });
  await assertRejects(async () => annotate(invalid, await inferModel(invalid)), "ShapeError", /Add "y" on/);
});

testInDirectory("The file has the same bytes, and replaces an old one", async (put, directory) => {
  const path = put("in.onnx", PLAIN), output = put("out.onnx", "old"), inference = await inferModel(path);
  assert.deepEqual(await annotateFile(path, inference, output), []);
  assert.deepEqual(Deno.readFileSync(output), await annotate(PLAIN, inference));
  assert.deepEqual(namesIn(directory), ["in.onnx", "out.onnx"]);
});

testInDirectory("The input is not written over, under any name", async (put, directory) => {
  const path = put("in.onnx", PLAIN), inference = await inferModel(path);
  Deno.symlinkSync(path, `${directory}/soft.onnx`);
  Deno.linkSync(path, `${directory}/hard.onnx`);
  for (const name of ["in.onnx", "./in.onnx", "soft.onnx", "hard.onnx"]) {
    await assertRejects(
      () => annotateFile(path, inference, `${directory}/${name}`),
      "ModelError",
      /the model itself/,
    );
  }
  await assertRejects(() => annotateFile(path, inference, directory), "ModelError", /it is a directory/);
  await assertRejects(
    () => annotateFile(path, inference, `${directory}/none/out.onnx`),
    "ModelError",
    /no such file or directory/,
  );
  assert.deepEqual([Deno.readFileSync(path), namesIn(directory)], [PLAIN, [
    "hard.onnx",
    "in.onnx",
    "soft.onnx",
  ]]);
});

testInDirectory(
  "External weights are not written over, and the user is told where they are missing",
  async (put, directory) => {
    const path = put("in.onnx", model({ initializers: [tensor("w", "uint8", [1], { location: "w.bin" })] }));
    const weights = put("w.bin", "w"), inference = await inferModel(path);
    await assertRejects(() => annotateFile(path, inference, weights), "ModelError", /weights file/);
    assert.deepEqual(await annotateFile(path, inference, `${directory}/out.onnx`), []);
    Deno.mkdirSync(`${directory}/elsewhere`);
    assert.match(
      String(await annotateFile(path, inference, `${directory}/elsewhere/out.onnx`)),
      /"w.bin" is not beside/,
    );
  },
);
