/** Reads formulas and conditions. */

import { excerpt, InputError, memoizeByKey } from "../../base/mod.ts";
import { AssumptionSet, compare, type Condition, Dim, type Operand, type Relation } from "../../dim/mod.ts";
import { isSymbolName } from "../shared/identifiers.ts";
import type { MathjsNode } from "../shared/math_node.ts";
import type { ConstantNode, MathNode } from "../shared/mathjs.ts";
import { Interpreter } from "./ast_to_dim.ts";
import { FORMULA_LIMITS, SourceText } from "./source_text.ts";

/** A dim, an integer, or a formula such as `"(H+2p-k)/s+1"`. */
export type DimLike = Operand | string;

/** Options of {@linkcode dim}. */
export interface DimOptions {
  /** Conditions such as `"H >= 1"` under which the formula is simplified. */
  readonly assume?: readonly (string | Condition)[];
}

/**
 * The dim that a formula, an integer or a mathjs node stands for. A bare `/` rounds down; inside
 * `floor(...)` and `ceil(...)` it is exact.
 *
 * ```ts
 * dim("(H+2p-k)/s+1").evaluate({ H: 224, p: 3, k: 7, s: 2 }); // 112
 * dim("max(H, 1)", { assume: ["H >= 1"] }); // H
 * ```
 * @param source A formula, a number, a `Dim` or a mathjs node.
 * @param options How to interpret the formula.
 */
export function dim(source: DimLike | MathjsNode, options?: DimOptions): Dim {
  const e = readDim(source);
  if (!options?.assume) return e;
  return simplifyUnder(e, parseAssumptions(options.assume));
}

/** `e` simplified under `facts`. */
export const simplifyUnder = (e: Dim, facts: AssumptionSet): Dim =>
  Dim.of(facts.getConstantValue(e) ?? facts.simplify(e));

/** The conditions of an `assume` option. Throws if they contradict each other. */
export function parseAssumptions(assume: NonNullable<DimOptions["assume"]>): AssumptionSet {
  const facts = new AssumptionSet();
  for (const fact of [assume].flat()) {
    if (facts.assume(typeof fact === "string" ? parseCondition(fact) : fact)) continue;
    const shown = typeof fact === "string" ? excerpt(fact) : "a condition";
    throw new InputError("it never holds, given the other assumptions and sizes from 0", {
      context: `Cannot assume ${shown}`,
    });
  }
  return facts;
}

function readDim(source: DimLike | MathjsNode): Dim {
  if (typeof source === "string") {
    return source.length <= FORMULA_LIMITS.length && readPlain(source) || parseDim(source);
  }
  if (source instanceof Dim || typeof source === "number" || typeof source === "bigint") {
    return Dim.of(source);
  }
  if (source?.isNode) return parseDim(printNode(source));
  const kind = source === null ? "null" : Array.isArray(source) ? "an array" : typeof source;
  throw new InputError(`expected a formula, an integer, a Dim or a mathjs node, got ${kind}`, {
    context: "Cannot read a size",
  });
}

/** The text of a mathjs node, as the parser reads it. */
export const printNode = (node: MathjsNode): string =>
  node.toString({ implicit: "show", notation: "fixed", handler: rejectInexactNumber });

function rejectInexactNumber(node: MathNode): undefined {
  const { value } = node as ConstantNode;
  if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    throw new InputError(`${value} is not exact as a number; pass the formula as text`, {
      context: "Cannot read a mathjs node",
    });
  }
}

/** Integers and bare names are most of what is read, and do not wait for mathjs to load. */
function readPlain(text: string): Dim | undefined {
  return /^-?\d{1,30}$/.test(text) ? Dim.of(BigInt(text)) : isSymbolName(text) ? Dim.symbol(text) : undefined;
}

const parseDim = memoizeByKey((text: string): Dim => {
  const source = new SourceText("formula", text);
  return readPlain(source.text.trim()) ?? new Interpreter(source).dim();
});

/**
 * The condition that text stands for: `past >= 0`, `1 <= H <= 4096`, `H % 2 == 0`, `H is even`,
 * `H is a multiple of 16`, and these joined by `and`, `or` and `not`.
 * @param text A condition such as `H >= 32`.
 */
export function parseCondition(text: string): Condition {
  const source = new SourceText("condition", text);
  const sides = source.text.split(/([=!<>]=|[<>])/);
  const [left, right] = sides.length === 3 ? [readPlain(sides[0]!.trim()), readPlain(sides[2]!.trim())] : [];
  return left && right ? compare(left, sides[1] as Relation, right) : new Interpreter(source).condition();
}
