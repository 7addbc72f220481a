/** Simplifies a formula as it was typed, whereas a `Dim` keeps only its value. */

import { checkOptions } from "../../base/mod.ts";
import {
  type AssumptionSet,
  decide,
  type Dim,
  divisible,
  type Expression,
  expression,
  fromAst,
  toAst,
} from "../../dim/mod.ts";
import { dim, type DimOptions, parseAssumptions, printNode, simplifyUnder } from "../parse/parse.ts";
import { parseExpression } from "../parse/parse_expression.ts";
import { type MathjsNode, toNode } from "../shared/math_node.ts";
import { applyRules, applyUserRules, checkRules } from "./rewrite.ts";
import { type Rule, RULES } from "./rules.ts";

/** Options of {@linkcode simplifyFormula}. */
export interface SimplifyOptions extends DimOptions {
  /** mathjs rewrite rules, as for `formatDim`. */
  readonly rules?: readonly string[];
}

const ORDER_PRESERVING_RULES = Object.values<Rule>(RULES).filter((rule) => !rule.isReordering);

/** The number of symbols, divisions, `min` and `max` in `e`. Moving a constant does not change it. */
const countOperands = (e: Expression): number =>
  expression.getChildren(e).reduce(
    (count, child) => count + countOperands(child),
    ["number", "sum", "product", "power"].includes(e.kind) ? 0 : 1,
  );

const isMonomial = (e: Expression): boolean =>
  !expression.hasSubexpression(e, ({ kind }) => !["number", "symbol", "product", "power"].includes(kind));

/** Replaces a subexpression by its normal form under `facts`, if that has fewer operands or is a monomial. */
const createCancellationRule = (facts: AssumptionSet): Rule => ({
  isConditional: true,
  rewrite(e) {
    const normal = toAst(simplifyUnder(fromAst(e), facts));
    const isShorter = e.kind === "sum" && isMonomial(normal) || countOperands(normal) < countOperands(e);
    return isShorter && normal.cost <= e.cost ? normal : undefined;
  },
});

/**
 * Simplifies a formula, keeping the structure that was typed, and returns it as a mathjs node.
 *
 * ```ts
 * String(simplifyFormula("floor((T - 400)/320) + 1")); // floor((T - 400) / 320) + 1
 * String(simplifyFormula("(H + 2*1 - 3)/1 + 1")); // H
 * ```
 * @param formula The formula, as text or as a mathjs node.
 * @param options Assumptions, and additional rewrite rules.
 */
export function simplifyFormula(formula: string | MathjsNode, options: SimplifyOptions = {}): MathjsNode {
  checkOptions("simplifyFormula", options, ["assume", "rules"]);
  const { assume = [], rules = [] } = options, facts = parseAssumptions(assume);
  checkRules(rules);
  // `dim` reports every error in the formula.
  const value = dim(formula);
  const typed = typeof formula === "string" || formula.isNode
    ? parseExpression(typeof formula === "string" ? formula : printNode(formula))
    : toAst(value);
  const cancelled = applyRules(typed, [createCancellationRule(facts)]);
  const exact = (numerator: Dim, divisor: Dim): boolean =>
    decide(divisible(numerator, divisor), facts) === true;
  const rewritten = applyRules(cancelled, ORDER_PRESERVING_RULES, exact);
  return toNode(applyUserRules(cancelled, rewritten.cost <= cancelled.cost ? rewritten : cancelled, rules));
}
