/** Generalizes one run of a loop body, at a symbolic iteration, to the whole loop. */

import { listIndices } from "../../base/mod.ts";
import {
  type AssumptionSet,
  type Condition,
  type Dim,
  getConditionDims,
  getConditionSymbols,
  getMonotonicity,
  mapDims,
  substituteSafely,
} from "../../dim/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import type { InferenceEvent } from "./results.ts";

/** A loop with a constant trip count up to this is checked at each iteration; any other at its first and last. */
const MAX_CHECKED_ITERATIONS = 512;

const isFullyChecked = ({ value }: Dim): boolean => value !== undefined && value <= MAX_CHECKED_ITERATIONS;

/** `condition` at each checked iteration. The last iteration comes first, as it tends to imply the others. */
export function instantiateAtIterations(
  condition: Condition,
  iteration: string | undefined,
  count: Dim,
): Condition[] {
  if (iteration === undefined || !getConditionSymbols(condition).includes(iteration)) return [condition];
  const length = isFullyChecked(count) ? count.value! - 1 : 1;
  return [count.sub(1), ...listIndices(length)].map((i) =>
    mapDims(condition, (e) => substituteSafely(e, iteration, i))
  );
}

/** Whether `condition` holds at every iteration if it holds at those that `instantiateAtIterations` selects. */
export function coversEveryIteration(
  condition: Condition,
  iteration: string | undefined,
  count: Dim,
  facts: AssumptionSet,
): boolean {
  if (
    iteration === undefined || isFullyChecked(count) || facts.getRange(iteration).max <= 1
  ) return true;
  const isVarying = (part: Condition): boolean => getConditionSymbols(part).includes(iteration);
  // Where the iterations that meet a condition form one interval, its two ends decide.
  const isConvex = (part: Condition): boolean => {
    if (typeof part === "boolean" || !isVarying(part)) return true;
    if ("parts" in part) {
      return part.parts.every(isConvex) && (part.op === "and" || part.parts.filter(isVarying).length === 1);
    }
    return part.op !== "!=" && getMonotonicity(part.left.sub(part.right), iteration, facts) !== undefined;
  };
  return isConvex(condition);
}

function getReportedDims({ kind, value }: InferenceEvent): readonly (Dim | undefined)[] {
  // Cost formulas are built from unreported frames too.
  if (kind === "frame" || kind === "unreportedFrame") {
    return value.infos.flatMap((info) => info?.shape.dims ?? []);
  }
  if (kind === "symbol") return [value.min, value.max, value.formula];
  return kind === "assumption" ? getConditionDims(value.condition) : [];
}

/** Removes from `events` the symbols among `names` that occur neither in the events from `start` on nor in `kept`. */
export function removeUnusedSymbols(
  events: InferenceEvent[],
  start: number,
  names: string[],
  kept: readonly Dim[],
): void {
  const later = events.splice(start);
  const used = new Set([...later.flatMap(getReportedDims), ...kept].flatMap((dim) => dim?.symbols ?? []));
  for (const event of later) {
    const name = event.kind === "symbol" ? event.value.name : "";
    if (used.has(name) || !names.includes(name)) events.push(event);
  }
}

/** `infos` with `replacements` applied. An unaffected info keeps its identity, and so its value id. */
export function substituteInInfos<T extends TensorInfo | undefined>(
  infos: readonly T[],
  replacements: Record<string, Dim>,
): T[] {
  return infos.map((info) => {
    const replaced = info?.hasSymbols ? info.map((e) => e.substitute(replacements)) : undefined;
    return replaced && !replaced.structurallyEquals(info!) ? replaced as T : info;
  });
}
