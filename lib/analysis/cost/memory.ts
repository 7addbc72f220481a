/** The bytes of activations, as formulas. */

import { LimitError } from "../../base/mod.ts";
import { type AssumptionSet, type Condition, Dim, printCondition, sumDims } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { isTemporarySymbol } from "../../rule/mod.ts";
import { getBitWidth, type TensorInfo } from "../../shape/mod.ts";
import { type Accuracy, combineAccuracy } from "../shared/accuracy.ts";
import {
  type Body,
  getNestedGraph,
  type InlinedGraph,
  type Step,
  type Value,
} from "../shared/inlined_graph.ts";
import {
  addToCombination,
  findMaximalCandidates,
  type LinearCombination,
  sumCombination,
} from "../shared/linear_combination.ts";
import { applyGuard, Iterations } from "./iterations.ts";
import { findShapeTensors } from "./shape_tensors.ts";

/** A number of bytes, and the tensor or node that has it. */
export interface Bytes {
  /** The tensor or node. */
  readonly name: string;
  /** The bytes. */
  readonly bytes: Dim;
}

/** A LimitError is thrown if more than this many peak candidates each have more than this many terms. */
const MAX_LONG = 512;

/** Bytes that occur at the sizes where `when` holds. */
type Candidate = { readonly name: string; readonly combination: LinearCombination; readonly when: Condition };

export const countElements = ({ shape }: TensorInfo): Dim | undefined =>
  shape.dims?.reduce((product, size) => product.mul(size), Dim.of(1));

/** Undefined where the rank or the size of an element is not known. A sequence has the bytes of its items. */
export function computeBytes(info: TensorInfo): Dim | undefined {
  const bits = getBitWidth(info.dtype), { contents } = info.details;
  if (bits !== undefined) return countElements(info)?.mul(bits).ceilDiv(8);
  if (!contents) return undefined;
  if (contents.length.value === 0) return contents.length;
  const parts = contents.items?.map(computeBytes) ?? [computeBytes(contents.common)?.mul(contents.length)];
  return parts.every((part) => part && !part.symbols.some(isTemporarySymbol))
    ? sumDims(parts as Dim[])
    : undefined;
}

const createCandidate = (name: string, size: Dim, when: Condition = true): Candidate => ({
  name,
  combination: addToCombination(new Map(), size),
  when,
});

/** The candidates that no other is proved to dominate under their guard; unguarded ones first. */
function selectLargest(candidates: readonly Candidate[], assumptions: AssumptionSet): Candidate[] {
  const unguarded = findMaximalCandidates(candidates.filter(({ when }) => when === true), assumptions);
  const byGuard = Map.groupBy(
    candidates.filter(({ when }) => when !== true),
    ({ when }) => printCondition(when),
  );
  const guarded = [...byGuard.values()].flatMap((group) =>
    findMaximalCandidates([...unguarded, ...group], assumptions).filter(({ when }) => when !== true)
  );
  return [...unguarded, ...guarded];
}

/** The candidates that no other is proved to dominate under `assumptions`. */
export const pruneCandidates = (candidates: readonly Bytes[], assumptions: AssumptionSet): Bytes[] =>
  findMaximalCandidates(
    candidates.map((item) => ({ item, combination: addToCombination(new Map(), item.bytes) })),
    assumptions,
  )
    .map(({ item }) => item);

/** The candidates for the peak and for the largest tensor of one graph, without the graphs around it. */
type Candidates = Record<"peak" | "largest", Candidate[]>;

/**
 * A tensor is live from the node that computes it to the last that reads it, in the graph's own order. What a
 * branch or a loop reads is live until that node ends.
 */
