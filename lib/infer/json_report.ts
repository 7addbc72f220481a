/** The JSON report. Its format is stored by users: add fields, and never change one within a version. */

import { memoizeByKey } from "../base/mod.ts";
import { type Bindings, printCondition } from "../dim/mod.ts";
import type { DType, Shape } from "../shape/mod.ts";
import type { Inference } from "./inference.ts";
import type { Diagnostic, SymbolInfo } from "./engine/results.ts";

/** A symbol in a report. */
export interface SymbolReport {
  /** What it stands for. */
  kind: SymbolInfo["kind"];
  /** Its lower bound. For an axis this is an assumption, not a constraint of the model. */
  min?: number;
  /** Its upper bound. */
  max?: number;
  /** Its upper bound, if that is a formula. */
  atMost?: string;
  /** The formula that it names. */
  formula?: string;
  /** Why it has no formula. */
  reason?: string;
  /** The node that introduced it. */
  node?: string;
  /** Its name in the file, where that is not an identifier. */
  spelling?: string;
}

/** A tensor in a report. */
export interface TensorReport {
  /** The element type, or null if it is unknown. */
  dtype: DType | null;
  /** Numbers and formulas, or null for an unknown rank. */
  shape: (number | string)[] | null;
  /** It depends on a declared shape downstream of an unsupported op. */
  declared?: true;
}

/** An inference as plain data. */
export interface Report {
  /** The format's version. */
  version: 1;
  /** The names of the graph's inputs. */
  inputs: string[];
  /** The names of the graph's outputs. */
  outputs: string[];
  /** The values of the bound symbols. */
  bindings: Bindings;
  /** The other symbols, each defined before it is used. */
  symbols: Record<string, SymbolReport>;
  /** Every tensor. */
  tensors: Record<string, TensorReport>;
  /** What the dimensions must satisfy. */
  constraints: { formula: string; node: string; reason: string }[];
  /** What the formulas depend on, though the model may not require it. */
  assumptions: { formula: string; node?: string; reason: string }[];
  /** The ranges that inputs' elements must lie in. */
  limits: { input: string; min: number | string; max: number | string; node: string }[];
  /** Errors and warnings. */
  diagnostics:
    (Pick<Diagnostic, "severity" | "message" | "code" | "detail" | "fields"> & { node?: string })[];
}

function reportSymbols(inference: Inference): Report["symbols"] {
  const { assumed, graph } = inference, symbols: Report["symbols"] = Object.create(null);
  for (const { name, kind, min, max, formula, reason, node } of inference.symbols) {
    const range = assumed.getRange(name), upperBound = Math.min(range.max, max?.value ?? Infinity);
    const report: SymbolReport = { kind }, spelling = graph.graph.symbols.spellings.get(name);
    if (formula) report.formula = formula.toString();
    else report.min = Math.max(range.min, min?.value ?? 0);
    if (upperBound < Infinity) report.max = upperBound;
    if (max && !max.isConstant) report.atMost = max.toString();
    if (reason !== undefined) report.reason = reason;
    if (node) report.node = node.name;
    if (spelling !== undefined) report.spelling = spelling;
    symbols[name] = report;
  }
  return symbols;
}

/** Calls `visit` with each tensor's name and entry. Tensors of one element type and shape share an entry. */
function forEachEntry(inference: Inference, visit: (name: string, entry: TensorReport) => void): void {
  const entriesByShape = new Map<Shape, TensorReport[]>();
  inference.forEachShape((name, shape, { dtype = null, details }) => {
    let entries = entriesByShape.get(shape), index = 0;
    if (!entries) entriesByShape.set(shape, entries = [{ dtype, shape: shape.toJSON() }]);
    while (index < entries.length && entries[index]!.dtype !== dtype) index++;
    const entry = entries[index] ??= { dtype, shape: entries[0]!.shape };
    visit(name, details.declared ? { ...entry, declared: true } : entry);
  });
}

/** The report of `inference`. Set `isShared` only if it will not be mutated: equal entries are then one object. */
export function toReport(inference: Inference, isShared = false): Report {
  // With no prototype, a tensor may be named `__proto__`.
  const tensors: Report["tensors"] = Object.create(null);
  forEachEntry(inference, (name, entry) => {
    tensors[name] = isShared ? entry : { ...entry, shape: entry.shape && entry.shape.slice() };
  });
  const report = createReport(inference, tensors);
  return isShared ? report : { ...report, symbols: { ...report.symbols } };
}

/** The number of characters after which `streamReport` ends a chunk. */
const CHUNK_LENGTH = 1 << 16;

/** Whether JavaScript lists the property `name` before the others, in numeric order. */
const isArrayIndex = (name: string): boolean => /^(0|[1-9]\d{0,9})$/.test(name) && Number(name) < 2 ** 32 - 1;

/** The text of `JSON.stringify(inference)` in chunks, with neither the whole text nor its `tensors` in memory. */
export function streamReport(inference: Inference): Iterable<string> {
  const names: string[] = [], entries: TensorReport[] = [], indexed: Report["tensors"] = {};
  forEachEntry(inference, (name, entry) => {
    if (isArrayIndex(name)) indexed[name] = entry;
    else {
      names.push(name);
      entries.push(entry);
    }
  });
  const fields = Object.entries(createReport(inference, indexed));
  const splitIndex = fields.findIndex(([key]) => key === "tensors") + 1;
  const head = JSON.stringify(Object.fromEntries(fields.slice(0, splitIndex))).slice(0, -"}}".length),
    tail = JSON.stringify(Object.fromEntries(fields.slice(splitIndex))).slice("{".length);
  const stringifyEntry = memoizeByKey((entry: TensorReport) => JSON.stringify(entry));
  return (function* () {
    let chunk = head, separator = head.endsWith("{") ? "" : ",";
    for (let i = 0; i < names.length; i++, separator = ",") {
      chunk += `${separator}${JSON.stringify(names[i])}:${stringifyEntry(entries[i]!)}`;
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = "";
    }
    yield `${chunk}},${tail}`;
  })();
}

function createReport(inference: Inference, tensors: Report["tensors"]): Report {
  const { graph, bindings, constraints, assumptions, limits, diagnostics } = inference;
  return {
    version: 1,
    inputs: graph.inputs.map(({ name }) => name),
    outputs: graph.outputs.map(({ name }) => name),
    bindings,
    symbols: reportSymbols(inference),
    tensors,
    constraints: constraints.map(({ condition, node, reason }) => (
      { formula: printCondition(condition), node: node.name, reason }
    )),
    assumptions: assumptions.map(({ condition, node, reason }) => (
      { formula: printCondition(condition), ...node && { node: node.name }, reason }
    )),
    limits: limits.map(({ input, min, max, node }) => ({
      input,
      min: min.toJSON(),
      max: max.toJSON(),
      node: node.name,
    })),
    diagnostics: diagnostics.map(({ severity, node, message, code, detail, fields }) => ({
      severity,
      ...node && { node: node.name },
      message,
      code,
      detail,
      fields,
    })),
  };
}
