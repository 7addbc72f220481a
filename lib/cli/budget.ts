/** `solve --budget`: the largest size whose bytes or operations fit. */

import { type Accuracy, type Cost, cost } from "../analysis/cost/mod.ts";
import { largestSize } from "../analysis/mod.ts";
import { combineAccuracy } from "../analysis/shared/accuracy.ts";
import { createNameError, InputError, quote } from "../base/mod.ts";
import type { Dim } from "../dim/mod.ts";
import type { Inference } from "../infer/mod.ts";
import {
  type BudgetLimit,
  type BudgetResult,
  describeGroup,
  formatBudgetResults,
  QUANTITY_DESCRIPTIONS,
} from "../report/messages/budget.ts";
import { formatResult, type Outcome } from "./command.ts";
import type { Request } from "./options.ts";
import { parseByteCount, parseOperationCount, parsePairs, splitList } from "./parse_values.ts";

/** A quantity that `--budget` can limit. */
interface Quantity extends Pick<BudgetLimit, "unit" | "description"> {
  /** The quantity is the maximum of these. */
  readonly amounts: readonly Dim[];
  readonly accuracy: Accuracy;
  /** The fields of `Cost` that qualify it. */
  readonly caveats: readonly ("unsized" | "undecided" | "uncounted")[];
}

function listQuantities(counted: Cost): Map<string, Quantity> {
  const { accuracy, weightBytes } = counted;
  const createMemory = (part: "peak" | "total" | "largest"): Quantity => ({
    description: QUANTITY_DESCRIPTIONS[part],
    amounts: counted[part].map(({ bytes }) => bytes),
    accuracy: part === "total" ? accuracy.total : accuracy.bytes,
    unit: "bytes",
    caveats: ["unsized", "undecided"],
  });
  const createOperations = (name: "macs" | "flops"): Quantity => ({
    description: QUANTITY_DESCRIPTIONS[name],
    amounts: [counted[name]],
    accuracy: accuracy.macs,
    unit: "operations",
    caveats: ["undecided", "uncounted"],
  });
  const createSum = (description: string, bytes: Dim, accuracy: Accuracy): Quantity => (
    { description, amounts: [bytes], accuracy, unit: "bytes", caveats: [] }
  );
  const quantities = new Map([
    ["peak", createMemory("peak")],
    ["total", createMemory("total")],
    ["weights", createSum(QUANTITY_DESCRIPTIONS.weights, weightBytes, accuracy.weightBytes)],
    ["largest", createMemory("largest")],
    ["macs", createOperations("macs")],
    ["flops", createOperations("flops")],
  ]);
  // A group takes precedence over any other quantity of its name.
  for (const { name, bytes } of counted.groups) {
    if (name === "peak" || name === "largest") {
      throw new InputError("it is reserved", { context: `Cannot name a group ${quote(name)}` });
    }
    quantities.set(name, createSum(describeGroup(name), bytes, "exact"));
  }
  return quantities;
}

/** Returns a function that finds the largest value of a symbol within the budgets of `request`. */
function createSolver({ options }: Request, inference: Inference): (symbol: string) => BudgetResult {
  const counted = cost(inference, { groups: parsePairs("group", options.group) });
  const quantities = listQuantities(counted);
  const selected = Object.entries(parsePairs("budget", options.budget, "peak")).map(([name, text]) => {
    const quantity = quantities.get(name);
    if (!quantity) {
      const detail = `${quote(name)} is not a total or a group`;
      throw createNameError("Cannot use --budget", detail, name, quantities.keys());
    }
    const parseLimit = quantity.unit === "bytes" ? parseByteCount : parseOperationCount;
    return { ...quantity, name, limit: parseLimit(text) };
  });
  const limits = selected.flatMap(({ amounts, limit }) => amounts.map((amount) => [amount, limit] as const));
  const accuracy = selected.map((quantity) => quantity.accuracy).reduce(combineAccuracy, "exact");
  const caveats = new Set(selected.flatMap((quantity) => quantity.caveats));
  return (symbol) => ({
    symbol,
    ...largestSize(inference, symbol, limits, { accuracy }),
    budgets: selected.map(({ name, limit, unit, description }) => ({ name, limit, unit, description })),
    unsized: caveats.has("unsized") ? counted.unsized : [],
    undecided: caveats.has("undecided") ? counted.undecided : [],
    uncounted: caveats.has("uncounted")
      ? counted.uncounted.filter(({ missing }) => missing).map(({ op }) => op)
      : [],
  });
}

export function runBudgetQuery(request: Request, inference: Inference): Outcome {
  const free = inference.symbols.filter(({ kind }) => kind === "axis").map(({ name }) => name);
  const requestedSymbols = new Set(splitList(request.options.for));
  if (requestedSymbols.size === 0 && free.length !== 1) {
    throw new InputError(
      free.length > 0 ? `choose one of ${free.join(", ")} with --for` : "every size is fixed or bound",
      { context: "Cannot tell which size to make largest" },
    );
  }
  const solveBudget = createSolver(request, inference);
  const results = (requestedSymbols.size > 0 ? [...requestedSymbols] : free).map((symbol) => {
    const result = solveBudget(symbol);
    const isInfeasible = result.complete && result.size === null && !result.unbounded;
    // The formulas assume that an axis is at least 1, but an empty one may be valid, as a cache's length is.
    return isInfeasible && free.includes(symbol)
      ? createSolver(request, inference.allowZero([symbol]))(symbol)
      : result;
  });
  return {
    output: formatResult(
      request,
      results.length > 1 ? { results } : results[0],
      () => formatBudgetResults(results, free),
    ),
    status: results.every(({ size, unbounded }) => unbounded || (size ?? 0) > 0) ? 0 : 1,
  };
}
