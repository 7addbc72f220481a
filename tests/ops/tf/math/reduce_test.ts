import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";

Deno.test("reductions take each axis once, and none means none", () => {
  for (const op of [tf.Sum, tf.Prod, tf.Min, tf.Max, tf.All, tf.Any, tf.Mean, tf.EuclideanNorm]) {
    inferOk(op, ["[N, H, W, C]", "[2] = 1, -2"], { keep_dims: true }, "[N, 1, 1, C]");
    inferOk(op, ["[2, 3]", "[] = 0"], {}, "[3]");
    inferOk(op, ["[2, 3]", "int32[0]"], {}, "[2, 3]");
    inferOk(op, ["?", "[] = 0"], {}, "?");
    inferError(op, ["[2, 3]", "[2] = 0, -2"], {}, /given twice/);
    inferError(op, ["[2, 3]", "[1, 1] = 0"], {}, /at most 1/);
  }
  inferOk(tf.Prod, ["[2] = H, W", "[] = 0"], {}, "[] = H*W");
  inferOk(tf.All, ["bool[2] = ?, 0", "[] = 0"], {}, "[] = 0");
});

Deno.test("ArgMax and running totals take a scalar axis", () => {
  inferOk(tf.ArgMax, ["[N, C]", "[] = -1"], { output_type: "int32" }, "int32[N]");
  inferOk(tf.ArgMin, ["[N, C]", "int32[]"], {}, "int64[?]");
  inferOk(tf.Cumsum, ["[2] = H, W", "[] = 0"], {}, "[2] = H, H + W");
  for (const op of [tf.ArgMax, tf.Cumprod]) inferError(op, ["[N, C]", "[1] = 0"], {}, /wrong rank/);
});

Deno.test("counts have a bin for each value", () => {
  inferOk(tf.Bincount, ["int32[N]", "[] = B", "[0]"], {}, "float32[B]");
  inferOk(tf.DenseBincount, ["int32[N, L]", "int32[]", "int32[0]"], {}, "int32[N, ?]");
  inferOk(tf.DenseBincount, ["int32?", "[] = 4", "[0]"], {}, "?");
  inferOk(tf.HistogramFixedWidth, ["?", "[2]", "[] = 5"], {}, "int32[5]");
  inferError(tf.Bincount, ["int32[N]", "[] = -1", "[0]"], {}, /negative/);
});
