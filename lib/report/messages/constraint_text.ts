/** A minimized constraint in words. */

import { toNodeReference } from "../../analysis/shared/node_reference.ts";
import {
  minimizeConstraints,
  type MinimizedConstraint,
  type SizeConstraint,
} from "../../analysis/sizes/minimize_constraints.ts";
import { createSimplifier } from "../../analysis/sizes/simplified.ts";
import { formatList, quote } from "../../base/mod.ts";
import {
  type Condition,
  getConditionSymbols,
  isLogical,
  le,
  printCondition,
  toComparisonAst,
} from "../../dim/mod.ts";
import { formatCondition, formatDim } from "../../formula/mod.ts";
import { type Bounds, FeasibleRegion, groupConsecutive, type SizeRange } from "../../solver/mod.ts";

/** Returns the text for a symbol. */
export type RenameSymbol = (name: string) => string;

const formatSpan = (first: number, last: number | null): string =>
  last === null ? `at least ${first}` : first === last ? `${first}` : `${first} to ${last}`;

/** `H >= 400`, `H <= 64`, `H is 224` or `H is from 193 to 224`. */
function formatBounds(symbol: string, min: number | string | null, max: number | string | null): string {
  if (min === null || max === null) return `${symbol} ${min === null ? "<=" : ">="} ${min ?? max}`;
  return min === max ? `${symbol} is ${min}` : `${symbol} is from ${min} to ${max}`;
}

/** "even", "odd" or "a multiple of 16", if one of these describes the residues. */
function describeResidueClass({ modulus, residues: [residue, other] }: SizeRange): string | undefined {
  if (other !== undefined) return undefined;
  if (modulus === 2) return residue === 0 ? "even" : "odd";
  return modulus > 2 && residue === 0 ? `a multiple of ${modulus}` : undefined;
}

/** `H is a multiple of 16` or `H mod 32 is 0 or 25 to 31`. */
function formatResidues(symbol: string, range: SizeRange): string {
  const { modulus, residues } = range, words = describeResidueClass(range);
  if (words) return `${symbol} is ${words}`;
  const runs = groupConsecutive(residues).flatMap(([first, last]) =>
    last === first + 1 ? [`${first}`, `${last}`] : formatSpan(first, last)
  );
  return `${symbol} mod ${modulus} is ${formatList(runs, "or")}`;
}

/** The last of `ranges`, if the others are intervals and "even", "odd" or "a multiple" describes it with no bound. */
function findPeriodicRange(ranges: readonly SizeRange[]): SizeRange | undefined {
  const others = ranges.slice(0, -1), last = ranges.at(-1)!, { min, max, modulus, residues } = last;
  const areIntervals = others.every((range) => range.modulus === 1 || range.min === range.max);
  if (!describeResidueClass(last) || max !== null || !areIntervals) return undefined;
  // Each positive member of the residue class below `min` must be in one of the intervals.
  for (let value = residues[0] || modulus; value < min; value += modulus) {
    if (!others.some((range) => range.min <= value && value <= range.max!)) return undefined;
  }
  return last;
}

/** Several ranges, of which one must hold: `seq is 1, 4 to 9 or at least 20`. */
function formatRanges(symbol: string, ranges: readonly SizeRange[]): string {
  if (ranges.every(({ modulus }) => modulus === 1)) {
    return `${symbol} is ${formatList(ranges.map(({ min, max }) => formatSpan(min, max)), "or")}`;
  }
  const periodic = findPeriodicRange(ranges);
  if (periodic) {
    const values = ranges.filter((range) => range !== periodic).map(({ min, max }) => formatSpan(min, max));
    return `${symbol} is ${formatList([...values, describeResidueClass(periodic)!], "or")}`;
  }
  return ranges.map((range) =>
    formatBounds(symbol, range.min, range.max) +
    (range.modulus === 1 ? "" : ` and ${formatResidues(symbol, range)}`)
  ).join(", or ");
}

/** `symbol` between formulas in the other symbols: `p = (k - 1)/2, where k is odd`. */
function formatSolved(symbol: string, { min, max }: Bounds): string {
  if (min && max?.equals(min)) return `${symbol} = ${formatDim(min)}`;
  if (!min || !max || !min.is(">=", max)) {
    return formatBounds(symbol, min ? formatDim(min) : null, max ? formatDim(max) : null);
  }
  // The bounds are two roundings of one quotient, and are equal only where the division is exact.
  const domain = new FeasibleRegion([]), exact = domain.withConstraints([{ condition: le(min, max) }]);
  const conditions = exact.isEmpty
    ? []
    : minimizeConstraints(exact, domain).map((each) => formatConstraint(each));
  return [`${symbol} = ${createSimplifier(exact).format(max)}`, ...conditions].join(", where ");
}

