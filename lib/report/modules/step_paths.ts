/** The module path of each step: from the file's scopes, else from the names of weights, nodes and neighbors. */

import { getStoredWeight } from "../../analysis/shared/inlined_graph.ts";
import { getModulePath, type ModuleInfo } from "../../graph/mod.ts";
import type { FlowStep } from "./flow.ts";
import type { StepRoles } from "./step_roles.ts";

/** Modules nested deeper than this count as steps of the one around them. */
const MAX_DEPTH = 24;
const GENERATED_SHARE = 0.8;
const MAX_NORMALIZATION_STEPS = 12;
const QUALIFIED_NAME = /^[\p{L}\d_]+(\.[\p{L}\d_]+)*\.\p{L}[\p{L}\d_]*$/u;

type Path = readonly ModuleInfo[];

export interface StepPaths {
  /** By step index, without the prefix that all share. */
  readonly paths: readonly Path[];
  readonly separator: string;
}

function getCommonPrefix(a: Path, b: Path): Path {
  const end = a.findIndex(({ name }, i) => name !== b[i]?.name);
  return end < 0 ? a : a.slice(0, end);
}

const stripNumbering = (name: string): string => name.replace(/[\d_:]+/g, "").toLowerCase();

/** Whether an exporter numbered the node, as in `Conv_12`, `node_linear_3` or `n7`. */
const hasGeneratedName = ({ node: { name, op } }: FlowStep): boolean =>
  /^(node_|_?val_|n?\d[\d_]*$)|::/.test(name) || stripNumbering(name) === stripNumbering(op.name);

/** The module of a weight such as `layer1.0.conv1.weight`. Only the first consumer of a shared weight gets it. */
function readWeightPath(roles: StepRoles, step: FlowStep): Path | undefined {
  if (step.parameters.value === 0) return undefined;
  const names = step.constants.map((value) => getStoredWeight(value).tensor.name);
  const parts = names.find((name) => QUALIFIED_NAME.test(name))?.split(".").slice(0, -1);
  // An embedding that is tied to the output layer may be stored under that layer's name.
  const isTied = roles.get(step) === "embedding" && /head|proj|out/.test(parts?.at(-1) ?? "");
  return isTied ? undefined : parts?.map((name) => ({ name }));
}

/** The product whose bias `step` adds, if it does. */
export function findBiasedStep(roles: StepRoles, step: FlowStep): FlowStep | undefined {
  const { flow } = roles, [read, otherRead] = step.reads, producer = read && flow.getProducer(read);
  const isBias = producer && !otherRead && roles.isWeighted(producer) &&
    roles.get(producer) !== "embedding" &&
    flow.getConsumers(read).length === 1 && step.constants.length === 1 && roles.isAddition(step);
  return isBias ? producer : undefined;
}

/** The steps that normalize the input of `step`, if it is the scale of a decomposed normalization. */
function findStatisticSteps(roles: StepRoles, step: FlowStep): FlowStep[] {
  if (roles.get(step) !== "affine") return [];
  const { flow } = roles, found = [step];
  const isInternal = (candidate: FlowStep | undefined): boolean =>
    !!candidate && ["minor", "statistic"].includes(roles.get(candidate)) && !roles.isResidualSum(candidate) &&
    candidate.writes.flatMap((value) => flow.getConsumers(value)).every((consumer) =>
      found.includes(consumer)
    );
  while (found.length < MAX_NORMALIZATION_STEPS && isInternal(flow.steps[found.at(-1)!.index - 1])) {
    found.push(flow.steps[found.at(-1)!.index - 1]!);
  }
  return roles.hasRole(found, "statistic") ? found : [];
}

/** Keras appends a number to the scope of every layer that it traces: `conv2d_1_2` is the layer `conv2d_1`. */
function stripScopeSuffixes(paths: readonly Path[]): readonly Path[] {
  const stripSuffix = (name: string): string => name.replace(/_\d+$/, "");
  const names = [...new Set(paths.flatMap((path) => path[0]?.name ?? []))];
  if (names.some((name) => stripSuffix(name) === name)) return paths;
  if (new Set(names.map(stripSuffix)).size < names.length) return paths;
  return paths.map((path) =>
    path.map(({ name }, depth) => ({ name: depth === 0 ? stripSuffix(name) : name.replace(/_1$/, "") }))
  );
}

export function findStepPaths(roles: StepRoles): StepPaths {
  const { flow: { steps }, blocks } = roles, scopes = steps.map(({ node }) => getModulePath(node));
  const separator = scopes.find(({ path }) => path?.length)?.separator ?? ".";
  const isScoped = scopes.some(({ path }) => path?.length);
  // Among mostly generated names, the few others are those of outputs.
  const isGenerated = !isScoped && steps.filter(hasGeneratedName).length > GENERATED_SHARE * steps.length;
  const own = steps.map((step, i): Path | undefined =>
    isScoped ? scopes[i]!.path : readWeightPath(roles, step) ??
      (isGenerated || hasGeneratedName(step) ? undefined : [{ name: step.node.name }])
  );
  for (const step of steps) {
    const biased = findBiasedStep(roles, step);
    for (const { index } of biased ? [biased] : findStatisticSteps(roles, step)) {
      own[index] ??= own[step.index];
    }
  }

  const known = own.filter((path) => path !== undefined);
  const shortest = known.reduce((min, { length }) => Math.min(min, length), Infinity);
  const commonLength = known.reduce(getCommonPrefix, known[0] ?? []).length;
  const isOneModule = known.every(({ length }) => length === shortest) && commonLength === shortest;
  // A repeated module keeps its row, which shows the count.
  const repeatedDepth = known[0]?.findIndex(({ repeatCount }) => repeatCount) ?? -1;
  const maxShared = repeatedDepth < 0 ? Infinity : repeatedDepth;
  const shared = Math.max(0, Math.min(commonLength - +isOneModule, maxShared));

  // A step with no path joins the common module of its neighbors or of its block, whichever is deeper.
  const blockPaths = new Map([...new Set(blocks.values())].map((block) => {
    const parents = block.steps.flatMap(({ index }) => own[index] ? [own[index].slice(0, -1)] : []);
    return [block, parents.reduce(getCommonPrefix, parents[0] ?? [])];
  }));
  let next = 0;
  const paths = steps.map((step, i) => {
    if (own[i]) return known[next++]!.slice(shared, MAX_DEPTH);
    const between = getCommonPrefix(known[next - 1] ?? [], known[next] ?? []);
    const around = blockPaths.get(blocks.get(step)!) ?? [];
    const path = (around.length > between.length ? around : between).slice(shared, MAX_DEPTH);
    const isNamedLayer = isScoped && path.length === 0 && roles.isWeighted(step) && !hasGeneratedName(step);
    return isNamedLayer ? [{ name: step.node.name }] : path;
  });
  const isTraced = separator === "/" && shared > 0 && /_\d+$/.test(known[0]![shared - 1]!.name);
  return { paths: isTraced ? stripScopeSuffixes(paths) : paths, separator };
}
