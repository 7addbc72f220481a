/** Reshaping to a target in which -1, and for some frameworks 0, are placeholders. */

import {
  and,
  type Condition,
  type Dim,
  divisible,
  eq,
  ge,
  type InferenceContext,
  type Mismatch,
  not,
  or,
  Shape,
} from "../../../lib/rule/mod.ts";
import {
  computeRatio,
  computeRatioUnderAssumptions,
  createEqualCountCondition,
} from "../dim_math/element_count.ts";
import type { PartialDims } from "../constant_folding/data_movement.ts";
import { findNonZeroAxes } from "./reshape_zeros.ts";
import { containsZero, requireAtLeast } from "./constraints.ts";

/** How a framework interprets zeros in a target shape. */
export interface ZeroSemantics {
  /** A 0 copies the input's dimension on that axis. */
  readonly copies: boolean;
  /** A -1 is ambiguous if another dimension is 0. With `matched`, it is inferred from the non-zero dimensions. */
  readonly inferredDimWithZero: "error" | "matched" | "unknown";
}

/** A 0 is a literal dimension, as in TensorFlow and under ONNX's `allowzero`. */
export const PLAIN_ZEROS: ZeroSemantics = { copies: false, inferredDimWithZero: "matched" };

/** The dimension inferred for a -1, and the condition that it exists. */
interface InferredDim {
  readonly size: Dim;
  readonly fits: Condition;
}

/** With more entries than this that may be 0 or -1, formulas are kept only if they have no unknown symbol. */
const MAX_AMBIGUOUS_ENTRIES = 2;
/** The complexity limit of a conditional between an entry and the dimension that it copies, as a divisor. */
const MAX_CHOICE_COMPLEXITY = 400;

/** Requires the element counts to match. The reason shows the target, since a constant one makes an axis static. */
function requireFit(
  c: InferenceContext,
  condition: Condition,
  entries: PartialDims,
  counts?: Mismatch,
): void {
  if (condition === true) return;
  const kind = entries.every((entry) => entry?.isConstant) ? "constant target" : "target";
  const target = entries.map((entry) => entry ?? "?").join(", ");
  const reason = `the elements must fit the ${kind} shape [${target}]`;
  c.require(condition, reason, counts && { ...counts, operand: "input" });
}

/** The size for an entry that copies the input's axis where it is 0. */
function resolveCopiedDim(c: InferenceContext, entry: Dim, input: Shape, axis: number): Dim | undefined {
  const copied = input.dims?.[axis];
  if (!input.dims) return undefined;
  if (copied) return c.choose(eq(entry, 0), copied, entry);
  c.require(not(eq(entry, 0)), `a 0 in the target cannot copy axis ${axis}, which the input lacks`);
  return entry;
}

function inferMissingDim(
  c: InferenceContext,
  input: readonly Dim[],
  others: readonly Dim[],
  zeros: ZeroSemantics,
): InferredDim {
  const isEmpty = containsZero(others.filter((size) => !c.proves(ge(size, 1))));
  const replaceZeros = (sizes: readonly Dim[]): Dim[] => sizes.map((size) => c.max(size, 1));
  const factors = isEmpty === true ? replaceZeros(others) : others;
  const { top, bottom } = computeRatioUnderAssumptions(c, input, factors);
  const excludesZero = isEmpty === false || zeros.inferredDimWithZero === "error";
  const divisor = excludesZero ? bottom : c.max(bottom, 1);
  const size = top.floorDiv(divisor), divides = divisor.value === 1 || divisible(top, divisor);
  if (excludesZero) return { size, fits: and(not(isEmpty), divides) };

  const fits = and(or(isEmpty, divides), or(not(isEmpty), containsZero(input)));
  if (zeros.inferredDimWithZero === "unknown") {
    return { size: c.unknownDim("a -1 is ambiguous if another dimension is 0"), fits };
  }
  const matched = computeRatio(c, replaceZeros(input), replaceZeros(others));
  return { size: c.choose(isEmpty, matched.top.floorDiv(matched.bottom), size), fits };
}

/** The dimension that an entry unambiguously denotes; undefined if it may be -1, or may be a 0 that copies. */
function resolveLiteralDim(
  c: InferenceContext,
  entry: Dim,
  input: Shape,
  axis: number,
  hasInferredDim: boolean,
  zeros: ZeroSemantics,
): Dim | undefined {
  if (input.at(axis)?.structurallyEquals(entry)) return entry;
  if (entry.value === -1) c.fail(`at most one entry of the target shape may be -1, but entry ${axis} is too`);
  if (zeros.copies && entry.value === 0) return resolveCopiedDim(c, entry, input, axis);
  requireAtLeast(c, entry, hasInferredDim ? 0 : -1, `entry ${axis} of the target shape cannot be negative`);
  return c.proves(ge(entry, zeros.copies ? 1 : 0)) ? entry : undefined;
}

