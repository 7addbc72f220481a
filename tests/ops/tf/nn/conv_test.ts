import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";
import { assertCost, assertWindow } from "../../hooks.ts";

const x = "[N, H, 8, 4]", w = "[3, 3, 4, 8]", strides = [1, 2, 2, 1], same = { strides, padding: "SAME" };
const ones = [1, 1, 1, 1];

Deno.test("Conv2D pads, strides, dilates and groups", () => {
  inferOk(tf.Conv2D, [x, w], same, "[N, ceil(H/2), 4, 8]");
  inferOk(tf.Conv2D, [x, "[3, 3, 2, 8]"], { strides: ones, dilations: [1, 2, 1, 1] }, "[N, H - 4, 6, 8]");
  inferOk(tf.Conv2D, [x, w], {
    strides: ones,
    padding: "EXPLICIT",
    explicit_paddings: [0, 0, "p", "q", 1, 0, 0, 0],
  }, "[N, H + p + q - 2, 7, 8]");
  inferOk(tf.Conv2D, ["?", w], same, "[?, ?, ?, 8]");
  inferError(tf.Conv2D, [x, "[3, 3, 3, 8]"], same, /multiple of weights axis 2/);
  inferError(tf.Conv2D, [x, w], { strides: [2, 1, 1, 1] }, /for the batch/);
  inferError(tf.Conv2D, [x, w], { strides, padding: "EXPLICIT" }, /explicit_paddings/);
  assertCost(tf.Conv2D, [x, w], same, "1152*N*ceil(H/2)");
  assertWindow(tf.Conv2D, [x, w], same, [[1, 3, 2, 1], [2, 3, 2, 1]]);
});

Deno.test("Conv2D reads every layout", () => {
  const first = { strides: [1, 1, 2, 2], padding: "SAME" },
    vectors = { ...first, data_format: "NCHW_VECT_C", filter_format: "OIHW_VECT_I" };
  inferOk(tf.Conv2D, ["[N, 4, H, 8]", "[8, 4, 3, 3]"], {
    ...first,
    data_format: "NCHW",
    filter_format: "OIHW",
  }, "[N, 8, ceil(H/2), 4]");
  inferOk(tf.Conv2D, ["[N, 2, H, 8, 4]", "[12, 2, 3, 3, 4]"], vectors, "[N, 3, ceil(H/2), 4, 4]");
  inferOk(
    tf.Conv2D,
    ["[N, H, 4, 4, 4]", w],
    { ...same, data_format: "NHWC_VECT_W" },
    "[N, ceil(H/2), 2, 8, 4]",
  );
  inferError(tf.Conv2D, ["[N, 2, H, 8, 4]", "[6, 2, 3, 3, 4]"], vectors, /multiple of the vector width/);
  inferError(tf.Conv2D, ["[N, 2, H, 8, 3]", "?"], vectors, /4 or 32/);
});

Deno.test("volumes have a dilation for each axis", () => {
  const attrs = { strides: [...ones, 1], dilations: [1, 1, 2, 3, 1] }, filter = "[3, 3, 3, 4, 8]";
  inferOk(tf.Conv3D, ["[N, 20, 20, 20, 4]", filter], attrs, "[N, 18, 16, 14, 8]");
  inferOk(
    tf.Conv3D,
    ["[N, 4, D, H, W]", filter],
    { strides: attrs.strides, data_format: "NCDHW" },
    "[N, 8, D - 2, H - 2, W - 2]",
  );
  inferOk(tf._FusedConv3D, ["?", filter], attrs, "[?, ?, ?, ?, 8]");
  inferError(tf.Conv3D, [x, filter], attrs, /wrong rank.*: expected 5/);
});

Deno.test("depthwise convolutions multiply the channels", () => {
  for (
    const op of [tf.DepthwiseConv2dNative, tf._FusedDepthwiseConv2dNative, tf.FusedDepthwiseConv2dNative]
  ) {
    inferOk(op, [x, "[3, 3, 4, M]"], same, "[N, ceil(H/2), 4, 4M]");
    inferOk(op, ["?", w], same, "[?, ?, ?, 32]");
    inferOk(op, [x, w], { strides: ones, dilations: [1, 2, 3, 1] }, "[N, H - 4, 2, 32]");
    inferOk(
      op,
      [x, w],
      { strides: ones, padding: "EXPLICIT", explicit_paddings: [0, 0, 1, 2, 0, 1, 0, 0] },
      "[N, H + 1, 7, 32]",
    );
    inferError(op, [x, "[3, 3, 2, 1]"], same, /channels/);
  }
});

Deno.test("fused convolutions check what they fuse", () => {
  const paddings = "[4, 2] = 0, 0, 1, 1, 2, 0, 0, 0";
  inferError(tf._FusedConv2D, [x, w, "[7]"], { ...same, fused_ops: ["BiasAdd", "Relu"] }, /each channel/);
  inferOk(tf.FusedPadConv2D, [x, paddings, w], { strides: ones }, "[N, H, 8, 8]");
  inferOk(tf.FusedResizeAndPadConv2D, ["?", "[2] = h, 5", paddings, w], { strides: ones }, "[?, h, 5, 8]");
  inferOk(tf.QuantizedConv2D, [x, w], same, ["qint32[N, ceil(H/2), 4, 8]", "float32[]", "float32[]"]);
});

Deno.test("Conv keeps any number of batch axes", () => {
  inferOk(tf.Conv, ["[A, N, H, 8, 8]", w], { ...same, batch_dims: 2, groups: 2 }, "[A, N, ceil(H/2), 4, 8]");
  inferOk(tf.Conv, ["?", w], { strides: ones, data_format: "CHANNELS_FIRST" }, "[?, 8, ?, ?]");
  inferError(tf.Conv, ["[N, H, 8, 8]", w], same, /channels/);
});

Deno.test("Dilation2D dilates its filter by its rates", () => {
  inferOk(tf.Dilation2D, [x, "[3, 2, 4]"], { strides: ones, rates: strides }, "[N, H - 4, 6, 4]");
  inferError(tf.Dilation2D, [x, "[3, 2, 5]"], { strides: ones, rates: ones }, /channels/);
});

Deno.test("a gradient has the shape of what it is the gradient of", () => {
  inferOk(tf.Conv2DBackpropInput, ["[4] = N, 2H, 7, 4", w, "[N, H, 4, 8]"], same, "float32[N, 2H, 7, 4]");
  inferOk(tf.Conv2DBackpropInput, ["[2] = 6, 7", w, "[N, 3, 4, 8]"], same, "[N, 6, 7, 4]");
  inferOk(tf.Conv2DBackpropInput, ["int32?", w, "[N, H, 4, 8]"], same, "[N, ?, ?, ?]");
  inferOk(tf.Conv2DBackpropFilter, [x, "[4] = 3, 3, 4, 8", "?"], same, w);
  inferOk(tf.Conv2DBackpropFilterV2, [x, w, "?"], same, w);
  inferOk(
    tf.DepthwiseConv2dNativeBackpropInput,
    ["[4] = 1, 8, 8, 4", w, "[1, 4, 4, 32]"],
    same,
    "[1, 8, 8, 4]",
  );
  inferError(tf.Conv2DBackpropInput, ["[4] = 1, 9, 8, 4", w, "[1, 4, 4, 8]"], same, /gradient's shape/);
  assertWindow(tf.Conv2DBackpropInput, ["[2] = 6, 7", w, "?"], same, [[1, 2, 1, 2], [2, 2, 1, 2]]);
});
