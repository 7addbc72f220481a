/**
 * Finds attributes and scalars that an exporter may have computed from a size, such as the kernel of an adaptive
 * pool. The file does not tell them from literals, so they are reported and never rewritten.
 */

import { indexByNames } from "../../base/mod.ts";
import { type AxisLabels, FIXED } from "./axis_labels.ts";
import { getWholeAxis } from "./axis_parts.ts";
import { computeSize, isDynamic, type Layout, listSymbols } from "./layout.ts";
import type { PropagationState, Subject } from "./propagation_state.ts";
import { isNearEnd } from "./rewrite_sizes.ts";
import { readAxis, readInteger, readIntegers, readNumbers, type Step } from "./steps.ts";

/** The number of nodes after a reduction within which a scalar may be its element count. */
const MAX_REDUCTION_DISTANCE = 3;
/** Smaller divisors are common as literals, such as the square root of a head size. */
const MIN_SUSPECTED_DIVISOR = 9;
/** PyTorch's exporters from this opset on write an adaptive pool with all the attributes of a plain one. */
const DYNAMO_OPSET = 18;

type Report = (subject: Subject, layout: Layout) => void;
type Check = (step: Step, layouts: readonly Layout[], report: Report, state: PropagationState) => void;

const isNearSize = (length: number, layout: Layout): boolean =>
  length > 2 && [0, 1].includes(computeSize(layout) - length);

/** Whether `begin` and `end` are what SAME padding gives for `size`, and differ from what it gives for others. */
function isSamePadding(size: number, extent: number, stride: number, begin: number, end: number): boolean {
  const total = Math.max((Math.ceil(size / stride) - 1) * stride + extent - size, 0);
  return stride > 1 && end === begin + 1 && begin + end === total;
}

const checkWindow: Check = (step, layouts, report, state) => {
  const [data, weights] = step.inputs, [output] = step.outputs, count = layouts.length - 2;
  const kernel = readIntegers(step, "kernel_shape") ?? weights?.sizes.slice(2) ?? [];
  const padder = data!.producer?.onnxOp === "Pad" && !data!.producer.inputs[3] ? data!.producer : undefined;
  const pads = readIntegers(step, "pads"), outerPads = padder && readIntegers(padder, "pads", 1);
  for (const [index, length] of kernel.entries()) {
    const axis = index + 2, layout = layouts[axis]!;
    const size = data!.sizes[axis]!, outputSize = output!.sizes[axis]!;
    const stride = readIntegers(step, "strides")?.[index] ?? 1;
    const extent = (length - 1) * (readIntegers(step, "dilations")?.[index] ?? 1) + 1;
    const [begin = 0, end = 0] = [pads?.[index], pads?.[index + count]];
    if (isSamePadding(size, extent, stride, begin, end)) report({ attribute: "pads" }, layout);
    if (outerPads) {
      const [before = 0, after = 0] = [outerPads[axis], outerPads[axis + layouts.length]];
      if (isSamePadding(size - before - after, extent, stride, before, after)) {
        report(padder.inputs[1] ? { elements: padder.inputs[1] } : { shape: data! }, layout);
      }
    }
    if (!step.onnxOp.endsWith("Pool") || begin + end > 0) continue;
    const isTiling = (stride === length || outputSize === 1) && outputSize * length === size;
    const isPlain = pads !== undefined && (length > 1 || kernel.some((other) => other > 1)) &&
      (step.node.opset < DYNAMO_OPSET || length <= 2 &&
          !state.classes.isPinned(output!, getWholeAxis(output!, axis), 1, true));
    if (isTiling && (outputSize === 1 || step.onnxOp === "AveragePool" && !isPlain)) {
      report({ attribute: "kernel_shape" }, layout);
    }
  }
};

const checkIndices: Check = (step, layouts, report, state) => {
  const [data, indices] = step.inputs, axis = readAxis(step, 0);
  if (indices!.dataSources.size > 0 || state.isSymbolic(indices)) return;
  const numbers = readNumbers(indices), size = data!.sizes[axis]!;
  if (numbers?.length !== 1 || !isNearEnd(numbers[0]!, size)) report({ elements: indices! }, layouts[axis]!);
};

const checkScalar: Check = (step, _, report, state) => {
  for (const [index, scalar] of step.inputs.entries()) {
    const other = step.inputs[1 - index]!;
    const isLiteral = scalar!.sizes.every((size) => size === 1) && !state.isSymbolic(scalar);
    const value = isLiteral ? readNumbers(scalar)?.[0] : undefined;
    if (value === undefined) continue;
    const isClose = (expected: number): boolean =>
      [value, 1 / value].some((actual) => Math.abs(actual - expected) < 1e-6 * expected);
    const reduced = state.reductions.get(other)?.layout, count = reduced ? computeSize(reduced) : 0;
    const isMultiple = step.onnxOp === "Div" && value > 0 && value % count === 0;
    if (
      count > 2 && (isMultiple || [count, count - 1, count / (count - 1), Math.sqrt(count)].some(isClose))
    ) {
      report({ elements: scalar! }, reduced!);
    }
    const lengths = state.getLayouts(other).filter((layout) =>
      isDynamic(layout) && !state.containsBatch(layout)
    );
    for (const layout of [...lengths, lengths.flat()]) {
      const size = computeSize(layout);
      if (size >= MIN_SUSPECTED_DIVISOR && isClose(size)) report({ elements: scalar! }, layout);
    }
  }
};

