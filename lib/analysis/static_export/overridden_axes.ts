/** Finds which overridden axes of a static export the model allows to change. */

import type { Bindings } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { Budget, DEFAULT_WORK, findPoint, PeriodicSet } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { bindWithoutErrors, getRerunCost } from "../shared/rerun.ts";
import type { HardcodedConstant, Obstacle } from "./findings.ts";
import { propagateAxes } from "./propagate_axes.ts";
import type { PropagationState } from "./propagation_state.ts";

/** The analysis of the static axes that were overridden with symbols. */
export interface OverriddenAxes {
  /** The file's value for each overriding symbol. */
  readonly original: Readonly<Record<string, number>>;
  /** In the graph's order. */
  readonly constants: readonly HardcodedConstant[];
  /** Literals that the exporter may have computed from a size, such as an adaptive pool's kernel. */
  readonly suspected: readonly HardcodedConstant[];
  /** The symbols that can change, within the constraints. */
  readonly free: readonly string[];
  /** The symbols that a constant or a weight fixes at or near their old size. */
  readonly held: readonly string[];
  /** False if the graph is too large, fails at the file's sizes, or has a node with no formula: `free` may be wrong. */
  readonly complete: boolean;
}

/**
 * A stride lets a fixed size vary a little, so a free one must be able to halve or double. A size of 1 does not count,
 * since it broadcasts against any constant.
 */
const getDistantSizes = (size: number): PeriodicSet =>
  PeriodicSet.between(2, Math.floor(size / 2)).or(PeriodicSet.between(2 * size));

/** Values to try for the axes that the file declares dynamic itself. The first is prime, so that no product equals it. */
const SAMPLE_SIZES = [7, 1, 448];

/** The file's value for each symbol that overrides a static dimension. */
export function getOverriddenSizes(inference: Inference): Record<string, number> {
  const { symbols } = getConstraintSystem(inference), sizes = new Map<string, number>();
  for (const input of inference.graph.inputs) {
    const replaced = inference.graph.graph.replacedSizes.get(input), { dims } = inference.of(input);
    if (!dims || replaced?.length !== dims.length) continue;
    dims.forEach(({ name }, axis) => {
      const value = replaced[axis];
      if (name !== undefined && value !== undefined && symbols.includes(name)) sizes.set(name, value);
    });
  }
  return Object.fromEntries(sizes);
}

/** The symbols of `original` that the constraints keep at or near their values in it. */
export function findFixedSymbols(inference: Inference, original: Bindings): string[] {
  const { region } = getConstraintSystem(inference), entries = Object.entries(original);
  const isFeasible = (sets: [string, PeriodicSet][]): boolean =>
    findPoint(region.withSets(sets), new Budget(DEFAULT_WORK / 8)) !== undefined;
  return entries.flatMap(([symbol, size]) => {
    const distant: [string, PeriodicSet] = [symbol, getDistantSizes(size)];
    const others = entries.filter(([name]) => name !== symbol)
      .map(([name, value]): [string, PeriodicSet] => [name, PeriodicSet.between(value, value)]);
    return isFeasible([distant, ...others]) || isFeasible([distant]) ? [] : symbol;
  });
}

/** Propagates the symbols of `original`. Undefined if the graph fails at those values. */
export function propagateOverrides(inference: Inference, original: Bindings): PropagationState | undefined {
  const others = getConstraintSystem(inference).symbols.filter((symbol) => !Object.hasOwn(original, symbol));
  for (const sample of others.length > 0 ? SAMPLE_SIZES : [0]) {
    const sizes = { ...Object.fromEntries(others.map((symbol) => [symbol, sample])), ...original };
    const bound = bindWithoutErrors(inference, sizes);
    if (bound) return propagateAxes(inference, bound, sizes, Object.keys(original));
  }
}

/** The causes of the obstacles that are certainly hard-coded constants. */
const CONSTANT_CAUSES: readonly Obstacle["cause"][] = [
  "varying-constant",
  "static-operand",
  "ambiguous-reshape",
  "ambiguous-size",
];

const toConstant = (
  { node, tensor, kind, values, symbols, isSilent }: HardcodedConstant,
): HardcodedConstant => (
  { node, tensor, kind, values, symbols, isSilent }
);

/** Null unless an override replaced a static dimension with a symbol. */
export function analyzeOverriddenAxes(inference: Inference): OverriddenAxes | null {
  const original = getOverriddenSizes(inference), symbols = Object.keys(original);
  if (symbols.length === 0) return null;
  const state = getRerunCost(inference) <= DEFAULT_WORK ? propagateOverrides(inference, original) : undefined;
  const findings = state?.findings ?? [], fixed = findFixedSymbols(inference, original);
  const constants = findings.filter((finding) =>
    !("cause" in finding) || CONSTANT_CAUSES.includes(finding.cause) ||
    finding.cause === "weight" && finding.symbols.some((symbol) => fixed.includes(symbol))
  ).map(toConstant);
  const held = symbols.filter((symbol) =>
    fixed.includes(symbol) || constants.some((constant) => constant.symbols.includes(symbol))
  );
  const suspected = findings.filter((x) => "cause" in x && x.cause === "suspected-size").map(toConstant);
  const free = symbols.filter((symbol) => !held.includes(symbol));
  return { original, constants, suspected, free, held, complete: state?.isComplete ?? false };
}
