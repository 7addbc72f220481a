/** Pairs the tensors of two interfaces, and gives their input axes common symbols. */

import { Dim, eq, ge } from "../../dim/mod.ts";
import { SymbolNames, type Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { PeriodicSet } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import type { InterfaceConstraint } from "./model_view.ts";

export type Pair<T> = readonly [a: T, b: T];

export const LABELS = ["a", "b"] as const;

export const mapPair = <A, B>(
  [a, b]: Pair<A>,
  map: (value: A, index: 0 | 1) => B,
): Pair<B> => [map(a, 0), map(b, 1)];

/** Pairs tensors by name, then the remaining ones in order. A tensor that is left over has no partner. */
export function pairTensors(a: readonly Tensor[], b: readonly Tensor[]): Pair<Tensor | undefined>[] {
  const getShortName = ({ name, graph }: Tensor): string => graph.getAlias(name) ?? name;
  const byName = new Map(b.map((tensor) => [tensor.name, tensor]));
  const byShortName = new Map(b.map((tensor) => [getShortName(tensor), tensor]));
  const partners = a.map((tensor) => byName.get(tensor.name) ?? byShortName.get(getShortName(tensor)));
  const remaining = b.filter((tensor) => !partners.includes(tensor));
  const pairs = a.map((tensor, i) => [tensor, partners[i] ?? remaining.shift()] as const);
  return [...pairs, ...remaining.map((tensor) => [undefined, tensor] as const)];
}

/** One model's symbols in terms of the common ones. */
interface SymbolMapping {
  readonly values: Record<string, Dim>;
  /** The conditions for the common dimensions to match the model's input shapes. */
  readonly constraints: InterfaceConstraint[];
}

/** The inputs of two models in common symbols. */
interface Alignment {
  /** The default sizes of each common symbol. */
  readonly sets: Map<string, PeriodicSet>;
  /** For each pair of inputs, its dimensions. */
  readonly shapes: Dim[][];
  /** Undefined for a model with a symbol that the paired axes do not determine. */
  readonly mappings: Pair<SymbolMapping | undefined>;
}

/** Solves the symbols of `inference` from the dimensions `shapes` of its `inputs`. */
function mapSymbols(
  inference: Inference,
  inputs: readonly Tensor[],
  shapes: readonly Dim[][],
): SymbolMapping | undefined {
  const axes = inputs.flatMap((input, i) =>
    inference.of(input).dims!.map((size, axis) => {
      const refusal = { kind: "input", input: input.name, axis, expected: size.toJSON() } as const;
      return { size, common: shapes[i]![axis]!, refusal };
    })
  ).sort((a, b) => +!a.size.name - +!b.size.name);
  const values: Record<string, Dim> = Object.create(null);
  for (const { name, kind } of inference.symbols) if (kind === "attribute") values[name] = Dim.symbol(name);
  const signs: InterfaceConstraint[] = [];
  for (let solvedCount = -1; solvedCount < (solvedCount = Object.keys(values).length);) {
    for (const { size, common, refusal } of axes) {
      const [name, other] = size.symbols.filter((symbol) => !values[symbol]);
      if (name === undefined || other !== undefined) continue;
      // `size` must be `slope*name + offset`.
      const offset = size.substitute({ [name]: 0 }), slope = size.substitute({ [name]: 1 }).sub(offset);
      if (!slope.value || !slope.mul(Dim.symbol(name)).add(offset).structurallyEquals(size)) continue;
      values[name] = common.sub(offset.substitute(values)).floorDiv(slope);
      if (!size.name) signs.push({ condition: ge(values[name], 0), refusal });
    }
  }
  if (getConstraintSystem(inference).symbols.some((name) => !values[name])) return undefined;
  const matches = axes.map(({ size, common, refusal }) => ({
    condition: eq(size.substitute(values), common),
    refusal,
  }));
  return { values, constraints: [...signs, ...matches].filter(({ condition }) => condition !== true) };
}

/**
 * Gives each distinct pair of corresponding dimensions one symbol, so that every list of input shapes that either
 * model accepts is a point. The inputs of each pair must have the same rank.
 */
export function alignInputs(models: Pair<Inference>, inputs: readonly Pair<Tensor>[]): Alignment {
  const sets = new Map<string, PeriodicSet>(),
    names = new SymbolNames((name) => name),
    byPair = new Map<string, Dim>();
  for (const model of models) {
    for (const { name } of model.symbols.filter(({ kind }) => kind === "attribute")) {
      names.reserve(Dim.symbol(name));
      sets.set(name, getConstraintSystem(model).domain.getSet(name));
    }
  }
  const shapes = inputs.map(([a, b]) =>
    models[0].of(a).dims!.map((size, axis) => {
      const sizes = [size, models[1].of(b).at(axis)!], key = sizes.join(" | ");
      if (size.isConstant && size.structurallyEquals(sizes[1]!)) return size;
      return byPair.getOrInsertComputed(key, () => {
        const preferred = sizes.map(({ name }) => name).find((name) =>
          name !== undefined && !names.has(name)
        );
        const symbol = names.getAxisSymbol(a.name, axis, preferred);
        const allowsZero = sizes.some(({ name, value }, i) =>
          name === undefined ? value === 0 : getConstraintSystem(models[i]!).domain.getSet(name).has(0)
        );
        sets.set(symbol.name!, PeriodicSet.between(allowsZero ? 0 : 1));
        return symbol;
      });
    })
  );
  const mappings = mapPair(models, (model, i) => mapSymbols(model, inputs.map((pair) => pair[i]), shapes));
  return { sets, shapes, mappings };
}
