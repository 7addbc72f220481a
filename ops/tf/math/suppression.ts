/** Non-maximum suppression: https://www.tensorflow.org/api_docs/python/tf/image/non_max_suppression */

import {
  bool,
  defineOp,
  type Dim,
  eq,
  type InferenceContext,
  type Op,
  or,
  Shape,
} from "../../../lib/rule/mod.ts";
import { countKeptBoxes } from "../../common/constant_folding/data_dependent.ts";
import { readScalarDim, requireScalars } from "../shared/operands.ts";
import { readVectorLength } from "../../common/shape/operands.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";

const COORDINATES = "boxes axis -1 must be 4";
const SCORES = "each box must have a score";

/** Checks the boxes or their overlaps against the scores, and returns the size of the result. */
function countSelectedBoxes(c: InferenceContext, columns: Dim | 4, isPadded: boolean): Dim {
  requireScalars(c, 3);
  const boxes = c.withRank(c.input(0), 2), limit = readScalarDim(c, 2);
  const count = c.merge(c.dim(boxes, 0), readVectorLength(c, 1), SCORES, { operand: 1, axis: 0 });
  c.withValue(c.dim(boxes, 1), columns, columns === 4 ? COORDINATES : "overlaps axis 1 must equal axis 0");
  return isPadded ? limit : countKeptBoxes(c, count, limit);
}

const PADDING = { pad_to_max_output_size: bool(false) };

/** The indices come first; of two outputs the last is their number, and of three the scores come between. */
const defineSuppressionOp = (name: string, outputs: 1 | 2 | 3): Op<typeof PADDING> =>
  defineOp({
    name,
    attrs: PADDING,
    outputs: () => outputs,
    example: { inputs: { boxes: ["B", 4], scores: ["B"], max_output_size: { values: "M" } } },
    infer(c, { pad_to_max_output_size }) {
      const length = countSelectedBoxes(c, 4, pad_to_max_output_size);
      c.setOutput(0, [length], "int32");
      if (outputs === 3) c.setOutput(1, [length]);
      if (outputs === 1) return;
      c.setOutput(outputs - 1, Shape.SCALAR, "int32");
      if (!pad_to_max_output_size) c.setValues(outputs - 1, () => [length]);
    },
  });

export const NonMaxSuppression = defineSuppressionOp("NonMaxSuppression", 1);
/** `NonMaxSuppression` with its threshold as an input. */
export const NonMaxSuppressionV2 = defineSuppressionOp("NonMaxSuppressionV2", 1);
/** `NonMaxSuppressionV2` with a least score. */
export const NonMaxSuppressionV3 = defineSuppressionOp("NonMaxSuppressionV3", 1);
/** `NonMaxSuppressionV3`, padded if requested, and the number kept. */
export const NonMaxSuppressionV4 = defineSuppressionOp("NonMaxSuppressionV4", 2);
/** `NonMaxSuppressionV4` with soft suppression, and the scores kept. */
export const NonMaxSuppressionV5 = defineSuppressionOp("NonMaxSuppressionV5", 3);

/** `NonMaxSuppressionV3` from a matrix of overlaps. */
export const NonMaxSuppressionWithOverlaps = defineOp({
  name: "NonMaxSuppressionWithOverlaps",
  example: { inputs: { overlaps: ["B", "B"], scores: ["B"], max_output_size: { values: "M" } } },
  infer: (c) => c.setOutput(0, [countSelectedBoxes(c, c.dim(c.input(1), 0), false)], "int32"),
});

/** Suppression for each image and class, padded to a fixed number: boxes, scores, classes and how many. */
export const CombinedNonMaxSuppression = defineOp({
  name: "CombinedNonMaxSuppression",
  attrs: { pad_per_class: bool(false) },
  outputs: () => 4,
  example: {
    inputs: {
      boxes: ["N", "B", 1, 4],
      scores: ["N", "B", "C"],
      per_class: { values: "P" },
      total: { values: "M" },
    },
  },
  infer(c, { pad_per_class }) {
    const boxes = c.withRank(c.input(0), 4), scores = c.withRank(c.input(1), 3);
    const leading = c.merge(c.subshape(boxes, 0, 2), c.subshape(scores, 0, 2), SCORES, { operand: 1 });
    const batch = c.dim(leading, 0);
    const variants = c.dim(boxes, 2), classes = c.dim(scores, 2);
    const reason = "boxes axis 2 must be 1 or equal scores axis 2";
    c.require(or(eq(variants, 1), eq(variants, classes)), reason, { actual: variants, expected: classes });
    c.withValue(c.dim(boxes, 3), 4, COORDINATES);
    requireScalars(c, 4);
    const perClass = readScalarDim(c, 2), total = readScalarDim(c, 3);
    for (const limit of [perClass, total]) requireAtLeast(c, limit, 1, "max_total_size must be at least 1");
    const length = pad_per_class ? c.min(total, perClass.mul(classes)) : total;
    c.setOutput(0, [batch, length, 4], "float32");
    for (const i of [1, 2]) c.setOutput(i, [batch, length], "float32");
    c.setOutput(3, [batch], "int32");
  },
});
