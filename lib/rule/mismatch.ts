/** The errors for a dimension or a rank that differs from the expected one. */

import { type ErrorDetails, ShapeError } from "../base/mod.ts";
import { type Condition, Dim, getConditionDims, type Operand, printCondition } from "../dim/mod.ts";
import type { Shape } from "../shape/mod.ts";

/** Where a dimension is. An error names it after the reason: "(X, axis 1)". */
export interface DimLocation {
  /** The operand's name, the input's index, or a shape, which stands for the input that has it. */
  readonly operand?: string | number | Shape;
  /** The axis. */
  readonly axis?: number;
  /** The index of the element, for a value that is read from a tensor. */
  readonly element?: number;
  /** For `merge`: its first argument is the actual value, and its second the expected one. */
  readonly isActualFirst?: boolean;
}

/** An actual value that violates a constraint: "expected at least 4, got 3". */
export interface Mismatch extends DimLocation {
  /** The required value, or the bound. */
  readonly expected: Operand;
  /** How `actual` must relate to `expected`; equality by default. */
  readonly relation?: "at least" | "at most" | "less than" | "greater than" | "a multiple of";
  /** The value found. */
  readonly actual: Operand;
}

/** A constraint that can never hold. */
export class ConflictError extends ShapeError {
  /** The constraint's condition. */
  readonly condition: Condition;
  /** The conflicting dimensions, whose origins the diagnostic traces. */
  readonly sizes: readonly Dim[];

  /** `detail` states the constraint and the actual values. */
  constructor(detail: string, condition: Condition, sizes: readonly Dim[], details?: ErrorDetails) {
    super(detail, { code: "unsatisfiable-constraint", ...details });
    this.condition = condition;
    this.sizes = sizes;
  }
}

/** The text that follows a reason, such as " (input 1, axis 0)"; empty if `location` is. */
export function formatLocation({ operand, axis, element }: DimLocation): string {
  const text = [
    typeof operand === "number" ? `input ${operand}` : operand,
    axis !== undefined && `axis ${axis}`,
    element !== undefined && `element ${element}`,
  ].filter(Boolean).join(", ");
  return text && ` (${text})`;
}

/** The detail and the fields of the error for `mismatch`, whose operand is a name or an index. */
export function describeMismatch(
  reason: string,
  { operand, axis, element, relation, expected, actual }: Mismatch,
): { detail: string; fields: Record<string, unknown> } {
  const location = formatLocation({ operand, axis, element });
  const values = { expected: Dim.of(expected).toJSON(), actual: Dim.of(actual).toJSON() };
  const fields = Object.entries({ operand, axis, element, relation, ...values }).filter(([, value]) =>
    value !== undefined
  );
  return {
    detail: `${reason}${location}: expected ${relation ? `${relation} ` : ""}${expected}, got ${actual}`,
    fields: Object.fromEntries(fields),
  };
}

/** The error for a `condition` that can never hold. The diagnostic traces the origins of `tracedDims`. */
export function createConflictError(
  condition: Condition,
  reason: string,
  evidence: Mismatch | readonly Dim[] | undefined,
  tracedDims?: readonly Dim[],
): ConflictError {
  if (evidence && "actual" in evidence) {
    const { detail, fields } = describeMismatch(reason, evidence);
    const dims = tracedDims ?? [Dim.of(evidence.actual), Dim.of(evidence.expected)];
    return new ConflictError(detail, condition, dims, { code: "dimension-mismatch", fields });
  }
  if (evidence) {
    const fields = { dimensions: evidence.map((dim) => dim.toJSON()) };
    return new ConflictError(`${reason}: got ${evidence.join(" and ")}`, condition, evidence, { fields });
  }
  if (condition === false) return new ConflictError(reason, condition, []);
  const fields = { formula: printCondition(condition) }, dims = getConditionDims(condition);
  return new ConflictError(`${reason}: ${fields.formula} cannot hold`, condition, dims, { fields });
}
