/** Losses: https://docs.pytorch.org/docs/stable/nn.functional.html#loss-functions */

import { type InferenceContext, int, type Op, Shape } from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { defineAtenOp } from "../shared/define.ts";
import { getRank, requireRank, requireShape } from "../shared/operands.ts";
import { promoteInputs, toFloat } from "../shared/promotion.ts";

/** `reduction` is 0 for none, 1 for the mean and 2 for the sum. */
const LOSS = { reduction: int(1) };

/** `computeShape` checks the inputs, and returns the shape of the unreduced loss. */
const defineLoss = (
  names: string,
  operands: string,
  computeShape: (c: InferenceContext) => Shape,
  promotedCount = 1,
): Op<typeof LOSS> =>
  defineAtenOp({
    names,
    operands,
    attrs: LOSS,
    infer(c, { reduction }) {
      const shape = computeShape(c), dtype = toReal(toFloat(promoteInputs(c, [], 0, promotedCount)));
      c.setOutput(0, reduction === 0 ? shape : [], dtype ?? null);
      // The total weight, of the variants that return it.
      c.setOutput(1, []);
    },
  });

const broadcastFirstTwo = (c: InferenceContext): Shape => broadcast(c, c.input(0), c.input(1));
const mergeTarget = (c: InferenceContext, expected = c.input(0)): Shape =>
  c.merge(expected, c.input(1), "target must match the input", { operand: "target" });
const dropLastAxis = (c: InferenceContext, shape: Shape): Shape =>
  shape.rank ? c.subshape(shape, 0, -1) : shape;

export const pointwiseLosses = defineLoss(
  "mse_loss l1_loss smooth_l1_loss huber_loss kl_div poisson_nll_loss",
  "self|input, target",
  broadcastFirstTwo,
  2,
);
export const soft_margin_loss = defineLoss(
  "soft_margin_loss hinge_embedding_loss",
  "self, target",
  broadcastFirstTwo,
);
export const binary_cross_entropy = defineLoss(
  "binary_cross_entropy binary_cross_entropy_with_logits",
  "self, target, weight, pos_weight",
  mergeTarget,
);
export const margin_ranking_loss = defineLoss(
  "margin_ranking_loss",
  "input1, input2, target",
  broadcastInputs,
  3,
);
export const triplet_margin_loss = defineLoss(
  "triplet_margin_loss",
  "anchor, positive, negative",
  (c) => dropLastAxis(c, broadcastInputs(c)),
  3,
);
export const cosine_embedding_loss = defineLoss(
  "cosine_embedding_loss",
  "input1, input2, target",
  (c) => broadcast(c, dropLastAxis(c, broadcastFirstTwo(c)), c.input(2)),
  2,
);
export const multilabel_margin_loss = defineLoss(
  "multilabel_margin_loss",
  "self, target",
  (c) => dropLastAxis(c, mergeTarget(c)),
);
export const multi_margin_loss = defineLoss(
  "multi_margin_loss",
  "self, target, weight",
  (c) => getRank(c) < 2 ? c.input(1) : mergeTarget(c, dropLastAxis(c, c.input(0))),
);

/** The target holds class indices or, if it has the input's rank, probabilities. */
function computeClassLossShape(c: InferenceContext): Shape {
  const dims = requireRank(c, 0, 1, Infinity),
    axis = Math.min(dims.length - 1, 1),
    shape = new Shape(dims.toSpliced(axis, 1));
  requireShape(c, 2, [dims[axis]!], "weight");
  if (dims.length > 1) requireShape(c, 1, getRank(c, 1) === dims.length ? dims : shape, "target");
  return shape;
}

export const nll_loss = defineLoss(
  "nll_loss cross_entropy_loss nll_loss_nd nll_loss2d nll_loss_forward nll_loss2d_forward",
  "self, target, weight",
  computeClassLossShape,
);
export const ctc_loss = defineLoss(
  "ctc_loss",
  "log_probs, targets",
  (c) => new Shape(requireRank(c, 0, 2, 3).slice(1, -1)),
);
