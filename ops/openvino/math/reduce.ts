/** Reductions: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { bool, defineOp, type Op, size } from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import * as reduction from "../../common/shape/reduce.ts";
import { computeSegmentShape } from "../../common/shape/segments.ts";

const REDUCTION_ATTRS = { keep_dims: bool(false) };

const defineReduceOp = (name: string, reducer?: reduction.Reducer): Op<typeof REDUCTION_ATTRS> =>
  defineOp({
    name,
    attrs: REDUCTION_ATTRS,
    infer(c, { keep_dims }) {
      c.withRankAtMost(c.input(1), 1);
      // A scalar is treated as having one axis.
      reduction.setReduced(c, c.input(0).rank === 0 ? [] : reduction.readAxes(c, 1), keep_dims, reducer);
    },
    example: { inputs: { data: ["N", "C", "H", "W"], axes: { values: [2, 3] } } },
  });

export const ReduceSum = defineReduceOp("ReduceSum", reduction.SUM);
export const ReduceProd = defineReduceOp("ReduceProd", reduction.PRODUCT);
export const ReduceMin = defineReduceOp("ReduceMin", reduction.MINIMUM);
export const ReduceMax = defineReduceOp("ReduceMax", reduction.MAXIMUM);
export const ReduceMean = defineReduceOp("ReduceMean", reduction.MEAN);
export const ReduceL1 = defineReduceOp("ReduceL1", reduction.ABSOLUTE_SUM);
export const ReduceL2 = defineReduceOp("ReduceL2");
export const ReduceLogicalAnd = defineReduceOp("ReduceLogicalAnd", reduction.ALL);
export const ReduceLogicalOr = defineReduceOp("ReduceLogicalOr", reduction.ANY);
export const CumSum = reduction.defineCumulativeOp("CumSum", 1, reduction.SUM);

export const SegmentMax = defineOp({
  name: "SegmentMax",
  infer(c) {
    // Unlike in TensorFlow, rows whose id is at least num_segments are dropped.
    if (!c.hasInput(2)) return c.setOutput(0, computeSegmentShape(c, { data: 0, ids: 1, count: 2 }));
    expectInput(c, 1, [c.dim(c.input(0), 0)], "segment_ids must have one element for each row");
    c.setOutput(0, c.replaceDim(c.input(0), 0, c.sizeFrom(2)));
  },
  example: {
    inputs: { data: ["N", "C"], segment_ids: { shape: ["N"], dtype: "int64" }, count: { values: "S" } },
  },
});

/** The number of elements in each of `bins` intervals. */
export const Histc = defineOp({
  name: "Histc",
  attrs: { bins: size(100), preserve_input_type: bool(true) },
  infer: (c, { bins, preserve_input_type }) =>
    c.setOutput(0, [bins], preserve_input_type ? undefined : "int32"),
  example: { inputs: { data: ["N"] }, attrs: { bins: "B" } },
});
