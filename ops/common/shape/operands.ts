/**
 * Reads parameters, such as axes and repeats, from inputs. The shared shape functions take parameters as values, so
 * that attributes can supply them too, and tensor operands as named input indices. A sole tensor operand is input 0.
 */

import { type Dim, type InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { type Axes, readAxes } from "./reduce.ts";

/** The length of input `i`, which must be a vector. */
export const readVectorLength = (c: InferenceContext, i: number): Dim =>
  c.dim(c.withRank(c.input(i), 1, i), 0);

/** The shape whose dimensions are the elements of input `i`, which must be a vector. */
export function readShapeVector(c: InferenceContext, i: number): Shape {
  c.withRank(c.input(i), 1, i);
  return c.shapeFromTensor(i);
}

/** The shape whose dimensions are the elements of input `i`, which may have any rank. */
export function readFlattenedShape(c: InferenceContext, i: number): Shape {
  const dims = c.dims(i);
  return dims ? new Shape(dims.map((_, index) => c.sizeFrom(i, index))) : Shape.UNKNOWN;
}

/** The axes in input `i`, which must be a vector. */
export function readAxisVector(c: InferenceContext, i: number): Axes {
  c.withRank(c.input(i), 1, i);
  return readAxes(c, i);
}

/** The shape that all inputs must have. */
export const mergeInputs = (c: InferenceContext, reason = "the inputs must match"): Shape =>
  c.inputShapes().reduce((a, b, operand) => c.merge(a, b, reason, { operand }), c.input(0));
