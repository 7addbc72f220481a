/** The nodes of an exported program's graph, or of a graph in an argument. */

import { quote } from "../../base/mod.ts";
import { getBuilder, Graph, type Node, type Tensor } from "../../graph/mod.ts";
import type { Op, Registry } from "../../rule/mod.ts";
import type { AtenSignature } from "../../schemas/aten.ts";
import { MAX_FOLDED, Shape, TensorInfo } from "../../shape/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import { asList, asObject, asString, type Json } from "../shared/json.ts";
import { checkNesting } from "../shared/limits.ts";
import { deferMetadata } from "./metadata.ts";
import {
  type Argument,
  decodeArgument,
  decodeItems,
  decodeTensorMeta,
  EmbeddedGraph,
  type Item,
  Literal,
  type TensorMeta,
  ValueName,
} from "./schema.ts";
import { StorageTracker } from "./storage_tracker.ts";

/** The state that all graphs of one program share. */
export interface ProgramContext {
  readonly registry: Registry;
  /** Receives the stored type of each computed tensor. */
  readonly storedTypes: Map<Tensor, TensorMeta>;
}

type AtenOp = Op & { readonly signature?: AtenSignature<Op> };
type NamedArguments = Map<string, Argument>;

/** The op that a node's `target` calls. All overloads of an ATen op are one op. */
function resolveTarget(registry: Registry, target: string): AtenOp {
  const [, namespace, name] = target.match(/^torch\.ops\.(\w+)\.(\w+)/) ?? [];
  if (namespace) return registry.resolve(namespace === "higher_order" ? "aten" : namespace, name!);
  const [, scalarFunction] = target.match(/^(?:_operator\.|math\.|builtins\.|torch\._?sym_)(\w+?)_?$/) ?? [];
  return scalarFunction && registry.find("aten", `sym_${scalarFunction}`) ||
    registry.resolve("python", target);
}

function readArguments(inputs: unknown, positional: readonly string[] | undefined): NamedArguments {
  const named: NamedArguments = new Map();
  asList(inputs).map(asObject).forEach(({ name, arg }, index) => {
    const key = positional?.[Math.min(index, positional.length - 1)] ??
      (asString(name) || `argument_${index}`);
    const argument = decodeArgument(arg);
    if (!named.has(key)) return void named.set(key, argument);
    const earlier = named.get(key), list = Array.isArray(earlier) ? earlier : [earlier];
    for (const item of [argument].flat()) list.push(item);
    named.set(key, list);
  });
  return named;
}

/** The operands of an op without a signature, such as a user's: its tensor arguments, in order. */
const listTensorArguments = (named: NamedArguments): string[][] =>
  [...named].flatMap(([name, value]) =>
    [value].flat().some((item) => item instanceof ValueName) ? [[name]] : []
  );

export class GraphReader {
  readonly graph: Graph;
  readonly #json: Json;
  readonly #program: ProgramContext;
  readonly #depth: number;
  readonly #isAutocast: boolean;
  readonly #storages = new StorageTracker();
  /** For a tensor that was overwritten, the tensor that has its current elements. */
  readonly #current = new Map<Tensor, Tensor>();

  constructor(graph: Graph, json: Json, program: ProgramContext, depth = 0, isAutocast = false) {
    checkNesting(depth, "subgraphs");
    if (!Array.isArray(json.nodes) || !Array.isArray(json.outputs)) {
      throw new DamagedError("a graph has no list of nodes or of outputs");
    }
    this.graph = graph;
    this.#json = json;
    this.#program = program;
    this.#depth = depth;
    this.#isAutocast = isAutocast;
  }

