/** Activations, and the sums and gates that are fused with them. */

import { defineOp, type InferenceContext, type Shape } from "../../../lib/rule/mod.ts";
import { defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { getNamedInputs, withChannelVectors } from "../../common/nn/normalization.ts";
import { addConstraints, expectShape, requirePositive } from "./operands.ts";

/** Input 0, with an element of the optional bias in input 1 for each index of its last axis. */
const addBias = (c: InferenceContext): Shape =>
  withChannelVectors(c, c.withRankAtLeast(c.input(0), 1), -1, getNamedInputs(c, 1, "bias"));

/** The shape of one of the two halves of the last axis. */
const halveLastAxis = (c: InferenceContext, x: Shape): Shape =>
  c.replaceDim(x, -1, c.divide(c.dim(x, -1), 2, "input axis -1 must be even"));

export const Gelu = defineSameShapeOp("Gelu");
export const QuickGelu = defineSameShapeOp("QuickGelu");
export const ScaledSiLU = addConstraints(
  defineSameShapeOp("ScaledSiLU"),
  (c) => expectShape(c, 1, "scale", []),
);
/** Gelu in int8. */
export const QOrderedGelu = { ...defineSameShapeOp("QOrderedGelu"), requiredInputs: [0, 1, 2] };
/** Softmax after a bias that broadcasts. */
export const BiasSoftmax = { ...defineSameShapeOp("BiasSoftmax"), requiredInputs: [0, 1] };
/** Adds a second input, scaled by a gate for each row. */
export const GatedAdd = defineOp({
  name: "GatedAdd",
  requiredInputs: [0, 1, 2],
  infer(c) {
    const { dims } = c.withRankAtLeast(c.input(0), 1);
    c.setOutput(0, c.input(0));
    if (!dims) return;
    requirePositive(c, { "the last axis of X": dims.at(-1) });
    expectShape(c, 1, "Y", dims);
    const gateWidth = c.hasInput(3) ? c.withRank(c.input(3), 2).dims[0]! : 1;
    expectShape(c, 2, "gate", [...dims.slice(0, -1), gateWidth]);
    expectShape(c, 3, "gate_weight", [gateWidth, 1]);
  },
});

export const BiasGelu = defineOp({
  name: "BiasGelu",
  requiredInputs: [0, 1],
  infer: (c) => c.setOutput(0, addBias(c)),
  example: { inputs: { X: ["B", "T", "D"], bias: ["D"] } },
});

/** Gelu by way of tanh, after an optional bias. */
export const FastGelu = { ...BiasGelu, name: "FastGelu", requiredInputs: [0] };
/** Adds a bias and a skip connection. */
export const BiasAdd = { ...BiasGelu, name: "BiasAdd", requiredInputs: [0, 1, 2] };

/** Adds a bias, and multiplies one half of the last axis by the Gelu of the other. */
export const BiasSplitGelu = defineOp({
  name: "BiasSplitGelu",
  requiredInputs: [0, 1],
  infer: (c) => c.setOutput(0, halveLastAxis(c, addBias(c))),
  example: { inputs: { X: ["B", "T", "2D"], bias: ["2D"] } },
});

/** A gated activation of two inputs, or of the two halves of one. */
export const SwiGLU = defineOp({
  name: "SwiGLU",
  infer: (c) =>
    c.setOutput(0, c.hasInput(1) ? c.merge(c.input(0), c.input(1)) : halveLastAxis(c, c.input(0))),
  example: { inputs: { gate: ["B", "T", "2D"] } },
});

/** Dropout after a bias, and optionally its mask. */
export const BiasDropout = defineOp({
  name: "BiasDropout",
  requiredInputs: [0, 1],
  infer(c) {
    c.setOutput(0, c.input(0));
    c.setOutput(1, c.input(0), "bool");
  },
});

/** Dropout whose mask has one bit for each element. */
export const BitmaskDropout = defineOp({
  name: "BitmaskDropout",
  infer(c) {
    c.setOutput(0, c.input(0));
    c.setOutput(1, [c.numElements(c.input(0)).ceilDiv(32)], "uint32");
  },
  example: { inputs: { data: ["N", "C"] }, outputs: 2 },
});

/** The same after a bias. */
export const BitmaskBiasDropout = { ...BitmaskDropout, name: "BitmaskBiasDropout", requiredInputs: [0, 1] };
