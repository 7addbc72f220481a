/**
 * How each op maps axes, in the notation of einsum. Axes with one label are indexed together, and an op computes
 * each index of a label that it outputs independently of the others. An unlabelled axis has no such guarantee.
 */

import { indexByNames, listIndices, memoizeWeakly } from "../../base/mod.ts";
import {
  multiplySizes,
  normalizeAxis,
  readAxis,
  readInteger,
  readIntegers,
  readNumbers,
  readSliceBounds,
  type Step,
  type Value,
} from "./steps.ts";

/** The label of an axis whose dimension a weight determines, such as a convolution's channels. */
export const FIXED = "fixed";

/** The label of the axis that a Gather with data-dependent indices reads, which may be a flattened batch. */
export const ROWS = "rows";

export type Label = number | string | undefined;
type Labels = readonly Label[];

export interface AxisLabels {
  /** By input and axis. A missing entry is an unlabelled axis. */
  readonly inputs: readonly Labels[];
  readonly outputs: readonly Labels[];
  /** Whether an input axis of size 1 broadcasts. */
  readonly broadcasts?: boolean;
  /** Whether input 1 holds coordinates, of which the first must be the index along the label `n`. */
  readonly indexesSamples?: boolean;
}

type Labeller = (step: Step) => AxisLabels | undefined;

const getRank = (value: Value | undefined): number => value?.sizes.length ?? 0;
/** Labels that count from the last axis, as broadcasting aligns them. */
const alignRight = (rank: number): number[] => listIndices(rank).map((axis) => axis - rank);

/** Labels every axis of the first `inputCount` inputs and of the outputs, except the `excluded` axes. */
function labelExcept(
  step: Step,
  excluded: readonly number[] | undefined,
  inputCount = 1,
): AxisLabels | undefined {
  if (!excluded) return undefined;
  const rank = getRank(step.inputs[0]), skipped = excluded.map((axis) => normalizeAxis(axis, rank));
  const labels = listIndices(rank).map((axis) => skipped.includes(axis) ? undefined : axis);
  const kept = labels.filter((label) => label !== undefined);
  return {
    inputs: step.inputs.slice(0, inputCount).map(() => labels),
    outputs: step.outputs.map((output) => getRank(output) === rank ? labels : kept),
  };
}

const labelElementwise = ({ inputs, outputs }: Step): AxisLabels => ({
  inputs: inputs.map((input) => alignRight(getRank(input))),
  outputs: outputs.map((output) => alignRight(getRank(output))),
  broadcasts: true,
});

/** For an op that normalizes over the axes from `axis` on, and whose other inputs broadcast against them. */
function labelNormalization(step: Step): AxisLabels {
  const rank = getRank(step.inputs[0]), first = readAxis(step, -1) - rank;
  const { inputs, outputs } = labelElementwise(step);
  const leading = outputs.map((labels) => labels.map((label) => label as number < first ? label : undefined));
  return { inputs, outputs: leading, broadcasts: true };
}

const labelLeading = (...labels: Label[]): Labeller => ({ outputs }) => ({
  inputs: [labels],
  outputs: outputs.map(() => labels),
});

/** For an op with one parameter for each index of `axis`. */
function labelPerChannel(step: Step, axis: number): AxisLabels {
  const labels = listIndices(getRank(step.inputs[0])).map((index) => index === axis ? FIXED : index);
  return { inputs: [labels], outputs: [labels] };
}

const labelQuantization: Labeller = (step) =>
  labelPerChannel(step, multiplySizes(step.inputs[1]!.sizes) > 1 ? readAxis(step, 1) : -1);

const labelReduction: Labeller = (step) => {
  const axes = readIntegers(step, "axes", 1);
  if (!axes && step.inputs[1]) return undefined;
  const all = readInteger(step, "noop_with_empty_axes", 0) ? [] : listIndices(getRank(step.inputs[0]));
  return labelExcept(step, axes?.length ? axes : all);
};

