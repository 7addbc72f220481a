import {
  createArgumentError,
  InputError,
  memoizeWeakly,
  quote,
  ShapeError,
  suggestName,
  unlessUndefined,
} from "../base/mod.ts";
import type { Dim } from "../dim/mod.ts";
import { dim, type DimLike } from "../formula/mod.ts";
import { getBuilder, type Graph, type Tensor } from "../graph/mod.ts";
import { GrowingInference } from "../infer/growing.ts";
import { type Attributes, type GivenAttributes, isRanked, type Op, type RankedShape } from "../rule/mod.ts";
import type { DType } from "../shape/mod.ts";

/** Options that every layer accepts. */
export interface LayerOptions {
  /** The name of the layer and of its output; by default its kind and a number, such as `conv2`. */
  readonly name?: string;
  /** The type that tables show; by default the PyTorch class, such as `Conv2d`. */
  readonly className?: string;
}

/** One value for all spatial axes, or one value per axis. */
export type PerAxis = DimLike | readonly DimLike[];

/** Per-graph state, so that adding a layer does not re-infer the previous ones. */
interface BuilderState {
  readonly inference: GrowingInference;
  /** By qualified kind, the number of the last default name. The graph has all lower ones. */
  readonly lastNumbers: Map<string, number>;
  /** The names of the modules that have children. Such a module need not have a tensor of its name. */
  readonly moduleNames: Set<string>;
}

type Inputs = readonly (Tensor | undefined)[];

const COMMON_OPTIONS = ["name", "className"];

const getBuilderState = memoizeWeakly((graph: Graph): BuilderState => ({
  inference: new GrowingInference(graph),
  lastNumbers: new Map(),
  moduleNames: new Set(),
}));

const isNameUsed = (graph: Graph, name: string): boolean =>
  graph.find(name) !== undefined || getBuilderState(graph).moduleNames.has(name);

/** `kind` and the lowest number that gives an unused name. */
function createDefaultName(graph: Graph, kind: string): string {
  const { lastNumbers } = getBuilderState(graph);
  let number = lastNumbers.get(kind) ?? 1;
  while (isNameUsed(graph, kind + number)) number++;
  lastNumbers.set(kind, number);
  return kind + number;
}

/** Adds the nodes and weights of one layer, as one module. */
export class Layer {
  /** The name, qualified by those of the enclosing blocks. */
  readonly name: string;
  /** The PyTorch class; the capitalized kind unless the layer sets it. */
  className: string;
  /** The name of the output tensor. */
  outputName: string;
  readonly #graph: Graph;
  readonly #givenClassName: string | undefined;

  /** Options outside `optionNames` are rejected, because ignoring one such as `ceil_mode` gives wrong shapes. */
  constructor(kind: string, x: Tensor, options: LayerOptions, optionNames: readonly string[] = []) {
    if (!x?.graph) throw createArgumentError(`layers.${kind}`, "x", "a Tensor", x);
    const { moduleName } = getBuilder(x.graph), prefix = moduleName && `${moduleName}.`;
    const givenName = options?.name;
    if (givenName !== undefined && (typeof givenName !== "string" || givenName === "")) {
      throw createArgumentError(`layers.${kind}`, "name", "a non-empty string", givenName);
    }
    this.#graph = x.graph;
    this.name = this.outputName = givenName ? prefix + givenName : createDefaultName(x.graph, prefix + kind);
    this.className = kind[0]!.toUpperCase() + kind.slice(1);
    if (isNameUsed(x.graph, this.name)) this.fail("the graph has that name already");
    if (typeof options !== "object" || !options) {
      this.fail(`its options must be an object, but are ${options}`);
    }
    this.#givenClassName = options.className;
    const knownOptions = [...COMMON_OPTIONS, ...optionNames];
    const unknownOption = Object.keys(options).find((key) => !knownOptions.includes(key));
    if (unknownOption !== undefined) {
      this.fail(`it has no option ${quote(unknownOption)}${suggestName(unknownOption, knownOptions)}`);
    }
  }

