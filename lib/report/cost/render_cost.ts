/** Renders a model's cost as tables. */

import {
  type Accuracy,
  type Bytes,
  type Cost,
  cost,
  type CostOptions,
  pruneCandidates,
  type ReceptiveField,
} from "../../analysis/cost/mod.ts";
import { getValidConditions, simplifiedSizes } from "../../analysis/mod.ts";
import { combineAccuracy } from "../../analysis/shared/accuracy.ts";
import { checkOptions, InputError, quote } from "../../base/mod.ts";
import type { Dim } from "../../dim/mod.ts";
import type { FormatOptions } from "../../formula/mod.ts";
import { checkInference, type Inference } from "../../infer/mod.ts";
import {
  type Block,
  type Cell,
  type Column,
  createCode,
  createList,
  createSection,
  createTable,
  type Formula,
  joinCells,
} from "../shared/blocks.ts";
import { createNameFilter, resolveRenaming, toStringList } from "../shared/names.ts";
import { createFormula, createWhereClause, Notation } from "../shared/notation.ts";
import { writeBlocks } from "../writers/write_blocks.ts";
import type { RenderOptions, TableFormat } from "../shared/options.ts";
import { formatAmount, formatBytes, formatGrouped } from "../shared/amounts.ts";
import { describeCaveats, describeSymbols } from "./notes.ts";

/** Options of `renderCost`. */
export interface RenderCostOptions
  extends CostOptions, Pick<RenderOptions, "rename" | "example">, Pick<FormatOptions, "rules"> {
  /** `"text"` by default. */
  readonly format?: TableFormat;
  /** Shows each layer on its own, each receptive field, and each candidate for the peak. */
  readonly all?: boolean;
  /** Shows only the layers whose names contain one of these patterns. `*` is a wildcard. */
  readonly filter?: string | readonly string[];
}

type Rename = (name: string) => string;

/** A cost whose totals are those of the worst case. */
type ShownCost = Omit<Cost, "groups"> & {
  readonly groups: readonly (Cost["groups"][number] & { isUpperBound?: boolean })[];
};

/** Replaces each total that has a bounded data-dependent dimension with its upper bound. */
function selectWorstCase(exact: Cost): ShownCost {
  const { worstCase, accuracy } = exact;
  if (!worstCase) return exact;
  const { maximized, ...totals } = worstCase;
  const lowerAccuracy = (figure: keyof Cost["accuracy"], isChanged: boolean): Accuracy =>
    isChanged ? combineAccuracy(accuracy[figure], "upper-bound") : accuracy[figure];
  const hasBoundedBytes =
    exact.peak.some(({ bytes }) => bytes.symbols.some((name) => maximized.includes(name))) ||
    exact.largest.some(({ bytes }) => !totals.largest.some((x) => x.bytes.structurallyEquals(bytes)));
  return {
    ...exact,
    ...totals,
    groups: totals.groups.map((group, i) => ({
      ...group,
      isUpperBound: !group.bytes.structurallyEquals(exact.groups[i]!.bytes),
    })),
    accuracy: {
      ...accuracy,
      macs: lowerAccuracy("macs", !totals.macs.structurallyEquals(exact.macs)),
      bytes: lowerAccuracy("bytes", hasBoundedBytes),
      total: lowerAccuracy("total", hasBoundedBytes),
    },
  };
}

/** The data and formatters that the tables share. */
interface CostView {
  readonly symbolic: ShownCost;
  /** The cost recomputed at the example's bindings, so it is correct even where an assumption fails. */
  readonly example: Cost | undefined;
  readonly exampleTitle: string;
  /** Formats a constant with `style`, and any other dimension as a formula. */
  readonly formatCell: (size: Dim | undefined, style?: (n: bigint) => string) => Cell;
  /** Formats a dimension as a formula, even if it is constant. */
  readonly toFormula: (size: Dim) => Formula;
  readonly renameTensor: Rename;
}

