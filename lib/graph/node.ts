/** The parts of a graph. */

import type { Dim } from "../dim/mod.ts";
import type { Op } from "../rule/mod.ts";
import type { DType } from "../shape/mod.ts";
import type { Graph } from "./graph.ts";

/** An edge: a value that one node, input or constant produces and any number of nodes consume. */
export interface Tensor {
  /** Unique in its graph. */
  readonly name: string;
  /** Its index in its graph's `tensors`. */
  readonly id: number;
  /** The graph that it belongs to. A subgraph's nodes may read the tensors of the graphs around it. */
  readonly graph: Graph;
}

/** One use of an op. It is immutable: an edit replaces it with a node of the same `id` and `outputs`. */
export interface Node {
  /** Its name, or its first output's if it has none. */
  readonly name: string;
  /** Unique in its graph. */
  readonly id: number;
  /** What it computes. */
  readonly op: Op;
  /** Undefined for an optional input that is left out. */
  readonly inputs: readonly (Tensor | undefined)[];
  /** Undefined for an optional output that is left out. */
  readonly outputs: readonly (Tensor | undefined)[];
  /** As they were given; the op's declarations validate them. */
  readonly attrs: Readonly<Record<string, unknown>>;
  /** The tensors from outside that its subgraphs read. */
  readonly captures: readonly Tensor[];
  /** The version of the op's domain that the model uses. */
  readonly opset: number;
  /** Decodes what the file records of its origin. */
  readonly metadata: (() => NodeMetadata) | undefined;
}

/** The origin of a node in the program that defined the model. */
export interface NodeMetadata {
  /** The enclosing modules, outermost first. A name may be qualified, as in `layer1.0`; the root's is empty. */
  readonly modules?: readonly {
    readonly name: string;
    readonly className?: string;
    /** Set if the module's nodes stand for this many consecutive copies, each with its own weights. */
    readonly repeatCount?: Dim;
  }[];
  /** The node's name within the innermost module. */
  readonly localName?: string;
  /** Identifies the weights that its op's `parameters` counts. Calls of one shared layer have the same id. */
  readonly weightsId?: string;
  /** Set where the file does not record sharing: nodes with equal keys may share weights despite their `weightsId`. */
  readonly sharingKey?: string;
  /** The line of the model's code that created the node. */
  readonly source?: { readonly file: string; readonly line: number };
}

/** One entry of a node's module path. */
export type ModuleInfo = NonNullable<NodeMetadata["modules"]>[number];

/** The fields of a new node. A reader's nodes may name tensors that are not defined yet. */
export type NodeParts = Pick<Node, "op" | "inputs" | "outputs"> & Partial<Omit<Node, "id">>;

/**
 * The type that a model file declares for a computed tensor. Inference checks it.
 * @internal
 */
export interface DeclaredType {
  readonly dtype?: DType;
  /** Its dimensions, in the inputs' symbols; undefined for an unspecified one. */
  readonly dims?: readonly (Dim | undefined)[];
}

/** The inputs and captures of `node`. */
export function getConsumedTensors(node: Node): readonly (Tensor | undefined)[] {
  return node.captures.length === 0 ? node.inputs : [...node.inputs, ...node.captures];
}
