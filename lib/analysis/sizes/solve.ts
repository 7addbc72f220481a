/** Finds the input sizes that give tensors target shapes. */

import { checkOptions, createArgumentError } from "../../base/mod.ts";
import { type Bindings, type Condition, getConditionSymbols } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import {
  type Bounds,
  Budget,
  collectConstraintSymbols,
  type FeasibleRegion,
  findPoint,
  findUnsatCore,
  isolateSymbol,
  type SizeRange,
  toRanges,
} from "../../solver/mod.ts";
import {
  getConstraintSystem,
  getExtendedSystem,
  type SourcedConstraint,
} from "../shared/constraint_system.ts";
import { findTensorEntry } from "../shared/inference_cache.ts";
import { type NodeReference, toNodeReference } from "../shared/node_reference.ts";
import { bindWithoutErrors } from "../shared/rerun.ts";
import { bindAnyPoint, findNonEmptyPoint } from "./confirm.ts";
import {
  minimizeConstraints,
  type MinimizedConstraint,
  type SizeConstraint,
  toMinimizedConstraint,
  type Unformatted,
} from "./minimize_constraints.ts";
import {
  allowsTargets,
  createTargetConstraints,
  parseTargets,
  type Target,
  type TargetShape,
} from "./targets.ts";
import { findUncheckedNodesIn, type UncheckedNode } from "./unchecked.ts";
import { findConflict, findConflictSymbols } from "./valid_sizes.ts";
import {
  createZeroRanges,
  generateZeroCases,
  getPositiveSymbols,
  getZeroRules,
  hasOnlyEmptyOutputs,
  substituteZero,
  type ZeroCase,
} from "./zero_size.ts";

/** The options of `solve`. */
export interface SolveOptions {
  /** The symbols to give as formulas in the others, where they are related; by default the attributes. */
  readonly for?: readonly string[];
}

/** All the valid sizes that give the target shapes, as plain data. */
export interface Solution {
  /**
   * Some sizes do; none does; they do if the data gives the `dataDependent` symbols values that meet the constraints;
   * or that is not known, since a search reached its limit, a target's shape is only declared, or a node is unchecked.
   */
  readonly status: "some" | "none" | "conditional" | "unknown";
  /** All of these must hold. Those that come only from the targets have no nodes. */
  readonly rules: readonly SizeConstraint[];
  /** False if the work reached its limit: the constraints, or the conflict, are right but may be more than needed. */
  readonly reduced: boolean;
  /** What each symbol may be, whatever the others are. */
  readonly symbols: Readonly<Record<string, { readonly ranges: readonly SizeRange[] }>>;
  /** The constraints that could be solved for a symbol, which takes every size from `min` to `max`, if any. */
  readonly formulas: readonly {
    /** The symbol. */
    readonly symbol: string;
    /** Null if there is no such bound. */
    readonly min: string | null;
    /** Null if there is no such bound. */
    readonly max: string | null;
  }[];
  /** One solution, with small sizes. */
  readonly example: Bindings | null;
  /** If there is none: sizes that give the shapes only by making every output empty, as a batch of 0 does. */
  readonly emptyExample: Bindings | null;
  /** If there is none: the fewest constraints that conflict. */
  readonly conflict: readonly SizeConstraint[];
  /** The targets on dimensions that have no formula, which the input sizes do not determine. */
  readonly open: readonly SizeConstraint[];
  /** The symbols of those dimensions. `rules`, `symbols` and `example` include them. */
  readonly dataDependent: readonly {
    /** The symbol. */
    readonly symbol: string;
    /** Why it has no formula. */
    readonly reason: string;
    /** The node that introduces it. */
    readonly node?: NodeReference;
  }[];
  /** The nodes that may reject sizes which meet the constraints. */
  readonly unchecked: readonly UncheckedNode[];
}

type RawSolution = Unformatted<Solution, "rules" | "conflict" | "open">;

/** The data of `solve`. */
export function solveTargets(
  inference: Inference,
  shapes: Readonly<Record<string, TargetShape>>,
  options: SolveOptions = {},
): RawSolution {
  checkOptions("solve", options, ["for"]);
  if (typeof options.for === "string") {
    throw createArgumentError("solve", "for", "an array of symbol names", options.for);
  }
  const targets = parseTargets("solve", "targets", shapes),
    solution = solveAsAssumed(inference, targets, options.for);
  // The assumption that the inputs' axes are at least 1 must not hide a solution.
  if (solution.status !== "none") {
    const emptiable = findEmptiableSymbols(inference, targets);
    return emptiable.length > 0
      ? solveAsAssumed(inference.allowZero(emptiable), targets, options.for)
      : solution;
  }
  const suspects = inference.errors.length > 0
    ? findConflictSymbols(inference)
    : collectConstraintSymbols(solution.conflict).filter((name) =>
      getConstraintSystem(inference).symbols.includes(name)
    );
  const asksForEmpty = targets.some(([, dims]) => dims.some((size) => size?.value === 0));
  let refutation: RawSolution | undefined, emptyExample: Bindings | null = null;
  for (const zeroCase of generateZeroCases(inference, suspects)) {
    const retry = solveZeroCase(zeroCase, targets, options.for);
    if (retry?.status === "none") refutation ??= retry;
    if (!retry || retry.status === "none") continue;
    const bound = !asksForEmpty && retry.example && bindWithoutErrors(inference, retry.example);
    if (!bound || !hasOnlyEmptyOutputs(bound)) return retry;
    emptyExample ??= retry.example;
  }
  return { ...refutation ?? solution, emptyExample };
}

