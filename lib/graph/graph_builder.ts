/** The storage of a graph, and the unchecked operations on it that readers and passes use. */

import type { Dim } from "../dim/mod.ts";
import type { TensorInfo } from "../shape/mod.ts";
import type { Graph } from "./graph.ts";
import {
  type DeclaredType,
  getConsumedTensors,
  type ModuleInfo,
  type Node,
  type NodeMetadata,
  type NodeParts,
  type Tensor,
} from "./node.ts";
import { Snapshot } from "./snapshot.ts";

const ROOT_MODULE: ModuleInfo = { name: "" };

export const NO_ATTRIBUTES = {};
const NO_CAPTURES: readonly Tensor[] = [];

/**
 * The key of a graph's builder. It is not declared on `Graph`, whose public type has no unchecked operations. A
 * `WeakMap` would keep every graph alive until a full garbage collection.
 */
const BUILDER = Symbol("builder");

/** The builder that stores `graph`. */
export const getBuilder = (graph: Graph): GraphBuilder =>
  (graph as Graph & { [BUILDER]: GraphBuilder })[BUILDER];

const isGraph = (value: unknown): value is Graph =>
  typeof value === "object" && value !== null && BUILDER in value;

/** How many copies of `tensor` the repeated blocks around it stand for; undefined outside such a block. */
export const getRepeatCount = (tensor: Tensor): Dim | undefined =>
  getBuilder(tensor.graph).repeatCounts?.get(tensor);

/** The graphs among the values of `attrs`. */
export const getSubgraphs = (attrs: Node["attrs"]): Graph[] =>
  ([] as unknown[]).concat(...Object.values(attrs)).filter(isGraph);

const createMetadata = (modules: readonly ModuleInfo[], nodeName: string) => (): NodeMetadata => ({
  modules,
  localName: nodeName.slice(nodeName.lastIndexOf("/") + 1),
});

/** Each `Graph` creates one. It validates nothing: the next snapshot reports structural errors. */
export class GraphBuilder {
  readonly graph: Graph;
  readonly inputs: Tensor[] = [];
  /** The tensors passed to `setOutputs`. */
  declaredOutputs: readonly Tensor[] | undefined;
  readonly tensors: Tensor[] = [];
  /** By node id; undefined for a removed node. */
  readonly nodes: (Node | undefined)[] = [];
  /** By tensor id; undefined unless the tensor is an input or a constant. */
  readonly sourceInfos: (TensorInfo | undefined)[] = [];
  readonly sourceTensorIds: number[] = [];
  /** The subgraphs that its nodes have, or had before an edit. */
  subgraphs: Set<Graph> | undefined;
  /** Increases with each edit that is not an addition, and with each edit of a subgraph. */
  revision = 0;
  declaredTypes: Map<Tensor, DeclaredType> = new Map();
  /** A reader's function from a tensor's name to a second name that users may type for it. */
  getAlias: ((name: string) => string | undefined) | undefined;
  /** Whether tables show inputs and outputs under their aliases, which are the names in the framework's own API. */
  showsAliases = false;
  /** For each tensor in a repeated block, the product of the enclosing blocks' counts. */
  repeatCounts: Map<Tensor, Dim> | undefined;
  /** The module path and repeat count of what is added now. */
  #scope: { readonly modules: readonly ModuleInfo[]; readonly repeatCount: Dim | undefined } | undefined;
  readonly #tensorsByName = new Map<string, Tensor>();
  #tensorsByAlias: Map<string | undefined, Tensor> | undefined;
  #snapshot: Snapshot | undefined;
  #isEdited = true;
  #areTensorsEdited = true;
  /** The builders of the graphs that have this graph as a subgraph. */
  #owners: Set<GraphBuilder> | undefined;
  /** The subgraphs that were edited since the last snapshot. */
  #editedSubgraphs: Set<Graph> | undefined;

  constructor(graph: Graph) {
    this.graph = Object.defineProperty(graph, BUILDER, { value: this });
  }

  /** The tensors by name. New ones are indexed on access, as most inferences look up none. */
  get tensorsByName(): ReadonlyMap<string, Tensor> {
    const tensors = this.tensors, byName = this.#tensorsByName;
    for (let id = byName.size; id < tensors.length; id++) byName.set(tensors[id]!.name, tensors[id]!);
    return byName;
  }

  setOutputs(outputs: readonly Tensor[]): void {
    this.declaredOutputs = outputs;
    this.#markEdited();
  }

  /** The tensor whose alias is `alias`. The index is built on first use. */
  findByAlias(alias: string): Tensor | undefined {
    const { getAlias } = this;
    this.#tensorsByAlias ??= getAlias &&
      new Map(this.tensors.map((tensor) => [getAlias(tensor.name), tensor]));
    return this.#tensorsByAlias?.get(alias);
  }

  /** The tensor named `name`, created if there is none. The caller must then define or compute it. */
  getOrCreateTensor(name: string): Tensor {
    return this.tensorsByName.get(name) ?? this.createTensor(name);
  }

