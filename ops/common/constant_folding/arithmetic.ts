/** Constant folding of arithmetic on single elements, as in the computation of a Reshape's or a Slice's operands. */

import {
  Dim,
  type DType,
  type Element,
  ge,
  getBitWidth,
  type InferenceContext,
  isFloat,
  lt,
  ne,
} from "../../../lib/rule/mod.ts";
import { applyFloatOp, type FloatStep, type Rounding } from "./float/arithmetic.ts";
import { resolveConstant } from "./float/bounds.ts";
import { roundQuotient, roundToInteger } from "./float/to_integer.ts";
import { wrapInteger } from "./integer_overflow.ts";

/** Computes an element of an output from one of each input. `dtype` is the type of the operands. */
export type ElementEvaluator = (
  c: InferenceContext,
  operands: readonly Element[],
  dtype: DType | undefined,
) => Element;

type IntegerEvaluator = (c: InferenceContext, a: Dim, b: Dim) => Dim | undefined;
type FloatEvaluator = ElementEvaluator | FloatStep;

const MAX_EXPONENT = 64;
const MAX_SYMBOLIC_EXPONENT = 4;

const isDim = (x: Element): x is Dim => x instanceof Dim;

/** Combines the evaluators for integers and for floats. `onFloats` may be the name of a float operation. */
function foldNumeric(onIntegers: IntegerEvaluator | undefined, onFloats?: FloatEvaluator): ElementEvaluator {
  return (c, operands, dtype) => {
    if (isFloat(dtype)) {
      if (typeof onFloats !== "string") return onFloats?.(c, operands, dtype);
      return resolveConstant(applyFloatOp(onFloats, operands, dtype), c.facts);
    }
    const result = operands.every(isDim) ? onIntegers?.(c, operands[0]!, operands[1]!) : undefined;
    return result && wrapInteger(c, result, dtype);
  };
}

/** `foldNumeric`, for a result that is no larger than an operand, and so needs no assumption against overflow. */
function foldBounded(onIntegers: IntegerEvaluator, onFloats?: FloatEvaluator): ElementEvaluator {
  const fold = foldNumeric(onIntegers, onFloats);
  return (c, operands, dtype) =>
    fold(c, operands, operands.some((x) => isDim(x) && !x.isConstant) && !isFloat(dtype) ? undefined : dtype);
}

function divideIntegers(c: InferenceContext, a: Dim, b: Dim, rounding: Rounding): Dim {
  c.require(ne(b, 0), "an integer cannot be divided by 0");
  if (c.proves(ge(b, 0))) return roundQuotient(c, a, b, rounding);
  const flip = c.choose(lt(b, 0), -1, 1);
  return roundQuotient(c, a.mul(flip), c.max(b, b.neg()), rounding);
}

const foldRoundedDivision = (rounding: Rounding): ElementEvaluator =>
  foldBounded(
    (c, a, b) => divideIntegers(c, a, b, rounding),
    (_, operands, dtype) => applyFloatOp(rounding, [applyFloatOp("div", operands, dtype)], dtype),
  );

const foldRemainder = (rounding: Rounding): IntegerEvaluator => (c, a, b) =>
  a.sub(divideIntegers(c, a, b, rounding).mul(b));

/** Works on constants only, since no formula gives a bit pattern. */
const foldBitwise = (compute: (a: bigint, b: bigint) => bigint): ElementEvaluator =>
  foldNumeric((_, a, b) =>
    a.isConstant && b.isConstant ? Dim.of(compute(a.constantTerm, b.constantTerm)) : undefined
  );

/** Processors differ on a shift by the type's whole width or more. */
const foldShift = (compute: (a: Dim, factor: bigint) => Dim): ElementEvaluator => (c, [a, b], dtype) =>
  isDim(a) && isDim(b) && b.isConstant && b.constantTerm >= 0n && b.constantTerm < (getBitWidth(dtype) ?? 0)
    ? wrapInteger(c, compute(a, 1n << b.constantTerm), dtype)
    : undefined;

/** Applies a fold of two operands to any number of them, from the left. */
const foldVariadic = (fold: ElementEvaluator): ElementEvaluator => (c, operands, dtype) =>
  operands.length === 2 ? fold(c, operands, dtype) : operands.reduce((a, b) => fold(c, [a, b], dtype));