/** The text of a constraint. The forms that only `solve` gives are not renamed. */
function formatConstraint({ condition, form }: MinimizedConstraint, rename: RenameSymbol = String): string {
  switch (form?.kind) {
    case undefined:
      return formatCondition(condition, { rename });
    case "bounds":
      return formatBounds(rename(form.symbol), form.min, form.max);
    case "residues":
      return formatResidues(rename(form.symbol), form.range);
    case "ranges":
      return formatRanges(rename(form.symbol), form.ranges);
    case "solved":
      return formatSolved(form.symbol, form.bounds);
    case "target": {
      const { tensor, axis, actual, expected } = form.target;
      return `axis ${axis} of ${quote(tensor)} is ${formatDim(actual)}, and ${
        formatDim(expected)
      } is expected`;
    }
  }
}

/** The text of a constraint in pieces, with `formatSymbol` applied to each symbol. */
export const formatConstraintPieces = <T>(
  constraint: MinimizedConstraint,
  formatSymbol: (name: string) => T,
): (string | T)[] =>
  formatConstraint(constraint, (name) => `\0${name}\0`).split("\0").map((piece, i) =>
    i % 2 ? formatSymbol(piece) : piece
  );

/** Whether the text of a constraint has only words, symbols and numbers, and so needs no typesetting. */
export function isWorded({ condition, form }: MinimizedConstraint): boolean {
  if (form?.kind === "bounds") return form.min !== null && form.max !== null;
  if (form?.kind === "ranges") {
    return form.ranges.at(-1)!.max !== null || !!findPeriodicRange(form.ranges) ||
      form.ranges.every(({ modulus }) => modulus === 1);
  }
  return form ? form.kind === "residues" : isDivisibility(condition);
}

/** Whether each comparison states that a symbol is, or is not, a multiple of a symbol or a number. */
function isDivisibility(condition: Condition): boolean {
  if (isLogical(condition)) return condition.parts.every(isDivisibility);
  const { op, left, right } = toComparisonAst(condition);
  if (op !== "==" && op !== "!=" || left.kind !== "mod" || right.kind !== "number") return false;
  const isParity = left.right.kind === "number" && left.right.value === 2n;
  return (right.value === 0n || isParity) &&
    [left.left, left.right].every(({ kind }) => kind === "symbol" || kind === "number");
}

/** The `n` of a condition `mod(symbol, n) == 0`. For 2 the text says "even", so it has no factor. */
export function getRequiredFactor(condition: Condition): number | undefined {
  const ast = isLogical(condition) ? undefined : toComparisonAst(condition);
  if (ast?.op !== "==" || ast.left.kind !== "mod") return undefined;
  const { left: dividend, right: divisor } = ast.left,
    isZero = ast.right.kind === "number" && ast.right.value === 0n;
  return isZero && dividend.kind === "symbol" && divisor.kind === "number" && divisor.value > 2n
    ? Number(divisor.value)
    : undefined;
}

const IDENTIFIER = /[\p{L}_][\p{L}\p{M}\d_]*(?![\p{L}\p{M}\d_(])/gu;

/** `formula`, which may be a list of formulas, with its symbols renamed. */
export const renameInFormula = (formula: string, rename: RenameSymbol): string =>
  formula.replace(IDENTIFIER, rename);

/** Renames within each shape of `reason`: a bracketed list of formulas in `symbols`. Its words stay. */
export const renameInShapes = (reason: string, symbols: ReadonlySet<string>, rename: RenameSymbol): string =>
  reason.replace(
    /\[[^[\]]*\]/g,
    (list) => new Set(list.match(IDENTIFIER)).isSubsetOf(symbols) ? renameInFormula(list, rename) : list,
  );

/** `constraints` as results show them. `renameInReason` is applied to the reason of each node. */
export function toConstraintReports(
  constraints: readonly MinimizedConstraint[],
  rename: RenameSymbol = String,
  renameInReason: (reason: string) => string = String,
): SizeConstraint[] {
  return constraints.map((constraint) => {
    const { condition, form, causes } = constraint,
      factor = form?.kind !== "target" && getRequiredFactor(condition);
    const reasons = new Map(
      causes.flatMap(({ node, reason = "" }) => node ? [[node, renameInReason(reason)]] : []),
    );
    return {
      formula: printCondition(condition),
      text: formatConstraint(constraint, rename),
      symbols: getConditionSymbols(condition).map(rename),
      nodes: [...reasons].map(([node, reason]) => ({ ...toNodeReference(node), reason })),
      ...factor && { factor },
    };
  });
}
