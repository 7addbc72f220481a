/** Arithmetic on sizes. A Python number is a tensor of rank 0 and type `int64`, `float64` or `bool`. */

import {
  type Dim,
  type DType,
  type InferenceContext,
  int,
  isFloat,
  isInteger,
  type NoAttributes,
  type Op,
} from "../../../lib/rule/mod.ts";
import * as comparison from "../../common/builders/comparison.ts";
import { isComplex } from "../../common/builders/dtypes.ts";
import { type Elementwise, setElementwise } from "../../common/builders/elementwise.ts";
import * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import { castElement } from "../../common/constant_folding/cast.ts";
import type { Rounding } from "../../common/constant_folding/float/arithmetic.ts";
import { roundToInteger } from "../../common/constant_folding/float/to_integer.ts";
import { logicalNot, select } from "../../common/constant_folding/logic.ts";
import { createCountSymbol, isNonNegativeInput } from "../../common/constant_folding/data_bounds.ts";
import { setCount } from "../../common/shape/shape_of.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { foldConverted } from "../shared/pointwise.ts";

const defineSizeOp = (names: string, getSize: (c: InferenceContext) => Dim | undefined): Op<NoAttributes> =>
  defineAtenOp({ names, acceptsUnknownRank: true, infer: (c) => setCount(c, getSize(c), "int64") });

export const sym_size = defineAtenOp({
  names: "sym_size",
  attrs: { dim: int() },
  acceptsUnknownRank: true,
  example: { inputs: { self: ["N", "C"] }, attrs: { dim: 0 } },
  infer: (c, { dim }) => setCount(c, c.dim(c.input(0), dim), "int64"),
});
export const sym_numel = defineSizeOp("sym_numel", (c) => c.numElements(c.input(0)));
// Memory layouts are not tracked.
export const sym_stride = defineSizeOp("sym_stride sym_storage_offset", () => undefined);

const definePredicate = (names: string, operands?: string): Op<NoAttributes> =>
  defineAtenOp({ names, operands, acceptsUnknownRank: true, infer: (c) => c.setOutput(0, [], "bool") });

export const sym_is_contiguous = definePredicate("sym_is_contiguous is_nonzero");
export const equal = definePredicate("equal allclose", "self, other");

/** The one element of a tensor as a Python number. */
export const item = defineAtenOp({
  names: "item _local_scalar_dense",
  infer(c) {
    c.withValue(c.numElements(c.input(0)), 1, "the tensor must have one element", { operand: 0 });
    const from = c.dtype(0),
      dtype = isInteger(from) ? "int64" : isFloat(from) ? "float64" : isComplex(from) ? "complex128" : from;
    c.setOutput(0, [], dtype);
    if (dtype) c.setValues(0, () => c.values(0)?.map((element) => castElement(c, element, dtype)));
    if (isNonNegativeInput(c, 0)) createCountSymbol(c);
  },
});

/** Python's promotion: a float if either operand is one, else an integer. */
function getScalarType(c: InferenceContext): DType | undefined {
  if (c.inputs.some((input) => input && !input.dtype)) return undefined;
  return c.inputs.some((input) => isFloat(input?.dtype)) ? "float64" : "int64";
}

/** A function of Python numbers. It computes in `operandType`, and gives `resultType`; both are promoted by default. */
const defineScalarOp = (
  names: string,
  fold?: arithmetic.ElementEvaluator,
  operandType?: DType,
  resultType?: DType,
): Op<NoAttributes> =>
  defineAtenOp({
    names,
    operands: "operands",
    positional: ["operands"],
    acceptsUnknownRank: true,
    infer(c) {
      const dtype = operandType ?? getScalarType(c);
      c.setOutput(0, [], resultType ?? dtype ?? null);
      if (fold && dtype) foldConverted(c, fold, dtype, c.inputs.length);
    },
  });

const identity: arithmetic.ElementEvaluator = (_, [x]) => x;

