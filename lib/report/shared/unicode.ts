/** Formulas as plain Unicode text. */

const BRACKETS: Readonly<Record<string, readonly [string, string]>> = {
  "floor(": ["⌊", "⌋"],
  "ceil(": ["⌈", "⌉"],
  "(": ["(", ")"],
};
const OPERATORS: Readonly<Record<string, string>> = {
  "*": "·",
  "-": "−",
  ">=": "≥",
  "<=": "≤",
  "==": "=",
  "!=": "≠",
};
const TOKEN = /(?<![\p{L}_])(?:floor|ceil)\(|[()*-]|[<>=!]=|\^\d+/gu;

/** Text about as wide as `formula` is when typeset, with each fraction stacked. */
export const approximateTypeset = (formula: string): string =>
  toUnicode(formula).replace(/\(([^()]*)\)\/\d+/g, "$1").replace(/\/\d+/g, " ");

/** `ceil(H/2)*W^2` as `⌈H/2⌉·W²`, or with `keepsFunctionNames` as `ceil(H/2)·W²`. */
export function toUnicode(formula: string, { keepsFunctionNames = false } = {}): string {
  const closers: string[] = [];
  return formula.replace(TOKEN, (token, offset: number) => {
    // The marker of leading axes, as in `[*batch, C]`, is not a multiplication.
    if (token === "*" && formula[offset - 1] === "[") return "∗";
    if (keepsFunctionNames && /[()]/.test(token)) return token;
    if (token === ")") return closers.pop() ?? token;
    if (token.startsWith("^")) return [...token.slice(1)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[+digit]).join("");
    if (!BRACKETS[token]) return OPERATORS[token]!;
    closers.push(BRACKETS[token][1]);
    return BRACKETS[token][0];
  });
}
