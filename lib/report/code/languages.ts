/** The syntax of formulas and functions in each target language. */

import { quote } from "../../base/mod.ts";
import { escapeControlCharacters } from "../shared/blocks.ts";

/** The parts of a generated function, each already in the target language's syntax. */
export interface Program {
  readonly name: string;
  /** The required ones come first. */
  readonly parameters: readonly Parameter[];
  readonly definitions: readonly (readonly [variable: string, value: string])[];
  readonly checks: readonly (readonly [condition: string, message: string])[];
  readonly shapes: readonly (readonly [tensor: string, shape: string])[];
  /** Whether a shape or a dimension may be null. */
  readonly hasNull: boolean;
}

/** A symbol, and the variable that holds it. A caller may omit a dimension that has no formula. */
type Parameter = { readonly symbol: string; readonly variable: string; readonly isOptional: boolean };

export interface Language {
  /** Words that cannot name a variable, and those that the generated code uses. */
  readonly reserved: ReadonlySet<string>;
  readonly operators: Readonly<Record<"==" | "!=" | ">=" | "<=" | "and" | "or" | "is", string>>;
  /** The literals for an unknown dimension and for an omitted parameter. */
  readonly literals: Readonly<Record<"unknown" | "omitted", string>>;
  formatInteger(value: bigint | number): string;
  /** The operands are already parenthesized where necessary, and the result needs no parentheses. */
  divide(kind: "floor" | "ceil" | "mod", a: string, b: string): string;
  /** A dimension of the result: `formula`, or null where the condition `omitted` holds, unless that is empty. */
  writeDimension(formula: string, omitted: string): string;
  write(program: Program): string;
}

/** A string literal of both languages, which is safe inside an HTML script too. */
const toStringLiteral = (text: string): string =>
  escapeControlCharacters(quote(text)).replace(/<(?![= ])/g, "\\u003c");

const toWordSet = (text: string): Set<string> => new Set(text.split(/\s+/));
const joinLines = (...parts: (string | readonly string[])[]): string => `${parts.flat().join("\n")}\n`;

const SUMMARY = "The shape of each tensor at these sizes.";

/** Formulas are evaluated in bigint: an intermediate product may pass 2^53 although the result is small. */
const TYPESCRIPT_HELPERS: Readonly<Record<string, string>> = {
  check: "(holds: boolean, message: string): void => {\n    if (!holds) throw new RangeError(message);\n  }",
  toBigInt:
    '(n: number): bigint => {\n    check(Number.isSafeInteger(n) && n >= 0, "sizes must be whole numbers");\n    return BigInt(n);\n  }',
  toNumber:
    '(n: bigint): number => {\n    check(Number.isSafeInteger(Number(n)), "a dimension exceeds 2^53 - 1");\n    return Number(n);\n  }',
  mod: "(a: bigint, b: bigint): bigint => (a % b + b) % b",
  floorDiv: "(a: bigint, b: bigint): bigint => (a - mod(a, b)) / b",
  ceilDiv: "(a: bigint, b: bigint): bigint => -floorDiv(-a, b)",
  min: "(...values: bigint[]): bigint => values.reduce((a, b) => a < b ? a : b)",
  max: "(...values: bigint[]): bigint => values.reduce((a, b) => a > b ? a : b)",
};

/** Declares the helpers that `code` calls, directly or through another helper. */
function declareHelpers(code: string): string[] {
  const declarations: string[] = [];
  for (const [name, source] of Object.entries(TYPESCRIPT_HELPERS).reverse()) {
    if (!new RegExp(`\\b${name}\\(`).test(code)) continue;
    declarations.unshift(`const ${name} = ${source};`);
    code += ` ${source}`;
  }
  return declarations;
}

