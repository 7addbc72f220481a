/** The module tree as it is displayed: with qualified names, types, and repeats folded. */

import { addCounts, type Counts } from "../../analysis/cost/arithmetic.ts";
import { memoizePerInference } from "../../analysis/shared/inference_cache.ts";
import type { Value } from "../../analysis/shared/inlined_graph.ts";
import type { Dim } from "../../dim/mod.ts";
import { formatDim } from "../../formula/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { compressNames } from "./compress_names.ts";
import { computeConfiguration, type Configuration } from "./configuration.ts";
import type { FlowStep } from "./flow.ts";
import { collectSteps, type Module, splitRuns } from "./module.ts";
import { getModuleTree, type ModuleTree } from "./module_tree.ts";
import { describeType, isContainer } from "./module_types.ts";
import { findRepeats } from "./repeats.ts";

/** A sequence of different layers is folded only in a list that is longer than this. */
const MAX_UNFOLDED = 20;

/** A module, or a run of equal ones. */
export interface Layer extends Counts {
  /** Its qualified name, such as `layer1.0.conv1` or `layers.{0..31}`. */
  readonly name: string;
  /** Its name in a row under its parent's. */
  readonly label: string;
  readonly type: string;
  /** How many modules of `type` it consists of. */
  readonly repeatCount: number;
  /** The copies that its steps stand for, if the graph holds only one. Its counts include them all. */
  readonly copyCount?: Dim;
  readonly configuration: Configuration;
  readonly result: Value;
  readonly steps: readonly FlowStep[];
  /** The rows under it. For a run, those of its first member. */
  readonly children: readonly Layer[];
  /** The modules of a run; empty for a single module. */
  readonly members: readonly Layer[];
  /** Equal for layers that give the same rows, apart from their names and the order inside a recognized attention. */
  readonly signature: number;
}

interface Parent extends Pick<Layer, "name" | "label"> {
  /** The name of the innermost module that is not a recognized group. */
  readonly scope: string | undefined;
}

class LayerBuilder {
  readonly #tree: ModuleTree;
  readonly #signatures = new Map<string, number>();

  constructor(tree: ModuleTree) {
    this.#tree = tree;
  }

  buildLayers(modules: readonly Module[], parent?: Parent): Layer[] {
    const layers = this.#foldRuns(modules.map((module) => this.#buildLayer(module, parent)));
    if (layers.length <= MAX_UNFOLDED) return layers;
    let blockCount = 0;
    return findRepeats(layers).flatMap((repetitions) => {
      if (repetitions.length === 1 || repetitions[0]!.length === 1) return repetitions.flat();
      const blocks = repetitions.map((children) => {
        const label = `block${++blockCount}`, steps = collectSteps(children);
        const name = this.#qualify(parent?.name, label);
        return this.#createLayer({ name, label, type: "Block", repeatCount: 1, steps, children });
      });
      return this.#foldRuns(blocks);
    });
  }

