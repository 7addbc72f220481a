/**
 * Integers that are computed from positions along a dynamic axis, and have lost their value range. As indices they
 * leave a node unchecked, unless an upper bound shows that they fit.
 */

import {
  Dim,
  ge,
  type InferenceContext,
  isInteger,
  le,
  type Operand,
  type Relation,
  type StateKey,
} from "../../../lib/rule/mod.ts";
import { type ElementEvaluator, minimum } from "./arithmetic.ts";
import { getProgression } from "./progression.ts";

/** A position past every clamp. */
const FAR_POSITION = 2 ** 40;

/** An upper bound of `fold` over the values of its growing input, if its other inputs are uniform. */
function findFoldMaximum(c: InferenceContext, fold: ElementEvaluator): Dim | undefined {
  const index = c.inputs.findIndex((info) => info?.hasGrowingElements);
  // As a divisor, the temporary symbol would enter a constraint.
  if (index > 0 && fold !== minimum) return undefined;
  const position = c.createTemporarySymbol(), candidates: Dim[] = [];
  const operands = c.inputs.map((_, i) => {
    if (i === index) return position;
    const uniform = c.hasInput(i) ? getProgression(c, i) : undefined;
    if (uniform?.step !== 0 || !uniform.first.isConstant && !c.proves(ge(uniform.first, 1))) return undefined;
    candidates.push(uniform.first.sub(1), uniform.first);
    return uniform.first;
  });
  const result = fold(c, operands, undefined), range = c.info(index).details.valueRange;
  if (!(result instanceof Dim)) return undefined;
  const evaluateAt = (value: Operand): Dim => result.substitute({ [position.name!]: value });
  const isMonotone = !!range && c.proves(ge(range.min, 0)) &&
    c.proves(le(result, evaluateAt(position.add(1))));
  if (isMonotone) return c.simplify(evaluateAt(range.max));
  candidates.push(evaluateAt(FAR_POSITION));
  return candidates.find((bound) => c.proves(le(result, bound)));
}

/** Whether output 0 holds integers without a value range, and the elements of some input grow. */
function needsBound({ inputs, outputs }: InferenceContext): boolean {
  const output = outputs[0];
  return !!output && inputs.some((info) => info?.hasGrowingElements) && isInteger(output.dtype) &&
    !output.hasValues && !output.details.valueRange;
}

function markPositions({ outputs }: InferenceContext, dataMaximum: Dim | undefined): void {
  outputs[0] = outputs[0]!.with({ isPositional: true, dataMaximum });
}

/** Marks output 0, which is computed from all inputs, if the elements of one grow. `fold` may bound it. */
export function propagatePositions(c: InferenceContext, fold?: ElementEvaluator): void {
  if (!needsBound(c)) return;
  markPositions(c, c.outputs[0]!.details.dataMaximum ?? (fold && findFoldMaximum(c, fold)));
}

/** By the `valueId` of a comparison's result: the operand that is at most `maximum` where the result is true. */
const THRESHOLDS: StateKey<Map<number | undefined, { valueId: number | undefined; maximum: Dim }>> = {
  create: () => new Map(),
};

/** Records that output 0 compares the growing input 0 with a threshold, for `selectPositions`. */
export function recordThreshold(c: InferenceContext, relation: Relation): void {
  const threshold = relation[0] === "<" && c.info(0).hasGrowingElements && getProgression(c, 1);
  if (!threshold || threshold.step !== 0) return;
  const maximum = threshold.first.sub(relation === "<" ? 1 : 0);
  c.getState(THRESHOLDS).set(c.outputs[0]?.valueId, { valueId: c.info(0).valueId, maximum });
}

/** `propagatePositions` for a selection. `where(x < 8, x, min(y, 15))`, which buckets distances, is at most 15. */
export function selectPositions(
  c: InferenceContext,
  condition: number,
  whenTrue: number,
  whenFalse: number,
): void {
  if (!needsBound(c)) return;
  const threshold = c.getState(THRESHOLDS).get(c.info(condition).valueId),
    other = c.info(whenFalse).details.dataMaximum;
  const isBounded = threshold && other && threshold.valueId === c.info(whenTrue).valueId;
  markPositions(c, isBounded ? c.max(threshold.maximum, other) : undefined);
}
