/** Fills, ranges and one-hot codes: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  and,
  defineOp,
  Dim,
  dtype,
  ge,
  gt,
  type InferenceContext,
  int,
  le,
  lt,
  type NoAttributes,
  type Op,
  or,
} from "../../../lib/rule/mod.ts";
import { broadcastPair } from "../../common/shape/broadcast.ts";
import { castElement } from "../../common/constant_folding/cast.ts";
import { getOnlyElement, readRange, setFilled, setRange } from "../../common/shape/fill.ts";
import { createComparisonEvaluator, toCondition } from "../../common/constant_folding/logic.ts";
import { readScalarDim, requireScalars } from "../shared/operands.ts";
import { readVectorLength } from "../../common/shape/operands.ts";
import { computeStackShape } from "../../common/shape/concat.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";

/** A tensor of a given shape that repeats one value. */
export const Fill = defineOp({
  name: "Fill",
  example: { inputs: { dims: { values: ["N", "C"] }, value: [] } },
  infer: (c) => setFilled(c, c.shapeFromTensor(0), getOnlyElement(c, 1), c.dtype(1)),
});

/** A tensor of a given shape, with any elements. */
export const Empty = defineOp({
  name: "Empty",
  attrs: { dtype: dtype("float32") },
  example: { inputs: { shape: { values: ["N", "C"] } } },
  infer: (c, { dtype }) => c.setOutput(0, c.shapeFromTensor(0), dtype),
});

const defineFillLikeOp = (name: string, value: number): Op<NoAttributes> =>
  defineOp({
    name,
    infer(c) {
      const { shape, dtype } = c.info(0);
      setFilled(c, shape, dtype && castElement(c, Dim.of(value), dtype), dtype);
    },
  });

export const ZerosLike = defineFillLikeOp("ZerosLike", 0);
export const OnesLike = defineFillLikeOp("OnesLike", 1);

const RANGE_INPUTS = { start: 0, limit: 1, delta: 2 };

/** TensorFlow rejects a `delta` that points away from `limit`, where other frameworks return an empty range. */
function requireStepTowardLimit(c: InferenceContext): void {
  const { start: from, limit: to, delta } = readRange(c, RANGE_INPUTS);
  const reason = "a range's step must lead from its start to its limit";
  if (from instanceof Dim && to instanceof Dim && delta instanceof Dim) {
    const isTowardLimit = or(and(gt(delta, 0), le(from, to)), and(lt(delta, 0), ge(from, to)));
    return c.require(isTowardLimit, reason, [from, to, delta]);
  }
  const isOrdered = typeof delta === "number" &&
    createComparisonEvaluator(delta > 0 ? "<=" : ">=")(c, [from, to], c.dtype(0));
  if (isOrdered instanceof Dim) c.require(toCondition(c, isOrdered), reason);
}

export const Range = defineOp({
  name: "Range",
  example: { inputs: { start: { values: "a" }, limit: { values: "b" }, delta: { values: "s" } } },
  infer(c) {
    requireStepTowardLimit(c);
    setRange(c, readRange(c, RANGE_INPUTS), c.dtype(0));
  },
});

/** A given number of evenly spaced floats. */
export const LinSpace = defineOp({
  name: "LinSpace",
  example: { inputs: { start: [], stop: [], num: { values: "N" } } },
  infer(c) {
    requireScalars(c, 0, 2);
    const length = readScalarDim(c, 2);
    requireAtLeast(c, length, 1, "there must be at least one point", { operand: "num" });
    c.setOutput(0, [length]);
  },
});

export const OneHot = defineOp({
  name: "OneHot",
  attrs: { axis: int(-1) },
  example: {
    inputs: { indices: { shape: ["N", "L"], dtype: "int32" }, depth: { values: "D" }, on: [], off: [] },
  },
  infer(c, { axis }) {
    if (axis < -1) c.fail(`axis ${axis} is out of range: only -1 counts from the end`);
    requireScalars(c, 2, 4);
    c.setOutput(0, computeStackShape(c, c.input(0), readScalarDim(c, 1), axis), c.dtype(2) ?? null);
  },
});

/** The shape that two shapes broadcast to. */
export const BroadcastArgs = defineOp({
  name: "BroadcastArgs",
  infer(c) {
    const [a, b] = [0, 1].map((i) => readVectorLength(c, i));
    c.setOutput(0, [c.max(a!, b!)]);
    c.setValues(0, () => broadcastPair(c, c.shapeFromTensor(0), c.shapeFromTensor(1), "s1").dims);
  },
  example: { inputs: { s0: { values: ["N", 1, 3] }, s1: { values: ["L", 3] } } },
});

/** For each of two shapes, the axes along which it is broadcast. */
export const BroadcastGradientArgs = defineOp({
  name: "BroadcastGradientArgs",
  outputs: () => 2,
  infer(c) {
    const [a, b] = [0, 1].map((i) => readVectorLength(c, i));
    const axes = { name: "axes", reason: "it is the number of axes that broadcast", max: c.max(a!, b!) };
    for (const i of [0, 1]) c.setOutput(i, [c.freshDim(axes)]);
  },
});
