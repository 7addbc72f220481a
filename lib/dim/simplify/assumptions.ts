import { findAtom, includesDim } from "../core/traverse.ts";
import { substitute } from "./substitute.ts";
import { memoize, mixHash } from "../core/hash_cons.ts";
import { UnionFind, unlessUndefined } from "../../base/mod.ts";
import type { Term } from "../core/atom.ts";
import { compare, type Condition, type Relation } from "../core/condition.ts";
import { smallGcd, smallLcm, tabulatePeriod } from "./periodic.ts";
import { removeDecidedComparisons, simplifyCondition } from "./decide.ts";
import { Dim, type Operand } from "../core/dim.ts";
import { computeInterval, type Interval } from "./interval.ts";
import { simplifyDim } from "./simplify.ts";
import { findSignChange, getMonotonicity, SEARCH_LIMIT } from "./monotonicity.ts";
import { gcd } from "../core/bigint_math.ts";
import { getLinearMaxTerms, splitMaxBranches } from "./max_branches.ts";
import { addConstant } from "../core/polynomial.ts";
import { createProofState, isNonNegative, type ProofState } from "./prover.ts";
import { guessConstantValue } from "./sample.ts";
import { shortenFloors } from "./floor_identities.ts";

/** The values that a symbol can have. Both ends are multiples of `stride`. */
export interface SymbolRange extends Interval {
  /** 1 unless more is known. */
  readonly stride: number;
}

const ANY_SIZE: SymbolRange = { min: 0, max: Infinity, stride: 1 };
const NONE: readonly Dim[] = [];
/** Dropping an assumption is sound, and keeps proofs fast in a graph with thousands of them. */
const MAX_RELATIONS_PER_SYMBOL = 12;

/** Appends the dims of each symbol in `source` to those in `target`. */
function mergeIndex(source: Map<string, readonly Dim[]>, target: Map<string, readonly Dim[]>): void {
  for (const [symbol, dims] of source) {
    target.set(symbol, [...target.get(symbol) ?? NONE, ...dims].slice(0, MAX_RELATIONS_PER_SYMBOL));
  }
}

/** `e` with each symbol replaced by its representative. If a divisor becomes 0, `e` is undefined and is kept. */
const unifySymbols = memoize((e: Dim, { facts }: AssumptionSet["state"]): Dim => {
  const lookup = (symbol: string): Dim | undefined =>
    facts.resolve(symbol) === symbol ? undefined : Dim.symbol(facts.resolve(symbol));
  return unlessUndefined(() => substitute(e, lookup, AssumptionSet.ALWAYS)) ?? e;
});

/**
 * True if `condition` holds wherever `facts` do, false if nowhere, undefined if neither is proved.
 * @param condition The condition to decide.
 * @param facts The assumptions to decide it under.
 */
export function decide(
  condition: Condition,
  facts: AssumptionSet = AssumptionSet.ALWAYS,
): boolean | undefined {
  const residual = simplifyCondition(condition, facts);
  return typeof residual === "boolean" ? residual : undefined;
}

/**
 * What is known about symbols, beyond that they are at least 0.
 * @internal
 */
export class AssumptionSet {
  /** The empty set. Never call `assume` on it: use `createChild`. */
  static readonly ALWAYS: AssumptionSet = new AssumptionSet();

  /** For the algebra: the proof that this set is a temporary part of. Its queries share that proof's fuel. */
  readonly proof: ProofState | undefined;
  #state: AssumptionSet["state"] | undefined;
  readonly #parent: AssumptionSet | undefined;
  /** The ancestor without a parent. It records whether any descendant has aliases, which few do. */
  #root: AssumptionSet;
  #mayHaveAliases = false;
  #aliases: UnionFind | undefined;
  #ranges: Map<string, SymbolRange> | undefined;
  /** Dims that are at least 0, and dims that are 0, by each symbol in them. */
  #relations: Map<string, readonly Dim[]> | undefined;
  #zeros: Map<string, readonly Dim[]> | undefined;

