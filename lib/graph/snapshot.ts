import { quote } from "../base/mod.ts";
import type { TensorInfo } from "../shape/mod.ts";
import type { Graph } from "./graph.ts";
import type { GraphBuilder } from "./graph_builder.ts";
import { type DeclaredType, getConsumedTensors, type Node, type Tensor } from "./node.ts";
import { Topology } from "./topology.ts";

/**
 * A structural error in a graph.
 * @internal
 */
export interface GraphValidationError {
  /** The node that has the error, if any. */
  readonly node: Node | undefined;
  /** The operation that failed. */
  readonly context: string;
  /** The cause, without the context. */
  readonly detail: string;
}

const MAX_CYCLE_SHOWN = 8;

/** How many nodes two lists share before they first differ. */
export function countCommonPrefix(a: readonly Node[], b: readonly Node[]): number {
  let count = 0;
  for (const most = Math.min(a.length, b.length); count < most && a[count] === b[count];) count++;
  return count;
}

/**
 * A graph at one moment, with its nodes in topological order.
 * @internal
 */
export class Snapshot {
  /** The graph, which may have been edited since. */
  readonly graph: Graph;
  /** The nodes, in topological order. Those in or downstream of a cycle are left out. */
  readonly nodes: readonly Node[];
  /** Every tensor, by id. */
  readonly tensors: readonly Tensor[];
  /** The type of each input and constant, by tensor id. */
  readonly sourceInfos: readonly (TensorInfo | undefined)[];
  /** The ids of the inputs and constants, in the order that they were added. */
  readonly sourceTensorIds: readonly number[];
  /** Its nodes' subgraphs at the same moment, if they have any. */
  readonly subgraphs: ReadonlyMap<Graph, Snapshot> | undefined;
  /** The types that the file declares for computed tensors. */
  readonly declaredTypes: ReadonlyMap<Tensor, DeclaredType>;
  /** The inputs, in order. */
  readonly inputs: readonly Tensor[];
  /** Cycles, and tensors that are missing or defined twice. */
  readonly validationErrors: GraphValidationError[] = [];
  /** For each Merge that closes a loop, the inputs that come from the loop's body. Its node here omits them. */
  readonly backEdges: Map<Node, readonly Tensor[]> = new Map();
  /** How many of `nodes`, from the first, some back edge depends on. */
  loopNodeCount = 0;
  #all: readonly Node[];
  /** By tensor id, one more than its producer's index in `#all`. */
  readonly #producers: Int32Array;
  #outputs: readonly Tensor[] | undefined;
  #consumers: Node[][] | undefined;
  #topology: Topology | undefined;

  /** Use `Graph.snapshot`. It shares the tensor arrays of the `earlier` snapshot unless `areTensorsEdited`. */
  constructor(builder: GraphBuilder, earlier: Snapshot | undefined, areTensorsEdited: boolean) {
    const { nodes, subgraphs } = builder, reused = areTensorsEdited ? undefined : earlier;
    this.graph = builder.graph;
    this.#all = nodes.includes(undefined)
      ? nodes.filter((node) => node !== undefined)
      : nodes.slice() as Node[];
    this.tensors = reused?.tensors ?? builder.tensors.slice();
    this.sourceInfos = reused?.sourceInfos ?? builder.sourceInfos.slice();
    this.sourceTensorIds = reused?.sourceTensorIds ?? builder.sourceTensorIds.slice();
    this.subgraphs = subgraphs && new Map([...subgraphs].map((graph) => [graph, graph.snapshot()]));
    this.declaredTypes = builder.declaredTypes;
    this.inputs = builder.inputs.slice();
    this.#outputs = builder.declaredOutputs;
    this.#producers = new Int32Array(this.tensors.length);
    this.nodes = this.#indexProducers(earlier ? this.#reusePrefix(earlier) : 0) ? this.#all : this.#sort();
    for (const output of this.#outputs ?? []) this.#checkDefined(output, undefined);
  }

  /** The declared outputs, else what the nodes compute and none reads. */
  get outputs(): readonly Tensor[] {
    if (this.#outputs) return this.#outputs;
    const fedBack = new Set([...this.backEdges.values()].flat());
    return this.#outputs = this.#all.flatMap((node) =>
      node.outputs.filter((tensor): tensor is Tensor =>
        !!tensor && this.getConsumers(tensor).length === 0 && !fedBack.has(tensor)
      )
    );
  }

  /** The dependencies between its nodes. */
  get topology(): Topology {
    return this.#topology ??= new Topology(
      this.#all,
      (node) => getConsumedTensors(node).flatMap((tensor) => (tensor && this.getProducer(tensor)) ?? []),
    );
  }

  /** The node of this graph that computes a tensor; undefined for an input or a constant. */
  getProducer(tensor: Tensor): Node | undefined {
    const index = tensor.graph === this.graph ? this.#producers[tensor.id] : 0;
    return index ? this.#all[index - 1] : undefined;
  }

