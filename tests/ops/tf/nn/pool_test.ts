import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";
import { assertWindow } from "../../hooks.ts";

const x = "[N, H, 8, 4]",
  two = [1, 2, 2, 1],
  halving = { ksize: two, strides: two },
  halved = "[N, H/2, 4, 4]";

Deno.test("pools slide a window that must fit", () => {
  for (const op of [tf.AvgPool, tf.MaxPool, tf.MaxPoolWithArgmax, tf.QuantizedAvgPool, tf.QuantizedMaxPool]) {
    inferOk(op, [x], halving, halved);
    inferOk(op, ["[1, 5, 5, 3]"], { ...halving, padding: "SAME" }, "[1, 3, 3, 3]");
    inferOk(op, ["?"], halving, "[?, ?, ?, ?]");
    inferError(op, ["[1, 1, 5, 3]"], halving, /as large as the window/);
    assertWindow(op, [x], halving, [[1, 2, 2, 1], [2, 2, 2, 1]]);
  }
  inferOk(tf.MaxPoolWithArgmax, [x], halving, [halved, `int64${halved}`]);
});

Deno.test("pools of volumes read both layouts", () => {
  const steps = [1, 1, 2, 2, 2], attrs = { ksize: steps, strides: steps, data_format: "NCDHW" };
  for (const op of [tf.AvgPool3D, tf.MaxPool3D]) {
    inferOk(op, ["[N, C, D, 6, 7]"], attrs, "[N, C, D/2, 3, 3]");
    inferOk(op, ["?"], attrs, "[?, ?, ?, ?, ?]");
    inferError(op, ["?"], { ...attrs, data_format: "NDHWC" }, /for the batch and the channels/);
  }
});

Deno.test("MaxPool pads explicitly, or pools the channels", () => {
  const padded = (pad) => ({
    ...halving,
    padding: "EXPLICIT",
    explicit_paddings: [0, 0, pad, 0, 0, 0, 0, 0],
  });
  inferOk(tf.MaxPool, [x], padded(1), "[N, ceil(H/2), 4, 4]");
  inferOk(tf.MaxPool, [x], { ksize: [1, 1, 1, 2], strides: [1, 1, 1, 2] }, "[N, H, 8, 2]");
  inferError(tf.MaxPool, [x], padded(2), /smaller than its kernel/);
  inferError(tf.MaxPool, [x], { ksize: [1, 1, 1, 3], strides: [1, 1, 1, 3] }, /multiple of the kernel/);
});

Deno.test("MaxPoolV2 reads its window from its inputs", () => {
  inferOk(tf.MaxPoolV2, [x, `[4] = ${two}`, `[4] = ${two}`], {}, halved);
  inferOk(tf.MaxPoolV2, [x, "int32[4]", "int32?"], {}, "[N, ?, ?, ?]");
  inferError(tf.MaxPoolV2, [x, "int32[3]", "int32[4]"], {}, /4 elements/);
});

Deno.test("patches go into the channels", () => {
  inferOk(
    tf.ExtractImagePatches,
    [x],
    { ksizes: two, strides: [1, 1, 1, 1], rates: two },
    "[N, H - 2, 6, 16]",
  );
  inferOk(
    tf.ExtractVolumePatches,
    ["?"],
    { ksizes: [1, 2, 2, 2, 1], strides: [1, 1, 1, 1, 1] },
    "[?, ?, ?, ?, ?]",
  );
  inferError(tf.ExtractImagePatches, [x], { ksizes: [2, 2], strides: two }, /4/);
});

Deno.test("fractional pools divide in float32", () => {
  for (const op of [tf.FractionalAvgPool, tf.FractionalMaxPool]) {
    inferOk(op, [x], { pooling_ratio: [1, 2, 1.44, 1] }, ["[N, H/2, 5, 4]", "int64[H/2 + 1]", "int64[6]"]);
    inferOk(op, ["?"], { pooling_ratio: two }, "[?, ?, ?, ?]");
    inferError(op, [x], { pooling_ratio: [1, 1, 9, 1] }, /as long as its pooling ratio/);
  }
});

Deno.test("a pool's gradient has the shape of its input", () => {
  inferOk(tf.AvgPoolGrad, ["[4] = N, H, 8, 4", halved], {}, `float32${x}`);
  inferOk(tf.AvgPool3DGrad, ["int32?", "?"], {}, "[?, ?, ?, ?, ?]");
  for (const op of [tf.MaxPoolGrad, tf.MaxPoolGradV2, tf.MaxPoolGradWithArgmax]) {
    inferOk(op, [x, halved, halved], {}, x);
  }
});
