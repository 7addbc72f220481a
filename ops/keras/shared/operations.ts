/** Builders and operand readers that the functions of `keras.ops` share. */

import {
  type Attributes,
  type AttributeValues,
  defineOp,
  type Dim,
  type DType,
  dtype,
  type InferenceContext,
  int,
  type NoAttributes,
  type Op,
  type OpDefinition,
  optional,
  Shape,
} from "../../../lib/rule/mod.ts";
import { ZERO } from "../../common/nn/window.ts";
import { computeResultType, SAME_TYPE, type TypeRule } from "./dtypes.ts";

/** Defines a function of `keras.ops`. Its constant operands are not weights. */
export const defineOperation = <A extends Attributes = NoAttributes>(definition: OpDefinition<A>): Op<A> =>
  defineOp<A>({ parameters: () => ZERO, ...definition });

/** Functions that differ only in their type rule. Each row has a rule and names, separated by spaces. */
export const defineFamily = (
  define: (name: string, rule: TypeRule) => Op,
  rows: readonly (readonly [rule: TypeRule, names: string])[],
): Op[] => rows.flatMap(([rule, names]) => names.split(" ").map((name) => define(name, rule)));

/** A function whose output shape is `computeShape`'s result, and whose type follows from its inputs' by `rule`. */
export function defineShapeOperation<A extends Attributes = NoAttributes>(
  definition: Omit<OpDefinition<A>, "infer">,
  computeShape: (c: InferenceContext, attrs: AttributeValues<A>) => Shape | readonly Dim[],
  rule: TypeRule = SAME_TYPE,
): Op<A> {
  return defineOperation<A>({
    ...definition,
    infer: (c, attrs) => c.setOutput(0, computeShape(c, attrs), computeResultType(c, rule)),
  });
}

/** The shape that `computeDims` gives for the dimensions of the inputs; unknown if the rank of one is. */
export function mapRankedInputs(
  c: InferenceContext,
  computeDims: (...inputs: (readonly Dim[])[]) => Shape | readonly Dim[],
): Shape | readonly Dim[] {
  const inputs = c.inputShapes().map(({ dims }) => dims);
  return inputs.includes(undefined) ? Shape.UNKNOWN : computeDims(...inputs as Dim[][]);
}

/** The shape of an input, which NumPy flattens where `axis` is `None`. */
export const readFlattenedIfNoAxis = (c: InferenceContext, axis: number | undefined, input = 0): Shape =>
  axis === undefined ? c.vector(c.numElements(c.input(input))) : c.input(input);

/** Sets each output to the shape at its index. */
export function setOutputs(c: InferenceContext, shapes: readonly Shape[], type: DType | null): void {
  shapes.forEach((shape, index) => c.setOutput(index, shape, type));
}

export const OPTIONAL_AXIS = { axis: optional(int()) };
export const OPTIONAL_DTYPE = { dtype: optional(dtype()) };
