/** Pooling of regions of interest: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import {
  bool,
  count,
  defineOp,
  type Dim,
  type InferenceContext,
  oneOf,
  type Op,
  size,
} from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { expectDim } from "../../common/shape/input_axes.ts";

const data = ["N", "C", "H", "W"];
const POOLED_ATTRS = { pooled_h: count(), pooled_w: count() };

/** The number of regions in input `i`, each of which has `coordinateCount` coordinates. */
function countRegions(c: InferenceContext, i: number, coordinateCount: number): Dim {
  const regions = c.dim(c.withRank(c.input(i), 2), 0);
  expectDim(c, i, 1, coordinateCount, `a region must have ${coordinateCount} coordinates`);
  return regions;
}

const getChannels = (c: InferenceContext, i = 0): Dim => c.withRank(c.input(i), 4).dims[1]!;

const defineAlignOp = (name: string, coordinateCount: number): Op<typeof POOLED_ATTRS> =>
  defineOp({
    name,
    attrs: POOLED_ATTRS,
    infer(c, { pooled_h, pooled_w }) {
      const regions = countRegions(c, 1, coordinateCount);
      expectInput(c, 2, [regions], "each region must have a batch index");
      c.setOutput(0, [regions, getChannels(c), pooled_h, pooled_w]);
    },
    example: {
      inputs: { data, rois: ["R", coordinateCount], batch_indices: ["R"] },
      attrs: { pooled_h: "h", pooled_w: "w" },
    },
  });

export const ROIAlign = defineAlignOp("ROIAlign", 4);
export const ROIAlignRotated = defineAlignOp("ROIAlignRotated", 5);

export const ROIPooling = defineOp({
  name: "ROIPooling",
  attrs: POOLED_ATTRS,
  infer: (c, { pooled_h, pooled_w }) =>
    c.setOutput(0, [countRegions(c, 1, 5), getChannels(c), pooled_h, pooled_w]),
  example: { inputs: { data, rois: ["R", 5] }, attrs: { pooled_h: "h", pooled_w: "w" } },
});

const GROUP_ATTRS = { output_dim: count(), group_size: count(1) };

export const PSROIPooling = defineOp({
  name: "PSROIPooling",
  attrs: {
    ...GROUP_ATTRS,
    mode: oneOf("average", "bilinear"),
    spatial_bins_x: size(1),
    spatial_bins_y: size(1),
  },
  infer(c, { output_dim, group_size, mode, spatial_bins_x, spatial_bins_y }) {
    const bins = mode === "average" ? group_size.mul(group_size) : spatial_bins_x.mul(spatial_bins_y);
    c.withRank(c.input(0), 4);
    expectDim(c, 0, 1, bins.mul(output_dim), "the channels must be output_dim for each bin");
    c.setOutput(0, [countRegions(c, 1, 5), output_dim, group_size, group_size]);
  },
  example: {
    inputs: { data: ["N", "D*g^2", "H", "W"], rois: ["R", 5] },
    attrs: { output_dim: "D", group_size: "g" },
  },
});

export const DeformablePSROIPooling = defineOp({
  name: "DeformablePSROIPooling",
  attrs: GROUP_ATTRS,
  infer(c, { output_dim, group_size }) {
    c.withRank(c.input(0), 4);
    c.setOutput(0, [countRegions(c, 1, 5), output_dim, group_size, group_size]);
  },
  example: { inputs: { data, rois: ["R", 5] }, attrs: { output_dim: "D", group_size: "g" } },
});

/** Resamples each region from one level of a feature pyramid. Also gives the regions. */
export const ExperimentalDetectronROIFeatureExtractor = defineOp({
  name: "ExperimentalDetectronROIFeatureExtractor",
  attrs: { output_size: count() },
  outputs: () => 2,
  infer(c, { output_size }) {
    const regions = countRegions(c, 0, 4), channels = getChannels(c, 1);
    for (let operand = 1; operand < c.inputs.length; operand++) {
      const leading = c.subshape(c.withRank(c.input(operand), 4), 0, 2);
      c.merge(c.matrix(1, channels), leading, "each level must have batch 1 and the same channels", {
        operand,
      });
    }
    c.setOutput(0, [regions, channels, output_size, output_size]);
    c.setOutput(1, [regions, 4]);
  },
  example: { inputs: { rois: ["R", 4], level: [1, "C", "H", "W"] }, attrs: { output_size: "s" } },
});

/** The `max_rois` most probable regions. */
export const ExperimentalDetectronTopKROIs = defineOp({
  name: "ExperimentalDetectronTopKROIs",
  attrs: { max_rois: size() },
  infer(c, { max_rois }) {
    expectInput(c, 1, [countRegions(c, 0, 4)], "each region must have a probability");
    c.setOutput(0, [max_rois, 4]);
  },
  example: { inputs: { rois: ["R", 4], probabilities: ["R"] }, attrs: { max_rois: "K" } },
});

/** The boxes, classes and scores of a fixed number of detections. */
export const ExperimentalDetectronDetectionOutput = defineOp({
  name: "ExperimentalDetectronDetectionOutput",
  attrs: { num_classes: size(), max_detections_per_image: size() },
  outputs: () => 3,
  infer(c, { num_classes, max_detections_per_image: detections }) {
    const regions = countRegions(c, 0, 4);
    expectInput(c, 1, [regions, num_classes.mul(4)], "each region must have 4 deltas for each class");
    expectInput(c, 2, [regions, num_classes], "each region must have a score for each class");
    c.setOutput(0, [detections, 4]);
    c.setOutput(1, [detections], "int32");
    c.setOutput(2, [detections]);
  },
});

/** Each prior box at each position of a feature map. */
export const ExperimentalDetectronPriorGridGenerator = defineOp({
  name: "ExperimentalDetectronPriorGridGenerator",
  attrs: { flatten: bool(true) },
  infer(c, { flatten }) {
    const grid = [...c.withRank(c.input(1), 4).dims.slice(2), countRegions(c, 0, 4)];
    c.setOutput(0, [...flatten ? [c.numElements(grid)] : grid, 4]);
  },
  example: { inputs: { priors: ["P", 4], feature_map: data, image: ["N", 3, "h", "w"] } },
});
