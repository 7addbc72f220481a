/** Layers that carry a state from one call to the next. */

import {
  bool,
  count,
  defineOp,
  type Dim,
  type InferenceContext,
  int,
  optional,
  size,
} from "../../../lib/rule/mod.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";
import { computeRecurrentCost } from "../../common/nn/recurrent.ts";
import { inferRecurrent, RECURRENT_ATTRS } from "../shared/recurrent.ts";
import {
  addStateWindow,
  expectShape,
  getPackedBatchSize,
  getTokenDims,
  requirePositive,
} from "./operands.ts";
import { markScales } from "../../common/builders/quantization.ts";
import { createWindow, getWindowAxes, ONE } from "../../common/nn/window.ts";

/** A long short-term memory with quantized weights, which are transposed. */
export const DynamicQuantizeLSTM = defineOp({
  name: "DynamicQuantizeLSTM",
  requiredInputs: [0, 1, 2, 8, 9, 10, 11],
  inputParameters: () => markScales(8, 9, 10, 11),
  attrs: RECURRENT_ATTRS,
  outputs: () => 3,
  infer(c, attrs) {
    inferRecurrent(c, attrs, 4, true);
    const [, directions, batch, hidden] = c.output(0).dims as [Dim, Dim, Dim, Dim];
    requirePositive(c, { batch_size: batch }, 0);
    for (const i of [8, 9, 10, 11]) {
      expectShape(c, i, "a scale or zero point", [directions], [directions, hidden.mul(4)]);
    }
  },
  cost: (c) => computeRecurrentCost(c, c.input(0), c.inputShapes(1, 3)),
  example: {
    inputs: { X: ["T", "B", "D"], W: [1, "D", "4H"], R: [1, "H", "4H"] },
    attrs: { hidden_size: "H" },
  },
});

/** Checks the memory of AttnLSTM and its weights, inputs 8 to 13, and returns the width of the attention. */
function checkMemory(c: InferenceContext, [directions, batch, hidden]: readonly [Dim, Dim, Dim]): Dim {
  const [, steps, depth] = getTokenDims(c, 11), scoreWidth = getTokenDims(c, 9)[2];
  const width = c.hasInput(13) ? getTokenDims(c, 13)[2] : depth;
  requirePositive(c, { "M axis 1": steps, "the attention width": width });
  expectShape(c, 8, "QW", [directions, hidden, scoreWidth]);
  expectShape(c, 9, "MW", [directions, depth, scoreWidth]);
  expectShape(c, 10, "V", [directions, scoreWidth]);
  expectShape(c, 11, "M", [batch, steps, depth]);
  expectShape(c, 12, "memory_seq_lens", [batch]);
  if (c.hasInput(12)) c.requireElements(12, 1, steps, "memory_seq_lens must not exceed M axis 1");
  expectShape(c, 13, "AW", [directions, depth.add(hidden), width]);
  return width;
}

/** An LSTM with attention over the memory input `M`. */
export const AttnLSTM = defineOp({
  name: "AttnLSTM",
  requiredInputs: [0, 1, 2],
  attrs: { hidden_size: optional(count()), direction: RECURRENT_ATTRS.direction },
  outputs: () => 3,
  infer(c, { hidden_size, direction }) {
    const [steps, batch, features] = getTokenDims(c, 0), recurrent = getTokenDims(c, 2);
    const directionCount = direction === "bidirectional" ? 2 : 1;
    const reason = "R axis 0 must equal the number of directions";
    const directions = c.withValue(recurrent[0], directionCount, reason);
    const hidden = hidden_size ?? recurrent[2], state = [directions, batch, hidden] as const;
    requirePositive(c, { sequence_length: steps, batch_size: batch, input_size: features }, 0);
    if (c.hasInput(11)) {
      expectShape(c, 1, "W", [directions, hidden.mul(4), features.add(checkMemory(c, state))]);
    }
    expectShape(c, 2, "R", [directions, hidden.mul(4), hidden]);
    expectShape(c, 3, "B", [directions, hidden.mul(8)]);
    expectShape(c, 4, "sequence_lens", [batch]);
    if (c.hasInput(4)) c.requireElements(4, 1, steps, "sequence_lens must not exceed X axis 0");
    for (const i of [5, 6]) expectShape(c, i, "an initial state", state);
    expectShape(c, 7, "P", [directions, hidden.mul(3)]);
    c.setOutput(0, [steps, ...state]);
    for (const i of [1, 2]) c.setOutput(i, state);
  },
  example: { inputs: { X: ["T", "B", "D"], W: null, R: [1, "4H", "H"] } },
});

