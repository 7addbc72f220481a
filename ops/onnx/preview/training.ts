/** The `ai.onnx.preview.training` domain: https://onnx.ai/onnx/operators/onnx_aionnxpreviewtraining_Adam.html */

import { defineOp, type NoAttributes, type Op } from "../../../lib/rule/mod.ts";
import { broadcast } from "../../common/shape/broadcast.ts";

/** After the rate and the step come all the weights, all their gradients, and each kind of state in turn. */
const defineOptimizer = (name: string, states: number): Op<NoAttributes> =>
  defineOp({
    name,
    requiredInputs: [0, 1, 2],
    infer(c) {
      const kinds = states + 2, count = (c.inputs.length - 2) / kinds;
      if (!Number.isInteger(count)) c.fail(`each weight must come with ${kinds - 1} more inputs`);
      for (let i = 0; i < count; i++) {
        const shape = broadcast(c, ...c.inputShapes(2).filter((_, index) => index % count === i));
        for (let kind = 0; kind <= states; kind++) {
          c.setOutput(kind * count + i, shape, c.dtype(2 + i) ?? null);
        }
      }
    },
  });

/** A step of Adagrad: the new weights and sums of squared gradients. */
export const Adagrad = defineOptimizer("Adagrad", 1);
/** A step of gradient descent with momentum: the new weights and momenta. */
export const Momentum = defineOptimizer("Momentum", 1);
/** A step of Adam: the new weights, and both of their moments. */
export const Adam = defineOptimizer("Adam", 2);

/** The gradient of a tensor with respect to each of the first inputs. */
export const Gradient = defineOp({
  name: "Gradient",
  infer: (c) => c.outputs.forEach((_, i) => c.setOutput(i, c.input(i), c.dtype(i) ?? null)),
});
