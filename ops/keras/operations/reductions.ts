/** The functions of `keras.ops` that reduce, accumulate or sort along axes. */

import {
  type AttributeValues,
  bool,
  count,
  type InferenceContext,
  int,
  type NoAttributes,
  type Op,
  optional,
  Shape,
  size,
} from "../../../lib/rule/mod.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { countUnique, setTopK } from "../../common/constant_folding/data_dependent.ts";
import { expectDim, requireNonEmptyAxes } from "../../common/shape/input_axes.ts";
import { computeDiffShape } from "../../common/shape/numpy.ts";
import { computeReducedShape, PRODUCT, type Reducer, setReduced, SUM } from "../../common/shape/reduce.ts";
import { anyValue } from "../shared/attributes.ts";
import {
  computeResultType,
  SAME_TYPE,
  setOutputType,
  TO_ACCUMULATOR,
  TO_BOOL,
  TO_FLOAT,
  TO_INDEX,
  TO_NUMBER,
  type TypeRule,
} from "../shared/dtypes.ts";
import {
  defineFamily,
  defineOperation,
  defineShapeOperation,
  OPTIONAL_AXIS,
  OPTIONAL_DTYPE,
  readFlattenedIfNoAxis,
  setOutputs,
} from "../shared/operations.ts";

const REDUCTION = { ...OPTIONAL_DTYPE, axis: optional(axisList()), keepdims: bool(false) };
const EXAMPLE = { inputs: { x: ["N", "T", "C"] }, attrs: { axis: 1 } };

type ReductionAttributes = Pick<AttributeValues<typeof REDUCTION>, "axis" | "keepdims">;

/** Without `axis`, all axes are reduced. */
const listAxes = (c: InferenceContext, axis: readonly number[] | undefined): readonly number[] | undefined =>
  axis ?? c.input(0).dims?.map((_, index) => index);

const reduceInput = (c: InferenceContext, { axis, keepdims }: ReductionAttributes): Shape =>
  axis || keepdims ? computeReducedShape(c, c.input(0), listAxes(c, axis), keepdims) : Shape.SCALAR;

/** With `needsElement`, the reduction has no identity, so a reduced axis cannot be empty. */
function defineReduction(
  name: string,
  rule: TypeRule,
  needsElement = false,
  reducer?: Reducer,
): Op<typeof REDUCTION> {
  return defineOperation({
    name,
    attrs: REDUCTION,
    infer(c, attrs) {
      const axes = listAxes(c, attrs.axis), type = attrs.dtype ?? computeResultType(c, rule, 0, 1);
      if (needsElement) requireNonEmptyAxes(c, 0, axes ?? [], "a reduced axis cannot be empty");
      if (reducer && type === c.dtype(0) && c.info(0).hasValues) setReduced(c, axes, attrs.keepdims, reducer);
      else c.setOutput(0, reduceInput(c, attrs), type);
    },
    example: EXAMPLE,
  });
}

export const Sum = defineReduction("Sum", TO_ACCUMULATOR, false, SUM);
export const Prod = defineReduction("Prod", TO_ACCUMULATOR, false, PRODUCT);

export const UNFOLDED_REDUCTIONS = defineFamily(defineReduction, [
  [TO_ACCUMULATOR, "Nansum Nanprod"],
  [TO_FLOAT, "Mean Average Median Std Var Logsumexp Norm Nanmean Nanmedian Nanstd Nanvar"],
  [SAME_TYPE, "Nanmax Nanmin Ptp"],
  [TO_BOOL, "All Any"],
  [TO_INDEX, "CountNonzero"],
]);

export const NON_EMPTY_REDUCTIONS = defineFamily((name, rule) => defineReduction(name, rule, true), [
  [SAME_TYPE, "Max Min Amax Amin"],
  [TO_INDEX, "Argmax Argmin Nanargmax Nanargmin"],
]);

/** The axes of input 1, the quantiles, come first. */
export const Quantile = defineShapeOperation(
  { name: "Quantile", attrs: REDUCTION },
  (c, attrs) => c.concatenate(c.input(1), reduceInput(c, attrs)),
  TO_FLOAT,
);
export const Percentile = renameOp("Percentile", Quantile);
export const Nanquantile = renameOp("Nanquantile", Quantile);
export const Nanpercentile = renameOp("Nanpercentile", Quantile);

export const Moments = defineOperation({
  name: "Moments",
  attrs: { axes: axisList(), keepdims: bool(false) },
  outputs: () => 2,
  infer(c, { axes, keepdims }) {
    const shape = reduceInput(c, { axis: axes, keepdims });
    setOutputs(c, [shape, shape], computeResultType(c));
  },
});

