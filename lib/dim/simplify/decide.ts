/** Three-valued decisions on conditions, and removal of their redundant parts. */

import {
  type Comparison,
  type Condition,
  getConditionDims,
  getConditionSymbols,
  isLogical,
  joinConditions,
  type LogicalExpression,
  mapComparisons,
  not,
} from "../core/condition.ts";
import type { Dim } from "../core/dim.ts";
import { computeInterval } from "./interval.ts";
import type { AssumptionSet } from "./assumptions.ts";
import { memoize } from "../core/hash_cons.ts";
import { complement } from "../core/polynomial.ts";
import { hasSymbolicDivisor, isNonNegative } from "./prover.ts";
import { hasSampleWithSign, hasZeroAndNonZeroSamples } from "./sample.ts";

/** In a longer condition, each comparison is only looked at by itself. */
const MAX_COMPARED = 12;

const MAX_RECENT_RESULTS = 16;

/** The latest `and` and `or` conditions simplified in each state. Repeated layers require the same ones. */
const recentResults = new WeakMap<AssumptionSet["state"], [condition: Condition, result: Condition][]>();

const isAtLeastZero = memoize((e: Dim, { facts }: AssumptionSet["state"]): boolean | undefined => {
  const { min, max } = computeInterval(e, facts);
  if (min >= 0 || max < 0) return min >= 0;
  const relations = facts.getRelations(e);
  if (!hasSampleWithSign(e, -1, facts, relations) && isNonNegative(e, facts)) return true;
  return !hasSampleWithSign(e, 1, facts, relations) && isNonNegative(complement(e), facts)
    ? false
    : undefined;
});

const isZero = memoize((e: Dim, state: AssumptionSet["state"]): boolean | undefined => {
  if (e.constantTerm % state.facts.getKnownFactor(e.terms) !== 0n) return false;
  if (hasZeroAndNonZeroSamples(e, state.facts)) return undefined;
  const above = isAtLeastZero(e, state), below = above !== false && isAtLeastZero(e.neg(), state);
  return below && above;
});

/** Whether `e` is a symbol that can take each of the several values in its interval. */
function isUnrestrictedSymbol(e: Dim, facts: AssumptionSet): boolean {
  if (e.name === undefined) return false;
  const { min, max, stride } = facts.getRange(e.name);
  return min < max && stride === 1 && facts.getRelations(facts.unify(e)).length === 0;
}

function decideComparison({ op, left, right }: Comparison, facts: AssumptionSet): boolean | undefined {
  // The intervals of the two sides decide most comparisons, with no subtraction.
  const a = computeInterval(left, facts), b = computeInterval(right, facts);
  if (op === ">=" ? a.min >= b.max : a.min > b.max) return op !== "==";
  if (a.max < b.min) return op === "!=";
  if (
    left.isConstant
      ? isUnrestrictedSymbol(right, facts)
      : right.isConstant && isUnrestrictedSymbol(left, facts)
  ) {
    return undefined;
  }
  const difference = facts.simplify(facts.unify(left.sub(right)));
  if (op === ">=") return isAtLeastZero(difference, facts.state);
  const zero = difference.isConstant ? difference.constantTerm === 0n : isZero(difference, facts.state);
  return op === "==" || zero === undefined ? zero : !zero;
}

/** `condition` without the comparisons that `facts` decide individually. */
export function removeDecidedComparisons(condition: Condition, facts: AssumptionSet): Condition {
  if (typeof condition === "boolean") return condition;
  if (!("parts" in condition)) return decideComparison(condition, facts) ?? condition;
  return mapComparisons(condition, (comparison) => removeDecidedComparisons(comparison, facts));
}

/**
 * `condition` without the parts that `facts` or its other parts decide: `n >= 1 or n == 0` is true, and `n ==
 * 0 and n == 4` is false.
 */
export function simplifyCondition(condition: Condition, facts: AssumptionSet): Condition {
  if (!isLogical(condition)) return removeDecidedComparisons(condition, facts);
  // Within a proof, the result depends on the remaining fuel.
  if (facts.proof) return simplifyLogical(condition, facts);
  const results = recentResults.getOrInsertComputed(facts.state, () => []);
  const cached = results.find(([key]) => isIdentical(key, condition));
  if (cached) return cached[1];
  const result = simplifyLogical(condition, facts);
  if (results.unshift([condition, result]) > MAX_RECENT_RESULTS) results.pop();
  return result;
}

function isIdentical(a: Condition, b: Condition): boolean {
  if (typeof a === "boolean" || typeof b === "boolean" || a.op !== b.op) return a === b;
  if (!("parts" in a)) return a.left === (b as Comparison).left && a.right === (b as Comparison).right;
  const { parts } = b as LogicalExpression;
  return a.parts.length === parts.length && a.parts.every((part, i) => isIdentical(part, parts[i]!));
}

function simplifyLogical(condition: LogicalExpression, facts: AssumptionSet): Condition {
  const residual = removeDecidedComparisons(condition, facts);
  if (!isLogical(residual) || !mayOverlap(residual)) return residual;
  const forward = simplifyInContext(residual, facts, false);
  // A later part must not eliminate an earlier one that guards a divisor against 0.
  return getConditionDims(forward).some(hasSymbolicDivisor)
    ? forward
    : simplifyInContext(forward, facts, true);
}

/** Whether two parts share a symbol. A choice of equalities, as every broadcast makes, is left as it is. */
function mayOverlap({ op, parts }: LogicalExpression): boolean {
  if (op === "or" && parts.every((part) => (part as Comparison).op === "==")) return false;
  const seen = new Set<string>();
  return getConditionDims({ op, parts }).length <= 2 * MAX_COMPARED && parts.some((part) => {
    const symbols = getConditionSymbols(part);
    if (symbols.some((symbol) => seen.has(symbol))) return true;
    for (const symbol of symbols) seen.add(symbol);
    return isLogical(part) && mayOverlap(part);
  });
}

/** A part of an `and` matters only where those before it hold, and a part of an `or` where they fail. */
function simplifyInContext(condition: Condition, facts: AssumptionSet, backward: boolean): Condition {
  if (!isLogical(condition)) return removeDecidedComparisons(condition, facts);
  const isOr = condition.op === "or", context = facts.createChild(), kept: Condition[] = [];
  for (const part of backward ? condition.parts.toReversed() : condition.parts) {
    const residual = simplifyInContext(part, context, backward);
    if (!context.assume(isOr ? not(residual) : residual)) return isOr;
    kept.push(residual);
  }
  return joinConditions(condition.op, backward ? kept.reverse() : kept);
}

/** Whether `conclusion` is shown to hold wherever `premise` and the facts do. */
export function implies(premise: Condition, conclusion: Condition, facts: AssumptionSet): boolean {
  const context = facts.createChild();
  return !context.assume(premise) || simplifyCondition(conclusion, context) === true;
}
