/** The unary ops that have the same name and shape function in ONNX, TensorFlow and OpenVINO. */

import * as arithmetic from "../constant_folding/arithmetic.ts";
import type { NoAttributes, Op } from "../../../lib/rule/mod.ts";
import { defineSameShapeOp, defineUnaryOp } from "./elementwise.ts";

export const Abs = defineUnaryOp("Abs", arithmetic.absolute);
export const Sign = defineUnaryOp("Sign", arithmetic.sign);
export const Floor = defineUnaryOp("Floor", arithmetic.floor);
export const Sqrt = defineUnaryOp("Sqrt", arithmetic.squareRoot);
export const Relu = defineUnaryOp("Relu", arithmetic.relu);
export const Acos = defineSameShapeOp("Acos");
export const Acosh = defineSameShapeOp("Acosh");
export const Asin = defineSameShapeOp("Asin");
export const Asinh = defineSameShapeOp("Asinh");
export const Atan = defineSameShapeOp("Atan");
export const Atanh = defineSameShapeOp("Atanh");
export const Cos: Op<NoAttributes> = { ...defineSameShapeOp("Cos"), isPeriodic: true };
export const Cosh = defineSameShapeOp("Cosh");
export const Sin: Op<NoAttributes> = { ...defineSameShapeOp("Sin"), isPeriodic: true };
export const Sinh = defineSameShapeOp("Sinh");
export const Tan = defineSameShapeOp("Tan");
export const Tanh = defineSameShapeOp("Tanh");
export const Erf = defineSameShapeOp("Erf");
export const Exp = defineUnaryOp("Exp", arithmetic.exponential);
export const Log = defineUnaryOp("Log", arithmetic.logarithm);
export const Sigmoid = defineSameShapeOp("Sigmoid");
export const Elu = defineSameShapeOp("Elu");
export const Selu = defineSameShapeOp("Selu");
