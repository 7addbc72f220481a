/** Multiplying, comparing and dividing numbers of elements, without multiplying out the factors that both share. */

import {
  and,
  type Condition,
  countTerms,
  Dim,
  divisible,
  eq,
  gcd,
  ge,
  getAtoms,
  includesDim,
  type InferenceContext,
  le,
  mapAtoms,
  mapTerms,
  or,
  substituteSafely,
} from "../../../lib/rule/mod.ts";

/** A ratio of two products, after their `shared` factors are cancelled. */
export interface Ratio {
  readonly top: Dim;
  readonly bottom: Dim;
  readonly shared: readonly Dim[];
}

/**
 * The product of `factors`. The prover does not see that an expanded product of positive factors is positive, and
 * would list that as a constraint, so it is added to the facts.
 */
export function multiplyDims(c: InferenceContext, factors: readonly Dim[]): Dim {
  const product = c.numElements(factors), isPositive = ge(product, 1);
  if (factors.length > 1 && !c.proves(isPositive) && factors.every((factor) => c.proves(ge(factor, 1)))) {
    c.facts.assume(isPositive);
  }
  return product;
}

/** `a/b` if it is provably an integer. */
function findExactQuotient(a: Dim, b: Dim): Dim | undefined {
  if (a.complexity < b.complexity || !b.symbols.every((name) => a.symbols.includes(name))) return undefined;
  const quotient = a.floorDiv(b);
  return quotient.complexity < a.complexity && quotient.mul(b).structurallyEquals(a) ? quotient : undefined;
}

/** Divides one of `multiples` by one of `factors`, which it removes from that list and returns. */
function cancelOneFactor(multiples: Dim[], factors: Dim[]): Dim | undefined {
  for (let j = 0; j < factors.length; j++) {
    if (factors[j]!.isConstant) continue;
    for (let i = 0; i < multiples.length; i++) {
      const quotient = findExactQuotient(multiples[i]!, factors[j]!);
      if (!quotient) continue;
      multiples[i] = quotient;
      return factors.splice(j, 1)[0];
    }
  }
}

/** The greatest common divisor of the coefficients and the constant. */
const computeContent = (e: Dim): bigint =>
  mapTerms(e, (coefficient) => coefficient).reduce(gcd, e.constantTerm);

/** The ratio of two products. */
export function computeRatio(c: InferenceContext, above: readonly Dim[], below: readonly Dim[]): Ratio {
  const tops = above.slice(), bottoms: Dim[] = [], shared: Dim[] = [];
  for (const size of below) {
    const at = tops.findIndex((top) => top.structurallyEquals(size));
    if (at >= 0) tops[at] = Dim.of(1);
    (at >= 0 ? shared : bottoms).push(size);
  }
  for (let factor; (factor = cancelOneFactor(tops, bottoms) ?? cancelOneFactor(bottoms, tops));) {
    shared.push(factor);
  }
  const top = c.numElements(tops), bottom = c.numElements(bottoms);
  if (top.structurallyEquals(bottom)) return { top, bottom, shared };
  const common = bottom.value === 1 ? 1n : gcd(computeContent(top), computeContent(bottom));
  return common > 1n
    ? { top: top.floorDiv(common), bottom: bottom.floorDiv(common), shared }
    : { top, bottom, shared };
}

/** A symbol value at which the ratio of two dimensions is close to its limit. */
const LARGE = 2 ** 24;

/** The integer nearest to `a/b` for large values of the one symbol that both contain; else 0. */
function guessMultiple(a: Dim, b: Dim): number {
  const [name, other] = new Set([...a.symbols, ...b.symbols]);
  if (name === undefined || other !== undefined || a.isConstant || b.isConstant) return 0;
  const [p, q] = [a, b].map((size) => substituteSafely(size, name, LARGE).value ?? 0);
  return p! > 0 && q! > 0 ? Math.round(p! / q!) : 0;
}

const listAtomDims = (e: Dim): Dim[] => getAtoms(e).map(Dim.fromAtom);

/** Compares dimensions in one symbol. If `W` is a multiple of 4, substituting `4W` proves that `W/2` is twice `W/4`. */
function areEqual(c: InferenceContext, a: Dim, b: Dim): boolean {
  const name = a.symbols[0]!, scaled = Dim.symbol(name).mul(c.facts.getRange(name).stride);
  return a.sub(b).substitute({ [name]: scaled }).value === 0 || c.proves(eq(a, b));
}

