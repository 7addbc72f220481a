/** Names the long parts that several formulas share. */

import {
  abbreviate,
  Dim,
  type Expression,
  expression,
  fromAst,
  printExpression,
  toAst,
} from "../../dim/mod.ts";

/** `floor((H + 2p - k)/s) + 1` is worth a name; `floor((H + 31)/32)` is not. */
const MIN_COST = 25;
const MAX_NAMES = 100;

/** A name, and the formula that it stands for. */
export interface Definition {
  /** A symbol that none of the formulas had. */
  readonly name: string;
  /** It may use the definitions before it. */
  readonly dim: Dim;
}

/** Formulas with their repeated parts named. */
export interface NamedRepeats {
  /** One for each dim given, in order. */
  readonly dims: Dim[];
  /** What follows "where". */
  readonly definitions: Definition[];
}

/**
 * Names long parts that occur more than once: `[N, H1, H1*W]` where `H1 = floor((H + 2p - k)/s) + 1`.
 * The dims must be sizes, never negative. No new name is one of `taken`.
 * @param dims The expressions to abbreviate.
 * @param taken Names that an abbreviation must not use.
 */
export function nameRepeats(dims: readonly Dim[], taken: Iterable<string> = []): NamedRepeats {
  const used = new Set([...taken, ...dims.flatMap((e) => e.symbols)]);
  const rewritten = new Map(dims.map((e) => [String(e), e])), definitions: Definition[] = [];
  for (const original of findRepeatedParts(dims).slice(0, MAX_NAMES)) {
    const part = definitions.reduce(applyDefinition, original);
    if (!isLong(toAst(part))) continue;
    const name = createFreshName(original, used), definition = { name, dim: part };
    const changes = [...rewritten].map(([text, e]) => [text, applyDefinition(e, definition)] as const)
      .filter(([, e]) => e.symbols.includes(name));
    if (changes.length === 0) continue;
    for (const [text, e] of changes) rewritten.set(text, e);
    used.add(name);
    definitions.push(definition);
  }
  return { dims: dims.map((e) => rewritten.get(String(e))!), definitions };
}

/** A product is not named; its factors may be. */
const isLong = (e: Expression): boolean => e.cost >= MIN_COST && e.kind !== "product";

const applyDefinition = (e: Dim, { name, dim }: Definition): Dim => abbreviate(e, dim, Dim.symbol(name));

/** Shortest first, so that a definition can use those before it. */
function findRepeatedParts(dims: readonly Dim[]): Dim[] {
  const sizes = new Set(dims.map(String)), repeats = new Map<string, { tree: Expression; count: number }>();
  // Children are counted at the first occurrence only, because the name replaces the others.
  function count(tree: Expression): void {
    if (tree.cost < MIN_COST) return;
    const text = printExpression(tree), known = repeats.get(text);
    if (known) return void known.count++;
    // A symbol is at least 0, so only such a part can be one.
    if (isLong(tree) && (sizes.has(text) || fromAst(tree).is(">=", 0))) repeats.set(text, { tree, count: 1 });
    expression.getChildren(tree).forEach(count);
  }
  for (const e of dims) count(toAst(e));
  return [...repeats.values()].filter(({ count }) => count > 1).sort((a, b) => a.tree.cost - b.tree.cost)
    .map(({ tree }) => fromAst(tree)).filter((part) => !part.isConstant);
}

/** Derives a name from the main symbol, if there is one: `H1` for a part in `H`, `k`, `p` and `s`. */
function createFreshName({ symbols }: Dim, used: ReadonlySet<string>): string {
  const main = symbols.length === 1 ? symbols : symbols.filter((symbol) => /^\p{Lu}/u.test(symbol));
  const stem = main.length === 1 ? main[0]!.replace(/\d$|(?<=..)$/u, "$&_") : "D";
  for (let i = 1;; i++) if (!used.has(stem + i)) return stem + i;
}
