/** Readers share one object between nodes with equal attributes, so each object is validated once. */

import type { Node } from "../../graph/mod.ts";
import {
  type Attributes,
  type AttributeValues,
  type DeclareSize,
  isPureOp,
  type Op,
  readAttributes,
} from "../../rule/mod.ts";

/** The maximum number of entries for each op. A graph built in code shares no attribute objects. */
const CAPACITY = 256;

/** The attributes of the nodes that have one op and one `attrs` object. */
export interface ParsedAttributes {
  readonly values: AttributeValues<Attributes>;
  /** Unique in the run. */
  readonly id: number;
  /** Whether the op is pure, and other nodes can get this object. */
  readonly isMemoizable: boolean;
}

export class AttributeCache {
  /** An op that declares no attributes has one entry for all its nodes. */
  readonly #parsedByOp = new Map<Op, ParsedAttributes | Map<Node["attrs"], ParsedAttributes>>();
  readonly #declare: DeclareSize;
  #parsedCount = 0;
  #declaredCount = 0;

  constructor(declare: DeclareSize) {
    this.#declare = (size, min) => (this.#declaredCount++, declare(size, min));
  }

  /** Symbolic attributes are read each time: reading them records constraints. */
  parseAttributes({ op, attrs }: Node): ParsedAttributes {
    const known = this.#parsedByOp.get(op);
    if (known && !(known instanceof Map)) return known;
    let parsed = known?.get(attrs);
    if (parsed) return parsed;
    const declaredCount = this.#declaredCount, values = readAttributes(op.attrs, attrs, this.#declare);
    const isShared = this.#declaredCount === declaredCount && (known?.size ?? 0) < CAPACITY;
    parsed = { values, id: this.#parsedCount++, isMemoizable: isShared && isPureOp(op) };
    if (!known && Object.keys(op.attrs).length === 0) this.#parsedByOp.set(op, parsed);
    else if (isShared && !known?.set(attrs, parsed)) this.#parsedByOp.set(op, new Map([[attrs, parsed]]));
    return parsed;
  }
}
