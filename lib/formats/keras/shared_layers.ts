/** Finds the occurrences of the layers that several models share. */

import type { Json } from "../shared/json.ts";
import { checkNesting } from "../shared/limits.ts";
import { LayerConfig } from "./layer_config.ts";

/** A layer, and the entries of the models that enclose it, innermost last. */
interface Occurrence {
  readonly layer: LayerConfig;
  readonly models: readonly Json[];
}

/** The nested and wrapped layers of `parent`, in the order in which Keras serializes them. */
function* walkLayers(
  parent: LayerConfig,
  outerModels: readonly Json[] = [],
  depth = 0,
): Generator<Occurrence> {
  checkNesting(depth, "models");
  const { layer: wrapped } = parent.config, models = wrapped ? outerModels : [...outerModels, parent.entry];
  for (const layer of wrapped ? [new LayerConfig(wrapped)] : parent.layers) {
    yield* walkLayers(layer, models, depth + 1);
    yield { layer, models };
  }
}

/** Equal for all occurrences of one layer. A name alone is unique only within one model. */
function computeLayerKey({ className, name, config, entry }: LayerConfig): string {
  return JSON.stringify(
    [className, name, config, entry.build_config],
    (key, value) => key === "shared_object_id" ? undefined : value,
  );
}

/**
 * The `shared_object_id` of each occurrence of a shared layer, by its entry. Keras may omit the id at the first
 * occurrence, so an earlier layer with the same key gets it. Any of several such layers gives the same totals.
 */
export function collectSharedIds(model: LayerConfig, majorVersion: number): Map<Json, number> {
  const occurrences = [...walkLayers(model)], sharedIds = new Map<Json, number>();
  const marked = occurrences.filter(({ layer }) => typeof layer.entry.shared_object_id === "number");
  const sharedNames = new Set(marked.map(({ layer }) => layer.name));
  const markedById = Map.groupBy(marked, ({ layer }) => layer.entry.shared_object_id);
  const unmarkedByKey = new Map<string, Json[]>();
  for (const { layer, models } of occurrences.filter(({ layer }) => sharedNames.has(layer.name))) {
    const id = layer.entry.shared_object_id, unmarked = unmarkedByKey.getOrInsert(computeLayerKey(layer), []);
    if (typeof id !== "number") {
      unmarked.push(layer.entry);
      continue;
    }
    sharedIds.set(layer.entry, id);
    const [first, second] = markedById.get(id)!;
    // Keras 2 copies a finished model's configuration, so it marks the original only if the next use is inside that model.
    const isOriginal = majorVersion < 3 && second?.models.includes(models.at(-1)!);
    const original = layer === first!.layer && !isOriginal ? unmarked.pop() : undefined;
    if (original) sharedIds.set(original, id);
  }
  return sharedIds;
}