export const sym_add = defineScalarOp("sym_add sym_sum", arithmetic.add);
export const sym_sub = defineScalarOp("sym_sub", arithmetic.subtract);
export const sym_mul = defineScalarOp("sym_mul", arithmetic.multiply);
export const sym_floordiv = defineScalarOp("sym_floordiv", arithmetic.floorDivide);
export const sym_truediv = defineScalarOp("sym_truediv", arithmetic.divide, "float64");
export const sym_mod = defineScalarOp("sym_mod", arithmetic.floorModulo);
export const sym_pow = defineScalarOp("sym_pow", arithmetic.power);
export const sym_neg = defineScalarOp("sym_neg", arithmetic.negate);
export const sym_pos = defineScalarOp("sym_pos", identity);
export const sym_abs = defineScalarOp("sym_abs", arithmetic.absolute);
export const sym_min = defineScalarOp("sym_min", arithmetic.minimum);
export const sym_max = defineScalarOp("sym_max", arithmetic.maximum);
export const sym_lshift = defineScalarOp("sym_lshift", arithmetic.shiftLeft);
export const sym_rshift = defineScalarOp("sym_rshift", arithmetic.shiftRight);
export const sym_float = defineScalarOp("sym_float", identity, "float64");
export const sym_sqrt = defineScalarOp("sym_sqrt", arithmetic.squareRoot, "float64");
export const scalarFloatFunctions = defineScalarOp(
  "sym_log2 sym_sin sym_cos sym_tan sym_tanh",
  undefined,
  "float64",
);
export const sym_not = defineScalarOp("sym_not", logicalNot, "bool");
export const sym_ite = defineScalarOp("sym_ite", select);

const defineRoundingOp = (names: string, rounding: Rounding): Op<NoAttributes> =>
  defineScalarOp(names, (c, [x]) => roundToInteger(c, x, rounding), undefined, "int64");

export const sym_trunc = defineRoundingOp("sym_trunc sym_int", "trunc");
export const sym_floor = defineRoundingOp("sym_floor", "floor");
export const sym_ceil = defineRoundingOp("sym_ceil", "ceil");

const roundHalfToEven = defineRoundingOp("sym_round", "round");
/** With a number of digits, `round` gives a float. */
export const sym_round = deriveOp("sym_round", roundHalfToEven, {
  infer: (c) => c.hasInput(1) ? c.setOutput(0, []) : roundHalfToEven.infer!(c, {}),
});

const defineComparison = (names: string, { fold }: Elementwise): Op<NoAttributes> =>
  defineScalarOp(names, fold, undefined, "bool");

export const sym_eq = defineComparison("sym_eq", comparison.EQUAL);
export const sym_ne = defineComparison("sym_ne", comparison.NOT_EQUAL);
export const sym_lt = defineComparison("sym_lt", comparison.LESS);
export const sym_le = defineComparison("sym_le", comparison.LESS_EQUAL);
export const sym_gt = defineComparison("sym_gt", comparison.GREATER);
export const sym_ge = defineComparison("sym_ge", comparison.GREATER_EQUAL);

const defineBitwiseOp = (
  names: string,
  logical: Elementwise,
  fold: arithmetic.ElementEvaluator,
): Op<NoAttributes> =>
  deriveOp(names, sym_add, {
    infer(c) {
      const isLogical = c.inputs.every((input) => input?.dtype === "bool");
      setElementwise(c, c.scalar(), isLogical ? logical : { fold, dtype: "int64" });
    },
  });

export const sym_and = defineBitwiseOp("sym_and", comparison.AND, arithmetic.bitwiseAnd);
export const sym_or = defineBitwiseOp("sym_or", comparison.OR, arithmetic.bitwiseOr);
export const sym_xor = defineBitwiseOp("sym_xor", comparison.NOT_EQUAL, arithmetic.bitwiseXor);
