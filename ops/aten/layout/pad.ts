/** Padding: https://docs.pytorch.org/docs/stable/generated/torch.nn.functional.pad.html */

import { type Dim, ge, type InferenceContext, oneOf, type Op, or, sumDims } from "../../../lib/rule/mod.ts";
import { expandList } from "../../common/builders/list_attributes.ts";
import { getSpatialNames } from "../../common/nn/data_layout.ts";
import { ZERO } from "../../common/nn/window.ts";
import { requireDimAtLeast } from "../../common/shape/input_axes.ts";
import * as padding from "../../common/shape/pad.ts";
import { positionList } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { getDims, requireRank } from "../shared/operands.ts";

const MODES = { constant: "constant", reflect: "reflect", replicate: "edge", circular: "wrap" } as const;

/** `amounts` are pairs of before and after, from the last axis backwards. */
function padInput(c: InferenceContext, amounts: readonly (Dim | null)[], mode: padding.PadMode): void {
  const axisCount = amounts.length / 2;
  if (!Number.isInteger(axisCount)) {
    c.fail(`the padding must have an even number of entries, got ${amounts.length}`);
  }
  const { length: rank } = mode === "constant"
    ? requireRank(c, 0, axisCount, Infinity)
    : requireRank(c, 0, axisCount + 1, axisCount + 2);
  const readSide = (side: number): (Dim | undefined)[] =>
    getDims(c).map((_, axis) =>
      axis < rank - axisCount ? ZERO : amounts[2 * (rank - 1 - axis) + side] ?? undefined
    );
  const before = readSide(0), after = readSide(1);
  padding.pad(c, { before, after }, mode);
  for (let axis = rank - axisCount; axis < rank; axis++) {
    const sides = [before[axis], after[axis]].filter((amount) => amount !== undefined);
    if (mode === "wrap") {
      for (const amount of sides) requireDimAtLeast(c, 0, axis, amount, "circular padding cannot wrap twice");
    } else if (mode === "constant") {
      // Cropping comes first, so padding on the other side does not compensate for it.
      const cropped = sumDims(sides.map((amount) => c.max(amount.neg(), 0)));
      requireDimAtLeast(c, 0, axis, cropped, "negative padding cannot crop more than the axis has");
    }
  }
  if (mode === "edge" || mode === "reflect") {
    const padded = c.output(0).dims!.slice(-axisCount);
    c.require(or(...padded.map((size) => ge(size, 1))), "the padded axes cannot be empty", padded);
  }
}

export const pad = defineAtenOp({
  names: "pad constant_pad_nd",
  attrs: { pad: positionList(), mode: oneOf("constant", "reflect", "replicate", "circular") },
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { pad: ["left", "right", "top", "bottom"] } },
  infer: (c, { pad, mode }) => padInput(c, pad, MODES[mode]),
});
export const _pad_circular = deriveOp("_pad_circular", pad, {
  infer: (c, { pad }) => padInput(c, pad, "wrap"),
});

const PADDING = { padding: positionList() };

const definePadOp = (names: string, mode: padding.PadMode, spatialRank: number): Op<typeof PADDING> =>
  defineAtenOp({
    names,
    attrs: PADDING,
    example: { inputs: { self: ["N", "C", ...getSpatialNames(spatialRank)] }, attrs: { padding: "p" } },
    infer: (c, attrs) => padInput(c, expandList(c, attrs.padding, 2 * spatialRank, "padding"), mode),
  });

export const reflection_pad1d = definePadOp("reflection_pad1d", "reflect", 1);
export const reflection_pad2d = definePadOp("reflection_pad2d", "reflect", 2);
export const reflection_pad3d = definePadOp("reflection_pad3d", "reflect", 3);
export const replication_pad1d = definePadOp("replication_pad1d", "edge", 1);
export const replication_pad2d = definePadOp("replication_pad2d", "edge", 2);
export const replication_pad3d = definePadOp("replication_pad3d", "edge", 3);
