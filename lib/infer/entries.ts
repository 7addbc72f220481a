/** The tensors of a run, under names that are unique across its subgraphs. */

import type { Graph, Tensor } from "../graph/mod.ts";
import type { TensorInfo } from "../shape/mod.ts";
import type { Frame } from "./engine/results.ts";

/** A tensor as an inference reports it. */
export interface TensorEntry {
  /** Its own name; inside a function, or where a subgraph repeats a name, the path to it. */
  readonly name: string;
  /** The tensor. */
  readonly tensor: Tensor;
  /** What is known of it. */
  readonly info: TensorInfo;
  /** The run of the graph or subgraph that it is in. */
  readonly frame: Frame;
}

export function getFrameEntries(frame: Frame): TensorEntry[] {
  const entries: TensorEntry[] = [];
  for (const tensor of frame.graph.tensors) {
    const info = frame.infos[tensor.id];
    if (info) entries.push({ name: tensor.name, tensor, info, frame });
  }
  return entries;
}

/** The tensors of the subgraphs of `root`, by name. Of several runs with one path, the last is used. */
export function getNestedEntries(root: Graph, frames: readonly Frame[]): Map<string, TensorEntry> {
  const nested = new Map<string, TensorEntry>();
  for (const entry of frames.flatMap(getFrameEntries)) {
    const { name, frame } = entry, path = frame.path + name;
    if (frame.graph.graph.parent && !root.find(name) && !nested.has(name)) nested.set(name, entry);
    else if (!root.find(path)) nested.set(path, { ...entry, name: path });
  }
  return nested;
}
