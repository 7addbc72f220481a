/** The graph of the displayed layers, with the tensors between them as edges. */

import type { Value } from "../../analysis/shared/inlined_graph.ts";
import { createDirectedGraph, type DirectedGraph } from "../../graph/mod.ts";
import { compressNames } from "../modules/compress_names.ts";
import type { Flow, FlowStep } from "../modules/flow.ts";
import { formatRepeatedType, isRepeated } from "../modules/layers.ts";
import type { OutlineItem } from "../modules/outline.ts";
import type { Renaming } from "../shared/names.ts";
import type { Row, Rows, TensorRow } from "./rows.ts";

/** Layers and arrows must each be fewer. Mermaid itself stops here, and dagre takes seconds. */
export const MAX_DRAWN = 500;
const MAX_NAMES = 4;

export interface Box {
  readonly role: "input" | "layer" | "output";
  /** Several if inputs or outputs share the box. */
  readonly names: readonly string[];
  /** Its type, and how often it repeats. */
  readonly detail: string;
  /** The steps that it contains; none for inputs and outputs. */
  readonly steps: readonly FlowStep[];
}

export interface Arrow {
  /** A tensor that the source computes. */
  readonly tensor: Row;
  /** The tensor that the target reads, if steps that have no box give it another shape. */
  readonly received: Row | undefined;
}

/** Node keys are `n0`, `n1` and so on. */
export type Diagram = DirectedGraph<Box, Arrow>;

/** The keys of the boxes that a value depends on, each with that box's output. */
type Sources = ReadonlyMap<string, Value>;

/** A box for each row that has no rows under it. A run of equal modules is one box. */
export function createLayerBoxes(
  items: readonly OutlineItem[],
  prefix = "",
  separator = ".",
  rename?: Readonly<Record<string, string>>,
): Box[] {
  return items.flatMap(({ layer, label, children }) => {
    const name = label.startsWith(prefix) ? label : prefix + label;
    if (children.length > 0 && !isRepeated(layer)) {
      // The outline skips an only child, but the qualified names under it include it.
      let owner = layer;
      while (owner.children.length === 1 && owner.children[0] !== children[0]!.layer) {
        owner = owner.children[0]!;
      }
      const skipped = owner.name.startsWith(layer.name) ? owner.name.slice(layer.name.length) : "";
      return createLayerBoxes(children, name + skipped + separator, separator, rename);
    }
    return { role: "layer", names: [name], detail: formatRepeatedType(layer, rename), steps: layer.steps };
  });
}

/** A box for each step that computes one of `tensors`. */
export function createStepBoxes(
  flow: Flow,
  tensors: readonly TensorRow[],
  { renameTensor }: Renaming,
): Box[] {
  const names = new Set(tensors.map((row) => row.getAliases()[0]));
  return flow.steps.flatMap((step) => {
    if (!step.writes.some(({ name, tensor }) => names.has(name) || names.has(tensor.name))) return [];
    const { name } = step.writes[0]!, label = renameTensor(name) === name ? step.name : renameTensor(name);
    const detail = label === step.node.op.name ? "" : step.node.op.name;
    return { role: "layer", names: [label], detail, steps: [step] };
  });
}

/** An arrow passes through the steps that have no box. Undefined if the boxes or arrows reach `limit`. */
export function buildDiagram(
  flow: Flow,
  layers: readonly Box[],
  rows: Rows,
  limit = MAX_DRAWN,
): Diagram | undefined {
  if (layers.length >= limit) return undefined;
  const graph = createDirectedGraph<Box, Arrow>(), sources = new Map<Value, Sources>();
  const ancestors = new Map<string, Set<string>>();
  const getShapeKey = (value: Value): string => rows.getShapeKey(flow.getShape(value));
  function addBox(box: Box): string {
    const key = graph.addNode(`n${graph.order}`, box);
    ancestors.set(key, new Set());
    return key;
  }

  /** Ports share a box if they have one shape and one key. */
  function addPorts(
    values: readonly Value[],
    role: Box["role"],
    getKey: (value: Value) => string,
  ): [Value, string][] {
    const groups = Map.groupBy(values, (value) => `${getShapeKey(value)} ${getKey(value)}`);
    return [...groups.values()].flatMap((group) => {
      const names = [...compressNames(group.map((value) => rows.createValueRow(value).name)).keys()];
      const detail = names.length > MAX_NAMES ? `and ${names.length - MAX_NAMES} more` : "";
      const shown = names.slice(0, MAX_NAMES).map((name) => rows.renamePattern(name));
      const key = addBox({ role, names: shown, detail, steps: [] });
      return group.map((value): [Value, string] => [value, key]);
    });
  }

  function addArrows(value: Value, target: string): void {
    for (const [source, sent] of sources.get(value) ?? []) {
      if (source === target || graph.hasEdge(source, target)) continue;
      const received = getShapeKey(sent) === getShapeKey(value) ? undefined : rows.createValueRow(value);
      graph.addEdge(source, target, { tensor: rows.createValueRow(sent), received });
      for (const key of [source, ...ancestors.get(source)!]) ancestors.get(target)!.add(key);
    }
  }

  /** A residual sum would otherwise draw an arrow from every layer before it. */
  function mergeSources(reads: readonly Value[]): Sources {
    const all = [...new Map(reads.flatMap((read) => [...sources.get(read)!]))];
    const withAncestors = all.map(([key]) => key).filter((key) => ancestors.get(key)!.size > 0);
    const precedes = (a: string, b: string): boolean => ancestors.get(b)!.has(a) && !ancestors.get(a)!.has(b);
    return new Map(all.filter(([key]) => !withAncestors.some((other) => precedes(key, other))));
  }

  const owners = new Map(layers.flatMap((box) => {
    const key = addBox(box);
    return box.steps.map((step) => [step, key] as const);
  }));
  // An input with no layer as a direct consumer shares a box only with inputs of the same name prefix.
  const getConsumerKey = (value: Value): string => {
    const keys = flow.getConsumers(value).map((step) => owners.get(step) ?? value.name.replace(/\d+.*/s, ""));
    return `${[...new Set(keys)]}`;
  };
  for (const [value, key] of addPorts(flow.inputs, "input", getConsumerKey)) {
    sources.set(value, new Map([[key, value]]));
  }
  // Each box of inputs takes an arrow.
  if (graph.order - layers.length >= limit) return undefined;
  for (const step of flow.steps) {
    const key = owners.get(step), forwarded = key === undefined ? mergeSources(step.reads) : undefined;
    if (key !== undefined) step.reads.forEach((read) => addArrows(read, key));
    for (const value of step.writes) sources.set(value, forwarded ?? new Map([[key!, value]]));
  }
  const getSourceKey = (value: Value): string => `${[...sources.get(value)?.keys() ?? []]}`;
  for (const [value, key] of addPorts(flow.outputs, "output", getSourceKey)) addArrows(value, key);
  return graph.size < limit ? graph : undefined;
}

/** The tensors that label the arrows. */
export const collectArrowRows = (diagram: Diagram | undefined): Row[] =>
  diagram?.mapEdges((_, { tensor, received }) => received ? [tensor, received] : [tensor]).flat() ?? [];
