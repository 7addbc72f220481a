/** The driver's interface to an `InferenceContext`. */

import type { AssumptionSet, Condition, Dim, Operand } from "../dim/mod.ts";
import type { Subgraph, SubgraphInputs, SubgraphOptions, SubgraphResult } from "./subgraph.ts";

/** A dimension that no formula gives. */
export interface FreshSize {
  /** The start of its symbol's name, such as `nonzero`. */
  readonly name: string;
  /** What it is, or why it has no formula. */
  readonly reason: string;
  /** Its lower bound. */
  readonly min?: Operand;
  /** Its upper bound. */
  readonly max?: Operand;
  /** Says how it is computed from other dimensions, so that two nodes that compute the same share a symbol. */
  readonly key?: string;
}

/**
 * The key of a value that shape functions keep between nodes. Declare it once, at module level.
 * @internal
 */
export interface StateKey<T> {
  /** Creates the value on first use. */
  create(): T;
  /** It lasts for the inference and its updates (the default), or for one run of the outermost subgraph. */
  readonly lifetime?: "inference" | "subgraph";
}

/**
 * The driver's side of an `InferenceContext`, whose methods of the same names document these.
 * @internal
 */
export interface DriverInterface {
  readonly scopes: { readonly current: { readonly facts: AssumptionSet; readonly isDryRun: boolean } };
  /** `require` returns false if the constraint can never hold. */
  readonly constraints: {
    require(condition: Condition, reason: string): boolean;
    presume(condition: Condition, reason: string): void;
    markIndexUnchecked(condition?: Condition): void;
    limitInput(input: string, min: Dim, max: Dim): void;
    warn(detail: string): void;
  };
  readonly symbols: {
    freshDim(request: FreshSize): Dim;
    hasUnknownSymbol(dim: Dim): boolean;
    simplifyOrDefineSymbol(dim: Dim): Dim;
  };
  readonly state: { getValue<T>(key: StateKey<T>): T; createTemporarySymbol(): Dim };
  inferSubgraph(graph: Subgraph, inputs: SubgraphInputs, options: SubgraphOptions): SubgraphResult;
}
