/** What a model costs, as formulas in its sizes. */

import {
  checkOptions,
  checkRecord,
  compileGlob,
  createArgumentError,
  InputError,
  quote,
  suggestName,
} from "../../base/mod.ts";
import { type Dim, sumDims } from "../../dim/mod.ts";
import { checkInference, type Inference } from "../../infer/mod.ts";
import { type Accuracy, combineAccuracy } from "../shared/accuracy.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";
import { flattenSteps, getNestedGraph } from "../shared/inlined_graph.ts";
import { maximizeUnknowns } from "../sizes/extremes.ts";
import { countArithmetic, type LayerCost } from "./arithmetic.ts";
import { type Bytes, computeBytes, computeMemory, pruneCandidates } from "./memory.ts";
import { computeReceptiveFields, type ReceptiveField } from "./receptive_field.ts";
import { multiplyByRepeatCount } from "./repeat_count.ts";

/** What a model costs. It is JSON as it stands. */
export interface Cost {
  /** The nodes that have parameters or multiply-accumulates. */
  readonly layers: readonly LayerCost[];
  /** The parameters of all weights: those that packed weights represent, without scales and zero points. */
  readonly parameters: Dim;
  /** The bytes of the stored tensors, scales and zero points included. */
  readonly weightBytes: Dim;
  /** The multiply-accumulates of all nodes. */
  readonly macs: Dim;
  /** Twice `macs`. */
  readonly flops: Dim;
  /** The peak of live activation bytes is the largest of these; which one may depend on the sizes. */
  readonly peak: readonly Bytes[];
  /** Each candidate of `peak`, plus `weightBytes`. */
  readonly total: readonly Bytes[];
  /** The largest activation is the largest of these. */
  readonly largest: readonly Bytes[];
  /** The bytes of each named group of tensors. */
  readonly groups: readonly (Bytes & { readonly tensors: number })[];
  /** The receptive field of each node with a sliding window. */
  readonly receptiveFields: readonly ReceptiveField[];
  /** The nodes with a window, or around one, whose receptive field is not known. */
  readonly unknownReceptiveFields: readonly string[];
  /**
   * The figures with the `maximized` data-dependent dimensions at their upper bounds; null if none has such a
   * dimension. One with no upper bound stays a symbol.
   */
  readonly worstCase:
    | Pick<Cost, "macs" | "flops" | "peak" | "total" | "largest" | "groups"> & {
      readonly maximized: readonly string[];
    }
    | null;
  /** How each figure relates to the true one. `macs` also covers `flops`, and `bytes` covers `peak` and `largest`. */
  readonly accuracy: Readonly<Record<"parameters" | "weightBytes" | "macs" | "bytes" | "total", Accuracy>>;
  /** The nodes whose branch depends on data. Each figure takes the branch that makes it largest. */
  readonly undecided: readonly string[];
  /** The ops whose arithmetic is not counted. */
  readonly uncounted: readonly {
    /** The op. */
    readonly op: string;
    /** How many nodes have it. */
    readonly nodes: number;
    /** Whether the total may be too low for it: the op has no shape function, or a shape is unknown. */
    readonly missing: boolean;
  }[];
  /** The activations whose bytes are not known, and so are not counted. */
  readonly unsized: readonly string[];
}

/** The options of `cost`. */
export interface CostOptions {
  /** Patterns of tensors' names to sum the bytes of, such as `{ cache: "present.*" }`. */
  readonly groups?: Readonly<Record<string, string>>;
}

function sumGroups(inference: Inference, groups: NonNullable<CostOptions["groups"]>): Cost["groups"] {
  checkRecord("cost", "groups", groups, '{ cache: "present.*" }');
  return Object.entries(groups).map(([name, pattern]) => {
    if (typeof pattern !== "string") {
      throw createArgumentError("cost", `groups.${name}`, "a pattern string", pattern);
    }
    const all = inference.tensors(),
      matches = compileGlob(pattern),
      members = all.filter((entry) => matches(entry.name));
    const fail = (detail: string): never => {
      throw new InputError(detail, { context: `Cannot sum the group ${quote(name)}` });
    };
    if (members.length === 0) {
      fail(`no tensor matches ${quote(pattern)}${suggestName(pattern, all.map((x) => x.name))}`);
    }
    const sizes = members.map((member) => {
      const bytes = computeBytes(member.info) ?? fail(`the size of ${quote(member.name)} is unknown`);
      return multiplyByRepeatCount(inference, member.tensor, bytes);
    });
    return { name, bytes: sumDims(sizes), tensors: members.length };
  });
}

/** The candidates for the peak, each with the weights. */
const addWeightBytes = (peak: readonly Bytes[], weightBytes: Dim): Bytes[] =>
  peak.map(({ name, bytes }) => ({ name, bytes: bytes.add(weightBytes) }));

/** Null if no figure depends on a bounded dimension that has no formula. */
function computeWorstCase(inference: Inference, exact: Omit<Cost, "worstCase">): Cost["worstCase"] {
  if (!inference.symbols.some(({ kind }) => kind === "unknown")) return null;
  const maximized = new Set<string>();
  const maximize = (amount: Dim): Dim => maximizeUnknowns(inference, amount, maximized);
  const maximizeBytes = <T extends Bytes>(item: T): T => ({ ...item, bytes: maximize(item.bytes) });
  const macs = maximize(exact.macs), groups = exact.groups.map(maximizeBytes);
  const candidates = [exact.peak, exact.largest].map((list) => list.map(maximizeBytes));
  if (maximized.size === 0) return null;
  const [peak = [], largest = []] = candidates.map((list) => pruneCandidates(list, inference.facts));
  const total = addWeightBytes(peak, exact.weightBytes);
  return { macs, flops: macs.mul(2), peak, total, largest, groups, maximized: [...maximized].sort() };
}

const computeTotals = memoizePerInference((inference): Omit<Cost, "groups" | "worstCase"> => {
  const { layers, parameters, macs, uncounted, weights, accuracy: macAccuracy } = countArithmetic(inference);
  const weightBytes = weights.sumBytes(), { accuracy: bytes, ...memory } = computeMemory(inference);
  // A loop that is closed through a Merge has no trip count, and its nodes are counted once.
  const hasCycle = inference.frames.some(({ graph }) => graph.backEdges.size > 0);
  const undecided = flattenSteps(getNestedGraph(inference).steps)
    .filter(({ bodies }) => bodies.some(({ execution }) => execution.when === "data"));
  const accuracy = hasCycle ? { macs: "unknown", bytes: "unknown" } as const : { macs: macAccuracy, bytes };
  return {
    layers,
    parameters,
    macs,
    uncounted,
    weightBytes,
    flops: macs.mul(2),
    ...memory,
    total: addWeightBytes(memory.peak, weightBytes),
    ...computeReceptiveFields(inference),
    accuracy: {
      parameters: weights.parameterAccuracy,
      weightBytes: weights.byteAccuracy,
      ...accuracy,
      total: combineAccuracy(accuracy.bytes, weights.byteAccuracy),
    },
    undecided: [...new Set(undecided.map(({ name }) => name))],
  };
});

/**
 * The parameters, multiply-accumulates, memory and receptive fields of a model.
 * @param inference The result of `infer`.
 * @param options The groups of tensors whose bytes are summed.
 */
export function cost(inference: Inference, options: CostOptions = {}): Cost {
  checkInference("cost", inference);
  checkOptions("cost", options, ["groups"]);
  const exact = { ...computeTotals(inference), groups: sumGroups(inference, options.groups ?? {}) };
  return { ...exact, worstCase: computeWorstCase(inference, exact) };
}
