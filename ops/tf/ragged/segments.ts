/** Reductions over segments of rows: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { defineOp, type NoAttributes, type Op } from "../../../lib/rule/mod.ts";
import {
  computeSegmentShape,
  computeUnsortedSegmentShape,
  defineSparseSegmentOp,
} from "../../common/shape/segments.ts";

const OPERANDS = { data: 0, ids: 1, count: 2 };
const INPUTS = { data: ["N", "C"], segment_ids: { shape: ["N"], dtype: "int32" } };
const NUM_SEGMENTS_EXAMPLE = { inputs: { ...INPUTS, num_segments: { values: "S" } } };

const defineSortedOp = (name: string, example = { inputs: INPUTS }): Op<NoAttributes> =>
  defineOp({ name, example, infer: (c) => c.setOutput(0, computeSegmentShape(c, OPERANDS)) });

/** By reduction, the divisor of a segment's sum. */
const DIVISORS = { Sum: () => 1, Mean: (rowCount: number) => rowCount, SqrtN: Math.sqrt };

const defineSparseOp = (kind: keyof typeof DIVISORS, hasCount = false): Op<NoAttributes> =>
  defineSparseSegmentOp(`SparseSegment${kind}${hasCount ? "WithNumSegments" : ""}`, DIVISORS[kind], hasCount);

// Reductions by sorted segment ids. Those of version 2 take `num_segments`.
export const SegmentSum = defineSortedOp("SegmentSum");
export const SegmentMean = defineSortedOp("SegmentMean");
export const SegmentProd = defineSortedOp("SegmentProd");
export const SegmentMin = defineSortedOp("SegmentMin");
export const SegmentMax = defineSortedOp("SegmentMax");
export const SegmentSumV2 = defineSortedOp("SegmentSumV2", NUM_SEGMENTS_EXAMPLE);
export const SegmentProdV2 = defineSortedOp("SegmentProdV2", NUM_SEGMENTS_EXAMPLE);
export const SegmentMinV2 = defineSortedOp("SegmentMinV2", NUM_SEGMENTS_EXAMPLE);
export const SegmentMaxV2 = defineSortedOp("SegmentMaxV2", NUM_SEGMENTS_EXAMPLE);

export const UnsortedSegmentSum = defineOp({
  name: "UnsortedSegmentSum",
  example: NUM_SEGMENTS_EXAMPLE,
  infer: (c) => c.setOutput(0, computeUnsortedSegmentShape(c, OPERANDS)),
});

export const UnsortedSegmentProd = { ...UnsortedSegmentSum, name: "UnsortedSegmentProd" };
export const UnsortedSegmentMin = { ...UnsortedSegmentSum, name: "UnsortedSegmentMin" };
export const UnsortedSegmentMax = { ...UnsortedSegmentSum, name: "UnsortedSegmentMax" };
export const UnsortedSegmentJoin = { ...UnsortedSegmentSum, name: "UnsortedSegmentJoin" };

// Reductions of gathered rows. `SqrtN` divides each sum by the square root of its row count.
export const SparseSegmentSum = defineSparseOp("Sum");
export const SparseSegmentSumWithNumSegments = defineSparseOp("Sum", true);
export const SparseSegmentMean = defineSparseOp("Mean");
export const SparseSegmentMeanWithNumSegments = defineSparseOp("Mean", true);
export const SparseSegmentSqrtN = defineSparseOp("SqrtN");
export const SparseSegmentSqrtNWithNumSegments = defineSparseOp("SqrtN", true);
