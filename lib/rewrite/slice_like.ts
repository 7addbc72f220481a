/** MXNet's slice_like as OpenVINO's StridedSlice. */

import { mxnet, openvino } from "../../ops/mod.ts";
import { listIndices } from "../base/mod.ts";
import type { Graph, Node, NodeOptions, Tensor } from "../graph/mod.ts";
import type { Inference, InferOptions } from "../infer/mod.ts";
import { type Pass, runVerifiedPass } from "./verify_pass.ts";

/** Adds the slice's ends: the dimensions of input 1 up to `lastAxis`, then those of input 0. */
function addSliceEnds(graph: Graph, node: Node, rank: number, likeRank: number, lastAxis: number): Tensor {
  const createOptions = (part: string): NodeOptions => ({
    name: graph.createUniqueName(`${node.name}/${part}`),
  });
  const addShapeNode = (input: number, part: string): Tensor =>
    graph.add(openvino.ShapeOf, [node.inputs[input]], {}, createOptions(part));
  const addShapeSlice = (shape: Tensor, start: number, end: number, part: string): Tensor => {
    const begins = graph.constant([start], createOptions(`${part}_begin`));
    const ends = graph.constant([end], createOptions(`${part}_end`));
    return graph.add(openvino.StridedSlice, [shape, begins, ends], {}, createOptions(part));
  };

  const like = addShapeNode(1, "like_shape");
  if (likeRank === rank) return like;
  const head = addShapeSlice(like, 0, lastAxis + 1, "head");
  if (lastAxis === rank - 1) return head;
  const tail = addShapeSlice(addShapeNode(0, "data_shape"), lastAxis + 1, rank, "tail");
  return graph.add(openvino.Concat, [head, tail], { axis: 0 }, createOptions("ends"));
}

function replaceNode(graph: Graph, node: Node, before: Inference): boolean {
  const [c, attrs] = before.createContext(node), { rank } = c.input(0);
  const likeRank = c.input(1).rank;
  if (!rank || !likeRank) return false;
  const allAxes = listIndices(rank), given = attrs.axes as readonly number[];
  const axes = given.length > 0 ? given.map((axis) => c.axis(axis, rank)) : allAxes;
  const begins = graph.constant(allAxes.map(() => 0), {
    name: graph.createUniqueName(`${node.name}/begins`),
  });
  graph.edit(node, {
    op: openvino.StridedSlice,
    inputs: [node.inputs[0], begins, addSliceEnds(graph, node, rank, likeRank, Math.max(...axes))],
    attrs: { begin_mask: allAxes.map(() => 1), end_mask: allAxes.map((axis) => axes.includes(axis) ? 0 : 1) },
  });
  return true;
}

/**
 * Replaces each `mxnet.slice_like` by an `openvino.StridedSlice` whose ends are computed at run time, so it is
 * valid at any size. Skips nodes with an input of unknown rank. Returns the names of the replaced nodes.
 * @param graph The graph to edit.
 * @param options Options for the inference that verifies the edit.
 */
export function replaceSliceLike(graph: Graph, options: InferOptions = {}): string[] {
  const pass: Pass = (graph, before) =>
    before.graph.nodes.filter((node) => node.op === mxnet.slice_like && replaceNode(graph, node, before));
  return runVerifiedPass(graph, options, pass);
}
