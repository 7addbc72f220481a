/** The rewrite rules that give a formula its printed form. mathjs's default rules hold only for real numbers. */

import {
  Dim,
  type Expression,
  expression,
  floorQuotient,
  fromAst,
  gcd,
  getAtoms,
  mapTerms,
  replaceAtom,
  type Summand,
  toAst,
} from "../../dim/mod.ts";

const {
  addConstant,
  division,
  extreme,
  getSummands,
  hasSubexpression,
  number,
  orderedProduct,
  orderedSum,
  product,
} = expression;

/** Whether `divisor` is known to divide `numerator`. */
export type Divides = (numerator: Dim, divisor: Dim) => boolean;

/** A mathjs pattern, in which `n1` matches anything and `ve1` anything but a constant. */
interface PatternRule {
  readonly pattern: string;
  /** False only if the pattern does not match at the root of `e`. It decides whether mathjs's parser is loaded. */
  mayMatch(e: Expression): boolean;
}

/** A rule with a precondition that a pattern cannot express. */
interface FunctionRule {
  /** The replacement for the root of `e`, or undefined if the rule does not match there. */
  rewrite(e: Expression, exact: Divides | undefined): Expression | undefined;
}

export type Rule = (PatternRule | FunctionRule) & {
  /** The result is equal only under assumptions, so the normal form cannot verify it. */
  readonly isConditional?: true;
  /** It only changes the order of operands. */
  readonly isReordering?: true;
};

/** In order of application. docs/formulas.md lists them. */
export const RULES = {
  exactDivision: { rewrite: removeExactRounding, isConditional: true },
  quotientProduct: { rewrite: combineQuotients },
  constantCeiling: { rewrite: recoverCeiling },
  // Requires a divisor of at least 1.
  symbolicCeiling: {
    pattern: "floor((n1 - 1)/ve1) -> ceil(n1/ve1) - 1",
    mayMatch: (e) => e.kind === "floor" && e.right.kind !== "number" && getConstantTerm(e.left) === -1n,
  },
  negatedFloor: {
    pattern: "floor(-n1/n2) -> -ceil(n1/n2)",
    mayMatch: (e) => e.kind === "floor" && e.left.kind === "sum" && e.left.terms[0]!.negative,
  },
  ceilModeWindow: { rewrite: splitCeilModeWindow },
  // Requires a divisor of at least 1.
  dilatedWindow: {
    pattern: "ceil((n1 - n2*(n3 - 1))/n4) -> floor((n1 - n2*(n3 - 1) - 1)/n4) + 1",
    mayMatch: (e) =>
      e.kind === "ceil" &&
      getSummands(e.left).some(({ negative, value }) => negative && value.kind === "product"),
  },
  transposedWindow: { rewrite: orderTransposedWindow, isReordering: true },
  spatialFactors: { rewrite: groupSpatialFactors, isReordering: true },
} satisfies Record<string, Rule>;

function getConstantTerm(e: Expression): bigint {
  const term = getSummands(e).find(({ value }) => value.kind === "number");
  return term?.value.kind !== "number" ? 0n : term.negative ? -term.value.value : term.value.value;
}

/** floor((m + c)/d) = m/d + floor(c/d) and mod(m + c, d) = mod(c, d), where `d` divides `m`. */
function removeExactRounding(e: Expression, exact: Divides | undefined): Expression | undefined {
  if (!exact || !("left" in e) || e.kind === "quotient") return undefined;
  const n = fromAst(e.left), d = fromAst(e.right);
  if (exact(n, d)) return e.kind === "mod" ? number(0n) : division("quotient", e.left, e.right);
  const c = getConstantTerm(e.left);
  if (c === 0n || e.kind === "ceil" || !d.isConstant || !exact(n.sub(c), d)) return undefined;
  const whole = floorQuotient(c, d.constantTerm);
  if (e.kind === "mod") return number(c - whole * d.constantTerm);
  return addConstant(division("quotient", addConstant(e.left, -c), e.right), whole);
}

/** 512*(H/32)*(W/32) = H*W/2. */
function combineQuotients(e: Expression): Expression | undefined {
  let divisor = 1n;
  const numerators = (e.kind === "product" ? e.operands : [e]).map((factor) => {
    if (factor.kind !== "quotient" || factor.right.kind !== "number") return factor;
    divisor *= factor.right.value;
    return factor.left;
  });
  if (divisor === 1n) return undefined;
  const getName = (e: Expression): string => e.kind === "symbol" ? e.name : "";
  const numerator = product(
    numerators.sort((a, b) => getName(a) < getName(b) ? -1 : +(getName(a) > getName(b))),
  );
  const [first, ...others] = numerator.kind === "product" ? numerator.operands : [numerator];
  const common = first!.kind === "number" ? gcd(first!.value, divisor) : 1n;
  if (e.kind === "quotient" && common === 1n) return undefined;
  const reduced = first!.kind === "number" ? product([number(first!.value / common), ...others]) : numerator;
  return divisor === common ? reduced : division("quotient", reduced, number(divisor / common));
}

