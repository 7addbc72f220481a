/** Runs rewrite rules in mathjs's simplifier, and verifies each step with the normal form. */

import { excerpt, InputError, memoizeByKey, memoizeWeakly, SymshapeError } from "../../base/mod.ts";
import { Dim, type Expression, expression, printExpression } from "../../dim/mod.ts";
import * as ratio from "../parse/rational.ts";
import { fromNode, toNode } from "../shared/math_node.ts";
import { getMathjsCore, getMathjsSimplifier, type MathNode } from "../shared/mathjs.ts";
import { type Divides, type Rule, RULES } from "./rules.ts";

const { getChildren, hasSubexpression, mapChildren } = expression;

/** mathjs is slow on long formulas and cannot compare a `bigint`, so those are rewritten part by part. */
const MAX_COST = 400;
/** A rule that still changes the formula after this many passes does not terminate. */
const MAX_PASSES = 16;

/** The value of `e`, in which a `quotient` is a true division, so that dropping a `floor` changes the value. */
function toRational(e: Expression): ratio.Rational {
  if (e.kind === "number") return ratio.fromInteger(Dim.of(e.value));
  if (e.kind === "symbol") return ratio.fromInteger(Dim.symbol(e.name));
  const merged = e.kind === "min" && mergeCeilings(e.operands);
  if (merged) return merged;
  const parts = getChildren(e).map(toRational), [x, y] = parts as [ratio.Rational, ratio.Rational];
  switch (e.kind) {
    case "sum":
      return parts.map((part, i) => e.terms[i]!.negative ? ratio.negate(part) : part).reduce(ratio.add);
    case "product":
      return parts.reduce(ratio.multiply);
    case "power":
      return new Array<ratio.Rational>(e.exponent).fill(x).reduce(ratio.multiply);
    case "min":
    case "max":
      return parts.reduce((a, b) => ratio.extreme(e.kind as "min" | "max", a, b));
    case "quotient":
      return ratio.divide(x, y);
    case "mod":
      return ratio.modulo(x, y);
    default:
      return ratio[e.kind](ratio.divide(x, y));
  }
}

/** min(ceil(a/s) + 1, ceil(b/s)) = ceil(min(a + s, b)/s) for a symbol `s`, which the prover does not derive. */
function mergeCeilings([first, second, other]: readonly Expression[]): ratio.Rational | undefined {
  const ceiling = expression.addConstant(first!, -1n);
  if (other || ceiling.kind !== "ceil" || second?.kind !== "ceil" || second.right.kind !== "symbol") return;
  if (ceiling.right.kind !== "symbol" || ceiling.right.name !== second.right.name) return;
  const [a, b, s] = [toRational(ceiling.left), toRational(second.left), toRational(second.right)];
  return ratio.ceil(ratio.divide(ratio.extreme("min", ratio.add(a, s), b), s));
}

function hasSameValue(a: Expression, b: Expression): boolean {
  const [p, q] = toRational(a), [r, s] = toRational(b);
  return p.mul(s).equals(r.mul(q));
}

const isHuge = (e: Expression): boolean => e.kind === "number" && !Number.isSafeInteger(Number(e.value));

/** Applies `rewrite` at each node, children first. */
function rewriteBottomUp(e: Expression, rewrite: (e: Expression) => Expression | undefined): Expression {
  const mapped = mapChildren(e, (child) => rewriteBottomUp(child, rewrite));
  return rewrite(mapped) ?? mapped;
}

/** Applies `rule` once throughout `e`. Only a pattern that may match loads mathjs's parser. */
function applyRule(e: Expression, rule: Rule, exact: Divides | undefined): Expression {
  if ("rewrite" in rule) return rewriteBottomUp(e, (part) => rule.rewrite(part, exact));
  if (!hasSubexpression(e, rule.mayMatch)) return e;
  const mathjs = getMathjsCore();
  let result = e;
  // Returning the initial formula ends the simplifier after one pass.
  mathjs.simplify(toNode(e, mathjs), [rule.pattern, (node) => (result = fromNode(node), toNode(e, mathjs))]);
  return result;
}

