/** From a figure of one run of a subgraph to the sum or the maximum over all its runs. */

import {
  and,
  type AssumptionSet,
  type Condition,
  decide,
  Dim,
  findAtom,
  ge,
  getConditionSymbols,
  guardDivisors,
  indicator,
  lt,
  mapDims,
  substituteSafely,
  sumDims,
} from "../../dim/mod.ts";
import type { Execution, Inference } from "../../infer/mod.ts";
import type { Accuracy } from "../shared/accuracy.ts";
import { collectNestedSubgraphs } from "../shared/bodies.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import {
  computeDifference,
  computeUpperBound,
  maximizeMonotone,
  type SymbolBounds,
} from "../sizes/extremes.ts";

/** A figure with no closed form is evaluated at each iteration, up to this trip count. */
const MAX_ENUMERATED = 4096;
/** The highest power of the iteration number that is summed in closed form. */
const MAX_DEGREE = 4;

/** A size that occurs only where `when` holds. */
interface GuardedSize {
  readonly size: Dim;
  readonly when: Condition;
}

/** `size` where `when` holds, and 0 elsewhere. */
export const applyGuard = ({ size, when }: GuardedSize, assumptions: AssumptionSet): Dim =>
  when === true ? size : guardDivisors(size, assumptions).mul(assumptions.simplify(indicator(when)));

/** The runs of one subgraph. `onInexact` is called for each result that is not exact. */
export class Iterations {
  readonly #inference: Inference;
  readonly #execution: Execution;
  readonly #onInexact: (accuracy: Accuracy) => void;
  /** The condition on sizes under which it runs at least once. */
  readonly #guard: Condition;
  /** What holds while it runs. */
  readonly #assumptions: AssumptionSet;
  /** The range of the iteration number, if it is a loop. */
  readonly #bounds: SymbolBounds | undefined;

  constructor(inference: Inference, execution: Execution, onInexact: (accuracy: Accuracy) => void) {
    const { when, count, iteration } = execution, guard = and(when === "data" || when, ge(count, 1));
    this.#inference = inference;
    this.#execution = execution;
    this.#onInexact = onInexact;
    this.#guard = decide(guard, inference.facts) ?? guard;
    this.#assumptions = inference.facts;
    this.#assumptions.assume(and(guard, !iteration || lt(iteration, count)));
    this.#bounds = iteration?.name ? { name: iteration.name, min: Dim.of(0), max: count.sub(1) } : undefined;
  }

  /** The sum of `term` over all runs. */
  sum(term: Dim): Dim {
    const { count } = this.#execution, bounds = this.#bounds, assumptions = this.#inference.facts;
    if (!bounds) return applyGuard({ size: term.mul(count), when: this.#guard }, assumptions);
    const size = guardDivisors(this.#normalize(term), assumptions);
    const exact = sumPolynomial(size, bounds.name, count) ??
      (count.value !== undefined && count.value <= MAX_ENUMERATED
        ? sumDims(Array.from({ length: count.value }, (_, i) => substituteSafely(size, bounds.name, i)))
        : undefined);
    return exact ?? this.#overestimate(size, bounds).mul(count);
  }

  /** Sizes without the iteration number, whose maximum is that of `candidate` over all runs. */
  maximize(candidate: GuardedSize): GuardedSize[] {
    const bounds = this.#bounds, tripCount = this.#execution.count.value ?? Infinity;
    const addGuard = (size: Dim, when: Condition): GuardedSize[] => {
      const both = and(this.#guard, when), decided = decide(both, this.#inference.facts) ?? both;
      return decided === false ? [] : [{ size, when: decided }];
    };
    if (!bounds) return addGuard(candidate.size, candidate.when);

    const size = this.#normalize(candidate.size), when = mapDims(candidate.when, (e) => this.#normalize(e));
    const evaluateAt = (index: Dim | number): GuardedSize[] =>
      addGuard(
        substituteSafely(size, bounds.name, index),
        mapDims(when, (e) => substituteSafely(e, bounds.name, index)),
      );
    const isGuardInvariant = !getConditionSymbols(when).includes(bounds.name);
    if (isGuardInvariant) {
      const maximum = maximizeMonotone(size, bounds, this.#assumptions);
      if (maximum) return addGuard(maximum, when);
      const isLinear = !computeDifference(size, bounds.name).symbols.includes(bounds.name);
      if (isLinear) return [bounds.min, bounds.max!].flatMap(evaluateAt);
    }
    return tripCount <= MAX_ENUMERATED
      ? Array.from({ length: tripCount }, (_, i) => evaluateAt(i)).flat()
      : addGuard(this.#overestimate(size, bounds), !isGuardInvariant || when);
  }

  #overestimate(size: Dim, bounds: SymbolBounds): Dim {
    const upperBound = computeUpperBound(size, bounds, this.#assumptions);
    this.#onInexact(upperBound ? "upper-bound" : "unknown");
    return upperBound ?? substituteSafely(size, bounds.name, bounds.min);
  }

  /** `size` with defined symbols expanded, since they may contain the iteration number. */
  #normalize(size: Dim): Dim {
    const expanded = this.#assumptions.simplify(getConstraintSystem(this.#inference).expand(size));
    const { node } = this.#execution;
    for (const { name, kind, node: origin } of this.#inference.symbols) {
      if (name === this.#bounds!.name || !expanded.symbols.includes(name)) continue;
      const isLocal = origin === node ||
        [...collectNestedSubgraphs(node)].some(({ nodes }) => nodes.includes(origin!));
      // An unknown size that differs between iterations stands for its greatest value.
      if (isLocal && kind !== "attribute") this.#onInexact(kind === "unknown" ? "upper-bound" : "unknown");
    }
    return expanded;
  }
}

/** The sum over `index` from 0 to `count - 1` by Newton's forward differences, if `term` is a polynomial in it. */
function sumPolynomial(term: Dim, index: string, count: Dim): Dim | undefined {
  const isPolynomial = !findAtom(
    term,
    (atom) => atom.kind !== "symbol" && Dim.fromAtom(atom).symbols.includes(index),
  );
  let sum = Dim.of(0), fallingPower = Dim.of(1), factorial = 1;
  for (let degree = 0; isPolynomial && degree <= MAX_DEGREE; degree++) {
    fallingPower = fallingPower.mul(count.sub(degree));
    factorial *= degree + 1;
    sum = sum.add(substituteSafely(term, index, 0).mul(fallingPower.floorDiv(factorial)));
    if (!term.symbols.includes(index)) return sum;
    term = computeDifference(term, index);
  }
}
