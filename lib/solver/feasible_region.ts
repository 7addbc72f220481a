/** The solutions of constraints: a set for each symbol, and the remaining relations. */

import { unlessUndefined } from "../base/mod.ts";
import {
  and,
  AssumptionSet,
  collectByAtom,
  compare,
  type Comparison,
  type Condition,
  countTerms,
  decide,
  Dim,
  ge,
  getConditionSymbols,
  getConjuncts,
  getLeadingAtoms,
  getLeadingCoefficient,
  mapComparisons,
  printCondition,
  simplifyCondition,
} from "../dim/mod.ts";
import { type Budget, exceedsProofLimit, measureCondition, REBUILD_COST } from "./budget.ts";
import { PeriodicSet } from "./periodic_set.ts";
import { splitProductEquation } from "./products.ts";
import { assumeHull, toRangesUpTo } from "./ranges.ts";
import { solveUnivariate } from "./univariate.ts";

/** A constraint whose set needs more ranges than this is shorter as a relation. */
const MAX_RANGES = 24;

/** A condition to satisfy. A constraint derived from it keeps its other properties, such as the caller's origin. */
export interface SolverConstraint {
  readonly condition: Condition;
}

/** A constraint that narrowed the set of `symbol`, and the resulting set. */
export interface DomainReduction {
  readonly symbol: string;
  readonly constraint: SolverConstraint;
  readonly remaining: PeriodicSet;
}

/** `condition` with `values` substituted. A comparison that then divides by 0 is false. */
export const substituteInCondition = (
  condition: Condition,
  values: Readonly<Record<string, Dim | number>>,
): Condition =>
  mapComparisons(
    condition,
    ({ left, op, right }) =>
      unlessUndefined(() => compare(left.substitute(values), op, right.substitute(values))) ?? false,
  );

/** Immutable and exact: a point satisfies the constraints if and only if it satisfies the sets and relations. */
export class FeasibleRegion {
  readonly #sets: Map<string, PeriodicSet>;
  #relations: readonly SolverConstraint[] = [];
  #reductions: DomainReduction[] = [];
  #isEmpty: boolean;
  /** Whether it is normalized for display: its relations are simplified, and its sets have few ranges. */
  #isNormalized = false;
  #hull: AssumptionSet | undefined;

  /** The Cartesian product of `sets`. */
  constructor(sets: Iterable<readonly [string, PeriodicSet]>) {
    this.#sets = new Map(sets);
    this.#isEmpty = [...this.#sets.values()].some((set) => set.isEmpty);
  }

  get sets(): ReadonlyMap<string, PeriodicSet> {
    return this.#sets;
  }

  /** Multivariate constraints, and univariate ones that could not be solved. */
  get relations(): readonly SolverConstraint[] {
    return this.#relations;
  }

  /** How `withConstraints` narrowed the sets, in order. */
  get reductions(): readonly DomainReduction[] {
    return this.#reductions;
  }

  /** Whether it is known to be empty. If it has relations, only a search shows that it is not. */
  get isEmpty(): boolean {
    return this.#isEmpty;
  }

