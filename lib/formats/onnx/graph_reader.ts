/** Graphs, subgraphs and the bodies of functions. This is the hottest code of reading a model. */

import { quote } from "../../base/mod.ts";
import { type DeclaredType, getBuilder, Graph, type GraphBuilder, type Tensor } from "../../graph/mod.ts";
import type { Op, Registry } from "../../rule/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";
import { createReadError } from "../shared/errors.ts";
import type { InputShapes } from "../shared/input_shapes.ts";
import { checkNesting } from "../shared/limits.ts";
import { stripDefaultPort } from "../shared/port_alias.ts";
import { ByteRangeCache } from "../shared/protobuf/byte_range_cache.ts";
import type { Reader } from "../shared/protobuf/reader.ts";
import { type AttributeMap, type AttributeScope, readAttribute } from "./attributes.ts";
import type { Functions, LocalFunction } from "./functions.ts";
import { addInputs, type DeclarationResolver } from "./graph_inputs.ts";
import { deferMetadata } from "./metadata.ts";
import { DEFAULT_DOMAIN, type Opsets } from "./opsets.ts";
import { GRAPH, NODE } from "./schema.ts";
import type { TensorReader } from "./tensor.ts";
import { TensorScope } from "./tensor_scope.ts";
import {
  createInfoFromType,
  type DeclaredValue,
  locateValue,
  type NameRange,
  readType,
  readValue,
} from "./types.ts";

/** The state that all graphs of a model share. */
export interface Model {
  readonly reader: Reader;
  readonly tensors: TensorReader;
  readonly registry: Registry;
  readonly functions: Functions;
  /** The domains of the nodes so far, other than the default. */
  readonly usedDomains: Set<string>;
  /** Set once the main graph's inputs are known. */
  resolveDeclaration?: DeclarationResolver;
}

/** The state that a graph shares with its subgraphs: all of the main graph, or one call of a function. */
export interface FunctionScope {
  readonly opsets: Opsets;
  /** The attributes of the call. */
  readonly callAttrs: AttributeMap;
  /** The function's inputs that the call leaves out. */
  readonly absent?: ReadonlySet<Tensor>;
  /** The functions that are being called, outermost first. */
  readonly callers: readonly LocalFunction[];
}

/** A node's type, and the op of that name in one domain with the inputs that it requires. */
interface OpType {
  readonly type: string;
  readonly opset: number | undefined;
  readonly op: Op | undefined;
  readonly requiredInputs: readonly number[];
}

/** `op` for a node that omits the required input `index`. A runtime refuses it, so the shape function reports that. */
const withMissingInput = (op: Op, index: number): Op => ({ ...op, infer: (c) => void c.info(index) });

/** The values that the nodes of one graph have decoded so far. */
interface DecodeCaches {
  readonly types: ByteRangeCache<OpType>;
  readonly attrs: ByteRangeCache<AttributeMap>;
}

type Weight = NameRange & { readonly info: TensorInfo };

const MAX_CACHED_OP_TYPES = 63;
/** The number of distinct attribute lists or declared types that a graph caches. */
const CACHE_CAPACITY = 511;
const MAX_SHARED_BYTES = 256;

export class GraphReader implements AttributeScope {
  readonly graph: Graph;
  readonly reader: Reader;
  readonly tensors: TensorReader;
  readonly callAttrs: AttributeMap;
  readonly #builder: GraphBuilder;
  readonly #model: Model;
  readonly #scope: FunctionScope;
  readonly #parent: GraphReader | undefined;
  readonly #depth: number;
  /** Set before the first node is read. */
  #names!: TensorScope;
  #subgraphCount = 0;
  /** Each node gets a copy of just its length: a list that is pushed to has a capacity of 17. */
  readonly #inputs: (Tensor | undefined)[] = [];
  readonly #outputs: (Tensor | undefined)[] = [];

  constructor(model: Model, scope: FunctionScope, depth = 0, parent?: GraphReader) {
    checkNesting(depth, "subgraphs and functions");
    this.graph = new Graph(parent?.graph);
    this.#builder = getBuilder(this.graph);
    this.#builder.getAlias = stripDefaultPort;
    this.reader = model.reader;
    this.tensors = model.tensors;
    this.callAttrs = scope.callAttrs;
    this.#model = model;
    this.#scope = scope;
    this.#parent = parent;
    this.#depth = depth;
  }