/** The condition that `entry` resolves to `size`. */
function resolvesTo(entry: Dim, size: Dim, copied: Dim | undefined, zeros: ZeroSemantics): Condition {
  if (!zeros.copies) return or(eq(entry, size), eq(entry, -1));
  const isCopy = copied !== undefined && and(eq(entry, 0), eq(copied, size));
  return or(and(eq(entry, size), ge(entry, 1)), isCopy, eq(entry, -1));
}

/** The shape with these sizes, which must hold as many elements as the input. */
function requireEqualCount(
  c: InferenceContext,
  input: readonly Dim[],
  sizes: Dim[],
  entries: PartialDims,
): Shape {
  const fits = createEqualCountCondition(c, input, sizes);
  const counts = fits === false
    ? { expected: c.numElements(sizes), actual: c.numElements(input) }
    : undefined;
  requireFit(c, fits, entries, counts);
  return new Shape(sizes);
}

/** The shape that `input` takes for these target entries. */
export function reshape(
  c: InferenceContext,
  input: Shape,
  entries: PartialDims,
  zeros: ZeroSemantics,
): Shape {
  const inferredAxis = entries.findIndex((entry) => entry?.value === -1), { dims } = input;
  const sizes = entries.map((entry, axis) => {
    if (!entry || axis === inferredAxis) return undefined;
    if (entry.value !== undefined && entry.value > 0) return entry;
    return resolveLiteralDim(c, entry, input, axis, inferredAxis >= 0, zeros);
  });
  if (!dims) return c.makeShape(sizes);
  if (zeros.copies && sizes.some((size, i) => !size && i !== inferredAxis)) {
    for (const i of findNonZeroAxes(c, dims, entries)) {
      requireFit(c, ge(entries[i]!, 1), entries);
      sizes[i] = entries[i];
    }
  }

  const axis = inferredAxis < 0 ? sizes.indexOf(undefined) : inferredAxis;
  const resolve = (i: number): void => {
    const entry = entries[i];
    if (sizes[i]) return;
    const size = entry && zeros.copies ? resolveCopiedDim(c, entry, input, i) : entry;
    sizes[i] = !size || size.complexity <= MAX_CHOICE_COMPLEXITY || size.structurallyEquals(entry!)
      ? size
      : undefined;
  };
  if (axis >= 0) {
    const ambiguous = entries.filter((_, i) => !sizes[i]);
    const isKnownDim = (entry?: Dim): boolean =>
      !!entry && !c.hasUnknownSymbol(entry) && c.proves(ge(entry, 0));
    const isOverLimit = ambiguous.length > MAX_AMBIGUOUS_ENTRIES;
    if (isOverLimit && ambiguous.filter((entry) => !isKnownDim(entry)).length > 1) return c.makeShape(sizes);
    for (let i = 0; i < sizes.length; i++) if (i !== axis) resolve(i);
    const others = sizes.toSpliced(axis, 1), entry = entries[axis];
    // If the other dimensions are non-zero, the element count determines this one regardless of its entry.
    if (
      others.every((size) => size !== undefined) &&
      (axis === inferredAxis || others.every((size) => c.proves(ge(size, 1))))
    ) {
      const { size, fits } = inferMissingDim(c, dims, others, zeros);
      const isSize = entry && axis !== inferredAxis && c.proves(ge(entry, 0));
      const explicit = isSize ? resolveCopiedDim(c, entry, input, axis) : undefined;
      sizes[axis] = explicit ? c.selectRepresentative(c.simplify(size), explicit) : c.simplify(size);
      if (explicit?.structurallyEquals(sizes[axis])) {
        return requireEqualCount(c, dims, sizes as Dim[], entries);
      }
      const isConsistent = !entry || axis === inferredAxis || resolvesTo(entry, size, dims[axis], zeros);
      const counts: Mismatch | undefined = fits === false && !others.some(({ value }) => value === 0)
        ? { actual: c.numElements(dims), relation: "a multiple of", expected: c.numElements(others) }
        : undefined;
      requireFit(c, and(fits, isConsistent), entries, counts);
      return new Shape(sizes as Dim[]);
    }
    resolve(axis);
  }

  // With several entries that may be -1, a formula would be too long to be of use.
  const result = sizes.filter((size): size is Dim =>
    size !== undefined && (axis < 0 || c.proves(ge(size, 0)))
  );
  if (result.length < sizes.length) {
    return c.makeShape(sizes.map((size) => result.includes(size!) ? size : undefined));
  }
  return requireEqualCount(c, dims, result, entries);
}

/** Sets output 0 to input 0 reshaped to `target`, which is undefined if its length is unknown. */
export function setReshaped(
  c: InferenceContext,
  target: PartialDims | undefined,
  zeros: ZeroSemantics,
): void {
  c.forward(0, 0, target ? reshape(c, c.input(0), target, zeros) : Shape.UNKNOWN);
}

/** The target shape in input `i`, a vector or a scalar. */
export function readTargetShape(c: InferenceContext, i: number): PartialDims | undefined {
  c.withRankAtMost(c.input(i), 1);
  return c.dims(i);
}
