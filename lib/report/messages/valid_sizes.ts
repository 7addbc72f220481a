/** `validSizes`, and its result as text. */

import { toNodeReference } from "../../analysis/shared/node_reference.ts";
import type { MinimizedConstraint, SizeConstraint } from "../../analysis/sizes/minimize_constraints.ts";
import {
  analyzeSizes,
  computeSymbolSizes,
  type SizeAnalysis,
  type ValidSizes,
} from "../../analysis/sizes/valid_sizes.ts";
import type { HardcodedConstant } from "../../analysis/static_export/findings.ts";
import { alignColumns, checkResult } from "../../base/mod.ts";
import { getConditionSymbols, printCondition } from "../../dim/mod.ts";
import { formatCondition, formatDim } from "../../formula/mod.ts";
import { checkInference, describeBindings, type Inference } from "../../infer/mod.ts";
import {
  renameInFormula,
  renameInShapes,
  type RenameSymbol,
  toConstraintReports,
} from "./constraint_text.ts";
import {
  formatConstraints,
  formatEmptyExample,
  formatNode,
  formatSection,
  formatSymbolList,
  formatUnchecked,
  indent,
  MAX_NOTES,
  NOT_FOUND,
  NOT_REDUCED,
  quoteIfNeeded,
} from "./fragments.ts";
import { describeStaticInputs, formatHardcodedOutput, formatOverriddenAxes } from "./static_export.ts";

/** The symbols that are unconstrained, and those that may be 0. */
function formatRest(valid: ValidSizes): string[] {
  const { rules, symbols, assumptions, freed, status } = valid;
  const ruled = new Set(rules.flatMap((rule) => rule.symbols));
  const given = new Set(assumptions.flatMap((premise) => premise.node ? [] : premise.symbols));
  const names = Object.keys(symbols).filter((name) => !freed?.held.includes(name));
  const { unlimited = [], assumed = [], positive = [], any = [] } = Object.groupBy(names, (name) => {
    if (ruled.has(name)) return "ruled";
    if (status !== "some") return "unlimited";
    return given.has(name) ? "assumed" : symbols[name]!.zero === "works" ? "any" : "positive";
  });
  const { works: zero = [], special = [], unchecked = [] } = Object.groupBy(
    new Set(names).difference(new Set(any)),
    (name) => symbols[name]!.zero,
  );
  const describeGroup = (
    some: readonly string[],
    sentence: (subject: string) => string,
    word?: string,
  ): string[] => some.length > 0 ? [sentence(formatSymbolList(some, word))] : [];
  return [
    ...describeGroup(unlimited, (s) => `No limit was found for ${s}.`),
    ...describeGroup(assumed, (s) => `${s} may be any size that the assumptions allow.`),
    ...describeGroup(positive, (s) => `${s} may be any size from 1 up.`),
    ...describeGroup(any, (s) => `${s} may ${any.length > 1 ? "each " : ""}be any size, even 0.`),
    ...describeGroup(valid.needsEmptyAxis ? [] : zero, (s) => `${s} may be 0.`, "or"),
    ...describeGroup(
      special,
      (s) => `${s} may be 0, where the formulas may not hold; bind it to see the shapes.`,
      "or",
    ),
    ...describeGroup(valid.unchecked.length > 0 ? [] : unchecked, (s) => `0 was not tried for ${s}.`),
  ];
}

/** That no size works. It names the symbols, since other sizes may well work for the axes that were given numbers. */
export function describeInfeasibility({ symbols, assumptions }: ValidSizes): string {
  const names = Object.keys(symbols), isAssuming = assumptions.some(({ node }) => !node);
  return names.length === 0
    ? "The model cannot run on these inputs"
    : `No size of ${formatSymbolList(names, "or")} works with these inputs${
      isAssuming ? " and assumptions" : ""
    }`;
}

function formatChoices(valid: ValidSizes): string[] {
  const { status, fixed, rules, symbols, bindings, conflict, needsEmptyAxis } = valid;
  if (status === "none") {
    return [
      describeInfeasibility(valid) + (conflict.length > 1 ? ". These conflict:" : ":"),
      ...formatConstraints(conflict).map(indent),
      ...formatEmptyExample(valid.emptyExample),
    ];
  }
  const isChecked = valid.unchecked.length === 0;
  if (fixed) {
    const lines = describeStaticInputs("The model's sizes are fixed", fixed);
    return [
      ...lines.length > 0 ? lines : ["The model has no sizes to choose."],
      ...isChecked ? [] : ["Whether it runs is unknown."],
    ];
  }
  const given = describeBindings(bindings) || (Object.keys(symbols).length === 0 ? "the given sizes" : "");
  const verdict = isChecked
    ? given && `Valid at ${given}.`
    : Object.keys(symbols).length === 0
    ? `Whether the model runs at ${given} is unknown: no checked node refuses that.`
    : `Which sizes work${given && ` at ${given}`} is unknown${
      rules.length > 0 ? ". The checked nodes need:" : "."
    }`;
  return [
    ...needsEmptyAxis ? ["The model runs only with an empty input axis."] : [],
    ...verdict ? [verdict] : [],
    ...formatConstraints(rules),
    ...formatRest(valid),
    ...status === "unknown" && isChecked ? [NOT_FOUND] : [],
  ];
}

