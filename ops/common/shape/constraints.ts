/** Constraints on operands, whose errors give the expected value and the actual one. */

import {
  type Condition,
  type Dim,
  type DimLocation,
  eq,
  ge,
  gt,
  type InferenceContext,
  le,
  lt,
  type Mismatch,
  type Operand,
  or,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { requireLength } from "../constant_folding/data_movement.ts";

/** The location of the actual value, and a condition under which the bound need not hold. */
export type BoundOptions = DimLocation & { readonly unless?: Condition };

const createBoundCheck =
  (relation: Mismatch["relation"], compare: typeof ge) =>
  (c: InferenceContext, actual: Dim, expected: Operand, reason: string, options?: BoundOptions): void => {
    const bound = compare(actual, expected);
    if (bound === true) return;
    const { operand, axis, element, unless } = options ?? {};
    c.require(unless ? or(bound, unless) : bound, reason, {
      operand,
      axis,
      element,
      actual,
      relation,
      expected,
    });
  };

export const requireEqual = createBoundCheck(undefined, eq);
export const requireAtLeast = createBoundCheck("at least", ge);
export const requireAtMost = createBoundCheck("at most", le);
export const requireLessThan = createBoundCheck("less than", lt);
export const requireGreaterThan = createBoundCheck("greater than", gt);

/** Requires input `i`, if it is present, to have the shape `sizes`. */
export function expectInput(c: InferenceContext, i: number, sizes: readonly Operand[], reason: string): void {
  if (c.hasInput(i)) c.merge(c.input(i), c.makeShape(sizes), reason, { operand: i, isActualFirst: true });
}

/** Requires a list attribute to have `length` elements, unless it is omitted. */
export function checkLength(
  c: InferenceContext,
  name: string,
  list: readonly unknown[],
  length: number,
): void {
  if (list.length > 0) requireLength(c, list, length, name);
}

/** Whether `shape` is proved to have a dimension of 0. */
export const isEmpty = (c: InferenceContext, shape: Shape): boolean =>
  shape.dims?.some((size) => size.isConstant ? size.value === 0 : c.proves(eq(size, 0))) ?? false;

/**
 * Requires each of `dims` to be at least 1, unless one of `unlessZero` is 0. Data-dependent ones are skipped.
 * `axis` is that of the first; the others are on the axes that follow it.
 */
export function requirePositiveDims(
  c: InferenceContext,
  dims: readonly Dim[] | undefined,
  reason: string,
  { operand, axis }: DimLocation,
  unlessZero: readonly Dim[] = [],
): void {
  for (let i = 0; dims && i < dims.length; i++) {
    const size = dims[i]!;
    if ((size.value ?? 0) > 0 || c.hasUnknownSymbol(size) || c.proves(ge(size, 1))) continue;
    const unless = containsZero(unlessZero);
    requireAtLeast(c, size, 1, reason, { operand, axis: axis === undefined ? axis : axis + i, unless });
  }
}

/** The condition that one of `dims` is 0. */
export const containsZero = (dims: readonly Dim[]): Condition => or(...dims.map((size) => eq(size, 0)));
