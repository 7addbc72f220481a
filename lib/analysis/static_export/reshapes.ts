/** Recognizes the steps that only regroup the elements of a tensor. */

import { memoizeWeakly } from "../../base/mod.ts";
import { isFloat } from "../../shape/mod.ts";
import { multiplySizes, readAxis, readInteger, readNumbers, type Step, type Value } from "./steps.ts";

/** Whether the integers of `indices` enumerate, in order, every index of a tensor of `extents`. */
function isEnumeration(indices: Value, extents: readonly number[]): boolean {
  const count = multiplySizes(extents), { valueRange, step } = indices.info.details;
  if (indices.dataSources.size > 0 || multiplySizes(indices.sizes) !== count * extents.length) return false;
  return readNumbers(indices)?.every((index, position) => {
    const axis = position % extents.length, row = Math.floor(position / extents.length);
    return index === Math.floor(row / multiplySizes(extents.slice(axis + 1))) % extents[axis]!;
  }) ?? (extents.length === 1 && step === 1 && valueRange?.min.value === 0);
}

/** Whether `step` only regroups the elements of its first input, as does a Gather of every index in order. */
export const isReshape: (step: Step) => boolean = memoizeWeakly((step: Step) => {
  const { onnxOp, inputs: [data, operand], outputs: [output] } = step;
  if (!data || data.isConstant || !data.info.shape.toNumbers() || !output!.info.shape.toNumbers()) {
    return false;
  }
  // An empty tensor has no offsets to follow.
  if (data.sizes.includes(0)) return false;
  if (onnxOp === "Gather") {
    const size = data.sizes[readAxis(step, 0)]!;
    return size > 1 && isEnumeration(operand!, [size]);
  }
  if (onnxOp === "GatherND") {
    const extents = data.sizes.slice(0, operand!.sizes.at(-1));
    return readInteger(step, "batch_dims", 0) === 0 && multiplySizes(extents) > 1 &&
      isEnumeration(operand!, extents);
  }
  if (onnxOp !== "") return onnxOp === "Flatten" || onnxOp === "Reshape" && operand !== undefined;
  // In another domain, a reshape is any op whose second input is its output shape, with as many elements.
  const { sizes } = output!,
    target = operand?.sizes.length === 1 && operand.sizes[0] === sizes.length && readNumbers(operand);
  const isWildcard = (size: number): boolean =>
    size === -1 || size === 0 && /^reshape$/i.test(step.node.op.name);
  return !!target && !isFloat(operand!.info.dtype) && multiplySizes(sizes) === multiplySizes(data.sizes) &&
    target.every((size, axis) => size === sizes[axis] || isWildcard(size));
});
