/** The names that a reader is shown, and the patterns that choose among them. */

import {
  checkRecord,
  compileGlob,
  createArgumentError,
  createNameError,
  InputError,
  quote,
} from "../../base/mod.ts";
import { isSymbolName, toSymbolName } from "../../formula/mod.ts";
import { getBuilder } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { expandPattern } from "../modules/compress_names.ts";

export interface Renaming {
  /** For `Notation`. */
  readonly symbols: Readonly<Record<string, string>>;
  /** Returns the display name of a symbol. */
  readonly renameSymbol: (name: string) => string;
  /** Returns the display name of a tensor. */
  readonly renameTensor: (name: string) => string;
  /** The display names of layers and of folded rows of ports, by the names that were given for them. */
  readonly layers: ReadonlyMap<string, string>;
}

/** The names that a view displays, other than those of symbols and tensors. */
export interface ViewNames {
  isLayer(name: string): boolean;
  isAbbreviation(name: string): boolean;
  /** The candidates for a suggestion. */
  listNames(): string[];
}

const createRenameError = (from: string, to: string, detail: string): InputError =>
  new InputError(detail, { context: `Cannot rename ${quote(from)} to ${quote(to)}` });

/** Throws if `renamed` would give two of `names` the same display name. */
function checkDistinct(renamed: ReadonlyMap<string, string>, names: Iterable<string>, hint = ""): void {
  const taken = new Set([...names].filter((name) => !renamed.has(name)));
  for (const [from, to] of renamed) {
    if (taken.has(to)) throw createRenameError(from, to, `the name is taken${hint}`);
    taken.add(to);
  }
}

/** By tensor name, the name that each input and output is shown under: its alias, if the framework's users know that. */
function getPortNames({ graph: { graph, inputs, outputs } }: Inference): Map<string, string> {
  return new Map([...inputs, ...outputs].map((tensor) => {
    const alias = getBuilder(graph).showsAliases ? graph.getAlias(tensor.name) : undefined;
    return [tensor.name, alias !== undefined && graph.find(alias) === tensor ? alias : tensor.name];
  }));
}

/** The names of the inputs and outputs that the folded row `pattern` stands for. */
export function expandPortPattern(inference: Inference, pattern: string): string[] {
  const names = getPortNames(inference), matches = new Set(expandPattern(pattern, [...names.values()]));
  return [...names].flatMap(([name, shownName]) => matches.has(shownName) ? name : []);
}

/** Splits `rename` into symbols, tensors and layers. Throws, with a suggestion, for any other name. */
export function resolveRenaming(
  caller: string,
  inference: Inference,
  rename: Readonly<Record<string, string>> = {},
  view?: ViewNames,
): Renaming {
  const symbols = new Map<string, string>(),
    layers = new Map<string, string>(),
    tensors = new Map<string, string>();
  checkRecord(caller, "rename", rename, '{ H: "height" }');
  const pairs = Object.entries(rename);
  if (pairs.length > 0) {
    const symbolNames = [...inference.symbols.map(({ name }) => name), ...Object.keys(inference.bindings)];
    const tensorNames = new Set(inference.tensors().map(({ name }) => name));
    for (const [from, to] of pairs) {
      if (typeof to !== "string") throw createArgumentError(caller, `rename.${from}`, "a string", to);
      const context = `Cannot rename ${quote(from)}`;
      const canonicalName = inference.graph.graph.symbols.find(from)?.name;
      const tensor = tensorNames.has(from) ? from : inference.graph.graph.find(from)?.name;
      let symbol = symbolNames.find((name) => name === from || name === canonicalName);
      const isLayer = symbol === undefined && view?.isLayer(from);
      if (tensor === undefined && !isLayer) symbol ??= view?.isAbbreviation(from) ? from : undefined;
      if (isLayer) layers.set(from, to);
      else if (symbol === undefined && tensor === undefined) {
        const known = [...symbolNames, ...view?.listNames() ?? [], ...tensorNames];
        const kinds = view ? "symbol, tensor or layer" : "symbol or tensor";
        throw createNameError(context, `no ${kinds} has that name`, from, known);
      }
      if (to === "") throw new InputError("the new name is empty", { context });
      if (tensor !== undefined) tensors.set(tensor, to);
      if (symbol === undefined) continue;
      if (!isSymbolName(to)) {
        throw createRenameError(from, to, `a symbol needs a name such as ${toSymbolName(to)}`);
      }
      symbols.set(symbol, to);
    }
    checkDistinct(symbols, symbolNames, "; to make two axes equal, give them one symbol with --input");
    checkDistinct(tensors, tensorNames);
  }
  const givenNames = new Set(tensors.values());
  for (const [name, shownName] of view ? getPortNames(inference) : []) {
    if (!givenNames.has(shownName)) tensors.getOrInsert(name, shownName);
  }
  return {
    symbols: Object.fromEntries(symbols),
    renameSymbol: (name) => symbols.get(name) ?? name,
    renameTensor: (name) => tensors.get(name) ?? name,
    layers,
  };
}

export function toStringList(
  caller: string,
  parameter: string,
  value?: string | readonly string[],
): string[] {
  const texts = [value ?? []].flat();
  for (const text of texts) {
    if (typeof text !== "string") {
      throw createArgumentError(caller, parameter, "a string or an array of strings", text);
    }
  }
  return texts;
}

/** A predicate for names that contain any of `patterns`, in which `*` is a wildcard. */
export function createNameFilter(patterns: readonly string[]): (name: string) => boolean {
  const matchers = patterns.map((pattern) => compileGlob(`*${pattern}*`));
  return (name) => matchers.some((matches) => matches(name));
}
