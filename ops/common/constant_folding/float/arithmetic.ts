/** Float arithmetic on elements: constants are rounded to their type, and dimensions build an expression tree. */

import {
  Dim,
  type DType,
  type Element,
  type FloatExpression,
  isFloatExpression,
  isSameElement,
} from "../../../../lib/rule/mod.ts";

/** An element that is known. */
export type KnownElement = NonNullable<Element>;

/** The bits of the significand, and the maximum exponent, of the supported float types. */
const FORMATS = new Map<DType, { readonly precision: number; readonly maxExponent: number }>([
  ["float64", { precision: 53, maxExponent: 1023 }],
  ["float32", { precision: 24, maxExponent: 127 }],
  ["float16", { precision: 11, maxExponent: 15 }],
  ["bfloat16", { precision: 8, maxExponent: 127 }],
]);

/** An expression with more operations than this becomes unknown. */
const MAX_STEPS = 48;

/** The rounding modes. `round` rounds ties to even, and `nearest` away from 0. */
export const ROUNDINGS = {
  trunc: Math.trunc,
  floor: Math.floor,
  ceil: Math.ceil,
  round: (x: number): number => Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x),
  nearest: (x: number): number => Math.sign(x) * Math.round(Math.abs(x)),
};

/** A rounding mode. */
export type Rounding = keyof typeof ROUNDINGS;

export const isRounding = (op: string): op is Rounding => Object.hasOwn(ROUNDINGS, op);

/** Functions whose last bits differ from runtime to runtime. Their results are known only within bounds. */
const APPROXIMATE_STEPS = { log: Math.log, exp: Math.exp, pow: Math.pow };

/** Whether runtimes may differ in the last bits of a step's result. */
export const isApproximate = (op: string): boolean => Object.hasOwn(APPROXIMATE_STEPS, op);

/** Except for the approximate ones, IEEE 754 defines each of these to the last bit. */
const STEPS = {
  ...APPROXIMATE_STEPS,
  ...ROUNDINGS,
  cast: (x: number): number => x,
  neg: (x: number): number => -x,
  abs: Math.abs,
  sign: Math.sign,
  sqrt: Math.sqrt,
  add: (x: number, y: number): number => x + y,
  sub: (x: number, y: number): number => x - y,
  mul: (x: number, y: number): number => x * y,
  div: (x: number, y: number): number => x / y,
  fmod: (x: number, y: number): number => x % y,
  min: Math.min,
  max: Math.max,
};

/** The name of a step. */
export type FloatStep = keyof typeof STEPS;

/** What a step computes before its result is rounded. */
export const getStepFunction = (op: string): (x: number, y: number) => number => STEPS[op as FloatStep];

/** The bits of a float type's significand; 0 for a type that is not supported. */
export const getPrecision = (dtype: DType): number => FORMATS.get(dtype)?.precision ?? 0;

/** The nearest number that a float type holds. */
export function roundTo(dtype: DType, x: number): number {
  if (dtype === "float32") return Math.fround(x);
  if (dtype === "float64" || x === 0 || !Number.isFinite(x)) return x;
  const { precision, maxExponent } = FORMATS.get(dtype)!;
  const unit = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(x))), 1 - maxExponent) + 1 - precision);
  const rounded = ROUNDINGS.round(x / unit) * unit;
  return Math.abs(rounded) < 2 ** (maxExponent + 1) ? rounded : x * Infinity;
}

/** Whether all runtimes give the correctly rounded result of `op` on `x` and `y`. */
function isReproducible(op: FloatStep, x: number, y: number, dtype: DType): boolean {
  if (op === "exp") return x === 0;
  if (op === "pow") {
    const result = x ** y;
    return Number.isInteger(y) && Number.isSafeInteger(result * 2 ** 20) && roundTo(dtype, result) === result;
  }
  if (op !== "log") return true;
  // Vectorized kernels compute log(2^k) as k times a rounded log(2).
  const k = Math.round(Math.log2(x));
  return x === 2 ** k && roundTo(dtype, k * roundTo(dtype, Math.LN2)) === roundTo(dtype, Math.log(x));
}

const countSteps = (x: KnownElement): number =>
  isFloatExpression(x) ? x.args.reduce<number>((n, arg) => n + countSteps(arg), 1) : 0;

/** Narrower types are left out, since a dimension's square overflows them. */
const isSquare = (x: Element): x is FloatExpression =>
  isFloatExpression(x) && x.op === "mul" && getPrecision(x.dtype) >= 24 &&
  isSameElement(x.args[0], x.args[1]);

/** One step of float arithmetic: `applyFloatOp("mul", [H, 0.5], "float32")`. Integers are cast first. */
export function applyFloatOp(
  op: FloatStep,
  operands: readonly Element[],
  dtype: DType | undefined,
): number | FloatExpression | undefined {
  if (dtype === undefined || !FORMATS.has(dtype) || operands.includes(undefined)) return undefined;
  const args = (operands as readonly KnownElement[]).map((x) => {
    if (!(x instanceof Dim)) return x;
    if (op !== "cast") return applyFloatOp("cast", [x], dtype)!;
    return x.isConstant ? Number(x.constantTerm) : x;
  });
  const [x, y = 0] = args;
  if (typeof x === "number" && typeof y === "number" && isReproducible(op, x, y, dtype)) {
    return roundTo(dtype, getStepFunction(op)(x, y));
  }
  if (op === "cast" && isFloatExpression(x) && x.dtype === dtype) return x;
  // Squaring rounds, but never so far that the root does not undo it.
  if (op === "sqrt" && isSquare(x) && x.dtype === dtype) return applyFloatOp("abs", [x.args[0]], dtype);
  const expression = { op, args, dtype };
  return countSteps(expression) > MAX_STEPS ? undefined : expression;
}

/** The dimension that `x` was cast from, or the integer that it equals. */
export function getCastOperand(x: Element): Dim | undefined {
  if (typeof x === "number") return Number.isSafeInteger(x) && !Object.is(x, -0) ? Dim.of(x) : undefined;
  return isFloatExpression(x) && x.op === "cast" && x.args[0] instanceof Dim ? x.args[0] : undefined;
}
