/** How results name a node, and the line of the model's source that it came from. */

import type { Node } from "../../graph/mod.ts";

/** A node, as plain data. */
export interface NodeReference {
  /** Its name. */
  readonly name: string;
  /** Its op's name. */
  readonly op: string;
  /** The `file:line` that it came from, where the model file says. */
  readonly source?: string;
}

/** The `file:line` of the model's code that created `node`, if the model file records it. */
export function getSourceLocation(node: Node): string | undefined {
  const source = node.metadata?.().source;
  return source && `${source.file}:${source.line}`;
}

export function toNodeReference(node: Node): NodeReference {
  const source = getSourceLocation(node);
  return { name: node.name, op: node.op.name, ...source && { source } };
}
