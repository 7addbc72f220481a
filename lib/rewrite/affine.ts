/** The constants of `x*scale + shift`, as further Mul and Add nodes are folded into them. */

import { add, type ElementEvaluator, multiply } from "../../ops/common/constant_folding/arithmetic.ts";
import { tabulate, toFlatIndex } from "../../ops/common/constant_folding/indexing.ts";
import { broadcast } from "../../ops/common/shape/broadcast.ts";
import { Dim } from "../dim/mod.ts";
import type { InferenceContext } from "../rule/mod.ts";
import { type Element, type Shape, TensorInfo } from "../shape/mod.ts";

/** A chain is split where a folded constant would have more elements than this. */
const MAX_FUSED_ELEMENTS = 65_536;

/** `x*scale + shift`. An omitted part is the identity. */
export interface Affine {
  readonly scale?: TensorInfo;
  readonly shift?: TensorInfo;
}

/** Whether an element is a finite number. */
export const isNumber = (x: Element): boolean => x instanceof Dim ? x.isConstant : Number.isFinite(x);

/** Whether every element of `constant` equals `number`. */
export const isAll = (constant: TensorInfo, number: number): boolean =>
  constant.values!.every((x) => (x instanceof Dim ? x.value : x) === number);

/** A constant of `shape`, whose elements `compute` derives from the broadcast `constants`. */
export function mapConstants(
  shape: Shape,
  constants: readonly TensorInfo[],
  compute: (elements: Element[]) => Element,
): TensorInfo {
  const parts = constants.map(({ shape, values }) => ({ sizes: shape.toNumbers()!, values: values! }));
  const values = tabulate(
    shape.toNumbers()!,
    (index) => compute(parts.map((part) => part.values[toFlatIndex(part.sizes, index)])),
  );
  return new TensorInfo(constants[0]!.dtype, shape, values);
}

/** The affine map followed by a Mul or Add of `constant`; undefined if the result is too large or overflows. */
export function composeAffine(
  c: InferenceContext,
  { scale, shift }: Affine,
  isMul: boolean,
  constant: TensorInfo,
): Affine | undefined {
  const shapes = [scale, shift, constant].flatMap((part) => part?.shape ?? []);
  if (c.numElements(broadcast(c, ...shapes)).constantTerm > MAX_FUSED_ELEMENTS) return undefined;
  const foldConstant = (evaluate: ElementEvaluator, part: TensorInfo | undefined): TensorInfo | undefined => {
    if (!part) return undefined;
    const shape = broadcast(c, part.shape, constant.shape);
    return mapConstants(shape, [part, constant], (pair) => evaluate(c, pair, constant.dtype));
  };
  const next = isMul
    ? { scale: foldConstant(multiply, scale) ?? constant, shift: foldConstant(multiply, shift) }
    : { scale, shift: foldConstant(add, shift) ?? constant };
  return [next.scale, next.shift].every((part) => !part || part.values!.every(isNumber)) ? next : undefined;
}