const labelSoftmax: Labeller = (step) =>
  labelExcept(
    step,
    step.node.opset < 13
      ? listIndices(getRank(step.inputs[0])).slice(readAxis(step, 1))
      : [readAxis(step, -1)],
  );

const labelMatMul = (rightIndex: number): Labeller => ({ inputs }) => {
  const left = getRank(inputs[0]),
    right = getRank(inputs[rightIndex]),
    labels: Labels[] = inputs.map(() => []);
  const rows = left > 1 ? ["m"] : [], columns = right > 1 ? ["n"] : [];
  labels[0] = [...alignRight(left - 2), ...rows, "k"];
  labels[rightIndex] = [...alignRight(right - 2), "k", ...columns];
  const output = [...alignRight(Math.max(left, right) - 2), ...rows, ...columns];
  return { inputs: labels, outputs: [output], broadcasts: true };
};

const labelRecurrent: Labeller = (step) => {
  const isBatchFirst = readInteger(step, "layout", 0) === 1;
  const state = isBatchFirst ? ["n", FIXED, FIXED] : [FIXED, "n", FIXED];
  const sequence = isBatchFirst ? ["n", undefined, FIXED, FIXED] : [undefined, FIXED, "n", FIXED];
  return {
    inputs: [
      isBatchFirst ? ["n", undefined, FIXED] : [undefined, "n", FIXED],
      [],
      [],
      [],
      ["n"],
      state,
      state,
    ],
    outputs: step.outputs.map((output) => getRank(output) === 4 ? sequence : state),
  };
};

const labelEinsum: Labeller = ({ node, inputs, outputs }) => {
  const [left, right] = String(node.attrs.equation).replaceAll(" ", "").split("->");
  if (right === undefined) return undefined;
  const parseTerm = (term: string, value: Value | undefined): Labels => {
    const [head = "", tail = ""] = term.split("...");
    return [...head, ...alignRight(getRank(value) - head.length - tail.length), ...tail];
  };
  const terms = left!.split(",").map((term, index) => parseTerm(term, inputs[index]));
  if (terms.some((labels) => new Set(labels).size < labels.length)) return undefined;
  return { inputs: terms, outputs: [parseTerm(right, outputs[0])] };
};

/** The axes that an Expand, a Tile or a Resize leaves as they are. */
const labelUnchanged = (step: Step, isEligible: (axis: number) => boolean): AxisLabels => {
  const { sizes } = step.outputs[0]!, input = step.inputs[0]!.sizes;
  const labels = alignRight(sizes.length).map((label, axis) =>
    input.at(label) === sizes[axis] && isEligible(axis) ? label : undefined
  );
  return { inputs: [labels.slice(sizes.length - input.length)], outputs: [labels] };
};

/** For GatherND and ScatterND, whose indices have one row of coordinates for each index of their leading axes. */
const labelCoordinates: Labeller = (step) => {
  const [data, indices] = step.inputs,
    width = indices!.sizes.at(-1)!,
    shared = readInteger(step, "batch_dims", 0);
  const indexesSamples = shared === 0 && getRank(indices) > 1 && indices!.sizes[0] === data!.sizes[0];
  const rows: Labels = listIndices(getRank(indices) - 1).map((axis) =>
    axis === 0 && indexesSamples ? "n" : axis
  );
  const slice = alignRight(getRank(data) - shared - width);
  const indexed = listIndices(shared + width).map((axis) =>
    axis < shared || rows[axis] === "n" ? rows[axis] : undefined
  );
  const [source, selection] = [[...indexed, ...slice], [...rows, ...slice]];
  return {
    inputs: [source, rows, selection],
    outputs: [step.inputs[2] ? source : selection],
    indexesSamples,
  };
};

const labelRotaryEmbedding: Labeller = ({ inputs }) => {
  const labels = getRank(inputs[0]) === 4 ? ["n", "h", "t", FIXED] : ["n", "t", FIXED];
  const table = inputs[3] ? [] : ["n", "t"];
  return { inputs: [labels, table, table, ["n", "t"]], outputs: [labels] };
};

