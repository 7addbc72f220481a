/** Gives a parsed formula its meaning, as a dim or as a condition. */

import { ShapeError } from "../../base/mod.ts";
import {
  and,
  compare,
  type Condition,
  countMaxAtoms,
  Dim,
  divisible,
  not,
  or,
  type Relation,
} from "../../dim/mod.ts";
import { getArguments } from "../shared/math_node.ts";
import type {
  FunctionNode,
  MathNode,
  OperatorNode,
  ParenthesisNode,
  RelationalNode,
  SymbolNode,
} from "../shared/mathjs.ts";
import { parseSyntax, type Syntax } from "./mathjs_parser.ts";
import type { Rational } from "./rational.ts";
import { findExceededLimit, FORMULA_LIMITS, type SourceText, TOO_MANY_DIGITS } from "./source_text.ts";
import { BORROWED, type Token } from "./tokenizer.ts";
import * as ratio from "./rational.ts";

const RELATIONS: Readonly<Record<string, Relation>> = {
  equal: "==",
  unequal: "!=",
  largerEq: ">=",
  smallerEq: "<=",
  larger: ">",
  smaller: "<",
};
const DIVISIONS: readonly string[] = ["/", BORROWED.floorDivide, "mod"];
const PRODUCTS: readonly string[] = ["*", "/", BORROWED.juxtapose];
const SPELLINGS: Readonly<Record<string, string>> = {
  "*": "*",
  "/": "/",
  "^": "^",
  [BORROWED.juxtapose]: "*",
  [BORROWED.floorDivide]: "//",
};

export const stripParentheses = (node: MathNode): MathNode =>
  node.type === "ParenthesisNode" ? stripParentheses((node as ParenthesisNode).content) : node;

export const getOperator = (node: MathNode): string =>
  node.type === "OperatorNode" ? (node as OperatorNode).op : "";

export class Interpreter {
  readonly #source: SourceText;
  readonly #syntax: Syntax;

  constructor(source: SourceText, syntax: Syntax = parseSyntax(source)) {
    this.#source = source;
    this.#syntax = syntax;
  }

  dim(node: MathNode = this.#syntax.root): Dim {
    try {
      return this.#evaluate(node, false)[0];
    } catch (error) {
      if (error instanceof ShapeError) this.#source.fail("it divides by 0");
      if (error instanceof RangeError) this.#source.exceed("its operators are nested too deeply");
      throw error;
    }
  }

  condition(node: MathNode = this.#syntax.root): Condition {
    if (node.type === "ParenthesisNode") return this.condition((node as ParenthesisNode).content);
    if (node.type === "RelationalNode") {
      const { conditionals, params } = node as RelationalNode, sides = params.map((side) => this.dim(side));
      return and(...conditionals.map((name, i) => compare(sides[i]!, RELATIONS[name]!, sides[i + 1]!)));
    }
    const operator = getOperator(node), [left, right] = getArguments(node) as [MathNode, MathNode];
    if (operator === "not") return not(this.condition(left));
    if (operator === "and") return and(this.condition(left), this.condition(right));
    if (operator === "or") return or(this.condition(left), this.condition(right));
    if (operator === BORROWED.isMultiple || operator === BORROWED.isNotMultiple) {
      const divisor = this.dim(right);
      if (divisor.value === 0) this.#source.fail("it divides by 0");
      const multiple = divisible(this.dim(left), divisor);
      return operator === BORROWED.isMultiple ? multiple : not(multiple);
    }
    const relation = RELATIONS[(node as OperatorNode).fn];
    if (relation) return compare(this.dim(left), relation, this.dim(right));
    return this.#reject(node, 'expected a comparison, such as "H >= 1"');
  }

