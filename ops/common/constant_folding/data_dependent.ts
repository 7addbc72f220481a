/** Ops that select elements by value, so that their output dimensions depend on data. */

import {
  Dim,
  type DType,
  type Element,
  ge,
  type InferenceContext,
  le,
  type Operand,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { castElement } from "./cast.ts";
import { tabulate } from "./indexing.ts";

/** 1 for each element of an input that is not 0, and 0 for each that is, if all are known. */
export function getNonZeroFlags(c: InferenceContext, i: number): Dim[] | undefined {
  const flags = c.values(i)?.map((x) => c.dtype(i) === "bool" ? x : castElement(c, x, "bool"));
  return flags?.every((x) => x instanceof Dim) ? flags : undefined;
}

/** The number of nonzero elements of input `i`. Nodes that read the same value get the same symbol. */
export function countNonZero(c: InferenceContext, i: number): Dim {
  const { shape, valueId, details: { valueRange: range } } = c.info(i), flags = getNonZeroFlags(c, i);
  if (flags) return sumDims(flags);
  const total = shape.dims && c.numElements(shape);
  if (total && range && c.proves(ge(range.min, 1))) return total;
  if (range?.min.value === 0 && range.max.value === 0) return Dim.of(0);
  const reason = "it is the number of elements that are not 0";
  return c.freshDim({ name: "nonzero", reason, max: total, key: total && `nonzero ${valueId}` });
}

/** The index of each element of an input that is not 0, if all are constants. */
export function getNonZeroIndices(c: InferenceContext, i: number): Dim[][] | undefined {
  const flags = getNonZeroFlags(c, i);
  if (!flags?.every((flag) => flag.isConstant)) return undefined;
  const indices = tabulate(c.input(i).toNumbers()!, (index) => index.map((k) => Dim.of(k)));
  return indices.filter((_, k) => flags[k]!.value === 1);
}

/** An input's distinct elements in ascending order or in order of first occurrence, if all are constants. */
export function getDistinctElements(c: InferenceContext, i: number, sorted = false): Element[] | undefined {
  const numbers = c.info(i).hasValues ? c.numbers(i) : undefined;
  if (!numbers?.every((x) => Math.abs(x) <= Number.MAX_SAFE_INTEGER)) return undefined;
  const distinct = [...new Set(numbers)];
  if (sorted) distinct.sort((a, b) => a - b);
  return distinct.map((x) => c.values(i)![numbers.indexOf(x)]);
}

/** A new symbol for the number of distinct items among `total`. */
export function countUnique(c: InferenceContext, total: Dim | undefined): Dim {
  const min = total && c.proves(ge(total, 1)) ? 1 : 0;
  return c.freshDim({ name: "unique", reason: "it is the number of distinct elements", min, max: total });
}

/** Sets outputs 0 and 1 to the `k` extreme elements of `input` along `axis`, and to their indices. */
export function setTopK(
  c: InferenceContext,
  { input, k, axis, indexType }: { input: number; k: Dim; axis: number; indexType: DType },
): void {
  const shape = c.withRankAtLeast(c.input(input), 1);
  if (shape.dims) {
    const expected = c.dim(shape, axis), mismatch = { operand: input, axis, actual: k, expected };
    c.require(le(k, expected), "k cannot exceed the size of the axis", { ...mismatch, relation: "at most" });
  }
  c.setOutput(0, c.replaceDim(shape, axis, k), c.dtype(input) ?? null);
  c.setOutput(1, c.output(0), indexType);
}

/** A new symbol for the number of `boxes` that non-maximum suppression keeps, at most `limit` in each of `groups`. */
export function countKeptBoxes(
  c: InferenceContext,
  boxes: Dim,
  limit: Dim | undefined,
  groups: Operand = 1,
): Dim {
  // Exporters write the largest integer for no limit.
  const hasLimit = limit && !(limit.isConstant && limit.constantTerm > Number.MAX_SAFE_INTEGER);
  const max = (hasLimit ? c.min(boxes, c.max(limit, 0)) : boxes).mul(groups);
  return c.freshDim({ name: "kept", reason: "it is the number of boxes that suppression keeps", max });
}