  /** The bounds and common factor of each set, as assumptions. */
  getHull(budget?: Budget): AssumptionSet {
    if (this.#hull) return this.#hull;
    const assumptions = new AssumptionSet();
    budget?.consume(REBUILD_COST * this.#sets.size);
    for (const [symbol, set] of this.#sets) if (!set.isEmpty) assumeHull(assumptions, symbol, set);
    return this.#hull = assumptions;
  }

  getSet(symbol: string): PeriodicSet {
    return this.#sets.get(symbol) ?? PeriodicSet.ALL;
  }

  /** The subregion that also satisfies `constraints`, normalized for display. */
  withConstraints(constraints: readonly SolverConstraint[], budget?: Budget): FeasibleRegion {
    return this.#derive(this.#sets, [...this.#relations, ...constraints], budget, true);
  }

  /** The subregion in which each symbol lies in its entry of `sets`. For speed, it is not normalized. */
  withSets(sets: Iterable<readonly [string, PeriodicSet]>, budget?: Budget): FeasibleRegion {
    const narrowed = [...sets].map(([symbol, set]) => [symbol, this.getSet(symbol).and(set)] as const);
    for (const [, { period }] of narrowed) budget?.consume(8 * period);
    return this.#derive([...this.#sets, ...narrowed], this.#relations, budget);
  }

  /** The subregion in which `symbol` equals `size`. */
  withValue(symbol: string, size: number, budget?: Budget): FeasibleRegion {
    return this.withSets([[symbol, PeriodicSet.between(size, size)]], budget);
  }

  /** The same sets, with only these of the relations. */
  withRelations(relations: readonly SolverConstraint[], budget?: Budget): FeasibleRegion {
    const region = this.#derive(this.#sets, [], budget);
    region.#relations = relations;
    region.#hull = this.#hull;
    return region;
  }

  #derive(
    sets: Iterable<readonly [string, PeriodicSet]>,
    constraints: readonly SolverConstraint[],
    budget?: Budget,
    isNormalized = false,
  ): FeasibleRegion {
    const region = new FeasibleRegion(sets);
    region.#isNormalized = isNormalized;
    region.#isEmpty ||= this.#isEmpty;
    // Only a normalized region keeps the history of its reductions.
    region.#reductions = isNormalized ? [...this.#reductions] : [];
    budget?.consume(REBUILD_COST + 4 * region.#sets.size + region.#reductions.length);
    region.#relations = constraints;
    // A reduction may decide a relation, or make it univariate.
    for (let reductions = -1; reductions < region.#reductions.length && region.#relations.length > 0;) {
      reductions = region.#reductions.length;
      region.#absorb(budget);
    }
    return region;
  }

  /** Moves the solvable univariate relations into the sets. */
  #absorb(budget?: Budget): void {
    const kept = new Map<unknown, SolverConstraint>();
    const several = this.#relations.filter((constraint) => !this.#narrowSet(constraint, budget));
    for (const constraint of this.#isEmpty ? [] : several) {
      for (const condition of getConjuncts(this.#simplify(constraint.condition, budget))) {
        const part = { ...constraint, condition };
        if (this.#narrowSet(part, budget)) continue;
        const key = this.#isNormalized ? printCondition(condition) : condition;
        if (!kept.has(key)) kept.set(key, part);
      }
    }
    this.#relations = this.#isEmpty ? [] : [...kept.values()];
  }

  /** Applies a constant or univariate `constraint` to the sets. Returns false if it remains a relation. */
  #narrowSet(constraint: SolverConstraint, budget?: Budget): boolean {
    const { condition } = constraint, [symbol, other] = getConditionSymbols(condition);
    if (condition === false) this.#isEmpty = true;
    if (this.#isEmpty || symbol === undefined) return true;
    const before = this.getSet(symbol),
      remaining = other === undefined && solveUnivariate(symbol, condition, before, budget);
    if (!remaining) return false;
    if (before.isSubsetOf(remaining)) return true;
    if (this.#isNormalized && !toRangesUpTo(remaining, MAX_RANGES)) return false;
    this.#sets.set(symbol, remaining);
    this.#reductions.push({ symbol, constraint, remaining });
    this.#isEmpty = remaining.isEmpty;
    this.#hull = undefined;
    return true;
  }

  #simplify(condition: Condition, budget?: Budget): Condition {
    budget?.consume(REBUILD_COST * measureCondition(condition));
    const pinned = getConditionSymbols(condition).filter((symbol) =>
      this.getSet(symbol).min === this.getSet(symbol).max
    );
    const sizes = Object.fromEntries(pinned.map((symbol) => [symbol, this.getSet(symbol).min]));
    const open = pinned.length > 0 ? substituteInCondition(condition, sizes) : condition;
    if (getConditionSymbols(open).length < 2) return open;
    return mapComparisons(open, (comparison) => {
      const [symbol, other] = getConditionSymbols(comparison);
      if (other !== undefined) {
        if (!this.#isNormalized || exceedsProofLimit(comparison.left, comparison.right)) return comparison;
        const split = splitProductEquation(comparison, this.#sets, budget);
        if (split !== comparison) return split;
        const hull = this.getHull(budget);
        return simplifyCondition(cancelFactors(comparison, hull), hull);
      }
      const set = this.getSet(symbol!), holds = solveUnivariate(symbol!, comparison, set, budget);
      return holds?.isEmpty ? false : holds && set.isSubsetOf(holds) ? true : comparison;
    });
  }
}

/** `N*H == 8*N` is `H == 8` where `N >= 1`, and a product of sizes is positive just if each of them is. */
function cancelFactors(comparison: Comparison, assumptions: AssumptionSet): Condition {
  const e = comparison.left.sub(comparison.right);
  if (e.isConstant || e.symbols.length < getConditionSymbols(comparison).length) {
    return compare(e, comparison.op, 0);
  }
  const factors = getLeadingAtoms(e).map(Dim.fromAtom);
  if (
    comparison.op === ">=" && countTerms(e) === 1 && e.constantTerm < 0n &&
    getLeadingCoefficient(e) >= -e.constantTerm
  ) {
    const areSizes = factors.length > 1 && factors.every((factor) => decide(ge(factor, 0), assumptions));
    if (areSizes) return and(...factors.map((factor) => ge(factor, 1)));
  }
  const common = getLeadingAtoms(e).find((atom) =>
    collectByAtom(e, atom)[1].value === 0 && decide(ge(Dim.fromAtom(atom), 1), assumptions)
  );
  if (!common) return comparison;
  return mapComparisons(
    compare(e.floorDiv(Dim.fromAtom(common)), comparison.op, 0),
    (rest) => cancelFactors(rest, assumptions),
  );
}
