/** Adapts the static operands of a node to the dynamic axes of its other operands. */

import { Dim } from "../../dim/mod.ts";
import type { Node } from "../../graph/mod.ts";
import { Shape, TensorInfo } from "../../shape/mod.ts";
import { isUniform } from "./axis_parts.ts";
import { type AxisLabels, FIXED, type Label, ROWS } from "./axis_labels.ts";
import {
  computeDim,
  computeOuterSize,
  computeSize,
  isDynamic,
  isDynamicFactor,
  isSameLayout,
  type Layout,
  listSymbols,
} from "./layout.ts";
import type { PropagationState } from "./propagation_state.ts";
import type { Step } from "./steps.ts";

/** The first opset that has Expand. */
const EXPAND_OPSET = 8;

/** The labels to which an Expand's computed target gives a dynamic dimension, and that do not broadcast. */
function listTargetLayouts(state: PropagationState, step: Step, labels: AxisLabels): [Label, Layout][] {
  const elements = state.getInfo(step.inputs[1]!).values ?? [];
  return elements.flatMap((dim, index): [Label, Layout][] => {
    const axis = index - elements.length,
      label = labels.outputs[0]!.at(axis),
      size = step.outputs[0]!.sizes.at(axis)!;
    const isTarget = label !== undefined && size > 1 && dim instanceof Dim && !dim.isConstant;
    return isTarget ? [[label, state.createLayout(dim, size)]] : [];
  });
}

/** The layout of each label that is dynamic in some operand. Reports a batch axis that the node mixes. */
export function mergeLayouts(state: PropagationState, step: Step, labels: AxisLabels): Map<Label, Layout> {
  const layouts = new Map<Label, Layout>(), batchLabels = new Set<Label>();
  const readsElements = step.outputs.some(({ dataSources }) => dataSources.size > 0);
  for (const [index, input] of step.inputs.entries()) {
    if (!input || !state.isSymbolic(input)) continue;
    // Arithmetic with the batch size makes a sample's result depend on the others.
    const isOperand = labels.broadcasts && readsElements && input.info.hasValues;
    if (
      isOperand && !state.getLayouts(input).some(isDynamic) &&
      state.getInfo(input).collectDims().some((dim) => state.hasBatch(dim))
    ) {
      state.reportBatchMixing(step, { elements: input });
    }
    for (const [axis, layout] of state.getLayouts(input).entries()) {
      if (!isDynamic(layout) || labels.inputs[index]![axis] === ROWS) continue;
      const label = labels.inputs[index]![axis], other = layouts.get(label) ?? layout;
      const dim = computeDim(layout), isLabelled = label !== undefined && label !== FIXED;
      if (state.hasBatch(dim)) batchLabels.add(label);
      const isMixed = computeOuterSize(layout, state.batch) !== computeOuterSize(other, state.batch) ||
        state.hasBatch(dim) && readsElements &&
          (!isLabelled || batchLabels.size > 1 || !labels.outputs.every((list) => list.includes(label)));
      if (isMixed) state.reportBatchMixing(step, { shape: input });
      else if (label === FIXED) {
        state.reportObstacle(step, { shape: step.inputs[1] ?? input }, listSymbols(layout), "weight");
      }
      // At a size of 1, exporters drop causal masks and simplifiers drop reductions.
      if (readsElements && !(isLabelled && labels.outputs[0]!.includes(label))) {
        const { sizes, batchSymbol } = state.settings;
        const units = dim.symbols.filter((symbol) => sizes[symbol]! <= 1 && symbol !== batchSymbol);
        state.reportObstacle(step, { shape: input }, units, "unit-size");
      }
      if (!isLabelled) continue;
      const isReordered = !isSameLayout(layout, other) && dim.structurallyEquals(computeDim(other));
      if (isReordered && !state.hasBatch(dim)) layouts.set(label, [{ size: computeSize(layout), dim }]);
      else layouts.set(label, dim.complexity < computeDim(other).complexity ? layout : other);
    }
  }
  return step.onnxOp === "Expand"
    ? new Map([...listTargetLayouts(state, step, labels), ...layouts])
    : layouts;
}

