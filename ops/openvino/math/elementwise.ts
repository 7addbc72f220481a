/** OpenVINO's elementwise ops: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets/broadcast-rules.html */

import {
  type AttributeValues,
  bool,
  defineOp,
  Dim,
  type Element,
  float,
  type InferenceContext,
  int,
  isFloat,
  mapExampleShapes,
  oneOf,
  type Op,
  optional,
  type Shape,
  withExample,
} from "../../../lib/rule/mod.ts";
import {
  BROADCAST_EXAMPLE,
  broadcastInputs,
  defineIdentityOp,
  defineSameShapeOp,
  defineUnaryOp,
  type Elementwise,
  setElementwise,
  setSelected,
  setSelectedRows,
} from "../../common/builders/elementwise.ts";
import { asDequantizationStep, markScales } from "../../common/builders/quantization.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { logicalNot } from "../../common/constant_folding/logic.ts";
import { broadcast, broadcastFromAxis, broadcastTo } from "../../common/shape/broadcast.ts";
import { mergeInputs } from "../../common/shape/operands.ts";
import * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import * as comparison from "../../common/builders/comparison.ts";

export * from "../../common/builders/unary_ops.ts";

const BROADCASTING = {
  auto_broadcast: withExample(oneOf("numpy", "none", "pdpd"), (mode, example) => {
    if (mode === "numpy") return false;
    const { inputs } = mapExampleShapes(example, () => ["N", "C"]);
    return {
      inputs: "condition" in inputs ? { ...inputs, condition: { shape: ["N", "C"], dtype: "bool" } } : inputs,
    };
  }),
  /** Under `pdpd`, the axis of the result at which the other inputs start; -1 aligns their ends. */
  auto_broadcast_axis: int(-1),
};

/** Under `pdpd` an input broadcasts one way, to consecutive axes of `target`. Returns the number of axes after them. */
function broadcastPdpd(c: InferenceContext, shape: Shape, target: Shape, axis: number): number {
  if (axis < -1) c.fail(`axis ${axis} is out of range: only -1 counts from the end`);
  return broadcastFromAxis(c, shape, target, axis === -1 ? undefined : axis);
}

function setBinary(
  c: InferenceContext,
  attrs: AttributeValues<typeof BROADCASTING>,
  kind: Elementwise,
): void {
  const first = c.input(0), second = c.input(1), { auto_broadcast: mode, auto_broadcast_axis: axis } = attrs;
  if (mode === "pdpd") setElementwise(c, first, kind, [0, broadcastPdpd(c, second, first, axis)]);
  else setElementwise(c, mode === "none" ? mergeInputs(c) : broadcastInputs(c), kind);
}

const defineBinaryOp = (name: string, kind: Elementwise): Op<typeof BROADCASTING> =>
  defineOp({
    name,
    attrs: BROADCASTING,
    example: BROADCAST_EXAMPLE,
    infer: (c, attrs) => setBinary(c, attrs, kind),
  });

const FLOAT32_MAX = 2 ** 128 - 2 ** 104, INT64_MAX = 2n ** 63n - 1n;

/** Whether input `i` is a scalar at the limit of its type, in the direction of `sign`. */
function isTypeLimit(c: InferenceContext, i: number, sign: 1 | -1): boolean {
  const [x] = c.input(i).rank === 0 && c.values(i) || [];
  if (x instanceof Dim) {
    return c.dtype(i) === "int64" && x.isConstant && BigInt(sign) * x.constantTerm >= INT64_MAX;
  }
  return typeof x === "number" && c.dtype(i) === "float32" && sign * x >= FLOAT32_MAX;
}

/** Converters write the limit of the type for an absent bound of a clip. It must not enter a formula. */
const defineExtremumOp = (
  name: string,
  fold: arithmetic.ElementEvaluator,
  sign: 1 | -1,
): Op<typeof BROADCASTING> =>
  defineOp({
    ...defineBinaryOp(name, { fold }),
    infer(c, attrs) {
      const isSymbolic = (i: number): boolean => c.values(i)?.every((x) => typeof x === "object") ?? false;
      const bounded = [0, 1].find((i) => isTypeLimit(c, 1 - i, sign) && isSymbolic(i));
      if (bounded === undefined) setBinary(c, attrs, { fold });
      else c.forward(0, bounded);
    },
  });