  /** Adds the nodes, and sets the outputs that `isOutput` accepts by index. The caller defines the inputs. */
  read(isOutput: (index: number) => boolean = () => true): void {
    for (const node of asList(this.#json.nodes)) this.#readNode(asObject(node));
    const outputs = decodeItems(asList(this.#json.outputs).filter((_, index) => isOutput(index)));
    getBuilder(this.graph).setOutputs(outputs.flatMap((item) => this.#getInput(item) ?? []));
  }

  /** Whether an inplace op overwrites `tensor`. */
  isOverwritten(tensor: Tensor): boolean {
    return this.#storages.findLaterWrite(tensor) !== undefined;
  }

  #getInput(item: Item): Tensor | undefined {
    const builder = getBuilder(this.graph);
    if (item instanceof Literal) {
      const { value, dtype } = item;
      const createInfo = (): TensorInfo =>
        value === undefined ? new TensorInfo(dtype, Shape.SCALAR) : TensorInfo.constant(value, dtype);
      return this.#getConstant(`${dtype}(${value ?? ""})`, createInfo);
    }
    if (!(item instanceof ValueName)) return undefined;
    const original = builder.getOrCreateTensor(item.name), tensor = this.#current.get(original) ?? original;
    const write = this.#storages.findLaterWrite(tensor);
    if (!write) return tensor;
    const updated = builder.getOrCreateTensor(this.graph.createUniqueName(`${item.name}_updated`));
    const op = this.#program.registry.resolve("aten", "read_after_write");
    const metadata = builder.nodes.at(-1)?.metadata;
    builder.append({ op, inputs: [tensor, write], outputs: [updated], metadata });
    this.#storages.addView(updated, tensor);
    this.#current.set(original, updated);
    return updated;
  }

  /** The constant that holds `argument`, if that is a short list of literal integers. */
  #getConstantVector(argument: Argument): Tensor | undefined {
    if (!Array.isArray(argument) || argument.length > MAX_FOLDED) return undefined;
    const values = argument.map((item) =>
      item instanceof Literal && item.dtype === "int64" ? item.value : undefined
    );
    if (!values.every((value) => value !== undefined)) return undefined;
    return this.#getConstant(`int64[${values.join()}]`, () => TensorInfo.constant(values, "int64"));
  }

  #getConstant(name: string, createInfo: () => TensorInfo): Tensor {
    const builder = getBuilder(this.graph);
    return builder.tensorsByName.get(name) ?? builder.define(name, createInfo());
  }

  #readSubgraph({ json }: EmbeddedGraph, isAutocast: boolean): GraphReader {
    const graph = new Graph(this.graph), builder = getBuilder(graph);
    const reader = new GraphReader(graph, asObject(json), this.#program, this.#depth + 1, isAutocast);
    for (const item of decodeItems(asObject(json).inputs)) {
      const name = item instanceof ValueName ? item.name : graph.createUniqueName("unused");
      builder.addInput(name, TensorInfo.UNKNOWN);
    }
    reader.read();
    return reader;
  }

  #readNode({ target, inputs: args, outputs: results, metadata }: Json): void {
    if (typeof target !== "string") throw new DamagedError("a node has no target");
    const builder = getBuilder(this.graph),
      op = resolveTarget(this.#program.registry, target),
      { signature } = op;
    const named = readArguments(args, signature?.positional);
    const inputs: (Tensor | undefined)[] = [],
      attrs: Record<string, unknown> = {},
      scalarInputs: number[] = [];
    for (const names of signature?.operands ?? listTensorArguments(named)) {
      const name = names.find((name) => named.has(name)) ?? names[0]!, items = [named.get(name)].flat();
      named.delete(name);
      if (Object.hasOwn(op.attrs, `${name}_count`)) attrs[`${name}_count`] = items.length;
      for (const item of items) {
        if (item instanceof Literal || item instanceof ValueName && item.isScalar) {
          scalarInputs.push(inputs.length);
        }
        inputs.push(this.#getInput(item));
      }
    }
    if (op.attrs.overload) attrs.overload = target.split(".").at(-1);
    if (scalarInputs.length > 0 && op.attrs.scalar_inputs) attrs.scalar_inputs = scalarInputs;

    const subgraphs: GraphReader[] = [], enabled = op.attrs.enabled && named.get("enabled");
    const toAttribute = (item: Item): unknown => {
      if (item instanceof ValueName) return { input: inputs.push(this.#getInput(item)) - 1 };
      if (item instanceof Literal) return item.value ?? NaN;
      if (!(item instanceof EmbeddedGraph)) return item;
      subgraphs.push(
        this.#readSubgraph(item, enabled instanceof Literal ? enabled.value === true : this.#isAutocast),
      );
      return subgraphs.at(-1)!.graph;
    };
    for (const [name, value] of named) {
      if (!Object.hasOwn(op.attrs, name)) continue;
      const shape = name === signature?.targetShape && this.#getConstantVector(value);
      if (shape) attrs[name] = { input: inputs.push(shape) - 1 };
      else attrs[name] = Array.isArray(value) ? value.map(toAttribute) : toAttribute(value);
    }

    const items = decodeItems(results);
    const outputs = items.map((item) => item instanceof ValueName ? this.#declareOutput(item) : undefined);
    const dtypes = this.#isAutocast && subgraphs.length === 0 &&
      outputs.map((output) => output && this.#program.storedTypes.get(output)?.dtype);
    const name = outputs.find(Boolean)?.name ?? op.name;
    if (subgraphs.length > 0) builder.registerSubgraphs(attrs);
    const typedOp = dtypes && signature ? signature.withFloatTypes(dtypes) : op;
    const parts = { name, op: typedOp, inputs, outputs, attrs, metadata: deferMetadata(metadata, name) };
    this.#trackStorages(builder.append(parts), signature, subgraphs);
  }

  #declareOutput({ name }: ValueName): Tensor {
    const builder = getBuilder(this.graph);
    if (builder.tensorsByName.has(name)) {
      throw new DamagedError(`${quote(name)} is defined twice, or after its use`);
    }
    const tensor = builder.getOrCreateTensor(name), meta = asObject(this.#json.tensor_values)[name];
    if (meta) this.#program.storedTypes.set(tensor, decodeTensorMeta(meta));
    return tensor;
  }

  #trackStorages(
    { inputs, outputs }: Node,
    signature: AtenSignature | undefined,
    subgraphs: GraphReader[],
  ): void {
    const [self] = inputs, results = outputs.filter((output) => output !== undefined);
    if (results.length === 0) return;
    for (const subgraph of subgraphs) {
      // A subgraph's inputs are the node's last inputs.
      subgraph.graph.inputs.forEach((input, index, { length }) => {
        const operand = inputs.at(index - length);
        if (operand && subgraph.isOverwritten(input)) this.#storages.addWrite(results[0]!, operand);
      });
    }
    if (!self || !signature?.isView && !signature?.isInplace) return;
    if (signature.isInplace) this.#storages.addWrite(results[0]!, self);
    for (const result of results) this.#storages.addView(result, self);
  }
}
