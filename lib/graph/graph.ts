import { createArgumentError, createNameError, InputError, quote } from "../base/mod.ts";
import { Dim, type SymbolRange } from "../dim/mod.ts";
import {
  type Attributes,
  generateSchemaAttributes,
  type GivenAttributes,
  type Op,
  type PartialShape,
  readAttributes,
} from "../rule/mod.ts";
import {
  type DType,
  parseShapePattern,
  Shape,
  type ShapeLike,
  TensorInfo,
  type ValuesLike,
  VariadicShape,
} from "../shape/mod.ts";
import { GraphBuilder, NO_ATTRIBUTES } from "./graph_builder.ts";
import type { ModuleGraph, ModuleGraphOptions } from "./module_graph.ts";
import type { Node, Tensor } from "./node.ts";
import type { Snapshot } from "./snapshot.ts";
import { SymbolNames } from "./symbol_names.ts";

/** A tensor, or its name. */
export type TensorRef = Tensor | string;

/** How a node is named and how many outputs it has. */
export interface NodeOptions {
  /** The node's name, and its first output's. */
  readonly name?: string;
  /** The number of outputs, or their names. */
  readonly outputs?: number | readonly string[];
  /** The version of the op's domain, to select older semantics. */
  readonly opset?: number;
}

/**
 * The attributes of a new node, which may be left out if none is required, and its options.
 * @internal
 */
export type NodeArguments<A extends Attributes> = Record<never, never> extends GivenAttributes<A>
  ? [attrs?: GivenAttributes<A>, options?: NodeOptions]
  : [attrs: GivenAttributes<A>, options?: NodeOptions];

let buildModuleGraph: (graph: Graph, options: ModuleGraphOptions) => ModuleGraph;

/**
 * Connects `Graph.toGraphology` to lib/report, which this layer cannot import.
 * @internal
 */
export function installModuleGraphBuilder(builder: typeof buildModuleGraph): void {
  buildModuleGraph = builder;
}

/** A computation graph that can be built and edited. An inference keeps the snapshot that it ran on. */
export class Graph {
  /** The graph whose tensors this one may read, if it is a branch or a loop's body. */
  readonly parent: Graph | undefined;
  /** The symbols of the inputs' axes. */
  readonly symbols: SymbolNames = new SymbolNames((name) => this.getAlias(name) ?? name);
  /** The name of its file's format; undefined for a graph that is built in code. */
  format: string | undefined;
  /** The warnings of its reader. */
  readonly warnings: string[] = [];
  /** The dimensions that an input had before its shape was overridden; undefined for a dynamic one. */
  readonly replacedSizes: Map<Tensor, readonly (number | undefined)[]> = new Map();
  /** The ranges that the file declares for symbols, by symbol name. They are not constraints of the graph. */
  readonly declaredRanges: Map<string, SymbolRange> = new Map();
  readonly #builder = new GraphBuilder(this);

  /** An empty graph; with `parent`, a subgraph that may read the parent's tensors. */
  constructor(parent?: Graph) {
    this.parent = parent;
  }

  /** The inputs, in order. */
  get inputs(): readonly Tensor[] {
    return this.#builder.inputs;
  }

  /** The tensors given to `setOutputs`, else those that no node reads. */
  get outputs(): readonly Tensor[] {
    return this.#builder.declaredOutputs ?? this.snapshot().outputs;
  }

  /** The nodes, in topological order. */
  get nodes(): readonly Node[] {
    return this.snapshot().nodes;
  }

