/** The shapes of a model's inputs: the declared shapes, and the user's overrides. */

import type { Int64 } from "./decode_elements.ts";
import { compileGlob, createNameError, InputError, quote } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";
import { dim, type DimLike, isSymbolName, parseShape } from "../../formula/mod.ts";
import { getBuilder, type Graph } from "../../graph/mod.ts";
import { type DType, Shape, TensorInfo } from "../../shape/mod.ts";

/** Integers and formulas, with `null` or -1 for a dynamic axis, or text such as `"Nx3x224x224"`. */
export type InputShape = readonly (DimLike | null)[] | Shape | string;

/** Shapes by input name. A `*` in a name matches any text. */
export type InputShapes = Readonly<Record<string, InputShape>>;

/** A dimension as a file declares it: a number, a name, or `null` for neither. */
export type DeclaredDim = Int64 | string | null;

/** An input as a file declares it. */
export interface DeclaredInput {
  readonly name: string;
  /** Undefined for an unknown rank. */
  readonly dims: readonly DeclaredDim[] | undefined;
  /** Its element type, for `findAxisNames`. */
  readonly dtype?: DType;
}

/** By axis, the conventional name, such as `H`, that it gets if it is dynamic and unnamed. */
export type AxisNames = readonly (string | undefined)[];

/** Returns the `AxisNames` of each input. In `inputs` the overrides are applied, and a formula is a string. */
export type AxisNamer = (
  graph: Graph,
  inputs: readonly DeclaredInput[],
) => readonly (AxisNames | undefined)[];

type OverrideDims = readonly (Dim | null)[];

function parseOverride(name: string, shape: InputShape): OverrideDims {
  if (typeof shape === "string") return parseShape(shape);
  const sizes = shape instanceof Shape ? shape.dims : shape;
  if (!Array.isArray(sizes)) {
    throw new InputError("it must be a list of sizes, or text", {
      context: `Cannot give ${quote(name)} a shape`,
    });
  }
  return (sizes as (DimLike | null)[]).map((given) => {
    const size = given === null || given === "?" ? null : dim(given);
    if (!size?.isConstant || size.constantTerm >= 0n) return size;
    if (size.value === -1) return null;
    throw new InputError("null or -1 leaves a size open", {
      context: `Cannot give ${quote(name)} a size of ${size}`,
    });
  });
}

/** The override of each input. An exact name takes precedence, then the longest matching pattern. */
function resolveOverrides(
  graph: Graph,
  names: readonly string[],
  overrides: InputShapes,
): Map<string, OverrideDims> {
  const getShortName = (name: string): string => graph.getAlias(name) ?? name;
  const allNames = new Set(names), resolved = new Map<string, OverrideDims>(), patterns: string[] = [];
  for (const key of Object.keys(overrides)) {
    const name = allNames.has(key) ? key : names.findLast((name) => getShortName(name) === key);
    if (name === undefined) patterns.push(key);
    else if (name === key || !Object.hasOwn(overrides, name)) {
      resolved.set(name, parseOverride(key, overrides[key]!));
    }
  }
  for (const key of patterns.sort((a, b) => a.length - b.length).reverse()) {
    const isMatch = compileGlob(key);
    const found = names.filter((name) => isMatch(name) || isMatch(getShortName(name)));
    if (found.length === 0) {
      const known = key.includes(":") ? names : names.map(getShortName);
      throw createNameError(`Cannot give ${quote(key)} a shape`, "the model has no such input", key, known);
    }
    const dims = parseOverride(key, overrides[key]!);
    for (const name of found) resolved.getOrInsert(name, dims);
  }
  return resolved;
}

function checkRank({ name, dims }: DeclaredInput, given: OverrideDims | undefined): void {
  if (!given || !dims || given.length === dims.length) return;
  const declared = dims.map((size) =>
    typeof size === "string" && !isSymbolName(size) ? quote(size) : size ?? "?"
  );
  throw new InputError(`the model declares rank ${dims.length}, [${declared.join(", ")}]`, {
    context: `Cannot give ${quote(name)} a shape of rank ${given.length}`,
    fields: { expected: dims.length, actual: given.length },
  });
}