export const Add = defineBinaryOp("Add", { fold: arithmetic.add });
export const Subtract = asDequantizationStep(
  "offset",
  defineBinaryOp("Subtract", { fold: arithmetic.subtract }),
);
export const Multiply = asDequantizationStep(
  "scale",
  defineBinaryOp("Multiply", { fold: arithmetic.multiply }),
);
export const Power = defineBinaryOp("Power", { fold: arithmetic.power });
/** The remainder, with the dividend's sign. */
export const Mod = defineBinaryOp("Mod", { fold: arithmetic.truncateModulo });
/** The remainder, with the divisor's sign. */
export const FloorMod = defineBinaryOp("FloorMod", { fold: arithmetic.floorModulo });
export const Minimum = defineExtremumOp("Minimum", arithmetic.minimum, 1);
export const Maximum = defineExtremumOp("Maximum", arithmetic.maximum, -1);
export const SquaredDifference = defineBinaryOp("SquaredDifference", { fold: arithmetic.squaredDifference });
export const BitwiseAnd = defineBinaryOp("BitwiseAnd", { fold: arithmetic.bitwiseAnd });
export const BitwiseOr = defineBinaryOp("BitwiseOr", { fold: arithmetic.bitwiseOr });
export const BitwiseXor = defineBinaryOp("BitwiseXor", { fold: arithmetic.bitwiseXor });
export const BitwiseLeftShift = defineBinaryOp("BitwiseLeftShift", { fold: arithmetic.shiftLeft });
export const BitwiseRightShift = defineBinaryOp("BitwiseRightShift", { fold: arithmetic.shiftRight });
export const Equal = defineBinaryOp("Equal", comparison.EQUAL);
export const NotEqual = defineBinaryOp("NotEqual", comparison.NOT_EQUAL);
export const Less = defineBinaryOp("Less", comparison.LESS);
export const LessEqual = defineBinaryOp("LessEqual", comparison.LESS_EQUAL);
export const Greater = defineBinaryOp("Greater", comparison.GREATER);
export const GreaterEqual = defineBinaryOp("GreaterEqual", comparison.GREATER_EQUAL);
export const LogicalAnd = defineBinaryOp("LogicalAnd", comparison.AND);
export const LogicalOr = defineBinaryOp("LogicalOr", comparison.OR);
export const LogicalXor = defineBinaryOp("LogicalXor", comparison.NOT_EQUAL);
/** `LogicalXor` under its name in opset 1. */
export const Xor = defineBinaryOp("Xor", comparison.NOT_EQUAL);

/** `a / b`. Integers are rounded down, or without `m_pythondiv` toward 0. */
export const Divide = defineOp({
  name: "Divide",
  attrs: { ...BROADCASTING, m_pythondiv: bool(true) },
  example: BROADCAST_EXAMPLE,
  infer: (c, attrs) =>
    setBinary(c, attrs, {
      fold: attrs.m_pythondiv && !isFloat(c.dtype(0)) ? arithmetic.floorDivide : arithmetic.divide,
    }),
});

/** `then` where a condition is true, else `else`. In the `tf` format, a vector of conditions selects rows. */
export const Select = defineOp({
  name: "Select",
  attrs: { ...BROADCASTING, format: oneOf("openvino", "tf") },
  example: { inputs: { condition: { shape: ["N", 1], dtype: "bool" }, then: ["N", "C"], else: [] } },
  infer(c, { auto_broadcast: mode, auto_broadcast_axis: axis, format }) {
    const condition = c.input(0), chosen = c.input(1), other = c.input(2);
    if (mode === "none") return setSelected(c, mergeInputs(c));
    if (mode === "pdpd") {
      const shifts = c.inputShapes().map((shape, i) => i === 1 ? 0 : broadcastPdpd(c, shape, chosen, axis));
      return setSelected(c, chosen, { shifts });
    }
    const shape = broadcast(c, chosen, other);
    if (format === "tf" && condition.rank === 1 && shape.rank !== 0) setSelectedRows(c, shape);
    else setSelected(c, broadcast(c, shape, condition));
  },
});

