/** Functions of one element, and activations: https://onnx.ai/onnx/operators/ */

import { defineOp, float, type InferenceContext, int, optional } from "../../../../lib/rule/mod.ts";
import { propagatePositions } from "../../../common/constant_folding/positions.ts";
import * as arithmetic from "../../../common/constant_folding/arithmetic.ts";
import { broadcast } from "../../../common/shape/broadcast.ts";
import {
  defineIdentityOp,
  defineMatchingOp,
  defineSameShapeOp,
  defineUnaryOp,
  foldElements,
} from "../../../common/builders/elementwise.ts";
import { requireOneElement } from "../../../common/shape/fill.ts";
import { logicalNot } from "../../../common/constant_folding/logic.ts";

export * from "../../../common/builders/unary_ops.ts";

export const Neg = defineUnaryOp("Neg", arithmetic.negate);
export const Ceil = defineUnaryOp("Ceil", arithmetic.ceil);
/** Rounds to the nearest integer, and a half to the even one. */
export const Round = defineUnaryOp("Round", arithmetic.round);
export const Reciprocal = defineUnaryOp("Reciprocal", arithmetic.reciprocal);
export const Not = defineUnaryOp("Not", logicalNot);
export const BitwiseNot = defineUnaryOp("BitwiseNot", arithmetic.bitwiseNot);

export const Expm1 = defineSameShapeOp("Expm1");
export const Log1p = defineSameShapeOp("Log1p");
export const IsInf = defineSameShapeOp("IsInf", "bool");
export const IsNaN = defineSameShapeOp("IsNaN", "bool");
export const Celu = defineSameShapeOp("Celu");
export const Gelu = defineSameShapeOp("Gelu");
export const HardSigmoid = defineSameShapeOp("HardSigmoid");
export const HardSwish = defineSameShapeOp("HardSwish");
export const LeakyRelu = defineSameShapeOp("LeakyRelu");
export const Mish = defineSameShapeOp("Mish");
export const Shrink = defineSameShapeOp("Shrink");
export const Softplus = defineSameShapeOp("Softplus");
export const Softsign = defineSameShapeOp("Softsign");
export const Swish = defineSameShapeOp("Swish");
export const ThresholdedRelu = defineSameShapeOp("ThresholdedRelu");

/** Its input, which may be a sequence or an optional. */
export const Identity = defineIdentityOp("Identity");

/** `x`, times a slope where it is negative. From opset 7, runtimes broadcast the two both ways. */
export const PRelu = defineOp({
  name: "PRelu",
  requiredInputs: [0, 1],
  infer: (c) => c.setOutput(0, c.opset < 7 ? c.input(0) : broadcast(c, c.input(0), c.input(1))),
  example: { inputs: { X: ["N", "C", "H", "W"], slope: ["C", 1, 1] } },
});

/** A Swish of one input, times the other. */
export const SwiGLU = { ...defineMatchingOp("SwiGLU"), requiredInputs: [0, 1] };
/** A Gelu of one input, times the other. */
export const GeGLU = { ...defineMatchingOp("GeGLU"), requiredInputs: [0, 1] };

/** Its input, with some elements zeroed in training, and the mask of those kept. */
export const Dropout = defineOp({
  name: "Dropout",
  infer(c) {
    for (const i of [1, 2]) if (c.hasInput(i)) c.withRank(c.input(i), 0);
    c.setOutput(0, c.input(0));
    c.setOutput(1, c.input(0), c.opset < 10 ? undefined : "bool");
  },
});

/** Keeps elements between two bounds, which are attributes before opset 11. */
export const Clip = defineOp({
  name: "Clip",
  attrs: { min: optional(float()), max: optional(float()) },
  infer(c, { min, max }) {
    c.setOutput(0, c.input(0));
    for (const i of [1, 2]) if (c.hasInput(i)) requireOneElement(c, i);
    const clip: arithmetic.ElementEvaluator = (c, [x, low = min, high = max], dtype) => {
      const raised = c.hasInput(1) || min !== undefined ? arithmetic.maximum(c, [x, low], dtype) : x;
      return c.hasInput(2) || max !== undefined ? arithmetic.minimum(c, [raised, high], dtype) : raised;
    };
    if (c.info(0).hasValues) foldElements(c, clip);
    propagatePositions(c, clip);
  },
});

function keepShapeAlong(c: InferenceContext, axis: number): void {
  const shape = c.input(0);
  if (shape.dims) c.axis(axis, shape.dims);
  c.setOutput(0, shape);
}

export const Softmax = defineOp({
  name: "Softmax",
  attrs: { axis: optional(int()) },
  infer: (c, { axis }) => keepShapeAlong(c, axis ?? (c.opset < 13 ? 1 : -1)),
});

export const LogSoftmax = { ...Softmax, name: "LogSoftmax" };
export const Hardmax = { ...Softmax, name: "Hardmax" };

export const LogCumSumExp = defineOp({
  name: "LogCumSumExp",
  attrs: { axis: int(0) },
  infer: (c, { axis }) => keepShapeAlong(c, axis),
});
