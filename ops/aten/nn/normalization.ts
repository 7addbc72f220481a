/** Normalization: https://docs.pytorch.org/docs/stable/nn.html#normalization-layers */

import {
  bool,
  count,
  type Dim,
  type DType,
  type InferenceContext,
  int,
  type Op,
  size,
} from "../../../lib/rule/mod.ts";
import { sizeList } from "../../common/builders/list_attributes.ts";
import { computeStatisticsShape, withChannelInputs } from "../../common/nn/normalization.ts";
import { isEmpty } from "../../common/shape/constraints.ts";
import { divideDim, expectDim } from "../../common/shape/input_axes.ts";
import { RESULT_DTYPE } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { getRank, requireRank, requireShape, wrapAxis } from "../shared/operands.ts";
import { defineMapOp, definePointwiseOp } from "../shared/pointwise.ts";

const CHANNEL_OPERANDS = ["weight", "bias", "running_mean", "running_var"];
const IMAGE_EXAMPLE = { inputs: { input: ["N", "C", "H", "W"], weight: ["C"], bias: ["C"] } };

/** The statistics have the parameters' type, which may be wider than the input's. */
const getStatisticsType = (c: InferenceContext, end: number): DType | null =>
  (c.inputs.slice(1, end).find(Boolean) ?? c.info(0)).dtype ?? null;

const TRAINING = { training: bool(false) };

const defineBatchNorm = (names: string, outputCount: number): Op<typeof TRAINING> =>
  defineAtenOp({
    names,
    operands: `input, ${CHANNEL_OPERANDS.join(", ")}`,
    attrs: TRAINING,
    outputs: () => outputCount,
    example: IMAGE_EXAMPLE,
    infer(c, { training }) {
      // PyTorch returns an empty input unchecked.
      if (getRank(c) < 2 && isEmpty(c, c.input(0))) return c.setOutput(0, c.input(0));
      c.setOutput(0, withChannelInputs(c, 1, ...CHANNEL_OPERANDS));
      // Outputs 1 and 2 are the batch's statistics, which a CPU leaves empty in evaluation mode.
      for (let i = 1; i < c.outputs.length; i++) {
        c.setOutput(i, [training || i > 2 ? c.dim(c.input(0), 1) : 0], getStatisticsType(c, 5));
      }
    },
  });

export const batch_norm = defineBatchNorm("batch_norm instance_norm", 1);
export const native_batch_norm = defineBatchNorm(
  "native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training",
  3,
);
export const _native_batch_norm_legit_functional = defineBatchNorm("_native_batch_norm_legit_functional", 5);

/** Sets output 0 to input 0, whose channels must match the weight and the bias, and split into `groups`. */
function normalizeGroups(c: InferenceContext, groups: Dim): void {
  c.setOutput(0, withChannelInputs(c, 1, "weight", "bias"));
  divideDim(c, 0, 1, groups, "the channels must be a multiple of the groups");
}

export const group_norm = defineAtenOp({
  names: "group_norm",
  operands: "input, weight, bias",
  attrs: { num_groups: count() },
  example: { ...IMAGE_EXAMPLE, attrs: { num_groups: "G" } },
  infer: (c, { num_groups }) => normalizeGroups(c, num_groups),
});

export const native_group_norm = defineAtenOp({
  names: "native_group_norm",
  operands: "input, weight, bias",
  attrs: { N: size(), C: size(), HxW: size(), group: count() },
  outputs: () => 3,
  infer(c, { N, C, HxW, group }) {
    normalizeGroups(c, group);
    if (c.hasInput(1) || c.hasInput(2)) expectDim(c, 0, 1, C, "the channels must equal C");
    c.merge(N.mul(C).mul(HxW), c.numElements(c.input(0)), "the input must have N * C * HxW elements", {
      operand: 0,
    });
    for (const i of [1, 2]) c.setOutput(i, [N, group], getStatisticsType(c, 3));
  },
});

const NORMALIZED_SHAPE = { normalized_shape: sizeList() };

const defineLayerNorm = (names: string, outputCount = 1): Op<typeof NORMALIZED_SHAPE> =>
  defineAtenOp({
    names,
    operands: "input, weight, bias",
    attrs: NORMALIZED_SHAPE,
    outputs: () => outputCount,
    example: { inputs: { input: ["N", "T", "C"], weight: ["C"] }, attrs: { normalized_shape: ["C"] } },
    infer(c, { normalized_shape: normalized }) {
      const dims = requireRank(c, 0, normalized.length, Infinity), first = dims.length - normalized.length;
      requireShape(c, 1, normalized, "weight");
      requireShape(c, 2, normalized, "bias");
      const reason = "the last axes must equal normalized_shape";
      const merged = normalized.map((size, i) => expectDim(c, 0, first + i, size, reason));
      c.setOutput(0, [...dims.slice(0, first), ...merged]);
      for (let i = 1; i < c.outputs.length; i++) {
        c.setOutput(i, computeStatisticsShape(c, c.output(0), first), getStatisticsType(c, 3));
      }
    },
  });

export const layer_norm = defineLayerNorm("layer_norm rms_norm");
export const native_layer_norm = defineLayerNorm("native_layer_norm", 3);
export const _weight_norm = definePointwiseOp("_weight_norm", "v, g");

export const softmax = defineAtenOp({
  names: "softmax log_softmax _softmax _log_softmax _safe_softmax special_softmax special_log_softmax",
  attrs: { dim: int(), ...RESULT_DTYPE, half_to_float: bool(false) },
  acceptsUnknownRank: true,
  example: { inputs: { self: ["N", "C"] }, attrs: { dim: -1 } },
  infer(c, { dim, dtype, half_to_float }) {
    if (c.input(0).dims) wrapAxis(c, dim);
    c.setOutput(0, c.input(0), half_to_float ? "float32" : dtype);
  },
});
export const renorm = defineMapOp("renorm renorm_");

/** Its last output is a workspace, whose size depends on the device. */
const defineUpdatingBatchNorm = (names: string, training: boolean): Op<typeof TRAINING> =>
  deriveOp(names, native_batch_norm, {
    outputs: () => 4,
    infer(c) {
      native_batch_norm.infer!(c, { training });
      c.setOutput(3, [c.unknownDim("it depends on the device")], "uint8");
    },
  });

export const _batch_norm_with_update = defineUpdatingBatchNorm("_batch_norm_with_update", true);
export const _batch_norm_no_update = defineUpdatingBatchNorm("_batch_norm_no_update", false);
