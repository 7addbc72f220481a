import { microsoft as ms } from "../../../../ops/mod.ts";
import { inferError } from "../../../support.ts";
import { inferOk } from "../../variants.ts";

const scaled = (tensor) => [tensor, "float32[] = 0.5", "uint8[]"], result = ["float32[] = 0.5", "uint8[]"];

Deno.test("fused products transpose their operands", () => {
  inferOk(ms.FusedMatMul, ["[B, 4, M]", "[N, 4]"], { transA: 1, transB: 1 }, "[B, M, N]");
  inferOk(
    ms.FusedMatMul,
    ["[M, B, 2, 4]", "[N, B, 2, 4]"],
    { transBatchA: 1, transBatchB: 1, transB: 1 },
    "[B, 2, M, N]",
  );
  inferOk(ms.FusedMatMul, ["[4, B, M]", "[B, 4, N]"], { transBatchA: 1, transA: 1 }, "[B, M, N]");
  inferOk(ms.TransposeMatMul, ["[4]", "[N, 4]"], { transA: 1, transB: 1 }, "[N]");
  inferOk(ms.FusedGemm, ["[M, 4]", "[N, 4]", "[N]"], { transB: 1 }, "[M, N]");
  inferOk(ms.CDist, ["[M, 4]", "[N, 4]"], {}, "[M, N]");
  inferError(ms.FusedMatMul, ["[M, 4]", "[4, 5]"], { transB: 1 }, /inner dimensions/);
});

Deno.test("quantized products have the type of their result", () => {
  inferOk(ms.DynamicQuantizeMatMul, ["[B, M, 4]", "int8[4, 6]", "[]"], {}, "float32[B, M, 6]");
  inferOk(ms.MatMulIntegerToFloat, ["uint8[B, M, 4]", "int8[4, 6]", "[]", "[]"], {}, "float32[B, M, 6]");
  inferOk(ms.MatMulInteger16, ["int16[M, 4]", "int16[4, 6]"], {}, "int32[M, 6]");
  inferOk(ms.QGemm, [...scaled("uint8[M, 4]"), ...scaled("uint8[6, 4]")], { transB: 1 }, "float32[M, 6]");
  inferOk(
    ms.QGemm,
    [...scaled("uint8[M, 4]"), ...scaled("uint8[4, 6]"), "int32[6]", ...result],
    {},
    "uint8[M, 6]",
  );
  inferOk(
    ms.GemmFloat8,
    ["float8e4m3fn[M, 4]", "float8e4m3fn[6, 4]"],
    { transB: 1, dtype: 10 },
    "float16[M, 6]",
  );
});

Deno.test("packed weights take their shape from attributes", () => {
  const attrs = { K: 32, N: 6 };
  inferOk(
    ms.MatMulNBits,
    ["[B, T, 32]", "uint8[6, 2, 8]", "[6, 2]"],
    attrs,
    "float32[B, T, 6]",
  );
  inferOk(ms.MatMulNBits, ["[32]", "uint8[6, 2, 8]", "[6, 2]"], attrs, "[6]");
  inferOk(ms.MatMulBnb4, ["[T, 32]", "uint8[96]", "[12]"], attrs, "[T, 6]");
  inferOk(ms.MatMulBnb4, ["[T, 6]", "uint8[96]", "[12]"], { ...attrs, transB: 0 }, "[T, 32]");
  inferOk(ms.MatMulBlockQuantizedFp4Weight, ["[T, 32]", "uint8[6, 16]"], {}, "[T, 6]");
  inferOk(ms.MatMulNBitsQkv, ["[T, 32]"], { K: 32, Nq: 8, Nkv: 4 }, [
    "[T, 8]",
    "[T, 4]",
    "[T, 4]",
    "[T, 32]",
  ]);
  inferError(ms.MatMulNBits, ["[T, 31]"], attrs, /inner dimensions/);
});

