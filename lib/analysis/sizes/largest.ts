/** The largest valid size that keeps a formula, such as a count of bytes, within a budget. */

import { checkOptions, createArgumentError, InputError } from "../../base/mod.ts";
import { type Bindings, type Dim, le, mapDims } from "../../dim/mod.ts";
import { dim, type DimLike } from "../../formula/mod.ts";
import { checkInference, type Inference, Substitution } from "../../infer/mod.ts";
import {
  Budget,
  DEFAULT_WORK,
  exceedsProofLimit,
  type FeasibleRegion,
  findPoint,
  PeriodicSet,
  substituteInCondition,
  tightenBounds,
} from "../../solver/mod.ts";
import { ACCURACIES, type Accuracy, combineAccuracy } from "../shared/accuracy.ts";
import { getExtendedSystem, type SourcedConstraint } from "../shared/constraint_system.ts";
import { getSymbolsByName } from "../shared/inference_cache.ts";
import { tryBindSizes } from "../shared/rerun.ts";
import { maximizeUnknowns } from "./extremes.ts";

/** What `largestSize` found. */
export interface LargestSize {
  /**
   * `"exact"`: `size` and `unbounded` are the whole answer. `"lower-bound"`: `size` fits, and a larger one may too.
   * `"upper-bound"`: no size above `estimate` fits, and none is known to. `"unknown"`: neither is known.
   */
  readonly status: "exact" | "lower-bound" | "upper-bound" | "unknown";
  /** The largest size that is known to fit; null if there is none, or no largest. */
  readonly size: number | null;
  /** Whether arbitrarily large sizes fit. */
  readonly unbounded: boolean;
  /** Whether `status` is `"exact"`. */
  readonly complete: boolean;
  /** If no size is known to fit: the largest that the amounts and the checked nodes allow, if there is one. */
  readonly estimate: number | null;
  /** The nodes that may reject that size. */
  readonly unchecked: readonly string[];
  /** The sizes with no formula that were taken at their greatest values. */
  readonly maximized: readonly string[];
}

/** The options of `largestSize`. */
export interface LargestSizeOptions {
  /** How the amounts relate to the true ones, such as `cost(inference).accuracy.bytes`; `"exact"` by default. */
  readonly accuracy?: Accuracy;
}

/** The search for a largest size stops here. */
const MAX_SIZE = 2 ** 50;
/** The work of one step of the bisection, and of one after a step has run out of it. */
const STEP_WORK = DEFAULT_WORK / 2, REDUCED_STEP_WORK = DEFAULT_WORK / 50;

/** The point with the greatest value of a symbol. */
interface Maximum {
  readonly point: Bindings | undefined;
  readonly isUnbounded: boolean;
  /** False if a search reached its limit. */
  readonly isComplete: boolean;
}

/**
 * Bisects on whether `region` has a point that meets `limits` with `symbol` at or above a value. `accepts` tests
 * limits that can only be evaluated, so a point that it rejects leaves the search incomplete.
 */
function findMaximum(
  region: FeasibleRegion,
  limits: readonly SourcedConstraint[],
  symbol: string,
  accepts?: (point: Bindings) => boolean,
): Maximum {
  let isComplete = true;
  const findInRange = (min: number, max: number): Bindings | undefined => {
    const part = region.withSets([[symbol, PeriodicSet.between(min, max)]]);
    if (part.isEmpty) return undefined;
    // A branch's guard is constant over most ranges, and the amount is monotone without it.
    const simplifyInPart = (e: Dim): Dim => exceedsProofLimit(e) ? e : part.getHull().simplify(e);
    const folded = limits.map((limit) => ({ ...limit, condition: mapDims(limit.condition, simplifyInPart) }));
    const budget = new Budget(isComplete ? STEP_WORK : REDUCED_STEP_WORK);
    const found = findPoint(part.withRelations([...part.relations, ...folded]).withSets([], budget), budget);
    const isRejected = found !== undefined && accepts?.(found) === false;
    isComplete &&= found ? !isRejected : budget.isComplete;
    return isRejected ? undefined : found;
  };

  const whole = tightenBounds(region.withConstraints(limits));
  let high = whole.isEmpty ? -1 : whole.getSet(symbol).max, point = findInRange(0, high);
  if (point && high === Infinity && !accepts) {
    // With the others at one valid point, the symbol's own set is exact.
    const others = Object.entries(point).filter(([other]) => other !== symbol);
    const line = others.reduce((part, [other, size]) => part.withValue(other, size), whole);
    if (line.relations.length === 0 && line.getSet(symbol).max === Infinity) {
      return { point, isUnbounded: true, isComplete };
    }
  }
  for (let isFirst = true; point && point[symbol]! < high; isFirst = false) {
    const low = point[symbol]!;
    if (high === Infinity && low >= MAX_SIZE) return { point, isUnbounded: false, isComplete: false };
    const probe = high === Infinity ? 2 * low + 1 : isFirst ? high : low + Math.ceil((high - low) / 2);
    const found = findInRange(probe, high);
    if (found) point = found;
    else high = probe - 1;
  }
  return { point, isUnbounded: false, isComplete };
}

