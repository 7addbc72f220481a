/** The syntax tree of a comparison. */

import { getLinearForm } from "../core/traverse.ts";
import type { Comparison, Condition } from "../core/condition.ts";
import { Dim } from "../core/dim.ts";
import { toAst } from "./to_ast.ts";
import { MAX_SYMBOLS_SEARCHED } from "./recover_min_max.ts";
import { division, type Expression, getSummands, number, sum, symbol } from "./ast.ts";
import { AssumptionSet } from "../simplify/assumptions.ts";
import { abs } from "../core/bigint_math.ts";
import { memoize } from "../core/hash_cons.ts";
import { getLinearMaxTerms } from "../simplify/max_branches.ts";
import { addConstant, complement, scale, subtractDims } from "../core/polynomial.ts";
import { isolateTerm } from "../simplify/monotonicity.ts";
import { isNonNegative } from "../simplify/prover.ts";

/** Two expressions and how they compare. A number stands on the right. */
export interface ComparisonAst {
  readonly op: "==" | "!=" | ">=" | "<=";
  readonly left: Expression;
  readonly right: Expression;
}

/** Whether `condition` compares a symbol with a number, as most do. It then needs no rearranging. */
export const isSymbolBound = (condition: Condition): condition is Comparison =>
  typeof condition === "object" && "left" in condition && condition.left.name !== undefined &&
  condition.right.isConstant;

/** The comparison as a short tree. True is `0 == 0` and false is `0 == 1`. */
export function toComparisonAst(condition: Comparison | boolean): ComparisonAst {
  if (typeof condition === "boolean") {
    return { op: "==", left: number(0n), right: number(condition ? 0n : 1n) };
  }
  const { op, left, right } = condition;
  return isSymbolBound(condition)
    ? { op, left: toAst(left), right: toAst(right) }
    : CONVERTERS[op](left, right);
}

/** Cached, because many nodes have the same constraint. */
const createConverter = (op: Comparison["op"]): (left: Dim, right: Dim) => ComparisonAst =>
  memoize((left: Dim, right: Dim) => convertComparison({ op, left, right }));
const CONVERTERS = { "==": createConverter("=="), "!=": createConverter("!="), ">=": createConverter(">=") };

function convertComparison({ op, left, right }: Comparison): ComparisonAst {
  const mayBeBound = op === ">=" && right.isConstant !== left.isConstant;
  return mayBeBound && toSymbolBound(isolateTerm(subtractDims(left, right))) ||
    rearrange({ op, left, right });
}

const toNonNegativeAst = (e: Dim): ComparisonAst =>
  convertComparison({ op: ">=", left: e, right: Dim.of(0) });

/** `e >= 0` as a bound on a symbol, if it is one; most constraints are. Requires coefficients of 1 or -1. */
function toSymbolBound(e: Dim): ComparisonAst | undefined {
  const [term, other] = getLinearForm(e) ?? [];
  if (!term || other) return undefined;
  const [name, sign] = term;
  return { op: sign > 0n ? ">=" : "<=", left: symbol(name), right: number(-sign * e.constantTerm) };
}

function rearrange({ op, left, right }: Comparison): ComparisonAst {
  // For non-negative x, `x == 0` is `x <= 0`, which can be solved: `S == min(S, 64)` is `S <= 64`.
  const leftMinusRight = subtractDims(left, right), [term, another] = leftMinusRight.terms;
  if (op !== ">=" && leftMinusRight.constantTerm === 0n && !another && term?.atoms.length === 1) {
    const atom = term.atoms[0]!, size = Dim.fromAtom(atom);
    if (
      atom.kind === "positivePart" ||
      atom.kind === "floor" && atom.divisor.isConstant && isNonNegative(size, AssumptionSet.ALWAYS)
    ) {
      return toNonNegativeAst(op === "==" ? size.neg() : addConstant(size, -1n));
    }
  }
  // max(u, 0) == u is u >= 0, which `max(H, W) == H` comes to.
  const last = leftMinusRight.terms.at(-1), clamp = last?.atoms.length === 1 ? last.atoms[0]! : undefined;
  if (op !== ">=" && clamp?.kind === "positivePart") {
    const u = clamp.operand;
    if (leftMinusRight.structurallyEquals(scale(subtractDims(Dim.fromAtom(clamp), u), last!.coefficient))) {
      return toNonNegativeAst(op === "==" ? u : complement(u));
    }
  }
  const remainder = op !== ">=" && toRemainderAst(leftMinusRight);
  if (remainder) return { op, left: remainder, right: number(0n) };
  let a = toAst(left), b = toAst(right);
  // In the difference terms cancel, so that `16*floor(H/16) == H` becomes `mod(H, 16) == 0`.
  const isChain = leftMinusRight.symbols.length > MAX_SYMBOLS_SEARCHED &&
    getLinearMaxTerms(leftMinusRight).length > 0 &&
    leftMinusRight.terms.length === left.terms.length + right.terms.length;
  if (!isChain && (left.complexity > 1 || right.complexity > 1)) {
    const difference = op === ">=" ? isolateTerm(leftMinusRight) : leftMinusRight;
    for (const isNegated of [false, true]) {
      const [x, y] = isNegated ? splitBySign(difference.neg()).reverse() : splitBySign(difference);
      if (x!.cost + y!.cost < a.cost + b.cost) [a, b] = [x!, y!];
      if (a.kind === "mod" && b.kind === "number" && b.value === 0n) break;
    }
  }
  return a.kind === "number" ? { op: op === ">=" ? "<=" : op, left: b, right: a } : { op, left: a, right: b };
}

/** `mod(x, d)` if `e` is that or its negation, for one atom `x`. Skip connections make these, and a search is slow. */
function toRemainderAst({ terms, constantTerm }: Dim): Expression | undefined {
  const [first, second] = terms;
  if (terms.length !== 2 || constantTerm !== 0n || first!.atoms.length > 1) return undefined;
  const d = -first!.coefficient * second!.coefficient;
  if (abs(first!.coefficient) !== 1n || d < 2n) return undefined;
  const x = Dim.fromAtom(first!.atoms[0]!), quotient = Dim.fromAtom(second!.atoms[0]!);
  // mod(-x, 2) = mod(x, 2).
  const isRemainder = x.floorDiv(d).structurallyEquals(quotient) ||
    d === 2n && x.ceilDiv(d).structurallyEquals(quotient);
  return isRemainder ? division("mod", toAst(x), number(d)) : undefined;
}

/** The sums of the positive and of the negative terms of `e`. */
function splitBySign(e: Dim): Expression[] {
  const terms = getSummands(toAst(e));
  return [false, true].map((sign) =>
    sum(terms.filter((term) => term.negative === sign).map((term) => term.value))
  );
}
