/** Loop inference: in closed form where induction gives one, else by unrolling the iterations that must run. */

import {
  and,
  type Condition,
  Dim,
  type Elements,
  eq,
  ge,
  getConditionSymbols,
  getFoldableCount,
  type InferenceContext,
  isInteger,
  type LoopInfo,
  lt,
  MAX_FOLDED,
  not,
  or,
  type StateKey,
  type Subgraph,
  type SubgraphInputs,
  type SubgraphOptions,
  type SubgraphResult,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { type Increments, LoopState } from "./induction.ts";
import { chooseSimplified, eliminateMax, substituteIndex } from "../dim_math/piecewise.ts";
import { countTrips, type Trips } from "./trip_count.ts";
import { getTruthCondition } from "../constant_folding/logic.ts";

/** The maximum number of unrolled iterations, and of dry runs of the body in one induction. */
const MAX_UNROLLED = 16_384;
const MAX_INDUCTION_PASSES = 16;
/** The maximum number of unrolled iterations if each adds symbols for data-dependent dimensions. */
const MAX_UNROLLED_WITH_UNKNOWNS = 4096;

/** A loop. Its body returns a condition if `flag` is set, then the next state, then the slices to stack. */
interface Loop {
  readonly body: Subgraph;
  /** The initial state. */
  readonly state: readonly TensorInfo[];
  /** The body's inputs, if they are more than the state. */
  inputs?(state: readonly TensorInfo[], iteration: Dim): SubgraphInputs;
  /** The maximum trip count, at least 0. */
  readonly limit?: Dim;
  /** Whether to start; the body's first output then says whether to continue. */
  readonly flag?: TensorInfo;
  /** A graph that computes from the state whether to run another iteration. */
  readonly test?: Subgraph;
  /** The inputs of `test` that follow the state. */
  readonly testInputs?: readonly TensorInfo[];
  /** Whether the body must preserve the shape of each state tensor. */
  readonly hasFixedShapes?: boolean;
}

interface LoopResult {
  /** The trip count. */
  readonly count: Dim;
  /** The final state. */
  readonly state: readonly TensorInfo[];
  /** The body's other outputs, whose shapes all iterations must agree on. */
  readonly slices: readonly TensorInfo[];
  /** The elements that slice `i` has at each iteration, in order, if they are few known integers. */
  computeStackedValues(i: number): Elements | undefined;
}

/** A loop between two iterations. */
interface Progress {
  readonly done: number;
  readonly state: readonly TensorInfo[];
  /** The condition to continue, ignoring `limit`; undefined if that depends on data. */
  readonly continues: Condition | undefined;
  readonly slices?: readonly TensorInfo[];
  readonly hasFailed?: boolean;
}

/** The iterations from some point on, in closed form. */
interface Summary extends Trips {
  readonly carried: LoopState;
  /** Whether the condition to continue depends only on dimensions. */
  readonly isTestKnown: boolean;
  /** The dry run of the body that proved `carried`, if one did. */
  readonly proof?: BodyRun;
}

type BodyRun = SubgraphResult & Pick<LoopResult, "state" | "slices">;

const SAME_STATE = "the body must not change the shape of a state variable";
const SAME_SLICES = "every iteration must give a slice of the same shape";

/** An inner loop's increments from its previous dry run, by body. With them, one pass of induction is enough. */
const INCREMENTS: StateKey<Map<Subgraph, Increments>> = { create: () => new Map(), lifetime: "subgraph" };

/** Whether a dimension of one of `infos` has a symbol that satisfies `predicate`. */
const hasDimWith = (infos: readonly TensorInfo[], predicate: (name: string) => boolean): boolean =>
  infos.some(({ shape }) => shape.dims?.some((size) => size.symbols.some(predicate)));

/** Marks `output`, a stack of `slice`, as positions if the slice is. */
export function markStackedPositions(c: InferenceContext, output: number, slice: TensorInfo): void {
  if (slice.details.isPositional) c.outputs[output] &&= c.outputs[output].with({ isPositional: true });
}

class LoopRunner {
  readonly #c: InferenceContext;
  readonly #loop: Loop;
  readonly #iteration: Dim;

  constructor(c: InferenceContext, loop: Loop) {
    this.#c = c;
    this.#loop = loop;
    this.#iteration = c.createTemporarySymbol();
  }

  run(): Omit<LoopResult, "computeStackedValues"> {
    const c = this.#c, { state, flag, test } = this.#loop;
    const start: Progress = { done: 0, state, continues: this.#getContinueCondition(state, flag) };
    if (this.#decideEntry(start) === false) return this.#skipLoop();

    const whole = this.#summarizeFrom(start);
    const reached = this.#isWorthUnrolling(start, whole) ? this.#unrollLoop(start, whole) : start;
    if (reached.hasFailed) return { count: c.unknownDim(), state: reached.state, slices: reached.slices! };
    const isFinished = reached !== start && this.#decideEntry(reached) === false;
    const rest = isFinished ? undefined : reached === start ? whole : this.#summarizeFrom(reached);
    const remaining = rest ? this.#countRemaining(reached, rest) : Dim.of(0),
      count = remaining.add(reached.done);
    if (rest && rest !== whole) {
      const repeats = this.#describeLoop(rest, remaining);
      this.#runBody(rest.carried.hypothesis, this.#iteration.add(reached.done), {
        repeats,
        unreported: true,
      });
    }

    const slices = whole.maxCount?.value === 1 && reached !== start
      ? reached.slices!
      : this.#runAllIterations(whole, count, rest !== whole);
    if (test && !c.isDryRun) {
      const repeats = this.#describeLoop(whole, count.add(1));
      this.#runTest(test, whole.carried.applyFinalValues(this.#iteration), { repeats });
    }
    const uniformSlices = rest && slices.map((slice) => this.#requireUniformSlice(slice, count));
    const finalState = rest?.carried.computeFinalState(remaining) ?? reached.state;
    const finalSlices = (reached.slices ?? uniformSlices!).map((slice, i) =>
      slices[i]?.holdsPositions ? slice.with({ isPositional: true }) : slice
    );
    return { count, state: finalState, slices: finalSlices };
  }

  /** Runs `count` iterations again for the elements of slice `i`, and stops at the first that is unknown. */
  computeStackedValues({ dtype, shape }: TensorInfo, i: number, count: number): Elements | undefined {
    const sliceSize = getFoldableCount(shape);
    const isSmall = sliceSize !== undefined && Number.isFinite(count) && sliceSize * count <= MAX_FOLDED;
    if (this.#c.isDryRun || !isInteger(dtype) || !isSmall) return undefined;
    const elements: Dim[] = [], localSymbols = new Set<string>();
    let { state } = this.#loop;
    for (let iteration = 0; iteration < count; iteration++) {
      const step = this.#runBody(state, Dim.of(iteration), { dryRun: true }), values = step.slices[i]?.values;
      if (step.error || step.isOverBudget || !values) return undefined;
      for (const name of step.locals.keys()) localSymbols.add(name);
      for (const x of values) {
        if (!(x instanceof Dim) || x.symbols.some((name) => localSymbols.has(name))) return undefined;
        elements.push(x);
      }
      state = step.state;
    }
    return elements;
  }

  /** Runs the body once for all iterations, for the report and the constraints. Returns its slices. */
  #runAllIterations(summary: Summary, count: Dim, isChecked: boolean): readonly TensorInfo[] {
    const c = this.#c, { carried, proof } = summary;
    const isInvariant = (name: string): boolean => name !== this.#iteration.name && !carried.isVarying(name);

    // A dry run reports nothing, and a second run of the body would double the work at each level of nesting.
    if (proof && c.isDryRun && !hasDimWith(proof.slices, (name) => !isInvariant(name))) {
      for (const { condition, reason } of proof.constraints) {
        if (getConditionSymbols(condition).every(isInvariant)) c.require(or(lt(count, 1), condition), reason);
      }
      return proof.slices;
    }
    const repeats = { ...this.#describeLoop(summary, count), isChecked };
    const step = this.#runBody(carried.hypothesis, this.#iteration, { repeats });
    this.#requireFixedShapes(step, ge(count, 1));
    return step.slices;
  }

  /** With `hasFixedShapes`, requires that a run of the body preserved the state's shapes, where `isEntered` holds. */
  #requireFixedShapes({ outputs, locals }: BodyRun, isEntered: Condition): void {
    if (!this.#loop.hasFixedShapes) return;
    const isLocal = (name: string): boolean => name === this.#iteration.name || locals.has(name);
    this.#loop.state.forEach(({ shape }, i) => {
      const next = outputs[i]!.shape;
      if (!shape.dims || !next.dims) return;
      const isSame = shape.rank === next.rank &&
        and(...next.dims.map((size, axis) => size.symbols.some(isLocal) || eq(size, shape.at(axis)!)));
      this.#c.require(or(not(isEntered), isSame), SAME_STATE);
    });
  }

  #describeLoop({ carried }: Summary, count: Dim): LoopInfo {
    return { count, iteration: this.#iteration, varying: carried.varying };
  }

  #runBody(state: readonly TensorInfo[], iteration: Dim, options: SubgraphOptions): BodyRun {
    const { body, inputs, flag } = this.#loop, first = flag ? 1 : 0, end = first + state.length;
    const result = this.#c.inferSubgraph(body, inputs?.(state, iteration) ?? state, options);
    const { outputs } = result;
    if (outputs.length < end) {
      this.#c.fail(`its body must have at least ${end} outputs, but has ${outputs.length}`);
    }
    const next = outputs.slice(first, end).map((info, i) => {
      const { shape } = state[i]!;
      return this.#loop.hasFixedShapes && shape.dims && !shape.structurallyEquals(info.shape)
        ? new TensorInfo(info.dtype, shape)
        : info;
    });
    return { ...result, state: next, slices: outputs.slice(end) };
  }

  #runTest(test: Subgraph, state: SubgraphInputs, options?: SubgraphOptions): SubgraphResult {
    return this.#c.inferSubgraph(test, [...state, ...this.#loop.testInputs ?? []], options);
  }

  /** The condition under which `flag` or the loop's `test` lets it continue from `state`. */
  #getContinueCondition(
    state: readonly TensorInfo[],
    flag: TensorInfo | undefined,
    facts = this.#c.facts,
  ): Condition | undefined {
    const c = this.#c, { test } = this.#loop;
    if (!test) return this.#loop.flag ? getTruthCondition(c, flag, facts) : true;
    const { outputs, locals } = this.#runTest(test, state, { dryRun: true });
    const truth = getTruthCondition(c, outputs[0]);
    return getConditionSymbols(truth ?? true).some((name) => locals.has(name)) ? undefined : truth;
  }

  /** The known part of the condition under which another iteration runs. */
  #getEntryCondition({ done, continues }: Progress): Condition {
    return and(continues ?? true, !this.#loop.limit || lt(done, this.#loop.limit));
  }

  #decideEntry(progress: Progress): boolean | undefined {
    const enters = this.#c.decide(this.#getEntryCondition(progress));
    return enters && progress.continues === undefined ? undefined : enters;
  }

  /** Infers a loop that never runs. A dry run gives the shapes of its slices. */
  #skipLoop(): Omit<LoopResult, "computeStackedValues"> {
    const c = this.#c, { state, test } = this.#loop;
    if (test) this.#runTest(test, state);
    const { slices, locals } = this.#runBody(state, Dim.of(0), { dryRun: true });
    const hideLocals = (size: Dim): Dim =>
      size.symbols.some((name) => locals.has(name)) ? c.unknownDim() : size;
    const emptySlices = slices.map(({ dtype, shape }) => new TensorInfo(dtype, shape.map(hideLocals)));
    return { count: Dim.of(0), state, slices: emptySlices };
  }

  #summarizeFrom({ done, state, continues }: Progress): Summary {
    const limit = this.#loop.limit?.sub(done), first = this.#runInduction(state, done, limit);
    // A counter's bound is known only now, and dimensions such as that of `x[i:i+1]` may follow from it.
    const isTighter = first.maxCount && !(limit && first.maxCount.structurallyEquals(limit));
    const { sizes, itemSizes, integers } = first.carried.lost;
    if (!(sizes || itemSizes || integers) || !isTighter || continues === false) return first;
    const { carried, proof } = this.#runInduction(state, done, first.maxCount);
    return { ...first, carried, proof };
  }

  #runInduction(state: Progress["state"], done: number, limit: Dim | undefined): Summary {
    const c = this.#c, iteration = this.#iteration, { body } = this.#loop;
    const increments = c.isDryRun ? c.getState(INCREMENTS).get(body) : undefined;
    const carried = new LoopState(c, state, iteration, increments), given = !limit || lt(iteration, limit);
    for (let pass = 0; pass < MAX_INDUCTION_PASSES; pass++) {
      const step = this.#runBody(carried.hypothesis, iteration.add(done), { dryRun: true, given });
      // Every hypothesis holds at iteration 0, so a body that fails on them cannot run even once.
      if (step.error) return { carried, maxCount: limit, isExact: limit !== undefined, isTestKnown: false };
      const { facts } = step, succeeds = and(...step.constraints.map(({ condition }) => condition));
      const test = this.#getContinueCondition(step.state, step.outputs[0], facts);
      const repeatCondition = test && eliminateMax(test, iteration, facts), continuing = facts.createChild();
      const mayContinue = continuing.assume(
        and(repeatCondition ?? true, !limit || lt(iteration.add(1), limit)),
      );
      if (!carried.checkHypothesis({ ...step, continuing: mayContinue ? continuing : undefined })) {
        continue;
      }
      if (c.isDryRun) c.getState(INCREMENTS).set(body, carried.listIncrements());
      // A loop with no exit runs until its body fails, as `while i <= len(x): x[i]` does.
      const condition = repeatCondition === true && !limit ? succeeds : repeatCondition;
      const trips = countTrips(c, condition, iteration, limit, carried.isVarying);
      return { carried, proof: step, isTestKnown: repeatCondition !== undefined, ...trips };
    }
    carried.widenToUnknown();
    return { carried, maxCount: limit, isExact: !this.#loop.flag && !this.#loop.test, isTestKnown: true };
  }

  /** Whether unrolling may give more precise results than the closed form. */
  #isWorthUnrolling(
    { state }: Progress,
    { carried, proof, maxCount, isExact, isTestKnown }: Summary,
  ): boolean {
    const { sizes, itemSizes, integers, floats } = carried.lost;
    if (maxCount?.value === 1 && !this.#c.isDryRun) return true;
    if (!isExact && (floats || isTestKnown)) return true;
    if (sizes || integers) return !isExact || maxCount!.isConstant || !carried.isSolvedAfter(maxCount!);
    if (!isExact || !maxCount!.isConstant || !proof) return false;
    if (!itemSizes && !hasDimWith(proof.slices, carried.isVarying)) return false;
    // A dimension that is unknown even at iteration 0 depends on data, so unrolling cannot resolve it.
    const { outputs, locals } = this.#runBody(state, Dim.of(0), { dryRun: true });
    const tensors = outputs.flatMap((info) =>
      info.details.contents?.items ?? [info.details.contents?.common ?? info]
    );
    return !hasDimWith(tensors, (name) => locals.has(name));
  }

  /** Runs the iterations that are certain to run. For a symbolic trip count, the first is enough to fix the ranks. */
  #unrollLoop(start: Progress, { maxCount, isExact }: Summary): Progress {
    const c = this.#c, end = isExact && (maxCount!.value ?? Infinity) > MAX_UNROLLED ? 1 : MAX_UNROLLED;
    let progress = start;
    while (progress.done < end && this.#decideEntry(progress)) {
      const step = this.#runBody(progress.state, Dim.of(progress.done), {
        unreported: maxCount?.value !== 1,
      });
      this.#requireFixedShapes(step, true);
      const slices = progress.slices?.map((slice, i) =>
        new TensorInfo(slice.dtype, c.merge(slice.shape, step.slices[i]!.shape, SAME_SLICES))
      );
      const { state, outputs, error } = step, continues = this.#getContinueCondition(state, outputs[0]);
      const done = progress.done + 1;
      progress = { done, state, continues, slices: slices ?? step.slices, hasFailed: !!error };
      if (error || step.isOverBudget || step.locals.size > 0 && done >= MAX_UNROLLED_WITH_UNKNOWNS) break;
    }
    return progress;
  }

  /** The number of iterations that run after `progress`. */
  #countRemaining(progress: Progress, { maxCount, isExact, terminates = true }: Summary): Dim {
    const c = this.#c, { continues } = progress, enters = this.#getEntryCondition(progress);
    c.presume(or(not(enters), terminates), "the loop is infinite otherwise");
    const max = maxCount && chooseSimplified(c, enters, maxCount, 0);
    const min = continues === undefined ? 0 : c.choose(enters, 1, 0);
    if (isExact && continues !== undefined) return max!;
    return c.freshDim({ name: "trips", reason: "it is a loop's trip count, which has no formula", min, max });
  }

  /** Requires a slice to have the same shape in the first and the last of `count` iterations, and returns it. */
  #requireUniformSlice({ dtype, shape }: TensorInfo, count: Dim): TensorInfo {
    const uniformShape = shape.map((size) => {
      const [first, last] = [0, count.sub(1)].map((i) => substituteIndex(size, this.#iteration, i));
      this.#c.require(or(ge(0, count), eq(first!, last!)), SAME_SLICES);
      return first!;
    });
    return new TensorInfo(dtype, uniformShape);
  }
}

/** Infers a loop, and reports its body's tensors with dimensions that hold at every iteration. */
export function runLoop(c: InferenceContext, loop: Loop): LoopResult {
  const runner = new LoopRunner(c, loop), result = runner.run(), count = result.count.value ?? Infinity;
  return { ...result, computeStackedValues: (i) => runner.computeStackedValues(result.slices[i]!, i, count) };
}