const LABELLERS = indexByNames<Labeller>([
  [
    `Abs Acos Acosh Add And Asin Asinh Atan Atanh Bernoulli BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor
    Cast Ceil Celu Clip Cos Cosh Div Dropout Elu Equal Erf Exp Expm1 Floor Gelu Greater GreaterOrEqual HardSigmoid
    HardSwish Identity IsInf IsNaN LeakyRelu Less LessOrEqual Log Log1p Max Mean Min Mish Mod Mul Neg Not Or PRelu
    Pow RandomNormalLike RandomUniformLike Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus
    Softsign Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu Where Xor`,
    labelElementwise,
  ],
  ["CastLike", (step) => labelExcept(step, [])],
  ["Shape Size Range ConstantOfShape", () => ({ inputs: [], outputs: [] })],
  ["LayerNormalization RMSNormalization SimplifiedLayerNormalization", labelNormalization],
  ["BatchNormalization", (step) => step.outputs.length === 1 ? labelPerChannel(step, 1) : undefined],
  ["QuantizeLinear DequantizeLinear", labelQuantization],
  [
    "Conv ConvInteger ConvTranspose QLinearConv InstanceNormalization GroupNormalization",
    labelLeading(0, FIXED),
  ],
  ["AveragePool LpPool GlobalAveragePool GlobalLpPool GlobalMaxPool", labelLeading(0, 1)],
  // The indices of a MaxPool count over the whole batch.
  ["MaxPool", (step) => step.outputs.length === 1 ? labelLeading(0, 1)(step) : undefined],
  ["DepthToSpace SpaceToDepth LRN STFT", labelLeading(0)],
  ["GridSample", () => ({ inputs: [[0, 1], [0, 2, 3]], outputs: [[0, 1, 2, 3]] })],
  [
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare",
    labelReduction,
  ],
  ["ArgMax ArgMin Split", (step) => labelExcept(step, [readAxis(step, 0)])],
  ["TopK LpNormalization", (step) => labelExcept(step, [readAxis(step, -1)])],
  ["Softmax LogSoftmax Hardmax", labelSoftmax],
  ["CumSum CumProd", (step) => labelExcept(step, readNumbers(step.inputs[1]))],
  [
    "DFT",
    (step) => labelExcept(step, [...readIntegers(step, "axis", 2) ?? [step.node.opset < 20 ? 1 : -2], -1]),
  ],
  ["OneHot", (step) => {
    const axes = listIndices(getRank(step.outputs[0]));
    return { inputs: [axes.toSpliced(readInteger(step, "axis", -1), 1)], outputs: [axes] };
  }],
  ["Trilu", (step) => labelExcept(step, [-2, -1])],
  ["Concat", (step) => labelExcept(step, [readAxis(step, 1)], Infinity)],
  ["GatherElements", (step) => labelExcept(step, [readAxis(step, 0)], 2)],
  ["ScatterElements", (step) => labelExcept(step, [readAxis(step, 0)], 3)],
  ["MatMul MatMulInteger", labelMatMul(1)],
  ["QLinearMatMul", labelMatMul(3)],
  ["LSTM GRU RNN", labelRecurrent],
  ["Einsum", labelEinsum],
  ["GatherND ScatterND", labelCoordinates],
  ["RotaryEmbedding", labelRotaryEmbedding],
  ["Expand Tile", (step) => labelUnchanged(step, () => true)],
  // A spatial axis that keeps its size may still be resized to a literal size.
  ["Resize Upsample", (step) => labelUnchanged(step, (axis) => axis === 0 || !step.inputs[3])],
  ["Gemm", (step) => ({
    inputs: [
      readInteger(step, "transA", 0) ? ["k", -2] : [-2, "k"],
      readInteger(step, "transB", 0) ? [-1, "k"] : ["k", -1],
      alignRight(getRank(step.inputs[2])),
    ],
    outputs: [[-2, -1]],
    broadcasts: true,
  })],
  ["Transpose", (step) => {
    const axes = listIndices(getRank(step.inputs[0]));
    return { inputs: [axes], outputs: [readIntegers(step, "perm") ?? axes.toReversed()] };
  }],
  ["Squeeze", (step) => labelExcept(step, readIntegers(step, "axes", 1))],
  ["Unsqueeze", (step) => {
    const axes = listIndices(getRank(step.outputs[0]));
    const inserted = readIntegers(step, "axes", 1)?.map((axis) => normalizeAxis(axis, axes.length));
    return inserted && { inputs: [axes.filter((axis) => !inserted.includes(axis))], outputs: [axes] };
  }],
  ["Gather", (step) => {
    const axis = readAxis(step, 0), data = listIndices(getRank(step.inputs[0]));
    const indices = alignRight(getRank(step.inputs[1]));
    const readsRows = axis === 0 && step.inputs[1]!.sizes[0] === 1 &&
      step.inputs.every((input) => input!.dataSources.size > 0);
    return {
      inputs: [readsRows ? [ROWS, ...data.slice(1)] : data, indices],
      outputs: [data.toSpliced(axis, 1, ...indices)],
    };
  }],
  ["Slice", (step) => {
    const { sizes } = step.inputs[0]!;
    // A slice of the whole axis is labelled if it does not end at the exported size, or if that is 1.
    const partial = readSliceBounds(step)?.filter(({ axis, start, end, stride }) =>
      start !== 0 || stride !== 1 || end < sizes[axis]! || end === sizes[axis] && end > 1 && axis > 0
    );
    return labelExcept(step, partial?.map(({ axis }) => axis));
  }],
  ["Pad", (step) => {
    const pads = readIntegers(step, "pads", 1);
    const axes = step.inputs[3] ? readNumbers(step.inputs[3]) : listIndices(getRank(step.inputs[0]));
    return labelExcept(step, pads && axes?.filter((_, index) => pads[index] || pads[index + axes.length]));
  }],
  ["Attention", ({ inputs, outputs }) => {
    if (inputs.slice(4).some(Boolean) || outputs.length > 1) return undefined;
    const labelOperand = (length: string): Labels =>
      getRank(inputs[0]) === 4 ? ["n", undefined, length] : ["n", length];
    const mask = ["n", undefined, "q", "k"].slice(4 - getRank(inputs[3]));
    return {
      inputs: [labelOperand("q"), labelOperand("k"), labelOperand("k"), mask],
      outputs: [labelOperand("q")],
    };
  }],
]);