/** Returns a function that appends to `names` the first suffix, of none, `_2`, `_3` and so on, that makes them unused. */
function createNameDeduplicator({ symbols }: Graph): (names: AxisNames) => AxisNames {
  // Symbols are never removed, so each search resumes where the last one for the same names ended.
  const lastCounts = new Map<string, number>();
  function appendSuffix(names: AxisNames): AxisNames {
    const key = names.join();
    for (let count = lastCounts.get(key) ?? 1;; count++) {
      const candidates = names.map((name) => name && (count > 1 ? `${name}_${count}` : name));
      if (candidates.some((name) => name && symbols.has(name))) continue;
      lastCounts.set(key, count);
      return candidates;
    }
  }
  // Every input has a batch axis, so it is numbered apart from the others: `[N, H, W]` and `[N_2, T]`.
  return (names) =>
    names[0] === "N" ? [...appendSuffix(["N"]), ...appendSuffix(names.slice(1))] : appendSuffix(names);
}

/** The shape of each input, with its symbols registered in `graph.symbols`. No two unnamed axes share a symbol. */
export function declareInputs(
  graph: Graph,
  declared: readonly DeclaredInput[],
  overrides: InputShapes,
  nameAxes?: AxisNamer,
): Shape[] {
  const { symbols } = graph,
    overrideByName = resolveOverrides(graph, declared.map(({ name }) => name), overrides);
  const inputs = declared.map((input): readonly (DeclaredDim | Dim)[] | undefined => {
    const given = overrideByName.get(input.name);
    checkRank(input, given);
    if (given && input.dims) {
      const fixed = input.dims.map((size) => typeof size === "number" ? size : undefined);
      graph.replacedSizes.set(getBuilder(graph).getOrCreateTensor(input.name), fixed);
    }
    // A `null` override keeps the axis's declared name, but not its declared value.
    return given?.map((size, axis) =>
      size ?? (typeof input.dims?.[axis] === "string" ? input.dims[axis] : null)
    ) ??
      input.dims;
  });

  // Valid identifiers are registered first, so that a collision never renames them. Generated names are last.
  const sizes = new Set<DeclaredDim | Dim>();
  for (const shape of inputs) shape?.forEach((size) => sizes.add(size));
  const names = [...sizes].filter((size) => typeof size === "string");
  for (const name of [...names.filter(isSymbolName), ...names]) symbols.getOrCreate(name);
  for (const size of sizes) if (size instanceof Dim) symbols.reserve(size);
  const toDeclaredDim = (size: DeclaredDim | Dim): DeclaredDim =>
    size instanceof Dim ? size.value ?? `${size}` : size;
  const namesByInput = sizes.has(null)
    ? nameAxes?.(graph, declared.map((input, i) => ({ ...input, dims: inputs[i]?.map(toDeclaredDim) })))
    : undefined;
  const makeNamesUnique = createNameDeduplicator(graph);
  return inputs.map((sizes, i) => {
    const axisNames = namesByInput && sizes &&
      makeNamesUnique(sizes.map((size, axis) => size === null ? namesByInput[i]?.[axis] : undefined));
    return new Shape(
      sizes?.map((size, axis) => {
        if (size === null) return symbols.getAxisSymbol(declared[i]!.name, axis, axisNames?.[axis]);
        return typeof size === "string" ? symbols.getOrCreate(size) : Dim.of(size);
      }),
    );
  });
}

/** `declareInputs`, which also adds each input to `graph`. */
export function addDeclaredInputs(...parameters: Parameters<typeof declareInputs>): Shape[] {
  const [graph, declared] = parameters, shapes = declareInputs(...parameters);
  declared.forEach(({ name, dtype }, i) =>
    getBuilder(graph).addInput(name, new TensorInfo(dtype, shapes[i]!))
  );
  return shapes;
}
