/** Adds nodes to one graph, each after those that it reads from, whatever their order in the file. */

import { quote } from "../../base/mod.ts";
import { getBuilder, type Graph, type GraphBuilder, type Tensor } from "../../graph/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";
import { declareType, toStoredDims } from "../shared/declared_types.ts";
import { createReadError } from "../shared/errors.ts";
import { stripDefaultPort } from "../shared/port_alias.ts";
import { getNodeName, type NodeDef } from "./definitions.ts";
import { countOutputs, type OpResolver } from "./op_resolver.ts";
import { getFirstOutputIndex } from "./output_arguments.ts";
import { liftLoops } from "./v1_loops.ts";

/** The traversal state of a node. */
interface Slot {
  readonly node: NodeDef;
  /** Where each of its inputs comes from, once it is visited. */
  sources: (Slot | undefined)[] | undefined;
  /** How many of its inputs and controls have been followed. */
  followed: number;
  outputs: Tensor[] | undefined;
  /** Its op does not say how many outputs it has, so it gets as many as are read. */
  hasVariadicOutputs: boolean;
  isConsumed: boolean;
}

const createSlot = (node: NodeDef): Slot => (
  { node, sources: undefined, followed: 0, outputs: undefined, hasVariadicOutputs: false, isConsumed: false }
);

/** The builder of the top graph or of one function's. */
export class Wiring {
  /** The nodes that became inputs, which are still to be given their shapes. */
  readonly placeholders = new Map<Tensor, NodeDef>();
  readonly #builder: GraphBuilder;
  readonly #resolver: OpResolver;
  readonly #isInput: (node: NodeDef) => boolean;
  readonly #slots = new Map<string, Slot>();
  /** Tensors that are supplied from outside, by the references that mean them. */
  readonly #fed = new Map<string, Tensor>();

