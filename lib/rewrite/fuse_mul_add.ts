/** Fuses a chain of Mul and Add by constants into at most one of each. */

import { broadcast } from "../../ops/common/shape/broadcast.ts";
import { getBuilder, type Graph, type Node, type Snapshot, type Tensor } from "../graph/mod.ts";
import type { Inference, InferOptions } from "../infer/mod.ts";
import type { Op } from "../rule/mod.ts";
import { TensorInfo } from "../shape/mod.ts";
import { isAll, mapConstants } from "./affine.ts";
import { type Chain, findChains } from "./mul_add_chain.ts";
import { runVerifiedPass } from "./verify_pass.ts";

type Step = readonly [op: Op, constant?: TensorInfo];

/** Steps equivalent to a chain. A Mul by 1 or Add of 0 is dropped unless it broadcasts the input. */
function planSteps(before: Inference, { family, input, nodes, affine: { scale, shift } }: Chain): Step[] {
  const constants = [scale, shift].filter((part) => part !== undefined), steps: Step[] = [];
  if (scale && !isAll(scale, 1)) steps.push([family.mul, scale]);
  if (shift && !isAll(shift, 0)) steps.push([family.adds[0]!, shift]);
  if (steps.length === constants.length) return steps;

  const [c] = before.createContext(nodes.at(-1)!), shape = before.of(input);
  const constantShape = broadcast(c, ...constants.map((constant) => constant.shape));
  if (constantShape.rank === 0 || shape.dims && shape.structurallyEquals(c.output(0))) return steps;
  const [op, constant] = steps[0] ?? [scale ? family.mul : family.adds[0]!, constants[0]];
  return [[op, mapConstants(constantShape, [constant!], ([x]) => x)]];
}

/** Replaces a no-op chain whose output tensor must keep its name. */
function createIdentityStep({ family, affine }: Chain): Step {
  if (family.identity) return [family.identity];
  const constant = (affine.scale ?? affine.shift)!;
  return [family.mul, TensorInfo.constant(1, constant.dtype)];
}

/** Replaces `last`, a chain's last node, with `steps`, preserving its name and its output. */
function replaceLastNode(graph: Graph, last: Node, input: Tensor, steps: readonly Step[]): void {
  steps.forEach(([op, constant], i) => {
    const createName = (part: string): string => graph.createUniqueName(`${last.name}/${op.name}${part}`);
    const inputs = constant ? [input, getBuilder(graph).define(createName("_constant"), constant)] : [input];
    if (i === steps.length - 1) graph.edit(last, { op, inputs });
    else input = graph.add(op, inputs, {}, { name: createName(""), opset: last.opset });
  });
}

function fuseChains(graph: Graph, before: Inference): Node[] {
  const original = before.graph, fused = new Set<Node>(), bypassed = new Map<Tensor | undefined, Tensor>();
  for (const chain of findChains(before)) {
    const { nodes, family } = chain, last = nodes.at(-1)!, output = last.outputs[0]!;
    const isOutputRequired = original.outputs.includes(output) ||
      original.getConsumers(output).some((consumer) => consumer.captures.includes(output));
    const steps = planSteps(before, chain), input = bypassed.get(chain.input) ?? chain.input;
    if (steps.length === 0 && isOutputRequired) steps.push(createIdentityStep(chain));
    const isMinimal = steps.length === nodes.length && steps.at(-1)![1] &&
      (nodes.length === 1 || nodes[0]!.op === family.mul && last.op !== family.mul);
    if (isMinimal) continue;

    for (const node of steps.length > 0 ? nodes.slice(0, -1) : nodes) graph.remove(node);
    if (steps.length === 0) bypassed.set(output, input);
    replaceLastNode(graph, last, input, steps);
    for (const node of nodes) fused.add(node);
  }

  for (const node of original.nodes) {
    if (!fused.has(node) && node.inputs.some((tensor) => bypassed.has(tensor))) {
      graph.edit(node, { inputs: node.inputs.map((tensor) => bypassed.get(tensor) ?? tensor) });
    }
  }
  removeUnusedConstants(graph, original, fused);
  return [...fused];
}

/** Removes constant nodes consumed only by `fused` nodes, which would otherwise become graph outputs. */
function removeUnusedConstants(graph: Graph, original: Snapshot, fused: ReadonlySet<Node>): void {
  const current = graph.snapshot(), operands = new Set([...fused].flatMap((node) => node.inputs));
  for (const tensor of operands) {
    const node = current.getProducer(tensor!);
    if (node?.inputs.length !== 0 || node.outputs.length > 1) continue;
    if (current.getConsumers(tensor!).length === 0 && !original.outputs.includes(tensor!)) graph.remove(node);
  }
}

/**
 * Fuses each chain of Mul and Add by constants into a Mul and an Add, one of the two, or nothing. A chain ends
 * at a graph output or at a tensor with another consumer. Returns the names of the fused nodes.
 * @param graph The graph to edit.
 * @param options Options for the inference that verifies the edit.
 */
export function fuseMulAdd(graph: Graph, options: InferOptions = {}): string[] {
  return runVerifiedPass(graph, options, fuseChains);
}
