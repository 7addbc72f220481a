/** The results of `checkContract` and `diffModels` as text. */

import type { ContractResult, Violation } from "../../analysis/contracts/check.ts";
import type { Difference, ModelDiff, TensorPair, Witness } from "../../analysis/contracts/diff.ts";
import type { ReportedDims } from "../../analysis/contracts/model_view.ts";
import type { CoveredSizes } from "../../analysis/contracts/size_domain.ts";
import type { ProofGap } from "../../analysis/contracts/verify.ts";
import { checkResult, quote } from "../../base/mod.ts";
import { dim, formatDim } from "../../formula/mod.ts";
import { describeBindings } from "../../infer/mod.ts";
import type { SizeRange } from "../../solver/mod.ts";
import {
  describeCause,
  formatNode,
  formatSection,
  formatSizes,
  indent,
  MAX_NOTES,
  quoteIfNeeded,
} from "./fragments.ts";

const formatSize = (size: ReportedDims[number]): string =>
  typeof size === "string" ? formatDim(dim(size)) : `${size ?? "?"}`;
const formatDims = (dims: ReportedDims | null): string => formatSizes(dims && dims.map(formatSize));

/** A range in the syntax of `--range`, where that can express it. */
function formatRange({ min, max, modulus, residues }: SizeRange): string {
  if (min === max) return `${min}`;
  const bounds = `${min}..${max ?? ""}`;
  if (modulus === 1) return bounds;
  return residues.length === 1
    ? `${bounds}:${modulus}`
    : `${bounds} (${residues.join(" or ")} mod ${modulus})`;
}

/** ` for N >= 1, T = 1..512`; empty if there is no symbol. */
function formatCoveredSizes({ ranges, relations }: CoveredSizes, bound = ""): string {
  const sizes = Object.entries(ranges).map(([name, parts]) =>
    parts.length === 1 && parts[0]!.max === null && parts[0]!.modulus === 1
      ? `${name} >= ${parts[0]!.min}`
      : `${name} = ${parts.map(formatRange).join(" or ")}`
  );
  const all = [bound, ...sizes, ...relations].filter(Boolean);
  return all.length > 0 ? ` for ${all.join(", ")}` : "";
}

function describeViolation(violation: Violation): string {
  const node = "node" in violation && violation.node ? formatNode(violation.node) : "";
  const producer = node && `, the output of ${node},`;
  switch (violation.kind) {
    case "node": {
      const { formula } = violation, reason = quoteIfNeeded(violation.reason);
      return !node ? reason : formula ? `${node} needs ${formula}: ${reason}` : `${node} fails: ${reason}`;
    }
    case "declared-range":
      return `the file declares ${violation.symbol} = ${violation.min}..${violation.max ?? ""}`;
    case "input":
      return `axis ${violation.axis} of input ${quote(violation.input)} is declared as ${
        formatSize(violation.expected)
      }`;
    case "shape": {
      const { tensor, expected, actual } = violation;
      return `${quote(tensor)}${producer} has another shape: expected ${formatDims(expected)}, got ${
        formatDims(actual)
      }`;
    }
    case "symbolic": {
      const { tensor, shape, symbol, reason } = violation;
      const cause = !symbol
        ? "its rank is not fixed"
        : reason
        ? `${symbol}: ${quoteIfNeeded(reason)}`
        : node
        ? `${symbol} varies`
        : `bind ${symbol}, or give it a range`;
      return `${quote(tensor)}${producer} is not static: ${shape ? `${formatDims(shape)}; ` : ""}${cause}`;
    }
  }
}

function describeGap({ cause, node, formula, tensor }: ProofGap): string {
  const prefix = node ? `${formatNode(node)}: ` : "";
  switch (cause) {
    case "unknown-shape":
      return `${prefix}the input sizes do not decide the shape of ${quote(tensor!)}`;
    case "unknown-dtype":
      return `the element type of ${quote(tensor!)} is unknown`;
    case "unmatched-symbol":
      return "a symbol does not follow from the axes of the common inputs, so sizes were not compared";
    case "never-runs":
      return "both models have shape errors";
    case "work-limit":
      return `${prefix}${formula} was not decided within the work limit; give each symbol a narrower range`;
    case "assumption":
      return `${prefix}the formulas are exact only where ${formula}; give each symbol a range within that`;
    default:
      return prefix + describeCause({ cause, formula });
  }
}

const formatGaps = (heading: string, gaps: readonly ProofGap[]): string[] =>
  formatSection(
    heading,
    gaps.map((gap) => (gap.model ? `In ${gap.model.toUpperCase()}, ` : "") + describeGap(gap)),
    MAX_NOTES,
  );