/** A maximum of more candidates than this is not written out among the totals. */
const MAX_INLINE_CANDIDATES = 6;
/** More than this many are neither simplified nor listed by default. */
const MAX_LISTED_CANDIDATES = 32;

const QUALIFIERS: Record<Accuracy, string> = {
  "exact": "",
  "worst-case": ", at most",
  "upper-bound": ", at most",
  "lower-bound": ", at least",
  "unknown": ", estimated",
};

/** A total is a long sum in brackets, and TeX breaks no line between `\left` and `\right`. */
const allowLineBreaks = ({ text, latex }: Formula): Formula =>
  createFormula(
    text,
    (unicode) => latex(unicode).replaceAll("\\left(", "\\bigl(").replaceAll("\\right)", "\\bigr)"),
  );

const formatExtents = ({ formatCell }: CostView, sizes: readonly Dim[] = []): Cell =>
  joinCells(sizes.map((x) => formatCell(x, String)), " × ");

/** The maximum of `candidates`, as one formula. */
function formatMaximum({ formatCell, toFormula }: CostView, candidates: readonly Bytes[]): Cell {
  if (candidates.length < 2) return formatCell(candidates[0]?.bytes, formatBytes);
  if (candidates.length > MAX_INLINE_CANDIDATES) {
    const location = candidates.length > MAX_LISTED_CANDIDATES ? ", which --all lists" : " below";
    return `the largest of ${candidates.length} formulas${location}`;
  }
  const parts = candidates.map((candidate) => toFormula(candidate.bytes));
  return createFormula(
    () => `max(${parts.map((part) => part.text()).join(", ")})`,
    (unicode) => `\\max\\bigl(${parts.map((part) => part.latex(unicode)).join(",\\ ")}\\bigr)`,
  );
}

/** The widest receptive field, which is only a lower bound if that of some node is unknown. */
function formatReceptiveField(view: CostView, { receptiveFields, unknownReceptiveFields }: Cost): Cell {
  const widest = findWidestField(receptiveFields);
  if (unknownReceptiveFields.length === 0) return formatExtents(view, widest?.field);
  const isInformative = widest?.field.some((size) => size.value !== 1);
  return isInformative ? ["at least ", formatExtents(view, widest!.field)] : "unknown";
}

const findWidestField = (fields: readonly ReceptiveField[]): ReceptiveField | undefined =>
  fields.reduce<ReceptiveField | undefined>(
    (widest, next) => widest?.field.every((x, i) => x.is(">", next.field[i] ?? 0)) ? widest : next,
    undefined,
  );

