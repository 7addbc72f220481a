import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";
import { assertCost } from "../../../hooks.ts";

Deno.test("MatMul broadcasts its batch and drops a vector's axis", () => {
  inferOk(onnx.MatMul, ["[B, 1, M, K]", "[H, K, N]"], {}, "[B, H, M, N]");
  inferOk(onnx.MatMul, ["[3]", "[2, 3, 4]"], {}, "[2, 4]");
  inferOk(onnx.MatMul, ["[2, 3]", "[3]"], {}, "[2]");
  inferOk(onnx.MatMul, ["[3]", "[3]"], {}, "[]");
  inferOk(onnx.MatMul, ["?", "[3, 4]"], {}, "?");
  inferError(onnx.MatMul, ["[2, 3]", "[4, 5]"], {}, /inner dimensions/);
  inferError(onnx.MatMul, ["[]", "[4, 5]"], {}, /wrong rank.*: expected at least 1/);
  assertCost(onnx.MatMul, ["[B, T, 64]", "[B, 64, T]"], {}, "64*B*T^2");
});

Deno.test("quantized products have their own types", () => {
  inferOk(onnx.MatMulInteger, ["uint8[M, 3]", "[3, 4]"], {}, "int32[M, 4]");
  inferOk(
    onnx.QLinearMatMul,
    ["uint8[M, 3]", "[]", "[]", "[3, 4]", "[]", "[]", "[]", "int8[]"],
    {},
    "int8[M, 4]",
  );
});

Deno.test("Gemm transposes, and takes leading axes from opset 29 on", () => {
  inferOk(onnx.Gemm, ["[K, M]", "[N, K]", "[N]"], { transA: 1, transB: 1 }, "[M, N]");
  inferOk(onnx.Gemm, ["[2, 5, 3]", "[3, 4]"], {}, "[2, 5, 4]");
  inferOk(onnx.Gemm, ["?", "[3, 4]"], {}, "[?, 4]", { opset: 13 });
  inferOk(onnx.Gemm, ["[3]", "[3, 4]"], {}, "[1, 4]", { opset: 13 });
  inferError(onnx.Gemm, ["[2, 3]", "[3, 4]", "[5]"], {}, /match its target/);
  assertCost(onnx.Gemm, ["[K, M]", "[K, N]"], { transA: 1 }, "K*M*N");
});

Deno.test("GroupedMatMul gives a row for each selection", () => {
  inferOk(onnx.GroupedMatMul, ["[M, 3]", "[G, 4, 3]", "[M, 2]"], { transB: 1 }, "[M, 2, 4]");
  inferOk(onnx.GroupedMatMul, ["?", "?", "[M, 2]"], {}, "[M, 2, ?]");
  inferError(onnx.GroupedMatMul, ["[1, 3]", "[2, 3, 4]", "[1, 1] = 2"], {}, /group that exists/);
});

Deno.test("Einsum follows explicit and implicit equations", () => {
  inferOk(
    onnx.Einsum,
    ["[B, H, T, D]", "[B, H, S, D]"],
    { equation: "...td, ...sd -> ...ts" },
    "[B, H, T, S]",
  );
  inferOk(onnx.Einsum, ["[2, 3, 4]"], { equation: "baC" }, "[4, 3, 2]");
  inferOk(onnx.Einsum, ["[N, N]"], { equation: "ii" }, "[]");
  inferOk(onnx.Einsum, ["[1]", "[5]"], { equation: "i,i->i" }, "[5]");
  inferOk(onnx.Einsum, ["?", "[3, 4]"], { equation: "ij,jk->ik" }, "[?, 4]");
  inferOk(onnx.Einsum, ["?"], { equation: "...i->..." }, "?");
  assertCost(onnx.Einsum, ["[A, B]", "[B, C]", "[C, D]"], { equation: "ab,bc,cd->ad" }, "A*B*C + A*C*D");
});

Deno.test("Einsum rejects an equation that does not match its inputs", () => {
  inferError(onnx.Einsum, ["[2, 3]", "[4, 5]"], { equation: "ij,jk" }, /must match/);
  inferError(onnx.Einsum, ["[2, 3]"], { equation: "ij,jk" }, /2 operands/);
  inferError(onnx.Einsum, ["[2]"], { equation: "i->j" }, /no operand has/);
  inferError(onnx.Einsum, ["[2]"], { equation: "i->ii" }, /repeat/);
  inferError(onnx.Einsum, ["[2, 3]"], { equation: "...i->i" }, /ellipsis/);
  inferError(onnx.Einsum, ["[2]"], { equation: "i..->i" }, /an equation such as/);
});
