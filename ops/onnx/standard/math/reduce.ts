/** Reductions and cumulative totals: https://onnx.ai/onnx/operators/onnx__ReduceSum.html */

import { bool, defineOp, int, ints, type Op, optional, Shape } from "../../../../lib/rule/mod.ts";
import { foldExtremeIndex } from "../../../common/constant_folding/ordering.ts";
import * as reduction from "../../../common/shape/reduce.ts";
import { readAxisVector } from "../../../common/shape/operands.ts";

const REDUCTION = { axes: optional(ints()), keepdims: bool(true), noop_with_empty_axes: bool(false) };

/** The axes are an attribute in older opsets and an input in newer ones. None means all. */
const defineReduceOp = (name: string, reducer?: reduction.Reducer): Op<typeof REDUCTION> =>
  defineOp({
    name,
    attrs: REDUCTION,
    example: { inputs: { data: ["N", "C", "H", "W"] }, attrs: { axes: [2, 3] } },
    infer(c, { axes: attributeAxes = [], keepdims, noop_with_empty_axes }) {
      const axes = c.hasInput(1) ? readAxisVector(c, 1) : attributeAxes, { dims } = c.input(0);
      if (axes?.length !== 0 || noop_with_empty_axes) reduction.setReduced(c, axes, keepdims, reducer);
      else if (dims) reduction.setReduced(c, dims.map((_, axis) => axis), keepdims, reducer);
      else c.setOutput(0, keepdims ? Shape.UNKNOWN : Shape.SCALAR);
    },
  });

export const ReduceSum = defineReduceOp("ReduceSum", reduction.SUM);
export const ReduceProd = defineReduceOp("ReduceProd", reduction.PRODUCT);
export const ReduceMin = defineReduceOp("ReduceMin", reduction.MINIMUM);
export const ReduceMax = defineReduceOp("ReduceMax", reduction.MAXIMUM);
export const ReduceMean = defineReduceOp("ReduceMean", reduction.MEAN);
export const ReduceL1 = defineReduceOp("ReduceL1", reduction.ABSOLUTE_SUM);
export const ReduceL2 = defineReduceOp("ReduceL2");
export const ReduceSumSquare = defineReduceOp("ReduceSumSquare", reduction.SQUARE_SUM);
export const ReduceLogSum = defineReduceOp("ReduceLogSum");
export const ReduceLogSumExp = defineReduceOp("ReduceLogSumExp");

const ARG_REDUCTION = { axis: int(0), keepdims: bool(true), select_last_index: bool(false) };

const defineArgReduceOp = (name: string, relation: ">" | "<"): Op<typeof ARG_REDUCTION> =>
  defineOp({
    name,
    attrs: ARG_REDUCTION,
    example: { inputs: { data: ["N", "C"] }, attrs: { axis: 1, keepdims: false } },
    infer(c, { axis, keepdims, select_last_index }) {
      reduction.setArgExtreme(c, axis, keepdims, "int64");
      foldExtremeIndex(c, select_last_index ? `${relation}=` : relation);
    },
  });

export const ArgMax = defineArgReduceOp("ArgMax", ">");
export const ArgMin = defineArgReduceOp("ArgMin", "<");

export const CumSum = reduction.defineCumulativeOp("CumSum", 1, reduction.SUM);
export const CumProd = reduction.defineCumulativeOp("CumProd", 1, reduction.PRODUCT);
