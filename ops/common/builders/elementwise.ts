/** Builders of ops that work on one element of each input at a time. */

import {
  defineOp,
  type DType,
  type InferenceContext,
  type NoAttributes,
  type Op,
  type Relation,
  type Shape,
} from "../../../lib/rule/mod.ts";
import * as arithmetic from "../constant_folding/arithmetic.ts";
import { broadcast } from "../shape/broadcast.ts";
import { createMaximumSymbol, propagateDataMaximum } from "../constant_folding/data_bounds.ts";
import { createElementReader, tabulate } from "../constant_folding/indexing.ts";
import { propagatePositions, recordThreshold, selectPositions } from "../constant_folding/positions.ts";
import { getProgression } from "../constant_folding/progression.ts";
import { select } from "../constant_folding/logic.ts";
import {
  compareValueRanges,
  foldProgressions,
  foldUniform,
  propagateValueRanges,
  type Slopes,
} from "../constant_folding/value_range.ts";
import type { ElementEvaluator } from "../constant_folding/arithmetic.ts";
import { mergeInputs } from "../shape/operands.ts";
import { expectDim } from "../shape/input_axes.ts";

/** What is particular to an elementwise op. */
export interface Elementwise {
  /** The result's type, if it is not the operands'. */
  readonly dtype?: DType;
  /** How it computes an element, if constant folding supports it. */
  readonly fold?: ElementEvaluator;
  /** For a comparison, which one. */
  readonly relation?: Relation;
}

/** The evaluators whose extrema are at the bounds of their operands. */
const MONOTONE = new Map<ElementEvaluator, Slopes>([
  [arithmetic.add, [1, 1]],
  [arithmetic.subtract, [1, -1]],
  [arithmetic.multiply, []],
  [arithmetic.minimum, [1, 1]],
  [arithmetic.maximum, [1, 1]],
  [arithmetic.negate, [-1]],
  [arithmetic.relu, [1]],
]);

/** These are monotone only while the divisor is fixed. */
const DIVISIONS = [arithmetic.divide, arithmetic.floorDivide, arithmetic.truncateDivide];

/** The evaluators that map progressions to a progression, with the number of operands that may vary. */
const LINEAR = new Map<ElementEvaluator, number>([
  [arithmetic.add, Infinity],
  [arithmetic.subtract, 2],
  [arithmetic.multiply, 1],
  [arithmetic.negate, 1],
]);

/** For each input, the number of trailing output axes that follow its last axis. It is 0 in NumPy's broadcasting. */
export type Shifts = readonly number[];

/** Sets the values of output 0 by applying `fold` to the broadcast elements of the inputs. */
export function foldElements(c: InferenceContext, fold: ElementEvaluator, shifts?: Shifts): void {
  c.setValues(0, (sizes) => {
    const readers = c.inputs.map((_, i) => createElementReader(c, i)), dtype = c.dtype(0);
    return tabulate(sizes, (index) => {
      const operands = readers.map((read, i) => read?.(shifts?.[i] ? index.slice(0, -shifts[i]) : index));
      return fold(c, operands, dtype);
    });
  });
}

/** Sets output 0 of an elementwise op, with its values or its value range where the inputs have them. */
export function setElementwise(
  c: InferenceContext,
  shape: Shape,
  { dtype, fold, relation }: Elementwise,
  shifts?: Shifts,
): void {
  c.setOutput(0, shape, dtype);
  if (fold) foldOutput(c, fold, relation, shifts);
  if (relation) recordThreshold(c, relation);
  propagatePositions(c, fold);
}

function foldOutput(c: InferenceContext, fold: ElementEvaluator, relation?: Relation, shifts?: Shifts): void {
  let rangeCount = 0;
  for (const input of c.inputs) {
    if (input?.hasValues) continue;
    if (!input?.details.valueRange) {
      return fold === arithmetic.maximum ? createMaximumSymbol(c) : propagateDataMaximum(c, fold);
    }
    rangeCount++;
  }
  if (rangeCount === 0) foldElements(c, fold, shifts);
  if (shifts || c.outputs[0]?.hasValues || foldUniform(c, fold)) return;
  if (relation) return compareValueRanges(c, relation);
  if (LINEAR.has(fold) && foldProgressions(c, fold, LINEAR.get(fold)!)) return;
  if (DIVISIONS.includes(fold) && getProgression(c, 1)?.step === 0) return propagateValueRanges(c, fold, []);
  if (MONOTONE.has(fold)) propagateValueRanges(c, fold, MONOTONE.get(fold)!);
}