/** `e`, with each factor that is a multiple of a factor of `other` written as that multiple. */
function rewriteAsMultiples(c: InferenceContext, e: Dim, other: Dim): Dim {
  const units = listAtomDims(other);
  return mapAtoms(e, (atom) => {
    const factor = Dim.fromAtom(atom);
    if (includesDim(units, factor)) return undefined;
    for (const unit of units) {
      const times = guessMultiple(factor, unit);
      if (times > 0 && areEqual(c, factor, unit.mul(times))) return unit.mul(times);
    }
  });
}

/** The product `e` as a numerator and a constant denominator, where its floors are exact: `N*H*W` and 16. */
function toFraction(c: InferenceContext, e: Dim): [Dim, bigint] {
  let denominator = 1n;
  const numerator = countTerms(e) > 1 || e.constantTerm !== 0n ? e : mapAtoms(e, (atom) => {
    if (atom.kind !== "floor" || !atom.divisor.isConstant || atom.numerator.symbols.length < 2) return;
    if (!c.proves(divisible(atom.numerator, atom.divisor))) return;
    denominator *= atom.divisor.constantTerm;
    return atom.numerator;
  });
  return [numerator, denominator];
}

/** As `computeRatio`, but it also cancels multiples that only the facts show, as an even `H` is of `floor(H/2)`. */
export function computeRatioUnderAssumptions(
  c: InferenceContext,
  above: readonly Dim[],
  below: readonly Dim[],
): Ratio {
  const ratio = computeRatio(c, above, below);
  if (ratio.bottom.isConstant || ratio.top.isConstant) return ratio;
  const [numerator, denominator] = toFraction(c, ratio.top);
  const bottom = rewriteAsMultiples(c, ratio.bottom, numerator).mul(denominator),
    top = rewriteAsMultiples(c, numerator, bottom);
  if (top.structurallyEquals(ratio.top) && bottom.structurallyEquals(ratio.bottom)) return ratio;
  const rest = computeRatio(c, [top], [bottom]);
  return { ...rest, shared: [...ratio.shared, ...rest.shared] };
}

/** The condition that the two products are equal. */
function isUnitRatio({ top, bottom, shared }: Ratio): Condition {
  return or(eq(top, bottom), ...shared.map((factor) => eq(factor, 0)));
}

/** The product of the sizes in each set of symbols; that of the constants is under "". */
function multiplyBySymbolSet(sizes: readonly Dim[]): Map<string, Dim> {
  const groups = new Map([["", Dim.of(1)]]);
  for (const size of sizes) {
    const key = size.symbols.toSorted().join();
    groups.set(key, groups.get(key)?.mul(size) ?? size);
  }
  return groups;
}

/**
 * If each positive factor of `a` is at most its counterpart in `b`, the products are equal only if all pairs are:
 * `H*W == 4*floor(H/2)*floor(W/2)` says that both are even. Undefined if the factors cannot be paired that way.
 */
function compareFactorwise(c: InferenceContext, a: readonly Dim[], b: readonly Dim[]): Condition | undefined {
  const left = multiplyBySymbolSet(a), right = multiplyBySymbolSet(b), pairs: [Dim, Dim][] = [];
  if (left.size !== right.size || left.size < 3) return undefined;
  let leftRest = left.get("")!, rightRest = right.get("")!;
  for (const [key, x] of left) {
    const y = right.get(key);
    if (!y) return undefined;
    if (key === "" || x.structurallyEquals(y)) continue;
    if (x.symbols.length > 1 || !c.proves(and(ge(x, 0), ge(y, 0)))) return undefined;
    const up = guessMultiple(y, x) || 1, down = guessMultiple(x, y) || 1;
    pairs.push([x.mul(up), y.mul(down)]);
    leftRest = leftRest.mul(down);
    rightRest = rightRest.mul(up);
  }
  const isOrdered = leftRest.structurallyEquals(rightRest) &&
    [a, b].some((sizes) => sizes.every((size) => c.proves(ge(size, 1)))) &&
    [ge, le].some((order) => pairs.every(([x, y]) => c.proves(order(x, y))));
  return isOrdered ? and(...pairs.map(([x, y]) => eq(x, y))) : undefined;
}

/** The condition that two shapes have the same number of elements. */
export function createEqualCountCondition(
  c: InferenceContext,
  a: readonly Dim[],
  b: readonly Dim[],
): Condition {
  const ratio = computeRatio(c, a, b);
  if (ratio.top.structurallyEquals(ratio.bottom)) return true;
  return compareFactorwise(c, a, b) ?? isUnitRatio(ratio);
}
