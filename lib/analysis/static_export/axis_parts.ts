/** Parts of an axis: where a reshape puts them, and whether a tensor varies along them. */

import { memoizeWeakly } from "../../base/mod.ts";
import { isSameElement } from "../../shape/mod.ts";
import { FIXED, getAxisLabels } from "./axis_labels.ts";
import { multiplySizes, type Value } from "./steps.ts";

/** `size` indices of `axis` that are `stride` apart. */
export interface AxisPart {
  readonly axis: number;
  readonly stride: number;
  readonly size: number;
}

/** The number of nodes upstream of a tensor within which its uniformity must be proved. */
const MAX_DEPTH = 200;

export const getWholeAxis = ({ sizes }: Value, axis: number): AxisPart => ({
  axis,
  stride: 1,
  size: sizes[axis]!,
});

/** The parts of the axes of `to` that `part` of `from` becomes in a reshape; undefined if it is not a product of parts. */
export function mapPart(part: AxisPart, from: Value, to: Value): AxisPart[] | undefined {
  const low = part.stride * multiplySizes(from.sizes.slice(part.axis + 1)), high = low * part.size;
  const parts = to.sizes.flatMap((size, axis) => {
    const stride = multiplySizes(to.sizes.slice(axis + 1));
    const start = Math.max(low, stride), end = Math.min(high, stride * size);
    return start < end ? { axis, stride: start / stride, size: end / start } : [];
  });
  return parts.every(({ stride, size }) => Number.isInteger(stride) && Number.isInteger(size))
    ? parts
    : undefined;
}

function proveUniform(value: Value, part: AxisPart, depth: number): boolean {
  const { values } = value.info, { producer } = value, { axis } = part;
  if (values?.every((element) => element !== undefined)) {
    const stride = part.stride * multiplySizes(value.sizes.slice(axis + 1));
    return values.every((element, index) =>
      Math.floor(index / stride) % part.size === 0 || isSameElement(element, values[index - stride])
    );
  }
  if (!producer || depth === MAX_DEPTH) return false;
  const { onnxOp, inputs: [data] } = producer;
  if (onnxOp === "ConstantOfShape") return true;
  if ((onnxOp === "Expand" || onnxOp === "Tile") && (data!.sizes.at(axis - value.sizes.length) ?? 1) === 1) {
    return true;
  }
  if (onnxOp === "Tile" && part.stride % data!.sizes[axis]! === 0) return true;
  if (onnxOp === "Reshape" || onnxOp === "Flatten") {
    return !!data!.info.shape.toNumbers() &&
      !!mapPart(part, value, data!)?.every((own) => isUniform(data!, own, depth + 1));
  }
  const labels = getAxisLabels(producer), label = labels?.outputs[producer.outputs.indexOf(value)]?.[axis];
  if (
    label === undefined || label === FIXED || labels!.indexesSamples || value.dataSources.has(producer.node)
  ) return false;
  return producer.inputs.every((input, index) => {
    const inputAxis = labels!.inputs[index]!.indexOf(label);
    return inputAxis < 0 || isUniform(input!, { ...part, axis: inputAxis }, depth + 1);
  });
}

const getUniformParts = memoizeWeakly((_: Value) => new Map<string, boolean>());

/** Whether the elements of `value` are provably the same at every index of `part`. */
export function isUniform(value: Value, part: AxisPart, depth = 0): boolean {
  const key = `${part.axis} ${part.stride} ${part.size}`;
  return part.size === 1 ||
    getUniformParts(value).getOrInsertComputed(key, () => proveUniform(value, part, depth));
}