/** Undefined if an empty axis changes the rank of a target, or makes it unknown. */
function solveZeroCase(
  zeroCase: ZeroCase,
  targets: Target[],
  solved?: readonly string[],
): RawSolution | undefined {
  const { inference, zeroSymbol } = zeroCase;
  const hasRanks = inference.errors.length > 0 ||
    targets.every(([tensor, dims]) =>
      findTensorEntry(inference, tensor) && inference.of(tensor).rank === dims.length
    );
  if (!hasRanks) return undefined;
  const solution = solveAsAssumed(inference, targets, solved?.filter((name) => name !== zeroSymbol));
  return zeroSymbol === undefined || solution.status === "none" ? solution : {
    ...solution,
    rules: [...getZeroRules(zeroCase), ...solution.rules],
    symbols: { ...solution.symbols, [zeroSymbol]: { ranges: createZeroRanges() } },
    example: solution.example && { ...solution.example, [zeroSymbol]: 0 },
  };
}

/** The symbols in the target dimensions that are assumed to be at least 1, but give the targets at 0 too. */
function findEmptiableSymbols(inference: Inference, targets: Target[]): string[] {
  const system = getConstraintSystem(inference), budget = new Budget();
  const [goals] = system.partition(createTargetConstraints(inference, targets));
  const involved = collectConstraintSymbols(goals);
  return getPositiveSymbols(inference).filter((symbol) => {
    if (!involved.includes(symbol) || !budget.allows()) return false;
    const constraints = substituteZero([...system.constraints, ...goals], symbol);
    const point = findPoint(system.domain.withConstraints(constraints, budget), budget);
    const bound = point && bindWithoutErrors(inference, { ...point, [symbol]: 0 }, budget);
    return bound && allowsTargets(bound, targets);
  });
}

function solveAsAssumed(inference: Inference, targets: Target[], solved?: readonly string[]): RawSolution {
  const searchBudget = new Budget();
  const attributes = inference.symbols.filter(({ kind }) => kind === "attribute").map(({ name }) => name);
  const unknowns = solved ?? attributes, hasErrors = inference.errors.length > 0;
  // A shape that depends on a declaration may be stale, so it neither gives nor rules out a target.
  const { declared = [], inferred = [] } = Object.groupBy(
    hasErrors ? [] : targets,
    ([tensor]) => inference.info(tensor).details.declared ? "declared" : "inferred",
  );
  const requested = createTargetConstraints(inference, inferred);
  const system = getExtendedSystem(inference, [...collectConstraintSymbols(requested), ...unknowns]);
  system.checkSymbols(unknowns, "solve");
  const dataDependent = inference.symbols.filter(({ name, kind }) =>
    kind === "unknown" && system.symbols.includes(name)
  );
  const [goals, unsolved] = system.partition(requested), stale = createTargetConstraints(inference, declared);
  const open = [...getConstraintSystem(inference).partition(requested)[1], ...stale];
  const region = system.region.withConstraints(goals),
    isMet = !hasErrors && findNonEmptyPoint(region, searchBudget) !== undefined;
  const isNone = !isMet && searchBudget.isComplete,
    unchecked = isNone ? [] : findUncheckedNodesIn(inference, region, system);
  const bound = isMet &&
    bindAnyPoint(inference, new Budget(), region, (bound) => allowsTargets(bound, inferred));
  const example = bound ? Object.fromEntries(system.symbols.map((s) => [s, bound.bindings[s]!])) : null;
  const budget = new Budget();
  const conflict = hasErrors
    ? findConflict(inference, budget)
    : isNone && findUnsatCore(system.domain, [...system.constraints, ...goals], budget) || [];

  const formulas: Solution["formulas"][number][] = [];
  const rules = (isNone ? [] : minimizeConstraints(region, system.domain, budget)).map(
    (rule): MinimizedConstraint => {
      const [symbol, bounds] = isolateAnySymbol(rule.condition, unknowns, region) ?? [];
      if (!symbol || !bounds) return rule;
      formulas.push({ symbol, min: bounds.min?.toString() ?? null, max: bounds.max?.toString() ?? null });
      return { ...rule, form: { kind: "solved", symbol, bounds } };
    },
  );
  const isKnown = example && unsolved.length + stale.length + unchecked.length === 0;
  return {
    status: isNone ? "none" : !isKnown ? "unknown" : open.length > 0 ? "conditional" : "some",
    rules,
    reduced: budget.isComplete,
    symbols: Object.fromEntries(
      system.symbols.map((s) => [s, { ranges: isNone ? [] : toRanges(region.getSet(s)) }]),
    ),
    formulas,
    example,
    emptyExample: null,
    conflict: conflict.map(toTargetConstraint),
    open: open.map(toTargetConstraint),
    dataDependent: dataDependent.map(({ name, reason = "", node }) => ({
      symbol: name,
      reason,
      ...node && { node: toNodeReference(node) },
    })),
    unchecked,
  };
}

const toTargetConstraint = (constraint: SourcedConstraint): MinimizedConstraint => ({
  ...toMinimizedConstraint(constraint),
  form: constraint.target && { kind: "target", target: constraint.target },
});

function isolateAnySymbol(
  condition: Condition,
  unknowns: readonly string[],
  region: FeasibleRegion,
): [string, Bounds] | undefined {
  const symbols = getConditionSymbols(condition);
  for (const symbol of symbols.length > 1 ? unknowns.filter((name) => symbols.includes(name)) : []) {
    const bounds = isolateSymbol(condition, symbol, region.getHull());
    if (bounds) return [symbol, bounds];
  }
}
