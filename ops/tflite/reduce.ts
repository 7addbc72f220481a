/** Reductions, segments and selection by value: https://www.tensorflow.org/mlir/tfl_ops */

import { bool, defineOp, Dim, dtype, type NoAttributes, type Op } from "../../lib/rule/mod.ts";
import { renameOp } from "../common/builders/standard_rules.ts";
import { castElement } from "../common/constant_folding/cast.ts";
import { setTopK } from "../common/constant_folding/data_dependent.ts";
import { tabulate } from "../common/constant_folding/indexing.ts";
import { requireOneElement } from "../common/shape/fill.ts";
import * as reduction from "../common/shape/reduce.ts";
import { computeUnsortedSegmentShape } from "../common/shape/segments.ts";
import { Unique, Where } from "../tf/math/select.ts";
import { NonMaxSuppressionV4, NonMaxSuppressionV5 } from "../tf/math/suppression.ts";
import { SegmentSum, UnsortedSegmentSum } from "../tf/ragged/segments.ts";

const REDUCTION = { keep_dims: bool(false) };

/** Unlike in TensorFlow, an axis may be repeated, and the axes of a scalar are ignored. */
const defineReduceOp = (name: string, reducer?: reduction.Reducer): Op<typeof REDUCTION> =>
  defineOp({
    name,
    attrs: REDUCTION,
    infer: (c, { keep_dims }) =>
      reduction.setReduced(c, c.input(0).rank === 0 ? [] : reduction.readAxes(c, 1), keep_dims, reducer),
    example: { inputs: { input: ["N", "H", "W", "C"], axes: { values: [1, 2] } } },
  });

export const MEAN = defineReduceOp("MEAN");
export const SUM = defineReduceOp("SUM", reduction.SUM);
export const REDUCE_PROD = defineReduceOp("REDUCE_PROD", reduction.PRODUCT);
export const REDUCE_MAX = defineReduceOp("REDUCE_MAX", reduction.MAXIMUM);
export const REDUCE_MIN = defineReduceOp("REDUCE_MIN", reduction.MINIMUM);
export const REDUCE_ANY = defineReduceOp("REDUCE_ANY", reduction.ANY);
export const REDUCE_ALL = defineReduceOp("REDUCE_ALL", reduction.ALL);
export const CUMSUM = reduction.defineCumulativeOp("CUMSUM", 1, reduction.SUM);

const INDEX_DTYPE = { output_dtype: dtype("int32") };

export const ARG_MAX = defineOp({
  name: "ARG_MAX",
  attrs: INDEX_DTYPE,
  infer: (c, { output_dtype }) => reduction.setArgExtreme(c, c.number(1), false, output_dtype),
  example: { inputs: { input: ["N", "C"], axis: { values: 1 } } },
});
export const ARG_MIN = renameOp("ARG_MIN", ARG_MAX);

/** The `k` largest elements along the last axis, and their indices. */
export const TOPK_V2 = defineOp({
  name: "TOPK_V2",
  attrs: INDEX_DTYPE,
  outputs: () => 2,
  infer(c, { output_dtype }) {
    requireOneElement(c, 1);
    setTopK(c, { input: 0, k: c.sizeFrom(1), axis: -1, indexType: output_dtype });
  },
  example: { inputs: { input: ["N", "C"], k: { values: "k" } } },
});

/** The distinct elements of a vector, and which of them each element is. */
export const UNIQUE = defineOp({
  name: "UNIQUE",
  attrs: INDEX_DTYPE,
  outputs: () => 2,
  infer: (c, { output_dtype }) => Unique.infer!(c, { out_idx: output_dtype }),
  example: { inputs: { input: ["N"] } },
});

// These have the meaning of TensorFlow's ops.
export const WHERE = renameOp("WHERE", Where);
export const SEGMENT_SUM = renameOp("SEGMENT_SUM", SegmentSum);

/** Unlike in TensorFlow, the number of segments may be a vector of one element. */
const defineUnsortedSegmentOp = (name: string, reducer: reduction.Reducer): Op<NoAttributes> =>
  defineOp({
    name,
    infer(c) {
      requireOneElement(c, 2);
      const reason = "a segment id must be less than the number of segments";
      c.requireElements(1, -(2 ** 31), c.sizeFrom(2).sub(1), reason);
      c.setOutput(0, computeUnsortedSegmentShape(c, { data: 0, ids: 1, count: 2 }, 1));
      // The converter computes the shapes of an einsum's operands with these ops.
      if (c.input(0).rank !== 1 || c.input(1).rank !== 1) return;
      c.setValues(0, ([segmentCount]) => {
        const values = c.values(0), ids = c.numbers(1), dtype = c.dtype(0);
        return values && ids && tabulate([segmentCount!], ([segment]) => {
          const members = values.filter((_, i) => ids[i] === segment);
          if (members.length > 0) return members.reduce((a, b) => reducer.fold(c, [a, b], dtype));
          if (reducer.empty !== undefined && dtype) return castElement(c, Dim.of(reducer.empty), dtype);
        });
      });
    },
    example: UnsortedSegmentSum.example,
  });

export const UNSORTED_SEGMENT_SUM = defineUnsortedSegmentOp("UNSORTED_SEGMENT_SUM", reduction.SUM);
export const UNSORTED_SEGMENT_PROD = defineUnsortedSegmentOp("UNSORTED_SEGMENT_PROD", reduction.PRODUCT);
export const UNSORTED_SEGMENT_MAX = defineUnsortedSegmentOp("UNSORTED_SEGMENT_MAX", reduction.MAXIMUM);
export const UNSORTED_SEGMENT_MIN = defineUnsortedSegmentOp("UNSORTED_SEGMENT_MIN", reduction.MINIMUM);

/** The kernels always pad their outputs to `max_output_size`. */
const defineSuppressionOp = (name: string, op: typeof NonMaxSuppressionV4): Op<NoAttributes> =>
  defineOp({
    name,
    outputs: () => op.outputs!({ pad_to_max_output_size: true }),
    infer: (c) => op.infer!(c, { pad_to_max_output_size: true }),
    example: { inputs: op.example!.inputs },
  });

/** The indices of the boxes that overlap no better one, and their number. */
export const NON_MAX_SUPPRESSION_V4 = defineSuppressionOp("NON_MAX_SUPPRESSION_V4", NonMaxSuppressionV4);
/** `NON_MAX_SUPPRESSION_V4` with soft suppression, and the scores kept. */
export const NON_MAX_SUPPRESSION_V5 = defineSuppressionOp("NON_MAX_SUPPRESSION_V5", NonMaxSuppressionV5);
