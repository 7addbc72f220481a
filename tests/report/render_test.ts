import assert from "node:assert/strict";
import { Graph, infer, InputError, LimitError, onnx, render, ShapeError } from "../../mod.ts";
import { inferModel } from "../formats/support.ts";
import { model, node } from "../formats/onnx/build.ts";
import { addConv, inferDecoder, inferUnet, inferWithName, parseCells } from "./support.ts";

const assertRejects = (promise, type, message) =>
  assert.rejects(promise, (error) => error instanceof type && message.test(error.message));

Deno.test("the text table shows the inputs and the outputs, and closes with the valid sizes", async () => {
  const text = await render(inferUnet());
  assert.deepEqual(text.split("\n").slice(0, 5), [
    "Tensor  Kind    Type     Shape",
    "image   input   float32  [N, 3, H, W]",
    "mask    output  float32  [N, 8, H, W]",
    "",
    "Valid sizes",
  ]);
  assert.match(text, /multiples? of 4 +Concat "\/join/);
});

Deno.test("every tensor is listed on request, simplified by what must hold", async () => {
  const inference = inferUnet(), rows = parseCells(await render(inference, { all: true }));
  assert.equal(rows.length, inference.tensors().length + 1);
  assert.deepEqual(rows.find(([name]) => name === "/up.1/ConvTranspose"), [
    "/up.1/ConvTranspose",
    "ConvTranspose",
    "float32",
    "[N, 16, H/2, W/2]",
  ]);
  assert.deepEqual(rows.find(([name]) => name === "up.1.weight"), [
    "up.1.weight",
    "constant",
    "float32",
    "[32, 16, 2, 2]",
  ]);
});

Deno.test("a filter finds a tensor by its own, its node's or its module's name", async () => {
  const names = async (filter) =>
    parseCells(await render(inferDecoder(3), { filter })).slice(1).map(([name]) => name);
  assert.deepEqual(await names(["present.*.key"]), ["present.0.key", "present.1.key", "present.2.key"]);
  assert.deepEqual(await names("head/MatMul"), ["logits"]);
  assert.deepEqual(await names("layers.1.value_cache"), ["present.1.value"]);
  await assertRejects(names("logist"), InputError, /matches "logist"; did you mean "logits"/);
});

Deno.test("an example adds a column, also where the formulas' assumptions leave it out", async () => {
  assert.deepEqual(parseCells(await render(inferDecoder(32), { example: { seq: 5, past: 0 } })), [
    ["Tensor", "Kind", "Type", "Shape", "At seq = 5, past = 0"],
    ["hidden", "input", "float32", "[N, seq, 16]", "[N, 5, 16]"],
    ["past.{0..31}.{key,value}", "input", "float32", "[N, past, 4]", "[N, 0, 4]"],
    ["logits", "output", "float32", "[N, seq, 100]", "[N, 5, 100]"],
    ["present.{0..31}.{key,value}", "output", "float32", "[N, past + seq, 4]", "[N, 5, 4]"],
  ]);
  await assertRejects(render(inferUnet(), { example: { H: 10 } }), ShapeError, /H = 10/);
});

Deno.test("a new name stands for the old one everywhere, in every format", async () => {
  const rename = { H: "W", W: "height", mask: "segments" };
  const text = await render(inferUnet(), { rename, example: { H: 8 } });
  assert.deepEqual(parseCells(text)[2], [
    "segments",
    "output",
    "float32",
    "[N, 8, W, height]",
    "[N, 8, 8, height]",
  ]);
  assert.match(text, /At W = 8\n[^]*\bW and height are multiples of 4/);
  for (const format of ["markdown", "latex", "mermaid"]) {
    assert.doesNotMatch(await render(inferUnet(), { rename, format }), /\bH\b|mask/);
  }
});

Deno.test("a renaming that names nothing, or that would mislead, is refused", async () => {
  const renamed = (rename) => render(inferUnet(), { rename });
  await assertRejects(renamed({ imgae: "x" }), InputError, /did you mean "image"/);
  await assertRejects(renamed({ H: "W" }), InputError, /the name is taken/);
  await assertRejects(renamed({ image: "mask" }), InputError, /the name is taken/);
  await assertRejects(renamed({ H: "a+b" }), InputError, /a name such as a_plus_b/);
  await assertRejects(render(inferUnet(), { format: "markdwn" }), InputError, /did you mean "markdown"/);
});

Deno.test("a size that depends on data is explained with its bound, and warnings are shown", async () => {
  const text = await render(inferWithName("x"));
  assert.match(text, /\n {2}nonzero_1, at most 8\*nx\*ceil\(H\/2\)\*ceil\(W\/2\), has no formula: .*node x/);
  assert.match(text, /\nwarning: .*"op x"/);
});

Deno.test("a long formula that recurs is named once", async () => {
  const g = new Graph(), x = g.input("x", ["N", 3, "H"]);
  const y = g.add(onnx.Conv, [x, g.weight("w", [8, 3, "k"])], { strides: ["s"], pads: ["p", "p"] });
  g.add(onnx.Relu, [y], {}, { name: "y" });
  const text = await render(infer(g), { all: true });
  assert.equal(parseCells(text).at(-1).at(-1), "[N, 8, H1]");
  assert.match(text, /\nwhere\n {2}H1 = floor\(\(H \+ 2p - k\)\/s\) \+ 1\n/);
});

Deno.test("a graph that cannot run shows its error in every format", async () => {
  const g = new Graph();
  addConv("stem", g.input("x", ["N", 3, "H", "W"]), 5, 8);
  for (const format of ["text", "markdown", "latex", "html", "mermaid"]) {
    const output = await render(infer(g), { format });
    assert.match(output, /No size of .* works/, format);
    assert.match(output, /stem/, format);
  }
});

Deno.test("an error at fixed sizes is not reported for all sizes", async () => {
  const g = new Graph();
  g.add(onnx.MaxPool, [g.input("x", [1, 3, 2])], { kernel_shape: [5] });
  assert.match(await render(infer(g)), /\nThe model cannot run on these inputs\.\n$/);
});

Deno.test("columns line up beside wide and combining characters", async () => {
  const g = new Graph();
  g.add(onnx.Relu, [g.input("画像です", [1])], {}, { name: "e\u0301" });
  assert.deepEqual((await render(infer(g))).split("\n").slice(0, 3), [
    "Tensor    Kind    Type     Shape",
    "画像です  input   float32  [1]",
    "e\u0301         output  float32  [1]",
  ]);
});

Deno.test("Markdown folds repeated blocks, and sets shapes as GitHub's math", async () => {
  const markdown = await render(inferDecoder(32), { format: "markdown", title: "Decoder" });
  const layers = markdown.split("\n\n")[4].replaceAll("\u00a0", " ").split("\n");
  assert.match(markdown, /^## Decoder\n/);
  assert.deepEqual(layers.slice(0, 2), [
    "| Layer | Type | Configuration | Output shape | Parameters |",
    "| --- | --- | --- | --- | --: |",
  ]);
  assert.match(layers[4], /^\| `layers` \| .* × 32 \|/);
  assert.equal(layers.at(-3), "| `head` | Linear | 16 → 100 | $`[N,\\ \\mathrm{seq},\\ 100]`$ | 1,600 |");
});

Deno.test("LaTeX is a whole document only on request", async () => {
  const part = await render(inferUnet(), { format: "latex" });
  const whole = await render(inferUnet(), { format: "latex", standalone: true });
  assert.match(part, /^% Needs \\usepackage/);
  assert.match(
    part,
    /\\texttt\{pool.1\} & MaxPool & 2\$\\times\$2, stride 2 & \$\[N,.*\\frac\{W\}\{4\}\]\$ & +\\\\/,
  );
  assert.match(whole, /^\\documentclass[^]*\\end\{document\}\n$/);
});

Deno.test("a flowchart draws a skip connection with its shape", async () => {
  const chart = await render(inferUnet(), { format: "mermaid" });
  const findBoxId = (name) => chart.match(new RegExp(`(n\\d+)\\["${name}<br>`))[1];
  assert(chart.includes(`${findBoxId("down.1")} -->|"[N, 16, H/2, W/2]"| ${findBoxId("join.1")}`));
  assert(chart.includes("H and W are multiples of 4"));
});

Deno.test("a flowchart has Unicode operators, keeps ceil as a word, and wraps between dimensions", async () => {
  const g = new Graph();
  addConv("stem", g.input("x", ["N", 3, "H", "2*W*S"]), 3, 8, 2);
  const chart = await render(infer(g), { format: "mermaid", rename: { N: "batch_size" } });
  assert(chart.includes("[batch_size, 8, ceil(H/2),<br>S·W]"), chart);
});

Deno.test("a box has its qualified name where the table skips an only child", async () => {
  const stem = addConv("/stem/Conv", new Graph().input("x", ["N", 3, "H", "W"]), 3, 4);
  const { graph } = addConv("/stage/block/b/Conv", addConv("/stage/block/a/Conv", stem, 4, 8), 8, 16);
  assert.match(await render(infer(graph), { format: "mermaid", depth: 3 }), /"stage\.block\.a<br>/);
});

Deno.test("a flowchart of too many layers is refused, unless a filter narrows it", async () => {
  await assertRejects(
    render(inferDecoder(80), { format: "mermaid", all: true }),
    LimitError,
    /500 or more layers/,
  );
  const chart = await render(inferDecoder(60), { format: "mermaid", filter: "layers.7." });
  assert.equal(chart.match(/\/model\/layers\./g).length, 7);
});

Deno.test("a shape that depends on a declared shape is marked", async () => {
  const inference = await inferModel(
    model({
      inputs: ["x: float32[N, 6]"],
      nodes: [node("Mystery", ["x"], "y")],
      outputs: ["y: float32[N, 2]"],
    }),
  );
  const text = await render(inference);
  assert.equal(parseCells(text)[2].at(-1), "[N, 2] (declared)");
  assert.match(text, /\nwhere\n {2}\(declared\) depends on/);
});

Deno.test("a graph with nothing in it is written in every format", async () => {
  for (const format of ["text", "markdown", "latex", "html", "mermaid"]) {
    assert.match(await render(infer(new Graph()), { format }), /sizes/, format);
  }
});

Deno.test("a document does not say that an assumed size is free", async () => {
  const text = await render(infer(inferUnet().graph.graph, { assume: ["N <= 4"] }), {
    format: "markdown",
    rename: { N: "B" },
  });
  assert.match(text, /\$`B \\le 4`\$ \(assumed\)/);
});

Deno.test("a diagram of too many inputs is refused", async () => {
  const g = new Graph(), inputs = Array.from({ length: 500 }, (_, i) => g.input(`x${i}`, [`a${i}`]));
  inputs.reduce((sum, x) => g.add(onnx.Concat, [sum, x], { axis: 0 }));
  await assertRejects(render(infer(g), { format: "mermaid", filter: "x0" }), LimitError, /500 or more/);
});
