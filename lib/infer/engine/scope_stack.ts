import { and, type AssumptionSet, type Condition, getConditionSymbols, not, or } from "../../dim/mod.ts";
import { isTemporarySymbol, type SubgraphResult } from "../../rule/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import type { Constraint, DiagnosticContent } from "./results.ts";

/** A constraint inside a scope. If its condition is false, `reason` is the message of `error`. */
export interface ScopedConstraint extends Constraint {
  readonly error?: DiagnosticContent;
}

/** A part of a graph that runs under one guard: the whole graph, a branch or a loop body. */
export class Scope {
  /** The assumptions. A constraint that follows from them is not recorded. */
  readonly assumed: AssumptionSet;
  /** The assumptions and the constraints so far. Dimensions are simplified under them. */
  readonly facts: AssumptionSet;
  /** The constraints that have not been passed to the parent scope yet. */
  readonly constraints: ScopedConstraint[] = [];
  /** The messages of its errors. They do not propagate to the parent scope, because `guard` may be false. */
  readonly errors: string[] = [];
  /** The children for guarded tensors and for declared shapes. They persist, so facts carry from node to node. */
  readonly guardedChildren: Map<string, Scope> = new Map();
  declaredChild: Scope | undefined;
  isRoot = true;
  /** The condition under which it runs, in the parent scope. */
  guard: Condition = true;
  /** The conjunction of its guard and its ancestors', without those that depend on data. */
  pathCondition: Condition = true;
  isReachable = true;
  isDryRun = false;
  /** Whether it or an ancestor is a dry run or unreachable, so that no event is logged. */
  isMuted = false;

  constructor(assumed: AssumptionSet, facts: AssumptionSet) {
    this.assumed = assumed;
    this.facts = facts;
  }

  /** Whether `guard` tests tensor values, which appear in it as temporary symbols. */
  get isDataDependent(): boolean {
    return getConditionSymbols(this.guard).some(isTemporarySymbol);
  }

  /** A scope that runs where `guard` holds. `given` is assumed inside it too. */
  createChild(guard: Condition = true, given: Condition = true, isDryRun = false): Scope {
    const child = new Scope(this.assumed.createChild(), this.facts.createChild()), known = and(guard, given);
    child.assumed.assume(known);
    child.isRoot = false;
    child.guard = guard;
    child.pathCondition = child.isDataDependent ? this.pathCondition : and(this.pathCondition, guard);
    child.isReachable = child.facts.assume(known);
    child.isDryRun = this.isDryRun || isDryRun;
    child.isMuted = this.isMuted || isDryRun || !child.isReachable;
    return child;
  }

  /** `constraint` in the parent scope: either `guard` is false, or the constraint holds. */
  toParentConstraint({ error, ...constraint }: ScopedConstraint): Constraint {
    const condition = or(not(this.guard), constraint.condition);
    return { ...constraint, reason: error?.detail ?? constraint.reason, condition };
  }
}

/** The open scopes, and the subgraphs that are running. */
export class ScopeStack {
  /** Counts the reads of `current`. A call of a shape function that makes none holds in every scope. */
  readCount = 0;
  #current: Scope;
  /** The number of subgraphs that are running. */
  depth = 0;
  /** The unknown symbols created in the outermost running subgraph, and the symbols defined from them. */
  readonly localSymbols: string[] = [];

  constructor(root: Scope) {
    this.#current = root;
  }

  get current(): Scope {
    this.readCount++;
    return this.#current;
  }

  /** Runs `callback` with `scope` as the current scope. */
  runInScope<T>(scope: Scope, callback: () => T): T {
    const previous = this.current;
    this.#current = scope;
    try {
      return callback();
    } finally {
      this.#current = previous;
    }
  }

  /** Runs `callback`, which returns the outputs of a subgraph, one subgraph deeper. */
  runSubgraph(callback: () => TensorInfo[]): Pick<SubgraphResult, "outputs" | "facts" | "locals" | "error"> {
    if (this.depth === 0) this.localSymbols.length = 0;
    const { errors, facts } = this.current, errorCount = errors.length, localCount = this.localSymbols.length;
    this.depth++;
    try {
      const outputs = callback(), locals = new Set(this.localSymbols.slice(localCount));
      return { outputs, facts, locals, error: errors[errorCount] };
    } finally {
      this.depth--;
    }
  }
}
