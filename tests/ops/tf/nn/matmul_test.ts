import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";
import { assertCost } from "../../hooks.ts";

Deno.test("products of matrices transpose either", () => {
  for (const op of [tf.MatMul, tf._FusedMatMul, tf.SparseMatMul, tf.QuantizedMatMul]) {
    inferOk(op, ["[K, M]", "[4, K]"], { transpose_a: true, transpose_b: true }, "[M, 4]");
    inferOk(op, ["?", "[3, 4]"], {}, "[?, 4]");
    inferError(op, ["[2, 3]", "[4, 5]"], {}, /inner dimensions/);
    assertCost(op, ["[K, M]", "[K, 4]"], { transpose_a: true }, "4*K*M");
  }
  inferError(tf._FusedMatMul, ["[2, 3]", "[3, 4]", "[5]"], { fused_ops: ["BiasAdd"] }, /each channel/);
});

Deno.test("only the later batch products broadcast", () => {
  inferOk(tf.BatchMatMulV2, ["[B, 1, M, K]", "[2, N, K]"], { adj_y: true }, "[B, 2, M, N]");
  inferOk(tf.BatchMatMulV3, ["int8[2, 3]", "int8[3, 4]"], { Tout: "int32" }, "int32[2, 4]");
  inferOk(tf.BatchMatMulV2, ["?", "[B, 3, 4]"], {}, "?");
  inferOk(tf.BatchMatMul, ["?", "[B, 3, 4]"], {}, "[B, ?, 4]");
  inferError(tf.BatchMatMul, ["[1, 2, 3]", "[5, 3, 4]"], {}, /batch axes must match/);
});

Deno.test("Einsum makes diagonals, and broadcasts only its ellipsis", () => {
  inferOk(tf.Einsum, ["[N]"], { equation: "i->ii" }, "[N, N]");
  inferOk(tf.Einsum, ["[1, 3]", "[B, 3]"], { equation: "...i,...i->..." }, "[B]");
  inferError(
    tf.Einsum,
    ["[1]", "[5]"],
    { equation: "i,i->i" },
    /label i must match \(input 1, axis 0\): expected 1, got 5/,
  );
});