/** Applies `rules` to a fixed point. Returns `e` itself if they change nothing or do not terminate. */
function runSimplifier(e: Expression, rules: readonly Rule[], exact?: Divides): Expression {
  let verified = e, verifiedText = printExpression(e), passCount = 0;
  const initialText = verifiedText, mathjs = getMathjsSimplifier();
  const steps = rules.map((rule) => (node: MathNode): MathNode => {
    try {
      const proposal = applyRule(verified, rule, exact);
      const text = proposal === verified ? verifiedText : printExpression(proposal);
      if (text === verifiedText || proposal.cost > 4 * Math.max(e.cost, MAX_COST)) return node;
      if (!rule.isConditional && !hasSameValue(proposal, verified)) return node;
      [verified, verifiedText] = [proposal, text];
      return toNode(verified, mathjs);
    } catch (error) {
      // The proposal is not an integer formula, divides by 0, or exceeds a limit of the algebra.
      if (error instanceof SymshapeError) return node;
      throw error;
    }
  });
  // mathjs stops at the first formula that it has already visited, such as the initial one.
  const limitPasses = (node: MathNode): MathNode => {
    if (++passCount <= MAX_PASSES) return node;
    [verified, verifiedText] = [e, initialText];
    return toNode(e, mathjs);
  };
  try {
    mathjs.simplify(toNode(e, mathjs), [...steps, limitPasses]);
  } catch (error) {
    // mathjs throws a plain Error where a pattern has three or more arguments and the formula has another number.
    if ((error as Error).constructor !== Error) throw error;
  }
  return verifiedText === initialText ? e : verified;
}

/** Applies `rules` to `e`. mathjs is not loaded unless one of them may match. */
export function applyRules(e: Expression, rules: readonly Rule[], exact?: Divides): Expression {
  const mayMatch = (part: Expression): boolean =>
    rules.some((rule) => "pattern" in rule ? rule.mayMatch(part) : rule.rewrite(part, exact));
  if (!hasSubexpression(e, mayMatch)) return e;
  if (e.cost <= MAX_COST && !hasSubexpression(e, isHuge)) return runSimplifier(e, rules, exact);
  const mapped = mapChildren(e, (child) => applyRules(child, rules, exact));
  return runSimplifier(mapped, rules.filter((rule) => "rewrite" in rule), exact);
}

const parseRule = memoizeByKey((pattern: string): Rule => {
  const fail = (detail: string): never => {
    throw new InputError(detail, {
      code: "invalid-formula",
      context: `Cannot read the rule ${excerpt(pattern)}`,
    });
  };
  const sides = pattern.split("->");
  if (sides.length !== 2 || sides.some((side) => !side.trim())) {
    fail('expected PATTERN -> REPLACEMENT, such as "ceil(n1/n2) -> floor((n1 + n2 - 1)/n2)"');
  }
  const [left, right] = sides.map((side) => {
    try {
      const isName = (node: MathNode, path: string): boolean => node.type === "SymbolNode" && path !== "fn";
      return getMathjsCore().parse(side).filter(isName).map(String);
    } catch (error) {
      return fail(`${excerpt(side.trim())} is not a mathjs expression: ${(error as Error).message}`);
    }
  }) as [string[], string[]];
  const literal = left.find((name) => !WILDCARD.test(name));
  if (literal) {
    fail(`${literal} is not a wildcard; use n1, n2 for any formula, c1 for a number and vl1 for a symbol`);
  }
  const unbound = right.find((name) => /^(?:n|[cv][lde]?)\d+$/.test(name) && !left.includes(name));
  if (unbound) fail(`the wildcard ${unbound} does not occur in the pattern`);
  return { pattern, mayMatch: () => true };
});

/** The names that mathjs accepts in a pattern. */
const WILDCARD = /^(?:n|[cv][lde]?)(?![a-z])/;

/** Throws an `InputError` unless `rules` is a list of mathjs rewrite rules. */
export function checkRules(rules: readonly string[]): void {
  if (!Array.isArray(rules) || rules.some((rule) => typeof rule !== "string")) {
    throw new InputError('option "rules" must be an array of strings, each PATTERN -> REPLACEMENT');
  }
  rules.forEach((rule) => parseRule(rule));
}

/**
 * Applies the user's `rules` to `rewritten`, the result of the built-in rules. If they match nothing there,
 * they are applied to `original`, since a built-in rule may have removed their match.
 */
export function applyUserRules(
  original: Expression,
  rewritten: Expression,
  rules: readonly string[],
): Expression {
  for (const start of new Set([rewritten, original])) {
    const result = rules.reduce((e, rule) => applyRules(e, [parseRule(rule)]), start);
    if (result !== start) return result;
  }
  return rewritten;
}

const BUILT_IN_RULES: readonly Rule[] = Object.values(RULES);
const NO_EXACT_DIVISIONS: Divides = () => false;
/** Results by `exact`, then by formula and rules, so that mathjs runs once for each distinct formula. */
const getRewriter = memoizeWeakly((exact: Divides) =>
  memoizeByKey<[Expression, readonly string[]], Expression>(
    ([e, rules]) => applyUserRules(e, applyRules(e, BUILT_IN_RULES, exact), rules),
    ([e, rules]) => [printExpression(e), ...rules].join("\0"),
  )
);

/** The printed form of `e`. */
export function rewriteForDisplay(
  e: Expression,
  rules: readonly string[] = [],
  exact = NO_EXACT_DIVISIONS,
): Expression {
  checkRules(rules);
  if (e.kind === "number" || e.kind === "symbol") return e;
  return getRewriter(exact)([e, rules]);
}
