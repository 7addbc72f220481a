/** Fused recurrent layers: https://www.tensorflow.org/mlir/tfl_ops */

import {
  bool,
  count,
  defineOp,
  type Dim,
  type InferenceContext,
  oneOf,
  type Op,
  type Shape,
  withExample,
} from "../../lib/rule/mod.ts";
import { expectInput } from "../common/shape/constraints.ts";
import { computeRecurrentCost, splitSequence } from "../common/nn/recurrent.ts";
import { divideDim } from "../common/shape/input_axes.ts";
import { OUTPUT_DTYPE } from "./shared.ts";

/** One direction of a layer: the indices of its inputs. */
interface Cell {
  /** Its weight matrices, some of which are optional. */
  readonly matrices: readonly number[];
  /** Checks its inputs, and returns its output dimension. */
  check(c: InferenceContext, batch: Dim, features: Dim): Dim;
}

const FEATURES = "the weights must have one column for each input feature";
const STATE = "the state, which is not resized with the input, must have the input's batch";

/** A simple cell, whose weights, recurrent weights, bias and state are consecutive inputs. */
const createRnnCell = (start: number): Cell => ({
  matrices: [start, start + 1],
  check(c, batch, features) {
    const units = c.dim(c.withRank(c.input(start), 2), 0);
    expectInput(c, start, [units, features], FEATURES);
    expectInput(c, start + 1, [units, units], "the recurrent weights must be square");
    expectInput(c, start + 2, [units], "the bias must have one element for each unit");
    expectInput(c, start + 3, [batch, units], STATE);
    return units;
  },
});

/** An LSTM cell: 17 weights from input `start` on, and its output state and cell state from `stateStart` on. */
const createLstmCell = (start: number, stateStart: number): Cell => ({
  matrices: [0, 1, 2, 3, 4, 5, 6, 7, 15].map((offset) => start + offset),
  check(c, batch, features) {
    // The output gate is the last of the four, and is never omitted. Diagonal recurrent weights are vectors.
    const cells = c.dim(c.withRank(c.input(start + 3), 2), 0), units = c.dim(c.input(start + 7), -1);
    for (let gate = 0; gate < 4; gate++) {
      expectInput(c, start + gate, [cells, features], FEATURES);
      expectInput(c, start + 11 + gate, [cells], "a gate's bias must have one element for each cell");
    }
    expectInput(c, start + 15, [units, cells], "the projection must map the cells to the outputs");
    [units, cells].forEach((width, i) => {
      const operand = stateStart + i;
      if (c.hasInput(operand)) {
        c.merge(c.numElements(c.input(operand)), batch.mul(width), STATE, { operand, isActualFirst: true });
      }
    });
    return units;
  },
});

const getShapes = (c: InferenceContext, indices: readonly number[]): Shape[] =>
  indices.flatMap((i) => c.inputs[i]?.shape ?? []);

const computeCost = (c: InferenceContext, matrices: readonly number[]): Dim | undefined =>
  computeRecurrentCost(c, c.input(0), getShapes(c, matrices));

/** Sets output 0 for one step of `cell` on `[batch, features]`. */
function setStepOutput(c: InferenceContext, cell: Cell): void {
  const input = c.withRankAtLeast(c.input(0), 2), batch = c.dim(input, 0);
  c.setOutput(0, [batch, cell.check(c, batch, c.dim(input, 1))]);
}

const SEQUENCE_ATTRS = { time_major: bool(false), ...OUTPUT_DTYPE };
const BIDIRECTIONAL_ATTRS = { time_major: bool(false), merge_outputs: bool(false) };

const defineSequenceOp = (name: string, cell: Cell, example: Op["example"]): Op<typeof SEQUENCE_ATTRS> =>
  defineOp({
    name,
    attrs: SEQUENCE_ATTRS,
    infer(c, { time_major, output_dtype }) {
      const input = c.withRank(c.input(0), 3), { batch, features } = splitSequence(c, input, !time_major);
      c.setOutput(0, c.replaceDim(input, 2, cell.check(c, batch, features)), output_dtype);
    },
    cost: (c) => computeCost(c, cell.matrices),
    example: example as Op<typeof SEQUENCE_ATTRS>["example"],
  });

/** Input `auxiliary` has the weights `auxiliaryMatrices`. Without them, it is the input of the backward cell. */
function defineBidirectionalOp(
  name: string,
  cells: readonly [Cell, Cell],
  auxiliary: number,
  auxiliaryMatrices: readonly number[],
  isTimeMajor: boolean,
): Op<typeof BIDIRECTIONAL_ATTRS> {
  return defineOp({
    name,
    attrs: { ...BIDIRECTIONAL_ATTRS, time_major: bool(isTimeMajor) },
    outputs: ({ merge_outputs }) => merge_outputs ? 1 : 2,
    infer(c, { time_major, merge_outputs }) {
      const input = c.withRank(c.input(0), 3), { batch, features } = splitSequence(c, input, !time_major);
      const isStacked = c.hasInput(auxiliary) && getShapes(c, auxiliaryMatrices).length === 0;
      const forward = cells[0].check(c, batch, features);
      const backward = cells[1].check(c, batch, isStacked ? c.dim(c.input(auxiliary), -1) : features);
      (merge_outputs ? [forward.add(backward)] : [forward, backward]).forEach((units, i) =>
        c.setOutput(i, c.replaceDim(input, 2, units))
      );
    },
    cost: (c) => computeCost(c, [...cells[0].matrices, ...cells[1].matrices, ...auxiliaryMatrices]),
  });
}