  /** A set that inherits the assumptions of `parent`, or an empty one. `proof` is for the algebra. */
  constructor(parent?: AssumptionSet, proof: ProofState | undefined = parent?.proof) {
    this.#parent = parent;
    this.#root = parent ? parent.#root : this;
    this.proof = proof;
    if (!parent) this.#state = { facts: this, hash: 0 };
  }

  /** Replaced whenever a fact is added, so that caches can tell. Until then it is the parent's. */
  get state(): { readonly facts: AssumptionSet; readonly hash: number } {
    return this.#state ?? this.#parent!.state;
  }

  /** A set that inherits these assumptions, and whose additions do not affect this one. */
  createChild(): AssumptionSet {
    return new AssumptionSet(this);
  }

  /** For the algebra: a read-only view of these assumptions whose queries share one new `ProofState`. */
  startProof(): AssumptionSet {
    // A child would add a level to every lookup, which slows proofs by a tenth.
    const { facts } = this.state, view = new AssumptionSet(facts.#parent, createProofState());
    view.#root = facts.#root;
    view.#state = facts.#state;
    view.#aliases = facts.#aliases;
    view.#ranges = facts.#ranges;
    view.#relations = facts.#relations;
    view.#zeros = facts.#zeros;
    return view;
  }

  /** Whether `left relation right` always holds (true), never holds (false), or is undecided (undefined). */
  decideRelation(left: Operand, relation: Relation, right: Operand): boolean | undefined {
    return decide(compare(left, relation, right), this);
  }

  /** What is known of one symbol alone. */
  getRange(symbol: string): SymbolRange {
    return this.#getStoredRange(this.resolve(symbol));
  }

  #getStoredRange(symbol: string): SymbolRange {
    let range = this.#ranges?.get(symbol);
    for (let facts = this.#parent; !range && facts; facts = facts.#parent) range = facts.#ranges?.get(symbol);
    return range ?? ANY_SIZE;
  }

  /** For the algebra: the representative of the symbols known to equal `symbol`. */
  resolve(symbol: string): string {
    if (!this.#root.#mayHaveAliases) return symbol;
    const inherited = this.#parent ? this.#parent.resolve(symbol) : symbol;
    return this.#aliases?.findRoot(inherited) ?? inherited;
  }

  get #hasAliases(): boolean {
    return this.#aliases !== undefined || this.#parent !== undefined && this.#parent.#hasAliases;
  }

  /** For the algebra: `e` with each symbol replaced by its representative, as assumptions are stored. */
  unify(e: Dim): Dim {
    return this.#root.#mayHaveAliases && this.#hasAliases ? unifySymbols(e, this.state) : e;
  }

  /** Sound bounds on `e`; they need not be tight. */
  computeBounds(e: Dim): Interval {
    const { min, max } = computeInterval(e, this);
    return { min: min < 1 && isNonNegative(e, this) ? +isNonNegative(addConstant(e, -1n), this) : min, max };
  }

  /** The number that the dim must be, if the facts leave only one. */
  getConstantValue(e: Dim): number | undefined {
    if (e.isConstant) return e.value;
    const value = guessConstantValue(e, this);
    return value !== undefined && e.is("==", value, this) ? value : undefined;
  }

  /** The dim in the simplest form that equals it wherever the facts hold. */
  simplify(e: Dim): Dim {
    return e.complexity < 3 ? e : simplifyDim(e, this);
  }

  /** Adds `condition`, as far as it can be represented. Returns false if a contradiction is detected. */
  assume(condition: Condition): boolean {
    const residual = removeDecidedComparisons(condition, this);
    if (typeof residual === "boolean") return residual;
    if ("parts" in residual) return residual.op === "or" || residual.parts.every((part) => this.assume(part));
    const { name } = residual.left, least = residual.right.value;
    // Most facts are that an axis is at least some number.
    if (residual.op === ">=" && name !== undefined && least !== undefined && least < 2 ** 31) {
      return this.#narrowRange(name, { min: least });
    }
    const difference = this.simplify(this.unify(residual.left.sub(residual.right))),
      negated = difference.neg();
    if (residual.op === ">=") return this.#assumeNonNegative(difference);
    if (residual.op === "==") return this.#assumeZero(difference);
    const side = [difference, negated].find((side) => isNonNegative(side, this));
    return !side || this.#assumeNonNegative(addConstant(side, -1n));
  }

  /** Like `assume`, which leaves partial state on a contradiction, but then adds nothing. */
  tryAssume(condition: Condition): boolean {
    const trial = this.createChild();
    if (!trial.assume(condition)) return false;
    // A representative depends on the sets that it joins, so aliases cannot be copied.
    if (trial.#aliases) {
      this.assume(condition);
      return true;
    }
    if (!trial.#state) return true;
    for (const [symbol, range] of trial.#ranges ?? []) (this.#ranges ??= new Map()).set(symbol, range);
    if (trial.#relations) mergeIndex(trial.#relations, this.#relations ??= new Map());
    if (trial.#zeros) mergeIndex(trial.#zeros, this.#zeros ??= new Map());
    this.#invalidateCaches(trial.#state.hash);
    return true;
  }

  /** For the algebra: these assumptions and `e >= 0`, or undefined if a contradiction is detected. */
  withNonNegative(e: Dim): AssumptionSet | undefined {
    const child = this.createChild();
    return child.#assumeNonNegative(e) ? child : undefined;
  }

  /** For the algebra: these assumptions and `divisor >= 1`, for a non-negative `divisor`. */
  withPositive(divisor: Dim): AssumptionSet {
    return computeInterval(divisor, this).min >= 1
      ? this
      : this.withNonNegative(addConstant(divisor, -1n)) ?? this;
  }

  /** For the algebra: the dims known to be at least 0 that share a symbol with `e`. */
  getRelations(e: Dim): readonly Dim[] {
    return this.#findRelations(e, (facts) => facts.#relations);
  }

  /** For the algebra: the dims with a floor or a `max` that are known to be 0 and share a symbol with `e`. */
  getZeroRelations(e: Dim): readonly Dim[] {
    return this.#findRelations(e, (facts) => facts.#zeros);
  }

  /** For the algebra: a number that divides the sum of the terms. */
  getKnownFactor(terms: readonly Term[]): bigint {
    let common = 0n;
    for (let { coefficient, atoms } of terms) {
      for (const atom of atoms) {
        if (atom.kind === "symbol") coefficient *= BigInt(this.getRange(atom.name).stride);
      }
      if ((common = gcd(common, coefficient)) === 1n) break;
    }
    return common;
  }

  #findRelations(
    e: Dim,
    getIndex: (facts: AssumptionSet) => Map<string, readonly Dim[]> | undefined,
  ): readonly Dim[] {
    let found = this.#parent ? this.#parent.#findRelations(e, getIndex) : NONE;
    const index = getIndex(this);
    if (!index) return found;
    for (const symbol of e.symbols) {
      for (const known of index.get(symbol) ?? NONE) {
        if (!includesDim(found, known)) found = [known, ...found];
      }
    }
    return found;
  }

  #invalidateCaches(changeHash: number): void {
    this.#state = { facts: this, hash: mixHash(this.state.hash + 1, changeHash) };
  }

  #addToIndex(e: Dim, index: Map<string, readonly Dim[]>): void {
    for (const symbol of e.symbols) {
      const known = index.get(symbol) ?? NONE;
      if (known.length < MAX_RELATIONS_PER_SYMBOL) index.set(symbol, [...known, e]);
    }
    this.#invalidateCaches(e.hash);
  }

  #narrowRange(name: string, to: Partial<SymbolRange>): boolean {
    const symbol = this.resolve(name), old = this.#getStoredRange(symbol);
    const stride = smallLcm(old.stride, to.stride ?? 1);
    if (stride > SEARCH_LIMIT) return true;
    const min = Math.ceil(Math.max(old.min, to.min ?? 0) / stride) * stride;
    const max = Math.floor(Math.min(old.max, to.max ?? Infinity) / stride) * stride;
    if (min > max) return false;
    (this.#ranges ??= new Map()).set(symbol, { min, max, stride });
    this.#invalidateCaches(min);
    return true;
  }

  #assumeNonNegative(e: Dim): boolean {
    const { min, max } = computeInterval(e, this);
    if (min >= 0 || max < 0) return min >= 0;
    const [symbol, other] = e.symbols;
    const direction = symbol !== undefined && other === undefined && getMonotonicity(e, symbol, this);
    if (direction) {
      // For a dim that is monotone in its one symbol, the fact is a bound on that symbol.
      const threshold = findSignChange(e, direction, this.getRange(symbol).min);
      return threshold === undefined ||
        this.#narrowRange(symbol, direction > 0 ? { min: threshold } : { max: threshold - 1 });
    }

    // A bound on `min(a, b)` from below is one on `a` and one on `b`.
    const [maxTerm, another] = getLinearMaxTerms(e);
    if (maxTerm && !another && maxTerm.coefficient < 0n) {
      return splitMaxBranches(e, maxTerm).every((branch) => this.#assumeNonNegative(branch));
    }

    // A product of sizes is positive only if each of them is.
    const [term] = e.terms;
    if (e.terms.length === 1 && term!.atoms.length > 1 && term!.coefficient > 0n && e.constantTerm < 0n) {
      const factors = term!.atoms.map(Dim.fromAtom);
      const areNonNegative = factors.every((factor) => computeInterval(factor, this).min >= 0);
      if (areNonNegative && !factors.every((factor) => this.#assumeNonNegative(addConstant(factor, -1n)))) {
        return false;
      }
      if (computeInterval(e, this).min >= 0) return true;
    }
    this.#addToIndex(shortenFloors(e), this.#relations ??= new Map());
    return true;
  }

  /** Merges two symbols, and restates the dropped one's assumptions for the representative. */
  #assumeSame(a: string, b: string): boolean {
    if (a === b) return true;
    this.#root.#mayHaveAliases = true;
    const [kept, dropped] = (this.#aliases ??= new UnionFind()).mergeSets(a, b), old = Dim.symbol(dropped);
    const relations = this.getRelations(old), zeros = this.getZeroRelations(old);
    this.#invalidateCaches(old.hash);
    return this.#narrowRange(kept, this.#getStoredRange(dropped)) &&
      relations.every((e) => this.#assumeNonNegative(this.unify(e))) &&
      zeros.every((e) => this.#assumeZero(this.unify(e)));
  }

  #assumeZero(e: Dim): boolean {
    const [symbol, other] = e.symbols;
    if (
      e.complexity === 3 && other !== undefined &&
      e.terms[0]!.coefficient === -(e.terms[1]?.coefficient ?? 0n)
    ) {
      return this.#assumeSame(this.resolve(symbol!), this.resolve(other));
    }
    const table = symbol !== undefined && other === undefined ? tabulatePeriod(e) : undefined;
    if (table?.step === 0) {
      const period = table.values.length,
        roots = [...table.values.keys()].filter((x) => table.values[x] === 0);
      const stride = roots.reduce(smallGcd, period);
      if (roots.length === 0 || !this.#narrowRange(symbol!, { stride })) return false;
      if (roots.length * stride === period) return true;
    }
    if (!this.#assumeNonNegative(e) || !this.#assumeNonNegative(e.neg())) return false;
    if (findAtom(e, ({ kind }) => kind !== "symbol")) this.#addToIndex(e, this.#zeros ??= new Map());
    return true;
  }
}
