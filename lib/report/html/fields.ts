/** The initial values of the page's input fields, and the conditions that validate them. */

import { computeSymbolSizes } from "../../analysis/sizes/valid_sizes.ts";
import {
  type Bindings,
  type Condition,
  Dim,
  ge,
  getConditionSymbols,
  getLinearForm,
  printCondition,
  splitTerms,
} from "../../dim/mod.ts";
import { createConstraintCell } from "../document/valid_section.ts";
import { nearestSizes } from "../messages/mod.ts";
import type { View } from "../view/view.ts";
import type { Bytecode } from "./bytecode.ts";
import { renderInline } from "./markup.ts";

/** The initial value if the example has none: a power of two, which most networks can halve repeatedly. */
const DEFAULT_SIZE = 256;

interface Check {
  readonly instruction: number;
  readonly fields: number[];
  readonly html: string;
}

export interface Checks {
  /** The model rejects values that violate one of these. */
  readonly constraints: Check[];
  /** Values that violate one of these may be valid, but the formulas do not apply to them. */
  readonly assumptions: Check[];
  /** The minimum and maximum of each field, over all values of the others. */
  readonly ranges: [number, number | null][];
  /** Whether satisfying `constraints` guarantees that the model runs. */
  readonly isComplete: boolean;
}

/** The example's bindings, and valid values for the other `fields`. */
export function getInitialSizes({ inference, bound = inference }: View, fields: readonly string[]): Bindings {
  const shapes = inference.graph.inputs.map((input) => inference.of(input).dims ?? []);
  const batches = shapes.map(([first]) => first?.name), terms = shapes.flat().flatMap(splitTerms);
  const attributes = inference.symbols.filter(({ kind }) => kind === "attribute").map(({ name }) => name);
  /** An axis of `32*h` starts at the default size, rather than `h` itself. */
  function getDefaultValue(name: string): number {
    const factors = terms.flatMap((term) => getLinearForm(term) ?? []);
    const [, factor = 1] = factors.find(([symbol, factor]) => symbol === name && factor > 0n) ?? [];
    return Math.ceil(DEFAULT_SIZE / Number(factor));
  }
  const requested = Object.fromEntries(
    fields.filter((name) => !Object.hasOwn(bound.bindings, name))
      .map((name) => [name, batches.includes(name) || attributes.includes(name) ? 1 : getDefaultValue(name)]),
  );
  const { above, nearest } = Object.keys(requested).length > 0
    ? nearestSizes(bound, requested)
    : { above: {}, nearest: {} };
  return { ...requested, ...above ?? nearest, ...bound.bindings };
}

export function compileChecks(view: View, program: Bytecode): Checks {
  const { inference, valid, notation } = view, { fields } = program, sizes = computeSymbolSizes(inference);
  const compileCheck = (
    condition: Condition,
    html = renderInline(notation.formatCondition(condition)),
  ): Check => ({
    instruction: program.compileCondition(condition),
    fields: getConditionSymbols(condition).flatMap((name) => program.getField(name) ?? []),
    html,
  });
  const requirePositive = (name: string): Condition => ge(Dim.symbol(name), 1);
  const assumed = new Map(
    inference.assumptions.map(({ condition }) => [printCondition(condition), condition]),
  );
  const byZero = Map.groupBy(fields, (name) => sizes[name]?.zero);
  // The formulas were verified with each of these at 0, but only one at a time.
  const zeroCapable = (byZero.get("works") ?? []).filter((name) =>
    assumed.delete(printCondition(requirePositive(name)))
  );
  const nonZeroCount = zeroCapable.reduce((count, name) => count.add(Dim.symbol(name).min(1)), Dim.of(0));

  return {
    constraints: valid.status === "none" ? [compileCheck(false, "no size works")] : [
      ...valid.rules.map((rule) =>
        compileCheck(rule.condition, renderInline(createConstraintCell(view, rule)))
      ),
      ...(byZero.get("fails") ?? []).map((name) => compileCheck(requirePositive(name))),
    ],
    assumptions: [
      ...[...assumed.values()].map((condition) => compileCheck(condition)),
      ...zeroCapable.length > 1
        ? [compileCheck(ge(nonZeroCount, zeroCapable.length - 1), "at most one size is 0")]
        : [],
    ],
    ranges: fields.map((name) => {
      const ranges = sizes[name]?.ranges ?? [];
      return [ranges[0]?.min ?? 1, ranges.at(-1)?.max ?? null];
    }),
    isComplete: valid.unchecked.length === 0,
  };
}
