/** Quoting, matching and formatting of text. */

/** A wider cell in the first column does not count toward the column width. */
const MAX_ALIGNED = 44;
const MAX_EXCERPT = 80;

/** A user's text in quotes, with control characters escaped. */
export const quote = (text: string): string =>
  JSON.stringify(text).replace(/\p{Cc}/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** `quote` for a typed formula: truncated, and with invisible characters escaped, as they may cause the error. */
export function excerpt(text: string): string {
  const shown = text.length > MAX_EXCERPT ? `${text.slice(0, MAX_EXCERPT)}...` : text;
  return quote(shown).replace(/\p{C}/gu, (c) => `\\u{${c.codePointAt(0)!.toString(16)}}`);
}

/** A test for whole names, in which `*` stands for any text. It never backtracks, as a RegExp could. */
export function compileGlob(pattern: string): (name: string) => boolean {
  const [first = "", ...middle] = pattern.split("*"), last = middle.pop();
  return (name) => {
    if (last === undefined || !name.startsWith(first)) return name === pattern;
    let at = first.length;
    for (const part of middle) {
      const found = name.indexOf(part, at);
      if (found < 0) return false;
      at = found + part.length;
    }
    return name.slice(at).endsWith(last);
  };
}

/** The items with the separators of `a, b and c` between them. */
export const interleaveSeparators = <T>(items: readonly T[], word = "and"): (T | string)[] =>
  items.flatMap((item, i) => i === 0 ? [item] : [i < items.length - 1 ? ", " : ` ${word} `, item]);

/** `a, b and c`. */
export const formatList = (items: readonly string[], word?: string): string =>
  interleaveSeparators(items, word).join("");

/** Two columns, one line to a row. */
export function alignColumns(rows: readonly (readonly [string, string])[], indent = ""): string[] {
  const width = rows.reduce((most, [{ length }]) => length > MAX_ALIGNED ? most : Math.max(most, length), 0);
  return rows.map(([left, right]) => `${indent}${left.padEnd(width)}  ${right}`.trimEnd());
}
