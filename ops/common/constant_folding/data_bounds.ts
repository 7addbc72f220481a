/**
 * Bounds of integers that have no value range. A mask's sum cannot be negative, so a single one gets a symbol. Position
 * ids that are counted from a mask grow with a dimension, so above some size the data decides if they fit a table.
 */

import { Dim, ge, type InferenceContext, isInteger, type Operand } from "../../../lib/rule/mod.ts";
import { getInputValueRange } from "./data_movement.ts";
import { add, type ElementEvaluator, multiply, subtract } from "./arithmetic.ts";
import { isIndexType } from "./indexing.ts";

/** Whether no element of an input is negative. */
export function isNonNegativeInput(c: InferenceContext, i: number): boolean {
  const { dtype, details: { nonNegative, valueRange: range } } = c.info(i);
  return nonNegative || dtype === "bool" || range !== undefined && c.proves(ge(range.min, 0));
}

/** Records that no element of output 0, which must be set, is negative. */
export function markNonNegative(c: InferenceContext): void {
  if (isIndexType(c.outputs[0]?.dtype) && !c.outputs[0]!.hasValues) {
    c.outputs[0] = c.outputs[0]!.with({ nonNegative: true });
  }
}

/** Gives output 0 a symbol for its value, if it is one unknown integer. It must be at least `min`. */
export function createCountSymbol(c: InferenceContext, min: Operand = 0): void {
  const isSingle = c.output(0).dims?.every((size) => size.value === 1);
  if (!isIndexType(c.outputs[0]?.dtype) || c.outputs[0]!.hasValues || !isSingle) return;
  c.setValues(0, () => [c.freshDim({ name: "count", reason: "it is computed from a tensor's values", min })]);
}

/** Gives the maximum of the inputs a symbol, if one of them is provably non-negative. */
export function createMaximumSymbol(c: InferenceContext): void {
  if ((c.output(0).rank ?? 0) > 1 || !isIndexType(c.outputs[0]?.dtype)) return;
  const lowerBound = c.inputs.map((_, i) => c.values(i)?.[0]).find((x) =>
    x instanceof Dim && c.proves(ge(x, 0))
  );
  if (lowerBound instanceof Dim) createCountSymbol(c, lowerBound);
}

/** Whether input `i` is a mask. A graph input is taken for one, since a sum or a product reads it. */
function isMask(c: InferenceContext, i: number): boolean {
  const { dtype, details: { dataMaximum, source } } = c.info(i);
  return dtype === "bool" || source !== undefined || dataMaximum?.value === 1;
}

/** Records that an element of output 0, which must be set, is `dataMaximum` for some data. */
export function setDataMaximum(c: InferenceContext, dataMaximum: Dim | undefined): void {
  const output = c.outputs[0];
  if (dataMaximum && output && isInteger(output.dtype) && !output.hasValues) {
    c.outputs[0] = output.with({ dataMaximum });
  }
}

/** Gives output 0 the maximum of the cumulative sums of `count` elements of input 0, if that is a mask. */
export function accumulateMask(c: InferenceContext, count: Dim | undefined): void {
  if (isMask(c, 0)) setDataMaximum(c, count);
}

/** Gives output 0 its maximum, if `fold` shifts an input that has one by a known range, or masks it. */
export function propagateDataMaximum(c: InferenceContext, fold: ElementEvaluator): void {
  if (c.inputs.length !== 2) return;
  for (let i = 0; i < 2; i++) {
    const maximum = c.inputs[i]?.details.dataMaximum;
    if (!maximum) continue;
    if (fold === multiply && isMask(c, 1 - i)) return setDataMaximum(c, maximum);
    const shift = getInputValueRange(c, 1 - i);
    if (!shift) continue;
    if (fold === add) setDataMaximum(c, maximum.add(shift.max));
    else if (fold === subtract && i === 0) setDataMaximum(c, maximum.sub(shift.min));
  }
}
