import { InputError } from "../../base/mod.ts";
import {
  type Atom,
  collectTermSymbols,
  compareForms,
  compareTerms,
  computeComplexity,
  createSymbolAtom,
  type Term,
} from "./atom.ts";
import { toNumber } from "./bigint_math.ts";
import type { Relation } from "./condition.ts";
import { type Bindings, evaluate } from "./evaluate.ts";
import { hashTerms } from "./hash_cons.ts";

/** A `Dim`, or an integer that stands for one. */
export type Operand = Dim | number | bigint;

const NO_TERMS: readonly Term[] = [];
const SMALLEST = -16;
const smallConstants: (Dim | undefined)[] = new Array(4200).fill(undefined);
/**
 * Recent dims by their hash, so that most equal dims are identical. Which ones are depends on earlier calls, so
 * `===` may only select a shortcut with the same result: otherwise use `structurallyEquals`.
 */
const recentDims: (Dim | undefined)[] = new Array(4096).fill(undefined);
/** Their hashes, so that a miss does not load an old dim from main memory. */
const recentHashes = new Int32Array(recentDims.length);

/**
 * Assumptions under which a relation can be decided. `AssumptionSet` implements it.
 * @internal
 */
export interface RelationDecider {
  /** Whether `left relation right` always holds (true), never holds (false), or is undecided (undefined). */
  decideRelation(left: Operand, relation: Relation, right: Operand): boolean | undefined;
}

/** The operations of `Dim` that need the simplifier or the printer, both of which import this module. */
interface Algebra
  extends
    Record<"add" | "subtract" | "multiply" | "floorDivide" | "ceilDivide" | "max", (a: Dim, b: Dim) => Dim> {
  substitute(e: Dim, lookup: (symbol: string) => Dim | undefined): Dim;
  print(e: Dim): string;
  noAssumptions: RelationDecider;
}

let algebra: Algebra;

/** Called once, by ../dim.ts, which is where all code outside lib/dim gets `Dim` from. */
export function installAlgebra(implementation: Algebra): void {
  algebra = implementation;
}

/** The parser and the display of lib/formula, which imports this layer. */
interface Notation {
  parse(formula: string): Dim;
  display(e: Dim): Record<string, string>;
}

let notation: Notation;

/** Called once, by lib/formula, which each entry point imports. */
export function installNotation(implementation: Notation): void {
  notation = implementation;
}

/** The result of `number` arithmetic as a dim, unless it was rounded. */
const fromSafeInteger = (result: number): Dim | undefined =>
  Number.isSafeInteger(result) ? Dim.of(result + 0) : undefined;

/**
 * An immutable, exact integer formula: a polynomial in symbols, `floor(n/d)` and `max(e, 0)`.
 *
 * An operand of its methods may be formula text. It carries no assumptions: its methods use only that a
 * symbol is at least 0 and a divisor is not 0.
 */
export class Dim {
  /** The terms other than the constant, in monomial order, no two with the same atoms. */
  readonly terms: readonly Term[];
  /** The constant term. */
  readonly constantTerm: bigint;
  /** The number that this is, if it is a constant that a `number` holds exactly. */
  readonly value: number | undefined;
  /** Dims of the same form have the same hash. */
  readonly hash: number;
  /** How many symbols, numbers and functions it takes to write; 0 for a constant. */
  readonly complexity: number;
  #symbols: readonly string[] | undefined;
  #text: string | undefined;

  private constructor(terms: readonly Term[], offset: bigint, hash: number) {
    let complexity = offset !== 0n && terms.length > 0 ? 1 : 0;
    for (const term of terms) complexity += computeComplexity(term);
    this.terms = terms;
    this.constantTerm = offset;
    const numeric = toNumber(offset);
    this.value = terms.length === 0 && Number.isSafeInteger(numeric) ? numeric : undefined;
    this.hash = hash;
    this.complexity = complexity;
  }

