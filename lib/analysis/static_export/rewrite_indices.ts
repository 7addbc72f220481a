/** Rewrites gather and scatter indices in which the export folded the index of the sample. */

import { Shape, TensorInfo } from "../../shape/mod.ts";
import type { AxisLabels, Label } from "./axis_labels.ts";
import { computeDim, isDynamic, isSameLayout, type Layout, listSymbols } from "./layout.ts";
import type { PropagationState } from "./propagation_state.ts";
import { multiplySizes, readAxis, readInteger, readNumbers, type Step, type Value } from "./steps.ts";

/** The first opset that has Range. */
const RANGE_OPSET = 11;

/** Whether each sample of the constant `indices` has its own index first, and otherwise the same coordinates. */
function indexesOwnSample(indices: Value): boolean {
  const numbers = readNumbers(indices),
    width = indices.sizes.at(-1)!,
    stride = multiplySizes(indices.sizes.slice(1));
  return numbers?.every((index, position) =>
    index === (position % width === 0 ? Math.floor(position / stride) : numbers[position % stride])
  ) ?? false;
}

/** Adds the tensor of the indices below `batch`, along the first of as many axes as `indices` has. */
function addSampleIndices({ editor }: PropagationState, batch: Layout, indices: Value): string {
  const addScalar = (name: string): string => editor.addNode("Reshape", [name, editor.addConstant([])]);
  const bounds = [editor.addConstant([0]), editor.addShape([batch]), editor.addConstant([1])];
  const column = editor.addConstant([-1, ...indices.sizes.slice(1).fill(1)]);
  return editor.addNode("Reshape", [editor.addNode("Range", bounds.map(addScalar)), column]);
}

/** Whether `step` is a Concat that builds coordinates from a folded `arange` of the batch and further columns. */
function hasSampleColumn(step: Step | undefined): boolean {
  if (step?.onnxOp !== "Concat") return false;
  const column = step.inputs[0]!, rank = column.sizes.length;
  return column.isConstant && column.info.dtype === "int64" && rank > 1 && column.sizes[0]! > 1 &&
    column.sizes.at(-1) === 1 && readAxis(step, 1) === rank - 1 &&
    step.node.opset >= RANGE_OPSET && indexesOwnSample(column);
}

/** If `step` has such a column, computes it at run time and returns its new shape. `layouts` are by axis. */
export function rewriteSampleColumn(
  state: PropagationState,
  step: Step,
  layouts: ReadonlyMap<Label, Layout>,
): TensorInfo | undefined {
  const batch = layouts.get(0), column = step.inputs[0]!, { editor } = state;
  if (!batch || !state.batch?.structurallyEquals(computeDim(batch)) || !hasSampleColumn(step)) {
    return undefined;
  }
  const shape = state.getLayouts(column).map((layout, axis) => layouts.get(axis) ?? layout);
  const samples = addSampleIndices(state, batch, column);
  editor.setInput(step.node, 0, editor.addNode("Expand", [samples, editor.addShape(shape)]));
  state.reportEdit(step, { shape: column }, listSymbols(shape.flat()), shape);
  return new TensorInfo(column.info.dtype, new Shape(shape.map(computeDim)));
}

/** Offsets the indices of a Gather on a flattened batch of 1, so that each sample reads its own rows. */
export function rewriteRowIndices(state: PropagationState, step: Step): void {
  const data = step.inputs[0]!, indices = step.inputs[1]!, { editor } = state;
  const layout = state.getLayouts(data)[0]!, [batch, ...rows] = layout, own = state.getLayouts(indices)[0]!;
  if (!state.containsBatch(layout)) return;
  const isSupported = indices.info.dtype === "int64" && step.node.opset >= RANGE_OPSET && isDynamic(own) &&
    isSameLayout(own, [batch!]) && !state.containsBatch(rows);
  if (!isSupported) return state.reportBatchMixing(step, { shape: data });
  const rowCount = editor.addShape([rows]);
  const offsets = editor.addNode("Mul", [addSampleIndices(state, own, indices), rowCount]);
  const localIndices = editor.addNode("Mod", [editor.getInput(step.node, 1), rowCount]);
  editor.setInput(step.node, 1, editor.addNode("Add", [localIndices, offsets]));
  state.reportEdit(step, { shape: indices }, listSymbols(own), state.getLayouts(indices), { isSilent: true });
}

/** Makes each sample of `step` index its own part of the data. Reports the other dynamic axes that it indexes. */
export function rewriteIndices(
  state: PropagationState,
  step: Step,
  { indexesSamples }: AxisLabels,
  layouts: ReadonlyMap<Label, Layout>,
): void {
  const data = step.inputs[0]!,
    indices = step.inputs[1]!,
    { editor } = state,
    subject = { elements: indices };
  const width = indices.sizes.at(-1)!, shared = readInteger(step, "batch_dims", 0);
  const [first = [], ...others] = state.getLayouts(data).slice(shared, shared + width);
  const leading = indexesSamples && layouts.get("n") || first;
  const isBatch = indexesSamples && leading.length === 1 && state.batch?.structurallyEquals(leading[0]!.dim);
  const isComputed = indices.dataSources.size > 0 || state.isSymbolic(indices);
  const folded = [...isBatch ? [] : leading, ...others.flat()];
  if (!isComputed) state.reportObstacle(step, subject, listSymbols(folded), "ambiguous-size");
  if (isBatch && state.isSymbolic(indices) && hasSampleColumn(indices.producer)) return;
  if (!isBatch || data.sizes[0]! > 1 && !indexesOwnSample(indices)) {
    if (state.containsBatch(leading)) {
      state.reportBatchMixing(step, subject);
    }
    return;
  }

  const samples = addSampleIndices(state, leading, indices);
  const isFirst = Array.from({ length: width }, (_, position) => position === 0 ? 1 : 0);
  const own = editor.getInput(step.node, 1);
  const coordinates = data.sizes[0]! > 1 ? editor.addNode("Gather", [own, editor.addConstant([0])]) : own;
  const sum = editor.addNode("Add", [
    editor.addNode("Mul", [coordinates, editor.addConstant(isFirst.map((flag) => 1 - flag))]),
    editor.addNode("Mul", [samples, editor.addConstant(isFirst)]),
  ]);
  editor.setInput(step.node, 1, sum);
  const shape = state.getLayouts(indices).with(0, leading);
  state.reportEdit(step, { shape: indices }, listSymbols(leading), shape);
}
