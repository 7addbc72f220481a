/** Branches and loops: https://onnx.ai/onnx/operators/onnx__If.html, onnx__Loop.html and onnx__Scan.html */

import {
  defineOp,
  type Dim,
  ge,
  getDeclaredInput,
  type InferenceContext,
  int,
  ints,
  Shape,
  type Subgraph,
  subgraph,
  TensorInfo,
} from "../../../../lib/rule/mod.ts";
import { runIf } from "../../../common/control_flow/branch.ts";
import { requireOneElement } from "../../../common/shape/fill.ts";
import { markStackedPositions, runLoop } from "../../../common/control_flow/loop.ts";
import { insertAxis, mergeAxes, removeAxis, runScan } from "../../../common/control_flow/scan.ts";

/** Exporters write a trip count of at least this for an unbounded loop. */
const NO_LIMIT = 2n ** 62n;
const TRUE = TensorInfo.constant(true);

const getInputsFrom = (c: InferenceContext, start: number): TensorInfo[] =>
  c.inputs.slice(start).map((_, i) => c.info(start + i));

function requireInputs(c: InferenceContext, { inputs: { length } }: Subgraph, count: number): void {
  if (length !== count) c.fail(`its body must take ${count} inputs, but takes ${length}`);
}

export const If = defineOp({
  name: "If",
  controlFlow: "branch",
  attrs: { then_branch: subgraph(), else_branch: subgraph() },
  outputs: ({ then_branch }) => then_branch.outputs.length,
  infer(c, { then_branch, else_branch }) {
    requireOneElement(c, 0);
    runIf(c, { selector: c.info(0), branches: [then_branch, else_branch], inputs: [] });
  },
});

function readMaxTripCount(c: InferenceContext): Dim | undefined {
  if (!c.hasInput(0)) return undefined;
  const limit = c.scalarDim(0), reason = "it is a loop's trip count, read from a tensor's values";
  if (!limit) return c.freshDim({ name: "trips", reason });
  return limit.isConstant && limit.constantTerm >= NO_LIMIT ? undefined : c.max(limit, 0);
}

/** Runs a subgraph up to a number of times, while a condition holds. */
export const Loop = defineOp({
  name: "Loop",
  requiredInputs: (opset) => opset < 11 ? [2] : [],
  controlFlow: "loop",
  attrs: { body: subgraph() },
  outputs: ({ body }) => body.outputs.length - 1,
  infer(c, { body }) {
    for (const i of [0, 1]) if (c.hasInput(i)) requireOneElement(c, i);
    const initial = getInputsFrom(c, 2);
    requireInputs(c, body, initial.length + 2);
    // onnxruntime passes the counter and the condition as vectors if the body declares them so.
    const [counter, flag] = [0, 1].map((i) => Shape.of(getDeclaredInput(body, i)?.shape.rank ? [1] : []));
    const condition = TRUE.reshaped(flag!);
    const { count, state, slices, computeStackedValues } = runLoop(c, {
      body,
      state: initial,
      limit: readMaxTripCount(c),
      flag: c.inputs[1] ?? TRUE,
      inputs: (state, iteration) => [new TensorInfo("int64", counter!, [iteration]), condition, ...state],
    });
    state.forEach((info, i) => c.setInfo(i, info));
    slices.forEach((slice, i) => {
      const { dtype, shape } = slice;
      const isKnown = shape.rank === 0 ||
        c.presume(ge(count, 1), "runtimes disagree on the stacked outputs of a loop that never runs");
      c.setOutput(state.length + i, isKnown ? c.concatenate([count], shape) : Shape.UNKNOWN, dtype ?? null);
      markStackedPositions(c, state.length + i, slice);
      c.setValues(state.length + i, () => computeStackedValues(i));
    });
  },
});

/** Runs a subgraph on each slice of some tensors. Before opset 9 it does so for each item of a batch. */
export const Scan = defineOp({
  name: "Scan",
  requiredInputs: (opset) => opset < 9 ? [1] : [0],
  controlFlow: "loop",
  attrs: { body: subgraph(), num_scan_inputs: int(), scan_input_axes: ints([]), scan_output_axes: ints([]) },
  outputs: ({ body }) => body.outputs.length,
  infer(c, { body, num_scan_inputs, scan_input_axes: inputAxes, scan_output_axes: outputAxes }) {
    const isBatched = c.opset < 9, operands = getInputsFrom(c, isBatched ? 1 : 0);
    if (num_scan_inputs < 1 || num_scan_inputs > operands.length) {
      c.fail(`num_scan_inputs must be from 1 to ${operands.length}, but is ${num_scan_inputs}`);
    }
    requireInputs(c, body, operands.length);
    const batch = isBatched && mergeAxes(c, operands, [], "the inputs must match on the batch axis 0");
    const inputs = batch ? operands.map((info) => removeAxis(c, info, 0)) : operands;
    const state = inputs.slice(0, -num_scan_inputs), scanned = inputs.slice(-num_scan_inputs);
    runScan(c, { body, state, scanned, inputAxes, outputAxes })
      .forEach((info, i) => c.setInfo(i, batch ? insertAxis(c, info, 0, batch) : info));
  },
});
