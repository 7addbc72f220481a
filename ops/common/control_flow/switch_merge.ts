/** TensorFlow 1's Switch, Merge and Exit, which mark each tensor with the guard under which it exists. */

import {
  and,
  type Condition,
  createTemporarySymbol,
  type Dim,
  ge,
  getConditionDims,
  getConditionSymbols,
  getConjuncts,
  implies,
  type InferenceContext,
  isTemporarySymbol,
  not,
  or,
  printCondition,
  type StateKey,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { getTruthCondition } from "../constant_folding/logic.ts";
import { joinOutcomes } from "./branch.ts";

/** The symbol of each predicate by value id. Switches share it, so that a Merge can prove their guards exclusive. */
const PREDICATE_SYMBOLS: StateKey<Map<number, Dim>> = { create: () => new Map() };
const INPUT_LABEL = "input ";

/** The guard of a Switch's true output. A data-dependent `predicate` is represented by a temporary symbol. */
export function createGuard(c: InferenceContext, predicate: TensorInfo): Condition {
  const known = getTruthCondition(c, predicate), { valueId, details: { source } } = predicate;
  if (known !== undefined) return known;
  if (source !== undefined) return ge(createTemporarySymbol(INPUT_LABEL + source), 1);
  if (valueId === undefined) return ge(c.createTemporarySymbol(), 1);
  return ge(c.getState(PREDICATE_SYMBOLS).getOrInsertComputed(valueId, () => c.createTemporarySymbol()), 1);
}

/** The disjunction of `guards`. If they cover all cases of their shared conjuncts, only those remain. */
function joinGuards(c: InferenceContext, guards: readonly Condition[]): Condition {
  const keys = guards.map((guard) => getConjuncts(guard).map(printCondition));
  const isShared = (part: Condition): boolean => keys.every((own) => own.includes(printCondition(part)));
  const shared = and(...getConjuncts(guards[0] ?? false).filter(isShared));
  const rest = guards.map((guard) => and(...getConjuncts(guard).filter((part) => !isShared(part))));
  const isExhaustive = implies(and(shared, ...rest.slice(1).map(not)), rest[0] ?? false, c.facts);
  return isExhaustive ? shared : and(shared, or(...rest));
}

/** Infers a Merge: output 0 is the input that is live, and output 1 is that input's index. */
export function mergeBranches(c: InferenceContext): void {
  const all = c.inputs.flatMap((info, i) =>
    info ? [{ outputs: [info, TensorInfo.constant(i, "int32")], guard: info.details.guard ?? true }] : []
  );
  if (all.length === 0) c.fail("it must have at least 1 input, but has 0");
  const live = all.filter(({ guard }) => c.decide(guard) !== false), guards = live.map(({ guard }) => guard);
  const outcomes = (live.length > 0 ? live : all).map(({ outputs, guard }, i) => {
    // If two inputs are live at once, the output may be either.
    const isExclusive = guards.slice(i + 1).every((other) => implies(guard, not(other), c.facts));
    const isKnown = isExclusive && !getConditionSymbols(guard).some(isTemporarySymbol);
    return { outputs, when: isKnown ? guard : undefined };
  });
  const guard = joinGuards(c, guards), prefix = createTemporarySymbol(INPUT_LABEL).name!;
  const eliminated = new Set(guards.flatMap(getConditionSymbols)).difference(
    new Set(getConditionSymbols(guard)),
  );
  const source = eliminated.values().find((name) => name.startsWith(prefix));
  joinOutcomes(c, outcomes, source?.slice(prefix.length)).forEach((info, i) => {
    c.outputs[i] &&= info.with({ guard: guard === true ? undefined : guard });
  });
}

/** Infers an Exit: input 0 without the guard of its loop's Switch, since the loop is assumed to terminate. */
export function exitLoop(c: InferenceContext): void {
  const info = c.info(0), conjuncts = getConjuncts(info.details.guard ?? true);
  // A condition on input dimensions alone is loop-invariant, so it belongs to an enclosing branch.
  const isLoopGuard = getConditionDims(conjuncts.at(-1) ?? true).some((e) =>
    c.hasUnknownSymbol(e) || e.symbols.some(isTemporarySymbol)
  );
  const guard = and(...conjuncts.slice(0, -1));
  c.setInfo(0, isLoopGuard ? info.with({ guard: guard === true ? undefined : guard }) : info);
}
