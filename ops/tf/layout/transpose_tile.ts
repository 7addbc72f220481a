/** Ops that reorder or repeat elements: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import { defineOp, Dim, int } from "../../../lib/rule/mod.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { normalizeDistinctAxes } from "../../common/constant_folding/data_movement.ts";
import { expand, tile } from "../../common/shape/tile.ts";
import { reverse, reverseSequences, roll, transpose } from "../../common/shape/transpose.ts";
import { readAxisVector, readShapeVector, readVectorLength } from "../../common/shape/operands.ts";

export const Transpose = defineOp({
  name: "Transpose",
  infer: (c) => transpose(c, readAxisVector(c, 1)),
  example: { inputs: { x: ["N", "H", "W", "C"], perm: { values: [0, 3, 1, 2] } } },
});

export const ConjugateTranspose = { ...Transpose, name: "ConjugateTranspose" };

export const InvertPermutation = defineOp({
  name: "InvertPermutation",
  infer(c) {
    const shape = c.withRank(c.input(0), 1), order = c.numbers(0);
    c.requireElements(0, 0, c.dim(shape, 0).sub(1));
    c.setOutput(0, shape);
    const axes = order && normalizeDistinctAxes(c, order, order.length);
    c.setValues(0, () => axes?.map((_, i) => Dim.of(axes.indexOf(i))));
  },
});

export const Tile = defineOp({
  name: "Tile",
  infer: (c) => tile(c, c.input(0), readShapeVector(c, 1).dims),
  example: { inputs: { input: ["H", "W"], multiples: { values: ["a", "b"] } } },
});

export const BroadcastTo = defineOp({
  name: "BroadcastTo",
  infer: (c) => expand(c, broadcastTo(c, c.input(0), c.shapeFromTensor(1))),
  example: { inputs: { input: [1, "C"], shape: { values: ["N", "C"] } } },
});

/** Reverses the axes for which a vector of booleans is true. */
export const Reverse = defineOp({
  name: "Reverse",
  infer(c) {
    const length = readVectorLength(c, 1), { rank } = c.input(0);
    if (rank) c.withValue(length, rank, "dims axis 0 must equal the rank of tensor");
    reverse(c, c.numbers(1)?.flatMap((isReversed, axis) => isReversed ? axis : []));
  },
});

export const ReverseV2 = defineOp({
  name: "ReverseV2",
  infer(c) {
    c.withRank(c.input(1), 1);
    reverse(c, c.numbers(1));
  },
});

export const ReverseSequence = defineOp({
  name: "ReverseSequence",
  attrs: { seq_dim: int(), batch_dim: int(0) },
  infer: (c, { seq_dim, batch_dim }) =>
    reverseSequences(c, { lengths: 1, batchAxis: batch_dim, timeAxis: seq_dim }),
});

export const Roll = defineOp({
  name: "Roll",
  infer(c) {
    c.merge(c.withRankAtMost(c.input(1), 1), c.input(2), "each axis must have one shift");
    roll(c, { shifts: c.numbers(1), axes: c.numbers(2) });
  },
});
