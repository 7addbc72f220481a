/** Lookups in an inference, and the memoization of what the analyses compute from one. */

import { memoizeWeakly } from "../../base/mod.ts";
import type { TensorRef } from "../../graph/mod.ts";
import type { Inference, SymbolInfo, TensorEntry } from "../../infer/mod.ts";

export const memoizePerInference: <T>(compute: (inference: Inference) => T) => (inference: Inference) => T =
  memoizeWeakly;

/** The unbound symbols by name. */
export const getSymbolsByName: (inference: Inference) => ReadonlyMap<string, SymbolInfo> =
  memoizePerInference(
    ({ symbols }) => new Map(symbols.map((info) => [info.name, info])),
  );

/** A tensor of the graph or of a subgraph that ran, with its frame. */
export function findTensorEntry(
  inference: Inference,
  tensor: TensorRef,
): Omit<TensorEntry, "info"> | undefined {
  const { graph } = inference.graph, own = typeof tensor === "string" ? graph.find(tensor) : tensor;
  return own?.graph === graph
    ? { name: own.name, tensor: own, frame: inference.frames[0]! }
    : inference.tensors().findLast((entry) => entry.name === tensor || entry.tensor === tensor);
}
