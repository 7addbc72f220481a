/** The shape function of ONNX's recurrent layers, in the standard and in the contrib domains. */

import {
  type AttributeValues,
  bool,
  count,
  type Dim,
  type InferenceContext,
  type Operand,
  optional,
  withExample,
} from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { DIRECTION, splitSequence } from "../../common/nn/recurrent.ts";

export const RECURRENT_ATTRS = {
  hidden_size: optional(count()),
  direction: DIRECTION,
  layout: withExample(
    bool(false),
    (isBatchFirst) => Boolean(isBatchFirst) && { inputs: { X: ["B", "T", "D"] } },
  ),
};

/** Checks the inputs of a layer with `gates` gates and sets its outputs. Weights may be `transposed`. */
export function inferRecurrent(
  c: InferenceContext,
  { hidden_size, direction, layout: batchFirst }: AttributeValues<typeof RECURRENT_ATTRS>,
  gates: number,
  transposed = false,
): void {
  const { steps, batch, features } = splitSequence(c, c.input(0), batchFirst);
  const directions = direction === "bidirectional" ? 2 : 1;
  const hidden = hidden_size ?? c.dim(c.withRank(c.input(2), 3), transposed ? 1 : 2),
    rows = hidden.mul(gates);
  const getWeightDims = (columns: Dim): Operand[] =>
    transposed ? [directions, columns, rows] : [directions, rows, columns];
  const state = batchFirst ? [batch, directions, hidden] : [directions, batch, hidden];

  expectInput(c, 1, getWeightDims(features), "W must fit the input and the hidden size");
  expectInput(c, 2, getWeightDims(hidden), "R must fit the hidden size");
  expectInput(c, 3, [directions, rows.mul(2)], "B must fit the hidden size");
  expectInput(c, 4, [batch], "sequence_lens must have shape [batch_size]");
  for (const i of [5, 6]) expectInput(c, i, state, "an initial state must fit the batch and the hidden size");
  expectInput(c, 7, [directions, hidden.mul(3)], "P must fit the hidden size");
  if (c.hasInput(4)) c.requireElements(4, 0, steps, "a sequence cannot be longer than the input");

  c.setOutput(0, batchFirst ? [batch, steps, directions, hidden] : [steps, directions, batch, hidden]);
  for (let i = 1; i < c.outputs.length; i++) c.setOutput(i, state);
}
