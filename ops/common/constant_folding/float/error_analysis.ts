/** Error analysis of a float that is computed from dimensions: the fraction it approximates, and its error bound. */

import {
  Dim,
  type DType,
  type FloatExpression,
  gcd,
  getLeadingAtoms,
  getLeadingCoefficient,
  isFloatExpression,
} from "../../../../lib/rule/mod.ts";
import { getPrecision, type KnownElement, roundTo } from "./arithmetic.ts";

/**
 * A float that is within `roundings * magnitude / 2^precision` units of `numerator / denominator`, a unit
 * being `1 / denominator`. While that is less than one unit, no integer lies strictly between the two.
 */
export interface Ratio {
  readonly numerator: Dim;
  /** At least 1, if the divisors are. */
  readonly denominator: Dim;
  /** No step's value is larger, in units. */
  readonly magnitude: Dim;
  /** How many times faster than the dimensions the magnitude grows. */
  readonly gain: number;
  /** The steps that may round. With none, the denominator is a power of 2 and the float is exact. */
  readonly roundings: number;
  /** The sign of the possible error where the type could hold the fraction exactly: 0 is neither, NaN is either. */
  readonly bias: number;
  /** The precision of the narrowest type in the expression. */
  readonly precision: number;
  /** What it divides by, other than constants. Each must be exact too, and positive. */
  readonly divisors: readonly Ratio[];
  /** For a constant, its relative distance from the fraction. */
  readonly error?: number;
}

const ONE = Dim.of(1);
const isPowerOfTwo = ({ isConstant, constantTerm: offset }: Dim): boolean =>
  isConstant && (offset & offset - 1n) === 0n;
const toAbsolute = (e: Dim): Dim => e.is(">=", 0) ? e : e.max(e.neg());

/** The simplest fraction that rounds to `x`, from its continued fraction: 7/10 for 0.699999988. */
function analyzeConstant(x: number, dtype: DType): Ratio | undefined {
  const size = Math.abs(x);
  if (!(size <= 2 ** 53) || size > 0 && size < 2 ** -40) return undefined;
  let scale = 1;
  while (!Number.isInteger(size * scale)) scale *= 2;
  const top = BigInt(size * scale), bottom = BigInt(scale);
  let [p, q, lastP, lastQ, rest, divisor] = [1n, 0n, 0n, 1n, top, bottom];
  do {
    const quotient = rest / divisor;
    [p, q, lastP, lastQ] = [quotient * p + lastP, quotient * q + lastQ, p, q];
    [rest, divisor] = [divisor, rest % divisor];
  } while (divisor !== 0n && roundTo(dtype, Number(p) / Number(q)) !== size);
  const error = divisor === 0n ? 0 : Number(top * q - p * bottom) / Number(p * bottom);
  return {
    ...analyzeInteger(Dim.of(x < 0 ? -p : p), dtype),
    denominator: Dim.of(q),
    gain: 0,
    roundings: error === 0 ? 0 : 1,
    bias: error === 0 ? 0 : NaN,
    error,
  };
}

const analyzeInteger = (e: Dim, dtype: DType): Ratio => ({
  numerator: e,
  denominator: ONE,
  magnitude: toAbsolute(e),
  gain: 1,
  roundings: 0,
  bias: 0,
  precision: getPrecision(dtype),
  divisors: [],
});

const negateRatio = (a: Ratio): Ratio => ({ ...a, numerator: a.numerator.neg(), bias: -a.bias });

const combineLimits = (a: Ratio, b: Ratio): Pick<Ratio, "precision" | "divisors"> => ({
  precision: Math.min(a.precision, b.precision),
  divisors: [...a.divisors, ...b.divisors],
});

/** A sum, a minimum or a maximum, computed over a common denominator. */
function combineAligned(a: Ratio, b: Ratio, op: "add" | "min" | "max"): Ratio {
  const [p, q] = [a.denominator, b.denominator];
  const common = p.isConstant && q.isConstant ? gcd(p.constantTerm, q.constantTerm) : 1n;
  const [scaleA, scaleB] = [q.floorDiv(common), p.floorDiv(common)];
  const roundings = a.roundings + b.roundings;
  return {
    ...combineLimits(a, b),
    numerator: a.numerator.mul(scaleA)[op](b.numerator.mul(scaleB)),
    denominator: p.mul(scaleA),
    magnitude: a.magnitude.mul(scaleA).add(b.magnitude.mul(scaleB)),
    gain: Math.max(a.gain * (scaleA.value ?? 1), b.gain * (scaleB.value ?? 1)),
    roundings: roundings && roundings + 1,
    // Rounding is monotone, so an exact operand leaves the other's lean as it is.
    bias: a.roundings && b.roundings ? NaN : a.bias + b.bias,
  };
}

