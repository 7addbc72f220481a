/** Casts, complex numbers and quantization: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  bool,
  defineOp,
  dtype,
  getBitWidth,
  type InferenceContext,
  int,
  isFloat,
  Shape,
} from "../../../lib/rule/mod.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { setCast } from "../../common/constant_folding/cast.ts";
import { BROADCAST_EXAMPLE, broadcastInputs, defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { requireOneElement } from "../../common/shape/fill.ts";
import { requireScalars } from "../shared/operands.ts";
import { countDequantizedParameters } from "../../common/builders/quantization.ts";
import { defineParameterizedOp, defineQuantizedOp } from "../shared/builders.ts";
import { expectDim } from "../../common/shape/input_axes.ts";

export const Cast = defineOp({
  name: "Cast",
  dequantizationStep: "convert",
  attrs: { DstT: dtype(), Truncate: bool(false) },
  // `Truncate` drops a float's last bits where a plain cast rounds them.
  infer: (c, { DstT, Truncate }) =>
    Truncate && isFloat(DstT) ? c.setOutput(0, c.input(0), DstT) : setCast(c, 0, DstT),
});

/** Reads the same bits as another type. A narrower one adds a last axis, and a wider one removes it. */
export const Bitcast = defineOp({
  name: "Bitcast",
  attrs: { type: dtype() },
  example: { inputs: { input: ["N"] }, attrs: { type: "uint8" } },
  infer(c, { type }) {
    const shape = c.input(0), from = getBitWidth(c.dtype(0)), to = getBitWidth(type);
    if (!from || !to) return c.setOutput(0, Shape.UNKNOWN, type);
    if (from >= to) {
      return c.setOutput(0, from === to ? shape : c.concatenate(shape, [Math.floor(from / to)]), type);
    }
    expectDim(c, 0, -1, Math.floor(to / from), `the last axis must hold one element of ${type}`);
    c.setOutput(0, c.subshape(shape, 0, -1), type);
  },
});

/** Complex numbers from their real and imaginary parts. */
export const Complex = defineOp({
  name: "Complex",
  attrs: { Tout: dtype("complex64") },
  infer: (c, { Tout }) => c.setOutput(0, broadcastInputs(c), Tout),
  example: BROADCAST_EXAMPLE,
});

export const Real = defineOp({
  name: "Real",
  attrs: { Tout: dtype("float32") },
  infer: (c, { Tout }) => c.setOutput(0, c.input(0), Tout),
});

export const Imag = { ...Real, name: "Imag" };
export const Angle = { ...Real, name: "Angle" };
export const ComplexAbs = { ...Real, name: "ComplexAbs" };

/** Checks the ends of a range, inputs 1 and 2, that has an entry for each slice along an axis. */
function checkPerAxisRange(c: InferenceContext, axis: number): Shape {
  const slices = c.vector(c.dim(c.input(0), axis)), reason = "there must be a range for each slice";
  return c.merge(c.merge(slices, c.input(1), reason, { operand: 1 }), c.input(2), reason, { operand: 2 });
}

/** The shape of a range's ends; an axis of -1 means one range for all. */
function checkRangeShape(c: InferenceContext, axis: number): Shape {
  if (axis !== -1) return checkPerAxisRange(c, axis);
  for (const i of [1, 2]) requireOneElement(c, i);
  return Shape.SCALAR;
}

/** Floats as small integers, and the range that those represent. */
export const QuantizeV2 = defineOp({
  name: "QuantizeV2",
  inputParameters: countDequantizedParameters,
  attrs: { T: dtype("quint8"), axis: int(-1) },
  outputs: () => 3,
  infer(c, { T, axis }) {
    const range = checkRangeShape(c, axis);
    c.setOutput(0, c.input(0), T);
    for (const i of [1, 2]) c.setOutput(i, range, "float32");
  },
});

export const Dequantize = defineOp({
  name: "Dequantize",
  inputParameters: countDequantizedParameters,
  attrs: { dtype: dtype("float32"), axis: int(-1) },
  infer(c, { dtype, axis }) {
    checkRangeShape(c, axis);
    c.setOutput(0, c.input(0), dtype);
  },
});

/** Quantized elements in a narrower type, for a given range. */
export const Requantize = defineQuantizedOp({
  name: "Requantize",
  attrs: { out_type: dtype("quint8") },
  infer: (c, { out_type }) => c.setOutput(0, c.input(0), out_type),
}, 1);

/** Quantized elements in a narrower type, for the range of their actual values. */
export const QuantizeDownAndShrinkRange = { ...Requantize, name: "QuantizeDownAndShrinkRange" };
export const QuantizedRelu = { ...Requantize, name: "QuantizedRelu" };
export const QuantizedRelu6 = { ...Requantize, name: "QuantizedRelu6" };

/** The sum of quantized tensors, and its range. */
export const QuantizedAdd = defineQuantizedOp({
  name: "QuantizedAdd",
  attrs: { Toutput: dtype("qint32") },
  example: { inputs: { x: ["N", "C"], y: ["C"] } },
  infer: (c, { Toutput }) => c.setOutput(0, broadcast(c, c.input(0), c.input(1)), Toutput),
});

/** The product of quantized tensors, and its range. */
export const QuantizedMul = { ...QuantizedAdd, name: "QuantizedMul" };

/** The range of the actual values of quantized elements. */
export const RequantizationRange = defineOp({
  name: "RequantizationRange",
  outputs: () => 2,
  infer(c) {
    requireScalars(c, 1);
    for (const i of [0, 1]) c.setOutput(i, Shape.SCALAR, "float32");
  },
});

/** Floats rounded as quantization to a fixed range would. */
export const FakeQuantWithMinMaxArgs = defineSameShapeOp("FakeQuantWithMinMaxArgs");
/** Floats rounded as quantization to a learned range would. */
export const FakeQuantWithMinMaxVars = defineParameterizedOp("FakeQuantWithMinMaxVars");

export const QuantizeAndDequantize = defineSameShapeOp("QuantizeAndDequantize");

/** Quantizes and dequantizes again, in a range that is an input. */
export const QuantizeAndDequantizeV2 = defineOp({
  name: "QuantizeAndDequantizeV2",
  attrs: { axis: int(-1), range_given: bool(false) },
  inputParameters: countDequantizedParameters,
  infer(c, { axis, range_given }) {
    if (range_given) checkRangeShape(c, axis);
    c.setOutput(0, c.input(0));
  },
});

/** Quantizes and dequantizes again, to a number of bits that is an input. */
export const QuantizeAndDequantizeV3 = { ...QuantizeAndDequantizeV2, name: "QuantizeAndDequantizeV3" };
/** `QuantizeAndDequantizeV2` with another gradient. */
export const QuantizeAndDequantizeV4 = { ...QuantizeAndDequantizeV2, name: "QuantizeAndDequantizeV4" };

/** Floats rounded as quantization to a range for each channel would. */
export const FakeQuantWithMinMaxVarsPerChannel = defineOp({
  name: "FakeQuantWithMinMaxVarsPerChannel",
  inputParameters: countDequantizedParameters,
  infer: (c) => c.setOutput(0, c.replaceDim(c.input(0), -1, c.dim(checkPerAxisRange(c, -1), 0))),
});
