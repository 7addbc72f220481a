/** The image functions of `keras.ops`, which take one image or a batch: https://keras.io/api/ops/image/ */

import { optional, size } from "../../../lib/rule/mod.ts";
import { countList, expandList, sizeList } from "../../common/builders/list_attributes.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { definePoolOp } from "../../common/nn/pool_op.ts";
import { ZERO } from "../../common/nn/window.ts";
import { requireDimAtLeast, requireDimAtMost } from "../../common/shape/input_axes.ts";
import { mergeInputs } from "../../common/shape/operands.ts";
import { DATA_FORMAT, readLayout } from "../shared/attributes.ts";
import { setOutputType, TO_FLOAT } from "../shared/dtypes.ts";
import { defineOperation, defineShapeOperation } from "../shared/operations.ts";
import { CONV_WINDOW, createFeatureMapExample, mapImageDims, readConvWindow } from "../shared/windows.ts";

export const RGBToHSV = defineOperation({
  name: "RGBToHSV",
  infer: (c) => c.setOutput(0, c.withRankAtLeast(c.input(0), 3)),
});
export const HSVToRGB = renameOp("HSVToRGB", RGBToHSV);
export const AffineTransform = { ...RGBToHSV, name: "AffineTransform", window: () => undefined };
export const PerspectiveTransform = renameOp("PerspectiveTransform", AffineTransform);
export const GaussianBlur = renameOp("GaussianBlur", AffineTransform);
export const ElasticTransform = renameOp("ElasticTransform", AffineTransform);

export const RGBToGrayscale = defineShapeOperation(
  { name: "RGBToGrayscale", attrs: DATA_FORMAT },
  (c, attrs) => c.replaceDim(c.input(0), attrs.data_format === "channels_last" ? -1 : -3, 1),
);

export const SobelEdges = defineShapeOperation({ name: "SobelEdges", attrs: DATA_FORMAT }, (c, attrs) => {
  const { firstSpatialAxis: axis } = readLayout(attrs);
  c.withRank(c.input(0), 4);
  for (const i of [0, 1]) requireDimAtLeast(c, 0, axis + i, 2, "the image must be large enough to mirror");
  return c.concatenate(c.input(0), [2]);
});

export const SSIM = defineShapeOperation(
  { name: "SSIM" },
  (c) => c.subshape(mergeInputs(c), 0, -3),
  TO_FLOAT,
);

/** Without `size`, input 1 holds it. Backends differ in the result type of an integer image. */
export const Resize = defineOperation({
  name: "Resize",
  attrs: { ...DATA_FORMAT, size: optional(countList()) },
  infer(c, attrs) {
    const target = attrs.size && expandList(c, attrs.size, 2, "size");
    mapImageDims(c, attrs, (_, index) => target?.[index] ?? c.sizeFrom(1, index));
    if (c.dtype(0) !== "float32") setOutputType(c, null);
  },
  example: { inputs: createFeatureMapExample(2), attrs: { size: ["h", "w"] } },
});

export const ScaleAndTranslate = defineOperation({
  name: "ScaleAndTranslate",
  attrs: { output_shape: sizeList() },
  infer: (c, { output_shape }) => c.setOutput(0, output_shape),
  window: () => undefined,
});

export const MapCoordinates = defineOperation({
  name: "MapCoordinates",
  infer: (c) => c.setOutput(0, c.subshape(c.input(1), 1)),
  window: () => undefined,
});

/** With a `size` of three entries, the input is a volume. */
export const ExtractPatches = definePoolOp({
  name: "ExtractPatches",
  attrs: { ...CONV_WINDOW, size: countList(), strides: optional(countList()) },
  readOperands(c, attrs) {
    const input = c.input(0), kernel = expandList(c, attrs.size, Math.max(attrs.size.length, 2), "size");
    return input.dims && {
      input,
      layout: readLayout(attrs, input.dims.length > kernel.length + 1 ? 1 : 0),
      windows: readConvWindow(c, { ...attrs, strides: attrs.strides ?? kernel }, kernel),
      computeChannels: (channels) => channels.mul(c.numElements(kernel)),
    };
  },
  parameters: () => ZERO,
  example: { inputs: createFeatureMapExample(2), attrs: { size: "p" } },
});

const AMOUNT = optional(size());
const TARGET = { ...DATA_FORMAT, target_height: AMOUNT, target_width: AMOUNT };

/** Each axis has two of its three amounts: before, after, and the target. */
export const PadImages = defineOperation({
  name: "PadImages",
  attrs: {
    ...TARGET,
    top_padding: AMOUNT,
    bottom_padding: AMOUNT,
    left_padding: AMOUNT,
    right_padding: AMOUNT,
  },
  infer: (c, attrs) =>
    mapImageDims(c, attrs, (input, index, axis) => {
      const [before = ZERO, after = ZERO, target] = index === 0
        ? [attrs.top_padding, attrs.bottom_padding, attrs.target_height]
        : [attrs.left_padding, attrs.right_padding, attrs.target_width];
      const padding = before.add(after);
      if (target) {
        requireDimAtMost(c, 0, axis, target.sub(padding), "the padded image must fit the target size");
      }
      return target ?? input.add(padding);
    }),
});

/** Each axis has two of its three amounts: before, after, and the target. */
export const CropImages = defineOperation({
  name: "CropImages",
  attrs: {
    ...TARGET,
    top_cropping: AMOUNT,
    bottom_cropping: AMOUNT,
    left_cropping: AMOUNT,
    right_cropping: AMOUNT,
  },
  infer: (c, attrs) =>
    mapImageDims(c, attrs, (input, index, axis) => {
      const [before = ZERO, after = ZERO, target] = index === 0
        ? [attrs.top_cropping, attrs.bottom_cropping, attrs.target_height]
        : [attrs.left_cropping, attrs.right_cropping, attrs.target_width];
      requireDimAtLeast(c, 0, axis, before.add(after).add(target ?? 0), "the crop must lie inside the image");
      return target ?? input.sub(before).sub(after);
    }),
});
