/** Reductions over segments: sets of rows that share an id. */

import {
  and,
  defineOp,
  Dim,
  type Element,
  ge,
  type InferenceContext,
  le,
  type NoAttributes,
  type Op,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { roundTo } from "../constant_folding/float/arithmetic.ts";
import { requireIndices } from "./gather.ts";
import { createElementReader, tabulate } from "../constant_folding/indexing.ts";
import { readVectorLength } from "./operands.ts";

/** One more than the last of the sorted ids in input `i`. */
function countSegments(c: InferenceContext, i: number, length: Dim): Dim {
  const { values, details: { valueRange } } = c.info(i), last = values?.at(-1) ?? valueRange?.max;
  if (last instanceof Dim) return c.choose(ge(length, 1), last.add(1), 0);
  const min = c.proves(ge(length, 1)) ? 1 : 0, max = c.proves(le(length, 0)) ? 0 : undefined;
  return c.freshDim({ name: "segments", reason: "it is one more than the last segment id", min, max });
}

/** The input indices of the data, of the segment id of each row and of the number of segments. */
type SegmentOperands = Readonly<Record<"data" | "ids" | "count", number>>;

const ONE_ID_PER_ROW = "segment_ids must have one element for each row of data";

/** The shape of `data` with `rowCount` rows reduced by sorted `ids`. Input `count` may be absent. */
export function computeSegmentShape(c: InferenceContext, operands: SegmentOperands, rowCount?: Dim): Shape {
  const { data, ids, count } = operands, shape = c.withRankAtLeast(c.input(data), 1);
  const rows = rowCount ?? c.dim(shape, 0);
  const length = c.merge(rows, readVectorLength(c, ids), ONE_ID_PER_ROW, { operand: ids, axis: 0 });
  const known = c.values(ids)?.filter((id) => id instanceof Dim) ?? [];
  const ascending = and(...known.map((id, i) => ge(id, known[i - 1] ?? 0)));
  c.require(ascending, "segment ids must be sorted and not negative", known);
  if (!c.hasInput(count)) return c.replaceDim(shape, 0, countSegments(c, ids, length));
  c.withRank(c.input(count), 0);
  const segmentCount = c.sizeFrom(count);
  c.requireElements(ids, 0, segmentCount.sub(1), "a segment id must be less than the number of segments");
  return c.replaceDim(shape, 0, segmentCount);
}

/** The shape of `data` with the leading axes, which `ids` has too, reduced to `count` rows. */
export function computeUnsortedSegmentShape(
  c: InferenceContext,
  { data, ids, count }: SegmentOperands,
  maxCountRank = 0,
): Shape {
  const { rank } = c.input(ids), shape = c.withRankAtLeast(c.input(data), rank ?? 0);
  c.withRankAtMost(c.input(count), maxCountRank);
  if (rank === undefined) return c.unknownShape();
  c.merge(c.subshape(shape, 0, rank), c.input(ids), ONE_ID_PER_ROW, { operand: ids });
  return c.concatenate([c.sizeFrom(count)], c.subshape(shape, rank));
}

/** Returns the divisor of a segment's sum. */
type Normalizer = (rowCount: number) => number;

/** Sets output 0 to the rows of `data` that `indices` selects, summed by sorted `ids`. */
function setSparseSegments(c: InferenceContext, divisor: Normalizer): void {
  const operands = { data: 0, indices: 1, ids: 2, count: 3 }, { data, indices } = operands;
  requireIndices(c, indices, c.dim(c.withRankAtLeast(c.input(data), 1), 0), "positive");
  c.setOutput(0, computeSegmentShape(c, operands, readVectorLength(c, indices)), c.dtype(data) ?? null);
  if (!c.info(data).hasValues) return;
  c.setValues(0, (sizes) => {
    const read = createElementReader(c, data), rows = c.numbers(indices), ids = c.numbers(operands.ids);
    return read && rows && ids && tabulate(sizes, (index): Element => {
      const terms = rows.filter((_, i) => ids[i] === index[0]).map((row) => read(index.with(0, row)));
      if (!terms.every((term) => typeof term === "number")) return undefined;
      const result = terms.reduce((sum, term) => sum + term, 0) / divisor(terms.length || 1);
      return roundTo(c.dtype(data) ?? "float32", result);
    });
  });
}

/** An op that sums selected rows by segment and divides each sum. With `hasCount`, input 3 is the segment count. */
export function defineSparseSegmentOp(
  name: string,
  divisor: Normalizer,
  hasCount = false,
): Op<NoAttributes> {
  const list = { shape: ["K"], dtype: "int32" }, count = hasCount ? { num_segments: { values: "S" } } : {};
  return defineOp({
    name,
    example: { inputs: { data: ["N", "C"], indices: list, segment_ids: list, ...count } },
    infer(c) {
      if (hasCount) c.info(3);
      setSparseSegments(c, divisor);
    },
  });
}
