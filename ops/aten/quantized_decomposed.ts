/** The ops of `torch.ops.quantized_decomposed`, which a model has after PT2E quantization. */

import { dtype, int, type Op, optional } from "../../lib/rule/mod.ts";
import { countDequantizedParameters } from "../common/builders/quantization.ts";
import { getNamedInputs, withChannelVectors } from "../common/nn/normalization.ts";
import { defineAtenOp } from "./shared/define.ts";

/** `dtype` is the quantized type. Only the ops with a scale for each channel have an `axis`. */
const QUANTIZATION = { dtype: dtype(), out_dtype: dtype("float32"), axis: optional(int()) };

const defineConversion = (names: string, resultType: "dtype" | "out_dtype"): Op<typeof QUANTIZATION> =>
  defineAtenOp({
    names,
    operands: "input, scale|scales, zero_point|zero_points",
    attrs: QUANTIZATION,
    inputParameters: countDequantizedParameters,
    infer(c, { axis, ...types }) {
      const vectors = getNamedInputs(c, 1, "scales", "zero_points");
      const shape = axis === undefined ? c.input(0) : withChannelVectors(c, c.input(0), axis, vectors);
      c.setOutput(0, shape, types[resultType]);
    },
  });

export const quantize_per_tensor = defineConversion("quantize_per_tensor", "dtype");
export const quantize_per_channel = defineConversion("quantize_per_channel", "dtype");
export const dequantize_per_tensor = defineConversion("dequantize_per_tensor", "out_dtype");
export const dequantize_per_channel = defineConversion("dequantize_per_channel", "out_dtype");
