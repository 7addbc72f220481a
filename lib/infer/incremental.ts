/** Incremental inference: after an edit, only the nodes that it affects run again. */

import { quote } from "../base/mod.ts";
import { type Bindings, type Dim, getConditionDims, printCondition } from "../dim/mod.ts";
import {
  countCommonPrefix,
  getConsumedTensors,
  type Node,
  type Snapshot,
  type Tensor,
} from "../graph/mod.ts";
import type { Shape } from "../shape/mod.ts";
import { inferBidirectional } from "./backward.ts";
import { createDiagnostic } from "./engine/constraint_store.ts";
import { initializeRun, type Run } from "./engine/initialize.ts";
import type { Settings } from "./engine/options.ts";
import type { InferenceEvent } from "./engine/results.ts";
import { finishRun, getGeneratedSymbols, runStep } from "./engine/run.ts";

/** The dimensions in `event` whose facts can change it. */
function getEventDims({ kind, value }: InferenceEvent): Dim[] {
  if (kind === "attribute") return [value];
  if (kind === "fact") return getConditionDims(value);
  return kind === "constraint" || kind === "assumption" ? getConditionDims(value.condition) : [];
}

/** The value ids of several tensors, if shape functions may have shared unknown symbols or guards between those. */
function findSharedValueIds({ driver, frame }: Run): Set<number | undefined> {
  if (!driver.constraints.hasUnknownSymbols && driver.isExact) return new Set();
  const seen = new Set<number | undefined>();
  return new Set(frame.infos.map((info) => info?.valueId).filter((id) => seen.size === seen.add(id).size));
}

/** The facts, assumptions and symbols that later nodes can depend on, as text, with the symbols in each. */
function collectDependencies(events: readonly InferenceEvent[]): Map<string, readonly string[]> {
  const dependencies = new Map<string, readonly string[]>();
  for (const event of events) {
    const { kind, value } = event,
      condition = kind === "fact" ? value : kind === "assumption" && value.condition;
    if (condition) {
      dependencies.set(
        printCondition(condition),
        getEventDims(event).flatMap((dim) => dim.symbols),
      );
    }
    if (kind === "symbol") dependencies.set(value.name, [value.name]);
  }
  return dependencies;
}

/** Adds to `symbols` those that facts relate to them: with `L == M`, a bound on one is a bound on both. */
function addRelatedSymbols(symbols: Set<string>, events: readonly InferenceEvent[]): void {
  const groups = [...collectDependencies(events).values()].filter((group) => group.length > 1);
  for (const symbol of symbols) {
    for (const group of groups) if (group.includes(symbol)) group.forEach((other) => symbols.add(other));
  }
}

/** The ids of the nodes that keep their relative order. The facts of any other node are gone, or come too late. */
function findOrderPreservingIds(oldNodes: readonly Node[], newNodes: readonly Node[]): Set<number> {
  const oldIndices = new Map(oldNodes.map(({ id }, index) => [id, index])), ids = new Set<number>();
  let lastIndex = -1;
  for (const { id } of newNodes) {
    const index = oldIndices.get(id) ?? -1;
    if (index <= lastIndex) continue;
    ids.add(id);
    lastIndex = index;
  }
  return ids;
}

/** `bindings` without the values that were solved from the known shapes, which an edit may change. */
export const omitSolvedBindings = (bindings: Bindings, { solvedBindings }: Settings): Bindings =>
  Object.fromEntries(Object.entries(bindings).filter(([name, value]) => solvedBindings?.[name] !== value));

/** `settings` with what the known shapes imply for the edited `graph`, and with the user's own bindings. */
function renewSettings(settings: Settings, graph: Snapshot): Settings {
  const { origin, bindings } = settings;
  if (!origin) return settings;
  const renewed = inferBidirectional(graph, origin).settings;
  return { ...renewed, bindings: { ...renewed.bindings, ...omitSolvedBindings(bindings, settings) } };
}

/** Appends an `event` of the previous run, as if the node at `nodeIndex` had just logged it. */
function replayEvent({ driver }: Run, event: InferenceEvent, nodeIndex: number): void {
  if (event.kind === "symbol") {
    if (driver.symbols.all.has(event.value.name)) return;
    driver.symbols.all.set(event.value.name, event.value);
  }
  if (event.kind === "fact") driver.scopes.current.facts.assume(event.value);
  driver.constraints.append(event.nodeIndex === nodeIndex ? event : { ...event, nodeIndex });
}