const formatDeclaredRanges = ({ declaredRanges = {} }: ValidSizes): string[] =>
  Object.entries(declaredRanges).flatMap(([symbol, ranges]) =>
    ranges.map(({ min, max }) =>
      max === null ? `${symbol} >= ${min}` : `${min > 0 ? `${min} <= ` : ""}${symbol} <= ${max}`
    )
  );

/**
 * What `validSizes` found, as lines of text with no heading.
 * @param valid The result of `validSizes`.
 */
export function formatValidSizes(valid: ValidSizes): string {
  checkResult("formatValidSizes", "valid", valid, "rules", "validSizes");
  const { status, reduced, limits, assumptions, open, uncheckedOps, freed } = valid;
  const values = limits.map(({ text, node }) => [text, formatNode(node)] as const);
  const assumed = assumptions.flatMap(({ text, node }) => node ? [] : text);
  const exact = assumptions.flatMap(({ text, node }) => node ? [[text, formatNode(node)] as const] : []);
  const notes = status === "none" ? [] : [
    ...formatSection("The inputs' values must be in range:", alignColumns(values)),
    ...formatSection("Sizes that have no formula must also meet:", formatConstraints(open), MAX_NOTES),
    ...formatSection("The formulas are exact where:", alignColumns(exact), MAX_NOTES),
    // The other two causes have lines of their own.
    ...formatUnchecked(
      valid.unchecked.filter(({ cause }) => cause !== "unsupported-op" && cause !== "unknown-dimension"),
    ),
  ];
  return [
    ...formatChoices(valid),
    ...reduced ? [] : [NOT_REDUCED],
    ...freed ? formatOverriddenAxes(freed) : [],
    ...valid.hardcodedOutputs.flatMap(formatHardcodedOutput),
    ...notes,
    ...formatSection(
      "The export declares these ranges, apart from what the model needs:",
      formatDeclaredRanges(valid),
    ),
    ...formatSection("This assumes:", assumed),
    ...uncheckedOps.length > 0
      ? [`Not checked (unsupported ops): ${formatSymbolList(uncheckedOps.map(quoteIfNeeded))}.`]
      : [],
  ].join("\n");
}

/** `analysis`, the result of `analyzeSizes`, with its text, under the display names of symbols and tensors. */
export function describeSizes(
  inference: Inference,
  analysis: SizeAnalysis,
  rename: RenameSymbol = String,
  renameTensor: (name: string) => string = String,
): ValidSizes {
  const { fixed, freed, emptyExample, declaredRanges } = analysis;
  const renameKeys = <T>(record: Readonly<Record<string, T>>, renameKey = rename): Record<string, T> =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [renameKey(key), value]));
  const renameSize = <T>(size: T): T | string =>
    typeof size === "string" ? renameInFormula(size, rename) : size;
  const renameConstant = (each: HardcodedConstant): HardcodedConstant => ({
    ...each,
    symbols: each.symbols.map(rename),
  });
  const symbols = new Set(inference.symbols.map(({ name }) => name));
  const toReports = (constraints: readonly MinimizedConstraint[]): SizeConstraint[] =>
    toConstraintReports(constraints, rename, (reason) => renameInShapes(reason, symbols, rename));
  return {
    ...analysis,
    emptyExample: emptyExample && renameKeys(emptyExample),
    fixed: fixed && renameKeys(fixed, renameTensor),
    bindings: renameKeys(analysis.bindings),
    rules: toReports(analysis.rules),
    symbols: renameKeys(computeSymbolSizes(inference)),
    conflict: toReports(analysis.conflict),
    open: toReports(analysis.open),
    unchecked: analysis.unchecked.map((each) =>
      each.formula ? { ...each, formula: renameSize(each.formula) } : each
    ),
    limits: analysis.limits.map(({ input, min, max, node }) => {
      const [low, high] = [min, max.add(1)].map((bound) => formatDim(bound, { rename }));
      const text = `${low} <= ${quoteIfNeeded(renameTensor(input))} < ${high}`;
      return { input, min: min.toJSON(), max: max.toJSON(), text, node: toNodeReference(node) };
    }),
    assumptions: analysis.assumptions.map(({ condition, node }) => ({
      formula: printCondition(condition),
      text: formatCondition(condition, { rename }),
      symbols: getConditionSymbols(condition).map(rename),
      ...node && { node: toNodeReference(node) },
    })),
    hardcodedOutputs: analysis.hardcodedOutputs.map((each) => ({
      ...each,
      output: renameTensor(each.output),
      declared: each.declared.map(renameSize),
      actual: each.actual.map(renameSize),
    })),
    freed: freed && {
      ...freed,
      free: freed.free.map(rename),
      held: freed.held.map(rename),
      constants: freed.constants.map(renameConstant),
      suspected: freed.suspected.map(renameConstant),
    },
    ...declaredRanges && { declaredRanges: renameKeys(declaredRanges) },
  };
}

/**
 * Reduces an inference's constraints to a few, each with the nodes that require it.
 * @param inference The result of `infer`, bound or not.
 */
export function validSizes(inference: Inference): ValidSizes {
  checkInference("validSizes", inference);
  return describeSizes(inference, analyzeSizes(inference));
}
