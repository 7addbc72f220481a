/** Compresses names into brace patterns, which a shell would expand to exactly those names. */

import { listIndices } from "../../base/mod.ts";

/** Fewer names than this read better as they are. */
const MIN_GROUP_SIZE = 3;

interface Pattern {
  readonly parts: readonly string[];
  readonly names: readonly string[];
}

/** Whether `part` is a safe integer with no leading zero, which a range would drop. */
const isNumber = (part: string): boolean => /^(0|[1-9]\d{0,14})$/.test(part);

function formatBraces(parts: readonly string[]): string {
  const numbers = parts.map(Number).sort((a, b) => a - b), step = numbers[1]! - numbers[0]!;
  const isProgression = parts.every(isNumber) && numbers.every((n, i) => n === numbers[0]! + i * step);
  return isProgression && (step === 1 || parts.length > 2)
    ? `{${numbers[0]}..${numbers.at(-1)}${step === 1 ? "" : `..${step}`}}`
    : `{${parts.join(",")}}`;
}

/** Merges the patterns that satisfy `canMerge` and differ only in the part at `index`. */
function mergePatterns(
  patterns: Pattern[],
  index: number,
  canMerge: (pattern: Pattern) => boolean,
): Pattern[] {
  const getKey = (pattern: Pattern): unknown =>
    index < pattern.parts.length && canMerge(pattern)
      ? JSON.stringify(pattern.parts.with(index, ""))
      : pattern;
  return [...Map.groupBy(patterns, getKey).values()].map((group) =>
    group.length === 1 ? group[0]! : {
      parts: group[0]!.parts.with(index, formatBraces(group.map(({ parts }) => parts[index]!))),
      names: group.flatMap(({ names }) => names),
    }
  );
}

/** Joins a name with the pattern of its numbered copies: `cat` and `cat_{1,4}` give `cat{,_{1,4}}`. */
function mergeUnnumbered(patterns: readonly Pattern[]): Pattern[] {
  const byText = new Map(patterns.map((pattern) => [pattern.parts.join(""), pattern]));
  for (const [text, { names }] of [...byText]) {
    const [, stem = "", suffix] = /^([^{},]*\p{L}[^{},]*)(_(?:\d+|\{[\d.,]+\}))$/u.exec(text) ?? [];
    const unnumbered = byText.get(stem);
    if (!suffix || !byText.has(text) || unnumbered?.names.length !== 1) continue;
    byText.set(stem, { parts: [stem, `{,${suffix}}`], names: [...unnumbered.names, ...names] }).delete(text);
  }
  return [...byText.values()];
}

/** Each pattern, such as `past_key_values.{0..31}.{key,value}`, with the distinct names that it stands for. */
export function compressNames(
  names: readonly string[],
  minGroupSize = MIN_GROUP_SIZE,
): Map<string, readonly string[]> {
  let patterns: Pattern[] = [...new Set(names)].map((name) => ({
    parts: /[{},]/.test(name) || !/\p{L}/u.test(name) ? [name] : name.match(/\d+|\p{L}+|[^\d\p{L}]+/gu)!,
    names: [name],
  }));
  const partCount = patterns.reduce((max, { parts }) => Math.max(max, parts.length), 0);
  const indices = listIndices(Math.min(64, partCount));
  for (const index of indices) {
    patterns = mergePatterns(patterns, index, ({ parts }) => parts.length > 1 && /^\d+$/.test(parts[index]!));
  }
  // Words merge only after numbers did: `input_ids` and `position_ids` stay separate.
  for (const index of indices) {
    const isWord = ({ parts, names }: Pattern): boolean => names.length > 1 && /^\p{L}/u.test(parts[index]!);
    patterns = mergePatterns(patterns, index, isWord);
  }
  return new Map(
    mergeUnnumbered(patterns).flatMap(({ parts, names }) =>
      names.length >= minGroupSize
        ? [[parts.join(""), names]]
        : names.map((name): [string, readonly string[]] => [name, [name]])
    ),
  );
}

/** Whether `text` is one of the alternatives between a pair of braces: `a,b`, `0..31` or `3..11..4`. */
function isAlternative(text: string, alternatives: string): boolean {
  const [first = NaN, last = NaN, step = 1] = alternatives.split("..").map(Number);
  return Number.isNaN(first + last)
    ? alternatives.split(",").includes(text)
    : isNumber(text) && +text >= first && +text <= last && (+text - first) % step === 0;
}

/** Those of `names` that the brace pattern stands for; none if it has no braces. */
export function expandPattern(pattern: string, names: readonly string[]): string[] {
  const [, stem, suffix] = /^([^{}]+)\{,(_.+)\}$/.exec(pattern) ?? [];
  if (stem) {
    const matches = new Set([stem, stem + suffix, ...expandPattern(stem + suffix, names)]);
    return names.filter((name) => matches.has(name));
  }
  const pieces = pattern.split(/\{([^{}]*)\}/);
  if (pieces.length === 1) return [];
  const source = pieces.map((piece, i) => i % 2 ? "(\\d+|\\p{L}+)" : RegExp.escape(piece)).join("");
  const expression = new RegExp(`^${source}$`, "u");
  return names.filter((name) =>
    expression.exec(name)?.slice(1).every((text, i) => isAlternative(text, pieces[2 * i + 1]!))
  );
}
