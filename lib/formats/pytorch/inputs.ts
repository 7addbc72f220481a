/** The user inputs of a program, and the meaning of its size symbols. */

import { memoizeUnbounded } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";
import { toSymbolName } from "../../formula/mod.ts";
import { getBuilder, type Graph } from "../../graph/mod.ts";
import { Shape, TensorInfo } from "../../shape/mod.ts";
import { findAxisNames } from "../shared/axis_names.ts";
import { declareInputs, type InputShapes } from "../shared/input_shapes.ts";
import { asObject, type Json } from "../shared/json.ts";
import { decodeSize, decodeTensorMeta, type StoredSize, type TensorMeta, type ValueName } from "./schema.ts";
import { listSymbols, parseSize } from "./sympy.ts";

/** PyTorch stores this minimum for every dynamic axis, and does not enforce it. */
const DEFAULT_MINIMUM = 2;

/** The expression for each of the export's symbols, such as `s77`. */
type SymbolMap = Map<string, Dim>;

interface StoredInput extends TensorMeta {
  readonly name: string;
  /** The value of an input that is a Python integer. */
  readonly value?: StoredSize;
}

function readStoredInput(json: Json, { name, isScalar }: ValueName): StoredInput {
  if (!isScalar) return { name, ...decodeTensorMeta(asObject(json.tensor_values)[name]) };
  const value = asObject(json.sym_int_values)[name];
  return value
    ? { name, dtype: "int64", sizes: [], value: decodeSize(value) }
    : { name, dtype: undefined, sizes: [] };
}

const resolveSize = (size: StoredSize | undefined, symbols: SymbolMap): Dim | undefined =>
  typeof size === "string" ? parseSize(size, symbols) : size === undefined ? size : Dim.of(size);

/** The export numbers its symbols, so each is named after the first axis that it occurs in. */
function nameSymbols(graph: Graph, inputs: readonly StoredInput[]): SymbolMap {
  // Only the first occurrence of a size needs a name, which ends the search early.
  const seen = new Set<StoredSize>();
  const toDeclaredDim = (size: StoredSize): StoredSize | null =>
    typeof size === "number" || seen.has(size) ? size : (seen.add(size), null);
  const declared = inputs.map((input) => ({ ...input, dims: input.sizes?.map(toDeclaredDim) }));
  const axisNames = findAxisNames(graph, declared),
    symbols: SymbolMap = new Map(),
    usedNames = new Set<string>();
  const nameSymbol = (size: StoredSize | undefined, base: string | undefined): void => {
    if (typeof size !== "string" || base === undefined) return;
    for (const symbol of listSymbols(size).filter((symbol) => !symbols.has(symbol))) {
      // The root of a derived size is in lower case, as in `2*h`.
      const stem = toSymbolName(size.startsWith("Symbol") ? base : base.toLowerCase());
      let name = stem;
      for (let count = 2; usedNames.has(name); count++) name = `${stem}_${count}`;
      usedNames.add(name);
      symbols.set(symbol, Dim.symbol(name));
    }
  };
  inputs.forEach(({ sizes }, i) => sizes?.forEach((size, axis) => nameSymbol(size, axisNames[i]?.[axis])));
  for (const { name, sizes, value } of inputs) {
    sizes?.forEach((size, axis) => nameSymbol(size, `${name}_${axis}`));
    nameSymbol(value, name);
  }
  return symbols;
}

function declareRanges(graph: Graph, ranges: Json, symbols: SymbolMap): void {
  for (const [storedName, { name }] of symbols) {
    const { min_val: lower, max_val: upper } = asObject(ranges[storedName]);
    const min = Number.isSafeInteger(lower) && lower as number > DEFAULT_MINIMUM ? lower as number : 0;
    const max = Number.isSafeInteger(upper) ? upper as number : Infinity;
    if (name && (min > 0 || max < Infinity)) graph.declaredRanges.set(name, { min, max, stride: 1 });
  }
}

/**
 * Adds `values` as the inputs of `graph`, whose nodes must have been added. Returns the function that converts
 * a stored size to the inputs' symbols.
 */
export function readInputs(
  graph: Graph,
  values: readonly ValueName[],
  { json, ranges, overrides }: { json: Json; ranges: Json; overrides: InputShapes },
): (size: StoredSize) => Dim | undefined {
  const inputs = values.map((value) => readStoredInput(json, value)), named = nameSymbols(graph, inputs);
  const declared = inputs.map(({ name, dtype, sizes }) => ({
    name,
    dtype,
    dims: sizes?.map((size) => resolveSize(size, named)).map((size) => size?.value ?? size?.name ?? null),
  }));
  const shapes = declareInputs(graph, declared, overrides, findAxisNames);

  const overridden = new Map(
    declared.flatMap(({ dims = [] }, i) => dims.map((size, axis) => [size, shapes[i]!.dims![axis]!])),
  );
  const symbols: SymbolMap = new Map(
    named.entries().map(([stored, symbol]) => [stored, overridden.get(symbol.name!) ?? symbol]),
  );
  let isReshaped = false;
  inputs.forEach(({ name, dtype, sizes, value }, i) => {
    const dims = shapes[i]!.dims?.map((size, axis) => {
      const stored = resolveSize(sizes?.[axis], symbols);
      if (stored && declared[i]!.dims![axis] === null && graph.symbols.unnamed.has(size.name!)) return stored;
      isReshaped ||= !stored?.structurallyEquals(size) || typeof sizes![axis] === "string" && !size.name;
      return size;
    });
    const element = resolveSize(value, symbols);
    getBuilder(graph).addInput(name, new TensorInfo(dtype, new Shape(dims), element && [element]));
  });
  declareRanges(graph, ranges, symbols);

  // The stored sizes are valid only for the inputs that were exported.
  return isReshaped ? () => undefined : memoizeUnbounded((size) => resolveSize(size, symbols));
}
