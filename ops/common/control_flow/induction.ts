/**
 * The loop-carried state, as formulas in the iteration index. The first hypothesis for each dimension and small
 * integer is that it is invariant; one that the body does not preserve is replaced by a weaker one. Every
 * hypothesis holds at iteration 0, so induction proves them once the body preserves them all.
 *
 * A hypothesis need only be preserved where the loop continues. So the last iteration may differ, as a short last
 * chunk does, and the final state is then that iteration's output.
 */

import {
  areSameRanges,
  type AssumptionSet,
  type ContainerInfo,
  decide,
  Dim,
  type Element,
  type Elements,
  eq,
  type FreshSize,
  ge,
  guardDivisors,
  includesDim,
  type InferenceContext,
  isFloat,
  isSameElement,
  isTemporarySymbol,
  le,
  Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { createDetails, getSmallValues, isUnsetList, POSITION, VARIES } from "../containers/lattice_join.ts";
import { computeTotal } from "../containers/tensor_list.ts";
import {
  chooseSimplified,
  computeSlope,
  hasSymbol,
  listMaxOperands,
  substituteIndex,
} from "../dim_math/piecewise.ts";
import { type Recurrence, solveRecurrence } from "../dim_math/recurrence.ts";
import { computeArithmeticSum } from "../dim_math/summation.ts";

/** The result of one run of the body. */
interface IterationState {
  /** The state for the next iteration. */
  readonly state: readonly TensorInfo[];
  /** The assumptions after the body has run. */
  readonly facts: AssumptionSet;
  /** The assumptions if another iteration follows; undefined if none does. */
  readonly continuing: AssumptionSet | undefined;
  /** The symbols that the run created. */
  readonly locals: ReadonlySet<string>;
}

/** A part of the state: its initial value, its hypothesis, and the body's output for that hypothesis. */
type Transition<T> = readonly [first: T, hypothesis: T, next: T];

/** The change per iteration of the dimensions and integers of a state, by key. */
export type Increments = ReadonlyMap<string, Dim>;

/** The maximum number of formulas that are tried for one dimension. */
const MAX_HYPOTHESES = 3;
/** A hypothesis whose complexity grows by more than this is not refined, since proofs would be slow. */
const MAX_HYPOTHESIS_COMPLEXITY = 60;
const REASON = "it changes from one iteration of a loop to the next";

/** The keys of the dimensions and integers in the tensor with key `tensor`. */
const KEYS = {
  axis: (tensor: string, axis: number): string => `${tensor}[${axis}]`,
  element: (tensor: string, index: number): string => `${tensor}=${index}`,
  length: (tensor: string): string => `${tensor} length`,
  total: (tensor: string, axis: number): string => `${tensor} total ${axis}`,
};

/** Whether an iteration moves the value range of a state tensor, so that its elements may grow with the trip count. */
function isRangeShifted(
  { details: { valueRange: a } }: TensorInfo,
  { details: { valueRange: b } }: TensorInfo,
): boolean {
  return !!a && !!b && !areSameRanges(a, b);
}

/** Maps each dimension and small integer of `state`. A tensor in which none changes keeps its identity. */
function mapState(state: readonly TensorInfo[], map: (e: Dim, key: string) => Dim): TensorInfo[] {
  return state.map((info, i) => {
    let isChanged = false;
    const visit = (e: Dim, key: string): Dim => {
      const changed = map(e, key);
      isChanged ||= !changed.structurallyEquals(e);
      return changed;
    };
    const key = `${i}`, list = info.details.contents;
    const shape = info.shape.map((size, axis) => visit(size, KEYS.axis(key, axis)));
    const values = isFloat(info.dtype)
      ? getSmallValues(info)
      : getSmallValues(info)?.map((x, index) => x instanceof Dim ? visit(x, KEYS.element(key, index)) : x);
    const contents = list && {
      length: visit(list.length, KEYS.length(key)),
      common: list.common,
      items: isUnsetList(list) ? [] : undefined,
      totals: list.totals?.map((total, axis) => total && visit(total, KEYS.total(key, axis))),
    };
    if (!isChanged) return info;
    const keepsShape = shape.structurallyEquals(info.shape);
    const details = createDetails(info.hasGrowingElements, contents);
    return new TensorInfo(info.dtype, shape, keepsShape ? values : undefined, details);
  });
}

export class LoopState {
  readonly iteration: Dim;
  /** The state at the start of iteration `iteration`. */
  hypothesis: readonly TensorInfo[];
  /** The dimensions that have no formula, by the name of their temporary symbol. */
  readonly varying: Map<string, FreshSize> = new Map();
  /** The kinds of information that induction lost and that unrolling might keep. */
  readonly lost = { ranks: false, sizes: false, itemSizes: false, integers: false, floats: false };
  readonly #c: InferenceContext;
  readonly #initial: readonly TensorInfo[];
  /** The body's outputs for each dimension whose hypothesis failed, by key. */
  readonly #failures = new Map<string, Dim[]>();
  /** How the body changes each of `varying`. */
  readonly #recurrences = new Map<string, Recurrence>();
  /** The dimensions whose hypothesis may not hold after the last iteration, by key. */
  readonly #finalValues = new Map<string, Pick<Recurrence, "first" | "next">>();
  /** The keys of the totals of lists that have no formula. */
  readonly #abandonedTotals = new Set<string>();
  /** The indices of the lists whose item dimensions have a hypothesis in the item index. */
  readonly #guessedLists = new Set<number>();
  #lastRun!: IterationState;
  #isWeakened = false;

  /** The first hypothesis is that dimensions change by their `increments`, and are otherwise invariant. */
  constructor(c: InferenceContext, initial: readonly TensorInfo[], iteration: Dim, increments?: Increments) {
    this.#c = c;
    this.#initial = initial;
    this.iteration = iteration;
    this.hypothesis = increments?.size
      ? mapState(initial, (first, key) => increments.get(key)?.mul(iteration).add(first) ?? first)
      : initial;
  }

  /** Checks the hypothesis against `run`. Returns true if it is preserved; otherwise weakens it. */
  checkHypothesis(run: IterationState): boolean {
    this.#lastRun = run;
    this.#isWeakened = false;
    this.#finalValues.clear();
    this.lost.itemSizes = false;
    this.hypothesis = this.hypothesis.map((hypothesis, i) =>
      this.#refineTensor(`${i}`, [this.#initial[i]!, hypothesis, run.state[i]!])
    );
    // Item dimensions depend on the counters, so they get a hypothesis only once those are proved.
    if (this.#isWeakened) return false;
    this.hypothesis = this.hypothesis.map((info, i) => this.#guessItems(i, info, run.state[i]!));
    return !this.#isWeakened;
  }

  /** Drops all shape information, which is sound for any loop. */
  widenToUnknown(): void {
    this.hypothesis = this.hypothesis.map(({ dtype }) => new TensorInfo(dtype, Shape.UNKNOWN));
    this.lost.ranks = this.lost.sizes = true;
  }

  /** Whether a symbol stands for a dimension that changes between iterations with no formula. */
  readonly isVarying = (name: string): boolean =>
    this.varying.has(name) || this.#lastRun.locals.has(name) || name === VARIES.name;

  /** The increments of the hypothesis that are also valid in any other run of the loop. */
  listIncrements(): Increments {
    const increments = new Map<string, Dim>();
    mapState(this.hypothesis, (size, key) => {
      const slope = hasSymbol(size, this.iteration) && computeSlope(size, this.iteration);
      if (slope && !slope.symbols.some(isTemporarySymbol) && !this.#c.hasUnknownSymbol(slope)) {
        increments.set(key, slope);
      }
      return size;
    });
    return increments;
  }

  /** Whether `computeFinalState` has a formula for every dimension. */
  isSolvedAfter(count: Dim): boolean {
    const { ranks, itemSizes, integers } = this.lost;
    return !ranks && !itemSizes && !integers &&
      this.varying.keys().every((name) => this.#solveVarying(name, count));
  }

  /** The hypothesis, corrected to hold also if the loop ends after `count` iterations. */
  applyFinalValues(count: Dim): readonly TensorInfo[] {
    if (this.#finalValues.size === 0) return this.hypothesis;
    return mapState(this.hypothesis, (size, key) => {
      const final = this.#finalValues.get(key);
      if (!final) return size;
      const last = substituteIndex(final.next, this.iteration, count.sub(1));
      return chooseSimplified(this.#c, ge(count, 1), last, final.first);
    });
  }

  /** The state after the last of `count` iterations. */
  computeFinalState(count: Dim): TensorInfo[] {
    const c = this.#c, sizes: Record<string, Dim> = { [this.iteration.name!]: count };
    for (const name of this.varying.keys()) {
      const solution = this.#solveVarying(name, count);
      if (solution) sizes[name] = solution;
    }
    const isUnsolved = (name: string): boolean => this.varying.has(name) && !sizes[name];
    const resolve = (e: Dim): Dim => {
      for (const name of e.symbols.filter(isUnsolved)) sizes[name] = c.freshDim(this.varying.get(name)!);
      return c.simplify(guardDivisors(e, c.facts).substitute(sizes));
    };
    return this.applyFinalValues(count).map((info, i) => {
      if (info === this.#initial[i]) return info;
      // A total without a formula gets no symbol, since the model may never use it.
      const list = info.details.contents;
      const totals = list?.totals?.map((total) => total?.symbols.some(isUnsolved) ? undefined : total);
      return (totals ? info.with({ contents: { ...list!, totals } }) : info).map(resolve);
    });
  }

  #solveVarying(name: string, count: Dim): Dim | undefined {
    const recurrence = this.#recurrences.get(name);
    const isCoupled = recurrence?.next.symbols.some((other) => other !== name && this.isVarying(other));
    return recurrence && !isCoupled ? solveRecurrence(this.#c, recurrence, count) : undefined;
  }

  #refineTensor(key: string, [first, hypothesis, next]: Transition<TensorInfo>, inList = false): TensorInfo {
    if (next === hypothesis && hypothesis === first && !inList) return hypothesis;
    const sameRank = hypothesis.shape.rank === next.shape.rank;
    if (!sameRank && hypothesis.shape.dims) this.lost.ranks = this.lost.sizes = this.#isWeakened = true;
    const shape = !sameRank ? Shape.UNKNOWN : hypothesis.shape.map((size, axis) => {
      if (inList) return this.#refineItemDim(size, next.shape.at(axis)!);
      return this.#refineDim(KEYS.axis(key, axis), first.shape.at(axis)!, size, next.shape.at(axis)!);
    });
    const dtype = hypothesis.dtype === next.dtype || !next.dtype ? hypothesis.dtype : undefined;
    const keepsShape = !inList && shape.structurallyEquals(hypothesis.shape) &&
      (!hypothesis.hasValues || shape.structurallyEquals(next.shape));
    const values = this.#refineValues(key, [first, hypothesis, next], keepsShape);
    const [container, nextContainer] = [hypothesis.details.contents, next.details.contents];
    const contents = container && nextContainer && !inList && dtype
      ? this.#refineContents(key, [first.details.contents!, container, nextContainer])
      : undefined;
    const isPositional = !values && (hypothesis.holdsPositions || next.holdsPositions) ||
      isRangeShifted(hypothesis, next);
    this.#isWeakened ||= dtype !== hypothesis.dtype || isPositional && !hypothesis.details.isPositional ||
      !!(hypothesis.details.valueRange || container && !contents);
    return new TensorInfo(dtype, shape, values, createDetails(isPositional, contents));
  }

  #refineValues(key: string, transition: Transition<TensorInfo>, keepsShape: boolean): Elements | undefined {
    const [first, hypothesis, next] = transition;
    const values = getSmallValues(hypothesis),
      nextValues = values && keepsShape ? getSmallValues(next) : undefined;
    const kept = values?.map((x, i): Element => {
      const y = nextValues?.[i];
      if (x instanceof Dim && y instanceof Dim) {
        const formula = this.#refineFormula(KEYS.element(key, i), first.values![i] as Dim, x, y);
        this.lost.integers ||= !formula;
        return formula;
      }
      if (isSameElement(x, y)) return x;
      this.#isWeakened ||= x !== undefined;
      this.lost.floats ||= x !== undefined && y !== undefined;
    });
    return kept?.some((x) => x !== undefined) ? kept : undefined;
  }

  #refineContents(key: string, [first, hypothesis, next]: Transition<ContainerInfo>): ContainerInfo {
    const length = this.#refineDim(KEYS.length(key), first.length, hypothesis.length, next.length);
    this.lost.itemSizes ||= includesDim(hypothesis.common.shape.dims ?? [], VARIES);
    this.lost.integers ||= next.items?.some((item) => item.hasValues && !isFloat(item.dtype)) ?? false;
    if (isUnsetList(hypothesis)) return { length, common: hypothesis.common, items: [] };
    this.#isWeakened ||= hypothesis.items !== undefined;
    const isInvariant = !hypothesis.common.shape.dims?.some((size) => hasSymbol(size, this.iteration));
    const common = isInvariant && (isUnsetList(next) || hypothesis.common === next.common)
      ? hypothesis.common
      : this.#refineTensor(key, [hypothesis.common, hypothesis.common, next.common], true);
    // Where the items' dimensions have no formula, their sum may still have one.
    const totals = common.shape.dims?.map((size, axis) =>
      hasSymbol(size, VARIES) || hypothesis.totals?.[axis]
        ? this.#refineTotal(KEYS.total(key, axis), axis, [first, hypothesis, next])
        : undefined
    );
    return { length, common, totals: totals?.some(Boolean) ? totals : undefined };
  }

  #refineTotal(
    key: string,
    axis: number,
    [first, hypothesis, next]: Transition<ContainerInfo>,
  ): Dim | undefined {
    if (this.#abandonedTotals.has(key)) return undefined;
    const start = computeTotal(this.#c, first, axis);
    const current = hypothesis.totals?.[axis], end = next.totals?.[axis];
    if (start && current && end && !end.symbols.some((name) => this.#lastRun.locals.has(name))) {
      return this.#refineDim(key, start, current, end);
    }
    this.#isWeakened ||= !!(start || current);
    if (start && !current) return start;
    this.#abandonedTotals.add(key);
  }

  /** Adds, once, a hypothesis in the item index for the item dimensions of the list at index `i` of the state. */
  #guessItems(i: number, hypothesis: TensorInfo, next: TensorInfo): TensorInfo {
    const list = hypothesis.details.contents, nextList = next.details.contents;
    if (!list || !nextList || isUnsetList(nextList) || this.#guessedLists.has(i)) return hypothesis;
    const first = this.#initial[i]!.details.contents!;
    // An unset list satisfies any hypothesis. This one is that iteration `i` writes the item at index `i`.
    const shape = isUnsetList(list)
      ? nextList.common.shape.map((size) =>
        size.symbols.some(this.isVarying) ? VARIES : substituteIndex(size, this.iteration, POSITION)
      )
      : list.common.shape.map((size, axis) =>
        hasSymbol(size, VARIES) && this.#guessItemDim([first, list, nextList], axis) || size
      );
    if (!isUnsetList(list) && shape.structurallyEquals(list.common.shape)) return hypothesis;
    this.#isWeakened = true;
    this.#guessedLists.add(i);
    const common = new TensorInfo(nextList.common.dtype, shape);
    return hypothesis.with({ contents: { length: list.length, common, totals: list.totals } });
  }

  /** The item dimension on `axis` if each iteration appends one item to `first`, or removes its first item. */
  #guessItemDim([first, hypothesis, next]: Transition<ContainerInfo>, axis: number): Dim | undefined {
    const initial = first.common.shape.at(axis), growth = next.length.sub(hypothesis.length).value;
    if (!initial || hasSymbol(initial, VARIES)) return undefined;
    if (growth === -1) return substituteIndex(initial, POSITION, POSITION.add(this.iteration));
    const total = hypothesis.totals?.[axis], appended = total && next.totals?.[axis]?.sub(total);
    if (growth !== 1 || !appended || appended.symbols.some(this.isVarying)) return undefined;
    const size = substituteIndex(appended, this.iteration, POSITION.sub(first.length));
    return this.#c.choose(ge(POSITION, first.length), size, initial);
  }

  #refineItemDim(hypothesis: Dim, next: Dim): Dim {
    const expected = substituteIndex(hypothesis, this.iteration, this.iteration.add(1));
    if (hasSymbol(hypothesis, VARIES) || decide(eq(expected, next), this.#lastRun.facts)) return hypothesis;
    this.#isWeakened = true;
    return VARIES;
  }

  #refineDim(key: string, first: Dim, hypothesis: Dim, next: Dim): Dim {
    const symbol = this.varying.has(hypothesis.name ?? "") ? hypothesis : undefined;
    const formula = symbol ? undefined : this.#refineFormula(key, first, hypothesis, next);
    if (formula) return formula;
    const { facts } = this.#lastRun, varying = symbol ?? this.#c.createTemporarySymbol();
    this.lost.sizes = true;
    this.varying.set(varying.name!, {
      name: "carried",
      reason: REASON,
      min: symbol && decide(ge(next, symbol), facts) ? first : undefined,
      max: symbol && decide(le(next, symbol), facts) ? first : undefined,
    });
    if (symbol) {
      this.#recurrences.set(symbol.name!, { first, current: symbol, next, iteration: this.iteration });
    }
    return varying;
  }

  /** `hypothesis` if the body preserves it, else the next one to try, if there is one. */
  #refineFormula(key: string, first: Dim, hypothesis: Dim, next: Dim): Dim | undefined {
    const { iteration } = this, { facts, continuing } = this.#lastRun;
    const invariant = eq(next, substituteIndex(hypothesis, iteration, iteration.add(1)));
    if (decide(invariant, facts)) return hypothesis;
    const isDetermined = !next.symbols.some(this.isVarying);
    if (isDetermined && (!continuing || decide(invariant, continuing))) {
      this.#finalValues.set(key, { first, next });
      return hypothesis;
    }
    this.#isWeakened = true;
    const earlier = this.#failures.get(key) ?? [];
    this.#failures.set(key, [...earlier, next]);
    if (earlier.length >= MAX_HYPOTHESES || !isDetermined) return undefined;
    const isPiecewise = listMaxOperands(next, iteration).length > 0;
    if (isPiecewise && next.complexity > first.complexity + MAX_HYPOTHESIS_COMPLEXITY) return undefined;

    // The candidates: an arithmetic series, a value independent of the previous one, a change in iteration 0 only.
    const isIndependent = earlier.at(-1)?.structurallyEquals(next);
    const growth = !isIndependent && earlier.length < MAX_HYPOTHESES - 1 &&
      computeArithmeticSum(continuing!.simplify(next.sub(hypothesis)), iteration, iteration);
    if (growth) return first.add(growth);
    const later = substituteIndex(isIndependent ? next : earlier[0] ?? next, iteration, iteration.sub(1));
    return this.#c.choose(ge(iteration, 1), later, first);
  }
}
