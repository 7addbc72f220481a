/** Finds conventional names for unnamed input axes, from the first layer that consumes each input. */

import { unlessFailed } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";
import { getBuilder, getSubgraphs, type Graph, type Node, type Tensor } from "../../graph/mod.ts";
import { type RuleResult, runNode } from "../../infer/mod.ts";
import { type Element, isInteger, Shape, TensorInfo } from "../../shape/mod.ts";
import type { AxisNames, DeclaredInput } from "./input_shapes.ts";

/** The number of shape functions that one search may run. */
const MAX_PROBED_NODES = 300;
/** The complexity of a product of three axes and a number, which a later Reshape may split again. */
const MAX_COMPLEXITY = 4;

/** The names of the axes of a window, by its number of axes. */
const SPATIAL_NAMES: Readonly<Record<number, AxisNames>> = { 1: ["T"], 2: ["H", "W"], 3: ["D", "H", "W"] };

/** A dynamic axis of an input. */
interface InputAxis {
  readonly inputIndex: number;
  readonly axis: number;
  readonly rank: number;
}

/** The name of the axis that each dimension derives from. */
type Roles = readonly (readonly [dimension: Dim | undefined, name: string])[];

type LazyInfo = () => TensorInfo;

/** An input of a higher rank can get names only from a window. */
const MAX_SEQUENCE_RANK = 3;

/** Whether `graph` or a subgraph of it has a convolution or a pooling. Functions may share a body. */
function hasWindowOp(graph: Graph): boolean {
  const graphs = new Set([graph]);
  for (const current of graphs) {
    const { nodes, subgraphs } = getBuilder(current);
    if (nodes.some((node) => node?.op.window)) return true;
    for (const subgraph of subgraphs ?? []) graphs.add(subgraph);
  }
  return false;
}

/** Runs shape functions one node at a time, so it needs no knowledge of any format's ops. */
class LayoutSearch {
  readonly names: (string | undefined)[][];
  readonly infos: TensorInfo[];
  readonly #axesBySymbol = new Map<string, InputAxis>();
  /** The indices of the inputs that have a dynamic axis and no names yet. */
  readonly #pendingInputs = new Set<number>();
  #remainingNodes = MAX_PROBED_NODES;
  readonly #abbreviations = new Map<Dim, Dim>();
  /** A long formula in several axes has no name, and proofs about it are slow, so a symbol replaces it. */
  readonly #abbreviate = (dimension: Dim): Dim =>
    dimension.symbols.length > 1 && dimension.complexity > MAX_COMPLEXITY
      ? this.#abbreviations.getOrInsert(dimension, Dim.symbol(`mixed_${this.#abbreviations.size}`))
      : dimension;

  constructor(inputs: readonly DeclaredInput[], maxRank: number) {
    this.names = inputs.map(() => []);
    this.infos = inputs.map(({ dims, dtype }, inputIndex) => {
      const probeDims = dims?.map((size, axis) => {
        if (size !== null && typeof size !== "string") return Dim.of(size);
        const symbol = `probe_${inputIndex}_${axis}`;
        this.#axesBySymbol.set(symbol, { inputIndex, axis, rank: dims.length });
        if (size === null && dims.length <= maxRank) this.#pendingInputs.add(inputIndex);
        return Dim.symbol(symbol);
      });
      return new TensorInfo(dtype, new Shape(probeDims));
    });
  }

