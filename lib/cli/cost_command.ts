/** The `cost` command. */

import { cost } from "../analysis/cost/mod.ts";
import { renderCost } from "../report/cost/render_cost.ts";
import { filterCost } from "../report/filter_json.ts";
import type { TableFormat } from "../report/shared/options.ts";
import { type Command, formatDiagnostics } from "./command.ts";
import { defineModelCommand } from "./load_model.ts";
import { parsePairs, parseRenames } from "./parse_values.ts";

export const runCostCommand: Command = defineModelCommand((request, { inference, bound, bindings }) => {
  const { format, options } = request, groups = parsePairs("group", options.group);
  const counted = cost(bound, { groups }), messages = formatDiagnostics(inference);
  const output = format === "json"
    ? JSON.stringify(filterCost(counted, options.filter))
    : renderCost(inference, {
      format: format as TableFormat,
      groups,
      all: options.all.length > 0,
      filter: options.filter,
      rename: parseRenames(request),
      rules: options.rule,
      example: bindings,
    });
  const isIncomplete = Object.values(counted.accuracy).some((x) => x === "lower-bound" || x === "unknown");
  return isIncomplete
    ? { output, messages, status: 1, isInexact: bound.errors.length === 0 }
    : { output, messages };
});
