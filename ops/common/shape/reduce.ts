/** Reductions and cumulative reductions along axes. */

import {
  type AttributeValues,
  bool,
  defineOp,
  Dim,
  type DType,
  type Element,
  ge,
  getFoldableCount,
  type InferenceContext,
  isFloat,
  le,
  type Op,
  Shape,
} from "../../../lib/rule/mod.ts";
import * as arithmetic from "../constant_folding/arithmetic.ts";
import {
  accumulateMask,
  createCountSymbol,
  isNonNegativeInput,
  markNonNegative,
  setDataMaximum,
} from "../constant_folding/data_bounds.ts";
import { applyFloatOp, getCastOperand, getPrecision } from "../constant_folding/float/arithmetic.ts";
import { FLOAT_ROUNDING_REASON } from "../constant_folding/float/to_integer.ts";
import { createElementReader, isIndexType, tabulate, toFlatIndex } from "../constant_folding/indexing.ts";
import { wrapInteger } from "../constant_folding/integer_overflow.ts";
import { logicalAnd, logicalOr } from "../constant_folding/logic.ts";
import {
  getProgression,
  isVectorAlong,
  setProgression,
  setUniform,
  sumProgression,
} from "../constant_folding/progression.ts";
import { isNonEmpty } from "../constant_folding/data_movement.ts";
import { setValueRange } from "../constant_folding/value_range.ts";
import { requireDimAtLeast } from "./input_axes.ts";

/** A list of axes. An unknown axis is undefined, as is the list if its length is unknown. */
export type Axes = readonly (number | undefined)[] | undefined;

/** How a reduction computes its elements. */
export interface Reducer {
  /** Combines two elements. */
  readonly fold: arithmetic.ElementEvaluator;
  /** The identity element, if it is the same for every type. */
  readonly empty?: number;
  /** Applied to each element before they are combined. */
  readonly map?: arithmetic.ElementEvaluator;
}

export const SUM: Reducer = { fold: arithmetic.add, empty: 0 };
export const PRODUCT: Reducer = { fold: arithmetic.multiply, empty: 1 };
export const MINIMUM: Reducer = { fold: arithmetic.minimum };
export const MAXIMUM: Reducer = { fold: arithmetic.maximum };
export const MEAN: Reducer = { fold: arithmetic.add, empty: 0 };
export const ABSOLUTE_SUM: Reducer = { ...SUM, map: arithmetic.absolute };
export const SQUARE_SUM: Reducer = { ...SUM, map: arithmetic.square };
export const ALL: Reducer = { fold: logicalAnd, empty: 1 };
export const ANY: Reducer = { fold: logicalOr, empty: 0 };

const ONE = Dim.of(1);

/** The axes that an input holds. */
export const readAxes = (c: InferenceContext, i: number): Axes => c.dims(i)?.map((x) => x && c.valueOf(x));

/** A shape without some of its axes, or with them as 1. An axis may be repeated. */
export function computeReducedShape(c: InferenceContext, shape: Shape, axes: Axes, keepDims: boolean): Shape {
  const { dims } = shape;
  if (!dims || axes?.length === 0) return shape;
  const reduced = axes?.map((axis) => axis === undefined ? axis : c.axis(axis, dims));
  if (reduced && !reduced.includes(undefined)) {
    return keepDims
      ? shape.map((size, axis) => reduced.includes(axis) ? ONE : size)
      : new Shape(dims.filter((_, axis) => !reduced.includes(axis)));
  }
  const reason = "it depends on which axes are reduced";
  if (keepDims) {
    return shape.map((size, axis) =>
      size.value === 1 || reduced?.includes(axis) ? ONE : c.unknownDim(reason)
    );
  }
  if (dims.length === 0) return shape;
  const rank = reduced && reduced.length <= dims.length ? dims.length - reduced.length : undefined;
  return c.unknownShapeOfRank(rank, reason);
}

