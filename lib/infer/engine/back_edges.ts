/**
 * Loops that a graph closes through Merge nodes. A loop variable starts with its entry shape, and each dimension
 * that the back edge does not preserve is widened to an unknown, until a dry run of the loop widens no more.
 */

import { type AssumptionSet, decide, eq } from "../../dim/mod.ts";
import { getConsumedTensors, type Node, type Snapshot, type Tensor } from "../../graph/mod.ts";
import type { InferenceContext } from "../../rule/mod.ts";
import { Shape, TensorInfo } from "../../shape/mod.ts";

/** What changes between iterations in the shape of a loop variable: these axes, or its rank. */
type Widening = ReadonlySet<number> | "rank";

/** By Merge node. One that is absent keeps its entry shape. */
export type Widenings = Map<Node, Widening>;

/** The result of a dry run of the loop nodes. */
export interface LoopDryRun {
  getInfo(tensor: Tensor): TensorInfo;
  /** The nodes whose shape functions failed. */
  readonly failedNodes: ReadonlySet<Node>;
}

/** Turns the outputs of a Merge on its entry inputs into outputs that hold at every iteration. */
export function widenOutputs(c: InferenceContext, widening: Widening | undefined): void {
  const varying = { name: "varying", reason: "it changes between the iterations of a loop" };
  c.outputs.forEach(({ dtype, shape, details: { guard, failed } }, index) => {
    if (failed) return;
    const widened = index > 0 || !widening
      ? shape
      : widening === "rank"
      ? Shape.UNKNOWN
      : shape.map((dim, axis) => widening.has(axis) ? c.freshDim(varying) : dim);
    c.outputs[index] = new TensorInfo(dtype, widened, undefined, { guard });
  });
}

/** The tensors that no iteration produces, as they are downstream of a failed node. */
function findDeadTensors(nodes: readonly Node[], { failedNodes }: LoopDryRun): Set<Tensor | undefined> {
  const dead = new Set<Tensor | undefined>();
  for (const node of nodes) {
    const reads = getConsumedTensors(node).filter(Boolean),
      isDead = (tensor: Tensor | undefined): boolean => dead.has(tensor);
    if (failedNodes.has(node) || (node.op.joinsBranches ? reads.every(isDead) : reads.some(isDead))) {
      for (const output of node.outputs) dead.add(output);
    }
  }
  return dead;
}

/** `widening`, extended to cover a variable of `shape` whose next value has `nextShape`; undefined if it does. */
function extendWidening(
  widening: Widening | undefined,
  shape: Shape,
  nextShape: Shape,
  facts: AssumptionSet,
): Widening | undefined {
  if (widening === "rank" || !shape.dims) return undefined;
  if (shape.rank !== nextShape.rank) return "rank";
  const axes = [...shape.dims.keys()].filter((axis) =>
    !widening?.has(axis) && !decide(eq(shape.at(axis)!, nextShape.at(axis)!), facts)
  );
  return axes.length > 0 ? new Set([...widening ?? [], ...axes]) : undefined;
}

/** The least widenings that hold at every iteration. `runDry` runs `nodes` with the widenings that it is given. */
export function findWidenings(
  { backEdges }: Snapshot,
  nodes: readonly Node[],
  facts: AssumptionSet,
  runDry: (widenings: Widenings) => LoopDryRun,
): Widenings {
  const widenings: Widenings = new Map();
  // Each dry run but the last widens an axis or a rank, so this ends.
  for (let isStable = false; !isStable;) {
    const dryRun = runDry(widenings), dead = findDeadTensors(nodes, dryRun);
    isStable = true;
    for (const [merge, nextValues] of backEdges) {
      const [variable] = merge.outputs;
      for (const next of nextValues) {
        if (!variable || dead.has(next)) continue;
        const extended = extendWidening(
          widenings.get(merge),
          dryRun.getInfo(variable).shape,
          dryRun.getInfo(next).shape,
          facts,
        );
        if (!extended) continue;
        widenings.set(merge, extended);
        isStable = false;
      }
    }
  }
  return widenings;
}
