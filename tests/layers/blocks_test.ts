import assert from "node:assert/strict";
import { cost, Graph, layers, onnx } from "../../mod.ts";
import { assertLayerError, inferLayer } from "./support.ts";

const { add, attention, conv, linear, nameBlock, repeatBlock } = layers;

Deno.test("nodes record their modules, classes and repeat counts", () => {
  const graph = new Graph();
  nameBlock(
    graph.input("x", ["N", 3, "H", "W"]),
    "stage",
    (x) => repeatBlock(x, "L", (x) => graph.add(onnx.Relu, [conv(x, 3, 1)]), { className: "Unit" }),
  );
  const getPath = (op) =>
    graph.nodes.find((node) => node.op === op).metadata().modules.slice(1)
      .map(({ name, className, repeatCount = 1 }) => `${name} ${className} ${repeatCount}`);
  const blocks = ["stage Block 1", "stage.block1 Unit L"];
  assert.deepEqual(getPath(onnx.Conv), [...blocks, "stage.block1.conv1 Conv2d 1"]);
  assert.deepEqual(getPath(onnx.Relu), blocks);
});

Deno.test("a block's name is unique, and an exception leaves the block", () => {
  const x = new Graph().input("x", ["N", 4]);
  assert.throws(() => nameBlock(x, "a", (x) => linear(x, 0)), /"a.linear1"/);
  assert.equal(linear(x, 2).name, "linear1");
  assert.throws(() => nameBlock(x, "a", (x) => x), /has that name already/);
});

Deno.test("a repeated block costs as much as its copies", () => {
  const getTotals = (repeat) => {
    const [inference] = inferLayer(["B", "T", 8], (x) => {
      const context = linear(x.graph.input("memory", ["B", "S", 3]), 4),
        shared = x.graph.weight("shared", [8, 8]);
      return repeat(x, "L", 3, (x) => {
        x = add(x, attention(x, 2, { context }));
        return repeat(layers.matmul(x, shared), "M", 2, (x) => add(x, linear(linear(x, 64), 8)));
      });
    });
    const counts = inference.symbols.some(({ name }) => name === "L") ? { L: 3, M: 2 } : {};
    const { parameters, macs, peak } = cost(inference.bind({ B: 2, T: 5, S: 7, ...counts }));
    return [parameters.value, macs.value, Math.max(...peak.map(({ bytes }) => bytes.value))];
  };
  assert.deepEqual(
    getTotals((x, symbol, _, build) => repeatBlock(x, symbol, build)),
    getTotals((x, _, count, build) => Array.from({ length: count }).reduce(build, x)),
  );
});

Deno.test("a group sums the copies of a repeated tensor", () => {
  const [inference] = inferLayer(["T", 8], (x) => repeatBlock(x, "L", (x) => attention(x, 2)));
  assert.equal(
    cost(inference, { groups: { keys: "*.k_proj" } }).groups[0].bytes.evaluate({ L: 3, T: 5 }),
    480,
  );
});

Deno.test("a repeated block must keep its shape", () => {
  assertLayerError(
    ["N", 4],
    (x) => repeatBlock(x, "L", (x) => linear(x, 5)),
    /keep its input's shape.*expected 4, got 5/,
  );
  assertLayerError(
    ["N", 4, 2],
    (x) => repeatBlock(x, "L", layers.flatten),
    /expected \[N, 4, 2\], got \[N, 8\]/,
  );
  assertLayerError(["N", 4], (x) => repeatBlock(x, "L", () => {}), /a function that returns a Tensor/);
  const [inference] = inferLayer(["N", "C"], (x) => repeatBlock(x, "L", (x) => linear(x, "K")));
  assert.throws(() => inference.bind({ C: 4, K: 5 }), /keep its input's shape/);
  assert.throws(() => inference.bind({ L: 0 }), /L >= 1/);
});

Deno.test("the receptive field after a repeated window is unknown", () => {
  const addConv = (x) => conv(x, 3, 3, { padding: 1 });
  const [inference] = inferLayer(["N", 3, "T"], (x) => addConv(repeatBlock(x, "L", addConv)));
  assert(cost(inference).unknownReceptiveFields.includes("conv1/Conv"));
  assert.deepEqual(cost(inference).receptiveFields.map(({ name }) => name), ["block1.conv1/Conv"]);
});
