/** Image codecs, color conversions and crops, channels last: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import {
  bool,
  defineOp,
  Dim,
  dtype,
  ge,
  type InferenceContext,
  type NoAttributes,
  type Op,
  Shape,
  size,
} from "../../lib/rule/mod.ts";
import { expectInput } from "../common/shape/constraints.ts";
import { requireScalars } from "./shared/operands.ts";
import { defineScalarOp } from "./shared/builders.ts";

const DECODING = { channels: size(0), dtype: dtype("uint8") };

const createStoredDim = (c: InferenceContext, name: string): Dim =>
  c.freshDim({ name, reason: "it is stored in the image", min: 1 });

/** The shape of the encoded image in input 0. If `channels` is 0, the file determines the channel count. */
function computeDecodedShape(c: InferenceContext, channels: Dim, spatialDims?: readonly Dim[]): Shape {
  c.withRank(c.input(0), 0);
  spatialDims ??= [createStoredDim(c, "height"), createStoredDim(c, "width")];
  if (c.proves(ge(channels, 1))) return c.concatenate(spatialDims, [channels]);
  return c.concatenate(spatialDims, [c.choose(ge(channels, 1), channels, createStoredDim(c, "channels"))]);
}

export const DecodeJpeg = defineOp({
  name: "DecodeJpeg",
  attrs: DECODING,
  infer: (c, attrs) => c.setOutput(0, computeDecodedShape(c, attrs.channels), attrs.dtype),
  example: { inputs: { contents: [] }, attrs: { channels: 3 } },
});

export const DecodePng = { ...DecodeJpeg, name: "DecodePng" };
export const DecodeBmp = { ...DecodeJpeg, name: "DecodeBmp" };

/** The pixels of any image file. With `expand_animations` a GIF has one more axis, so the rank is unknown. */
export const DecodeImage = defineOp({
  name: "DecodeImage",
  attrs: { ...DECODING, expand_animations: bool(true) },
  infer(c, { channels, dtype, expand_animations }) {
    c.withRank(c.input(0), 0);
    c.setOutput(0, expand_animations ? Shape.UNKNOWN : computeDecodedShape(c, channels), dtype);
  },
});

export const DecodeGif = defineOp({
  name: "DecodeGif",
  infer: (c) =>
    c.setOutput(0, c.concatenate([createStoredDim(c, "frames")], computeDecodedShape(c, Dim.of(3))), "uint8"),
  example: { inputs: { contents: [] } },
});

/** The pixels of a JPEG file in a window, given as top, left, height and width. */
export const DecodeAndCropJpeg = defineOp({
  name: "DecodeAndCropJpeg",
  attrs: { channels: size(0) },
  infer(c, { channels }) {
    expectInput(c, 1, [4], "crop_window axis 0 must be 4");
    c.setOutput(0, computeDecodedShape(c, channels, [c.sizeFrom(1, 2), c.sizeFrom(1, 3)]), "uint8");
  },
});

/** The height, width and channels of a JPEG file. */
export const ExtractJpegShape = defineOp({
  name: "ExtractJpegShape",
  attrs: { output_type: dtype("int32") },
  infer(c, { output_type }) {
    c.withRank(c.input(0), 0);
    c.setOutput(0, [3], output_type);
  },
});

export const EncodeJpeg = defineScalarOp("EncodeJpeg", "string", 3);
/** An image as a JPEG file, of the quality in input 1. */
export const EncodeJpegVariableQuality = defineScalarOp("EncodeJpegVariableQuality", "string", 3, 0);

export const EncodePng = defineOp({
  name: "EncodePng",
  infer: (c) => c.setOutput(0, c.subshape(c.withRankAtLeast(c.input(0), 3), 0, -3), "string"),
  example: { inputs: { image: ["N", "H", "W", 3] } },
});

/** Defines an op on three color channels, whose other inputs are scalars. */
function defineColorOp(name: string, minRank: number): Op<NoAttributes> {
  return defineOp({
    name,
    infer(c) {
      const images = c.withRankAtLeast(c.input(0), minRank);
      requireScalars(c, 1);
      c.setOutput(
        0,
        c.replaceDim(images, -1, c.withValue(c.dim(images, -1), 3, "the last axis of images must be 3")),
      );
    },
  });
}

export const RGBToHSV = defineColorOp("RGBToHSV", 1);
export const HSVToRGB = defineColorOp("HSVToRGB", 1);
export const AdjustHue = defineColorOp("AdjustHue", 3);
export const AdjustSaturation = defineColorOp("AdjustSaturation", 3);

export const AdjustContrastv2 = defineOp({
  name: "AdjustContrastv2",
  infer(c) {
    c.withRank(c.input(1), 0);
    c.setOutput(0, c.withRankAtLeast(c.input(0), 3));
  },
});

export const DrawBoundingBoxes = defineOp({
  name: "DrawBoundingBoxes",
  infer(c) {
    const images = c.withRank(c.input(0), 4), boxes = c.withRank(c.input(1), 3);
    c.withValue(c.dim(boxes, 2), 4, "boxes axis 2 must be 4");
    c.merge(c.dim(images, 0), c.dim(boxes, 0), "boxes axis 0 must equal images axis 0");
    c.setOutput(0, images);
  },
});

/** Draws boxes in given colors. */
export const DrawBoundingBoxesV2 = { ...DrawBoundingBoxes, name: "DrawBoundingBoxesV2" };

/** A window of each image, around an offset. */
export const ExtractGlimpseV2 = defineOp({
  name: "ExtractGlimpseV2",
  example: { inputs: { images: ["N", "H", "W", "C"], size: { values: ["h", "w"] }, offsets: ["N", 2] } },
  infer(c) {
    const [batch, , , channels] = c.withRank(c.input(0), 4).dims;
    expectInput(c, 1, [2], "size axis 0 must be 2");
    expectInput(c, 2, [batch!, 2], "offsets must have the shape [batch, 2]");
    c.setOutput(0, [batch, c.sizeFrom(1, 0), c.sizeFrom(1, 1), channels]);
  },
});

export const ExtractGlimpse = { ...ExtractGlimpseV2, name: "ExtractGlimpse" };

/** A random crop, as the start and the size that `Slice` takes, and as a box. */
export const SampleDistortedBoundingBox = defineOp({
  name: "SampleDistortedBoundingBox",
  outputs: () => 3,
  infer(c) {
    expectInput(c, 0, [3], "image_size axis 0 must be 3");
    for (const i of [0, 1]) c.setOutput(i, [3]);
    c.setValues(0, () => [undefined, undefined, Dim.of(0)]);
    c.setValues(1, () => [undefined, undefined, Dim.of(-1)]);
    c.setOutput(2, [1, 1, 4], "float32");
  },
});

/** `SampleDistortedBoundingBox`, with the minimum overlap as an input. */
export const SampleDistortedBoundingBoxV2 = {
  ...SampleDistortedBoundingBox,
  name: "SampleDistortedBoundingBoxV2",
};
export const StatelessSampleDistortedBoundingBox = {
  ...SampleDistortedBoundingBox,
  name: "StatelessSampleDistortedBoundingBox",
};