/** Each axis of the inputs and outputs of `step`, with its label in `labels`. */
export const listAxes = (
  step: Step,
  labels: AxisLabels | undefined,
): { value: Value; axis: number; label: Label }[] =>
  (["inputs", "outputs"] as const).flatMap((side) =>
    step[side].flatMap((value, index) =>
      value?.sizes.map((_, axis) => ({ value, axis, label: labels?.[side][index]?.[axis] })) ?? []
    )
  );

/** The labels of `step`, without those of input axes that are broadcast; undefined if its op has none. */
export const getAxisLabels: (step: Step) => AxisLabels | undefined = memoizeWeakly((step: Step) => {
  const labels = LABELLERS.get(step.onnxOp)?.(step), sizes = new Map<Label, number>();
  if (!labels) return undefined;
  for (const { value, axis, label } of listAxes(step, labels)) {
    sizes.set(label, Math.max(value.sizes[axis]!, sizes.get(label) ?? 0));
  }
  const removeBroadcast = (side: "inputs" | "outputs"): Labels[] =>
    step[side].map((value, index) =>
      value?.sizes.map((size, axis) => {
        const label = labels[side][index]?.[axis];
        return label === FIXED || size === sizes.get(label) ? label : undefined;
      }) ?? []
    );
  return { ...labels, inputs: removeBroadcast("inputs"), outputs: removeBroadcast("outputs") };
});