Deno.test("a quantized table is unpacked where it holds bytes", () => {
  const ids = "int64[B, T]";
  inferOk(ms.GatherBlockQuantized, ["uint8[9, 16]", ids, "[9, 2]"], { block_size: 16 }, "float32[B, T, 32]");
  inferOk(
    ms.GatherBlockQuantized,
    ["uint8[9, 16]", ids, "float16[9, 1]"],
    { bits: 8 },
    "float16[B, T, 16]",
  );
  inferOk(
    ms.GatherBlockQuantized,
    ["uint8[9, 16]", ids, "[9, 4]"],
    { bits: 2, block_size: 16 },
    "[B, T, 64]",
  );
  inferOk(ms.GatherBlockQuantized, ["int4[9, 16]", ids, "[9, 1]"], {}, "[B, T, 16]");
  inferOk(
    ms.GatherPacked,
    ["uint8[9, 18]", ids],
    { K: 32, output_dtype: 1 },
    "float32[B, T, 32]",
  );
});

Deno.test("QLinear ops skip their scales and zero points", () => {
  inferOk(
    ms.QLinearAdd,
    [...scaled("uint8[N, 1, 3]"), ...scaled("uint8[M, 1]"), ...result],
    {},
    "uint8[N, M, 3]",
  );
  inferOk(ms.QLinearMul, [...scaled("uint8[]"), ...scaled("uint8[M, 2]"), ...result], {}, "uint8[M, 2]");
  inferOk(
    ms.QLinearWhere,
    ["bool[N, 1]", ...scaled("uint8[M]"), ...scaled("uint8[]"), ...result],
    {},
    "uint8[N, M]",
  );
  inferOk(
    ms.QLinearConcat,
    [...result, ...scaled("uint8[N, A]"), ...scaled("uint8[N, 3]")],
    { axis: -1 },
    "uint8[N, A + 3]",
  );
  inferOk(ms.QLinearSigmoid, [...scaled("uint8[N, 3]"), ...result], {}, "uint8[N, 3]");
  inferOk(ms.ReduceSumInteger, ["uint8[N, 3]"], { axes: [1], keepdims: 0 }, "uint32[N]");
  inferOk(ms.QuantizeLinear, ["[N, 3]", "float32[] = 0.5", "int16[]"], {}, "int16[N, 3]");
  inferOk(ms.DequantizeLinear, ["uint16[N, 3]", "[]"], {}, "float32[N, 3]");
});

Deno.test("convolutions and pools take either layout", () => {
  const steps = { strides: [2, 2], pads: [1, 1, 1, 1] }, pool = { ...steps, kernel_shape: [3, 3] };
  const first = "[N, 4, ceil(H/2), ceil(W/2)]", last = "[N, ceil(H/2), ceil(W/2), 4]";
  inferOk(
    ms.FusedConv,
    ["[N, 2, H, W]", "[4, 2, 3, 3]", "[4]", first],
    steps,
    first,
  );
  inferOk(ms.NhwcConv, ["[N, H, W, 2]", "[4, 3, 3, 2]"], steps, last);
  inferOk(ms.NhwcFusedConv, ["[N, H, W, 2]", "[4, 2, 3, 3]"], steps, last);
  inferOk(ms.QLinearConv, [...scaled("uint8[N, H, W, 2]"), ...scaled("uint8[4, 2, 3, 3]"), ...result], {
    ...steps,
    channels_last: 1,
  }, `uint8${last}`);
  inferOk(ms.NhwcMaxPool, ["uint8[N, H, W, 4]"], pool, last);
  inferOk(
    ms.NhwcMaxPool,
    ["uint8[N, H, W, 4]"],
    { kernel_shape: [2, 2], strides: [2, 2], ceil_mode: 1 },
    last,
  );
  inferOk(ms.QLinearAveragePool, [...scaled("uint8[N, 4, H, W]"), ...result], pool, first);
  inferOk(
    ms.QLinearAveragePool,
    [...scaled("uint8[N, H, W, 4]"), ...result],
    { ...pool, channels_last: 1 },
    last,
  );
  inferOk(
    ms.QLinearGlobalAveragePool,
    [...scaled("uint8[N, H, W, 4]"), ...result],
    { channels_last: 1 },
    "[N, 1, 1, 4]",
  );
  inferOk(ms.ConvTransposeWithDynamicPads, ["[N, 2, H, W]", "[2, 4, 3, 3]", "[4] = 1, 0, 1, 0"], {
    strides: [2, 2],
  }, "[N, 4, 2H - 1, 2W + 1]");
  inferOk(ms.CropAndResize, ["[N, 3, H, W]", "[R, 4]", "int32[R]", "int32[2] = 5, 7"], {}, "[R, 3, 5, 7]");
});
