/** The ops that TensorFlow.js runs and TensorFlow does not have: https://js.tensorflow.org/api/latest/ */

import { count, defineOp, Dim, dtype, oneOf, type Op } from "../../lib/rule/mod.ts";
import { defineBroadcastOp } from "../common/builders/elementwise.ts";
import { castElement } from "../common/constant_folding/cast.ts";
import { defineConvOp } from "../common/nn/conv_op.ts";
import { CHANNELS_LAST } from "../common/nn/data_layout.ts";
import { setFilled } from "../common/shape/fill.ts";
import { DepthwiseConv2dNative } from "./nn/conv.ts";

/** A rectifier whose slope below 0 is input 1. */
export const Prelu = defineBroadcastOp("Prelu");

/** `DepthwiseConv2dNative`. */
export const DepthwiseConv2d = { ...DepthwiseConv2dNative, name: "DepthwiseConv2d" };

const FILL_ATTRIBUTES = { dtype: dtype("float32") };

const defineFillOp = (name: string, value: number): Op<typeof FILL_ATTRIBUTES> =>
  defineOp({
    name,
    attrs: FILL_ATTRIBUTES,
    example: { inputs: { shape: { values: ["N", "C"] } } },
    infer: (c, { dtype }) => setFilled(c, c.shapeFromTensor(0), castElement(c, Dim.of(value), dtype), dtype),
  });

/** Zeros, in the shape that input 0 holds. */
export const Zeros = defineFillOp("Zeros", 0);
/** Ones, in the shape that input 0 holds. */
export const Ones = defineFillOp("Ones", 1);

/** A convolution along the one spatial axis of `[batch, width, channels]`. */
export const Conv1D = defineConvOp({
  name: "Conv1D",
  attrs: { stride: count(), dilation: count(1), padding: oneOf("VALID", "SAME"), data_format: oneOf("NWC") },
  example: { inputs: { x: ["N", "W", "C"], filter: ["k", "C", "K"] }, attrs: { stride: "s", dilation: "d" } },
  readOperands: (c, { stride, dilation, padding }) => ({
    input: c.input(0),
    weights: c.input(1),
    layout: CHANNELS_LAST,
    weightLayout: "*IO",
    spatialRank: 1,
    readWindows: ([kernel]) => [{ kernel: kernel!, stride, dilation, padding, ceil: false }],
  }),
});