/** Throws if `amount` has a dimension with no formula, other than the `solved` symbols. */
function checkBounded({ symbols }: Inference, amount: Dim, solved: readonly string[], action: string): void {
  const unbounded = symbols.findLast(({ name, kind }) =>
    kind === "unknown" && amount.symbols.includes(name) && !solved.includes(name)
  );
  if (!unbounded) return;
  throw new InputError(
    `the amount depends on ${unbounded.name}, which has no formula (${unbounded.reason}); bind it to the most that you expect, or solve for it`,
    { context: `Cannot ${action}` },
  );
}

/**
 * The largest valid size of `symbol` at which each amount is at most its budget. Other symbols take whatever
 * valid sizes allow that, so bind those first whose sizes you know.
 * @param inference The result of `infer`.
 * @param symbol The symbol to maximize, which may be a data-dependent dimension.
 * @param limits Pairs of a formula and its upper bound.
 * @param options The accuracy of the formulas.
 */
export function largestSize(
  inference: Inference,
  symbol: string,
  limits: readonly (readonly [amount: DimLike, budget: number | bigint])[],
  options: LargestSizeOptions = {},
): LargestSize {
  checkInference("largestSize", inference);
  const system = getExtendedSystem(inference, [symbol]), action = `find the largest ${symbol}`;
  checkOptions("largestSize", options, ["accuracy"]);
  system.checkSymbols([symbol], action);
  let { accuracy = "exact" } = options;
  if (!ACCURACIES.includes(accuracy)) {
    throw createArgumentError("largestSize", "accuracy", `one of ${ACCURACIES.join(", ")}`, accuracy);
  }
  for (const list of [limits, ...Array.isArray(limits) ? limits : []]) {
    if (!Array.isArray(list)) {
      throw createArgumentError("largestSize", "limits", "an array of [formula, budget] pairs", list);
    }
  }
  const maximized = new Set<string>(), { symbols, bindings } = inference;

  const constraints = limits.map(([amount, budget]) => {
    const total = maximizeUnknowns(inference, dim(amount).substitute(bindings), maximized, system.symbols);
    checkBounded(inference, total, system.symbols, action);
    system.checkSymbols(
      total.symbols.filter((name) => !getSymbolsByName(inference).get(name)?.formula),
      action,
    );
    if (typeof budget !== "bigint" && !Number.isFinite(budget)) {
      throw createArgumentError("largestSize", "budget", "a finite number", budget);
    }
    const most = typeof budget === "number" ? BigInt(Math.floor(budget)) : budget;
    return { condition: le(total, most) };
  });
  // A defined symbol that is too long to expand can be evaluated, but not solved for.
  const { solvable = [], opaque } = Object.groupBy(
    constraints,
    ({ condition }) => system.decides(condition) ? "solvable" : "opaque",
  );
  const accepts = (point: Bindings): boolean => {
    const substitution = new Substitution(point, symbols);
    return opaque!.every(({ condition }) => substitution.decideCondition(condition));
  };
  if (maximized.size > 0) accuracy = combineAccuracy(accuracy, "upper-bound");

  const { point, isUnbounded, isComplete } = inference.errors.length > 0
    ? { point: undefined, isUnbounded: false, isComplete: true }
    : findMaximum(system.region, solvable, symbol, opaque && accepts);
  const breaksAssumption = point &&
    inference.assumptions.some(({ condition }) =>
      substituteInCondition(system.expandCondition(condition), point) === false
    );
  if (breaksAssumption) accuracy = "unknown";
  // Sizes decide some nodes that the formulas leave unchecked, and such a node may reject them.
  const verified = point && !isUnbounded ? tryBindSizes(inference, point) : inference;
  const unchecked = point ? (verified ?? inference).unchecked.map(({ node }) => node.name) : [];
  const isKnownToFit = verified !== undefined && unchecked.length === 0 && accuracy !== "lower-bound" &&
    accuracy !== "unknown";
  const excludesLarger = isComplete && accuracy !== "upper-bound" && accuracy !== "unknown";
  const size = point && !isUnbounded ? point[symbol]! : null;
  const complete = isUnbounded ? isKnownToFit : excludesLarger && (!point || isKnownToFit);
  const bound = isKnownToFit ? "lower-bound" : excludesLarger ? "upper-bound" : "unknown";
  return {
    status: complete ? "exact" : size === null ? "unknown" : bound,
    size: isKnownToFit ? size : null,
    unbounded: isUnbounded && isKnownToFit,
    complete,
    estimate: isKnownToFit ? null : size,
    unchecked: [...new Set(unchecked)],
    maximized: [...maximized],
  };
}
