/** `--filter` for the JSON reports. It selects what the tables select, and keeps every other field. */

import type { Cost } from "../analysis/cost/mod.ts";
import type { Inference, Report } from "../infer/mod.ts";
import { createLayerFilter } from "./cost/render_cost.ts";
import { resolveRenaming } from "./shared/names.ts";
import { Rows } from "./view/rows.ts";
import { findAbbreviation } from "./view/view.ts";

/** The JSON report with only the tensors that match one of `patterns`. Throws if none does. */
export function filterReport(inference: Inference, patterns: readonly string[]): Report {
  const report = inference.toJSON();
  const rows = new Rows(inference, resolveRenaming("render", inference))
    .createTensorRows(patterns, (name) => findAbbreviation(inference, name));
  return { ...report, tensors: Object.fromEntries(rows.map(({ name }) => [name, report.tensors[name]!])) };
}

/** `cost` with only the layers and receptive fields that match one of `patterns`. Throws if none does. */
export function filterCost(cost: Cost, patterns: readonly string[]): Cost {
  const matches = createLayerFilter(cost, patterns),
    isSelected = ({ name }: { name: string }): boolean => matches(name);
  return {
    ...cost,
    layers: cost.layers.filter(isSelected),
    receptiveFields: cost.receptiveFields.filter(isSelected),
  };
}
