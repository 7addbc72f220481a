/**
 * Rewrites the output sizes of Expand, Tile, Resize and Slice. A literal size becomes dynamic only where a node
 * downstream requires it to equal a dynamic axis, never because it equals one at the exported size.
 */

import { Dim } from "../../dim/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";
import { getAxisLabels } from "./axis_labels.ts";
import { getWholeAxis } from "./axis_parts.ts";
import type { ShapeElement } from "./graph_editor.ts";
import { computeDim, isDynamic, type Layout, listSymbols } from "./layout.ts";
import type { PropagationState, Subject } from "./propagation_state.ts";
import { normalizeAxis, readIntegers, readSliceBounds, type Step } from "./steps.ts";

const MAX_INT64 = 2n ** 63n - 1n;
/** The number of reshapes through which a weight is searched that fixes a resized axis. */
const MAX_PIN_DEPTH = 2;
/** By op, the input that holds its output sizes. */
const SIZE_INPUTS = new Map([["Expand", 1], ["Tile", 1], ["Resize", 3], ["Slice", 2]]);

/** Whether `step` has a literal output size that a dynamic axis which is not propagated yet may determine. */
export function awaitsDynamicAxis(state: PropagationState, step: Step): boolean {
  const [output] = step.outputs, index = SIZE_INPUTS.get(step.onnxOp);
  if (index === undefined || !step.inputs[index] || output!.isConstant) return false;
  const labels = getAxisLabels(step)?.outputs[0], from = state.getLayouts(step.inputs[0]!);
  return output!.sizes.some((size, axis) => {
    const { layout, isFixed } = state.classes.get(output!, axis);
    return size > 1 && labels?.[axis] === undefined && !layout && !isFixed &&
      (step.onnxOp !== "Slice" || isDynamic(from[axis]!));
  });
}

/** Whether `index` counts from the nearer end of an axis of `size`, and is no fraction of it, such as `size / 4`. */
export const isNearEnd = (index: number, size: number): boolean =>
  index === 0 || index === -1 || index === 1 && size > 2 ||
  Math.abs(index) < size / 2 && (Math.abs(index) <= 2 || size % index !== 0);

/** Replaces the elements `changes` of input `index`, and returns that input as the shape function then reads it. */
function replaceElements(
  state: PropagationState,
  step: Step,
  index: number,
  changes: ReadonlyMap<number, ShapeElement>,
  symbols: readonly string[],
): TensorInfo {
  const operand = step.inputs[index]!, info = state.getInfo(operand), { editor } = state;
  if (changes.size === 0) return info;
  const elements = (info.values as Dim[]).map((dim, position): ShapeElement =>
    changes.get(position) ??
      (dim.isConstant ? dim.constantTerm : state.createLayout(dim, dim.evaluate(state.settings.sizes)))
  );
  const shape = editor.addShape(elements);
  const isInt32 = info.dtype === "int32";
  editor.setInput(step.node, index, isInt32 ? editor.addNode("Cast", [shape], { to: 6 }) : shape);
  const isSilent = step.onnxOp === "Resize" || step.onnxOp === "Slice";
  state.reportEdit(step, { elements: operand }, symbols, elements, { isSilent });
  const dims = elements.map((element) => typeof element === "object" ? computeDim(element) : Dim.of(element));
  return new TensorInfo(info.dtype, info.shape, dims);
}

