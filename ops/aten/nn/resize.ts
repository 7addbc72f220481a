/** Resampling: https://docs.pytorch.org/docs/stable/generated/torch.nn.functional.interpolate.html */

import {
  type Dim,
  type Element,
  type InferenceContext,
  listOf,
  type Op,
  optional,
  Shape,
  sizes,
} from "../../../lib/rule/mod.ts";
import { countList, expandList } from "../../common/builders/list_attributes.ts";
import { requireLength } from "../../common/constant_folding/data_movement.ts";
import { applyFloatOp } from "../../common/constant_folding/float/arithmetic.ts";
import { roundToInteger } from "../../common/constant_folding/float/to_integer.ts";
import { getSpatialNames } from "../../common/nn/data_layout.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";
import { computeGridSampleShape, getResizeWindow } from "../../common/nn/resize.ts";
import { requireNonEmptyAxes } from "../../common/shape/input_axes.ts";
import { scalar } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { requireRank, requireShape } from "../shared/operands.ts";

const RESIZE = { output_size: optional(countList()), scale_factors: optional(listOf(scalar())()) };

/** PyTorch multiplies in float64, and rounds down. */
function scaleSize(c: InferenceContext, size: Dim, scale: Element, axis: number): Dim {
  const scaled = roundToInteger(c, applyFloatOp("mul", [size, scale], "float64"));
  if (scaled) requireAtLeast(c, scaled, 1, "the axis cannot be empty", { operand: "output", axis });
  return scaled ?? c.unknownDim("it depends on a scale that is not known");
}

const defineResizeOp = (names: string, spatialRank: number, taps: number): Op<typeof RESIZE> =>
  defineAtenOp({
    names,
    attrs: RESIZE,
    acceptsUnknownRank: true,
    example: {
      inputs: { input: ["N", "C", ...getSpatialNames(spatialRank)] },
      attrs: { scale_factors: new Array(spatialRank).fill(2) },
    },
    infer(c, { output_size, scale_factors }) {
      const [batch, channels, ...spatial] = requireRank(c, 0, spatialRank + 2);
      requireNonEmptyAxes(c, 0, spatial.map((_, i) => i + 2), "a resized axis cannot be empty");
      const resized = output_size
        ? expandList(c, output_size, spatialRank, "output_size")
        : requireLength(c, scale_factors ?? [], spatialRank, "scale_factors").map((scale, i) =>
          scaleSize(c, spatial[i]!, scale ?? undefined, i + 2)
        );
      c.setOutput(0, [batch, channels, ...resized]);
    },
    // An antialiasing filter widens with the scale.
    window: names.endsWith("_aa") ? () => undefined : (c) => getResizeWindow(c, taps),
  });

export const upsample_nearest1d = defineResizeOp("upsample_nearest1d _upsample_nearest_exact1d", 1, 1);
export const upsample_nearest2d = defineResizeOp("upsample_nearest2d _upsample_nearest_exact2d", 2, 1);
export const upsample_nearest3d = defineResizeOp("upsample_nearest3d _upsample_nearest_exact3d", 3, 1);
export const upsample_linear1d = defineResizeOp("upsample_linear1d", 1, 2);
export const upsample_bilinear2d = defineResizeOp("upsample_bilinear2d", 2, 2);
export const _upsample_bilinear2d_aa = defineResizeOp("_upsample_bilinear2d_aa", 2, 2);
export const upsample_bicubic2d = defineResizeOp("upsample_bicubic2d", 2, 4);
export const _upsample_bicubic2d_aa = defineResizeOp("_upsample_bicubic2d_aa", 2, 4);
export const upsample_trilinear3d = defineResizeOp("upsample_trilinear3d", 3, 2);

export const grid_sampler = defineAtenOp({
  names: "grid_sampler grid_sampler_2d grid_sampler_3d",
  operands: "input, grid",
  window: () => undefined,
  example: { inputs: { input: ["N", "C", "H", "W"], grid: ["N", "P", "Q", 2] } },
  infer(c) {
    const spatialRank = requireRank(c, 0, 4, 5).length - 2;
    c.setOutput(0, computeGridSampleShape(c, { image: 0, grid: 1, spatialRank }));
  },
});

export const affine_grid_generator = defineAtenOp({
  names: "affine_grid_generator",
  operands: "theta",
  attrs: { size: sizes() },
  example: { inputs: { theta: ["N", 2, 3] }, attrs: { size: ["N", "C", "H", "W"] } },
  infer(c, { size }) {
    const [batch, , ...spatial] = c.withRankAtLeast(new Shape(size), 4, "size").dims!;
    requireShape(c, 0, [batch!, spatial.length, spatial.length + 1], "theta");
    c.setOutput(0, [batch, ...spatial, spatial.length]);
  },
});
export const _upsample_inter_area2d = deriveOp("_upsample_inter_area2d", upsample_nearest2d, {
  window: () => undefined,
});
