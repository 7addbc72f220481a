import assert from "node:assert/strict";
import { explain, qualifyName, solve } from "../../lib/report/queries.ts";
import { countGithubMath, MAX_GITHUB_MATH } from "../../lib/report/writers/markdown.ts";
import { formatExplanation, Graph, infer, layers, onnx, render } from "../../mod.ts";
import { inferResnet, inferTransformer, renderLayerRows } from "./networks.ts";
import { addConv, inferDecoder, inferUnet, parseCells } from "./support.ts";

const resnet = inferResnet("metadata");
const renderNames = (inference, options) => renderLayerRows(inference, { columns: [], ...options });
const renderMarkdown = (inference, options) =>
  render(inference, { format: "markdown", math: "unicode", ...options });

/** Its layers `up` and `down` have a long dimension, which the table names `D1`. */
function inferTokens() {
  const g = new Graph(), x = g.input("x", ["N", 3, "H", "W"]);
  const flatten = (stride) =>
    g.add(onnx.Reshape, [addConv(`scale${stride}`, x, 3, 8, stride), g.constant([0, 8, -1])]);
  const tokens = g.add(onnx.Concat, [8, 16].map(flatten), { axis: 2 }, { name: "tokens" });
  layers.linear(layers.linear(g.add(onnx.Transpose, [tokens], { perm: [0, 2, 1] }), 32, { name: "up" }), 8, {
    name: "down",
  });
  return infer(g);
}

Deno.test("columns are chosen and ordered, and counts are numbers at the example's sizes", async () => {
  const options = { columns: ["macs", "dtype"], example: { N: 1, H: 8, W: 8 } };
  const rows = await renderLayerRows(resnet, options);
  assert.deepEqual([rows[1], rows.at(-1)], ["conv1 | 3,456 | float32", "Total | 114,368 |"]);
  await assert.rejects(render(resnet, { columns: ["shap"] }), /did you mean "shape"/);
  await assert.rejects(render(resnet, { depth: 0 }), /depth/);
  await assert.rejects(render(resnet, { depth: 1, all: true }), /applies to the layer table/);
});

Deno.test("rows are dropped by name, pattern or type, and the total stays", async () => {
  const rows = await renderLayerRows(resnet, {
    columns: ["parameters"],
    drop: ["layer*", "AdaptiveAvgPool2d", "fc"],
  });
  assert.deepEqual(rows, ["x |", "conv1 | 216", "Total | 48,920"]);
  await assert.rejects(renderNames(resnet, { drop: "layer9" }), /did you mean "layer1"/);
});

Deno.test("sections are left out", async () => {
  const text = await renderMarkdown(inferUnet(), { omit: ["io", "total", "sizes"] });
  assert.match(text, /^\| Layer \|/);
  assert.doesNotMatch(text, /Total|Valid|mask/);
  assert.doesNotMatch(await renderMarkdown(inferUnet(), { omit: ["layers"] }), /Layer/);
});

Deno.test("a terminal shows the layers when a depth asks for them", async () => {
  assert.doesNotMatch(await render(resnet), /layer1/);
  assert.match(await render(resnet, { depth: 1 }), /\nlayer1 +BasicBlock × 2 /);
});

Deno.test("formulas are GitHub's math, dollar math or Unicode", async () => {
  assert.match(await render(resnet, { format: "markdown" }), /\| \$`\[N,\\ 10\]`\$ \|/);
  assert.match(await renderMarkdown(resnet, { math: "dollars" }), /\| \$\[N,\\ 10\]\$ \|/);
  assert.match(await renderMarkdown(resnet), /\| \[N, 8, ⌈H\/2⌉, ⌈W\/2⌉\] \|/);
});

Deno.test("a document with more formulas than GitHub typesets is in Unicode", async () => {
  assert(
    countGithubMath(await render(inferDecoder(100), { format: "markdown", all: true, math: "github" })) >
      MAX_GITHUB_MATH,
  );
  assert.doesNotMatch(await render(inferDecoder(100), { format: "markdown", all: true }), /\$/);
});

