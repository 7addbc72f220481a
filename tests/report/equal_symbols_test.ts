import assert from "node:assert/strict";
import { explain } from "../../lib/report/queries.ts";
import { Graph, infer, onnx, render } from "../../mod.ts";

const renderMarkdown = (inference, options = {}) =>
  render(inference, { format: "markdown", math: "unicode", ...options });

/** Three caches whose lengths must be equal, and a mask that must be at least as long. */
function inferCaches() {
  const g = new Graph(), lengths = ["size_1", "P", "size_3"];
  const caches = lengths.map((length, i) => g.input(`cache_${i}`, ["N", length, 4]));
  const joined = g.add(onnx.Concat, caches, { axis: 2 }, { name: "joined" });
  g.setOutputs(
    joined,
    g.add(onnx.MaxPool, [g.add(onnx.Transpose, [joined], { perm: [0, 2, 1] })], { kernel_shape: [5] }),
  );
  return infer(g);
}

/** The sum of two inputs, whose axis 0 broadcasts. */
function inferSum(first, second, options = {}) {
  const g = new Graph();
  g.add(onnx.Add, [g.input("a", [first, 4]), g.input("b", [second, 4])], {}, { name: "sum" });
  return infer(g, options);
}

Deno.test("a document shows equal symbols as one, and keeps their other constraints", async () => {
  const inference = inferCaches(), text = await renderMarkdown(inference);
  assert.match(text, /`cache_\{0\.\.2\}` \| input \| float32 \| \[N, P, 4\]/);
  assert.match(text, /Valid sizes\*\*\n\n- P ≥ \d\n?$/);
  for (const format of ["markdown", "latex", "mermaid"]) {
    assert.doesNotMatch(await render(inference, { format }), /size\W*_/, format);
  }
  assert.match(await render(inference), /size_1/);
  assert.equal(explain(inference, "cache_{0..2}").tensor, "cache_0");
});

Deno.test("a new name or an example for one of the equal symbols applies to all", async () => {
  const text = await renderMarkdown(inferCaches(), { rename: { size_3: "L" }, example: { size_1: 9 } });
  assert.match(text, /At L = 9 \|/);
  assert.match(text, /`cache_\{0\.\.2\}` \| input \| float32 \| \[N, L, 4\] \| \[N, 9, 4\]/);
  const distinct = await renderMarkdown(inferCaches(), { rename: { P: "A", size_1: "B", size_3: "C" } });
  assert.match(distinct, /- [ABC] = [ABC]\n[^]*- [ABC] = [ABC]/);
});

Deno.test("batch axes that broadcast are shown as one, with that assumption stated", async () => {
  const text = await renderMarkdown(inferSum("N", "N_2"), { example: { N: 3 } });
  assert.match(text, /`sum` \| output \| float32 \| \[N, 4\] \| \[3, 4\]/);
  assert.match(text, /- The inputs share the batch size N \(assumed\)\n?$/);
});

Deno.test("axes that broadcast stay distinct unless they are batch axes that may be equal", async () => {
  const texts = await Promise.all([
    renderMarkdown(inferSum("A", "B")),
    renderMarkdown(inferSum("N", "N_2"), { example: { N: 3, N_2: 1 } }),
    renderMarkdown(inferSum("N", "N_2", { assume: ["N_2 <= 2"] })),
  ]);
  for (const text of texts) {
    assert.match(text, /`b` \| input \| float32 \| \[(B|N_2), 4\]/);
    assert.doesNotMatch(text, /share the batch/);
  }
});

Deno.test("token axes that broadcast are shown as one, and their other constraints are restated", async () => {
  const g = new Graph();
  const inputs = [
    g.input("input_ids", ["N", "T"], "int64"),
    g.input("position_ids", ["N_2", "T_2"], "int64"),
  ];
  g.add(onnx.Reshape, [g.add(onnx.Add, inputs), g.constant([0, 4, -1])], {}, { name: "parts" });
  const text = await renderMarkdown(infer(g));
  assert.match(text, /`parts` \| output \| int64 \| \[N, 4, \S*T\/4\S*\]/);
  assert.deepEqual(text.trim().split("\n").slice(-3), [
    "- T is a multiple of 4",
    "- The inputs share the batch size N (assumed)",
    "- The inputs share the sequence length T (assumed)",
  ]);
});
