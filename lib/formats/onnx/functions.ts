/** The functions that a model defines for itself. */

import type { Graph } from "../../graph/mod.ts";
import { createLimitError } from "../shared/errors.ts";
import { MODEL_LIMITS } from "../shared/limits.ts";
import type { Reader } from "../shared/protobuf/reader.ts";
import type { AttributeMap } from "./attributes.ts";
import { DEFAULT_DOMAIN, type Opsets, readOpset } from "./opsets.ts";
import { FUNCTION } from "./schema.ts";

/** A function whose nodes are read at each call, since they depend on its attributes. */
export class LocalFunction {
  name = "";
  domain = DEFAULT_DOMAIN;
  overload = "";
  readonly inputs: string[] = [];
  readonly outputs: string[] = [];
  readonly opsets: Opsets = new Map();
  /** Where its nodes, and its attributes that have a default, start. */
  readonly nodes: number[] = [];
  readonly defaults: number[] = [];
  /** The bytes that it takes in the file. */
  readonly size: number;
  /** The bodies that have been read, by all that they depend on. */
  readonly bodies = new Map<string, Graph>();
  readCount = 0;

  /** Reads the current field. */
  constructor(reader: Reader) {
    this.size = reader.end - reader.start;
    for (let end = reader.enter(), field; (field = reader.next(end));) {
      if (field === FUNCTION.node) this.nodes.push(reader.tagStart);
      else if (field === FUNCTION.name) this.name = reader.string();
      else if (field === FUNCTION.domain) this.domain = reader.string() || DEFAULT_DOMAIN;
      else if (field === FUNCTION.overload) this.overload = reader.string();
      else if (field === FUNCTION.input) this.inputs.push(reader.string());
      else if (field === FUNCTION.output) this.outputs.push(reader.string());
      else if (field === FUNCTION.opsetImport) readOpset(reader, this.opsets);
      else if (field === FUNCTION.defaultAttribute) this.defaults.push(reader.tagStart);
    }
  }
}

/** The bytes that are added to the size of each body, since even an empty graph takes memory. */
const BODY_OVERHEAD = 256;

const createKey = (domain: string, name: string, overload: string): string =>
  `${domain}\0${name}\0${overload}`;

/** A model's functions. Their calls can expand exponentially, so this counts the expanded bytes. */
export class Functions {
  readonly #byKey = new Map<string, LocalFunction>();
  #expandedBytes = 0;

  add(definition: LocalFunction): void {
    this.#byKey.set(createKey(definition.domain, definition.name, definition.overload), definition);
  }

  find(domain: string, name: string, overload: string): LocalFunction | undefined {
    return this.#byKey.get(createKey(domain, name, overload));
  }

  /** The body for a call. Calls with the same plain attributes, and the same inputs left out, share it. */
  getBody(
    callee: LocalFunction,
    hasInput: readonly boolean[],
    attrs: AttributeMap,
    read: () => Graph,
  ): Graph {
    const values = Object.values(attrs).flat();
    const isPlain = values.every((x) => typeof x === "string" || Number.isFinite(x));
    const key = isPlain ? JSON.stringify([hasInput, attrs]) : undefined;
    let body = key === undefined ? undefined : callee.bodies.get(key);
    // A first reading costs no more than the file's size, and may hold large constants.
    if (!body && callee.readCount++ > 0) this.#expandedBytes += callee.size + BODY_OVERHEAD;
    this.#expandedBytes += (key ?? values).length;
    if (this.#expandedBytes > MODEL_LIMITS.functionBytes) {
      const limit = `${MODEL_LIMITS.functionBytes / 2 ** 20} MiB`;
      throw createLimitError(`its functions expand to more than ${limit}`);
    }
    body ??= read();
    if (key !== undefined) callee.bodies.set(key, body);
    return body;
  }
}
