/** Resource handles: scalars that point to a tensor, such as a variable. */

import { Dim, type DType, type InferenceContext, Shape, TensorInfo } from "../../../lib/rule/mod.ts";
import { createDeclaredShape, type DeclaredShape } from "../builders/standard_rules.ts";

/**
 * A handle to a tensor of `shape` and `dtype`. An unknown dimension of `shape` may change between reads.
 * @param c The inference context.
 * @param shape The shape of the referenced tensor.
 * @param dtype Its element type.
 */
export function handleTo(c: InferenceContext, shape: DeclaredShape, dtype: DType | undefined): TensorInfo {
  const common = new TensorInfo(dtype, createDeclaredShape(c, shape));
  const items = shape.dims?.includes(undefined) ? undefined : [common];
  const contents = { length: Dim.of(1), common, items };
  return new TensorInfo("resource", Shape.SCALAR, undefined, { contents });
}

/**
 * The current type of the tensor that the handle in input `i` refers to.
 * @param c The inference context.
 * @param i The index of the handle input.
 */
export function readHandle(c: InferenceContext, i: number): TensorInfo {
  const { common = TensorInfo.UNKNOWN, items } = c.info(i).details.contents ?? {};
  const reason = "it is dynamic in the variable's declared shape";
  return items ? common : common.reshaped(common.shape.map((n) => n.isConstant ? n : c.unknownDim(reason)));
}
