/** Ops that move blocks of elements: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { count, counts, defineOp, int, type NoAttributes, oneOf, type Op } from "../../../lib/rule/mod.ts";
import { computeImageShape } from "../../common/nn/patches.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { CHANNELS_FIRST } from "../../common/nn/data_layout.ts";
import { definePoolOp } from "../../common/nn/pool_op.ts";
import { divideDim, readRankBetween } from "../../common/shape/input_axes.ts";
import { readShapeVector } from "../../common/shape/operands.ts";
import { batchToSpace, depthToSpace, spaceToBatch, spaceToDepth } from "../../common/shape/space_to_depth.ts";
import { reverse, reverseSequences, roll } from "../../common/shape/transpose.ts";
import { readWindows, WINDOW_ATTRS } from "../shared/window_attributes.ts";

const IMAGE = ["N", "C", "H", "W"];
const DEPTH_ATTRS = { block_size: count(1) };

const defineDepthOp = (name: string, move: typeof depthToSpace): Op<typeof DEPTH_ATTRS> =>
  defineOp({
    name,
    attrs: DEPTH_ATTRS,
    infer(c, { block_size }) {
      const { dims } = c.withRankAtLeast(c.input(0), 3);
      const axes = { channel: 1, spatial: [...dims?.keys() ?? []].slice(2) };
      c.setOutput(0, dims ? move(c, c.makeShape(dims), block_size, axes) : c.unknownShape());
    },
    example: { inputs: { data: IMAGE }, attrs: { block_size: "b" } },
  });

export const DepthToSpace = defineDepthOp("DepthToSpace", depthToSpace);
export const SpaceToDepth = defineDepthOp("SpaceToDepth", spaceToDepth);

/** Inputs 1 to 3 have an element for each axis; that of the batch axis is not used. */
const defineBatchOp = (name: string, move: typeof spaceToBatch): Op<NoAttributes> =>
  defineOp({
    name,
    infer(c) {
      const block = readShapeVector(c, 1).dims, data = c.withRankAtLeast(c.input(0), 2);
      const [before, after] = [2, 3].map((i) => c.dims(i)?.slice(1));
      if (!block || !before || !after) return c.setOutput(0, c.unknownShapeOfRank(data.rank));
      for (const i of [2, 3]) {
        expectInput(c, i, [block.length], "the margins must have the length of block_shape");
      }
      c.setOutput(0, move(c, c.withRank(data, block.length), { block: block.slice(1), before, after }));
    },
    example: {
      inputs: {
        data: ["N", "T"],
        block_shape: { values: [1, "b"] },
        begin: { values: [0, "l"] },
        end: { values: [0, "r"] },
      },
    },
  });

export const SpaceToBatch = defineBatchOp("SpaceToBatch", spaceToBatch);
export const BatchToSpace = defineBatchOp("BatchToSpace", batchToSpace);

/** Interleaves `group` groups along an axis. */
export const ShuffleChannels = defineOp({
  name: "ShuffleChannels",
  attrs: { axis: int(1), group: count(1) },
  infer(c, { axis, group }) {
    divideDim(c, 0, axis, group, "the shuffled axis must be a multiple of group");
    c.setOutput(0, c.input(0));
  },
});

/** Moves each window of an image into the channels. */
export const ExtractImagePatches = definePoolOp({
  name: "ExtractImagePatches",
  attrs: {
    sizes: counts(),
    strides: counts([]),
    rates: counts([]),
    auto_pad: oneOf("valid", "same_upper", "same_lower"),
  },
  readOperands: (c, attrs) => ({
    input: c.withRank(c.input(0), 4),
    layout: CHANNELS_FIRST,
    windows: readWindows(c, attrs.sizes, { ...attrs, dilations: attrs.rates, pads_begin: [], pads_end: [] }),
    computeChannels: (channels) => channels.mul(c.numElements(attrs.sizes)),
  }),
  example: { inputs: { data: IMAGE }, attrs: { sizes: ["k", "k"], strides: ["s", "s"] } },
});

/** Sums the columns of `[N, C*k*k, L]` into an image whose size is input 1. Input 2 is the kernel. */
export const Col2Im = defineOp({
  name: "Col2Im",
  attrs: WINDOW_ATTRS,
  infer(c, attrs) {
    const [image, kernel] = [1, 2].map((i) => c.withRank(readShapeVector(c, i), 2, i).dims);
    c.setOutput(0, computeImageShape(c, readRankBetween(c, 0, 2, 3), image!, readWindows(c, kernel!, attrs)));
  },
  example: {
    inputs: {
      data: ["N", "4*C", "(H - 1)*(W - 1)"],
      output_size: { values: ["H", "W"] },
      kernel_size: { values: [2, 2] },
    },
  },
});

/** Reverses the axes that input 1 lists, or marks under `mask`. */
export const Reverse = defineOp({
  name: "Reverse",
  attrs: { mode: oneOf("index", "mask") },
  infer(c, { mode }) {
    const entries = c.numbers(1);
    const marked = entries?.flatMap((flag, axis) => flag ? [axis] : []);
    reverse(c, mode === "mask" ? marked : entries && [...new Set(entries)]);
  },
});

export const ReverseSequence = defineOp({
  name: "ReverseSequence",
  attrs: { batch_axis: int(0), seq_axis: int(1) },
  infer: (c, attrs) =>
    reverseSequences(c, { lengths: 1, batchAxis: attrs.batch_axis, timeAxis: attrs.seq_axis }),
});

/** Rotates the elements along some axes. A single shift applies to each axis. */
export const Roll = defineOp({
  name: "Roll",
  infer: (c) => roll(c, { shifts: c.numbers(1), axes: c.numbers(2) }),
});
