/** Tells `cost` which inputs of a quantized op hold parameters. */

import type { Dim, InferenceContext, Op } from "../../../lib/rule/mod.ts";

/** The result of `inputParameters` for the scales and zero points at `indices`. */
export const markScales = (...indices: number[]): Record<number, 0> =>
  Object.fromEntries(indices.map((index) => [index, 0]));

/** Every element of input `index` as a parameter, as for an int32 bias, which could be taken for a list of dimensions. */
export const markWeight = (c: InferenceContext, index: number): Record<number, Dim> =>
  c.inputs[index]?.shape.rank ? { [index]: c.numElements(c.input(index)) } : {};

/** `inputParameters` of an op whose inputs are the data, and a scale and a zero point or the ends of a range. */
export const countDequantizedParameters = (c: InferenceContext): Record<number, Dim | 0> => ({
  ...markWeight(c, 0),
  ...markScales(1, 2),
});

/** `op`, marked with its part in `(convert(q) - offset) * scale`. */
export const asDequantizationStep = <O extends object>(
  dequantizationStep: Op["dequantizationStep"],
  op: O,
): O => ({ ...op, dequantizationStep });
