/** The shapes and element types that files store, which inference only checks. */

import { Dim } from "../../dim/mod.ts";
import { getBuilder, type Tensor } from "../../graph/mod.ts";
import type { DType } from "../../shape/mod.ts";

/** Stored dimensions, with `null` for a dynamic one; undefined for an unknown rank. */
export type StoredDims = readonly (number | null)[] | undefined;

/** The dimensions in an untrusted `shape`. Anything but a non-negative integer is a dynamic one. */
export const toStoredDims = (shape: unknown): StoredDims =>
  Array.isArray(shape)
    ? shape.map((size) => Number.isSafeInteger(size) && size >= 0 ? size : null)
    : undefined;

/** Records the type that the file declares for the computed `tensor`. */
export function declareType(tensor: Tensor, dtype: DType | undefined, sizes: StoredDims): void {
  const dims = sizes?.map((size) => size === null ? undefined : Dim.of(size));
  getBuilder(tensor.graph).declaredTypes.set(tensor, { dtype, dims });
}
