/** Finds the input sizes that a graph accepts. */

import { type Bindings, type Condition, getConditionSymbols } from "../../dim/mod.ts";
import type { Assumption, Inference, InputLimit } from "../../infer/mod.ts";
import {
  Budget,
  collectConstraintSymbols,
  findPoint,
  findUnsatCore,
  PeriodicSet,
  type SizeRange,
  toRanges,
} from "../../solver/mod.ts";
import { getConstraintSystem, type SourcedConstraint } from "../shared/constraint_system.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";
import type { NodeReference } from "../shared/node_reference.ts";
import { findHardcodedOutputs, type HardcodedOutput } from "../static_export/hardcoded_outputs.ts";
import { analyzeOverriddenAxes, type OverriddenAxes } from "../static_export/overridden_axes.ts";
import { getStaticInputs } from "../static_export/static_inputs.ts";
import { bindAnyPoint } from "./confirm.ts";
import {
  getMinimizedConstraints,
  type SizeConstraint,
  toMinimizedConstraint,
  type Unformatted,
} from "./minimize_constraints.ts";
import { getDataDependentConstraints, getIndexRanges, getPremises } from "./side_conditions.ts";
import { findUncheckedNodes, type UncheckedNode } from "./unchecked.ts";
import {
  computeZeroStatuses,
  createZeroRanges,
  generateZeroCases,
  getZeroRules,
  hasOnlyEmptyOutputs,
  type ZeroCase,
} from "./zero_size.ts";

/** Which sizes a graph takes, as plain data. */
export interface ValidSizes {
  /** The sizes that meet `rules` work; none does; or a node is unchecked or the search reached its limit. */
  readonly status: "some" | "none" | "unknown";
  /** Whether the sizes that work all have an input axis of 0. */
  readonly needsEmptyAxis: boolean;
  /** If no size works: sizes at which the model runs all the same with every output empty, as with a batch of 0. */
  readonly emptyExample: Bindings | null;
  /** The inputs' shapes, if the model fixes them all; else null. */
  readonly fixed: Readonly<Record<string, readonly number[]>> | null;
  /** The sizes that were bound. */
  readonly bindings: Bindings;
  /** All of these must hold. None is shown to follow from the others. */
  readonly rules: readonly SizeConstraint[];
  /** False if the work reached its limit: the constraints, or the conflict, are right but may be more than needed. */
  readonly reduced: boolean;
  /** The same by symbol, for each that the user chooses. */
  readonly symbols: Readonly<
    Record<string, {
      /** What it may be, whatever the others are. A constraint that relates it to others may allow less. */
      readonly ranges: readonly SizeRange[];
      /**
       * What happens with it at 0, beside ordinary sizes of the others. The graph `fails`; or it `works`, and the
       * constraints and formulas hold; or it runs as a `special` case, where they may not and `bind` gives the shapes;
       * or that is `unchecked`. The ranges leave 0 out for an input's axis, unless `assume` lets it in.
       */
      readonly zero: "fails" | "works" | "special" | "unchecked";
    }>
  >;
  /** If no size works: the fewest constraints that conflict, in the graph's order. */
  readonly conflict: readonly SizeConstraint[];
  /** Constraints on sizes that have no formula, such as those that depend on the data. */
  readonly open: readonly SizeConstraint[];
  /** The unsupported ops, whose constraints are unknown. */
  readonly uncheckedOps: readonly string[];
  /** The nodes that may reject sizes which meet the constraints. */
  readonly unchecked: readonly UncheckedNode[];
  /** The ranges that the inputs' elements must lie in. */
  readonly limits: readonly {
    /** The input's name. */
    readonly input: string;
    /** The least value: a number or a formula. */
    readonly min: number | string;
    /** The greatest value. */
    readonly max: number | string;
    /** In words, such as `-64 <= position_ids < 64`. */
    readonly text: string;
    /** The node that requires it. */
    readonly node: NodeReference;
  }[];
  /** The result's assumptions, which the model may not need, other than that input dimensions are at least 1. */
  readonly assumptions: readonly {
    /** As reports hold it. */
    readonly formula: string;
    /** In words. */
    readonly text: string;
    /** The symbols in it. */
    readonly symbols: readonly string[];
    /** The node whose formula is exact only there; absent for what the user assumes. */
    readonly node?: NodeReference;
  }[];
  /** By symbol, the ranges that the file's exporter declares, if any. They are not constraints of the model. */
  readonly declaredRanges?: Readonly<Record<string, readonly SizeRange[]>>;
  /** The analysis of the static axes that were overridden with symbols; null if there are none. */
  readonly freed: OverriddenAxes | null;
  /** The outputs that the file declares dynamic and that have a constant dimension instead. */
  readonly hardcodedOutputs: readonly HardcodedOutput[];
}

/** Whether the constraints have a solution, and the inference whose constraints describe it. */
interface Feasibility extends ZeroCase, Pick<ValidSizes, "status" | "needsEmptyAxis" | "emptyExample"> {}

function searchConstraints(inference: Inference): ValidSizes["status"] {
  const budget = new Budget();
  const isMet = inference.errors.length === 0 && findPoint(getConstraintSystem(inference).region, budget);
  return isMet ? "some" : budget.isComplete ? "none" : "unknown";
}

/** The symbols in the first error, or else in the constraints that conflict. */
export function findConflictSymbols(inference: Inference): string[] {
  const [error] = inference.errors;
  if (!error) return collectConstraintSymbols(findConflict(inference, new Budget()));
  return [...getConditionSymbols(error.condition ?? false), ...error.sizes?.flatMap((x) => x.symbols) ?? []];
}

