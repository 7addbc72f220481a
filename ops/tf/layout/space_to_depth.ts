/** Ops that move blocks of positions: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  atLeast,
  defineOp,
  type InferenceContext,
  oneOf,
  type Op,
  type Shape,
  withExample,
} from "../../../lib/rule/mod.ts";
import { batchToSpace, depthToSpace, spaceToBatch, spaceToDepth } from "../../common/shape/space_to_depth.ts";
import { requireLength } from "../../common/constant_folding/data_movement.ts";
import { vectorizeData } from "../shared/examples.ts";
import { readPaddings } from "../shared/operands.ts";

const block_size = atLeast(2)();
const DEPTH_ATTRS = {
  block_size,
  data_format: withExample(oneOf("NHWC", "NCHW", "NCHW_VECT_C"), vectorizeData),
};
const IMAGE = ["N", "H", "W", "C"];
const MARGINS = { values: [["t", "u"], ["l", "r"]] };

// NCHW_VECT_C keeps its last axis, so only the outer channels change.
const LAYOUTS = {
  NHWC: { rank: 4, channel: 3, spatial: [1, 2] },
  NCHW: { rank: 4, channel: 1, spatial: [2, 3] },
  NCHW_VECT_C: { rank: 5, channel: 1, spatial: [2, 3] },
};

const defineDepthOp = (name: string, move: typeof depthToSpace): Op<typeof DEPTH_ATTRS> =>
  defineOp({
    name,
    attrs: DEPTH_ATTRS,
    infer(c, { block_size, data_format }) {
      const layout = LAYOUTS[data_format];
      c.setOutput(0, move(c, c.withRank(c.input(0), layout.rank), block_size, layout));
    },
    example: { inputs: { input: IMAGE }, attrs: { block_size: "b" } },
  });

export const DepthToSpace = defineDepthOp("DepthToSpace", depthToSpace);
export const SpaceToDepth = defineDepthOp("SpaceToDepth", spaceToDepth);

/** Applies `move` with the paddings or crops in the last input. */
function moveBlocks(c: InferenceContext, move: typeof spaceToBatch, x: Shape, block: Shape["dims"]): void {
  const margins = readPaddings(c, c.inputs.length - 1);
  if (!block || !margins) return c.setOutput(0, c.unknownShapeOfRank(x.rank));
  requireLength(c, margins.before, block.length, "the list of paddings or crops");
  c.setOutput(0, move(c, x, { block, ...margins }));
}

export const SpaceToBatchND = defineOp({
  name: "SpaceToBatchND",
  infer: (c) => moveBlocks(c, spaceToBatch, c.input(0), c.shapeFromTensor(1).dims),
  example: { inputs: { input: IMAGE, block_shape: { values: ["a", "b"] }, paddings: MARGINS } },
});

export const BatchToSpaceND = defineOp({
  name: "BatchToSpaceND",
  infer: (c) => moveBlocks(c, batchToSpace, c.input(0), c.shapeFromTensor(1).dims),
  example: { inputs: { input: IMAGE, block_shape: { values: ["a", "b"] }, crops: MARGINS } },
});

/** SpaceToBatchND for images and square blocks. */
export const SpaceToBatch = defineOp({
  name: "SpaceToBatch",
  attrs: { block_size },
  infer: (c, { block_size: b }) => moveBlocks(c, spaceToBatch, c.withRank(c.input(0), 4), [b, b]),
  example: { inputs: { input: IMAGE, paddings: MARGINS }, attrs: { block_size: "b" } },
});

/** BatchToSpaceND for images and square blocks. */
export const BatchToSpace = defineOp({
  name: "BatchToSpace",
  attrs: { block_size },
  infer: (c, { block_size: b }) => moveBlocks(c, batchToSpace, c.withRank(c.input(0), 4), [b, b]),
  example: { inputs: { input: IMAGE, crops: MARGINS }, attrs: { block_size: "b" } },
});
