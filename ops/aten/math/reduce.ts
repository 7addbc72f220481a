/** Reductions: https://docs.pytorch.org/docs/stable/torch.html#reduction-ops */

import {
  type AttributeValues,
  bool,
  count,
  type DType,
  type InferenceContext,
  int,
  type Op,
  optional,
  Shape,
  size,
  sizes,
} from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { normalizeDistinctAxes } from "../../common/constant_folding/data_movement.ts";
import { requireAtMost } from "../../common/shape/constraints.ts";
import { broadcast, broadcastTo } from "../../common/shape/broadcast.ts";
import * as joining from "../../common/shape/concat.ts";
import { requireDimAtLeast, requireNonEmptyAxes } from "../../common/shape/input_axes.ts";
import { computeDiffShape } from "../../common/shape/numpy.ts";
import { accumulateMask, setDataMaximum } from "../../common/constant_folding/data_bounds.ts";
import * as reduction from "../../common/shape/reduce.ts";
import { RESULT_DTYPE } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { getAxisDim, getDims, getPresentShapes, requireRank, wrapAxis } from "../shared/operands.ts";
import { setPointwise } from "../shared/pointwise.ts";
import { promoteAll, promoteInputs, toAccumulator, toFloat } from "../shared/promotion.ts";

const REDUCTION = { dim: optional(axisList()), keepdim: bool(false), ...RESULT_DTYPE };
type ReductionValues = AttributeValues<typeof REDUCTION>;

/** The output types and the options of a reduction. */
interface Reduction {
  /** The type of each output, from that of the input. */
  readonly dtypes?: readonly ((dtype: DType | undefined) => DType | undefined)[];
  readonly reducer?: reduction.Reducer;
  /** It has no identity element, so a reduced axis cannot be empty. */
  readonly needsElements?: boolean;
  /** An empty `dim` reduces no axis, where most ops reduce all. */
  readonly acceptsNoAxes?: boolean;
  /** Its output is an index into the reduced axes. */
  readonly isIndex?: boolean;
}

const keepType = (dtype: DType | undefined): DType | undefined => dtype;
const toIndexType = (): DType => "int64";

function setReduction(c: InferenceContext, { dim, keepdim, dtype }: ReductionValues, kind: Reduction): void {
  const { dtypes = [keepType], reducer, needsElements, acceptsNoAxes, isIndex } = kind, dims = getDims(c);
  const isPartial = dim && (dim.length > 0 || acceptsNoAxes);
  const givenAxes = isPartial ? normalizeDistinctAxes(c, dim, dims.length ? dims : 1) : [...dims.keys()];
  const axes = dims.length > 0 ? givenAxes : [];
  if (needsElements) requireNonEmptyAxes(c, 0, axes, "a reduced axis cannot be empty");
  const shape = reduction.computeReducedShape(c, c.input(0), axes, keepdim);
  dtypes.forEach((getType, i) => c.setOutput(i, shape, dtype ?? getType(c.dtype(0)) ?? null));
  if (isIndex) setDataMaximum(c, c.numElements(axes.map((axis) => dims[axis]!)).sub(1));
  if (reducer && c.outputs[0]?.dtype === c.dtype(0)) reduction.setReduced(c, axes, keepdim, reducer);
}

const defineReduction = (names: string, kind: Reduction, dim = REDUCTION.dim): Op<typeof REDUCTION> =>
  defineAtenOp({
    names,
    attrs: { ...REDUCTION, dim },
    outputs: ({ dim }) => kind.dtypes?.[1] === toIndexType && !dim ? 1 : kind.dtypes?.length ?? 1,
    example: { inputs: { self: ["N", "T", "C"] }, attrs: { dim: 1 } },
    infer: (c, attrs) => setReduction(c, attrs, kind),
  });

const WITH_INDICES: Reduction = { dtypes: [keepType, toIndexType], needsElements: true };
const INDEX: Reduction = { dtypes: [toIndexType], needsElements: true, isIndex: true };
const REAL: Reduction = { dtypes: [toReal] };

export const sum = defineReduction("sum", { dtypes: [toAccumulator], reducer: reduction.SUM });
export const prod = defineReduction("prod", { dtypes: [toAccumulator], reducer: reduction.PRODUCT });
export const nansum = defineReduction("nansum", { dtypes: [toAccumulator] });
export const mean = defineReduction("mean nanmean", {});
export const amax = defineReduction("amax", { reducer: reduction.MAXIMUM, needsElements: true });
export const amin = defineReduction("amin", { reducer: reduction.MINIMUM, needsElements: true });
export const aminmax = defineReduction("aminmax", { dtypes: [keepType, keepType], needsElements: true });
export const argmax = defineReduction("argmax argmin", INDEX);
export const count_nonzero = defineReduction("count_nonzero", { dtypes: [toIndexType] });
export const all = defineReduction("all any", {
  dtypes: [(dtype) => dtype && dtype !== "uint8" ? "bool" : dtype],
  acceptsNoAxes: true,
});
export const logsumexp = defineReduction("logsumexp special_logsumexp", { dtypes: [toFloat] });
export const realReductions = defineReduction(
  "std norm frobenius_norm linalg_norm linalg_vector_norm var",
  REAL,
);
export const std_mean = defineReduction("std_mean var_mean", { dtypes: [toReal, keepType] });
export const linalg_matrix_norm = defineReduction("linalg_matrix_norm", REAL, axisList([-2, -1]));
export const median = defineReduction("median nanmedian", { dtypes: WITH_INDICES.dtypes });
export const mode = defineReduction("mode", WITH_INDICES, axisList(-1));

