/** The interface between control-flow ops and the graphs in their attributes. */

import { type AssumptionSet, type Condition, Dim } from "../dim/mod.ts";
import type { TensorInfo } from "../shape/mod.ts";
import type { FreshSize } from "./driver_interface.ts";

/** A branch, a loop's body or a function. A `Graph` is one. */
export interface Subgraph {
  /** Its inputs. */
  readonly inputs: readonly { readonly name: string; readonly id: number }[];
  /** Its outputs. */
  readonly outputs: readonly { readonly name: string }[];
  /** The declared infos of its inputs and constants, by tensor id. */
  snapshot(): { readonly sourceInfos: readonly (TensorInfo | undefined)[] };
}

/** The inputs of a subgraph. An undefined one is unknown. */
export type SubgraphInputs = readonly (TensorInfo | undefined)[];

/**
 * How one run of a subgraph stands for all iterations of a loop.
 * @internal
 */
export interface LoopInfo {
  /** The trip count. If it is 0, the subgraph's constraints do not apply. */
  readonly count: Dim;
  /** The temporary symbol that numbers the iterations from 0, in the inputs and in the outputs. */
  readonly iteration: Dim;
  /** The inputs' other temporary symbols, by name: dimensions that change with no formula. */
  readonly varying: ReadonlyMap<string, FreshSize>;
  /** Other runs have checked these iterations, so what this run cannot check leaves no node unchecked. */
  readonly isChecked?: boolean;
}

/** How a subgraph is run. */
export interface SubgraphOptions {
  /**
   * When it runs; always, by default. A constraint becomes "`when` is false, or it holds". For `"data"`
   * none is recorded: the caller reads `constraints` and requires those that all of its branches share.
   */
  readonly when?: Condition | "data";
  /** An extra assumption inside it, such as the range of an iteration number. */
  readonly given?: Condition;
  /** It runs as a loop body. This replaces `when`. */
  readonly repeats?: LoopInfo;
  /** A step towards a fixed point: nothing is required or reported, and new dimensions are temporary symbols. */
  readonly dryRun?: boolean;
  /** Its tensors are not reported, as those of one iteration among many must not be. */
  readonly unreported?: boolean;
  /** Ranks that depend on dimensions pass in and out. The shape function must forward inputs and outputs unchanged. */
  readonly keepsVariants?: boolean;
}

/** The result of running a subgraph. */
export interface SubgraphResult {
  /** Its outputs, which are right only where it runs. */
  readonly outputs: readonly TensorInfo[];
  /** Its constraints, unless it always runs. */
  readonly constraints: readonly { readonly condition: Condition; readonly reason: string }[];
  /** What is known of the symbols after it has run, its constraints included. */
  readonly facts: AssumptionSet;
  /** The symbols that it created, which stand for other dimensions in another run. */
  readonly locals: ReadonlySet<string>;
  /** The message of its first error. */
  readonly error?: string;
  /** The budget of nested nodes is spent, so the caller should skip optional runs. */
  readonly isOverBudget: boolean;
}

/** The temporary symbol named by `label`. It must never reach a shape. */
export const createTemporarySymbol = (label: string): Dim => Dim.symbol(`@${label}`);

/** Whether a name is a temporary symbol's. */
export const isTemporarySymbol = (name: string): boolean => name[0] === "@";

/** The declared info of input `i` of `graph`. */
export function getDeclaredInput(graph: Subgraph, i: number): TensorInfo | undefined {
  const input = graph.inputs[i];
  return input && graph.snapshot().sourceInfos[input.id];
}
