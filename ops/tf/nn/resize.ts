/** Resizing images: https://www.tensorflow.org/api_docs/python/tf/raw_ops/ResizeBilinear */

import {
  defineOp,
  type Dim,
  type DType,
  type InferenceContext,
  type NoAttributes,
  type Op,
} from "../../../lib/rule/mod.ts";
import { expectInput, requireAtLeast } from "../../common/shape/constraints.ts";
import { CHANNELS_LAST, type FeatureMapDims } from "../../common/nn/data_layout.ts";
import { getResizeWindow } from "../../common/nn/resize.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { defineQuantizedOp } from "../shared/builders.ts";
import { readVectorLength } from "../../common/shape/operands.ts";

const images = ["N", "H", "W", "C"], size = { values: ["h", "w"], dtype: "int32" };

/** Input 0 at the height and width in input `i`. */
function resizeImage(c: InferenceContext, i: number): FeatureMapDims {
  const image = CHANNELS_LAST.split(c, c.input(0), 2);
  expectInput(c, i, [2], "the new size must be a height and a width");
  const spatial = [c.sizeFrom(i, 0), c.sizeFrom(i, 1)];
  const reason = "an image cannot be empty";
  image.spatial.forEach((length, index) =>
    requireAtLeast(c, length, 1, reason, { operand: 0, axis: index + 1 })
  );
  spatial.forEach((length, element) => requireAtLeast(c, length, 1, reason, { operand: i, element }));
  return { ...image, spatial };
}

/** Each output reads `taps` neighbours along an axis, where that number is fixed. */
const defineResize = (name: string, type?: DType, taps?: number): Op<NoAttributes> =>
  defineOp({
    name,
    infer: (c) => c.setOutput(0, CHANNELS_LAST.join(c, resizeImage(c, 1)), type),
    window: (c) => taps ? getResizeWindow(c, taps) : undefined,
    example: { inputs: { images, size } },
  });

export const ResizeNearestNeighbor = defineResize("ResizeNearestNeighbor", undefined, 1);
export const ResizeBilinear = defineResize("ResizeBilinear", "float32", 2);
export const ResizeBicubic = defineResize("ResizeBicubic", "float32", 4);
export const ResizeArea = defineResize("ResizeArea", "float32");
/** Resizes with a choice of kernel, as antialiasing does. */
export const ScaleAndTranslate = defineResize("ScaleAndTranslate", "float32");
/** The gradient of `ResizeNearestNeighbor`'s input, whose size is given. */
export const ResizeNearestNeighborGrad = defineResize("ResizeNearestNeighborGrad");

export const ResizeBilinearGrad = defineOp({
  name: "ResizeBilinearGrad",
  infer(c) {
    const [gradient, original] = [0, 1].map((i) => CHANNELS_LAST.split(c, c.input(i), 2));
    // The batch and the channels are the gradient's, whatever the original image has.
    c.setOutput(0, CHANNELS_LAST.join(c, { ...gradient!, spatial: original!.spatial }), c.dtype(1) ?? null);
  },
  example: { inputs: { grads: ["N", "h", "w", "C"], original_image: images } },
});

export const ResizeBicubicGrad = { ...ResizeBilinearGrad, name: "ResizeBicubicGrad" };

/** `ResizeBilinear` on a quantized tensor, and its range. */
export const QuantizedResizeBilinear = defineQuantizedOp(
  defineResize("QuantizedResizeBilinear", undefined, 2),
);

/** Resizes each box `[y1, x1, y2, x2]` of a batch of images. */
export const CropAndResize = defineOp({
  name: "CropAndResize",
  infer(c) {
    const image = resizeImage(c, 3), [boxes, corners] = c.withRank(c.input(1), 2).dims as [Dim, Dim];
    c.withValue(corners, 4, "boxes axis 1 must be 4");
    const batch = c.merge(boxes, readVectorLength(c, 2), "box_ind axis 0 must equal boxes axis 0");
    c.requireElements(2, 0, image.batch[0]!.sub(1), "a box must lie in an image of the batch");
    c.setOutput(0, CHANNELS_LAST.join(c, { ...image, batch: [batch] }), "float32");
  },
  window: () => undefined,
  example: { inputs: { image: images, boxes: ["R", 4], box_ind: ["R"], crop_size: size } },
});

export const ImageProjectiveTransformV2 = defineOp({
  name: "ImageProjectiveTransformV2",
  infer(c) {
    const image = resizeImage(c, 2), transforms = c.withRank(c.input(1), 2);
    c.withValue(transforms.dims[1]!, 8, "transforms axis 1 must be 8");
    broadcastTo(c, transforms, c.matrix(image.batch[0], 8));
    c.setOutput(0, CHANNELS_LAST.join(c, image));
  },
  window: () => undefined,
  example: { inputs: { images, transforms: ["N", 8], output_shape: size } },
});

/** The same with a fill value. */
export const ImageProjectiveTransformV3 = {
  ...ImageProjectiveTransformV2,
  name: "ImageProjectiveTransformV3",
};