  #qualify(prefix: string | undefined, name: string): string {
    return prefix === undefined ? name : prefix + this.#tree.separator + name;
  }

  #buildLayer(module: Module, parent: Parent | undefined): Layer {
    const { roles } = this.#tree;
    // The layers in a recognized group keep the names that the file gives them.
    const name = this.#qualify(module.isAnonymous ? parent?.name : parent?.scope, module.name);
    const label = parent && /^\d/.test(module.name) ? this.#qualify(parent.label, module.name) : module.name;
    const scope = module.pattern ? parent?.scope : name;
    const children = this.buildLayers(module.children, { name, label, scope });
    const [first] = children, inner = new Set(children.flatMap(({ steps }) => steps));
    const isStack = isContainer(module) && !module.repeatCount && children.length > 0 && !first!.copyCount &&
      module.steps.every((step) => inner.has(step) || !roles.isResidualSum(step)) &&
      children.every((child) =>
        child.type === first!.type && roles.flow.hasSameShape(child.result, first!.result)
      );
    return this.#createLayer({
      name,
      label,
      type: isStack ? first!.type : describeType(roles, module),
      repeatCount: isStack ? children.reduce((count, child) => count + child.repeatCount, 0) : 1,
      copyCount: module.repeatCount,
      steps: module.steps,
      children,
    }, module.isAnonymous);
  }

  #createLayer(
    parts: Pick<Layer, "name" | "label" | "type" | "repeatCount" | "copyCount" | "steps" | "children">,
    isAnonymous = false,
  ): Layer {
    const { roles } = this.#tree, { type, repeatCount, copyCount, steps, children } = parts;
    const isRun = children.length === 1 && children[0]!.members.length > 0;
    const configuration = isRun ? children[0]!.configuration : computeConfiguration(roles, steps);
    const result = roles.flow.getResult(steps);
    // A topological order may interleave the projections of equal attentions differently.
    const contents = isAnonymous && type === "Attention"
      ? roles.selectWeighted(steps).map(({ parameters }) => String(parameters)).sort()
      : children.map((child) => [child.signature, child.repeatCount]);
    const shape = roles.flow.getShape(result);
    const key = JSON.stringify([type, repeatCount, copyCount, configuration, shape, contents]);
    const signature = this.#signatures.getOrInsert(key, this.#signatures.size);
    return { ...parts, ...addCounts(steps), configuration, result, members: [], signature };
  }

  /** Folds adjacent layers that give the same rows and whose names differ only in numbers. */
  #foldRuns(layers: readonly Layer[]): Layer[] {
    const getStem = ({ name }: Layer): string => name.replace(/_?\d+/g, "");
    const continuesRun = ([first]: readonly Layer[], layer: Layer): boolean =>
      layer.signature === first!.signature && getStem(layer) === getStem(first!);
    return splitRuns(layers, continuesRun).map((members) =>
      members.length === 1 ? members[0]! : {
        ...members[0]!,
        ...addCounts(members),
        name: joinNames(members.map(({ name }) => name)),
        label: joinNames(members.map(({ label }) => label)),
        repeatCount: members.length * members[0]!.repeatCount,
        result: members.at(-1)!.result,
        steps: collectSteps(members),
        members,
      }
    );
  }
}

/** A brace pattern for `names`. */
function joinNames(names: readonly string[]): string {
  const patterns = [...compressNames(names, 2).keys()];
  return patterns.length === 1 ? patterns[0]! : `{${patterns}}`;
}

export const isRepeated = ({ repeatCount, copyCount }: Layer): boolean => repeatCount > 1 || !!copyCount;

/** `BasicBlock × 2`, or `(Conv + BatchNorm) × L`. `rename` has the display names of symbols. */
export function formatRepeatedType(layer: Layer, rename?: Readonly<Record<string, string>>): string {
  const { type, repeatCount, copyCount } = layer;
  if (!isRepeated(layer)) return type;
  const parenthesize = (text: string): string => / [+-] /.test(text) ? `(${text})` : text;
  return `${parenthesize(type)} × ${
    copyCount ? parenthesize(formatDim(copyCount.mul(repeatCount), { rename })) : repeatCount
  }`;
}

/** The outermost layers of a model, in topological order. */
export const getLayers: (inference: Inference) => readonly Layer[] = memoizePerInference((inference) => {
  const tree = getModuleTree(inference);
  return new LayerBuilder(tree).buildLayers(tree.modules);
});

/** `layers` and all that they contain, in preorder, with each member of a run. */
export const flattenLayers = (layers: readonly Layer[]): Layer[] =>
  layers.flatMap((
    layer,
  ) => [layer, ...flattenLayers(layer.members.length > 0 ? layer.members : layer.children)]);

/** The layers that `name` identifies: by qualified name if any has it, else by its end or by label. */
export function findLayers(inference: Inference, name: string): Layer[] {
  const all = flattenLayers(getLayers(inference)), suffix = getModuleTree(inference).separator + name;
  const exact = all.filter((layer) => layer.name === name);
  return exact.length > 0
    ? exact
    : all.filter((layer) => layer.label === name || layer.name.endsWith(suffix));
}
