/** Row-major index arithmetic, for computing the elements of small tensors. */

import type { DType, Element, InferenceContext } from "../../../lib/rule/mod.ts";

/** Maps an index of one tensor to an index of another. If that is unknown, it is undefined or has a NaN coordinate. */
export type IndexMap = (index: readonly number[]) => readonly number[] | undefined;

/** Whether `dtype` is a type in which models compute dimensions and indices. */
export const isIndexType = (dtype: DType | undefined): boolean => dtype === "int64" || dtype === "int32";

export const isKnownIndex = (index: ReturnType<IndexMap>): index is readonly number[] =>
  index !== undefined && !index.some(Number.isNaN);

/** `compute` at every index of a shape, in row-major order. It must not keep the index, which is reused. */
export function tabulate<T>(sizes: readonly number[], compute: (index: readonly number[]) => T): T[] {
  const count = sizes.reduce((a, b) => a * b, 1), results: T[] = [];
  const index = new Array<number>(sizes.length).fill(0);
  while (results.length < count) {
    results.push(compute(index));
    for (let axis = sizes.length - 1; axis >= 0 && ++index[axis]! === sizes[axis]; axis--) index[axis] = 0;
  }
  return results;
}

/** The row-major offset of `index`. It broadcasts: extra leading axes and axes of dimension 1 are ignored. */
export function toFlatIndex(sizes: readonly number[], index: readonly number[]): number {
  const offset = index.length - sizes.length;
  let flat = 0;
  for (let axis = 0; axis < sizes.length; axis++) {
    if (sizes[axis] !== 1) flat = flat * sizes[axis]! + index[offset + axis]!;
  }
  return flat;
}

/** Reads an input's element at an index, with broadcasting; undefined if the input has no values. */
export function createElementReader(
  c: InferenceContext,
  i: number,
): ((index: readonly number[]) => Element) | undefined {
  const values = c.values(i), sizes = values && c.input(i).toNumbers();
  return sizes && ((index) => values[toFlatIndex(sizes, index)]);
}

/** Fills an output, which must be set already, with an input's elements from the indices that `from` gives. */
export function moveValues(c: InferenceContext, output: number, input: number, from: IndexMap): void {
  const info = c.info(input);
  if (!info.hasValues) return;
  // A long constant is decoded only if it can hold dimensions, and an index into it is known.
  if (!isIndexType(info.dtype) && !c.values(input)) return;
  c.setValues(output, (sizes) => {
    const inputSizes = info.shape.toNumbers();
    return inputSizes && tabulate(sizes, (index) => {
      const source = from(index);
      return isKnownIndex(source) ? info.values?.[toFlatIndex(inputSizes, source)] : undefined;
    });
  });
}
