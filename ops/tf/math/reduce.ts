/** Reductions, cumulative totals and counts: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import { bool, defineOp, dtype, type Op } from "../../../lib/rule/mod.ts";
import { normalizeDistinctAxes } from "../../common/constant_folding/data_movement.ts";
import * as reduction from "../../common/shape/reduce.ts";
import { readScalarDim } from "../shared/operands.ts";
import { expectInput, requireAtLeast } from "../../common/shape/constraints.ts";

const REDUCTION = { keep_dims: bool(false) };

/** In a GraphDef of an earlier producer version, the axes may have any rank, as in `[[1], [2]]`. */
const FIRST_VERSION_WITH_VECTOR_AXES = 21;

const defineReduceOp = (name: string, reducer?: reduction.Reducer): Op<typeof REDUCTION> =>
  defineOp({
    name,
    attrs: REDUCTION,
    example: { inputs: { input: ["N", "H", "W", "C"], axes: { values: [1, 2] } } },
    infer(c, { keep_dims }) {
      if (c.opset >= FIRST_VERSION_WITH_VECTOR_AXES) c.withRankAtMost(c.input(1), 1);
      const axes = reduction.readAxes(c, 1), { rank } = c.input(0);
      const knownAxes = axes?.filter((axis) => axis !== undefined);
      if (knownAxes && rank !== undefined) normalizeDistinctAxes(c, knownAxes, rank);
      reduction.setReduced(c, axes, keep_dims, reducer);
    },
  });

export const Sum = defineReduceOp("Sum", reduction.SUM);
export const Prod = defineReduceOp("Prod", reduction.PRODUCT);
export const Min = defineReduceOp("Min", reduction.MINIMUM);
export const Max = defineReduceOp("Max", reduction.MAXIMUM);
export const All = defineReduceOp("All", reduction.ALL);
export const Any = defineReduceOp("Any", reduction.ANY);
export const Mean = defineReduceOp("Mean");
export const EuclideanNorm = defineReduceOp("EuclideanNorm");

export const ArgMax = defineOp({
  name: "ArgMax",
  attrs: { output_type: dtype("int64") },
  example: { inputs: { input: ["N", "C"], dimension: { values: 1 } } },
  infer(c, { output_type }) {
    c.withRank(c.input(1), 0);
    reduction.setArgExtreme(c, c.number(1), false, output_type);
  },
});

export const ArgMin = { ...ArgMax, name: "ArgMin" };

export const Cumsum = reduction.defineCumulativeOp("Cumsum", 0, reduction.SUM);
export const Cumprod = reduction.defineCumulativeOp("Cumprod", 0, reduction.PRODUCT);
export const CumulativeLogsumexp = reduction.defineCumulativeOp("CumulativeLogsumexp", 0);

/** How often each integer below a size occurs, or the sum of its weights. */
export const Bincount = defineOp({
  name: "Bincount",
  example: { inputs: { arr: { shape: ["N"], dtype: "int32" }, size: { values: "B" }, weights: [0] } },
  infer: (c) => c.setOutput(0, [readScalarDim(c, 1)], c.dtype(2) ?? null),
});

/** `Bincount` of a vector, or of each row of a matrix. */
export const DenseBincount = defineOp({
  name: "DenseBincount",
  example: { inputs: { input: { shape: ["N", "L"], dtype: "int32" }, size: { values: "B" }, weights: [0] } },
  infer(c) {
    const input = c.withRankAtMost(c.input(0), 2), rows = input.rank === 0 ? input : c.subshape(input, 0, -1);
    c.setOutput(0, c.concatenate(rows, [readScalarDim(c, 1)]), c.dtype(2) ?? null);
  },
});

/** How many elements fall in each of some equal intervals. */
export const HistogramFixedWidth = defineOp({
  name: "HistogramFixedWidth",
  attrs: { dtype: dtype("int32") },
  example: { inputs: { values: ["N"], value_range: [2], nbins: { values: "B" } } },
  infer(c, { dtype }) {
    expectInput(c, 1, [2], "the range must have two ends");
    const bins = readScalarDim(c, 2);
    requireAtLeast(c, bins, 1, "there must be at least one interval", { operand: "nbins" });
    c.setOutput(0, [bins], dtype);
  },
});