  /** `exact` is whether the node is inside `floor` or `ceil`. Outside, every value is whole. */
  #evaluate(node: MathNode, exact: boolean): Rational {
    if (node.type === "ParenthesisNode") return this.#evaluate((node as ParenthesisNode).content, exact);
    if (node.type === "FunctionNode") return this.#evaluateCall(node as FunctionNode, exact);
    if (node.type === "SymbolNode") {
      const token = this.#syntax.getToken(node as SymbolNode);
      return token.kind === "name"
        ? ratio.fromInteger(Dim.symbol(token.text))
        : this.#parseNumber(token, exact);
    }
    if (node.type !== "OperatorNode") return this.#rejectCondition(node);
    // A long sum is a tree as deep as it is long, so its left edge is walked in a loop.
    const edge: MathNode[] = [];
    for (; node.type === "OperatorNode"; node = getArguments(node)[0]!) edge.push(node);
    return edge.reduceRight(
      (left, step) => this.#checkLimits(this.#applyOperator(step, left, exact)),
      this.#evaluate(node, exact),
    );
  }

  #applyOperator(node: MathNode, x: Rational, exact: boolean): Rational {
    const operator = getOperator(node), [left, right] = getArguments(node);
    if (!right) {
      return operator === "-" ? ratio.negate(x) : operator === "+" ? x : this.#rejectCondition(node);
    }
    const y = this.#evaluate(right, exact || operator === "^");
    switch (operator) {
      case "+":
        return ratio.add(x, y);
      case "-":
        return ratio.subtract(x, y);
      case "*":
        return ratio.multiply(x, y);
      case BORROWED.juxtapose:
        if (DIVISIONS.includes(getOperator(left!))) this.#rejectAmbiguousDivision(left!, right);
        return ratio.multiply(x, y);
      case "/":
        if (exact) return ratio.divide(x, y);
        if (x[0].isConstant && y[0].isConstant && x[0].mod(y[0]).value !== 0) this.#checkFraction(node);
        return ratio.floor(ratio.divide(x, y));
      case BORROWED.floorDivide:
        return ratio.floor(ratio.divide(x, y));
      case "mod":
        return ratio.modulo(x, y);
      case "^":
        return this.#raiseToPower(x, y, exact, right);
    }
    return this.#rejectCondition(node);
  }

  #evaluateCall(node: FunctionNode, exact: boolean): Rational {
    const name = node.fn.name.toLowerCase(), rounds = name === "floor" || name === "ceil";
    const values = node.args.map((argument) => this.#evaluate(argument, exact || rounds)), [x, y] = values;
    const isMinMax = name === "min" || name === "max", count = isMinMax || name === "mod" ? 2 : 1;
    if (isMinMax ? values.length < count : values.length !== count) {
      const expected = isMinMax ? "2 or more arguments" : count === 2 ? "2 arguments" : "1 argument";
      this.#reject(node, `${name} takes ${expected}, not ${values.length}`);
    }
    if (isMinMax) return values.reduce((a, b) => this.#applyMinMax(name, a, b));
    if (rounds) return this.#checkLimits(ratio[name](x!));
    return name === "mod"
      ? this.#checkLimits(ratio.modulo(x!, y!))
      : this.#applyMinMax("max", x!, ratio.negate(x!));
  }

  #applyMinMax(which: "min" | "max", x: Rational, y: Rational): Rational {
    const { choices, choiceParts } = FORMULA_LIMITS;
    if (countMaxAtoms(x[0], y[0]) > choices) {
      this.#source.exceed(`a min or max holds more than ${choices} others`);
    }
    if (x[0].complexity + y[0].complexity > choiceParts) {
      this.#source.exceed(`a min or max multiplies out to more than ${choiceParts} parts`);
    }
    return this.#checkLimits(ratio.extreme(which, x, y));
  }

  #parseNumber({ text, offset }: Token, exact: boolean): Rational {
    const [mantissa, exponent = "0"] = text.split(/e/i), [units, decimals = ""] = mantissa!.split(".");
    if (mantissa!.length + Number(exponent) > FORMULA_LIMITS.digits) this.#source.exceed(TOO_MANY_DIGITS);
    const numerator = BigInt(units + decimals) * 10n ** BigInt(exponent),
      denominator = 10n ** BigInt(decimals.length);
    if (numerator % denominator === 0n) return ratio.fromInteger(Dim.of(numerator / denominator));
    if (exact) return [Dim.of(numerator), Dim.of(denominator)];
    return this.#source.fail(
      `${text} is not a whole number, so it must be inside floor(...) or ceil(...)`,
      offset,
    );
  }

  #raiseToPower(base: Rational, fraction: Rational, exact: boolean, exponentNode: MathNode): Rational {
    const [numerator, denominator] = fraction.map((part) => part.constantTerm) as [bigint, bigint];
    if (!fraction.every((part) => part.isConstant) || numerator % denominator !== 0n) {
      this.#reject(exponentNode, "an exponent must be a whole number");
    }
    const exponent = Number(numerator / denominator);
    if (exponent < 0 && !exact) {
      this.#reject(exponentNode, "a negative exponent must be inside floor(...) or ceil(...)");
    }
    if (Math.abs(exponent) > FORMULA_LIMITS.exponent) {
      this.#source.exceed(`an exponent is above ${FORMULA_LIMITS.exponent}`);
    }
    const step = exponent < 0 ? ratio.divide : ratio.multiply;
    let result = ratio.fromInteger(Dim.of(1));
    for (let i = Math.abs(exponent); i > 0; i--) result = this.#checkLimits(step(result, base));
    return result;
  }

  #checkLimits(value: Rational): Rational {
    const excess = findExceededLimit(value[0]) ?? findExceededLimit(value[1]);
    return excess ? this.#source.exceed(excess) : value;
  }

  /** Throws an error that points at the start of `node`. */
  #reject(node: MathNode, detail: string): never {
    this.#source.fail(detail, this.#findFirstToken(node)?.offset);
  }

  #rejectCondition(node: MathNode): never {
    this.#reject(node, "expected a size, not a condition");
  }

  /**
   * Refuses an inexact division of constants: `8/3*d` would be `2*d`. The exception is a window formula with
   * its numbers filled in, `(224 + 6 - 7)/2 + 1`, whose numerator is in brackets and which is not a factor.
   */
  #checkFraction(fraction: MathNode): void {
    const hasFactor = (node: MathNode): boolean =>
      node === fraction || PRODUCTS.includes(getOperator(node)) &&
        getArguments(node).some((factor) => hasFactor(stripParentheses(factor)));
    const [term] = this.#syntax.root.filter(hasFactor);
    if (term === fraction && getArguments(fraction)[0]!.type === "ParenthesisNode") return;
    const [numerator, divisor] = getArguments(fraction).map((node) => this.#printTyped(node));
    this.#reject(
      fraction,
      `${numerator}/${divisor} is not a whole number, so it must be inside floor(...) or ceil(...): ` +
        `write floor(${this.#printTyped(term!)}), or ${numerator}//${divisor} to round the fraction alone`,
    );
  }

  /** The text of `root` with the user's names and numbers. */
  #printTyped(root: MathNode): string {
    const text = root.toString().replace(/ (\S+) /g, (spaced, sign) => SPELLINGS[sign] ?? spaced);
    return text.replace(/\b[A-Z]+\(/g, (call) => call.toLowerCase())
      .replace(/\bt\d+\b/g, (name) => this.#syntax.getToken({ name }).text);
  }

  #rejectAmbiguousDivision(division: MathNode, factor: MathNode): never {
    const [a, b, c] = [...getArguments(division), factor].map((node) =>
      node.type === "SymbolNode" ? this.#findFirstToken(node)!.text : "(...)"
    );
    const over = { "/": "/", mod: " % " }[getOperator(division)] ?? "//";
    const cause = `${a}${over}${b}${c} is ambiguous: write ${a}${over}(${b}*${c}) or (${a}${over}${b})*${c}`;
    this.#reject(factor, cause);
  }

  #findFirstToken(root: MathNode): Token | undefined {
    let node: MathNode | undefined = root;
    while (node && node.type !== "SymbolNode") {
      node = (node as ParenthesisNode).content ?? (node as RelationalNode).params?.[0] ??
        getArguments(node)[0];
    }
    return node && this.#syntax.getToken(node as SymbolNode);
  }
}
