/** The runs of the subgraphs of a call, a branch or a loop, and what they share with the graph around them. */

import { sumDims } from "../../dim/mod.ts";
import { getSubgraphs, type Graph, type Node, type Tensor } from "../../graph/mod.ts";
import { type Frame, type Inference, lookUpTensor } from "../../infer/mod.ts";
import { isSameElement, TensorInfo } from "../../shape/mod.ts";
import { getSymbolsByName, memoizePerInference } from "./inference_cache.ts";
import { inferOutputs } from "./rerun.ts";

/** The graphs that a node runs, and those that their nodes run. */
export function collectNestedSubgraphs(node: Node, found = new Set<Graph>()): Set<Graph> {
  for (const graph of getSubgraphs(node.attrs)) {
    if (found.has(graph)) continue;
    found.add(graph);
    for (const inner of graph.nodes) collectNestedSubgraphs(inner, found);
  }
  return found;
}

/** An update keeps the frames of the earlier run, whose root is another object. So every root has one key. */
const getFrameKey = (frame: Frame): Frame | undefined => frame.parent && frame;

const getFramesByParent = memoizePerInference(({ frames, unreportedFrames }) => {
  const byParent = Map.groupBy(
    [...frames.slice(1), ...unreportedFrames],
    ({ parent }) => getFrameKey(parent!),
  );
  return new Map(
    [...byParent].map(([key, children]) => [key, Map.groupBy(children, ({ execution }) => execution!.node)]),
  );
});

const getChildFrames = (inference: Inference, node: Node, frame: Frame): readonly Frame[] =>
  getFramesByParent(inference).get(getFrameKey(frame))?.get(node) ?? [];

/** The frame of the function or branch that `node` always runs in `frame`, if there is one. */
export const getCalledFrame = (inference: Inference, node: Node, frame: Frame): Frame | undefined =>
  getChildFrames(inference, node, frame).findLast(({ caller, execution }) => caller && !execution!.isPartial);

/** The frames that together cover each run of the subgraphs of `node` in `frame` once. */
export function getBodyFrames(inference: Inference, node: Node, frame: Frame): Frame[] {
  const frames = getChildFrames(inference, node, frame);
  const isUnknown = (name: string): boolean => getSymbolsByName(inference).get(name)?.kind === "unknown";
  const hasUnknownShape = ({ infos, execution }: Frame): boolean =>
    infos.some((info) =>
      info &&
      (info.shape.dims?.some(({ symbols }) =>
        symbols.some((name) => name !== execution!.iteration?.name && isUnknown(name))
      ) ?? true)
    );
  const countRuns = (runs: readonly Frame[]) => sumDims(runs.map(({ execution }) => execution!.count));
  return [...Map.groupBy(frames, ({ graph }) => graph.graph).values()].flatMap((runs) => {
    const { parts = [], summaries = [] } = Object.groupBy(
      runs,
      ({ execution }) => execution!.isPartial ? "parts" : "summaries",
    );
    // Unrolled iterations have shapes that the summary of all of them has no formula for.
    const prefersParts = summaries.some(hasUnknownShape) &&
      countRuns(parts).structurallyEquals(countRuns(summaries));
    return summaries.length === 0 || prefersParts && parts.length > 0 ? parts : summaries;
  });
}

/** An op that forwards its input keeps this value, and an activation function does not. */
const PROBE = TensorInfo.constant(-3);

const haveSameValue = (a: TensorInfo | undefined, b: TensorInfo | undefined): boolean =>
  a?.valueId !== undefined && a.valueId === b?.valueId;

/**
 * The output of a loop that is its input `argument` unchanged, if there is one: inference finds one `valueId` for
 * both, and `body` gives `parameter` back, directly or through ops that forward it.
 */
export function findInvariantOutput(body: Frame, parameter: Tensor, argument: Tensor): Tensor | undefined {
  const { graph, infos, parent, execution } = body, info = lookUpTensor(parent!, argument);
  const output = execution!.node.outputs.find((tensor) =>
    tensor && haveSameValue(lookUpTensor(parent!, tensor), info)
  );
  const copies = new Set([parameter]);
  for (const node of output ? graph.nodes : []) {
    const [source, other] = node.inputs, [target] = node.outputs;
    if (other || !target || !copies.has(source!) || !haveSameValue(infos[target.id], infos[parameter.id])) {
      continue;
    }
    if (isSameElement(inferOutputs(node, [PROBE])[0]?.values?.[0], PROBE.values![0])) copies.add(target);
  }
  return graph.outputs.some((tensor) => copies.has(tensor)) ? output : undefined;
}
