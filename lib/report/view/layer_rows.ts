/** The outline of a model as table rows, under the author's names and without the rows that are dropped. */

import { addCounts, type Counts } from "../../analysis/cost/arithmetic.ts";
import { compileGlob, createNameError, quote } from "../../base/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { findLayers, flattenLayers, getLayers, type Layer } from "../modules/layers.ts";
import { getModuleTree } from "../modules/module_tree.ts";
import type { OutlineItem } from "../modules/outline.ts";
import type { Row, Rows } from "./rows.ts";

/** `kind` is the layer's type. The counts are those of all `instanceCount` repetitions. */
export interface LayerRow extends Row, Counts {
  readonly layer: Layer;
  /** The number of rows around it. */
  readonly depth: number;
  /** The product of the repeat counts of the runs around it. */
  readonly instanceCount: number;
  /** Whether each repetition has the same counts. */
  readonly isUniform: boolean;
}

export const listLayerNames = (
  inference: Inference,
): string[] => [...new Set(flattenLayers(getLayers(inference)).flatMap(({ name, label }) => [name, label]))];

/** The layers whose name or type matches `pattern`. Throws if there is none. */
function findDroppedLayers(inference: Inference, pattern: string): Layer[] {
  const all = flattenLayers(getLayers(inference));
  const matches = compileGlob(pattern), named = findLayers(inference, pattern);
  const found = named.length > 0
    ? named
    : all.filter(({ name, label, type }) => [name, label, type].some(matches));
  if (found.length > 0) return found;
  const known = all.flatMap(({ name, type }) => [name, type]);
  throw createNameError(`Cannot drop ${quote(pattern)}`, "no layer has that name or type", pattern, known);
}

/**
 * Returns a function that removes the layers that match `drop` from an outline, and applies the labels of `names`.
 * A new name for a module also replaces that prefix of other labels.
 */
export function createOutlineEditor(
  inference: Inference,
  drop: readonly string[],
  names: ReadonlyMap<string, string>,
): (items: readonly OutlineItem[]) => OutlineItem[] {
  const dropped = new Set(
    drop.flatMap((each) => findDroppedLayers(inference, each)).map(({ steps }) => steps),
  );
  const labels = new Map(
    [...names].flatMap(([from, to]) => findLayers(inference, from).map(({ name }) => [name, to] as const)),
  );
  function getLabel({ layer, label }: OutlineItem): string {
    const prefix = names.keys().find((from) => label.startsWith(from + getModuleTree(inference).separator));
    return labels.get(layer.name) ??
      (prefix === undefined ? label : names.get(prefix) + label.slice(prefix.length));
  }
  const editItems = (items: readonly OutlineItem[]): OutlineItem[] =>
    items.filter(({ layer }) => !dropped.has(layer.steps))
      .map((item) => ({ ...item, label: getLabel(item), children: editItems(item.children) }));
  return editItems;
}

/** The rows of `items`, in preorder. */
export function createLayerRows(rows: Rows, items: readonly OutlineItem[], depth = 0): LayerRow[] {
  return items.flatMap(({ layer, label, children, instances }) => [
    {
      ...rows.createValueRow(layer.result),
      ...addCounts(instances),
      name: label,
      kind: layer.type,
      layer,
      depth,
      instanceCount: instances.length,
      isUniform: instances.every(({ parameters, macs }) =>
        parameters.equals(layer.parameters) && macs.equals(layer.macs)
      ),
    },
    ...createLayerRows(rows, children, depth + 1),
  ]);
}