  /** Visits the nodes of `graph` that read an axis of a pending input, and those of the functions that it calls. */
  visit(graph: Graph, sources: ReadonlyMap<Tensor, LazyInfo>, visitedTensors: Set<Tensor | undefined>): void {
    const { nodes, sourceInfos } = getBuilder(graph);
    const producers = new Map<Tensor | undefined, Node>(), results = new Map<Node, RuleResult | undefined>();
    const getInputs = (node: Node): (TensorInfo | undefined)[] =>
      node.inputs.map((tensor) => tensor && getInfo(tensor));
    const getResult = (node: Node): RuleResult | undefined => {
      if (results.has(node)) return results.get(node);
      results.set(node, undefined);
      const canRun = node.op.infer && getSubgraphs(node.attrs).length === 0 && this.#remainingNodes-- > 0;
      return canRun ? results.set(node, runNode(node, getInputs(node))).get(node) : undefined;
    };
    const getInfo = (tensor: Tensor): TensorInfo => {
      const producer = producers.get(tensor);
      if (producer) {
        const info = getResult(producer)?.outputs[producer.outputs.indexOf(tensor)] ?? TensorInfo.UNKNOWN;
        return info.reshaped(info.shape.map(this.#abbreviate));
      }
      return sources.get(tensor)?.() ?? (tensor.graph === graph ? sourceInfos[tensor.id] : undefined) ??
        TensorInfo.UNKNOWN;
    };
    const isRelevant = (tensor: Tensor | undefined): boolean =>
      visitedTensors.has(tensor) && this.#hasPendingAxis(getInfo(tensor!));

    for (const node of nodes) {
      if (this.#pendingInputs.size === 0 || this.#remainingNodes <= 0) return;
      if (!node) continue;
      for (const tensor of node.outputs) producers.set(tensor, node);
      if (!node.inputs.some(isRelevant)) continue;
      for (const tensor of node.outputs) if (tensor) visitedTensors.add(tensor);

      const subgraphs = getSubgraphs(node.attrs), [body] = subgraphs;
      if (node.op.controlFlow === "loop") this.#nameLoopAxes(getInputs(node));
      else if (subgraphs.length === 1 && !node.op.controlFlow && body!.inputs.length === node.inputs.length) {
        this.#remainingNodes--;
        this.visit(
          body!,
          new Map(body!.inputs.map((input, i) => [input, () => getInfo(node.inputs[i] ?? input)])),
          new Set(body!.inputs.filter((_, i) => visitedTensors.has(node.inputs[i]))),
        );
      } else if (getResult(node)) this.#nameLayerAxes(node, getResult(node)!);
    }
  }

  /** Whether a dimension or an element of `info` is a function of one axis of a pending input. */
  #hasPendingAxis({ shape, values = [], details: { contents, variants } }: TensorInfo): boolean {
    const isPending = (element: Element): boolean =>
      element instanceof Dim
        ? this.#pendingInputs.has(this.#findAxis(element)?.inputIndex ?? -1)
        : typeof element === "object";
    return !!contents || !!variants || !!shape.dims?.some(isPending) || values.some(isPending);
  }

  /** The input axis that `dimension` is a function of, if there is exactly one. */
  #findAxis(dimension: Dim | undefined): InputAxis | undefined {
    return dimension?.symbols.length === 1 ? this.#axesBySymbol.get(dimension.symbols[0]!) : undefined;
  }

  /** Applies `roles` to pending inputs. Only axis 0 can be the batch. */
  #assignNames(roles: Roles): void {
    const namedInputs = roles.flatMap(([dimension, name]) => {
      const found = this.#findAxis(dimension);
      if (!found || !this.#pendingInputs.has(found.inputIndex) || name === "N" && found.axis > 0) return [];
      const names = this.names[found.inputIndex]!;
      if (!names.includes(name)) names[found.axis] ??= name;
      return found.inputIndex;
    });
    for (const inputIndex of namedInputs) this.#pendingInputs.delete(inputIndex);
  }

  /** A recurrent layer transposes `[N, T, C]`, and loops over the leading axis of the result. */
  #nameLoopAxes(operands: readonly (TensorInfo | undefined)[]): void {
    for (const operand of operands) {
      const { contents } = operand?.details ?? {};
      const dims = contents ? [contents.length, ...contents.common.shape.dims ?? []] : operand?.shape.dims;
      const steps = this.#findAxis(dims?.[0]);
      if (dims?.length === 3 && steps?.axis === 1 && steps.rank <= MAX_SEQUENCE_RANK) {
        this.#assignNames([[dims[0], "T"], [dims[1], "N"]]);
      }
    }
  }

