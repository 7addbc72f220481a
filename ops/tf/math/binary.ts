/** Elementwise ops of several inputs: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  and,
  bool,
  type Condition,
  defineOp,
  eq,
  type InferenceContext,
  type Op,
  or,
  Shape,
} from "../../../lib/rule/mod.ts";
import * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import { asDequantizationStep } from "../../common/builders/quantization.ts";
import {
  BROADCAST_EXAMPLE,
  broadcastInputs,
  defineBroadcastOp,
  defineMatchingOp,
  defineSelectOp,
  type Elementwise,
  setElementwise,
  setSelected,
  setSelectedRows,
} from "../../common/builders/elementwise.ts";
import { mergeUnlessScalar } from "../shared/operands.ts";
import * as comparison from "../../common/builders/comparison.ts";

export const Add = defineBroadcastOp("Add", { fold: arithmetic.add });
export const AddV2 = defineBroadcastOp("AddV2", { fold: arithmetic.add });
export const Sub = asDequantizationStep("offset", defineBroadcastOp("Sub", { fold: arithmetic.subtract }));
export const Mul = asDequantizationStep("scale", defineBroadcastOp("Mul", { fold: arithmetic.multiply }));
/** `a / b`, which truncates integers. */
export const Div = defineBroadcastOp("Div", { fold: arithmetic.divide });
export const RealDiv = defineBroadcastOp("RealDiv", { fold: arithmetic.divide });
export const FloorDiv = defineBroadcastOp("FloorDiv", { fold: arithmetic.floorDivide });
export const TruncateDiv = defineBroadcastOp("TruncateDiv", { fold: arithmetic.truncateDivide });
/** The remainder, with the divisor's sign. */
export const FloorMod = defineBroadcastOp("FloorMod", { fold: arithmetic.floorModulo });
/** The remainder, with the dividend's sign. */
export const TruncateMod = defineBroadcastOp("TruncateMod", { fold: arithmetic.truncateModulo });
export const Mod = defineBroadcastOp("Mod", { fold: arithmetic.truncateModulo });
export const Pow = defineBroadcastOp("Pow", { fold: arithmetic.power });
export const Minimum = defineBroadcastOp("Minimum", { fold: arithmetic.minimum });
export const Maximum = defineBroadcastOp("Maximum", { fold: arithmetic.maximum });
export const SquaredDifference = defineBroadcastOp("SquaredDifference", {
  fold: arithmetic.squaredDifference,
});
export const BitwiseAnd = defineBroadcastOp("BitwiseAnd", { fold: arithmetic.bitwiseAnd });
export const BitwiseOr = defineBroadcastOp("BitwiseOr", { fold: arithmetic.bitwiseOr });
export const BitwiseXor = defineBroadcastOp("BitwiseXor", { fold: arithmetic.bitwiseXor });
export const LeftShift = defineBroadcastOp("LeftShift", { fold: arithmetic.shiftLeft });
export const RightShift = defineBroadcastOp("RightShift", { fold: arithmetic.shiftRight });
export const Less = defineBroadcastOp("Less", comparison.LESS);
export const LessEqual = defineBroadcastOp("LessEqual", comparison.LESS_EQUAL);
export const Greater = defineBroadcastOp("Greater", comparison.GREATER);
export const GreaterEqual = defineBroadcastOp("GreaterEqual", comparison.GREATER_EQUAL);
export const LogicalAnd = defineBroadcastOp("LogicalAnd", comparison.AND);
export const LogicalOr = defineBroadcastOp("LogicalOr", comparison.OR);

// The values of these are not folded.
export const DivNoNan = defineBroadcastOp("DivNoNan");
export const MulNoNan = defineBroadcastOp("MulNoNan");
export const Xdivy = defineBroadcastOp("Xdivy");
export const Xlogy = defineBroadcastOp("Xlogy");
export const Xlog1py = defineBroadcastOp("Xlog1py");
export const Atan2 = defineBroadcastOp("Atan2");
export const NextAfter = defineBroadcastOp("NextAfter");
export const Igamma = defineBroadcastOp("Igamma");
export const Igammac = defineBroadcastOp("Igammac");
export const Polygamma = defineBroadcastOp("Polygamma");
export const Zeta = defineBroadcastOp("Zeta");