  /**
   * Adds an input.
   * @param name The tensor's name, which must be unused.
   * @param shape A `null` dimension gets a symbol of its own, and `null` itself, the default, is an unknown rank.
   *   The first dimension may be `"*name"` or `"..."`, for any number of leading axes.
   * @param dtype The element type; `float32` by default.
   */
  input(name: string, shape: PartialShape = null, dtype: DType = "float32"): Tensor {
    const info = new TensorInfo(dtype, this.#createShape(name, shape));
    return this.#builder.addInput(this.#checkUnused(name), info);
  }

  /**
   * Adds a weight: a constant of which only the shape is known.
   * @param name The tensor's name, which must be unused.
   * @param shape Its dimensions, as numbers or formulas.
   * @param dtype The element type; `float32` by default.
   */
  weight(name: string, shape: ShapeLike, dtype: DType = "float32"): Tensor {
    const info = new TensorInfo(dtype, this.#createShape(name, shape));
    return this.#builder.define(this.#checkUnused(name), info);
  }

  /**
   * Adds a constant.
   * @param values One element or nested lists of them. An integer element may be a formula.
   * @param options By default the `name` is generated, and `dtype` and `shape` follow from `values`.
   */
  constant(values: ValuesLike, options: { name?: string; dtype?: DType; shape?: ShapeLike } = {}): Tensor {
    const info = TensorInfo.constant(values, options.dtype, options.shape);
    return this.#builder.define(this.#checkUnused(options.name ?? this.createUniqueName("constant")), info);
  }

  /**
   * Adds a node and returns its first output.
   * @param op An op of a domain, such as `onnx.Conv`, or one from `defineOp`.
   * @param inputs Tensors or names, which may be defined later. Undefined omits an optional input.
   * @param rest The attributes, unless all are optional, and then the node's `name`, `outputs` and `opset`.
   */
  add<A extends Attributes>(
    op: Op<A>,
    inputs: readonly (TensorRef | undefined)[],
    ...rest: NodeArguments<A>
  ): Tensor {
    return this.addNode(op, inputs, ...rest).outputs[0]!;
  }

  /**
   * Adds a node and returns it, with all of its outputs.
   * @param op An op of a domain, such as `onnx.Split`, or one from `defineOp`.
   * @param inputs Tensors or names, which may be defined later. Undefined omits an optional input.
   * @param rest The attributes, unless all are optional, and then the node's `name`, `outputs` and `opset`.
   */
  addNode<A extends Attributes>(
    op: Op<A>,
    inputs: readonly (TensorRef | undefined)[],
    ...[attrs, { name, outputs, opset } = {}]: NodeArguments<A>
  ): Node & { readonly outputs: readonly Tensor[] } {
    if (!op?.attrs) throw createArgumentError("Graph.add", "op", "an op, such as onnx.Conv", op);
    if (!Array.isArray(inputs)) {
      throw createArgumentError("Graph.add", "inputs", "an array of tensors", inputs);
    }
    name ??= this.createUniqueName(op.name);
    const copied = attrs ? copyAttributes(op as Op, attrs) : NO_ATTRIBUTES;
    outputs ??= op.outputs?.(readAttributes(op.attrs, copied, (value) => value)) ?? 1;
    const names = typeof outputs === "number"
      ? Array.from({ length: outputs }, (_, i) => i ? `${name}:${i}` : name)
      : outputs;
    return this.#builder.append({
      name,
      op: op as Op,
      inputs: inputs.map((input) => input === undefined ? input : this.#resolve(input)),
      outputs: names.map((output) => this.#builder.getOrCreateTensor(output)),
      attrs: copied,
      captures: this.#builder.getCaptures(copied),
      opset,
    }) as Node & { readonly outputs: readonly Tensor[] };
  }

  /** Sets the outputs to `tensors`. */
  setOutputs(...tensors: (TensorRef | readonly TensorRef[])[]): void {
    this.#builder.setOutputs(tensors.flat().map((tensor) => this.#resolve(tensor)));
  }

  /** This graph's own tensor whose name, or else whose alias, is `name`. */
  find(name: string): Tensor | undefined {
    return this.#builder.tensorsByName.get(name) ?? this.#builder.findByAlias(name);
  }

  /** The second name that the model's format gives the tensor named `name`, if any. */
  getAlias(name: string): string | undefined {
    return this.#builder.getAlias?.(name);
  }

  /** Like `find`, but throws an `InputError` with the nearest name if there is no such `tensor`. */
  tensor(tensor: TensorRef): Tensor {
    if (typeof tensor !== "string") return tensor;
    return this.find(tensor) ?? failUnknownTensor(tensor, this.#builder.tensorsByName.keys());
  }

  /** Sets the `shape` of `tensor`, an input or a weight, and its element type if `dtype` is given. */
  setShape(tensor: TensorRef, shape: PartialShape, dtype?: DType): void {
    const builder = this.#builder, found = this.tensor(tensor), old = builder.sourceInfos[found.id];
    if (found.graph !== this) throw createForeignTensorError(found);
    if (!old) {
      throw new InputError("a node computes it", { context: `Cannot set the shape of ${quote(found.name)}` });
    }
    // The declared shapes of other tensors are valid only for the old shape.
    if (builder.declaredTypes.size > 0) {
      builder.declaredTypes = new Map([...builder.declaredTypes].map(([key, { dtype }]) => [key, { dtype }]));
    }
    if (!this.replacedSizes.has(found)) {
      this.replacedSizes.set(found, old.shape.dims?.map(({ value }) => value) ?? []);
    }
    builder.define(found.name, new TensorInfo(dtype ?? old.dtype, this.#createShape(found.name, shape)));
  }

  /**
   * Changes a node, and returns the changed one.
   * @param target The node, or a tensor that it computes.
   * @param change What to replace. `attrs` are added to the node's own unless `op` is new.
   */
  edit(
    target: Node | TensorRef,
    change: { op?: Op; inputs?: readonly (TensorRef | undefined)[]; attrs?: Record<string, unknown> },
  ): Node {
    const old = this.#getNode(target), { op = old.op } = change;
    const attrs = { ...change.op ? {} : old.attrs, ...copyAttributes(op, change.attrs ?? {}) };
    const inputs = change.inputs?.map((input) => input === undefined ? input : this.#resolve(input));
    this.#builder.replaceNode(old.id, { ...old, op, attrs, inputs: inputs ?? old.inputs });
    return this.#builder.nodes[old.id]!;
  }

  /** Removes `target`: a node, or the node that computes a tensor. */
  remove(target: Node | TensorRef): void {
    this.#builder.replaceNode(this.#getNode(target).id, undefined);
  }

  /** The graph as it is now: sorted, validated, and unaffected by later edits. */
  snapshot(): Snapshot {
    return this.#builder.createSnapshot();
  }

  /**
   * The modules and the tensors between them, as the diagram shows them, in a new graphology graph.
   * @param options `depth` is the number of levels of modules to expand, as in `render`.
   */
  toGraphology(options: ModuleGraphOptions = {}): ModuleGraph {
    return buildModuleGraph(this, options);
  }

  /** A name that starts with `base` and that no tensor has. */
  createUniqueName(base: string): string {
    const { tensorsByName } = this.#builder;
    let name = base;
    for (let suffix = tensorsByName.size; tensorsByName.has(name); suffix++) name = `${base}_${suffix}`;
    return name;
  }

  /** Returns `name`, or throws if an input or a constant has it. */
  #checkUnused(name: string): string {
    if (!this.#builder.sourceInfos[this.#builder.getOrCreateTensor(name).id]) return name;
    throw new InputError("the graph has it already", { context: `Cannot add ${quote(name)}` });
  }

  /** Looks `tensor` up in this graph and its ancestors. An unknown name creates a tensor, to be defined later. */
  #resolve(tensor: TensorRef): Tensor {
    for (let graph = this as Graph | undefined; graph; graph = graph.parent) {
      const found = typeof tensor === "string" ? graph.#builder.tensorsByName.get(tensor) : tensor;
      if (found?.graph === graph) return found;
    }
    if (typeof tensor === "string") return this.#builder.getOrCreateTensor(tensor);
    throw createForeignTensorError(tensor);
  }

  #getNode(target: Node | TensorRef): Node {
    const { nodes } = this.#builder, isNode = typeof target === "object" && "op" in target;
    const tensor = isNode ? undefined : this.tensor(target);
    const node = isNode ? nodes[target.id] : nodes.findLast((node) => node?.outputs.includes(tensor));
    // Edits keep the `outputs` array, so its identity distinguishes nodes of two graphs with the same id.
    if (node && (!isNode || node.outputs === target.outputs)) return node;
    const context = `Cannot edit ${quote((tensor ?? target as Node).name)}`;
    throw new InputError("the graph has no such node", { context });
  }

  #createShape(name: string, shape: PartialShape): Shape {
    if (typeof name !== "string") throw createArgumentError("Graph", "name", "a string", name);
    if (typeof shape === "string") {
      throw createArgumentError(`Graph tensor ${quote(name)}`, "shape", "an array of dimensions", shape);
    }
    const { leadingName, dims } = parseShapePattern(shape ?? Shape.UNKNOWN), { symbols } = this;
    if (!dims) return Shape.UNKNOWN;
    const failReuse = (symbol: string): never => {
      throw new InputError(`${symbol} cannot name both leading axes and a dimension`, {
        context: `Cannot add ${quote(name)}`,
      });
    };
    if (leadingName && symbols.has(leadingName) && !symbols.variadic.has(leadingName)) failReuse(leadingName);
    for (const dimension of dims) {
      const reusedName = dimension?.symbols.find((symbol) =>
        symbol === leadingName || symbols.variadic.has(symbol)
      );
      if (reusedName) failReuse(reusedName);
      if (dimension?.isConstant && dimension.constantTerm < 0n) {
        const context = `Cannot give ${quote(name)} a size of ${dimension}`;
        throw new InputError("use null for one that is unknown", { context });
      }
      if (dimension) symbols.reserve(dimension);
    }
    const fillDims = (entries: readonly (Dim | null)[]): Dim[] =>
      entries.map((dimension, axis) => dimension ?? symbols.getAxisSymbol(name, axis));
    if (leadingName === undefined) return new Shape(fillDims(dims));
    const leading = leadingName === null ? symbols.getOrCreate(`${name}_batch`) : Dim.symbol(leadingName);
    symbols.reserve(leading);
    symbols.variadic.add(leading.name!);
    return new VariadicShape(fillDims([leading, ...dims]));
  }
}

/** Throws the error for a tensor `name` that is not among the `known` ones. */
export function failUnknownTensor(name: string, known: Iterable<string>): never {
  throw createNameError(
    `Cannot find a tensor named ${quote(name)}`,
    "the graph has no such tensor",
    name,
    known,
  );
}

const createForeignTensorError = ({ name }: Tensor): InputError =>
  new InputError("it is not a tensor of this graph", { context: `Cannot use ${quote(String(name))}` });

/** Checks the names in `attrs`, and copies it, since callers may mutate it and its arrays for the next node. */
function copyAttributes(op: Op, attrs: Node["attrs"]): Node["attrs"] {
  const unknown = Object.keys(attrs).find((name) =>
    !Object.hasOwn(op.attrs, name) && !generateSchemaAttributes(op).some((other) => other === name)
  );
  if (unknown !== undefined) {
    const knownNames = new Set([...Object.keys(op.attrs), ...generateSchemaAttributes(op)]);
    const context = `Cannot give ${op.name} the attribute ${quote(unknown)}`;
    throw createNameError(context, "the op has no such attribute", unknown, knownNames);
  }
  const copy = { ...attrs };
  for (const name in copy) if (Array.isArray(copy[name])) copy[name] = copy[name].slice();
  return copy;
}
