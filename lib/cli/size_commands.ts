/** The `valid`, `solve` and `explain` commands, and `--near`. */

import { InputError, quote } from "../base/mod.ts";
import {
  formatExplanation,
  formatNearestSizes,
  formatSolution,
  formatValidSizes,
  nearestSizes,
  validSizes,
} from "../report/messages/mod.ts";
import { explainInScope, qualifyName, resolveTargets, solve } from "../report/queries.ts";
import { type Command, formatDiagnostics, formatResult, type Outcome } from "./command.ts";
import { defineModelCommand, type Model } from "./load_model.ts";
import type { Request } from "./options.ts";
import { parseBindings, parseNameScope, parsePairs, splitList } from "./parse_values.ts";

export function findNearestSizes(request: Request, { bound }: Model): Outcome {
  const nearest = nearestSizes(bound, parseBindings("near", request.options.near));
  const isKnown = nearest.valid !== null && nearest.nearest !== null && nearest.unchecked.length === 0;
  return {
    output: formatResult(request, nearest, formatNearestSizes),
    messages: formatDiagnostics(bound, nearest.valid === true),
    status: isKnown && (nearest.valid || bound.errors.length === 0) ? 0 : 1,
  };
}

export const runValidCommand: Command = defineModelCommand((request, model) => {
  if (request.options.near.length > 0) return findNearestSizes(request, model);
  const sizes = validSizes(model.bound);
  const isUsable = sizes.status === "some";
  return {
    output: formatResult(request, sizes, formatValidSizes),
    messages: formatDiagnostics(model.bound, isUsable),
    status: isUsable ? 0 : 1,
  };
});

export const runSolveCommand: Command = defineModelCommand(async (request, { bound }) => {
  const { want, budget, for: symbols } = request.options, messages = formatDiagnostics(bound);
  if (want.length > 0 === budget.length > 0) {
    throw new InputError("give either --want or --budget", { context: "Cannot solve" });
  }
  if (budget.length > 0) return { messages, ...(await import("./budget.ts")).runBudgetQuery(request, bound) };
  const targets = resolveTargets(bound, parsePairs("want", want), parseNameScope(request));
  const solution = solve(bound, targets, { for: splitList(symbols) });
  const isSolved = solution.status === "some" || solution.status === "conditional";
  return {
    output: formatResult(request, solution, formatSolution),
    messages: formatDiagnostics(bound, isSolved),
    status: isSolved ? 0 : 1,
  };
});

export const runExplainCommand: Command = defineModelCommand((request, { bound }) => {
  const name = request.operands[1]!, names = request.format === "json" ? [name] : qualifyName(bound, name);
  const scope = parseNameScope(request);
  const sections = names.map((each) => {
    const text = formatResult(request, explainInScope(bound, each, scope), formatExplanation);
    return names.length > 1 ? `${quote(each)}: ${text}` : text;
  });
  return { output: sections.join("\n\n"), messages: formatDiagnostics(bound) };
});
