/** Our expression trees as mathjs nodes, and back. */

import { InputError } from "../../base/mod.ts";
import { type Expression, expression } from "../../dim/mod.ts";
import {
  type ConstantNode,
  type FunctionNode,
  getMathjs,
  type MathjsSimplifier,
  type MathNode,
  type OperatorNode,
  type SymbolNode,
} from "./mathjs.ts";

/** A node of mathjs, by the members that need none of mathjs's own types. */
export interface MathjsNode {
  /** Marks every mathjs node. */
  readonly isNode: true;
  /** The node's class, such as `OperatorNode`. */
  readonly type: string;
  /** Its value, in mathjs's arithmetic. */
  evaluate(scope?: object): unknown;
  /** Its text, as mathjs writes it. */
  toString(options?: object): string;
  /** Its LaTeX, as mathjs writes it. */
  toTex(options?: object): string;
}

const SIGNS = { add: "+", subtract: "-", unaryMinus: "-", multiply: "*", divide: "/", pow: "^" } as const;

/** What a node does: `add`, `floor` and so on; for a leaf, its type. */
export function getOperation(node: MathNode): string {
  if (node.type === "FunctionNode") return (node as FunctionNode).fn.name;
  return node.type === "OperatorNode" ? (node as OperatorNode).fn : node.type;
}

export const getArguments = (node: MathNode): MathNode[] => (node as OperatorNode).args ?? [];

/** An integer that a `number` would round is held as a `bigint`. */
export function toNode(root: Expression, mathjs: MathjsSimplifier = getMathjs()): MathNode {
  const operator = (name: keyof typeof SIGNS, ...args: MathNode[]): MathNode =>
    new mathjs.OperatorNode(SIGNS[name], name, args);
  const call = (name: string, ...args: MathNode[]): MathNode => new mathjs.FunctionNode(name, args);

  function convert(e: Expression): MathNode {
    switch (e.kind) {
      case "number":
        if (e.value < 0n) return operator("unaryMinus", convert(expression.number(-e.value)));
        return new mathjs.ConstantNode(
          Number.isSafeInteger(Number(e.value)) ? Number(e.value) : e.value,
        );
      case "symbol":
        return new mathjs.SymbolNode(e.name);
      case "sum": {
        const [first, ...others] = e.terms, start = convert(first!.value);
        return others.reduce(
          (left, { negative, value }) => operator(negative ? "subtract" : "add", left, convert(value)),
          first!.negative ? operator("unaryMinus", start) : start,
        );
      }
      case "product":
        return e.operands.map(convert).reduce((left, right) => operator("multiply", left, right));
      case "power":
        return operator("pow", convert(e.base), new mathjs.ConstantNode(e.exponent));
      case "quotient":
        return operator("divide", convert(e.left), convert(e.right));
      case "floor":
      case "ceil":
        return call(e.kind, operator("divide", convert(e.left), convert(e.right)));
      default:
        return call(e.kind, ...expression.getChildren(e).map(convert));
    }
  }
  return convert(root);
}

const MAX_EXPONENT = 64n;
/** The number of arguments of each operation that takes a fixed number. */
const ARGUMENT_COUNTS: Readonly<Record<string, number>> = { floor: 1, ceil: 1, mod: 2 };

/**
 * Reads what `toNode` and rewrite rules write, in the same order, and folds its constants. Throws an
 * `InputError` for a node that is not an integer formula, which a user's rule may produce.
 */
export function fromNode(node: MathNode): Expression {
  const operation = getOperation(node), parts = getArguments(node).map(fromNode);
  const [a, b] = parts as [Expression, Expression], { value } = node as ConstantNode;
  switch ((ARGUMENT_COUNTS[operation] ?? parts.length) === parts.length && operation) {
    case "ConstantNode":
      if (typeof value !== "bigint" && !Number.isSafeInteger(value)) break;
      return expression.number(BigInt(value));
    case "SymbolNode":
      return expression.symbol((node as SymbolNode).name);
    case "add":
    case "subtract":
      return expression.orderedSum(
        parts.map((value, i) => ({ negative: i > 0 && operation === "subtract", value })),
      );
    case "unaryMinus":
      return expression.negate(a);
    case "multiply":
      return expression.orderedProduct(parts);
    case "pow":
      if (b.kind !== "number" || b.value < 1n || b.value > MAX_EXPONENT) break;
      return expression.power(a, Number(b.value));
    case "min":
    case "max":
      if (parts.length === 0) break;
      return expression.extreme(operation as "min" | "max", parts);
    case "floor":
    case "ceil":
      if (a.kind !== "quotient") break;
      return expression.division(operation as "floor" | "ceil", a.left, a.right);
    case "mod":
      return expression.division("mod", a, b);
    case "divide":
      return expression.division("quotient", a, b);
  }
  throw new InputError(`${node} is not an integer formula`);
}
