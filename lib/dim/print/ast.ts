/** The syntax tree of a formula, for printers and code generators. The normal form is for the prover. */

import { abs } from "../core/bigint_math.ts";

/** One term of a sum. Its `value` is never a sum or a negative number. */
export interface Summand {
  readonly negative: boolean;
  readonly value: Expression;
}

/**
 * An integer formula. `floor` and `ceil` round `left / right`; `mod` has the sign of `right`; `quotient` is
 * a division known to be exact, which only formulas for the reader hold. A sum of one term is a negation.
 */
export type Expression =
  & (
    | { readonly kind: "number"; readonly value: bigint }
    | { readonly kind: "symbol"; readonly name: string }
    | { readonly kind: "sum"; readonly terms: readonly Summand[] }
    | { readonly kind: "product" | "min" | "max"; readonly operands: readonly Expression[] }
    | { readonly kind: "power"; readonly base: Expression; readonly exponent: number }
    | {
      readonly kind: "floor" | "ceil" | "mod" | "quotient";
      readonly left: Expression;
      readonly right: Expression;
    }
  )
  & {
    /** A readability cost. It ignores the length of names, so that renaming never changes a form. */
    readonly cost: number;
  };

const COST = { symbol: 3, number: 2, plus: 2, times: 1, brackets: 1, call: 5, leadingMinus: 12 };

const getOperandCost = (e: Expression): number => e.cost + (e.kind === "sum" ? COST.brackets : 0);

const isNegated = (e: Expression): boolean => e.kind === "sum" && e.terms[0]!.negative;

export const number = (value: bigint): Expression => ({ kind: "number", value, cost: COST.number });
export const symbol = (name: string): Expression => ({ kind: "symbol", name, cost: COST.symbol });

export function division(
  kind: "floor" | "ceil" | "mod" | "quotient",
  left: Expression,
  right: Expression,
): Expression {
  // mod(-H, 8) is the usual way to write padding, so its leading minus is not penalized.
  const top = kind === "mod" && isNegated(left) ? negate(left).cost + COST.times : getOperandCost(left);
  return { kind, left, right, cost: COST.call + top + getOperandCost(right) };
}

export const power = (base: Expression, exponent: number): Expression =>
  exponent === 1 ? base : { kind: "power", base, exponent, cost: getOperandCost(base) + COST.number };

/** Flat, with at most one number, which comes last. */
export function extreme(kind: "min" | "max", parts: readonly Expression[]): Expression {
  const operands: Expression[] = [];
  let limit: bigint | undefined;
  const addOperand = (part: Expression): void => {
    if (part.kind === kind) part.operands.forEach(addOperand);
    else if (part.kind !== "number") operands.push(part);
    else if (limit === undefined || part.value < limit === (kind === "min")) limit = part.value;
  };
  parts.forEach(addOperand);
  if (limit !== undefined) operands.push(number(limit));
  if (operands.length === 1) return operands[0]!;
  return { kind, operands, cost: operands.reduce((cost, operand) => cost + operand.cost, COST.call) };
}

/** The terms of a sum. Any other expression is one term, and 0 has none. */
export function getSummands(e: Expression): readonly Summand[] {
  if (e.kind === "sum") return e.terms;
  if (e.kind !== "number") return [{ negative: false, value: e }];
  return e.value === 0n ? [] : [{ negative: e.value < 0n, value: number(abs(e.value)) }];
}

/** Flat and in the given order, then one number, which leads only to save a leading minus. */
export function orderedSum(summands: readonly Summand[]): Expression {
  const terms: Summand[] = [];
  let constant = 0n;
  for (const summand of summands) {
    for (const { negative: own, value } of getSummands(summand.value)) {
      const negative = own !== summand.negative;
      if (value.kind === "number") constant += negative ? -value.value : value.value;
      else terms.push({ negative, value });
    }
  }
  if (terms.length === 0) return number(constant);
  if (constant > 0n && terms.every((term) => term.negative)) {
    terms.unshift({ negative: false, value: number(constant) });
  } else if (constant !== 0n) terms.push({ negative: constant < 0n, value: number(abs(constant)) });
  if (terms.length === 1 && !terms[0]!.negative) return terms[0]!.value;
  let cost = terms[0]!.negative ? COST.leadingMinus : -COST.plus;
  for (const { value } of terms) cost += COST.plus + value.cost;
  return { kind: "sum", terms, cost };
}

