import { createArgumentError } from "../../base/mod.ts";
import type { Bindings, Condition, Dim } from "../../dim/mod.ts";
import { parseCondition } from "../../formula/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import type { PartialShape } from "../../rule/mod.ts";
import type { Shape, ValuesLike } from "../../shape/mod.ts";

/** The options of `infer`. */
export interface InferOptions {
  /** Conditions to take as true, such as `"past >= 0"`. An input's axes are at least 1 unless these allow 0. */
  readonly assume?: readonly (string | Condition)[];
  /** The elements of small inputs, such as `{ use_cache_branch: true }`. */
  readonly values?: Readonly<Record<string, ValuesLike>>;
  /** Shapes of outputs or inner tensors. Unknown ranks and dimensions of inputs are inferred from them. */
  readonly known?: Readonly<Record<string, PartialShape>>;
}

/** The dimensions of a known shape; undefined for one that is not known. */
export type KnownDims = readonly (Dim | undefined)[];

/** Everything that determines a run, except the graph. */
export interface Settings {
  readonly assume: readonly Condition[];
  readonly values: NonNullable<InferOptions["values"]>;
  readonly bindings: Bindings;
  /** The shapes that computed tensors must have. */
  readonly knownShapes: ReadonlyMap<Tensor, KnownDims>;
  /** Shapes that replace those of the graph's inputs. */
  readonly inputShapes: ReadonlyMap<Tensor, Shape>;
  /** The part of `bindings` that follows from the known shapes. */
  readonly solvedBindings?: Bindings;
  /** The original settings and the `known` option, if backward inference derived these settings. */
  readonly origin?: { readonly settings: Settings; readonly known: NonNullable<InferOptions["known"]> };
}

export function parseSettings({ assume = [], values = {} }: InferOptions): Settings {
  const conditions = (Array.isArray(assume) ? assume : [assume]).map((condition: string | Condition) => {
    if (typeof condition === "string") return parseCondition(condition);
    if (typeof condition === "boolean" || condition?.op) return condition;
    throw createArgumentError("infer", "assume", 'a condition such as "past >= 0"', condition);
  });
  return { assume: conditions, values, bindings: {}, knownShapes: new Map(), inputShapes: new Map() };
}
