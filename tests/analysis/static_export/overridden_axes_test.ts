import assert from "node:assert/strict";
import { formatValidSizes, Graph, infer, onnx, tf, validSizes } from "../../../mod.ts";

/** A graph on a fixed [1, 8, 6, 10] input; with its axes overridden, if symbols are given. */
function inferStaticExport(write, freed) {
  const g = new Graph(), x = g.input("x", [1, 8, 6, 10]);
  write(g, x, (x, target, name) => g.add(onnx.Reshape, [x, g.constant(target)], {}, { name }));
  if (freed) g.setShape(x, freed);
  return validSizes(infer(g));
}

const FREED = ["N", 8, "H", "W"];
const listHardcodedConstants = ({ freed }) =>
  freed.constants.map((c) => `${c.node.name} ${c.symbols}${c.isSilent ? " silently" : ""}`);

Deno.test("a fixed model says so, and how to try other sizes", () => {
  const valid = inferStaticExport((g, x) => g.add(onnx.Relu, [x]));
  assert.deepEqual([valid.fixed, valid.freed], [{ x: [1, 8, 6, 10] }, null]);
  assert.match(formatValidSizes(valid), /fixed.*\n.*--input x=N,8,H,W/);
});

Deno.test("overridden axes that no constant fixes are free", () => {
  const { freed } = inferStaticExport((_, x, reshape) => reshape(x, [0, 8, -1], "flat"), FREED);
  assert.deepEqual([freed.constants, freed.free], [[], ["N", "H", "W"]]);
});

Deno.test("a target with -1 that absorbs the batch is named, though it runs", () => {
  const valid = inferStaticExport((_, x, reshape) => reshape(x, [1, 8, -1], "flat"), FREED);
  assert.deepEqual([listHardcodedConstants(valid), valid.freed.free], [["flat N silently"], ["H", "W"]]);
});

Deno.test("every constant that fixes an axis is named, not just the first", () => {
  const valid = inferStaticExport((g, x, reshape) => {
    const tokens = g.add(onnx.Transpose, [reshape(x, [-1, 8, 60], "first")], { perm: [0, 2, 1] });
    reshape(reshape(tokens, [-1, 60, 2, 4], "second"), [0, 0, 8], "innocent");
  }, FREED);
  assert.deepEqual(valid.freed.constants.map(({ node, symbols }) => `${node.name} ${symbols}`), [
    "first H,W",
    "second H,W",
  ]);
  assert.deepEqual(valid.freed.free, ["N"]);
});

Deno.test("a Resize to fixed sizes is named, though it runs", () => {
  const valid = inferStaticExport(
    (g, x) => g.add(onnx.Resize, [x, undefined, undefined, g.constant([1, 8, 12, 20])], {}, { name: "up" }),
    [1, 8, "H", 10],
  );
  assert.deepEqual([listHardcodedConstants(valid), valid.freed.held], [["up H silently"], ["H"]]);
});

Deno.test("an axis that a weight fixes is not free", () => {
  const { freed } = inferStaticExport((g, x) => g.add(onnx.MatMul, [x, g.weight("w", [10, 3])]), FREED);
  assert.deepEqual([freed.free, freed.held], [["N", "H"], ["W"]]);
});

Deno.test("a constant whose shape must match an overridden axis is named, downstream of another that fixes it", () => {
  const valid = inferStaticExport((g, x, reshape) => {
    g.add(onnx.Add, [reshape(x, [0, 8, 60], "flat"), g.weight("positions", [8, 60])], {}, { name: "add" });
  }, FREED);
  assert.deepEqual([listHardcodedConstants(valid), valid.freed.free], [["flat H,W", "add H,W"], ["N"]]);
  assert.match(formatValidSizes(valid), /shape \[8, 60\] fixes H and W +"positions" at Add "add"/);
});

