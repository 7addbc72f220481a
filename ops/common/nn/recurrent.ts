/** Recurrent layers of any framework. */

import {
  type Dim,
  type InferenceContext,
  mapExampleShapes,
  oneOf,
  type OpExample,
  type Shape,
  sumDims,
  withExample,
} from "../../../lib/rule/mod.ts";

/** An `adaptExample` result for a bidirectional layer, whose `example` has a dimension of 1 for the directions. */
export const addReverseDirection = (example: OpExample): Pick<OpExample, "inputs"> =>
  mapExampleShapes(example, (shape) => shape.map((dim) => dim === 1 ? 2 : dim));

/** The attribute `direction` of ONNX and OpenVINO. */
export const DIRECTION = withExample(
  oneOf("forward", "reverse", "bidirectional"),
  (direction, example) => direction === "bidirectional" && addReverseDirection(example),
);

/** Splits `[steps, batch, features]`, or `[batch, steps, features]` if `isBatchFirst`. */
export function splitSequence(
  c: InferenceContext,
  input: Shape,
  isBatchFirst: boolean,
): Record<"steps" | "batch" | "features", Dim> {
  const [first, second, features] = c.withRank(input, 3).dims as [Dim, Dim, Dim];
  return isBatchFirst ? { batch: first, steps: second, features } : { steps: first, batch: second, features };
}

/** The multiply-accumulates of applying all `weights` to each vector on the last axis of `input`. */
export function computeRecurrentCost(c: InferenceContext, input: Shape, weights: Shape[]): Dim | undefined {
  if (!input.dims || weights.some(({ dims }) => !dims)) return undefined;
  const weightCount = sumDims(weights.map((shape) => c.numElements(shape)));
  return c.numElements(c.subshape(input, 0, -1)).mul(weightCount);
}