  /** Reads the current field, a graph. Only the main graph has `overrides`. */
  read(overrides?: InputShapes): Graph {
    const { graph, reader, tensors } = this, end = reader.enter();
    const nodes: number[] = [], inputs: DeclaredValue[] = [], weights: Weight[] = [];
    const outputs: number[] = [], valueInfos: number[] = [];
    for (let field; (field = reader.next(end));) {
      if (field === GRAPH.node) nodes.push(reader.tagStart);
      else if (field === GRAPH.valueInfo) valueInfos.push(reader.tagStart);
      else if (field === GRAPH.input) inputs.push(readValue(reader));
      else if (field === GRAPH.output) outputs.push(reader.tagStart);
      else if (field === GRAPH.initializer || field === GRAPH.sparseInitializer) {
        const info = field === GRAPH.initializer ? tensors.readDense() : tensors.readSparse();
        weights.push({ info, nameStart: tensors.nameStart, nameEnd: tensors.nameEnd });
      }
    }
    const sourceCount = inputs.length + weights.length, parentNames = this.#parent && this.#parent.#names;
    this.#names = new TensorScope(reader, this.#builder, nodes, sourceCount, parentNames);
    this.#addSources(inputs, weights, overrides);
    this.#readNodes(nodes);
    this.#builder.setOutputs(outputs.map((offset) => {
      const { nameStart, nameEnd } = locateValue(reader.at(offset));
      return this.#names.resolve(nameStart, nameEnd);
    }));
    // A function's dimension names are local to it, and their values differ between calls.
    if (this.#scope.callers.length === 0) this.#declareTypes(valueInfos.concat(outputs));
    reader.seek(end);
    return graph;
  }

  readSubgraph(): Graph {
    this.#subgraphCount++;
    return new GraphReader(this.#model, this.#scope, this.#depth + 1, this).read();
  }

  /** Adds the inputs, then the weights. An input with an initializer is a weight, unless `overrides` names it. */
  #addSources(inputs: readonly DeclaredValue[], weights: readonly Weight[], overrides?: InputShapes): void {
    const builder = this.#builder, names = this.#names;
    const nameLengths = new Set<number>(), weightNames = new Set<string>();
    for (const { nameStart, nameEnd } of inputs) nameLengths.add(nameEnd - nameStart);
    for (const { nameStart, nameEnd } of weights) {
      if (nameLengths.has(nameEnd - nameStart)) weightNames.add(this.reader.decodeString(nameStart, nameEnd));
    }
    const runtimeInputs = inputs.filter(({ name }) =>
      !weightNames.has(name) || overrides && Object.hasOwn(overrides, name)
    );
    if (overrides) this.#model.resolveDeclaration = addInputs(this.graph, runtimeInputs, overrides);
    else for (const { name, type } of runtimeInputs) builder.addInput(name, createInfoFromType(type));
    for (const { nameStart, nameEnd } of runtimeInputs) names.declare(nameStart, nameEnd);
    const inputCount = builder.tensors.length;
    for (const { info, nameStart, nameEnd } of weights) {
      const tensor = names.declare(nameStart, nameEnd);
      if (tensor.id >= inputCount) builder.defineTensor(tensor, info);
    }
  }

  /** Records the types of the values at `offsets`. Types with the same bytes are decoded once. */
  #declareTypes(offsets: readonly number[]): void {
    const { reader } = this;
    const types = new ByteRangeCache<DeclaredType | false>(reader, Math.min(offsets.length, CACHE_CAPACITY));
    for (const offset of offsets) {
      const { nameStart, nameEnd, typeOffset } = locateValue(reader.at(offset));
      if (!typeOffset) continue;
      const type = types.find(reader.at(typeOffset).start, reader.end) ??
        types.keep(this.#readDeclaredType());
      const tensor = type && this.#names.findOwn(nameStart, nameEnd);
      if (tensor) this.#builder.declaredTypes.set(tensor, type);
    }
  }

  /** Reads the current field, a type; false unless it is a tensor's. */
  #readDeclaredType(): DeclaredType | false {
    const type = readType(this.reader);
    return type.dtype !== undefined && !type.element && this.#model.resolveDeclaration!(type);
  }

  #readNodes(offsets: readonly number[]): void {
    const caches: DecodeCaches = {
      types: new ByteRangeCache(this.reader, Math.min(offsets.length, MAX_CACHED_OP_TYPES)),
      attrs: new ByteRangeCache(this.reader, Math.min(offsets.length, CACHE_CAPACITY)),
    };
    for (const offset of offsets) this.#readNode(offset, caches);
  }

  /** It holds no closure, since V8 would allocate the captured variables for every node. */
  #readNode(offset: number, caches: DecodeCaches): void {
    const builder = this.#builder, { reader } = this, subgraphCount = this.#subgraphCount;
    const inputs = this.#inputs, outputs = this.#outputs;
    let name = "", domain = DEFAULT_DOMAIN, overload = "", attrsStart = 0, attrsEnd = 0;
    let hasMetadata = false, inputCount = 0, outputCount = 0, opType: OpType | undefined;
    for (let end = reader.at(offset).enter(), field; (field = reader.next(end));) {
      if (field === NODE.input) inputs[inputCount++] = this.#readInput();
      else if (field === NODE.output) outputs[outputCount++] = this.#readOutput();
      else if (field === NODE.name) name = reader.string();
      else if (field === NODE.opType) {
        opType = caches.types.find(reader.start, reader.end) ??
          caches.types.keep(this.#findOpType(DEFAULT_DOMAIN, reader.string()));
      } else if (field === NODE.attribute) {
        attrsStart ||= reader.tagStart;
        attrsEnd = reader.end;
      } else if (field === NODE.metadata) hasMetadata = true;
      else if (field === NODE.domain) domain = reader.string() || DEFAULT_DOMAIN;
      else if (field === NODE.overload) overload = reader.string();
    }
    if (!opType || domain !== DEFAULT_DOMAIN) opType = this.#findOpType(domain, opType?.type ?? "");

    let { op } = opType,
      attrs = attrsStart ? this.#readAttributes(attrsStart, attrsEnd, caches.attrs) : undefined;
    // A graph that is passed to a function reaches a node without being read there.
    const mayCapture = subgraphCount !== this.#subgraphCount || this.#scope.callers.length > 0;
    const captures = attrs && mayCapture ? builder.getCaptures(attrs) : undefined;
    for (const index of opType.requiredInputs) {
      if (index < inputCount && inputs[index]) continue;
      op = withMissingInput(op!, index);
      break;
    }
    const callee = op ? undefined : this.#model.functions.find(domain, opType.type, overload);
    if (callee) {
      op = { ...this.#model.registry.resolve("symshape", "Call"), name: opType.type };
      attrs = { body: this.#getBody(callee, inputs.slice(0, inputCount).map(Boolean), attrs ?? {}) };
      builder.registerSubgraphs(attrs);
    }
    // In a chain, a node's inputs are the previous node's outputs, so one list serves both.
    const previous = inputCount === 1 ? builder.nodes.at(-1)?.outputs : undefined;
    const isChained = previous?.length === 1 && previous[0] === inputs[0];
    builder.append({
      name,
      op: op ?? this.#model.registry.resolve(domain, opType.type),
      inputs: isChained ? previous : inputs.slice(0, inputCount),
      outputs: outputs.slice(0, outputCount),
      attrs,
      captures,
      opset: opType.opset,
      metadata: hasMetadata ? deferMetadata(reader.bytes, offset) : undefined,
    });
  }

  /** Nodes whose attributes have the same bytes share them, unless they hold a graph. */
  #readAttributes(start: number, end: number, caches: DecodeCaches["attrs"]): AttributeMap {
    const isShort = end - start <= MAX_SHARED_BYTES, cached = isShort && caches.find(start, end);
    if (cached) return cached;
    const { reader } = this, subgraphCount = this.#subgraphCount, attrs = {};
    reader.seek(start);
    for (let field; (field = reader.next(end));) if (field === NODE.attribute) readAttribute(this, attrs);
    return isShort && subgraphCount === this.#subgraphCount ? caches.keep(attrs) : attrs;
  }

  #readInput(): Tensor | undefined {
    const { start, end } = this.reader.expectBytes();
    if (start === end) return undefined;
    const tensor = this.#names.resolve(start, end);
    return this.#scope.absent?.has(tensor) ? undefined : tensor;
  }

  #readOutput(): Tensor | undefined {
    const { start, end } = this.reader.expectBytes();
    return start === end ? undefined : this.#names.declare(start, end);
  }

  #findOpType(domain: string, type: string): OpType {
    const opset = this.#scope.opsets.get(domain), version = domain === DEFAULT_DOMAIN ? opset : undefined;
    if (domain !== DEFAULT_DOMAIN) this.#model.usedDomains.add(domain);
    const op = this.#model.registry.find(domain, type, version), required = op?.requiredInputs ?? [];
    return {
      type,
      opset,
      op,
      requiredInputs: typeof required === "function" ? required(version ?? Infinity) : required,
    };
  }

  #getBody(callee: LocalFunction, hasInput: readonly boolean[], attrs: AttributeMap): Graph {
    return this.#model.functions.getBody(
      callee,
      hasInput,
      attrs,
      () => this.#readBody(callee, hasInput, attrs),
    );
  }

  /** A function's body, for a call with `attrs` and the inputs for which `hasInput` is true. */
  #readBody(callee: LocalFunction, hasInput: readonly boolean[], attrs: AttributeMap): Graph {
    const { callers, opsets } = this.#scope;
    if (callers.includes(callee)) {
      throw createReadError(`its function ${quote(callee.name)} calls itself`);
    }
    const callAttrs: AttributeMap = {}, absent = new Set<Tensor>();
    const scope = {
      opsets: new Map([...opsets, ...callee.opsets]),
      callAttrs,
      absent,
      callers: [...callers, callee],
    };
    const body = new GraphReader(this.#model, scope, this.#depth + 1);
    for (const [i, name] of callee.inputs.entries()) {
      const tensor = body.#builder.addInput(name, TensorInfo.UNKNOWN);
      if (!hasInput[i]) absent.add(tensor);
    }
    body.#names = new TensorScope(this.reader, body.#builder, callee.nodes, callee.inputs.length);
    for (const offset of callee.defaults) {
      this.reader.at(offset);
      readAttribute(body, callAttrs);
    }
    Object.assign(callAttrs, attrs);
    body.#readNodes(callee.nodes);
    body.#builder.setOutputs(callee.outputs.map((name) => body.#builder.getOrCreateTensor(name)));
    return body.graph;
  }
}
