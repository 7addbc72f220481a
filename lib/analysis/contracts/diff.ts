/** Compares the interfaces of two models: their tensors, element types, output formulas and valid sizes. */

import { checkOptions, createArgumentError } from "../../base/mod.ts";
import type { Bindings } from "../../dim/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import { checkInference, type Inference } from "../../infer/mod.ts";
import { LABELS, mapPair, type Pair, pairTensors } from "./align_inputs.ts";
import { compareSizes, type Findings, toTensorPair } from "./compare_sizes.ts";
import { hasFixedRank, type Refusal, type ReportedDims } from "./model_view.ts";
import { type CoveredSizes, parseRanges, type RangeLike } from "./size_domain.ts";
import { type ProofGap, removeDuplicateGaps } from "./verify.ts";

/** The options of `diffModels`. */
export interface DiffOptions {
  /** The sizes to compare at, by the symbols of either model. Any other axis takes every size from 1 up. */
  readonly ranges?: Readonly<Record<string, RangeLike>>;
  /** Whether inputs and outputs may have other names and another order. By default they may only if the files' formats differ. */
  readonly ignoreNames?: boolean;
}

/** An input or an output, by its name in each model. */
export interface TensorPair {
  /** Which of the two it is. */
  readonly role: "input" | "output";
  /** Its name in the first model and in the second; null where it has no counterpart. */
  readonly names: readonly [a: string | null, b: string | null];
}

/** Input sizes at which two models differ. */
export interface Witness {
  /** The values of the symbols. */
  readonly bindings: Bindings;
  /** The inputs' shapes, by their names in the first model. */
  readonly inputs: Readonly<Record<string, readonly number[]>>;
}

/** A difference between two interfaces. Each pair holds the first model's value, then the second's. */
export type Difference =
  /** Only one model has the tensor, or its names differ. */
  | TensorPair & { readonly kind: "missing" | "name" }
  /** The tensor is the first of its role that has another index. */
  | TensorPair & { readonly kind: "order"; readonly indices: readonly [a: number, b: number] }
  | TensorPair & { readonly kind: "dtype"; readonly dtypes: readonly [a: string, b: string] }
  /** The ranks of an input differ. */
  | TensorPair & { readonly kind: "rank"; readonly shapes: readonly [a: ReportedDims, b: ReportedDims] }
  /** An output has the `formulas`, which give different `shapes` at `witness`. */
  | TensorPair & {
    readonly kind: "shape";
    readonly formulas: readonly [a: ReportedDims | null, b: ReportedDims | null];
    readonly shapes: readonly [a: ReportedDims, b: ReportedDims];
    readonly witness: Witness;
  }
  /** Only the model `acceptedBy` accepts `witness`. */
  | {
    readonly kind: "sizes";
    readonly acceptedBy: "a" | "b";
    readonly witness: Witness;
    readonly refusal: Refusal;
  };

/** The result of `diffModels`, as plain data. */
export interface ModelDiff {
  /** The interfaces are proved equal for all of `sizes`; they differ; or neither was shown. */
  readonly status: "equivalent" | "different" | "unknown";
  /** The sizes that were compared; null if the inputs do not correspond. */
  readonly sizes: CoveredSizes | null;
  /** How the inputs and the outputs were paired. */
  readonly tensors: readonly TensorPair[];
  /** The differences that were found. */
  readonly differences: readonly Difference[];
  /** What could not be decided. */
  readonly gaps: readonly ProofGap[];
}

const isComplete = (pair: Pair<Tensor | undefined>): pair is Pair<Tensor> => pair.every(Boolean);
/** Whether both models accept any shape for a pair of inputs, since neither declares a rank or uses it. */
const isUnconstrained = (models: Pair<Inference>, inputs: Pair<Tensor>): boolean =>
  inputs.every((input, i) => {
    const { graph } = models[i]!;
    return !models[i]!.of(input).dims && graph.getConsumers(input).length === 0 &&
      !graph.outputs.includes(input);
  });

