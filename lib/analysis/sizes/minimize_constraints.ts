/** Reduces a feasible region to a few constraints, none of which follows from the others. */

import { type Condition, evaluateCondition, or } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import {
  type Bounds,
  Budget,
  collectConstraintSymbols,
  createBoundsCondition,
  createRangeCondition,
  createResidueCondition,
  type DomainReduction,
  entails,
  type FeasibleRegion,
  PeriodicSet,
  projectRegion,
  type SizeRange,
  splitComponents,
  toRanges,
} from "../../solver/mod.ts";
import {
  getConstraintSystem,
  type SourcedConstraint,
  type TargetDimension,
} from "../shared/constraint_system.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";
import type { NodeReference } from "../shared/node_reference.ts";

/** One constraint on the input sizes. */
export interface SizeConstraint {
  /** As reports hold it, such as `mod(H, 16) == 0`. */
  readonly formula: string;
  /** In words, such as `H is a multiple of 16`. */
  readonly text: string;
  /** The symbols in it. */
  readonly symbols: readonly string[];
  /** The nodes that require it together, each with its `reason` as a clause. */
  readonly nodes: readonly (NodeReference & { readonly reason: string })[];
  /** If it only makes its symbol a multiple of a number above 2: that number. */
  readonly factor?: number;
}

/** What a condition states of one symbol, or of the target dimension that it comes from. */
type ConstraintForm =
  | {
    readonly kind: "bounds";
    readonly symbol: string;
    readonly min: number | null;
    readonly max: number | null;
  }
  | { readonly kind: "residues"; readonly symbol: string; readonly range: SizeRange }
  | { readonly kind: "ranges"; readonly symbol: string; readonly ranges: readonly SizeRange[] }
  | { readonly kind: "solved"; readonly symbol: string; readonly bounds: Bounds }
  | { readonly kind: "target"; readonly target: TargetDimension };

/** The data of a `SizeConstraint`. */
export interface MinimizedConstraint {
  readonly condition: Condition;
  readonly form?: ConstraintForm;
  readonly causes: readonly SourcedConstraint[];
}

/** `Result` before its constraint lists `Keys` become `SizeConstraint`s. */
export type Unformatted<Result, Keys extends keyof Result> =
  & Omit<Result, Keys>
  & Readonly<Record<Keys, readonly MinimizedConstraint[]>>;

export const toMinimizedConstraint = (constraint: SourcedConstraint): MinimizedConstraint => ({
  condition: constraint.condition,
  causes: [constraint],
});

/** `min <= symbol <= max`, without an end that is null. */
export const createBoundsConstraint = (
  symbol: string,
  min: number | null,
  max: number | null,
  causes: readonly SourcedConstraint[] = [],
): MinimizedConstraint => ({
  condition: createBoundsCondition(symbol, min, max),
  form: { kind: "bounds", symbol, min, max },
  causes,
});

/**
 * Constraints that hold at exactly those points of `domain` that are in the non-empty `region`. Once `budget` is
 * exhausted, redundant ones are kept.
 */
export function minimizeConstraints(
  region: FeasibleRegion,
  domain: FeasibleRegion,
  budget = new Budget(),
): MinimizedConstraint[] {
  const reductions = Map.groupBy(region.reductions, ({ symbol }) => symbol);
  const own = new Map<string, MinimizedConstraint[]>();
  for (const [symbol, set] of region.sets) {
    own.set(
      symbol,
      createSymbolConstraints(symbol, set, domain.getSet(symbol), reductions.get(symbol) ?? []),
    );
  }
  const related = splitComponents(region.relations).flatMap((group) => {
    const symbols = collectConstraintSymbols(group),
      relations = removeRedundantRelations(projectRegion(region, group), budget);
    const assumed = projectRegion(domain, [], symbols);
    for (const symbol of symbols) {
      for (const rule of own.get(symbol) ?? []) {
        if (!budget.allows()) break;
        const others = symbols.flatMap((each) => own.get(each) ?? []).filter((other) => other !== rule);
        const rest = assumed.withConstraints(others, budget).withRelations(relations, budget);
        const kept = own.get(symbol)!.filter((other) => other !== rule);
        if (entails(rest, rule.condition, budget)) own.set(symbol, kept);
      }
    }
    return relations.filter(({ condition }) =>
      domain.relations.length === 0 || !entails(domain, condition, budget)
    );
  });
  return [...[...own.values()].flat(), ...related.map(toMinimizedConstraint)];
}

type Minimization = { readonly rules: MinimizedConstraint[]; readonly isReduced: boolean };

