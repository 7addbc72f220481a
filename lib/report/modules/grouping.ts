/** Groups sibling modules by structure, where the file names no modules or its list of layers is flat and long. */

import type { Block } from "./blocks.ts";
import type { FlowStep } from "./flow.ts";
import { collectSteps, type Module, splitRuns } from "./module.ts";
import { describeType, isMlp } from "./module_types.ts";
import { findBiasedStep } from "./step_paths.ts";
import type { StepRoles } from "./step_roles.ts";

/** Named siblings are grouped only if they are more than this. */
const MAX_SIBLINGS = 20;

const selectVisible = (modules: readonly Module[]): Module[] => modules.filter(({ isVisible }) => isVisible);
const isTooLong = (modules: readonly Module[]): boolean => selectVisible(modules).length > MAX_SIBLINGS;

const createGroup = (members: readonly Module[], pattern: Module["pattern"], name = ""): Module => ({
  name,
  pattern,
  steps: collectSteps(members),
  children: selectVisible(members),
  isVisible: true,
  isAnonymous: name === "",
});

/** Joins steps that have no module into layers: a product with its bias, or a run of steps without weights. */
function fuseSteps(roles: StepRoles, modules: readonly Module[]): Module[] {
  const { flow } = roles;
  const isWeightless = (step: FlowStep): boolean => !roles.isWeighted(step) && roles.get(step) !== "window";
  let attentionRun: readonly Module[] | undefined;
  function continuesLayer(run: readonly Module[], { isAnonymous, steps: [step] }: Module): boolean {
    const first = run[0]!.steps[0]!, last = run.at(-1)!.steps[0]!;
    if (roles.hasAttention(run.at(-1)!.steps)) attentionRun = run;
    if (!isAnonymous || !run[0]!.isAnonymous || !isWeightless(step!)) return false;
    if (!isWeightless(first)) return findBiasedStep(roles, step!) === last;
    if (!roles.isResidualSum(last) && run === attentionRun) return true;
    if (roles.blocks.get(step!) !== roles.blocks.get(last)) return false;
    const isConnected = step!.reads.some((read) => (flow.getProducer(read)?.index ?? -1) >= first.index);
    return isConnected || roles.get(step!) === "minor" || roles.blocks.has(last);
  }
  return splitRuns(modules, continuesLayer).map((run) => {
    if (!run[0]!.isAnonymous) return run[0]!;
    const steps = collectSteps(run);
    const isShown = (step: FlowStep): boolean => {
      const role = roles.get(step);
      if (role === "resizing") return flow.changesShape(steps);
      if (role !== "minor") return role !== "statistic";
      const isMerge = step.reads.length === 2 && !roles.blocks.has(step) && roles.isAddition(step);
      return isMerge && flow.getArguments(steps).filter((read) => roles.isFeature(read)).length > 1;
    };
    return { ...run[0]!, steps, isVisible: steps.some(isShown) };
  });
}

function hideAuxiliary(roles: StepRoles, module: Module): Module {
  const isMain = (step: FlowStep): boolean =>
    roles.isLayer(step) ||
    roles.get(step) === "affine" && step.reads.some((read) => roles.isFeature(read));
  return module.isAnonymous && !module.steps.some(isMain) ? { ...module, isVisible: false } : module;
}

function findCommonWords(modules: readonly Module[]): string {
  const [first, ...others] = modules.map(({ name }) => name.split("_"));
  const end = first!.findIndex((word, i) => others.some((words) => words[i] !== word));
  return first!.slice(0, end < 0 ? undefined : end).join("_");
}

