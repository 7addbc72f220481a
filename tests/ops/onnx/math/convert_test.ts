import assert from "node:assert/strict";
import * as onnx from "../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../support.ts";

Deno.test("casts keep the shape", () => {
  for (const shape of ["[N, 3]", "[2]", "?"]) {
    inferOk(onnx.Cast, [shape], { to: 7 }, `int64${shape}`);
    inferOk(onnx.CastLike, [shape, "float16[]"], {}, `float16${shape}`);
    inferOk(onnx.BitCast, [shape], { to: "int32" }, `int32${shape}`);
  }
  inferError(onnx.Cast, ["[N]"], { to: 999 }, /must be an element type/);
});

Deno.test("Cast truncates floats, wraps integers, and gives up on a float out of range", () => {
  inferOk(onnx.Cast, ["float32[4] = 2.9, -2.9, 1e30, H"], { to: "int64" }, "[4] = 2, -2, ?, H");
  inferOk(onnx.Cast, ["[3] = 300, -1, H"], { to: "uint8" }, "[3] = 44, 255, mod(H, 256)");
  inferOk(onnx.Cast, ["[3] = 0, -4, H + 1"], { to: "bool" }, "[3] = 0, 1, 1");
  inferOk(onnx.Cast, ["[1] = 9223372036854775807"], { to: "int32" }, "[1] = -1");
});

Deno.test("a size is presumed to fit in int32", () => {
  const { assumptions } = inferOk(onnx.Cast, ["[1] = H"], { to: "int32" }, "int32[1] = H");
  assert(assumptions.some(({ reason }) => /wraps around/.test(reason)));
});

Deno.test("quantization takes its type from the zero point, the scale or an attribute", () => {
  inferOk(onnx.QuantizeLinear, ["[N, C]", "[]"], {}, "uint8[N, C]");
  inferOk(onnx.QuantizeLinear, ["?", "[3]", "int8[3]"], {}, "int8?");
  inferOk(onnx.QuantizeLinear, ["[2, 5]", "[2, 3]"], { block_size: 2, output_dtype: "int4" }, "int4[2, 5]");
  inferOk(onnx.DequantizeLinear, ["int8[N, 3]", "float16[3]"], {}, "float16[N, 3]");
  inferOk(onnx.DynamicQuantizeLinear, ["[N]"], {}, ["uint8[N]", "float32[]", "uint8[]"]);
});

Deno.test("quantization needs a scale for each slice or block", () => {
  inferError(onnx.DequantizeLinear, ["int8[N, 3]", "[4]"], {}, /one for each slice/);
  inferError(onnx.QuantizeLinear, ["[2, 5]", "[2, 2]"], { block_size: 2 }, /each block/);
});

Deno.test("packed codes take whole words", () => {
  inferOk(onnx.Pack, ["uint8[N, K]"], { bits: 3 }, "uint8[N, ceil(3K/8)]");
  inferOk(onnx.Pack, ["uint8[21]"], { radix: 3, group_size: 5, output_type: "uint32" }, "uint32[2]");
  inferOk(onnx.Pack, ["uint8?"], { bits: 3 }, "uint8?");
  inferError(onnx.Pack, ["uint8[8]"], { bits: 3, radix: 3 }, /either bits/);
  inferOk(onnx.Unpack, ["uint32[N, B]", "[] = K"], { bits: 5 }, "uint8[N, K]");
  inferError(
    onnx.Unpack,
    ["uint8[4]", "[] = 8"],
    { bits: 3 },
    /just hold the codes \(input 0, axis -1\): expected 3, got 4/,
  );
});

Deno.test("DequantizePacked needs the bytes of whole blocks", () => {
  inferOk(onnx.DequantizePacked, ["uint8[72]"], { format: "gguf:q4_0", shape: [2, 64] }, "float32[2, 64]");
  inferError(
    onnx.DequantizePacked,
    ["uint8[70]"],
    { format: "gguf:q4_0", shape: [2, 64] },
    /byte count of shape/,
  );
  inferError(
    onnx.DequantizePacked,
    ["uint8?"],
    { format: "gguf:q6_k", shape: [64] },
    /multiple of the block size/,
  );
});