export const add: ElementEvaluator = foldVariadic(foldNumeric((_, a, b) => a.add(b), "add"));
export const subtract: ElementEvaluator = foldNumeric((_, a, b) => a.sub(b), "sub");
export const multiply: ElementEvaluator = foldVariadic(foldNumeric((_, a, b) => a.mul(b), "mul"));
export const minimum: ElementEvaluator = foldVariadic(foldBounded((c, a, b) => c.min(a, b), "min"));
export const maximum: ElementEvaluator = foldVariadic(foldBounded((c, a, b) => c.max(a, b), "max"));
/** Integers are truncated, as in C. */
export const divide: ElementEvaluator = foldBounded((c, a, b) => divideIntegers(c, a, b, "trunc"), "div");
export const floorDivide: ElementEvaluator = foldRoundedDivision("floor");
export const truncateDivide: ElementEvaluator = foldRoundedDivision("trunc");
/** The remainder has the dividend's sign, as in C. */
export const truncateModulo: ElementEvaluator = foldBounded(foldRemainder("trunc"), "fmod");
/** The remainder has the divisor's sign, as in Python. */
export const floorModulo: ElementEvaluator = foldBounded(foldRemainder("floor"), (_, [x, y], dtype) => {
  if (typeof x !== "number" || typeof y !== "number") return undefined;
  return applyFloatOp("add", [x % y, x % y * y < 0 ? y : 0], dtype);
});

export const negate: ElementEvaluator = foldNumeric((_, a) => a.neg(), "neg");
export const absolute: ElementEvaluator = foldNumeric((c, a) => c.max(a, a.neg()), "abs");
export const sign: ElementEvaluator = foldBounded((c, a) => c.max(c.min(a, 1), -1), "sign");
export const floor: ElementEvaluator = foldBounded((_, a) => a, "floor");
export const ceil: ElementEvaluator = foldBounded((_, a) => a, "ceil");
/** Ties round to even. */
export const round: ElementEvaluator = foldBounded((_, a) => a, "round");
export const squareRoot: ElementEvaluator = foldNumeric(undefined, "sqrt");
export const logarithm: ElementEvaluator = foldNumeric(undefined, "log");
export const exponential: ElementEvaluator = foldNumeric(undefined, "exp");
export const reciprocal: ElementEvaluator = foldNumeric(
  undefined,
  (_, [x], dtype) => applyFloatOp("div", [1, x], dtype),
);
export const square: ElementEvaluator = (c, [x], dtype) => multiply(c, [x, x], dtype);
export const squaredDifference: ElementEvaluator = (c, operands, dtype) =>
  square(c, [subtract(c, operands, dtype)], dtype);
/** Runtimes may multiply by the reciprocal of the count, which is exact only for a power of 2. */
export function divideByCount(
  c: InferenceContext,
  sum: Element,
  count: number,
  dtype: DType | undefined,
): Element {
  return isFloat(dtype) && (count & count - 1) !== 0 ? undefined : divide(c, [sum, Dim.of(count)], dtype);
}
export const mean: ElementEvaluator = (c, operands, dtype) =>
  divideByCount(c, add(c, operands, dtype), operands.length, dtype);
export const relu: ElementEvaluator = (c, [x], dtype) => maximum(c, [x, Dim.of(0)], dtype);

export const bitwiseAnd: ElementEvaluator = foldBitwise((a, b) => a & b);
export const bitwiseOr: ElementEvaluator = foldBitwise((a, b) => a | b);
export const bitwiseXor: ElementEvaluator = foldBitwise((a, b) => a ^ b);
export const bitwiseNot: ElementEvaluator = foldNumeric((_, a) => a.neg().sub(1));
export const shiftLeft: ElementEvaluator = foldShift((a, factor) => a.mul(factor));
export const shiftRight: ElementEvaluator = foldShift((a, factor) => a.floorDiv(factor));

function computeFloatPower(base: Element, exponent: Element, dtype: DType): Element {
  if (exponent === 0.5) return applyFloatOp("sqrt", [base], dtype);
  if (exponent === 1) return base;
  if (exponent === 2) return applyFloatOp("mul", [base, base], dtype);
  return applyFloatOp("pow", [base, exponent], dtype);
}

/** The base and the exponent may differ in type. */
export const power: ElementEvaluator = (c, [base, exponentElement], dtype) => {
  const exponent = isDim(exponentElement) ? exponentElement.value ?? exponentElement : exponentElement;
  if (isFloat(dtype)) return computeFloatPower(applyFloatOp("cast", [base], dtype), exponent, dtype!);
  if (!isDim(base) || typeof exponent !== "number") return undefined;
  if (exponent === 0.5) return roundToInteger(c, applyFloatOp("sqrt", [base], "float64"));
  const limit = base.isConstant ? MAX_EXPONENT : MAX_SYMBOLIC_EXPONENT;
  if (!Number.isInteger(exponent) || exponent < 0 || exponent > limit) return undefined;
  const result = c.numElements(new Array<Dim>(exponent).fill(base));
  // Some runtimes go through a double, which rounds a large result and does not wrap around.
  const isLarge = result.isConstant && result.value === undefined;
  return !isLarge && wrapInteger(c, result, dtype) === result ? result : undefined;
};