// The sum of inputs of one shape.
export const AddN = defineMatchingOp("AddN", { fold: arithmetic.add });
export const AccumulateNV2 = defineMatchingOp("AccumulateNV2", { fold: arithmetic.add });

export const ApproximateEqual = defineMatchingOp("ApproximateEqual", { dtype: "bool" });

// The gradients of unary ops.
export const ReluGrad = defineMatchingOp("ReluGrad");
export const Relu6Grad = defineMatchingOp("Relu6Grad");
export const LeakyReluGrad = defineMatchingOp("LeakyReluGrad");
export const EluGrad = defineMatchingOp("EluGrad");
export const SeluGrad = defineMatchingOp("SeluGrad");
export const SoftplusGrad = defineMatchingOp("SoftplusGrad");
export const SoftsignGrad = defineMatchingOp("SoftsignGrad");
export const SigmoidGrad = defineMatchingOp("SigmoidGrad");
export const TanhGrad = defineMatchingOp("TanhGrad");
export const SqrtGrad = defineMatchingOp("SqrtGrad");
export const RsqrtGrad = defineMatchingOp("RsqrtGrad");
export const ReciprocalGrad = defineMatchingOp("ReciprocalGrad");
export const InvGrad = defineMatchingOp("InvGrad");

/** The condition that the two inputs broadcast. */
function createBroadcastCondition(c: InferenceContext): Condition | undefined {
  const a = c.input(0).dims, b = c.input(1).dims;
  if (!a || !b) return undefined;
  return and(...a.map((size, axis) => {
    const other = b[axis + b.length - a.length];
    return !other || or(eq(size, other), eq(size, 1), eq(other, 1));
  }));
}

const EQUALITY = { incompatible_shape_error: bool(true) };

/** Without `incompatible_shape_error`, inputs that do not broadcast give one boolean. */
const defineEqualityOp = (name: string, kind: Elementwise): Op<typeof EQUALITY> =>
  defineOp({
    name,
    attrs: EQUALITY,
    example: BROADCAST_EXAMPLE,
    infer(c, { incompatible_shape_error }) {
      const condition = incompatible_shape_error || createBroadcastCondition(c);
      const broadcasts = condition && c.decide(condition);
      if (broadcasts) setElementwise(c, broadcastInputs(c), kind);
      else c.setOutput(0, broadcasts === false ? Shape.SCALAR : Shape.UNKNOWN, "bool");
    },
  });

export const Equal = defineEqualityOp("Equal", comparison.EQUAL);
export const NotEqual = defineEqualityOp("NotEqual", comparison.NOT_EQUAL);

/** `x` where a condition is true, else `y`; all three broadcast. */
export const SelectV2 = defineSelectOp("SelectV2");

/** One of two tensors of one shape, selected whole, by row or by element, as the condition's rank says. */
export const Select = defineOp({
  name: "Select",
  example: { inputs: { condition: { shape: ["N"], dtype: "bool" }, x: ["N", "C"], y: ["N", "C"] } },
  infer(c) {
    const condition = c.input(0), shape = c.merge(c.input(1), c.input(2), "both choices must have one shape");
    if (condition.rank === 1) setSelectedRows(c, c.withRankAtLeast(shape, 1));
    else setSelected(c, condition.rank ? c.merge(shape, condition) : shape);
  },
});

const clip: arithmetic.ElementEvaluator = (c, [x, low, high], dtype) =>
  arithmetic.maximum(c, [arithmetic.minimum(c, [x, high], dtype), low], dtype);

/** Keeps elements between two bounds, each a scalar or of the input's shape. */
export const ClipByValue = defineOp({
  name: "ClipByValue",
  infer(c) {
    const bounds = c.inputShapes(1).filter(({ rank }) => rank);
    setElementwise(c, bounds.reduce((a, b) => c.merge(a, b), c.input(0)), { fold: clip });
  },
});

/** The regularized incomplete beta function, of scalars and tensors of one shape. */
export const Betainc = defineOp({
  name: "Betainc",
  infer: (c) => c.setOutput(0, mergeUnlessScalar(c, c.inputShapes())),
  example: { inputs: { a: [], b: ["N", "C"], x: ["N", "C"] } },
});