/** Groups layers such as `block1_conv` and `block1_bn` under `block1`. */
function groupByPrefix(modules: readonly Module[], wordCount = 1): Module[] {
  const getPrefix = ({ name }: Module): string => name.split("_").slice(0, wordCount).join("_");
  const continuesRun = (run: readonly Module[], module: Module): boolean =>
    !module.isVisible || !module.isAnonymous && run[0]!.isVisible && getPrefix(module) === getPrefix(run[0]!);
  const runs = splitRuns(modules, continuesRun),
    runsByPrefix = Map.groupBy(runs, ([first]) => getPrefix(first!));
  return runs.flatMap((run) => {
    const prefix = getPrefix(run[0]!), visible = selectVisible(run);
    const suffixes = new Set(visible.map(({ name }) => name.slice(prefix.length).replace(/[\d_]+/g, "")));
    if (suffixes.size < 2 || run[0]!.isAnonymous) return run;
    const members = groupByPrefix(run, wordCount + 1);
    const isSameGroup = selectVisible(members).length === 1;
    // Below the first level only a numbered word, such as `block1`, names a group.
    const isPart = wordCount > 1 && (!/\d$/.test(prefix) || /_\d+$/.test(prefix) && visible.length <= 2);
    // A prefix that recurs elsewhere, such as `conv2d`, names a kind of layer.
    const isKind = runsByPrefix.get(prefix)!.length > 1;
    return isSameGroup || isPart || isKind
      ? members
      : createGroup(members, "sequence", findCommonWords(visible));
  });
}

/** Groups the siblings that lie in one residual or branching block, if `canGroup` accepts all that have weights. */
function groupBlocks(
  roles: StepRoles,
  modules: readonly Module[],
  canGroup: (module: Module) => boolean,
): Module[] {
  const getKey = (module: Module): Block | Module => {
    const blocks = new Set(module.steps.flatMap((step) => roles.blocks.get(step) ?? []));
    const isInside = module.steps.every((step) => roles.blocks.has(step) || !roles.isLayer(step));
    return blocks.size === 1 && isInside ? [...blocks][0]! : module;
  };

  const groups = [...Map.groupBy(modules, getKey)].flatMap(([block, members]) => {
    if (!("kind" in block)) return members;
    const weighted = members.filter(({ steps }) => steps.some((step) => roles.isWeighted(step)));
    const isWhole = members.length > 1 && weighted.length > 0 && weighted.every(canGroup) &&
      roles.selectWeighted(collectSteps(weighted)).length === roles.selectWeighted(block.steps).length;
    if (!isWhole) return members;
    const parts = roles.hasAttention(block.steps)
      ? members.map((member) => hideAuxiliary(roles, member))
      : members;
    // A named normalization stays a sibling of the block that it precedes.
    const leading = parts.slice(0, parts.indexOf(weighted[0]!)).filter((part) => !canGroup(part));
    // Keras names a block of branches after its concatenation.
    const name = block.kind === "branches" ? parts.at(-1)!.name : "";
    return [...leading, createGroup(parts.filter((part) => !leading.includes(part)), block.kind, name)];
  });
  return groups.sort((a, b) => a.steps.at(-1)!.index - b.steps.at(-1)!.index);
}

const isNormalization = (roles: StepRoles, { steps }: Module): boolean =>
  roles.hasRole(steps, "affine") && !roles.flow.changesShape(steps) &&
  steps.every((step) => ["affine", "statistic", "minor"].includes(roles.get(step)));

/** Joins each convolution with the normalization and the activation that follow it. */
function groupConvolutions(
  roles: StepRoles,
  modules: readonly Module[],
  canGroup: (module: Module) => boolean,
): Module[] {
  const continuesRun = (run: readonly Module[], module: Module): boolean => {
    const { steps, children } = run[0]!, { flow } = roles;
    if (!canGroup(run[0]!) || children.length > 0 || !roles.hasRole(steps, "convolution")) return false;
    const [read, other] = flow.getArguments(module.steps);
    if (!read || other || !run.at(-1)!.steps.includes(flow.getProducer(read)!)) return false;
    return module.isVisible
      ? canGroup(module) && isNormalization(roles, module)
      : !flow.changesShape(module.steps);
  };
  return splitRuns(modules, continuesRun).flatMap((run) =>
    selectVisible(run).length > 1 ? createGroup(run, "fused", run[0]!.name) : run
  );
}

