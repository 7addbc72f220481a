/** Type promotion: https://docs.pytorch.org/docs/stable/tensor_attributes.html#type-promotion-doc */

import { type DType, getBitWidth, type InferenceContext, isFloat, isInteger } from "../../../lib/rule/mod.ts";
import { getCategory, isComplex, toReal } from "../../common/builders/dtypes.ts";

type MaybeDType = DType | undefined;

const isIntegral = (dtype: MaybeDType): boolean => dtype === "bool" || isInteger(dtype);

/** The default float type for an integer or a boolean; any other type itself. */
export const toFloat = (dtype: MaybeDType): MaybeDType => isIntegral(dtype) ? "float32" : dtype;
/** The type in which sums and products accumulate. */
export const toAccumulator = (dtype: MaybeDType): MaybeDType => isIntegral(dtype) ? "int64" : dtype;

export function toComplex(dtype: MaybeDType): MaybeDType {
  if (dtype === undefined || isComplex(dtype)) return dtype;
  return dtype === "float64" ? "complex128" : dtype === "float16" ? "complex32" : "complex64";
}

/** `torch.promote_types`. */
function promoteTypes(a: DType, b: DType): DType {
  if (a === b) return a;
  if (isComplex(a) || isComplex(b)) return toComplex(promoteTypes(toReal(a), toReal(b)))!;
  if (getCategory(a) !== getCategory(b)) return getCategory(a) > getCategory(b) ? a : b;
  const difference = getBitWidth(a)! - getBitWidth(b)!;
  if (difference !== 0) return difference > 0 ? a : b;
  return isInteger(a) ? "int16" : "float32";
}

/** Operands of `lower` priority matter only if their category is higher. */
function combinePriorities(higher: MaybeDType, lower: MaybeDType): MaybeDType {
  if (!higher || !lower || getCategory(lower) <= getCategory(higher)) return higher ?? lower;
  return isComplex(lower) && isFloat(higher) ? toComplex(higher) : lower;
}

const getScalarType = (dtype: DType): DType =>
  isComplex(dtype) ? "complex64" : isFloat(dtype) ? "float32" : dtype;

/** `torch.result_type` of the inputs from `start` up to `end`. `scalarInputs` are Python numbers. */
export function promoteInputs(
  c: InferenceContext,
  scalarInputs: readonly number[] = [],
  start = 0,
  end = c.inputs.length,
): MaybeDType {
  const computeType = (unknownRank: number): MaybeDType => {
    const byPriority: MaybeDType[] = [];
    for (let i = start; i < end; i++) {
      const input = c.inputs[i];
      if (!input) continue;
      if (!input.dtype) return undefined;
      const priority = scalarInputs.includes(i) ? 2 : (input.shape.rank ?? unknownRank) === 0 ? 1 : 0;
      const dtype = priority === 2 ? getScalarType(input.dtype) : input.dtype;
      byPriority[priority] = promoteTypes(byPriority[priority] ?? dtype, dtype);
    }
    return combinePriorities(byPriority[0], combinePriorities(byPriority[1], byPriority[2]));
  };
  const dtype = computeType(1);
  return c.inputs.every((input) => !input || input.shape.dims) || dtype === computeType(0)
    ? dtype
    : undefined;
}

/** `torch.promote_types` of the inputs from `start` up to `end`, whatever their ranks. */
export function promoteAll(c: InferenceContext, start = 0, end?: number): MaybeDType {
  const dtypes = c.inputs.slice(start, end).flatMap((input) => input ? [input.dtype] : []);
  return dtypes.reduce((a, b) => a && b && promoteTypes(a, b), dtypes[0]);
}
