import assert from "node:assert/strict";
import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";

Deno.test("fills repeat one value", () => {
  inferOk(tf.Fill, ["[2] = N, 3", "bool[]"], {}, "bool[N, 3]");
  inferOk(tf.Fill, ["[1] = 2", "[] = H"], {}, "[2] = H, H");
  inferOk(tf.Fill, ["int32?", "[]"], {}, "?");
  inferError(tf.Fill, ["[1] = 2", "[2]"], {}, /one element/);
  inferOk(tf.ZerosLike, ["int32[2]"], {}, "int32[2] = 0, 0");
  inferOk(tf.OnesLike, ["[N]"], {}, "float32[N]");
});

Deno.test("Range needs a step that leads to its limit", () => {
  const inference = inferOk(tf.Range, ["[] = 3", "[] = S", "[] = 1"], {}, "[S - 3]");
  assert.throws(() => inference.bind({ S: 2 }), /S >= 3/);
  inferOk(tf.Range, ["int32[]", "int32[]", "int32[]"], {}, "int32[?]");
  inferError(tf.Range, ["float32[] = 1", "float32[] = 4", "float32[] = -1"], {}, /must lead/);
});

Deno.test("a float Range divides in its own type", () => {
  inferOk(tf.Range, ["float32[] = 0", "float32[] = 7", "float32[] = 0.7"], {}, "[10]");
});

Deno.test("LinSpace and OneHot read a size from a scalar", () => {
  inferOk(tf.LinSpace, ["[]", "[]", "[] = N"], {}, "[N]");
  inferError(tf.LinSpace, ["[]", "[]", "[] = 0"], {}, /at least one point/);
  inferOk(tf.OneHot, ["int32[N, L]", "[] = D", "[]", "[]"], { axis: 0 }, "float32[D, N, L]");
  inferOk(tf.OneHot, ["int32?", "[] = 3", "[]", "[]"], {}, "?");
  inferError(tf.OneHot, ["int32[2]", "[] = 3", "[]", "[]"], { axis: -2 }, /out of range/);
});

Deno.test("BroadcastArgs broadcasts two shapes that are values", () => {
  inferOk(tf.BroadcastArgs, ["[2] = N, 1", "[1] = C"], {}, "[2] = N, C");
  inferOk(tf.BroadcastArgs, ["int32[A]", "int32[2]"], {}, "[max(A, 2)]");
  inferError(tf.BroadcastArgs, ["[1] = 2", "[1] = 3"], {}, /must match or be 1/);
  inferOk(tf.BroadcastGradientArgs, ["int32[3]", "int32[2]"], {}, ["[?]", "[?]"]);
});

Deno.test("random tensors read their shape from values", () => {
  for (
    const op of [tf.RandomUniform, tf.RandomStandardNormal, tf.TruncatedNormal, tf.StatelessRandomNormalV2]
  ) {
    inferOk(op, ["[2] = N, 3"], { dtype: "float16" }, "float16[N, 3]");
    inferOk(op, ["int32[2]"], {}, "float32[?, ?]");
    inferOk(op, ["int32?"], {}, "?");
    inferError(op, ["[] = 3"], {}, /wrong rank.*: expected 1/);
  }
  inferOk(tf.RandomUniformInt, ["int32[1] = N", "int64[]", "int64[]"], {}, "int64[N]");
  inferOk(tf.RandomGamma, ["[1] = N", "[A, B]"], {}, "float32[N, A, B]");
  inferOk(tf.Multinomial, ["[N, C]", "[] = S"], {}, "int64[N, S]");
  inferOk(tf.StatelessRandomGetKeyCounterAlg, ["int32[2]"], {}, ["uint64[1]", "uint64[2]", "int32[]"]);
});