/** The run of the edited `graph`, and the nodes that ran again. `mayChange` selects tensors that may change shape. */
export function updateRun(
  old: Run,
  graph: Snapshot,
  mayChange: (tensor: Tensor) => boolean,
): { run: Run; recomputed: Node[] } {
  const { nodes: oldNodes } = old.frame.graph, { events: oldEvents } = old.driver.constraints;
  // The edit may remove the constraint that excluded a variant.
  const oldInfos = old.unnarrowedInfos.size === 0
    ? old.frame.infos
    : old.frame.infos.map((info, id) => old.unnarrowedInfos.get(id) ?? info);
  const previous = { infos: oldInfos, state: old.driver.state };
  const run = initializeRun(graph, renewSettings(old.settings, graph), getGeneratedSymbols(old), previous);
  const { driver: { constraints }, frame: { infos } } = run, { events } = constraints;
  const recomputed: Node[] = [],
    reshaped = new Set<Tensor | undefined>(),
    sharedIds = findSharedValueIds(old);
  /** Symbols whose constraints changed since the previous run. Nodes that reference one are inferred again. */
  const dirtySymbols = new Set<string>();
  run.driver.isExact = old.driver.isExact;

  const invalidateSymbols = (before: readonly InferenceEvent[], after: readonly InferenceEvent[]): void => {
    const [oldItems, newItems] = [collectDependencies(before), collectDependencies(after)],
      dirtyCount = dirtySymbols.size;
    for (const [items, others] of [[oldItems, newItems], [newItems, oldItems]] as const) {
      for (const [text, symbols] of items) {
        if (!others.has(text)) symbols.forEach((name) => dirtySymbols.add(name));
      }
    }
    // A generated name may now stand for a different dimension.
    for (const { kind, value } of before) if (kind === "symbol" && value.node) dirtySymbols.add(value.name);
    if (dirtySymbols.size > dirtyCount) addRelatedSymbols(dirtySymbols, [...oldEvents, ...events]);
  };
  const isDirtyDim = (dim: Dim): boolean => dim.symbols.some((name) => dirtySymbols.has(name));
  const isDirtyTensor = (tensor: Tensor | undefined): boolean =>
    !!tensor && !!oldInfos[tensor.id]?.collectDims().some(isDirtyDim);
  /** Returns whether `tensor` is unchanged. It then keeps its old info, so that consumers compare by identity. */
  const reconcileTensor = (tensor: Tensor, node?: Node): boolean => {
    const before = oldInfos[tensor.id], after = infos[tensor.id];
    if (!before || !after) return before === after || tensor.id >= oldInfos.length;
    if (before.structurallyEquals(after) && (before === after || !sharedIds.has(before.valueId))) {
      infos[tensor.id] = before;
      return true;
    }
    if (!isIncompatibleShapeChange(before.shape, after.shape, old, run)) return false;
    reshaped.add(tensor);
    if (mayChange(tensor) || node && getConsumedTensors(node).some((input) => reshaped.has(input))) {
      return false;
    }
    const [expected, actual] = [before, after].map(({ shape }) => shape.toString(String));
    const detail = `The edit changes the shape of ${
      quote(tensor.name)
    } from ${expected} to ${actual}; pass override if it should`;
    const fields = { tensor: tensor.name, expected, actual };
    constraints.log(
      "shapeChange",
      createDiagnostic("error", node, { code: "shape-changed", detail, fields }),
    );
    return false;
  };

  invalidateSymbols(oldEvents.filter(({ nodeIndex }) => nodeIndex < 0), events);
  // Known shapes and back edges carry an edit to earlier nodes.
  const rerunsAll = !!old.settings.origin || graph.backEdges.size > 0 || old.frame.graph.backEdges.size > 0;
  let isPrefixReusable = !rerunsAll && dirtySymbols.size === 0;
  for (const id of graph.sourceTensorIds) {
    if (infos[id] !== oldInfos[id] && !reconcileTensor(graph.tensors[id]!)) isPrefixReusable = false;
  }

  const start = isPrefixReusable ? countCommonPrefix(oldNodes, graph.nodes) : 0;
  const oldSuffix = new Set(oldNodes.slice(start));
  const oldEventsById = new Map<number, InferenceEvent[]>(oldNodes.slice(start).map(({ id }) => [id, []]));
  for (const event of oldEvents) {
    if (event.nodeIndex < 0 || event.kind === "shapeChange") continue;
    if (event.nodeIndex < start) replayEvent(run, event, event.nodeIndex);
    else oldEventsById.get(oldNodes[event.nodeIndex]!.id)!.push(event);
  }
  const orderedIds = findOrderPreservingIds(oldNodes.slice(start), graph.nodes.slice(start));
  for (const { id, outputs } of oldSuffix) {
    if (!orderedIds.has(id)) invalidateSymbols(oldEventsById.get(id)!, []);
    for (const output of outputs) if (output && !graph.sourceInfos[output.id]) infos[output.id] = undefined;
  }

  for (let index = start; index < graph.nodes.length; index++) {
    const node = graph.nodes[index]!,
      nodeEvents = oldEventsById.get(node.id) ?? [],
      inputs = getConsumedTensors(node);
    const isCurrent = !rerunsAll && oldSuffix.has(node) &&
      inputs.every((input) => !input || infos[input.id] === oldInfos[input.id]) &&
      (dirtySymbols.size === 0 ||
        ![...inputs, ...node.outputs].some(isDirtyTensor) &&
          !nodeEvents.flatMap(getEventDims).some(isDirtyDim));
    if (isCurrent) {
      for (const event of nodeEvents) replayEvent(run, event, index);
      for (const output of node.outputs) if (output) infos[output.id] = oldInfos[output.id];
      continue;
    }
    const eventCount = events.length;
    runStep(run, index);
    recomputed.push(node);
    invalidateSymbols(nodeEvents, events.slice(eventCount));
    for (const output of node.outputs) if (output) reconcileTensor(output, node);
  }
  finishRun(run);
  return { run, recomputed };
}

/** A change that only makes a shape more or less precise, as when `N` becomes 4, is compatible. */
function isIncompatibleShapeChange(before: Shape, after: Shape, old: Run, run: Run): boolean {
  if (!before.dims || !after.dims) return false;
  const { unnamed } = run.frame.graph.graph.symbols;
  return before.rank !== after.rank || before.dims.some((oldDim, axis) => {
    const newDim = after.dims![axis]!, isEqual = oldDim.is("==", newDim, run.driver.scopes.current.facts);
    const isImprecise = oldDim.isConstant !== newDim.isConstant ||
      old.driver.symbols.hasUnknownSymbol(oldDim) ||
      run.driver.symbols.hasUnknownSymbol(newDim) ||
      [...oldDim.symbols, ...newDim.symbols].some((name) => unnamed.has(name));
    return !(isEqual ?? isImprecise);
  });
}
