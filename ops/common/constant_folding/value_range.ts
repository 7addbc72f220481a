/** The minimum and maximum element of index tensors, which bound the dimension that they index. */

import {
  compare,
  Dim,
  type Element,
  ge,
  type InferenceContext,
  type Relation,
  type Shape,
  type ValueRange,
} from "../../../lib/rule/mod.ts";
import type { ElementEvaluator } from "./arithmetic.ts";
import { isIndexType } from "./indexing.ts";
import { wrapInteger } from "./integer_overflow.ts";
import { getProgression, setProgression, setUniform } from "./progression.ts";

const MAX_COMPARED = 8;

/** The value range of `elements`, if all are integers and it is cheap to find. */
export function computeValueRange(
  c: InferenceContext,
  elements: readonly Element[] | undefined,
): ValueRange | undefined {
  if (!elements?.length || !elements.every((x) => x instanceof Dim)) return undefined;
  if (elements.length > MAX_COMPARED && elements.some((x) => !x.sub(elements[0]!).isConstant)) {
    return undefined;
  }
  return { min: elements.reduce((a, b) => c.min(a, b)), max: elements.reduce((a, b) => c.max(a, b)) };
}

/** Adds a value range to output 0, which must be set already. */
export function setValueRange(c: InferenceContext, valueRange: ValueRange | undefined): void {
  if (valueRange && c.outputs[0]) c.outputs[0] = c.outputs[0].with({ valueRange });
}

/** Gives output `i` the upper end of `bounds`, which enclose its elements, unless they may be negative. */
export function setUpperBound(c: InferenceContext, bounds: ValueRange | undefined, i = 0): void {
  const output = c.outputs[i];
  if (bounds && output && c.proves(ge(bounds.min, 0))) {
    c.outputs[i] = output.with({ dataMaximum: bounds.max });
  }
}

/** Whether broadcasting pairs each element of one input with each of the other. */
function isOuterBroadcast(c: InferenceContext): boolean {
  const [a, b] = c.inputShapes().map(({ dims }) => dims);
  if (!a || !b) return false;
  return a.every((size, axis) => {
    const other = b[axis + b.length - a.length];
    return !other || size.value === 1 || other.value === 1;
  });
}

/** For each input of a fold, whether the result increases with it (1) or decreases (-1). Empty if the other input decides. */
export type Slopes = readonly (1 | -1)[];

const getInputRanges = (c: InferenceContext): (ValueRange | undefined)[] =>
  c.inputs.map((info, i) => info?.details.valueRange ?? computeValueRange(c, c.values(i)));

/** `fold` of `operands`, if it does not overflow. Where it wraps, the extremes of a result are elsewhere. */
function foldInRange(c: InferenceContext, fold: ElementEvaluator, operands: readonly Dim[]): Dim | undefined {
  const exact = fold(c, operands, undefined);
  return exact instanceof Dim && wrapInteger(c, exact, c.dtype(0)) === exact ? exact : undefined;
}

/** Gives output 0 one value if each input repeats one. Returns whether it did. */
export function foldUniform(c: InferenceContext, fold: ElementEvaluator): boolean {
  const operands = c.inputs.map((_, i) => getProgression(c, i));
  if (!operands.every((operand) => operand?.step === 0)) return false;
  const value = fold(c, operands.map((operand) => operand!.first), c.dtype(0));
  if (value instanceof Dim) setUniform(c, value);
  return value instanceof Dim;
}

/** Gives output 0 one value if the value ranges of two inputs decide `relation` for every pair of elements. */
export function compareValueRanges(c: InferenceContext, relation: Relation): void {
  const [a, b] = getInputRanges(c);
  if (!a || !b) return;
  const minDifference = a.min.sub(b.max), maxDifference = a.max.sub(b.min);
  const isExcluded = (sign: number): boolean =>
    sign === 0
      ? c.proves(compare(minDifference, ">", 0)) || c.proves(compare(maxDifference, "<", 0))
      : c.proves(sign < 0 ? compare(minDifference, ">=", 0) : compare(maxDifference, "<=", 0));
  const isImpossible = (result: boolean): boolean =>
    [-1, 1, 0].every((sign) => compare(sign, relation, 0) !== result || isExcluded(sign));
  const isNeverTrue = isImpossible(true);
  if (isNeverTrue !== isImpossible(false)) setUniform(c, Dim.of(+!isNeverTrue));
}

/**
 * Gives output 0 its progression, for a `fold` that is linear in the inputs while at most `maxVarying` of
 * them vary. Returns whether it did.
 */
export function foldProgressions(c: InferenceContext, fold: ElementEvaluator, maxVarying: number): boolean {
  const operands = c.inputs.map((_, i) => getProgression(c, i)), dtype = c.dtype(0);
  if (!isIndexType(dtype) || !operands.every((x) => x !== undefined)) return false;
  const varying = c.inputShapes().filter((_, i) => operands[i]!.step !== 0), { dims } = c.output(0);
  // An input that is broadcast repeats its elements, and is no progression in the output.
  const isBroadcast = (shape: Shape): boolean =>
    !shape.dims || !c.numElements(shape).structurallyEquals(c.numElements(dims!));
  if (!dims || varying.length > maxVarying || varying.some(isBroadcast)) return false;
  const first = foldInRange(c, fold, operands.map((x) => x.first));
  const last = foldInRange(c, fold, operands.map((x) => x.last));
  const second = fold(c, operands.map((x) => x.first.add(x.step)), undefined);
  const step = first && second instanceof Dim ? second.sub(first).value : undefined;
  if (!first || !last || step === undefined) return false;
  setProgression(c, { first, last, step });
  return true;
}

/** Gives output 0 its value range, for a fold of one or two inputs that is monotone in each while the other is fixed. */
export function propagateValueRanges(c: InferenceContext, fold: ElementEvaluator, slopes: Slopes): void {
  const { length } = c.inputs, dtype = c.dtype(0);
  if (!isIndexType(dtype) || length > 2) return;
  const [a, b] = getInputRanges(c);
  if (!a || length === 2 && !b) return;
  const isUniform = ({ min, max }: ValueRange): boolean => min.structurallyEquals(max);
  // Unless each element of one input meets each of the other, the bounds need not occur.
  const setRange = !b || isUniform(a) || isUniform(b) || isOuterBroadcast(c) ? setValueRange : setUpperBound;
  if (slopes.length > 0) {
    const [min, max] = [-1, 1].map((side) =>
      foldInRange(c, fold, (b ? [a, b] : [a]).map((range, i) => slopes[i] === side ? range.max : range.min))
    );
    return setRange(c, min && max && { min, max });
  }
  const getEndpoints = (range: ValueRange): Dim[] => isUniform(range) ? [range.min] : [range.min, range.max];
  const corners = getEndpoints(a).flatMap((x) => b ? getEndpoints(b).map((y) => [x, y]) : [[x]]);
  setRange(c, computeValueRange(c, corners.map((operands) => foldInRange(c, fold, operands))));
}