/** Joins attention blocks with the MLP block that follows them, and with their trailing normalizations. */
function groupTransformerLayers(roles: StepRoles, modules: readonly Module[]): Module[] {
  const isBlock = ({ pattern }: Module): boolean => pattern === "residual";
  const isAttention = (module: Module): boolean => isBlock(module) && roles.hasAttention(module.steps);
  const isFeedForward = (module: Module): boolean => isBlock(module) && isMlp(roles, module.steps);
  const continuesRun = (run: readonly Module[], module: Module): boolean => {
    if (!isAttention(run[0]!)) return false;
    if (!run.some(isFeedForward)) {
      return !module.isVisible || isAttention(module) || isFeedForward(module) ||
        isNormalization(roles, module);
    }
    const isPostNorm = run.some((member) => isNormalization(roles, member));
    return isPostNorm && isFeedForward(selectVisible(run).at(-1)!) && isNormalization(roles, module);
  };
  return splitRuns(modules, continuesRun).flatMap((run) =>
    run.length > 1 && run.some(isFeedForward) ? createGroup(run, "transformer") : run
  );
}

/** The first word of `type` in snake case, without a version: `ReduceMean` is `reduce_mean`, and `AddV2` is `add`. */
function toRoleName(type: string): string {
  const word = type.split(" ")[0]!.replace(/^.*\.(?=\p{L})/u, "").replace(/(?<=.)(V\d+|\d+[dD]?)$/, "");
  return word.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, "_").toLowerCase() || "layer";
}

/** Names each anonymous module after its type, with a number if a sibling has the same name. */
function assignRoleNames(roles: StepRoles, modules: readonly Module[]): Module[] {
  const stems = modules.map((module) => module.name || toRoleName(describeType(roles, module)));
  const taken = new Set(modules.map(({ name }) => name)), lastNumbers = new Map<string, number>();
  const groups = Map.groupBy(stems, String);
  return modules.map((module, i) => {
    const children = module.pattern ? assignRoleNames(roles, module.children) : module.children;
    if (module.name) return { ...module, children };
    const stem = stems[i]!;
    if (groups.get(stem)!.length === 1) return { ...module, name: stem, children };
    let number = (lastNumbers.get(stem) ?? 0) + 1;
    while (taken.has(stem + number)) number++;
    lastNumbers.set(stem, number);
    return { ...module, name: stem + number, children };
  });
}

/** The visible modules among `siblings`, grouped and named. An anonymous sibling must be a single step. */
export function groupSiblings(roles: StepRoles, siblings: readonly Module[], isRoot: boolean): Module[] {
  let modules = fuseSteps(roles, siblings);
  // The shifts, masks and position tables around an attention differ between layers that are otherwise equal.
  const attentionCount = collectSteps(modules).filter((step) => roles.getAttention(step)).length;
  if (!isRoot && attentionCount > 0 && attentionCount <= 2) {
    modules = modules.map((module) => hideAuxiliary(roles, module));
  }
  if (isTooLong(modules)) modules = groupByPrefix(modules);
  const isLong = isTooLong(modules);
  const canGroup = ({ isAnonymous }: Module): boolean => isAnonymous || isLong;
  // A module that is exactly one block needs no level for it.
  const acceptGrouping = (grouped: Module[]): Module[] =>
    isRoot || grouped.filter(({ steps }) => steps.some((step) => roles.isLayer(step))).length > 1
      ? grouped
      : modules;
  modules = acceptGrouping(groupBlocks(roles, modules, canGroup));
  modules = acceptGrouping(groupTransformerLayers(roles, modules));
  return assignRoleNames(roles, selectVisible(groupConvolutions(roles, modules, canGroup)));
}
