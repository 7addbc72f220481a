/** Splits expressions and conditions in a loop's iteration index, or a list's item index, into linear cases. */

import {
  and,
  type AssumptionSet,
  type Atom,
  collectAtoms,
  compare,
  type Condition,
  type Dim,
  ge,
  getOperands,
  guardDivisors,
  type InferenceContext,
  lcm,
  lt,
  mapComparisons,
  type Operand,
  or,
  simplifyCondition,
  substituteSafely,
} from "../../../lib/rule/mod.ts";

/** How many `max` terms of one expression are split, each of which doubles the number of cases. */
export const MAX_SPLIT_DEPTH = 5;
/** The longest period that is split into its residues. */
const MAX_PERIOD = 32n;

/** Whether `symbol` occurs in `e`. */
export const hasSymbol = (e: Dim, symbol: Dim): boolean => e.symbols.includes(symbol.name!);

/** `e` with `symbol` replaced by `value`, which may be out of the index's range. */
export const substituteIndex = (e: Dim, symbol: Dim, value: Operand): Dim =>
  substituteSafely(e, symbol.name!, value);

/** The change of `e` when `index` increases by 1, if `e` is linear in `index`. */
export function computeSlope(e: Dim, index: Dim): Dim | undefined {
  const slope = substituteIndex(e, index, index.add(1)).sub(e);
  return hasSymbol(slope, index) ? undefined : slope;
}

/** `e` simplified under `condition`. It keeps a value where `condition` is false. */
export function simplifyWhere(c: InferenceContext, condition: Condition, e: Dim): Dim {
  const facts = c.facts.createChild();
  return facts.assume(condition) ? guardDivisors(facts.simplify(e), c.facts) : e;
}

/** `c.choose`, with `a` simplified under `condition` if that gives a shorter formula. */
export function chooseSimplified(c: InferenceContext, condition: Condition, a: Dim, b: Operand): Dim {
  const simplified = simplifyWhere(c, condition, a), plain = c.choose(condition, a, b);
  if (simplified.structurallyEquals(a)) return plain;
  return c.selectRepresentative(plain, c.choose(condition, simplified, b));
}

/** The floors and `max` terms of `e` that depend on `index`, inner ones first. */
function listDependentAtoms(e: Dim, index: Dim): Atom[] {
  return collectAtoms(e, (atom) => getOperands(atom).some((operand) => hasSymbol(operand, index)));
}

/** Each `u` that depends on `index` and occurs in `e` as `max(u, 0)`, inner ones first. */
export const listMaxOperands = (e: Dim, index: Dim): Dim[] =>
  listDependentAtoms(e, index).flatMap((atom) => atom.kind === "positivePart" ? [atom.operand] : []);

/** The least common multiple of the constants that `dims` divide `index` by; 1 if it exceeds `MAX_PERIOD`. */
export function computePeriod(dims: readonly Dim[], index: Dim): number {
  const period = dims.flatMap((e) => listDependentAtoms(e, index)).reduce(
    (multiple, atom) =>
      atom.kind === "floor" && atom.divisor.isConstant ? lcm(multiple, atom.divisor.constantTerm) : multiple,
    1n,
  );
  return period <= MAX_PERIOD ? Number(period) : 1;
}

/** An equivalent condition under `facts` without `max` of `index`: `min(i + 4, T) < T` becomes `i + 4 < T`. */
export function eliminateMax(
  condition: Condition,
  index: Dim,
  facts: AssumptionSet,
  depth = MAX_SPLIT_DEPTH,
): Condition {
  const cases = mapComparisons(condition, (comparison) => {
    const difference = facts.simplify(comparison.left.sub(comparison.right));
    const [operand] = listMaxOperands(difference, index);
    if (!operand || depth === 0) return compare(difference, comparison.op, 0);
    return or(...[ge(operand, 0), lt(operand, 0)].map((side) => {
      const caseFacts = facts.createChild();
      return caseFacts.assume(side) && and(side, eliminateMax(comparison, index, caseFacts, depth - 1));
    }));
  });
  return simplifyCondition(cases, facts);
}
