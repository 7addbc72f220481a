/** A model at its exported sizes, as a flat list of nodes with calls inlined. */

import { Dim } from "../../dim/mod.ts";
import type { Node, Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { isInDomain } from "../../rule/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import {
  inlineCalls,
  isRandom,
  type Step as InlinedStep,
  type Value as InlinedValue,
} from "../shared/inlined_graph.ts";

/** A tensor at the exported sizes. */
export interface Value {
  readonly name: string;
  readonly info: TensorInfo;
  /** Its dimensions; empty for an unknown rank, and NaN for an unknown dimension. */
  readonly sizes: readonly number[];
  readonly producer?: Step;
  /** It depends on no input. */
  readonly isConstant: boolean;
  /** The inputs whose elements it depends on, rather than only their shapes. */
  readonly dataSources: ReadonlySet<Tensor | Node>;
}

export interface Step {
  readonly node: Node;
  /** The op's name if it is a standard ONNX op, else the empty string. */
  readonly onnxOp: string;
  readonly inputs: readonly (Value | undefined)[];
  /** The inputs that are present, then the outer tensors that its subgraphs read. */
  readonly operands: readonly Value[];
  readonly outputs: readonly Value[];
  /** It belongs to a function. */
  readonly isNested: boolean;
}

export interface StepGraph {
  readonly inputs: readonly Value[];
  readonly steps: readonly Step[];
  readonly outputs: readonly Value[];
}

const NO_SOURCES: Value["dataSources"] = new Set();

function mergeSources(values: readonly Value[]): Value["dataSources"] {
  return values.reduce(
    (all, { dataSources }) =>
      dataSources.isSubsetOf(all) ? all : all.size > 0 ? all.union(dataSources) : dataSources,
    NO_SOURCES,
  );
}

/** The steps of `bound`, an inference whose input dimensions are all numbers. */
export function listSteps(bound: Inference): StepGraph {
  const graph = inlineCalls(bound, "verbatim"), values: Value[] = [];
  function createValue(value: InlinedValue, dataSources = NO_SOURCES, producer?: Step): Value {
    const { id, tensor: { name }, info, isConstant } = value;
    const sizes = info.shape.dims?.map((dim) => dim.value ?? NaN) ?? [];
    return values[id] = { name, info, sizes, producer, isConstant, dataSources };
  }
  const getValue = (value: InlinedValue): Value => values[value.id] ?? createValue(value);
  function createStep({ node, frame, reads, writes }: InlinedStep): Step {
    const inputs = reads.slice(0, node.inputs.length).map((read) => read && getValue(read));
    const operands = reads.flatMap((read) => read ? getValue(read) : []);
    const onnxOp = isInDomain(node.op, "ai.onnx") ? node.op.name : "", outputs: Value[] = [];
    const step = { node, onnxOp, inputs, operands, outputs, isNested: frame.caller !== undefined };
    const sources = onnxOp === "Shape" || onnxOp === "Size" ? NO_SOURCES : mergeSources(operands);
    const dataSources = isRandom(node) ? sources.union(new Set([node])) : sources;
    for (const value of writes) outputs.push(createValue(value, dataSources, step));
    return step;
  }

  const inputs = graph.inputs.map((input) => createValue(input, new Set([input.tensor])));
  const steps = graph.steps.filter(({ writes }) => writes.length > 0).map(createStep);
  return { inputs, steps, outputs: graph.outputs.map(getValue) };
}

/** The elements of `value` at the exported sizes, if all are known. Large integers are approximate. */
export function readNumbers(value: Value | undefined): number[] | undefined {
  const numbers = value?.info.values?.map((element) =>
    element instanceof Dim && element.isConstant ? Number(element.constantTerm) : element
  );
  return numbers?.every((element) => typeof element === "number") ? numbers : undefined;
}

/** The integers that `step` has as its attribute `name`, or else as its input `inputIndex`. */
export function readIntegers(step: Step, name: string, inputIndex = -1): number[] | undefined {
  const attribute = step.node.attrs[name];
  return attribute === undefined ? readNumbers(step.inputs[inputIndex]) : [attribute].flat().map(Number);
}

export const readInteger = (step: Step, name: string, defaultValue: number): number =>
  readIntegers(step, name)?.[0] ?? defaultValue;

export const normalizeAxis = (axis: number, rank: number): number => axis < 0 ? axis + rank : axis;

/** The `axis` attribute of `step`, counted from the start of its first input's axes. */
export const readAxis = (step: Step, defaultAxis: number): number =>
  normalizeAxis(readInteger(step, "axis", defaultAxis), step.inputs[0]?.sizes.length ?? 0);

export const multiplySizes = (sizes: readonly number[]): number => sizes.reduce((a, b) => a * b, 1);

/** The bounds of a Slice on one axis. `index` is the position of that axis in the node's `starts` and `ends`. */
export interface SliceBounds {
  readonly index: number;
  readonly axis: number;
  readonly start: number;
  readonly end: number;
  readonly stride: number;
}

export function readSliceBounds(step: Step): SliceBounds[] | undefined {
  const starts = readIntegers(step, "starts", 1), ends = readIntegers(step, "ends", 2);
  const axes = readIntegers(step, "axes", 3), strides = readNumbers(step.inputs[4]);
  if (!starts || !ends || step.inputs[3] && !axes || step.inputs[4] && !strides) return undefined;
  return starts.map((start, index) => ({
    index,
    axis: normalizeAxis(axes?.[index] ?? index, step.inputs[0]!.sizes.length),
    start,
    end: ends[index]!,
    stride: strides?.[index] ?? 1,
  }));
}
