/** The tree of a model's modules, which every table and diagram shows. */

import { memoizePerInference } from "../../analysis/shared/inference_cache.ts";
import type { Inference } from "../../infer/mod.ts";
import { Flow, type FlowStep } from "./flow.ts";
import { groupSiblings } from "./grouping.ts";
import type { Module } from "./module.ts";
import { isContainer } from "./module_types.ts";
import { findStepPaths, type StepPaths } from "./step_paths.ts";
import { StepRoles } from "./step_roles.ts";

export interface ModuleTree {
  readonly roles: StepRoles;
  /** The outermost modules, in topological order. */
  readonly modules: readonly Module[];
  /** The separator between a module's name and a child's. */
  readonly separator: string;
}

/** The calls of the modules at `depth`, in topological order. A step that is in none is a call of its own. */
function splitCalls({ paths }: StepPaths, steps: readonly FlowStep[], depth: number): FlowStep[][] {
  const calls: FlowStep[][] = [], open = new Map<unknown, FlowStep[]>();
  const producers = new Map<unknown, FlowStep[]>();
  const getName = (step: FlowStep): string | undefined => paths[step.index]![depth]?.name;
  for (const step of steps) {
    const name = getName(step);
    let call = open.get(name);
    if (!call) calls.push(call = []);
    call.push(step);
    // After another module consumes a module's output, a step with the same module name starts a new call.
    for (const read of step.reads) {
      const source = producers.get(read);
      if (source && source !== call && open.get(getName(source[0]!)) === source) {
        open.delete(getName(source[0]!));
      }
    }
    if (name === undefined) continue;
    open.set(name, call);
    for (const value of step.writes) producers.set(value, call);
  }
  return calls.sort((a, b) => a.at(-1)!.index - b.at(-1)!.index);
}

/** Whether a named module does more than an activation, a dropout or arithmetic on masks. */
function isSignificant(roles: StepRoles, steps: readonly FlowStep[]): boolean {
  const { flow } = roles;
  if (steps.some((step) => !["minor", "statistic", "resizing"].includes(roles.get(step)))) return true;
  return roles.isFeature(flow.getResult(steps)) &&
    (flow.changesShape(steps) || flow.getArguments(steps).filter((read) => roles.isFeature(read)).length > 1);
}

function buildModules(roles: StepRoles, stepPaths: StepPaths, all: FlowStep[], depth: number): Module[] {
  return splitCalls(stepPaths, all, depth).map((steps): Module => {
    const segment = stepPaths.paths[steps[0]!.index]![depth];
    if (!segment) return { name: "", steps, children: [], isVisible: true, isAnonymous: true };
    const parts = buildModules(roles, stepPaths, steps, depth + 1), [first] = parts;
    // A list of modules, such as `down` in `down.0`, is not itself called.
    const isList = parts.length === 1 && !segment.className && !segment.repeatCount &&
      /^\d/.test(first!.name);
    if (isList) return { ...first!, name: segment.name + stepPaths.separator + first!.name };
    const { name, className, repeatCount } = segment, isVisible = isSignificant(roles, steps);
    const module = { name, className, repeatCount, steps, children: [], isVisible, isAnonymous: false };
    const layerCount = steps.filter((step) => roles.isLayer(step)).length;
    const named = parts.filter((part) => part.isVisible && !part.isAnonymous);
    // Scopes such as `moments` and `batchnorm` are the implementation of one layer.
    const hasSubmodules = named.some(({ className }) => className) || layerCount > 0 && named.length > 1;
    if (layerCount < 2 && !hasSubmodules) return module;
    const children = groupSiblings(roles, parts, false), [onlyChild] = children;
    if (children.length !== 1) return { ...module, children };
    if (onlyChild!.children.length > 0 && !onlyChild!.isAnonymous) return { ...module, children };
    const { className: innerClass, children: inner } = onlyChild!;
    return { ...module, className: isContainer(module) ? innerClass : className, children: inner };
  });
}

export const getModuleTree: (inference: Inference) => ModuleTree = memoizePerInference((inference) => {
  const flow = new Flow(inference), roles = new StepRoles(flow);
  const stepPaths = findStepPaths(roles);
  const modules = groupSiblings(roles, buildModules(roles, stepPaths, flow.steps, 0), true);
  return { roles, modules, separator: stepPaths.separator };
});
