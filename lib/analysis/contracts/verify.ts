/**
 * Proves a property for all sizes of a region, or finds its smallest counterexample.
 *
 * Formulas prove the property wherever a list of obligations holds. The solver finds the smallest point that violates
 * one, and a run on numbers decides that point. If the property holds there after all, as it may at 0 or outside an
 * assumption, one symbol is fixed at its value and that case gets new formulas.
 */

import { removeDuplicates, unlessTooLarge } from "../../base/mod.ts";
import { type Bindings, type Condition, getConditionSymbols, not, printCondition } from "../../dim/mod.ts";
import {
  Budget,
  DEFAULT_WORK,
  entails,
  type FeasibleRegion,
  findSmallestPoint,
  PeriodicSet,
} from "../../solver/mod.ts";
import type { NodeReference } from "../shared/node_reference.ts";
import { isHugePoint, type UncheckedNode } from "../sizes/unchecked.ts";

const MAX_WORK = 40 * DEFAULT_WORK;
/** The fixed work of one case. */
const CASE_COST = 5000;
/** How often a symbol without an upper bound is fixed. Enumerating its values would not terminate. */
const MAX_UNBOUNDED_SPLITS = 16;

/** Why a property is not proved, although no counterexample was found. */
export interface ProofGap {
  /**
   * The cause of an unchecked node; `unknown-shape`: `tensor` has a rank or a dimension that the input sizes do not
   * decide; `work-limit`: `formula` was neither proved nor refuted; `unknown-dtype`: `tensor` has no known element type;
   * `unmatched-symbol`: the paired input axes do not determine a symbol; `never-runs`: both models have shape errors.
   */
  readonly cause:
    | UncheckedNode["cause"]
    | "unknown-shape"
    | "work-limit"
    | "unknown-dtype"
    | "unmatched-symbol"
    | "never-runs";
  /** The node, if one is responsible. */
  readonly node?: NodeReference;
  /** The condition that is not proved. */
  readonly formula?: string;
  /** The tensor whose shape is unknown. */
  readonly tensor?: string;
  /** In a comparison, the model that it is in. */
  readonly model?: "a" | "b";
}

/** A condition that the proof needs. */
export interface Obligation {
  readonly condition: Condition;
  /**
   * `assumption`: the formulas are exact only where it holds, so the premises do not apply to it. `goal`: the property
   * is expected to fail where it does not hold. `unchecked`: the formulas say nothing where it does not hold.
   */
  readonly kind: "assumption" | "goal" | "unchecked";
  /** What to report if it stays undecided. */
  readonly gap: ProofGap;
}

/** A property of sizes, whose counterexamples are described by a `Failure`. */
export interface Property<Failure> {
  /** The work of one call of either method. */
  readonly cost: number;
  /** With the symbols of `fixed` at those values, the property holds wherever `premises` imply `obligations`. */
  getObligations(fixed: Bindings): { premises: readonly Condition[]; obligations: readonly Obligation[] };
  /** Decides the property at `point`. It holds if there is neither a failure nor a gap. */
  testPoint(point: Bindings): { failure?: Failure; gaps?: readonly ProofGap[] };
}

/** The property is proved if there is neither a counterexample nor a gap. */
export interface Verdict<Failure> {
  /** No counterexample has a smaller sum of sizes, unless there are gaps. */
  readonly counterexample?: { readonly point: Bindings; readonly failure: Failure };
  readonly gaps: readonly ProofGap[];
}

/** An obligation, and the smallest point at which it may be violated. */
interface Candidate {
  readonly obligation: Obligation;
  readonly point: Bindings;
  readonly sum: number;
}

/** A part of the domain with its own formulas. */
interface Case {
  readonly region: FeasibleRegion;
  readonly fixed: Bindings;
  readonly premises: readonly Condition[];
  /** Smallest first. */
  readonly candidates: readonly Candidate[];
}

export const removeDuplicateGaps = (gaps: readonly ProofGap[]): ProofGap[] =>
  removeDuplicates(gaps, (gap) => JSON.stringify(gap.node ? { ...gap, formula: "" } : gap));

export class Verifier<Failure> {
  readonly #property: Property<Failure>;
  readonly #budget = new Budget(MAX_WORK);
  readonly #cases: Case[] = [];
  readonly #gaps: ProofGap[] = [];
  #unboundedSplitCount = 0;

  constructor(property: Property<Failure>) {
    this.#property = property;
  }

