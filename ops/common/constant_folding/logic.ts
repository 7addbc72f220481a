/** Comparisons and logic on single elements, and the condition of a predicate. A boolean is a `Dim` that is 0 or 1. */

import {
  and,
  type AssumptionSet,
  compare,
  type Condition,
  Dim,
  type Element,
  ge,
  getFoldableCount,
  indicator,
  type InferenceContext,
  isFloatExpression,
  isSameElement,
  ne,
  not,
  or,
  type Relation,
  simplifyCondition,
  type StateKey,
  type TensorInfo,
} from "../../../lib/rule/mod.ts";
import type { ElementEvaluator } from "./arithmetic.ts";
import { applyFloatOp, getCastOperand } from "./float/arithmetic.ts";
import { toComparableIntegers } from "./float/to_integer.ts";

/** The condition from which each boolean was last computed. The prover is stronger on it than on the formula. */
const ORIGINS: StateKey<WeakMap<Dim, Condition>> = { create: () => new WeakMap() };

/** The boolean that is true where a condition holds. */
export function toBooleanElement(c: InferenceContext, condition: Condition): Dim {
  if (typeof condition === "boolean") return Dim.of(+condition);
  const simplified = simplifyCondition(condition, c.facts), flag = c.simplify(indicator(simplified));
  if (!flag.isConstant) c.getState(ORIGINS).set(flag, simplified);
  return flag;
}

/** The condition under which the boolean `flag` is true. */
export function toCondition(c: InferenceContext, flag: Dim, facts: AssumptionSet = c.facts): Condition {
  if (flag.isConstant) return ge(flag, 1);
  const origin = c.getState(ORIGINS).get(flag);
  // `origin` may have been simplified in another scope, under other assumptions.
  const isValid = origin !== undefined &&
    facts.simplify(indicator(origin)).structurallyEquals(facts.simplify(flag));
  return isValid ? origin : ge(flag, 1);
}

/** Compares two elements. */
export const createComparisonEvaluator = (relation: Relation): ElementEvaluator => (c, [a, b]) => {
  if (a instanceof Dim && b instanceof Dim) return toBooleanElement(c, compare(a, relation, b));
  if (typeof a === "number" && typeof b === "number") {
    const order = a === b ? 0 : Math.sign(a - b);
    return toBooleanElement(c, Number.isNaN(order) ? relation === "!=" : compare(order, relation, 0));
  }
  const sides = a === undefined || b === undefined ? undefined : toComparableIntegers(c, a, b);
  return sides && toBooleanElement(c, compare(sides[0], relation, sides[1]));
};

/** An operand that equals `decisive` determines the result, even if others are unknown. */
const createLogicalEvaluator = (join: typeof and, decisive: number): ElementEvaluator => (c, operands) => {
  if (operands.some((x) => x instanceof Dim && x.value === decisive)) return Dim.of(decisive);
  if (!operands.every((x) => x instanceof Dim)) return undefined;
  return toBooleanElement(c, join(...operands.map((x) => toCondition(c, x))));
};

export const logicalAnd: ElementEvaluator = createLogicalEvaluator(and, 0);
export const logicalOr: ElementEvaluator = createLogicalEvaluator(or, 1);
export const logicalNot: ElementEvaluator = (c, [x]) =>
  x instanceof Dim ? toBooleanElement(c, not(toCondition(c, x))) : undefined;

/** The second operand where the first is true, else the third. */
export const select: ElementEvaluator = (c, [flag, thenValue, elseValue]): Element => {
  if (flag instanceof Dim && flag.isConstant) return flag.value ? thenValue : elseValue;
  if (flag instanceof Dim && thenValue instanceof Dim && elseValue instanceof Dim) {
    return c.choose(toCondition(c, flag), thenValue, elseValue);
  }
  const [a, b] = [getCastOperand(thenValue), getCastOperand(elseValue)],
    expression = [thenValue, elseValue].find(isFloatExpression);
  if (flag instanceof Dim && a && b && expression) {
    return applyFloatOp("cast", [c.choose(toCondition(c, flag), a, b)], expression.dtype);
  }
  return isSameElement(thenValue, elseValue) ? thenValue : undefined;
};

/** The disjunction of the variants' conditions under which `predicate` equals `truth`; undefined if unknown. */
export function findVariantsWithTruth(
  c: InferenceContext,
  predicate: TensorInfo,
  truth: boolean,
  facts: AssumptionSet = c.facts,
): Condition | undefined {
  const conditions = predicate.details.variants?.map(({ when, info }) => {
    const isTrue = getTruthCondition(c, info, facts);
    return isTrue === undefined ? undefined : and(when, truth ? isTrue : not(isTrue));
  });
  return predicate.shape.dims && conditions?.every((x) => x !== undefined) ? or(...conditions) : undefined;
}

/** The condition under which the one element of `info` is true, or not 0; undefined if it depends on data. */
export function getTruthCondition(
  c: InferenceContext,
  info: TensorInfo | undefined,
  facts: AssumptionSet = c.facts,
): Condition | undefined {
  if (info?.details.variants) return findVariantsWithTruth(c, info, true, facts);
  const element = info?.hasValues && getFoldableCount(info.shape) === 1 ? info.values?.[0] : undefined;
  if (typeof element === "number") return element !== 0;
  if (!(element instanceof Dim)) return undefined;
  return simplifyCondition(info!.dtype === "bool" ? toCondition(c, element, facts) : ne(element, 0), facts);
}
