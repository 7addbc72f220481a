/** Normalizations, and operands with one element for each channel. */

import type { Dim, InferenceContext, Shape } from "../../../lib/rule/mod.ts";
import { broadcastTo } from "../shape/broadcast.ts";
import { requirePositiveDims } from "../shape/constraints.ts";
import { ONE } from "./window.ts";

/** Operand shapes by the names that errors use. An absent operand is undefined. */
export type NamedShapes = Readonly<Record<string, Shape | undefined>>;

/** The shapes of the consecutive inputs from index `start` on, by `names`. */
export function getNamedInputs(c: InferenceContext, start: number, ...names: string[]): NamedShapes {
  const shapes: Record<string, Shape | undefined> = {};
  names.forEach((name, i) => shapes[name] = c.inputs[start + i]?.shape);
  return shapes;
}

/** Requires each of `vectors` to have shape `[channels]`, and returns the merged `channels`. */
export function mergeChannelVectors(c: InferenceContext, channels: Dim, vectors: NamedShapes): Dim {
  for (const name in vectors) {
    const length = vectors[name] && c.withRank(vectors[name], 1, name).dims[0];
    if (!length || length === channels) continue;
    const reason = "a vector must have one element for each channel";
    channels = c.merge(channels, length, reason, { operand: name, axis: 0 });
  }
  return channels;
}

/** `input`, with its dimension on `axis` merged with the length of each of `vectors`. */
export const withChannelVectors = (
  c: InferenceContext,
  input: Shape,
  axis: number,
  vectors: NamedShapes,
): Shape => c.replaceDim(input, axis, mergeChannelVectors(c, c.dim(input, axis), vectors));

/** Input 0, whose channels on `axis` are merged with the length of the vectors `names`, from input 1 on. */
export const withChannelInputs = (c: InferenceContext, axis: number, ...names: string[]): Shape =>
  withChannelVectors(c, c.withRankAtLeast(c.input(0), 2), axis, getNamedInputs(c, 1, ...names));

/** Checks a normalization of `input` over the axes from `axis` on; `parameters` must broadcast to `input`. */
export function normalizeLayer(
  c: InferenceContext,
  input: Shape,
  axis: number,
  parameters: NamedShapes,
): Shape {
  const first = input.dims && c.axis(axis, input.dims), reason = "a normalized axis cannot be empty";
  requirePositiveDims(c, input.dims?.slice(first), reason, { operand: input, axis: first });
  for (const name in parameters) if (parameters[name]) broadcastTo(c, parameters[name], input, name);
  return input;
}

/** The shape of a mean over the axes from `axis` on: `[B, T, D]` gives `[B, T, 1]`. */
export const computeStatisticsShape = (c: InferenceContext, input: Shape, axis: number): Shape =>
  input.map((dim, i) => i < c.axis(axis, input.dims!) ? dim : ONE);
