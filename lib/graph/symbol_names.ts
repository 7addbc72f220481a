import { Dim } from "../dim/mod.ts";
import { toSymbolName } from "../formula/mod.ts";

/**
 * Gives the axes of a graph's inputs symbols that are valid identifiers and do not collide.
 * @internal
 */
export class SymbolNames {
  /** The original name of each symbol that had to be renamed. */
  readonly spellings: Map<string, string> = new Map();
  /** The symbols generated for axes that had no name. */
  readonly unnamed: Set<string> = new Set();
  /** The symbols of layers' widths, kernel sizes and head counts, which are assumed to be at least 1. */
  readonly hyperparameters: Set<string> = new Set();
  /** The symbols that stand for any number of leading axes, as in `*batch`. */
  readonly variadic: Set<string> = new Set();
  readonly #byOriginalName = new Map<string, Dim>();
  readonly #byAxis = new Map<string, Dim>();
  readonly #usedNames = new Set<string>();
  readonly #getShortName: (tensor: string) => string;

  /** `getShortName` maps a tensor's name to the prefix of its generated symbols. */
  constructor(getShortName: (tensor: string) => string) {
    this.#getShortName = getShortName;
  }

  /** Prevents generated names from colliding with the symbols of `dimension`. */
  reserve(dimension: Dim): void {
    for (const name of dimension.symbols) this.#usedNames.add(name);
  }

  /** The symbol for a name in a file. It is a name even if it looks like a formula. */
  getOrCreate(originalName: string): Dim {
    let symbol = this.#byOriginalName.get(originalName);
    if (!symbol) {
      this.#byOriginalName.set(originalName, symbol = this.#createUnique(toSymbolName(originalName)));
      if (symbol.name !== originalName) this.spellings.set(symbol.name!, originalName);
    }
    return symbol;
  }

  /** The symbol that has `originalName` as its name in the file or as its positional name, if any. */
  find(originalName: string): Dim | undefined {
    return this.#byOriginalName.get(originalName);
  }

  /** Whether a symbol has `name`. */
  has(name: string): boolean {
    return this.#usedNames.has(name);
  }

  /**
   * A symbol of its own for an axis that has no name: `conventionalName`, else a positional name such as `image_2`.
   * `find` accepts the positional name in both cases.
   */
  getAxisSymbol(tensor: string, axis: number, conventionalName?: string): Dim {
    const key = `${axis} ${tensor}`, positionalName = `${toSymbolName(this.#getShortName(tensor))}_${axis}`;
    const symbol = this.#byAxis.get(key) ?? this.#createUnique(conventionalName ?? positionalName);
    if (conventionalName) this.#byOriginalName.getOrInsert(positionalName, symbol);
    this.#byAxis.set(key, symbol);
    this.unnamed.add(symbol.name!);
    return symbol;
  }

  #createUnique(base: string): Dim {
    let name = base;
    for (let n = 2; this.#usedNames.has(name); n++) name = `${base}_${n}`;
    this.#usedNames.add(name);
    return Dim.symbol(name);
  }
}
