/** `GraphDef`, with its library of functions. */

import { DamagedError } from "../shared/errors.ts";
import { markSingular } from "../shared/protobuf/merge.ts";
import { Reader } from "../shared/protobuf/reader.ts";
import { readAttrValue, readName, readNumber } from "./attr_value.ts";
import type { FunctionDef, ModelDef, NodeDef } from "./definitions.ts";

const GRAPH = { node: 1, library: 2, versions: 4 };
const NODE = { name: 1, op: 2, input: 3, attr: 5 };
const LIBRARY_FUNCTION = 1;
const FUNCTION = { signature: 1, node: 3, ret: 4, controlRet: 6 };
const OP_DEF = { name: 1, input: 2, output: 3 };
const ARGUMENT = { name: 1, numberAttr: 5, typeListAttr: 6 };
const ENTRY = { key: 1, value: 2 };

const NO_CONTROLS: readonly string[] = [];

/** A node whose attributes stay in the file until they are requested. */
class EncodedNode implements NodeDef {
  name = "";
  op = "";
  readonly inputs: string[] = [];
  controls = NO_CONTROLS;
  readonly #reader: Reader;
  /** Where the first attribute starts and the last one ends. */
  #start = 0;
  #end = 0;

  /** The node's fields lie from the reader's position up to `end`. */
  constructor(reader: Reader, end: number) {
    this.#reader = reader;
    let controls: string[] | undefined;
    for (let field; (field = reader.next(end));) {
      if (field === NODE.attr) {
        this.#start ||= reader.tagStart;
        this.#end = reader.end;
      } else if (field === NODE.input) {
        const input = reader.string();
        if (input[0] === "^") (this.controls = controls ??= []).push(input.slice(1));
        else this.inputs.push(input);
      } else if (field === NODE.name) this.name = reader.string();
      else if (field === NODE.op) this.op = reader.string();
    }
  }

  attribute(name: string): unknown {
    const reader = this.#reader;
    reader.seek(this.#start);
    // Of a map's entries with one key the last counts, and an entry's value may precede its key.
    let valueStart = 0;
    for (let field; (field = reader.next(this.#end));) {
      if (field !== NODE.attr) continue;
      let isMatch = false, start = 0;
      for (let end = reader.enter(), seen = 0, inner; (inner = reader.next(end));) {
        if (inner === ENTRY.key) isMatch = equalsAscii(reader, name);
        else if (inner === ENTRY.value) {
          seen = markSingular(seen, inner);
          start = reader.tagStart;
        }
      }
      if (isMatch) valueStart = start;
    }
    return valueStart ? readAttrValue(reader.at(valueStart)) : undefined;
  }
}

/** The current field, a node of a graph or of a function. */
function readNode(reader: Reader): NodeDef {
  const node = new EncodedNode(reader, reader.enter());
  if (!node.name || !node.op) throw new DamagedError("a node has no name or no op");
  return node;
}

/** The `NodeDef` that `bytes` hold. It need not have a name. */
export const readNodeDef = (bytes: Uint8Array): NodeDef => new EncodedNode(new Reader(bytes), bytes.length);

/** Whether the current field is this ASCII text; nothing is decoded. */
function equalsAscii({ bytes, start, end }: Reader, text: string): boolean {
  if (end - start !== text.length) return false;
  for (let i = 0; i < text.length; i++) if (bytes[start + i] !== text.charCodeAt(i)) return false;
  return true;
}

/** The `GraphDef` whose fields lie from the reader's position up to `end`. */
export function readGraphDef(reader: Reader, end: number): ModelDef {
  const nodes: NodeDef[] = [], library = new Map<string, () => FunctionDef>();
  const outputArguments = new Map<string, readonly string[]>();
  let producer = 0;
  for (let seen = 0, field; (field = reader.next(end));) {
    if (field === GRAPH.node) nodes.push(readNode(reader));
    else if (field === GRAPH.versions) {
      seen = markSingular(seen, field);
      producer = readNumber(reader);
    } else if (field === GRAPH.library) {
      reader.readRepeated(LIBRARY_FUNCTION, ({ start, end }) => {
        const signature = readFunctionSignature(reader);
        library.set(signature.name, () => readFunction(reader, start, end, signature));
        outputArguments.set(signature.name, signature.outputs);
      });
    }
  }
  return { nodes, library, outputArguments, producer };
}

/** The arguments of an op or a function. `values*N` is a list that the attribute `N` counts. */
interface OpDef {
  name: string;
  readonly inputs: string[];
  readonly outputs: string[];
}

/** The current field, an `OpDef`. */
export function readOpDef(reader: Reader): OpDef {
  const definition: OpDef = { name: "", inputs: [], outputs: [] };
  for (let end = reader.enter(), field; (field = reader.next(end));) {
    if (field === OP_DEF.name) definition.name = reader.string();
    else if (field === OP_DEF.input) definition.inputs.push(readName(reader));
    else if (field === OP_DEF.output) {
      let name = "", counter = "";
      for (let limit = reader.enter(), inner; (inner = reader.next(limit));) {
        if (inner === ARGUMENT.name) name = reader.string();
        else if (inner === ARGUMENT.numberAttr || inner === ARGUMENT.typeListAttr) {
          counter = `*${reader.string()}`;
        }
      }
      definition.outputs.push(name + counter);
    }
  }
  return definition;
}

/** The signature of the current field, a function, whose nodes are skipped. */
function readFunctionSignature(reader: Reader): OpDef {
  let signature: OpDef | undefined;
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field !== FUNCTION.signature) continue;
    seen = markSingular(seen, field);
    signature = readOpDef(reader);
  }
  if (!signature) throw new DamagedError("a function has no signature");
  return signature;
}

function readFunction(reader: Reader, start: number, end: number, { inputs, outputs }: OpDef): FunctionDef {
  const nodes: NodeDef[] = [], returned = new Map<string, string>(), effects = new Map<string, string>();
  reader.seek(start);
  for (let field; (field = reader.next(end));) {
    if (field === FUNCTION.node) nodes.push(readNode(reader));
    else if (field === FUNCTION.ret) readEntry(reader, returned, () => reader.string());
    else if (field === FUNCTION.controlRet) readEntry(reader, effects, () => reader.string());
  }
  const results = outputs.map((name) => returned.get(name) ?? name);
  return { parameters: inputs, nodes, results, effects: [...effects.values()] };
}

/** Adds the current field, an entry of a map whose keys are text, to `map`. */
export function readEntry<T>(reader: Reader, map: Map<string, T>, readValue: (reader: Reader) => T): void {
  let key = "", value: T | undefined;
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field === ENTRY.key) key = reader.string();
    else if (field === ENTRY.value) {
      value = readValue(reader);
      if (typeof value !== "string") seen = markSingular(seen, field);
    }
  }
  if (value !== undefined) map.set(key, value);
}
