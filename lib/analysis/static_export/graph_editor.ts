/** Collects the nodes and constants that a rewrite adds to an ONNX graph, without changing the graph. */

import type { Dim } from "../../dim/mod.ts";
import type { GraphPatch, PatchNode } from "../../formats/mod.ts";
import { getConsumedTensors } from "../../graph/node.ts";
import type { Node, Snapshot } from "../../graph/mod.ts";
import { computeDim, computeSize, type Factor, isDynamic, isDynamicFactor, type Layout } from "./layout.ts";

/** An element of a shape tensor: a literal, or the dimension of an axis. */
export type ShapeElement = number | bigint | Layout;

const isLiteral = (element: ShapeElement): element is number | bigint => typeof element !== "object";

export const formatElement = (element: ShapeElement): string =>
  `${isLiteral(element) ? element : computeDim(element)}`;

export class GraphEditor {
  /** False if a dimension was requested that no tensor of the main graph has. */
  isComplete = true;
  readonly #graph: Snapshot;
  readonly #names: Set<string>;
  readonly #constants = new Map<string, readonly (number | bigint)[]>();
  readonly #added: PatchNode[] = [];
  readonly #changed = new Map<Node, PatchNode>();
  /** The output of each added node or constant, by its definition. */
  readonly #outputs = new Map<string, string>();
  /** For each dynamic dimension, the first axis that has it. */
  readonly #sources = new Map<string, readonly [tensor: string, axis: number]>();

  constructor(graph: Snapshot, usedNames: Iterable<string>) {
    this.#graph = graph;
    this.#names = new Set(usedNames);
  }

  registerDims(tensor: string, dims: readonly Dim[]): void {
    dims.forEach((dim, axis) => dim.isConstant || this.#sources.getOrInsert(`${dim}`, [tensor, axis]));
  }

  /** Adds an int64 vector and returns its name. */
  addConstant(values: readonly (number | bigint)[]): string {
    return this.#define("constant", `${values}`, (name) => this.#constants.set(name, values));
  }

  /** Adds a node and returns the name of its output. */
  addNode(op: string, inputs: readonly string[], attrs: PatchNode["attrs"] = {}): string {
    return this.#define(op, JSON.stringify([inputs, attrs]), (name) => {
      this.#added.push({ op, inputs, outputs: [name], attrs });
    });
  }

  /** Adds an int64 vector of `elements`, computed at run time where an element is dynamic. */
  addShape(elements: readonly ShapeElement[]): string {
    const parts: (string | (number | bigint)[])[] = [];
    for (const element of elements) {
      if (!isLiteral(element) && isDynamic(element)) {
        parts.push(this.#addDimension(element));
        continue;
      }
      if (!Array.isArray(parts.at(-1))) parts.push([]);
      (parts.at(-1) as (number | bigint)[]).push(isLiteral(element) ? element : computeSize(element));
    }
    const names = parts.map((part) => typeof part === "string" ? part : this.addConstant(part));
    return names.length === 1 ? names[0]! : this.addNode("Concat", names, { axis: 0 });
  }

  /** The name of the tensor that is now input `index` of `node`. */
  getInput(node: Node, index: number): string {
    return this.#changed.get(node)?.inputs[index] ?? node.inputs[index]!.name;
  }

  setInput(node: Node, index: number, name: string): void {
    const patch = this.#changed.get(node) ?? toPatchNode(node);
    this.#changed.set(node, { ...patch, inputs: patch.inputs.with(index, name), isChanged: true });
  }

  /** Replaces the op, the inputs and the attributes of `node`. It keeps its name, outputs and metadata. */
  replaceNode(node: Node, op: string, inputs: readonly string[]): void {
    this.#changed.set(node, { ...toPatchNode(node), op, inputs, attrs: {}, isChanged: true });
  }

  /** The nodes in topological order, without the nodes and constants that the edits left unused. */
  createPatch(): GraphPatch {
    const { nodes, outputs, inputs } = this.#graph;
    const kept = nodes.map((node) => this.#changed.get(node) ?? toPatchNode(node));
    const captures = new Map(nodes.map((node) => [node.id, node.captures.map(({ name }) => name)]));
    const listReads = (node: PatchNode): string[] => [...node.inputs, ...captures.get(node.id!) ?? []];
    const consumed = new Set(nodes.flatMap(getConsumedTensors).map((tensor) => tensor?.name));
    const producers = new Map(
      [...kept, ...this.#added].flatMap((node) =>
        node.outputs.filter(Boolean).map((name) => [name, node] as const)
      ),
    );

    // A node that had no consumer before the edits stays.
    const roots = kept.filter((node) => !node.outputs.some((name) => consumed.has(name)));
    const used = new Set([...[...outputs, ...inputs].map(({ name }) => name), ...roots.flatMap(listReads)]);
    for (const name of used) {
      for (const read of producers.has(name) ? listReads(producers.get(name)!) : []) used.add(read);
    }
    const live = new Set([...roots, ...[...used].map((name) => producers.get(name))]);

    const sorted = new Set<PatchNode>();
    const visitNode = (node: PatchNode | undefined): void => {
      if (!node || sorted.has(node)) return;
      for (const name of listReads(node)) visitNode(producers.get(name));
      sorted.add(node);
    };
    for (const node of kept) if (live.has(node)) visitNode(node);
    const candidates = [...consumed, ...producers.keys()].filter((name) => name !== undefined);
    return {
      nodes: [...sorted],
      constants: new Map([...this.#constants].filter(([name]) => used.has(name))),
      removedTensors: new Set(
        candidates.filter((name) => !used.has(name) && !sorted.has(producers.get(name)!)),
      ),
    };
  }

  #define(kind: string, definition: string, create: (name: string) => void): string {
    return this.#outputs.getOrInsertComputed(`${kind} ${definition}`, () => {
      let suffix = this.#outputs.size, name: string;
      do name = `dynamic/${kind}_${suffix++}`; while (this.#names.has(name));
      this.#names.add(name);
      create(name);
      return name;
    });
  }

  #readDimension(dim: Dim): string | undefined {
    const source = this.#sources.get(`${dim}`);
    return source &&
      this.addNode("Gather", [this.addNode("Shape", [source[0]]), this.addConstant([source[1]])]);
  }

  #addDimension(layout: Layout): string {
    const existing = this.#readDimension(computeDim(layout));
    if (existing) return existing;
    const names = layout.filter(isDynamicFactor).map((factor) => this.#addFactor(factor));
    const coefficient = computeSize(layout.filter((factor) => !isDynamicFactor(factor)));
    if (coefficient !== 1) names.push(this.addConstant([coefficient]));
    return names.reduce((product, name) => this.addNode("Mul", [product, name]));
  }

  #addFactor({ dim, size, dividend }: Factor): string {
    const existing = this.#readDimension(dim);
    if (existing) return existing;
    if (dividend) {
      return this.addNode("Div", [this.#addFactor(dividend), this.addConstant([dividend.size / size])]);
    }
    this.isComplete = false;
    return this.addConstant([size]);
  }
}

const toPatchNode = ({ id, inputs, outputs }: Node): PatchNode => ({
  id,
  inputs: inputs.map((tensor) => tensor?.name ?? ""),
  outputs: outputs.map((tensor) => tensor?.name ?? ""),
});
