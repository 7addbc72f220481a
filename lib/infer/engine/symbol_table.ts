import { InputError } from "../../base/mod.ts";
import { and, AssumptionSet, type Bindings, decide, Dim, ge, le, substitute } from "../../dim/mod.ts";
import { type FreshSize, isTemporarySymbol } from "../../rule/mod.ts";
import type { ConstraintStore } from "./constraint_store.ts";
import type { InferenceState } from "./inference_state.ts";
import type { SymbolInfo } from "./results.ts";
import type { ScopeStack } from "./scope_stack.ts";

/** A more complex dimension is replaced by a defined symbol, so that formulas built on it stay small. */
const MAX_COMPLEXITY = 160;

/** The symbols that an earlier run generated, in order, by the id of the top-level node. */
export type GeneratedSymbols = ReadonlyMap<number, readonly SymbolInfo[]>;

/** The symbols of one run, and their bindings. */
export class SymbolTable {
  readonly all: Map<string, SymbolInfo> = new Map();
  readonly #scopes: ScopeStack;
  readonly #constraints: ConstraintStore;
  readonly #state: InferenceState;
  readonly #bindings: ReadonlyMap<string, Dim>;
  readonly #previous: GeneratedSymbols;
  readonly #reservedNames = new Set<string>();
  readonly #countsByPrefix = new Map<string, number>();
  readonly #namesByKey = new Map<string, string>();
  readonly #symbolsByFormula = new Map<string, Dim>();

  constructor(
    scopes: ScopeStack,
    constraints: ConstraintStore,
    state: InferenceState,
    bindings: Bindings,
    previous: GeneratedSymbols = new Map(),
  ) {
    this.#scopes = scopes;
    this.#constraints = constraints;
    this.#state = state;
    this.#bindings = new Map(Object.entries(bindings).map(([name, value]) => [name, Dim.of(value)]));
    this.#previous = previous;
    previous.forEach((symbols) => symbols.forEach(({ name }) => this.#reservedNames.add(name)));
  }

  add(symbol: SymbolInfo): void {
    const { name, kind, formula } = symbol, { depth, localSymbols } = this.#scopes;
    if (depth > 0 && (kind === "unknown" || formula?.symbols.some((used) => localSymbols.includes(used)))) {
      localSymbols.push(name);
    }
    this.all.set(name, symbol);
    this.#constraints.log("symbol", symbol);
  }

  /** Adds a symbol that the user or the model names, unless it exists. */
  addNamed(symbol: SymbolInfo): void {
    const kind = this.all.get(symbol.name)?.kind;
    if (kind === undefined) this.add(symbol);
    else if (kind === "unknown" || kind === "defined") {
      throw new InputError(`the name ${symbol.name} is taken by a symbol that the inference generated`);
    }
  }

  applyBindings(dim: Dim): Dim {
    return this.#bindings.size === 0
      ? dim
      : substitute(dim, (name) => this.#bindings.get(name), AssumptionSet.ALWAYS);
  }

  /** Adds the symbols of an attribute, requires it to be at least `min`, and returns it with bindings applied. */
  readonly declareAttribute = (dim: Dim, min: number): Dim => {
    const constraints = this.#constraints, { node } = constraints;
    for (const name of dim.symbols) {
      this.addNamed({
        name,
        kind: "attribute",
        node,
        min: name === dim.name && min > 0 ? Dim.of(min) : undefined,
      });
    }
    // Simplification may remove it from the outputs, and an update must still see the dependency.
    constraints.log("attribute", dim);
    const bound = this.applyBindings(dim), reason = `the attribute ${dim} must be at least ${min}`;
    if (min > -Infinity && !constraints.require(ge(bound, min), reason)) {
      constraints.reportError({ code: "invalid-attribute", detail: `${reason}, but is ${bound}` });
    }
    return bound;
  };

  hasUnknownSymbol(dim: Dim): boolean {
    return this.#constraints.hasUnknownSymbols &&
        dim.symbols.some((name) => this.all.get(name)?.kind === "unknown") ||
      this.#scopes.current.isDryRun && dim.symbols.some(isTemporarySymbol);
  }

  freshDim(request: FreshSize): Dim {
    const constraints = this.#constraints,
      { isDryRun, facts } = this.#scopes.current,
      { key, reason } = request;
    this.#state.accessCount++;
    const min = Dim.of(request.min ?? 0), max = request.max === undefined ? undefined : Dim.of(request.max);
    if (isDryRun) {
      const symbol = this.#state.createTemporarySymbol();
      this.#scopes.localSymbols.push(symbol.name!);
      facts.assume(and(ge(symbol, min), !max || le(symbol, max)));
      return symbol;
    }
    const sharedName = key === undefined ? undefined : this.#namesByKey.get(key);
    const name = sharedName ?? this.#generateName(request.name);
    if (key !== undefined) this.#namesByKey.set(key, name);
    if (!sharedName) this.add({ name, kind: "unknown", node: constraints.node, reason, min, max });
    const binding = this.#bindings.get(name), dim = binding ?? Dim.symbol(name);
    const bounds = and(min.value === 0 || ge(dim, min), !max || le(dim, max));
    if (!binding && bounds !== true) constraints.addFact(bounds);
    if (binding && !constraints.require(bounds, reason)) {
      constraints.reportError({ code: "invalid-binding", detail: `${name} cannot be ${binding}: ${reason}` });
    }
    return dim;
  }

  simplifyOrDefineSymbol(dim: Dim): Dim {
    const { isDryRun, facts } = this.#scopes.current, formula = facts.simplify(dim);
    if (formula.complexity <= MAX_COMPLEXITY) return formula;
    this.#state.accessCount++;
    if (isDryRun) return this.freshDim({ name: "part", reason: "its formula is too long" });
    let symbol = this.#symbolsByFormula.get(formula.toString());
    if (!symbol) {
      const name = this.#generateName("part");
      this.add({ name, kind: "defined", node: this.#constraints.node, formula });
      this.#symbolsByFormula.set(formula.toString(), symbol = Dim.symbol(name));
    }
    if (decide(ge(formula, 1), facts)) this.#constraints.addFact(ge(symbol, 1));
    return symbol;
  }

  /** A name such as `nonzero_2`. The node keeps its name from the previous run, so `bind` and `update` agree. */
  #generateName(prefix: string): string {
    const { topNode, node } = this.#constraints;
    const candidates = this.#previous.get(topNode.id)?.filter(({ name, node: owner }) =>
      owner?.outputs === node.outputs && name.startsWith(`${prefix}_`) && !this.all.has(name)
    );
    // A symbol whose bounds coincide under these bindings is not requested again.
    const reused =
      candidates?.find(({ min, max }) =>
        !min || !max || !this.applyBindings(min).structurallyEquals(this.applyBindings(max))
      ) ?? candidates?.[0];
    if (reused) return reused.name;
    let count = this.#countsByPrefix.get(prefix) ?? 0, name;
    do name = `${prefix}_${++count}`; while (this.all.has(name) || this.#reservedNames.has(name));
    this.#countsByPrefix.set(prefix, count);
    return name;
  }
}
