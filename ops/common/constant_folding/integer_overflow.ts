/** Wraparound of values that exceed their integer type. */

import {
  and,
  Dim,
  type DType,
  ge,
  getBitWidth,
  type InferenceContext,
  isTemporarySymbol,
  le,
  mapTerms,
} from "../../../lib/rule/mod.ts";

/** The values of an integer type. */
interface IntegerRange {
  readonly bits: number;
  readonly min: bigint;
  readonly max: bigint;
}

const RANGES = new Map<DType | undefined, IntegerRange>([["bool", { bits: 1, min: 0n, max: 1n }]]);
for (const dtype of [2, 4, 8, 16, 32, 64].flatMap((bits) => [`int${bits}`, `uint${bits}`])) {
  const bits = getBitWidth(dtype)!, count = 1n << BigInt(bits);
  const min = dtype.startsWith("u") ? 0n : -count / 2n;
  RANGES.set(dtype, { bits, min, max: min + count - 1n });
}

/** The values of an integer type or of `bool`; undefined for any other type. */
export const getIntegerRange = (dtype: DType | undefined): IntegerRange | undefined => RANGES.get(dtype);

/** A coefficient from which an int64 product of dimensions may overflow, as in a hash. */
const LARGE_COEFFICIENT = 1n << 24n;

/** Whether `e` has a power of a symbol or a large coefficient. Other int64 formulas count elements in memory. */
const mayExceedInt64 = (e: Dim): boolean =>
  mapTerms(e, (coefficient, atoms) => {
    if (coefficient >= LARGE_COEFFICIENT || coefficient <= -LARGE_COEFFICIENT) return true;
    const symbols = atoms.length > 1 ? atoms.flatMap((atom) => Dim.fromAtom(atom).symbols) : [];
    return new Set(symbols).size < symbols.length;
  }).includes(true);

/** Records the assumption that `e` does not overflow `dtype`. Returns false if it always does. */
function presumeInRange(c: InferenceContext, e: Dim, dtype: DType): boolean {
  const { bits, min, max } = getIntegerRange(dtype)!;
  if (bits === 64 && !mayExceedInt64(e)) return true;
  if (c.hasUnknownSymbol(e) || e.symbols.some(isTemporarySymbol)) return true;
  return c.presume(and(ge(e, min), le(e, max)), `${dtype} wraps around beyond that`);
}

/**
 * A result as its type holds it. For 32 bits or more the formula is kept, under the assumption that it does
 * not overflow, unless it starts near the limit, as `INT64_MAX + N` does.
 */
export function wrapInteger(c: InferenceContext, e: Dim, dtype: DType | undefined): Dim {
  const range = getIntegerRange(dtype);
  if (!range) return e;
  const { bits, min, max } = range;
  if (e.isConstant) {
    if (e.constantTerm >= min && e.constantTerm <= max) return e;
  } else if (bits >= 32 && e.constantTerm >= min / 2n && e.constantTerm <= max / 2n) {
    if ((min < 0n || c.proves(ge(e, 0))) && presumeInRange(c, e, dtype!)) return e;
  } else if (c.proves(and(ge(e, min), le(e, max)))) return e;
  else if (bits >= 32 && c.proves(e.constantTerm < 0n ? ge(e, min) : and(le(e, max), min < 0n))) {
    if (presumeInRange(c, e, dtype!)) return e;
  }
  return e.sub(min).mod(max - min + 1n).add(min);
}