  /** Like `getOrCreateTensor`, for a `name` that no tensor has. */
  createTensor(name: string): Tensor {
    const tensor = { name, id: this.tensors.length, graph: this.graph };
    this.tensors.push(tensor);
    if (this.#scope?.repeatCount) (this.repeatCounts ??= new Map()).set(tensor, this.#scope.repeatCount);
    this.sourceInfos.push(undefined);
    this.#areTensorsEdited = true;
    this.#tensorsByAlias = undefined;
    return tensor;
  }

  /** Makes the tensor named `name` a constant, or replaces the `info` of an input or a constant. */
  define(name: string, info: TensorInfo): Tensor {
    return this.defineTensor(this.getOrCreateTensor(name), info);
  }

  /** Like `define`, for a `tensor` of this graph. */
  defineTensor(tensor: Tensor, info: TensorInfo): Tensor {
    if (this.sourceInfos[tensor.id]) this.revision++;
    else this.sourceTensorIds.push(tensor.id);
    this.sourceInfos[tensor.id] = info;
    this.#areTensorsEdited = true;
    this.#markEdited();
    return tensor;
  }

  /** Makes the tensor named `name` the next input. */
  addInput(name: string, info: TensorInfo): Tensor {
    this.inputs.push(this.getOrCreateTensor(name));
    return this.define(name, info);
  }

  /** Adds a node. If `parts.attrs` has subgraphs, call `registerSubgraphs` or `getCaptures` first. */
  append(parts: NodeParts): Node {
    const { op, inputs, outputs, attrs = NO_ATTRIBUTES, captures = NO_CAPTURES, opset = Infinity } = parts;
    const name = parts.name || (outputs[0]?.name ?? op.name), id = this.nodes.length;
    const metadata = this.#scope ? createMetadata(this.#scope.modules, name) : parts.metadata;
    const node = { name, id, op, inputs, outputs, attrs, captures, opset, metadata };
    this.nodes.push(node);
    this.#markEdited();
    return node;
  }

  /** The qualified name of the module that nodes are added to now; empty for the root. */
  get moduleName(): string {
    return this.#scope?.modules.at(-1)?.name ?? "";
  }

  /** Runs `callback`. The nodes and tensors that it adds belong to `module`, a child of the current module. */
  runInModule<T>(module: ModuleInfo, callback: () => T): T {
    const parent = this.#scope, count = module.repeatCount;
    this.#scope = {
      modules: [...parent?.modules ?? [ROOT_MODULE], module],
      repeatCount: count ? parent?.repeatCount?.mul(count) ?? count : parent?.repeatCount,
    };
    try {
      return callback();
    } finally {
      this.#scope = parent;
    }
  }

  /** Replaces the node `id` with `node`, whose captures are recomputed; undefined removes it. */
  replaceNode(id: number, node: Node | undefined): void {
    this.nodes[id] = node && { ...node, captures: this.getCaptures(node.attrs) };
    this.revision++;
    this.#markEdited();
  }

  /** Returns the subgraphs in `attrs`. From now on, an edit of one is also an edit of this graph. */
  registerSubgraphs(attrs: Node["attrs"]): readonly Graph[] {
    const subgraphs = getSubgraphs(attrs);
    for (const subgraph of subgraphs) {
      (getBuilder(subgraph).#owners ??= new Set()).add(this);
      (this.subgraphs ??= new Set()).add(subgraph);
    }
    return subgraphs;
  }

  /** Registers the subgraphs in `attrs`, and returns the outer tensors that they consume. */
  getCaptures(attrs: Node["attrs"]): readonly Tensor[] {
    const captures = new Set<Tensor>();
    for (const graph of this.registerSubgraphs(attrs)) {
      const addIfOuter = (tensor: Tensor | undefined): unknown =>
        tensor && tensor.graph !== graph && captures.add(tensor);
      for (const node of graph.nodes) getConsumedTensors(node).forEach(addIfOuter);
      graph.outputs.forEach(addIfOuter);
    }
    return captures.size === 0 ? NO_CAPTURES : [...captures];
  }

  /** The current snapshot, which is cached until the next edit. */
  createSnapshot(): Snapshot {
    if (!this.#isEdited) return this.#snapshot!;
    this.#refreshOwnerNodes();
    const areTensorsEdited = this.#areTensorsEdited;
    this.#isEdited = this.#areTensorsEdited = false;
    return this.#snapshot = new Snapshot(this, this.#snapshot, areTensorsEdited);
  }

  #markEdited(): void {
    if (this.#isEdited) return;
    this.#isEdited = true;
    for (const owner of this.#owners ?? []) {
      (owner.#editedSubgraphs ??= new Set()).add(this.graph);
      owner.revision++;
      owner.#markEdited();
    }
  }

  /** Replaces each node that has an edited subgraph, since its captures may have changed. */
  #refreshOwnerNodes(): void {
    const edited = this.#editedSubgraphs;
    if (!edited) return;
    this.#editedSubgraphs = undefined;
    for (const node of this.nodes) {
      if (node && getSubgraphs(node.attrs).some((graph) => edited.has(graph))) {
        this.replaceNode(node.id, node);
      }
    }
  }
}
