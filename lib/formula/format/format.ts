/** Formulas as a person would write them. */

import {
  type ComparisonAst,
  type Condition,
  type Dim,
  type Expression,
  expression,
  printConditionWith,
  printExpression,
  toAst,
} from "../../dim/mod.ts";
import { type MathjsNode, toNode } from "../shared/math_node.ts";
import { dim, type DimLike } from "../parse/parse.ts";
import { rewriteForDisplay } from "./rewrite.ts";

/** How a formula is shown. */
export interface FormatOptions {
  /**
   * Whether constraints make a division exact, so that `H/8` can stand for `floor(H/8)`. Conditions ignore it:
   * a constraint must not be simplified by itself. Results are cached for each function, so it must be pure.
   */
  readonly exact?: (numerator: Dim, divisor: Dim) => boolean;
  /**
   * mathjs rewrite rules, such as `ceil(n1/n2) -> floor((n1 + n2 - 1)/n2)`, which take precedence over the
   * built-in ones. A rule that changes the value is not applied.
   */
  readonly rules?: readonly string[];
  /** Other names for some symbols. */
  readonly rename?: Readonly<Record<string, string>> | ((symbol: string) => string);
}

/** `2p` and `3H1` read well. `2e3`, `2x3` and `2l` read as something else. */
const canOmitOperator = (e: Expression): boolean =>
  e.kind === "power"
    ? canOmitOperator(e.base)
    : e.kind === "symbol" && /^(?![eEilIoO]|[xX]\d)[\p{Ll}\p{Lu}]\d*$/u.test(e.name);

const print = (e: Expression): string => printExpression(e, canOmitOperator);

function renameSymbols(e: Expression, rename: FormatOptions["rename"]): Expression {
  if (!rename) return e;
  if (e.kind !== "symbol") return expression.mapChildren(e, (child) => renameSymbols(child, rename));
  if (typeof rename === "function") return expression.symbol(rename(e.name));
  return Object.hasOwn(rename, e.name) ? expression.symbol(rename[e.name]!) : e;
}

/** The syntax tree that is displayed for `e`. */
export function toDisplayAst(e: DimLike, options: FormatOptions = {}): Expression {
  return renameSymbols(rewriteForDisplay(toAst(dim(e)), options.rules, options.exact), options.rename);
}

/** The displayed form of a comparison. */
export const toDisplayComparison = (
  { op, left, right }: ComparisonAst,
  { rename, rules }: FormatOptions,
): ComparisonAst => ({
  op,
  left: renameSymbols(rewriteForDisplay(left, rules), rename),
  right: renameSymbols(rewriteForDisplay(right, rules), rename),
});

/**
 * The formula as a person would write it, such as `ceil(H/32)` or `floor((H + 2p - k)/s) + 1`. It parses back.
 * @param e The expression to format.
 * @param options Formatting options.
 */
export const formatDim = (e: DimLike, options?: FormatOptions): string => print(toDisplayAst(e, options));

/**
 * The condition as a person would write it, such as `H is a multiple of 16 and W >= 2p`. It parses back.
 * @param condition The condition to format.
 * @param options Formatting options.
 */
export function formatCondition(condition: Condition, options: FormatOptions = {}): string {
  return printConditionWith(condition, (comparison) => {
    const { op, left, right } = toDisplayComparison(comparison, options);
    if (left.kind === "mod" && right.kind === "number" && (op === "==" || op === "!=")) {
      const subject = print(left.left), divisor = print(left.right), isEqual = op === "==";
      if (divisor === "2" && (right.value === 0n || right.value === 1n)) {
        return `${subject} is ${isEqual === (right.value === 0n) ? "even" : "odd"}`;
      }
      if (right.value === 0n) return `${subject} is ${isEqual ? "" : "not "}a multiple of ${divisor}`;
    }
    return `${print(left)} ${op} ${print(right)}`;
  });
}

/**
 * The displayed form of `e` as a mathjs node, to evaluate or transform with mathjs.
 * @param e The expression to convert.
 * @param options Formatting options.
 */
export const toMathNode = (e: DimLike, options?: FormatOptions): MathjsNode =>
  toNode(toDisplayAst(e, options));
