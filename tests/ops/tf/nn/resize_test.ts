import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";
import { assertWindow } from "../../hooks.ts";

const x = "uint8[N, H, W, 3]", size = "[2] = 2H, 5";

Deno.test("resizes give the size that an input holds", () => {
  for (const op of [tf.ResizeBilinear, tf.ResizeBicubic, tf.ResizeArea, tf.ScaleAndTranslate]) {
    inferOk(op, [x, size], {}, "float32[N, 2H, 5, 3]");
    inferOk(op, ["?", "int32?"], {}, "[?, ?, ?, ?]");
    inferError(op, [x, "[2] = 0, 5"], {}, /empty/);
  }
  for (const op of [tf.ResizeNearestNeighbor, tf.QuantizedResizeBilinear]) {
    inferOk(op, [x, size], {}, "uint8[N, 2H, 5, 3]");
  }
  inferOk(tf.ResizeBilinearGrad, ["[B, h, w, K]", "[N, H, W, C]"], {}, "[B, H, W, K]");
  assertWindow(tf.ResizeBilinear, [x, "[2] = 2H, W"], {}, [[1, 2, 1, 2]]);
});

Deno.test("CropAndResize gives an image for each box", () => {
  inferOk(tf.CropAndResize, [x, "[R, 4]", "[R]", "[2] = 7, 7"], {}, "float32[R, 7, 7, 3]");
  inferOk(tf.CropAndResize, ["?", "?", "[R]", "?"], {}, "[R, ?, ?, ?]");
  inferError(tf.CropAndResize, [x, "[2, 4]", "[3]", size], {}, /box_ind axis 0/);
});

Deno.test("a projective transform serves one image or all", () => {
  inferOk(tf.ImageProjectiveTransformV3, [x, "[1, 8]", size], {}, "uint8[N, 2H, 5, 3]");
  inferError(tf.ImageProjectiveTransformV2, [x, "[1, 6]", size], {}, /transforms axis 1 must be 8/);
});
