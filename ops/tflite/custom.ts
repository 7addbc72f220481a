/** The custom ops that the interpreter registers by default. */

import { count, defineOp } from "../../lib/rule/mod.ts";
import { expectDim, requireDimAtLeast, requireDimAtMost } from "../common/shape/input_axes.ts";

export { AudioSpectrogram, Mfcc } from "../tf/nn/signal.ts";

/** Decodes and suppresses an SSD's boxes. Its outputs are boxes, classes, scores and their number. */
export const TFLite_Detection_PostProcess = defineOp({
  name: "TFLite_Detection_PostProcess",
  attrs: { max_detections: count(), max_classes_per_detection: count(1), num_classes: count() },
  outputs: () => 4,
  infer(c, { max_detections, max_classes_per_detection, num_classes }) {
    [3, 3, 2].forEach((rank, i) => c.withRank(c.input(i), rank));
    for (const i of [0, 1]) expectDim(c, i, 0, 1, "the batch must be 1");
    requireDimAtLeast(c, 0, 2, 4, "a box must have at least 4 coordinates");
    const boxCount = expectDim(c, 1, 1, c.dim(c.input(0), 1), "each box must have scores");
    // The kernel does not check this, and reads past the end of the anchors.
    requireDimAtLeast(c, 2, 0, boxCount, "each box must have an anchor");
    const reason = "the scores must have num_classes columns, or one more for the background";
    requireDimAtLeast(c, 1, 2, num_classes, reason);
    requireDimAtMost(c, 1, 2, num_classes.add(1), reason);
    const length = max_detections.mul(max_classes_per_detection);
    [[1, length, 4], [1, length], [1, length], [1]].forEach((shape, i) => c.setOutput(i, shape, "float32"));
  },
  example: {
    inputs: { box_encodings: [1, "B", 4], class_predictions: [1, "B", "C + 1"], anchors: ["B", 4] },
    attrs: { max_detections: "M", num_classes: "C" },
  },
});
