/** The trip count of a loop, from the condition under which it continues. */

import {
  and,
  type Comparison,
  type Condition,
  Dim,
  eq,
  ge,
  getConditionDims,
  getConditionSymbols,
  gt,
  type InferenceContext,
  le,
  lt,
  mapDims,
  not,
  or,
  simplifyCondition,
} from "../../../lib/rule/mod.ts";
import { computePeriod, computeSlope, eliminateMax, substituteIndex } from "../dim_math/piecewise.ts";

/** The iterations of a loop that is entered. */
export interface Trips {
  /** An upper bound of the trip count. */
  readonly maxCount: Dim | undefined;
  /** Whether the trip count equals `maxCount`. */
  readonly isExact: boolean;
  /** `maxCount` holds only under this condition; elsewhere the loop is infinite. */
  readonly terminates?: Condition;
}

/** One way to leave a loop: where `when` holds, it runs at most `count` iterations. */
interface Exit {
  readonly count: Dim;
  readonly when: Condition;
}

/** The maximum number of conjunctions in the disjunctive normal form of an exit condition. */
const MAX_CONJUNCTIONS = 16;
/** A more complex trip count is discarded. */
const MAX_COUNT_COMPLEXITY = 300;

const isInvariant = (condition: Condition, iteration: Dim): boolean =>
  !getConditionSymbols(condition).includes(iteration.name!);

/** The disjunctive normal form, with `iteration` only in `>=` comparisons; undefined if it is too long. */
function toDisjunctiveForm(condition: Condition, iteration: Dim): Condition[][] | undefined {
  if (typeof condition === "boolean" || isInvariant(condition, iteration)) return [[condition]];
  if (!("parts" in condition)) {
    const { op, left, right } = condition;
    if (op === "!=") return [[gt(left, right)], [lt(left, right)]];
    return op === "==" ? [[ge(left, right), le(left, right)]] : [[condition]];
  }
  let conjunctions: Condition[][] = condition.op === "and" ? [[]] : [];
  for (const part of condition.parts) {
    const alternatives = toDisjunctiveForm(part, iteration);
    if (!alternatives) return undefined;
    conjunctions = condition.op === "or"
      ? [...conjunctions, ...alternatives]
      : conjunctions.flatMap((conjunction) => alternatives.map((other) => [...conjunction, ...other]));
    if (conjunctions.length > MAX_CONJUNCTIONS) return undefined;
  }
  return conjunctions;
}

/**
 * The exit at the first iteration that satisfies all of `conjunction`. Each comparison must be linear in
 * `iteration`, so that together they describe an interval, which is empty unless it has its lower bound.
 */
function solveConjunction(
  c: InferenceContext,
  conjunction: readonly Condition[],
  iteration: Dim,
): Exit | undefined {
  let first = Dim.of(0);
  const remaining: Condition[] = [];
  for (const condition of conjunction) {
    if (isInvariant(condition, iteration)) {
      remaining.push(condition);
      continue;
    }
    const { left, right } = condition as Comparison, difference = left.sub(right);
    const slope = computeSlope(difference, iteration);
    if (!slope) return undefined;
    if (!c.proves(ge(slope, 1))) remaining.push(condition);
    if (c.proves(le(slope, 0))) continue;
    if (!c.proves(ge(slope, 0))) return undefined;
    first = c.max(
      first,
      c.simplify(substituteIndex(difference, iteration, 0).neg().ceilDiv(c.max(slope, 1))),
    );
  }
  const when = mapDims(and(...remaining), (e) => c.simplify(substituteIndex(e, iteration, first)));
  return { count: first.add(1), when: simplifyCondition(when, c.facts) };
}

/** The exit of a loop that runs until a counter with step 1 or -1 is a multiple of `period`, if `stop` says that. */
function solveRemainder(
  c: InferenceContext,
  stop: Condition,
  iteration: Dim,
  period: number,
): Exit | undefined {
  if (period === 1 || typeof stop === "boolean" || stop.op !== "==") return undefined;
  for (const remainder of [stop.left.sub(stop.right), stop.right.sub(stop.left)]) {
    const first = substituteIndex(remainder, iteration, 0);
    const step = [1, -1].find((step) => c.proves(eq(remainder, first.add(iteration.mul(step)).mod(period))));
    if (step) return { count: c.simplify(first.mul(-step).mod(period)).add(1), when: true };
  }
}

/** The exits of a loop that ends after the first `iteration` at which `stop` holds; undefined for an unsolved one. */
function listExits(
  c: InferenceContext,
  stop: Condition,
  iteration: Dim,
  isVarying: (name: string) => boolean,
): (Exit | undefined)[] {
  if (typeof stop !== "boolean" && stop.op === "or") {
    return stop.parts.flatMap((part) => listExits(c, part, iteration, isVarying));
  }
  const period = computePeriod(getConditionDims(stop), iteration);
  const aligned = !getConditionSymbols(stop).some(isVarying) && solveRemainder(c, stop, iteration, period);
  if (aligned) return [aligned];
  return Array.from({ length: period }, (_, residue) => {
    const inClass = mapDims(stop, (e) => substituteIndex(e, iteration, iteration.mul(period).add(residue)));
    const linear = period > 1 ? eliminateMax(inClass, iteration, c.facts) : stop;
    return toDisjunctiveForm(linear, iteration)?.map((conjunction) => {
      const exit = !getConditionSymbols(and(...conjunction)).some(isVarying) &&
        solveConjunction(c, conjunction, iteration);
      return exit ? { ...exit, count: exit.count.sub(1).mul(period).add(residue + 1) } : undefined;
    }) ?? [undefined];
  }).flat().filter((exit) => exit?.when !== false);
}

/**
 * Counts the iterations of a loop that continues after `iteration` where `condition` holds, up to `limit`.
 * `isVarying` identifies the symbols that differ between iterations.
 */
export function countTrips(
  c: InferenceContext,
  condition: Condition | undefined,
  iteration: Dim,
  limit: Dim | undefined,
  isVarying: (name: string) => boolean,
): Trips {
  if (condition === undefined) return { maxCount: limit, isExact: false };
  const found = listExits(c, not(condition), iteration, isVarying), exits = found.filter((exit) => !!exit);
  const isExact = exits.length === found.length;
  if (limit) exits.push({ count: limit, when: true });
  // A loop that terminates only for some bindings, as `i != T` in steps of 2, has a trip count for those.
  const terminates = simplifyCondition(or(...exits.map(({ when }) => when)), c.facts);
  if (terminates === false || terminates !== true && !isExact) return { maxCount: undefined, isExact: false };

  // Starts from an exit that is always taken, or else from one that is no earlier than any other.
  let maxCount = exits.findLast(({ when }) => when === true)?.count ??
    exits.map(({ count }) => count).reduce((a, b) => c.max(a, b));
  for (const { count, when } of exits) {
    maxCount = c.choose(when, c.min(maxCount, count), maxCount);
    if (maxCount.complexity > MAX_COUNT_COMPLEXITY) return { maxCount: limit, isExact: false };
  }
  return { maxCount, isExact, terminates };
}