Deno.test("a weight downstream of a pooled and flattened tensor is not reported for the batch", () => {
  const valid = inferStaticExport((g, x, reshape) => {
    const pooled = g.add(onnx.ReduceMean, [x, g.constant([2, 3])]);
    g.add(onnx.Gemm, [reshape(pooled, [1, 8], "flat"), g.weight("w", [8, 5])]);
  }, FREED);
  assert.deepEqual([listHardcodedConstants(valid), valid.freed.free], [["flat N"], ["H", "W"]]);
});

Deno.test("other numbers are not called the model's own, and an error at them tells how to make the axes dynamic", () => {
  const g = new Graph(), x = g.input("x", [1, 8, 6, 10]);
  g.add(onnx.Reshape, [x, g.constant([-1, 480])]);
  g.setShape(x, [2, 8, 6, 10]);
  assert.equal(formatValidSizes(validSizes(infer(g))), "Valid at the given sizes.");
  g.setShape(x, [1, 8, 7, 10]);
  assert.match(infer(g).diagnostics[0].message, /"x" is \[1, 8, 6, 10\]\.\n.*--input x=N,8,H,W$/);
});

Deno.test("a Slice that ends where the export's size did is named, and one that takes a few or all is not", () => {
  const sliced = (start, end) =>
    inferStaticExport((g, x) => {
      g.add(onnx.Slice, [x, ...[start, end, 3].map((n) => g.constant([n]))], {}, { name: "crop" });
    }, FREED);
  for (const valid of [sliced(1, 9), sliced(0, 10)]) {
    assert.deepEqual([listHardcodedConstants(valid), valid.freed.held], [["crop W silently"], ["W"]]);
  }
  for (const valid of [sliced(0, 1), sliced(1, -1), sliced(0, 512)]) {
    assert.deepEqual(listHardcodedConstants(valid), []);
  }
});

Deno.test("an outer product with a constant leaves the batch free", () => {
  const g = new Graph(), t = g.input("t", [1]);
  g.add(onnx.Mul, [g.add(onnx.Unsqueeze, [t, g.constant([1])]), g.weight("frequencies", [1, 4])]);
  g.setShape(t, ["B"]);
  const { freed } = validSizes(infer(g));
  assert.deepEqual([freed.constants, freed.free], [[], ["B"]]);
});

Deno.test("an inserted axis of 1 does not follow the batch, downstream of a constant that fixes it", () => {
  const g = new Graph(), t = g.input("t", [1]);
  const flat = g.add(onnx.Reshape, [t, g.constant([1])], {}, { name: "flat" });
  g.add(onnx.Mul, [g.add(onnx.Unsqueeze, [flat, g.constant([1])]), g.weight("frequencies", [1, 4])]);
  g.setShape(t, ["B"]);
  assert.deepEqual(listHardcodedConstants(validSizes(infer(g))), ["flat B"]);
});

Deno.test("a table that only bounds an axis does not fix it", () => {
  const valid = inferStaticExport((g, x) => {
    const length = g.add(onnx.Shape, [x], { start: 3 });
    const positions = g.add(onnx.Slice, [g.weight("table", [16]), g.constant([0]), length]);
    g.add(onnx.Add, [x, positions]);
  }, FREED);
  assert.deepEqual([listHardcodedConstants(valid), valid.freed.free], [[], ["N", "H", "W"]]);
});

Deno.test("the target of a reshape in another domain is named", () => {
  const valid = inferStaticExport((g, x) => {
    g.add(tf.Reshape, [g.add(tf.Relu, [x]), g.constant([1, -1])], {}, { name: "flat" });
  }, FREED);
  assert.deepEqual([listHardcodedConstants(valid), valid.freed.free], [["flat N silently"], ["H", "W"]]);
});

Deno.test("a pool over a whole overridden axis is listed as suspected", () => {
  const valid = inferStaticExport((g, x) => {
    g.add(onnx.AveragePool, [x], { kernel_shape: [6, 10] }, { name: "pool" });
  }, FREED);
  assert.match(
    formatValidSizes(valid),
    /Possibly hard-coded:\n +\[6, 10\] may depend on H and W +AveragePool "pool"/,
  );
});
