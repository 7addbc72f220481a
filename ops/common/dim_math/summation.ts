/** Sums of dimensions in closed form over a list's items or a loop's iterations. */

import { and, Dim, ge, type InferenceContext, le, lt, sumDims } from "../../../lib/rule/mod.ts";
import {
  chooseSimplified,
  computePeriod,
  computeSlope,
  hasSymbol,
  listMaxOperands,
  MAX_SPLIT_DEPTH,
  simplifyWhere,
  substituteIndex,
} from "./piecewise.ts";

const MAX_ENUMERATED = 65_536;
/** How many terms at the ends may differ from the rest. */
const MAX_END_TERMS = 3;
/** A longer term or count is not split into cases, and a longer partial sum is discarded: proofs would be slow. */
const MAX_TERM_COMPLEXITY = 80;
const MAX_COUNT_COMPLEXITY = 40;
const MAX_SUM_COMPLEXITY = 160;

/** The sum of `term` for `index` from 0 up to `count`, if it changes by a fixed step or not at all. */
export function computeArithmeticSum(term: Dim, index: Dim, count: Dim): Dim | undefined {
  const slope = computeSlope(term, index);
  return slope &&
    substituteIndex(term, index, 0).mul(count).add(slope.mul(count.mul(count.sub(1)).floorDiv(2)));
}

const isTooComplex = (term: Dim, count: Dim): boolean =>
  term.complexity > MAX_TERM_COMPLEXITY || count.complexity > MAX_COUNT_COMPLEXITY;

/** The sum of a term that is linear in `index` except for up to `endTerms` terms at the ends of the range. */
function sumWithEndTerms(
  c: InferenceContext,
  term: Dim,
  index: Dim,
  count: Dim,
  endTerms: number,
): Dim | undefined {
  const inRange = hasSymbol(term, index) ? simplifyWhere(c, lt(index, count), term) : term;
  const linear = computeArithmeticSum(inRange, index, count);
  if (linear || endTerms === 0 || isTooComplex(term, count)) return linear;
  const ends = [
    { end: count.sub(1), others: simplifyWhere(c, le(index, count.sub(2)), term) },
    { end: Dim.of(0), others: substituteIndex(simplifyWhere(c, ge(index, 1), term), index, index.add(1)) },
  ];
  for (const { end, others } of ends) {
    const rest = sumWithEndTerms(c, others, index, c.max(count.sub(1), 0), endTerms - 1);
    const sum = rest?.add(substituteIndex(term, index, end));
    if (sum && sum.complexity <= MAX_SUM_COMPLEXITY) return chooseSimplified(c, ge(count, 1), sum, 0);
  }
}

/** The sum of a piecewise linear or periodic term for `index` from `start` up to `end`, where `start <= end`. */
function sumByCases(
  c: InferenceContext,
  term: Dim,
  index: Dim,
  [start, end]: readonly [Dim, Dim],
  depth: number,
): Dim | undefined {
  if (start.structurallyEquals(end)) return Dim.of(0);
  const linear = computeArithmeticSum(substituteIndex(term, index, index.add(start)), index, end.sub(start));
  if (linear || depth === 0 || isTooComplex(term, end)) return linear;
  const sumCases = (cases: readonly [term: Dim, start: Dim, end: Dim][]): Dim | undefined => {
    let total = Dim.of(0);
    for (const [part, ...range] of cases) {
      const sum = sumByCases(c, part, index, range, depth - 1);
      if (!sum) return undefined;
      total = total.add(sum);
    }
    return total.complexity <= 2 * MAX_SUM_COMPLEXITY ? c.simplify(total) : undefined;
  };

  const period = depth === MAX_SPLIT_DEPTH ? computePeriod([term], index) : 1;
  if (period > 1) {
    return sumCases(Array.from({ length: period }, (_, residue) => [
      c.simplify(substituteIndex(term, index, index.mul(period).add(residue))),
      start.sub(residue).ceilDiv(period),
      end.sub(residue).ceilDiv(period),
    ]));
  }
  const [operand] = listMaxOperands(term, index), slope = operand && computeSlope(operand, index);
  const sign = slope && [1, -1].find((sign) => c.proves(ge(slope.mul(sign), 1)));
  if (!sign) return undefined;
  // `increasing` is negative below `boundary`, and at least 0 from there on.
  const increasing = operand.mul(sign),
    root = substituteIndex(increasing, index, 0).neg().ceilDiv(slope.mul(sign));
  const boundary = c.max(start, c.min(c.simplify(root), end)),
    inRange = and(ge(index, start), lt(index, end));
  return sumCases([
    [simplifyWhere(c, and(lt(increasing, 0), inRange), term), start, boundary],
    [simplifyWhere(c, and(ge(increasing, 0), inRange), term), boundary, end],
  ]);
}

/** The sum of `term` for `index` from 0 up to `count`, if there is a formula for it. */
export function sumOver(c: InferenceContext, term: Dim, index: Dim, count: Dim): Dim | undefined {
  const sum = sumWithEndTerms(c, term, index, count, MAX_END_TERMS) ??
    sumByCases(c, term, index, [Dim.of(0), count], MAX_SPLIT_DEPTH);
  if (sum || count.value === undefined || count.value > MAX_ENUMERATED) return sum;
  return sumDims(Array.from({ length: count.value }, (_, i) => substituteIndex(term, index, i)));
}
