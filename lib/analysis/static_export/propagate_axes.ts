/**
 * Propagates overridden axes through a static export, as if each hard-coded constant were rewritten already. The
 * findings are both the constants that `valid` lists and the edits that `makeDynamic` applies.
 */

import type { Bindings, Dim } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import { hasSubgraph, inferOutputs } from "../shared/rerun.ts";
import { getAxisLabels, type Label, ROWS } from "./axis_labels.ts";
import { computeDim, isDynamic, type Layout, listSymbols } from "./layout.ts";
import { PropagationState } from "./propagation_state.ts";
import { isReshape } from "./reshapes.ts";
import { rewriteIndices, rewriteRowIndices, rewriteSampleColumn } from "./rewrite_indices.ts";
import { adaptOperand, mergeLayouts } from "./rewrite_operands.ts";
import { rewriteReshape } from "./rewrite_reshape.ts";
import { awaitsDynamicAxis, hasSizeInput, rewriteSizes } from "./rewrite_sizes.ts";
import { listSteps, readNumbers, type Step, type Value } from "./steps.ts";
import { checkSuspectedSizes } from "./suspected_sizes.ts";

const BATCH_NAME = /^(n|b|bs|.*batch.*)$/i;
const LENGTH_NAME = /^(t|l|s|h|w|.*(seq|len|time|frames|samples|tokens|height|width).*)$/i;

/** The batch: a symbol that is named as one, or else the first axis of an input, unless that is named as a length. */
function findBatchSymbol(inference: Inference, sizes: Bindings): string | undefined {
  const shapes = inference.graph.inputs.map((input) => inference.of(input).dims ?? []);
  // In `[1, N, 3]`, N is more likely a number of points.
  const named = shapes.flatMap((dims) =>
    dims.filter(({ name = "" }) => BATCH_NAME.test(name) && (!dims[0]!.isConstant || sizes[name] === 1))
  );
  return named[0]?.name ??
    shapes.map((dims) => dims[0]?.name).find((name) => name && !LENGTH_NAME.test(name));
}

const listInputSymbols = (state: PropagationState, { operands }: Step): string[] =>
  operands.flatMap((value) =>
    state.isSymbolic(value) ? state.getInfo(value).collectDims().flatMap((dim) => dim.symbols) : []
  );

/** Runs the shape function of `step` on `inputs`. Returns false if an output has no formula for its exported shape. */
function inferStep(
  state: PropagationState,
  step: Step,
  inputs: readonly (TensorInfo | undefined)[],
  layouts?: ReadonlyMap<Label, Layout>,
): boolean {
  const { sizes } = state.settings, { node } = step;
  const infos = hasSubgraph(node) ? [] : inferOutputs(node, inputs).filter((_, index) => node.outputs[index]);
  const isFormula = (dim: Dim, size: number | undefined): boolean =>
    dim.symbols.every((symbol) => Object.hasOwn(sizes, symbol)) && dim.evaluate(sizes) === size;
  return step.outputs.map((output, index) => {
    const dims = infos[index]?.shape.dims, labels = getAxisLabels(step)?.outputs[index];
    if (
      dims?.length !== output.sizes.length || !dims.every((dim, axis) => isFormula(dim, output.sizes[axis]))
    ) {
      return false;
    }
    const outputLayouts = dims.map((dim, axis) => {
      const inherited = [layouts?.get(labels?.[axis]), state.classes.get(output, axis).layout]
        .find((layout) => layout && computeDim(layout).structurallyEquals(dim));
      return inherited ?? state.createLayout(dim, output.sizes[axis]!);
    });
    state.setValue(output, outputLayouts, infos[index]);
    return true;
  }).every(Boolean);
}

/** For an op without labels, reports a constant operand that equals the output dimensions which lost a symbol. */
function checkUnlabelledTarget(state: PropagationState, step: Step): void {
  const [data, ...operands] = step.inputs, [output] = step.outputs;
  if (!data || data.sizes.length !== output!.sizes.length) return;
  const from = state.getLayouts(data), to = state.getLayouts(output!);
  const lost = from.flatMap((layout, axis) => isDynamic(to[axis]!) ? [] : listSymbols(layout));
  const target = operands.find((operand) => {
    const elements = operand?.sizes.length === 1 && operand.sizes[0]! <= to.length && readNumbers(operand);
    return elements && elements.length > 1 && `,${output!.sizes},`.includes(`,${elements},`);
  });
  if (target) state.reportObstacle(step, { elements: target }, lost, "ambiguous-size");
}