function createTotalsTable(view: CostView): Block {
  const { symbolic, example, formatCell, renameTensor } = view;
  // Either the symbolic cost or the example's may be the less accurate one.
  const qualifyTitle = (title: string, figure: keyof Cost["accuracy"]): string =>
    title + QUALIFIERS[combineAccuracy(symbolic.accuracy[figure], example?.accuracy[figure] ?? "exact")];
  const createBytesRow = (title: string, part: "peak" | "largest"): Cell[] | undefined => {
    const [preposition, rename] = part === "largest" ? ["in", renameTensor] : ["at", String];
    const candidates = symbolic[part], examples = example?.[part] ?? [];
    if (candidates.length === 0) return undefined;
    const isResolved = candidates.length > 1 && examples.length === 1;
    const named = isResolved ? examples : candidates, label = qualifyTitle(title, "bytes");
    const names = joinCells([...new Set(named.map(({ name }) => rename(name)))].map(createCode), " or ");
    const prefix = `${isResolved ? "; here" : ","} ${preposition} `;
    const location = named.length <= MAX_INLINE_CANDIDATES && [prefix, names];
    return [label, formatMaximum(view, examples), [formatMaximum(view, candidates), location]];
  };
  const createAmountRow = (title: string, key: "parameters" | "macs" | "flops" | "weightBytes"): Cell[] => {
    const label = qualifyTitle(title, key === "flops" ? "macs" : key),
      style = key === "weightBytes" ? formatBytes : formatAmount;
    return [label, formatCell(example?.[key], style), formatCell(symbolic[key], style)];
  };
  const field = findWidestField(symbolic.receptiveFields), [unknownField] = symbolic.unknownReceptiveFields;
  const fieldLocation = unknownField === undefined
    ? field && [", at ", createCode(field.name)]
    : ["; not known at ", createCode(unknownField)];

  // As a formula, the sum would only repeat two rows.
  const { total, weightBytes } = example ?? symbolic;
  const isTotalKnown = weightBytes.value !== 0 && total.length === 1 && total[0]!.bytes.isConstant;
  const rows = [
    createAmountRow("Parameters", "parameters"),
    createAmountRow("Multiply-accumulates", "macs"),
    createAmountRow("FLOPs", "flops"),
    createAmountRow("Weight bytes", "weightBytes"),
    createBytesRow("Peak activation bytes", "peak"),
    isTotalKnown && [
      qualifyTitle("Weights and peak", "total"),
      formatMaximum(view, example?.total ?? []),
      symbolic.total.every(({ bytes }) => bytes.isConstant)
        ? formatMaximum(view, symbolic.total)
        : "their sum",
    ],
    createBytesRow("Largest tensor's bytes", "largest"),
    ...symbolic.groups.map(({ name, bytes, tensors, isUpperBound }, i) => [
      ["Bytes of ", createCode(name), isUpperBound && QUALIFIERS["upper-bound"]],
      formatCell(example?.groups[i]?.bytes, formatBytes),
      [formatCell(bytes, formatBytes), `, in ${tensors} tensor${tensors > 1 ? "s" : ""}`],
    ]),
    fieldLocation && [
      "Receptive field",
      example && formatReceptiveField(view, example),
      [formatReceptiveField(view, symbolic), fieldLocation],
    ],
  ];
  return createTable(["Total", view.exampleTitle, "Formula"], rows.filter((row) => Array.isArray(row)));
}

const alignRight = (title: string): Column => ({ title, align: "right" });

function createLayerTable(
  { symbolic, example, exampleTitle, formatCell }: CostView,
  isShown: (name: string) => boolean,
  shouldMerge: boolean,
): Block {
  const examples = new Map(example?.layers.map((layer) => [layer.name, layer]));
  const layerGroups = Map.groupBy(
    symbolic.layers.filter(({ name }) => isShown(name)),
    ({ name, op, parameters, macs }, i) =>
      shouldMerge ? [name.replace(/_?\d+/g, ""), op, parameters, macs].join() : i,
  );
  const formatNonZero = (size?: Dim): Cell => size?.value !== 0 && formatCell(size, formatGrouped);
  const rows = [...layerGroups.values()].map((layers) => {
    const { name, op, parameters, macs } = layers[0]!, count = layers.length > 1 ? `× ${layers.length}` : "";
    return [createCode(name), op, count, ...[parameters, macs, examples.get(name)?.macs].map(formatNonZero)];
  });
  const counts = ["Count", "Parameters"].map(alignRight);
  return createTable(["Layer", "Op", ...counts, "Multiply-accumulates", alignRight(exampleTitle)], rows);
}

/** The candidates of each maximum that has from `minCount` to `maxCount` of them. */
function listCandidates(view: CostView, minCount: number, maxCount: number): Block[] {
  const createCandidateSection = (title: string, all: readonly Bytes[], rename: Rename): Block[] => {
    if (all.length < minCount || all.length > maxCount) return [];
    const rows = all.map((x) => [createCode(rename(x.name)), view.formatCell(x.bytes, formatBytes)]);
    return createSection(title, createTable(["At", "Bytes"], rows));
  };
  return [
    ...createCandidateSection("The peak is the largest of", view.symbolic.peak, String),
    ...createCandidateSection("The largest tensor is one of", view.symbolic.largest, view.renameTensor),
  ];
}

