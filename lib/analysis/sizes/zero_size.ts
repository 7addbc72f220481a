/** Inference assumes that input dimensions are at least 1. These checks run it again with a dimension of 0. */

import { unlessUndefined } from "../../base/mod.ts";
import { type Bindings, type Dim, eq } from "../../dim/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import type { Shape } from "../../shape/mod.ts";
import {
  Budget,
  collectConstraintSymbols,
  DEFAULT_WORK,
  entails,
  exceedsProofLimit,
  FeasibleRegion,
  findPoint,
  measureCondition,
  PeriodicSet,
  REBUILD_COST,
  type SizeRange,
  type SolverConstraint,
  substituteInCondition,
  toInequalities,
  toRanges,
} from "../../solver/mod.ts";
import { getConstraintSystem, type SourcedConstraint } from "../shared/constraint_system.ts";
import { getSymbolsByName, memoizePerInference } from "../shared/inference_cache.ts";
import { bindWithoutErrors, getRerunCost, tryBindSizes } from "../shared/rerun.ts";
import {
  createBoundsConstraint,
  getMinimizedConstraints,
  type MinimizedConstraint,
} from "./minimize_constraints.ts";
import { findUncheckedNodes } from "./unchecked.ts";
import type { ValidSizes } from "./valid_sizes.ts";

/** The work of substituting into one atom of a constraint. */
const RULE_COST = 10 * REBUILD_COST;
/** The work limit of all runs at 0 together. */
const WORK_AT_ZERO = 3 * DEFAULT_WORK;
/** The maximum number of symbols that are tried at 0 to satisfy a relation. */
const MAX_EMPTIED = 3;

type ZeroStatus = ValidSizes["symbols"][string]["zero"];

const hasComplexDims = memoizePerInference((inference) => {
  const sizes = new Set<Dim>(inference.symbols.flatMap(({ formula }) => formula ?? []));
  inference.forEachShape((_, { dims }) => dims?.forEach((size) => sizes.add(size)));
  return [...sizes].some((size) => exceedsProofLimit(size));
});

/** Whether `tensor` is known to have no elements at `bindings`. */
const isEmptyAt = (inference: Inference, tensor: Tensor, bindings: Bindings): boolean =>
  inference.of(tensor).dims?.some((size) => unlessUndefined(() => size.substitute(bindings))?.value === 0) ??
    false;

/** Whether every output is known to have no elements at `bindings`, as with an empty batch. */
export function hasOnlyEmptyOutputs(inference: Inference, bindings: Bindings = {}): boolean {
  const { outputs, nodes } = inference.graph;
  const tensors = outputs.length > 0 ? outputs : nodes.at(-1)?.outputs ?? [];
  return tensors.every((tensor) => !tensor || isEmptyAt(inference, tensor, bindings));
}

/** Whether `symbol` at 0 empties an output, as a decoder's sequence length does and its cache length does not. */
const emptiesOutput = (inference: Inference, symbol: string): boolean =>
  inference.graph.outputs.some((tensor) =>
    isEmptyAt(inference, tensor, { [symbol]: 0 }) && !isEmptyAt(inference, tensor, {})
  );

/** The symbols that the inference assumes not to be 0. */
export function getPositiveSymbols(inference: Inference): string[] {
  const { symbols, domain } = getConstraintSystem(inference);
  return symbols.filter((symbol) => !domain.getSet(symbol).has(0));
}

/** An inference that covers sizes with an empty axis. */
export interface ZeroCase {
  readonly inference: Inference;
  /** The symbol that it binds to 0, if any. */
  readonly zeroSymbol?: string;
}

/**
 * The cases that the assumption "axes are at least 1" leaves out. First the axes in `suspects` may be 0, which keeps
 * the constraints short, then all. Last, each is bound to 0, since some ops skip an operand that is known to be empty.
 */
export function* generateZeroCases(inference: Inference, suspects: readonly string[]): Generator<ZeroCase> {
  const all = getPositiveSymbols(inference), some = all.filter((symbol) => suspects.includes(symbol));
  if (some.length > 0 && some.length < all.length) yield { inference: inference.allowZero(some) };
  if (all.length > 0) yield { inference: relaxAll(inference) };
  const budget = new Budget(WORK_AT_ZERO);
  for (const zeroSymbol of all) {
    const bound = budget.allows() && bindWithoutErrors(inference, { [zeroSymbol]: 0 }, budget);
    if (bound) yield { inference: bound, zeroSymbol };
  }
}

