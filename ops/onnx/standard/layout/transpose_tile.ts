/** Ops that reorder or repeat elements: https://onnx.ai/onnx/operators/ */

import { count, defineOp, int, ints, optional } from "../../../../lib/rule/mod.ts";
import { depthToSpace, spaceToDepth } from "../../../common/shape/space_to_depth.ts";
import { broadcastPair } from "../../../common/shape/broadcast.ts";
import { expand, tile, tileAxis } from "../../../common/shape/tile.ts";
import { createReversedAxes, reverseSequences, transpose } from "../../../common/shape/transpose.ts";
import { readFlattenedShape, readShapeVector } from "../../../common/shape/operands.ts";

const NCHW = { channel: 1, spatial: [2, 3] };

export const Transpose = defineOp({
  name: "Transpose",
  attrs: { perm: optional(ints()) },
  infer(c, { perm }) {
    if (perm?.some((axis) => axis < 0)) c.fail(`perm cannot have a negative axis, got [${perm.join(", ")}]`);
    transpose(c, perm ?? createReversedAxes(c.input(0)));
  },
  example: { inputs: { data: ["N", "C", "H", "W"] }, attrs: { perm: [0, 2, 3, 1] } },
});

export const Expand = defineOp({
  name: "Expand",
  infer: (c) => expand(c, broadcastPair(c, c.input(0), readFlattenedShape(c, 1), "shape")),
  example: { inputs: { input: [1, "C"], shape: { values: ["N", 1] } } },
});

/** Repeats a tensor along each axis. Before opset 6, input 1 is one repeat count and input 2 its axis. */
export const Tile = defineOp({
  name: "Tile",
  requiredInputs: (opset) => opset < 6 ? [0, 1, 2] : [0, 1],
  infer(c) {
    if (c.opset < 6 && c.hasInput(2)) tileAxis(c, c.number(2), c.sizeFrom(1));
    else tile(c, c.input(0), readShapeVector(c, 1).dims);
  },
  example: { inputs: { input: ["H", "W"], repeats: { values: ["a", "b"] } } },
});

export const ReverseSequence = defineOp({
  name: "ReverseSequence",
  attrs: { batch_axis: int(1), time_axis: int(0) },
  infer: (c, { batch_axis, time_axis }) =>
    reverseSequences(c, { lengths: 1, batchAxis: batch_axis, timeAxis: time_axis }),
});

export const DepthToSpace = defineOp({
  name: "DepthToSpace",
  attrs: { blocksize: count() },
  infer: (c, { blocksize }) => c.setOutput(0, depthToSpace(c, c.withRank(c.input(0), 4), blocksize, NCHW)),
  example: { inputs: { input: ["N", "C", "H", "W"] }, attrs: { blocksize: "b" } },
});

export const SpaceToDepth = defineOp({
  name: "SpaceToDepth",
  attrs: { blocksize: count() },
  infer: (c, { blocksize }) => c.setOutput(0, spaceToDepth(c, c.withRank(c.input(0), 4), blocksize, NCHW)),
  example: { inputs: { input: ["N", "C", "H", "W"] }, attrs: { blocksize: "b" } },
});
