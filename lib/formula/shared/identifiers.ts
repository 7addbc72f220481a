/** What a symbol may be called. */

/**
 * Full-width letters are left out, since a formula reads them as ASCII. A pattern with `\p{L}` takes about 1 ms
 * to create, so it stays inside a function that few programs call.
 */
const isUnicodeName = (text: string): boolean => /^(?!.*[Ａ-ｚ])[\p{L}_][\p{L}\p{M}\d_]*$/u.test(text);

/** The functions of a formula, in lower case; they may be typed in any case. */
export const FUNCTIONS: ReadonlySet<string> = new Set([
  "floor",
  "ceil",
  "ceiling",
  "min",
  "max",
  "mod",
  "abs",
]);

const RESERVED = new RegExp(`^(?:${[...FUNCTIONS, "and", "or", "not"].join("|")})$`, "i");

const SPOKEN: Readonly<Record<string, string>> = {
  "+": "plus",
  " - ": "minus",
  "*": "times",
  "/": "over",
  "%": "mod",
};

/** Whether the text is an identifier, in any script, that is not a function's name, `and`, `or` or `not`. */
export function isSymbolName(text: string): boolean {
  return (/^[A-Za-z_]\w*$/.test(text) || isUnicodeName(text)) && !RESERVED.test(text);
}

/**
 * A symbol's name made from any text: `past + 1` gives `past_plus_1`. A valid name is kept as it is.
 * Different texts may give the same name.
 */
export function toSymbolName(text: string): string {
  if (isSymbolName(text)) return text;
  const spoken = text.normalize("NFKC").replace(/\/\/|[+*/%]| - /g, (sign) => ` ${SPOKEN[sign] ?? "over"} `);
  const name = spoken.match(/[\p{L}\d_][\p{L}\p{M}\d_]*/gu)?.join("_") ?? "dim";
  return isSymbolName(name) ? name : /^\d/.test(name) ? `dim_${name}` : `${name}_`;
}
