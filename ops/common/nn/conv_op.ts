/** Convolutions of any framework: the shape function, the cost and the window from one description. */

import {
  type Attributes,
  type AttributeValues,
  defineOp,
  type Dim,
  type DimLocation,
  divisible,
  type InferenceContext,
  type Op,
  type OpDefinition,
  Shape,
  type WindowAxis,
} from "../../../lib/rule/mod.ts";
import type { DataLayout } from "./data_layout.ts";
import { mergeChannelVectors, type NamedShapes } from "./normalization.ts";
import { computeOutputSize, computeTransposedOutputSize, getWindowAxes, ONE, type Window } from "./window.ts";
import { requireAtLeast } from "../shape/constraints.ts";

/** For each order of the weights' axes, the axes of the `O`utput and `I`nput channels. `*` is the kernel. */
const WEIGHT_AXES = {
  "OI*": { output: 0, input: 1, kernel: [2] },
  "IO*": { output: 1, input: 0, kernel: [2] },
  "O*I": { output: 0, input: -1, kernel: [1, -1] },
  "I*O": { output: -1, input: 0, kernel: [1, -1] },
  "*IO": { output: -1, input: -2, kernel: [0, -2] },
  "*OI": { output: -2, input: -1, kernel: [0, -2] },
} as const;

export type WeightLayout = keyof typeof WEIGHT_AXES;

/** One node's operands and parameters. An op without a weight operand makes `weights` from its attributes. */
export interface ConvOperands {
  readonly input: Shape;
  /** `I` is per group and `O` is the total; the reverse in a transposed convolution. */
  readonly weights: Shape;
  readonly bias?: Shape;
  /** Replaces `bias` in an op that may fuse a normalization: its vectors with one element for each output channel. */
  readonly channelVectors?: NamedShapes;
  readonly layout: DataLayout;
  readonly weightLayout: WeightLayout;
  /** Undefined if nothing determines it; the output's rank is then unknown. */
  readonly spatialRank: number | undefined;
  /**
   * 1 by default. `"inferred"` is the input channels divided by `I`. With `"depthwise"`, each channel is
   * a group, `I` is the total and `O` is the multiplier.
   */
  readonly groups?: Dim | "inferred" | "depthwise";
  readonly isTransposed?: boolean;
  /** The window on each spatial axis, given the kernel dimensions of `weights`. */
  readWindows(kernel: readonly Dim[]): readonly Window[];
  /** Replaces the default formula for the output dimension on spatial axis `index`. */
  computeSpatialDim?(input: Dim, window: Window, index: number): Dim;
}

/** Checks the input `channels` against `weights` and the groups, and returns the output channels. */
function computeOutputChannels(
  c: InferenceContext,
  { layout, weightLayout, spatialRank, groups = ONE, isTransposed, input, weights: operand }: ConvOperands,
  channels: Dim,
  weights: readonly Dim[],
): Dim {
  const axes = WEIGHT_AXES[weightLayout],
    inputs = weights.at(axes.input)!,
    outputs = weights.at(axes.output)!;
  const formatReason = (relation: string, suffix = ""): string =>
    `input channels must ${relation} weights axis ${c.axis(axes.input, weights)}${suffix}`;
  const locateChannels = (): DimLocation => ({
    operand: input,
    axis: c.axis(layout.channelAxis, layout.batchRank + 1 + spatialRank!),
  });
  const locateWeights = (axis: number): DimLocation => ({ operand, axis: c.axis(axis, weights) });
  const mergeChannels = (expected: Dim, suffix?: string): Dim =>
    expected === channels
      ? channels
      : c.merge(expected, channels, formatReason("equal", suffix), locateChannels());
  if (groups === "depthwise") return c.selectRepresentative(channels, mergeChannels(inputs)).mul(outputs);
  if (groups === "inferred") {
    if (channels.structurallyEquals(inputs)) return outputs;
    requireAtLeast(c, inputs, 1, "the weights must read a channel", locateWeights(axes.input));
    groups = c.divide(channels, inputs, formatReason("be a multiple of"), locateChannels());
    requireAtLeast(c, groups, 1, "input channels must be at least 1", locateChannels());
  } else if (groups.value === 1) {
    mergeChannels(inputs);
    return outputs;
  } else if (isTransposed) {
    const reason = "input channels must be a multiple of the groups";
    c.divide(mergeChannels(inputs), groups, reason, locateWeights(axes.input));
    return outputs.mul(groups);
  } else mergeChannels(inputs.mul(groups), " * groups");
  c.require(divisible(outputs, groups), "output channels must be a multiple of the groups", {
    ...locateWeights(axes.output),
    actual: outputs,
    relation: "a multiple of",
    expected: groups,
  });
  return outputs;
}

