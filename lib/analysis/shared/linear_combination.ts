/** Sums of many sizes, and which of them can be the largest. */

import { memoizeUnbounded } from "../../base/mod.ts";
import {
  type AssumptionSet,
  computeTypicalValue,
  Dim,
  getLeadingAtoms,
  mapTerms,
  sumDims,
} from "../../dim/mod.ts";
import { estimateProofCost, exceedsProofLimit } from "../../solver/mod.ts";

const ZERO = Dim.of(0), ONE = Dim.of(1);
/** A candidate is compared with at most this many of the largest, and is kept if none dominates it. */
const MAX_COMPARISONS = 64;
/** Factors whose comparison takes no more effort than this are always compared. */
const MAX_CHEAP_PROOF_COST = 24;
/** A failed proof is slow. After this many among the other factors, more candidates are kept. */
const MAX_FAILED_PROOFS = 32;

/**
 * A sum, as the coefficient of each product. Thousands of sums are compared and few are kept, so only those
 * become dims.
 */
export type LinearCombination = Map<Dim, bigint>;

/** Adds `sign * size` to `combination`. */
export function addToCombination(
  combination: LinearCombination,
  size: Dim,
  sign: 1n | -1n = 1n,
): LinearCombination {
  const add = (unit: Dim, amount: bigint): void => {
    const total = (combination.get(unit) ?? 0n) + sign * amount;
    if (total === 0n) combination.delete(unit);
    else combination.set(unit, total);
  };
  mapTerms(size, (coefficient, atoms) => add(Dim.fromTerms([{ coefficient: 1n, atoms }], 0n), coefficient));
  add(ONE, size.constantTerm);
  return combination;
}

export const sumCombination = (combination: LinearCombination): Dim =>
  sumDims([...combination].map(([unit, count]) => unit.mul(count)));

function memoizePairs(compare: (a: Dim, b: Dim) => boolean): (a: Dim, b: Dim) => boolean {
  const getRow = memoizeUnbounded((a: Dim) => memoizeUnbounded((b: Dim) => compare(a, b)));
  return (a, b) => getRow(a)(b);
}

/** Compares products factor by factor. The prover would show more, but takes far longer over products. */
function createComparator(assumptions: AssumptionSet): (a: Dim, b: Dim) => boolean {
  let failedProofCount = 0;
  const isAtLeast = memoizePairs((a, b) => {
    const isFree = estimateProofCost(a) + estimateProofCost(b) <= MAX_CHEAP_PROOF_COST;
    if (!isFree && (failedProofCount >= MAX_FAILED_PROOFS || exceedsProofLimit(a, b))) return false;
    const isProved = a.is(">=", b, assumptions) === true;
    if (!isFree && !isProved) failedProofCount++;
    return isProved;
  });
  return memoizePairs((a, b) => {
    const unmatched = getLeadingAtoms(a).map(Dim.fromAtom);
    for (const factor of getLeadingAtoms(b).map(Dim.fromAtom)) {
      let index = unmatched.indexOf(factor);
      if (index < 0) index = unmatched.findIndex((other) => isAtLeast(other, factor));
      if (index < 0 || !isAtLeast(factor, ZERO)) return false;
      unmatched.splice(index, 1);
    }
    return unmatched.every((factor) => isAtLeast(factor, ONE));
  });
}

/** The candidates that no other is proved to dominate, by descending value at typical sizes. */
export function findMaximalCandidates<T extends { readonly combination: LinearCombination }>(
  candidates: readonly T[],
  assumptions: AssumptionSet,
): T[] {
  const isAtLeast = createComparator(assumptions);
  const getTypicalValue = memoizeUnbounded((unit: Dim) => computeTypicalValue(unit, assumptions));

  /** Whether each product in excess in `b` is offset by products of `a` that are at least as large. */
  function dominates(a: LinearCombination, b: LinearCombination): boolean {
    const terms: { unit: Dim; left: bigint; size: number }[] = [];
    const addTerm = (unit: Dim, left: bigint) => terms.push({ unit, left, size: getTypicalValue(unit) });
    a.forEach((count, unit) => count !== b.get(unit) && addTerm(unit, count - (b.get(unit) ?? 0n)));
    b.forEach((count, unit) => !a.has(unit) && addTerm(unit, -count));
    terms.sort((x, y) => x.size - y.size);
    // A product is at least itself only if no factor of it can be negative.
    return terms.every(({ unit }) => isAtLeast(unit, unit)) && terms.toReversed().every((deficit) => {
      for (const surplus of terms) {
        if (deficit.left >= 0n) break;
        if (surplus.left <= 0n || surplus.size < deficit.size || !isAtLeast(surplus.unit, deficit.unit)) {
          continue;
        }
        const cancelled = surplus.left < -deficit.left ? surplus.left : -deficit.left;
        [surplus.left, deficit.left] = [surplus.left - cancelled, deficit.left + cancelled];
      }
      return deficit.left >= 0n;
    });
  }

  const sized = candidates.map((candidate) => {
    let size = 0;
    for (const [unit, count] of candidate.combination) size += Number(count) * getTypicalValue(unit);
    return { candidate, size };
  });
  const kept: T[] = [];
  for (const { candidate } of sized.sort((a, b) => b.size - a.size)) {
    const largest = kept.slice(0, MAX_COMPARISONS);
    if (!largest.some(({ combination }) => dominates(combination, candidate.combination))) {
      kept.push(candidate);
    }
  }
  return kept;
}
