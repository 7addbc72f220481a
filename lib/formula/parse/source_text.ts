/** The text being read, its limits, and errors that point into it. */

import { excerpt, InputError, LimitError } from "../../base/mod.ts";
import { type Dim, getLeadingAtoms, mapTerms } from "../../dim/mod.ts";

/** How much of a formula is read. Past one of these comes a `LimitError`. */
export const FORMULA_LIMITS = {
  /** Characters of text. */
  length: 20_000,
  /** Names, numbers, operators and brackets. */
  tokens: 4000,
  /** Brackets inside brackets. */
  depth: 64,
  /** Different `min`, `max` and `abs` inside one of them. */
  choices: 24,
  /** Symbols, numbers and functions inside one `min`, `max` or `abs`, multiplied out. */
  choiceParts: 1000,
  /** The largest exponent, and the most factors in a term. */
  exponent: 64,
  /** Digits of a number, written or computed. */
  digits: 200,
  /** Symbols, numbers and functions once products, `min` and `max` are multiplied out. */
  expansion: 10_000,
} as const;

export const TOO_MANY_DIGITS = `a number has more than ${FORMULA_LIMITS.digits} digits`;
const TOO_LARGE = 10n ** BigInt(FORMULA_LIMITS.digits);

/** Which limit a step of reading has gone past, if any. */
export function findExceededLimit(e: Dim): string | undefined {
  const { expansion, exponent } = FORMULA_LIMITS;
  if (e.complexity > expansion) return `it multiplies out to more than ${expansion} parts`;
  if (getLeadingAtoms(e).length > exponent) return `a term has more than ${exponent} factors`;
  const isTooLarge = (n: bigint): boolean => n >= TOO_LARGE || -n >= TOO_LARGE;
  if (isTooLarge(e.constantTerm) || mapTerms(e, isTooLarge).includes(true)) return TOO_MANY_DIGITS;
}

/** What a user typed as a formula, a condition or a shape. */
export class SourceText {
  /** The text with full-width forms and look-alike signs in ASCII. Character offsets are unchanged. */
  readonly text: string;
  readonly #kind: string;
  readonly #typed: string;

  constructor(kind: "formula" | "condition" | "shape", typed: string) {
    if (typeof typed !== "string") {
      throw new InputError(`expected text, got ${typeof typed}`, { context: `Cannot read a ${kind}` });
    }
    this.#kind = kind;
    this.#typed = typed;
    if (typed.length > FORMULA_LIMITS.length) {
      this.exceed(`it is longer than ${FORMULA_LIMITS.length} characters`);
    }
    this.text = typed
      .replace(/[！-～]/g, (c) => String.fromCharCode(c.charCodeAt(0) - 0xfee0))
      .replace(/[−–]/g, "-")
      .replace(/\u200b/g, " ");
  }

  get #context(): string {
    return `Cannot read the ${this.#kind} ${excerpt(this.#typed)}`;
  }

  fail(cause: string, offset?: number): never {
    const detail = offset === undefined ? cause : `${cause} (column ${offset + 1})`;
    throw new InputError(detail, { code: "invalid-formula", context: this.#context });
  }

  exceed(limit: string): never {
    throw new LimitError(limit, { context: this.#context });
  }
}
