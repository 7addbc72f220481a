/** The location of a dimension: an axis of a tensor, or an element of a shape tensor. */

import { Dim } from "../../dim/mod.ts";
import { formatDim } from "../../formula/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import type { Frame } from "../../infer/mod.ts";
import { getFoldableCount } from "../../rule/mod.ts";
import { type Element, isFloatExpression, type TensorInfo } from "../../shape/mod.ts";

/** A dimension, or an intermediate float from which one is computed. */
export type Value = NonNullable<Element>;

/** An axis or element within a tensor. */
export interface DimIndex {
  readonly kind: "axis" | "element";
  readonly index: number;
  readonly value: Value;
}

/** An axis or element, with its tensor. */
export interface DimLocation extends DimIndex {
  readonly tensor: Tensor;
  readonly frame: Frame;
}

/** A shape has no more elements than this, so longer tensors are data. */
const MAX_TRACED_ELEMENTS = 16;

export const hasTracedElements = ({ hasValues, shape }: TensorInfo): boolean =>
  hasValues && (getFoldableCount(shape) ?? Infinity) <= MAX_TRACED_ELEMENTS;

/** The axes of a tensor, then its known elements. */
export function getValueIndices(info: TensorInfo): DimIndex[] {
  const indices = info.shape.dims?.map((value, index): DimIndex => ({ kind: "axis", index, value })) ?? [];
  if (!hasTracedElements(info)) return indices;
  info.values?.forEach((value, index) =>
    value !== undefined && indices.push({ kind: "element", index, value })
  );
  return indices;
}

/** A cast changes a size's type, not the size. */
function stripCasts(value: Value): Value {
  if (typeof value === "number") return Number.isSafeInteger(value) ? Dim.of(value) : value;
  return isFloatExpression(value) && value.op === "cast" ? stripCasts(value.args[0]!) : value;
}

export function isSameValue(a: Value, b: Value): boolean {
  const [x, y] = [stripCasts(a), stripCasts(b)];
  if (x instanceof Dim || y instanceof Dim) {
    return x instanceof Dim && y instanceof Dim && x.structurallyEquals(y);
  }
  return x === y || formatValue(x) === formatValue(y);
}

export const isOne = (location: DimIndex | undefined): boolean =>
  location?.value instanceof Dim && location.value.value === 1;

/** The product of the values at `locations`, which must be integers. */
export const multiplyValues = (locations: readonly DimIndex[]): Dim =>
  locations.reduce((product, { value }) => product.mul(value as Dim), Dim.of(1));

export const getValueSymbols = (value: Value): readonly string[] =>
  typeof value === "number" ? [] : value instanceof Dim ? value.symbols : value.args.flatMap(getValueSymbols);

export function formatValue(value: Value): string {
  const bare = stripCasts(value);
  if (typeof bare === "number") return String(Number(bare.toPrecision(7)));
  return bare instanceof Dim ? formatDim(bare) : `${bare.op}(${bare.args.map(formatValue).join(", ")})`;
}
