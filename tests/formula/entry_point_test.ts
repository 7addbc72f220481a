import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dim, formatDim } from "../../dim.ts";
import { Graph, infer, onnx, Shape } from "../../mod.ts";

const MAX_MODULES = 70;
const display = (value) => value[Symbol.for("Jupyter.display")]();

Deno.test(`dim.ts imports at most ${MAX_MODULES} modules, all of the algebra`, () => {
  const args = ["info", "--json", import.meta.resolve("../../dim.ts")];
  const { modules } = JSON.parse(execFileSync(Deno.execPath(), args, { encoding: "utf8" }));
  assert(modules.length <= MAX_MODULES, `it imports ${modules.length}`);
  const specifiers = modules.map(({ specifier }) => specifier);
  assert.deepEqual(
    specifiers.filter((name) => !/^npm:|\/dim\.ts$|\/lib\/(base|dim|formula)\//.test(name)),
    [],
  );
});

Deno.test("the methods of Dim take formula text", () => {
  assert.equal(formatDim(dim("H").add("2p").sub("k").floorDiv("s").add(1)), "floor((H + 2p - k)/s) + 1");
  assert.equal(formatDim(dim("H/2").substitute({ H: "2n + 1" })), "n");
  assert(dim("H").mul("W").equals("W*H"));
  assert.equal(dim("H").max("W").is(">=", "W"), true);
  assert.throws(() => dim("H").add("2 +"), { name: "InputError" });
});

Deno.test("a dim, a shape and an inference are typeset in Jupyter", () => {
  const half = "\\left\\lceil\\frac{H}{2}\\right\\rceil", shape = Shape.of(["N", "ceil(H/2)"]);
  assert.deepEqual(display(dim("ceil(H/2)")), {
    "text/plain": "ceil(H/2)",
    "text/latex": `$\\displaystyle ${half}$`,
  });
  assert.equal(shape.toLatex(), `[N,\\ ${half}]`);
  assert.equal(display(shape)["text/latex"], `$\\displaystyle [N,\\ ${half}]$`);

  const graph = new Graph(), x = graph.input("x_$", shape);
  graph.add(onnx.Relu, [x], {}, { name: "relu" });
  const { "text/latex": latex, "text/plain": text } = display(infer(graph));
  assert.match(text, /^x_\$: \[N, ceil\(H\/2\)\]\nrelu.*: \[N, ceil\(H\/2\)\]$/);
  assert(latex.includes(`\\mathrm{x\\_}\\mathtt{[U{+}0024]} & [N,\\ ${half}] \\\\ \\mathrm{relu}`), latex);

  graph.add(onnx.MatMul, [graph.input("a", [2, 3]), graph.input("b", [4, 5])]);
  assert.deepEqual(Object.keys(display(infer(graph))), ["text/plain"]);
});
