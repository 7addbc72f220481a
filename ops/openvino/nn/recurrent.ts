/** Recurrent layers and CTC: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import {
  type AttributeValues,
  bool,
  defineOp,
  dim,
  type DimLike,
  type Op,
  type RuleInput,
  withExample,
} from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { computeRecurrentCost, DIRECTION, splitSequence } from "../../common/nn/recurrent.ts";
import { openvinoType } from "../shared/element_type.ts";

const CELL_ATTRS = {
  linear_before_reset: withExample(bool(false), (hasResetBias, { inputs }) => {
    const bias = inputs.B as DimLike[];
    return Boolean(hasResetBias) && { inputs: { B: bias.with(-1, dim(bias.at(-1)!).add("D")) } };
  }),
};
const SEQUENCE_ATTRS = { ...CELL_ATTRS, direction: DIRECTION };

const ONE_LENGTH = "there must be one length for each batch item";

/** The inputs are X, the states, the lengths if it runs over a sequence, and the weights W, R and B. */
function defineRecurrentOp<A extends typeof CELL_ATTRS>(
  name: string,
  attrs: A,
  gateCount: number,
  stateCount: number,
): Op<A> {
  const isSequence = "direction" in attrs, firstWeight = 1 + stateCount + +isSequence;
  return defineOp<typeof CELL_ATTRS>({
    name,
    attrs,
    outputs: () => stateCount + +isSequence,
    infer(
      c,
      { direction, linear_before_reset: hasResetBias }: Partial<AttributeValues<typeof SEQUENCE_ATTRS>>,
    ) {
      const input = c.withRank(c.input(0), isSequence ? 3 : 2);
      const batch = c.dim(input, 0), features = c.dim(input, -1);
      const directions = isSequence ? [direction === "bidirectional" ? 2 : 1] : [];
      const hidden = c.dim(c.input(firstWeight + 1), -1), state = [batch, ...directions, hidden];
      for (let i = 1; i <= stateCount; i++) {
        expectInput(c, i, state, "a state must match the batch and the hidden size");
      }
      const rows = hidden.mul(gateCount), biases = hasResetBias ? rows.add(hidden) : rows;
      expectInput(
        c,
        firstWeight,
        [...directions, rows, features],
        "W must match the gates and the input features",
      );
      expectInput(
        c,
        firstWeight + 1,
        [...directions, rows, hidden],
        "R must match the gates and the hidden size",
      );
      expectInput(c, firstWeight + 2, [...directions, biases], "B must match the gates");
      for (let i = 0; i < stateCount; i++) c.setOutput(i + +isSequence, state);
      if (!isSequence) return;
      expectInput(c, stateCount + 1, [batch], ONE_LENGTH);
      c.setOutput(0, [batch, ...directions, c.dim(input, 1), hidden]);
    },
    cost: (c) => computeRecurrentCost(c, c.input(0), c.inputShapes(firstWeight, firstWeight + 2)),
    example: { inputs: createExampleInputs(gateCount, stateCount, isSequence) },
  }) as Op<A>;
}

function createExampleInputs(
  gateCount: number,
  stateCount: number,
  isSequence: boolean,
): Record<string, RuleInput> {
  const directions = isSequence ? [1] : [], state = ["N", ...directions, "D"], rows = `${gateCount}*D`;
  return {
    X: isSequence ? ["N", "T", "C"] : ["N", "C"],
    H: state,
    ...stateCount > 1 && { cell: state },
    ...isSequence && { lengths: { shape: ["N"], dtype: "int32" } },
    W: [...directions, rows, "C"],
    R: [...directions, rows, "D"],
    B: [...directions, rows],
  };
}

export const RNNCell = defineRecurrentOp("RNNCell", CELL_ATTRS, 1, 1);
export const GRUCell = defineRecurrentOp("GRUCell", CELL_ATTRS, 3, 1);
export const LSTMCell = defineRecurrentOp("LSTMCell", CELL_ATTRS, 4, 2);
export const RNNSequence = defineRecurrentOp("RNNSequence", SEQUENCE_ATTRS, 1, 1);
export const GRUSequence = defineRecurrentOp("GRUSequence", SEQUENCE_ATTRS, 3, 1);
export const LSTMSequence = defineRecurrentOp("LSTMSequence", SEQUENCE_ATTRS, 4, 2);

/** The most probable classes of `[T, N, C]`, padded to `[N, T, 1, 1]`. */
export const CTCGreedyDecoder = defineOp({
  name: "CTCGreedyDecoder",
  infer(c) {
    const { batch, steps } = splitSequence(c, c.input(0), false);
    expectInput(c, 1, [steps, batch], "sequence_mask must match the steps and the batch");
    c.setOutput(0, [batch, steps, 1, 1]);
  },
  example: { inputs: { data: ["T", "N", "C"], sequence_mask: ["T", "N"] } },
});

/** The most probable classes of `[N, T, C]`, padded, and their lengths. */
export const CTCGreedyDecoderSeqLen = defineOp({
  name: "CTCGreedyDecoderSeqLen",
  attrs: { classes_index_type: openvinoType("i32"), sequence_length_type: openvinoType("i32") },
  outputs: () => 2,
  infer(c, attrs) {
    const { batch, steps } = splitSequence(c, c.input(0), true);
    expectInput(c, 1, [batch], ONE_LENGTH);
    c.setOutput(0, [batch, steps], attrs.classes_index_type);
    c.setOutput(1, [batch], attrs.sequence_length_type);
  },
  example: { inputs: { data: ["N", "T", "C"], sequence_length: { shape: ["N"], dtype: "int32" } } },
});

export const CTCLoss = defineOp({
  name: "CTCLoss",
  infer(c) {
    const { batch, steps } = splitSequence(c, c.input(0), true);
    for (const i of [1, 3]) expectInput(c, i, [batch], ONE_LENGTH);
    expectInput(c, 2, [batch, steps], "the labels must match the batch and the steps");
    c.setOutput(0, [batch]);
  },
  example: {
    inputs: { logits: ["N", "T", "C"], logit_length: ["N"], labels: ["N", "T"], label_length: ["N"] },
  },
});
