/** Moving blocks of positions into the channel or batch axis, and back. */

import type { Dim, InferenceContext, RankedShape, Shape } from "../../../lib/rule/mod.ts";
import type { Pads } from "./pad.ts";
import { requireAtLeast } from "./constraints.ts";

/** The channel axis and the spatial axes of a data layout. */
interface BlockAxes {
  readonly channel: number;
  readonly spatial: readonly number[];
}

const WHOLE_BLOCKS = "the axis must be a multiple of the block size";

/** The shape with each block of positions moved into the channels. */
export function spaceToDepth(c: InferenceContext, shape: RankedShape, block: Dim, axes: BlockAxes): Shape {
  return shape.map((size, axis) => {
    if (axis === axes.channel) return size.mul(c.numElements(axes.spatial.map(() => block)));
    return axes.spatial.includes(axis) ? c.divide(size, block, WHOLE_BLOCKS, { operand: 0, axis }) : size;
  });
}

/** The shape with the channels spread over blocks of positions. */
export function depthToSpace(c: InferenceContext, shape: RankedShape, block: Dim, axes: BlockAxes): Shape {
  const volume = c.numElements(axes.spatial.map(() => block));
  return shape.map((size, axis) => {
    const reason = "the channels must be a multiple of the block volume";
    if (axis === axes.channel) return c.divide(size, volume, reason, { operand: 0, axis });
    return axes.spatial.includes(axis) ? size.mul(block) : size;
  });
}

/** The blocks of the axes after the first, with what is padded or cropped at their ends. */
interface BatchBlocks extends Pads {
  readonly block: readonly Dim[];
}

/** The shape with `batch` for the first size, and `resize` applied to each axis that has a block. */
function mapBlockAxes(
  c: InferenceContext,
  shape: Shape,
  { block, before, after }: BatchBlocks,
  batch: (size: Dim, volume: Dim) => Dim,
  resize: (size: Dim, block: Dim, margin: Dim, axis: number) => Dim,
): Shape {
  for (const size of block) requireAtLeast(c, size, 1, "a block size must be at least 1");
  for (const margin of [...before, ...after]) {
    if (margin) requireAtLeast(c, margin, 0, "a padding or crop cannot be negative");
  }
  return c.withRankAtLeast(shape, block.length + 1).map((size, axis) => {
    if (axis === 0) return batch(size, c.numElements(block));
    if (axis > block.length) return size;
    const margin = before[axis - 1] && after[axis - 1]?.add(before[axis - 1]!);
    return margin
      ? resize(size, block[axis - 1]!, margin, axis)
      : c.unknownDim("the paddings or crops are not known");
  });
}

/** The shape that is padded, and then has each block of positions moved into the batch. */
export function spaceToBatch(c: InferenceContext, shape: Shape, blocks: BatchBlocks): Shape {
  const resize = (size: Dim, block: Dim, padding: Dim, axis: number): Dim =>
    c.divide(size.add(padding), block, WHOLE_BLOCKS, { operand: shape, axis });
  return mapBlockAxes(c, shape, blocks, (size, volume) => size.mul(volume), resize);
}

/** The shape that has the batch spread over blocks of positions, and is then cropped. */
export function batchToSpace(c: InferenceContext, shape: Shape, blocks: BatchBlocks): Shape {
  const batch = (size: Dim, volume: Dim): Dim =>
    c.divide(size, volume, "the batch must be a multiple of the block volume", { operand: shape, axis: 0 });
  const resize = (size: Dim, block: Dim, crop: Dim, axis: number): Dim =>
    c.subtract(size.mul(block), crop, "the crops must fit in the axis", { operand: shape, axis });
  return mapBlockAxes(c, shape, blocks, batch, resize);
}