/** The sum or product of sizes that were cast to floats, as tf2onnx multiplies those of a shape. */
function reduceCastDims(
  c: InferenceContext,
  fold: arithmetic.ElementEvaluator,
  elements: readonly Element[],
): Element {
  const sizes = elements.map(getCastOperand), dtype = c.dtype(0)!, precision = getPrecision(dtype);
  // No partial result exceeds the total, so none rounds unless the total does.
  const lowerBound = fold === arithmetic.add ? 0 : 1;
  if (precision < 24 || !sizes.every((size) => size && c.proves(ge(size, lowerBound)))) return undefined;
  const total = fold(c, sizes, "int64");
  const isExact = total instanceof Dim &&
    c.presume(le(total, 2 ** precision - 1), FLOAT_ROUNDING_REASON);
  return isExact ? applyFloatOp("cast", [total], dtype) : undefined;
}

/**
 * The value of every element of output 0, if the value range of input 0 determines one: `arange(n).max()`, or the sums
 * of rows of ones.
 */
function reduceValueRange(c: InferenceContext, reducer: Reducer, axes: Axes): Dim | undefined {
  const { shape, dtype, details: { valueRange } } = c.info(0);
  if (!valueRange || !shape.dims || !isIndexType(dtype)) return undefined;
  const progression = getProgression(c, 0);
  let reducedDims = shape.dims;
  if (getFoldableCount(c.output(0)) !== 1) {
    if (progression?.step !== 0 || !axes || axes.includes(undefined)) return undefined;
    const reducedAxes = axes.map((axis) => c.axis(axis!, shape.rank!));
    reducedDims = shape.dims.filter((_, axis) => reducedAxes.includes(axis));
  }
  if (reducer === SUM) {
    return progression && wrapInteger(c, sumProgression(progression, c.numElements(reducedDims)), dtype);
  }
  if (!isNonEmpty(c, new Shape(reducedDims))) return undefined;
  return reducer === MINIMUM ? valueRange.min : reducer === MAXIMUM ? valueRange.max : undefined;
}

function reduceElements(
  c: InferenceContext,
  { fold, empty }: Reducer,
  elements: readonly Element[],
): Element {
  const dtype = c.dtype(0);
  if (elements.length === 0) {
    if (empty === undefined) return undefined;
    return isFloat(dtype) ? applyFloatOp("cast", [empty], dtype) : Dim.of(empty);
  }
  const reduceInOrder = (list: readonly Element[]): Element => list.reduce((a, b) => fold(c, [a, b], dtype));
  if (!isFloat(dtype) || elements.length <= 2 || empty === undefined) return reduceInOrder(elements);
  // Runtimes add and multiply floats in any order, which is harmless only where nothing rounds.
  if (!elements.every((x) => Number.isInteger(x))) return reduceCastDims(c, fold, elements);
  const largest = reduceInOrder(elements.map((x) => Math.max(Math.abs(x as number), empty)));
  return typeof largest === "number" && largest < 2 ** getPrecision(dtype!)
    ? reduceInOrder(elements)
    : undefined;
}

/** Whether non-negative elements reduce to a non-negative result. An empty maximum is the type's lowest value. */
const preservesSign = (c: InferenceContext, reducer: Reducer): boolean =>
  reducer !== MAXIMUM || isNonEmpty(c, c.input(0));

/** Sets output 0 to input 0 reduced along some axes, with its elements if a reducer is given. */
export function setReduced(c: InferenceContext, axes: Axes, keepDims: boolean, reducer?: Reducer): void {
  const { shape, hasValues } = c.info(0);
  c.setOutput(0, computeReducedShape(c, shape, axes, keepDims));
  // Runtimes differ on whether `map` applies where no axis is reduced.
  if (!reducer || reducer.map && axes?.length === 0) return;
  const uniform = hasValues ? undefined : reduceValueRange(c, reducer, axes);
  if (uniform) return setUniform(c, uniform);
  if (!hasValues && isNonNegativeInput(c, 0) && preservesSign(c, reducer)) {
    createCountSymbol(c);
    return markNonNegative(c);
  }
  if (!hasValues || !axes || axes.includes(undefined)) return;
  c.setValues(0, () => {
    const read = createElementReader(c, 0), kept = computeReducedShape(c, shape, axes, true).toNumbers();
    if (!read || !kept) return undefined;
    const groups = tabulate(kept, (): Element[] => []);
    tabulate(shape.toNumbers()!, (index) => groups[toFlatIndex(kept, index)]!.push(read(index)));
    const { map } = reducer, dtype = c.dtype(0);
    return groups.map((group) => {
      const total = reduceElements(c, reducer, map ? group.map((x) => map(c, [x], dtype)) : group);
      if (reducer !== MEAN) return total;
      return group.length > 0 ? arithmetic.divideByCount(c, total, group.length, dtype) : undefined;
    });
  });
}

