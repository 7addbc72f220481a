/** Elementwise ops whose inputs broadcast: https://onnx.ai/onnx/repo-docs/Broadcasting.html */

import {
  bool,
  defineOp,
  int,
  type NoAttributes,
  oneOf,
  type Op,
  optional,
} from "../../../../lib/rule/mod.ts";
import * as arithmetic from "../../../common/constant_folding/arithmetic.ts";
import { asDequantizationStep } from "../../../common/builders/quantization.ts";
import { broadcastFromAxis } from "../../../common/shape/broadcast.ts";
import {
  BROADCAST_EXAMPLE,
  broadcastInputs,
  defineBroadcastOp,
  defineSelectOp,
  type Elementwise,
  setElementwise,
} from "../../../common/builders/elementwise.ts";
import { mergeInputs } from "../../../common/shape/operands.ts";
import * as comparison from "../../../common/builders/comparison.ts";

const LEGACY_BROADCAST = { broadcast: bool(false), axis: optional(int()) };

/** An op of two inputs. Before opset 7 only input 1 broadcasts, and only if `broadcast` is set. */
const defineBinaryOp = (name: string, kind: Elementwise): Op<typeof LEGACY_BROADCAST> =>
  defineOp({
    name,
    attrs: LEGACY_BROADCAST,
    example: BROADCAST_EXAMPLE,
    infer(c, { broadcast, axis }) {
      const b = c.input(1);
      if (c.opset >= 7) return setElementwise(c, broadcastInputs(c), kind);
      if (!broadcast) return setElementwise(c, mergeInputs(c), kind);
      const firstAxis = b.dims?.every((size) => size.value === 1) ? undefined : axis;
      setElementwise(c, c.input(0), kind, [0, broadcastFromAxis(c, b, c.input(0), firstAxis)]);
    },
  });

/** An op of one or more inputs, which must have the same shape before opset 8. */
const defineVariadicOp = (name: string, kind: Elementwise): Op<NoAttributes> =>
  defineOp({
    name,
    example: BROADCAST_EXAMPLE,
    infer: (c) => setElementwise(c, c.opset < 8 ? mergeInputs(c) : broadcastInputs(c), kind),
  });

export const Add = defineBinaryOp("Add", { fold: arithmetic.add });
export const Sub = asDequantizationStep("offset", defineBinaryOp("Sub", { fold: arithmetic.subtract }));
export const Mul = asDequantizationStep("scale", defineBinaryOp("Mul", { fold: arithmetic.multiply }));
/** `a / b`, which truncates integers. */
export const Div = defineBinaryOp("Div", { fold: arithmetic.divide });
/** `a ^ b`, in the type of `a`. */
export const Pow = defineBinaryOp("Pow", { fold: arithmetic.power });
export const Sum = defineVariadicOp("Sum", { fold: arithmetic.add });
export const Mean = defineVariadicOp("Mean", { fold: arithmetic.mean });
export const Min = defineVariadicOp("Min", { fold: arithmetic.minimum });
export const Max = defineVariadicOp("Max", { fold: arithmetic.maximum });
export const Equal = defineBinaryOp("Equal", comparison.EQUAL);
export const Less = defineBinaryOp("Less", comparison.LESS);
export const LessOrEqual = defineBroadcastOp("LessOrEqual", comparison.LESS_EQUAL);
export const Greater = defineBinaryOp("Greater", comparison.GREATER);
export const GreaterOrEqual = defineBroadcastOp("GreaterOrEqual", comparison.GREATER_EQUAL);
export const And = defineBinaryOp("And", comparison.AND);
export const Or = defineBinaryOp("Or", comparison.OR);
export const Xor = defineBinaryOp("Xor", comparison.NOT_EQUAL);
export const BitwiseAnd = defineBroadcastOp("BitwiseAnd", { fold: arithmetic.bitwiseAnd });
export const BitwiseOr = defineBroadcastOp("BitwiseOr", { fold: arithmetic.bitwiseOr });
export const BitwiseXor = defineBroadcastOp("BitwiseXor", { fold: arithmetic.bitwiseXor });

/** `x` where a condition is true, else `y`. */
export const Where = { ...defineSelectOp("Where"), requiredInputs: [0, 1, 2] };

/** The remainder, with the divisor's sign or, under `fmod`, the dividend's. */
export const Mod = defineOp({
  name: "Mod",
  requiredInputs: [0, 1],
  attrs: { fmod: bool(false) },
  infer: (c, { fmod }) =>
    setElementwise(c, broadcastInputs(c), {
      fold: fmod ? arithmetic.truncateModulo : arithmetic.floorModulo,
    }),
  example: BROADCAST_EXAMPLE,
});

export const BitShift = defineOp({
  name: "BitShift",
  requiredInputs: [0, 1],
  attrs: { direction: oneOf("LEFT", "RIGHT") },
  infer: (c, { direction }) =>
    setElementwise(c, broadcastInputs(c), {
      fold: direction === "LEFT" ? arithmetic.shiftLeft : arithmetic.shiftRight,
    }),
  example: BROADCAST_EXAMPLE,
});
