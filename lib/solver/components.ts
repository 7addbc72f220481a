/** Constraints that share no symbol are solved independently. */

import { UnionFind } from "../base/mod.ts";
import { getConditionSymbols } from "../dim/mod.ts";
import { FeasibleRegion, type SolverConstraint } from "./feasible_region.ts";

export function collectConstraintSymbols(constraints: readonly SolverConstraint[]): string[] {
  return [...new Set(constraints.flatMap(({ condition }) => getConditionSymbols(condition)))];
}

/** The connected components of `constraints` by shared symbols, each in the original order. */
export function splitComponents<T extends SolverConstraint>(constraints: readonly T[]): T[][] {
  const components = new UnionFind();
  const symbols = constraints.map(({ condition }) => getConditionSymbols(condition));
  for (const [first, ...others] of symbols) {
    for (const other of others) components.mergeSets(first!, other);
  }
  return [...Map.groupBy(constraints, (_, i) => components.findRoot(symbols[i]![0] ?? "")).values()];
}

/** The region of `symbols`, by default those of `relations`, under `relations` alone. */
export const projectRegion = (
  region: FeasibleRegion,
  relations: readonly SolverConstraint[],
  symbols = collectConstraintSymbols(relations),
): FeasibleRegion =>
  new FeasibleRegion(symbols.map((symbol) => [symbol, region.getSet(symbol)])).withRelations(relations);
