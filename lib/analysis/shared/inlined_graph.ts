/** A model as the list of nodes that run, with calls inlined. */

import { SymshapeError } from "../../base/mod.ts";
import { getConsumedTensors, type Graph, type Node, type Tensor } from "../../graph/mod.ts";
import type { Execution, Frame, Inference } from "../../infer/mod.ts";
import type { Attributes, AttributeValues, InferenceContext } from "../../rule/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import { collectNestedSubgraphs, findInvariantOutput, getBodyFrames, getCalledFrame } from "./bodies.ts";
import { memoizePerInference } from "./inference_cache.ts";

/** A tensor in one run of its graph. */
export interface Value {
  /** Consecutive from 0 within one model, so that arrays can be indexed by it. */
  readonly id: number;
  readonly name: string;
  readonly tensor: Tensor;
  readonly frame: Frame;
  readonly info: TensorInfo;
  /** Whether it is a weight, or is computed from those alone. */
  readonly isConstant: boolean;
  /** Undefined for an input or an initializer. The producer of a constant is a step only of a `verbatim` graph. */
  readonly producer: Step | undefined;
}

/** A node that runs once. */
export interface Step {
  readonly name: string;
  readonly node: Node;
  readonly frame: Frame;
  readonly reads: readonly (Value | undefined)[];
  readonly writes: readonly Value[];
  /** The runs of its subgraphs, if it is a branch or a loop and control flow is nested. */
  readonly bodies: readonly Body[];
  /** The graphs that it holds at any depth, whether or not they run. */
  readonly subgraphs: readonly Graph[];
}

export interface InlinedGraph {
  readonly inputs: readonly Value[];
  readonly steps: readonly Step[];
  readonly outputs: readonly Value[];
}

/** A run of a subgraph. Its `inputs` are only those that are not tensors of the graph around it. */
export interface Body extends InlinedGraph {
  readonly execution: Execution;
}

const NONE: readonly never[] = [];

/** The steps with those of their bodies, each after the steps that it contains. */
export function flattenSteps(steps: readonly Step[], flat: Step[] = []): Step[] {
  for (const step of steps) {
    for (const body of step.bodies) flattenSteps(body.steps, flat);
    flat.push(step);
  }
  return flat;
}

const RANDOM_OP =
  /random|bernoulli|multinomial|TruncatedNormal$|^StatefulUniform|^(rand(n|int|perm)?|(log_)?normal|uniform)(_|_like)?$/i;

/** Whether `node` draws random numbers, so that its output is no constant even if its inputs are. */
export const isRandom = ({ op }: Node): boolean => RANDOM_OP.test(op.name);

/** The values that `value` is computed from; none for an input or a weight. */
export const getOperands = ({ producer }: Value): readonly Value[] =>
  producer?.reads.filter((read) => read !== undefined) ?? NONE;

/** The initializer that a constant is a cast, a copy or a transposition of. */
export function getStoredWeight(value: Value): Value {
  while (value.producer?.reads[0]) value = value.producer.reads[0];
  return value;
}

/**
 * Inlines each call. By `mode`, a branch or a loop gets `bodies` (`nested`); a decided branch is inlined too
 * (`decided`); or the nodes stay as the file has them, those that compute constants among them (`verbatim`).
 */