/** For an op whose input `index` describes positions along the `axes` of its first input. */
const checkLiteralInput =
  (index: number, axes: (step: Step) => number[]): Check => (step, layouts, report, state) => {
    const operand = step.inputs[index];
    if (!operand || operand.dataSources.size > 0 || state.isSymbolic(operand)) return;
    report({ elements: operand }, axes(step).flatMap((axis) => layouts.at(axis) ?? []));
  };

/** Before opset 11, a literal size was exported as scales that divide it by the input's shape. */
const checkScales: Check = (step, layouts, report, state) => {
  const scales = step.inputs[step.node.opset < 11 ? 1 : 2];
  if (state.isSymbolic(scales)) report({ elements: scales! }, layouts.flat());
};

/** A padding of 0, or at the end alone, usually rounds a size up to a multiple. */
const checkPadding: Check = (step, layouts, report, state) => {
  const operand = step.inputs[1], pads = readIntegers(step, "pads", 1);
  if (!pads || state.isSymbolic(operand)) return;
  for (const [index, axis] of (readNumbers(step.inputs[3]) ?? [...layouts.keys()]).entries()) {
    const [begin, end] = [pads[index]!, pads[index + pads.length / 2]!], layout = layouts.at(axis)!;
    const isSuspected = !pads.some(Boolean) || begin === 0 && end > 0 ||
      [begin, end].some((amount) => isNearSize(amount, layout));
    if (isSuspected) report(operand ? { elements: operand } : { attribute: "pads" }, layout);
  }
};

/** A constant as long as the axis that it extends, as from `zeros_like`. */
const checkConcatenation: Check = (step, _, report, state) => {
  const axis = readInteger(step, "axis", 1),
    layouts = step.inputs.map((input) => state.getLayouts(input!).at(axis)!);
  for (const [index, input] of step.inputs.entries()) {
    if (input!.dataSources.size > 0 || isDynamic(layouts[index]!)) continue;
    report({ shape: input! }, layouts.filter((layout) => isNearSize(input!.sizes.at(axis)!, layout)).flat());
  }
};

const checkTopCount: Check = (step, layouts, report, state) => {
  const axis = readInteger(step, "axis", -1), operand = step.inputs[1];
  const keepsAxis = step.outputs[0]!.sizes.at(axis) === step.inputs[0]!.sizes.at(axis);
  if (state.isSymbolic(operand) || !keepsAxis) return;
  report(operand ? { elements: operand } : { attribute: "k" }, layouts.at(axis)!);
};

const CHECKS = indexByNames<Check>([
  ["Conv AveragePool MaxPool LpPool", checkWindow],
  ["Gather GatherElements ScatterElements", checkIndices],
  ["Mul Div", checkScalar],
  ["LSTM GRU RNN", checkLiteralInput(4, (step) => [readInteger(step, "layout", 0)])],
  ["GridSample", checkLiteralInput(1, () => [2, 3, 4])],
  ["Resize Upsample", checkScales],
  ["ConvTranspose", (step, layouts, report) => {
    if (step.node.attrs.output_shape) report({ attribute: "output_shape" }, layouts.slice(2).flat());
  }],
  ["TopK", checkTopCount],
  ["Pad", checkPadding],
  ["Concat", checkConcatenation],
]);

/** Records the dynamic axes that `step` sums over, or that a node shortly upstream did. */
function trackReductions(state: PropagationState, step: Step, labels: AxisLabels): void {
  const [output] = step.outputs,
    isReduction = /^(Reduce(Sum|Mean|L)|MatMul|Einsum|GlobalAverage)/.test(step.onnxOp);
  const layout = state.getLayouts(step.inputs[0]!).filter((_, axis) => {
    const label = labels.inputs[0]?.[axis];
    return isReduction && label !== FIXED && (label === undefined || !labels.outputs[0]!.includes(label));
  }).flat();
  const upstream = step.inputs.map((input) => input && state.reductions.get(input)).find(Boolean);
  if (isDynamic(layout)) state.reductions.set(output!, { layout, distance: 1 });
  else if (upstream && upstream.distance < MAX_REDUCTION_DISTANCE && !isReduction) {
    state.reductions.set(output!, { ...upstream, distance: upstream.distance + 1 });
  }
}

/** Reports the literals of `step` that may have been computed from a dynamic axis other than the batch. */
export function checkSuspectedSizes(state: PropagationState, step: Step, labels: AxisLabels): void {
  const suspects = new Map<unknown, { subject: Subject; symbols: string[] }>();
  const report: Report = (subject, layout) => {
    const { symbols } = suspects.getOrInsert(Object.values(subject)[0], { subject, symbols: [] });
    symbols.push(...listSymbols(layout.filter(({ dim }) => !state.hasBatch(dim))));
  };
  CHECKS.get(step.onnxOp)?.(step, state.getLayouts(step.inputs[0]!), report, state);
  for (const { subject, symbols } of suspects.values()) {
    state.reportObstacle(step, subject, symbols, "suspected-size");
  }
  trackReductions(state, step, labels);
}
