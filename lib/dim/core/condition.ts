/** Boolean conditions on dims. */

import { Dim, type Operand } from "./dim.ts";
import { divideByContent } from "./polynomial.ts";

/** How two dims can be compared. */
export type Relation = "==" | "!=" | ">=" | "<=" | ">" | "<";

/** Two dims and one of the three relations that the others are written with. */
export interface Comparison {
  /** The relation. */
  readonly op: "==" | "!=" | ">=";
  /** The left side. */
  readonly left: Dim;
  /** The right side. */
  readonly right: Dim;
}

/** Two or more conditions, of which all or one must hold. */
export interface LogicalExpression {
  /** All, or at least one. */
  readonly op: "and" | "or";
  /** The conditions. */
  readonly parts: readonly Condition[];
}

/** A boolean formula over dims. */
export type Condition = boolean | Comparison | LogicalExpression;

/** Whether `condition` is an `and` or an `or`. */
export const isLogical = (condition: Condition): condition is LogicalExpression =>
  typeof condition === "object" && "parts" in condition;

/** `left relation right`; a boolean if both sides are constant or have the same form. */
export function compare(left: Operand, relation: Relation, right: Operand): Condition {
  if (relation === "<=") return compare(right, ">=", left);
  if (relation === "<") return compare(right, ">", left);
  const a = Dim.of(left), b = Dim.of(right);
  if (relation === ">") return a.isConstant ? compare(a.sub(1), ">=", b) : compare(a, ">=", b.add(1));
  if (a.structurallyEquals(b)) return relation !== "!=";
  if (!a.isConstant || !b.isConstant) return { op: relation, left: a, right: b };
  return relation === ">=" ? a.constantTerm >= b.constantTerm : relation === "!=";
}

/**
 * `a == b`.
 * @param a The left operand.
 * @param b The right operand.
 */
export const eq = (a: Operand, b: Operand): Condition => compare(a, "==", b);
/**
 * `a != b`.
 * @param a The left operand.
 * @param b The right operand.
 */
export const ne = (a: Operand, b: Operand): Condition => compare(a, "!=", b);
/**
 * `a >= b`.
 * @param a The left operand.
 * @param b The right operand.
 */
export const ge = (a: Operand, b: Operand): Condition => compare(a, ">=", b);
/**
 * `a <= b`.
 * @param a The left operand.
 * @param b The right operand.
 */
export const le = (a: Operand, b: Operand): Condition => compare(b, ">=", a);
/**
 * `a > b`.
 * @param a The left operand.
 * @param b The right operand.
 */
export const gt = (a: Operand, b: Operand): Condition => compare(a, ">", b);
/**
 * `a < b`.
 * @param a The left operand.
 * @param b The right operand.
 */
export const lt = (a: Operand, b: Operand): Condition => compare(b, ">", a);
/**
 * `mod(a, divisor) == 0`.
 * @param a The dividend.
 * @param divisor The divisor.
 */
export const divisible = (a: Operand, divisor: Operand): Condition => eq(Dim.of(a).mod(divisor), 0);

export function joinConditions(op: LogicalExpression["op"], conditions: readonly Condition[]): Condition {
  const decisive = op === "or", parts: Condition[] = [];
  for (const condition of conditions) {
    if (condition === decisive) return decisive;
    if (typeof condition === "boolean") continue;
    if (condition.op === op) parts.push(...condition.parts);
    else parts.push(condition);
  }
  return parts.length > 1 ? { op, parts } : parts[0] ?? !decisive;
}

/**
 * All of them hold.
 * @param parts The operands.
 */
export const and = (...parts: Condition[]): Condition => joinConditions("and", parts);
/**
 * At least one of them holds.
 * @param parts The operands.
 */
export const or = (...parts: Condition[]): Condition => joinConditions("or", parts);

/**
 * The negation of `condition`.
 * @param condition The condition to negate.
 */
export function not(condition: Condition): Condition {
  if (typeof condition === "boolean") return !condition;
  if ("parts" in condition) {
    return joinConditions(condition.op === "or" ? "and" : "or", condition.parts.map(not));
  }
  const { left, op, right } = condition;
  return compare(left, op === ">=" ? "<" : op === "==" ? "!=" : "==", right);
}

/** Replaces each comparison by the result of `map`. */
export function mapComparisons(condition: Condition, map: (comparison: Comparison) => Condition): Condition {
  if (typeof condition === "boolean") return condition;
  if (!("parts" in condition)) return map(condition);
  return joinConditions(condition.op, condition.parts.map((part) => mapComparisons(part, map)));
}

/** Applies `map` to both sides of each comparison. */
export const mapDims = (condition: Condition, map: (e: Dim) => Dim): Condition =>
  mapComparisons(condition, ({ op, left, right }) => compare(map(left), op, map(right)));

/** The conditions whose conjunction is `condition`; none for `true`. */
export const getConjuncts = (condition: Condition): readonly Condition[] =>
  condition === true ? [] : condition !== false && condition.op === "and" ? condition.parts : [condition];

/** The dims that a condition compares. */
export const getConditionDims = (condition: Condition): Dim[] => appendDims(condition, []);

function appendDims(condition: Condition, dims: Dim[]): Dim[] {
  if (typeof condition === "boolean") return dims;
  if ("parts" in condition) { for (const part of condition.parts) appendDims(part, dims); }
  else dims.push(condition.left, condition.right);
  return dims;
}

/** The distinct symbols of a condition. */
export function getConditionSymbols(condition: Condition): readonly string[] {
  const dims = getConditionDims(condition);
  if (dims.length === 2 && dims[1]!.isConstant) return dims[0]!.symbols;
  const names = new Set<string>();
  for (const { symbols } of dims) for (const name of symbols) names.add(name);
  return [...names];
}

/** 1 where the condition holds and 0 elsewhere. */
export function indicator(condition: Condition): Dim {
  if (typeof condition === "boolean") return Dim.of(+condition);
  if (condition.op === "or" || condition.op === "!=") return Dim.of(1).sub(indicator(not(condition)));
  if ("parts" in condition) return condition.parts.map(indicator).reduce((a, b) => a.mul(b));
  const step = (e: Dim): Dim => e.add(1).max(0).sub(e.max(0));
  const difference = condition.left.sub(condition.right);
  return condition.op === ">="
    ? step(divideByContent(difference))
    : step(difference).sub(step(difference.sub(1)));
}
