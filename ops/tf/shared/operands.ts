/** Reads and checks the operands that several families of ops have. */

import type { Dim, InferenceContext, Shape, TensorInfo } from "../../../lib/rule/mod.ts";
import type { Pads } from "../../common/shape/pad.ts";
import { readHandle } from "../../common/containers/resource_handle.ts";

/** The dimension in input `i`, which must be a scalar. */
export function readScalarDim(c: InferenceContext, i: number): Dim {
  c.withRank(c.input(i), 0);
  return c.sizeFrom(i);
}

/** Requires the inputs from `start` up to `end` to be scalars. */
export function requireScalars(c: InferenceContext, start: number, end?: number): void {
  for (const shape of c.inputShapes(start, end)) c.withRank(shape, 0);
}

/** Reads the non-negative `[rank, 2]` padding matrix in input `i`. */
export function readPaddings(c: InferenceContext, i: number): Pads | undefined {
  c.withValue(c.dim(c.withRank(c.input(i), 2), 1), 2, `axis 1 of the paddings (input ${i}) must be 2`);
  const amounts = c.dims(i)?.map((_, index) => c.sizeFrom(i, index));
  return amounts &&
    { before: amounts.filter((_, index) => index % 2 === 0), after: amounts.filter((_, index) => index % 2) };
}

/** Sets outputs 1 and 2, the float range of a quantized result. Inputs from `boundsStart` on must be scalars. */
export function setRangeOutputs(c: InferenceContext, boundsStart: number = c.inputs.length): void {
  requireScalars(c, boundsStart);
  for (const i of [1, 2]) c.setOutput(i, c.scalar(), "float32");
}

/** Input 0 or, if it is a resource handle, the tensor that it refers to. */
export function readVariable(c: InferenceContext): TensorInfo {
  return c.dtype(0) === "resource" ? readHandle(c, 0) : c.info(0);
}

/** Merges the non-scalar `shapes`; a scalar if there are none. */
export function mergeUnlessScalar(c: InferenceContext, shapes: readonly Shape[]): Shape {
  const others = shapes.filter((shape) => shape.rank !== 0);
  return others.reduce((a, b) => c.merge(a, b), others[0] ?? c.scalar());
}
