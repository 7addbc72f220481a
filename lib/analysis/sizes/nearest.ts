/** The valid sizes that are nearest to requested ones. */

import { type Bindings, evaluateCondition, getConditionSymbols } from "../../dim/mod.ts";
import { checkBindings, type Inference } from "../../infer/mod.ts";
import { Budget, type FeasibleRegion, findClosestPoint, findPoint, PeriodicSet } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { getSymbolsByName } from "../shared/inference_cache.ts";
import { bindWithoutErrors } from "../shared/rerun.ts";
import { bindAnyPoint, excludePoint } from "./confirm.ts";
import {
  getMinimizedConstraints,
  type MinimizedConstraint,
  type SizeConstraint,
} from "./minimize_constraints.ts";
import { findUncheckedNodes, type UncheckedNode } from "./unchecked.ts";
import {
  bindEmptyAxis,
  generateZeroCases,
  getPositiveSymbols,
  hasOnlyEmptyOutputs,
  relaxNonBatchAxes,
} from "./zero_size.ts";

/** The maximum number of feasible points that `bind` may reject, as it can where a dimension has no formula. */
const MAX_REFUSED = 16;

/**
 * Valid sizes near some that were asked for. Each differs from those as little as it can, summed over symbols.
 * One that needs another symbol to be 0 holds that too.
 */
export interface NearestSizes {
  /** The sizes that were asked for. */
  readonly asked: Bindings;
  /** Whether they work, with some sizes of the other symbols; null if that is unknown. */
  readonly valid: boolean | null;
  /** The constraints that `asked` violates, for any values of the other symbols. */
  readonly broken: readonly SizeConstraint[];
  /** The nearest with no size larger than asked; null if there is none. */
  readonly below: Bindings | null;
  /** The nearest with no size smaller than asked. */
  readonly above: Bindings | null;
  /** The nearest of all. */
  readonly nearest: Bindings | null;
  /** False if a search reached its limit, so that there may be nearer sizes, or if a node is unchecked. */
  readonly complete: boolean;
  /** The nodes that may reject the sizes given here. If there is none, those sizes work. */
  readonly unchecked: readonly UncheckedNode[];
}

export type Nearest = Omit<NearestSizes, "broken">;
type Side = "below" | "above" | "nearest";

/** Values that `bind` accepts, and the nodes that are unchecked there. */
interface Candidate {
  /** The asked symbols, and any other that is 0. */
  readonly point: Bindings;
  readonly unchecked: readonly UncheckedNode[];
}

/** The minimized constraints on the symbols of `asked` alone that it violates. */
export function findViolatedConstraints(
  inference: Inference,
  { asked, valid }: Nearest,
): MinimizedConstraint[] {
  if (valid !== false || inference.errors.length > 0) return [];
  return getMinimizedConstraints(inference).rules.filter(({ condition }) =>
    getConditionSymbols(condition).every((symbol) => Object.hasOwn(asked, symbol)) &&
    !evaluateCondition(condition, (s) => asked[s]!)
  );
}

