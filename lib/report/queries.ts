/** `explain` and `solve`, for every name that a table displays. */

import {
  explain as explainTensor,
  type Explanation,
  simplifiedSizes,
  type Solution,
  type SolveOptions,
  type TargetShape,
} from "../analysis/mod.ts";
import { solveTargets } from "../analysis/sizes/solve.ts";
import { checkRecord, createNameError, InputError, quote, removeDuplicates } from "../base/mod.ts";
import { Dim } from "../dim/mod.ts";
import type { TensorRef } from "../graph/mod.ts";
import { checkInference, type Inference } from "../infer/mod.ts";
import { toConstraintReports } from "./messages/constraint_text.ts";
import { expandPattern } from "./modules/compress_names.ts";
import { findLayers, type Layer } from "./modules/layers.ts";
import { expandPortPattern } from "./shared/names.ts";
import type { RenderOptions } from "./shared/options.ts";
import { listLayerNames } from "./view/layer_rows.ts";
import { findAxisUsing } from "./view/rows.ts";
import { findAbbreviation } from "./view/view.ts";

/** The maximum number of candidates that an error lists. */
const MAX_CANDIDATES = 4;

/** A tensor, or the one axis of it that an abbreviation or a data-dependent symbol stands for. */
interface Target {
  readonly tensor: string;
  readonly axis?: number;
  /** The abbreviation is only a part of that axis's formula. */
  readonly isPart?: boolean;
}

/** The options of the table that displays a name, which determine its abbreviations. */
export type NameScope = Pick<RenderOptions, "all" | "depth">;

function resolveAbbreviation(inference: Inference, name: string, scope?: NameScope): Target | undefined {
  const isUnknown = inference.symbols.some((symbol) => symbol.name === name && symbol.kind === "unknown");
  const formula = isUnknown ? Dim.symbol(name) : findAbbreviation(inference, name, scope);
  if (!formula) return undefined;
  const tensors = inference.tensors(), { dim: simplifyDim } = simplifiedSizes(inference);
  for (const { name: tensor, info: { shape } } of tensors) {
    const axis = shape.dims?.findIndex((size) => simplifyDim(size).structurallyEquals(formula)) ?? -1;
    if (axis >= 0) return { tensor, axis };
  }
  const entry = tensors.find(({ info }) => findAxisUsing(inference, info.shape, formula) >= 0);
  return entry &&
    { tensor: entry.name, axis: findAxisUsing(inference, entry.info.shape, formula), isPart: true };
}

/** The layers that `name` identifies: the first of each qualified name and of each output shape. */
function findDistinctLayers(inference: Inference, name: string): Layer[] {
  const layers = removeDuplicates(findLayers(inference, name), (layer) => layer.name);
  return removeDuplicates(layers, ({ result }) => String(result.info.shape));
}

/** The qualified names of the layers, if `name` is the label of several with different shapes; else just `name`. */
export function qualifyName(inference: Inference, name: string): string[] {
  const layers = inference.graph.graph.find(name) ? [] : findDistinctLayers(inference, name);
  return layers.length > 1 ? layers.map((layer) => layer.name) : [name];
}

/** A tensor's name takes precedence over a layer's, a folded row's and an abbreviation. */
function resolveName(inference: Inference, name: string, scope?: NameScope): Target {
  if (inference.graph.graph.find(name)) return { tensor: name };
  const tensors = inference.tensors().map((entry) => entry.name), context = `Cannot find ${quote(name)}`;
  if (tensors.includes(name)) return { tensor: name };
  const layers = findDistinctLayers(inference, name), candidates = layers.map((layer) => layer.name);
  if (layers.length > 1) {
    const listed = candidates.slice(0, MAX_CANDIDATES).map(quote).join(", ");
    throw new InputError(`layers with different shapes have that name; write it in full, as in ${listed}`, {
      context,
    });
  }
  const tensor = layers[0]?.result.name ?? expandPortPattern(inference, name)[0] ??
    expandPattern(name, tensors)[0];
  const target = tensor === undefined ? resolveAbbreviation(inference, name, scope) : { tensor };
  if (target) return target;
  const known = [...tensors, ...listLayerNames(inference)];
  throw createNameError(context, "the graph has no such tensor or layer", name, known);
}

/** `explain`, for a name in the table that `scope` describes. */
export function explainInScope(inference: Inference, name: TensorRef, scope?: NameScope): Explanation {
  if (typeof name !== "string") return explainTensor(inference, name);
  const { tensor, axis } = resolveName(inference, name, scope),
    explanation = explainTensor(inference, tensor);
  return axis === undefined
    ? explanation
    : { ...explanation, axes: [explanation.axes![axis]!], abbreviation: name };
}

/** `targets` by tensor name. The target of an abbreviation is one dimension. */
export function resolveTargets(
  inference: Inference,
  targets: Readonly<Record<string, TargetShape>>,
  scope?: NameScope,
): Record<string, TargetShape> {
  const resolved = new Map<string, TargetShape>();
  for (const [name, target] of Object.entries(targets)) {
    const { tensor, axis, isPart } = resolveName(inference, name, scope),
      context = `Cannot solve for ${quote(name)}`;
    if (isPart) throw new InputError(`it is only a part of axis ${axis} of ${quote(tensor)}`, { context });
    const earlier = resolved.get(tensor);
    if (earlier !== undefined && (axis === undefined || typeof earlier === "string")) {
      throw new InputError(`the tensor ${quote(tensor)} already has a target`, { context });
    }
    const getSizes = () => (earlier as string[] | undefined) ?? inference.of(tensor).dims!.map(() => "?");
    resolved.set(tensor, axis === undefined ? target : getSizes().with(axis, String(target)));
  }
  return Object.fromEntries(resolved);
}

/**
 * Traces each axis of a tensor back to the inputs.
 * @param inference The result of `infer`.
 * @param tensor The tensor, or a name from a table: a tensor's, a layer's, or an abbreviation such as `D1`.
 */
export function explain(inference: Inference, tensor: TensorRef): Explanation {
  checkInference("explain", inference);
  return explainInScope(inference, tensor);
}

/**
 * All the sizes that give tensors these shapes: `solve(inference, { features: "N,512,7,7" })`.
 * @param inference The result of `infer`, bound or not.
 * @param targets The target shape of each tensor or layer, or the target size of an abbreviation, by name.
 * @param options The symbols to solve for.
 */
export function solve(
  inference: Inference,
  targets: Readonly<Record<string, TargetShape>>,
  options: SolveOptions = {},
): Solution {
  checkInference("solve", inference);
  checkRecord("solve", "targets", targets, '{ features: "N,512,7,7" }');
  const solution = solveTargets(inference, resolveTargets(inference, targets), options);
  return {
    ...solution,
    rules: toConstraintReports(solution.rules),
    conflict: toConstraintReports(solution.conflict),
    open: toConstraintReports(solution.open),
  };
}
