/** Prior boxes, proposals and detection heads: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import {
  bool,
  count,
  counts,
  defineOp,
  type Dim,
  floats,
  type InferenceContext,
  int,
  ints,
  optional,
  size,
  withExample,
} from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { countKeptBoxes } from "../../common/constant_folding/data_dependent.ts";
import { ONE } from "../../common/nn/window.ts";
import { divideDim, expectDim, requireDimAtLeast } from "../../common/shape/input_axes.ts";
import { readShapeVector } from "../../common/shape/operands.ts";
import { spaceToDepth } from "../../common/shape/space_to_depth.ts";
import { openvinoType } from "../shared/element_type.ts";

/** Sets output 0 to the coordinates and the variances of `priorCount` boxes at each position of the grid in input 0. */
function setPriors(c: InferenceContext, priorCount: number): void {
  c.setOutput(0, [2, c.numElements(c.withRank(readShapeVector(c, 0), 2, 0)).mul(4 * priorCount)], "float32");
}

const gridInputs = { output_size: { values: ["H", "W"] }, image_size: { values: ["h", "w"] } };

/** Prior boxes of several sizes and aspect ratios. */
export const PriorBox = defineOp({
  name: "PriorBox",
  attrs: {
    min_size: floats([]),
    max_size: floats([]),
    aspect_ratio: floats([]),
    density: floats([]),
    fixed_ratio: floats([]),
    fixed_size: floats([]),
    flip: bool(false),
    scale_all_sizes: bool(true),
  },
  infer(c, { min_size, max_size, aspect_ratio, density, fixed_ratio, fixed_size, flip, scale_all_sizes }) {
    const ratios = [1, ...aspect_ratio, ...flip ? aspect_ratio.map((ratio) => 1 / ratio) : []];
    const ratioCount = new Set(ratios.map((ratio) => Math.round(ratio * 1e6))).size;
    const scaled = scale_all_sizes
      ? ratioCount * min_size.length + max_size.length
      : ratioCount + min_size.length - 1;
    const extra = density.reduce((sum, x) => sum + Math.trunc(x) ** 2 - 1, 0) *
      (fixed_ratio.length || ratioCount);
    if (!Number.isSafeInteger(extra)) c.fail("density must be finite");
    setPriors(c, (ratioCount * fixed_size.length || scaled) + extra);
  },
  example: { inputs: gridInputs, attrs: { min_size: [16], aspect_ratio: [2] } },
});

/** Prior boxes of listed widths and heights. */
export const PriorBoxClustered = defineOp({
  name: "PriorBoxClustered",
  attrs: { width: floats() },
  infer: (c, { width }) => setPriors(c, width.length),
  example: { inputs: gridInputs, attrs: { width: [16, 32] } },
});

/** SSD's detections, padded to a fixed number, from box offsets, class scores and prior boxes. */
export const DetectionOutput = defineOp({
  name: "DetectionOutput",
  attrs: {
    top_k: int(-1),
    keep_top_k: ints([-1]),
    normalized: withExample(
      bool(false),
      (isNormalized) => !isNormalized && { inputs: { priors: [1, 2, "5*P"] } },
    ),
    share_location: bool(true),
    num_classes: optional(size()),
  },
  infer(c, { top_k, keep_top_k: [keepCount = -1], normalized, share_location, num_classes }) {
    const [batch, scores] = c.withRank(c.input(1), 2).dims as [Dim, Dim];
    c.withRank(c.input(2), 3);
    const priors = divideDim(c, 2, 2, normalized ? 4 : 5, "the proposals must hold whole boxes");
    const locations = share_location ? priors : scores;
    expectInput(c, 0, [batch, locations.mul(4)], "each prior box must have 4 offsets");
    const reason = "each prior box must have a score for each class";
    const classes = num_classes ?? divideDim(c, 1, 1, priors, reason);
    if (num_classes) expectDim(c, 1, 1, priors.mul(classes), reason);
    const candidates = keepCount === -1 && top_k > 0 ? classes.mul(top_k) : scores;
    c.setOutput(0, [1, 1, batch.mul(keepCount > 0 ? keepCount : candidates), 7]);
  },
  example: {
    inputs: { offsets: ["N", "4*P"], scores: ["N", "P*C"], priors: [1, 2, "4*P"] },
    attrs: { normalized: true },
  },
});