function propagateStep(state: PropagationState, step: Step): void {
  const { operands, inputs: [data] } = step;
  const isSymbolic = operands.some((value) => state.isSymbolic(value));
  if (step.outputs[0]!.isConstant) return;
  if (isReshape(step) && state.getLayouts(data!).some(isDynamic)) return rewriteReshape(state, step);
  const labels = getAxisLabels(step), inputs = step.inputs.map((value) => value && state.getInfo(value));
  if (labels) checkSuspectedSizes(state, step, labels);
  if (!isSymbolic && !(labels && hasSizeInput(step))) return;

  const layouts = labels && mergeLayouts(state, step, labels);
  if (layouts) {
    for (const [index, input] of layouts.size > 0 ? step.inputs.entries() : []) {
      const column = index === 0 ? rewriteSampleColumn(state, step, layouts) : undefined;
      if (input) inputs[index] = column ?? adaptOperand(state, step, index, labels, layouts);
    }
    rewriteSizes(state, step, inputs);
    if (labels.inputs[0]?.[0] === ROWS) rewriteRowIndices(state, step);
    if (step.onnxOp.endsWith("ND")) rewriteIndices(state, step, labels, layouts);
  }
  const isInferred = inferStep(state, step, inputs, layouts);
  // Arithmetic on shapes has no samples to mix.
  const isShapeArithmetic = !hasSubgraph(step.node) && step.outputs[0]!.dataSources.size === 0 &&
    !operands.some((value) => state.getLayouts(value).some(isDynamic));
  if (isInferred && (labels || isShapeArithmetic)) return;
  if (isInferred) checkUnlabelledTarget(state, step);
  const operand = operands.find((value) => state.isSymbolic(value)) ?? data!;
  const { symbols } = state.settings, own = listInputSymbols(state, step);
  // Downstream of this node, the sample value of a symbol of the file would be taken for a static dimension.
  const affected = !isInferred && own.some((symbol) => !symbols.includes(symbol)) ? symbols : own;
  state.reportObstacle(step, { shape: operand }, affected, "unsupported-op");
  state.isComplete &&= isInferred;
}

/** Propagates `steps` in order, except that one which awaits a dynamic axis runs after all that can run without it. */
function propagateSteps(state: PropagationState, steps: readonly Step[]): void {
  const pending = new Set(steps), deferred = new Set<Step>();
  const consumers = new Map<Step, Step[]>(steps.map((step) => [step, []]));

  const runStep = (first: Step, mayDefer: boolean): void => {
    const queue = [first];
    for (const step of queue) {
      if (!pending.has(step)) continue;
      const blocker = step.operands.find(({ producer }) => producer && pending.has(producer))?.producer;
      if (blocker) consumers.get(blocker)!.push(step);
      else if ((mayDefer || step !== first) && awaitsDynamicAxis(state, step)) deferred.add(step);
      else {
        propagateStep(state, step);
        state.registerDims(step.outputs);
        pending.delete(step);
        deferred.delete(step);
        for (const consumer of consumers.get(step)!) queue.push(consumer);
      }
    }
  };
  for (const step of steps) runStep(step, true);
  while (deferred.size > 0) {
    const waiting = [...deferred];
    runStep(waiting.find((step) => !awaitsDynamicAxis(state, step)) ?? waiting[0]!, false);
  }
}

/** An output that depends on no input may be a folded grid of anchors, or have a folded batch axis. */
function checkConstantOutput(state: PropagationState, output: Value, lastStep: Step): void {
  if (output.dataSources.size > 0 || state.isSymbolic(output)) return;
  const { symbols, sizes, batchSymbol } = state.settings;
  const affected = symbols.filter((symbol) => symbol !== batchSymbol || output.sizes[0] === sizes[symbol]);
  state.reportObstacle(output.producer ?? lastStep, { shape: output }, affected, "constant-output");
}

/**
 * Propagates the `symbols` that override static axes of the inputs of `inference`. `bound` is that inference at
 * `sizes`, which has the exported value of each of them, and a sample value for each other input symbol.
 */
export function propagateAxes(
  inference: Inference,
  bound: Inference,
  sizes: Bindings,
  symbols: readonly string[],
): PropagationState {
  const graph = listSteps(bound), batch = findBatchSymbol(inference, sizes);
  const batchSymbol = symbols.find((symbol) => symbol === batch);
  const state = new PropagationState(inference, graph, { sizes, symbols, batchSymbol });
  for (const [index, input] of graph.inputs.entries()) {
    const info = inference.info(inference.graph.inputs[index]!);
    const layouts = info.shape.dims?.map((dim, axis) => state.createLayout(dim, input.sizes[axis]!));
    if (layouts) state.setValue(input, layouts, info);
  }
  state.registerDims(graph.inputs);
  propagateSteps(state, graph.steps);
  const lastStep = graph.steps.at(-1);
  if (lastStep) graph.outputs.forEach((output) => checkConstantOutput(state, output, lastStep));
  return state;
}
