/** A TensorFlow model as its three file formats share it, before it becomes a graph. */

import type { DType } from "../../shape/mod.ts";

/** A shape attribute: `null` is an unknown size, and "unknown" an unknown rank. */
export type ShapeAttribute = readonly (number | null)[] | "unknown";

export interface NodeDef {
  readonly name: string;
  /** The name of an op, or of a function of the library. */
  readonly op: string;
  /** Each is `node`, `node:1` or, in a function, `node:argument:1`. */
  readonly inputs: readonly string[];
  /** The nodes that run before it. */
  readonly controls: readonly string[];
  /** Decodes an attribute; undefined if there is none of that name. */
  attribute(name: string): unknown;
}

/** A function of the library, or one that represents a part of a v1 loop. */
export interface FunctionDef {
  /** The names by which its nodes read its arguments. */
  readonly parameters: readonly string[];
  readonly nodes: readonly NodeDef[];
  /** The tensors that it gives. */
  readonly results: readonly string[];
  /** The nodes that run although no result needs them. */
  readonly effects: readonly string[];
}

export class FunctionAttribute {
  /** A name in the library, or the function itself. */
  readonly target: string | FunctionDef;

  constructor(target: string | FunctionDef) {
    this.target = target;
  }
}

/** An attribute's value that the caller of a generic function supplies, or a function that has no graph. */
export const UNRESOLVED = Symbol("unresolved");

/** An input or an output of a signature. */
export interface Endpoint {
  /** Its name in the signature. */
  readonly key: string;
  /** Its tensor in the graph. */
  readonly tensor: string;
  readonly dtype?: DType;
  readonly shape?: ShapeAttribute;
}

/** The part of a graph that is served. */
export interface Signature {
  readonly inputs: readonly Endpoint[];
  readonly outputs: readonly Endpoint[];
}

export interface ModelDef {
  readonly nodes: readonly NodeDef[];
  /** Each function is decoded only if it is called. */
  readonly library: ReadonlyMap<string, () => FunctionDef>;
  /** The version of the GraphDef format that wrote it, which its nodes have as their `opset`. */
  readonly producer: number;
  /** The output arguments of the library's functions, and of ops whose definitions the file holds. */
  readonly outputArguments: ReadonlyMap<string, readonly string[]>;
  readonly signature?: Signature;
  readonly warnings?: readonly string[];
}

/** A node that no file holds. */
export function createNode(
  name: string,
  op: string,
  inputs: readonly string[],
  attrs: Readonly<Record<string, unknown>> = {},
): NodeDef {
  return { name, op, inputs, controls: [], attribute: (key) => attrs[key] };
}

/** The node that a reference such as `split:1` names. */
export function getNodeName(reference: string): string {
  const colon = reference.indexOf(":");
  return colon < 0 ? reference : reference.slice(0, colon);
}