/** A fixed number of region proposals for each image and, from opset 4, their scores. */
export const Proposal = defineOp({
  name: "Proposal",
  attrs: { post_nms_topn: count() },
  outputs: () => 2,
  infer(c, { post_nms_topn }) {
    const [batch, channels] = c.withRank(c.input(0), 4).dims as [Dim, Dim];
    const deltas = c.subshape(c.withRank(c.input(1), 4), 0, 2);
    const reason = "the deltas must have the batch of the scores, and twice their channels";
    c.merge(c.matrix(batch, channels.mul(2)), deltas, reason, { operand: 1 });
    c.setOutput(0, [batch.mul(post_nms_topn), 5]);
    c.setOutput(1, [batch.mul(post_nms_topn)]);
  },
  example: {
    inputs: { scores: ["N", "2*A", "H", "W"], deltas: ["N", "4*A", "H", "W"], image_shape: [3] },
    attrs: { post_nms_topn: "K" },
  },
});

/** Region proposals, their scores, and their number in each image. */
export const GenerateProposals = defineOp({
  name: "GenerateProposals",
  attrs: { post_nms_count: size(), roi_num_type: openvinoType("i64") },
  outputs: () => 3,
  infer(c, { post_nms_count, roi_num_type }) {
    const [batch, anchors, height, width] = c.withRank(c.input(3), 4).dims as [Dim, Dim, Dim, Dim];
    expectInput(c, 1, [height, width, anchors, 4], "each score must have an anchor");
    expectInput(c, 2, [batch, anchors.mul(4), height, width], "each score must have 4 deltas");
    const regions = countKeptBoxes(c, c.numElements([anchors, height, width]), post_nms_count, batch);
    c.setOutput(0, [regions, 4]);
    c.setOutput(1, [regions]);
    c.setOutput(2, [batch], roi_num_type);
  },
});

/** A fixed number of region proposals for one image, and their scores. */
export const ExperimentalDetectronGenerateProposalsSingleImage = defineOp({
  name: "ExperimentalDetectronGenerateProposalsSingleImage",
  attrs: { post_nms_count: size() },
  outputs: () => 2,
  infer(c, { post_nms_count }) {
    const [, height, width] = c.withRank(c.input(2), 3).dims as [Dim, Dim, Dim];
    expectInput(c, 3, [c.dim(c.input(3), 0), height, width], "the scores must have the grid of the deltas");
    c.setOutput(0, [post_nms_count, 4]);
    c.setOutput(1, [post_nms_count]);
  },
});

/** YOLO's activations. With `do_softmax`, the axes from `axis` to `end_axis` are flattened. */
export const RegionYolo = defineOp({
  name: "RegionYolo",
  attrs: {
    axis: int(1),
    end_axis: int(3),
    classes: size(),
    coords: size(4),
    do_softmax: bool(true),
    mask: ints([]),
  },
  infer(c, { axis, end_axis, classes, coords, do_softmax, mask }) {
    const shape = c.withRank(c.input(0), 4),
      start = c.axis(axis, 4),
      end = Math.max(c.axis(end_axis, 4), start) + 1;
    if (!do_softmax) {
      return c.setOutput(0, c.replaceDim(shape, 1, classes.add(coords).add(1).mul(mask.length)));
    }
    c.setOutput(0, shape.dims.toSpliced(start, end - start, c.numElements(shape.dims.slice(start, end))));
  },
  example: { inputs: { data: ["N", "C", "H", "W"] }, attrs: { classes: 20 } },
});

/** YOLO's rearrangement of blocks of positions into the channels. */
export const ReorgYolo = defineOp({
  name: "ReorgYolo",
  attrs: { stride: counts() },
  infer(c, { stride: [block = ONE] }) {
    const shape = c.withRank(c.input(0), 4);
    requireDimAtLeast(c, 0, 1, block.mul(block), "the channels must be at least stride^2");
    c.setOutput(0, spaceToDepth(c, shape, block, { channel: 1, spatial: [2, 3] }));
  },
  example: { inputs: { data: ["N", "C", "H", "W"] }, attrs: { stride: [2] } },
});
