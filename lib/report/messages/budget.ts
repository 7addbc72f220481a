/** The answers of `solve --budget` in words. */

import type { Cost } from "../../analysis/cost/mod.ts";
import type { LargestSize } from "../../analysis/sizes/largest.ts";
import { quote } from "../../base/mod.ts";
import { formatAmount, formatBytes } from "../shared/amounts.ts";
import { formatRemainder } from "./fragments.ts";

const MAX_NAMED = 3;

export const QUANTITY_DESCRIPTIONS = {
  peak: "peak activation bytes, without weights",
  total: "weight bytes plus peak activation bytes",
  weights: "weight bytes",
  largest: "bytes of the largest activation",
  macs: "multiply-accumulates",
  flops: "FLOPs",
} as const;

export const describeGroup = (name: string): string => `bytes of the group ${quote(name)}`;

/** One `--budget`, as JSON shows it. */
export interface BudgetLimit {
  readonly name: string;
  readonly limit: number;
  readonly unit: "bytes" | "operations";
  readonly description: string;
}

/** The answer for one symbol, as JSON shows it. */
export type BudgetResult = LargestSize & Pick<Cost, "unsized" | "undecided"> & {
  readonly symbol: string;
  readonly budgets: readonly BudgetLimit[];
  /** The ops whose multiply-accumulates are missing from a limit on them. */
  readonly uncounted: readonly string[];
};

function formatLimit({ name, description, limit, unit }: BudgetLimit): string {
  const amount = (unit === "bytes" ? formatBytes : formatAmount)(BigInt(limit));
  return `The limit of ${amount} is on the ${description}${name === "peak" ? "; total= includes them" : ""}.`;
}

function formatAnswer({ symbol, status, size, unbounded, estimate }: BudgetResult): string {
  if (unbounded) return `Every ${symbol} fits.`;
  if (status === "exact") {
    return size === null
      ? `No ${symbol} fits.`
      : size === 0
      ? `Only ${symbol} = 0 fits.`
      : `${symbol} <= ${size}`;
  }
  if (status === "lower-bound") return `${symbol} = ${size} fits, and a larger size may too.`;
  const unknown = `The largest ${symbol} that fits is unknown`;
  if (status === "upper-bound") return `${unknown}: it is at most ${estimate}.`;
  return estimate === null ? `${unknown}.` : `${unknown}; an estimate is ${estimate}.`;
}

export function formatBudgetResults(
  results: readonly BudgetResult[],
  freeSymbols: readonly string[],
): string {
  type NameField = "unsized" | "uncounted" | "undecided" | "unchecked" | "maximized";
  function formatNames(label: string, field: NameField): string[] {
    const names = [...new Set(results.flatMap((result) => result[field]))].map(quote);
    const more = formatRemainder(names.slice(MAX_NAMED));
    return names.length === 0 ? [] : [`${label}: ${names.slice(0, MAX_NAMED).join(", ")}${more}.`];
  }
  const others = freeSymbols.filter((name) => name !== results[0]!.symbol);
  const causes = [
    ...formatNames("Not counted, being of unknown size", "unsized"),
    ...formatNames("Ops that are not counted", "uncounted"),
    ...formatNames("Unchecked nodes", "unchecked"),
    ...formatNames(
      "Taken at their greatest, for lack of a formula (--bind sets them)",
      "maximized",
    ),
  ];
  const isUnexplained = causes.length === 0 && results.some(({ complete }) => !complete);
  return [
    ...results.map(formatAnswer),
    ...causes,
    ...isUnexplained ? ["The amount has no exact formula there, or the search reached its limit."] : [],
    ...formatNames("The costliest branch is counted for", "undecided"),
    ...results.length > 1
      ? ["Each takes the other sizes at their minimum; tie them with --assume, or fix them with --bind."]
      : others.length > 0
      ? [`This takes ${others.join(", ")} as small as the model and --assume allow; fix them with --bind.`]
      : [],
    ...results[0]!.budgets.map(formatLimit),
  ].join("\n");
}
