/** Elementwise ops and conversions: https://www.tensorflow.org/mlir/tfl_ops */

import {
  and,
  defineOp,
  dtype,
  eq,
  isFloat,
  joinVariants,
  type NoAttributes,
  not,
  type Op,
  optional,
  Shape,
  sizes,
  TensorInfo,
} from "../../lib/rule/mod.ts";
import * as comparison from "../common/builders/comparison.ts";
import { asDequantizationStep } from "../common/builders/quantization.ts";
import { toReal } from "../common/builders/dtypes.ts";
import {
  BROADCAST_EXAMPLE,
  broadcastInputs,
  defineBroadcastOp,
  defineSameShapeOp,
  setElementwise,
} from "../common/builders/elementwise.ts";
import { renameOp } from "../common/builders/standard_rules.ts";
import * as arithmetic from "../common/constant_folding/arithmetic.ts";
import { setCast } from "../common/constant_folding/cast.ts";
import { broadcastTo } from "../common/shape/broadcast.ts";
import * as binary from "../tf/math/binary.ts";
import { Bitcast } from "../tf/math/convert.ts";
import * as unary from "../tf/math/unary.ts";
import { LRN } from "../tf/nn/normalization.ts";
import { ACTIVATION, OUTPUT_DTYPE } from "./shared.ts";

const defineArithmeticOp = (name: string, fold: arithmetic.ElementEvaluator): Op<typeof ACTIVATION> =>
  defineOp({
    name,
    attrs: ACTIVATION,
    example: BROADCAST_EXAMPLE,
    infer(c, { fused_activation_function: activation }) {
      c.info(1);
      const foldWithRelu: typeof fold = (c, operands, type) =>
        arithmetic.relu(c, [fold(c, operands, type)], type);
      setElementwise(c, broadcastInputs(c), {
        fold: activation === "NONE" ? fold : activation === "RELU" ? foldWithRelu : undefined,
      });
    },
  });

export const ADD = defineArithmeticOp("ADD", arithmetic.add);
export const SUB = asDequantizationStep("offset", defineArithmeticOp("SUB", arithmetic.subtract));
export const MUL = asDequantizationStep("scale", defineArithmeticOp("MUL", arithmetic.multiply));
/** `a / b`, which truncates integers. */
export const DIV = defineArithmeticOp("DIV", arithmetic.divide);
export const EQUAL = defineBroadcastOp("EQUAL", comparison.EQUAL);
export const NOT_EQUAL = defineBroadcastOp("NOT_EQUAL", comparison.NOT_EQUAL);

// These have the meaning of TensorFlow's binary ops.
export const FLOOR_DIV = renameOp("FLOOR_DIV", binary.FloorDiv);
export const FLOOR_MOD = renameOp("FLOOR_MOD", binary.FloorMod);
export const POW = renameOp("POW", binary.Pow);
export const MINIMUM = renameOp("MINIMUM", binary.Minimum);
export const MAXIMUM = renameOp("MAXIMUM", binary.Maximum);
export const SQUARED_DIFFERENCE = renameOp("SQUARED_DIFFERENCE", binary.SquaredDifference);
export const BITWISE_XOR = renameOp("BITWISE_XOR", binary.BitwiseXor);
export const RIGHT_SHIFT = renameOp("RIGHT_SHIFT", binary.RightShift);
export const LESS = renameOp("LESS", binary.Less);
export const LESS_EQUAL = renameOp("LESS_EQUAL", binary.LessEqual);
export const GREATER = renameOp("GREATER", binary.Greater);
export const GREATER_EQUAL = renameOp("GREATER_EQUAL", binary.GreaterEqual);
export const LOGICAL_AND = renameOp("LOGICAL_AND", binary.LogicalAnd);
export const LOGICAL_OR = renameOp("LOGICAL_OR", binary.LogicalOr);
export const ADD_N = renameOp("ADD_N", binary.AddN);

const SELECT_ATTRS = { allocated_shape: optional(sizes()) };

/** If inputs of different shapes each have one element, the kernel does not resize an output that has one too. */
const defineSelectOp = (name: string, op: Op<NoAttributes>): Op<typeof SELECT_ATTRS> =>
  defineOp({
    name,
    attrs: SELECT_ATTRS,
    example: { inputs: op.example!.inputs },
    infer(c, { allocated_shape: allocated }) {
      const shapes = c.inputShapes(0, 3), ranks = new Set(shapes.map(({ rank }) => rank));
      const mayKeepShape = allocated?.every(({ value }) => value === 1) && ranks.size > 1 &&
        !ranks.has(undefined) &&
        allocated.length !== Math.max(...ranks as Set<number>);
      if (!mayKeepShape) return op.infer!(c, {});
      const hasOneElement = and(...shapes.flatMap(({ dims }) => dims!.map((size) => eq(size, 1))));
      const kept = new TensorInfo(c.dtype(1), new Shape(allocated));
      if (c.proves(hasOneElement)) return c.setInfo(0, kept);
      op.infer!(c, {});
      if (c.decide(hasOneElement) === false) return;
      c.setInfo(
        0,
        joinVariants(c, [{ when: hasOneElement, info: kept }, {
          when: not(hasOneElement),
          info: c.outputs[0]!,
        }]),
      );
    },
  });