  #nameLayerAxes({ op }: Node, { inference, outputs: [output] }: RuleResult): void {
    const [c, attrs] = inference.createContext(inference.graph.nodes[0]!);
    const windows = op.window?.(c, attrs), { dims } = c.inputs[windows?.[0]?.input ?? 0]?.shape ?? {};
    if (windows) {
      const names = SPATIAL_NAMES[windows.length];
      if (!names || dims?.length !== windows.length + 2) return;
      const spatial = windows.map(({ axis }) => dims[axis]),
        found = spatial.flatMap((x) => this.#findAxis(x) ?? []);
      // A 1-D convolution is often a 2-D one with an inserted axis.
      const isSequence = found.length === 1 && found[0]!.rank <= MAX_SEQUENCE_RANK;
      const channels = dims.find((_, axis) => axis > 0 && windows.every((window) => window.axis !== axis));
      return this.#assignNames([
        ...spatial.map((dimension, i) => [dimension, isSequence ? "T" : names[i]!] as const),
        [dims[0], "N"],
        [channels, "C"],
      ]);
    }
    const operands = c.inputs.filter((info) => info !== undefined);
    if (!operands.some(({ shape }) => shape.rank === 2 && shape.toNumbers())) return;
    // A product with constant weights maps the last axis; an embedding lookup appends one to its indices.
    const indices = operands.find(({ dtype, shape }) =>
      isInteger(dtype) && shape.rank === 2 && output?.shape.rank === 3 && !shape.toNumbers()
    );
    const leading = op.cost ? dims?.slice(0, -1) : operands.length <= 3 ? indices?.shape.dims : undefined;
    const isUnchanged = leading?.every((dimension, axis) => {
      const found = this.#findAxis(dimension);
      return dimension.isConstant ||
        dimension.name !== undefined && found?.axis === axis && found.rank <= leading.length + 1;
    });
    if (isUnchanged && leading!.length <= 2) this.#assignNames([[leading![0], "N"], [leading![1], "T"]]);
  }
}

/** The axis names that the name and the declared shape of a transformer's input determine. */
function getTransformerAxisNames({ name, dims = [] }: DeclaredInput): AxisNames {
  if (dims.length === 2 && /(input|position|token_type)_ids(:0)?$/.test(name)) return ["N", "T"];
  if (dims.length === 2 && /attention_mask(:0)?$/.test(name)) return ["N", "S"];
  const isCache = /past_(key|value)|(^|[^a-z])(kv|k|v|key|value)_cache/.test(name) &&
    !/encoder|cross/.test(name);
  const dynamicAxes = [1, 2, 3].filter((axis) => dims[axis] === null || typeof dims[axis] === "string");
  // A cache is `[N, heads, P, features]` in some order, and only its length can vary.
  return isCache && dims.length === 4 && dynamicAxes.length === 1
    ? dims.map((_, axis) => axis === 0 ? "N" : axis === dynamicAxes[0] ? "P" : undefined)
    : [];
}

/**
 * For each of `inputs`, the conventional names of the axes whose role a convolution, a pooling, an embedding, a dense
 * layer or a recurrent loop determines. The nodes of `graph` must have been added, in topological order.
 */
export function findAxisNames(graph: Graph, inputs: readonly DeclaredInput[]): AxisNames[] {
  const search = new LayoutSearch(inputs, hasWindowOp(graph) ? Infinity : MAX_SEQUENCE_RANK),
    tensors = inputs.map(({ name }) => getBuilder(graph).getOrCreateTensor(name));
  const sources = new Map(tensors.map((tensor, i) => [tensor, () => search.infos[i]!]));
  // Inference reports an invalid node, with its name.
  unlessFailed(() => search.visit(graph, sources, new Set(tensors)));
  return search.names.map((names, i) => {
    const implied = getTransformerAxisNames(inputs[i]!);
    return implied.length > 0 ? implied.map((name, axis) => names[axis] ?? name) : names;
  });
}
