/** Parameters and multiply-accumulates, by layer and in total. */

import { memoizeUnbounded, unlessTooLarge } from "../../base/mod.ts";
import { Dim, sumDims } from "../../dim/mod.ts";
import type { Node } from "../../graph/mod.ts";
import type { Frame, Inference } from "../../infer/mod.ts";
import { type Accuracy, combineAccuracy } from "../shared/accuracy.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";
import { callOpHook, getNestedGraph, type Step } from "../shared/inlined_graph.ts";
import type { Cost } from "./cost.ts";
import { Iterations } from "./iterations.ts";
import { multiplyByRepeatCount } from "./repeat_count.ts";
import { WeightCounter } from "./weights.ts";

/** What one node costs. */
export interface LayerCost {
  /** The node. */
  readonly name: string;
  /** Its op. */
  readonly op: string;
  /** The parameters of the weights that it is the first to read. */
  readonly parameters: Dim;
  /** Its multiply-accumulates: in all iterations of a loop, and as if data selected its branch. */
  readonly macs: Dim;
}

export type Counts = Pick<LayerCost, "parameters" | "macs">;

/** The counts of a whole model. */
export interface Arithmetic extends Pick<Cost, "layers" | "parameters" | "macs" | "uncounted"> {
  /** The accuracy of `macs`. */
  readonly accuracy: Accuracy;
  readonly weights: WeightCounter;
  /** The counts of one step. Those of a branch or a loop include its bodies. */
  getCounts(step: Pick<Step, "node" | "frame">): Counts;
}

const ZERO = Dim.of(0);
const NO_COUNTS: Counts = { parameters: ZERO, macs: ZERO };

export function addCounts(items: readonly Counts[]): Counts {
  let { parameters, macs } = NO_COUNTS;
  for (const item of items) {
    if (item.parameters.value !== 0) parameters = parameters.add(item.parameters);
    if (item.macs.value !== 0) macs = macs.add(item.macs);
  }
  return { parameters, macs };
}

const mayMultiply = ({ op }: Node): boolean => op.cost !== undefined || !op.infer;

/** Counts the parameters of every subgraph, and the multiply-accumulates of those that may run. */
export const countArithmetic: (inference: Inference) => Arithmetic = memoizePerInference((inference) => {
  const program = getNestedGraph(inference), weights = new WeightCounter(inference, program);
  const counted: Counts[] = [], getFrameCounts = memoizeUnbounded((_: Frame) => new Map<Node, Counts>());
  // The frames of an unrolled loop share their layers.
  const layers = new Map<unknown, LayerCost>(), uncounted = new Map<string, Set<unknown>>();
  const missingOps = new Set<string>();
  let accuracy: Accuracy = "exact";
  const lowerAccuracy = (other: Accuracy): void => void (accuracy = combineAccuracy(accuracy, other));

  type Scale = (macs: Dim) => Dim;
  function countBodies({ bodies }: Step, scale: Scale): Dim {
    const certain: Dim[] = [], alternatives: Dim[] = [];
    for (const body of bodies) {
      const iterations = new Iterations(inference, body.execution, lowerAccuracy);
      const total = countSteps(body.steps, (macs) => scale(iterations.sum(macs)));
      (body.execution.when === "data" ? alternatives : certain).push(iterations.sum(total));
    }
    if (alternatives.some((macs) => !macs.structurallyEquals(alternatives[0]!))) lowerAccuracy("worst-case");
    const assumptions = inference.facts;
    const worstCase = unlessTooLarge(() =>
      alternatives.reduce((a, b) => assumptions.simplify(a.max(b)), ZERO)
    );
    if (!worstCase) lowerAccuracy("upper-bound");
    return sumDims([...certain, ...worstCase ? [worstCase] : alternatives]);
  }

  function countStep(step: Step, scale: Scale): Dim {
    const { node, name, frame, reads, writes, subgraphs } = step, op = node.op.name, start = counted.length;
    const key = frame.parent ? `${node.id} ${name}` : node;
    // The bodies come first, so that a weight goes to the node that reads it there.
    const repeat: Scale = (count) => multiplyByRepeatCount(inference, node.outputs.find(Boolean), count);
    const nestedMacs = step.bodies.length > 0
      ? repeat(countBodies(step, (macs) => scale(repeat(macs))))
      : ZERO;
    const parameters = weights.countStep(step);
    const macsPerCopy = callOpHook(inference, step, node.op.cost), macs = macsPerCopy && repeat(macsPerCopy);
    if (macs || parameters.value !== 0) {
      const own = { parameters, macs: scale(macs ?? ZERO) };
      counted.push(own);
      layers.set(key, { name, op, ...addCounts([layers.get(key) ?? NO_COUNTS, own]) });
    }
    if (counted.length > start) getFrameCounts(frame).set(node, addCounts(counted.slice(start)));
    if (macs) {
      if (reads.some((read) => read?.info.details.declared)) lowerAccuracy("unknown");
      // Both sides of a TensorFlow Switch are in the list of steps, though only one runs.
      if (writes.some((x) => x.info.details.guard !== undefined)) lowerAccuracy("upper-bound");
      return macs.add(nestedMacs);
    }
    const isIncomplete = !node.op.controlFlow ||
      writes.length > 0 && writes.every((x) => !x.info.dtype && !x.info.shape.dims);
    const isMissing = mayMultiply(node) ||
      isIncomplete && subgraphs.some(({ nodes }) => nodes.some(mayMultiply));
    if (isMissing) {
      missingOps.add(op);
      lowerAccuracy("lower-bound");
    }
    if (isMissing || !node.op.controlFlow) uncounted.getOrInsertComputed(op, () => new Set()).add(key);
    return nestedMacs;
  }

  function countSteps(steps: readonly Step[], scale: Scale): Dim {
    return sumDims(steps.map((step) => countStep(step, scale)));
  }

  const macs = countSteps(program.steps, (macs) => macs), rows = [...layers.values()];
  return {
    layers: rows,
    parameters: sumDims(rows.map((layer) => layer.parameters)),
    macs,
    uncounted: [...uncounted].map(([op, { size }]) => ({ op, nodes: size, missing: missingOps.has(op) }))
      .sort((a, b) => b.nodes - a.nodes),
    accuracy,
    weights,
    getCounts: ({ node, frame }) => getFrameCounts(frame).get(node) ?? NO_COUNTS,
  };
});
