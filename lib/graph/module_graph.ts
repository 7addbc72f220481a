/** The graph of a model's modules, as `Graph.toGraphology` returns it. */

import type { Dim } from "../dim/mod.ts";
import type { Shape } from "../shape/mod.ts";
import type { Node } from "./node.ts";
import type { DirectedGraph } from "./topology.ts";

/** The attributes of a box in the diagram. */
export interface ModuleAttributes {
  /** What the box stands for. */
  readonly role: "input" | "layer" | "output";
  /** The name that the diagram shows. */
  readonly label: string;
  /** A layer's type and repeat count, such as `BasicBlock × 2`; empty for inputs and outputs. */
  readonly type: string;
  /** The elements of its weights. */
  readonly parameters: Dim;
  /** The nodes of the data path that it contains. */
  readonly nodes: readonly Node[];
}

/** The attributes of an arrow in the diagram. */
export interface ConnectionAttributes {
  /** The name of the tensor that the source computes. */
  readonly tensor: string;
  /** That tensor's shape. */
  readonly shape: Shape;
  /** The shape that the target reads. It differs if nodes that have no box lie between them. */
  readonly targetShape: Shape;
}

/** A graphology graph whose keys are the labels, with `#2`, `#3` and so on after a label that recurs. */
export type ModuleGraph = DirectedGraph<ModuleAttributes, ConnectionAttributes>;

/** The options of `Graph.toGraphology`. */
export interface ModuleGraphOptions {
  /** How many levels of modules to expand, as in `render`. */
  readonly depth?: number;
}