/**
 * What `checkContract` found, as lines of text.
 * @param result The result of `checkContract`.
 */
export function formatContractResult(result: ContractResult): string {
  checkResult("formatContractResult", "result", result, "expect", "checkContract");
  const { status, bindings, counterexample, violation, gaps } = result;
  const sizes = formatCoveredSizes(result.sizes, describeBindings(bindings));
  if (status === "unknown") return formatGaps(`Not proved${sizes}:`, gaps).join("\n");
  if (violation) {
    const point = describeBindings({ ...bindings, ...counterexample });
    const isSmallest = gaps.length === 0 && Object.keys(counterexample!).length > 0;
    return [
      `Violated${point && ` at ${point}`}${isSmallest ? ", the smallest counterexample" : ""}:`,
      indent(describeViolation(violation)),
      ...formatGaps("Smaller sizes may fail too:", gaps),
    ].join("\n");
  }
  const shapes = Object.entries(result.expect).map(([tensor, dims]) =>
    `${quote(tensor)} is ${formatDims(dims)}`
  );
  const statements = ["the model runs", ...shapes, ...result.static ? ["every shape is static"] : []];
  return formatSection(`Proved${sizes}:`, statements).join("\n");
}

const formatTensorPair = ({ role, names }: TensorPair): string =>
  `${role} ${[...new Set(names)].flatMap((name) => name === null ? [] : quote(name)).join(" / ")}`;

/** How many inputs of a witness are written out. A decoder has dozens. */
const MAX_INPUTS = 3;

function formatWitness({ bindings, inputs }: Witness): string {
  const shapes = Object.entries(inputs).map(([name, dims]) => `${quoteIfNeeded(name)} = ${formatDims(dims)}`);
  return shapes.length > MAX_INPUTS && describeBindings(bindings) || shapes.join(", ") || "no input";
}

function describeDifference(difference: Difference): string[] {
  if (difference.kind === "sizes") {
    const [accepting, refusing] = difference.acceptedBy === "a" ? "AB" : "BA";
    return [
      `only ${accepting} accepts ${formatWitness(difference.witness)}`,
      indent(`in ${refusing}, ${describeViolation(difference.refusal)}`),
    ];
  }
  const subject = formatTensorPair(difference);
  const formatBoth = ([a, b]: readonly string[]): string => `${a} in A, ${b} in B`;
  switch (difference.kind) {
    case "missing":
      return [`${subject} is only in ${difference.names[0] === null ? "B" : "A"}`];
    case "name":
      return [`an ${difference.role} is named ${formatBoth(difference.names.map((name) => quote(name!)))}`];
    case "order":
      return [`${subject} has index ${formatBoth(difference.indices.map(String))}`];
    case "dtype":
      return [`${subject} is ${formatBoth(difference.dtypes)}`];
    case "rank":
      return [`${subject} is ${formatBoth(difference.shapes.map(formatDims))}`];
    case "shape": {
      const formulas = formatBoth(difference.formulas.map(formatDims)),
        shapes = formatBoth(difference.shapes.map(formatDims));
      return [
        `${subject} is ${formulas}`,
        ...formulas === shapes ? [] : [indent(`at ${formatWitness(difference.witness)}: ${shapes}`)],
      ];
    }
  }
}

/**
 * What `diffModels` found, as lines of text. The first model is A, and the second B.
 * @param diff The result of `diffModels`.
 */
export function formatModelDiff(diff: ModelDiff): string {
  checkResult("formatModelDiff", "diff", diff, "differences", "diffModels");
  const { status, sizes, tensors, differences, gaps } = diff,
    covered = sizes ? formatCoveredSizes(sizes) : "";
  const renamed = differences.some(({ kind }) => kind === "name")
    ? []
    : tensors.filter(({ names: [a, b] }) => a !== null && b !== null && a !== b);
  return [
    ...status === "equivalent"
      ? [`Equivalent${covered}:`, indent("the same inputs, outputs, element types, shapes and valid sizes")]
      : [],
    ...formatSection("Different:", differences.flatMap(describeDifference)),
    ...formatGaps(
      status === "unknown"
        ? `No difference was found, but equivalence is not proved${covered}:`
        : "Not decided:",
      gaps,
    ),
    ...formatSection(
      "Paired although the names differ (A / B):",
      renamed.map(formatTensorPair),
      MAX_NOTES,
    ),
  ].join("\n");
}
