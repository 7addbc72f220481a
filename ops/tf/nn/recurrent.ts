/** Fused recurrent cells: https://www.tensorflow.org/api_docs/python/tf/raw_ops/BlockLSTM */

import { bool, defineOp, type Dim, type InferenceContext, type Op } from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { computeRecurrentCost } from "../../common/nn/recurrent.ts";

const LSTM_ATTRS = { use_peephole: bool(false) };
const WEIGHTS = "the weights must fit the input and the state";

/** The number of cells of the state in input `i`, which must have a row for each sample. */
function getCellCount(c: InferenceContext, i: number, batch: Dim): Dim {
  const state = c.withRank(c.input(i), 2);
  c.merge(batch, state.dims[0]!, `axis 0 of the state (input ${i}) must equal the batch size`);
  return state.dims[1]!;
}

/** An LSTM's step or, with `sequence`, all its steps, whose number comes first among the inputs. */
function defineLstm(name: string, sequence: boolean): Op<typeof LSTM_ATTRS> {
  const xIndex = +sequence, state = ["N", "H"], x = sequence ? ["T", "N", "D"] : ["N", "D"];
  return defineOp({
    name,
    attrs: LSTM_ATTRS,
    outputs: () => 7,
    infer(c, { use_peephole }) {
      const input = c.withRank(c.input(xIndex), x.length),
        batch = c.dim(input, -2),
        cells = getCellCount(c, xIndex + 1, batch);
      expectInput(c, xIndex + 2, [batch, cells], "the two states must match");
      expectInput(c, xIndex + 3, [c.dim(input, -1).add(cells), cells.mul(4)], WEIGHTS);
      for (const i of use_peephole ? [4, 5, 6] : []) expectInput(c, xIndex + i, [cells], WEIGHTS);
      expectInput(c, xIndex + 7, [cells.mul(4)], WEIGHTS);
      if (sequence) c.requireElements(0, 0, c.dim(input, 0), "a sequence cannot be longer than the input");
      for (let i = 0; i < 7; i++) c.setOutput(i, c.replaceDim(input, -1, cells), c.dtype(xIndex) ?? null);
    },
    cost: (c) => computeRecurrentCost(c, c.output(0), [c.input(xIndex + 3)]),
    example: {
      inputs: { ...sequence && { seq_len_max: [] }, x, cs_prev: state, h_prev: state, w: ["D + H", "4H"] },
    },
  });
}

/** One step of an LSTM: its gates, its cell and its output. */
export const LSTMBlockCell = defineLstm("LSTMBlockCell", false);
export const BlockLSTM = defineLstm("BlockLSTM", true);
/** `BlockLSTM` with its gates in another order. */
export const BlockLSTMV2 = defineLstm("BlockLSTMV2", true);

/** One step of a GRU: its gates, its candidate and its output. */
export const GRUBlockCell = defineOp({
  name: "GRUBlockCell",
  outputs: () => 4,
  infer(c) {
    const [batch, features] = c.withRank(c.input(0), 2).dims as [Dim, Dim], cells = getCellCount(c, 1, batch);
    [cells.mul(2), cells].forEach((columns, i) => {
      expectInput(c, 2 + i, [features.add(cells), columns], WEIGHTS);
      expectInput(c, 4 + i, [columns], WEIGHTS);
    });
    for (let i = 0; i < 4; i++) c.setOutput(i, [batch, cells]);
  },
  cost: (c) => computeRecurrentCost(c, c.output(0), c.inputShapes(2, 4)),
  example: { inputs: { x: ["N", "D"], h_prev: ["N", "H"], w_ru: ["D + H", "2H"], w_c: ["D + H", "H"] } },
});