const RNN_CELL = createRnnCell(1), LSTM_CELL = createLstmCell(1, 18);
const RNN_WEIGHTS = { weights: ["U", "C"], recurrent_weights: ["U", "U"], bias: ["U"], state: ["N", "U"] };
const LSTM_WEIGHTS = Object.fromEntries(
  [["input", "C"], ["recurrent", "U"]].flatMap(([source, columns]) =>
    ["input", "forget", "cell", "output"].map((gate) => [`${source}_to_${gate}`, ["U", columns!]])
  ),
);

export const RNN = defineOp({
  name: "RNN",
  infer: (c) => setStepOutput(c, RNN_CELL),
  cost: (c) => computeCost(c, RNN_CELL.matrices),
  example: { inputs: { input: ["N", "C"], ...RNN_WEIGHTS } },
});

const BASIC_LSTM_INPUTS = {
  input: ["N", "C"],
  previous_output: ["N", "U"],
  weights: ["4U", "C + U"],
  bias: ["4U"],
  cell_state: ["N", "U"],
};

/** The `BASIC` kernel takes the operands of `BASIC_LSTM_INPUTS`. */
function setBasicLstmOutputs(c: InferenceContext): void {
  const [input, previous] = [0, 1].map((i) => c.withRank(c.input(i), 2));
  const batch = c.dim(input!, 0), units = c.dim(previous!, 1), depth = c.dim(input!, 1).add(units);
  for (const i of [1, 4]) expectInput(c, i, [batch, units], STATE);
  expectInput(c, 2, [units.mul(4), depth], FEATURES);
  [units, units, depth, units.mul(4)].forEach((width, i) =>
    c.setOutput(i, [batch, width], c.dtype(i % 2 ? 4 : 0) ?? null)
  );
}

export const LSTM = defineOp({
  name: "LSTM",
  attrs: {
    kernel_type: withExample(
      oneOf("FULL", "BASIC"),
      (kernel) => kernel === "BASIC" && { inputs: BASIC_LSTM_INPUTS, dropsInputs: true },
    ),
  },
  outputs: ({ kernel_type }) => kernel_type === "BASIC" ? 4 : 1,
  infer: (c, { kernel_type }) =>
    kernel_type === "BASIC" ? setBasicLstmOutputs(c) : setStepOutput(c, LSTM_CELL),
  cost: (c, { kernel_type }) => computeCost(c, kernel_type === "BASIC" ? [2] : LSTM_CELL.matrices),
  example: { inputs: { input: ["N", "C"], ...LSTM_WEIGHTS } },
});

export const UNIDIRECTIONAL_SEQUENCE_RNN = defineSequenceOp("UNIDIRECTIONAL_SEQUENCE_RNN", RNN_CELL, {
  inputs: { input: ["N", "T", "C"], ...RNN_WEIGHTS },
});
export const UNIDIRECTIONAL_SEQUENCE_LSTM = defineSequenceOp("UNIDIRECTIONAL_SEQUENCE_LSTM", LSTM_CELL, {
  inputs: { input: ["N", "T", "C"], ...LSTM_WEIGHTS },
});
export const BIDIRECTIONAL_SEQUENCE_RNN = defineBidirectionalOp(
  "BIDIRECTIONAL_SEQUENCE_RNN",
  [RNN_CELL, createRnnCell(5)],
  9,
  [10, 11],
  false,
);
export const BIDIRECTIONAL_SEQUENCE_LSTM = defineBidirectionalOp(
  "BIDIRECTIONAL_SEQUENCE_LSTM",
  [createLstmCell(1, 35), createLstmCell(18, 37)],
  39,
  [40, 41, 42, 43, 44, 45, 46, 47],
  true,
);

/** A low-rank filter over the features and over a memory of earlier steps. */
export const SVDF = defineOp({
  name: "SVDF",
  attrs: { rank: count(1) },
  infer(c, { rank }) {
    const input = c.withRankAtLeast(c.input(0), 2), batch = c.dim(input, 0);
    const timeWeights = c.withRank(c.input(2), 2), filters = c.dim(timeWeights, 0);
    const units = divideDim(c, 2, 0, rank, "the filters must be a multiple of the rank");
    expectInput(c, 1, [filters, c.dim(input, 1)], FEATURES);
    expectInput(c, 3, [units], "the bias must have one element for each unit");
    expectInput(c, 4, [batch, c.numElements(timeWeights)], STATE);
    c.setOutput(0, [batch, units]);
  },
  cost: (c) => computeCost(c, [1, 2]),
  example: {
    inputs: { input: ["N", "C"], feature_weights: ["F", "C"], time_weights: ["F", "M"] },
    attrs: { rank: "r" },
  },
});
