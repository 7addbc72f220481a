/** Element types, by NumPy's names, else by the framework's in lower case. */

/** An element type. Any other name is allowed too. */
export type DType =
  | "bool"
  | `${"int" | "uint"}${8 | 16 | 32 | 64}`
  | `float${16 | 32 | 64}`
  | "bfloat16"
  | "string"
  | (string & Record<never, never>);

export const isInteger = (dtype: DType | undefined): boolean =>
  dtype !== undefined && (dtype.startsWith("int") || dtype.startsWith("uint"));

export const isFloat = (dtype: DType | undefined): boolean =>
  dtype !== undefined && (dtype.startsWith("float") || dtype === "bfloat16");

/** The bits that one element takes, where the type fixes that. */
export function getBitWidth(dtype: DType | undefined): number | undefined {
  const digits = dtype === "bool" ? "8" : dtype?.match(/\d+/)?.[0];
  return digits === undefined ? undefined : Number(digits);
}
