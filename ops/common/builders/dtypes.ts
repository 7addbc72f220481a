/** The parts of type promotion that frameworks agree on. */

import { type DType, getBitWidth, isInteger } from "../../../lib/rule/mod.ts";

export const isComplex = (dtype: DType | undefined): boolean => dtype?.startsWith("complex") ?? false;

/** The type of a complex number's parts; any other type itself. */
export const toReal = <T extends DType | undefined>(dtype: T): T | DType =>
  isComplex(dtype) ? `float${getBitWidth(dtype)! / 2}` : dtype;

/** Booleans, integers, floats and complex numbers, from 0 to 3. A mixed operation has the higher category. */
export const getCategory = (dtype: DType): number =>
  dtype === "bool" ? 0 : isInteger(dtype) ? 1 : isComplex(dtype) ? 3 : 2;