  /** The shape of `x`, whose rank must be at least `minRank`. Throws any upstream shape error. */
  getShape(x: Tensor, minRank: number): RankedShape {
    const { inference } = getBuilderState(this.#graph), shape = inference.getShape(x);
    if (isRanked(shape) && shape.rank >= minRank) return shape;
    const diagnostic = !shape.dims && inference.getFirstDiagnostic();
    if (diagnostic) throw new ShapeError(diagnostic);
    return this.fail(`its input must have at least ${minRank} axes, but is ${shape}`);
  }

  /** The dimensions of `getShape`. */
  getDims(x: Tensor, minRank: number): readonly Dim[] {
    return this.getShape(x, minRank).dims;
  }

  /** Parses the argument `label`, which must be at least 1, and declares its symbolic factors as at least 1. */
  readCount(label: string, value: DimLike): Dim {
    const count = dim(value);
    if ((count.value ?? 1) < 1) this.fail(`${label} must be at least 1, got ${count}`);
    for (const name of count.symbols) {
      const isFactor = unlessUndefined(() => count.substitute({ [name]: 0 }))?.value === 0;
      if (isFactor) this.#graph.symbols.hyperparameters.add(name);
    }
    return count;
  }

  /** `readCount` for an argument that has one value, or one for each of `axisCount` axes. */
  readCounts(label: string, values: PerAxis, axisCount: number): Dim[] {
    return this.expandPerAxis<DimLike>(label, values, axisCount).map((value) => this.readCount(label, value));
  }

  /** Runs `build`, whose layers and nodes become children of this module. */
  addChildren<T>(build: () => T, repeatCount?: Dim): T {
    getBuilderState(this.#graph).moduleNames.add(this.name);
    return this.#runInModule(build, repeatCount);
  }

  fail(detail: string): never {
    throw new InputError(detail, { context: `Cannot add the layer ${quote(this.name)}` });
  }

  expandPerAxis<Size = DimLike>(
    label: string,
    sizes: Size | readonly Size[],
    axisCount: number,
  ): readonly Size[] {
    if (!Array.isArray(sizes)) return new Array(axisCount).fill(sizes);
    return sizes.length === axisCount
      ? sizes
      : this.fail(`${label} has ${sizes.length} entries for ${axisCount} axes`);
  }

  addWeight(role: string, shape: readonly DimLike[]): Tensor {
    return this.#graph.weight(`${this.name}.${role}`, shape);
  }

  addConstant(values: readonly DimLike[], dtype: DType = "int64"): Tensor {
    const name = this.#graph.createUniqueName(`${this.name}.constant`);
    return this.#graph.constant(values, { name, dtype });
  }

  /** Adds an intermediate node. */
  addNode<A extends Attributes>(op: Op<A>, inputs: Inputs, attrs?: GivenAttributes<A>): Tensor {
    return this.#add(op, inputs, attrs)[0]!;
  }

  /** Adds the last node, whose output has the layer's name. */
  addOutputNode<A extends Attributes>(op: Op<A>, inputs: Inputs, attrs?: GivenAttributes<A>): Tensor {
    return this.#add(op, inputs, attrs, [this.outputName])[0]!;
  }

  /** Adds the last node, with outputs named `NAME`, `NAME:1` and so on. */
  addMultiOutputNode<A extends Attributes>(
    op: Op<A>,
    inputs: Inputs,
    attrs: GivenAttributes<A>,
    outputCount: number,
  ): Tensor[] {
    const names = Array.from({ length: outputCount }, (_, i) => i ? `${this.name}:${i}` : this.name);
    return [...this.#add(op, inputs, attrs, names)];
  }

  #add(op: Op, inputs: Inputs, attrs: object | undefined, outputs?: string[]): readonly Tensor[] {
    const name = this.#graph.createUniqueName(`${this.name}/${op.name}`);
    const add = () =>
      this.#graph.addNode(op, inputs, { ...attrs }, { name, outputs: outputs ?? [name] }).outputs;
    return getBuilder(this.#graph).moduleName === this.name ? add() : this.#runInModule(add);
  }

  #runInModule<T>(callback: () => T, repeatCount?: Dim): T {
    const module = { name: this.name, className: this.#givenClassName ?? this.className };
    return getBuilder(this.#graph).runInModule(repeatCount ? { ...module, repeatCount } : module, callback);
  }
}
