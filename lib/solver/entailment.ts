/** Entailment by case analysis over the disjuncts of a region's relations and its symbols' residues. */

import {
  and,
  AssumptionSet,
  type Condition,
  decide,
  Dim,
  ge,
  getAtoms,
  getConditionDims,
  getConditionSymbols,
  getConjuncts,
  getLeadingAtoms,
  getLeadingCoefficient,
  le,
  mapComparisons,
  not,
  simplifyCondition,
  splitTerms,
} from "../dim/mod.ts";
import { Budget, estimateProofCost, exceedsProofLimit, REBUILD_COST } from "./budget.ts";
import { collectConstraintSymbols, projectRegion, splitComponents } from "./components.ts";
import { hasCounterexample } from "./counterexample.ts";
import { type FeasibleRegion, substituteInCondition } from "./feasible_region.ts";
import type { PeriodicSet } from "./periodic_set.ts";
import { toRangesUpTo } from "./ranges.ts";
import { solveUnivariate } from "./univariate.ts";

/** The most cases that one proof may split into. */
const MAX_CASES = 64;
const MAX_RANGES = 4;
const PROOF_COST = 4 * REBUILD_COST;

/** Whether `conclusion` is proved at every point of `region`. False means "not proved". */
export function entails(region: FeasibleRegion, conclusion: Condition, budget = new Budget()): boolean {
  if (region.isEmpty) return true;
  return getConjuncts(conclusion).every((part) => {
    const [symbol, other] = getConditionSymbols(part);
    if (symbol === undefined) return part === true;
    const set = region.getSet(symbol),
      holds = other === undefined ? solveUnivariate(symbol, part, set, budget) : undefined;
    if (holds && set.isSubsetOf(holds)) return true;
    if (!budget.allows()) return false;

    budget.consume(REBUILD_COST * (region.relations.length + 1));
    const [group] = splitComponents([{ condition: part }, ...region.relations]);
    const related = group!.slice(1), symbols = collectConstraintSymbols(group!);
    if (holds && related.length === 0) return false;
    if (hasCounterexample(projectRegion(region, related, symbols), part, budget)) return false;
    if (!isTractable(part)) return budget.isComplete = false;
    const premises = related.filter(({ condition }) => isTractable(condition));
    const tractable = projectRegion(region, premises, symbols);
    return proveByDisjuncts(tractable, part, budget) || !holds && proveByResidues(tractable, part, budget);
  });
}

const isTractable = (condition: Condition): boolean => !exceedsProofLimit(...getConditionDims(condition));

/** Charges `budget` for a proof about `conditions`, and returns whether it may be attempted. */
function chargeProof(budget: Budget, conditions: readonly Condition[]): boolean {
  budget.consume(
    PROOF_COST * conditions.flatMap(getConditionDims).reduce((sum, e) => sum + estimateProofCost(e), 0),
  );
  return budget.allows();
}

/** `floor(n/3) == q` as `3q <= n <= 3q + 2`, which the prover can combine with other relations. */
const eliminateOuterFloor = (condition: Condition): Condition =>
  mapComparisons(condition, (comparison) => {
    const e = comparison.left.sub(comparison.right);
    const [term, another] = splitTerms(e).filter((term) =>
      getAtoms(term).some(({ kind }) => kind !== "symbol")
    );
    if (comparison.op !== "==" || !term || another) return comparison;
    const [atom, factor] = getLeadingAtoms(term), sign = getLeadingCoefficient(term);
    if (factor || sign ** 2n !== 1n || atom?.kind !== "floor" || (atom.divisor.value ?? 0) <= 0) {
      return comparison;
    }
    const least = Dim.fromAtom(atom).sub(e.mul(sign)).mul(atom.divisor);
    return and(ge(atom.numerator, least), le(atom.numerator, least.add(atom.divisor).sub(1)));
  });

function proveByDisjuncts(region: FeasibleRegion, conclusion: Condition, budget: Budget): boolean {
  let cases = 0;
  const proveCase = (premises: readonly Condition[], known: AssumptionSet): boolean => {
    if (!chargeProof(budget, premises)) return false;
    const assumptions = known.createChild(), all = premises.flatMap(getConjuncts);
    if (!all.every((premise) => assumptions.assume(premise)) || decide(conclusion, assumptions)) return true;
    // An AssumptionSet stores no disjunctions, so split on them.
    const open = all.map((premise) => simplifyCondition(premise, assumptions));
    if (open.includes(false)) return true;
    const choice = open.find((premise) => typeof premise !== "boolean" && premise.op === "or");
    if (typeof choice !== "object" || !("parts" in choice)) return false;
    const others = open.filter((premise) => premise !== choice && premise !== true);
    return choice.parts.every((part) => ++cases <= MAX_CASES && proveCase([part, ...others], assumptions));
  };
  return proveCase(
    [...region.relations.map(({ condition }) => eliminateOuterFloor(condition)), not(conclusion)],
    region.getHull(budget),
  );
}

/** The sizes `first + step*k`, for `k` from 0 to `last`. */
interface Progression {
  readonly first: number;
  readonly step: number;
  readonly last: number;
}

const toProgressions = (set: PeriodicSet): Progression[] | undefined =>
  toRangesUpTo(set, MAX_RANGES)?.flatMap(({ min, max, modulus: step, residues }) =>
    residues.map((residue) => {
      const first = min + (residue - min % step + step) % step;
      return { first, step, last: Math.floor(((max ?? Infinity) - first) / step) };
    })
  );

/** An AssumptionSet cannot store "H mod 32 is 0 or 25 to 31", so each residue is substituted instead. */
function proveByResidues(region: FeasibleRegion, conclusion: Condition, budget: Budget): boolean {
  const cases = getConditionSymbols(conclusion).map((symbol) =>
    [symbol, toProgressions(region.getSet(symbol)) ?? []] as const
  );
  if (cases.some(([, all]) => all.length === 0)) return false;
  const isPlain = cases.every(([, all]) => all.length === 1 && all[0]!.first % all[0]!.step === 0);
  if (isPlain || cases.reduce((count, [, all]) => count * all.length, 1) > MAX_CASES) return false;
  const proveCase = (condition: Condition, known: AssumptionSet, i: number): boolean => {
    if (!chargeProof(budget, [condition])) return false;
    if (i === cases.length || typeof condition === "boolean") return decide(condition, known) === true;
    const [symbol, progressions] = cases[i]!, k = Dim.symbol(symbol);
    return progressions.every(({ first, step, last }) => {
      const assumptions = known.createChild();
      assumptions.assume(last === Infinity ? ge(k, 0) : le(k, last));
      return proveCase(
        substituteInCondition(condition, { [symbol]: k.mul(step).add(first) }),
        assumptions,
        i + 1,
      );
    });
  };
  return proveCase(conclusion, AssumptionSet.ALWAYS, 0);
}