Deno.test("a LaTeX caption makes a float, or heads a long table", async () => {
  const options = { format: "latex", caption: "100% ResNet", label: "tab:resnet" };
  assert.match(
    await render(resnet, options),
    /\\begin\{table\}.*\n\\caption\{100\\% ResNet\}\\label\{tab:resnet\}\n[^]*layer1[^]*\\end\{table\}/,
  );
  assert.match(
    await render(resnet, { ...options, all: true }),
    /\\begin\{longtable\}.*\n\\caption.*\\\\\n[^]*\\endfirsthead/,
  );
  await assert.rejects(render(resnet, { ...options, label: "a}\\input{b" }), /only ASCII letters/);
  await assert.rejects(render(resnet, { format: "latex", label: "a" }), /requires a caption/);
});

Deno.test("each displayed name is accepted by filter, rename, explain and solve", async () => {
  for (const inference of [resnet, inferResnet("none"), inferTransformer(3), inferDecoder(4)]) {
    for (const row of (await renderLayerRows(inference, { columns: ["shape"], depth: 2 }))) {
      const name = row.replace("↳ ", "").split(" | ")[0];
      for (const qualified of qualifyName(inference, name)) {
        const { axes } = explain(inference, qualified);
        assert.equal(solve(inference, { [qualified]: axes.map(() => "?") }).status, "some", name);
      }
      assert(parseCells(await render(inference, { filter: name })).length > 1, name);
      assert(
        (await renderNames(inference, { depth: 2, rename: { [name]: "New name" } })).join().includes(
          "New name",
        ),
        name,
      );
    }
  }
});

Deno.test("a layer's name stands for its output", () => {
  assert.match(formatExplanation(explain(resnet, "layer3")), /is \[N, 32, ceil\(H\/8\), ceil\(W\/8\)\]/);
  assert.deepEqual(solve(resnet, { layer3: "?,32,7,?" }).rules.map(({ text }) => text), [
    "H is from 49 to 56",
  ]);
  assert.throws(() => explain(resnet, "conv2"), /write it in full, as in "layer1.0.conv2"/);
  assert.throws(() => explain(resnet, "layr3"), /did you mean "layer3"/);
});

Deno.test("an abbreviation is accepted by filter, rename, explain and solve", async () => {
  const inference = inferTokens();
  assert.match(await renderMarkdown(inference), /\n- D1 = /);
  assert.match(await renderMarkdown(inference, { rename: { D1: "L" } }), /\[N, L, 32\][^]*\n- L = /);
  assert(parseCells(await render(inference, { filter: "D1" })).some(([name]) => name === "up"));
  assert.match(formatExplanation(explain(inference, "D1")), /^D1 occurs in axis 2 of "tokens"\naxis 2 is /);
  const { example } = solve(inference, { D1: "5" });
  assert.equal(inference.bind(example).of("tokens").at(2).value, 5);
});

Deno.test("a document states only constraints, in their simplest form", async () => {
  assert.doesNotMatch(await renderMarkdown(inferTransformer(1)), /Valid sizes|holds values|any size/);
  const assumed = inferResnet("nodes", { assume: ["H % 32 == 0", "W % 32 == 0"] });
  assert.match(await renderMarkdown(assumed), /\n- H and W are multiples of 32 \(assumed\)\n$/);
  const g = new Graph(), x = g.input("x", ["H"]);
  const halves = g.add(onnx.Slice, [x, ...[0, 2 ** 31, 0, 2].map((value) => g.constant([value]))]);
  g.add(onnx.Add, [x, g.add(onnx.Concat, [halves, halves], { axis: 0 })]);
  assert.match(await renderMarkdown(infer(g)), /\n- H is 1 or even\n$/);
});

Deno.test("a document does not depend on the names of internal nodes", async () => {
  const inferNumbered = (start) => {
    const g = new Graph(), weight = g.weight(`val_${start}`, [8, 3, 1, 1]);
    const x = g.add(onnx.Conv, [g.input("x", ["N", 3, "H", "W"]), weight], {}, { name: `Conv_${start}` });
    const y = g.add(onnx.NonZero, [x], {}, { name: `NonZero_${start + 1}` });
    g.add(onnx.Identity, [y], {}, { name: `Identity_${start + 2}`, outputs: ["y"] });
    return infer(g);
  };
  for (const format of ["markdown", "latex", "mermaid"]) {
    assert.equal(
      await render(inferNumbered(1), { format }),
      await render(inferNumbered(70), { format }),
      format,
    );
  }
});