function rewriteSlice(state: PropagationState, step: Step): TensorInfo | undefined {
  const [data, starts, ends] = step.inputs, from = state.getLayouts(data!), output = step.outputs[0]!;
  const changes = new Map<number, ShapeElement>(), symbols: string[] = [];
  const toEnd = ends?.info.dtype === "int32" ? 2 ** 31 - 1 : MAX_INT64;
  const isLiteral = (inputIndex: number, index: number): boolean => {
    const element = step.inputs[inputIndex] && state.getInfo(step.inputs[inputIndex]).values?.[index];
    return !step.inputs[inputIndex] || element instanceof Dim && element.isConstant;
  };
  for (const { index, axis, start, end, stride } of readSliceBounds(step) ?? []) {
    const layout = from[axis]!, size = data!.sizes[axis]!;
    if (!isDynamic(layout)) continue;
    const reportBound = (subject: Subject): void =>
      state.reportObstacle(step, subject, listSymbols(layout), "ambiguous-size");
    const isBatch = state.containsBatch(layout);
    if (isBatch && (start !== 0 || end < size)) continue;
    if (isLiteral(1, index) && !isNearEnd(start, size) && Math.abs(start) <= size) {
      reportBound(starts ? { elements: starts } : { attribute: "starts" });
      continue;
    }
    // A labelled axis is in the class of the input axis, which says nothing about the bound.
    const isLabelled = getAxisLabels(step)!.outputs[0]![axis] !== undefined;
    const required = isLabelled ? undefined : state.classes.get(output, axis).layout;
    const excess = required && computeDim(layout).sub(computeDim(required));
    const isOpen = isBatch
      ? end >= 2 ** 31 - 1
      : Math.abs(end) > size || isNearEnd(end, size) && !(required && end > 0);
    if (!isLiteral(2, index) || isOpen) continue;
    if (!ends || stride !== 1 || start < 0 || !state.getInfo(ends).values?.every(Boolean)) {
      reportBound(ends ? { elements: ends } : { attribute: "ends" });
    } else if (isBatch || excess?.isConstant) {
      changes.set(index, end >= size ? toEnd : end < 0 ? end : end - size);
    } // A crop that removes under 2 elements also starts at 0 if it is centered.
    else if (required && start === 0 && end > 0 && end + 2 <= size) changes.set(index, required);
    else reportBound({ elements: ends });
    if (changes.has(index)) symbols.push(...listSymbols(layout));
  }
  return ends && replaceElements(state, step, 2, changes, symbols);
}

/** For Expand, Tile and Resize, whose input `index` has one element for each output axis. */
function rewriteTarget(state: PropagationState, step: Step, index: number): TensorInfo | undefined {
  const { onnxOp, inputs: [data], outputs: [output] } = step, operand = step.inputs[index];
  if (!operand) return undefined;
  const elements = state.getInfo(operand).values, rank = output!.sizes.length, from = state.getLayouts(data!);
  if (!elements?.every((element) => element instanceof Dim)) return undefined;
  const axes = readIntegers(step, "axes")?.map((axis) => normalizeAxis(axis, rank));
  const changes = new Map<number, ShapeElement>(), symbols: string[] = [], ambiguous: string[] = [];
  for (const [position, element] of elements.entries()) {
    const axis = axes?.[position] ?? rank - elements.length + position, size = output!.sizes[axis]!;
    const layout: Layout = from.at(axis - rank) ?? [], axisClass = state.classes.get(output!, axis);
    const isKept = getAxisLabels(step)!.outputs[0]![axis] !== undefined;
    if (!element.isConstant || onnxOp !== "Resize" && element.value === 1) continue;
    if (onnxOp === "Tile" && layout.length > 0) continue;
    const required = isKept ? layout : axisClass.layout;
    if (required && isDynamic(required)) {
      // The batch of a Resize is never interpolated: a static input is repeated by the consumer instead.
      if (onnxOp === "Resize" && !isKept && state.containsBatch(required)) continue;
      changes.set(position, onnxOp === "Expand" && isKept ? 1 : required);
      symbols.push(...listSymbols(required));
    } else if (isDynamic(layout)) {
      const isPinned = size > 1 &&
        state.classes.isPinned(output!, getWholeAxis(output!, axis), MAX_PIN_DEPTH);
      if (!isPinned) ambiguous.push(...listSymbols(layout));
    } else if (!isKept && axisClass.isOutput && size > 1 && size !== data!.sizes.at(axis - rank)) {
      const { symbols: overridden, sizes } = state.settings;
      ambiguous.push(...overridden.filter((symbol) => sizes[symbol] === size));
    }
  }
  state.reportObstacle(step, { elements: operand }, ambiguous, "ambiguous-size");
  return replaceElements(state, step, index, changes, symbols);
}

/** Rewrites the output sizes of `step`, if it has any, and updates the `inputs` of its shape function. */
export function rewriteSizes(state: PropagationState, step: Step, inputs: (TensorInfo | undefined)[]): void {
  const index = SIZE_INPUTS.get(step.onnxOp);
  if (index === undefined) return;
  const info = step.onnxOp === "Slice" ? rewriteSlice(state, step) : rewriteTarget(state, step, index);
  if (info) inputs[index] = info;
}

export const hasSizeInput = ({ onnxOp }: Step): boolean => SIZE_INPUTS.has(onnxOp);