export function computeMemory(
  inference: Inference,
): { peak: Bytes[]; largest: Bytes[]; unsized: string[]; accuracy: Accuracy } {
  const program = getNestedGraph(inference), shapeTensors = findShapeTensors(program.steps);
  const unsized = new Set<string>(), assumptions = inference.facts;
  let accuracy: Accuracy = "exact", longCount = 0;
  const lowerAccuracy = (other: Accuracy): void => void (accuracy = combineAccuracy(accuracy, other));

  function measureBody(body: Body): Candidates {
    if (body.execution.when === "data") lowerAccuracy("worst-case");
    const iterations = new Iterations(inference, body.execution, lowerAccuracy),
      { peak, largest } = measureGraph(body);
    const maximize = ({ name, combination, when }: Candidate): Candidate[] =>
      iterations.maximize({ size: sumCombination(combination), when }).map((x) =>
        createCandidate(name, x.size, x.when)
      );
    return { peak: peak.flatMap(maximize), largest: largest.flatMap(maximize) };
  }

  /** Whether `output` of a loop collects a result of each iteration, and so is live while the body runs. */
  function isAccumulated(output: Value, { node, bodies }: Step): boolean {
    if (node.op.controlFlow !== "loop") return false;
    const index = node.outputs.indexOf(output.tensor) - node.outputs.length,
      { dtype, shape } = output.info;
    const results = bodies.flatMap(({ outputs }) => outputs.at(index) ?? []).map(({ info }) => info);
    return !results.some((result) => result.dtype === dtype && result.shape.rank === shape.rank);
  }

  function measureGraph({ inputs, steps, outputs }: InlinedGraph): Candidates {
    const lastUse = new Map<Value | undefined, number>();
    steps.forEach(({ reads, writes }, index) => {
      for (const value of reads) lastUse.set(value, index);
      for (const value of writes) lastUse.set(value, index);
    });
    for (const output of outputs) lastUse.set(output, Infinity);

    const live = new Map<Value, Dim>(), total: LinearCombination = new Map(), sizes = new Map<Dim, string>();
    const peak: Candidate[] = [], largest: Candidate[] = [];
    const allocateValue = (value: Value): void => {
      if (shapeTensors.has(value) || live.has(value)) return;
      const { info } = value, bytes = computeBytes(info);
      if (!bytes) {
        unsized.add(value.name);
        return lowerAccuracy("lower-bound");
      }
      if (info.details.declared) lowerAccuracy("unknown");
      // Both sides of a TensorFlow Switch are in the list of steps, though only one runs.
      if (info.details.guard !== undefined) lowerAccuracy("upper-bound");
      live.set(value, bytes);
      sizes.getOrInsert(bytes, value.name);
      addToCombination(total, bytes);
    };
    inputs.forEach(allocateValue);
    steps.forEach((step, index) => {
      const { name, node, reads, writes, bodies, subgraphs } = step;
      if (!node.op.controlFlow && subgraphs.length > 0) lowerAccuracy("lower-bound");
      writes.filter((output) => isAccumulated(output, step)).forEach(allocateValue);
      for (const inner of bodies.map(measureBody)) {
        for (const { name, combination, when } of inner.peak) {
          peak.push({
            name,
            combination: addToCombination(new Map(total), sumCombination(combination)),
            when,
          });
        }
        for (const candidate of inner.largest) largest.push(candidate);
      }
      writes.forEach(allocateValue);
      const freed = [...new Set([...reads, ...writes])].filter((value) =>
        lastUse.get(value) === index && live.has(value!)
      );
      if (freed.length === 0 && index < steps.length - 1) return;
      if (total.size > MAX_LONG && ++longCount > MAX_LONG) {
        throw new LimitError(
          `tensors of over ${MAX_LONG} different sizes are live at once; bind some symbols, or give the inputs' axes common names`,
          { context: "Cannot count the memory" },
        );
      }
      peak.push({ name, combination: new Map(total), when: true });
      for (const value of freed) addToCombination(total, live.get(value!)!, -1n);
    });
    if (steps.length === 0 && live.size > 0) {
      peak.push({ name: inputs[0]!.name, combination: total, when: true });
    }
    const tensors = [...sizes].map(([bytes, name]) => createCandidate(name, bytes));
    return {
      peak: selectLargest(peak, assumptions),
      largest: selectLargest([...tensors, ...largest], assumptions),
    };
  }

  const { peak, largest } = measureGraph(program);
  const toBytes = ({ name, combination, when }: Candidate): Bytes => ({
    name,
    bytes: applyGuard({ size: sumCombination(combination), when }, assumptions),
  });
  return { peak: peak.map(toBytes), largest: largest.map(toBytes), unsized: [...unsized], accuracy };
}
