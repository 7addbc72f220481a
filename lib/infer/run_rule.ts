import { createArgumentError, type ErrorCode, ShapeError, unlessFailed } from "../base/mod.ts";
import type { Condition } from "../dim/mod.ts";
import { getBuilder, Graph, type Node, type NodeOptions, type Tensor } from "../graph/mod.ts";
import type { Attributes, GivenAttributes, Op, RuleInput } from "../rule/mod.ts";
import { type DType, Shape, splitShapePattern, TensorInfo, type ValuesLike } from "../shape/mod.ts";
import type { InferOptions } from "./engine/options.ts";
import { inferForward } from "./infer.ts";
import type { Inference } from "./inference.ts";

/** An input whose shape is text, such as `"N, 3, H, W"`. */
export type TextInput = string | {
  readonly shape: string;
  readonly dtype?: DType;
  readonly values?: ValuesLike;
};

/** The inputs of a shape function, in order, or by the names that the report should give them. */
export type RuleInputs = readonly (RuleInput | TextInput)[] | Readonly<Record<string, RuleInput | TextInput>>;

/** The result of `runRule`. */
export interface RuleResult {
  /** The shape of each output. */
  readonly shapes: readonly Shape[];
  /** All that is known of each output. */
  readonly outputs: readonly TensorInfo[];
  /** The inference of the one node, with its constraints and `bind`. */
  readonly inference: Inference;
}

function addInput(graph: Graph, name: string, input: RuleInput | TextInput): Tensor | undefined {
  if (input === undefined) return undefined;
  if (typeof input === "string") return graph.input(name, splitShapePattern(input));
  if (input instanceof TensorInfo) return getBuilder(graph).addInput(name, input);
  if (input === null || input instanceof Shape || Symbol.iterator in input) return graph.input(name, input);
  const { dtype, values } = input,
    shape = typeof input.shape === "string" ? splitShapePattern(input.shape) : input.shape;
  if (values === undefined) return graph.input(name, shape, dtype);
  return graph.constant(values, { name, dtype, shape: shape as Shape | undefined });
}

/**
 * Runs the shape function of `op` on `inputs`, and throws a `ShapeError` if it fails.
 * `runRule(onnx.MatMul, ["N, K", ["K", 4]]).shapes[0]` is `[N, 4]`.
 * @param op The op.
 * @param inputs Its inputs, in order or by name.
 * @param attrs Its attributes.
 * @param options Options for the node and for the inference.
 */
export function runRule<A extends Attributes>(
  op: Op<A>,
  inputs: RuleInputs,
  attrs: Partial<GivenAttributes<A>> = {},
  options: NodeOptions & InferOptions = {},
): RuleResult {
  if (typeof inputs !== "object" || !inputs) {
    throw createArgumentError("runRule", "inputs", "an array or a record of shapes", inputs);
  }
  const graph = new Graph(), prefix = Array.isArray(inputs) ? "input" : "";
  const tensors = Object.entries(inputs).map(([name, input]) => addInput(graph, prefix + name, input));
  const node = graph.addNode<Attributes>(op as Op, tensors, attrs, options);
  const inference = inferForward(graph, options), [error] = inference.errors;
  if (error) throw new ShapeError(error.message, { code: error.code as ErrorCode, fields: error.fields });
  const outputs = node.outputs.map((tensor) => inference.info(tensor!));
  return { shapes: outputs.map(({ shape }) => shape), outputs, inference };
}

/** Runs the shape function of a graph's node on other `inputs`; undefined if it rejects them. */
export function runNode(
  { op, attrs: given, outputs, opset }: Node,
  inputs: readonly (TensorInfo | undefined)[],
  assume: readonly Condition[] = [],
): RuleResult | undefined {
  // A node read from a file keeps attributes that the op does not declare, which `runRule` rejects.
  const attrs = Object.fromEntries(Object.entries(given).filter(([name]) => Object.hasOwn(op.attrs, name)));
  return unlessFailed(() => runRule(op, inputs, attrs, { outputs: outputs.length, opset, assume }));
}
