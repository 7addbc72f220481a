/** Tensors whose rank depends on dimensions. */

import { and, type Dim, eq, getConditionDims, implies } from "../dim/mod.ts";
import { Shape, TensorInfo, type Variant } from "../shape/mod.ts";
import type { DimMethods } from "./dim_methods.ts";

/** Every later node runs once for each, so with more variants the rank is unknown. */
export const MAX_VARIANTS = 8;
/** Each rank test may lengthen the conditions. Past this many operands, the variants are dropped. */
const MAX_CONDITION_OPERANDS = 48;
/** A choice between more complex dimensions would be an unreadable formula. */
const MAX_CHOICE_COMPLEXITY = 12;

/** One short formula for dimension `axis` of all `variants`, which have the same rank. */
function findCommonDim(c: DimMethods, variants: readonly Variant[], axis: number): Dim | undefined {
  const dims = variants.map(({ info }) => info.shape.at(axis)!);
  const common = dims.find((candidate) =>
    variants.every(({ when }, i) =>
      candidate.structurallyEquals(dims[i]!) || implies(when, eq(candidate, dims[i]!), c.facts)
    )
  );
  if (common || variants.length > 2) return common;
  const { when } = variants[0]!, operands = getConditionDims(when);
  const isShort = operands.length <= 2 &&
    [...operands, ...dims].every((e) => e.complexity <= MAX_CHOICE_COMPLEXITY);
  return isShort ? c.choose(when, dims[0]!, dims[1]!) : undefined;
}

function findCommonShape(c: DimMethods, variants: readonly Variant[]): Shape {
  const { shape } = variants.at(-1)!.info;
  if (variants.every(({ info }) => info.shape.structurallyEquals(shape))) return shape;
  if (variants.some(({ info }) => info.shape.rank !== shape.rank)) return Shape.UNKNOWN;
  const dims = shape.dims!.map((_, axis) => findCommonDim(c, variants, axis));
  return dims.includes(undefined) ? Shape.UNKNOWN : new Shape(dims as Dim[]);
}

/** The tensor that is whichever of `alternatives` holds. Its rank is unknown unless a short formula covers them all. */
export function joinVariants(c: DimMethods, alternatives: readonly Variant[]): TensorInfo {
  const variants = alternatives.flatMap(({ when, info }) =>
    info.details.variants?.map((inner) => ({
      when: implies(inner.when, when, c.facts) ? inner.when : and(when, inner.when),
      info: inner.info,
    })) ??
      { when, info }
  );
  const last = variants.at(-1)!.info;
  // A copy, for a new `valueId`: the variants may hold different elements.
  if (variants.every(({ info }) => info.structurallyEquals(last) && info.shape.dims)) return last.with({});
  // The element type does not depend on dimensions, so any variant that has one determines it.
  const dtype = variants.find(({ info }) => info.dtype)?.info.dtype;
  if (variants.some(({ info }) => info.dtype && info.dtype !== dtype)) return TensorInfo.UNKNOWN;
  const shape = findCommonShape(c, variants);
  const isKept = variants.length <= MAX_VARIANTS &&
    variants.every(({ when }) => getConditionDims(when).length <= MAX_CONDITION_OPERANDS) &&
    (!shape.dims || variants.some(({ info }) => info.hasValues));
  return new TensorInfo(dtype, shape, undefined, isKept ? { variants } : undefined);
}

/** `info` without variants, which a shape function would otherwise copy to its outputs. */
export const removeVariants = (info: TensorInfo): TensorInfo =>
  info.details.variants ? info.with({ variants: undefined }) : info;
