/** The common parts of Keras layers: a compute type, and weights whose shapes were fixed when the layer was built. */

import { expectDim } from "../../common/shape/input_axes.ts";
import { anyValue } from "./attributes.ts";
import {
  type AttributeKind,
  attributeKind,
  type Attributes,
  type AttributeValues,
  defineOp,
  Dim,
  type DType,
  dtype,
  getBitWidth,
  type InferenceContext,
  isFloat,
  type Op,
  optional,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { ZERO } from "../../common/nn/window.ts";
import { setOutputType } from "./dtypes.ts";

/**
 * The shape of each input when the weights were created; null where it is unknown.
 * @internal
 */
export type BuiltShapes = readonly (readonly (number | null)[] | null)[];

const builtShapes: AttributeKind<BuiltShapes> = attributeKind(
  "a list of shapes",
  (given) => Array.isArray(given) ? given : undefined,
);

export const LAYER = {
  /** The compute type of the layer's policy. */
  dtype: dtype("float32"),
  /** The type of its weights, which is float32 under a mixed policy. */
  variable_dtype: dtype("float32"),
  /** The input shapes that the weights were created for. Without them, the weights fit the actual inputs. */
  built_shapes: builtShapes([]),
  /** Of the built-in activations only `glu` changes the shape. */
  activation: optional(anyValue()),
};

export type LayerAttributes = AttributeValues<typeof LAYER>;

/** The dimension of an input axis that the layer's weights depend on. It must be the one that they were built for. */
export function readBuiltDim(c: InferenceContext, attrs: LayerAttributes, axis: number, input = 0): Dim {
  const shape = c.input(input), built = attrs.built_shapes[input];
  const expected = Array.isArray(built) && built.length === (shape.rank ?? built.length)
    ? built.at(axis)
    : null;
  if (!Number.isSafeInteger(expected)) return c.dim(shape, axis);
  return shape.dims
    ? expectDim(c, input, axis, expected, "the input must match the layer's weights")
    : Dim.of(expected);
}

/** The output shape of a gated linear unit. */
export function halveAxis(c: InferenceContext, shape: Shape, axis: number): Shape {
  const reason = "a gated linear unit must split the axis into two halves";
  return c.replaceDim(shape, axis, c.divide(c.dim(shape, axis), 2, reason, { operand: 0, axis }));
}

/** `count` if `isPresent`, else 0. */
export const countIf = (isPresent: boolean, count: Dim): Dim => isPresent ? count : ZERO;

/** The elements of an `inputs` by `outputs` kernel and of its bias. */
export const countProjectionWeights = (inputs: Dim, outputs: Dim, hasBias: boolean): Dim =>
  inputs.add(+hasBias).mul(outputs);

/** The product of the dimensions of `shape` other than `featureAxis`; undefined for an unknown rank. */
export const countPositions = (c: InferenceContext, { dims }: Shape, featureAxis = -1): Dim | undefined =>
  dims && c.numElements(dims.toSpliced(featureAxis, 1));

/** The bytes of `count` weights in the layer's variable type. */
export const countVariableBytes = (count: Dim, { variable_dtype }: LayerAttributes): Dim =>
  count.mul(getBitWidth(variable_dtype) ?? 32).ceilDiv(8);

/** Which outputs get the compute type: those that the shape function gives a float type, all, or none. */
export type Casting = "floats" | "all" | "none";

/** Defines a layer. `parameters` also runs during inference, so the weights constrain the inputs. */
export function defineLayer<A extends Attributes & typeof LAYER>(
  definition: Omit<Op<NoInfer<A>>, "attrs"> & { readonly attrs: A },
  casting: Casting = definition.parameters ? "all" : "floats",
): Op<A> {
  const { infer, parameters = () => ZERO } = definition;
  return defineOp<A>({
    ...definition,
    parameters,
    weightBytes: definition.weightBytes ?? ((c, attrs) => {
      const count = parameters(c, attrs);
      return count && countVariableBytes(count, attrs as LayerAttributes);
    }),
    infer(c, attrs) {
      infer!(c, attrs);
      parameters(c, attrs);
      if (attrs.activation === "glu") c.setOutput(0, halveAxis(c, c.output(0), -1));
      if (casting === "none") return;
      c.outputs.forEach((output, index) => {
        if (casting === "all" || isFloat(output.dtype)) setOutputType(c, attrs.dtype as DType, index);
      });
    },
  });
}

/** A layer without weights whose output has the shape of its input, which must have `rank` if that is given. */
export function defineSameShapeLayer(name: string, casting?: Casting, rank?: number): Op<typeof LAYER> {
  return defineLayer({
    name,
    attrs: LAYER,
    infer: (c) => c.setOutput(0, rank ? c.withRank(c.input(0), rank) : c.input(0)),
  }, casting);
}
