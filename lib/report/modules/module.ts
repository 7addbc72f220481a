/** The nodes of the module tree. */

import type { Dim } from "../../dim/mod.ts";
import type { FlowStep } from "./flow.ts";

/** One call of a module of the source program, or a layer or block that was recognized by its structure. */
export interface Module {
  /** Its name within its parent. A recognized module has none until `assignRoleNames` gives it one. */
  readonly name: string;
  /** Its class, where the file records one. */
  readonly className?: string;
  /** Set if its steps stand for this many copies, as in `layers.repeatBlock`. */
  readonly repeatCount?: Dim;
  /** Set for a group that was recognized by its structure. */
  readonly pattern?: "residual" | "branches" | "transformer" | "sequence" | "fused";
  /** In topological order. */
  readonly steps: readonly FlowStep[];
  /** The submodules that get a row. A single layer has none. */
  readonly children: readonly Module[];
  /** False for an activation, a dropout, and a reshape or a mask that has no module. */
  readonly isVisible: boolean;
  /** Whether the file does not name it. */
  readonly isAnonymous: boolean;
}

/** The steps of `modules`, in topological order. */
export const collectSteps = (modules: readonly Pick<Module, "steps">[]): FlowStep[] =>
  modules.flatMap(({ steps }) => steps).sort((a, b) => a.index - b.index);

/** Splits `items` before each one for which `continuesRun` is false. */
export function splitRuns<T>(
  items: readonly T[],
  continuesRun: (run: readonly T[], item: T) => boolean,
): T[][] {
  const runs: T[][] = [];
  for (const item of items) {
    if (runs.length > 0 && continuesRun(runs.at(-1)!, item)) runs.at(-1)!.push(item);
    else runs.push([item]);
  }
  return runs;
}
