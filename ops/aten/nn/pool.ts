/** Pooling: https://docs.pytorch.org/docs/stable/nn.html#pooling-layers */

import type { Dim, Op } from "../../../lib/rule/mod.ts";
import { countList, expandList, readWindowLists, sizeList } from "../../common/builders/list_attributes.ts";
import { requireLength } from "../../common/constant_folding/data_movement.ts";
import { getSpatialNames } from "../../common/nn/data_layout.ts";
import { requireAtMost } from "../../common/shape/constraints.ts";
import { definePoolOp } from "../../common/nn/pool_op.ts";
import { requireDimAtLeast, requireNonEmptyAxes } from "../../common/shape/input_axes.ts";
import { adaptOp, defineAtenOp } from "../shared/define.ts";
import { getDims, requireRank, requireShape, setWithIndices } from "../shared/operands.ts";
import { AVERAGE_POOL_ATTRS, getLayout, MAX_POOL_ATTRS, replaceSpatialDims } from "../shared/spatial.ts";

function definePool<A extends typeof AVERAGE_POOL_ATTRS>(
  name: string,
  attrs: A,
  spatialRank: number,
  outputCount = 1,
): Op<A> {
  return adaptOp(definePoolOp<typeof AVERAGE_POOL_ATTRS>({
    name,
    attrs,
    outputs: () => outputCount,
    example: {
      inputs: { self: ["N", "C", ...getSpatialNames(spatialRank)] },
      attrs: { kernel_size: "k", stride: "s", padding: "p" },
    },
    readOperands: (c, values) => ({
      input: c.input(0),
      windows: readWindowLists(c, values, spatialRank),
      layout: getLayout(c.input(0), spatialRank),
    }),
    setOutputs(c, shape, values) {
      readWindowLists(c, values, spatialRank).forEach(({ kernel, padding }, i) => {
        requireAtMost(c, (padding[0] as Dim).mul(2), kernel, `twice padding[${i}] cannot exceed the kernel`);
        requireDimAtLeast(c, 0, i - spatialRank, 1, "a pooled axis cannot be empty");
        if (name === "avg_pool3d") {
          requireDimAtLeast(c, 0, i - 3, kernel, "the input must be as large as the kernel");
        }
      });
      setWithIndices(c, shape);
    },
  })) as Op<A>;
}

export const avg_pool1d = definePool("avg_pool1d", AVERAGE_POOL_ATTRS, 1);
export const avg_pool2d = definePool("avg_pool2d", AVERAGE_POOL_ATTRS, 2);
export const avg_pool3d = definePool("avg_pool3d", AVERAGE_POOL_ATTRS, 3);
export const max_pool1d = definePool("max_pool1d", MAX_POOL_ATTRS, 1);
export const max_pool2d = definePool("max_pool2d", MAX_POOL_ATTRS, 2);
export const max_pool3d = definePool("max_pool3d", MAX_POOL_ATTRS, 3);
export const max_pool1d_with_indices = definePool("max_pool1d_with_indices", MAX_POOL_ATTRS, 1, 2);
export const max_pool2d_with_indices = definePool("max_pool2d_with_indices", MAX_POOL_ATTRS, 2, 2);
export const max_pool3d_with_indices = definePool("max_pool3d_with_indices", MAX_POOL_ATTRS, 3, 2);

const OUTPUT_SIZE = { output_size: sizeList() };

const defineAdaptivePool = (names: string, spatialRank: number, outputCount = 1): Op<typeof OUTPUT_SIZE> =>
  defineAtenOp({
    names,
    attrs: OUTPUT_SIZE,
    outputs: () => outputCount,
    example: { inputs: { self: ["N", "C", ...getSpatialNames(spatialRank)] }, attrs: { output_size: "S" } },
    infer(c, { output_size }) {
      const spatial = expandList(c, output_size, spatialRank, "output_size");
      // An average to size 1 is computed as a mean, which accepts any rank and an empty axis.
      if (names.startsWith("adaptive_avg") && spatial.every(({ value }) => value === 1)) {
        return c.setOutput(
          0,
          requireRank(c, 0, spatialRank, Infinity).toSpliced(-spatialRank, spatialRank, ...spatial),
        );
      }
      requireNonEmptyAxes(c, 0, [...getDims(c).keys()].slice(-spatialRank), "a pooled axis cannot be empty");
      setWithIndices(c, replaceSpatialDims(c, spatial));
    },
  });

export const adaptive_avg_pool1d = defineAdaptivePool("adaptive_avg_pool1d", 1);
export const adaptive_avg_pool2d = defineAdaptivePool("adaptive_avg_pool2d", 2);
export const adaptive_avg_pool3d = defineAdaptivePool("adaptive_avg_pool3d", 3);
export const adaptive_max_pool1d = defineAdaptivePool("adaptive_max_pool1d", 1, 2);
export const adaptive_max_pool2d = defineAdaptivePool("adaptive_max_pool2d", 2, 2);
export const adaptive_max_pool3d = defineAdaptivePool("adaptive_max_pool3d", 3, 2);
export const _adaptive_avg_pool2d = defineAdaptivePool("_adaptive_avg_pool2d", 2);
export const _adaptive_avg_pool3d = defineAdaptivePool("_adaptive_avg_pool3d", 3);

const FRACTIONAL = { kernel_size: countList(), ...OUTPUT_SIZE };

const defineFractionalPool = (names: string, spatialRank: number): Op<typeof FRACTIONAL> =>
  defineAtenOp({
    names,
    operands: "self, random_samples",
    attrs: FRACTIONAL,
    outputs: () => 2,
    infer(c, { kernel_size, output_size }) {
      const spatial = expandList(c, output_size, spatialRank, "output_size"),
        shape = replaceSpatialDims(c, spatial);
      expandList(c, kernel_size, spatialRank, "kernel_size").forEach((kernel, i) => {
        const minimum = spatial[i]!.add(kernel).sub(spatialRank === 2 ? 1 : 0);
        requireDimAtLeast(c, 0, i - spatialRank, minimum, "the kernel must fit at each output position");
      });
      const sampleCount = requireRank(c, 1, 3)[0]!, channels = getDims(c).at(-spatialRank - 1)!;
      const batch = getDims(c).at(-spatialRank - 2) ?? 1;
      requireDimAtLeast(c, 1, 0, batch, "random_samples must cover the batch");
      requireShape(c, 1, [sampleCount, channels, spatialRank], "random_samples");
      setWithIndices(c, shape);
    },
  });

export const fractional_max_pool2d = defineFractionalPool("fractional_max_pool2d", 2);
export const fractional_max_pool3d = defineFractionalPool("fractional_max_pool3d", 3);

const defineUnpool = (names: string, spatialRank: number): Op<typeof OUTPUT_SIZE> =>
  defineAtenOp({
    names,
    operands: "self, indices",
    attrs: OUTPUT_SIZE,
    infer(c, { output_size }) {
      requireShape(c, 1, c.input(0), "indices");
      c.setOutput(0, replaceSpatialDims(c, requireLength(c, output_size, spatialRank, "output_size")));
    },
  });

export const max_unpool2d = defineUnpool("max_unpool2d", 2);
export const max_unpool3d = defineUnpool("max_unpool3d", 3);