/** `orderedSum` with the added terms before the subtracted ones. */
export function sum(added: readonly Expression[], subtracted: readonly Expression[] = []): Expression {
  const positives: Summand[] = [], negatives: Summand[] = [];
  for (const parts of [added, subtracted]) {
    for (const part of parts) {
      for (const { negative: own, value } of getSummands(part)) {
        const negative = own !== (parts === subtracted);
        (negative ? negatives : positives).push({ negative, value });
      }
    }
  }
  return orderedSum(positives.concat(negatives));
}

/** `e + constant`, with the terms of `e` in the same order. */
export const addConstant = (e: Expression, constant: bigint): Expression =>
  orderedSum([...getSummands(e), ...getSummands(number(constant))]);

export const negate = (e: Expression): Expression => sum([], [e]);

/** Conventional names of the batch dimension. */
const BATCH = /^(?:N|B|bs)$|[Bb]atch|BATCH/;

const getFactorOrder = (e: Expression): number =>
  e.kind === "power" ? getFactorOrder(e.base) : e.kind !== "symbol" ? 2 : BATCH.test(e.name) ? 0 : 1;

/** Flat: one number, the batch, other symbols, the rest. Equal factors become a power; a sign goes outside. */
export const product = (parts: readonly Expression[]): Expression => createProduct(parts, true);

/** `product` with the factors after the number in the given order. */
export const orderedProduct = (parts: readonly Expression[]): Expression => createProduct(parts, false);

function createProduct(parts: readonly Expression[], isSorted: boolean): Expression {
  let coefficient = 1n;
  const powers: { base: Expression; exponent: number }[] = [];
  const addFactor = (part: Expression): void => {
    if (part.kind === "number") coefficient *= part.value;
    else if (part.kind === "product") part.operands.forEach(addFactor);
    else if (isNegated(part)) {
      coefficient = -coefficient;
      addFactor(negate(part));
    } else {
      const { base, exponent } = part.kind === "power" ? part : { base: part, exponent: 1 };
      const known = powers.find((other) => isSame(other.base, base));
      if (known) known.exponent += exponent;
      else powers.push({ base, exponent });
    }
  };
  parts.forEach(addFactor);
  if (coefficient === 0n || powers.length === 0) return number(coefficient);
  const operands = powers.map(({ base, exponent }) => power(base, exponent));
  if (isSorted) operands.sort((a, b) => getFactorOrder(a) - getFactorOrder(b));
  if (abs(coefficient) !== 1n) operands.unshift(number(abs(coefficient)));
  const cost = operands.reduce((cost, operand) => cost + COST.times + getOperandCost(operand), -COST.times);
  const size: Expression = operands.length === 1 ? operands[0]! : { kind: "product", operands, cost };
  return coefficient < 0n ? negate(size) : size;
}

/** The expressions directly inside one. */
export function getChildren(e: Expression): readonly Expression[] {
  if (e.kind === "sum") return e.terms.map((term) => term.value);
  return "operands" in e ? e.operands : "left" in e ? [e.left, e.right] : "base" in e ? [e.base] : [];
}

/** The same operation on other expressions, in the same order; `e` itself if none changes. */
export function mapChildren(e: Expression, map: (child: Expression) => Expression): Expression {
  const children = getChildren(e), mapped = children.map((child) => map(child));
  if (mapped.every((child, i) => child === children[i])) return e;
  if ("left" in e) return division(e.kind, mapped[0]!, mapped[1]!);
  if ("base" in e) return power(mapped[0]!, e.exponent);
  if (e.kind === "sum") {
    return orderedSum(e.terms.map(({ negative }, i) => ({ negative, value: mapped[i]! })));
  }
  return e.kind === "min" || e.kind === "max" ? extreme(e.kind, mapped) : orderedProduct(mapped);
}

/** Whether `predicate` holds for `e` or for an expression at any depth inside it. */
export const hasSubexpression = (e: Expression, predicate: (part: Expression) => unknown): boolean =>
  Boolean(predicate(e)) || getChildren(e).some((child) => hasSubexpression(child, predicate));

function isSame(a: Expression, b: Expression): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.cost !== b.cost) return false;
  if (a.kind === "symbol" && b.kind === "symbol") return a.name === b.name;
  if (a.kind === "number" && b.kind === "number") return a.value === b.value;
  if (a.kind === "power" && b.kind === "power" && a.exponent !== b.exponent) return false;
  if (
    a.kind === "sum" && b.kind === "sum" && a.terms.some((term, i) => term.negative !== b.terms[i]?.negative)
  ) {
    return false;
  }
  const leftChildren = getChildren(a), rightChildren = getChildren(b);
  return leftChildren.length === rightChildren.length &&
    leftChildren.every((child, i) => isSame(child, rightChildren[i]!));
}
