/** Recurrent layers: https://onnx.ai/onnx/operators/onnx__LSTM.html */

import { defineOp, type Op } from "../../../../lib/rule/mod.ts";
import { computeRecurrentCost, splitSequence } from "../../../common/nn/recurrent.ts";
import { requirePositiveDims } from "../../../common/shape/constraints.ts";
import { inferRecurrent, RECURRENT_ATTRS } from "../../shared/recurrent.ts";

/** `nonEmptyAxes` are the axes of `X` on which onnxruntime's kernel aborts at a dimension of 0. */
const defineRecurrent = (
  name: string,
  gates: number,
  states: number,
  nonEmptyAxes: readonly ("steps" | "batch")[] = [],
): Op<typeof RECURRENT_ATTRS> =>
  defineOp({
    name,
    requiredInputs: [0, 1, 2],
    attrs: RECURRENT_ATTRS,
    outputs: () => 1 + states,
    infer(c, attrs) {
      inferRecurrent(c, attrs, gates);
      if (!c.input(0).dims) return;
      const sequence = splitSequence(c, c.input(0), attrs.layout);
      for (const axis of nonEmptyAxes) {
        requirePositiveDims(c, [sequence[axis]], `the ${axis} axis cannot be empty`, { operand: "X" });
      }
    },
    cost: (c) => computeRecurrentCost(c, c.input(0), c.inputShapes(1, 3)),
    example: {
      inputs: { X: ["T", "B", "D"], W: [1, `${gates}*H`, "D"], R: [1, `${gates}*H`, "H"] },
      attrs: { hidden_size: "H" },
    },
  });

/** A plain recurrent layer: all its hidden states, and the last. */
export const RNN = defineRecurrent("RNN", 1, 1);
/** A gated recurrent layer: all its hidden states, and the last. */
export const GRU = defineRecurrent("GRU", 3, 1, ["steps", "batch"]);
/** A long short-term memory: all its hidden states, the last, and the last cell. */
export const LSTM = defineRecurrent("LSTM", 4, 2, ["batch"]);