/** The samples that a causal kernel, input 1, reads before the current one. */
const computeHistoryLength = (c: InferenceContext, dilation: Dim): Dim =>
  c.subtract(c.dim(c.input(1), -1), 1, "weight axis -1 cannot be empty").mul(dilation);

/** Requires depthwise weights, input 1, and an optional bias for a number of channels. */
function checkDepthwise(c: InferenceContext, channels: Dim, biasIndex: number, spatialRank = 1): void {
  const kernel = c.withRank(c.input(1), spatialRank + 2).dims.slice(2);
  expectShape(c, 1, "weight", [channels, 1, ...kernel]);
  expectShape(c, biasIndex, "bias", [channels]);
}

const countCausalProducts = (c: InferenceContext): Dim | undefined =>
  c.input(1).dims && c.numElements(c.subshape(c.input(1), 2)).mul(c.numElements(c.output(0)));

/** A causal depthwise convolution along one axis, and the samples that the next call needs. */
export const CausalConvWithState = defineOp({
  name: "CausalConvWithState",
  requiredInputs: [0, 1],
  attrs: {
    ndim: int(1),
    dilation: count(1),
    channels_last: bool(false),
    state_channels_last: int(-1),
    state_length: size(0),
    state_window: size(0),
    state_update_capacity: size(0),
    input_channels: size(0),
  },
  outputs: () => 2,
  infer(c, attrs) {
    const x = c.withRankAtLeast(c.input(0), 3), { channels_last, input_channels, state_length } = attrs;
    const y = input_channels.value === 0 ? x : c.replaceDim(x, -1, input_channels);
    c.setOutput(0, y);
    if (!y.dims) return c.setOutput(1, y);
    if (!channels_last) c.withRank(y, attrs.ndim + 2);
    checkDepthwise(c, channels_last ? c.numElements(y.dims.slice(2)) : y.dims[1]!, 2, attrs.ndim);
    const batch = y.dims[0]!, channels = channels_last ? y.dims.slice(2) : y.dims.slice(1, -1);
    const length = state_length.value === 0 ? computeHistoryLength(c, attrs.dilation) : state_length;
    const isLast = attrs.state_channels_last < 0 ? channels_last : attrs.state_channels_last;
    const dims = isLast ? [batch, length, ...channels] : [batch, ...channels, length];
    const state = addStateWindow(attrs.state_window, dims);
    expectShape(c, 3, "past_state", state);
    c.setOutput(1, state);
    c.setOutput(2, [batch, attrs.state_update_capacity, ...channels]);
  },
  cost: countCausalProducts,
  window(c, { ndim, dilation, channels_last }) {
    const kernel = ndim === 1 ? c.input(1).at(2) : undefined;
    return kernel && getWindowAxes([createWindow(kernel, ONE, dilation)], channels_last ? 1 : 2);
  },
  example: { inputs: { input: ["B", "C", "L"], weight: ["C", 1, "k"] }, attrs: { dilation: "d" } },
});

/** The same over the tokens of all sequences, without their padding. */
export const VarlenCausalConvWithState = defineOp({
  name: "VarlenCausalConvWithState",
  requiredInputs: [0, 1, 2, 4],
  attrs: { state_update_capacity: size(0), dilation: count(1) },
  outputs: () => 2,
  infer(c, { state_update_capacity, dilation }) {
    const [tokens, channels] = c.withRank(c.input(0), 2).dims as [Dim, Dim];
    const batch = getPackedBatchSize(c, 2, tokens);
    requireAtLeast(c, tokens, batch, "total_tokens must be at least batch_size");
    requirePositive(c, { channels }, 0);
    checkDepthwise(c, channels, 3);
    const expected = c.makeShape([batch, channels, computeHistoryLength(c, dilation)]);
    const reason = "initial_state must have shape [batch_size, channels, (kernel_size - 1) * dilation]";
    const state = c.merge(c.input(4), expected, reason, { isActualFirst: true });
    expectShape(c, 5, "capture_count", [batch]);
    c.setOutput(0, [tokens, channels]);
    c.setOutput(1, state);
    c.setOutput(2, [batch, state_update_capacity, channels]);
  },
  cost: countCausalProducts,
  // A window ends where its sequence starts, which depends on data.
  window: () => undefined,
});

/** Rebuilds a convolution's state in a given buffer, from the updates that were captured. */
export const ConvStateReplay = defineOp({
  name: "ConvStateReplay",
  requiredInputs: [0, 1, 2, 3],
  infer: (c) => c.setOutput(0, c.input(2)),
});

/** The same for a gated delta network. */
export const GatedDeltaNetStateReplay = { ...ConvStateReplay, name: "GatedDeltaNetStateReplay" };