  /** Decides the property for every point of `domain`. Call it once. */
  run(domain: FeasibleRegion): Verdict<Failure> {
    this.#addNewCase(domain, {});
    while (this.#cases.length > 0) {
      const current = this.#cases.reduce((a, b) => b.candidates[0]!.sum < a.candidates[0]!.sum ? b : a);
      this.#cases.splice(this.#cases.indexOf(current), 1);
      const { obligation, point } = current.candidates[0]!;
      // With a gap, only a counterexample can change the verdict, and an unchecked node does not lead to one.
      if (obligation.kind === "unchecked" && this.#gaps.length > 0) {
        this.#dropCandidate(current, []);
        continue;
      }
      this.#budget.consume(CASE_COST + this.#property.cost);
      const { failure, gaps = [] } = this.#property.testPoint(point);
      if (failure) return { counterexample: { point, failure }, gaps: removeDuplicateGaps(this.#gaps) };
      if (gaps.length > 0) this.#dropCandidate(current, gaps);
      else this.#splitCase(current);
    }
    return { gaps: removeDuplicateGaps(this.#gaps) };
  }

  #dropCandidate(current: Case, gaps: readonly ProofGap[]): void {
    this.#gaps.push(...gaps);
    if (current.candidates.length > 1) {
      this.#cases.push({ ...current, candidates: current.candidates.slice(1) });
    }
  }

  /** Separates one value of one symbol from `current`, whose first candidate is no counterexample. */
  #splitCase(current: Case): void {
    const { region, fixed, candidates } = current, { obligation, point } = candidates[0]!;
    const free = [...region.sets.keys()].filter((name) => !Object.hasOwn(fixed, name));
    if (free.length === 0) return;
    const used = getConditionSymbols(obligation.condition).filter((name) => free.includes(name));
    const countValues = (name: string): number => {
      const { min, max, step } = region.getSet(name);
      return Math.min((max - min) / (step || 1), Number.MAX_VALUE);
    };
    const symbol = (used.length > 0 ? used : free).reduce((a, b) => countValues(b) < countValues(a) ? b : a);
    const value = point[symbol]!, set = region.getSet(symbol);
    if (
      !this.#budget.allows() ||
      set.max === Infinity &&
        (isHugePoint({ [symbol]: value }) || ++this.#unboundedSplitCount > MAX_UNBOUNDED_SPLITS)
    ) {
      return this.#dropCandidate(current, [obligation.gap]);
    }
    // With one free symbol, the case is the point that was just tested.
    if (free.length > 1) {
      this.#addNewCase(region.withValue(symbol, value, this.#budget), { ...fixed, [symbol]: value });
    }
    const rest = region.withSets([[symbol, set.without(PeriodicSet.between(value, value))]], this.#budget);
    const { stale = [], kept = [] } = Object.groupBy(
      candidates,
      ({ point }) => point[symbol] === value ? "stale" : "kept",
    );
    this.#addCase({ ...current, region: rest, candidates: kept }, stale.map(({ obligation }) => obligation));
  }

  #addNewCase(region: FeasibleRegion, fixed: Bindings): void {
    this.#budget.consume(this.#property.cost);
    const { premises, obligations } = this.#property.getObligations(fixed);
    const known = new Set(premises.map((premise) => printCondition(premise)));
    const remaining = obligations.filter(({ condition, kind }) =>
      condition !== true && (kind === "assumption" || !known.has(printCondition(condition)))
    );
    this.#addCase({ region, fixed, premises, candidates: [] }, remaining);
  }

  /** Queues `current` with a candidate for each of `obligations` that is not proved in its region. */
  #addCase(current: Case, obligations: readonly Obligation[]): void {
    const { region, premises } = current, candidates = [...current.candidates];
    if (region.isEmpty) return;
    let restricted: FeasibleRegion | undefined;
    for (const obligation of obligations) {
      const scope = obligation.kind === "assumption" || premises.length === 0
        ? region
        : restricted ??= region.withConstraints(premises.map((condition) => ({ condition })), this.#budget);
      const point = this.#findCandidatePoint(scope, obligation, region);
      if (point) candidates.push({ obligation, point, sum: Object.values(point).reduce((a, b) => a + b, 0) });
    }
    candidates.sort((a, b) => a.sum - b.sum);
    if (candidates.length > 0) this.#cases.push({ ...current, candidates });
  }

  /** A point of `region` such that `obligation` holds at all smaller ones of `scope`; none if it always holds. */
  #findCandidatePoint(
    scope: FeasibleRegion,
    obligation: Obligation,
    region: FeasibleRegion,
  ): Bindings | undefined {
    const createBudget = (): Budget => new Budget(DEFAULT_WORK / 2, this.#budget);
    const { condition } = obligation, budget = createBudget();
    if (entails(scope, condition, createBudget())) return undefined;
    const violating = unlessTooLarge(() => scope.withConstraints([{ condition: not(condition) }], budget));
    const point = violating && findSmallestPoint(violating, budget);
    if (violating && budget.isComplete) return point;
    // The solver reached its limit. Its point still refutes the property; without one, the sizes are enumerated.
    const fallback = point ?? findSmallestPoint(region, createBudget());
    if (point || !fallback) this.#gaps.push(obligation.gap);
    return fallback;
  }
}
