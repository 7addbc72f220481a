/** Splits a formula into tokens, and resolves those whose meaning differs from that in mathjs. */

import { excerpt } from "../../base/mod.ts";
import { FUNCTIONS } from "../shared/identifiers.ts";
import { FORMULA_LIMITS, type SourceText } from "./source_text.ts";

export interface Token {
  readonly kind: "number" | "name" | "function" | "operator" | "(" | ")";
  /** A number or a name as typed; anything else as mathjs spells it. */
  readonly text: string;
  /** Where it starts in the source. */
  readonly offset: number;
}

/** Operators that mathjs lacks borrow one of its own that binds as tightly. */
export const BORROWED = {
  floorDivide: "./",
  juxtapose: ".*",
  isMultiple: "<<",
  isNotMultiple: ">>",
} as const;

const OPERATORS = new Map(
  Object.entries({
    "+": "+",
    "-": "-",
    "*": "* × · ⋅ ∗",
    "/": "/ ÷",
    [BORROWED.floorDivide]: "//",
    "mod": "%",
    "^": "^ **",
    ",": ",",
    "==": "== = ===",
    "!=": "!= ≠",
    ">=": ">= ≥ ⩾",
    "<=": "<= ≤ ⩽",
    ">": ">",
    "<": "<",
    "and": "and &&",
    "or": "or ||",
    "not": "not !",
  }).flatMap(([operator, spellings]) => spellings.split(" ").map((spelling) => [spelling, operator])),
);

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** The source of the pattern of one token. */
const TOKEN = [
  String
    .raw`(?<phrase>is\s+(?<negated>not\s+)?(?:(?<parity>even|odd)|(?:a\s+)?multiple\s+of|divisible\s+by)\b)`,
  String.raw`(?<number>(?:\d+(?:_\d{3})*(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?)`,
  String.raw`(?<name>[\p{L}_][\p{L}\p{M}\d_₀-₉]*)`,
  `(?<power>[${SUPERSCRIPTS}]+)`,
  String.raw`===|\*\*|//|&&|\|\||[=!<>]=|\S`,
].join("|");
let tokenPattern: RegExp | undefined;

/** Parsed as a product, a call of one of these would silently give a wrong value. */
const UNSUPPORTED_FUNCTION =
  /^(sqrt|cbrt|l[ng]|log\d*|exp|pow|round|trunc|fix|int|float|sign|sum|prod|len|gcd|lcm)$/i;
const BRACKETS = new Map([["(", ")"], ["⌊", "⌋"], ["⌈", "⌉"]]);

export const endsOperand = (token: Token | undefined): boolean =>
  token?.kind === "number" || token?.kind === "name" || token?.kind === ")";

/** The tokens, with brackets that match. */
export function tokenize(source: SourceText): Token[] {
  const tokens: Token[] = [], open: { bracket: string; offset: number }[] = [];
  for (
    const { 0: text, index: offset, groups } of source.text.matchAll(tokenPattern ??= new RegExp(TOKEN, "gu"))
  ) {
    const push = (kind: Token["kind"], text: string): unknown => tokens.push({ kind, text, offset });
    const { phrase, negated, parity, number, name, power } = groups!;
    const rest = source.text.slice(offset + text.length), word = text.toLowerCase();
    if (phrase) {
      push("operator", !negated === (parity === "odd") ? BORROWED.isNotMultiple : BORROWED.isMultiple);
      if (parity) push("number", "2");
    } else if (number) {
      checkNumber(source, number, rest, offset);
      push("number", number.replaceAll("_", ""));
    } else if (power) {
      push("operator", "^");
      push("number", [...power].map((digit) => SUPERSCRIPTS.indexOf(digit)).join(""));
    } else if (OPERATORS.has(word)) push("operator", OPERATORS.get(word)!);
    else if (name) {
      const called = /^\s*\(/.test(rest);
      const isInfix = endsOperand(tokens.at(-1)) && /[\s)]/.test(source.text[offset - 1]!) && rest[0] !== "(";
      if (word === "mod" && isInfix) push("operator", "mod");
      else if (called && FUNCTIONS.has(word)) push("function", word === "ceiling" ? "ceil" : word);
      else push("name", name.replace(/[₀-₉]/g, (digit) => digit.normalize("NFKC")));
    } else if (BRACKETS.has(text)) {
      if (text !== "(") push("function", text === "⌊" ? "floor" : "ceil");
      push("(", "(");
      if (open.push({ bracket: text, offset }) > FORMULA_LIMITS.depth) {
        source.exceed(`its brackets are more than ${FORMULA_LIMITS.depth} deep`);
      }
    } else if (")⌋⌉".includes(text)) {
      if (BRACKETS.get(open.pop()?.bracket ?? "") !== text) source.fail(`"${text}" closes nothing`, offset);
      push(")", ")");
    } else source.fail(`unexpected ${excerpt(text)}`, offset);
    if (tokens.length > FORMULA_LIMITS.tokens) {
      source.exceed(`it has more than ${FORMULA_LIMITS.tokens} parts`);
    }
  }
  if (open[0]) source.fail(`"${open[0].bracket}" is never closed`, open[0].offset);
  if (tokens.length === 0) source.fail("it is empty");
  return insertProductOperators(source, tokens);
}

function checkNumber(source: SourceText, number: string, rest: string, offset: number): void {
  const signed = /^(.*)([eE])([+-])(\d+)$/.exec(number);
  if (signed) {
    const [, factor, e, sign, digits] = signed;
    const power = `${factor}${sign === "+" ? "*" : "/"}10^${digits}`;
    source.fail(`${number} is ambiguous: write ${factor}*${e} ${sign} ${digits} or ${power}`, offset);
  }
  const suffix = (number === "0" ? /^\p{L}\w*/u : /^([xX]\d|_\d)\w*/).exec(rest);
  if (suffix) source.fail(`${excerpt(number + suffix[0])} is not a number; for a product, write *`, offset);
}

/** Puts an operator into `2p`, `d(k - 1)` and `(a + b)(c + d)`. */
function insertProductOperators(source: SourceText, tokens: readonly Token[]): Token[] {
  return tokens.flatMap((token, i): Token[] => {
    const last = tokens[i - 1];
    if (!last || !endsOperand(last) || token.kind === "operator" || token.kind === ")") return [token];
    if (token.kind === "number" || last.kind === "name" && token.kind === "name") {
      source.fail(`an operator is missing before ${excerpt(token.text)}`, token.offset);
    }
    if (last.kind === "name" && token.kind === "(" && isCall(last.text, tokens.slice(i))) {
      const known = "the functions are floor, ceil, mod, min, max and abs";
      source.fail(`${excerpt(last.text)} is not a function; ${known}, and a product takes *`, last.offset);
    }
    return [{ kind: "operator", text: BORROWED.juxtapose, offset: token.offset }, token];
  });
}

/** `d(k)` and `dilation(k - 1)` are products; `flor(H/2)` and `f(a, b)` are meant as calls. */
function isCall(name: string, from: readonly Token[]): boolean {
  const operators: string[] = [];
  let depth = 0;
  for (const { kind, text } of from) {
    if (kind === "(") depth++;
    else if (kind === ")" && --depth === 0) break;
    else if (kind === "operator" && depth === 1) operators.push(text);
  }
  const isSum = (operators.includes("+") || operators.includes("-")) && !operators.includes("/");
  return UNSUPPORTED_FUNCTION.test(name) || operators.includes(",") || name.length > 2 && !isSum;
}