/** Sets output 0 to the indices of input 0's minima or maxima along an axis. */
export function setArgExtreme(
  c: InferenceContext,
  axis: number | undefined,
  keepDims: boolean,
  dtype: DType,
): void {
  const shape = c.withRankAtLeast(c.input(0), 1);
  if (shape.dims && axis !== undefined) requireDimAtLeast(c, 0, axis, 1, "the reduced axis cannot be empty");
  c.setOutput(0, computeReducedShape(c, shape, [axis], keepDims), dtype);
  if (axis !== undefined) setDataMaximum(c, shape.at(axis)?.sub(1));
}

const DIRECTION = { exclusive: bool(false), reverse: bool(false) };

/** Sets the value range of output 0 for the cumulative sums of input 0 along `axis`, if that repeats one constant. */
function accumulateUniform(c: InferenceContext, axis: number, exclusive: boolean, reverse: boolean): void {
  const uniform = getProgression(c, 0), value = uniform?.step === 0 ? uniform.first.value : undefined;
  if (value === undefined || value < 0) return;
  const min = Dim.of(exclusive ? 0 : value), max = c.dim(c.input(0), axis).sub(+exclusive).mul(value);
  if (wrapInteger(c, max, c.dtype(0)) !== max) return;
  if (!isVectorAlong(c.input(0), axis)) return setValueRange(c, { min, max });
  const [first, last] = reverse ? [max, min] : [min, max];
  setProgression(c, { first, last, step: reverse ? -value : value });
}

/** Sets output 0 to the cumulative reduction of input 0 along `axis`, which is undefined if it is unknown. */
function setCumulative(
  c: InferenceContext,
  { axis: given, exclusive, reverse }: AttributeValues<typeof DIRECTION> & { axis?: number },
  reducer?: Reducer,
): void {
  const shape = c.withRankAtLeast(c.input(0), 1);
  c.setOutput(0, shape);
  if (!shape.dims || given === undefined) return;
  const axis = c.axis(given, shape.dims);
  if (reducer === SUM && c.info(0).details.valueRange) return accumulateUniform(c, axis, exclusive, reverse);
  if (reducer === SUM) accumulateMask(c, shape.dims[axis]!.sub(+exclusive));
  if (!reducer || !c.info(0).hasValues) return;
  c.setValues(0, (sizes) => {
    const read = createElementReader(c, 0);
    return read && tabulate(sizes, (index) => {
      const length = (reverse ? sizes[axis]! - index[axis]! : index[axis]! + 1) - +exclusive;
      const readStep = (step: number): Element =>
        read(index.with(axis, reverse ? sizes[axis]! - 1 - step : step));
      return reduceElements(c, reducer, Array.from({ length }, (_, step) => readStep(step)));
    });
  });
}

/** A cumulative reduction along the axis in input 1. `axisRank` is the maximum rank that input 1 may have. */
export function defineCumulativeOp(name: string, axisRank: 0 | 1, reducer?: Reducer): Op<typeof DIRECTION> {
  return defineOp({
    name,
    attrs: DIRECTION,
    infer(c, direction) {
      c.withRankAtMost(c.input(1), axisRank);
      setCumulative(c, { ...direction, axis: c.number(1) }, reducer);
    },
  });
}