/** The minimized constraints of an inference, and whether the minimization finished. */
export const getMinimizedConstraints: (inference: Inference) => Minimization = memoizePerInference(
  (inference) => {
    const { region, domain, constraints } = getConstraintSystem(inference), budget = new Budget();
    const rules = region.isEmpty
      ? constraints.map(toMinimizedConstraint)
      : minimizeConstraints(region, domain, budget);
    return { rules, isReduced: budget.isComplete };
  },
);

function createSymbolConstraints(
  symbol: string,
  set: PeriodicSet,
  domain: PeriodicSet,
  reductions: readonly (DomainReduction & { readonly constraint: SourcedConstraint })[],
): MinimizedConstraint[] {
  if (domain.isSubsetOf(set)) return [];
  const ranges = toRanges(set), range = ranges[0]!;
  if (ranges.length > 1) {
    const condition = or(...ranges.map((each) => createRangeCondition(symbol, each)));
    const causes = reductions.map(({ constraint }) => constraint);
    return [{ condition, form: { kind: "ranges", symbol, ranges }, causes }];
  }

  const targetConstraints = reductions.filter(({ constraint }) => !constraint.node);
  /** The constraints that excluded `sizes`. A target takes precedence over a node's constraint. */
  const findCauses = (...sizes: (number | undefined)[]): SourcedConstraint[] => {
    const first = new Set(sizes.map((size) =>
      size !== undefined &&
      (targetConstraints.find(({ constraint }) => !evaluateCondition(constraint.condition, () => size)) ??
        reductions.find(({ remaining }) => !remaining.has(size)))
    ));
    return reductions.filter((cut) => first.has(cut)).map(({ constraint }) => constraint);
  };
  const pattern = domain.and(PeriodicSet.between(0, Infinity, range.modulus, range.residues));
  const below = pattern.atMost(set.min - 1),
    above = range.max === null ? undefined : pattern.atLeast(set.max + 1);
  const [low, high] = [findCauses(below), findCauses(above)];
  if (set.min === set.max) {
    // A neighbouring value may be excluded only by a residue, so the constraint with the upper bound comes first.
    const ceiling = reductions.find(({ remaining }) => remaining.max < Infinity)?.constraint,
      near = findCauses(below, above);
    const causes = !ceiling ? near : ceiling.node ? [...new Set([ceiling, ...near])] : [ceiling];
    return [createBoundsConstraint(symbol, set.min, set.max, causes)];
  }

  const rules: MinimizedConstraint[] = [];
  const [lower] = low, [upper] = high;
  if (lower && upper && (lower === upper || !lower.node || !upper.node)) {
    rules.push(createBoundsConstraint(symbol, set.min, set.max, findCauses(below, above)));
  } else {
    if (below !== undefined) rules.push(createBoundsConstraint(symbol, set.min, null, low));
    if (above !== undefined) rules.push(createBoundsConstraint(symbol, null, set.max, high));
  }
  if (!domain.isSubsetOf(pattern)) {
    const period = Array.from({ length: range.modulus }, (_, i) => set.min + i).filter((x) => domain.has(x));
    const condition = createResidueCondition(symbol, range);
    rules.push({ condition, form: { kind: "residues", symbol, range }, causes: findCauses(...period) });
  }
  return rules;
}

/** The relations of `region`, without redundant ones and redundant disjuncts. */
function removeRedundantRelations(region: FeasibleRegion, budget: Budget): SourcedConstraint[] {
  let kept = [...region.relations];
  const withoutRelation = (relation: SourcedConstraint): FeasibleRegion =>
    region.withRelations(kept.filter((other) => other !== relation), budget);
  const dropImplied = (): void => {
    // Of two equivalent relations, the earlier node's is kept.
    for (const relation of kept.toReversed()) {
      if (!budget.allows()) return;
      if (entails(withoutRelation(relation), relation.condition, budget)) {
        kept = kept.filter((other) => other !== relation);
      }
    }
  };
  dropImplied();
  const before = kept;
  for (const relation of before) {
    if (!budget.allows()) break;
    const condition = removeRedundantDisjuncts(relation.condition, withoutRelation(relation), budget);
    if (condition !== relation.condition) {
      kept = kept.with(kept.indexOf(relation), { ...relation, condition });
    }
  }
  if (kept !== before) dropImplied();
  return kept;
}

/** Removes each disjunct of `condition` that implies the others within `region`. */
function removeRedundantDisjuncts(condition: Condition, region: FeasibleRegion, budget: Budget): Condition {
  if (typeof condition === "boolean" || condition.op !== "or") return condition;
  let { parts } = condition;
  for (const part of parts.toReversed()) {
    const others = parts.filter((other) => other !== part);
    if (others.length === 0 || !budget.allows()) break;
    if (entails(region.withConstraints([{ condition: part }], budget), or(...others), budget)) {
      parts = others;
    }
  }
  return parts === condition.parts ? condition : or(...parts);
}
