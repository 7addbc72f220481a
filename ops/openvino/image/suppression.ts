/** Non-maximum suppression: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { defineOp, type Dim, type InferenceContext, type Op } from "../../../lib/rule/mod.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { countKeptBoxes } from "../../common/constant_folding/data_dependent.ts";
import { ZERO } from "../../common/nn/window.ts";
import { readVectorLength } from "../../common/shape/operands.ts";
import { openvinoType } from "../shared/element_type.ts";

/** Checks the boxes `[N, B, coordinateCount]` against the scores `[N, C, B]`. */
function readBoxes(c: InferenceContext, coordinateCount = 4): Record<"batch" | "classes" | "boxes", Dim> {
  const [batch, classes, boxes] = c.withRank(c.input(1), 3).dims as [Dim, Dim, Dim];
  expectInput(c, 0, [batch, boxes, coordinateCount], "each score must have a box");
  return { batch, classes, boxes };
}

const INDEX_ATTRS = { output_type: openvinoType("i64") };
const scores = ["N", "C", "B"];

const defineSuppressionOp = (name: string, coordinateCount: number): Op<typeof INDEX_ATTRS> =>
  defineOp({
    name,
    attrs: INDEX_ATTRS,
    outputs: () => 3,
    infer(c, { output_type }) {
      const { batch, classes, boxes } = readBoxes(c, coordinateCount);
      const limit = c.hasInput(2) ? c.dims(2)?.[0] : ZERO;
      const selected = countKeptBoxes(c, boxes, limit, batch.mul(classes));
      c.setOutput(0, [selected, 3], output_type);
      c.setOutput(1, [selected, 3], "float32");
      c.setOutput(2, [1], output_type);
      c.setValues(2, () => [selected]);
    },
    example: {
      inputs: { boxes: ["N", "B", coordinateCount], scores, max_output_boxes_per_class: { values: "M" } },
    },
  });

/** The indices and the scores of the boxes that overlap no better one, and their number. */
export const NonMaxSuppression = { ...defineSuppressionOp("NonMaxSuppression", 4), sinceVersion: 5 };
export const NMSRotated = defineSuppressionOp("NMSRotated", 5);

/** NonMaxSuppression before opset 5, which gives only the indices. Releases differ on whether they are padded. */
export const NonMaxSuppression1 = { ...defineSuppressionOp("NonMaxSuppression", 4), outputs: undefined };

/** The detections that remain after suppression in each class, their indices, and their number in each image. */
export const MulticlassNms = defineOp({
  name: "MulticlassNms",
  attrs: INDEX_ATTRS,
  outputs: () => 3,
  infer(c, { output_type }) {
    // With input 2, the number of boxes in each image, the scores are [C, B].
    const batch = c.hasInput(2) ? readVectorLength(c, 2) : readBoxes(c).batch;
    const selected = countKeptBoxes(c, c.numElements(c.input(1)), undefined);
    c.setOutput(0, [selected, 6]);
    c.setOutput(1, [selected, 1], output_type);
    c.setOutput(2, [batch], output_type);
  },
  example: { inputs: { boxes: ["N", "B", 4], scores } },
});
/** `MulticlassNms` with decayed scores. */
export const MatrixNms = renameOp("MatrixNms", MulticlassNms);