/** The data of `nearestSizes` without `broken`, within about `work` units. */
export function findNearest(inference: Inference, sizes: Bindings, work: number): Nearest {
  const asked = checkBindings(sizes, getSymbolsByName(inference), inference.graph.graph.symbols);
  const entries = Object.entries(asked), positive = getPositiveSymbols(inference);
  const getDistance = (candidate: Candidate | undefined): number =>
    candidate ? entries.reduce((sum, [s, size]) => sum + Math.abs(candidate.point[s]! - size), 0) : Infinity;
  const found: Partial<Record<Side, Candidate>> = {};

  /** Completes `point` with values for the other symbols. */
  const confirmPoint = (base: Inference, point: Bindings, budget: Budget): Candidate | undefined => {
    const partial = bindWithoutErrors(base, point, budget);
    const bound = partial && bindAnyPoint(partial, budget);
    if (!bound) return undefined;
    const zeros = positive.filter((s) => bound.bindings[s] === 0 && asked[s] !== 0).map((s) => [s, 0]);
    const completed = { ...asked, ...base.bindings, ...point, ...Object.fromEntries(zeros) };
    return { point: completed, unchecked: findUncheckedNodes(bound) };
  };

  // `bind` decides the asked sizes themselves, even where the formulas' assumptions exclude them.
  const direct = new Budget(work / 3);
  found.nearest = confirmPoint(inference, asked, direct);
  let complete = direct.isComplete;

  /** Searches the symbols that `base` leaves unbound. */
  const searchUnbound = (base: Inference): void => {
    if (base.errors.length > 0) return;
    const sought = entries.filter(([s]) => !Object.hasOwn(base.bindings, s)),
      { region } = getConstraintSystem(base);
    const searchSide = (side: Side, range: (size: number) => PeriodicSet): void => {
      if (getDistance(found.nearest) === 0) return;
      const part = region.withSets(sought.map(([symbol, size]) => [symbol, range(size)])),
        budget = new Budget(work / 3);
      const goal = Object.fromEntries(sought);
      const closest = findClosest(part, goal, budget, (point) => confirmPoint(base, point, budget));
      complete &&= budget.isComplete;
      for (const each of [side, "nearest"] as const) {
        if (getDistance(closest) < getDistance(found[each])) found[each] = closest;
      }
    };
    searchSide("below", (size) => PeriodicSet.between(0, size));
    searchSide("above", (size) => PeriodicSet.between(size));
    if (sought.length > 1) searchSide("nearest", () => PeriodicSet.ALL);
  };

  if (!found.nearest) {
    // A value outside the assumptions, such as an empty cache, may still work. The other symbols are then searched with it bound.
    const { domain } = getConstraintSystem(inference);
    const unassumed = Object.fromEntries(
      entries.filter(([symbol, size]) => !domain.getSet(symbol).has(size)),
    );
    const unassumedCase = Object.keys(unassumed).length > 0 && bindWithoutErrors(inference, unassumed);
    const base = unassumedCase && findPoint(getConstraintSystem(unassumedCase).region, new Budget(work / 3))
      ? unassumedCase
      : inference;
    searchUnbound(base);
    const blocking = getConstraintSystem(base).region.relations.filter(({ condition }) =>
      getDistance(found.nearest) > 0 &&
      getConditionSymbols(condition).some((symbol) => Object.hasOwn(asked, symbol))
    );
    for (const bound of bindEmptyAxis(base, blocking, Object.keys(asked), new Budget(work))) {
      searchUnbound(bound);
    }
  }
  // Another axis at 0 may be all that the asked sizes need, or all that any size needs.
  const hasOthers = positive.some((symbol) => !Object.hasOwn(asked, symbol));
  const relaxed = getDistance(found.nearest) > 0 && (hasOthers || !found.nearest) &&
    relaxNonBatchAxes(inference);
  if (relaxed) {
    const confirmed = confirmPoint(relaxed, asked, direct);
    if (confirmed) found.nearest = confirmed;
    else if (!found.nearest) searchUnbound(relaxed);
  }
  if (!found.nearest) {
    for (const { inference: bound, zeroSymbol } of generateZeroCases(inference, [])) {
      if (zeroSymbol !== undefined && !hasOnlyEmptyOutputs(bound)) searchUnbound(bound);
    }
  }

  const isAccepted = getDistance(found.nearest) === 0;
  if (isAccepted) found.below = found.above = found.nearest;
  const unchecked =
    [found.nearest, found.below, found.above].find((each) => each?.unchecked.length)?.unchecked ?? [];
  const isReported = ([s]: [string, unknown]): boolean =>
    !Object.hasOwn(inference.bindings, s) || Object.hasOwn(asked, s);
  const getPoint = (side: Side): Bindings | null =>
    found[side] ? Object.fromEntries(Object.entries(found[side].point).filter(isReported)) : null;
  return {
    asked,
    valid: isAccepted ? unchecked.length === 0 || null : direct.isComplete ? false : null,
    below: getPoint("below"),
    above: getPoint("above"),
    nearest: getPoint("nearest"),
    complete: (isAccepted || complete) && unchecked.length === 0,
    unchecked,
  };
}

/** The closest point of `region` that `confirmPoint` accepts. Clears `budget.isComplete` if a closer one may exist. */
function findClosest(
  region: FeasibleRegion,
  sought: Bindings,
  budget: Budget,
  confirmPoint: (point: Bindings) => Candidate | undefined,
): Candidate | undefined {
  for (let refused = 0; refused < MAX_REFUSED; refused++) {
    const point = findClosestPoint(region, sought, budget), candidate = point && confirmPoint(point);
    if (!point || candidate || !budget.allows()) return candidate;
    region = excludePoint(region, point, budget);
  }
  budget.isComplete = false;
}
