/**
 * Backward inference, from forward shape functions alone: a rank is certain if the shape function accepts no
 * other, and once the ranks are filled in, a forward run leaves equations for the dimensions.
 */

import { createArgumentError, InputError, quote } from "../base/mod.ts";
import {
  AssumptionSet,
  type Condition,
  Dim,
  ge,
  getConditionSymbols,
  getLinearForm,
  splitTerms,
  substitute,
} from "../dim/mod.ts";
import { dim as parseDim } from "../formula/mod.ts";
import type { Snapshot, Tensor } from "../graph/mod.ts";
import { formatPartialDims, Shape } from "../shape/mod.ts";
import { isolateSymbol } from "../solver/mod.ts";
import { Substitution } from "./bind.ts";
import type { Run } from "./engine/initialize.ts";
import type { KnownDims, Settings } from "./engine/options.ts";
import { findCertainRanks } from "./engine/rank_search.ts";
import type { SymbolInfo } from "./engine/results.ts";
import { runGraph } from "./engine/run.ts";

/** A symbol with a wider range than this is not solved by trying each value. */
const MAX_VALUES_TRIED = 1024;

/** A run in which the inputs are filled in from the known shapes, as far as is certain. */
export function inferBidirectional(graph: Snapshot, origin: NonNullable<Settings["origin"]>): Run {
  const knownShapes = new Map<Tensor, KnownDims>(), inputShapes = new Map<Tensor, Shape>();
  // A symbol that the model names may occur in other inputs, weights and attributes, so it is bound, not replaced.
  const bindings: Record<string, number> = {},
    assume = [...origin.settings.assume],
    { symbols } = graph.graph;
  const settings = {
    ...origin.settings,
    bindings,
    solvedBindings: bindings,
    knownShapes,
    inputShapes,
    assume,
    origin,
  };
  const getShape = (input: Tensor): Shape => inputShapes.get(input) ?? graph.sourceInfos[input.id]!.shape;
  const hints = Object.entries(origin.known).flatMap(([name, shape]) => {
    if (shape && !(shape instanceof Shape) && !Array.isArray(shape)) {
      throw createArgumentError("infer", `known.${name}`, "an array of dimensions", shape);
    }
    const dims = shape instanceof Shape
      ? shape.dims
      : shape?.map((dim) => dim === null ? undefined : parseDim(dim));
    return dims ? { tensor: graph.graph.tensor(name), dims } : [];
  });
  const hasEmptyHint = hints.some(({ dims }) => dims.some((dim) => dim?.value === 0));

  const addKnownShape = (tensor: Tensor, dims: KnownDims): void => {
    if (!graph.sourceInfos[tensor.id]) return void knownShapes.set(tensor, dims);
    const current = getShape(tensor).dims ?? dims.map((_, axis) => symbols.getAxisSymbol(tensor.name, axis));
    const createError = (detail: string): InputError =>
      new InputError(detail, {
        context: `Cannot give ${quote(tensor.name)} the shape ${formatPartialDims(dims)}`,
      });
    if (current.length !== dims.length) throw createError(`it is ${getShape(tensor).toString(String)}`);
    const merged = current.map((dim, axis) => {
      const known = dims[axis], { name } = dim;
      if (!known || name !== undefined && symbols.unnamed.has(name)) return known ?? dim;
      if (name !== undefined && known.value !== undefined) {
        if ((bindings[name] ??= known.value) === known.value) return dim;
        throw createError(`${name} is already ${bindings[name]}`);
      }
      if (!known.equals(dim)) throw createError(`it is ${getShape(tensor).toString(String)}`);
      return known;
    });
    inputShapes.set(tensor, new Shape(merged));
    if (hasEmptyHint) {
      assume.push(...current.filter(({ name }) => name !== undefined).map((dim) => ge(dim, 0)));
    }
  };
  for (const { dims } of hints) for (const dim of dims) if (dim) symbols.reserve(dim);
  for (const { tensor, dims } of hints) addKnownShape(tensor, dims);
  for (const input of graph.inputs) if (getShape(input).dims) addKnownShape(input, getShape(input).dims!);

  // Each iteration fixes a rank, or removes or binds a symbol, so this terminates.
  while (true) {
    const run = runGraph(graph, settings),
      ranks = findCertainRanks(run),
      { constraints, scopes } = run.driver;
    for (const [tensor, rank] of ranks) addKnownShape(tensor, new Array(rank).fill(undefined));
    if (ranks.size > 0) continue;
    const solutions = solveUnnamedAxes(run, symbols.unnamed);
    if (solutions.size === 0) {
      if (constraints.getPayloads("diagnostic").some(({ severity }) => severity === "error")) return run;
      const values = findCertainValues(run, ({ kind }) => kind === "axis" || kind === "attribute");
      if (values.length === 0) return run;
      Object.assign(bindings, Object.fromEntries(values));
    }
    for (const [input, shape] of inputShapes) {
      inputShapes.set(
        input,
        shape.map((dim) => substitute(dim, (name) => solutions.get(name), scopes.current.assumed)),
      );
    }
  }
}

