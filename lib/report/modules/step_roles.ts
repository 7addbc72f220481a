/** What each step of a flow does, derived from its op's hooks and its shapes. It never affects a shape. */

import { callOpHook, getStoredWeight, type Value } from "../../analysis/shared/inlined_graph.ts";
import { getArithmeticKind } from "../../analysis/shared/rerun.ts";
import { listIndices, memoizeUnbounded } from "../../base/mod.ts";
import { countTerms, Dim } from "../../dim/mod.ts";
import type { WindowAxis } from "../../rule/mod.ts";
import type { Shape } from "../../shape/mod.ts";
import { type Block, findBlocks } from "./blocks.ts";
import type { Flow, FlowStep } from "./flow.ts";

/** Padding of up to this many positions is a detail of the window that follows it. */
const MAX_MARGIN = 16;
const MAX_TERMS = 256;
/** A constant with no more elements than this, such as a resize's scales, is not a weight. */
const MAX_SETTING_ELEMENTS = 5;
/** The maximum number of steps between the two products of an attention. */
const MAX_SOFTMAX_STEPS = 16;
const isIndex = ({ info: { dtype } }: Value): boolean =>
  dtype === "bool" || dtype === "int32" || dtype === "int64";

export type StepRole =
  /** A sliding window with weights. */
  | "convolution"
  /** A sliding window without weights: a pooling or a resize. */
  | "window"
  /** A product with a weight matrix, over the last axes. */
  | "linear"
  | "embedding"
  /** Any other op with weights and multiply-accumulates, a loop, a branch or an unsupported op. */
  | "opaque"
  /** Multiply-accumulates without weights. */
  | "product"
  /** Parameters without multiply-accumulates: a bias, a scale or a normalization. */
  | "affine"
  /** No weights, and a new shape that matters: a concatenation, a reduction or a pixel shuffle. */
  | "resizing"
  /** A mean or a variance that is only broadcast back. */
  | "statistic"
  /** An activation, a reshape, or arithmetic on masks and indices. */
  | "minor";

const WEIGHTED_ROLES: readonly StepRole[] = ["convolution", "linear", "embedding", "opaque"];

export interface Attention {
  readonly heads: Dim | undefined;
  /** The length of the keys. */
  readonly positions?: Dim;
}

/** The product of `dims`, unless multiplying it out would be slow. */
export function multiplyDims(dims: readonly Dim[] | undefined): Dim | undefined {
  const terms = dims?.reduce((count, size) => count * (countTerms(size) + 1), 1) ?? Infinity;
  return terms > MAX_TERMS ? undefined : dims!.reduce((a, b) => a.mul(b), Dim.of(1));
}

const hasMargins = (before: Shape, after: Shape): boolean =>
  before.rank === after.rank && !!after.dims?.every((size, axis) => {
    const margin = size.sub(before.at(axis)!);
    return margin.value === 0 || margin.is(">=", 0) && margin.is("<=", MAX_MARGIN);
  });

export class StepRoles {
  readonly flow: Flow;
  readonly blocks: ReadonlyMap<FlowStep, Block>;
  readonly #roles: StepRole[] = [];
  readonly #attentions = new Map<FlowStep, Attention>();
  /** The weights of the steps so far. An exporter merges equal weights, so a later step may share one. */
  readonly #weights = new Set<Value>();
  /** The steps between the two products of an attention. */
  readonly #scoreSteps = new Set<FlowStep>();

  /** The values that derive from floats or weights, unlike masks and indices. */
  readonly #features = new Set<Value>();
  /** Equal for shapes that are permutations of each other. */
  readonly #formatSorted = memoizeUnbounded(({ dims }: Shape) => `${dims!.map(String).sort()}`);
  readonly #countElements = memoizeUnbounded(({ dims }: Shape) => multiplyDims(dims));

