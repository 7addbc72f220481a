import assert from "node:assert/strict";
import { cost, Graph, infer } from "../../mod.ts";
import { assertTensor } from "../support.ts";

export function inferLayer(shape, build, dtype) {
  const y = build(new Graph().input("x", shape, dtype)), inference = infer(y.graph);
  if (inference.errors.length > 0) throw new Error(inference.errors[0].message);
  return [inference, y];
}

/** The numbers are those of the `torch.nn` module with the same arguments. */
export function assertLayer(shape, build, expected, parameters = 0, dtype = "float32") {
  const [inference, y] = inferLayer(shape, build, dtype);
  assertTensor(inference, y, expected);
  assert.equal(cost(inference).parameters.value, parameters);
}

export const assertLayerError = (shape, build, message) =>
  assert.throws(() => inferLayer(shape, build), message);