/** Adds the nodes that repeat index 0 of each dynamic factor of `to`. With `broadcasts`, the consumer repeats it. */
function addRepetition(
  state: PropagationState,
  { opset }: Node,
  name: string,
  to: readonly Layout[],
  changedAxes: readonly number[],
  broadcasts: boolean,
): string {
  const { editor } = state, isFactored = changedAxes.some((axis) => to[axis]!.length > 1);
  const axes = to.flatMap((layout, axis) =>
    changedAxes.includes(axis)
      ? layout.map((factor) => ({ layout: [factor], isRepeated: isDynamicFactor(factor) }))
      : [{ layout, isRepeated: false }]
  );
  if (isFactored) {
    const sizes = axes.map(({ layout, isRepeated }) => isRepeated ? computeSize(layout) : layout);
    name = editor.addNode("Reshape", [name, editor.addShape(sizes)]);
  }
  for (const [axis, { layout, isRepeated }] of axes.entries()) {
    if (isRepeated && computeSize(layout) > 1) {
      name = editor.addNode("Gather", [name, editor.addConstant([0])], { axis });
    }
  }
  if (broadcasts && !isFactored) return name;
  const repeats = axes.map(({ layout, isRepeated }) => isRepeated ? layout : 1);
  name = editor.addNode(opset < EXPAND_OPSET ? "Tile" : "Expand", [name, editor.addShape(repeats)]);
  return isFactored ? editor.addNode("Reshape", [name, editor.addShape(to)]) : name;
}

/**
 * Gives input `index` of `step` the dynamic `layouts` of its labels, and returns what the shape function then reads.
 * A static operand is repeated along a dynamic axis only if it is uniform along it.
 */
export function adaptOperand(
  state: PropagationState,
  step: Step,
  index: number,
  labels: AxisLabels,
  layouts: ReadonlyMap<Label, Layout>,
): TensorInfo {
  const input = step.inputs[index]!, own = state.getLayouts(input), subject = { shape: input };
  const to = [...own], changedAxes: number[] = [], blocked: string[] = [];
  for (const [axis, label] of labels.inputs[index]!.entries()) {
    const layout = layouts.get(label);
    if (!layout) continue;
    const missing = layout.filter((factor) =>
      isDynamicFactor(factor) &&
      !listSymbols(own[axis]!).some((symbol) => factor.dim.symbols.includes(symbol))
    );
    // At an exported size of 1, a table along any axis but the batch looks uniform.
    const isDegenerate = missing.some(({ dim }) =>
      !state.hasBatch(dim) && dim.symbols.some((symbol) => state.settings.sizes[symbol] === 1)
    );
    const isBroadcast = input.sizes[axis] === 1 && labels.broadcasts && !isDynamic(own[axis]!);
    if (isBroadcast && !isDegenerate) continue;
    to[axis] = layout;
    // `rewriteIndices` repeats the coordinates for each sample.
    const isCoordinates = labels.indexesSamples && index === 1 && label === "n";
    if (isDynamic(own[axis]!) || isCoordinates && state.containsBatch(layout)) continue;
    const isContracted = !labels.outputs[0]!.includes(label);
    if (isContracted && input.isConstant && layout.some((factor) => !isDynamicFactor(factor))) {
      // A dense layer on flattened feature maps: the model's own constraint, which some other sizes meet.
      state.reportObstacle(step, subject, listSymbols(layout), "weight");
      continue;
    }
    const varying = missing.filter((factor) => {
      const stride = computeSize(layout.slice(layout.indexOf(factor) + 1));
      return isDegenerate || isContracted && step.onnxOp !== "Attention" ||
        (factor.size === 1
          ? input.dataSources.size > 0
          : !isUniform(input, { axis, stride, size: factor.size }));
    });
    blocked.push(...listSymbols(varying));
    changedAxes.push(axis);
  }

  if (blocked.length > 0) {
    const cause = input.dataSources.size > 0 ? "static-operand" : "varying-constant";
    state.reportObstacle(step, subject, blocked, cause);
  } else if (changedAxes.length > 0) {
    const { editor } = state, { node } = step, broadcasts = labels.broadcasts ?? false;
    const repeated = addRepetition(state, node, editor.getInput(node, index), to, changedAxes, broadcasts);
    editor.setInput(node, index, repeated);
    const shape = to.map((layout, axis) =>
      broadcasts && changedAxes.includes(axis) && layout.length === 1 ? 1 : layout
    );
    state.reportEdit(step, subject, changedAxes.flatMap((axis) => listSymbols(to[axis]!)), shape);
  }
  return to.every((layout, axis) => isSameLayout(layout, own[axis]!))
    ? state.getInfo(input)
    : new TensorInfo(input.info.dtype, new Shape(to.map(computeDim)));
}
