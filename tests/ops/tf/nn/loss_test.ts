import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";

Deno.test("losses give a number for each sample, and a gradient", () => {
  inferOk(tf.SoftmaxCrossEntropyWithLogits, ["[N, 3]", "[3]"], {}, ["[N]", "[N, 3]"]);
  inferOk(tf.SoftmaxCrossEntropyWithLogits, ["?", "?"], {}, ["[?]", "[?, ?]"]);
  inferOk(tf.SparseSoftmaxCrossEntropyWithLogits, ["[N, 3]", "[N]"], {}, ["[N]", "[N, 3]"]);
  inferOk(tf.CTCLoss, ["[T, N, 9]", "[L, 2]", "[L]", "[N]"], {}, ["[N]", "[T, N, 9]"]);
  inferOk(tf.L2Loss, ["?"], {}, "[]");
  inferError(tf.SparseSoftmaxCrossEntropyWithLogits, ["[1, 3]", "[1] = 3"], {}, /one of the classes/);
});