/** Compares the names, the element types and, for an input, the ranks of one pair. */
function compareDeclarations(
  models: Pair<Inference>,
  role: TensorPair["role"],
  pair: Pair<Tensor | undefined>,
  ignoreNames: boolean,
  { differences, gaps }: Findings,
): void {
  const subject = toTensorPair(role, pair);
  if (!isComplete(pair)) return void differences.push({ kind: "missing", ...subject });
  if (!ignoreNames && pair[0].name !== pair[1].name) differences.push({ kind: "name", ...subject });
  const infos = mapPair(pair, (tensor, i) => models[i].info(tensor)), [a, b] = infos;
  if (a.dtype && b.dtype && a.dtype !== b.dtype) {
    differences.push({ kind: "dtype", ...subject, dtypes: [a.dtype, b.dtype] });
  }
  infos.forEach(({ dtype, shape }, i) => {
    const origin = { tensor: pair[i]!.name, model: LABELS[i] };
    if (role === "input" && !hasFixedRank(shape) && !isUnconstrained(models, pair)) {
      gaps.push({ cause: "unknown-shape", ...origin });
    } else if (!dtype && models[i]!.errors.length === 0) gaps.push({ cause: "unknown-dtype", ...origin });
  });
  if (role === "input" && hasFixedRank(a.shape) && hasFixedRank(b.shape) && a.shape.rank !== b.shape.rank) {
    differences.push({ kind: "rank", ...subject, shapes: mapPair(infos, ({ shape }) => shape.toJSON()!) });
  }
}

/** The first tensor that has another index in each model, if they have the same tensors. */
function compareOrder(
  role: TensorPair["role"],
  pairs: readonly Pair<Tensor | undefined>[],
  order: readonly Tensor[],
): Difference[] {
  const index = pairs.every(isComplete) ? pairs.findIndex(([, partner], i) => partner !== order[i]) : -1,
    pair = pairs[index];
  return pair
    ? [{ kind: "order", ...toTensorPair(role, pair), indices: [index, order.indexOf(pair[1]!)] }]
    : [];
}

/**
 * Compares two models' inputs, outputs, element types, output shapes and valid sizes, up to the names of symbols.
 * @param a The inference of the first model.
 * @param b The inference of the second model.
 * @param options The sizes to compare at, and whether the tensors' names count.
 */
export function diffModels(a: Inference, b: Inference, options: DiffOptions = {}): ModelDiff {
  const models = [a, b] as const;
  for (const model of models) checkInference("diffModels", model);
  checkOptions("diffModels", options, ["ranges", "ignoreNames"]);
  const { ignoreNames = a.graph.graph.format !== b.graph.graph.format } = options;
  if (typeof ignoreNames !== "boolean") {
    throw createArgumentError("diffModels", "ignoreNames", "a boolean", ignoreNames);
  }
  const ranges = parseRanges("diffModels", options.ranges ?? {});
  const inputs = pairTensors(a.graph.inputs, b.graph.inputs),
    outputs = pairTensors(a.graph.outputs, b.graph.outputs);
  const findings: Findings = { differences: [], gaps: [] }, { differences, gaps } = findings;
  for (const pair of inputs) compareDeclarations(models, "input", pair, ignoreNames, findings);
  for (const pair of outputs) compareDeclarations(models, "output", pair, ignoreNames, findings);
  if (!ignoreNames) {
    differences.push(
      ...compareOrder("input", inputs, b.graph.inputs),
      ...compareOrder("output", outputs, b.graph.outputs),
    );
  }

  const pairedInputs = inputs.filter(isComplete).filter((pair) => !isUnconstrained(models, pair));
  const haveSameRanks = pairedInputs.every(([first, second]) =>
    hasFixedRank(a.of(first)) && hasFixedRank(b.of(second)) && a.of(first).rank === b.of(second).rank
  );
  const compared = haveSameRanks
    ? compareSizes(models, pairedInputs, outputs.filter(isComplete), ranges)
    : undefined;
  differences.push(...compared?.differences ?? []);
  gaps.push(...compared?.gaps ?? []);
  return {
    status: differences.length > 0 ? "different" : gaps.length > 0 ? "unknown" : "equivalent",
    sizes: compared?.sizes ?? null,
    tensors: [
      ...inputs.map((pair) => toTensorPair("input", pair)),
      ...outputs.map((pair) => toTensorPair("output", pair)),
    ],
    differences,
    gaps: removeDuplicateGaps(gaps),
  };
}
