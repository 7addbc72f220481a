/**
 * Groups the axes that ops index together, or whose dimension they keep, into equivalence classes. A class tells
 * what the nodes downstream of a Reshape or a Resize require of an axis, which the hard-coded target does not.
 */

import { memoizeUnbounded, UnionFind } from "../../base/mod.ts";
import { FIXED, getAxisLabels, type Label, listAxes, ROWS } from "./axis_labels.ts";
import { type AxisPart, isUniform, mapPart } from "./axis_parts.ts";
import type { Layout } from "./layout.ts";
import { isReshape } from "./reshapes.ts";
import { readIntegers, type Step, type StepGraph, type Value } from "./steps.ts";

const SHAPE_PRESERVING_OPS = new Set(
  `CumProd CumSum GroupNormalization Hardmax InstanceNormalization LayerNormalization LogSoftmax LpNormalization LRN
  RMSNormalization Softmax Trilu`.split(/\s+/),
);

/** Whether `axis` has one dimension in the first input and output of `step` at every size, labelled or not. */
function preservesDimension(step: Step, axis: number): boolean {
  if (step.inputs[0]?.sizes[axis] !== step.outputs[0]!.sizes[axis]) return false;
  const isWindow = /^(Conv|ConvInteger|QLinearConv|(Average|Lp|Max)Pool)$/.test(step.onnxOp);
  return SHAPE_PRESERVING_OPS.has(step.onnxOp) ||
    isWindow && axis >= 2 && (readIntegers(step, "strides")?.[axis - 2] ?? 1) === 1;
}

class AxisClass {
  /** The constants that are indexed along it. */
  readonly constants: (readonly [Value, axis: number])[] = [];
  /** The reshapes that read it. */
  readonly reshapes: (readonly [Step, axis: number])[] = [];
  /** A weight determines its dimension. */
  isFixed = false;
  /** An op combines its indices, or lacks it in an operand that depends on the batch. */
  isMixed = false;
  isOutput = false;
  /** The layout of the first dynamic axis that propagation found in it. */
  layout: Layout | undefined;
}

export class AxisClasses {
  readonly #getOwnClasses = memoizeUnbounded((value: Value) => value.sizes.map(() => new AxisClass()));
  readonly #sets = new UnionFind<AxisClass>();

  constructor({ steps, outputs }: StepGraph, dependsOnBatch: (value: Value) => boolean) {
    const links = steps.filter((step) => !step.outputs[0]!.isConstant);
    for (const step of links) if (!isReshape(step)) this.#linkAxes(step);
    for (const step of links) this.#describeAxes(step, dependsOnBatch);
    for (const output of outputs) output.sizes.forEach((_, axis) => this.get(output, axis).isOutput = true);
  }

  get(value: Value, axis: number): AxisClass {
    return this.#sets.findRoot(this.#getOwnClasses(value)[axis]!);
  }

  /**
   * Whether a weight at most `depth` reshapes downstream fixes `part` of `value`. With `countsTables`, so does any
   * constant that varies along it, which may itself have been computed from a size.
   */
  isPinned(value: Value, part: AxisPart, depth: number, countsTables = false): boolean {
    const { isFixed, constants, reshapes } = this.get(value, part.axis);
    if (isFixed) return true;
    if (countsTables && constants.some(([constant, axis]) => !isUniform(constant, { ...part, axis }))) {
      return true;
    }
    return depth > 0 &&
      reshapes.some(([{ inputs: [input], outputs: [output] }, axis]) =>
        mapPart({ ...part, axis }, input!, output!)?.every((own) =>
          this.isPinned(output!, own, depth - 1, countsTables)
        )
      );
  }

  #linkAxes(step: Step): void {
    const firstByLabel = new Map<Label, AxisClass>();
    for (const { value, axis, label } of listAxes(step, getAxisLabels(step))) {
      // A constant that two nodes share does not relate their axes.
      if (label === undefined || label === FIXED || value.isConstant) continue;
      const axisClass = this.get(value, axis);
      this.#sets.mergeSets(firstByLabel.getOrInsert(label, axisClass), axisClass);
    }
    const [input] = step.inputs, [output] = step.outputs;
    for (const axis of input && !input.isConstant ? output!.sizes.keys() : []) {
      if (preservesDimension(step, axis)) {
        this.#sets.mergeSets(this.get(input!, axis), this.get(output!, axis));
      }
    }
  }

  #describeAxes(step: Step, dependsOnBatch: (value: Value) => boolean): void {
    if (isReshape(step)) {
      return step.inputs[0]!.sizes.forEach((_, axis) =>
        this.get(step.inputs[0]!, axis).reshapes.push([step, axis])
      );
    }
    if (!step.outputs.some(({ dataSources }) => dataSources.size > 0)) return;
    const labels = getAxisLabels(step), axes = listAxes(step, labels);
    const carriers = labels &&
      [
        ...labels.inputs.filter((_, i) =>
          step.inputs[i] && dependsOnBatch(step.inputs[i]) && labels.inputs[i]![0] !== ROWS
        ),
        ...labels.outputs,
      ];
    const constants = axes.filter(({ value }) => value.isConstant);
    for (const { value, axis, label } of axes) {
      if (value.isConstant) continue;
      const axisClass = this.get(value, axis), isLabelled = label !== undefined && label !== FIXED;
      axisClass.isFixed ||= label === FIXED;
      if (dependsOnBatch(value)) {
        axisClass.isMixed ||= label !== ROWS &&
          (!isLabelled || !carriers!.every((list) => list.includes(label)));
      }
      for (const constant of constants) {
        if (!isLabelled || constant.label !== label) continue;
        if (labels!.outputs[0]!.includes(label)) axisClass.constants.push([constant.value, constant.axis]);
        else axisClass.isFixed = true;
      }
    }
  }
}
