/** Convolutions: https://onnx.ai/onnx/operators/onnx__Conv.html */

import { count, defineOp, type Dim } from "../../../../lib/rule/mod.ts";
import { expectInput } from "../../../common/shape/constraints.ts";
import { defineConvOp } from "../../../common/nn/conv_op.ts";
import { getNamedInputs, mergeChannelVectors } from "../../../common/nn/normalization.ts";
import { createWindow, getWindowAxes, ONE } from "../../../common/nn/window.ts";
import {
  CONV_ATTRS,
  QUANTIZED_CONV,
  readConv,
  readTransposedConv,
  TRANSPOSE_ATTRS,
} from "../../shared/conv.ts";
import { createScaleInputs, requirePerChannel, requirePerTensor } from "../../shared/quantization.ts";
import { markScales } from "../../../common/builders/quantization.ts";

const x = ["N", "C", "H", "W"], w = ["K", "C", "k", "k"];
const attrs = { strides: ["s", "s"], pads: ["p", "p", "p", "p"], dilations: ["d", "d"] };

/** Convolves `[N, C, ...]` with weights `[K, C/group, ...]`. */
export const Conv = defineConvOp({
  name: "Conv",
  attrs: CONV_ATTRS,
  readOperands: readConv,
  example: { inputs: { X: x, W: w }, attrs },
});

export const ConvInteger = defineConvOp({
  name: "ConvInteger",
  inputParameters: () => markScales(2, 3),
  attrs: CONV_ATTRS,
  readOperands: (c, attrs) => readConv(c, attrs, { weights: 1 }),
  setOutputs(c, y) {
    c.setOutput(0, y, "int32");
    requirePerTensor(c, [2]);
    requirePerChannel(c, [3], y.at(1));
  },
  example: { inputs: { x, w }, attrs },
});

export const QLinearConv = defineConvOp({
  ...QUANTIZED_CONV,
  attrs: CONV_ATTRS,
  example: { inputs: { x, ...createScaleInputs("x"), w, ...createScaleInputs("w", "y") }, attrs },
});

export const DeformConv = defineConvOp({
  name: "DeformConv",
  requiredInputs: [0, 1, 2],
  attrs: { ...CONV_ATTRS, offset_group: count(1) },
  readOperands: (c, attrs) => readConv(c, attrs, { weights: 1, bias: 3 }),
  setOutputs(c, y, attrs) {
    if (y.dims) {
      const kernel = c.subshape(c.input(1), 2), taps = c.numElements(kernel).mul(attrs.offset_group);
      c.divide(c.dim(c.input(0), 1), attrs.offset_group, "X axis 1 must be a multiple of offset_group");
      const offsets = c.replaceDim(y, 1, taps.mul(y.dims.length - 2));
      c.merge(offsets, c.input(2), "there must be an offset for each element of each window");
      if (c.hasInput(4)) {
        c.merge(c.replaceDim(y, 1, taps), c.input(4), "the mask must cover each element of each window");
      }
    }
    c.setOutput(0, y);
  },
  // The offsets make the receptive field depend on the data.
  window: () => undefined,
  example: { inputs: { X: x, W: w, offset: null }, attrs },
});

/** The transpose of a convolution, with weights `[C, K/group, ...]`. */
export const ConvTranspose = defineConvOp({
  name: "ConvTranspose",
  attrs: TRANSPOSE_ATTRS,
  readOperands: readTransposedConv,
  example: { inputs: { X: x, W: ["C", "K", "k", "k"] }, attrs: { ...attrs, output_padding: ["q", "q"] } },
});

/** A causal depthwise convolution of `[B, C, L]`, and the samples that the next call needs. */
export const CausalConvWithState = defineOp({
  name: "CausalConvWithState",
  attrs: { dilation: count(1) },
  outputs: () => 2,
  infer(c, { dilation }) {
    const [batch, channels, length] = c.withRank(c.input(0), 3).dims as [Dim, Dim, Dim];
    const kernel = c.withRank(c.input(1), 3).dims[2]!;
    const merged = mergeChannelVectors(c, channels, getNamedInputs(c, 2, "bias"));
    expectInput(c, 1, [merged, 1, kernel], "weight must have one kernel for each channel");
    const state = [batch, channels, c.subtract(kernel, 1, "weight axis 2 cannot be empty").mul(dilation)];
    expectInput(c, 3, state, "the past state must fit the input and the kernel");
    c.setOutput(0, [batch, channels, length]);
    c.setOutput(1, state);
  },
  cost: (c) => c.input(1).at(2)?.mul(c.numElements(c.output(0))),
  window(c, { dilation }) {
    const kernel = c.input(1).at(2);
    return kernel && getWindowAxes([createWindow(kernel, ONE, dilation)], 2);
  },
  example: { inputs: { input: ["B", "C", "L"], weight: ["C", 1, "k"] }, attrs: { dilation: "d" } },
});