  /** The nodes of this graph that consume `tensor`, once for each use. */
  getConsumers(tensor: Tensor): readonly Node[] {
    if (!this.#consumers) {
      this.#consumers = this.tensors.map(() => []);
      for (const node of this.#all) {
        for (const input of getConsumedTensors(node)) {
          if (input?.graph === this.graph) this.#consumers[input.id]!.push(node);
        }
      }
    }
    return this.#consumers[tensor.id] ?? [];
  }

  /** Copies `earlier`'s producer index for the nodes before the first edit, and returns their count. */
  #reusePrefix(earlier: Snapshot): number {
    const { nodes, validationErrors, sourceTensorIds, tensors } = earlier;
    const isRedefined = this.sourceTensorIds.slice(sourceTensorIds.length).some((id) => id < tensors.length);
    if (nodes !== earlier.#all || validationErrors.length > 0 || isRedefined) return 0;
    const kept = countCommonPrefix(nodes, this.#all);
    this.#producers.set(earlier.#producers);
    for (const node of nodes.slice(kept)) {
      for (const output of node.outputs) if (output) this.#producers[output.id] = 0;
    }
    return kept;
  }

  /** Indexes the producers from node `start` on, and returns whether the nodes are already sorted. */
  #indexProducers(start: number): boolean {
    const { sourceInfos, graph } = this, producers = this.#producers, all = this.#all;
    let ordered = true;
    for (let index = start; index < all.length; index++) {
      const node = all[index]!;
      for (const input of getConsumedTensors(node)) {
        if (input?.graph === graph && producers[input.id] === 0 && !sourceInfos[input.id]) ordered = false;
      }
      for (const output of node.outputs) {
        if (!output) continue;
        if (producers[output.id] !== 0 || sourceInfos[output.id]) {
          this.#addError(node, `Cannot compute ${quote(output.name)}`, "it is defined twice");
        }
        producers[output.id] = index + 1;
      }
    }
    return ordered;
  }

  #addError(node: Node | undefined, context: string, detail: string): void {
    this.validationErrors.push({ node, context, detail });
  }

  #checkDefined(tensor: Tensor | undefined, node: Node | undefined): void {
    if (tensor?.graph !== this.graph || this.sourceInfos[tensor.id] || this.getProducer(tensor)) return;
    const context = node
      ? `Cannot run ${node.op.name} ${quote(node.name)}`
      : "Cannot give the graph's outputs";
    this.#addError(node, context, `${node ? "its input " : ""}${quote(tensor.name)} is not defined anywhere`);
  }

  /** `node` without its back edges: the inputs of a Merge that depend on it and were not added before it. */
  #cutBackEdges(node: Node): Node {
    const getProducer = (input: Tensor | undefined): Node | undefined => input && this.getProducer(input);
    const isLater = (input: Tensor | undefined): boolean => (getProducer(input)?.id ?? -1) >= node.id;
    if (!node.op.joinsBranches || !node.inputs.some(isLater)) return node;
    const descendants = new Set<Node | undefined>(this.topology.getDescendants(node));
    const backEdges = node.inputs.filter((input): input is Tensor =>
      isLater(input) && descendants.has(getProducer(input))
    );
    const inputs = node.inputs.map((input) => backEdges.includes(input!) ? undefined : input);
    if (backEdges.length === 0 || !inputs.some(Boolean)) return node;
    const merge = { ...node, inputs };
    this.backEdges.set(merge, backEdges);
    return merge;
  }

  /** `ordered` with the loops first, so that no constraint on a loop's result applies inside the loop. */
  #moveLoopsFirst(ordered: readonly Node[]): Node[] {
    const needed = new Set<Tensor | undefined>(
      [...this.backEdges].flatMap(([merge, inputs]) => [merge.outputs[0], ...inputs]),
    );
    const loopNodes = new Set<Node>();
    for (const node of ordered.toReversed()) {
      if (!node.outputs.some((output) => output && needed.has(output))) continue;
      loopNodes.add(node);
      for (const input of getConsumedTensors(node)) needed.add(input);
    }
    this.loopNodeCount = loopNodes.size;
    return [...[...loopNodes].reverse(), ...ordered.filter((node) => !loopNodes.has(node))];
  }

  #sort(): Node[] {
    for (const node of this.#all) {
      for (const input of getConsumedTensors(node)) this.#checkDefined(input, node);
    }
    const acyclic = this.#all.map((node) => this.#cutBackEdges(node));
    if (this.backEdges.size > 0) [this.#all, this.#topology] = [acyclic, undefined];
    const { ordered, cycle } = this.topology.sort();
    if (cycle) {
      const names = cycle.slice(0, MAX_CYCLE_SHOWN).map((node) => quote(node.name));
      const path = [...names, ...cycle.length > MAX_CYCLE_SHOWN ? ["..."] : [], names[0]].join(" -> ");
      this.#addError(cycle[0], "Cannot order the graph", `it has a cycle, ${path}`);
    }
    return this.backEdges.size > 0 ? this.#moveLoopsFirst(ordered) : ordered;
  }
}