/** One of two tensors of one shape, selected whole, by row or by element. */
export const SELECT = defineSelectOp("SELECT", binary.Select);
/** Elements of one of two tensors, by a condition. All three broadcast. */
export const SELECT_V2 = defineSelectOp("SELECT_V2", binary.SelectV2);

// These have the meaning of TensorFlow's unary ops.
export const ABS = renameOp("ABS", unary.Abs);
export const SIGN = renameOp("SIGN", unary.Sign);
export const NEG = renameOp("NEG", unary.Neg);
export const FLOOR = renameOp("FLOOR", unary.Floor);
export const CEIL = renameOp("CEIL", unary.Ceil);
export const ROUND = renameOp("ROUND", unary.Round);
export const SQRT = renameOp("SQRT", unary.Sqrt);
export const RSQRT = renameOp("RSQRT", unary.Rsqrt);
export const SQUARE = renameOp("SQUARE", unary.Square);
export const EXP = renameOp("EXP", unary.Exp);
export const LOG = renameOp("LOG", unary.Log);
export const SIN = renameOp("SIN", unary.Sin);
export const COS = renameOp("COS", unary.Cos);
export const TANH = renameOp("TANH", unary.Tanh);
export const LOGISTIC = renameOp("LOGISTIC", unary.Sigmoid);
export const ELU = renameOp("ELU", unary.Elu);
export const RELU = renameOp("RELU", unary.Relu);
export const RELU6 = renameOp("RELU6", unary.Relu6);
export const LEAKY_RELU = renameOp("LEAKY_RELU", unary.LeakyRelu);
export const LOGICAL_NOT = renameOp("LOGICAL_NOT", unary.LogicalNot);
export const BUCKETIZE = renameOp("BUCKETIZE", unary.Bucketize);
export const LOG_SOFTMAX = renameOp("LOG_SOFTMAX", unary.LogSoftmax);

export const RELU_N1_TO_1 = defineSameShapeOp("RELU_N1_TO_1");
export const RELU_0_TO_1 = defineSameShapeOp("RELU_0_TO_1");
export const HARD_SWISH = defineSameShapeOp("HARD_SWISH");
export const GELU = defineSameShapeOp("GELU");
/** Floats rounded as quantization would. */
export const FAKE_QUANT = defineSameShapeOp("FAKE_QUANT");
/** The dense form of a sparse constant. */
export const DENSIFY = defineSameShapeOp("DENSIFY");

/** Exponentials that sum to 1 along the last axis. */
export const SOFTMAX = defineOp({
  name: "SOFTMAX",
  attrs: OUTPUT_DTYPE,
  infer: (c, { output_dtype }) => c.setOutput(0, c.withRankAtLeast(c.input(0), 1), output_dtype),
});
/** Scales the last axis to unit length. */
export const L2_NORMALIZATION = renameOp("L2_NORMALIZATION", SOFTMAX);

/** Normalizes over neighbouring channels. */
export const LOCAL_RESPONSE_NORMALIZATION = renameOp("LOCAL_RESPONSE_NORMALIZATION", LRN);

/** `x`, scaled by `alpha` where it is negative. `alpha` must broadcast to `x`. */
export const PRELU = defineOp({
  name: "PRELU",
  infer: (c) => c.setOutput(0, broadcastTo(c, c.input(1), c.input(0))),
  example: { inputs: { input: ["N", "H", "W", "C"], alpha: [1, 1, "C"] } },
});

/** The angle of the point `(x, y)`. The kernel compares only the ranks, and does not broadcast. */
export const ATAN2 = defineOp({
  name: "ATAN2",
  infer(c) {
    const { rank } = c.input(1);
    c.setOutput(0, rank === undefined ? c.input(0) : c.withRank(c.input(0), rank));
  },
});

export const CAST = defineOp({
  name: "CAST",
  dequantizationStep: "convert",
  attrs: { output_dtype: dtype() },
  infer: (c, { output_dtype }) => setCast(c, 0, output_dtype),
});

/** Reads the same bits as `output_dtype`. */
export const BITCAST = defineOp({
  name: "BITCAST",
  attrs: { output_dtype: dtype() },
  infer: (c, { output_dtype }) => Bitcast.infer!(c, { type: output_dtype }),
  example: { inputs: { input: ["N"] }, attrs: { output_dtype: "uint8" } },
});

/** Quantizes floats, or requantizes integers. */
export const QUANTIZE = defineOp({
  name: "QUANTIZE",
  attrs: { output_dtype: dtype("int8") },
  infer: (c, { output_dtype }) => c.setOutput(0, c.input(0), output_dtype),
});

/** The floats that quantized or half-precision elements represent. */
export const DEQUANTIZE = defineOp({
  name: "DEQUANTIZE",
  attrs: OUTPUT_DTYPE,
  infer: (c, { output_dtype = "float32" }) =>
    isFloat(c.dtype(0)) ? setCast(c, 0, output_dtype) : c.setOutput(0, c.input(0), output_dtype),
});

export const REAL = defineOp({ name: "REAL", infer: (c) => c.setOutput(0, c.input(0), toReal(c.dtype(0))) });
export const IMAG = renameOp("IMAG", REAL);
export const COMPLEX_ABS = renameOp("COMPLEX_ABS", REAL);