export const kthvalue = defineAtenOp({
  names: "kthvalue",
  attrs: { ...REDUCTION, k: count(), dim: axisList(-1) },
  outputs: () => 2,
  infer(c, attrs) {
    const axis = attrs.dim[0]!;
    requireAtMost(c, attrs.k, getAxisDim(c, axis), `k cannot exceed axis ${axis} of input 0`);
    setReduction(c, attrs, WITH_INDICES);
  },
});

/** A reduction, with indices if it has a `dim`; or with `other`, the pointwise extreme. */
const defineExtremeOp = (names: string, reducer: reduction.Reducer): Op<typeof REDUCTION> =>
  deriveOp(names, mode, {
    operands: "self, other",
    attrs: REDUCTION,
    infer: (c, attrs) =>
      c.hasInput(1)
        ? setPointwise(c, { fold: reducer.fold }, [], 2)
        : setReduction(c, attrs, { ...WITH_INDICES, reducer }),
  });

export const max = defineExtremeOp("max", reduction.MAXIMUM);
export const min = defineExtremeOp("min", reduction.MINIMUM);

export const quantile = defineAtenOp({
  names: "quantile nanquantile",
  operands: "self, q",
  attrs: REDUCTION,
  infer(c, attrs) {
    setReduction(c, attrs, { needsElements: true });
    c.setOutput(0, c.concatenate(requireRank(c, 1, 0, 1), c.output(0)));
  },
});

export const trace = defineAtenOp({
  names: "trace",
  infer(c) {
    requireRank(c, 0, 2);
    c.setOutput(0, [], toAccumulator(c.dtype(0)));
  },
});

export const dist = defineAtenOp({
  names: "dist",
  operands: "self, other",
  infer(c) {
    broadcast(c, c.input(0), c.input(1));
    c.setOutput(0, [], toReal(promoteAll(c)) ?? null);
  },
});

export const sum_to_size = defineAtenOp({
  names: "sum_to_size",
  attrs: { size: sizes() },
  infer(c, { size }) {
    broadcastTo(c, new Shape(size), c.input(0), "size");
    c.setOutput(0, size, toAccumulator(c.dtype(0)));
  },
});

const LAST_AXIS = { dim: int(-1) };

/** An integral of `y` over `x`, whose shape `computeShape` derives from that of the samples. */
const defineTrapezoidOp = (names: string, computeShape: typeof computeDiffShape): Op<typeof LAST_AXIS> =>
  defineAtenOp({
    names,
    operands: "y, x",
    attrs: LAST_AXIS,
    infer(c, { dim }) {
      const samples = (c.inputs[1]?.shape.rank ?? 1) > 1 ? broadcastInputs(c) : c.input(0);
      c.setOutput(0, computeShape(c, samples, dim), toFloat(promoteInputs(c)) ?? null);
    },
  });

export const trapezoid = defineTrapezoidOp(
  "trapezoid trapz",
  (c, shape, axis) => reduction.computeReducedShape(c, shape, [axis], false),
);
export const cumulative_trapezoid = defineTrapezoidOp("cumulative_trapezoid", computeDiffShape);

const CUMULATIVE = { dim: int(), ...RESULT_DTYPE };

const defineCumulativeOp = (
  names: string,
  promote: typeof keepType,
  { outputCount = 1, isSum = false } = {},
): Op<typeof CUMULATIVE> =>
  defineAtenOp({
    names,
    attrs: CUMULATIVE,
    outputs: () => outputCount,
    example: { inputs: { self: ["N", "T"] }, attrs: { dim: 1 } },
    infer(c, { dim, dtype }) {
      wrapAxis(c, dim);
      c.setOutput(0, c.input(0), dtype ?? promote(c.dtype(0)));
      c.setOutput(1, c.input(0), "int64");
      if (isSum) accumulateMask(c, c.input(0).at(dim));
    },
  });

export const cumsum = defineCumulativeOp("cumsum cumsum_", toAccumulator, { isSum: true });
export const cumprod = defineCumulativeOp("cumprod cumprod_", toAccumulator);
export const cummax = defineCumulativeOp("cummax cummin", keepType, { outputCount: 2 });
export const logcumsumexp = defineCumulativeOp("logcumsumexp", keepType);

export const diff = defineAtenOp({
  names: "diff",
  operands: "self, prepend, append",
  attrs: { n: size(1), dim: int(-1) },
  infer(c, { n, dim }) {
    if (n.value === 0) return c.forward(0, 0);
    const shape = joining.concatShapes(c, getPresentShapes(c, 3), dim);
    c.setOutput(0, computeDiffShape(c, shape, dim, n), promoteAll(c, 0, 3) ?? null);
  },
});

/** The derivative along each axis, estimated from samples. */
export const gradient = defineAtenOp({
  names: "gradient",
  attrs: { dim: optional(axisList()), edge_order: int(1) },
  infer(c, { dim, edge_order }) {
    for (const axis of dim ?? getDims(c).keys()) {
      requireDimAtLeast(c, 0, axis, edge_order + 1, "an axis must be longer than edge_order");
    }
    c.outputs.forEach((_, i) => c.setOutput(i, c.input(0), toFloat(c.dtype(0))));
  },
});
