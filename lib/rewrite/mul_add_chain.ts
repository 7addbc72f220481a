/** Finds the chains of Mul and Add by constants that can be fused. */

import { onnx, openvino, tf } from "../../ops/mod.ts";
import type { Node, Snapshot, Tensor } from "../graph/mod.ts";
import type { Inference } from "../infer/mod.ts";
import type { Op } from "../rule/mod.ts";
import type { TensorInfo } from "../shape/mod.ts";
import { type Affine, composeAffine, isNumber } from "./affine.ts";

/** One framework's ops. The pass emits the first of `adds`. */
interface Family {
  readonly mul: Op;
  readonly adds: readonly Op[];
  readonly identity?: Op;
}

/** Nodes in which each output is consumed only by the next, and the affine map that they apply to `input`. */
export interface Chain {
  readonly family: Family;
  readonly input: Tensor;
  readonly nodes: Node[];
  affine: Affine;
}

/** A function, since reading an op evaluates its whole domain. */
const listFamilies = (): Family[] => [
  { mul: onnx.Mul, adds: [onnx.Add], identity: onnx.Identity },
  { mul: tf.Mul, adds: [tf.AddV2, tf.Add], identity: tf.Identity },
  { mul: openvino.Multiply, adds: [openvino.Add] },
];

/** The info of `tensor` if its values are known and depend on no input, not even on an input's shape. */
function findConstant(before: Inference, tensor: Tensor): TensorInfo | undefined {
  const { graph } = before, producer = graph.getProducer(tensor);
  if (producer ? producer.inputs.length + producer.captures.length > 0 : graph.inputs.includes(tensor)) {
    return;
  }
  const info = before.info(tensor);
  return info.values?.every(isNumber) ? info : undefined;
}

/** The operand and the constant of a Mul or Add, if it has NumPy's broadcasting. */
function matchStep(before: Inference, node: Node): { input: Tensor; constant: TensorInfo } | undefined {
  if (node.inputs.length !== 2 || !node.outputs[0]) return undefined;
  if ((node.attrs.auto_broadcast ?? "numpy") !== "numpy") return undefined;
  for (const side of [1, 0]) {
    const constant = findConstant(before, node.inputs[side]!);
    if (constant) return { input: node.inputs[1 - side]!, constant };
  }
}

const hasSingleUse = (graph: Snapshot, tensor: Tensor): boolean =>
  graph.getConsumers(tensor).length === 1 && !graph.outputs.includes(tensor);

/** The maximal chains of a graph, in topological order. */
export function findChains(before: Inference): Chain[] {
  const chains: Chain[] = [], byOutput = new Map<Tensor, Chain>(), families = listFamilies();
  for (const node of before.graph.nodes) {
    const family = families.find(({ mul, adds }) => node.op === mul || adds.includes(node.op));
    const step = family && matchStep(before, node);
    if (!step) continue;
    const { input, constant } = step, isMul = node.op === family.mul;
    let chain = byOutput.get(input);
    const composed = chain?.family === family && hasSingleUse(before.graph, input) &&
      composeAffine(before.createContext(node)[0], chain.affine, isMul, constant);
    if (chain && composed) chain.affine = composed;
    else {
      chain = { family, input, nodes: [], affine: isMul ? { scale: constant } : { shift: constant } };
      chains.push(chain);
    }
    chain.nodes.push(node);
    byOutput.set(node.outputs[0]!, chain);
  }
  return chains;
}