export function inlineCalls(inference: Inference, mode: "nested" | "decided" | "verbatim"): InlinedGraph {
  type Scope = (tensor: Tensor) => Value;
  let valueCount = 0;

  function createValue(tensor: Tensor, frame: Frame, isConstant = false, producer?: Step): Value {
    const info = inference.info(tensor, frame);
    return { id: valueCount++, name: frame.path + tensor.name, tensor, frame, info, isConstant, producer };
  }

  /** The bodies of `node`. `aliases` gains, by tensor id, each output of a loop that is one of its inputs. */
  function createBodies(node: Node, frame: Frame, outer: Scope, aliases: (Value | undefined)[]): Body[] {
    const frames = getBodyFrames(inference, node, frame), shared = new Set<number>();
    // A subgraph's inputs correspond to the last inputs of its node.
    const getArgument = ({ graph }: Frame, index: number) => node.inputs.at(index - graph.inputs.length);
    for (const body of node.op.controlFlow === "loop" ? frames : []) {
      body.graph.inputs.forEach((parameter, index) => {
        const argument = getArgument(body, index),
          output = argument && findInvariantOutput(body, parameter, argument);
        if (!output) return;
        shared.add(index);
        aliases[output.id] = outer(argument);
      });
    }
    return frames.map((body) => {
      const inputs: Value[] = [], steps: Step[] = [];
      const values = body.graph.inputs.map((parameter, index) => {
        const argument = getArgument(body, index);
        if (argument && (node.op.controlFlow === "branch" || shared.has(index))) return outer(argument);
        // A reserved list counts as the list that the loop fills, in the first iteration as in the others.
        const { items, length } = body.infos[parameter.id]?.details.contents ?? {};
        const filled = items?.length === 0 && length!.value !== 0 &&
          node.outputs.at(index - body.graph.inputs.length);
        inputs.push(filled ? createValue(filled, frame) : createValue(parameter, body));
        return inputs.at(-1);
      });
      return { execution: body.execution!, inputs, steps, outputs: inlineFrame(body, values, steps, outer) };
    });
  }

  function inlineFrame(
    frame: Frame,
    inputs: readonly (Value | undefined)[],
    steps: Step[],
    outer?: Scope,
  ): Value[] {
    const { graph, path } = frame, values: (Value | undefined)[] = new Array(graph.tensors.length);
    const getValue: Scope = (tensor) =>
      outer && tensor.graph !== graph.graph
        ? outer(tensor)
        : values[tensor.id] ??= createValue(tensor, frame, true);
    graph.inputs.forEach((tensor, i) => values[tensor.id] = inputs[i]);

    for (const node of graph.nodes) {
      const reads = getConsumedTensors(node).map((tensor) => tensor && getValue(tensor));
      const { controlFlow } = node.op, isNested = mode === "nested" && controlFlow !== undefined;
      const subgraphs = graph.subgraphs ? [...collectNestedSubgraphs(node)] : NONE;
      const isCall = subgraphs.length > 0 && (!controlFlow || mode === "decided" && controlFlow !== "loop");
      const called = isCall ? getCalledFrame(inference, node, frame) : undefined;
      // A branch takes the inputs after its condition.
      const results = called && inlineFrame(called, controlFlow ? reads.slice(1) : reads, steps, getValue);
      if (results) {
        node.outputs.forEach((tensor, i) => tensor && (values[tensor.id] = results[i]));
        continue;
      }
      const isConstant = reads.every((read) => !read || read.isConstant) && !isRandom(node),
        writes: Value[] = [];
      const bodies = isNested && !isConstant ? createBodies(node, frame, getValue, values) : NONE;
      const step = { name: path + node.name, node, frame, reads, writes, bodies, subgraphs };
      for (const tensor of node.outputs) {
        const isAlias = bodies.length > 0 && tensor && values[tensor.id];
        if (tensor && !isAlias) writes.push(values[tensor.id] = createValue(tensor, frame, isConstant, step));
      }
      if (!isConstant || mode === "verbatim") steps.push(step);
    }
    return graph.outputs.map(getValue);
  }

  const frame = inference.frames[0]!;
  const inputs = frame.graph.inputs.map((tensor) => createValue(tensor, frame)), steps: Step[] = [];
  return { inputs, steps, outputs: inlineFrame(frame, inputs, steps) };
}

/** Each branch or loop is a step with `bodies`, decided or not, so that binding does not change the steps. */
export const getNestedGraph: (inference: Inference) => InlinedGraph = memoizePerInference((inference) =>
  inlineCalls(inference, "nested")
);

/** A decided branch is inlined, and any other branch or loop is a step without `bodies`. */
export function getInlinedGraph(inference: Inference): InlinedGraph {
  const hasControlFlow = inference.frames.some(({ graph }) => graph.nodes.some(({ op }) => op.controlFlow));
  return hasControlFlow ? inlineCalls(inference, "decided") : getNestedGraph(inference);
}

/** The result of an op's optional hook, such as `cost`, for a step; undefined if the node is invalid. */
export function callOpHook<T>(
  inference: Inference,
  { node, frame }: Pick<Step, "node" | "frame">,
  part: ((c: InferenceContext, attrs: AttributeValues<Attributes>) => T) | undefined,
): T | undefined {
  try {
    return part?.(...inference.createContext(node, frame));
  } catch (error) {
    if (!(error instanceof SymshapeError)) throw error;
  }
}