/** `b` may be the inverse of a float, which need not be one itself. */
function multiplyRatios(a: Ratio, b: Ratio): Ratio {
  const denominator = a.denominator.mul(b.denominator), roundings = a.roundings + b.roundings;
  const factor = (x: Ratio): number => x.magnitude.value ?? Math.max(x.gain, 1);
  return {
    ...combineLimits(a, b),
    numerator: a.numerator.mul(b.numerator),
    denominator,
    magnitude: a.magnitude.mul(b.magnitude),
    gain: factor(a) * factor(b),
    roundings: roundings === 0 && isPowerOfTwo(denominator) ? 0 : roundings + 1,
    bias: roundings === 0 ? 0 : a.error !== undefined ? computeScaledBias(b, a) : computeScaledBias(a, b),
  };
}

function computeScaledBias(a: Ratio, { error, numerator, magnitude, denominator, precision }: Ratio): number {
  if (error === undefined) return NaN;
  const sign = Math.sign(Number(numerator.constantTerm));
  if (a.roundings > 0) {
    return error === 0 && isPowerOfTwo(magnitude) && isPowerOfTwo(denominator) ? sign * a.bias : NaN;
  }
  // Neighbouring floats are at least 2^-precision apart, relatively: under half of that rounds back.
  if (Math.abs(error) < 2 ** -(precision + 1)) return 0;
  return a.numerator.is(">=", 0) ? sign * Math.sign(error) : NaN;
}

function divideRatios(a: Ratio, b: Ratio): Ratio | undefined {
  const inverse = { ...b, numerator: b.denominator, magnitude: b.denominator, denominator: b.numerator };
  if (b.error === undefined) {
    return b.roundings > 0 ? undefined : multiplyRatios(a, { ...inverse, divisors: [...b.divisors, b] });
  }
  if (b.numerator.constantTerm === 0n) return undefined;
  const result = multiplyRatios(a, { ...inverse, denominator: b.magnitude, error: -b.error / (1 + b.error) });
  return b.numerator.constantTerm < 0n ? negateRatio(result) : result;
}

/** The root of an exact square such as `4*H^2`. */
function computeSquareRoot(a: Ratio): Ratio | undefined {
  if (a.roundings > 0 || a.denominator.value !== 1) return undefined;
  const factor = Math.sqrt(Number(getLeadingCoefficient(a.numerator)));
  if (!factor || !Number.isSafeInteger(factor)) return undefined;
  const atoms = getLeadingAtoms(a.numerator).filter((_, i) => i % 2 === 0);
  const half = atoms.reduce((e, atom) => e.mul(Dim.fromAtom(atom)), Dim.of(factor));
  return half.mul(half).structurallyEquals(a.numerator) ? { ...a, numerator: toAbsolute(half) } : undefined;
}

function analyzeStep({ op, dtype }: FloatExpression, a: Ratio, b: Ratio): Ratio | undefined {
  switch (op) {
    case "cast": {
      const precision = Math.min(a.precision, getPrecision(dtype));
      return { ...a, precision, roundings: a.roundings && a.roundings + 1 };
    }
    case "neg":
      return negateRatio(a);
    case "sqrt":
      return computeSquareRoot(a);
    case "abs":
      return { ...a, numerator: toAbsolute(a.numerator), bias: a.bias === 0 ? 0 : NaN };
    case "add":
    case "min":
    case "max":
      return combineAligned(a, b, op);
    case "sub":
      return combineAligned(a, negateRatio(b), "add");
    case "mul":
      return multiplyRatios(a, b);
    case "div":
      return divideRatios(a, b);
  }
}

/** The fraction that a float stands for, if its steps are rational. */
export function toRational(x: KnownElement, dtype: DType): Ratio | undefined {
  if (!isFloatExpression(x)) return x instanceof Dim ? analyzeInteger(x, dtype) : analyzeConstant(x, dtype);
  const operands = x.args.map((arg) => toRational(arg, x.dtype));
  return operands.includes(undefined) ? undefined : analyzeStep(x, operands[0]!, operands[1]!);
}
