/** Runs a pass so that it either preserves every formula or changes nothing. */

import { quote, ShapeError } from "../base/mod.ts";
import { type AssumptionSet, getConditionSymbols } from "../dim/mod.ts";
import { getBuilder, type Graph, type Node, type Snapshot } from "../graph/mod.ts";
import { type Inference, inferForward, type InferOptions } from "../infer/mod.ts";
import type { TensorInfo } from "../shape/mod.ts";

/** Edits `graph`, whose inference is `before`, and returns the nodes that it replaced. */
export type Pass = (graph: Graph, before: Inference) => readonly Node[];

function isTypePreserved(a: TensorInfo, b: TensorInfo, facts: AssumptionSet): boolean {
  if (a.dtype !== undefined && a.dtype !== b.dtype) return false;
  return !a.shape.dims || a.shape.rank === b.shape.rank &&
      a.shape.dims.every((size, axis) => size.is("==", b.shape.at(axis)!, facts) === true);
}

/** Describes the first type that the edits changed, assuming the original graph's constraints. */
function findFirstChange(graph: Graph, before: Inference, options: InferOptions): string | undefined {
  const inputSymbols = new Set(
    before.symbols.filter(({ kind }) => kind === "axis" || kind === "attribute").map(({ name }) => name),
  );
  const valid = before.constraints.map(({ condition }) => condition)
    .filter((condition) => getConditionSymbols(condition).every((name) => inputSymbols.has(name)));
  const after = inferForward(graph, { ...options, assume: [...options.assume ?? [], ...valid] });
  if (after.errors[0]) return after.errors[0].message;
  for (const tensor of graph.nodes.flatMap((node) => node.outputs)) {
    if (!tensor || !before.graph.getProducer(tensor)) continue;
    const was = before.info(tensor), is = after.info(tensor);
    if (isTypePreserved(was, is, before.facts)) continue;
    return `${quote(tensor.name)} would change from ${was.dtype}${was.shape} to ${is.dtype}${is.shape}`;
  }
}

function restoreGraph(graph: Graph, original: Snapshot): void {
  const was = new Set(original.nodes), is = new Set(graph.nodes);
  for (const node of is) if (!was.has(node)) graph.remove(node);
  for (const node of was) if (!is.has(node)) getBuilder(graph).append(node);
}

/** Runs `pass` and returns the names of the replaced nodes. If a formula changes, reverts it and throws. */
export function runVerifiedPass(graph: Graph, options: InferOptions, pass: Pass): string[] {
  const before = inferForward(graph, options), [error] = before.errors;
  if (error) throw new ShapeError(error.message, { context: "Cannot rewrite a graph that has an error" });
  const replaced = pass(graph, before),
    change = replaced.length > 0 && findFirstChange(graph, before, options);
  if (change) {
    restoreGraph(graph, before.graph);
    throw new ShapeError(change, { context: "Cannot rewrite the graph" });
  }
  return replaced.map((node) => node.name);
}
