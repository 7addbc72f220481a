/** Order, cycles and reachability, on graphology. It is loaded on first need: most files arrive in order. */

import defer * as graphology from "npm:graphology@0.26.0";
import defer * as dag from "npm:graphology-dag@0.4.1";
import type { Node } from "./node.ts";

/**
 * A graphology graph whose nodes and edges have these attributes.
 * @ignore graphology documents it.
 */
export type DirectedGraph<NodeAttributes extends object, EdgeAttributes extends object> =
  graphology.DirectedGraph<NodeAttributes, EdgeAttributes>;

/** @internal */
export const createDirectedGraph = <N extends object, E extends object>(): DirectedGraph<N, E> =>
  new graphology.DirectedGraph<N, E>();

/**
 * The dependencies between nodes.
 * @internal
 */
export class Topology {
  readonly #graph = new graphology.DirectedGraph<{ node: Node }>();

  /** `getProducers` returns the nodes whose outputs a node consumes. */
  constructor(nodes: readonly Node[], getProducers: (node: Node) => readonly Node[]) {
    for (const node of nodes) this.#graph.addNode(node.id, { node });
    for (const node of nodes) for (const { id } of getProducers(node)) this.#graph.mergeEdge(id, node.id);
  }

  /** The nodes in topological order, and one cycle if some cannot be sorted. */
  sort(): { ordered: Node[]; cycle?: Node[] } {
    const ordered: Node[] = [];
    try {
      dag.forEachNodeInTopologicalOrder(this.#graph, (_, { node }) => void ordered.push(node));
      return { ordered };
    } catch {
      return { ordered, cycle: this.#findCycle(new Set(ordered.map((node) => String(node.id)))) };
    }
  }

  /** Every node that depends on `node`. */
  getDescendants(node: Node): Node[] {
    const reached = new Set(this.#graph.outNeighbors(node.id));
    for (const key of reached) for (const other of this.#graph.outNeighbors(key)) reached.add(other);
    return this.#getNodes([...reached]);
  }

  /** Each node outside `ordered` has a predecessor outside it, so following predecessors reaches a cycle. */
  #findCycle(ordered: Set<string>): Node[] {
    const isUnsorted = (key: string): boolean => !ordered.has(key), path = new Set<string>();
    let key = this.#graph.findNode(isUnsorted)!;
    for (; !path.has(key); key = this.#graph.inNeighbors(key).find(isUnsorted)!) path.add(key);
    const keys = [...path];
    return this.#getNodes([key, ...keys.slice(keys.indexOf(key) + 1).reverse()]);
  }

  #getNodes(keys: readonly string[]): Node[] {
    return keys.map((key) => this.#graph.getNodeAttribute(key, "node"));
  }
}
