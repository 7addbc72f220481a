/** Finds the regions in which the data path forks and joins again. */

import type { Value } from "../../analysis/shared/inlined_graph.ts";
import type { Shape } from "../../shape/mod.ts";
import type { Flow, FlowStep } from "./flow.ts";
import type { StepRoles } from "./step_roles.ts";

/** The search for a fork visits at most this many steps. */
const MAX_BLOCK_STEPS = 256;
const MAX_BRANCHES = 16;
/** A block that encloses others has at most this many weighted layers. */
const MAX_NESTING_LAYERS = 12;

export interface Block {
  /** A sum with a shortcut, or a concatenation of branches that all have weights. */
  readonly kind: "residual" | "branches";
  /** In order, ending with the join. */
  readonly steps: readonly FlowStep[];
}

/**
 * The steps between `join` and the last common ancestor of its inputs, each with a bit mask of the inputs that it
 * leads to. Undefined if there is no such ancestor nearby, or if the search reaches an excluded step.
 */
function findBranchSteps(
  flow: Flow,
  join: FlowStep,
  isExcluded: (step: FlowStep) => boolean,
): Map<FlowStep, number> | undefined {
  const getOrder = (value: Value): number => flow.getProducer(value)?.index ?? -1;
  const pending = new Map(join.reads.map((read, i) => [read, 1 << i])), visited = new Map<FlowStep, number>();
  const fullMask = (1 << join.reads.length) - 1;
  for (let count = 0; pending.size > 0 && count < MAX_BLOCK_STEPS; count++) {
    const [value, mask] = [...pending].reduce((a, b) => getOrder(b[0]) > getOrder(a[0]) ? b : a);
    if (mask === fullMask) return visited;
    pending.delete(value);
    const step = flow.getProducer(value);
    if (!step) continue;
    if (isExcluded(step)) return undefined;
    visited.set(step, mask);
    for (const read of step.reads) pending.set(read, (pending.get(read) ?? 0) | mask);
  }
}

const isBroadcast = (operand: Shape, result: Shape): boolean =>
  operand.rank !== result.rank ||
  !!operand.dims?.some(({ value }, axis) => value === 1 && result.at(axis)!.value !== 1);

/** The block of each step that is in one that ends at one of `joins`. Blocks do not overlap. */
export function findBlocks(roles: StepRoles, joins: readonly FlowStep[]): Map<FlowStep, Block> {
  const { flow } = roles, blocks = new Map<FlowStep, Block>();
  for (const join of joins) {
    const { reads, writes: [result] } = join;
    if (reads.length < 2 || reads.length > MAX_BRANCHES) continue;
    const isSum = reads.every((read) => !isBroadcast(flow.getShape(read), flow.getShape(result!))) &&
      roles.isAddition(join);
    // A concatenation may enclose others, as in Inception.
    const isExcluded = (step: FlowStep): boolean =>
      blocks.has(step) && (isSum || blocks.get(step)!.kind === "residual");
    const visited = (isSum || roles.get(join) === "resizing") && findBranchSteps(flow, join, isExcluded);
    if (!visited) continue;
    const weighted = [...visited].filter(([step]) =>
      roles.isWeighted(step) && roles.get(step) !== "embedding"
    );
    if (weighted.length > MAX_NESTING_LAYERS && visited.keys().some((step) => blocks.has(step))) continue;
    const layerCounts = reads.map((_, i) => weighted.filter(([, mask]) => mask & 1 << i).length);
    const [min, max] = [Math.min(...layerCounts), Math.max(...layerCounts)];
    if (isSum ? min > 1 || max === min : min === 0 && (reads.length === 2 || max === 0)) continue;
    const steps = [...visited.keys(), join].sort((a, b) => a.index - b.index);
    const block: Block = { kind: isSum ? "residual" : "branches", steps };
    for (const step of steps) blocks.set(step, block);
  }
  return blocks;
}
