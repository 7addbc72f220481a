/** Functions of one element, and activations: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import { defineIdentityOp, defineSameShapeOp, defineUnaryOp } from "../../common/builders/elementwise.ts";
import { defineOp, strings } from "../../../lib/rule/mod.ts";
import * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import { logicalNot } from "../../common/constant_folding/logic.ts";

export * from "../../common/builders/unary_ops.ts";

export const Neg = defineUnaryOp("Neg", arithmetic.negate);
export const Ceil = defineUnaryOp("Ceil", arithmetic.ceil);
/** Rounds to the nearest integer, and a half to the even one. */
export const Round = defineUnaryOp("Round", arithmetic.round);
export const Reciprocal = defineUnaryOp("Reciprocal", arithmetic.reciprocal);
export const Rint = defineUnaryOp("Rint", arithmetic.round);
export const Inv = defineUnaryOp("Inv", arithmetic.reciprocal);
export const Square = defineUnaryOp("Square", arithmetic.square);
export const LogicalNot = defineUnaryOp("LogicalNot", logicalNot);
export const Invert = defineUnaryOp("Invert", arithmetic.bitwiseNot);

export const Expm1 = defineSameShapeOp("Expm1");
export const Log1p = defineSameShapeOp("Log1p");
export const Rsqrt = defineSameShapeOp("Rsqrt");
export const Erfc = defineSameShapeOp("Erfc");
export const Erfinv = defineSameShapeOp("Erfinv");
export const Ndtri = defineSameShapeOp("Ndtri");
export const Lgamma = defineSameShapeOp("Lgamma");
export const Digamma = defineSameShapeOp("Digamma");
export const IsFinite = defineSameShapeOp("IsFinite", "bool");
export const IsInf = defineSameShapeOp("IsInf", "bool");
export const IsNan = defineSameShapeOp("IsNan", "bool");
export const PopulationCount = defineSameShapeOp("PopulationCount", "uint8");
/** The interval that each element falls in. */
export const Bucketize = defineSameShapeOp("Bucketize", "int32");
export const Conj = defineSameShapeOp("Conj");
export const LeakyRelu = defineSameShapeOp("LeakyRelu");
export const Relu6 = defineSameShapeOp("Relu6");
export const Softplus = defineSameShapeOp("Softplus");
export const Softsign = defineSameShapeOp("Softsign");

// These forward their input. They differ in copying, gradients and checks at run time.
export const Identity = defineIdentityOp("Identity");
export const RefIdentity = defineIdentityOp("RefIdentity");
export const Snapshot = defineIdentityOp("Snapshot");
export const DeepCopy = defineIdentityOp("DeepCopy");
export const StopGradient = defineIdentityOp("StopGradient");
export const PreventGradient = defineIdentityOp("PreventGradient");
export const GuaranteeConst = defineIdentityOp("GuaranteeConst");
export const CheckNumerics = defineIdentityOp("CheckNumerics");
export const CheckNumericsV2 = defineIdentityOp("CheckNumericsV2");
export const DebugIdentity = defineIdentityOp("DebugIdentity");
export const DebugIdentityV2 = defineIdentityOp("DebugIdentityV2");
/** Its first input, printing the others. */
export const Print = defineIdentityOp("Print");

/** Each of its inputs. */
export const IdentityN = defineOp({
  name: "IdentityN",
  attrs: { T: strings() },
  outputs: ({ T }) => T.length,
  infer: (c) => c.inputs.forEach((_, i) => c.forward(i, i)),
});

/** Exponentials that sum to 1 along the last axis. */
export const Softmax = defineOp({
  name: "Softmax",
  infer: (c) => c.setOutput(0, c.withRankAtLeast(c.input(0), 1)),
});

export const LogSoftmax = { ...Softmax, name: "LogSoftmax" };

// Bessel functions of order 0 and 1. I and K are the modified ones, and the suffix `e` scales exponentially.
export const BesselI0 = defineSameShapeOp("BesselI0");
export const BesselI1 = defineSameShapeOp("BesselI1");
export const BesselI0e = defineSameShapeOp("BesselI0e");
export const BesselI1e = defineSameShapeOp("BesselI1e");
export const BesselJ0 = defineSameShapeOp("BesselJ0");
export const BesselJ1 = defineSameShapeOp("BesselJ1");
export const BesselY0 = defineSameShapeOp("BesselY0");
export const BesselY1 = defineSameShapeOp("BesselY1");
export const BesselK0 = defineSameShapeOp("BesselK0");
export const BesselK1 = defineSameShapeOp("BesselK1");
export const BesselK0e = defineSameShapeOp("BesselK0e");
export const BesselK1e = defineSameShapeOp("BesselK1e");

// Other special functions: https://www.tensorflow.org/api_docs/python/tf/math/special
export const Dawsn = defineSameShapeOp("Dawsn");
export const Expint = defineSameShapeOp("Expint");
export const FresnelCos = defineSameShapeOp("FresnelCos");
export const FresnelSin = defineSameShapeOp("FresnelSin");
export const Spence = defineSameShapeOp("Spence");
