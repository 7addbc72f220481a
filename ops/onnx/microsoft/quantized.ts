/** Ops on quantized tensors, each of which comes with a scale and a zero point. */

import {
  bool,
  defineOp,
  type DType,
  type InferenceContext,
  int,
  ints,
  type NoAttributes,
  type Op,
} from "../../../lib/rule/mod.ts";
import { defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { concatShapes } from "../../common/shape/concat.ts";
import { computeReducedShape } from "../../common/shape/reduce.ts";
import { elementType } from "../shared/element_type.ts";
import { LpNormalization } from "../standard/nn/normalization.ts";
import { addConstraints, expectElementCount, expectScalars, expectShape } from "./operands.ts";
import { countDequantizedParameters } from "../../common/builders/quantization.ts";

/** Broadcasts the inputs at `indices`. The result has the type of the last of them, unless one is given. */
const defineBroadcast = (name: string, indices: readonly number[], dtype?: DType): Op<NoAttributes> =>
  defineOp({
    name,
    infer(c) {
      const shape = broadcast(c, ...indices.map((i) => c.input(i)));
      c.setOutput(0, shape, dtype ?? c.dtype(indices.at(-1)!) ?? null);
    },
  });

export const QLinearAdd = addConstraints(
  { ...defineBroadcast("QLinearAdd", [0, 3]), requiredInputs: [0, 1, 3, 4, 6] },
  (c) => expectScalars(c, "a scale or zero point", 1, 2, 4, 5, 6, 7),
);
export const QLinearMul = { ...QLinearAdd, name: "QLinearMul" };
export const QLinearWhere = {
  ...defineBroadcast("QLinearWhere", [0, 1, 4]),
  requiredInputs: [0, 1, 2, 3, 4, 5, 6, 7, 8],
};
/** A product of 8-bit integers that broadcasts, in int32. */
export const MulInteger = defineBroadcast("MulInteger", [0, 2], "int32");

export const QLinearLeakyRelu = addConstraints(
  { ...defineSameShapeOp("QLinearLeakyRelu"), requiredInputs: [0, 1, 3] },
  (c) => expectScalars(c, "a scale or zero point", 1, 2, 3, 4),
);
export const QLinearSigmoid = { ...QLinearLeakyRelu, name: "QLinearSigmoid" };
/** Softmax along an axis. Like LpNormalization, it checks `axis` and keeps the shape. */
export const QLinearSoftmax = { ...LpNormalization, name: "QLinearSoftmax", requiredInputs: [0, 1, 3, 4] };

/** Joins tensors along an axis. The scale and the zero point of the result come first. */
export const QLinearConcat = defineOp({
  name: "QLinearConcat",
  requiredInputs: [0, 1, 2],
  attrs: { axis: int() },
  infer(c, { axis }) {
    const parts = c.inputShapes(2).filter((_, i) => i % 3 === 0);
    c.setOutput(0, concatShapes(c, parts, axis), c.dtype(1) ?? null);
  },
  example: {
    inputs: { Y_scale: [], Y_zero_point: [], a: ["N", "A"], a_scale: [], a_zero_point: [], b: ["N", "B"] },
    attrs: { axis: 1 },
  },
});

const REDUCTION = { axes: ints(), keepdims: bool(true) };

const defineReduction = (name: string, getOutputType: (dtype: DType) => DType): Op<typeof REDUCTION> =>
  defineOp({
    name,
    attrs: REDUCTION,
    infer(c, { axes, keepdims }) {
      const dtype = c.dtype(0), all = axes.length > 0 ? axes : c.input(0).dims?.map((_, axis) => axis);
      c.setOutput(0, computeReducedShape(c, c.input(0), all, keepdims), dtype && getOutputType(dtype));
    },
    example: { inputs: { data: ["N", "C", "H", "W"] }, attrs: { axes: [2, 3] } },
  });

export const QLinearReduceMean = {
  ...defineReduction("QLinearReduceMean", (dtype) => dtype),
  requiredInputs: [0, 1, 3],
};
/** The sum of 8-bit integers along some axes, in 32 bits. */
export const ReduceSumInteger = defineReduction(
  "ReduceSumInteger",
  (dtype) => dtype === "uint8" ? "uint32" : "int32",
);

/** Requires the scale and the zero point, inputs 1 and 2, to be per tensor or per index of `axis`. */
function checkQuantization(c: InferenceContext, axis: number): void {
  const scale = c.inputs[1]?.shape, x = c.input(0);
  if (!scale?.dims || !x.dims) return;
  const perAxis = axis >= -x.dims.length && axis < x.dims.length ? [[x.dims.at(axis)!]] : [];
  expectShape(c, 1, "the scale", [], [1], ...perAxis);
  if (c.hasInput(2)) c.withRankAtMost(c.input(2), 1);
  expectElementCount(c, 2, "the zero point", c.numElements(scale));
}

/** Floats as integers of 4, 8 or 16 bits. */
export const QuantizeLinear = defineOp({
  name: "QuantizeLinear",
  requiredInputs: [0, 1],
  inputParameters: countDequantizedParameters,
  attrs: { axis: int(1) },
  infer(c, { axis }) {
    checkQuantization(c, axis);
    c.setOutput(0, c.input(0), c.hasInput(2) ? c.dtype(2) ?? null : "uint8");
  },
});

export const DequantizeLinear = defineOp({
  name: "DequantizeLinear",
  inputParameters: countDequantizedParameters,
  attrs: { axis: int(1) },
  infer(c, { axis }) {
    checkQuantization(c, axis);
    c.setOutput(0, c.input(0), c.dtype(1) ?? null);
  },
});

/** Floats as int8, in one of cuBLAS's orders. */
export const QuantizeWithOrder = {
  ...defineSameShapeOp("QuantizeWithOrder", "int8"),
  requiredInputs: [0, 1],
};

/** The floats that int8 elements in one of cuBLAS's orders stand for. */
export const DequantizeWithOrder = defineOp({
  name: "DequantizeWithOrder",
  requiredInputs: [0, 1],
  attrs: { to: elementType() },
  infer: (c, { to }) => c.setOutput(0, c.input(0), to),
});

/** Floats as bytes in a block format, with the shape and the strides that they had. */
export const QuantizeBFP = defineOp({
  name: "QuantizeBFP",
  outputs: () => 3,
  infer(c) {
    c.setOutput(0, [c.unknownDim("it depends on the block format")], "uint8");
    for (const i of [1, 2]) c.setOutput(i, [c.input(0).rank], "int64");
    c.setValues(1, () => c.input(0).dims);
  },
});

/** The floats that bytes in a block format stand for. */
export const DequantizeBFP = defineOp({
  name: "DequantizeBFP",
  requiredInputs: [0, 1, 2],
  attrs: { dtype: elementType("float32") },
  infer: (c, { dtype }) => c.setOutput(0, c.shapeFromTensor(1), dtype),
});
