/** An axis as an ordered product of factors, so that a dynamic axis can be followed through merges and splits. */

import { Dim } from "../../dim/mod.ts";
import { multiplySizes } from "./steps.ts";

export interface Factor {
  /** Its value at the exported sizes. */
  readonly size: number;
  readonly dim: Dim;
  /** The factor that it was split from; `dim` is that factor's divided by a constant. */
  readonly dividend?: Factor;
}

/** The factors of one axis, outermost first. A static axis of size 1 has none. */
export type Layout = readonly Factor[];

export const createStaticFactor = (size: number): Factor => ({ size, dim: Dim.of(size) });

export const isDynamicFactor = ({ dim }: Factor): boolean => !dim.isConstant;

export const isDynamic = (layout: Layout): boolean => layout.some(isDynamicFactor);

export const computeDim = (layout: Layout): Dim =>
  layout.reduce((product, { dim }) => product.mul(dim), Dim.of(1));

export const computeSize = (layout: Layout): number => multiplySizes(layout.map(({ size }) => size));

export const listSymbols = (layout: Layout): string[] => layout.flatMap(({ dim }) => dim.symbols);

/** `layout` with adjacent static factors multiplied, and without those of size 1. */
export function normalizeLayout(layout: Layout): Layout {
  const factors: Factor[] = [];
  for (const factor of layout) {
    const previous = factors.at(-1);
    if (isDynamicFactor(factor)) factors.push(factor);
    else if (previous && !isDynamicFactor(previous)) {
      factors[factors.length - 1] = createStaticFactor(previous.size * factor.size);
    } else if (factor.size !== 1) factors.push(factor);
  }
  return factors;
}

export const isSameLayout = (a: Layout, b: Layout): boolean =>
  a.length === b.length && a.every(({ dim }, index) => dim.structurallyEquals(b[index]!.dim));

/** The product of the sizes of the factors that precede the one whose dimension is `dim`; undefined if none is. */
export function computeOuterSize(layout: Layout, dim: Dim | undefined): number | undefined {
  const index = dim ? layout.findIndex((factor) => factor.dim.structurallyEquals(dim)) : -1;
  return index < 0 ? undefined : computeSize(layout.slice(0, index));
}

/**
 * The sizes of the parts into which `boundaries` cut a factor of `size`, after factors whose product is `outerSize`.
 * A boundary is a product of leading axes. Undefined if one of them is not at a divisor of the factor.
 */
export function cutFactor(
  size: number,
  outerSize: number,
  boundaries: readonly number[],
): number[] | undefined {
  const inside = boundaries.filter((boundary) => boundary > outerSize && boundary < outerSize * size);
  const cuts = [outerSize, ...new Set(inside.toSorted((a, b) => a - b)), outerSize * size];
  const parts = cuts.slice(1).map((cut, index) => cut / cuts[index]!);
  return parts.every(Number.isInteger) ? parts : undefined;
}
