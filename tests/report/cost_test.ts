import assert from "node:assert/strict";
import { renderCost } from "../../lib/report/cost/render_cost.ts";
import { cost, dim, Graph, infer, layers, onnx } from "../../mod.ts";
import { createSubgraph } from "../ops/control_support.ts";
import { resnet18 } from "../analysis/cost/networks.ts";

const resnet = infer(resnet18());
const attending = infer(layers.attention(new Graph().input("x", ["N", "seq", 8]), 2).graph);

Deno.test("a cost shows formulas beside an example's numbers, and folds layers that repeat", () => {
  const text = renderCost(resnet, { example: { N: 1, H: 224, W: 224 } });
  assert.match(text, /^Multiply-accumulates +1,814,073,344 \(1\.81 G\) +64\*N\*\(147/m);
  assert.match(text, /^Peak activation bytes +6,422,528 \(6\.13 MiB\) /m);
  assert.match(text, /^Receptive field +435 × 435/m);
  assert.match(text, /^conv2\/Conv +Conv +× 4 +36,864 /m);
  assert.match(text, /^Not counted: Add, BatchNormalization/m);
});

Deno.test("the peak that is shown is the one that holds in the example", () => {
  const peakAt = (seq) => renderCost(attending, { example: { N: 1, seq } }).match(/^Peak.*/m)[0];
  assert.match(peakAt(1000), /Softmax/);
  assert.doesNotMatch(peakAt(1), /Softmax/);
  assert.match(renderCost(attending, { all: true }), /The peak is the largest of/);
});

Deno.test("a filter picks layers, and says so if it finds none", () => {
  const text = renderCost(resnet, { filter: "conv20", rename: { N: "batch" } });
  assert.match(text, /^conv20\/Conv .*batch/m);
  assert.doesNotMatch(text, /conv19/);
  assert.throws(() => renderCost(resnet, { filter: ["nothing"] }), /no layer's name contains it/);
});

Deno.test("a total that may be too low says so, and a size with no formula is explained", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  g.add({ name: "Mystery", attrs: {} }, [g.add(onnx.NonZero, [x])]);
  const text = renderCost(infer(g));
  assert.match(text, /Multiply-accumulates, at least/);
  assert.match(text, /Missing from the multiply-accumulates: Mystery/);
  assert.match(text, /nonzero_1 has no formula: it is the number/);
});

Deno.test("a layer's name stays text in a cost", () => {
  const name = "a|b$<script>\n\x1b[2J\\end{x}";
  const inference = infer(layers.linear(new Graph().input("x", ["N", 4]), 4, { name }).graph);
  assert(!renderCost(inference).includes("\x1b"));
  assert.doesNotMatch(renderCost(inference, { format: "markdown" }), /<script>|a\|b/);
  assert(!renderCost(inference, { format: "latex" }).includes("\\end{x}"));
});

Deno.test("the peak's formula is the maximum of its candidates, so it is right at every size", () => {
  const formula = renderCost(attending).match(/^Peak activation bytes +(max\(.*\)), at /m)[1];
  for (const seq of [1, 5, 512]) {
    const sizes = { N: 2, seq };
    assert.equal(dim(formula).evaluate(sizes), cost(attending.bind(sizes)).peak[0].bytes.value);
  }
  assert.match(renderCost(resnet), /the largest of \d+ formulas below.*The peak is the largest of/s);
});

Deno.test("a receptive field that is not known is not shown as a number", () => {
  const renderField = (kernel, build) => {
    const x = layers.conv(new Graph().input("x", ["N", 4, "L"]), 4, kernel, { padding: kernel >> 1 });
    return renderCost(infer(build(x).graph)).match(/^Receptive field +(.*)/m)[1];
  };
  const reshaped = (x) => layers.conv(layers.reshape(layers.flatten(x), ["N", 4, "L"]), 4, 3);
  assert.match(renderField(1, reshaped), /^unknown; not known at conv2/);
  assert.match(renderField(5, reshaped), /^at least 5; not known at conv2/);
  const branched = (x) => {
    const [then_branch, else_branch] = [3, 5].map((kernel) =>
      createSubgraph(
        x.graph,
        0,
        (g) => g.add(onnx.MaxPool, [x], { kernel_shape: [kernel], auto_pad: "SAME_UPPER" }),
      )
    );
    return layers.conv(
      x.graph.add(onnx.If, [x.graph.input("flag", [], "bool")], { then_branch, else_branch }),
      4,
      1,
    );
  };
  assert.match(renderField(1, branched), /^unknown; not known at If/);
});
