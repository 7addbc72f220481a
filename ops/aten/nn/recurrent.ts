/** Recurrent layers: https://docs.pytorch.org/docs/stable/nn.html#recurrent-layers */

import {
  bool,
  count,
  type Dim,
  type InferenceContext,
  type NoAttributes,
  type Op,
  withExample,
} from "../../../lib/rule/mod.ts";
import { addReverseDirection, computeRecurrentCost, splitSequence } from "../../common/nn/recurrent.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import { defineAtenOp } from "../shared/define.ts";
import { requireRank, requireShape } from "../shared/operands.ts";

const LAYERS = {
  has_biases: bool(true),
  num_layers: count(1),
  bidirectional: withExample(
    bool(false),
    (isBidirectional, example) => Boolean(isBidirectional) && addReverseDirection(example),
  ),
  batch_first: withExample(
    bool(false),
    (isBatchFirst) => Boolean(isBatchFirst) && { inputs: { input: ["N", "T", "C"] } },
  ),
};

function computeWeightCost(c: InferenceContext, firstWeight: number): Dim | undefined {
  const matrices = c.inputs.slice(firstWeight).flatMap((input) => input?.shape.rank === 2 ? input.shape : []);
  return computeRecurrentCost(c, c.input(0), matrices);
}

const INPUT_SIZE_REASON = "the input's last axis must equal input_size";

/** The inputs are the sequence, `stateCount` initial states, and the weights of each layer and direction. */
const defineRecurrentOp = (names: string, stateCount: number, gateCount: number): Op<typeof LAYERS> =>
  defineAtenOp({
    names,
    operands: "input|data, hx, params",
    attrs: LAYERS,
    outputs: () => 1 + stateCount,
    example: {
      inputs: {
        input: ["T", "N", "C"],
        h_0: [1, "N", "H"],
        ...stateCount > 1 && { c_0: [1, "N", "H"] },
        weight_ih: [`${gateCount}*H`, "C"],
        weight_hh: [`${gateCount}*H`, "H"],
      },
    },
    infer(c, { num_layers, bidirectional, batch_first }) {
      const directionCount = bidirectional ? 2 : 1, width = requireRank(c, stateCount + 2, 2)[1]!;
      const [gates, features] = requireRank(c, stateCount + 1, 2), dims = requireRank(c, 0, 2, 3);
      expectDim(c, 0, -1, features!, INPUT_SIZE_REASON);
      // A packed sequence has one axis for all of its steps.
      const batch = dims.length === 2
        ? c.dim(c.input(1), 1)
        : splitSequence(c, c.input(0), batch_first).batch;
      c.setOutput(0, dims.with(-1, width.mul(directionCount)));
      for (let i = 1; i <= stateCount; i++) {
        const shape = [num_layers.mul(directionCount), batch, i === 1 ? width : gates!.floorDiv(gateCount)];
        requireShape(c, i, shape, "hx");
        c.setOutput(i, shape);
      }
    },
    cost: (c) => computeWeightCost(c, stateCount + 1),
  });

export const lstm = defineRecurrentOp("lstm", 2, 4);
export const gru = defineRecurrentOp("gru", 1, 3);
export const rnn_tanh = defineRecurrentOp("rnn_tanh rnn_relu", 1, 1);

const defineCellOp = (names: string, stateCount: number): Op<NoAttributes> =>
  defineAtenOp({
    names,
    operands: "input, hx, w_ih, w_hh, b_ih, b_hh",
    outputs: () => stateCount,
    infer(c) {
      const [batch] = requireRank(c, 0, 2), shape = [batch!, requireRank(c, stateCount + 2, 2)[1]!];
      expectDim(c, 0, 1, requireRank(c, stateCount + 1, 2)[1]!, INPUT_SIZE_REASON);
      for (let i = 0; i < stateCount; i++) {
        requireShape(c, i + 1, shape, "hx");
        c.setOutput(i, shape);
      }
    },
    cost: (c) => computeWeightCost(c, stateCount + 1),
  });

export const lstm_cell = defineCellOp("lstm_cell", 2);
export const gru_cell = defineCellOp("gru_cell rnn_tanh_cell rnn_relu_cell", 1);
