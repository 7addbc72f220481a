/** The operands of TensorFlow's convolutions and of their gradients. */

import { type InferenceContext, type Shape, strings } from "../../../lib/rule/mod.ts";
import type { ConvOperands } from "../../common/nn/conv_op.ts";
import { getNamedInputs, type NamedShapes } from "../../common/nn/normalization.ts";
import {
  type FilterFormat,
  getSpatialRank,
  LAYOUTS,
  readWindows,
  unpackVectors,
  type WindowAttrs,
} from "./formats.ts";

export type ConvAttrs = WindowAttrs & { filter_format?: FilterFormat; fused_ops?: readonly string[] };

/** The operands of a convolution of `input` with `filter`. */
export function readConv(
  c: InferenceContext,
  attrs: ConvAttrs,
  groups?: ConvOperands["groups"],
  input = c.input(0),
  filter: Shape = c.input(1),
): ConvOperands {
  const { data_format, filter_format = "HWIO" } = attrs;
  return {
    input,
    weights: filter_format === "OIHW_VECT_I" && filter.dims ? unpackVectors(c, filter, 1) : filter,
    layout: LAYOUTS[data_format],
    weightLayout: filter_format === "HWIO" ? "*IO" : "OI*",
    spatialRank: getSpatialRank(data_format),
    groups,
    channelVectors: attrs.fused_ops && getFusedVectors(c, attrs.fused_ops),
    readWindows: (kernel) => readWindows(c, kernel, attrs),
  };
}

export const FUSED_ATTRS = { fused_ops: strings([]) };

/** The per-channel vectors, from input 2 on, of the first of `fusedOps`. */
export function getFusedVectors(c: InferenceContext, [first]: readonly string[]): NamedShapes {
  if (first === "FusedBatchNorm") return getNamedInputs(c, 2, "scale", "offset", "mean", "variance");
  return first === "BiasAdd" ? getNamedInputs(c, 2, "bias") : {};
}