  constructor(flow: Flow) {
    this.flow = flow;

    const hasWeights = flow.steps.some(({ parameters }) => parameters.value !== 0);
    for (const input of flow.inputs) if (!hasWeights || !isIndex(input)) this.#features.add(input);
    for (const step of flow.steps) {
      const role = this.#findLayerRole(step);
      if (role) this.#roles[step.index] = role;
      for (const value of step.parameters.value === 0 ? [] : step.constants) {
        const shape = flow.getShape(value), count = this.#countElements(shape)?.value ?? 0;
        if (shape.rank && !isIndex(value) && count > MAX_SETTING_ELEMENTS) {
          this.#weights.add(getStoredWeight(value));
        }
      }
      if (!role && !step.reads.some((read) => this.#features.has(read))) continue;
      for (const value of step.writes) if (role || !hasWeights || !isIndex(value)) this.#features.add(value);
    }
    for (const step of flow.steps.toReversed()) this.#roles[step.index] ??= this.#findWeightlessRole(step);
    for (const step of flow.steps) {
      const attention = this.#findAttention(step);
      if (attention) this.#attentions.set(step, attention);
    }
    this.blocks = findBlocks(this, flow.steps.filter((step) => !this.#scoreSteps.has(step)));
  }

  get(step: FlowStep): StepRole {
    return this.#roles[step.index]!;
  }

  /** Whether `step` multiplies by weights or looks them up. */
  isWeighted(step: FlowStep): boolean {
    return WEIGHTED_ROLES.includes(this.get(step));
  }

  select(steps: readonly FlowStep[], ...roles: StepRole[]): FlowStep[] {
    return steps.filter((step) => roles.includes(this.get(step)));
  }

  selectWeighted(steps: readonly FlowStep[]): FlowStep[] {
    return steps.filter((step) => this.isWeighted(step));
  }

  hasRole(steps: readonly FlowStep[], role: StepRole): boolean {
    return steps.some((step) => this.get(step) === role);
  }

  hasAttention(steps: readonly FlowStep[]): boolean {
    return steps.some((step) => this.#attentions.has(step));
  }

  /** Whether `step` has weights to multiply by, a window or multiply-accumulates. */
  isLayer(step: FlowStep): boolean {
    return this.isWeighted(step) || this.get(step) === "window" || this.get(step) === "product";
  }

  isResidualSum(step: FlowStep): boolean {
    const block = this.blocks.get(step);
    return block?.kind === "residual" && block.steps.at(-1) === step;
  }

  isFeature(value: Value): boolean {
    return this.#features.has(value);
  }

  /** Defined for a fused attention, and for the product of the queries and the keys. */
  getAttention(step: FlowStep): Attention | undefined {
    return this.#attentions.get(step);
  }

  /** The multiply-accumulates of one copy of `step`, even in a repeated block. */
  computeOwnMacs(step: FlowStep): Dim | undefined {
    return callOpHook(this.flow.inference, step, step.node.op.cost);
  }

  readonly getWindow: (step: FlowStep) => readonly WindowAxis[] | undefined = memoizeUnbounded((step) =>
    callOpHook(this.flow.inference, step, step.node.op.window)
  );

  /** The constant of `step` that has the highest rank, if that is at least 2. */
  getWeightShape({ constants }: FlowStep): Shape | undefined {
    if (constants.length === 0) return undefined;
    const shapes = constants.map((value) => this.flow.getShape(value));
    return shapes.filter(({ rank = 0 }) => rank >= 2).sort((a, b) => b.rank! - a.rank!)[0];
  }

  /** The input and output features of a step that maps its last axes, if its cost is their product. */
  readonly getLinearFeatures: (step: FlowStep) => [input: Dim, output: Dim] | undefined = memoizeUnbounded(
    (step) => {
      const [from, to] = [step.reads[0], step.writes[0]].map((x) => x?.info.shape.dims);
      const macs = this.computeOwnMacs(step);
      if (!from || !to || !macs) return undefined;
      const matches = (count: number): boolean => !!multiplyDims([...from, ...to.slice(count)])?.equals(macs);
      const batchRank = listIndices(Math.min(from.length, to.length)).findLast(matches);
      if (batchRank === undefined) return undefined;
      const [input, output] = [multiplyDims(from.slice(batchRank)), multiplyDims(to.slice(batchRank))];
      return input && output && [input, output];
    },
  );

  /** The rows and columns of the table, if `step` looks indices up in one. */
  getEmbeddingFeatures(step: FlowStep): readonly Dim[] | undefined {
    const { reads, parameters } = step;
    if (!reads.every(isIndex) || reads.length === 0 && parameters.value === 0) return undefined;
    const output = this.flow.getShape(step.writes[0]!),
      width = output.dims?.at(-1),
      weight = this.getWeightShape(step);
    if (!width) return undefined;
    if (step.node.op.parameters) return parameters.value ? [parameters.floorDiv(width), width] : undefined;
    return weight?.rank === 2 && width.equals(weight.at(1)!) && !output.structurallyEquals(weight)
      ? weight.dims
      : undefined;
  }

  isAddition({ node }: FlowStep): boolean {
    return getArithmeticKind(node) === "sum";
  }

  #findLayerRole(step: FlowStep): StepRole | undefined {
    const { node: { op }, parameters, reads } = step, weight = this.getWeightShape(step);
    if (op.window) return op.cost ? "convolution" : "window";
    if (op.cost && !weight && !op.parameters) {
      return reads.some((read) => this.#features.has(read)) ? "product" : undefined;
    }
    // An outer product of positions and frequencies, as in a rotary embedding.
    const isTable = weight?.dims?.at(-1)?.value === 1 && !reads.some((read) => this.#features.has(read));
    if (op.cost && !isTable) {
      if (op.heads && parameters.value === 0) return "product";
      return !op.heads && reads.length === 1 && this.getLinearFeatures(step) ? "linear" : "opaque";
    }
    if (
      !op.infer ||
      op.controlFlow && (step.macs.value !== 0 || (parameters.value ?? Infinity) > MAX_SETTING_ELEMENTS)
    ) return "opaque";
    if (op.controlFlow) return undefined;
    if (this.getEmbeddingFeatures(step)) return "embedding";
    const sharesWeights = op.parameters
      ? (callOpHook(this.flow.inference, step, op.parameters)?.value ?? 0) > 0
      : step.constants.some((value) => this.#weights.has(getStoredWeight(value)));
    return parameters.value !== 0 || sharesWeights ? "affine" : undefined;
  }

  /** Requires the roles of the consumers of `step`. */
  #findWeightlessRole(step: FlowStep): StepRole {
    const { flow } = this, result = flow.getResult([step]), consumers = flow.getConsumers(result);
    if (!this.#features.has(result)) return "minor";
    const before = flow.getShape(step.reads[0]!), after = flow.getShape(result);
    const isBroadcastBy = (consumer: FlowStep): boolean =>
      this.get(consumer) === "statistic" ||
      !consumer.node.op.cost && !consumer.node.op.window && !flow.hasSameShape(consumer.writes[0]!, result) &&
        !flow.changesShape([consumer]);
    const mayBroadcast = !flow.isOutput(result) && after.dims?.some(({ value }) => value === 1);
    if (mayBroadcast && consumers.length > 0 && consumers.every(isBroadcastBy)) return "statistic";
    if (!flow.changesShape([step]) || !after.dims) return "minor";
    if (consumers.length === 1 && consumers[0]!.node.op.window && step.reads.length === 1) {
      if (hasMargins(before, after)) return "minor";
    }
    if (!this.#countElements(before)?.equals(this.#countElements(after) ?? -1)) return "resizing";

    const isShuffle = after.dims.length >= 4 && before.rank === after.rank &&
      this.#formatSorted(before) !== this.#formatSorted(after);
    return isShuffle ? "resizing" : "minor";
  }

  #findAttention(step: FlowStep): Attention | undefined {
    const { flow } = this, { heads } = step.node.op;
    if (heads) return { heads: callOpHook(flow.inference, step, heads) };
    if (this.get(step) !== "product" || step.reads.length < 2) return undefined;
    // The scores keep their last dimension through a softmax, up to the product with the values.
    const { dims } = flow.getShape(step.writes[0]!), positions = dims?.at(-1), reached = new Set([step]);
    for (const current of reached) {
      if (!positions || reached.size > MAX_SOFTMAX_STEPS) return undefined;
      for (const consumer of flow.getConsumers(current.writes[0]!)) {
        if (this.get(consumer) === "product" && current !== step) {
          for (const each of reached) this.#scoreSteps.add(each);
          return { heads: dims!.length === 4 ? dims![1] : undefined, positions };
        }
        const keepsLength = flow.getShape(consumer.writes[0]!).dims?.at(-1)?.equals(positions);
        if (keepsLength && !consumer.node.op.cost) reached.add(consumer);
      }
    }
  }
}