/** floor((n + k*d - 1)/d) = ceil(n/d) + k - 1, for constants `d >= 1` and `k >= 1`. */
function recoverCeiling(e: Expression): Expression | undefined {
  if (e.kind !== "floor" || e.right.kind !== "number" || e.right.value < 1n) return undefined;
  const c = getConstantTerm(e.left), d = e.right.value;
  if (c <= 0n || (c + 1n) % d !== 0n) return undefined;
  return addConstant(division("ceil", addConstant(e.left, -c), e.right), (c + 1n) / d - 1n);
}

/**
 * ceil(min(a + s, b)/s) = min(ceil(a/s) + 1, ceil(b/s)), for `s >= 1`. In pooling with `ceil_mode`, the first
 * operand is the documented size and the second counts the windows that start before the trailing padding.
 */
function splitCeilModeWindow(e: Expression): Expression | undefined {
  if (e.kind !== "ceil" || e.right.kind !== "symbol") return undefined;
  const numerator = fromAst(e.left), stride = fromAst(e.right), { name } = e.right;
  const hasStride = (dim: Dim): boolean => dim.symbols.includes(name);
  const hasStrideTerm = (dim: Dim): boolean =>
    mapTerms(dim, (_, [atom]) => atom?.kind === "symbol" && atom.name === name).includes(true);
  for (const atom of getAtoms(numerator)) {
    if (atom.kind !== "positivePart" || !hasStride(atom.operand)) continue;
    const branches = [atom.operand, Dim.of(0)].map((branch) => replaceAtom(numerator, atom, branch));
    for (const [a, b] of [branches, branches.toReversed()] as [Dim, Dim][]) {
      // Only the input may contain the stride, inside an atom, if it was itself pooled.
      if (hasStride(a.sub(stride).sub(b)) || hasStrideTerm(b) || !a.min(b).structurallyEquals(numerator)) {
        continue;
      }
      const divide = (dim: Dim): Expression => division("ceil", toAst(dim), e.right);
      return extreme("min", [addConstant(divide(a.sub(stride)), 1n), divide(b)]);
    }
  }
}

/** Conventional names of a window's parameters: `k`, `s_h`, `p1`, `stride`. */
const WINDOW_PARAMETER = /^(?:[kspdqr](?:[hw\d]|_\w+)?$|kernel|stride|pad|dilation)/;

const hasInputSymbol = (e: Expression): boolean =>
  hasSubexpression(e, (part) => part.kind === "symbol" && !WINDOW_PARAMETER.test(part.name));

/** Orders a transposed window as `(H - 1)*s - 2p + d*(k - 1) + q + 1`: input, padding, kernel, the rest. */
function orderTransposedWindow(e: Expression): Expression | undefined {
  if (e.kind !== "sum") return undefined;
  const [input, ...otherInputs] = e.terms.filter(({ value }) => hasInputSymbol(value));
  if (input?.value.kind !== "product" || input.negative || otherInputs.length > 0) return undefined;
  const [stride, steps, other] = input.value.operands as [Expression, Expression, Expression?];
  if (other || stride.kind !== "symbol" || hasInputSymbol(stride) || steps.kind !== "sum") return undefined;
  const getOrder = ({ negative, value }: Summand): number => negative ? 0 : value.kind === "product" ? 1 : 2;
  return orderedSum([
    { negative: false, value: orderedProduct([steps, stride]) },
    ...e.terms.filter((term) => term !== input).sort((a, b) => getOrder(a) - getOrder(b)),
  ]);
}

const HEIGHT = /^(?:H|h|\w*[Hh]eight)(?:\d+|_\w+)?$/, WIDTH = /^(?:W|w|\w*[Ww]idth)(?:\d+|_\w+)?$/;

/** Moves the height next to the width: `C*H*K*W` is `C*K*H*W`. */
function groupSpatialFactors(e: Expression): Expression | undefined {
  if (e.kind !== "product") return undefined;
  const findFactor = (name: RegExp): number =>
    e.operands.findIndex((factor) => factor.kind === "symbol" && name.test(factor.name));
  const height = findFactor(HEIGHT), width = findFactor(WIDTH);
  if (height < 0 || width <= height + 1) return undefined;
  return orderedProduct(e.operands.toSpliced(height, 1).toSpliced(width - 1, 0, e.operands[height]!));
}