/** The one value that the constraints of `run` leave for the symbol `name`, if there is only one. */
function findOnlyValue({ driver }: Run, name: string): number | undefined {
  const { min, max, stride } = driver.scopes.current.facts.getRange(name),
    count = (max - min) / stride + 1;
  if (count === 1) return min;
  if (count > MAX_VALUES_TRIED) return undefined;
  const constraints = driver.constraints.getPayloads("constraint")
    .filter(({ condition }) => getConditionSymbols(condition).includes(name));
  const isFeasible = (value: number): boolean => {
    const substitution = new Substitution({ [name]: value }, []);
    return constraints.every(({ condition }) => substitution.decideCondition(condition) !== false);
  };
  const candidates = Array.from({ length: count }, (_, index) => min + index * stride);
  const values = candidates.values().filter(isFeasible).take(2).toArray();
  return values.length === 1 ? values[0] : undefined;
}

/** The values of the unbound symbols that `isSolvable` selects, where the constraints leave one. */
function findCertainValues(run: Run, isSolvable: (symbol: SymbolInfo) => boolean): [string, number][] {
  return [...run.driver.symbols.all.values()].flatMap((symbol): [string, number][] => {
    const isUnbound = !Object.hasOwn(run.settings.bindings, symbol.name);
    const value = isUnbound && isSolvable(symbol) ? findOnlyValue(run, symbol.name) : undefined;
    return value === undefined ? [] : [[symbol.name, value]];
  });
}

/** The `unnamed` axes that the constraints determine: all that are numbers, or else one that is a formula. */
function solveUnnamedAxes(run: Run, unnamed: ReadonlySet<string>): Map<string, Dim> {
  const values = findCertainValues(run, ({ name }) => unnamed.has(name));
  if (values.length > 0) return new Map(values.map(([name, value]) => [name, Dim.of(value)]));
  for (const { condition } of run.driver.constraints.getPayloads("constraint")) {
    const solution = solveEquation(condition, unnamed);
    if (solution && !run.driver.symbols.hasUnknownSymbol(solution[1])) return new Map([solution]);
  }
  return new Map();
}

/** Solves an equation for one of `symbols` in which it is linear. */
function solveEquation(condition: Condition, symbols: ReadonlySet<string>): [string, Dim] | undefined {
  if (typeof condition === "boolean" || condition.op !== "==") return undefined;
  for (const term of splitTerms(condition.left.sub(condition.right)).reverse()) {
    const [symbol] = getLinearForm(term)?.[0] ?? [];
    if (symbol === undefined || !symbols.has(symbol)) continue;
    const value = isolateSymbol(condition, symbol, AssumptionSet.ALWAYS)?.max;
    if (value) return [symbol, value];
  }
}