  constructor(
    graph: Graph,
    nodes: readonly NodeDef[],
    resolver: OpResolver,
    isInput: (node: NodeDef) => boolean = () => false,
  ) {
    this.#builder = getBuilder(graph);
    this.#resolver = resolver;
    this.#isInput = isInput;
    for (const node of liftLoops(nodes)) {
      const { size } = this.#slots;
      if (this.#slots.set(node.name, createSlot(node)).size > size) continue;
      throw createReadError(`two of its nodes are named ${quote(node.name)}`);
    }
  }

  findNode(reference: string): NodeDef | undefined {
    return this.#slots.get(getNodeName(reference))?.node;
  }

  /** Makes `reference` resolve to `tensor`. */
  feed(reference: string, tensor: Tensor): void {
    const name = stripDefaultPort(reference);
    this.#fed.set(name, tensor).set(`${name}:0`, tensor);
  }

  /** Adds the nodes that `reference` depends on, and returns its tensor. */
  addTensor(reference: string): Tensor {
    const source = this.#findProducer(reference);
    if (source) this.#visit(source);
    return this.#resolveTensor(reference, source);
  }

  /** Adds a node, and its dependencies. */
  addNode(name: string): void {
    const slot = this.#slots.get(name);
    if (slot) this.#visit(slot);
  }

  /** Adds every node, and returns the outputs of those that none reads. */
  addAllNodes(): Tensor[] {
    for (const slot of this.#slots.values()) this.#visit(slot);
    const unconsumed: Tensor[] = [];
    for (const { node, outputs, isConsumed } of this.#slots.values()) {
      if (isConsumed || node.op === "Const" || this.#isInput(node)) continue;
      for (const output of outputs!) unconsumed.push(output);
    }
    return unconsumed;
  }

  #findProducer(reference: string): Slot | undefined {
    return this.#fed.size > 0 && this.#fed.has(reference)
      ? undefined
      : this.#slots.get(getNodeName(reference));
  }

  /** Depth first, on a stack of its own, since graphs are deeper than the call stack. */
  #visit(root: Slot): void {
    if (root.sources) return;
    const stack = [root];
    for (let slot; (slot = stack.at(-1));) {
      const { inputs, controls } = slot.node, index = slot.followed++;
      const sources = slot.sources ??= inputs.map((input) => this.#findProducer(input));
      if (index === inputs.length + controls.length) this.#add(stack.pop()!);
      else {
        const source = index < inputs.length
          ? sources[index]
          : this.#findProducer(controls[index - inputs.length]!);
        if (source && !source.sources) stack.push(source);
      }
    }
  }

  #add(slot: Slot): void {
    const builder = this.#builder, { node, sources } = slot, { name } = node;
    const inputs = node.inputs.map((input, i) => this.#resolveTensor(input, sources![i]));
    if (inputs.length === 0 && node.controls.length > 0) inputs.push(...this.#getPivots(node));
    const value = node.op === "Const" && inputs.length === 0 ? node.attribute("value") : undefined;
    if (value instanceof TensorInfo) {
      slot.outputs = [builder.define(`${name}:0`, value)];
    } else if (this.#isInput(node)) {
      slot.outputs = [builder.getOrCreateTensor(`${name}:0`)];
      this.placeholders.set(slot.outputs[0]!, node);
    } else {
      const operation = this.#resolver.resolve(node), count = countOutputs(operation);
      const outputs: Tensor[] = slot.outputs = [], declared = node.attribute("_output_shapes");
      const shapes: readonly unknown[] = Array.isArray(declared) ? declared : [];
      slot.hasVariadicOutputs = count === undefined;
      this.#growOutputs(slot, count ?? (shapes.length || 1));
      builder.registerSubgraphs(operation.attrs);
      const opset = this.#resolver.model.producer;
      builder.append({ name, op: operation.op, attrs: operation.attrs, inputs, outputs, opset });
      for (let i = 0; i < Math.min(shapes.length, outputs.length); i++) {
        if (Array.isArray(shapes[i])) declareType(outputs[i]!, undefined, toStoredDims(shapes[i]));
      }
    }
  }

  /** In a branch of a v1 `cond`, a node with no input waits for a copy of the Switch, whose guard it shares. */
  #getPivots(node: NodeDef): Tensor[] {
    return node.controls.flatMap((name) => {
      const control = this.#slots.get(name);
      const isPivot = control?.node.op === "Identity" && control.sources?.[0]?.node.op === "Switch";
      return isPivot ? [this.#resolveTensor(name, control)] : [];
    });
  }

  #growOutputs({ node, outputs }: Slot, count: number): void {
    this.#resolver.checkOutputCount(count, outputs!.length);
    while (outputs!.length < count) {
      outputs!.push(this.#builder.getOrCreateTensor(`${node.name}:${outputs!.length}`));
    }
  }

  /** A missing or cyclic `reference` gets an undefined tensor, which graph validation reports. */
  #resolveTensor(reference: string, source: Slot | undefined): Tensor {
    if (!source) return this.#fed.get(reference) ?? this.#builder.getOrCreateTensor(reference);
    const { node, outputs } = source, outputIndex = this.#getOutputIndex(reference, source);
    source.isConsumed = true;
    if (outputIndex === undefined) {
      return this.#builder.define(reference, TensorInfo.UNKNOWN);
    }
    if (source.hasVariadicOutputs && outputIndex >= outputs!.length) {
      this.#growOutputs(source, outputIndex + 1);
    }
    return outputs?.[outputIndex] ??
      this.#builder.getOrCreateTensor(outputIndex >= 0 ? `${node.name}:${outputIndex}` : reference);
  }

  /** Which of a node's outputs a reference means: NaN if it is malformed, undefined if the order is unknown. */
  #getOutputIndex(reference: string, { node, outputs }: Slot): number | undefined {
    if (reference.length === node.name.length) return 0;
    const start = node.name.length + 1, last = reference.lastIndexOf(":");
    const index = Number(reference.slice(last + 1));
    if (!Number.isInteger(index)) return NaN;
    if (last < start) return index;
    const all = this.#resolver.getOutputArguments(node);
    if (all && all.length > 1) return getFirstOutputIndex(reference.slice(start, last), all, node) + index;
    if (all || !outputs || outputs.length <= 1) return index;
    this.#resolver.warnings.add(
      `The file does not say in which order the outputs of ${
        quote(node.op)
      } come, so in a function they are unknown`,
    );
  }
}
