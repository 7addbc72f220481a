/** Casts and quantization: https://onnx.ai/onnx/operators/onnx__QuantizeLinear.html */

import {
  attributeKind,
  defineOp,
  type Dim,
  type DType,
  eq,
  type InferenceContext,
  int,
  or,
  Shape,
  size,
} from "../../../../lib/rule/mod.ts";
import { setCast } from "../../../common/constant_folding/cast.ts";
import { elementType } from "../../shared/element_type.ts";
import { requirePerTensor } from "../../shared/quantization.ts";
import { countDequantizedParameters } from "../../../common/builders/quantization.ts";

export const Cast = defineOp({
  name: "Cast",
  dequantizationStep: "convert",
  attrs: { to: elementType() },
  infer: (c, { to }) => setCast(c, 0, to),
});

/** Converts to the element type of its second input. */
export const CastLike = defineOp({ name: "CastLike", infer: (c) => setCast(c, 0, c.dtype(1)) });

/** Reads the same bits as another type of the same width. */
export const BitCast = defineOp({
  name: "BitCast",
  attrs: { to: elementType() },
  infer: (c, { to }) => c.setOutput(0, c.input(0), to),
});

/** An element type, or null for the code 0, which leaves the choice to the op. */
const typeOrDefault = attributeKind<DType | null, DType | number>(
  "an element type",
  (x, declare) => x === 0 ? null : elementType().read(x, declare),
);

const QUANTIZATION = { axis: int(1), block_size: size(0), output_dtype: typeOrDefault(0) };

/** A scale and a zero point are per tensor, per slice along `axis` or per block. */
function checkScales(c: InferenceContext, axis: number, block: Dim): void {
  const x = c.input(0);
  if (!x.dims) return;
  const scale = c.hasInput(2) && c.input(1).rank && c.input(2).rank
    ? c.merge(c.input(1), c.input(2), "there must be a zero point for each scale")
    : c.input(1);
  if (c.hasInput(2) && (scale.rank === 0 || c.input(2).rank === 0)) requirePerTensor(c, [1, 2]);
  if (block.value !== 0) {
    const blocks = c.replaceDim(x, axis, c.dim(x, axis).ceilDiv(block));
    c.merge(scale, blocks, "there must be a scale for each block", { operand: 1, isActualFirst: true });
    return;
  }
  const length = c.withRankAtMost(scale, 1).at(0), slices = x.at(axis);
  if (!length || length.value === 1) return;
  const reason = "there must be one scale, or one for each slice along the axis";
  const isPerSlice = slices !== undefined && eq(length, slices);
  const mismatch = slices && { operand: 1, axis: 0, actual: length, expected: slices };
  c.require(or(eq(length, 1), isPerSlice), reason, mismatch);
}

/** Floats as small integers or floats, by a scale and a zero point. */
export const QuantizeLinear = defineOp({
  name: "QuantizeLinear",
  requiredInputs: [0, 1],
  inputParameters: countDequantizedParameters,
  attrs: QUANTIZATION,
  infer(c, { axis, block_size, output_dtype }) {
    checkScales(c, axis, block_size);
    c.setOutput(0, c.input(0), output_dtype ?? (c.hasInput(2) ? c.dtype(2) ?? null : "uint8"));
  },
});

export const DequantizeLinear = defineOp({
  name: "DequantizeLinear",
  requiredInputs: [0, 1],
  inputParameters: countDequantizedParameters,
  attrs: QUANTIZATION,
  infer(c, { axis, block_size, output_dtype }) {
    checkScales(c, axis, block_size);
    c.setOutput(0, c.input(0), output_dtype ?? (c.opset < 19 ? "float32" : c.dtype(1) ?? null));
  },
});

/** Quantizes to uint8, and returns the scale and the zero point that it chose. */
export const DynamicQuantizeLinear = defineOp({
  name: "DynamicQuantizeLinear",
  outputs: () => 3,
  infer(c) {
    c.setOutput(0, c.input(0), "uint8");
    c.setOutput(1, Shape.SCALAR, "float32");
    c.setOutput(2, Shape.SCALAR, "uint8");
  },
});
