/** The ops of `torch.ops.torchvision`: https://docs.pytorch.org/vision/stable/ops.html */

import { count, type NoAttributes, type Op, size } from "../../lib/rule/mod.ts";
import { countKeptBoxes } from "../common/constant_folding/data_dependent.ts";
import { defineConvOp } from "../common/nn/conv_op.ts";
import { CHANNELS_FIRST } from "../common/nn/data_layout.ts";
import { createWindows } from "../common/nn/window.ts";
import { divideDim } from "../common/shape/input_axes.ts";
import { adaptOp, defineAtenOp } from "./shared/define.ts";
import { requireRank, requireShape } from "./shared/operands.ts";

export const nms: Op<NoAttributes> = defineAtenOp({
  names: "nms",
  operands: "dets, scores",
  infer(c) {
    const [boxCount] = requireRank(c, 1, 1);
    requireShape(c, 0, [boxCount!, 4], "dets");
    c.setOutput(0, [countKeptBoxes(c, boxCount!, undefined)], "int64");
  },
});

const POOLED = { pooled_height: size(), pooled_width: size() };

/** Pools each region to a fixed size. A position-sensitive op reads each output position from channels of its own. */
const defineRegionOp = (names: string, outputCount: number, isPositionSensitive = false): Op<typeof POOLED> =>
  defineAtenOp({
    names,
    operands: "input, rois",
    attrs: POOLED,
    outputs: () => outputCount,
    infer(c, { pooled_height: height, pooled_width: width }) {
      const channels = requireRank(c, 0, 4)[1]!, [regionCount] = requireRank(c, 1, 2);
      requireShape(c, 1, [regionCount!, 5], "rois");
      const pooledChannels = isPositionSensitive
        ? divideDim(c, 0, 1, height.mul(width), "the channels must be a multiple of the pooled area")
        : channels;
      c.setOutput(0, [regionCount, pooledChannels, height, width]);
      c.setOutput(1, c.output(0), "int32");
    },
  });

export const roi_align = defineRegionOp("roi_align", 1);
export const roi_pool = defineRegionOp("roi_pool", 2);
export const ps_roi_align = defineRegionOp("ps_roi_align", 2, true);
export const ps_roi_pool = defineRegionOp("ps_roi_pool", 2, true);

export const deform_conv2d = adaptOp(
  defineConvOp({
    name: "deform_conv2d",
    attrs: {
      stride_h: count(),
      stride_w: count(),
      pad_h: size(),
      pad_w: size(),
      dilation_h: count(),
      dilation_w: count(),
      groups: count(),
      offset_groups: count(),
    },
    readOperands: (c, attrs) => ({
      input: c.input(0),
      weights: c.input(1),
      bias: c.inputs[4]?.shape,
      layout: CHANNELS_FIRST,
      weightLayout: "OI*",
      spatialRank: 2,
      groups: attrs.groups,
      readWindows: (kernel) =>
        createWindows(
          kernel,
          { strides: [attrs.stride_h, attrs.stride_w], dilations: [attrs.dilation_h, attrs.dilation_w] },
          (i) => i === 0 ? [attrs.pad_h, attrs.pad_h] : [attrs.pad_w, attrs.pad_w],
        ),
    }),
    setOutputs(c, shape, { offset_groups }) {
      const offsetCount = c.numElements(c.subshape(c.input(1), 2)).mul(offset_groups).mul(2);
      requireShape(c, 2, c.replaceDim(shape, 1, offsetCount), "offset");
      c.setOutput(0, shape);
    },
    // The offsets move the window by any distance.
    window: () => undefined,
  }),
  "input, weight, offset, mask, bias",
);
