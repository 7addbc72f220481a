/** Runs shape functions again: those of a whole inference at given values, or that of one node on other inputs. */

import { memoizeUnbounded, unlessUndefined } from "../../base/mod.ts";
import { type Bindings, type Condition, Dim, mixHash } from "../../dim/mod.ts";
import { getSubgraphs, type Node } from "../../graph/mod.ts";
import { type Inference, runNode } from "../../infer/mod.ts";
import type { Op } from "../../rule/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";
import { type Budget, REBUILD_COST } from "../../solver/mod.ts";
import { memoizePerInference } from "./inference_cache.ts";

export type Inputs = readonly (TensorInfo | undefined)[];

/** Bounds the linear search among calls that differ only in their attributes. */
const MAX_CALLS_PER_HASH = 16;

/** The work of running all shape functions of an inference again. */
export const getRerunCost: (inference: Inference) => number = memoizePerInference(({ frames }) =>
  REBUILD_COST * frames.reduce((count, { graph }) => count + graph.nodes.length, 10)
);

/** `inference` bound to `bindings`, or undefined if they violate a constraint. */
export function tryBindSizes(
  inference: Inference,
  bindings: Bindings,
  budget?: Budget,
): Inference | undefined {
  budget?.consume(getRerunCost(inference));
  return unlessUndefined(() => inference.tryBind(bindings));
}

/** `tryBindSizes`, but also undefined if the unbound inference has an error. */
export function bindWithoutErrors(
  inference: Inference,
  bindings: Bindings,
  budget?: Budget,
): Inference | undefined {
  const bound = tryBindSizes(inference, bindings, budget);
  return bound?.errors.length === 0 ? bound : undefined;
}

/** The shape function of such a node is slow, and cannot run outside its graph. */
export const hasSubgraph = ({ attrs }: Node): boolean => getSubgraphs(attrs).length > 0;

/** The node's outputs for `inputs`; empty if its shape function rejects them. */
export const inferOutputs = (...parameters: Parameters<typeof runNode>): readonly TensorInfo[] =>
  runNode(...parameters)?.outputs ?? [];

const ARITHMETIC_KINDS: Readonly<Record<string, "sum" | "difference" | "product">> = {
  5: "sum",
  "-1": "difference",
  6: "product",
};
const foldedResults = new WeakMap<Op, string>();

/**
 * What the op of a node with two inputs computes, which its shape function shows by folding 2 and 3. The result is
 * cached by op, so it must not depend on the node's attributes, such as a scale of one operand.
 */
export function getArithmeticKind(node: Node): typeof ARITHMETIC_KINDS[string] | undefined {
  const { op, inputs } = node;
  if (inputs.length !== 2 || op.cost || op.controlFlow) return undefined;
  const fold = (): string =>
    `${
      inferOutputs({ ...node, attrs: {} }, [2, 3].map((x) => TensorInfo.constant([x], "int64")))[0]?.values
    }`;
  return op.isAddition ? "sum" : ARITHMETIC_KINDS[foldedResults.getOrInsertComputed(op, fold)];
}

function hashInputs(inputs: Inputs): number {
  let hash = 0;
  for (const info of inputs) {
    hash = mixHash(hash, info?.shape.hash ?? 0);
    if (!info?.hasValues || info.hasUnreadValues) continue;
    for (const element of info.values!) if (element instanceof Dim) hash = mixHash(hash, element.hash);
  }
  return hash;
}

const isSameAttribute = (a: unknown, b: unknown): boolean =>
  Object.is(a, b) ||
  Array.isArray(a) && Array.isArray(b) && a.length === b.length &&
    a.every((x, i) => isSameAttribute(x, b[i]));

/** Only the ONNX reader shares one record among nodes with equal attributes. */
function haveSameAttributes(a: Node, b: Node): boolean {
  if (a.attrs === b.attrs) return true;
  for (const name in a.op.attrs) if (!isSameAttribute(a.attrs[name], b.attrs[name])) return false;
  return true;
}

/** A cache keyed by a node's op and attributes and by the structure of `infos`, which repeated layers share. */
export function createCallCache<T>(): (node: Node, infos: Inputs, compute: () => T) => T {
  type Call = { readonly node: Node; readonly infos: Inputs; readonly result: T };
  const getCalls = memoizeUnbounded((_: Op) => new Map<number, Call[]>());
  return (node, infos, compute) => {
    const calls = getCalls(node.op).getOrInsert(mixHash(hashInputs(infos), node.outputs.length), []);
    const earlier = calls.find((call) =>
      haveSameAttributes(call.node, node) && call.node.opset === node.opset &&
      call.node.outputs.length === node.outputs.length && call.infos.length === infos.length &&
      infos.every((info, i) => info ? call.infos[i]?.structurallyEquals(info) : !call.infos[i])
    );
    if (earlier) return earlier.result;
    const result = compute();
    if (calls.unshift({ node, infos, result }) > MAX_CALLS_PER_HASH) calls.pop();
    return result;
  };
}

/** `inferOutputs` under the conditions `assume`, memoized. */
export function createNodeRunner(
  assume: readonly Condition[] = [],
): (node: Node, inputs: Inputs) => readonly TensorInfo[] {
  const getOutputs = createCallCache<readonly TensorInfo[]>();
  return (node, inputs) => getOutputs(node, inputs, () => inferOutputs(node, inputs, assume));
}
