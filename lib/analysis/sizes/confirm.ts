/** Confirms a point of the feasible region with `bind`, which also checks what the formulas cannot express. */

import { type Bindings, Dim, ne, or } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { type Budget, type FeasibleRegion, findPoint, PeriodicSet } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { bindWithoutErrors } from "../shared/rerun.ts";

/** How many points of one region are passed to `bind` before the search gives up. */
const MAX_CANDIDATES = 8;

export function excludePoint(region: FeasibleRegion, point: Bindings, budget: Budget): FeasibleRegion {
  const condition = or(...Object.entries(point).map(([symbol, value]) => ne(Dim.symbol(symbol), value)));
  return region.withConstraints([{ condition }], budget);
}

/** A point of `region`, with no symbol at 0 if there is such a point. */
export function findNonEmptyPoint(region: FeasibleRegion, budget: Budget): Bindings | undefined {
  const emptiable = [...region.sets].filter(([, set]) => set.has(0) && set.max > 0);
  const positive = region.withSets(emptiable.map(([symbol]) => [symbol, PeriodicSet.between(1)]), budget);
  let point = findPoint(positive, budget);
  for (const [symbol] of emptiable) point ??= findPoint(region.withValue(symbol, 0, budget), budget);
  return point;
}

/**
 * `inference` bound to a point of `region` that `bind` and `accepts` both accept. If none is found although one may
 * exist, `budget.isComplete` becomes false.
 */
export function bindAnyPoint(
  inference: Inference,
  budget: Budget,
  region: FeasibleRegion = getConstraintSystem(inference).region,
  accepts: (bound: Inference) => boolean = () => true,
): Inference | undefined {
  for (let count = 0; count < MAX_CANDIDATES && (count === 0 || budget.allows()); count++) {
    const point = findNonEmptyPoint(region, budget);
    if (!point) return undefined;
    const bound = bindWithoutErrors(inference, point, budget);
    if (bound && accepts(bound)) return bound;
    region = excludePoint(region, point, budget);
  }
  budget.isComplete = false;
}
