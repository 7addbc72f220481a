/** Ops that concatenate or split tensors: https://onnx.ai/onnx/operators/ */

import {
  and,
  type Condition,
  defineOp,
  type Dim,
  eq,
  ge,
  type InferenceContext,
  int,
  optional,
  or,
  type Shape,
  sizes,
} from "../../../../lib/rule/mod.ts";
import { concatShapes, setConcatenated } from "../../../common/shape/concat.ts";
import { containsZero, isEmpty } from "../../../common/shape/constraints.ts";
import { readSplitSizes, split } from "../../../common/shape/split.ts";

/**
 * `shapes`, where each operand that may be empty takes its other dimensions from the first that is not.
 * onnxruntime checks only the rank of an empty operand, and exporters rely on that for an initial cache.
 */
function alignEmptyOperands(c: InferenceContext, shapes: readonly Shape[], axis: number): readonly Shape[] {
  const first = shapes[0];
  if (!first?.rank || shapes.some(({ rank }) => rank !== first.rank)) return shapes;
  const along = c.axis(axis, first.dims!);
  const isPositive = (size: Dim): boolean => size.isConstant ? size.value !== 0 : c.proves(ge(size, 1));
  const isAligned = ({ dims }: Shape): boolean =>
    dims!.every((size, i) => i === along || size === first.at(i));
  // These two usual cases need no comparison of different dimensions, which is slow.
  if (shapes.every(isAligned) || shapes.every(({ dims }) => dims!.every(isPositive))) return shapes;
  const matches = (a: Shape, b: Shape): Condition =>
    and(...a.dims!.map((size, i) => i === along || size === b.at(i) || eq(size, b.at(i)!)));
  if (shapes.every((shape) => shape === first || c.proves(matches(shape, first)))) return shapes;

  const operands = shapes.filter((shape) => !isEmpty(c, shape));
  const allMatch = and(...operands.map((shape) => matches(shape, operands[0]!)));
  const canMatch = c.facts.createChild().assume(allMatch);
  // A data-dependent dimension is positive for some input, unless the operands then cannot match.
  const mayBeZero = (size: Dim): boolean => !(canMatch && c.hasUnknownSymbol(size)) && !isPositive(size);
  const isSkipped = (shape: Shape): Condition => containsZero(shape.dims!.filter(mayBeZero));
  const nonEmpty = operands.filter((shape) => isSkipped(shape) === false);
  const skippable = operands.filter((shape) => !nonEmpty.includes(shape));
  skippable.forEach((shape, i) => {
    const index = shapes.indexOf(shape);
    const reason = `input ${index} must be empty or match the others, except on axis ${along}`;
    for (const other of nonEmpty[0] ? [nonEmpty[0]] : skippable.slice(0, i)) {
      c.require(or(isSkipped(shape), isSkipped(other), matches(shape, other)), reason);
    }
  });
  const prefer = (fallback: Shape, shape: Shape): Shape =>
    fallback.map((size, i) => i === along ? size : c.choose(isSkipped(shape), size, shape.at(i)!));
  const reference = nonEmpty[0] ?? skippable.reduceRight(prefer, first);
  return shapes.map((shape) =>
    nonEmpty.includes(shape) ? shape : c.replaceDim(reference, along, shape.at(along)!)
  );
}

export const Concat = defineOp({
  name: "Concat",
  sinceVersion: 4,
  attrs: { axis: int() },
  infer(c, { axis }) {
    const shape = concatShapes(c, alignEmptyOperands(c, c.inputShapes(), axis), axis);
    setConcatenated(c, shape, axis, 0, c.inputs.length);
  },
  example: { inputs: { a: ["N", "A"], b: ["N", "B"] }, attrs: { axis: 1 } },
});

/** `Concat` before opset 4, where the axis has a default. */
export const ConcatV1 = { ...Concat, sinceVersion: 0, attrs: { axis: int(1) } };

/** Splits an axis into given parts, equal parts, or `num_outputs` parts of which the last may be smaller. */
export const Split = defineOp({
  name: "Split",
  attrs: { axis: int(0), split: optional(sizes()), num_outputs: optional(int()) },
  outputs: ({ split, num_outputs }) => split?.length ?? num_outputs ?? 1,
  infer(c, { axis, split: parts, num_outputs }) {
    if (c.hasInput(1) && c.input(1).at(0)?.value !== 0) {
      if (num_outputs !== undefined) c.fail("split and num_outputs cannot both be given");
      c.withRank(c.input(1), 1, "split");
      return split(c, 0, axis, readSplitSizes(c, 1));
    }
    if (parts?.length) return split(c, 0, axis, parts);
    if (num_outputs === undefined) return split(c, 0, axis, "equal");
    split(c, 0, axis, (size, count, location) => {
      if (num_outputs !== count) c.fail(`num_outputs is ${num_outputs}, but there are ${count} outputs`);
      const part = size.ceilDiv(count), reason = `the axis must fill all but the last of ${count} parts`;
      const last = c.subtract(size, part.mul(count - 1), reason, location);

      return c.outputs.map((_, i) => i < count - 1 ? part : last);
    });
  },
  example: { inputs: { input: ["N", "C"] }, attrs: { axis: 1, num_outputs: 2 } },
});