export const Trapezoid = defineShapeOperation(
  { name: "Trapezoid", attrs: { axis: int(-1) } },
  (c, { axis }) => reduceInput(c, { axis: [axis], keepdims: false }),
  TO_FLOAT,
);

function defineScalarResult(name: string, rule: TypeRule): Op<NoAttributes> {
  return defineShapeOperation({ name }, (c) => c.subshape(broadcastInputs(c), 0, 0), rule);
}

export const AllClose = defineScalarResult("AllClose", TO_BOOL);
export const PSNR = defineScalarResult("PSNR", TO_FLOAT);

const SCAN = { ...OPTIONAL_AXIS, ...OPTIONAL_DTYPE };

/** Without `axis`, the input is flattened. */
function defineScan(name: string, rule: TypeRule): Op<typeof SCAN> {
  return defineOperation({
    name,
    attrs: SCAN,
    infer: (c, attrs) =>
      c.setOutput(0, readFlattenedIfNoAxis(c, attrs.axis), attrs.dtype ?? computeResultType(c, rule)),
  });
}

export const SCANS = defineFamily(defineScan, [
  [TO_NUMBER, "Cumsum Cumprod Nancumsum Nancumprod"],
  [SAME_TYPE, "Sort"],
  [TO_INDEX, "Argsort Argpartition"],
]);

export const TopK = defineOperation({
  name: "TopK",
  attrs: { k: size() },
  outputs: () => 2,
  infer: (c, { k }) => setTopK(c, { input: 0, k, axis: -1, indexType: "int32" }),
  example: { inputs: { x: ["N", "C"] }, attrs: { k: "k" } },
});

export const InTopK = defineShapeOperation(
  { name: "InTopK" },
  (c) =>
    c.merge(c.input(0), c.subshape(c.input(1), 0, -1), "there must be one target for each prediction", {
      operand: 0,
      isActualFirst: true,
    }),
  TO_BOOL,
);

export const Diff = defineShapeOperation(
  { name: "Diff", attrs: { n: size(1), axis: int(-1) } },
  (c, { n, axis }) => computeDiffShape(c, c.input(0), axis, n),
);

export const SegmentSum = defineOperation({
  name: "SegmentSum",
  attrs: { num_segments: optional(size()) },
  infer(c, { num_segments }) {
    expectDim(c, 1, 0, c.dim(c.input(0), 0), "there must be one segment id for each row");
    const rows = num_segments ?? c.freshDim({ name: "segments", reason: "it depends on the segment ids" });
    c.setOutput(0, c.replaceDim(c.input(0), 0, rows));
  },
});
export const SegmentMax = renameOp("SegmentMax", SegmentSum);
export const SegmentMin = renameOp("SegmentMin", SegmentSum);
export const SegmentProd = renameOp("SegmentProd", SegmentSum);

export const Bincount = defineOperation({
  name: "Bincount",
  attrs: { minlength: size(0), weights: optional(anyValue()) },
  infer(c, { minlength, weights }) {
    const bins = c.max(c.freshDim({ name: "bins", reason: "it depends on the largest element" }), minlength);
    c.setOutput(0, c.replaceDim(c.input(0), -1, bins), weights === undefined ? "int32" : null);
  },
});

export const Histogram = defineOperation({
  name: "Histogram",
  attrs: { bins: count(10) },
  outputs: () => 2,
  infer: (c, { bins }) => setOutputs(c, [c.vector(bins), c.vector(bins.add(1))], null),
});

export const Unique = defineOperation({
  name: "Unique",
  attrs: {
    ...OPTIONAL_AXIS,
    size: optional(size()),
    return_index: bool(false),
    return_inverse: bool(false),
    return_counts: bool(false),
  },
  outputs: (attrs) => 1 + +attrs.return_index + +attrs.return_inverse + +attrs.return_counts,
  infer(c, attrs) {
    const input = readFlattenedIfNoAxis(c, attrs.axis), { axis = 0 } = attrs;
    const length = attrs.size ?? countUnique(c, c.dim(input, axis)), vector = c.vector(length);
    const inverse = attrs.axis === undefined ? c.input(0) : c.vector(c.dim(input, axis));
    const extras = [
      attrs.return_index && vector,
      attrs.return_inverse && inverse,
      attrs.return_counts && vector,
    ];
    setOutputs(c, [c.replaceDim(input, axis, length), ...extras.filter((shape) => shape !== false)], null);
    setOutputType(c, c.dtype(0) ?? null);
  },
});
