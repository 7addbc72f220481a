/** Ops that turn a shape into values. */

import { Dim, type DType, type InferenceContext, Shape, TensorInfo } from "../../../lib/rule/mod.ts";

/** Sets an output to the vector of these sizes, whose length is unknown if they are. */
export function setSizes(c: InferenceContext, i: number, sizes: Shape["dims"], dtype: DType): void {
  c.setInfo(i, new TensorInfo(dtype, c.vector(sizes?.length), sizes));
}

/** Sets output 0 to a scalar, whose value may be unknown. */
export function setCount(c: InferenceContext, count: Dim | number | undefined, dtype: DType): void {
  c.setInfo(0, new TensorInfo(dtype, Shape.SCALAR, count === undefined ? undefined : [Dim.of(count)]));
}
