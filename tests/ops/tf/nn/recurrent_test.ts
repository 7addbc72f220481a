import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";
import { assertCost } from "../../hooks.ts";

const lstm = ["[N, 2]", "[N, 2]", "[5, 8]"], gru = ["[N, 2]", "[5, 4]", "[5, 2]"];

Deno.test("cells give gates and states of one shape", () => {
  inferOk(tf.LSTMBlockCell, ["[N, 3]", ...lstm], {}, Array(7).fill("[N, 2]"));
  inferOk(tf.BlockLSTM, ["[] = 3", "[T, N, 3]", ...lstm], {}, Array(7).fill("float32[T, N, 2]"));
  inferOk(tf.BlockLSTMV2, ["int64[]", "?", ...lstm], {}, "[?, ?, 2]");
  inferOk(tf.GRUBlockCell, ["[N, 3]", ...gru], {}, Array(4).fill("[N, 2]"));
  inferError(tf.LSTMBlockCell, ["[N, 4]", ...lstm], {}, /weights must fit/);
  inferError(tf.GRUBlockCell, ["[N, 4]", ...gru], {}, /weights must fit/);
  assertCost(tf.BlockLSTM, ["int64[]", "[T, N, 3]", ...lstm], {}, "40*T*N");
  assertCost(tf.GRUBlockCell, ["[N, 3]", ...gru], {}, "30N");
});
