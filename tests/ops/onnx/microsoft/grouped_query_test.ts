import assert from "node:assert/strict";
import { infer, readModel, ShapeError } from "../../../../mod.ts";
import { model, node, tensor } from "../../../formats/onnx/build.ts";

const INT32 = 6;

/** The ways in which onnxruntime-genai derives `seqlens_k` and `total` from the attention mask. */
const MASK_SUBGRAPHS = {
  shape: [
    node("ReduceSum", ["mask", "axes"], ["sum"]),
    node("Sub", ["sum", "axes"], ["last"]),
    node("Cast", ["last"], ["seqlens_k"], { to: INT32 }),
    node("Shape", ["mask"], ["mask_shape"]),
    node("Gather", ["mask_shape", "index"], ["mask_length"]),
    node("Cast", ["mask_length"], ["total"], { to: INT32 }),
  ],
  graphCapture: [
    node("Cast", ["mask"], ["mask32"], { to: INT32 }),
    node("ReduceSum", ["mask32", "axes"], ["sum"], { keepdims: 0 }),
    node("Sub", ["sum", "one"], ["seqlens_k"]),
    node("ReduceMax", ["sum"], ["total"], { keepdims: 0 }),
  ],
};

/** A decoder layer with packed projections and a rotary cache of 128 rows. */
async function inferDecoder(maskSubgraph) {
  const inputs = ["qkv", "", "", "past", "past", "seqlens_k", "total", "rotary", "rotary"];
  const attrs = { num_heads: 2, kv_num_heads: 1, do_rotary: 1 };
  return infer(
    await readModel(model({
      opsets: { "": 18, "com.microsoft": 1 },
      inputs: [
        "qkv: float32[B, T, 64]",
        "mask: int64[B, S]",
        "past: float32[B, 1, P, 16]",
        "rotary: float32[128, 8]",
      ],
      initializers: [
        tensor("axes", "int64", [1], [1]),
        tensor("index", "int64", [], [1]),
        tensor("one", "int32", [1], [1]),
      ],
      nodes: [
        ...maskSubgraph,
        node("GroupQueryAttention", inputs, ["y", "key", "value"], attrs, { domain: "com.microsoft" }),
      ],
      outputs: ["y", "key", "value"],
    })),
  );
}

Deno.test("GroupQueryAttention takes a prompt, a decoding step and a preallocated cache", async () => {
  const inference = await inferDecoder(MASK_SUBGRAPHS.shape);
  const cases = [[2, 8, 0, 8, 8], [3, 1, 4, 5, 5], [1, 3, 4, 7, 7], [2, 1, 64, 9, 64], [2, 8, 64, 8, 64], [
    1,
    1,
    127,
    128,
    128,
  ]];
  for (const [B, T, P, S, presentLength] of cases) {
    const bound = inference.bind({ B, T, P, S });
    assert.deepEqual(bound.of("y").toNumbers(), [B, T, 32]);
    assert.deepEqual(bound.of("key").toNumbers(), [B, 1, presentLength, 16]);
  }
});

Deno.test("GroupQueryAttention rejects the lengths that onnxruntime rejects", async () => {
  const inference = await inferDecoder(MASK_SUBGRAPHS.shape);
  const cases = [
    [1, 8, 0, 4],
    [1, 1, 2, 10],
    [2, 3, 4, 7],
    [1, 0, 4, 4],
    [1, 1, 4, 0],
    [0, 1, 4, 5],
    [1, 3, 5, 7],
    [1, 200, 0, 200],
    [1, 1, 128, 129],
  ];
  for (const [B, T, P, S] of cases) {
    assert.throws(() => inference.bind({ B, T, P, S }), ShapeError, `${[B, T, P, S]}`);
  }
  assert.throws(() => inference.bind({ T: 200 }), ShapeError);
});

Deno.test("a total length that depends on the mask's values leaves the cache's length unknown", async () => {
  const inference = await inferDecoder(MASK_SUBGRAPHS.graphCapture);
  const bound = inference.bind({ B: 2, T: 1, P: 4, S: 128 });
  assert.deepEqual(bound.of("y").toNumbers(), [2, 1, 32]);
  assert.equal(bound.of("key").at(2).value, undefined);
  assert.throws(() => inference.bind({ B: 1, T: 200, P: 0, S: 200 }), ShapeError);
});
