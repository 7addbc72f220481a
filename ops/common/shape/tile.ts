/** Repeating a tensor, by counts or by broadcasting. */

import { Dim, type InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { rearrangeElements } from "../constant_folding/data_movement.ts";

/** Sets output 0 to input 0, whose shape is `shape`, repeated along each axis. */
export function tile(c: InferenceContext, shape: Shape, repeats: readonly Dim[] | undefined): void {
  if (!repeats) return rearrangeElements(c, c.unknownShapeOfRank(shape.rank), () => undefined);
  const { dims } = c.withRank(shape, repeats.length);
  const tiled = new Shape(dims.map((size, axis) => size.mul(repeats[axis]!)));
  rearrangeElements(c, tiled, (index) => index.map((i, axis) => i % dims[axis]!.value!));
}

/** Sets output 0 to input 0 repeated `count` times along `axis`, which is undefined if it is unknown. */
export function tileAxis(c: InferenceContext, axis: number | undefined, count: Dim): void {
  const shape = c.input(0), ones = shape.map(() => Dim.of(1));
  tile(c, shape, axis === undefined ? undefined : c.replaceDim(ones, axis, count).dims);
}

/** Sets output 0 to input 0 broadcast to a shape that it is known to fit. */
export function expand(c: InferenceContext, shape: Shape): void {
  // Forwards the input itself, so that a mask keeps the symbol for its count.
  if (shape.dims && shape.structurallyEquals(c.input(0))) c.forward(0, 0);
  else rearrangeElements(c, shape, (index) => index);
}