/** The input indices of a selection, which are 0, 1 and 2 by default. */
type SelectOperands = Partial<Record<"condition" | "whenTrue" | "whenFalse", number>>;

/** Sets output 0 to `whenTrue` where `condition` is true, and to `whenFalse` elsewhere. */
export function setSelected(
  c: InferenceContext,
  shape: Shape,
  options: SelectOperands & { shifts?: Shifts } = {},
): void {
  const { condition = 0, whenTrue = 1, whenFalse = 2, shifts } = options, flags = c.info(condition);
  c.setOutput(0, shape, c.dtype(whenTrue) ?? c.dtype(whenFalse) ?? null);
  const fold: ElementEvaluator = (c, elements, dtype) =>
    select(c, [elements[condition], elements[whenTrue], elements[whenFalse]], dtype);
  if (flags.hasValues && (c.info(whenTrue).hasValues || c.info(whenFalse).hasValues)) {
    foldElements(c, fold, shifts);
  } else if (flags.details.valueRange) foldUniform(c, fold);
  selectPositions(c, condition, whenTrue, whenFalse);
}

/** As `setSelected`, for a condition vector that selects rows of `shape`. */
export function setSelectedRows(c: InferenceContext, shape: Shape, operands: SelectOperands = {}): void {
  const { condition = 0 } = operands, reason = "the condition must have one element for each row";
  const rows = shape.dims && expectDim(c, condition, 0, c.dim(shape, 0), reason);
  const shifts = c.inputs.map((_, i) => i === condition ? (shape.rank ?? 1) - 1 : 0);
  setSelected(c, rows ? c.replaceDim(shape, 0, rows) : shape, { ...operands, shifts });
}

/** The shape that all inputs broadcast to. */
export function broadcastInputs(c: InferenceContext): Shape {
  let shape = c.input(0);
  for (let i = 1; i < c.inputs.length; i++) if (c.input(i) !== shape) shape = broadcast(c, shape, c.input(i));
  return shape;
}

/** An op whose inputs and output all have one shape. */
export function defineMatchingOp(name: string, kind: Elementwise = {}): Op<NoAttributes> {
  return defineOp({ name, infer: (c) => setElementwise(c, mergeInputs(c), kind) });
}

/** An op whose output has the shape of input 0, and its type unless one is given. */
export function defineSameShapeOp(name: string, dtype?: DType): Op<NoAttributes> {
  return defineOp({ name, infer: (c) => c.setOutput(0, c.input(0), dtype) });
}

/** An op of one input with constant folding. */
export function defineUnaryOp(name: string, fold: ElementEvaluator): Op<NoAttributes> {
  const kind = { fold };
  return defineOp({ name, infer: (c) => setElementwise(c, c.input(0), kind) });
}

/** An op that forwards input 0 unchanged. */
export function defineIdentityOp(name: string): Op<NoAttributes> {
  return defineOp({ name, infer: (c) => c.forward(0, 0) });
}

/** The `example` of an op whose two inputs broadcast. */
export const BROADCAST_EXAMPLE = { inputs: { a: ["N", 1, "C"], b: ["L", "C"] } };

/** An op of two or more inputs that broadcast as in NumPy. */
export function defineBroadcastOp(name: string, kind: Elementwise = {}): Op<NoAttributes> {
  return defineOp({
    name,
    example: BROADCAST_EXAMPLE,
    infer(c) {
      c.info(1);
      setElementwise(c, broadcastInputs(c), kind);
    },
  });
}

/** An op that selects from two inputs by a condition, all three broadcasting as in NumPy. */
export function defineSelectOp(name: string): Op<NoAttributes> {
  return defineOp({
    name,
    example: { inputs: { condition: { shape: ["N", 1], dtype: "bool" }, x: ["N", "C"], y: [] } },
    infer: (c) => setSelected(c, broadcastInputs(c)),
  });
}