/** The constraint that states a case's `zeroSymbol`, if it has one. */
export const getZeroRules = ({ zeroSymbol }: ZeroCase): MinimizedConstraint[] =>
  zeroSymbol === undefined ? [] : [createBoundsConstraint(zeroSymbol, 0, 0)];

export const createZeroRanges = (): readonly SizeRange[] => toRanges(PeriodicSet.between(0, 0));

/** `constraints` with `symbol` at 0. */
export const substituteZero = (
  constraints: readonly SolverConstraint[],
  symbol: string,
): SolverConstraint[] =>
  constraints.map(({ condition }) => ({ condition: substituteInCondition(condition, { [symbol]: 0 }) }));

/** The inference in which the axes that empty no output may be 0; undefined if there is no such axis. */
export const relaxNonBatchAxes: (inference: Inference) => Inference | undefined = memoizePerInference(
  (inference) => {
    const all = getPositiveSymbols(inference);
    const shapes = inference.errors.length > 0 && all.length > 0 ? relaxAll(inference) : inference;
    const some = all.filter((symbol) =>
      !emptiesOutput(shapes, symbol) && !hasOnlyEmptyOutputs(shapes, { [symbol]: 0 })
    );
    return some.length > 0 && shapes.errors.length === 0 ? inference.allowZero(some) : undefined;
  },
);

const relaxAll = memoizePerInference((inference) => inference.allowZero(getPositiveSymbols(inference)));

/**
 * The inferences with one more symbol bound to 0, where that may satisfy one of the linear `constraints`: `past +
 * seq <= 64` allows `seq = 64` only with an empty cache. The `kept` symbols are not tried.
 */
export function* bindEmptyAxis(
  inference: Inference,
  constraints: readonly SourcedConstraint[],
  kept: readonly string[],
  budget: Budget,
): Generator<Inference> {
  const { domain, region } = getConstraintSystem(inference);
  const sums = constraints.filter(({ condition }) =>
    toInequalities(condition).some(({ terms }) => terms.length > 1)
  );
  // Of the terms, one that empties no output is the cache length, if there is such a term.
  const terms = collectConstraintSymbols(sums),
    cacheLengths = terms.filter((symbol) => !emptiesOutput(inference, symbol));
  const others = (cacheLengths.length > 0 ? cacheLengths : terms)
    .filter((symbol) => !kept.includes(symbol) && !domain.getSet(symbol).has(0));
  for (const symbol of others.slice(0, MAX_EMPTIED)) {
    // A run on numbers is fast, whereas one on formulas with an empty axis can take seconds.
    const point = budget.allows() && findGenericPoint(region, budget);
    const bound = point && bindWithoutErrors(inference, { ...point, [symbol]: 0 }, budget) &&
      tryBindSizes(inference, { [symbol]: 0 }, budget);
    if (bound) yield bound;
  }
}

export function computeZeroStatuses(inference: Inference): Map<string, ZeroStatus> {
  const { symbols, domain, region } = getConstraintSystem(inference);
  const { rules } = getMinimizedConstraints(inference), budget = new Budget(WORK_AT_ZERO);
  const length = rules.reduce((sum, { condition }) => sum + measureCondition(condition), symbols.length);
  const isAffordable = 2 * getRerunCost(inference) + RULE_COST * length <= WORK_AT_ZERO;
  const related = new Set(collectConstraintSymbols(region.relations));
  const getStatus = (symbol: string): ZeroStatus => {
    if (!domain.getSet(symbol).has(0)) {
      return isAffordable && budget.allows() ? computeZeroStatus(inference, symbol, budget) : "unchecked";
    }
    // The inference covers 0 already, so its constraints decide.
    const allowed = findUncheckedNodes(inference).length > 0 ? "unchecked" : "works";
    if (!related.has(symbol)) return region.getSet(symbol).has(0) ? allowed : "fails";
    if (!budget.allows()) return "unchecked";
    const searchBudget = new Budget(DEFAULT_WORK / 8, budget);
    if (findPoint(region.withValue(symbol, 0, searchBudget), searchBudget)) return allowed;
    return searchBudget.isComplete ? "fails" : "unchecked";
  };
  return new Map(symbols.map((symbol) => [symbol, getStatus(symbol)]));
}

