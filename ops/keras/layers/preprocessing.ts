/** Image preprocessing layers, at inference: https://keras.io/api/layers/preprocessing_layers/ */

import { isKeras2, setOutputType } from "../shared/dtypes.ts";
import { count, isFloat, type Op } from "../../../lib/rule/mod.ts";
import { DATA_FORMAT } from "../shared/attributes.ts";
import { defineLayer, defineSameShapeLayer, LAYER } from "../shared/layer.ts";
import { createFeatureMapExample, mapImageDims } from "../shared/windows.ts";

const TARGET_SIZE = { ...LAYER, ...DATA_FORMAT, height: count(), width: count() };

/** A crop resizes an image that is smaller than the target. */
function defineFixedSize(name: string): Op<typeof TARGET_SIZE> {
  return defineLayer({
    name,
    attrs: TARGET_SIZE,
    infer(c, attrs) {
      mapImageDims(c, attrs, (_, index) => index === 0 ? attrs.height : attrs.width);
      // Keras 3's `Resizing` keeps an integer type.
      if (name !== "Resizing" || isKeras2(c)) setOutputType(c, attrs.dtype);
    },
    example: { inputs: createFeatureMapExample(2), attrs: { height: "h", width: "w" } },
  });
}

export const Resizing = defineFixedSize("Resizing");
export const CenterCrop = defineFixedSize("CenterCrop");
export const RandomCrop = defineFixedSize("RandomCrop");

/** Its result type for an integer image differs between layers and versions. */
function defineAugmentation(name: string): Op<typeof LAYER> {
  return defineLayer({
    name,
    attrs: LAYER,
    infer: (c) => c.setOutput(0, c.input(0), isFloat(c.dtype(0)) ? undefined : null),
  });
}

const IMAGE = { ...LAYER, ...DATA_FORMAT };

/** Keras 2 applies these unless a call passes `training=False`. */
function defineRandomResize(name: string, resizedIndex: number): Op<typeof IMAGE> {
  return defineLayer({
    name,
    attrs: IMAGE,
    infer: (c, attrs) =>
      mapImageDims(c, attrs, (dim, i) => i === resizedIndex ? c.unknownDim("it is random in training") : dim),
  }, "all");
}

export const RandomHeight = defineRandomResize("RandomHeight", 0);
export const RandomWidth = defineRandomResize("RandomWidth", 1);

export const Rescaling = defineSameShapeLayer("Rescaling", "all");
export const AugMix = defineAugmentation("AugMix");
export const AutoContrast = defineAugmentation("AutoContrast");
export const ContrastLimitedAdaptiveHistogramEqualization = defineAugmentation(
  "ContrastLimitedAdaptiveHistogramEqualization",
);
export const CutMix = defineAugmentation("CutMix");
export const Equalization = defineAugmentation("Equalization");
export const MaxNumBoundingBoxes = defineAugmentation("MaxNumBoundingBoxes");
export const MixUp = defineAugmentation("MixUp");
export const Mosaic = defineAugmentation("Mosaic");
export const RandAugment = defineAugmentation("RandAugment");
export const RandomBrightness = defineAugmentation("RandomBrightness");
export const RandomColorDegeneration = defineAugmentation("RandomColorDegeneration");
export const RandomColorJitter = defineAugmentation("RandomColorJitter");
export const RandomContrast = defineAugmentation("RandomContrast");
export const RandomElasticTransform = defineAugmentation("RandomElasticTransform");
export const RandomErasing = defineAugmentation("RandomErasing");
export const RandomFlip = defineAugmentation("RandomFlip");
export const RandomGaussianBlur = defineAugmentation("RandomGaussianBlur");
export const RandomGrayscale = defineAugmentation("RandomGrayscale");
export const RandomHue = defineAugmentation("RandomHue");
export const RandomInvert = defineAugmentation("RandomInvert");
export const RandomPerspective = defineAugmentation("RandomPerspective");
export const RandomPosterization = defineAugmentation("RandomPosterization");
export const RandomRotation = defineAugmentation("RandomRotation");
export const RandomSaturation = defineAugmentation("RandomSaturation");
export const RandomSharpness = defineAugmentation("RandomSharpness");
export const RandomShear = defineAugmentation("RandomShear");
export const RandomTranslation = defineAugmentation("RandomTranslation");
export const RandomZoom = defineAugmentation("RandomZoom");
export const Solarization = defineAugmentation("Solarization");
