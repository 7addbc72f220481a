/** Ops that onnxruntime runs in the `ai.onnx` domain, though the standard dropped them or never had them. */

import { count, counts, defineOp, floats, int, sizes } from "../../../lib/rule/mod.ts";
import { defineIdentityOp, defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { checkLength } from "../../common/shape/constraints.ts";
import { computeStatisticsShape, getNamedInputs, normalizeLayer } from "../../common/nn/normalization.ts";
import { elementType } from "../shared/element_type.ts";
import { Slice } from "./layout/slice.ts";

/** Divides the axes from `axis` on by their root mean square, and optionally gives its inverse. */
export const SimplifiedLayerNormalization = defineOp({
  name: "SimplifiedLayerNormalization",
  attrs: { axis: int(-1), stash_type: elementType("float32") },
  infer(c, { axis, stash_type }) {
    const x = normalizeLayer(c, c.input(0), axis, getNamedInputs(c, 1, "scale"));
    c.setOutput(0, x, c.dtype(1));
    c.setOutput(1, computeStatisticsShape(c, x, axis), stash_type);
  },
  example: { inputs: { X: ["B", "T", "D"], scale: ["D"] }, outputs: 2 },
});

/** `alpha * x + beta`. */
export const Affine = defineSameShapeOp("Affine");
/** `scale * x`. */
export const Scale = defineSameShapeOp("Scale");
/** `alpha * tanh(beta * x)`. */
export const ScaledTanh = defineSameShapeOp("ScaledTanh");
/** `alpha * softplus(beta * x)`. */
export const ParametricSoftplus = defineSameShapeOp("ParametricSoftplus");
/** Scales an image, and adds a bias to each channel. */
export const ImageScaler = defineOp({
  name: "ImageScaler",
  attrs: { bias: floats([]) },
  infer(c, { bias }) {
    const x = c.withRank(c.input(0), 4);
    if (bias.length > 0) c.withValue(x.dims[1]!, bias.length, "input axis 1 must equal the length of bias");
    c.setOutput(0, x);
  },
});
/** One step of a gated recurrent layer. */
export const GRUUnit = { ...defineSameShapeOp("GRUUnit"), requiredInputs: [0, 1, 2, 3] };
/** DeBERTa's sum of three kinds of scores, for TensorRT. */
export const DisentangledAttention_TRT = {
  ...defineSameShapeOp("DisentangledAttention_TRT"),
  requiredInputs: [0, 1, 2],
};
/** Copies to a device. */
export const MemcpyFromHost = defineIdentityOp("MemcpyFromHost");
/** Copies from a device. */
export const MemcpyToHost = defineIdentityOp("MemcpyToHost");

/** Slice with its bounds as inputs, before opset 10. */
export const DynamicSlice: typeof Slice = {
  ...Slice,
  name: "DynamicSlice",
  requiredInputs: [0, 1, 2],
  example: undefined,
};

/** Cuts a `border` (left, top, right, bottom) off an image, or keeps a height and a width from its corner. */
export const Crop = defineOp({
  name: "Crop",
  attrs: { border: sizes(), scale: counts([]) },
  infer(c, { border, scale }) {
    if (border.length !== 4) c.fail(`border must have 4 elements, but has ${border.length}`);
    checkLength(c, "scale", scale, 2);
    const [batch, channels, ...spatial] = c.withRank(c.input(0), 4).dims;
    const kept = spatial.map((size, i) => {
      const removed = border[1 - i]!.add(scale[i] ?? border[3 - i]!);
      const rest = c.subtract(size, removed, `the crop must fit in input axis ${i + 2}`);
      return scale[i] ?? rest;
    });
    c.setOutput(0, [batch, channels, ...kept]);
  },
  example: { inputs: { input: ["N", "C", "H", "W"] }, attrs: { border: ["l", "t", "r", "b"] } },
});

/** TensorRT's non-maximum suppression: how many boxes it keeps, and the boxes, scores and classes, padded. */
export const EfficientNMS_TRT = defineOp({
  name: "EfficientNMS_TRT",
  requiredInputs: [0, 1],
  attrs: { max_output_boxes: count() },
  outputs: () => 4,
  infer(c, { max_output_boxes }) {
    const kept = [c.dim(c.input(0), 0), max_output_boxes];
    c.setOutput(0, [kept[0], 1], "int32");
    c.setOutput(1, [...kept, 4]);
    c.setOutput(2, kept);
    c.setOutput(3, kept, "int32");
  },
  example: { inputs: { boxes: ["N", "B", 4], scores: ["N", "B", "C"] }, attrs: { max_output_boxes: "K" } },
});

/** TensorRT's RoiAlign over a pyramid of features. */
export const PyramidROIAlign_TRT = defineOp({
  name: "PyramidROIAlign_TRT",
  requiredInputs: [0, 1, 2, 3, 4],
  attrs: { pooled_size: count() },
  infer(c, { pooled_size }) {
    const [batch, regions] = c.withRank(c.input(0), 3).dims;
    c.setOutput(0, [batch, regions, c.dim(c.input(1), 1), pooled_size, pooled_size]);
  },
  example: {
    inputs: { boxes: ["N", "R", 4], feature_map_0: ["N", "C", "H", "W"] },
    attrs: { pooled_size: "k" },
  },
});

/** TensorRT's CropAndResize over a pyramid of features. */
export const MultilevelCropAndResize_TRT = { ...PyramidROIAlign_TRT, name: "MultilevelCropAndResize_TRT" };