const typescript: Language = {
  reserved: toWordSet(
    `arguments await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null package private
    protected public return static super switch this throw true try typeof undefined var void while with yield
    BigInt Infinity NaN Number Object RangeError __proto__ check ceilDiv floorDiv max min mod shapes sizes
    toBigInt toNumber`,
  ),
  operators: { "==": "===", "!=": "!==", ">=": ">=", "<=": "<=", and: "&&", or: "||", is: "===" },
  literals: { unknown: "null", omitted: "undefined" },
  formatInteger: (value) => `${value}n`,
  divide: (kind, a, b) => `${kind === "mod" ? kind : `${kind}Div`}(${a}, ${b})`,
  writeDimension(formula, omitted) {
    const value = /^\d{1,15}n$/.test(formula) ? formula.slice(0, -1) : `toNumber(${formula})`;
    return omitted ? `${omitted} ? null : ${value}` : value;
  },
  write({ name, parameters, definitions, checks, shapes, hasNull }) {
    const formatKey = (text: string): string =>
      text === "__proto__" ? `[${toStringLiteral(text)}]` : toStringLiteral(text);
    const fields = parameters.map(({ symbol, variable, isOptional }) =>
      `${symbol === variable ? symbol : toStringLiteral(symbol)}${isOptional ? "?" : ""}: number`
    );
    const declareVariable = ({ symbol, variable, isOptional }: Parameter): string => {
      const field = `sizes${symbol === variable ? `.${symbol}` : `[${toStringLiteral(symbol)}]`}`;
      return `const ${variable} = ${
        isOptional ? `${field} === undefined ? undefined : ` : ""
      }toBigInt(${field});`;
    };
    const code = [
      fields.length > 0 ? "toBigInt()" : "",
      ...[...definitions, ...shapes].map(([, value]) => value),
      ...checks.map(([condition]) => `check(${condition})`),
    ];
    const body = [
      ...declareHelpers(code.join(" ")),
      ...parameters.map(declareVariable),
      ...definitions.map(([variable, value]) => `const ${variable} = ${value};`),
      ...checks.map(([condition, message]) => `check(${condition}, ${toStringLiteral(message)});`),
      "return {",
      ...shapes.map(([tensor, shape]) => `  ${formatKey(tensor)}: ${shape},`),
      "};",
    ];
    const defaultValue = parameters.every(({ isOptional }) => isOptional) ? " = {}" : "";
    return joinLines(
      `/** ${SUMMARY} Throws a RangeError for sizes that do not work. */`,
      `export function ${name}(${
        fields.length ? `sizes: { ${fields.join("; ")} }${defaultValue}` : ""
      }): Record<string, ${hasNull ? "(number | null)[] | null" : "number[]"}> {`,
      body.map((line) => `  ${line}`),
      "}",
    );
  },
};

const python: Language = {
  reserved: toWordSet(
    `False None True and as assert async await break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield
    ValueError __debug__ any int max min shapes`,
  ),
  operators: { "==": "==", "!=": "!=", ">=": ">=", "<=": "<=", and: "and", or: "or", is: "is" },
  literals: { unknown: "None", omitted: "None" },
  formatInteger: String,
  divide: (kind, a, b) =>
    kind === "ceil" ? `(-(-${a} // ${b}))` : `(${a} ${kind === "mod" ? "%" : "//"} ${b})`,
  writeDimension: (formula, omitted) => omitted ? `None if ${omitted} else ${formula}` : formula,
  write({ name, parameters, definitions, checks, shapes }) {
    const declarations = parameters.map(({ variable, isOptional }) =>
      `${variable}: int${isOptional ? " | None = None" : ""}`
    );
    const values = parameters.map(({ variable, isOptional }) => isOptional ? `${variable} or 0` : variable);
    const isNotSize = `any(n < 0 or n != int(n) for n in [${values.join(", ")}])`;
    const writeRaise = (condition: string, message: string): string[] => [
      `if ${condition}:`,
      `    raise ValueError(${toStringLiteral(message)})`,
    ];
    const body = [
      `"""${SUMMARY} Raises ValueError for sizes that do not work."""`,
      ...values.length > 0 ? writeRaise(isNotSize, "sizes must be whole numbers") : [],
      ...definitions.map(([variable, value]) => `${variable} = ${value}`),
      ...checks.flatMap(([condition, message]) => writeRaise(`not (${condition})`, message)),
      "return {",
      ...shapes.map(([tensor, shape]) => `    ${toStringLiteral(tensor)}: ${shape},`),
      "}",
    ];
    const signature = declarations.length === 0 ? "" : `*, ${declarations.join(", ")}`;
    return joinLines(`def ${name}(${signature}) -> dict:`, body.map((line) => `    ${line}`));
  },
};

export const LANGUAGES = { typescript, python };
