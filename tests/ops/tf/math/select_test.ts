import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";

Deno.test("Where has a row for each element found", () => {
  inferOk(tf.Where, ["bool[H, W]"], {}, "int64[?, 2]");
  inferOk(tf.Where, ["bool[3] = 1, 0, 1"], {}, "[2, 1] = 0, 2");
  inferOk(tf.Where, ["bool?"], {}, "[?, ?]");
  inferError(tf.Where, ["bool[]"], {}, /at least 1/);
});

Deno.test("Unique's outputs share one count", () => {
  inferOk(tf.UniqueWithCounts, ["[N]"], {}, ["[unique_1]", "int32[N]", "int32[unique_1]"]);
  inferOk(tf.Unique, ["[3] = 4, 1, 4"], {}, ["[2] = 4, 1", "[3]"]);
  inferOk(tf.UniqueV2, ["[N, C]", "[1] = 1"], {}, ["[N, ?]", "[C]"]);
  inferOk(tf.UniqueV2, ["[N, C]", "int32[1]"], {}, ["[?, ?]", "[?]"]);
  inferError(tf.Unique, ["[N, C]"], {}, /wrong rank.*: expected 1/);
});

Deno.test("ListDiff computes the axes that are left", () => {
  inferOk(tf.ListDiff, ["[3] = 5, 6, 7", "[1] = 6"], {}, ["[2] = 5, 7", "int32[2] = 0, 2"]);
  inferOk(tf.ListDiff, ["[N]", "?"], {}, ["[kept_1]", "[kept_1]"]);
  inferError(tf.ListDiff, ["[N, 1]", "[M]"], {}, /wrong rank.*: expected 1/);
});

Deno.test("ranks and searches work along the last axis", () => {
  inferOk(tf.TopKV2, ["[N, C]", "[] = K"], {}, ["[N, K]", "int32[N, K]"]);
  inferOk(tf.TopK, ["?"], { k: 2 }, ["?", "int32?"]);
  inferError(tf.TopKV2, ["[3]", "[] = 4"], {}, /cannot exceed/);
  inferOk(tf.NthElement, ["[N, C]", "[] = 2"], {}, "[N]");
  inferError(tf.NthElement, ["[3]", "[] = 3"], {}, /less than/);
  inferOk(tf.InTopKV2, ["[N, C]", "int32[4]", "[] = 1"], {}, "bool[4]");
  inferOk(tf.LowerBound, ["[N, L]", "[N, M]"], {}, "int32[N, M]");
  inferError(tf.UpperBound, ["[2, L]", "[3, M]"], {}, /values axis 0 must equal/);
});

Deno.test("suppression keeps an unknown number of boxes unless it pads", () => {
  const inputs = ["[B, 4]", "[B]", "[] = 10"];
  inferOk(tf.NonMaxSuppressionV3, inputs, {}, "int32[?]");
  inferOk(tf.NonMaxSuppressionV4, inputs, { pad_to_max_output_size: true }, ["int32[10]", "int32[] = ?"]);
  inferOk(tf.NonMaxSuppressionV5, inputs, {}, ["int32[kept_1]", "float32[kept_1]", "int32[] = kept_1"]);
  inferOk(tf.NonMaxSuppressionV2, ["?", "?", "int32?"], {}, "[?]");
  inferError(tf.NonMaxSuppressionV3, ["[B, 5]", "[B]", "[] = 10"], {}, /boxes axis -1 must be 4/);
  inferError(
    tf.NonMaxSuppressionWithOverlaps,
    ["[3, 4]", "[3]", "[] = 10"],
    {},
    /overlaps axis 1 must equal/,
  );
});

Deno.test("combined suppression pads to its total, or to what the classes can give", () => {
  const op = tf.CombinedNonMaxSuppression, limits = ["[] = 4", "[] = 11"];
  inferOk(op, ["[N, B, 1, 4]", "[N, B, C]", ...limits], {}, ["[N, 11, 4]", "[N, 11]", "[N, 11]", "int32[N]"]);
  inferOk(op, ["?", "[N, B, C]", ...limits], { pad_per_class: true }, "[N, min(4C, 11), 4]");
  inferError(op, ["[N, B, 2, 4]", "[N, B, 3]", ...limits], {}, /boxes axis 2 must be 1 or/);
});
