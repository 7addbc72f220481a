/** Chooses how far the layer tree is expanded. */

import type { Inference } from "../../infer/mod.ts";
import { getLayers, isRepeated, type Layer } from "./layers.ts";
import { getModuleTree } from "./module_tree.ts";
import type { StepRoles } from "./step_roles.ts";

/** The default outline expands a further level only if it then has at most this many rows. */
const MAX_ROWS = 40;
const MAX_DEPTH = 8;
/** A module that has this share of the model's weighted layers only wraps the others. */
const WRAPPER_SHARE = 0.7;
/** It stays if a sibling has this share, as an encoder beside a decoder does. */
const PEER_SHARE = 0.2;

export interface OutlineItem {
  readonly layer: Layer;
  /** The name to display. */
  readonly label: string;
  /** Empty if the layer is collapsed. */
  readonly children: readonly OutlineItem[];
  /** The equal layers that it stands for, one for each repetition of the runs around it. */
  readonly instances: readonly Layer[];
}

const countWeighted = (roles: StepRoles, layers: readonly Layer[]): number =>
  layers.reduce((count, { steps }) => count + roles.selectWeighted(steps).length, 0);

/** Whether a collapsed row would hide an attention layer, or a stage with a resolution of its own. */
function hidesStructure(roles: StepRoles, layer: Layer): boolean {
  const { children, repeatCount, configuration: { stride } } = layer;
  if (children.some((child) => roles.hasAttention(child.steps) && child.parameters.value !== 0)) return true;
  if (layer.copyCount) return children.length > 0;
  if (repeatCount > 1) return false;
  const resampling = children.filter(({ configuration }) => configuration.stride ?? configuration.upsampling);
  // Parallel branches that each halve the resolution are one stage.
  return resampling.length > 1 && stride?.[0]?.value !== 2 ||
    children.some((child) => hidesStructure(roles, child));
}

type IsExpanded = (layer: Layer, depth: number) => boolean;

function createItems(instances: (readonly Layer[])[], depth: number, isExpanded: IsExpanded): OutlineItem[] {
  return instances[0]!.map((layer, index) => {
    const equalLayers = instances.map((siblings) => siblings[index]!);
    const children = isExpanded(layer, depth) ? createChildItems(equalLayers, depth + 1, isExpanded) : [];
    return { layer, label: layer.label, children, instances: equalLayers };
  });
}

/** The items under the row for `equalLayers`. */
function createChildItems(
  equalLayers: readonly Layer[],
  depth: number,
  isExpanded: IsExpanded,
): readonly OutlineItem[] {
  const members = equalLayers.flatMap((each) => each.members.length > 0 ? each.members : each);
  // The rows under a run stand for those of every member.
  if (new Set(members.map((each) => `${each.children.map(({ signature }) => signature)}`)).size > 1) {
    return [];
  }
  const children = createItems(members.map((each) => each.children), depth, isExpanded);
  // An only child that is expanded would repeat its parent's row.
  const isRedundant = children.length === 1 && children[0]!.children.length > 0 &&
    (!isRepeated(children[0]!.layer) || equalLayers[0]!.repeatCount > 1);
  return isRedundant ? children[0]!.children : children;
}

const countItems = (items: readonly OutlineItem[]): number =>
  items.reduce((count, { children }) => count + 1 + countItems(children), 0);

/** `items` with as many further levels under the collapsed ones as fit in `maxRows` rows. */
export function expandOutline(items: readonly OutlineItem[], maxRows: number): readonly OutlineItem[] {
  const addLevels = (siblings: readonly OutlineItem[], levelCount: number): OutlineItem[] =>
    siblings.map((item) => ({
      ...item,
      children: item.children.length > 0
        ? addLevels(item.children, levelCount)
        : createChildItems(item.instances, 1, (_, level) => level < levelCount),
    }));
  for (let levelCount = MAX_DEPTH; levelCount > 0; levelCount--) {
    const expanded = addLevels(items, levelCount);
    if (countItems(expanded) <= maxRows) return expanded;
  }
  return items;
}

/** The layers down to `depth` levels or, by default, as far as shows every stage and attention layer. */
export function buildOutline(inference: Inference, depth?: number): OutlineItem[] {
  let layers = getLayers(inference);
  if (depth !== undefined) return createItems([layers], 1, (_, level) => level < depth);
  const { roles } = getModuleTree(inference), total = countWeighted(roles, layers);
  const isWrapper = (layer: Layer): boolean =>
    !isRepeated(layer) && layer.children.length > 0 &&
    countWeighted(roles, [layer]) >= WRAPPER_SHARE * total &&
    layers.every((other) =>
      other === layer || other.children.length === 0 || countWeighted(roles, [other]) < PEER_SHARE * total
    );
  while (layers.some(isWrapper)) {
    layers = layers.flatMap((layer) =>
      isWrapper(layer) ? layer.children.map((child) => ({ ...child, label: child.name })) : layer
    );
  }
  let items = createItems([layers], 1, () => false);
  for (let maxDepth = 2;; maxDepth++) {
    const isExpanded: IsExpanded = (layer, level) => level < maxDepth && hidesStructure(roles, layer);
    const deeper = createItems([layers], 1, isExpanded);
    if (countItems(deeper) > MAX_ROWS || maxDepth > MAX_DEPTH) return items;
    items = deeper;
  }
}