export const Negative = defineUnaryOp("Negative", arithmetic.negate);
export const Ceiling = defineUnaryOp("Ceiling", arithmetic.ceil);
export const LogicalNot = defineUnaryOp("LogicalNot", logicalNot);

export const BitwiseNot = defineOp({
  name: "BitwiseNot",
  infer: (c) =>
    setElementwise(c, c.input(0), { fold: c.dtype(0) === "bool" ? logicalNot : arithmetic.bitwiseNot }),
});

export const Clamp = defineOp({
  name: "Clamp",
  attrs: { min: optional(float()), max: optional(float()) },
  infer(c, { min, max }) {
    const fold: arithmetic.ElementEvaluator = (c, [x], dtype) => {
      const applyBound = (evaluate: typeof fold, element: Element, bound: number): Element => {
        // Converters write the limit of the type for an absent bound.
        if (typeof element !== "number" && !(Math.abs(bound) <= Number.MAX_SAFE_INTEGER)) return element;
        const limit = !isFloat(dtype) ? Dim.of(bound) : dtype === "float64" ? bound : Math.fround(bound);
        return evaluate(c, [element, limit], dtype);
      };
      const [lower, upper] = isFloat(dtype) ? [min!, max!] : [Math.ceil(min!), Math.floor(max!)];
      return applyBound(arithmetic.minimum, applyBound(arithmetic.maximum, x, lower), upper);
    };
    setElementwise(c, c.input(0), min === undefined || max === undefined ? {} : { fold });
  },
});

export const Round = defineOp({
  name: "Round",
  attrs: { mode: oneOf("half_to_even", "half_away_from_zero") },
  infer: (c, { mode }) =>
    setElementwise(c, c.input(0), mode === "half_to_even" ? { fold: arithmetic.round } : {}),
});

/** Rounds to `levels` values between limits, which broadcast with the data. */
export const FakeQuantize = defineOp({
  name: "FakeQuantize",
  inputParameters: () => markScales(1, 2, 3, 4),
  attrs: BROADCASTING,
  infer(c, { auto_broadcast: mode, auto_broadcast_axis: axis }) {
    const [data, ...limits] = c.inputShapes(0, 5) as [Shape, ...Shape[]];
    if (mode === "none") mergeInputs(c);
    else if (mode === "numpy") broadcast(c, data, ...limits);
    else for (const limit of limits) broadcastPdpd(c, limit, data, axis);
    c.setOutput(0, data);
  },
});

/** Rounds to an 8-bit float type and back, under a scale and a shift that broadcast to the data. */
export const FakeConvert = defineOp({
  name: "FakeConvert",
  infer: (c) =>
    c.setOutput(0, broadcastTo(c, c.hasInput(2) ? c.merge(c.input(1), c.input(2)) : c.input(1), c.input(0))),
});

export const Identity = defineIdentityOp("Identity");
export const IsFinite = defineSameShapeOp("IsFinite", "bool");
export const IsInf = defineSameShapeOp("IsInf", "bool");
export const IsNaN = defineSameShapeOp("IsNaN", "bool");
export const ErfInv = defineSameShapeOp("ErfInv");
export const SoftSign = defineSameShapeOp("SoftSign");
export const HardSigmoid = defineSameShapeOp("HardSigmoid");
export const Gelu = defineSameShapeOp("Gelu");
export const HSigmoid = defineSameShapeOp("HSigmoid");
export const HSwish = defineSameShapeOp("HSwish");
export const Mish = defineSameShapeOp("Mish");
export const PRelu = defineSameShapeOp("PRelu");
export const SoftPlus = defineSameShapeOp("SoftPlus");
export const Swish = defineOp({
  name: "Swish",
  infer(c) {
    expectInput(c, 1, [], "beta must be a scalar");
    c.setOutput(0, c.input(0));
  },
});
