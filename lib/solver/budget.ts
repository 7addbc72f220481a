/** Work limits. Work is counted rather than timed, so that results are the same on every machine. */

import { type Condition, countMaxAtoms, type Dim, getConditionDims } from "../dim/mod.ts";

/** The cost of rebuilding one atom. The unit of work is the evaluation of one atom. */
export const REBUILD_COST = 60;
/** The default limit of one search or one minimization. */
export const DEFAULT_WORK = 1_500_000;
/** Above this proof cost, one proof or one shape function call can take longer than a whole budget. */
const MAX_PROOF_COST = 600;

/** An amount of work that one operation may do. */
export class Budget {
  /** False once work was skipped because the budget was exhausted. */
  isComplete = true;
  #remaining: number;
  readonly #parent: Budget | undefined;

  /** Work that is charged to this budget is charged to `parent` too. */
  constructor(units = DEFAULT_WORK, parent?: Budget) {
    this.#remaining = units;
    this.#parent = parent;
  }

  consume(units: number): void {
    this.#remaining -= units;
    this.#parent?.consume(units);
  }

  /** Whether any work remains. A false result clears `isComplete`, so call it only before work that is needed. */
  allows(): boolean {
    return this.#remaining > 0 || (this.isComplete = false);
  }
}

export const measureCondition = (condition: Condition): number =>
  getConditionDims(condition).reduce((sum, e) => sum + e.complexity, 0);

/** An estimate of the work of a proof about `e`: each `max` or `min` doubles the cases. */
export const estimateProofCost = (e: Dim): number =>
  e.complexity < 4 ? e.complexity : e.complexity * 2 ** countMaxAtoms(e);

/** Whether `sizes` are too complex for one proof. They can still be evaluated. */
export const exceedsProofLimit = (...sizes: readonly Dim[]): boolean =>
  sizes.reduce((sum, e) => sum + estimateProofCost(e), 0) > MAX_PROOF_COST;
