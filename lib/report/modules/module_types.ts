/** The type of a module: its class, else what its steps do. */

import type { FlowStep } from "./flow.ts";
import type { Module } from "./module.ts";
import type { StepRoles } from "./step_roles.ts";
import { toTorchModuleName } from "./torch_names.ts";

/** Classes that say nothing about what a module computes. */
const CONTAINER_CLASSES = ["Sequential", "ModuleList", "ModuleDict", "Functional", "Block"];
/** A module with more distinct parts than this is just a block. */
const MAX_LISTED_TYPES = 3;

export const isContainer = ({ className }: Module): boolean =>
  className === undefined || CONTAINER_CLASSES.includes(className);

function joinTypes(types: readonly string[]): string {
  const distinct = [...new Set(types)];
  return distinct.length > MAX_LISTED_TYPES ? "Block" : distinct.join(" + ");
}

/** A PyTorch function gets the name of its module, like the rows around it. */
const getOpType = ({ node: { op, outputs: [output] } }: FlowStep): string =>
  output?.graph.format === "PyTorch .pt2" ? toTorchModuleName(op.name) : op.name;

/** The type of a module that has no children. */
function describeLayer(roles: StepRoles, steps: readonly FlowStep[]): string {
  if (roles.hasAttention(steps)) return "Attention";
  const affine = roles.select(steps, "affine");
  const main = [
    roles.selectWeighted(steps),
    roles.select(steps, "window", "product"),
    affine,
    roles.select(steps, "resizing"),
    steps.filter((step) => step.reads.length > 1),
    steps,
  ].find(({ length }) => length > 0)!;
  if (main === affine && roles.hasRole(steps, "statistic")) return "Normalization";
  if (main === affine && affine.length > 1) return "Affine";
  return joinTypes(main.map((step) => {
    const role = roles.get(step);
    if (role === "convolution" && roles.getWindow(step)?.some(({ upsampling }) => upsampling)) {
      return "ConvTranspose";
    }
    return role === "linear" ? "Linear" : role === "embedding" ? "Embedding" : getOpType(step);
  }));
}

/** Whether `steps` are two or three linear layers that widen and narrow again. */
export function isMlp(roles: StepRoles, steps: readonly FlowStep[]): boolean {
  const layers = steps.filter((step) => roles.isWeighted(step) || roles.get(step) === "product");
  return layers.length >= 2 && layers.length <= 3 && layers.every((step) => roles.get(step) === "linear");
}

const countSums = (roles: StepRoles, steps: readonly FlowStep[]): number =>
  steps.filter((step) => roles.isResidualSum(step)).length;

/** Those of `steps` that depend on `source`. A value projection may come after the scores, and is not among them. */
function selectDownstream({ flow }: StepRoles, steps: readonly FlowStep[], source: FlowStep): FlowStep[] {
  const found = new Set<FlowStep | undefined>([source]);
  return steps.filter((step) =>
    step.reads.some((read) => found.has(flow.getProducer(read))) && found.add(step)
  );
}

/** The type of a module that is one attention, or one layer of a transformer. */
function describeAttention(roles: StepRoles, { steps, children }: Module): string | undefined {
  const attentions = steps.filter((step) => roles.getAttention(step)), last = attentions.at(-1);
  if (!last || attentions.length > 2) return undefined;
  // After the last attention come its output projection and, in a whole layer, an MLP.
  const trailingCount = roles.selectWeighted(selectDownstream(roles, steps, last)).length;
  const sumCount = countSums(roles, steps);
  if (attentions.length === 1 && trailingCount <= 2 && sumCount <= 1) return "Attention";
  const isInnermost = children.every((child) => countSums(roles, child.steps) < 2);
  return isInnermost && sumCount <= attentions.length + 1 && trailingCount <= 4
    ? "Transformer layer"
    : undefined;
}

/** Whether `module` is the innermost one that holds all the weighted layers of one residual block, and no others. */
function isResidualBlock(roles: StepRoles, { steps, children }: Module): boolean {
  const [sum, otherSum] = steps.filter((step) => roles.isResidualSum(step));
  if (!sum || otherSum || children.some((child) => child.steps.includes(sum) && child.steps.length > 2)) {
    return false;
  }
  const own = roles.selectWeighted(steps), required = roles.selectWeighted(roles.blocks.get(sum)!.steps);
  return own.length === required.length && own.every((step, i) => step === required[i]);
}

/** The class of `module`, or a description of its structure if the class is unknown or a container. */
export function describeType(roles: StepRoles, module: Module): string {
  const { className, pattern, steps, children } = module;
  if (!isContainer(module)) return className!;
  if (children.length === 0) return describeLayer(roles, steps);
  if (isMlp(roles, steps)) return "MLP";
  const attention = describeAttention(roles, module);
  if (attention) return attention;
  if (isResidualBlock(roles, module)) return "Residual block";
  if (pattern === "branches") return "Parallel branches";
  const isMain = ({ steps, isAnonymous }: Module): boolean =>
    steps.some((step) =>
      roles.isLayer(step) || roles.get(step) === "affine" || !isAnonymous && roles.get(step) === "resizing"
    );
  const main = children.some(isMain) ? children.filter(isMain) : children;
  const types = main.flatMap((child) => describeType(roles, child).split(" + "));
  const weighted = roles.selectWeighted(steps);
  const isConvolutional = weighted.length > 1 && weighted.every((step) => roles.get(step) === "convolution");
  const isFlat = children.every((child) => child.children.length === 0 || child.pattern === "fused");
  const parts = isFlat && !isConvolutional ? joinTypes(types) : "Block";
  if (parts !== "Block") return types.length > 1 && parts === types[0] ? `${parts} block` : parts;
  return isConvolutional ? "Conv block" : className ?? "Block";
}
