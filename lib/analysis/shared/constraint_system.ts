/** An inference's constraints as input to the solver. */

import { createNameError, quote, unlessTooLarge } from "../../base/mod.ts";
import {
  type Condition,
  Dim,
  ge,
  getConditionDims,
  getConditionSymbols,
  le,
  mapDims,
  ne,
  printCondition,
} from "../../dim/mod.ts";
import type { Node } from "../../graph/mod.ts";
import type { Inference, SymbolInfo } from "../../infer/mod.ts";
import {
  collectConstraintSymbols,
  FeasibleRegion,
  PeriodicSet,
  type SolverConstraint,
  toRanges,
} from "../../solver/mod.ts";
import { memoizePerInference } from "./inference_cache.ts";

/** A dimension of a tensor, and the value that `solve` is to give it. */
export interface TargetDimension {
  readonly tensor: string;
  readonly axis: number;
  readonly actual: Dim;
  readonly expected: Dim;
}

/** A constraint with its origin: a node and its reason, a target of `solve`, or neither for an assumption. */
export interface SourcedConstraint extends SolverConstraint {
  readonly node?: Node;
  readonly reason?: string;
  readonly target?: TargetDimension;
}

/** The maximum complexity of a defined symbol's expansion. */
const MAX_EXPANDED = 4000;
/** The complexity that expansions may add to all constraints together. A chain of definitions makes it quadratic. */
const MAX_TOTAL_EXPANDED = 40_000;
/** The maximum number of a symbol's relations that are tested against an isolated value of 1. */
const MAX_TRIED = 4;

/** Broadcasting allows 1 in addition to a symbol's usual range. Removes that 1 where a relation excludes it. */
function removeIsolatedOnes(region: FeasibleRegion): FeasibleRegion {
  const exclusions = region.isEmpty ? [] : collectConstraintSymbols(region.relations).flatMap((symbol) => {
    const [first, second] = region.getSet(symbol).has(1) ? toRanges(region.getSet(symbol)) : [];
    if (!second || first!.max !== 1) return [];
    const own = region.relations.filter(({ condition }) => getConditionSymbols(condition).includes(symbol));
    const against = own.slice(0, MAX_TRIED).find((relation) =>
      region.withRelations([relation]).withValue(symbol, 1).isEmpty
    );
    return against ? { ...against, condition: ne(Dim.symbol(symbol), 1) } : [];
  });
  return exclusions.length > 0 ? region.withConstraints(exclusions) : region;
}

/** The bounds of a dimension that has no formula, as constraints of the node that introduces it. */
export function createBoundConstraints({ name, node, min, max }: SymbolInfo): SourcedConstraint[] {
  const symbol = Dim.symbol(name);
  return [
    { condition: ge(symbol, min ?? 0), node, reason: `${name} is at least ${min}` },
    { condition: !max || le(symbol, max), node, reason: `${name} is at most ${max}` },
  ].filter(({ condition }) => condition !== true);
}

/** An inference's constraints, sorted by whether the inputs' sizes alone decide them. */
export class ConstraintSystem {
  /** The input symbols: the inputs' dimensions, the symbolic attributes, and any `unknowns` that are solved for. */
  readonly symbols: readonly string[];
  /** The region that the assumptions allow, before any constraint. */
  readonly domain: FeasibleRegion;
  /** The constraints on those symbols alone. */
  readonly constraints: readonly SourcedConstraint[];
  /** The constraints on a size that has no formula. */
  readonly dataDependent: readonly SourcedConstraint[];
  readonly #free: ReadonlySet<string>;
  readonly #definitions: Record<string, Dim> = Object.create(null);
  /** The input symbols, and the symbols that are defined in terms of them. */
  readonly #determined: Set<string>;
  #region: FeasibleRegion | undefined;

  constructor(inference: Inference, unknowns: readonly SymbolInfo[] = []) {
    const chosen = inference.symbols.filter(({ kind }) => kind === "axis" || kind === "attribute");
    this.symbols = [...chosen, ...unknowns].map(({ name }) => name);
    this.#free = new Set(this.symbols);
    this.#determined = new Set(this.symbols);
    this.#defineNames(inference);

    const assumed = inference.assumptions.filter(({ node, condition }) => !node && this.decides(condition));
    const unrestricted = new FeasibleRegion(this.symbols.map((name) => [name, PeriodicSet.ALL]));
    const all = unrestricted.withConstraints(assumed);
    this.domain = new FeasibleRegion(all.sets).withRelations(all.relations);
    [this.constraints, this.dataDependent] = this.partition([
      ...inference.constraints,
      ...unknowns.flatMap(createBoundConstraints),
    ]);
  }

