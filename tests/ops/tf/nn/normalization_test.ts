import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";

const x = "[N, H, W, 4]", four = "[4]", vectors = [four, four, four, four];

Deno.test("a bias lies along the channels", () => {
  inferOk(tf.BiasAdd, ["[N, C, H]", four], { data_format: "NCHW" }, "[N, 4, H]");
  inferOk(tf.BiasAddGrad, ["[N, C, H]"], { data_format: "NCHW" }, "[C]");
  inferOk(tf.BiasAddGrad, ["?"], {}, "[?]");
  for (const op of [tf.BiasAdd, tf.BiasAddV1, tf.QuantizedBiasAdd]) {
    const attrs = op === tf.QuantizedBiasAdd ? { out_type: "qint32" } : {};
    for (const shape of [x, "[2, 4]", "?"]) inferOk(op, [shape, four], attrs, shape);
    inferError(op, [x, "[5]"], attrs, /each channel/);
  }
});

Deno.test("batch norms read the mean and the variance unless they only train", () => {
  for (const op of [tf.FusedBatchNorm, tf.FusedBatchNormV2, tf.FusedBatchNormV3, tf._FusedBatchNormEx]) {
    inferOk(op, [`float16${x}`, four, four, "[0]", "[0]"], {}, [
      `float16${x}`,
      ...vectors.map((v) => `float32${v}`),
    ]);
    inferOk(op, ["?", ...vectors], { data_format: "NCDHW" }, "[?, 4, ?, ?, ?]");
    inferError(op, [x, four, four, "[0]", "[0]"], { is_training: false }, /each channel/);
  }
  inferOk(tf.BatchNormWithGlobalNormalization, [x, ...vectors], {}, x);
});

Deno.test("a batch norm's gradient has empty reserves", () => {
  for (const op of [tf.FusedBatchNormGrad, tf.FusedBatchNormGradV2, tf.FusedBatchNormGradV3]) {
    inferOk(op, ["?", x, four, four, four], {}, [x, four, four, "[0]", "[0]"]);
    inferError(op, [x, "[N, H, W, 5]", four, four, four], {}, /shape of y_backprop/);
  }
});

Deno.test("the V3 batch norms take volumes", () => {
  const volume = "[N, D, H, W, 4]", attrs = { data_format: "NDHWC" };
  inferOk(tf.FusedBatchNormV3, [volume, ...vectors], attrs, [volume, four]);
  inferOk(tf.FusedBatchNormGradV3, [volume, volume, four, four, four], attrs, [volume, four]);
});

Deno.test("LRN keeps an image's shape", () => {
  inferOk(tf.LRN, [x], {}, x);
  inferOk(tf.LRNGrad, ["?", x, "?"], {}, x);
  inferError(tf.LRN, [four], {}, /wrong rank.*: expected 4/);
});
