import assert from "node:assert/strict";
import { runCommandLine } from "../../lib/cli/main.ts";
import { model, node } from "../formats/onnx/build.ts";
import * as tf from "../formats/tensorflow/build.ts";
import { assertFails, getJsonOutput, getOutput, testOnModel } from "./support.ts";

const createModel = (op) =>
  model({
    inputs: ["image: [batch, 3, rows, columns]"],
    nodes: [node(op, ["image", "image"], "both", op === "Concat" ? { axis: 1 } : {}, { name: "join" })],
    outputs: ["both: [?, ?, ?, ?]"],
  });

testOnModel("check exits with 0 on a proof, and with 1 on a counterexample", async (file) => {
  assert.equal(
    await getOutput("check", file, "--range", "H=2..64:2, W = 8 .. 16 : 4", "--expect", "both=N,6,H,W"),
    'Proved for N >= 1, H = 2..64:2, W = 8..16:4:\n  the model runs\n  "both" is [N, 6, H, W]\n',
  );
  const { status, output } = await runCommandLine([
    "check",
    file,
    "--range",
    "H=2..64,W=8",
    "--format",
    "json",
  ]);
  const { counterexample, violation } = JSON.parse(output);
  assert.deepEqual([status, counterexample, violation.node.name], [1, { N: 1, H: 3, W: 8 }, "join"]);
  assert.match(await getOutput("check", file, "--bind", "N=1,H=8,W=8", "--static"), /every shape is static/);
  await assertFails(["check", file, "--range", "H=8", "--bind", "H=8"], 2, /it is bound already/);
});

testOnModel("diff exits with 0 only for equivalent interfaces", async (file, writeFile) => {
  const other = writeFile("other.onnx", createModel("Concat"));
  const { status, output } = await runCommandLine(["diff", file, other]);
  assert.equal(status, 1);
  assert.match(output, /only B accepts image = \[1, 3, 1, 1\]\n +in A, MaxPool "pool"/);
  const ranges = ["--range", "H=2..64:2", "--range", "columns=2..64:2"];
  assert.equal((await getJsonOutput("diff", file, other, ...ranges)).status, "equivalent");
  await assertFails(["diff", file, other, "-o", other], 2, /Cannot write/);
  await assertFails(["diff", file, other, "--signature", "serve"], 2, /ONNX models have none/);
});

testOnModel("diff applies --signature to a SavedModel and not to its frozen graph", async (_, writeFile) => {
  const graph = tf.graphDef([tf.placeholder("x", [null, 6]), tf.node("y", "Neg", ["x"])]);
  const signatures = { serve: { inputs: { x: "x:0" }, outputs: { y: "y:0" } } };
  const files = [
    writeFile("saved_model.pb", tf.savedModel(graph, signatures)),
    writeFile("frozen.pb", graph),
  ];
  const { status } = await getJsonOutput("diff", ...files, "--signature", "serve", "--ignore-names");
  assert.equal(status, "equivalent");
});

testOnModel("an unsupported op leaves check and diff unproved", async (_, writeFile) => {
  const file = writeFile("custom.onnx", createModel("Custom"));
  for (
    const args of [["check", file], ["check", file, "--range", "batch=1,rows=1,columns=1", "--static"], [
      "diff",
      file,
      file,
    ]]
  ) {
    const { status, output } = await runCommandLine(args);
    assert.equal(status, 1);
    assert.match(output, /not proved[^]*"join": the op is unsupported/i);
  }
});

testOnModel("--filter selects the tensors and the layers of JSON", async (file) => {
  const report = await getJsonOutput(file);
  assert.deepEqual(await getJsonOutput(file, "--filter", "pool"), {
    ...report,
    tensors: { small: report.tensors.small },
  });
  const { layers } = await getJsonOutput("cost", file, "--filter", "up");
  assert.deepEqual(layers.map(({ name }) => name), ["up"]);
  await assertFails([file, "--format", "json", "--filter", "nothing"], 2, /no tensor matches/);
});
