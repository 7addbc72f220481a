/** The shapes that the scales and zero points of quantized operands may have. */

import { type Dim, eq, type InferenceContext, or } from "../../../lib/rule/mod.ts";
import { ONE } from "../../common/nn/window.ts";
import { requireOneElement } from "../../common/shape/fill.ts";

/** Requires each input in `indices` that is present to have one element. */
export function requirePerTensor(c: InferenceContext, indices: readonly number[]): void {
  for (const i of indices) if (c.hasInput(i)) requireOneElement(c, i);
}

/** Requires each input in `indices` that is present to be a scalar, or a vector of length 1 or `channels`. */
export function requirePerChannel(
  c: InferenceContext,
  indices: readonly number[],
  channels: Dim | undefined,
): void {
  for (const i of indices) {
    const length = c.hasInput(i) ? c.withRankAtMost(c.input(i), 1).at(0) : undefined;
    if (!length || !channels) continue;
    const reason = "there must be one element, or one for each output channel";
    const mismatch = { operand: i, axis: 0, actual: length, expected: channels };
    c.require(or(eq(length, 1), eq(length, channels)), reason, mismatch);
  }
}

/** Requires each input in `indices` that is present to have one element, or one for each column of input `matrix`. */
export function requirePerColumn(c: InferenceContext, indices: readonly number[], matrix: number): void {
  const weights = c.input(matrix);
  for (const i of indices) {
    const rank = c.inputs[i]?.shape.rank;
    if (!weights.dims || rank === undefined) continue;
    if (rank > 1 && weights.dims.length > 1) {
      const reason = `input ${i} must have one row for each matrix of input ${matrix}`;
      c.merge(c.replaceDim(weights, -2, ONE), c.input(i), reason);
    } else if (weights.dims.length === 2) requirePerChannel(c, [i], weights.at(-1));
    else requireOneElement(c, i);
  }
}

/** Example inputs: a scalar scale and zero point for each of `tensorNames`. */
export const createScaleInputs = (...tensorNames: string[]): Record<string, []> =>
  Object.fromEntries(tensorNames.flatMap((name) => [[`${name}_scale`, []], [`${name}_zero_point`, []]]));