  static #intern(terms: readonly Term[], offset: bigint): Dim {
    const hash = hashTerms(terms, offset), index = hash % recentDims.length;
    const cached = recentHashes[index] === hash ? recentDims[index] : undefined;
    if (cached?.constantTerm === offset && compareTerms(cached.terms, terms) === 0) return cached;
    recentHashes[index] = hash;
    return recentDims[index] = new Dim(terms, offset, hash);
  }

  /** The dim for `operand`, an integer or a formula; a dim is returned as it is. */
  static of(operand: Operand | string): Dim {
    if (typeof operand === "object") return operand;
    if (typeof operand === "number" && !Number.isSafeInteger(operand)) {
      throw new InputError(`${operand} is not an exact integer, as a size must be`);
    }
    if (typeof operand === "string") return notation.parse(operand);
    const index = (typeof operand === "number" ? operand : toNumber(operand)) - SMALLEST;
    return index >= 0 && index < smallConstants.length
      ? smallConstants[index] ??= Dim.#intern(NO_TERMS, BigInt(operand))
      : Dim.#intern(NO_TERMS, BigInt(operand));
  }

  /** The symbol called `name`, which is not parsed as a formula. */
  static symbol(name: string): Dim {
    return Dim.fromAtom(createSymbolAtom(name));
  }

  /**
   * The dim that is one atom.
   * @internal
   */
  static fromAtom(atom: Atom): Dim {
    return Dim.fromTerms([{ coefficient: 1n, atoms: [atom] }], 0n);
  }

  /**
   * The dim with these terms, which must be in normal form already.
   * @internal
   */
  static fromTerms(terms: readonly Term[], offset: bigint): Dim {
    return terms.length === 0 ? Dim.of(offset) : Dim.#intern(terms, offset);
  }

  /** Whether it holds no symbol. Its value is then `constantTerm`. */
  get isConstant(): boolean {
    return this.complexity === 0;
  }

  /** The symbol's name, if this is one bare symbol. */
  get name(): string | undefined {
    const atom = this.complexity === 1 ? this.terms[0]!.atoms[0]! : undefined;
    return atom?.kind === "symbol" ? atom.name : undefined;
  }

  /** The names of the symbols in it, sorted. */
  get symbols(): readonly string[] {
    return this.#symbols ??= collectTermSymbols(this.terms);
  }

  /** `this + other`. */
  add(other: Operand | string): Dim {
    const b = Dim.of(other);
    if (b.value === 0 || this.value === 0) return b.value === 0 ? this : b;
    return this.value !== undefined && b.value !== undefined && fromSafeInteger(this.value + b.value) ||
      algebra.add(this, b);
  }

  /** `this - other`. */
  sub(other: Operand | string): Dim {
    const b = Dim.of(other);
    if (b.value === 0) return this;
    return this.value !== undefined && b.value !== undefined && fromSafeInteger(this.value - b.value) ||
      algebra.subtract(this, b);
  }

  /** `this * other`. */
  mul(other: Operand | string): Dim {
    const b = Dim.of(other);
    if (b.value === 1 || this.value === 1) return b.value === 1 ? this : b;
    return this.value !== undefined && b.value !== undefined && fromSafeInteger(this.value * b.value) ||
      algebra.multiply(this, b);
  }

  /** `-this`. */
  neg(): Dim {
    return this.mul(-1);
  }

  /** `floor(this / divisor)`. */
  floorDiv(divisor: Operand | string): Dim {
    const d = Dim.of(divisor);
    if (d.value === 1) return this;
    // The rounded quotient of safe integers never reaches the next integer.
    return this.value !== undefined && d.value
      ? Dim.of(Math.floor(this.value / d.value) + 0)
      : algebra.floorDivide(this, d);
  }

  /** `ceil(this / divisor)`. */
  ceilDiv(divisor: Operand | string): Dim {
    return algebra.ceilDivide(this, Dim.of(divisor));
  }

  /** The remainder of `floorDiv`, which has the sign of `divisor`. */
  mod(divisor: Operand | string): Dim {
    return this.sub(this.floorDiv(divisor).mul(divisor));
  }

  /** `max(this, other)`. */
  max(other: Operand | string): Dim {
    return algebra.max(this, Dim.of(other));
  }

  /** `min(this, other)`. */
  min(other: Operand | string): Dim {
    return this.add(other).sub(this.max(other));
  }

  /** Whether `other` has the same normal form. It is the cheap test; `equals` also tries a proof. */
  structurallyEquals(other: Dim): boolean {
    return this === other || this.hash === other.hash && compareForms(this, other) === 0;
  }

  /** True only if this and `other` are equal at all values of their symbols. */
  equals(other: Operand | string): boolean {
    return this.is("==", other) === true;
  }

  /**
   * Whether the relation holds at all values (true), at none (false), or neither is shown (undefined).
   * @param relation `==`, `!=`, `<`, `<=`, `>` or `>=`, with this dim on its left.
   * @param other The right side: a dim, an integer or a formula.
   * @param facts Further assumptions. By default a symbol is only known to be at least 0.
   */
  is(
    relation: Relation,
    other: Operand | string,
    facts: RelationDecider = algebra.noAssumptions,
  ): boolean | undefined {
    return facts.decideRelation(this, relation, typeof other === "string" ? Dim.of(other) : other);
  }

  /**
   * Replaces some symbols, all at once.
   * @param replacements A number or a formula by symbol name, such as `{ H: 224, W: "2H" }`. Other symbols stay.
   */
  substitute(replacements: Readonly<Record<string, Operand | string>>): Dim {
    const lookup = (name: string): Dim | undefined =>
      Object.hasOwn(replacements, name) ? Dim.of(replacements[name]!) : undefined;
    return algebra.substitute(this, lookup);
  }

  /**
   * The value when every symbol has one. Throws where a `number` would not hold it exactly.
   * @param bindings An integer for each symbol, by name. A constant needs none.
   */
  evaluate(bindings: Bindings = {}): number {
    return evaluate(this, bindings);
  }

  /** The formula with `*` written out, as reports hold it. */
  toString(): string {
    return this.#text ??= algebra.print(this);
  }

  /** A number if it is one, else the formula. */
  toJSON(): number | string {
    return this.value ?? this.toString();
  }

  /** Typesets the formula in a Jupyter cell. */
  [Symbol.for("Jupyter.display")](): Record<string, string> {
    return notation.display(this);
  }

  /** Shows the formula in Deno's and Node's consoles. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}
