/** Validates bindings, and substitutes them into finished formulas, which is faster than a new run. */

import type { SymbolNames } from "../graph/mod.ts";
import {
  checkRecord,
  createNameError,
  type ErrorDetails,
  InputError,
  quote,
  ShapeError,
  unlessUndefined,
} from "../base/mod.ts";
import {
  AssumptionSet,
  type Bindings,
  checkSize,
  type Condition,
  decide,
  Dim,
  evaluateExactly,
  getConditionSymbols,
  mapDims,
  printCondition,
  substitute,
} from "../dim/mod.ts";
import type { Shape, TensorInfo } from "../shape/mod.ts";
import type { Constraint, Diagnostic, SymbolInfo } from "./engine/results.ts";

/** Bindings that violate a constraint. */
export class BindingError extends ShapeError {
  /** The violated constraint; undefined if a shape function failed when the inference ran again. */
  readonly constraint: Constraint | undefined;
  /** The error of that shape function, if one failed. */
  readonly diagnostic: Diagnostic | undefined;

  /**
   * `detail` names the constraint and its node.
   * @internal
   */
  constructor(detail: string, constraint?: Constraint, details?: ErrorDetails, diagnostic?: Diagnostic) {
    super(detail, { code: "invalid-binding", ...details });
    this.constraint = constraint;
    this.diagnostic = diagnostic;
  }
}

/** `H = 224, W = 224`, for those of `names` that are bound. */
export const describeBindings = (
  bindings: Bindings,
  names: readonly string[] = Object.keys(bindings),
): string =>
  names.flatMap((name) => Object.hasOwn(bindings, name) ? `${name} = ${bindings[name]}` : []).join(", ");

export function createViolationError(constraint: Constraint, bindings: Bindings): BindingError {
  const { condition, node, reason } = constraint, formula = printCondition(condition);
  const bound = describeBindings(bindings, getConditionSymbols(condition)) || describeBindings(bindings);
  return new BindingError(`${node.op.name} ${quote(node.name)} needs ${formula} (${reason})`, constraint, {
    context: `Cannot bind ${bound}`,
    fields: { node: node.name, formula },
  });
}

/** `bindings` keyed by the symbols' own names. Throws for an unknown name, or a value that is not a size. */
export function checkBindings(
  bindings: Bindings,
  symbols: ReadonlyMap<string, SymbolInfo>,
  symbolNames: SymbolNames,
): Bindings {
  checkRecord("bind", "bindings", bindings, "{ H: 224 }");
  const entries = Object.entries(bindings).map(([key, value]) => {
    const symbol = symbols.get(key) ?? symbols.get(symbolNames.find(key)?.name ?? "");
    if (!symbol) {
      const names = [...symbols.values()].filter(({ kind }) => kind !== "defined").map(({ name }) => name);
      throw createNameError(`Cannot bind ${quote(key)}`, "there is no such symbol", key, names);
    }
    const { name, formula } = symbol;
    if (formula) throw new InputError(`it is a name for ${formula}`, { context: `Cannot bind ${name}` });
    return [name, checkSize(key, value)];
  });
  return Object.fromEntries(entries);
}

/** Replaces bound symbols by their values, and so the defined symbols that they determine. */
export class Substitution {
  readonly bindings: Bindings;
  readonly #values = new Map<string, Dim>();
  readonly #dims = new Map<Dim, Dim>();
  readonly #shapes = new Map<Shape, Shape>();

  constructor(bindings: Bindings, symbols: Iterable<SymbolInfo>) {
    this.bindings = bindings;
    for (const [name, value] of Object.entries(bindings)) this.#values.set(name, Dim.of(value));
    for (const { name, formula } of symbols) {
      const value = formula && unlessUndefined(() => this.bindDim(formula));
      if (value?.isConstant) this.#values.set(name, value);
    }
  }

  readonly bindDim = (dim: Dim): Dim => {
    let bound = dim.isConstant ? dim : this.#dims.get(dim);
    if (bound) return bound;
    bound = dim.symbols.every((name) => this.#values.has(name))
      ? Dim.of(evaluateExactly(dim, (name) => this.#values.get(name)!.constantTerm))
      : substitute(dim, (name) => this.#values.get(name), AssumptionSet.ALWAYS);
    this.#dims.set(dim, bound);
    return bound;
  };

  bindShape(shape: Shape): Shape {
    return this.#shapes.getOrInsertComputed(shape, () => shape.map(this.bindDim));
  }

  bindInfo(info: TensorInfo): TensorInfo {
    return info.map(this.bindDim, this.bindShape(info.shape));
  }

  /** Whether `condition` holds for these bindings; undefined if it has other symbols, or divides by 0. */
  decideCondition(condition: Condition): boolean | undefined {
    return unlessUndefined(() => decide(mapDims(condition, this.bindDim)));
  }
}
