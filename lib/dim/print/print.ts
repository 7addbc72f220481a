/** Writes dims and conditions as text. */

import { memoizeWeakly } from "../../base/mod.ts";
import { type Condition, isLogical } from "../core/condition.ts";
import type { Dim } from "../core/dim.ts";
import { toAst } from "./to_ast.ts";
import type { Expression } from "./ast.ts";
import { type ComparisonAst, isSymbolBound, toComparisonAst } from "./comparison_ast.ts";

/** The dim as reports hold it: `*` written out, and every rounding spelled. */
export const printDim = (e: Dim): string =>
  e.isConstant ? String(e.constantTerm) : e.name ?? printExpression(toAst(e));

/** Cached, because many nodes have the same constraint, and equal comparisons share a tree. */
const printComparison = memoizeWeakly(({ op, left, right }: ComparisonAst): string =>
  `${printExpression(left)} ${op} ${printExpression(right)}`
);

/** A condition as reports hold it, such as `mod(H, 16) == 0 or W <= 4`. */
export const printCondition = (condition: Condition): string =>
  isSymbolBound(condition)
    ? `${condition.left.name} ${condition.op} ${condition.right.constantTerm}`
    : printConditionWith(condition, printComparison);

/** The text of `root`, valid whether or not a bare `/` rounds down. `omitsOperator` allows `2p` for `2*p`. */
export function printExpression(
  root: Expression,
  omitsOperator?: (printFactor: Expression) => boolean,
): string {
  const printFactor = (e: Expression): string =>
    e.kind === "sum" || e.kind === "quotient" ? `(${print(e)})` : print(e);
  const printDivisor = (e: Expression): string => e.kind === "product" ? `(${print(e)})` : printFactor(e);

  function print(e: Expression): string {
    switch (e.kind) {
      case "number":
        return String(e.value);
      case "symbol":
        return e.name;
      case "sum":
        return e.terms.map(({ negative, value }, i) =>
          (negative ? i ? " - " : "-" : i ? " + " : "") + print(value)
        ).join("");
      case "product": {
        const text = e.operands.map(printFactor).join("*"), [first, second, third] = e.operands;
        return first!.kind === "number" && !third && omitsOperator?.(second!) ? text.replace("*", "") : text;
      }
      case "power":
        return `${printDivisor(e.base)}^${e.exponent}`;
      case "quotient":
        return `${printFactor(e.left)}/${printDivisor(e.right)}`;
      case "floor":
      case "ceil":
        return `${e.kind}(${printFactor(e.left)}/${printDivisor(e.right)})`;
      case "mod":
        return `mod(${print(e.left)}, ${print(e.right)})`;
      default:
        return `${e.kind}(${e.operands.map(print).join(", ")})`;
    }
  }
  return print(root);
}

/** Joins what `write` makes of each comparison, with brackets around `and` inside `or` and the reverse. */
export function printConditionWith(
  condition: Condition,
  write: (comparison: ComparisonAst) => string,
  printOperator: (op: "and" | "or") => string = (op) => op,
): string {
  if (!isLogical(condition)) return write(toComparisonAst(condition));
  return condition.parts.map((part) => {
    const text = printConditionWith(part, write, printOperator);
    return isLogical(part) ? `(${text})` : text;
  }).join(` ${printOperator(condition.op)} `);
}
