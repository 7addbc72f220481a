/** Formats the dimensions, shapes and conditions of one document, naming common subexpressions. */

import type { SimplifiedSizes } from "../../analysis/mod.ts";
import { type Condition, Dim, mapDims } from "../../dim/mod.ts";
import {
  checkRules,
  type Definition,
  formatCondition,
  formatDim,
  joinLatexList,
  nameRepeats,
  toLatex,
} from "../../formula/mod.ts";
import { type Shape, VariadicShape } from "../../shape/mod.ts";
import { type Block, type Cell, createList, createParagraph, type Formula, type Inline } from "./blocks.ts";

export interface NotationOptions {
  /** `simplifiedSizes(inference)`. The document must then show the valid sizes. */
  readonly simplified?: Pick<SimplifiedSizes, "dim" | "exact">;
  /** Display names for symbols. */
  readonly rename?: Readonly<Record<string, string>>;
  /** For each symbol that is shown as another, equal one: that one. */
  readonly replacements?: Readonly<Record<string, Dim>>;
  /** The user's mathjs rewrite rules. */
  readonly rules?: readonly string[];
  /** The non-negative dimensions to be shown, whose common subexpressions get names: see `formatDefinitions`. */
  readonly abbreviate?: readonly Dim[];
  /** Names that an abbreviation must not take. */
  readonly taken?: readonly string[];
}

/** A formula that memoizes each of its forms. */
export function createFormula(text: () => string, latex: (unicode: boolean) => string): Formula {
  const forms: (string | undefined)[] = [];
  return { text: () => forms[2] ??= text(), latex: (unicode) => forms[+unicode] ??= latex(unicode) };
}

/** `left = right`, or another relation, given as text and as LaTeX. */
export const createRelation = (left: Formula, right: Formula, text = "=", latex = text): Formula =>
  createFormula(
    () => `${left.text()} ${text} ${right.text()}`,
    (unicode) => `${left.latex(unicode)} ${latex} ${right.latex(unicode)}`,
  );

/** "where", then the items, or nothing if there are none. */
export const createWhereClause = (items: readonly Cell[]): Block[] =>
  items.length > 0 ? [createParagraph("where"), createList(items)] : [];

export class Notation {
  /** The abbreviations, in dependency order. */
  readonly abbreviations: readonly Definition[];
  readonly #options: NotationOptions;
  readonly #abbreviated = new Map<string, Dim>();
  readonly #formulas = new Map<string, Formula>();

  constructor(options: NotationOptions = {}) {
    this.#options = options;
    checkRules(options.rules ?? []);
    const { abbreviate = [], rename = {}, taken = [] } = options;
    const sizes = abbreviate.filter((dim) => dim.complexity > 1).map((dim) => this.#simplifyDim(dim));
    const { dims, definitions } = nameRepeats(sizes, [...taken, ...Object.values(rename)]);
    sizes.forEach((dim, i) => this.#abbreviated.set(String(dim), dims[i]!));
    this.abbreviations = definitions;
  }

  /** `dim`, simplified and abbreviated. */
  formatDim(dim: Dim): Formula {
    const simplifiedDim = this.#simplifyDim(dim);
    return this.#formatExactly(this.#abbreviated.get(String(simplifiedDim)) ?? simplifiedDim);
  }

  formatSymbol(name: string): Formula {
    return this.#formatExactly(this.#replaceSymbols(Dim.symbol(name)));
  }

  /** Why a dimension has no formula, with the `symbols` that `reason` names in this notation. */
  formatReason(reason: string, symbols: readonly { readonly name: string }[]): Inline[] {
    return reason.split(/([\p{L}_][\p{L}\p{M}\d_]*)/u).map((word) =>
      symbols.some(({ name }) => name === word) ? this.formatSymbol(word) : word
    );
  }

  /** `[N, 64, H/2]`, or `?` for an unknown rank. */
  formatShape(shape: Shape): Formula {
    const sizes = shape.dims?.map((dim, axis) => {
      if (axis > 0 || !(shape instanceof VariadicShape)) return this.formatDim(dim);
      const symbol = this.#formatExactly(dim);
      return createFormula(() => `*${symbol.text()}`, (unicode) => `{*}${symbol.latex(unicode)}`);
    });
    const formula = createFormula(
      () => sizes ? `[${sizes.map((dim) => dim.text()).join(", ")}]` : "?",
      (unicode) => sizes ? joinLatexList(sizes.map((dim) => dim.latex(unicode))) : "?",
    );
    return { ...formula, sizes };
  }

  /** A condition, which is never simplified. */
  formatCondition(original: Condition): Formula {
    const { rename, rules } = this.#options;
    const isReplaced = Object.keys(this.#options.replacements ?? {}).length > 0;
    const condition = isReplaced ? mapDims(original, (dim) => this.#replaceSymbols(dim)) : original;
    return createFormula(
      () => formatCondition(condition, { rename, rules }),
      (unicode) => toLatex(condition, { rename, rules, unicode }),
    );
  }

  /** `H1 = ...` for each abbreviation: the items for `createWhereClause`. */
  formatDefinitions(): Formula[] {
    return this.abbreviations.map(({ name, dim }) =>
      createRelation(this.formatSymbol(name), this.#formatExactly(dim))
    );
  }

  #replaceSymbols(dim: Dim): Dim {
    const { replacements = {} } = this.#options;
    return dim.symbols.some((name) => Object.hasOwn(replacements, name)) ? dim.substitute(replacements) : dim;
  }

  /** Simplification may choose any one of equal symbols, so they are replaced after it. */
  #simplifyDim(dim: Dim): Dim {
    return this.#replaceSymbols(this.#options.simplified?.dim(dim) ?? dim);
  }

  #formatExactly(dim: Dim): Formula {
    const { rename, rules, simplified } = this.#options,
      options = { rename, rules, exact: simplified?.exact };
    return this.#formulas.getOrInsertComputed(
      String(dim),
      () => createFormula(() => formatDim(dim, options), (unicode) => toLatex(dim, { ...options, unicode })),
    );
  }
}
