/** The `com.microsoft.nchwc` domain, of models that onnxruntime has fully optimized for a processor. */

import { bool, count, counts, defineOp, type InferenceContext } from "../../../lib/rule/mod.ts";
import { checkLength, requireLessThan } from "../../common/shape/constraints.ts";
import { CHANNELS_FIRST, getDataLayout } from "../../common/nn/data_layout.ts";
import { defineFusedConv } from "../shared/conv.ts";
import { defineGlobalPool, definePool } from "../shared/pool.ts";
import { addConstraints } from "./operands.ts";

/** Every processor's block of channels divides this. */
const LARGEST_BLOCK = 16;
/** Every processor's block of channels is a multiple of this. */
const SMALLEST_BLOCK = 8;
const X = ["N", "C", "H", "W"];

/** Requires input 0 to be an image whose channels fill whole blocks. */
function checkBlocks(c: InferenceContext): void {
  const channels = c.withRank(c.input(0), 4).dims[1]!;
  c.divide(channels, SMALLEST_BLOCK, "X axis 1 must be a multiple of the block size");
}

export const AveragePool = addConstraints(definePool("AveragePool"), checkBlocks);
export const MaxPool = addConstraints(definePool("MaxPool"), checkBlocks);
export const GlobalAveragePool = addConstraints(defineGlobalPool("GlobalAveragePool"), checkBlocks);
export const GlobalMaxPool = addConstraints(defineGlobalPool("GlobalMaxPool"), checkBlocks);

/** A convolution, an optional sum and an activation. */
export const Conv = defineFusedConv("Conv");

/** Pads the channels to whole blocks, whose size is the processor's. */
export const ReorderInput = defineOp({
  name: "ReorderInput",
  attrs: { channels_last: bool(false) },
  infer(c, { channels_last }) {
    const image = getDataLayout(channels_last).split(c, c.input(0), 2), min = image.channels;
    c.divide(min, 4, `X axis ${channels_last ? 3 : 1} must be a multiple of 4`);
    const max = min.ceilDiv(LARGEST_BLOCK).mul(LARGEST_BLOCK),
      reason = "it depends on the processor's block size";
    c.setOutput(0, [...image.batch, c.freshDim({ name: "channels", reason, min, max }), ...image.spatial]);
  },
  example: { inputs: { X: ["N", "16C", "H", "W"] } },
});

/** Drops the padding of the channels. */
export const ReorderOutput = defineOp({
  name: "ReorderOutput",
  attrs: { channels: count(), channels_last: bool(false) },
  infer(c, { channels, channels_last }) {
    const image = CHANNELS_FIRST.split(c, c.input(0), 2);
    checkBlocks(c);
    const padding = c.subtract(image.channels, channels, "channels must not exceed input axis 1");
    requireLessThan(c, padding, LARGEST_BLOCK, "input axis 1 must be channels rounded up to a block");
    c.setOutput(0, getDataLayout(channels_last).join(c, { ...image, channels }));
  },
  example: { inputs: { X }, attrs: { channels: "K" } },
});

/** Enlarges an image by whole factors. */
export const Upsample = defineOp({
  name: "Upsample",
  attrs: { scales: counts() },
  infer(c, { scales }) {
    checkLength(c, "scales", scales, 4);
    checkBlocks(c);
    c.setOutput(0, c.withRank(c.input(0), 4).map((size, axis) => size.mul(scales[axis] ?? 1)));
  },
  example: { inputs: { X }, attrs: { scales: [1, 1, "s", "s"] } },
});