/** A conflict may be due only to the assumption that axes are at least 1, so it is checked without that too. */
const checkFeasibility = memoizePerInference((inference): Feasibility => {
  const status = searchConstraints(inference);
  const assumed: Feasibility = { inference, status, needsEmptyAxis: false, emptyExample: null };
  if (status !== "none") return assumed;
  let undecided: Feasibility | undefined, emptyExample: Bindings | null = null;
  for (const zeroCase of generateZeroCases(inference, findConflictSymbols(inference))) {
    if (zeroCase.inference.errors.length > 0) continue;
    const budget = new Budget(), bound = bindAnyPoint(zeroCase.inference, budget);
    if (bound && !hasOnlyEmptyOutputs(bound)) {
      return { ...assumed, ...zeroCase, status: "some", needsEmptyAxis: true };
    }
    if (bound) emptyExample ??= bound.bindings;
    else if (!budget.isComplete) undecided ??= { ...assumed, ...zeroCase, status: "unknown" };
  }
  return emptyExample ? { ...assumed, emptyExample } : undecided ?? assumed;
});

/** The `rules` of `validSizes` as conditions, in the same order; just `false` if an error excludes every size. */
export function getValidConditions(inference: Inference): Condition[] {
  const feasibility = checkFeasibility(inference), feasible = feasibility.inference;
  if (feasible.errors.length > 0) return [false];
  return [...getZeroRules(feasibility), ...getMinimizedConstraints(feasible).rules].map(({ condition }) =>
    condition
  );
}

/** The data of `ValidSizes`. `computeSymbolSizes` gives the sizes of its `symbols`. */
export interface SizeAnalysis
  extends Unformatted<Omit<ValidSizes, "symbols" | "limits" | "assumptions">, "rules" | "conflict" | "open"> {
  readonly symbols: readonly string[];
  readonly limits: readonly InputLimit[];
  readonly assumptions: readonly Assumption[];
}

/** The sizes of each symbol. It runs the graph again with each at 0, which a document's tables do not need. */
export function computeSymbolSizes(original: Inference): ValidSizes["symbols"] {
  const { inference, status, zeroSymbol } = checkFeasibility(original),
    system = getConstraintSystem(inference);
  // A run that leaves out some nodes cannot show that 0 works.
  const isTestable = status !== "none" &&
    findUncheckedNodes(inference).every(({ cause }) => cause !== "unsupported-op");
  const zero = isTestable ? computeZeroStatuses(inference) : undefined;
  const getSizes = (symbol: string): ValidSizes["symbols"][string] => ({
    ranges: status === "none" ? [] : toRanges(system.region.getSet(symbol)),
    zero: zero?.get(symbol) ?? "unchecked",
  });
  return {
    ...Object.fromEntries(system.symbols.map((symbol) => [symbol, getSizes(symbol)])),
    ...zeroSymbol !== undefined && { [zeroSymbol]: { ranges: createZeroRanges(), zero: "works" } },
  };
}

/** Minimizes the constraints of `original`, or finds those that conflict. */
export function analyzeSizes(original: Inference): SizeAnalysis {
  const feasibility = checkFeasibility(original), { declaredRanges } = original.graph.graph;
  const { inference, status, needsEmptyAxis, emptyExample, zeroSymbol } = feasibility;
  const isNone = status === "none";
  const { rules, isReduced } = isNone ? { rules: [], isReduced: true } : getMinimizedConstraints(inference);
  const budget = new Budget(), conflict = isNone ? findConflict(inference, budget) : [];
  const unchecked = findUncheckedNodes(inference);
  const unsupported = unchecked.filter(({ cause }) => cause === "unsupported-op");
  return {
    status: status === "some" && unchecked.length > 0 ? "unknown" : status,
    needsEmptyAxis,
    emptyExample,
    fixed: getStaticInputs(inference),
    bindings: Object.fromEntries(Object.entries(inference.bindings).filter(([s]) => s !== zeroSymbol)),
    rules: [...getZeroRules(feasibility), ...rules],
    reduced: isReduced && budget.isComplete,
    symbols: getConstraintSystem(inference).symbols.concat(zeroSymbol ?? []),
    conflict: conflict.map(toMinimizedConstraint),
    open: getDataDependentConstraints(inference),
    uncheckedOps: [...new Set(unsupported.map(({ op }) => op))],
    unchecked,
    limits: getIndexRanges(inference),
    assumptions: getPremises(inference),
    hardcodedOutputs: isNone ? [] : findHardcodedOutputs(inference),
    freed: analyzeOverriddenAxes(original),
    ...declaredRanges.size > 0 && {
      declaredRanges: Object.fromEntries(
        [...declaredRanges].map(([name, { min, max }]) => [name, toRanges(PeriodicSet.between(min, max))]),
      ),
    },
  };
}

/** A minimum unsatisfiable set of constraints. The condition of `error` was not recorded as one, so it is added. */
export function findConflict(
  inference: Inference,
  budget: Budget,
  error = inference.errors[0],
): SourcedConstraint[] {
  const system = getConstraintSystem(inference);
  if (!error) return findUnsatCore(system.domain, system.constraints, budget) ?? [];

  const refused = { condition: error.condition ?? false, node: error.node, reason: error.detail };
  const [own] = system.partition([refused])[0];
  const core = own && findUnsatCore(system.domain, [...system.constraints, own], budget);
  return core ?? [refused];
}
