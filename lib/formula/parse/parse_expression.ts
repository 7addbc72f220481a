/** Reads a formula as a syntax tree with the typed structure and order. */

import { type Expression, expression, fromAst, toAst } from "../../dim/mod.ts";
import { getArguments, getOperation } from "../shared/math_node.ts";
import type { MathNode, SymbolNode } from "../shared/mathjs.ts";
import { getOperator, Interpreter, stripParentheses } from "./ast_to_dim.ts";
import { parseSyntax } from "./mathjs_parser.ts";
import { SourceText } from "./source_text.ts";
import { BORROWED } from "./tokenizer.ts";

const { division, extreme, negate, orderedProduct, orderedSum, power } = expression;

const addTerms = (a: Expression, operator: string, b: Expression): Expression =>
  orderedSum([{ negative: false, value: a }, { negative: operator === "-", value: b }]);

/** Requires that `dim(text)` succeeds. A part that a tree cannot hold, such as `floor(0.7H)`, is normalized. */
export function parseExpression(text: string): Expression {
  const source = new SourceText("formula", text), syntax = parseSyntax(source);
  const interpreter = new Interpreter(source, syntax);
  /** Whether `node` has the same value inside `floor(...)`, where `/` is exact, as outside. */
  function isInteger(node: MathNode): boolean {
    node = stripParentheses(node);
    if (node.type === "SymbolNode") return !syntax.getToken(node as SymbolNode).text.includes(".");
    if (["FLOOR", "CEIL"].includes(getOperation(node))) return true;
    if (getOperator(node) === "^" && stripParentheses(getArguments(node)[1]!).type !== "SymbolNode") {
      return false;
    }
    return getOperator(node) !== "/" && getArguments(node).every(isInteger);
  }

  /** `floor` or `ceil` of a quotient of integers, to which integers may be added. */
  function convertRounded(kind: "floor" | "ceil", argument: MathNode): Expression | undefined {
    if (isInteger(argument)) return convert(argument);
    const node = stripParentheses(argument), operator = getOperator(node), [a, b] = getArguments(node);
    if (!a || !b || !isInteger(b)) return undefined;
    if (operator === "/") return isInteger(a) ? division(kind, convert(a), convert(b)) : undefined;
    const rounded = operator === "+" || operator === "-" ? convertRounded(kind, a) : undefined;
    return rounded && addTerms(rounded, operator, convert(b));
  }

  function convertOperation(node: MathNode): Expression | undefined {
    const operator = getOperator(node) || getOperation(node).toLowerCase(), operands = getArguments(node);
    const [a, b] = operands as [MathNode, MathNode];
    switch (operator) {
      case "+":
      case "-":
        if (b) return addTerms(convert(a), operator, convert(b));
        return operator === "-" ? negate(convert(a)) : convert(a);
      case "*":
      case BORROWED.juxtapose:
        return orderedProduct(operands.map(convert));
      case "/":
      case BORROWED.floorDivide:
        return division("floor", convert(a), convert(b));
      case "mod":
        return division("mod", convert(a), convert(b));
      case "^": {
        const exponent = isInteger(b) ? interpreter.dim(b).value! : 0;
        return exponent > 0 ? power(convert(a), exponent) : undefined;
      }
      case "min":
      case "max":
        return extreme(operator, operands.map(convert));
      case "floor":
      case "ceil":
        return convertRounded(operator, a);
    }
  }

  function convert(node: MathNode): Expression {
    const converted = convertOperation(stripParentheses(node)) ?? toAst(interpreter.dim(node));
    const isConstant = !expression.hasSubexpression(converted, (part) => part.kind === "symbol");
    return isConstant ? toAst(fromAst(converted)) : converted;
  }
  return convert(syntax.root);
}