function computeZeroStatus(inference: Inference, symbol: string, budget: Budget): ZeroStatus {
  const { domain, region } = getConstraintSystem(inference), { rules } = getMinimizedConstraints(inference);
  const stated = new FeasibleRegion([...domain.sets].filter(([other]) => other !== symbol))
    .withConstraints(substituteZero([...domain.relations, ...rules], symbol), budget);
  const example = findGenericPoint(stated, budget) ?? findGenericPoint(region, budget);
  if (!example) return "unchecked";
  const empty = bindWithoutErrors(inference, { ...example, [symbol]: 0 }, budget);
  if (!empty) return "fails";
  if (findUncheckedNodes(empty).length > 0) return "unchecked";

  const bound = !stated.isEmpty && !hasComplexDims(inference) &&
    tryBindSizes(inference, { [symbol]: 0 }, budget);
  if (!bound) return "special";
  const { constraints } = getConstraintSystem(bound);
  for (const { condition } of constraints) budget.consume(REBUILD_COST * measureCondition(condition));
  const holds = constraints.every(({ condition }) => entails(stated, condition, budget)) &&
    haveSameShapes(inference, bound, symbol, stated, budget);
  return holds ? "works" : "special";
}

/** A point with distinct values above 1 if there is one, so that no constraint holds by coincidence. */
function findGenericPoint(region: FeasibleRegion, budget: Budget): Bindings | undefined {
  const sets = [...region.sets.keys()].map((symbol, i) => [symbol, PeriodicSet.between(2 + i % 8)] as const);
  const searchRegion = (part: FeasibleRegion) => findPoint(part, new Budget(DEFAULT_WORK / 8, budget));
  return searchRegion(region.withSets(sets, budget)) ?? searchRegion(region);
}

/** The symbols that mean the same in `inference` and `bound`, and so need no expansion to be compared. */
function findUnaffectedSymbols(inference: Inference, bound: Inference): Set<string> {
  const names = new Set<string>();
  for (const { name, formula } of bound.symbols) {
    const original = getSymbolsByName(inference).get(name)?.formula;
    const isSame = formula
      ? original?.structurallyEquals(formula) && formula.symbols.every((s) => names.has(s))
      : !original;
    if (isSame) names.add(name);
  }
  return names;
}

/** Whether the formulas of `inference` at `symbol = 0` give the shapes of `bound`. */
function haveSameShapes(
  inference: Inference,
  bound: Inference,
  symbol: string,
  region: FeasibleRegion,
  budget: Budget,
): boolean {
  const general = getConstraintSystem(inference), special = getConstraintSystem(bound);
  const expected = new Map<string, Shape>(), compared = new Map<Dim, Dim>();
  inference.forEachShape((name, shape) => expected.set(name, shape));
  const unaffected = findUnaffectedSymbols(inference, bound);
  const areEqualAtZero = (formula: Dim, size: Dim): boolean => {
    if (compared.get(formula) === size) return true;
    compared.set(formula, size);
    if (formula.structurallyEquals(size) && size.symbols.every((name) => unaffected.has(name))) return true;
    const expanded = general.expand(formula), addedComplexity = expanded.complexity - formula.complexity;
    if (addedComplexity > 0 && !budget.allows()) return false;
    budget.consume(RULE_COST * Math.max(addedComplexity, 0));
    const atZero = unlessUndefined(() => expanded.substitute({ [symbol]: 0 }));
    return atZero !== undefined && entails(region, eq(atZero, special.expand(size)), budget);
  };
  let same = true;
  bound.forEachShape((name, { dims }) => {
    const formulas = expected.get(name)?.dims;
    if (same && formulas) {
      same = formulas.length === dims?.length && formulas.every((e, i) => areEqualAtZero(e, dims[i]!));
    }
  });
  return same;
}