/** The windows of a convolution; undefined if the rank of its weights is unknown. */
export const readConvWindows = (
  { weights, weightLayout, readWindows }: ConvOperands,
): readonly Window[] | undefined =>
  weights.dims && readWindows(weights.dims.slice(...WEIGHT_AXES[weightLayout].kernel as readonly number[]));

/** Checks the operands of a convolution, and returns its output shape. */
export function computeConvShape(c: InferenceContext, operands: ConvOperands): Shape {
  const { layout, spatialRank, isTransposed, bias, channelVectors = { bias }, computeSpatialDim } = operands;
  if (spatialRank === undefined) return Shape.UNKNOWN;
  const input = layout.split(c, operands.input, spatialRank), { batch } = input;
  const weights = c.withRank(operands.weights, spatialRank + 2);
  const windows = readConvWindows(weights === operands.weights ? operands : { ...operands, weights })!;
  const channels = computeOutputChannels(c, operands, input.channels, weights.dims);
  const spatial = input.spatial.map((dim, i) =>
    computeSpatialDim?.(dim, windows[i]!, i) ??
      (isTransposed
        ? computeTransposedOutputSize(c, dim, windows[i]!, undefined, layout.firstSpatialAxis + i)
        : computeOutputSize(c, dim, windows[i]!, layout.firstSpatialAxis + i, operands.input))
  );
  return layout.join(c, { batch, channels: mergeChannelVectors(c, channels, channelVectors), spatial });
}

/** The multiply-accumulates of applying all the weights at each position of `featureMap`. */
export function computeConvCost(
  c: InferenceContext,
  layout: DataLayout,
  featureMap: Shape,
  weights: Shape,
): Dim | undefined {
  if (!featureMap.dims || !weights.dims) return undefined;
  const { batch, spatial } = layout.split(c, featureMap, weights.dims.length - 2);
  return c.numElements([...batch, ...spatial, ...weights.dims]);
}

/** The `window` of a convolution op. */
export function getConvWindowAxes(operands: ConvOperands): WindowAxis[] | undefined {
  const windows = readConvWindows(operands);
  return windows && getWindowAxes(windows, operands.layout.firstSpatialAxis, operands.isTransposed);
}

/** An op definition whose hooks default to what `readOperands` implies. */
export interface WindowOpDefinition<A extends Attributes, Operands>
  extends Pick<OpDefinition<A>, "name" | "attrs">, Partial<Omit<Op<NoInfer<A>>, "name" | "attrs">> {
  /** Maps the node's inputs and attributes to named operands. Every hook calls it. */
  readOperands(c: InferenceContext, attrs: AttributeValues<NoInfer<A>>): Operands;
  /** Sets the outputs and checks further inputs. By default output 0 gets `shape` and input 0's type. */
  setOutputs?(c: InferenceContext, shape: Shape, attrs: AttributeValues<NoInfer<A>>): void;
}

/** Defines a convolution. An `infer`, `cost` or `window` in `definition` replaces the derived one. */
export function defineConvOp<A extends Attributes>(definition: WindowOpDefinition<A, ConvOperands>): Op<A> {
  const { readOperands, setOutputs = (c, shape) => c.setOutput(0, shape) } = definition;
  return defineOp<A>({
    infer: (c, attrs) => setOutputs(c, computeConvShape(c, readOperands(c, attrs)), attrs),
    cost(c, attrs) {
      const { layout, input, weights, isTransposed } = readOperands(c, attrs);
      return computeConvCost(c, layout, isTransposed ? input : c.output(0), weights);
    },
    window: (c, attrs) => getConvWindowAxes(readOperands(c, attrs)),
    ...definition,
  });
}
