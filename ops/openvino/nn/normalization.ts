/** Normalizations: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { count, defineOp, int } from "../../../lib/rule/mod.ts";
import { defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { getNamedInputs, withChannelInputs, withChannelVectors } from "../../common/nn/normalization.ts";
import { divideDim } from "../../common/shape/input_axes.ts";

export const Softmax = defineOp({
  name: "Softmax",
  attrs: { axis: int(1) },
  infer(c, { axis }) {
    const shape = c.input(0);
    if (shape.rank) c.axis(axis, shape.dims!);
    c.setOutput(0, shape);
  },
});
export const LogSoftmax = renameOp("LogSoftmax", Softmax);

export const BatchNormInference = defineOp({
  name: "BatchNormInference",
  infer: (c) => c.setOutput(0, withChannelInputs(c, 1, "gamma", "beta", "mean", "variance")),
  sinceVersion: 5,
});

/** BatchNormInference before opset 5, whose first inputs are gamma, beta and the data. */
export const BatchNormInference1 = defineOp({
  name: "BatchNormInference",
  infer(c) {
    const vectors = { ...getNamedInputs(c, 0, "gamma", "beta"), ...getNamedInputs(c, 3, "mean", "variance") };
    c.setOutput(0, withChannelVectors(c, c.withRankAtLeast(c.input(2), 2), 1, vectors));
  },
});

export const GroupNormalization = defineOp({
  name: "GroupNormalization",
  attrs: { num_groups: count() },
  infer(c, { num_groups }) {
    c.setOutput(0, withChannelInputs(c, 1, "scale", "bias"));
    divideDim(c, 0, 1, num_groups, "the channels must be a multiple of num_groups");
  },
  example: { inputs: { data: ["N", "C", "H", "W"], scale: ["C"], bias: ["C"] }, attrs: { num_groups: "G" } },
});

export const MVN = defineOp({
  name: "MVN",
  infer(c) {
    const shape = c.input(0);
    if (shape.rank) c.numbers(1)?.forEach((axis) => c.axis(axis, shape.dims!));
    c.setOutput(0, shape);
  },
});
export const NormalizeL2 = renameOp("NormalizeL2", MVN);
export const LRN = renameOp("LRN", MVN);
/** Divides by the Euclidean norm of the channels. */
export const GRN = defineSameShapeOp("GRN");
