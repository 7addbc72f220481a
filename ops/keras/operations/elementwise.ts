/** The elementwise functions of `keras.ops`, and those that keep their input's shape: https://keras.io/api/ops/ */

import { isFloat, isInteger, type NoAttributes, type Op } from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import { broadcastInputs, setElementwise } from "../../common/builders/elementwise.ts";
import { setCast } from "../../common/constant_folding/cast.ts";
import { reinterpretBytes } from "../../common/shape/numpy.ts";
import {
  computeResultType,
  SAME_TYPE,
  TO_BOOL,
  TO_FLOAT,
  TO_INDEX,
  TO_NUMBER,
  type TypeRule,
} from "../shared/dtypes.ts";
import { defineFamily, defineOperation, OPTIONAL_DTYPE } from "../shared/operations.ts";

/** Operands of one category are folded, so that the shape arithmetic of a Keras 2 model is known. */
function defineElementwise(
  name: string,
  rule: TypeRule,
  fold?: arithmetic.ElementEvaluator,
): Op<NoAttributes> {
  return defineOperation({
    name,
    infer(c) {
      const type = computeResultType(c, rule), isSameCategory = type === "float32" ? isFloat : isInteger;
      const isFolded = (c.dtype(0) === type || c.dtype(0) === "int") &&
        c.inputs.every((info) => isSameCategory(info?.dtype));
      const shape = broadcastInputs(c);
      if (type) setElementwise(c, shape, { dtype: type, fold: isFolded ? fold : undefined });
      else c.setOutput(0, shape, null);
    },
  });
}

/** Its further inputs, such as a scale, do not affect the output shape. */
function defineSameShape(name: string, rule: TypeRule): Op<NoAttributes> {
  return defineOperation({
    name,
    infer: (c) => c.setOutput(0, c.input(0), computeResultType(c, rule, 0, 1)),
  });
}

export const Add = defineElementwise("Add", SAME_TYPE, arithmetic.add);
export const Subtract = defineElementwise("Subtract", SAME_TYPE, arithmetic.subtract);
export const Multiply = defineElementwise("Multiply", SAME_TYPE, arithmetic.multiply);
export const FloorDivide = defineElementwise("FloorDivide", SAME_TYPE, arithmetic.floorDivide);
export const Mod = defineElementwise("Mod", TO_NUMBER, arithmetic.floorModulo);
export const Maximum = defineElementwise("Maximum", SAME_TYPE, arithmetic.maximum);
export const Minimum = defineElementwise("Minimum", SAME_TYPE, arithmetic.minimum);
export const Negative = defineElementwise("Negative", SAME_TYPE, arithmetic.negate);
export const Power = defineElementwise("Power", SAME_TYPE, arithmetic.power);
export const TrueDivide = defineElementwise("TrueDivide", TO_FLOAT, arithmetic.divide);

export const UNFOLDED_BINARY_OPS = defineFamily(defineElementwise, [
  [SAME_TYPE, "Fmax Fmin Fmod Gcd Lcm"],
  [SAME_TYPE, "BitwiseAnd BitwiseOr BitwiseXor BitwiseLeftShift BitwiseRightShift LeftShift RightShift"],
  [TO_FLOAT, "Divide DivideNoNan FloatPower Ldexp Logaddexp Logaddexp2"],
  [TO_FLOAT, "Arctan2 Copysign Gammainc Heaviside Hypot Nextafter"],
  [TO_BOOL, "Equal NotEqual Greater GreaterEqual Less LessEqual Isclose"],
  [TO_BOOL, "LogicalAnd LogicalOr LogicalXor"],
  [(type) => type === "float64" ? "complex128" : "complex64", "Polar"],
]);

export const UNARY_OPS = defineFamily(defineSameShape, [
  [SAME_TYPE, "StopGradient Copy Conj Conjugate BitwiseInvert BitwiseNot NanToNum Round Sign Trunc"],
  [TO_NUMBER, "Square Clip"],
  [toReal, "Abs Absolute Real Imag"],
  [(type) => TO_FLOAT(toReal(type)), "Angle"],
  [TO_BOOL, "Isfinite Isinf Isnan Isneginf Isposinf Isreal IsIn LogicalNot Signbit"],
  [TO_INDEX, "Digitize"],
  [TO_FLOAT, "Ceil Floor Fabs Reciprocal Sqrt Rsqrt Cbrt"],
  [TO_FLOAT, "Exp Exp2 Expm1 Log Log10 Log1p Log2"],
  [TO_FLOAT, "Sin Cos Tan Arcsin Arccos Arctan Deg2rad Rad2deg"],
  [TO_FLOAT, "Sinh Cosh Tanh Arcsinh Arccosh Arctanh"],
  [TO_FLOAT, "Erf Erfc Erfinv I0 Lgamma Sinc"],
]);

export const ACTIVATION_OPS = defineFamily(defineSameShape, [
  [SAME_TYPE, "Relu Relu6"],
  [TO_FLOAT, "Celu Elu Gelu Selu Silu HardSilu LeakyRelu Softplus SparsePlus Squareplus Threshold"],
  [TO_FLOAT, "Sigmoid HardSigmoid LogSigmoid SparseSigmoid HardTanh Softsign"],
  [TO_FLOAT, "HardShrink SoftShrink TanhShrink"],
]);

/** These keep the shape, but are not elementwise. */
export const SHAPE_PRESERVING_OPS = defineFamily(defineSameShape, [
  [SAME_TYPE, "Flip Fliplr Flipud Roll Tril Triu SliceUpdate ScatterUpdate"],
  [TO_FLOAT, "Softmax LogSoftmax Sparsemax BatchNorm LayerNorm RMSNorm Normalize"],
]);

export const Cast = defineOperation({
  name: "Cast",
  attrs: OPTIONAL_DTYPE,
  infer: (c, attrs) => setCast(c, 0, attrs.dtype ?? c.dtype(0)),
});
export const ConvertToTensor = renameOp("ConvertToTensor", Cast);
export const ArrayOperation = renameOp("Array", Cast);
export const SaturateCast = defineOperation({
  name: "SaturateCast",
  attrs: OPTIONAL_DTYPE,
  infer: (c, attrs) => c.setOutput(0, c.input(0), attrs.dtype),
});
export const ZerosLike = renameOp("ZerosLike", SaturateCast);
export const OnesLike = renameOp("OnesLike", SaturateCast);
export const FullLike = renameOp("FullLike", SaturateCast);
export const EmptyLike = renameOp("EmptyLike", SaturateCast);

/** Reinterprets the bytes of the last axis. */
export const View = defineOperation({
  name: "View",
  attrs: OPTIONAL_DTYPE,
  infer: (c, { dtype }) => reinterpretBytes(c, dtype ?? c.dtype(0)),
});

/** With only a condition it is `nonzero`, whose container type depends on the backend. */
export const Where = defineOperation({
  name: "Where",
  infer(c) {
    if (c.hasInput(1)) c.setOutput(0, broadcastInputs(c), computeResultType(c, SAME_TYPE, 1));
  },
  example: { inputs: { condition: { shape: ["N", 1], dtype: "bool" }, x1: ["N", "C"], x2: [] } },
});

/** Its inputs are the conditions, the choices and a default. */
export const Select = defineOperation({
  name: "Select",
  infer(c) {
    const type = computeResultType(c);
    c.setOutput(0, broadcastInputs(c), isFloat(type ?? undefined) ? type : null);
  },
});
