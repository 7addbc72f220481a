/** Integer tensors whose elements are an arithmetic progression, so each is known at any length. */

import { Dim, type Element, ge, type InferenceContext, type Shape } from "../../../lib/rule/mod.ts";
import { isIndexType, tabulate } from "./indexing.ts";

/** Elements in row-major order. `first` and `last` are meaningless for an empty tensor. */
export interface Progression {
  readonly first: Dim;
  readonly last: Dim;
  /** 0 for a tensor that repeats one value. */
  readonly step: number;
}

/** The progression of input `i`, from its value range, or from its values if they are all equal. */
export function getProgression(c: InferenceContext, i: number): Progression | undefined {
  const { valueRange: range, step } = c.info(i).details;
  if (range?.min.structurallyEquals(range.max)) return { first: range.min, last: range.min, step: 0 };
  if (range && step) {
    return { first: range[step > 0 ? "min" : "max"], last: range[step > 0 ? "max" : "min"], step };
  }
  const values = c.values(i), first = values?.[0];
  const isUniform = first instanceof Dim &&
    values!.every((x) => x instanceof Dim && x.structurallyEquals(first));
  return isUniform ? { first, last: first, step: 0 } : undefined;
}

/** The progression that the values of input `i` form, if it is a vector of integers with a constant step. */
export function detectProgression(c: InferenceContext, i: number): Progression | undefined {
  const info = c.info(i);
  if (info.shape.rank !== 1 || !isIndexType(info.dtype)) return undefined;
  const { values } = info, first = values?.[0], second = values?.[1];
  if (!(first instanceof Dim && second instanceof Dim)) return undefined;
  const step = second.sub(first);
  const isTerm = (x: Element, index: number): boolean =>
    x instanceof Dim && x.structurallyEquals(first.add(step.mul(index)));
  if (step.value === undefined || !values!.every(isTerm)) return undefined;
  return { first, last: values!.at(-1) as Dim, step: step.value };
}

/** Gives output 0, which is set, the elements of a progression: as values if it is small, else as a value range. */
export function setProgression(c: InferenceContext, { first, last, step }: Progression): void {
  if (!Number.isSafeInteger(step)) return;
  let index = 0n;
  c.setValues(0, (sizes) => tabulate(sizes, () => step === 0 ? first : first.add(BigInt(step) * index++)));
  const output = c.outputs[0];
  if (!output || output.hasValues) return;
  const min = c.simplify(step < 0 ? last : first);
  const max = step === 0 ? min : c.simplify(step < 0 ? first : last);
  c.outputs[0] = output.with({ valueRange: { min, max }, step: step || undefined });
}

/** Gives output 0, which is set, one value for all its elements. */
export const setUniform = (c: InferenceContext, value: Dim): void =>
  setProgression(c, { first: value, last: value, step: 0 });

/** Whether every dimension of `shape` except `axis` is 1. */
export const isVectorAlong = (shape: Shape, axis: number): boolean =>
  shape.dims?.every((size, i) => i === axis || size.value === 1) ?? false;

/** The element at `index`, which is in range and counts from the end if it is negative. */
export function computeElement(c: InferenceContext, { first, last, step }: Progression, index: Dim): Dim {
  return c.choose(ge(index, 0), first.add(index.mul(step)), last.add(index.add(1).mul(step)));
}

/** The sum of the first `count` elements of a progression. */
export const sumProgression = ({ first, step }: Progression, count: Dim): Dim =>
  first.mul(count).add(count.mul(count.sub(1)).floorDiv(2).mul(step));
