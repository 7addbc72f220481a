/** An explanation as text. */

import { type DimLocation, multiplyValues } from "../../analysis/provenance/dim_location.ts";
import { type Explanation, type Step, traceSteps } from "../../analysis/provenance/explain.ts";
import type { MismatchSource } from "../../analysis/provenance/mismatch.ts";
import { alignColumns, checkResult, formatList, quote } from "../../base/mod.ts";
import { formatDim } from "../../formula/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { formatNode, formatSymbolList, quoteIfNeeded } from "./fragments.ts";

export const INCOMPLETE_TRACE = "The tracing reached its limit, so early steps may be missing or mixed up.";

/** Where a step's size stands, or which node computes it. */
export function formatOrigin({ origin, kind, index, tensor, node, reason }: Step): string {
  const where = origin === "node" ? formatNode(node!) : `${kind} ${index} of the ${origin} ${quote(tensor)}`;
  return reason ? `${where}: ${quoteIfNeeded(reason)}` : where;
}

/**
 * What `explain` found, as lines of text.
 * @param explanation The result of `explain`.
 */
export function formatExplanation(explanation: Explanation): string {
  checkResult("formatExplanation", "explanation", explanation, "axes", "explain");
  const { tensor, axes, complete, lostAt, abbreviation } = explanation;
  if (!axes) {
    return `${quote(tensor)} has an unknown rank${
      lostAt ? `, from ${formatNode(lostAt)} on` : ", as given"
    }.`;
  }
  const lines = axes.flatMap(({ axis, size, steps }) => {
    const rows = steps.map((step, i): [string, string] => {
      const followsOn = step.from.length === 0 || step.from.length === 1 && step.from[0] === i - 1;
      const from = followsOn ? "" : `, from ${formatList(step.from.map((earlier) => steps[earlier]!.size))}`;
      return [step.size, formatOrigin(step) + from];
    });
    return rows.length === 1
      ? `axis ${axis} is ${size}, from ${rows[0]![1]}`
      : [`axis ${axis} is ${size}`, ...alignColumns(rows, "  ")];
  });
  const unknowns = new Map(
    axes.flatMap(({ steps }) => steps).filter(({ reason }) => reason).map((step) => [step.size, step]),
  );
  for (const { size, max, dataInputs = [] } of unknowns.values()) {
    const clauses = [
      ...dataInputs.length > 0
        ? [`may depend on the elements of ${formatSymbolList(dataInputs.map(quote))}`]
        : [],
      ...max === undefined ? [] : [`is at most ${max}`],
    ];
    if (clauses.length > 0) lines.push(`${size} ${clauses.join(", and ")}.`);
  }
  if (!complete) lines.push(INCOMPLETE_TRACE);
  const heading = abbreviation
    ? `${abbreviation} occurs in axis ${axes[0]!.axis} of ${quote(tensor)}`
    : `${quote(tensor)} is [${axes.map(({ size }) => size).join(", ")}]`;
  return [heading, ...lines].join("\n");
}

/** The lines that an error gives to one size; `explain` shows every step. */
const MAX_STEPS_SHOWN = 5;

function describeLocation(inference: Inference, location: DimLocation): string[] {
  const { steps } = traceSteps(inference, location), last = steps.reverse()[0]!;
  if (last.origin !== "node" && last.tensor === location.tensor.name) {
    return [`${last.size} is ${formatOrigin(last)}`];
  }
  const where = `${last.size} is ${location.kind} ${location.index} of ${quote(location.tensor.name)}, from`;
  if (steps.length === 1) return [`${where} ${formatOrigin(last)}`];
  const rows = steps.map((step) => [step.size, formatOrigin(step)] as const);
  const shown = rows.length > MAX_STEPS_SHOWN
    ? [...rows.slice(0, MAX_STEPS_SHOWN - 2), ["...", ""] as const, rows.at(-1)!]
    : rows;
  return [`${where}:`, ...alignColumns(shown, "  ")];
}

/** Lines that trace a mismatched dimension from a node's inputs back toward the graph's. */
export function formatMismatch(inference: Inference, source: MismatchSource): string[] {
  if ("location" in source) return describeLocation(inference, source.location);
  const { factors, isConstant, traced } = source, { kind, tensor } = factors[0]!;
  const owner = `${kind === "axis" ? "axes" : "elements"} of ${isConstant ? "the constant " : ""}${
    quote(tensor.name)
  }`;
  return [
    `${formatDim(multiplyValues(factors))} is the product of the ${owner}`,
    ...traced.flatMap((location) => describeLocation(inference, location)).map((line) => `  ${line}`),
  ];
}
