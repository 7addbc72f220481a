import assert from "node:assert/strict";
import { model, node, tensor } from "../formats/onnx/build.ts";
import { compareWithRuntime } from "./compare.ts";

const createContribNode = (op, inputs, outputs, attrs) =>
  node(op, inputs, outputs, attrs, { domain: "com.microsoft" });
const createZeros = (name, dtype, dims) =>
  tensor(name, dtype, dims, new Array(dims.reduce((a, b) => a * b)).fill(0));

async function assertAgrees(parts, bindings) {
  const { mismatches, runs } = await compareWithRuntime(
    model({ ...parts, opsets: { "": 18, "com.microsoft": 1 } }),
    bindings,
  );
  assert.deepEqual(mismatches.map(({ kind, detail }) => `${kind}: ${detail}`), []);
  return runs;
}

Deno.test("a quantized decoder layer with a cache has the shapes that onnxruntime gives it", async () => {
  const runs = await assertAgrees({
    inputs: ["x: float32[1, T, 32]", "key: float32[1, 1, P, 16]", "value: float32[1, 1, P, 16]"],
    initializers: [
      createZeros("gamma", "float32", [32]),
      createZeros("weights", "uint8", [64, 1, 16]),
      createZeros("scales", "float32", [64]),
      createZeros("angles", "float32", [24, 8]),
      tensor("one", "int32", [1], [1]),
    ],
    nodes: [
      node("Shape", ["x"], ["new"], { start: 1, end: 2 }),
      node("Shape", ["key"], ["old"], { start: 2, end: 3 }),
      node("Add", ["new", "old"], ["sum"]),
      node("Cast", ["sum"], ["total"], { to: 6 }),
      node("Sub", ["total", "one"], ["last"]),
      node("SimplifiedLayerNormalization", ["x", "gamma"], ["normal"]),
      createContribNode("MatMulNBits", ["normal", "weights", "scales"], ["qkv"], {
        K: 32,
        N: 64,
        bits: 4,
        block_size: 32,
      }),
      createContribNode(
        "GroupQueryAttention",
        ["qkv", "", "", "key", "value", "last", "total", "angles", "angles"],
        ["attended", "keys", "values"],
        { num_heads: 2, kv_num_heads: 1, do_rotary: 1 },
      ),
      createContribNode("SkipSimplifiedLayerNormalization", ["attended", "x", "gamma"], [
        "y",
        "",
        "",
        "residual",
      ]),
    ],
    outputs: ["qkv", "keys", "values", "y", "residual"],
  }, [{ T: 1, P: 7 }, { T: 5, P: 3 }, { T: 4, P: 0 }, { T: 1, P: 23 }, { T: 1, P: 24 }]);
  assert.equal(runs, 4);
});

Deno.test("a fused encoder layer has the shapes that onnxruntime gives it", async () => {
  const runs = await assertAgrees({
    inputs: ["ids: int32[B, T]"],
    initializers: [
      createZeros("words", "float32", [5, 8]),
      createZeros("positions", "float32", [12, 8]),
      createZeros("gamma", "float32", [8]),
      createZeros("weights", "float32", [8, 24]),
      createZeros("bias", "float32", [24]),
    ],
    nodes: [
      createContribNode("EmbedLayerNormalization", ["ids", "", "words", "positions", "", "gamma", "gamma"], [
        "x",
        "lengths",
      ]),
      createContribNode("Attention", ["x", "weights", "bias"], ["attended", "cache"], { num_heads: 2 }),
      createContribNode("FusedMatMul", ["attended", "x"], ["y"], { transB: 1 }),
    ],
    outputs: ["x", "lengths", "cache", "y"],
  }, [{ B: 1, T: 1 }, { B: 3, T: 12 }, { B: 2, T: 13 }]);
  assert.equal(runs, 2);
});
