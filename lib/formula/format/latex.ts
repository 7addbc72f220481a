/** Formulas in LaTeX. They are written from the syntax tree, so that typesetting does not load mathjs. */

import { type Condition, type Expression, printConditionWith } from "../../dim/mod.ts";
import { type FormatOptions, toDisplayAst, toDisplayComparison } from "./format.ts";
import { formatLatexName, isLetter } from "./latex_names.ts";
import type { DimLike } from "../parse/parse.ts";

/** How a formula is set in LaTeX. */
export interface LatexOptions extends FormatOptions {
  /**
   * Keeps letters that pdflatex lacks, such as Chinese and Cyrillic ones, for a browser or XeLaTeX. Without it
   * they are written as code points.
   */
  readonly unicode?: boolean;
}

const RELATIONS = { "==": "=", "!=": "\\ne", ">=": "\\ge", "<=": "\\le" };

/**
 * A dim or a condition as LaTeX math, without delimiters. It needs only amsmath.
 * @param subject The value to typeset.
 * @param options Formatting options.
 */
export function toLatex(subject: DimLike | Condition, options: LatexOptions = {}): string {
  const tex = (e: Expression): string => typeset(e, options.unicode ?? false);
  const isCondition = typeof subject === "boolean" || typeof subject === "object" && "op" in subject;
  if (!isCondition) return tex(toDisplayAst(subject, options));
  return printConditionWith(subject, (comparison) => {
    const { op, left, right } = toDisplayComparison(comparison, options);
    const isCongruence = op === "==" && left.kind === "mod" && left.right.kind === "number" &&
      right.kind === "number" && right.value >= 0n && right.value < left.right.value;
    return isCongruence
      ? `${tex(left.left)} \\equiv ${tex(right)} \\pmod{${tex(left.right)}}`
      : `${tex(left)} ${RELATIONS[op]} ${tex(right)}`;
  }, (op) => `\\text{ ${op} }`);
}

/** The LaTeX of a shape, from that of its dimensions. */
export const joinLatexList = (items: readonly string[]): string => `[${items.join(",\\ ") || "\\,"}]`;

/** The MIME bundle that `Symbol.for("Jupyter.display")` returns. */
export const createJupyterBundle = (text: string, latex: string): Record<string, string> => ({
  "text/plain": text,
  "text/latex": `$\\displaystyle ${latex}$`,
});

/** Whether `e` starts (`end` 0) or ends (-1) with a word; a dot then separates it from the adjacent factor. */
function hasWordAt(end: 0 | -1, e: Expression): boolean {
  if (e.kind === "symbol") return !isLetter(e.name);
  if (e.kind === "product") return hasWordAt(end, e.operands.at(end)!);
  return e.kind === "power" && hasWordAt(end, e.base);
}

const parenthesize = (latex: string): string => `\\left(${latex}\\right)`;

function typeset(root: Expression, unicode: boolean): string {
  const typesetFactor = (e: Expression): string =>
    e.kind === "sum" || e.kind === "number" && e.value < 0n ? parenthesize(typesetPart(e)) : typesetPart(e);

  function typesetPart(e: Expression): string {
    switch (e.kind) {
      case "number":
        return String(e.value);
      case "symbol":
        return formatLatexName(e.name, unicode);
      case "sum":
        return e.terms.map(({ negative, value }, i) =>
          (negative ? i ? " - " : "-" : i ? " + " : "") + typesetPart(value)
        ).join("");
      case "product":
        return e.operands.map((factor, i) => {
          const previous = e.operands[i - 1];
          const separator = !previous
            ? ""
            : hasWordAt(-1, previous) || hasWordAt(0, factor)
            ? " \\cdot "
            : " ";
          return separator + typesetFactor(factor);
        }).join("");
      case "power": {
        const isCompound = ["product", "quotient", "power"].includes(e.base.kind);
        return `{${isCompound ? parenthesize(typesetPart(e.base)) : typesetFactor(e.base)}}^{${e.exponent}}`;
      }
      case "quotient":
        return `\\frac{${typesetPart(e.left)}}{${typesetPart(e.right)}}`;
      case "floor":
      case "ceil":
        return `\\left\\l${e.kind}${typesetPart({ ...e, kind: "quotient" })}\\right\\r${e.kind}`;
      case "mod": {
        // GitHub refuses \operatorname.
        const divisor = e.right.kind === "product"
          ? parenthesize(typesetPart(e.right))
          : typesetFactor(e.right);
        const remainder = `${typesetFactor(e.left)} \\bmod ${divisor}`;
        return e === root ? remainder : parenthesize(remainder);
      }
      default:
        return `\\${e.kind}${parenthesize(e.operands.map(typesetPart).join(","))}`;
    }
  }
  return typesetPart(root);
}