function listReceptiveFields(view: CostView, isShown: (name: string) => boolean): Block {
  const { receptiveFields, unknownReceptiveFields } = view.symbolic;
  return createTable(["Layer", "Receptive field", "Stride"], [
    ...receptiveFields.filter(({ name }) => isShown(name))
      .map((x) => [createCode(x.name), formatExtents(view, x.field), formatExtents(view, x.stride)]),
    ...unknownReceptiveFields.filter(isShown).map((name) => [createCode(name), "unknown", "unknown"]),
  ]);
}

/**
 * Renders the totals of `cost`, its layers with repeats merged, and what is not counted.
 * @param inference The result of `infer`.
 * @param options The format, which layers to show, and the options of `cost`.
 */
export function renderCost(inference: Inference, options: RenderCostOptions = {}): string {
  checkInference("renderCost", inference);
  checkOptions("renderCost", options, ["format", "all", "filter", "rename", "rules", "example", "groups"]);
  const { format = "text", all = false, groups } = options,
    filter = toStringList("renderCost", "filter", options.filter);
  const renaming = resolveRenaming("renderCost", inference, options.rename),
    bound = options.example && inference.bind(options.example);
  const symbolic = selectWorstCase(cost(inference, { groups })), isFiltered = filter.length > 0;
  const isShown = createLayerFilter(symbolic, filter);

  const simplified = simplifiedSizes(inference),
    notation = new Notation({ simplified, rename: renaming.symbols, rules: options.rules });
  const shown: Dim[] = [];
  const toFormula = (size: Dim): Formula => {
    shown.push(size);
    return allowLineBreaks(notation.formatDim(size));
  };
  // At the valid sizes, which the report shows, more candidates are comparable.
  const simplifyCandidates = (candidates: readonly Bytes[]): readonly Bytes[] =>
    candidates.length > MAX_LISTED_CANDIDATES
      ? candidates
      : pruneCandidates(candidates.map((x) => ({ ...x, bytes: simplified.dim(x.bytes) })), inference.facts);
  const sizes = Object.entries(bound?.bindings ?? {}).map(([name, n]) =>
    `${notation.formatSymbol(name).text()} = ${n}`
  );
  const view: CostView = {
    symbolic: {
      ...symbolic,
      peak: simplifyCandidates(symbolic.peak),
      largest: simplifyCandidates(symbolic.largest),
    },
    example: bound && selectWorstCase(cost(bound, { groups })),
    exampleTitle: sizes.join(", "),
    formatCell: (size, style = formatAmount) =>
      size && (size.isConstant ? style(size.constantTerm) : toFormula(size)),
    toFormula,
    renameTensor: renaming.renameTensor,
  };
  const tables = [
    createTotalsTable(view),
    ...all
      ? listCandidates(view, 2, Infinity)
      : listCandidates(view, MAX_INLINE_CANDIDATES + 1, MAX_LISTED_CANDIDATES),
    createLayerTable(view, isShown, !all && !isFiltered),
    ...all || isFiltered ? [listReceptiveFields(view, isShown)] : [],
  ];
  const conditions = inference.errors.length > 0 ? [] : getValidConditions(inference);
  const conditionList = createList(conditions.map((condition) => notation.formatCondition(condition)));
  return writeBlocks([
    ...tables,
    ...createWhereClause(describeSymbols(shown, inference, notation, symbolic.worstCase?.maximized)),
    ...createSection("Valid sizes", conditionList),
    ...describeCaveats(symbolic, renaming.renameTensor),
  ], format);
}

/** A predicate for the names that `patterns` select, or for all if there is none. Throws if no layer matches. */
export function createLayerFilter(
  { layers, receptiveFields }: Cost,
  patterns: readonly string[],
): (name: string) => boolean {
  if (patterns.length === 0) return () => true;
  const matches = createNameFilter(patterns);
  if ([...layers, ...receptiveFields].some(({ name }) => matches(name))) return matches;
  throw new InputError("no layer's name contains it", {
    context: `Cannot filter by ${patterns.map(quote).join(" or ")}`,
  });
}