  /** The valid sizes. */
  get region(): FeasibleRegion {
    return this.#region ??= removeIsolatedOnes(this.domain.withConstraints(this.constraints));
  }

  /** `region`, or `domain` if no size is valid. */
  get nonEmptyRegion(): FeasibleRegion {
    return this.region.isEmpty ? this.domain : this.region;
  }

  /** Splits `constraints` into the distinct ones on input symbols, expanded, and the others, unchanged. */
  partition(
    constraints: readonly SourcedConstraint[],
  ): [decided: SourcedConstraint[], open: SourcedConstraint[]] {
    const decided = new Map<string, SourcedConstraint>(), open: SourcedConstraint[] = [];
    for (const constraint of constraints) {
      const condition = this.expandCondition(constraint.condition);
      if (!this.decides(condition)) open.push(constraint);
      else decided.getOrInsert(printCondition(condition), { ...constraint, condition });
    }
    return [[...decided.values()], open];
  }

  /** Throws an error about `action` unless each of `names` is an input symbol. */
  checkSymbols(names: readonly string[], action: string, hint = ""): void {
    const unknown = names.find((name) => !this.#free.has(name));
    if (unknown === undefined) return;
    const detail = `${quote(unknown)} is not a free axis or attribute${hint}`;
    throw createNameError(`Cannot ${action}`, detail, unknown, this.symbols);
  }

  /** Whether `condition` has only input symbols. */
  decides(condition: Condition): boolean {
    return getConditionSymbols(condition).every((name) => this.#free.has(name));
  }

  /** Whether the input symbols determine `condition`, possibly through definitions that are too long to expand. */
  isDetermined(condition: Condition): boolean {
    return getConditionSymbols(condition).every((name) => this.#determined.has(name));
  }

  /** `size` with its defined symbols expanded, if the result is within the limits. */
  expand(size: Dim): Dim {
    return unlessTooLarge(() => size.substitute(this.#definitions)) ?? size;
  }

  expandCondition(condition: Condition): Condition {
    return mapDims(condition, (size) => this.expand(size));
  }

  #defineNames({ symbols, constraints }: Inference): void {
    if (!symbols.some(({ formula }) => formula)) return;
    const operands = constraints.flatMap(({ condition }) => getConditionDims(condition));
    const uses = Map.groupBy(operands.flatMap((e) => e.symbols), (name) => name);
    let remaining = MAX_TOTAL_EXPANDED;
    for (const { name, formula } of symbols) {
      if (!formula) continue;
      if (formula.symbols.every((symbol) => this.#determined.has(symbol))) this.#determined.add(name);
      const expanded = this.expand(formula), added = expanded.complexity * (uses.get(name)?.length ?? 0);
      if (expanded.complexity > MAX_EXPANDED || added > remaining) continue;
      remaining -= added;
      this.#definitions[name] = expanded;
    }
  }
}

export const getConstraintSystem: (inference: Inference) => ConstraintSystem = memoizePerInference((
  inference,
) => new ConstraintSystem(inference));

/** The dimensions with no formula among `names`, and those that their definitions and bounds refer to. */
export function collectUnknowns({ symbols }: Inference, names: Iterable<string>): SymbolInfo[] {
  const used = new Set(names);
  // A symbol's definition and bounds use only earlier symbols.
  for (const { name, formula, min, max } of symbols.toReversed()) {
    if (used.has(name)) [formula, min, max].forEach((e) => e?.symbols.forEach((inner) => used.add(inner)));
  }
  return symbols.filter(({ name, kind }) => kind === "unknown" && used.has(name));
}

/** The system in which the dimensions with no formula that `names` depend on are solved for, within their bounds. */
export function getExtendedSystem(inference: Inference, names: Iterable<string>): ConstraintSystem {
  const unknowns = collectUnknowns(inference, names);
  return unknowns.length > 0 ? new ConstraintSystem(inference, unknowns) : getConstraintSystem(inference);
}
