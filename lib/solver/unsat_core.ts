/** Minimum unsatisfiable subsets of constraints. */

import { Budget, DEFAULT_WORK } from "./budget.ts";
import { splitComponents } from "./components.ts";
import type { FeasibleRegion, SolverConstraint } from "./feasible_region.ts";
import { isUnsatisfiable } from "./search.ts";

/** A subset that is not refuted within this work is treated as satisfiable. */
const WORK_PER_SUBSET = DEFAULT_WORK / 16;

function* generateSubsets<T>(items: readonly T[], size: number, from = 0): Generator<T[]> {
  if (size === 0) return yield [];
  for (let i = from; i <= items.length - size; i++) {
    for (const rest of generateSubsets(items, size - 1, i + 1)) yield [items[i]!, ...rest];
  }
}

/**
 * The smallest unsatisfiable subset of `constraints` in `domain`, or a larger one if `budget` is exhausted.
 * Undefined if they are not proved unsatisfiable.
 */
export function findUnsatCore(
  domain: FeasibleRegion,
  constraints: readonly SolverConstraint[],
  budget = new Budget(),
): SolverConstraint[] | undefined {
  const isRefuted = (some: readonly SolverConstraint[], work = WORK_PER_SUBSET): boolean => {
    const subsetBudget = new Budget(work, budget);
    return isUnsatisfiable(domain.withConstraints(some, subsetBudget), subsetBudget);
  };
  if (!isRefuted(constraints, DEFAULT_WORK)) return undefined;
  const related = splitComponents(constraints).find((group) => budget.allows() && isRefuted(group)) ??
    constraints;

  // Removing chunks, largest first, needs few checks when the core is small.
  let core = [...related];
  for (let run = core.length >> 1; run >= 1; run >>= 1) {
    for (let end = core.length; end > 0 && budget.allows(); end -= run) {
      const rest = core.toSpliced(Math.max(end - run, 0), Math.min(run, end));
      if (isRefuted(rest)) core = rest;
    }
  }
  for (let size = 1; size < core.length; size++) {
    for (const subset of generateSubsets(related, size)) {
      if (!budget.allows()) return core;
      if (isRefuted(subset)) return subset;
    }
  }
  return core;
}
